//! `find_jumps` over 10,000 seeded moves. `--nocapture` prints both kinds of error.

use smooth_core::history::Momentum;
use smooth_core::math::rng::Rng;
use smooth_core::world::Kind;
use smooth_core::{Affine, Dim2, Dim3, Space, Vector};

use crate::game::{Game, ROOT, at};

const MOVES: u64 = 10_000;

/// What a 2D game has for a metre.
const PIXELS: f32 = 40.0;

/// A speed in metres a second for each of three ticks, with a leap in metres in the second.
struct Move {
    name: &'static str,
    speeds: [f32; 3],
    leap: f32,
    /// Whether it is a body, with the velocity that it moves by.
    is_body: bool,
}

fn choose(rng: &mut Rng) -> Move {
    let (walk, is_body) = (rng.float(0.0, 8.0), rng.chance(0.5));
    let mut between = |least: f32, most: f32| rng.float(least.ln(), most.ln()).exp();
    let (name, speeds, leap, is_body) = match between(1.0, 9.0_f32.exp()).ln() as usize {
        0 => ("respawn", [walk; 3], between(3.0, 300.0), is_body),
        1 => ("respawn from rest", [0.0; 3], between(3.0, 300.0), is_body),
        2 => {
            let speed = between(10.0, 100.0);
            ("pooled shot", [speed; 3], speed * between(0.5, 3.0), false)
        }
        3 => ("looping path", [walk; 3], between(5.0, 100.0), false),
        4 => ("dash", [walk, between(10.0, 35.0), walk], 0.0, is_body),
        5 => {
            let speed = between(10.0, 500.0);
            ("launch", [0.0, speed, speed], 0.0, true)
        }
        6 => {
            let speed = between(40.0, 5000.0);
            ("fast ship", [speed, speed * between(0.5, 2.0), speed], 0.0, is_body)
        }
        7 => ("stair step", [walk; 3], between(0.05, 0.4), is_body),
        _ => ("walk", [walk, between(0.1, 8.0), 0.0], 0.0, is_body),
    };
    Move { name, speeds, leap, is_body }
}

/// Whether any of its ticks is cut.
fn is_cut<S: Space>(step: &Move, tick_rate: u32, rng: &mut Rng) -> bool {
    let (mut game, length) = (Game::<S>::new(), 1.0 / tick_rate as f32);
    game.tick_rate = tick_rate;
    game.world.nodes().set_whole_game(ROOT, true, None);
    let node = game.add(ROOT, if step.is_body { Kind::OtherBody } else { Kind::Plain });
    let unit = if S::Vector::AXES == 2 { PIXELS } else { 1.0 };
    let [heading, away] =
        [(); 2].map(|()| rng.vector::<S::Vector>(1.0)).map(|it| it * (unit / it.length()));
    let [before, during, after] = step.speeds;
    let ticks = [(before, 0.0), (before, 0.0), (before, 0.0), (during, step.leap), (after, 0.0)];
    let mut cuts = ticks.into_iter().map(|(speed, leap)| {
        let (own, from) = (heading * (speed * length), game.local(node));
        let momentum = step.is_body.then_some(Momentum { step: Some(own), turn: S::Spin::ZERO });
        game.edit(node, |node| node.momentum = momentum);
        game.tick(|game| game.place(node, at::<S>(own + away * leap) * from));
        game.frame(0.0, length.into());
        game.drawn(node).origin().distance(from.origin()) > 1e-3 * unit
    });
    // The first only places it.
    cuts.next();
    cuts.fold(false, |any, is_cut| any | is_cut)
}

#[test]
fn a_camera_that_follows_a_launch_in_ticks_is_not_cut() {
    let mut game = Game::<Dim3>::new();
    game.world.nodes().set_whole_game(ROOT, true, None);
    let (body, camera) = (game.add(ROOT, Kind::OtherBody), game.add(ROOT, Kind::Camera));
    for step in [0.0, 0.0, 0.0, 5.0, 5.0].map(<Dim3 as Space>::Vector::splat) {
        let (before, momentum) =
            (game.local(camera), Momentum { step: Some(step), turn: step * 0.0 });
        game.edit(body, |body| body.momentum = Some(momentum));
        game.tick(|game| {
            game.place(camera, game.local(body));
            game.place(body, at::<Dim3>(step) * game.local(body));
        });
        game.frame(0.0, 0.01);
        assert_eq!(game.drawn(camera), before);
    }
}

#[test]
fn no_move_is_cut_and_few_jumps_are_missed() {
    let (mut jumps, mut missed, mut wrongly_cut) = (0, Vec::new(), Vec::new());
    for seed in 0..MOVES {
        let rng = &mut Rng::new(seed);
        let (step, tick_rate) = (choose(rng), [15, 30, 60, 120][seed as usize / 2 % 4]);
        let play = if seed % 2 == 0 { is_cut::<Dim2> } else { is_cut::<Dim3> };
        let is_jump = step.leap >= 3.0;
        jumps += usize::from(is_jump);
        match (is_jump, play(&step, tick_rate, rng)) {
            (true, false) => missed.push((step.name, tick_rate, step.leap)),
            (false, true) => wrongly_cut.push((step.name, tick_rate, step.leap)),
            _ => {}
        }
    }
    let moves = MOVES as usize - jumps;
    println!("{} of {jumps} jumps missed: {missed:?}", missed.len());
    println!("{} of {moves} moves cut: {wrongly_cut:?}", wrongly_cut.len());
    assert!(missed.len() * 100 < jumps && wrongly_cut.is_empty());
}
