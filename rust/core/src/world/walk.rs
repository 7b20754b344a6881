//! Presenting the rows that sleep in a picture.
//!
//! They are most of all rows, and each is just its outer picture times its own transform. So they
//! are walked through, with no picture kept for them, and taken to be as they were last seen.
//!
//! A script may have changed any of that. But whatever shows of it, be it a move or a change of
//! `top_level` anywhere above a visual, also changes the visual's global transform. So that one
//! reading is checked, and a row that fails is set aside for a turn of its own.

use super::lists::trim;
use super::renderer::{Drawn, Renderer};
use super::row::{Role, Row, Told};
use super::rows::Rows;
use super::scene::{Scene, Visual};
use super::schedule::State;
use super::table::{Cursor, Id};
use crate::{Affine, Space, is_same, is_usable};

/// A row's picture, and the global transform that its node has or is taken to have.
#[derive(Clone, Copy)]
pub struct Base<'a, S: Space> {
    pub picture: &'a S::Affine,
    pub global: &'a S::Affine,
}

/// What walks leave to be done.
#[derive(Default)]
pub struct Walks<S: Space> {
    /// The visuals that have been shown unchecked, and the global transform that each should have.
    unchecked: Vec<Id>,
    assumed: Vec<S::Affine>,
    set_aside: Vec<Id>,
}

impl<S: Space> Walks<S> {
    #[inline]
    pub fn set_aside(&mut self, id: Id) {
        self.set_aside.push(id);
    }

    /// The next row that needs a turn in which nothing about it is taken for granted.
    #[inline]
    pub fn next_set_aside<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>) -> Option<Id> {
        if self.set_aside.is_empty() {
            self.check(rows);
        }
        self.set_aside.pop()
    }

    /// With no other work between the readings, the processor waits for several nodes at once.
    fn check<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>) {
        for (id, assumed) in self.unchecked.iter().zip(&self.assumed) {
            let global = rows.graph[*id].node.as_ref().and_then(|node| rows.scene.global(node));
            if !global.is_some_and(|global| global == *assumed || is_same(&global, assumed)) {
                rows.activate(*id).presented_in = 0;
                self.set_aside.push(*id);
            }
        }
        self.unchecked.clear();
        self.assumed.clear();
    }

    /// Shows a row, and all that sleep in it.
    #[inline(always)]
    pub fn show<T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &Rows<S, T>,
        renderer: &mut R,
        id: Id,
        base: Base<S>,
        local: Option<S::Affine>,
        is_assumed: bool,
    ) {
        let (cursor, mut walk) = (rows.graph.cursor(id), Walk { rows, renderer, left: self });
        walk.show(cursor, base, local, is_assumed);
        walk.show_inner(cursor, base);
    }

    pub fn trim(&mut self) {
        trim(&mut self.unchecked, 64);
        trim(&mut self.assumed, 64);
        trim(&mut self.set_aside, 64);
    }
}

/// It changes nothing in the rows but what they were told.
struct Walk<'a, S: Space, T: Scene<S>, R> {
    rows: &'a Rows<S, T>,
    renderer: &'a mut R,
    left: &'a mut Walks<S>,
}

impl<S: Space, T: Scene<S>, R: Renderer<S, T::Visual>> Walk<'_, S, T, R> {
    /// The Smooth nodes among them are awake, and have their own turn in any case.
    #[inline(always)]
    fn show_inner(&mut self, outer: Cursor<Row<S, T>>, base: Base<S>) {
        let mut next = outer.first_inner();
        while let Some(cursor) = next {
            let (id, row) = (cursor.id(), cursor.row());
            next = cursor.next();
            match self.rows.schedule.state(id) {
                _ if row.is_follower() => {}
                State::Awake(_) => self.left.set_aside(id),
                _ if !row.is_open => self.left.set_aside(id),
                // A target has its outer row's picture, so the walk just goes on beneath it.
                _ if row.role == Role::Target => match self.show_target(cursor, base) {
                    None => self.left.set_aside(id),
                    Some(()) if next.is_none() => next = cursor.first_inner(),
                    Some(()) => self.show_deeper(cursor, base),
                },
                _ if !cursor.has_inner() && !row.visual.is_global() => {}
                State::Resting { is_on_outer: true, .. } => self.show_sleeper(cursor, base),
                _ => self.show_offset_sleeper(cursor, base),
            }
        }
    }

    #[inline(never)]
    fn show_deeper(&mut self, outer: Cursor<Row<S, T>>, base: Base<S>) {
        self.show_inner(outer, base);
    }

    #[inline(never)]
    fn show_offset_sleeper(&mut self, cursor: Cursor<Row<S, T>>, outer: Base<S>) {
        let (id, row) = (cursor.id(), cursor.row());
        let own =
            if row.is_sampled { Some(self.rows.seen(id)) } else { row.read(&self.rows.scene) };
        match own.map(|own| (*outer.picture * own, *outer.global * own)) {
            Some((picture, global)) if is_usable(&picture) => {
                self.show_sleeper(cursor, Base { picture: &picture, global: &global });
            }
            _ => self.left.set_aside(id),
        }
    }

    #[inline(always)]
    fn show_sleeper(&mut self, cursor: Cursor<Row<S, T>>, base: Base<S>) {
        cursor.row().told.set(Told::InOuter);
        self.show(cursor, base, None, true);
        if cursor.has_inner() {
            self.show_deeper(cursor, base);
        }
    }

    /// `None` if it needs a turn of its own.
    #[inline(always)]
    fn show_target(&mut self, cursor: Cursor<Row<S, T>>, base: Base<S>) -> Option<()> {
        let (row, Rows { scene, graph, .. }) = (cursor.row(), self.rows);
        let local = match row.parent() {
            _ if !T::RENDERER_NESTS => None,
            _ if row.has_changed_space(scene) => return None,
            None => Some(*base.picture),
            Some(parent) if graph.find(T::key(parent)).is_some() => return None,
            Some(parent) => base.picture.relative_to(&scene.global(parent)?),
        };
        row.told.set(Told::InOuter);
        self.show(cursor, base, local, true);
        Some(())
    }

    #[inline(always)]
    fn show(
        &mut self,
        cursor: Cursor<Row<S, T>>,
        Base { picture, global }: Base<S>,
        local: Option<S::Affine>,
        is_assumed: bool,
    ) {
        let (key, visual) = (cursor.key(), &cursor.row().visual);
        if local.is_some() || visual.is_global() {
            let is_absolute = local.is_some() && self.is_absolute(cursor);
            self.renderer.show(&Drawn { key, visual, picture, local, is_absolute });
        }
        if is_assumed && visual.is_global() {
            self.left.unchecked.push(cursor.id());
            self.left.assumed.push(*global);
        }
    }

    /// At rest a node is rounded as it would be without Smooth, unless it was asked to snap.
    #[inline(always)]
    fn is_absolute(&self, cursor: Cursor<Row<S, T>>) -> bool {
        let Rows { graph, schedule, .. } = self.rows;
        let follower = match cursor.row().role {
            Role::Follower => Some(cursor.id()),
            Role::Target => graph.outer(cursor.id()),
            _ => None,
        };
        follower.is_some_and(|id| !schedule.is_settled(id) || graph.settings(id).pixel_snap)
    }
}
