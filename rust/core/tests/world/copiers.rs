//! A camera that a script moves in frames, in a game that is smoothed as a whole.

use smooth_core::math::rng::Rng;
use smooth_core::world::{Key, Kind};
use smooth_core::{Affine, Dim2, Dim3, Matrix, Rotation, Space, Vector};

use crate::clock::Clock;
use crate::game::{Game, ROOT, at};

/// Ticks and frames in a second.
const RATES: [(u32, f64); 7] =
    [(15, 60.0), (60, 144.0), (60, 75.0), (60, 50.0), (60, 25.0), (30, 240.0), (60, 59.0)];

/// The camera's next place, from its last, the body's and the frame's delta.
type Follow = fn(f32, f32, f32) -> f32;

const COPIES: Follow = |_, body, _| body;
const EASES_FAST: Follow = |own, body, delta| own + (body - own) * (1.0 - (-30.0 * delta).exp());
const EASES_SLOWLY: Follow = |own, body, delta| own + (body - own) * (1.0 - (-5.0 * delta).exp());
const GOES_ALONE: Follow = |own, _, delta| own + delta;

struct Scene<S: Space> {
    game: Game<S>,
    clock: Clock,
    body: Key,
    camera: Key,
}

/// Along x: where the camera is, where it is seen, and where the body is seen.
#[derive(Clone, Copy)]
struct Shot {
    delta: f32,
    own: f32,
    camera: f32,
    body: f32,
}

fn x<S: Space>(transform: S::Affine) -> f32 {
    transform.origin().get(0)
}

fn along_x<S: Space>(x: f32) -> S::Affine {
    at::<S>(S::Vector::from_fn(|axis| if axis == 0 { x } else { 0.0 }))
}

impl<S: Space> Scene<S> {
    fn new((ticks, frames): (u32, f64), noise: f64, rng: &Rng) -> Self {
        let mut game = Game::new();
        game.tick_rate = ticks;
        game.world.nodes().set_whole_game(ROOT, true, None);
        let (body, camera) = (game.add(ROOT, Kind::OtherBody), game.add(ROOT, Kind::Camera));
        Self { game, clock: Clock::new(frames, noise, rng), body, camera }
    }

    /// The body goes at `speed`, by the time.
    fn film(
        &mut self,
        seconds: f64,
        speed: impl Fn(f64) -> f32,
        mut follow: impl FnMut(f32, f32, f32) -> f32,
    ) -> Vec<Shot> {
        let (Self { game, clock, body, camera }, mut shots) = (self, Vec::new());
        let end = clock.time + seconds;
        while clock.time < end {
            let time = clock.time;
            let walk = |game: &mut Game<S>, delta| {
                game.place(*body, along_x::<S>(x::<S>(game.local(*body)) + speed(time) * delta));
            };
            let delta = clock.play(game, walk, |game, delta| {
                let [own, body] = [*camera, *body].map(|key| x::<S>(game.local(key)));
                if !game.tree.is_paused.get() {
                    game.place(*camera, along_x::<S>(follow(own, body, delta)));
                }
            });
            let seen = |key| x::<S>(game.shown(key).unwrap());
            let own = x::<S>(game.local(*camera));
            shots.push(Shot { delta, own, camera: seen(*camera), body: seen(*body) });
        }
        shots
    }
}

/// The changes of speed from frame to frame.
fn jerks(shots: &[Shot], place: fn(&Shot) -> f32) -> Vec<f32> {
    let speeds: Vec<_> =
        shots.windows(2).map(|it| (place(&it[1]) - place(&it[0])) / it[1].delta).collect();
    speeds.windows(2).map(|it| (it[1] - it[0]).abs()).collect()
}

fn roughness(shots: &[Shot], place: fn(&Shot) -> f32) -> f32 {
    let jerks = jerks(shots, place);
    (jerks.iter().map(|it| it * it).sum::<f32>() / jerks.len() as f32).sqrt()
}

/// How often the camera goes from being shown at once to being averaged, or back. A copier is on
/// its place for a frame now and then, so a way has to last for a while.
fn changes_of_way(shots: &[Shot]) -> usize {
    let is_averaged = |shots: &[Shot]| shots.iter().any(|it| (it.camera - it.own).abs() > 1e-6);
    let ways: Vec<_> = shots.chunks(12).map(is_averaged).collect();
    ways.windows(2).filter(|it| it[0] != it[1]).count()
}

/// The least of showing at once and of averaging, by a model of both with an even clock.
#[test]
fn each_follower_is_as_smooth_as_the_better_way_makes_it() {
    let table: [(Follow, [f32; 4]); 4] = [
        (COPIES, [0.0, 0.0, 0.0, 0.0]),
        (EASES_FAST, [0.0, 0.15, 0.19, 0.19]),
        (EASES_SLOWLY, [0.0, 0.04, 0.03, 0.03]),
        (GOES_ALONE, [0.0, 0.0, 0.0, 0.0]),
    ];
    for (index, (follow, limits)) in table.into_iter().enumerate() {
        for (rates, limit) in RATES.into_iter().zip(limits) {
            let mut scene = Scene::<Dim3>::new(rates, 0.0, &Rng::new(0));
            scene.film(2.0, |_| 1.0, follow);
            let shots = scene.film(2.0, |_| 1.0, follow);
            let figures =
                [roughness(&shots, |it| it.camera), roughness(&shots, |it| it.body - it.camera)];
            assert!(
                figures.iter().all(|it| *it < limit + 0.006),
                "{index} at {rates:?}: {figures:?}"
            );
        }
    }
}

crate::in_both_spaces!(10 seeds: a_copy_stays_on_its_body, easing_is_never_rougher_and_never_flaps);
crate::in_both_spaces!(40 seeds: what_moves_by_itself_shows_at_once, a_copy_follows_a_cut_and_a_pause);

/// It walks, stands and turns back.
fn errand(time: f64) -> f32 {
    [3.0, 3.0, 0.0, 0.0, -5.0, 2.0][(time * 3.0) as usize % 6]
}

fn a_copy_stays_on_its_body<S: Space>(rng: &mut Rng) {
    for rates in RATES.into_iter().chain([(60, 60.0)]) {
        let noise = if rates == (60, 60.0) { 0.0 } else { rng.float(0.0, 0.2).into() };
        let mut scene = Scene::<S>::new(rates, noise, rng);
        scene.film(4.0, errand, COPIES);
        // With several ticks in a frame, there is no telling in which of them the body turned.
        let is_slow = rates.1 * (1.0 - noise) < f64::from(rates.0);
        let limit = if is_slow { 8.0 / rates.0 as f32 } else { 1e-4 };
        let shots = scene.film(4.0, errand, COPIES);
        let worst = shots.iter().map(|it| (it.body - it.camera).abs()).fold(0.0, f32::max);
        assert!(worst < limit, "{worst} at {rates:?}, {noise}");
        let off = shots.iter().filter(|it| (it.body - it.camera).abs() > 1e-4).count();
        assert!(off <= 12, "off in {off} frames at {rates:?}, {noise}");
    }
}

fn easing_is_never_rougher_and_never_flaps<S: Space>(rng: &mut Rng) {
    for rates in RATES {
        let (rate, noise) = (rng.float(2.0, 60.0), rng.float(0.0, 0.2).into());
        let follow =
            |own: f32, body: f32, delta: f32| own + (body - own) * (1.0 - (-rate * delta).exp());
        let shots = Scene::<S>::new(rates, noise, rng).film(20.0, |_| 1.0, follow);
        let title = format!("{rate} a second at {rates:?}, {noise}");
        assert!(changes_of_way(&shots) <= 1, "{} changes, {title}", changes_of_way(&shots));
        let shots = &shots[4..];
        assert!(
            roughness(shots, |it| it.camera) <= roughness(shots, |it| it.own) + 1e-3,
            "{title}"
        );
        let worst = |place| jerks(shots, place).into_iter().fold(0.0, f32::max);
        assert!(worst(|it| it.camera) <= 1.25 * worst(|it| it.own), "a pop, {title}");
    }
}

/// A swing, a shake, a restless hand, or a mouse that reports whole counts 125 times a second.
fn own_motion(kind: u32, mut rng: Rng) -> impl FnMut(f32) -> f32 {
    let (mut time, mut own, mut hand, mut reports) = (0.0_f32, 0.0, 0.0, 0.0);
    move |delta| {
        time += delta;
        hand += (rng.float(-40.0, 40.0) - hand) * delta * 3.0;
        let before = std::mem::replace(&mut reports, (time * 125.0).floor());
        own = match kind {
            0 => (5.0 * time).sin(),
            1 => rng.float(-0.1, 0.1),
            2 => own + rng.float(-0.05, 0.1),
            _ => own + 0.002 * ((reports - before) * hand).round(),
        };
        own
    }
}

fn what_moves_by_itself_shows_at_once<S: Space>(rng: &mut Rng) {
    for (rates, kind) in
        RATES.into_iter().chain([(60, 60.0)]).flat_map(|it| [0, 1, 2, 3].map(|kind| (it, kind)))
    {
        let noise = if rng.chance(0.5) { 0.0 } else { rng.uniform(0.0, 0.2) };
        let Scene { mut game, mut clock, camera, .. } = Scene::<S>::new(rates, noise, rng);
        let (mut go, mut late) = (own_motion(kind, Rng::new(rng.bits())), 0);
        for _ in 0..1000 {
            clock.play(
                &mut game,
                |_, _| {},
                |game, delta| {
                    let own = go(delta);
                    let turn = S::matrix(S::Rotation::from_spin(S::Spin::splat(own)));
                    game.place(camera, S::Affine::new(turn, along_x::<S>(own).origin()));
                },
            );
            let (shown, own) = (game.shown(camera).unwrap(), game.local(camera));
            assert!(
                (shown.basis() - own.basis()).norm_squared() < 1e-10,
                "kind {kind} at {rates:?}"
            );
            late += usize::from(shown.origin() != own.origin());
        }
        // Whole counts can keep time with a few ticks by chance.
        assert!(
            late <= if kind == 3 { 50 } else { 0 },
            "{late} of kind {kind} at {rates:?}, {noise}"
        );
    }
}

fn a_copy_follows_a_cut_and_a_pause<S: Space>(rng: &mut Rng) {
    for rates in [RATES[0], RATES[1], RATES[5]] {
        let mut scene = Scene::<S>::new(rates, 0.05, rng);
        let mut shots = scene.film(1.0 + f64::from(rng.float(0.0, 0.1)), |_| 3.0, COPIES);
        shots.drain(..shots.len() - 1);
        scene.game.set_paused(true);
        shots.extend(scene.film(rng.float(0.2, 0.3).into(), |_| 3.0, COPIES));
        scene.game.set_paused(false);
        shots.extend(scene.film(0.5, |_| 3.0, COPIES));
        let leap = std::cell::Cell::new(-1000.0);
        shots.extend(scene.film(0.5, |_| leap.replace(3.0), COPIES));
        for (frame, shot) in shots.iter().enumerate() {
            assert!(
                (shot.body - shot.camera).abs() < 2e-3,
                "frame {frame} at {rates:?}: {}",
                shot.body - shot.camera
            );
        }
    }
}

#[test]
fn a_copy_is_on_its_body_from_its_first_move_or_at_few_frames_soon() {
    for (rates, seconds) in [((15, 60.0), 0.0), ((60, 144.0), 0.0), ((60, 7.0), 2.0)] {
        let mut scene = Scene::<Dim3>::new(rates, 0.0, &Rng::new(0));
        scene.film(0.3, |_| 0.0, COPIES);
        let speed = |time: f64| if seconds > 0.0 { 3.0 } else { time as f32 };
        scene.film(seconds, speed, COPIES);
        for shot in scene.film(1.0, speed, COPIES) {
            assert!((shot.body - shot.camera).abs() < 1e-5, "at {rates:?}");
        }
    }
}

#[test]
fn the_mouse_turns_a_copying_camera_at_once() {
    fn play<S: Space>() {
        let mut rng = Rng::new(1);
        let Scene { mut game, mut clock, body, camera } = Scene::<S>::new(RATES[0], 0.1, &rng);
        let mut turn = S::Rotation::IDENTITY;
        for frame in 0..200 {
            turn = turn.turned(rng.vector(0.05));
            let walk = |game: &mut Game<S>, delta| {
                game.place(body, along_x::<S>(delta) * game.local(body))
            };
            clock.play(&mut game, walk, |game, _| {
                game.place(camera, S::Affine::new(S::matrix(turn), game.local(body).origin()));
            });
            let expected = S::Affine::new(S::matrix(turn), game.shown(body).unwrap().origin());
            assert!(
                frame < 4 || game.shown(camera).unwrap().separation(&expected) < 1e-9,
                "{frame}"
            );
        }
    }
    play::<Dim2>();
    play::<Dim3>();
}
