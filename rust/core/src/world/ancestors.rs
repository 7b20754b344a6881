//! The nodes above a Smooth node, in a renderer that nests transforms.
//!
//! There a picture is given within its parent's, so the parent's has to be known wherever it is not
//! the node's own transform: under the engine's interpolation, and for a body that is sorted by y.

use super::entry::{Entry, Role};
use super::table::Id;
use super::{Scene, World};
use crate::Space;

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Keeps the ancestors that a Smooth node's rendered transform builds on in the table.
    pub(super) fn use_ancestors(&mut self, id: Id) {
        let (follower, engine_interpolates) =
            (self.table[id].follower(), self.time.frame.engine_interpolates);
        // A body is sorted by its own place, which has to be the picture's.
        let is_sorted = follower.follows_parent
            && follower.settings.enabled
            && follower.settings.sits_in_ticks()
            && follower
                .others
                .as_ref()
                .and_then(|it| it.sorter.as_ref())
                .is_some_and(|sorter| self.scene.sorts_by_y(sorter));
        if !(engine_interpolates || is_sorted) {
            return;
        }
        let drawn =
            follower.drawn_target().and_then(|target| self.table.find(target)).unwrap_or(id);
        let Some(mut next) = self.table[drawn].parent().cloned() else { return };
        let mut unknown = Vec::new();
        let known = loop {
            if let Some(known) = self.table.find(T::key(&next)) {
                break Some(known);
            }
            let parent = if engine_interpolates { self.transform_parent(&next) } else { None };
            unknown.push(next);
            match parent {
                Some(parent) => next = parent,
                None => break None,
            }
        };
        let mut next = known;
        while let Some(id) =
            next.filter(|id| self.table[*id].role == Role::Ancestor { is_used: false })
        {
            self.table[id].role = Role::Ancestor { is_used: true };
            next = self.table.outer(id);
        }
        for node in unknown.into_iter().rev() {
            let ancestor = self.link_as(Role::Ancestor { is_used: true }, node);
            self.ancestors.push(ancestor);
        }
    }

    /// Keeps the ancestors that Smooth nodes build on, and drops the others.
    pub(super) fn keep_ancestors(&mut self) {
        if !T::RENDERER_NESTS {
            return;
        }
        let mut ancestors = std::mem::take(&mut self.ancestors);
        ancestors.retain(|id| self.table.get(*id).is_some_and(|entry| entry.is_ancestor()));
        ancestors.iter().for_each(|id| self.table[*id].role = Role::Ancestor { is_used: false });
        self.ancestors = ancestors;
        // A node with such an ancestor never sleeps.
        for index in 0..self.awake.len() {
            let id = self.awake[index];
            // Without the engine's interpolation, only an inserted node can need one.
            let may_need_one = |entry: &Entry<S, T>| {
                entry.is_inserted
                    || (self.time.frame.engine_interpolates && entry.follower.is_some())
            };
            if self.table.get(id).is_some_and(|entry| may_need_one(entry) && entry.node.is_some()) {
                self.use_ancestors(id);
            }
        }
        for index in 0..self.ancestors.len() {
            let id = self.ancestors[index];
            if self
                .table
                .get(id)
                .is_some_and(|entry| entry.role == Role::Ancestor { is_used: false })
            {
                self.remove(id);
            }
        }
        self.relink();
    }

    /// Whether the renderer builds a Smooth node's picture on a node that we draw.
    #[inline]
    pub(super) fn has_ancestor(&self, id: Id) -> bool {
        if !T::RENDERER_NESTS {
            return false;
        }
        // Any other entry above it would have a Smooth node that draws it, and it would not be
        // steady.
        let entry = &self.table[id];
        if entry.is_steady
            && entry.is_inserted
            && self.ancestors.is_empty()
            && self.played_back.is_empty()
        {
            return false;
        }
        let target = entry.follower().drawn_target();
        let drawn = target.and_then(|target| self.table.find(target)).unwrap_or(id);
        self.parent_entry(drawn).is_some()
    }

    /// The entry of the node that an entry's own transform builds on, unless that is its outer one.
    #[inline]
    pub(super) fn parent_entry(&self, id: Id) -> Option<Id> {
        self.table.find(T::key(self.table[id].parent()?))
    }
}
