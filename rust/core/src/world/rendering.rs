//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.
//!
//! An awake entry has a turn of its own. The sleeping ones that lie in it are walked through, with
//! no picture kept for them.

use super::entry::{Entry, Role};
use super::prefetching::Route;
use super::resting::Probe;
use super::table::{Cursor, Id};
use super::time::Phase;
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

/// One frame's rendering.
struct Pass<'a, R> {
    renderer: &'a mut R,
    stamp: u64,
    route: Route,
    /// The entries that a walk has come to, and that need a turn of their own.
    met: Vec<Id>,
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
    pub fn render<R: Renderer<S, T::Visual>>(&mut self, renderer: &mut R) {
        self.relink();
        for node in std::mem::take(&mut self.released) {
            let (key, local) = (T::key(&node), self.scene.local(&node));
            let global = if self.scene.is_in_tree(key) { self.scene.global(&node) } else { local };
            if let Some(picture) = &global {
                let visual = &self.scene.visual(&node);
                renderer.show(&Drawn { key, visual, picture, local, is_absolute: false });
            }
        }
        let written_late = self.written_late.take().unwrap_or_default();
        if self.time.phase != Phase::Frame {
            return;
        }
        let (route, met) = (std::mem::take(&mut self.route), std::mem::take(&mut self.met));
        let mut pass = Pass { renderer, stamp: self.next_stamp(), route, met };
        pass.met.extend(written_late);
        let mut index = 0;
        loop {
            while let Some(id) = pass.met.pop() {
                if self.table.get(id).is_some_and(|entry| entry.node.is_some()) {
                    self.render_branch(id, &mut pass);
                }
            }
            let Some(&id) = self.awake.get(index) else { break };
            self.prefetch_pictures(index);
            index += 1;
            if self.table.get(id).is_some_and(|entry| self.needs_rendering(id, entry)) {
                self.render_branch(id, &mut pass);
            }
        }
        (self.route, self.met) = (pass.route.finished(), pass.met);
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

    /// Renders an entry, unless this pass has done so, and all that sleep in it.
    #[inline(always)]
    fn render_branch<R: Renderer<S, T::Visual>>(&mut self, id: Id, pass: &mut Pass<R>) {
        let entry = &self.table[id];
        // A steady entry has been drawn by the passes before this one. In place, it is there for its
        // target's sake, and seldom has anything beneath itself.
        let is_part = |inner: Cursor<Entry<S, T>>| inner.row().owner().is_some();
        let only_leads = entry.is_steady
            && !entry.is_inserted
            && !(T::RENDERER_NESTS && self.table.cursor(id).inner().any(is_part));
        if only_leads {
            self.table[id].is_overridden = !entry.is_settled || entry.is_displaced();
        } else if !self.render_own(id, pass) {
            return;
        }
        let cursor = self.table.cursor(id);
        self.render_sleepers(cursor.first_inner(), cursor.row().motion().picture(), pass);
    }

    /// Returns whether there is a picture that this pass had yet to render.
    #[inline(never)]
    fn render_own<R: Renderer<S, T::Visual>>(&mut self, id: Id, pass: &mut Pass<R>) -> bool {
        self.draw(id);
        let motion = self.table[id].motion_mut();
        if std::mem::replace(&mut motion.rendered_in, pass.stamp) == pass.stamp {
            return false;
        }
        let entry = &mut self.table[id];
        let is_displaced = !entry.is_inserted && entry.role != Role::Target && entry.is_displaced();
        let has_own = std::mem::replace(&mut entry.is_overridden, is_displaced)
            || is_displaced
            || matches!(entry.role, Role::Follower | Role::Target)
            || (entry.is_awake && entry.is_blended && self.time.frame.engine_interpolates);
        if T::RENDERER_NESTS && self.has_changed_space(id) {
            // There `top_level` changes no transform that a look would notice.
            self.stale.push_back(self.table.key(id));
        }
        let local = if T::RENDERER_NESTS && has_own { self.rendered_local(id) } else { None };
        let motion = self.table[id].motion();
        if motion.has_picture {
            self.show_picture(self.table.cursor(id), motion.picture(), local, pass);
        }
        motion.has_picture
    }

    /// Renders `next` and those beside it, which lie in the picture `outer`, and all that lie in
    /// them. The Smooth nodes among them are awake, and have their own turn in any case.
    #[inline(always)]
    fn render_sleepers<'a, R: Renderer<S, T::Visual>>(
        &'a self,
        mut next: Option<Cursor<'a, Entry<S, T>>>,
        outer: &S::Affine,
        pass: &mut Pass<R>,
    ) {
        while let Some(cursor) = next {
            next = cursor.next();
            let entry = cursor.row();
            match entry.role {
                Role::Follower => {}
                _ if entry.is_awake => pass.met.push(cursor.id()),
                // A target has its outer entry's picture, so the walk just goes on beneath it.
                Role::Target if next.is_none() && !entry.ignores_scale => {
                    next = if self.show_target(cursor, outer, pass) {
                        cursor.first_inner()
                    } else {
                        None
                    };
                }
                Role::Target => pass.met.push(cursor.id()),
                _ if !cursor.has_inner()
                    && !entry.visual(&self.scene).is_some_and(Visual::is_global) => {}
                _ => {
                    self.prefetch_route(&mut pass.route, entry);
                    match self.unmoved_probe(entry) {
                        Some(probe) if probe.is_identity && !entry.ignores_scale => {
                            self.render_sleeper(cursor, outer, pass);
                        }
                        probe => self.render_offset_sleeper(cursor, probe, outer, pass),
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn render_offset_sleeper<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        unmoved: Option<&Probe<S, T>>,
        outer: &S::Affine,
        pass: &mut Pass<R>,
    ) {
        match self.sleeping_blend(cursor.row(), unmoved) {
            Some(blend) => {
                self.render_sleeper(cursor, &cursor.row().picture_at(*outer * blend), pass)
            }
            None => pass.met.push(cursor.id()),
        }
    }

    #[inline(always)]
    fn render_sleeper<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        pass: &mut Pass<R>,
    ) {
        self.show_picture(cursor, picture, None, pass);
        if cursor.has_inner() {
            self.render_inner(cursor, picture, pass);
        }
    }

    #[inline(never)]
    fn render_inner<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        pass: &mut Pass<R>,
    ) {
        self.render_sleepers(cursor.first_inner(), picture, pass);
    }

    /// Returns whether it could be shown without a turn of its own, which it needs if the renderer
    /// builds it on another entry.
    #[inline(always)]
    fn show_target<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        pass: &mut Pass<R>,
    ) -> bool {
        let local = match cursor.row().parent.as_deref() {
            _ if !T::RENDERER_NESTS => None,
            None => Some(*picture),
            Some(parent) if self.table.find(T::key(parent)).is_none() => {
                self.scene.global(parent).and_then(|parent| picture.relative_to(&parent))
            }
            Some(_) => {
                pass.met.push(cursor.id());
                return false;
            }
        };
        self.show_picture(cursor, picture, local, pass);
        true
    }

    #[inline(always)]
    fn show_picture<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        local: Option<S::Affine>,
        pass: &mut Pass<R>,
    ) {
        let entry = cursor.row();
        if let Some(visual) = entry.visual(&self.scene)
            && (local.is_some() || visual.is_global())
        {
            entry.was_rendered.set(true);
            let is_absolute = matches!(entry.role, Role::Follower | Role::Target);
            pass.renderer.show(&Drawn { key: cursor.key(), visual, picture, local, is_absolute });
        }
    }

    /// The entry has been drawn.
    fn rendered_local(&mut self, id: Id) -> Option<S::Affine> {
        let (entry, picture) = (&self.table[id], *self.table[id].motion().picture());
        let parent = match (entry.follower.as_deref(), entry.parent()) {
            (Some(follower), _) if follower.placement.is_lifted => return Some(picture),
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
