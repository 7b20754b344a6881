//! What the world has to tell, and how a picture's jump gets there.
//!
//! A jump of a picture takes along every picture that lies in it. Each Smooth node among them
//! signals it once.

use super::entry::Activity;
use super::table::Id;
use super::{Key, Link, Scene, World};
use crate::history::{CutMade, Report};
use crate::stages::{Gate, Jump};
use crate::{Affine, Space, is_usable};

/// Each list is the caller's to take, once the world is no longer borrowed.
pub struct Events<S: Space, T: Scene<S>> {
    /// A Smooth node's `teleported`, with its `by`.
    pub signals: Vec<(Key, S::Affine)>,
    pub jumped: Vec<Jumped<S, T>>,
    pub announcements: Vec<Announcement<S>>,
    pub problems: Vec<(Key, Problem)>,
}

impl<S: Space, T: Scene<S>> Default for Events<S, T> {
    fn default() -> Self {
        let (signals, jumped, announcements, problems) = Default::default();
        Self { signals, jumped, announcements, problems }
    }
}

/// A node whose picture has jumped.
pub struct Jumped<S: Space, T: Scene<S>> {
    pub key: Key,
    pub visual: T::Visual,
    /// `None` for a cut.
    pub warp: Option<S::Affine>,
}

/// A body has jumped or is about to, by a call or as a teleport distance found.
pub struct Announcement<S: Space> {
    pub body: Key,
    /// `None` for a cut or a portal.
    pub warp: Option<S::Affine>,
    /// Whether this is only a hint, which other peers are not told of.
    pub is_reset: bool,
}

/// What is wrong with a Smooth node's set-up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    NothingToFollow,
    /// The node that it names is moved by itself.
    Circle(Link, Key),
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Brings the picture in line with a cut that the entry's history has made.
    #[inline]
    pub(super) fn after_cut(&mut self, id: Id, made: Option<CutMade<S>>) {
        made.into_iter().for_each(|made| self.follow_cut(id, made));
    }

    fn follow_cut(&mut self, id: Id, made @ CutMade { by, report }: CutMade<S>) {
        if self.table[id].is_fresh() {
            return self.cut_fresh(id, Some(made));
        }
        let outer = self.table.outer(id).map(|outer| self.last_drawn(outer));
        let global = outer.and_then(|outer| Some(outer * by * outer.try_inverse()?));
        self.jump_pictures(id, &Jump::Cut(global.unwrap_or(by)), report);
    }

    /// Up to its first sample a picture only follows its target about, which is news to nobody.
    pub(super) fn cut_fresh(&mut self, id: Id, made: Option<CutMade<S>>) {
        if let Some((stages, made)) = self.activate(id).stages.as_mut().zip(made)
            && !stages.glides_over(&made.by, made.report)
        {
            stages.cut(&mut Vec::new());
        }
        if self.table[id].is_sampled || self.table[id].follower.is_some() {
            self.wake(id);
        }
    }

    /// The entry's picture jumps, with all that lie in it.
    pub(super) fn jump_pictures(&mut self, root: Id, jump: &Jump<S>, report: Report) {
        if self.jump_picture(root, root, jump, report) {
            self.hand_down(root, jump, report);
        }
    }

    /// The entry's picture has reached these portals.
    pub(super) fn after_portals(&mut self, id: Id, passed: Vec<Gate<S>>) {
        for gate in passed {
            let jump = Jump::Portal(gate);
            self.tell(id, id, &jump, Report::New);
            self.hand_down(id, &jump, Report::New);
        }
    }

    fn hand_down(&mut self, root: Id, jump: &Jump<S>, report: Report) {
        let mut stack: Vec<_> = self.table.inner(root).collect();
        while let Some(id) = stack.pop() {
            if self.table[id].node.is_some() && self.jump_picture(id, root, jump, report) {
                stack.extend(self.table.inner(id));
            }
        }
    }

    /// Returns whether the picture has made the jump, and has not glided over it or put it off.
    pub(super) fn jump_picture(
        &mut self,
        id: Id,
        root: Id,
        jump: &Jump<S>,
        report: Report,
    ) -> bool {
        if id == root || self.table[id].follower.is_some() {
            self.wake(id);
        }
        if self.table[id].activity != Activity::Active {
            // It has no picture but its outer entry's.
            self.tell(id, root, jump, report);
            return true;
        }
        let motion = self.activate(id);
        match (jump, motion.stages.as_deref_mut()) {
            (Jump::Cut(by), Some(stages)) if stages.glides_over(by, report) => return false,
            (Jump::Cut(_), _) => self.cut_picture(id, self.seen(id)),
            (Jump::Portal(gate), Some(stages)) if stages.is_damping() => {
                let goal = stages.blended().position;
                stages.pass_through(*gate, goal, goal, false);
                return false;
            }
            (_, stages) => {
                let by = jump.by();
                stages.into_iter().for_each(|stages| stages.warp(&by));
                let picture = Some(by * *motion.picture()).filter(is_usable);
                picture.into_iter().for_each(|picture| motion.set_picture(picture));
            }
        }
        self.tell(id, root, jump, report);
        true
    }

    /// Puts the picture at `place` in its history's space, with nothing left to catch up on.
    pub(super) fn cut_picture(&mut self, id: Id, place: S::Affine) {
        let mut passed = Vec::new();
        self.activate(id).stages.iter_mut().for_each(|stages| stages.cut(&mut passed));
        self.after_portals(id, passed);
        let outer = self.table.outer(id).map(|outer| self.last_drawn(outer));
        let entry = &mut self.table[id];
        let target = outer.map_or(place, |outer| outer * place);
        let picture = entry.follower.as_ref().map_or(target, |it| it.settings.sit_on(&target));
        let motion = entry.motion_mut();
        motion.set_blend(place);
        if is_usable(&target) && !motion.history.is_lost() && !motion.history.is_fresh() {
            motion.set_picture(picture);
            motion.has_picture = true;
        }
    }

    fn tell(&mut self, id: Id, root: Id, jump: &Jump<S>, mut report: Report) {
        let (key, stamp) = (self.table.key(id), self.table[root].motion().jump.0);
        let (by, is_cut) = (jump.by(), matches!(jump, Jump::Cut(_)));
        if !self.table[id].is_fresh()
            && let Some(&visual) = self.table[id].visual(&self.scene)
        {
            self.events.jumped.push(Jumped { key, visual, warp: (!is_cut).then_some(by) });
        }
        let Some(follower) = &mut self.table[id].follower else { return };
        // One call can be found by several histories, each of which moves this picture.
        if is_cut
            && report == Report::New
            && let Some((last, finder)) = follower.signalled.replace((stamp, root))
            && (last == stamp && finder != root)
        {
            report = Report::Amended;
        }
        match report {
            Report::None => {}
            Report::New => self.events.signals.push((key, by)),
            Report::Amended => {
                let due = self.events.signals.iter_mut().rfind(|(node, _)| *node == key);
                due.into_iter().for_each(|(_, earlier)| *earlier = by * *earlier);
            }
        }
    }
}
