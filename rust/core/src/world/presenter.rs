//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.
//!
//! A row that needs it has a turn, in which it is drawn and presented with all that sleeps in it.

use super::linking::Linked;
use super::painter::Painter;
use super::renderer::{Drawn, Renderer};
use super::row::{Role, Told};
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use super::walk::{Base, Walks};
use crate::{Affine, Space};

/// How many rows have their turns before what was taken for granted in those is checked. It has to
/// be few enough for them to stay in the cache.
const CHUNK: usize = 32;

#[derive(Default)]
pub struct Presenter<S: Space> {
    /// A pass gives each row one turn, unless that took something for granted that is not so.
    pass: u32,
    walks: Walks<S>,
    /// The row that the last one lay in, with its node's global transform.
    last_outer: Option<(Id, S::Affine)>,
}

impl<S: Space> Presenter<S> {
    /// Has the renderer go back to the own transforms of the nodes that are no longer ours.
    pub fn release<T: Scene<S>>(
        rows: &mut Linked<S, T>,
        renderer: &mut impl Renderer<S, T::Visual>,
    ) {
        for node in rows.take_released() {
            let (scene, key) = (&rows.scene, T::key(&node));
            let (local, visual) = (scene.local(&node), &scene.visual(key));
            let global = if scene.is_in_tree(key) { scene.global(&node) } else { local };
            if let Some(picture) = &global.filter(Affine::is_finite) {
                renderer.show(&Drawn { key, visual, picture, local, is_absolute: false });
            }
        }
    }

    /// `unnoticed` are the Smooth nodes that have moved since the engine last told the renderer.
    pub fn present<T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        renderer: &mut R,
        unnoticed: &[Id],
    ) {
        (self.pass, self.last_outer) = (self.pass.wrapping_add(1).max(1), None);
        unnoticed.iter().for_each(|id| self.walks.set_aside(*id));
        self.take_turns_set_aside(rows, painter, renderer);
        for of_followers in [true, false] {
            let mut start = 0;
            while let end = rows.schedule.awake(of_followers).len().min(start + CHUNK)
                && start < end
            {
                if !of_followers {
                    Painter::blend_parts(rows, start..end);
                }
                for index in std::mem::replace(&mut start, end)..end {
                    let id = rows.schedule.awake(of_followers)[index];
                    if needs_turn(rows, renderer, id) {
                        self.take_turn(rows, painter, renderer, id);
                    }
                }
                self.take_turns_set_aside(rows, painter, renderer);
            }
        }
        self.walks.trim();
    }

    #[inline(never)]
    fn take_turns_set_aside<T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        renderer: &mut R,
    ) {
        while let Some(id) = self.walks.next_set_aside(rows) {
            if !rows.graph.is_present(id) {
                continue;
            }
            painter.draw(rows, id);
            if let Some(local) = self.begin_turn(rows, painter, id) {
                let picture = rows.schedule.motion(id).picture();
                let global = rows.graph.first_inner(id).and_then(|_| global_of(rows, id));
                let base = Base { picture, global: global.as_ref().unwrap_or(picture) };
                self.walks.show(rows, renderer, id, base, local, false);
            }
        }
    }

    #[inline(always)]
    fn take_turn<T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        renderer: &mut R,
        id: Id,
    ) {
        // A local transform in the wrong space would be far off, whatever the global one is.
        let is_follower = rows.graph[id].is_follower();
        if !rows.schedule.is_steady(id) || (T::RENDERER_NESTS && !is_follower) {
            return self.walks.set_aside(id);
        }
        if !is_follower {
            painter.draw_blended_part(rows, id);
        }
        if let Some(local) = self.begin_turn(rows, painter, id) {
            let motion = rows.schedule.motion(id);
            let composed;
            let global = match rows.graph.outer(id).and_then(|it| self.global_of_outer(rows, it)) {
                _ if rows.graph[id].is_inserted => motion.picture(),
                None => motion.history.seen(),
                Some(outer) => {
                    composed = outer * *motion.history.seen();
                    &composed
                }
            };
            let base = Base { picture: motion.picture(), global };
            self.walks.show(rows, renderer, id, base, local, true);
        }
    }

    #[inline(always)]
    fn global_of_outer<T: Scene<S>>(&mut self, rows: &Rows<S, T>, outer: Id) -> Option<S::Affine> {
        if self.last_outer.is_none_or(|(id, _)| id != outer) {
            self.last_outer = Some((outer, global_of(rows, outer)?));
        }
        self.last_outer.map(|(_, global)| global)
    }

    /// Notes what the renderer is about to be told of a row that has been drawn. Returns the local
    /// transform that goes with that, or `None` if there is nothing to tell.
    #[inline(always)]
    fn begin_turn<T: Scene<S>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        id: Id,
    ) -> Option<Option<S::Affine>> {
        let motion = rows.schedule.motion_mut(id);
        if std::mem::replace(&mut motion.presented_in, self.pass) == self.pass
            || !motion.has_picture
        {
            return None;
        }
        rows.open(id);
        let row = &rows.graph[id];
        let is_override = !row.is_inserted && row.role != Role::Target && rows.is_displaced(id);
        let told = row.told.replace(if is_override { Told::Override } else { Told::InOuter });
        let is_own = is_override || told == Told::Override;
        Some(if needs_local(rows, id, is_own) { local(rows, painter, id) } else { None })
    }
}

/// The global transform that the nodes build on whose rows lie in this one.
fn global_of<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<S::Affine> {
    let row = &rows.graph[id];
    rows.scene.global(if row.is_inserted { row.node.as_ref() } else { row.source_node() }?)
}

/// Whether the engine would not draw an awake row at its picture by itself.
#[inline(always)]
fn needs_turn<S: Space, T: Scene<S>>(
    rows: &Rows<S, T>,
    renderer: &mut impl Renderer<S, T::Visual>,
    id: Id,
) -> bool {
    let Some(row) = rows.graph.get(id).filter(|row| row.node.is_some()) else { return false };
    if row.told.get() == Told::Override {
        return true;
    }
    let (motion, engine_interpolates) = (rows.schedule.motion(id), rows.time.engine_interpolates());
    match row.follower.as_deref() {
        Some(_) if row.is_inserted => {
            (engine_interpolates || renderer.needs_every_picture())
                || (T::RENDERER_NESTS && (renderer.rounds(&row.visual) || rows.builds_on_row(id)))
        }
        // It may have a whole level beneath it, which is best left alone.
        Some(follower) => {
            rows.is_displaced(id)
                || (engine_interpolates && (motion.has_moved || rows.builds_on_row(id)))
                || (follower.is_nested || rows.graph.outer(id).is_some())
                || (follower.settings().pixel_snap || row.told.get() == Told::InOuter)
                || row.read(&rows.scene).as_ref() != Some(motion.history.seen())
        }
        None => (engine_interpolates && row.is_sampled) || rows.is_displaced(id),
    }
}

/// Whether a renderer that nests has to be given a transform for this very row. `is_own` says that
/// the row's own blend is, or last was, not its node's transform.
#[inline(always)]
fn needs_local<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, is_own: bool) -> bool {
    let row = &rows.graph[id];
    match row.follower.as_deref() {
        _ if !T::RENDERER_NESTS => false,
        // In place, the node is there for its target's sake, and seldom has anything beneath it.
        Some(follower) => {
            row.is_inserted
                || follower.placement.is_lifted()
                || rows.scene.child_count(rows.graph.key(id)) > 0
        }
        None if is_own || row.role == Role::Target => true,
        None => rows.time.engine_interpolates() && row.is_sampled && rows.schedule.is_awake(id),
    }
}

/// A drawn row's picture, within that of the node that the renderer builds it on.
#[inline(always)]
pub fn local<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    painter: &mut Painter<S>,
    id: Id,
) -> Option<S::Affine> {
    let (row, motion) = (&rows.graph[id], rows.schedule.motion(id));
    let picture = *motion.picture();
    let parent = match (row.follower.as_deref(), row.parent()) {
        (Some(follower), _) if follower.placement.is_lifted() => return Some(picture),
        (_, Some(node)) => match rows.graph.parent_row(id) {
            Some(parent) => {
                painter.draw(rows, parent);
                *rows.schedule.motion(parent).picture()
            }
            None => rows.scene.global(node)?,
        },
        _ if matches!(row.role, Role::Follower | Role::Target) => return Some(picture),
        _ if motion.stages.is_none() && !motion.is_rounded => return Some(motion.blend),
        _ => match rows.graph.outer(id) {
            Some(outer) => *rows.schedule.motion(outer).picture(),
            None => return Some(picture),
        },
    };
    picture.relative_to(&parent)
}
