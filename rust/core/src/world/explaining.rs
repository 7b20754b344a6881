//! Questions about how a node is drawn, for the audit. No answer changes a picture.

use super::entry::{Entry, Role};
use super::table::Id;
use super::{Key, Scene, World};
use crate::Space;
use crate::history::{History, Mode};
use crate::stages::Channels;

/// What is done about a node's own moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Nothing,
    /// Nothing, because its own interpolation mode is Off.
    OptedOut,
    /// Nothing, because the Smooth node that would draw it is not enabled.
    Disabled,
    /// Those in ticks are blended, and those in frames show at once.
    Ticks,
    /// All are smooth, though it still rides on its parent.
    All,
    /// It is drawn at a picture, whatever it and its ancestors do.
    Picture,
}

/// The last tick's move of a node, as it is blended. A jump that was announced is no part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stride {
    /// The node that made the move.
    pub mover: Key,
    /// The top of what is drawn with it.
    pub drawn: Key,
    pub length: f32,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    pub fn cover(&mut self, key: Key) -> Cover {
        let smooths = self.smooths(key);
        if self.played_back.contains_key(&key) {
            return Cover::All;
        }
        let entry = self.table.find(key).map(|id| &self.table[id]);
        let Some(entry) = entry.filter(|entry| !entry.is_ancestor()) else {
            let is_off = |id: Id| {
                let follower = self.table[id].follower();
                follower.follows_parent && !follower.settings.enabled
            };
            return if self.followers_of(key).any(is_off) {
                Cover::Disabled
            } else {
                Cover::Nothing
            };
        };
        match entry.role {
            Role::PlayedBack | Role::Ancestor { .. } => Cover::Nothing,
            _ if !smooths => Cover::Disabled,
            Role::Part { .. } if entry.node.as_ref().is_some_and(|it| self.scene.opts_out(it)) => {
                Cover::OptedOut
            }
            Role::Part { .. } => Cover::Ticks,
            Role::Follower if !entry.is_inserted => Cover::Ticks,
            Role::Follower | Role::Target => Cover::Picture,
        }
    }

    /// A Smooth node's target, with the channels in which its moves in frames wait for a tick.
    pub fn sampling(&mut self, key: Key) -> Option<(Key, Channels)> {
        self.relink();
        let entry = &self.table[self.follower_id(key)?];
        let (follower, settings) = (entry.follower(), &entry.follower().settings);
        let channels = Channels::from_bits(settings.smoothed().bits() & settings.followed.bits());
        // Another Smooth node is followed by its picture, and is never sampled.
        let follows_picture = follower.target.is_some_and(|it| self.follower_id(it).is_some());
        let waits =
            entry.node.is_some() && entry.is_sampled && !entry.shows_moves && !follows_picture;
        if waits { follower.target.zip(channels) } else { None }
    }

    /// `None` unless the node is a part or a Smooth node that would draw a jump as a streak.
    pub fn stride(&mut self, key: Key) -> Option<Stride> {
        self.relink();
        let id = self.table.find(key)?;
        let (entry, outer) = (&self.table[id], self.table.outer(id));
        let history = entry.motion.as_ref().map(|motion| &motion.history);
        if !self.blends_position(entry) || entry.is_fresh() || history.is_some_and(History::is_held)
        {
            return None;
        }
        let (mover, drawn) = match &entry.follower {
            Some(it) if outer.is_none() => (self.body_of_follower(id), it.drawn_target()),
            Some(it) => (it.target, it.drawn_target()),
            None => (None, None),
        };
        let length = if history.is_some_and(History::moves) { self.step_length(id) } else { 0.0 };
        Some(Stride { mover: mover.unwrap_or(key), drawn: drawn.unwrap_or(key), length })
    }

    /// Whether a picture of the node runs ahead of the ticks, and so may be just where the node is.
    pub fn is_extrapolated(&self, key: Key) -> bool {
        let leads = |id: Id| self.owner_settings(&self.table[id]).mode == Mode::Extrapolate;
        self.table.find(key).into_iter().chain(self.followers_of(key)).any(leads)
    }

    /// A damped node is left out: it glides over a jump, which may well be what it is there for.
    fn blends_position(&self, entry: &Entry<S, T>) -> bool {
        let settings = self.owner_settings(entry);
        let is_own = |channels: Channels| channels.contains(Channels::TRANSLATION);
        let as_follower =
            is_own(settings.smoothed()) && is_own(settings.followed) && !settings.is_damped();
        entry.node.is_some()
            && entry.is_sampled
            && entry.is_blended
            && (entry.owner().is_some() || (entry.follower.is_some() && as_follower))
    }
}
