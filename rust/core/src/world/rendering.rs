//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.

use super::entry::{Entry, Role};
use super::table::Id;
use super::time::Phase;
use super::walking::Pass;
use super::{Key, Scene, Visual, World};
use crate::{Affine, Space};

/// Where the renderer is to draw one node.
pub struct Drawn<'a, S: Space, V> {
    pub key: Key,
    pub visual: &'a V,
    pub picture: &'a S::Affine,
    /// For a renderer that nests: the transform within the parent's picture, unless the node's own
    /// will do.
    pub local: Option<S::Affine>,
    /// Whether the picture holds whatever becomes of the parent's, as a Smooth node's does.
    pub is_absolute: bool,
}

/// What takes the pictures. It may run no script.
pub trait Renderer<S: Space, V> {
    fn show(&mut self, drawn: &Drawn<S, V>);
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

    /// Call it after [`Self::last_redraw`] and its writes. `may_mute` says that the next frame will
    /// be rendered too, whether or not the renderer hears of a change before.
    pub fn render<R: Renderer<S, T::Visual>>(&mut self, renderer: &mut R, may_mute: bool) {
        self.relink();
        std::mem::take(&mut self.released).iter().for_each(|node| self.show_own(node, renderer));
        let is_frame = self.time.phase == Phase::Frame;
        // The engine's own interpolation leaves nothing to save.
        let may_mute = may_mute && is_frame && !self.time.frame.engine_interpolates;
        if !may_mute {
            self.unmute_all(renderer);
        }
        if !is_frame {
            return;
        }
        let mut walk = std::mem::take(&mut self.walk);
        walk.muted.begin_frame(may_mute);
        walk.met.extend(self.written_late.take().into_iter().flatten());
        let mut pass = Pass { renderer, stamp: self.next_stamp(), is_needed: true, walk };
        self.render_awake(&mut pass);
        self.walk = pass.walk.finished();
        self.unmute_unrendered(renderer);
    }

    /// Leaves every mesh to the engine again, until the next frame that may mute is rendered.
    pub fn unmute_all(&mut self, renderer: &mut impl Renderer<S, T::Visual>) {
        self.walk.muted.begin_frame(false);
        self.unmute_unrendered(renderer);
    }

    fn render_awake<R: Renderer<S, T::Visual>>(&mut self, pass: &mut Pass<R, T::Node>) {
        let mut index = 0;
        loop {
            while let Some(id) = pass.walk.met.pop() {
                if self.table.get(id).is_some_and(|entry| entry.node.is_some()) {
                    self.render_entry(id, pass);
                }
            }
            let Some(&id) = self.awake.get(index) else { return };
            self.prefetch_pictures(index);
            index += 1;
            let Some(entry) = self.table.get(id) else { continue };
            pass.is_needed = self.needs_rendering(id, entry);
            if pass.is_needed && (!entry.is_steady || self.has_own_picture(id)) {
                self.render_entry(id, pass);
            } else if entry.is_steady && (pass.is_needed || pass.walk.muted.is_allowed()) {
                // The passes before this one have drawn it.
                self.table[id].is_overridden =
                    !entry.is_inserted && (!entry.is_settled || entry.is_displaced());
                let cursor = self.table.cursor(id);
                self.render_sleepers(cursor.first_inner(), cursor.row().motion().picture(), pass);
            }
        }
    }

    fn unmute_unrendered(&mut self, renderer: &mut impl Renderer<S, T::Visual>) {
        let entry_of = |key| Some(&self.table[self.table.find(key)?]);
        for node in self.walk.muted.unmute_unrendered(&self.scene, entry_of) {
            self.show_own(&node, renderer);
        }
    }

    /// Has the renderer draw a node where it is.
    fn show_own(&self, node: &T::Node, renderer: &mut impl Renderer<S, T::Visual>) {
        let (key, local) = (T::key(node), self.scene.local(node));
        let global = if self.scene.is_in_tree(key) { self.scene.global(node) } else { local };
        if let Some(picture) = &global.filter(Affine::is_finite) {
            let visual = &self.scene.visual(node);
            renderer.show(&Drawn { key, visual, picture, local, is_absolute: false });
        }
    }

    /// Whether the engine would not draw an awake entry at its picture by itself.
    #[inline(always)]
    fn needs_rendering(&self, id: Id, entry: &Entry<S, T>) -> bool {
        let is_rounded = || entry.visual(&self.scene).is_some_and(Visual::is_rounded);
        match entry.role {
            _ if !entry.is_steady && entry.node.is_none() => false,
            _ if entry.is_overridden || self.time.frame.engine_interpolates => true,
            Role::Follower if !entry.is_inserted => true,
            Role::Follower => T::RENDERER_NESTS && (is_rounded() || self.has_ancestor(id)),
            _ => entry.is_displaced(),
        }
    }

    /// Whether the renderer has to be given a Smooth node's own picture. In place, the node is
    /// there for its target's sake, and seldom has anything beneath itself.
    #[inline(always)]
    fn has_own_picture(&self, id: Id) -> bool {
        let cursor = self.table.cursor(id);
        let has_parts = || cursor.inner().any(|inner| inner.row().owner().is_some());
        T::RENDERER_NESTS && (cursor.row().is_inserted || has_parts())
    }

    /// Renders an entry, unless this pass has done so, and all that sleep in it.
    #[inline(never)]
    fn render_entry<R: Renderer<S, T::Visual>>(&mut self, id: Id, pass: &mut Pass<R, T::Node>) {
        self.draw(id);
        let entry = &mut self.table[id];
        if std::mem::replace(&mut entry.motion_mut().rendered_in, pass.stamp) == pass.stamp {
            return;
        }
        let is_displaced = !entry.is_inserted && entry.role != Role::Target && entry.is_displaced();
        let was_overridden = std::mem::replace(&mut entry.is_overridden, is_displaced);
        let is_blended_by_engine =
            entry.is_awake && entry.is_blended && self.time.frame.engine_interpolates;
        let needs_local = match entry.role {
            _ if !T::RENDERER_NESTS => false,
            Role::Follower => {
                self.has_own_picture(id) || self.table[id].follower().placement.is_lifted
            }
            Role::Target => true,
            _ => was_overridden || is_displaced || is_blended_by_engine,
        };
        if T::RENDERER_NESTS && self.has_changed_space(id) {
            // There `top_level` changes no transform that a look would notice.
            self.stale.push_back(self.table.key(id));
        }
        let local = if needs_local { self.rendered_local(id) } else { None };
        let (cursor, motion) = (self.table.cursor(id), self.table[id].motion());
        if motion.has_picture {
            pass.is_needed = true;
            self.show_picture(cursor, motion.picture(), local, pass);
            self.render_inner(cursor, motion.picture(), pass);
        }
    }

    /// The entry has been drawn.
    fn rendered_local(&mut self, id: Id) -> Option<S::Affine> {
        let (entry, picture) = (&self.table[id], *self.table[id].motion().picture());
        let parent = match (entry.follower.as_deref(), entry.parent()) {
            (Some(follower), _) if follower.placement.is_lifted => return Some(picture),
            (_, Some(node)) => match self.parent_entry(id) {
                Some(parent) => {
                    self.draw(parent);
                    *self.table[parent].motion().picture()
                }
                None => self.scene.global(node)?,
            },
            _ if matches!(entry.role, Role::Follower | Role::Target) => return Some(picture),
            _ if entry.stages().is_none() => return Some(*entry.motion().blend()),
            _ => match self.table.outer(id) {
                Some(outer) => *self.table[outer].motion().picture(),
                None => return Some(picture),
            },
        };
        picture.relative_to(&parent)
    }
}
