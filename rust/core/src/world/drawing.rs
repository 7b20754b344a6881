//! Working out one picture.
//!
//! An entry is drawn when it is needed, after those that it depends on, and once in each pass.
//! Drawing it again in the same frame gives the same picture, but for what has moved since.

use super::entry::{Entry, Role};
use super::motion::Motion;
use super::resting::Probe;
use super::table::Id;
use super::time::Phase;
use super::{Frame, Key, Scene, World};
use crate::{Space, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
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
        let motion = self.table[id].motion();
        motion.has_picture.then_some(*motion.picture())
    }

    /// Like [`Self::drawn_transform`], for any thread: as it was last worked out.
    pub fn last_picture(&self, key: Key) -> Option<S::Affine> {
        let entry = &self.table[self.table.find(key)?];
        let motion = entry.motion.as_ref()?;
        (motion.has_picture && entry.is_awake && !entry.is_ancestor()).then_some(*motion.picture())
    }

    /// Whether a node is a Smooth node, a part or an in-place target, and smoothing is enabled
    /// there.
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
            self.activate(id).drawn_in = self.pass;
            self.draw_one(id);
            self.enqueue(id);
        }
    }

    /// Brings an entry's picture up to this pass.
    #[inline]
    pub(super) fn draw(&mut self, id: Id) {
        if self.mark_drawn(id) {
            if self.undrawn_dependency(id).is_some() {
                self.draw_dependencies(id);
            }
            self.draw_one(id);
        }
    }

    /// Returns whether this pass had yet to draw the entry.
    #[inline]
    fn mark_drawn(&mut self, id: Id) -> bool {
        if !self.table[id].is_steady {
            self.activate(id);
        }
        std::mem::replace(&mut self.table[id].motion_mut().drawn_in, self.pass) != self.pass
    }

    /// With a stack of our own: a chain of followers can be thousands long.
    #[inline(never)]
    fn draw_dependencies(&mut self, id: Id) {
        let mut stack = std::mem::take(&mut self.stack);
        loop {
            if let Some(next) = self.undrawn_dependency(stack.last().copied().unwrap_or(id)) {
                self.mark_drawn(next);
                stack.push(next);
            } else if let Some(top) = stack.pop() {
                self.draw_one(top);
            } else {
                break;
            }
        }
        self.stack = stack;
    }

    #[inline]
    fn undrawn_dependency(&self, id: Id) -> Option<Id> {
        let entry = &self.table[id];
        let reference = entry.stages().and_then(|_| entry.follower.as_ref()?.reference_entry);
        let is_undrawn = |id: &Id| {
            let is_due = |motion: &Motion<S>| motion.drawn_in != self.pass;
            self.table.get(*id).is_some_and(|it| it.motion.as_deref().is_none_or(is_due))
        };
        self.table.outer(id).filter(is_undrawn).or_else(|| reference.filter(is_undrawn))
    }

    /// An entry that sleeps, and is no Smooth node, is drawn where it is now: unless that is
    /// unusable, or in another space.
    #[inline(always)]
    pub(super) fn sleeping_blend(
        &self,
        entry: &Entry<S, T>,
        unmoved: Option<&Probe<S, T>>,
    ) -> Option<S::Affine> {
        match unmoved {
            Some(probe) => Some(T::unpack(&probe.expected)),
            None if entry.has_changed_space(&self.scene) => None,
            None => self.read(entry).filter(is_usable),
        }
    }

    #[inline]
    fn draw_one(&mut self, id: Id) {
        let entry = &self.table[id];
        let is_unmoved = || self.read(entry).as_ref() == Some(entry.motion().history.seen());
        if entry.is_steady
            && (!entry.reads_live() || is_unmoved())
            && self.has_steady_reference(entry)
        {
            return self.draw_steady(id);
        }
        let outer = self.table.outer(id).and_then(|outer| self.table[outer].motion.as_ref());
        self.table[id].motion_mut().follows_frames = entry.is_manual()
            || (!entry.is_blended && entry.role != Role::Target)
            || outer.is_some_and(|outer| outer.follows_frames);
        let entry = &self.table[id];
        if entry.role == Role::Follower || (entry.is_awake && entry.role != Role::Target) {
            return self.draw_history(id);
        }
        let blend = self.sleeping_blend(entry, None).unwrap_or_else(|| {
            self.stale.extend(self.has_changed_space(id).then(|| self.table.key(id)));
            self.seen(id)
        });
        let picture = self.outer_picture(id).map_or(blend, |outer| outer * blend);
        self.table[id].set_picture(picture, blend, self.time.frame.number);
        self.table[id].is_settled = true;
    }

    #[inline]
    fn outer_picture(&self, id: Id) -> Option<S::Affine> {
        let outer = self.table.outer(id)?;
        Some(
            self.table[outer]
                .motion
                .as_ref()
                .map_or_else(|| self.last_drawn(outer), |it| *it.picture()),
        )
    }

    #[inline(always)]
    pub(super) fn draw_steady(&mut self, id: Id) {
        let (entry, Frame { number, fraction, .. }) = (&mut self.table[id], self.time.frame);
        let (mode, reads_live, motion) = (entry.mode, entry.reads_live(), entry.motion_mut());
        if motion.drawn_frame == number {
            return;
        }
        if motion.stages.is_some() {
            let live = reads_live.then(|| *motion.history.seen());
            return self.draw_picture(id, live, None, true);
        }
        motion.draw_blend(mode, fraction as f32);
        motion.drawn_frame = number;
        entry.is_settled = !motion.history.moves();
    }

    fn draw_history(&mut self, id: Id) {
        self.table[id].is_steady = false;
        let (reads_live, looks_out) = (self.table[id].reads_live(), self.table[id].looks_out());
        let live = if reads_live || looks_out { self.look(id) } else { None };
        let outer = self.outer_picture(id);
        let entry = &mut self.table[id];
        // Its stages may yet say otherwise. An in-place node that was inserted is given back first.
        entry.is_steady = entry.role == Role::Follower
            && !looks_out
            && outer.is_none()
            && entry.is_awake
            && !entry.ignores_scale
            && (!reads_live || live.as_ref() == Some(entry.motion().history.seen()))
            && entry.motion().has_picture
            && entry.follower().above.is_none()
            && (entry.is_inserted || entry.follower().placement.is_given_back());
        if reads_live {
            self.revisit(id);
        }
        self.draw_picture(id, live, outer, false);
    }

    #[inline(never)]
    fn draw_picture(
        &mut self,
        id: Id,
        live: Option<S::Affine>,
        outer: Option<S::Affine>,
        was_steady: bool,
    ) {
        let (entry, motion) = (&self.table[id], self.table[id].motion());
        let settings = self.owner_settings(entry);
        let is_manual = entry.is_manual();
        let fraction = if is_manual { settings.fraction } else { self.time.frame.fraction } as f32;
        if live.is_none() && motion.history.is_fresh() {
            // There is nothing to show, and nothing to wait for.
            self.table[id].is_settled = true;
            return self.revisit(id);
        }
        let needs_stages = entry.follower.as_ref().is_some_and(|follower| {
            settings.needs_stages()
                || follower.reference.is_some()
                // Its velocity is measured there.
                || outer.is_some()
                || !entry.is_blended
        });
        let (picture, blend) = match &motion.stages {
            stages if needs_stages || stages.as_ref().is_some_and(|it| it.is_busy()) => {
                self.draw_stages(id, live, outer, fraction, was_steady)
            }
            stages => {
                let blend = match live {
                    Some(live) if !entry.is_blended => live,
                    _ => motion.history.transform(settings.mode, fraction),
                };
                if stages.is_some() {
                    self.table[id].motion_mut().stages = None;
                }
                (outer.map_or(blend, |outer| outer * blend), blend)
            }
        };

        let entry = &mut self.table[id];
        entry.set_picture(picture, blend, self.time.frame.number);
        let Motion { history, stages, .. } = entry.motion();
        entry.is_settled = (is_manual || !(entry.is_blended && history.moves()))
            && (is_manual || !history.is_waiting())
            && stages.as_ref().is_none_or(|stages| stages.is_settled());
        if !entry.is_steady {
            self.revisit(id);
        }
    }
}
