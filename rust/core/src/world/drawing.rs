//! A frame: working out pictures.
//!
//! An entry is drawn when it is needed, after those that it depends on, and once in each pass.
//! Drawing it again in the same frame gives the same picture, but for what has moved since.

use super::entry::{Entry, Role};
use super::table::Id;
use super::time::Phase;
use super::{Frame, Key, Scene, World};
use crate::stages::{Channels, Input};
use crate::{Affine, Pose, Rotation, Space, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Call it before the frame's scripts run, and then make the writes.
    pub fn begin_frame(&mut self, frame: Frame) {
        self.forget_absent();
        self.set_engine_interpolates(frame.engine_interpolates);
        self.time.begin_frame(frame);
        if self.time.is_paused && !self.time.was_paused {
            self.pause_parts();
        }
        self.time.was_paused = self.time.is_paused;
        self.relink();
        self.make_starts();
        self.unsteady.clear();
        self.anchors.clear();
        self.pass = self.next_stamp();
        let mut index = 0;
        while let Some(&id) = self.awake.get(index) {
            self.prefetch_awake(index);
            index += 1;
            if self.table.get(id).is_some_and(|entry| entry.role == Role::Follower) {
                self.table[id].is_steady = false;
                self.draw_and_enqueue(id);
                self.table[id].is_steady = self.is_steady(id);
                if !self.table[id].is_steady {
                    self.unsteady.push(id);
                }
            }
        }
    }

    /// Whether a Smooth node that has just been drawn depends on nothing that a frame can change.
    #[inline]
    fn is_steady(&self, id: Id) -> bool {
        let (entry, follower) = (&self.table[id], self.table[id].follower());
        entry.drawn_frame == Some(self.time.frame.number)
            && !entry.reads_live()
            && self.is_independent_write(id)
            && follower.reference.is_none()
            && !follower.placement.is_provisional
            // It may be waiting for a singular parent to recover.
            && !(follower.placement.is_lifted && follower.follows_parent)
            // A damped picture keeps to a camera's limits.
            && !(T::RENDERER_NESTS && follower.settings.is_damped())
    }

    #[inline]
    fn draw_and_enqueue(&mut self, id: Id) {
        if self.table.get(id).is_some_and(|entry| entry.node.is_some()) {
            self.draw(id);
            self.enqueue(id);
        }
    }

    /// Draws the Smooth nodes again, from what the frame's scripts have moved. Then make the writes.
    pub fn redraw(&mut self) {
        self.relink();
        if self.time.phase != Phase::Frame {
            return;
        }
        self.make_starts();
        self.pass = self.next_stamp();
        let mut index = 0;
        while let Some(&id) = self.unsteady.get(index) {
            index += 1;
            self.draw_and_enqueue(id);
        }
        self.enqueue_displaced_anchors();
    }

    /// After a switch the renderer draws differently, so nothing that it was told still holds.
    pub(super) fn set_engine_interpolates(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.time.frame.engine_interpolates, is_on) == is_on {
            return;
        }
        let all: Vec<_> = self.table.rows().map(|(id, _)| id).collect();
        for id in all {
            if self.table[id].is_ancestor() {
                self.remove(id);
            } else if self.table[id].node.is_some() {
                self.wake(id);
            }
        }
        self.keep_ancestors();
    }

    fn pause_parts(&mut self) {
        for index in 0..self.awake.len() {
            let id = self.awake[index];
            if self.table.get(id).is_some_and(|entry| entry.follower.is_none())
                && self.pauses_with_game(id)
            {
                let entry = &mut self.table[id];
                entry.history.pause(&{ entry.blend });
            }
        }
    }

    /// Draws the parts that nothing has asked for, so that the coming ticks know this frame's.
    pub(super) fn finish_frame(&mut self) {
        self.pass = self.next_stamp();
        for index in 0..self.awake.len() {
            let id = self.awake[index];
            let is_due = self.table.get(id).is_some_and(|entry| {
                entry.role != Role::Follower
                    && entry.node.is_some()
                    && entry.drawn_frame != Some(self.time.frame.number)
            });
            if is_due {
                self.draw(id);
            }
        }
    }

    /// The global transform that a node is drawn with, if we draw it. Outside a frame it is
    /// the last frame's.
    pub fn drawn_transform(&mut self, key: Key) -> Option<S::Affine> {
        self.relink();
        let id = self.table.find(key)?;
        if self.table[id].node.is_none() || self.table[id].is_ancestor() {
            return None;
        }
        if self.time.phase != Phase::Frame {
            return Some(self.last_drawn(id));
        }
        self.make_starts();
        self.pass = self.next_stamp();
        self.draw(id);
        if !self.stale.is_empty() {
            // The look has found it in another space.
            self.relink();
            return self.drawn_transform(key);
        }
        self.table[id].has_picture.then_some(self.table[id].picture)
    }

    /// Like [`Self::drawn_transform`], for any thread: as it was last worked out.
    pub fn last_picture(&self, key: Key) -> Option<S::Affine> {
        let entry = &self.table[self.table.find(key)?];
        (entry.has_picture && entry.is_awake && !entry.is_ancestor()).then_some(entry.picture)
    }

    /// Whether a node is a Smooth node, a part or an in-place target, and smoothing is enabled there.
    pub fn smooths(&mut self, key: Key) -> bool {
        self.relink();
        self.table.find(key).is_some_and(|id| {
            let entry = &self.table[id];
            let drawer = match entry.role {
                Role::Follower | Role::Part { .. } => Some(entry),
                Role::Target => self.table.outer(id).map(|outer| &self.table[outer]),
                Role::PlayedBack | Role::Ancestor { .. } => None,
            };
            entry.node.is_some() && drawer.is_some_and(|drawer| self.owner_settings(drawer).enabled)
        })
    }

    /// Draws a manual node from a new fraction or state. Then make the writes.
    pub fn draw_manual(&mut self, key: Key) {
        self.relink();
        if let Some(id) = self.follower_id(key).filter(|id| self.table[*id].node.is_some()) {
            self.wake(id);
            self.pass = self.next_stamp();
            self.table[id].drawn_in = self.pass;
            self.draw_one(id);
            self.enqueue(id);
        }
    }

    /// Brings an entry's picture up to this pass.
    #[inline]
    pub(super) fn draw(&mut self, id: Id) {
        let entry = &mut self.table[id];
        if std::mem::replace(&mut entry.drawn_in, self.pass) == self.pass
            || (entry.is_steady && entry.drawn_frame == Some(self.time.frame.number))
        {
            return;
        }
        if self.undrawn_dependency(id).is_none() {
            return self.draw_one(id);
        }
        // With a stack of our own: a chain of followers can be thousands long.
        let mut stack = std::mem::take(&mut self.stack);
        stack.push(id);
        while let Some(&top) = stack.last() {
            if let Some(next) = self.undrawn_dependency(top) {
                self.table[next].drawn_in = self.pass;
                stack.push(next);
            } else {
                self.draw_one(top);
                stack.pop();
            }
        }
        self.stack = stack;
    }

    #[inline]
    fn undrawn_dependency(&self, id: Id) -> Option<Id> {
        let entry = &self.table[id];
        let reference =
            entry.stages.as_ref().and_then(|_| entry.follower.as_ref()?.reference_entry);
        let is_undrawn = |id: &Id| self.table.get(*id).is_some_and(|it| it.drawn_in != self.pass);
        self.table.outer(id).filter(is_undrawn).or_else(|| reference.filter(is_undrawn))
    }

    /// The blend of an in-place target or of a sleeping part, if that is all there is to draw.
    #[inline]
    fn resting_blend(&self, entry: &Entry<S, T::Node>) -> Option<S::Affine> {
        match entry.role {
            _ if entry.is_awake || entry.stages.is_some() => None,
            Role::Target => Some(S::Affine::IDENTITY),
            Role::Part { .. } if entry.history.is_idle() && !entry.history.is_held() => {
                self.read(&entry.source).filter(|live| live == entry.history.seen())
            }
            _ => None,
        }
    }

    #[inline]
    fn draw_one(&mut self, id: Id) {
        match self.resting_blend(&self.table[id]).zip(self.table.outer(id)) {
            Some((blend, outer)) => {
                let picture = self.table[outer].picture * blend;
                self.table[id].set_picture(picture, blend, self.time.frame.number);
            }
            None => self.draw_awake(id),
        }
    }

    fn draw_awake(&mut self, id: Id) {
        let (entry, outer) = (&self.table[id], self.table.outer(id));
        let (reads_live, number) = (entry.reads_live(), Some(self.time.frame.number));
        if entry.drawn_frame == number && !reads_live && outer.is_none() && entry.stages.is_none() {
            return;
        }
        let live = if reads_live && entry.role != Role::Target { self.look(id) } else { None };
        let outer = outer.map(|outer| self.table[outer].picture);

        let entry = &self.table[id];
        let settings = self.owner_settings(entry);
        let is_manual = entry.is_manual();
        let fraction = if is_manual { settings.fraction } else { self.time.frame.fraction } as f32;
        let blend = match live {
            _ if entry.role == Role::Target => S::Affine::IDENTITY,
            Some(live) if !entry.is_blended => live,
            None if entry.history.is_fresh() => {
                // There is nothing to show, and nothing to wait for.
                self.table[id].is_settled = true;
                return;
            }
            _ => entry.history.transform(settings.mode, fraction),
        };
        let needs_stages = entry.follower.as_ref().is_some_and(|follower| {
            let settings = &follower.settings;
            (settings.smoothed() != Channels::ALL || settings.is_damped())
                || (settings.displaces() || settings.pixel_snap)
                || (settings.manual || follower.reference.is_some())
                // Its velocity is measured there.
                || outer.is_some()
                || !entry.is_blended
        });
        let (picture, blend) =
            if needs_stages || entry.stages.as_ref().is_some_and(|it| it.is_busy()) {
                self.draw_stages(id, blend, live, outer, fraction)
            } else {
                self.table[id].stages = None;
                (outer.map_or(blend, |outer| outer * blend), blend)
            };

        let entry = &mut self.table[id];
        entry.set_picture(picture, blend, self.time.frame.number);
        entry.is_settled = (is_manual || !(entry.is_blended && entry.history.moves()))
            && (is_manual || !entry.history.is_waiting())
            && entry.stages.as_ref().is_none_or(|stages| stages.is_settled());
    }

    /// Returns the picture, and the blend as the frame of reference has changed it.
    fn draw_stages(
        &mut self,
        id: Id,
        blend: S::Affine,
        live: Option<S::Affine>,
        outer: Option<S::Affine>,
        fraction: f32,
    ) -> (S::Affine, S::Affine) {
        let entry = &self.table[id];
        let settings = entry.follower.as_ref().map_or(self.defaults, |follower| follower.settings);
        let is_held = entry.history.is_held() && entry.is_blended;
        let live = if is_held && !entry.shows_moves { None } else { live };
        let mut input = Input {
            frame: self.time.frame.number,
            mode: self.owner_settings(entry).mode,
            fraction,
            delta: self.advance(id),
            blend,
            outer,
            axes: S::Rotation::IDENTITY,
            live: live.map(|live| entry.history.resolve(&live)),
            reference: None,
            limits: None,
        };
        if let Some(follower) = &entry.follower {
            if settings.is_damped() {
                input.axes = self.damping_axes(id);
                input.limits =
                    self.scene.camera_limits(follower.drawn_target.unwrap_or(self.table.key(id)));
            }
            let frame = follower.reference_entry.and_then(|frame| self.table.get(frame));
            input.reference =
                frame.filter(|frame| frame.has_picture).map(|frame| match &frame.stages {
                    Some(stages) => *stages.blended(),
                    None => Pose::new(&frame.picture),
                });
            if let Some(key) = follower.reference
                && !self.table[id].stages().knows_reference(key)
                && let Some(transform) = self.simulated(key)
            {
                self.table[id].stages().meet_reference(key, &transform);
            }
        }

        let (entry, mut passed) = (&mut self.table[id], Vec::new());
        entry.stages();
        let Some(stages) = &mut entry.stages else { return (blend, blend) };
        let picture = stages.draw(&entry.history, &settings, &input, &mut passed);
        let blend =
            if outer.is_none() && stages.leaves_path() { stages.blended().affine() } else { blend };
        if !passed.is_empty() {
            entry.picture = Some(picture).filter(is_usable).unwrap_or(entry.picture);
            self.after_portals(id, passed);
        }
        (picture, blend)
    }

    /// The game time by which the entry's picture is ahead of the last frame's.
    fn advance(&self, id: Id) -> f64 {
        let entry = &self.table[id];
        let follows_frames = self.table.outward(id).any(|id| {
            let entry = &self.table[id];
            entry.is_manual() || (!entry.is_blended && entry.role != Role::Target)
        });
        match &entry.follower {
            _ if entry.history.is_held() => 0.0,
            _ if follows_frames => self.time.frame.delta,
            Some(follower) => self.time.advance[usize::from(follower.is_stepped)],
            None => self.time.advance[0],
        }
    }

    /// The axes of the Smooth node or played-back body that the entry lies in.
    fn damping_axes(&self, id: Id) -> S::Rotation {
        let mut outward = self.table.outward(id).skip(1).map(|id| &self.table[id]);
        let space = outward.find(|entry| matches!(entry.role, Role::Follower | Role::PlayedBack));
        space.map_or(S::Rotation::IDENTITY, |space| Pose::<S>::new(&space.picture).rotation)
    }
}
