//! What happens to nodes: being made, set up, added, shown and freed.
//!
//! Nothing here reads the scene, so any thread may call it. A key that the world does not know is
//! ignored.

use super::leading::Leading;
use super::linking::Linker;
use super::looks::suspect;
use super::motion::Motion;
use super::row::{Role, Row};
use super::rows::Rows;
use super::scene::{Key, Scene};
use super::scope::Link;
use crate::history::{Cut, History, Report};
use crate::stages::{Channels, PixelGrid, Settings};
use crate::{Space, Vector};

pub struct Census {
    /// Smooth nodes inside the tree.
    pub nodes: usize,
    pub moving: usize,
}

pub struct Nodes<'a, S: Space, T: Scene<S>> {
    rows: &'a mut Rows<S, T>,
    linker: &'a mut Linker<S, T>,
    leading: &'a mut Leading<S, T>,
}

/// What any node does.
impl<'a, S: Space, T: Scene<S>> Nodes<'a, S, T> {
    pub(super) fn new(
        rows: &'a mut Rows<S, T>,
        linker: &'a mut Linker<S, T>,
        leading: &'a mut Leading<S, T>,
    ) -> Self {
        Self { rows, linker, leading }
    }

    /// A node has entered the tree.
    #[inline]
    pub fn note_entered(&mut self, key: Key, parent: Option<Key>) {
        let Rows { graph, stale, .. } = self.rows;
        if !graph.is_empty() {
            stale.note_entered(key, parent);
            if graph.find(key).is_some() || graph.needs_row(key) {
                stale.mark(key);
            }
        }
    }

    /// A node is leaving the tree.
    #[inline]
    pub fn note_exit(&mut self, key: Key, parent: Option<Key>) {
        let Rows { graph, stale, stills, .. } = self.rows;
        stale.note_exit();
        stills.depart(key, parent);
        graph.forget(key);
        self.leading.forget(key);
        let id = graph.find(key);
        if let Some(row) = id.map(|id| &mut graph[id]) {
            row.has_left = true;
            row.follower.iter_mut().for_each(|follower| follower.is_in_tree = false);
        }
        if id.is_some() || graph.is_watched(key) {
            stale.mark(key);
        }
    }

    /// A part, or a node above it, has been hidden or shown. By the time that it is next read, it may
    /// have been both, and be somewhere else.
    pub fn note_visibility(&mut self, key: Key) {
        match self.rows.graph.find(key).filter(|id| self.rows.graph[*id].is_part()) {
            Some(id) => {
                self.rows.graph[id].is_hidden = true;
                self.rows.schedule.note_hidden(id);
            }
            None => self.rows.stills.note_hidden(key),
        }
    }

    /// Has all in the tree at `root` drawn as parts, or no longer.
    pub fn set_whole_game(&mut self, root: Key, is_on: bool, snap: Option<PixelGrid>) {
        if self.rows.graph.set_whole_game(is_on, snap) {
            self.rows.stale.mark_branch(root);
            // Each Smooth node has to find its target's place anew.
            let followers = self.rows.graph.rows().filter(|(_, row)| row.is_follower());
            followers.for_each(|(id, _)| self.rows.stale.mark(self.rows.graph.key(id)));
        }
    }

    /// While a body is played back it is smooth already, and is drawn where it is.
    pub fn set_played_back(&mut self, body: Key, plays: bool) {
        if self.rows.graph.set_played_back(body, plays) && !self.rows.graph.is_empty() {
            self.rows.stale.mark_branch(body);
        }
    }

    /// The picture of a node, as it was last worked out.
    pub fn last_picture(&self, key: Key) -> Option<S::Affine> {
        let Rows { graph, schedule, .. } = &*self.rows;
        let id =
            graph.find(key).filter(|id| schedule.is_awake(*id) && !graph[*id].is_ancestor())?;
        schedule.motion(id).has_picture.then(|| *schedule.motion(id).picture())
    }
}

/// What a Smooth node does.
impl<S: Space, T: Scene<S>> Nodes<'_, S, T> {
    fn row(&self, key: Key) -> Option<&Row<S, T>> {
        Some(&self.rows.graph[self.rows.graph.find_follower(key)?])
    }

    /// It has been made.
    pub fn add(&mut self, key: Key) {
        let id = self.rows.insert(key, Role::Follower);
        self.rows.schedule.give_motion(id, Motion::new(History::default()));
    }

    /// It has been freed.
    pub fn remove(&mut self, key: Key) {
        if let Some(id) = self.rows.graph.find_follower(key) {
            self.linker.remove_follower(self.rows, id);
        }
    }

    pub fn settings(&self, key: Key) -> Settings<S> {
        *self.row(key).map_or(self.rows.graph.default_settings(), |row| row.follower().settings())
    }

    pub fn configure(&mut self, key: Key, settings: Settings<S>) {
        let (old, rows) = (self.settings(key), &mut *self.rows);
        let Some(id) = rows.graph.find_follower(key).filter(|_| old != settings) else { return };
        rows.graph.configure(id, settings);
        rows.graph[id].follower_mut().is_adrift &= old.manual == settings.manual;
        let motion = rows.activate(id);
        if old.manual != settings.manual {
            motion.restart();
        } else if settings.enabled && !old.enabled && !settings.manual {
            // The picture was on the target, and must not step back to the tick before.
            motion.history.cut_last_step(Report::None);
        }
        if old.is_damped() != settings.is_damped() && motion.has_picture {
            let starts = settings.is_damped() && !motion.history.is_fresh();
            motion.stages().set_damped(starts);
        }
        let links = |it: &Settings<S>| (it.enabled, it.in_place, it.live_moves, it.manual);
        if rows.graph[id].follower().is_in_tree {
            if links(&old) != links(&settings) {
                rows.stale.mark(key);
            }
            if (old.enabled, old.leads()) != (settings.enabled, settings.leads()) {
                rows.mark_branches(id);
            }
            rows.wake(id);
        }
    }

    /// The node that the user named.
    pub fn named(&self, key: Key, link: Link) -> Option<Key> {
        self.row(key)?.follower().named[link as usize]
    }

    pub fn name(&mut self, key: Key, link: Link, other: Option<Key>) {
        let Some(id) = self.rows.graph.find_follower(key) else { return };
        let follower = self.rows.graph[id].follower_mut();
        if std::mem::replace(&mut follower.named[link as usize], other) != other {
            follower.has_complained = false;
            self.note_top_level(key);
        }
    }

    /// Its `top_level` has changed.
    pub fn note_top_level(&mut self, key: Key) {
        if self.row(key).is_some_and(|row| row.follower().is_in_tree) {
            self.rows.stale.mark(key);
        }
    }

    /// Whether it was we who made it `top_level`.
    pub fn is_lifted(&self, key: Key) -> bool {
        self.row(key).is_some_and(|row| row.follower().placement.is_lifted())
    }

    /// Whether it has to be told to sit on its target while a tick goes on.
    pub fn needs_seating(&self, key: Key) -> bool {
        let settings = self.settings(key);
        settings.sits_in_ticks()
            && (settings.displaces() || self.named(key, Link::Target).is_some())
    }

    /// It has entered the tree. Returns whether it should sit on its parent until it is first
    /// placed, so that `_ready` finds it there.
    pub fn enter(&mut self, key: Key) -> bool {
        let Some(id) = self.rows.graph.find_follower(key) else { return false };
        self.rows.stale.mark(key);
        let (is_fresh, follower) = (self.rows.is_fresh(id), self.rows.graph[id].follower_mut());
        (follower.is_in_tree, follower.has_complained) = (true, false);
        follower.placement.forget();
        let Settings { manual, in_place, .. } = *follower.settings();
        is_fresh
            && follower.named[Link::Target as usize].is_none()
            && !(manual || in_place || follower.placement.is_lifted())
    }

    /// It has been moved.
    pub fn disturb(&mut self, key: Key) {
        let Some(id) = self.rows.graph.find_follower(key) else { return };
        if !self.rows.schedule.is_awake(id) && self.rows.graph[id].follower().placement.is_watched()
        {
            self.rows.wake(id);
        }
    }

    pub fn is_paused(&self, key: Key) -> bool {
        self.row(key).is_some_and(|row| row.follower().scope.is_paused)
    }

    /// It has been hidden, or shown: perhaps far from where it was hidden.
    pub fn set_hidden(&mut self, key: Key, is_hidden: bool) {
        let Some(id) = self.rows.graph.find_follower(key) else { return };
        let row = &mut self.rows.graph[id];
        let was_hidden = std::mem::replace(&mut row.is_hidden, is_hidden);
        if was_hidden && !is_hidden && row.node.is_some() && !row.is_manual() {
            suspect(self.rows, id, Cut::Likely(1));
        } else if is_hidden && row.follower().scope.is_paused && row.node.is_some() {
            // It need no longer be held.
            self.rows.activate(id);
        }
    }

    /// Where a manual node's last state is.
    pub fn last_state(&self, key: Key) -> Option<S::Affine> {
        let id = self.rows.graph.find_follower(key)?;
        self.rows.graph[id].is_manual().then(|| self.rows.seen(id))
    }

    pub fn census(&self) -> Census {
        let Rows { graph, schedule, .. } = &*self.rows;
        let is_in_tree = |row: &Row<S, T>| row.follower.as_ref().is_some_and(|it| it.is_in_tree);
        let followers = || graph.rows().filter(|(_, row)| is_in_tree(row));
        let moving = followers().filter(|(id, _)| !schedule.is_settled(*id)).count();
        Census { nodes: followers().count(), moving }
    }

    /// The velocity of its picture, per second and in global space.
    pub fn velocity(&self, key: Key) -> S::Vector {
        let Rows { graph, schedule, time, .. } = &*self.rows;
        let Some(id) = graph.find_follower(key) else { return S::Vector::ZERO };
        let (row, Motion { history, stages, .. }) = (&graph[id], schedule.motion(id));
        let (settings, translation) = (row.follower().settings(), Channels::TRANSLATION);
        if !row.follower().is_in_tree
            || (settings.enabled && history.is_held())
            || !settings.followed.contains(translation)
        {
            return S::Vector::ZERO;
        }
        let along_span = history.velocity(time.frame().fraction as f32) / time.tick_length();
        let velocity = stages.as_ref().map_or(along_span, |stages| {
            let follows_span = settings.smoothed().contains(translation)
                && row.is_blended
                && !(settings.manual || settings.is_damped() || row.shows_moves)
                && graph.outer(id).is_none()
                && !stages.leaves_path();
            stages.map_back(if follows_span { along_span } else { stages.velocity() })
        });
        if velocity.is_finite() { velocity } else { S::Vector::ZERO }
    }
}
