//! What is still: which nodes are read in every tick, and how soon the rest are found.

use smooth_core::math::rng::Rng;
use smooth_core::world::{Key, Kind};
use smooth_core::{Dim3, Space, Vector};

use crate::game::{Game, ROOT, TICK, assert_near, at};
use crate::tree::Node;

crate::in_both_spaces!(
    1 seeds:
    up_to_a_thousand_are_blended_from_their_first_step,
    among_twenty_thousand_one_is_found_within_thirty_ticks,
    what_is_likely_to_move_is_blended_from_its_first_step,
    a_shift_of_a_large_level_leaves_nothing_behind,
);

/// A level with one in-place node, once nothing in it is new. Returns the level and its props.
fn level<S: Space>(count: usize, kind: Kind) -> (Game<S>, Key, Vec<Key>) {
    let mut game = Game::<S>::new();
    let level = game.add(ROOT, Kind::Plain);
    let props = (0..count).map(|_| game.add(level, kind)).collect();
    game.add_smooth(level, |it| (it.in_place, it.live_moves) = (true, true));
    wait(&mut game, 65);
    (game, level, props)
}

/// Returns the reads of the last tick and its frame.
fn wait<S: Space>(game: &mut Game<S>, ticks: usize) -> usize {
    for _ in 0..ticks {
        game.tree.reads.set(0);
        game.tick(|_| {});
        game.frame(0.5, TICK);
        game.world.last_redraw();
        game.world.present(&mut game.screen);
    }
    game.tree.reads.get()
}

/// Moves a node for a tick. Returns whether it is blended, as opposed to drawn where it is.
fn step<S: Space>(game: &mut Game<S>, node: Key) -> bool {
    let (before, by) = (game.global(node), S::Vector::splat(1.0));
    game.tick(|game| game.place(node, at::<S>(by) * game.local(node)));
    game.frame(0.5, TICK);
    game.render();
    let shown = game.shown(node).unwrap();
    let is_blended = shown != game.global(node);
    if is_blended {
        assert_near(shown, at::<S>(by * 0.5) * before);
    }
    is_blended
}

fn up_to_a_thousand_are_blended_from_their_first_step<S: Space>(_: &mut Rng) {
    let (mut game, _, props) = level::<S>(1000, Kind::StaticBody);
    assert!([0, 500, 999].into_iter().all(|index| step(&mut game, props[index])));
}

fn among_twenty_thousand_one_is_found_within_thirty_ticks<S: Space>(rng: &mut Rng) {
    let (mut game, _, props) = level::<S>(20_000, Kind::Plain);
    for _ in 0..3 {
        let prop = props[rng.bits() as usize % props.len()];
        assert!((0..30).any(|_| step(&mut game, prop)));
        wait(&mut game, 10);
        assert!(step(&mut game, prop), "it has moved before");
    }
}

fn what_is_likely_to_move_is_blended_from_its_first_step<S: Space>(_: &mut Rng) {
    let (mut game, level, props) = level::<S>(5000, Kind::Plain);
    let mut add = |parent, kind, edit: fn(&mut Node<S>)| {
        let key = game.tree.make(kind);
        game.edit(key, edit);
        game.attach(key, parent);
        key
    };
    let body = add(level, Kind::OtherBody, |_| {});
    let shape = add(body, Kind::Shape, |_| {});
    let scripted = add(level, Kind::StaticBody, |it| it.has_script = true);
    let opted_in = add(level, Kind::Plain, |it| it.opts_in = true);
    let beneath = [body, scripted, shape].map(|parent| add(parent, Kind::Plain, |_| {}));
    game.world.note_animated(props[4000]);
    wait(&mut game, 65);
    let new = game.add(level, Kind::Plain);
    wait(&mut game, 1);
    for node in [new, body, shape, scripted, opted_in, props[4000]].into_iter().chain(beneath) {
        assert!(step(&mut game, node), "node {node}");
    }
}

fn a_shift_of_a_large_level_leaves_nothing_behind<S: Space>(rng: &mut Rng) {
    let (mut game, level, props) = level::<S>(3000, Kind::Plain);
    let (usual, by) = (wait(&mut game, 1), at::<S>(rng.vector(100.0)));
    game.tick(|game| {
        props.iter().for_each(|prop| game.place(*prop, by));
        game.world.jump().warp_all(level, &by);
    });
    game.frame(0.5, TICK);
    game.render();
    props.iter().for_each(|prop| assert_near(game.shown(*prop).unwrap(), by));
    assert_eq!(wait(&mut game, 12), usual, "none has become likely to move");
}

#[test]
fn a_tick_reads_no_more_of_a_larger_level() {
    let [large, larger] = [2000, 8000].map(|it| wait(&mut level::<Dim3>(it, Kind::Plain).0, 1));
    assert_eq!(large, larger);
}

#[test]
fn bare_collision_shapes_are_never_read() {
    let [none, many] = [0, 500].map(|it| wait(&mut level::<Dim3>(it, Kind::Shape).0, 1));
    assert_eq!(none, many);
}

#[test]
fn what_nobody_draws_is_not_gone_through() {
    let [few, many] = [1, 500].map(|count| {
        let (mut game, ..) = level::<Dim3>(10, Kind::Plain);
        let chunk = game.add(ROOT, Kind::Plain);
        (0..count).for_each(|_| _ = game.add(chunk, Kind::Plain));
        wait(&mut game, 1)
    });
    assert_eq!(few, many);
}

#[test]
fn a_node_that_is_not_enabled_reads_no_parts() {
    let [few, many] = [1, 500].map(|count| {
        let mut game = Game::<Dim3>::new();
        let body = game.add(ROOT, Kind::OtherBody);
        let smooth = game.add_smooth(body, |it| it.enabled = false);
        (0..count).for_each(|_| _ = game.add(smooth, Kind::Plain));
        wait(&mut game, 5)
    });
    assert_eq!(few, many);
}
