//! Finds what will judder on a player's screen.
//!
//! Every node is read at the end of each tick and of each frame. That tells where its moves are
//! made, whatever the frame rate is. A finding has to be true: each needs evidence that lasts, and
//! where the evidence could mean something else, the audit is silent.

mod game;
mod trail;

use std::collections::{BTreeMap, BTreeSet};

pub use self::game::Game;
use self::trail::{Ticks, Trail};
use crate::Space;
use crate::stages::Channels;
use crate::world::{Cover, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// It moves in ticks, and nothing blends it.
    Unsmoothed,
    /// The same, because its interpolation mode is Off.
    OptedOut,
    /// The same, because its Smooth node is not enabled.
    Disabled,
    /// Its bones move in ticks, and nothing blends them.
    Bones,
    /// It is moved in frames, but only in step with ticks.
    RawFollower,
    /// It moves in frames, and a Smooth node samples it at ticks.
    Sampled,
    /// It made a jump that nobody announced.
    Streak,
}

/// Call [`Self::end_tick`] and [`Self::end_frame`] as they happen.
#[derive(Default)]
pub struct Audit<S: Space> {
    trails: BTreeMap<Key, Trail<S>>,
    /// The ticks that have run since the last frame.
    ticks: u32,
    suspects: BTreeSet<(Key, Fault)>,
    named: BTreeSet<(Key, Fault)>,
}

impl<S: Space> Audit<S> {
    /// A node with a transform has entered the tree.
    pub fn watch(&mut self, key: Key) {
        self.trails.insert(key, Trail::default());
    }

    pub fn forget(&mut self, key: Key) {
        self.trails.remove(&key);
    }

    /// Call it just before a tick: until then, the last tick's jump can still be announced.
    pub fn before_tick(&mut self, game: &impl Game<S>) {
        let mut streaks = Vec::new();
        for (key, trail) in &mut self.trails {
            let stride = game.stride(*key);
            if trail.take_stride(stride.map(|stride| stride.length)) {
                streaks.extend(stride);
            }
        }
        streaks.retain(|stride| self.is_seen(game, stride.drawn, Channels::NONE));
        self.suspects.extend(streaks.iter().map(|stride| (stride.mover, Fault::Streak)));
    }

    pub fn end_tick(&mut self, game: &impl Game<S>) {
        self.ticks += 1;
        self.trails.iter_mut().for_each(|(key, trail)| trail.end_tick(game, *key));
    }

    /// Call it after the frame's last move. Returns what is newly found.
    pub fn end_frame(&mut self, game: &impl Game<S>, fraction: f32) -> Vec<(Key, Fault)> {
        let (count, mut leads) = (std::mem::take(&mut self.ticks), Vec::new());
        if count > 0 {
            let trails = self.trails.iter_mut();
            leads.extend(trails.filter_map(|(key, trail)| trail.take_lead(game, *key)));
            leads.retain(|lead| !game.is_extrapolated(lead.key));
        }
        let ticks = Ticks { count, leads, lag: 1.0 - fraction };
        self.trails.iter_mut().for_each(|(key, trail)| trail.end_frame(game, *key, &ticks));
        let mut suspects = std::mem::take(&mut self.suspects);
        for (key, trail) in &self.trails {
            suspects.extend(self.own_fault(game, *key, trail).map(|fault| (*key, fault)));
            suspects.extend(self.sampled_by(game, *key).map(|mover| (mover, Fault::Sampled)));
            if trail.poses_in_ticks() && self.is_seen(game, *key, Channels::NONE) {
                suspects.insert((*key, Fault::Bones));
            }
        }
        let mut found: Vec<_> = suspects.into_iter().filter(|it| self.named.insert(*it)).collect();
        found.retain(|(key, fault)| !self.is_named_above(game, *key, *fault));
        found
    }

    fn own_fault(&self, game: &impl Game<S>, key: Key, trail: &Trail<S>) -> Option<Fault> {
        let (in_ticks, follows) = (trail.moves_in_ticks(), trail.follows_ticks());
        if in_ticks == Channels::NONE && !follows {
            return None;
        }
        let fault = match game.cover(key) {
            Cover::All | Cover::Picture => return None,
            Cover::Disabled => Fault::Disabled,
            _ if follows => Fault::RawFollower,
            Cover::Ticks => return None,
            Cover::OptedOut => Fault::OptedOut,
            Cover::Nothing => Fault::Unsmoothed,
        };
        // An ancestor that has set off a tick later may yet be the one to name.
        let mut above = std::iter::successors(game.parent(key), |key| game.parent(*key));
        let waits = above.any(|key| self.trails.get(&key).is_some_and(Trail::is_setting_off));
        (!waits && self.is_seen(game, key, in_ticks)).then_some(fault)
    }

    /// The topmost node whose moves in frames reach this Smooth node only at ticks.
    fn sampled_by(&self, game: &impl Game<S>, key: Key) -> Option<Key> {
        let (target, channels) = game.sampling(key)?;
        let moves = |key: &Key| self.trails.get(key).is_some_and(|it| it.moves_in_frames(channels));
        // A target that lies in another picture is sampled there, and rides on it.
        let is_sampled_along =
            |key: &Key| !matches!(game.cover(*key), Cover::Picture | Cover::Ticks);
        let above = |key: &Key| game.parent(*key).filter(is_sampled_along);
        std::iter::successors(Some(target), above).filter(moves).last()
    }

    /// Whether anything shows that rides on the node. What a script may be blending by itself in
    /// these channels does not count.
    fn is_seen(&self, game: &impl Game<S>, root: Key, channels: Channels) -> bool {
        let mut stack = vec![root];
        while let Some(key) = stack.pop() {
            if game.shows(key) {
                return true;
            }
            stack.extend(game.children(key).into_iter().filter(|child| {
                let may_undo = self.trails.get(child).is_some_and(|it| it.may_undo(channels));
                !may_undo && game.cover(*child) != Cover::Picture
            }));
        }
        false
    }

    /// Whether the cure for one of the node's ancestors is the cure for the node too.
    fn is_named_above(&self, game: &impl Game<S>, key: Key, fault: Fault) -> bool {
        let mut above = std::iter::successors(game.parent(key), |key| game.parent(*key));
        fault != Fault::Bones && above.any(|key| self.named.contains(&(key, fault)))
    }
}
