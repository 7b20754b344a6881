//! A frame: the passes that draw Smooth nodes and have them placed.
//!
//! The first takes all that are awake. The later ones, after scripts have run, take only those that
//! asked to be revisited, and those whose anchors a script has moved.

use super::entry::{Entry, Role, Source};
use super::resting::Probe;
use super::table::{Id, push_sparingly};
use super::time::Phase;
use super::{Frame, Scene, World};
use crate::Space;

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
        for id in self.revisited.drain(..) {
            self.table.get_mut(id).into_iter().for_each(|entry| entry.is_revisited = false);
        }
        self.anchors.clear();
        self.riders.clear();
        self.pass = self.next_stamp();
        (self.has_relinked, self.written_late) = (false, None);
        let mut index = 0;
        while let Some(&id) = self.awake.get(index) {
            self.prefetch_awake(index);
            index += 1;
            match self.table.get(id) {
                Some(entry) if entry.is_steady => {
                    let is_inserted = entry.is_inserted;
                    let rides =
                        entry.stages().is_some() && entry.follower().reference_entry.is_some();
                    if entry.reads_live() && !self.anchor_target(id) {
                        self.revisit(id);
                        self.draw_and_enqueue(id);
                    } else if rides {
                        self.draw_and_enqueue(id);
                    } else {
                        self.draw_steady(id);
                        if is_inserted {
                            push_sparingly(&mut self.unplaced, id);
                        }
                    }
                }
                _ => self.draw_and_enqueue(id),
            }
        }
    }

    /// Returns whether a Smooth node's target is where it was seen, and if so watches it for the
    /// rest of the frame.
    #[inline(always)]
    fn anchor_target(&mut self, id: Id) -> bool {
        let entry = &self.table[id];
        let (Source::Global, Some(target)) = (entry.source, entry.source_node()) else {
            return false;
        };
        let anchor = Probe::new(id, target.clone(), true, T::pack(entry.motion().history.seen()));
        let is_unmoved = !anchor.has_moved(&self.scene);
        if is_unmoved {
            push_sparingly(&mut self.anchors, anchor);
        }
        is_unmoved
    }

    /// Has the Smooth nodes revisited whose anchors have moved.
    fn check_anchors(&mut self) {
        if std::mem::take(&mut self.has_relinked) {
            // The anchor of a node that was linked anew may have left the tree.
            let holds = |it: &Entry<S, T>| {
                it.role == Role::Follower && it.node.is_some() && !it.is_revisited
            };
            self.anchors
                .retain(|anchor| self.table.at(anchor.slot).is_some_and(|it| holds(it.row())));
        }
        self.find_moved(|world| &world.anchors, |world, id| world.wake(id));
    }

    #[inline(never)]
    fn draw_and_enqueue(&mut self, id: Id) {
        if self.table.get(id).is_some_and(|it| it.role == Role::Follower && it.node.is_some()) {
            self.draw(id);
            self.enqueue(id);
        }
    }

    /// Draws the Smooth nodes again, from what the frame's scripts have moved. Then make the
    /// writes.
    pub fn redraw(&mut self) {
        self.relink();
        if self.time.phase != Phase::Frame {
            return;
        }
        self.make_starts();
        self.check_anchors();
        self.check_riders();
        self.pass = self.next_stamp();
        let mut index = 0;
        while let Some(&id) = self.revisited.get(index) {
            index += 1;
            self.draw_and_enqueue(id);
        }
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
                let motion = self.activate(id);
                motion.history.pause(&{ *motion.blend() });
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
                    && entry.motion().drawn_frame != self.time.frame.number
            });
            if is_due {
                self.draw(id);
            }
        }
    }
}
