//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.

use super::entry::Role;
use super::table::Id;
use super::time::Phase;
use super::{Key, Scene, Visual, World};
use crate::{Affine, Space};

/// Where the renderer is to draw one node.
pub struct Drawn<'a, S: Space, V> {
    pub key: Key,
    pub visual: V,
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
        self.written_late = Some(Vec::new());
        self.redraw();
    }

    /// Call it after [`Self::last_redraw`] and its writes.
    pub fn render(&mut self, mut show: impl FnMut(Drawn<S, T::Visual>)) {
        self.relink();
        for node in std::mem::take(&mut self.released) {
            let (key, local) = (T::key(&node), self.scene.local(&node));
            let global = if self.scene.is_in_tree(key) { self.scene.global(&node) } else { local };
            if let Some(picture) = &global {
                let visual = self.scene.visual(&node);
                show(Drawn { key, visual, picture, local, is_absolute: false });
            }
        }
        let written_late = self.written_late.take().unwrap_or_default();
        if self.time.phase != Phase::Frame {
            return;
        }
        self.route.restart();
        let (stamp, mut index) = (self.next_stamp(), 0);
        for id in written_late {
            if self.table.get(id).is_some_and(|entry| entry.node.is_some() && entry.is_awake) {
                self.render_awake(id, stamp, &mut show);
            }
        }
        while let Some(&id) = self.awake.get(index) {
            self.prefetch_pictures(index);
            index += 1;
            if self.table.get(id).is_some_and(|it| it.node.is_some()) && self.needs_rendering(id) {
                self.render_awake(id, stamp, &mut show);
            }
        }
    }

    /// Whether the engine would not draw an awake entry at its picture by itself.
    #[inline]
    fn needs_rendering(&mut self, id: Id) -> bool {
        let entry = &self.table[id];
        match entry.role {
            _ if entry.is_overridden || self.time.frame.engine_interpolates => true,
            Role::Follower if !entry.is_inserted => true,
            Role::Follower if T::RENDERER_NESTS => {
                self.has_ancestor(id) || self.visual(id).is_some_and(Visual::is_rounded)
            }
            Role::Follower => false,
            _ => entry.is_displaced(),
        }
    }

    #[inline]
    pub(super) fn visual(&mut self, id: Id) -> Option<T::Visual> {
        let entry = &mut self.table[id];
        if entry.visual.is_none() {
            entry.visual = Some(self.scene.visual(entry.node.as_ref()?));
        }
        entry.visual
    }

    /// Renders an awake entry and all that lie in it, unless this pass has done so.
    #[inline]
    fn render_awake(&mut self, id: Id, stamp: u64, show: &mut impl FnMut(Drawn<S, T::Visual>)) {
        let entry = &mut self.table[id];
        // The passes before this one have drawn a steady entry, and nothing else leads to it.
        if !entry.is_steady {
            if std::mem::replace(&mut entry.motion_mut().rendered_in, stamp) == stamp {
                return;
            }
            self.draw(id);
        }
        if T::RENDERER_NESTS && self.has_changed_space(id) {
            // There `top_level` changes no transform that a look would notice.
            self.stale.push_back(self.table.key(id));
        }
        let entry = &mut self.table[id];
        let is_displaced = !entry.is_inserted && entry.role != Role::Target && entry.is_displaced();
        let has_own = std::mem::replace(&mut entry.is_overridden, is_displaced)
            || is_displaced
            || matches!(entry.role, Role::Follower | Role::Target)
            || (entry.is_blended && self.time.frame.engine_interpolates);
        if entry.is_steady || entry.motion().has_picture {
            let picture = entry.motion().picture;
            if T::RENDERER_NESTS || entry.role != Role::Follower {
                self.render_picture(id, &picture, has_own, show);
            }
            self.render_inner(id, &picture, stamp, show);
        }
    }

    /// Renders all that lie in `outer`, but for Smooth nodes, which are awake and have their own
    /// turn. The picture of an entry that sleeps is not kept.
    fn render_inner(
        &mut self,
        outer: Id,
        outer_picture: &S::Affine,
        stamp: u64,
        show: &mut impl FnMut(Drawn<S, T::Visual>),
    ) {
        let mut next = self.table.first_inner(outer);
        while let Some(id) = next {
            next = self.table.next(id);
            let entry = &self.table[id];
            if entry.role == Role::Follower || entry.node.is_none() {
                continue;
            }
            if entry.is_awake {
                self.render_awake(id, stamp, show);
                continue;
            }
            let (has_inner, is_target) =
                (self.table.first_inner(id).is_some(), entry.role == Role::Target);
            if T::RENDERER_NESTS && has_inner && self.has_changed_space(id) {
                self.stale.push_back(self.table.key(id));
            }
            if is_target || has_inner || self.visual(id).is_some_and(Visual::is_global) {
                self.prefetch_parts(id);
                let picture = if is_target {
                    *outer_picture
                } else {
                    *outer_picture * self.sleeping_blend(id)
                };
                let picture = self.table[id].picture_at(picture);
                self.render_picture(id, &picture, is_target, show);
                if has_inner {
                    self.render_inner(id, &picture, stamp, show);
                }
            }
        }
    }

    /// `has_own` says that the picture is not just the parent's times the node's transform.
    #[inline(always)]
    fn render_picture(
        &mut self,
        id: Id,
        picture: &S::Affine,
        has_own: bool,
        show: &mut impl FnMut(Drawn<S, T::Visual>),
    ) {
        let local =
            if T::RENDERER_NESTS && has_own { self.rendered_local(id, picture) } else { None };
        let Some(visual) = self.visual(id).filter(|it| it.is_global() || local.is_some()) else {
            return;
        };
        let (key, entry) = (self.table.key(id), &mut self.table[id]);
        entry.was_rendered = true;
        let is_absolute = matches!(entry.role, Role::Follower | Role::Target);
        show(Drawn { key, visual, picture, local, is_absolute });
    }

    #[inline]
    fn rendered_local(&mut self, id: Id, picture: &S::Affine) -> Option<S::Affine> {
        let entry = &self.table[id];
        let parent = match (entry.follower.as_deref(), entry.parent()) {
            (Some(follower), _) if follower.placement.is_lifted => return Some(*picture),
            // An in-place node with nothing beneath it has nothing to show.
            (Some(_), _)
                if !entry.is_inserted
                    && self.table.inner(id).all(|it| self.table[it].owner().is_none()) =>
            {
                return None;
            }
            (_, Some(node)) => match self.parent_entry(id) {
                Some(parent) => {
                    self.draw(parent);
                    self.table[parent].motion().picture
                }
                None => self.scene.global(node)?,
            },
            _ if matches!(entry.role, Role::Follower | Role::Target) => return Some(*picture),
            _ if entry.stages().is_none() => return Some(entry.motion().blend),
            _ => match self.table.outer(id) {
                Some(outer) => self.table[outer].motion().picture,
                None => return Some(*picture),
            },
        };
        picture.relative_to(&parent)
    }
}
