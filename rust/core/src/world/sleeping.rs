//! Which entries a frame has to visit.
//!
//! An entry may sleep only if everything that could change its picture wakes it. One that is awake
//! is active too.

use super::entry::{Role, Source};
use super::motion::NO_FRAME;
use super::table::{Id, push_sparingly};
use super::time::Phase;
use super::{Scene, World};
use crate::Space;

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Has the entry drawn until it has come to rest again.
    #[inline]
    pub(super) fn wake(&mut self, id: Id) {
        self.activate(id).drawn_frame = NO_FRAME;
        let entry = &mut self.table[id];
        entry.is_settled = false;
        if !std::mem::replace(&mut entry.is_awake, true) {
            push_sparingly(&mut self.awake, id);
        }
        self.revisit(id);
    }

    /// Has each later pass of this frame draw and place a Smooth node again. Whatever makes its
    /// picture or its write depend on something that a script can change has to call this.
    #[inline]
    pub(super) fn revisit(&mut self, id: Id) {
        let entry = &mut self.table[id];
        if self.time.phase == Phase::Frame
            && entry.is_awake
            && entry.role == Role::Follower
            && !std::mem::replace(&mut entry.is_revisited, true)
        {
            push_sparingly(&mut self.revisited, id);
        }
    }

    pub(super) fn send_to_sleep(&mut self) {
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|id| match self.table.get(*id) {
            Some(entry) if entry.node.is_some() && !(entry.is_settled && self.can_sleep(*id)) => {
                true
            }
            Some(_) => {
                let entry = &mut self.table[*id];
                (entry.is_awake, entry.is_steady) = (false, false);
                if let (Some(follower), Some(node)) = (&mut entry.follower, &entry.node) {
                    follower.placement.watch.get_or_insert_with(|| self.scene.watch(node));
                }
                false
            }
            None => false,
        });
        self.awake = awake;
    }

    /// Whether all that could change a settled picture would wake the entry.
    fn can_sleep(&self, id: Id) -> bool {
        let entry = &self.table[id];
        let Some(follower) = entry.follower.as_deref() else {
            return !entry.is_overridden && !entry.is_displaced();
        };
        let lies_in_another = self.table.outer(id).is_some() || follower.reference.is_some();
        if lies_in_another || entry.is_overridden || self.has_ancestor(id) {
            return false;
        }
        // The engine tells a child of its parent's moves.
        let is_told = follower.is_carried && !follower.placement.is_lifted;
        if follower.settings.in_place {
            return (is_told || entry.source == Source::Fixed) && !entry.is_displaced();
        }
        let leaves_seat = follower.settings.sits_in_ticks()
            && !entry.motion().history.is_on_target()
            && !(self.time.is_paused && follower.is_paused);
        (is_told || !(entry.reads_live() || entry.looks_out())) && !leaves_seat
    }
}
