//! What happens to nodes: being made, set up, added, paused, shown and freed.
//!
//! Unless it says so, nothing here reads the scene, so that any thread may call it. A key that the
//! world does not know is ignored.

use super::entry::{Entry, Role};
use super::follower::Follower;
use super::table::Id;
use super::{Key, Link, Scene, World};
use crate::history::{Cut, Report};
use crate::stages::{Channels, Settings};
use crate::{Space, Vector};

pub struct Census {
    /// Smooth nodes inside the tree.
    pub nodes: usize,
    pub moving: usize,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// A Smooth node has been made.
    pub fn add_follower(&mut self, key: Key) {
        let follower = Some(Box::new(Follower::new(self.defaults.clone())));
        self.table.insert(key, Entry { follower, is_inserted: true, ..Entry::new(Role::Follower) });
    }

    /// A Smooth node has been freed.
    pub fn remove_follower(&mut self, key: Key) {
        if let Some(id) = self.follower_id(key) {
            self.unlink_follower(id);
            self.remove(id);
        }
    }

    pub(super) fn follower_id(&self, key: Key) -> Option<Id> {
        self.table.find(key).filter(|id| self.table[*id].follower.is_some())
    }

    pub fn settings(&self, key: Key) -> Settings<S> {
        self.follower_id(key).map_or(*self.defaults, |id| *self.table[id].follower().settings)
    }

    pub fn configure(&mut self, key: Key, settings: Settings<S>) {
        let Some(id) = self.follower_id(key) else { return };
        let old = *self.table[id].follower().settings;
        if old == settings {
            return;
        }
        let entry = &mut self.table[id];
        self.recent_settings.assign(&mut entry.follower_mut().settings, settings);
        (entry.is_inserted, entry.mode) = (!settings.in_place, settings.mode);
        entry.has_live_channels = settings.smoothed() != Channels::ALL;
        entry.follower_mut().is_adrift &= old.manual == settings.manual;
        let motion = self.activate(id);
        if old.manual != settings.manual {
            motion.history.restart();
            (motion.has_picture, motion.stages) = (false, None);
        } else if settings.enabled && !old.enabled && !settings.manual {
            // The picture was on the target, and must not step back to the tick before.
            motion.history.cut_last_step(Report::None);
        }
        if old.is_damped() != settings.is_damped() && motion.has_picture {
            let starts = settings.is_damped() && !motion.history.is_fresh();
            motion.stages().set_damped(starts);
        }
        let entry = &self.table[id];
        let links = |it: &Settings<S>| (it.enabled, it.in_place, it.live_moves, it.manual);
        if entry.follower().is_in_tree {
            if links(&old) != links(&settings) {
                self.stale.push_back(key);
            }
            if old.enabled != settings.enabled {
                self.stale_branches
                    .extend([key].into_iter().chain(entry.follower().drawn_target()));
            }
            self.wake(id);
        }
    }

    /// The node that the user named.
    pub fn named(&self, key: Key, link: Link) -> Option<Key> {
        self.table[self.follower_id(key)?].follower().named[link as usize]
    }

    pub fn name(&mut self, key: Key, link: Link, other: Option<Key>) {
        let Some(id) = self.follower_id(key) else { return };
        let follower = self.table[id].follower_mut();
        if std::mem::replace(&mut follower.named[link as usize], other) != other {
            follower.has_complained = false;
            self.stale.extend(follower.is_in_tree.then_some(key));
        }
    }

    /// Whether it was we who made the Smooth node `top_level`.
    pub fn is_lifted(&self, key: Key) -> bool {
        self.follower_id(key).is_some_and(|id| self.table[id].follower().placement.is_lifted)
    }

    /// A Smooth node has entered the tree. Returns whether it should sit on its parent until it is
    /// first placed, so that `_ready` finds it there.
    pub fn enter(&mut self, key: Key) -> bool {
        let Some(id) = self.follower_id(key) else { return false };
        self.stale.push_back(key);
        let entry = &mut self.table[id];
        let is_fresh = entry.motion().history.is_fresh();
        let follower = entry.follower_mut();
        (follower.is_in_tree, follower.has_complained) = (true, false);
        follower.placement.forget();
        let Settings { manual, in_place, .. } = *follower.settings;
        is_fresh
            && follower.named[Link::Target as usize].is_none()
            && !(manual || in_place || follower.placement.is_lifted)
    }

    /// Any node has entered the tree, or a Smooth node's `top_level` has changed.
    pub fn note_change(&mut self, key: Key) {
        if self.table.len() > 0 {
            self.stale.push_back(key);
        }
    }

    /// A camera that can have limits has entered the tree. Reads the scene.
    pub fn note_camera(&mut self, camera: Key) {
        let carriers = std::iter::successors(Some(camera), |key| self.scene.parent(*key));
        self.camera_carriers.extend(carriers.map(|key| (key, ())));
    }

    /// Any node is leaving the tree.
    pub fn exit(&mut self, key: Key) {
        self.camera_carriers.remove(&key);
        if let Some(id) = self.table.find(key) {
            let entry = &mut self.table[id];
            entry.has_left = true;
            entry.follower.iter_mut().for_each(|follower| follower.is_in_tree = false);
        } else if self.all_watchers_of(key).next().is_none() {
            return;
        }
        self.stale.push_back(key);
    }

    /// A sleeping Smooth node has been moved.
    pub fn disturb(&mut self, key: Key) {
        if let Some(id) = self.follower_id(key).filter(|id| !self.table[*id].is_awake) {
            self.wake(id);
        }
    }

    /// While a body is played back it is smooth already, and is drawn where it is.
    pub fn set_played_back(&mut self, body: Key, plays: bool) {
        let was_played = if plays {
            self.played_back.insert(body, ()).is_some()
        } else {
            self.played_back.remove(&body).is_some()
        };
        if was_played != plays && self.table.len() > 0 {
            self.stale_branches.push(body);
        }
    }

    pub fn is_paused(&self, key: Key) -> bool {
        self.follower_id(key).is_some_and(|id| self.table[id].follower().is_paused)
    }

    /// A Smooth node can no longer process, or can again. Reads the scene.
    pub fn set_paused(&mut self, key: Key, is_paused: bool) {
        self.relink();
        let Some(id) = self.follower_id(key).filter(|id| self.table[*id].node.is_some()) else {
            return;
        };
        self.pause(id, is_paused);
        if !is_paused {
            self.enqueue_seat(id);
        }
    }

    /// Holds the picture, or lets it go on.
    pub(super) fn pause(&mut self, id: Id, is_paused: bool) {
        let blend = self.last_blend(id);
        let entry = &mut self.table[id];
        entry.follower.iter_mut().for_each(|follower| follower.is_paused = is_paused);
        if entry.is_manual() {
            return;
        }
        let moment = self.time.moment();
        if is_paused {
            self.activate(id).history.pause(&blend);
        } else if self.activate(id).history.resume(moment)
            && let Some(live) = self.read_live(id)
        {
            // What was moved during the pause has been placed anew.
            self.look_at(id, &live);
        }
        self.wake(id);
    }

    /// A Smooth node has been hidden, or shown: perhaps far from where it was hidden.
    pub fn set_hidden(&mut self, key: Key, is_hidden: bool) {
        let Some(id) = self.follower_id(key) else { return };
        let was_hidden = std::mem::replace(&mut self.table[id].is_hidden, is_hidden);
        if was_hidden && !is_hidden && self.table[id].node.is_some() && !self.table[id].is_manual()
        {
            self.suspect(id, Cut::Likely(1));
        }
    }

    /// Has an entry's history look out for a jump that nobody has announced.
    pub(super) fn suspect(&mut self, id: Id, cut: Cut<S>) {
        let moment = self.time.moment();
        let history = &mut self.activate(id).history;
        history.cut(cut, &{ *history.seen() }, moment);
        self.wake(id);
    }

    pub fn census(&self) -> Census {
        let followers = || {
            self.table
                .rows()
                .filter_map(|(_, entry)| entry.follower.as_ref()?.is_in_tree.then_some(entry))
        };
        let moving = followers().filter(|entry| entry.is_awake && !entry.is_settled).count();
        Census { nodes: followers().count(), moving }
    }

    /// The velocity of a Smooth node's picture, per second and in global space.
    pub fn velocity(&self, key: Key) -> S::Vector {
        let Some(id) = self.follower_id(key) else { return S::Vector::ZERO };
        let (entry, translation) = (&self.table[id], Channels::TRANSLATION);
        let (settings, history) = (&entry.follower().settings, &entry.motion().history);
        if !entry.follower().is_in_tree
            || (settings.enabled && history.is_held())
            || !settings.followed.contains(translation)
        {
            return S::Vector::ZERO;
        }
        let along_span =
            history.velocity(self.time.frame.fraction as f32) / self.time.tick_lengths[0] as f32;
        let velocity = match entry.stages() {
            None => along_span,
            Some(stages) => {
                let follows_span = settings.smoothed().contains(translation)
                    && entry.is_blended
                    && !(settings.manual || settings.is_damped() || entry.shows_moves)
                    && self.table.outer(id).is_none()
                    && !stages.leaves_path();
                stages.map_back(if follows_span { along_span } else { stages.velocity() })
            }
        };
        if velocity.is_finite() { velocity } else { S::Vector::ZERO }
    }
}
