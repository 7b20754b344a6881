//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.

use super::entry::Role;
use super::table::Id;
use super::time::Phase;
use super::{Scene, World};
use crate::{Affine, Space};

/// Where the renderer is to draw one node.
pub struct Drawn<'a, S: Space, N> {
    pub node: &'a N,
    pub picture: &'a S::Affine,
    /// For a renderer that nests: the transform within the parent's picture, unless the node's own
    /// will do.
    pub local: Option<S::Affine>,
    /// Whether the picture holds whatever becomes of the parent's, as a Smooth node's does.
    pub is_absolute: bool,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Call it when no script will move anything any more, and then make the writes.
    pub fn last_redraw(&mut self) {
        if self.time.phase != Phase::Frame {
            return;
        }
        self.relink();
        if self.time.frame.engine_interpolates {
            // The engine would blend a move that was made in this frame.
            self.look_at_all();
        }
        self.flushed = self.stamp;
        self.redraw();
    }

    /// Call it after [`Self::last_redraw`] and its writes.
    pub fn render(&mut self, mut show: impl FnMut(Drawn<S, T::Node>)) {
        self.relink();
        for (key, node) in std::mem::take(&mut self.released) {
            let local = self.scene.local(&node);
            let global = if self.scene.is_in_tree(key) { self.scene.global(&node) } else { local };
            if let Some(picture) = &global {
                show(Drawn { node: &node, picture, local, is_absolute: false });
            }
        }
        if self.time.phase != Phase::Frame {
            return;
        }
        let (stamp, mut index) = (self.next_stamp(), 0);
        while let Some(&root) = self.awake.get(index) {
            self.prefetch_branches(index);
            index += 1;
            if self.table.get(root).is_some_and(|entry| entry.node.is_some())
                && self.needs_rendering(root)
            {
                self.render_branch(root, stamp, &mut show);
            }
        }
    }

    /// Renders an entry and all that lie in it, outer ones first.
    #[inline]
    fn render_branch(&mut self, root: Id, stamp: u64, show: &mut impl FnMut(Drawn<S, T::Node>)) {
        let mut next = Some(root);
        while let Some(id) = next {
            let entry = &mut self.table[id];
            // Smooth nodes that lie in another are awake, and have their own turn.
            let is_due = (id == root || entry.role != Role::Follower)
                && entry.node.is_some()
                && std::mem::replace(&mut entry.rendered_in, stamp) != stamp;
            if is_due {
                self.render_one(id, show);
            }
            let inner = if is_due { self.table.first_inner(id) } else { None };
            next = inner.or_else(|| self.table.next_beside(id, root));
        }
    }

    /// Whether the engine would not draw an awake entry at its picture by itself.
    #[inline]
    fn needs_rendering(&self, id: Id) -> bool {
        let entry = &self.table[id];
        if entry.is_overridden || self.time.frame.engine_interpolates {
            return true;
        }
        match entry.follower.as_deref() {
            None => entry.is_displaced(),
            Some(follower) if follower.settings.in_place => true,
            Some(follower) if T::RENDERER_NESTS => {
                follower.placement.written_in > self.flushed
                    || follower.settings.pixel_snap
                    || self.has_ancestor(id)
                    || entry.node.as_ref().is_some_and(|node| self.scene.is_rounded(node))
            }
            Some(follower) => follower.placement.written_in > self.flushed,
        }
    }

    #[inline]
    fn render_one(&mut self, id: Id, show: &mut impl FnMut(Drawn<S, T::Node>)) {
        self.draw(id);
        if T::RENDERER_NESTS && self.has_changed_space(id) {
            // There `top_level` changes no transform that a look would notice.
            self.stale.push_back(self.table.key(id));
        }
        let entry = &self.table[id];
        let is_absolute = matches!(entry.role, Role::Follower | Role::Target);
        let is_displaced =
            !entry.is_inserted() && entry.role != Role::Target && entry.is_displaced();
        let has_own = is_absolute
            || is_displaced
            || entry.is_overridden
            || (entry.is_awake && entry.is_blended && self.time.frame.engine_interpolates);
        let local = if T::RENDERER_NESTS && has_own { self.rendered_local(id) } else { None };

        let entry = &mut self.table[id];
        entry.is_overridden = is_displaced;
        if entry.has_picture
            && let Some(node) = &entry.node
        {
            show(Drawn { node, picture: &entry.picture, local, is_absolute });
        }
    }

    fn rendered_local(&mut self, id: Id) -> Option<S::Affine> {
        let entry = &self.table[id];
        let parent = match (entry.parent.as_deref(), entry.follower.as_deref()) {
            (_, Some(follower)) if follower.placement.is_lifted => return Some(entry.picture),
            // An in-place node with nothing beneath it has nothing to show.
            (_, Some(follower))
                if follower.settings.in_place
                    && self.table.inner(id).all(|it| self.table[it].owner().is_none()) =>
            {
                return None;
            }
            (Some((key, node)), _) => match self.table.find(*key) {
                Some(parent) => {
                    self.draw(parent);
                    self.table[parent].picture
                }
                None => self.scene.global(node)?,
            },
            (None, _) if matches!(entry.role, Role::Follower | Role::Target) => {
                return Some(entry.picture);
            }
            (None, _) if entry.stages.is_none() => return Some(entry.blend),
            (None, _) => match self.table.outer(id) {
                Some(outer) => self.table[outer].picture,
                None => return Some(entry.picture),
            },
        };
        self.table[id].picture.relative_to(&parent)
    }
}
