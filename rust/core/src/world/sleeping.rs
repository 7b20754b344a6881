//! Which entries a frame has to visit.
//!
//! An entry may sleep only if everything that could change its picture wakes it.

use super::entry::{Role, Source};
use super::table::Id;
use super::time::Phase;
use super::{Scene, World};
use crate::Space;

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Has the entry drawn until it has come to rest again.
    #[inline]
    pub(super) fn wake(&mut self, id: Id) {
        let entry = &mut self.table[id];
        (entry.is_settled, entry.drawn_frame) = (false, None);
        let was_steady = std::mem::take(&mut entry.is_steady);
        let was_awake = std::mem::replace(&mut entry.is_awake, true);
        if !was_awake {
            self.awake.push(id);
        }
        if (was_steady || !was_awake)
            && entry.role == Role::Follower
            && self.time.phase == Phase::Frame
        {
            self.unsteady.push(id);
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
                entry.is_awake = false;
                if let (Some(follower), Some(node)) = (&mut entry.follower, &entry.node)
                    && !std::mem::replace(&mut follower.is_watched, true)
                {
                    self.scene.watch(node, true);
                }
                false
            }
            None => false,
        });
        if awake.len() + 16 < awake.capacity() / 8 {
            awake.shrink_to(2 * awake.len() + 16);
            self.unplaced.shrink_to(awake.capacity());
            (self.unsteady, self.anchors) = Default::default();
        }
        self.awake = awake;
        self.table.trim();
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
        let is_told =
            follower.follows_parent && entry.parent.is_some() && !follower.placement.is_lifted;
        if follower.settings.in_place {
            return (is_told || matches!(entry.source, Source::Fixed)) && !entry.is_displaced();
        }
        let leaves_seat = follower.settings.sits_in_ticks()
            && !entry.history.is_on_target()
            && !(self.time.is_paused && follower.is_paused);
        (is_told || !entry.reads_live()) && !leaves_seat
    }
}
