//! The audit's verdicts on a game of our own, at frame rates below, at and above the tick rate.

use std::collections::BTreeMap;

use smooth_core::audit::{Audit, Fault, Game};
use smooth_core::stages::Channels;
use smooth_core::world::{Cover, Key, Stride};
use smooth_core::{Affine, Dim2, Dim3, Matrix, Space, Vector};

const TICK_RATE: u32 = 60;
const FRAME_RATES: [u32; 6] = [7, 25, 60, 61, 144, 500];

#[derive(Clone, Copy)]
struct Node {
    x: f32,
    parent: Option<Key>,
    shows: bool,
    cover: Cover,
    /// The target, if this is a Smooth node without live moves.
    samples: Option<Key>,
    stride: Option<f32>,
}

const SEEN: Node =
    Node { x: 0.0, parent: None, shows: true, cover: Cover::Nothing, samples: None, stride: None };
const UNSEEN: Node = Node { shows: false, ..SEEN };

fn key(index: u64) -> Key {
    Key::MIN.saturating_add(index)
}

/// Nodes on a line.
struct Line(BTreeMap<Key, Node>);

impl Line {
    fn node(&mut self, key: Key) -> &mut Node {
        self.0.get_mut(&key).unwrap()
    }
}

fn at<S: Space>(x: f32) -> S::Affine {
    S::Affine::new(S::Matrix::IDENTITY, S::Vector::from_fn(|axis| if axis == 0 { x } else { 0.0 }))
}

impl<S: Space> Game<S> for Line {
    fn local(&self, key: Key) -> Option<S::Affine> {
        Some(at::<S>(self.0[&key].x))
    }
    fn global(&self, key: Key) -> Option<S::Affine> {
        let way = std::iter::successors(Some(key), |key| self.0[key].parent);
        Some(at::<S>(way.map(|key| self.0[&key].x).sum()))
    }
    fn bones(&self, _: Key) -> Option<u64> {
        None
    }
    fn parent(&self, key: Key) -> Option<Key> {
        self.0[&key].parent
    }
    fn children(&self, key: Key) -> Vec<Key> {
        self.0.iter().filter(|(_, node)| node.parent == Some(key)).map(|(key, _)| *key).collect()
    }
    fn shows(&self, key: Key) -> bool {
        self.0[&key].shows
    }
    fn cover(&self, key: Key) -> Cover {
        self.0[&key].cover
    }
    fn sampling(&self, key: Key) -> Option<(Key, Channels)> {
        self.0[&key].samples.map(|target| (target, Channels::ALL))
    }
    fn stride(&self, key: Key) -> Option<Stride> {
        self.0[&key].stride.map(|length| Stride { mover: key, drawn: key, length })
    }
    fn is_extrapolated(&self, _: Key) -> bool {
        false
    }
}

/// `in_tick` gets the tick's number, and `in_frame` the time in ticks.
struct Script {
    in_tick: fn(&mut Line, f32),
    in_frame: fn(&mut Line, f32),
}

const IDLE: Script = Script { in_tick: |_, _| {}, in_frame: |_, _| {} };

fn play<S: Space>(nodes: &[Node], script: &Script, frame_rate: u32) -> Vec<(Key, Fault)> {
    let mut game = Line((0..).map(key).zip(nodes.iter().copied()).collect());
    let (mut audit, mut found, mut tick) = (Audit::<S>::default(), Vec::new(), 0);
    game.0.keys().for_each(|key| audit.watch(*key));
    for frame in 1..=3 * frame_rate {
        while tick < frame * TICK_RATE / frame_rate {
            tick += 1;
            audit.before_tick(&game);
            (script.in_tick)(&mut game, tick as f32);
            audit.end_tick(&game);
        }
        let time = (frame * TICK_RATE) as f32 / frame_rate as f32;
        (script.in_frame)(&mut game, time);
        found.extend(audit.end_frame(&game, time.fract()));
    }
    found
}

#[track_caller]
fn assert_finds(nodes: &[Node], script: Script, expected: &[(Key, Fault)]) {
    for rate in FRAME_RATES {
        assert_eq!(play::<Dim2>(nodes, &script, rate), expected, "2D at {rate} fps");
        assert_eq!(play::<Dim3>(nodes, &script, rate), expected, "3D at {rate} fps");
    }
}

fn all_move(game: &mut Line, time: f32) {
    game.0.values_mut().for_each(|node| node.x = time);
}

/// A place at a time in ticks, with a pace that keeps changing.
fn path(time: f32) -> f32 {
    0.01 * time * time
}

#[test]
fn only_the_top_of_what_moves_in_ticks_is_named_and_only_once() {
    let nodes = [UNSEEN, Node { parent: Some(key(0)), ..SEEN }, UNSEEN];
    assert_finds(&nodes, Script { in_tick: all_move, ..IDLE }, &[(key(0), Fault::Unsmoothed)]);
    assert_finds(&nodes, Script { in_frame: all_move, ..IDLE }, &[]);
}

#[test]
fn the_top_is_named_though_it_sets_off_a_little_later() {
    let in_tick = |game: &mut Line, tick: f32| {
        game.node(key(0)).x = (tick - 2.0).max(1.0);
        game.node(key(1)).x = tick;
    };
    let nodes = [UNSEEN, Node { parent: Some(key(0)), ..SEEN }];
    assert_finds(&nodes, Script { in_tick, ..IDLE }, &[(key(0), Fault::Unsmoothed)]);
}

#[test]
fn each_cover_has_its_verdict() {
    for (cover, fault) in [
        (Cover::OptedOut, Some((key(0), Fault::OptedOut))),
        (Cover::Disabled, Some((key(0), Fault::Disabled))),
        (Cover::Ticks, None),
        (Cover::All, None),
        (Cover::Picture, None),
    ] {
        let script = Script { in_tick: all_move, ..IDLE };
        assert_finds(&[Node { cover, ..SEEN }], script, fault.as_slice());
    }
}

#[test]
fn a_picture_shields_what_is_beneath_it_and_a_blended_part_does_not() {
    let script = || Script { in_tick: |game, tick| game.node(key(0)).x = tick, ..IDLE };
    let beneath = |cover| [UNSEEN, Node { parent: Some(key(0)), cover, ..SEEN }];
    assert_finds(&beneath(Cover::Picture), script(), &[]);
    assert_finds(&beneath(Cover::All), script(), &[(key(0), Fault::Unsmoothed)]);
}

#[test]
fn a_scripts_own_interpolation_is_left_alone() {
    let script = Script {
        in_tick: |game, tick| game.node(key(0)).x = path(tick),
        in_frame: |game, time| game.node(key(1)).x = path(time - 1.0) - game.node(key(0)).x,
    };
    assert_finds(&[UNSEEN, Node { parent: Some(key(0)), ..SEEN }], script, &[]);
}

#[test]
fn being_put_somewhere_and_trembling_unseen_are_no_motion() {
    let in_tick = |game: &mut Line, tick: f32| {
        game.node(key(0)).x = if tick > 50.0 { 100.0 } else { 0.0 };
        game.node(key(1)).x = tick.sin() * 1e-5;
    };
    assert_finds(&[SEEN, SEEN], Script { in_tick, ..IDLE }, &[]);
}

#[test]
fn a_copy_of_a_body_is_told_from_a_copy_of_its_picture() {
    let script = Script {
        in_tick: |game, tick| game.node(key(0)).x = path(tick),
        in_frame: |game, time| {
            game.node(key(1)).x = game.node(key(0)).x + 5.0;
            game.node(key(2)).x = path(time - 1.0) + 5.0;
        },
    };
    assert_finds(&[UNSEEN, SEEN, SEEN], script, &[(key(1), Fault::RawFollower)]);
}

#[test]
fn keeping_pace_with_a_body_is_not_following_it() {
    let script = Script {
        in_tick: |game, tick| game.node(key(0)).x = tick,
        in_frame: |game, time| game.node(key(1)).x = time + 5.0,
    };
    assert_finds(&[UNSEEN, SEEN], script, &[]);
}

#[test]
fn what_depends_on_a_body_in_any_way_shows_in_frames_without_a_tick() {
    let script = Script {
        in_tick: |game, tick| game.node(key(0)).x = tick,
        in_frame: |game, _| game.node(key(1)).x = game.node(key(0)).x * -3.0,
    };
    assert_eq!(play::<Dim3>(&[UNSEEN, SEEN], &script, 144), [(key(1), Fault::RawFollower)]);
}

#[test]
fn a_target_is_sampled_with_whatever_carries_it() {
    let smooth =
        Node { parent: Some(key(1)), cover: Cover::Picture, samples: Some(key(1)), ..SEEN };
    let nodes = [UNSEEN, Node { parent: Some(key(0)), ..UNSEEN }, smooth];
    let script = Script { in_frame: |game, time| game.node(key(0)).x = time, ..IDLE };
    assert_finds(&nodes, script, &[(key(0), Fault::Sampled)]);
}

#[test]
fn a_streak_is_one_long_step_among_short_ones() {
    let in_tick = |game: &mut Line, tick: f32| {
        game.node(key(0)).stride = Some(if tick == 20.0 || tick == 40.0 { 100.0 } else { 2.0 });
        game.node(key(1)).stride = Some(if tick < 20.0 { 0.0 } else { 100.0 });
        game.node(key(2)).stride = Some(if tick == 20.0 { 0.5 } else { 0.0 });
        game.node(key(3)).stride = game.node(key(0)).stride;
    };
    let nodes = [SEEN, SEEN, SEEN, UNSEEN];
    assert_finds(&nodes, Script { in_tick, ..IDLE }, &[(key(0), Fault::Streak)]);
}
