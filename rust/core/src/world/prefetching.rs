//! Hints about the memory that a loop is about to need. They change nothing but its speed.
//!
//! A crowd does not fit in a core's cache, and waiting for it is most of what a pass costs. What an
//! entry points to can be asked for only once the entry itself has come, so each hint has stages.

use super::entry::{Entry, Source};
use super::table::Id;
use super::{Scene, World};
use crate::Space;

/// How many turns of a loop one stage is ahead of the next.
const STAGE: usize = 3;

impl<S: Space, T: Scene<S>> World<S, T> {
    /// For a loop that reads the source of the table's rows, and is at `index`.
    #[inline]
    pub(super) fn prefetch_sources(&self, index: usize) {
        let at = |stages: usize| self.table.row_at(index + 2 * stages * STAGE);
        if let Some(entry) = at(3) {
            T::prefetch(&entry.drawn_in);
            T::prefetch(&entry.role);
        }
        if let Some(entry) = at(2).filter(|entry| entry.is_sampled) {
            T::prefetch(&entry.source);
            T::prefetch(entry.history.seen());
        }
        if let Some(entry) = at(1).filter(|entry| entry.is_sampled) {
            if let Source::Local(node) | Source::Global(node) = &entry.source {
                T::prefetch_node(node);
            }
            if entry.is_awake {
                T::prefetch(&entry.history);
                entry.follower.iter().for_each(|follower| T::prefetch(&follower.settings));
            }
        }
    }

    /// For a loop that draws the awake entries, and is at `index`.
    #[inline]
    pub(super) fn prefetch_awake(&self, index: usize) {
        let at = |stages: usize| self.awake.get(index + stages * STAGE).copied();
        at(2).into_iter().for_each(|id| self.prefetch_row(id));
        if let Some(follower) = at(1).and_then(|id| self.table.get(id)?.follower.as_deref()) {
            T::prefetch(&follower.settings);
            T::prefetch(&follower.placement);
        }
    }

    /// For a loop that places the first of the unplaced nodes.
    #[inline]
    pub(super) fn prefetch_unplaced(&self) {
        let at = |stages: usize| self.unplaced.get(stages * STAGE).copied();
        at(3).into_iter().for_each(|id| self.prefetch_picture(id));
        if let Some((id, entry)) = at(2).and_then(|id| Some((id, self.table.get(id)?))) {
            entry.follower.iter().for_each(|follower| T::prefetch(&**follower));
            entry.parent.iter().for_each(|parent| T::prefetch(&**parent));
            self.table.first_inner(id).into_iter().for_each(|id| self.prefetch_picture(id));
        }
        if let Some((id, entry)) = at(1).and_then(|id| Some((id, self.table.get(id)?))) {
            entry.parent.iter().for_each(|parent| T::prefetch_node(&parent.1));
            Self::prefetch_own_node(entry);
            // The write tells the children.
            self.table.first_inner(id).inspect(|id| Self::prefetch_own_node(&self.table[*id]));
        }
    }

    #[inline]
    pub(super) fn prefetch_anchors(&self, index: usize) {
        if let Some(anchor) = self.anchors.get(index + 3 * STAGE) {
            T::prefetch_node(&anchor.parent);
            if let Some(entry) = self.table.row_at(anchor.id.index()) {
                T::prefetch(&entry.drawn_in);
                T::prefetch(&entry.is_steady);
            }
        }
    }

    /// For a loop that renders the awake entries, and is at `index`. In place, a visual is most
    /// often two entries down: past the Smooth node and its target.
    #[inline]
    pub(super) fn prefetch_branches(&self, index: usize) {
        let at = |stages: usize| {
            let id = *self.awake.get(index + stages * STAGE)?;
            self.table.get(id).map(|_| id)
        };
        let inner = |id: Id| self.table.first_inner(id);
        self.awake.get(index + 4 * STAGE).inspect(|id| self.prefetch_picture(**id));
        if let Some(id) = at(3)
            && let Some(follower) = &self.table[id].follower
        {
            T::prefetch(&follower.settings);
            T::prefetch(&follower.placement.written_in);
            inner(id).inspect(|id| self.prefetch_picture(*id));
        }
        at(2).and_then(inner).and_then(inner).inspect(|id| self.prefetch_row(*id));
        at(1)
            .and_then(inner)
            .and_then(inner)
            .inspect(|id| Self::prefetch_own_node(&self.table[*id]));
    }

    #[inline]
    fn prefetch_row(&self, id: Id) {
        self.table.row_at(id.index()).into_iter().for_each(T::prefetch);
    }

    /// All of an entry but its source and its history.
    #[inline]
    fn prefetch_picture(&self, id: Id) {
        if let Some(entry) = self.table.row_at(id.index()) {
            T::prefetch(&entry.drawn_in);
            T::prefetch(&entry.role);
            T::prefetch(&entry.node);
            T::prefetch(&entry.picture);
        }
    }

    #[inline]
    fn prefetch_own_node(entry: &Entry<S, T::Node>) {
        entry.node.iter().for_each(T::prefetch_node);
    }
}
