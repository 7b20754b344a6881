//! Rendering the entries that sleep in a picture.
//!
//! They are most of all entries, and each is just its outer picture times its own transform. So
//! they are walked through, with no picture kept for them, and without changing the world. What
//! needs more than that is set aside for a turn of its own.

use super::entry::{Entry, Role};
use super::muting::Muted;
use super::prefetching::Route;
use super::resting::Probe;
use super::table::{Cursor, Id, trim};
use super::{Drawn, Renderer, Scene, Visual, World};
use crate::{Affine, Space, is_usable};

/// What one frame's walks hand on to the next's.
pub struct Walk<N> {
    pub muted: Muted<N>,
    route: Route,
    /// The entries that have been set aside.
    pub met: Vec<Id>,
}

impl<N> Default for Walk<N> {
    fn default() -> Self {
        Self { muted: Muted::default(), route: Route::default(), met: Vec::new() }
    }
}

impl<N> Walk<N> {
    pub fn finished(mut self) -> Self {
        trim(&mut self.met, self.route.len());
        self.route.finish();
        self
    }
}

/// One frame's rendering.
pub struct Pass<'a, R, N> {
    pub renderer: &'a mut R,
    pub stamp: u64,
    /// If not, the engine draws the branch that is being walked by itself, but for muted meshes.
    pub is_needed: bool,
    pub walk: Walk<N>,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Renders `next` and those beside it, which lie in the picture `outer`, and all that lie in
    /// them. The Smooth nodes among them are awake, and have their own turn in any case.
    #[inline(always)]
    pub(super) fn render_sleepers<'a, R: Renderer<S, T::Visual>>(
        &'a self,
        mut next: Option<Cursor<'a, Entry<S, T>>>,
        outer: &S::Affine,
        pass: &mut Pass<R, T::Node>,
    ) {
        while let Some(cursor) = next {
            next = cursor.next();
            let entry = cursor.row();
            match entry.role {
                Role::Follower => {}
                _ if entry.is_awake => pass.walk.met.push(cursor.id()),
                // A target has its outer entry's picture, so the walk just goes on beneath it.
                Role::Target if next.is_none() && !entry.ignores_scale => {
                    next = if self.show_target(cursor, outer, pass) {
                        cursor.first_inner()
                    } else {
                        None
                    };
                }
                Role::Target => pass.walk.met.push(cursor.id()),
                _ if !cursor.has_inner()
                    && !entry.visual(&self.scene).is_some_and(Visual::is_global) => {}
                _ => {
                    self.prefetch_route(&mut pass.walk.route, entry);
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
        pass: &mut Pass<R, T::Node>,
    ) {
        let blend = self.sleeping_blend(cursor.row(), unmoved);
        match blend.map(|blend| *outer * blend).filter(is_usable) {
            Some(picture) => self.render_sleeper(cursor, &cursor.row().picture_at(picture), pass),
            None => pass.walk.met.push(cursor.id()),
        }
    }

    #[inline(always)]
    fn render_sleeper<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        pass: &mut Pass<R, T::Node>,
    ) {
        self.show_picture(cursor, picture, None, pass);
        if cursor.has_inner() {
            self.render_inner(cursor, picture, pass);
        }
    }

    #[inline(never)]
    pub(super) fn render_inner<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        pass: &mut Pass<R, T::Node>,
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
        pass: &mut Pass<R, T::Node>,
    ) -> bool {
        let local = match cursor.row().parent.as_deref() {
            _ if !T::RENDERER_NESTS => None,
            None => Some(*picture),
            Some(parent) if self.table.find(T::key(parent)).is_none() => {
                self.scene.global(parent).and_then(|parent| picture.relative_to(&parent))
            }
            Some(_) => {
                pass.walk.met.push(cursor.id());
                return false;
            }
        };
        self.show_picture(cursor, picture, local, pass);
        true
    }

    #[inline(always)]
    pub(super) fn show_picture<R: Renderer<S, T::Visual>>(
        &self,
        cursor: Cursor<Entry<S, T>>,
        picture: &S::Affine,
        local: Option<S::Affine>,
        pass: &mut Pass<R, T::Node>,
    ) {
        let entry = cursor.row();
        if let Some(visual) = entry.visual(&self.scene)
            && ((!T::RENDERER_NESTS && pass.walk.muted.keep(entry, &self.scene))
                || (pass.is_needed && (local.is_some() || visual.is_global())))
        {
            entry.was_rendered.set(true);
            let is_absolute = matches!(entry.role, Role::Follower | Role::Target);
            pass.renderer.show(&Drawn { key: cursor.key(), visual, picture, local, is_absolute });
        }
    }
}
