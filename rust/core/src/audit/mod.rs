//! Finds what will judder on a player's screen.
//!
//! A search finds the nodes that move. Each is then read at the end of every tick and frame, which
//! tells where its moves are made. What moves in ticks is uneven unless something blends it. What
//! moves in frames is judged by the path of its picture. Either is a finding only if it shows on the
//! screen, as a jerk of what it carries or of all that its camera sees.

mod copying;
mod evidence;
mod game;
mod judge;
mod plot;
mod screen;
mod search;
mod sight;
mod track;
mod trail;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use self::evidence::Timing;
pub use self::game::{Game, Inside};
pub use self::judge::Finding;
use self::judge::Judge;
use self::plot::Plot;
pub use self::plot::Step;
pub use self::screen::Screen;
use self::search::Search;
use self::sight::{Trails, picture};
pub use self::track::Fault;
use self::trail::{Side, Trail};
use crate::Space;
use crate::history::eye::is_like;
use crate::world::{Frame, Key, Stride};

/// Up to this many nodes are judged in a frame, and each then waits for this many ticks.
const JUDGED: usize = 12;
const WAIT: u64 = 4;

/// Call [`Self::before_tick`], [`Self::end_tick`] and [`Self::end_frame`] as they happen.
pub struct Audit<S: Space, G: Game<S>> {
    search: Search<S, G>,
    trails: Trails<S, G>,
    /// The nodes that were judged of late, each with the number of the tick.
    judged: VecDeque<(u64, Key)>,
    /// The last node that was judged. They take turns.
    turn: Key,
    /// The last tick's sudden steps, and those before that have proved to be jumps.
    sudden: Vec<Finding>,
    streaks: Vec<Finding>,
    /// The lengths of the last tick's sudden steps that physics accounts for.
    explained: Vec<f32>,
    plots: BTreeMap<(Key, bool), Plot<S>>,
    /// How many ticks there have been in all, and since the last frame.
    ticks: (u64, u32),
}

impl<S: Space, G: Game<S>> Default for Audit<S, G> {
    fn default() -> Self {
        let (search, trails, judged, sudden, streaks, explained, plots, ticks) = Default::default();
        Self { search, trails, judged, turn: Key::MIN, sudden, streaks, explained, plots, ticks }
    }
}

impl<S: Space, G: Game<S>> Audit<S, G> {
    /// Any node has entered the tree.
    pub fn watch(&mut self, game: &G, key: Key) {
        if !self.trails.contains_key(&key) {
            self.search.add(game, key, false);
        }
    }

    /// Any node is leaving the tree.
    pub fn forget(&mut self, key: Key) {
        self.trails.remove(&key);
        self.plots.retain(|(plotted, _), plot| *plotted != key && plot.seen() != key);
    }

    /// The nodes that have moved of late.
    pub fn movers(&self) -> impl Iterator<Item = Key> {
        self.trails.keys().copied()
    }

    pub fn node_count(&self) -> usize {
        self.search.len() + self.trails.len()
    }

    /// From the first call on, keeps the steps of what the node carries, or of what is inside it.
    pub fn plot(&mut self, game: &G, key: Key, is_of_inside: bool) -> Vec<Step> {
        let plot = match self.plots.entry((key, is_of_inside)) {
            Entry::Occupied(entry) => Some(entry.into_mut()),
            Entry::Vacant(entry) => Plot::new(game, key, is_of_inside).map(|it| entry.insert(it)),
        };
        plot.map_or(Vec::new(), |plot| plot.steps())
    }

    fn find_movers(&mut self, game: &G) {
        let found = self.search.take_turn(game).into_iter();
        self.trails.extend(found.map(|still| (still.key, Trail::new(game, still))));
    }

    pub fn before_tick(&mut self, game: &G) {
        let judge = Judge { game, trails: &self.trails };
        let stride_of = |key: &Key| Some((*key, judge.sudden_stride(*key)?));
        let strides: Vec<_> = self.trails.keys().filter_map(stride_of).collect();
        let lengths = strides.iter().filter(|(_, it)| it.is_explained).map(|(_, it)| it.length);
        // A camera may follow a launch or a spring arm in the same tick, or in the next.
        let mut explained = std::mem::replace(&mut self.explained, lengths.collect());
        explained.extend(&self.explained);
        let is_jump = |(_, stride): &&(Key, Stride)| {
            !explained.iter().any(|length| is_like(stride.length, *length))
        };
        let jumps = strides.iter().filter(is_jump);
        self.sudden = jumps.filter_map(|(key, stride)| judge.streak(*key, stride)).collect();
    }

    pub fn end_tick(&mut self, game: &G) {
        self.ticks = (self.ticks.0 + 1, self.ticks.1 + 1);
        self.find_movers(game);
        self.trails.values_mut().for_each(|trail| trail.end_tick(game));
        let was_jump =
            |it: &Finding| self.trails.get(&it.key).is_some_and(Trail::has_stopped_short);
        self.streaks.extend(self.sudden.drain(..).filter(was_jump));
        for (key, _) in self.trails.extract_if(.., |_, trail| trail.is_at_rest()) {
            self.search.add(game, key, true);
        }
    }

    /// Call it after the frame's last move. A fault that lasts is returned again and again.
    pub fn end_frame(&mut self, game: &G, frame: &Frame, tick_length: f64) -> Vec<Finding> {
        let (ticks, length) =
            (std::mem::take(&mut self.ticks.1), (frame.delta / tick_length) as f32);
        if !length.is_normal() {
            return Vec::new();
        }
        let frame = Timing { ticks, length, fraction: frame.fraction as f32 };
        self.find_movers(game);
        self.read_frame(game, &frame);
        self.plots.values_mut().for_each(|plot| plot.end_frame(game, &self.trails, &frame));
        let due = self.take_due(game);
        let judge = Judge { game, trails: &self.trails };
        self.streaks.drain(..).chain(due.into_iter().flat_map(|key| judge.findings(key))).collect()
    }

    fn read_frame(&mut self, game: &G, frame: &Timing) {
        let mut leads = Vec::new();
        if frame.ticks > 0 {
            leads.extend(self.trails.values_mut().filter_map(|trail| trail.take_lead(game)));
            leads.retain(|lead| !game.is_extrapolated(lead.key));
        }
        self.trails.values_mut().for_each(|trail| trail.end_frame(game, frame, &leads));
        let picture_of = |(key, trail): (&Key, &Trail<S, G>)| {
            trail.needs_picture().then(|| picture(game, &self.trails, *key, frame.fraction))?
        };
        let pictures: Vec<_> = self.trails.iter().map(picture_of).collect();
        for (trail, picture) in self.trails.values_mut().zip(pictures) {
            trail.follow(game, picture, frame);
        }
    }

    /// The nodes whose turn it is to be judged, with what covers them read anew.
    fn take_due(&mut self, game: &G) -> Vec<Key> {
        let now = self.ticks.0;
        while self.judged.pop_front_if(|(tick, _)| *tick + WAIT <= now).is_some() {}
        let is_due = |(key, trail): &(&Key, &Trail<S, G>)| {
            Side::ALL.iter().any(|side| trail.track(*side).has_evidence())
                && !self.judged.iter().any(|(_, judged)| judged == *key)
        };
        let in_turn = self.trails.range(self.turn..).chain(self.trails.range(..self.turn));
        let due: Vec<_> = in_turn.filter(is_due).map(|(key, _)| *key).take(JUDGED).collect();
        for key in &due {
            self.trails.entry(*key).and_modify(|trail| trail.read_covers(game));
            self.judged.push_back((now, *key));
            self.turn = *key;
        }
        due
    }
}
