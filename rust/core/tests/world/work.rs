//! Work is counted in questions to the scene, so that no timer decides.

use smooth_core::history::Cut;
use smooth_core::stages::{DampingMode, Settings};
use smooth_core::world::{Key, Kind, Link};
use smooth_core::{Dim3, Space};

use crate::game::{Game, ROOT, TICK, at};

type Level = Game<Dim3>;

fn far(game: &mut Level, node: Key) {
    game.place(node, at::<Dim3>(<Dim3 as Space>::Vector::splat(100.0)));
}

/// The reads of a tick with `deed` and of the frame after it, among `count` settled movers.
fn reads(
    count: usize,
    set_up: fn(&mut Level, Key, Key),
    deed: fn(&mut Level, Key, &[[Key; 2]]),
) -> usize {
    let mut game = Level::new();
    let level = game.add(ROOT, Kind::StaticBody);
    let mut add = |_| {
        let mover = game.add(level, Kind::Plain);
        let smooth = game.add_smooth(mover, |_| {});
        set_up(&mut game, level, smooth);
        [mover, smooth]
    };
    let movers: Vec<_> = (0..count).map(&mut add).collect();
    for _ in 0..5 {
        game.tick(|_| {});
        game.frame(0.5, TICK);
    }
    game.tree.reads.set(0);
    game.tick(|game| deed(game, level, &movers));
    game.frame(0.5, TICK);
    game.tree.reads.get()
}

#[track_caller]
fn assert_linear(set_up: fn(&mut Level, Key, Key), deed: fn(&mut Level, Key, &[[Key; 2]])) {
    let [few, many] = [100, 400].map(|count| reads(count, set_up, deed));
    assert!(many <= 4 * few, "{few} reads for 100 nodes, and {many} for 400");
}

fn follow_the_level(game: &mut Level, level: Key, smooth: Key) {
    let settings = Settings { teleport_distance: 5.0, ..game.world.nodes().settings(smooth) };
    game.world.nodes().configure(smooth, settings);
    game.world.nodes().name(smooth, Link::Target, Some(level));
}

#[test]
fn a_resting_node_is_read_before_a_tick_and_after() {
    assert_eq!(reads(100, |_, _, _| {}, |_, _, _| {}), 200);
}

#[test]
fn a_resting_part_is_asked_for_its_place_and_its_space_before_a_tick_and_after() {
    assert_eq!(reads(100, |game, _, smooth| _ = game.add(smooth, Kind::Plain), |_, _, _| {}), 600);
}

#[test]
fn a_node_that_is_paused_from_the_start_costs_nothing() {
    assert_eq!(reads(100, |game, _, smooth| game.world.set_paused(smooth, true), |_, _, _| {}), 0);
}

#[test]
fn riders_share_one_reading_of_their_frame() {
    let ride = |game: &mut Level, level, smooth| {
        game.world.nodes().name(smooth, Link::Reference, Some(level))
    };
    let [few, many] = [100, 101].map(|count| reads(count, ride, |_, _, _| {}));
    // Its own target before the tick, after it and in the frame, and its parent in the frame.
    assert_eq!(many - few, 4);
}

#[test]
fn only_a_damped_node_with_a_camera_asks_for_limits() {
    for (mode, kind, asks) in [
        (DampingMode::Spring, Kind::Camera, 1),
        (DampingMode::Spring, Kind::Plain, 0),
        (DampingMode::None, Kind::Camera, 0),
    ] {
        let mut game = Level::new();
        let body = game.add(ROOT, Kind::OtherBody);
        let smooth = game.add_smooth(body, |it| it.damping.mode = mode);
        game.add(smooth, kind);
        game.tick(|game| far(game, body));
        game.frame(0.5, 0.01);
        assert_eq!(game.tree.limit_reads.get(), asks);
    }
}

#[test]
fn snaps_on_one_static_level() {
    assert_linear(
        |_, _, _| {},
        |game, _, movers| {
            for [mover, smooth] in movers {
                far(game, *mover);
                game.world.jump().cut(*smooth, Cut::Snap);
            }
        },
    );
}

#[test]
fn a_spawn_among_riders() {
    assert_linear(
        |game, level, smooth| game.world.nodes().name(smooth, Link::Reference, Some(level)),
        |game, _, _| _ = game.add_smooth(ROOT, |_| {}),
    );
}

#[test]
fn one_target_that_goes_too_far() {
    assert_linear(follow_the_level, |game, level, _| far(game, level));
}

#[test]
fn one_reset_that_reaches_all() {
    assert_linear(follow_the_level, |game, level, movers| {
        far(game, level);
        movers.iter().for_each(|[_, smooth]| game.world.jump().cut(*smooth, Cut::Reset));
    });
}
