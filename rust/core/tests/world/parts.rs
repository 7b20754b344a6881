//! What ticks see, and how the nodes beneath a Smooth node or an in-place target are drawn.

use smooth_core::math::rng::Rng;
use smooth_core::world::{Key, Kind};
use smooth_core::{Affine, Matrix, Pose, Rotation, Space};

use crate::game::{Game, ROOT, TICK, assert_near, at};

crate::in_both_spaces!(
    100 seeds:
    ticks_see_the_simulation_and_frames_the_blend,
    a_move_in_a_frame_shows_in_that_frame,
    a_part_that_opts_out_only_rides,
    a_reparented_item_keeps_its_path,
    the_renderer_is_put_right_at_rest,
    the_renderer_is_never_given_an_overflow,
);

/// A steady move and turn.
fn path<S: Space>(rng: &mut Rng) -> impl Fn(f32) -> S::Affine + use<S> {
    let (start, step, turn): (S::Vector, S::Vector, S::Spin) =
        (rng.vector(3.0), rng.vector(1.0), rng.vector(0.4));
    move |time| S::Affine::new(S::matrix(Rotation::from_spin(turn * time)), start + step * time)
}

/// A body with a part that has a part, in either placement. Returns the three.
fn rig<S: Space>(game: &mut Game<S>, rng: &mut Rng) -> [Key; 3] {
    let (body, in_place) = (game.add(ROOT, Kind::OtherBody), rng.chance(0.5));
    let whole_scene = in_place && rng.chance(0.5);
    let smooth =
        game.add_smooth(if whole_scene { ROOT } else { body }, |it| it.in_place = in_place);
    let turret = game.add(if in_place { body } else { smooth }, Kind::Plain);
    [body, turret, game.add(turret, Kind::Plain)]
}

fn ticks_see_the_simulation_and_frames_the_blend<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let (nodes, paths) = (rig(&mut game, rng), [(); 3].map(|()| path::<S>(rng)));
    let whole = |time| paths[0](time) * paths[1](time) * paths[2](time);
    let mut last_drawn = None;
    for tick in 0..8 {
        game.tick(|game| {
            (0..3).for_each(|index| game.place(nodes[index], paths[index](tick as f32)));
            assert_near(game.global(nodes[2]), whole(tick as f32));
            last_drawn.inspect(|last| assert_near(game.drawn(nodes[2]), *last));
        });
        // Some frames hold several ticks.
        for &fraction in &[0.1, 0.7][..(rng.bits() % 3) as usize] {
            game.frame(fraction, TICK / 2.0);
            let expected = whole((tick as f32 - 1.0 + fraction as f32).max(0.0));
            if rng.chance(0.5) {
                assert_near(game.drawn(nodes[2]), expected);
            }
            last_drawn = Some(expected);
        }
    }
}

fn a_move_in_a_frame_shows_in_that_frame<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let ([_, head, _], step) = (rig(&mut game, rng), rng.vector::<S::Vector>(1.0));
    let mut look = S::Rotation::IDENTITY;
    for tick in 0..6 {
        let place = |look, time: f32| S::Affine::new(S::matrix(look), step * time);
        game.tick(|game| game.place(head, place(look, tick as f32)));
        for fraction in [0.2, 0.9] {
            game.frame(fraction, TICK / 2.0);
            look = rng.rotation();
            game.place(head, place(look, tick as f32));
            // A frame that nobody looks at must not leave the move to the next tick.
            if rng.chance(0.5) {
                assert_near(
                    game.drawn(head),
                    place(look, (tick as f32 - 1.0 + fraction as f32).max(0.0)),
                );
            }
        }
    }
}

fn a_part_that_opts_out_only_rides<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let (nodes, paths) = (rig(&mut game, rng), [(); 3].map(|()| path::<S>(rng)));
    for tick in [0.0, 1.0, 2.0, 3.0] {
        game.edit(nodes[1], |node| node.opts_out = tick > 1.0);
        game.tick(|game| (0..3).for_each(|index| game.place(nodes[index], paths[index](tick))));
        game.frame(0.5, TICK);
    }
    assert_near(game.drawn(nodes[2]), paths[0](2.5) * paths[1](3.0) * paths[2](2.5));
}

fn a_reparented_item_keeps_its_path<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let ([ship, deck, _], [sail, walk]) =
        (rig(&mut game, rng), [(); 2].map(|()| rng.vector::<S::Vector>(1.0)));
    let heading = Pose::<S> { rotation: rng.rotation(), ..Pose::IDENTITY }.affine();
    let item = game.add(ROOT, Kind::OtherBody);
    let smooth = game.add_smooth(item, |it| it.in_place = rng.chance(0.5));
    let mut parent = ROOT;
    for tick in 0..12 {
        let moves_over = rng.chance(0.4);
        game.tick(|game| {
            game.place(ship, at::<S>(sail * tick as f32) * heading);
            if moves_over {
                parent = if parent == ROOT { deck } else { ROOT };
                game.reparent(item, parent);
            }
            game.place(
                item,
                at::<S>(walk * tick as f32).relative_to(&game.global(parent)).unwrap(),
            );
        });
        game.frame(0.25, TICK);
        assert_near(game.drawn(smooth), at::<S>(walk * (tick as f32 - 0.75).max(0.0)));
    }
    assert_eq!(game.signals(smooth), []);
}

fn the_renderer_is_put_right_at_rest<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let (nodes, path) = (rig(&mut game, rng), path::<S>(rng));
    for tick in 0..12 {
        game.tick(|game| game.place(nodes[1], path(tick.min(3) as f32)));
        game.frame(0.5, TICK);
        // As while the window is minimised.
        if (4..7).contains(&tick) && rng.chance(0.7) {
            continue;
        }
        game.render();
    }
    assert_near(game.shown(nodes[2]).unwrap(), game.global(nodes[2]));
    assert_eq!(game.screen.tellings, 0, "nothing is rendered at rest");
}

fn the_renderer_is_never_given_an_overflow<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let ([body, turret, barrel], path) = (rig(&mut game, rng), path::<S>(rng));
    let huge = S::Affine::new(S::Matrix::IDENTITY * 1e15, rng.vector(1.0));
    for part in [turret, barrel, game.add(barrel, Kind::Plain)] {
        game.place(part, huge);
    }
    let mut tellings = 0;
    for tick in 0..10 {
        game.tick(|game| {
            game.place(body, path(tick.min(5) as f32));
            game.place(turret, path(tick.min(5) as f32) * huge);
        });
        game.frame(0.5, TICK);
        game.render();
        tellings += game.screen.tellings;
    }
    assert!(tellings > 0);
}
