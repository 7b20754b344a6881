//! The parts that are still. They have no row, only a probe.
//!
//! Those that are likely to move are read before and after every tick, so that their first step is
//! blended like any other. The rest are read in turns, on a fixed budget: a level costs the same
//! whatever its size. One that is found to have moved is likely to from then on.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::lists::{
    KeyMap, KeySet, KeyState, fitting, push_sparingly, trim_closely, trim_map, trim_set,
};
use super::probe::{Likelihood, Probe};
use super::scene::{Key, Scene};
use crate::Space;

/// Up to this many are all read in every tick, as if they were likely to move.
const FEW: usize = 1000;

/// Of more, this many are read in one tick. That gets through 20,000 in under 30 ticks.
const BUDGET: usize = 700;

const LIKELY: usize = 0;
const IN_TURNS: usize = 1;

/// How long a still part is known to have been where it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Past {
    /// Its next reading only tells where it is: it is new, or a jump may take it along.
    None,
    /// Since a frame has drawn it, which was after the last tick.
    OneFrame,
    /// Since the last tick's end, which is no sign that it rests.
    OneSample,
    Long,
}

#[derive(Clone, Copy)]
pub struct Still {
    pub likelihood: Likelihood,
    pub past: Past,
}

pub type StillProbe<S, T> = Probe<S, T, Still>;

impl<S: Space, T: Scene<S>> StillProbe<S, T> {
    /// Returns whether it has changed, and has been added to `changed`.
    #[inline(always)]
    fn sample(&mut self, scene: &T, changed: &mut Vec<Key>) -> bool {
        let has_changed = self.has_changed(scene);
        if has_changed {
            changed.push(self.key());
        } else {
            self.tag.past = if self.tag.past == Past::None { Past::OneSample } else { Past::Long };
        }
        has_changed
    }
}

/// A list, and an index in it.
#[derive(Clone, Copy, PartialEq)]
struct Spot(u32);

impl Spot {
    fn new(list: usize, index: usize) -> Self {
        Self((index << 1 | list) as u32)
    }

    fn list(self) -> usize {
        self.0 as usize & 1
    }

    fn index(self) -> usize {
        self.0 as usize >> 1
    }
}

pub struct Stills<S: Space, T: Scene<S>> {
    lists: [Vec<StillProbe<S, T>>; 2],
    /// By key, which only the probes hold: that is a third of a map's memory.
    spots: HashTable<Spot>,
    next_turn: usize,
    /// Whether the last turn read all, so that a change is news of this very tick.
    reads_all: bool,
    /// Those that have left the tree in this tick or frame, each with the parent that it had.
    departed: KeyMap<Option<Key>>,
    /// The nodes that an animation in physics mode names, whether or not they are parts.
    animated: KeySet,
}

impl<S: Space, T: Scene<S>> Default for Stills<S, T> {
    fn default() -> Self {
        let (lists, spots, departed, animated) = Default::default();
        Self { lists, spots, next_turn: 0, reads_all: true, departed, animated }
    }
}

fn hash(key: Key) -> u64 {
    KeyState::default().hash_one(key)
}

impl<S: Space, T: Scene<S>> Stills<S, T> {
    #[inline]
    fn find(&self, key: Key) -> Option<Spot> {
        let holds_key = |spot: &Spot| self.lists[spot.list()][spot.index()].key() == key;
        self.spots.find(hash(key), holds_key).copied()
    }

    pub fn contains(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    fn is_read_in_every_tick(&self, spot: Spot) -> bool {
        spot.list() == LIKELY || (self.reads_all && spot.index() < FEW)
    }

    /// The node has no probe yet.
    pub fn insert(&mut self, mut probe: StillProbe<S, T>) {
        let list = match probe.tag.likelihood {
            Likelihood::Unseen => return,
            Likelihood::Low => IN_TURNS,
            Likelihood::New(_) | Likelihood::High => LIKELY,
        };
        let (key, spot) = (probe.key(), Spot::new(list, self.lists[list].len()));
        if !self.is_read_in_every_tick(spot) {
            // Its first turn may be far off, and would miss all moves until then.
            probe.tag.past = Past::Long;
        }
        push_sparingly(&mut self.lists[list], probe);
        let rehash = |spot: &Spot| hash(self.lists[spot.list()][spot.index()].key());
        self.spots.insert_unique(hash(key), spot, rehash);
    }

    fn remove_at(&mut self, spot: Spot) -> StillProbe<S, T> {
        let list = &mut self.lists[spot.list()];
        let (probe, last) = (list.swap_remove(spot.index()), Spot::new(spot.list(), list.len()));
        _ = self.spots.find_entry(hash(probe.key()), |it| *it == spot).map(|it| it.remove());
        if let Some(moved) = list.get(spot.index()) {
            self.spots
                .find_mut(hash(moved.key()), |it| *it == last)
                .into_iter()
                .for_each(|it| *it = spot);
        }
        probe
    }

    pub fn remove(&mut self, key: Key) {
        self.find(key).map(|spot| self.remove_at(spot));
    }

    /// Hands a part over to a row, with the parent that it has left, if it has.
    pub fn take(&mut self, scene: &T, key: Key) -> Option<(StillProbe<S, T>, Option<Key>)> {
        let spot = self.find(key)?;
        let old_parent = self.departed.remove(&key).flatten();
        let old_parent = old_parent.filter(|old| Some(*old) != scene.parent(key));
        let (is_known, probe) = (self.is_read_in_every_tick(spot), self.remove_at(spot));
        if is_known {
            return Some((probe, old_parent));
        }
        // It may have moved at any time since its last turn, so it is taken to have been here.
        let past = if old_parent.is_none() { Past::Long } else { Past::None };
        Some((Probe::local(scene, probe.node, Still { past, ..probe.tag }), None))
    }

    /// Makes a part at least this likely to move. Returns whether it has a probe.
    pub fn raise(&mut self, scene: &T, key: Key, likelihood: Likelihood) -> bool {
        let Some(spot) = self.find(key) else { return false };
        let still = &mut self.lists[spot.list()][spot.index()].tag;
        still.likelihood = still.likelihood.max(likelihood);
        if spot.list() == IN_TURNS && likelihood > Likelihood::Low {
            let (is_known, probe) = (self.is_read_in_every_tick(spot), self.remove_at(spot));
            self.insert(if is_known { probe } else { Probe::local(scene, probe.node, probe.tag) });
        }
        true
    }

    /// An animation in physics mode names this node.
    pub fn note_animated(&mut self, scene: &T, key: Key) {
        self.animated.insert(key);
        self.raise(scene, key, Likelihood::High);
    }

    pub fn is_animated(&self, key: Key) -> bool {
        self.animated.contains(&key)
    }

    /// A jump reaches this node. Returns whether it needs a row, to tell the jump from a step. One
    /// that is read in turns needs none, and if `may_move`, its move does not make it likely.
    pub fn note_jump(&mut self, key: Key, may_move: bool) -> bool {
        let Some(spot) = self.find(key) else { return false };
        let needs_row = self.is_read_in_every_tick(spot);
        if may_move && !needs_row {
            self.lists[spot.list()][spot.index()].tag.past = Past::None;
        }
        needs_row
    }

    /// A node is leaving the tree. If it is back before [`Self::forget_departed`], it has its past.
    pub fn depart(&mut self, key: Key, parent: Option<Key>) {
        self.animated.remove(&key);
        if self.contains(key) {
            self.departed.entry(key).or_insert(parent);
        }
    }

    /// A part is beneath its owner. Returns whether it has come from another parent, and needs a row to
    /// keep its path.
    pub fn arrive(&mut self, scene: &T, key: Key) -> bool {
        let Some(old) = self.departed.get(&key).filter(|_| scene.is_in_tree(key)) else {
            return false;
        };
        let is_elsewhere = *old != scene.parent(key);
        if !is_elsewhere {
            self.departed.remove(&key);
        }
        is_elsewhere
    }

    pub fn forget_departed(&mut self) {
        if !self.departed.is_empty() {
            std::mem::take(&mut self.departed).into_keys().for_each(|key| self.remove(key));
        }
    }

    /// A new part has been drawn where it is.
    pub fn start(&mut self, key: Key) {
        self.probe_mut(key)
            .into_iter()
            .filter(|probe| probe.tag.past == Past::None)
            .for_each(|probe| probe.tag.past = Past::OneFrame);
    }

    /// A part has been hidden, if only for a moment.
    pub fn note_hidden(&mut self, key: Key) {
        self.probe_mut(key).into_iter().for_each(|probe| probe.is_hidden = true);
    }

    fn probe_mut(&mut self, key: Key) -> Option<&mut StillProbe<S, T>> {
        let spot = self.find(key)?;
        Some(&mut self.lists[spot.list()][spot.index()])
    }

    /// Between ticks. Returns the parts that have changed, and need a row.
    pub fn look(&self, scene: &T) -> Vec<Key> {
        let [likely, in_turns] = &self.lists;
        let turn = if self.reads_all { in_turns.len().min(FEW) } else { 0 };
        let probes = likely.iter().chain(&in_turns[..turn]);
        probes.filter(|probe| probe.has_changed(scene)).map(Probe::key).collect()
    }

    /// At the end of a tick. Returns the parts that have changed in it, and need a row.
    pub fn sample(&mut self, scene: &T) -> Vec<Key> {
        let (mut changed, mut found, mut aged) = (Vec::new(), Vec::new(), Vec::new());
        let [likely, in_turns] = &mut self.lists;
        for probe in likely {
            let has_changed = probe.sample(scene, &mut changed);
            match &mut probe.tag.likelihood {
                _ if has_changed => {}
                Likelihood::New(0) => aged.push(probe.key()),
                Likelihood::New(ticks) => *ticks -= 1,
                _ => {}
            }
        }
        let (count, start) = (in_turns.len(), self.next_turn.min(in_turns.len()));
        let turn = if self.reads_all || count <= FEW { FEW } else { BUDGET };
        let (before, after) = in_turns.split_at_mut(start);
        for probe in after.iter_mut().chain(before).take(turn) {
            if !self.reads_all && probe.tag.past == Past::None {
                *probe = Probe::local(scene, probe.node.clone(), probe.tag);
            }
            probe.sample(scene, if self.reads_all { &mut changed } else { &mut found });
        }
        // When these moved is not known, so they are read anew, and only their next steps blended.
        changed.extend(found);
        if count > FEW || !self.reads_all {
            changed.iter().for_each(|key| _ = self.raise(scene, *key, Likelihood::High));
        }
        self.reads_all = count <= FEW;
        self.next_turn = if self.reads_all { 0 } else { (start + turn) % count };
        for key in aged {
            let Some(mut probe) = self.find(key).map(|spot| self.remove_at(spot)) else { continue };
            probe.tag.likelihood = Likelihood::Low;
            self.insert(probe);
        }
        changed
    }

    pub fn trim(&mut self) {
        self.lists.iter_mut().for_each(trim_closely);
        let rehash = |spot: &Spot| hash(self.lists[spot.list()][spot.index()].key());
        self.spots.shrink_to(fitting(self.spots.len(), self.spots.capacity()), rehash);
        trim_map(&mut self.departed);
        trim_set(&mut self.animated);
    }

    pub fn check(&self) {
        assert_eq!(self.spots.len(), self.lists.iter().map(Vec::len).sum());
    }
}
