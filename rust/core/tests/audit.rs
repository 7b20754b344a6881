//! The audit's verdicts on a game of our own, with noisy frames below, at and above the tick rate.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat4, Vec2};
use smooth_core::audit::{Audit, Fault, Game, Inside, Screen};
use smooth_core::math::rng::Rng;
use smooth_core::stages::Channels;
use smooth_core::world::{Cover, Frame, Key, Stride};
use smooth_core::{Affine, Dim2, Dim3, Matrix, Space, Vector};

const FRAME_RATES: [f64; 6] = [25.0, 45.0, 60.0, 75.0, 144.0, 500.0];
const TICK_RATE: u32 = 60;

#[derive(Clone, Copy)]
struct Node {
    x: f32,
    parent: Option<usize>,
    shows: bool,
    cover: Cover,
    is_sampled: bool,
    /// The last tick's step, if that is drawn as a slide.
    stride: Option<f32>,
}

const SEEN: Node = Node {
    x: 0.0,
    parent: None,
    shows: true,
    cover: Cover::Nothing,
    is_sampled: false,
    stride: None,
};
const UNSEEN: Node = Node { shows: false, ..SEEN };
const CHILD: Node = Node { parent: Some(0), ..SEEN };

fn key(index: usize) -> Key {
    Key::MIN.saturating_add(index as u64)
}

fn index(key: Key) -> usize {
    key.get() as usize - 1
}

/// Nodes on a line, which runs along a screen of 10,000 pixels.
struct Line {
    nodes: Vec<Node>,
    reads: Cell<usize>,
}

fn at<S: Space>(x: f32) -> S::Affine {
    S::Affine::new(S::Matrix::IDENTITY, S::Vector::from_fn(|axis| if axis == 0 { x } else { 0.0 }))
}

impl<S: Space> Game<S> for Line {
    type Node = usize;

    fn node(&self, key: Key) -> Option<usize> {
        Some(index(key))
    }
    fn local(&self, node: &usize) -> Option<S::Affine> {
        self.reads.set(self.reads.get() + 1);
        Some(at::<S>(self.nodes[*node].x))
    }
    fn global(&self, key: Key) -> Option<S::Affine> {
        let way = std::iter::successors(Some(index(key)), |it| self.nodes[*it].parent);
        Some(at::<S>(way.map(|it| self.nodes[it].x).sum()))
    }
    fn drawn(&self, _: Key) -> Option<S::Affine> {
        None
    }
    fn parent(&self, of: Key) -> Option<Key> {
        self.nodes[index(of)].parent.map(key)
    }
    fn children(&self, of: Key, most: usize) -> Vec<Key> {
        let is_child = |it: &usize| self.nodes[*it].parent == Some(index(of));
        (0..self.nodes.len().min(most)).filter(is_child).map(key).collect()
    }
    fn is_likely_to_move(&self, _: Key) -> bool {
        false
    }
    fn inside(&self, _: Key) -> Option<Inside> {
        None
    }
    fn marks(&self, _: Key, _: Inside) -> Vec<S::Vector> {
        Vec::new()
    }
    fn outline(&self, key: Key) -> Vec<S::Vector> {
        vec![S::Vector::ZERO; self.nodes[index(key)].shows.into()]
    }
    fn screens(&self, _: Key) -> Vec<Screen> {
        vec![Screen { projection: Mat4::IDENTITY, size: Vec2::splat(10_000.0) }]
    }
    fn cover(&self, key: Key, _: Option<Inside>) -> Cover {
        self.nodes[index(key)].cover
    }
    fn sampling(&self, key: Key) -> Channels {
        if self.nodes[index(key)].is_sampled { Channels::ALL } else { Channels::NONE }
    }
    fn stride(&self, key: Key) -> Option<Stride> {
        let length = self.nodes[index(key)].stride?;
        Some(Stride { drawn: key, length, is_explained: false, would_be_found: false })
    }
    fn is_extrapolated(&self, _: Key) -> bool {
        false
    }
}

/// `now` and `delta` are in ticks.
struct Moment<'a> {
    nodes: &'a mut [Node],
    now: f32,
    delta: f32,
    rng: &'a mut Rng,
}

struct Script {
    in_tick: fn(Moment),
    in_frame: fn(Moment),
    seconds: f64,
}

const IDLE: Script = Script { in_tick: |_| {}, in_frame: |_| {}, seconds: 4.0 };

struct Outcome {
    /// The pixels of each finding, at worst.
    found: BTreeMap<(usize, Fault), f32>,
    /// The last steps of the first node on the screen.
    steps: Vec<f32>,
    most_reads: usize,
}

fn play<S: Space>(nodes: &[Node], script: &Script, frame_rate: f64) -> Outcome {
    let mut game = Line { nodes: nodes.to_vec(), reads: Cell::new(0) };
    let (mut audit, rng) = (Audit::<S, Line>::default(), &mut Rng::new(frame_rate as u64));
    (0..nodes.len()).for_each(|node| audit.watch(&game, key(node)));
    let mut outcome = Outcome { found: BTreeMap::new(), steps: Vec::new(), most_reads: 0 };
    let (rate, mut time, mut tick) = (f64::from(TICK_RATE), 0.5, 0.0);
    while time < script.seconds * rate {
        let delta = rate / frame_rate * rng.uniform(0.97, 1.03);
        time += delta;
        while tick + 1.0 <= time {
            tick += 1.0;
            audit.before_tick(&game);
            (script.in_tick)(Moment { nodes: &mut game.nodes, now: tick as f32, delta: 1.0, rng });
            audit.end_tick(&game);
        }
        let moment = Moment { nodes: &mut game.nodes, now: time as f32, delta: delta as f32, rng };
        (script.in_frame)(moment);
        let frame = Frame { fraction: time.fract(), delta: delta / rate, ..Frame::default() };
        for finding in audit.end_frame(&game, &frame, 1.0 / rate) {
            let worst = outcome.found.entry((index(finding.key), finding.fault)).or_default();
            *worst = worst.max(finding.pixels);
        }
        outcome.steps = audit.plot(&game, key(0), false).iter().map(|it| it.pixels).collect();
        outcome.most_reads = outcome.most_reads.max(game.reads.take());
    }
    outcome
}

#[track_caller]
fn assert_finds_at(rates: &[f64], nodes: &[Node], script: Script, expected: &[(usize, Fault)]) {
    let expected = BTreeSet::from_iter(expected.iter().copied());
    for &rate in rates {
        for outcome in [play::<Dim2>(nodes, &script, rate), play::<Dim3>(nodes, &script, rate)] {
            assert_eq!(BTreeSet::from_iter(outcome.found.into_keys()), expected, "at {rate} fps");
        }
    }
}

#[track_caller]
fn assert_finds(nodes: &[Node], script: Script, expected: &[(usize, Fault)]) {
    assert_finds_at(&FRAME_RATES, nodes, script, expected);
}

/// A place at a time in ticks, with a pace that keeps changing.
fn path(time: f32) -> f32 {
    4.0 * time + 0.01 * time * time
}

fn all_move(it: Moment) {
    it.nodes.iter_mut().for_each(|node| node.x = path(it.now));
}

fn first_moves(it: Moment) {
    it.nodes[0].x = path(it.now);
}

/// The rates at which frames differ in their number of ticks.
const OUT_OF_STEP: [f64; 5] = [25.0, 45.0, 75.0, 144.0, 500.0];

#[test]
fn only_the_top_of_what_moves_in_ticks_is_named() {
    let nodes = [UNSEEN, CHILD, UNSEEN];
    assert_finds(&nodes, Script { in_tick: all_move, ..IDLE }, &[(0, Fault::Unsmoothed)]);
    assert_finds(&nodes, Script { in_frame: all_move, ..IDLE }, &[]);
}

#[test]
fn the_top_is_named_though_it_sets_off_a_little_later() {
    let in_tick = |it: Moment| {
        it.nodes[0].x = (it.now - 4.0).max(1.0);
        it.nodes[1].x = it.now;
    };
    assert_finds(&[UNSEEN, CHILD], Script { in_tick, ..IDLE }, &[(0, Fault::Unsmoothed)]);
}

#[test]
fn each_cover_has_its_verdict() {
    for (cover, in_ticks, in_frames) in [
        (Cover::OptedOut, Some((0, Fault::Unsmoothed)), None),
        (Cover::Disabled, Some((0, Fault::Unsmoothed)), None),
        (Cover::Engine, None, Some((0, Fault::Harmed))),
        (Cover::Ticks, None, None),
        (Cover::All, None, None),
        (Cover::Picture, None, None),
    ] {
        let nodes = [Node { cover, ..SEEN }];
        assert_finds(&nodes, Script { in_tick: all_move, ..IDLE }, in_ticks.as_slice());
        assert_finds(&nodes, Script { in_frame: all_move, ..IDLE }, in_frames.as_slice());
    }
}

#[test]
fn a_picture_shields_what_is_beneath_it_and_a_blended_part_does_not() {
    let script = || Script { in_tick: first_moves, ..IDLE };
    assert_finds(&[UNSEEN, Node { cover: Cover::Picture, ..CHILD }], script(), &[]);
    let blended = [UNSEEN, Node { cover: Cover::All, ..CHILD }];
    assert_finds(&blended, script(), &[(0, Fault::Unsmoothed)]);
}

#[test]
fn a_scripts_own_interpolation_is_left_alone_unless_it_is_wrong() {
    let right = |it: Moment| it.nodes[1].x = path(it.now - 1.0) - it.nodes[0].x;
    assert_finds(&[UNSEEN, CHILD], Script { in_tick: first_moves, in_frame: right, ..IDLE }, &[]);
    let wrong = |it: Moment| it.nodes[1].x = 0.5 * (path(it.now - 1.0) - it.nodes[0].x);
    let script = Script { in_tick: first_moves, in_frame: wrong, ..IDLE };
    assert_finds_at(&OUT_OF_STEP, &[UNSEEN, CHILD], script, &[(0, Fault::Unsmoothed)]);
}

#[test]
fn what_is_put_somewhere_creeps_or_is_off_the_screen_is_not_named() {
    let in_tick = |it: Moment| {
        it.nodes[0].x = if it.now > 50.0 { 100.0 } else { 0.0 };
        it.nodes[1].x = 0.4 * it.now;
        it.nodes[2].x = -10.0 - path(it.now);
    };
    assert_finds(&[SEEN; 3], Script { in_tick, ..IDLE }, &[]);
}

#[test]
fn a_minute_of_shaking_on_purpose_is_not_named() {
    let in_tick = |it: Moment| {
        it.nodes[0].x = it.rng.float(0.0, 20.0);
        it.nodes[1].x = 20.0 + 9.0 * (it.now * 0.9).sin();
    };
    let in_frame = |it: Moment| {
        it.nodes[2].x = it.rng.float(0.0, 20.0);
        it.nodes[3].x = 2.0 * it.now + it.rng.float(0.0, 20.0);
    };
    assert_finds(&[SEEN; 4], Script { in_tick, in_frame, seconds: 60.0 }, &[]);
}

#[test]
fn a_copy_of_a_body_is_told_from_a_copy_of_its_picture() {
    let in_frame = |it: Moment| {
        it.nodes[1].x = it.nodes[0].x + 5.0;
        let tick = it.now.floor();
        it.nodes[2].x = path(tick - 1.0) + (path(tick) - path(tick - 1.0)) * it.now.fract();
    };
    let script = Script { in_tick: first_moves, in_frame, ..IDLE };
    assert_finds(&[UNSEEN, SEEN, SEEN], script, &[(1, Fault::RawFollower)]);
}

#[test]
fn what_follows_a_body_in_any_way_beats_with_the_ticks() {
    let in_frame = |it: Moment| {
        it.nodes[1].x = 9000.0 - 3.0 * it.nodes[0].x;
        it.nodes[2].x += (it.nodes[0].x - it.nodes[2].x) * (1.0 - (-2.0 * it.delta).exp());
    };
    let script = || Script { in_tick: first_moves, in_frame, ..IDLE };
    let both = |fault| [(1, fault), (2, fault)];
    assert_finds_at(&OUT_OF_STEP, &[UNSEEN, SEEN, SEEN], script(), &both(Fault::RawFollower));
    let drawn = Node { cover: Cover::Ticks, ..SEEN };
    assert_finds_at(&OUT_OF_STEP, &[UNSEEN, drawn, drawn], script(), &both(Fault::Shakes));
}

#[test]
fn a_target_is_sampled_with_whatever_carries_it() {
    let smooth = Node { parent: Some(1), cover: Cover::Picture, ..SEEN };
    let nodes = [UNSEEN, Node { is_sampled: true, shows: false, ..CHILD }, smooth];
    assert_finds(&nodes, Script { in_frame: first_moves, ..IDLE }, &[(0, Fault::Sampled)]);
}

#[test]
fn a_streak_is_one_long_step_among_short_ones() {
    let in_tick = |it: Moment| {
        let jump = if it.now == 20.0 { 100.0 } else { 0.0 };
        let dash = if it.now < 20.0 { 0.0 } else { 40.0 };
        for (node, step) in it.nodes.iter_mut().zip([2.0 + jump, dash, jump / 200.0, jump]) {
            (node.x, node.stride) = (node.x + step, Some(step));
        }
    };
    let nodes = [SEEN, SEEN, SEEN, UNSEEN].map(|node| Node { cover: Cover::Ticks, ..node });
    assert_finds(&nodes, Script { in_tick, ..IDLE }, &[(0, Fault::Streak)]);
}

#[test]
fn the_pixels_are_those_of_a_tick_at_any_frame_rate() {
    let script = Script { in_tick: |it| it.nodes[0].x = 3.0 * it.now, ..IDLE };
    for rate in FRAME_RATES {
        assert_eq!(play::<Dim2>(&[SEEN], &script, rate).found[&(0, Fault::Unsmoothed)], 3.0);
    }
}

#[test]
fn a_plot_shows_judder_and_no_noise_of_the_frames() {
    let script = Script { in_tick: |it| it.nodes[0].x = 2.4 * it.now, ..IDLE };
    let range = |cover| {
        let steps = play::<Dim3>(&[Node { cover, ..SEEN }], &script, 144.0).steps;
        (steps.iter().copied().fold(f32::MAX, f32::min), steps.into_iter().fold(0.0, f32::max))
    };
    let (raw, blended) = (range(Cover::Nothing), range(Cover::Engine));
    assert!(raw.0 == 0.0 && (raw.1 - 2.4).abs() < 0.1, "{raw:?}");
    assert!(blended.1 - blended.0 < 1e-3 && (blended.1 - 1.0).abs() < 0.01, "{blended:?}");
}

#[test]
fn a_mover_is_found_in_a_vast_level_on_a_fixed_budget() {
    let outcome = play::<Dim3>(&[SEEN; 20_000], &Script { in_tick: first_moves, ..IDLE }, 144.0);
    assert_eq!(Vec::from_iter(outcome.found.into_keys()), [(0, Fault::Unsmoothed)]);
    assert!(outcome.most_reads < 3100, "{} reads", outcome.most_reads);
}
