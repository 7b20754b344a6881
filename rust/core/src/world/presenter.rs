//! Just before the frame is rendered: the pictures that no node's transform shows.
//!
//! The renderer keeps what it was told until the node moves. So whatever was drawn away from its
//! node is drawn once more when it is back, or no longer ours.
//!
//! A row that needs it has a turn, in which it is drawn and presented. Those that sleep in it are
//! each just the outer picture times their own transform. So they are walked through, with no
//! picture kept for them. What needs more than that is set aside for a turn of its own.

use super::linking::Linked;
use super::lists::trim;
use super::painter::Painter;
use super::row::{Role, Row, Told};
use super::rows::Rows;
use super::scene::{Key, Scene, Visual};
use super::table::{Cursor, Id};
use crate::{Affine, Space, is_usable};

/// Where the renderer is to draw one node.
pub struct Drawn<'a, S: Space, V> {
    pub key: Key,
    pub visual: &'a V,
    pub picture: &'a S::Affine,
    /// For a renderer that nests: the transform within the parent's picture, unless the node's own
    /// will do.
    pub local: Option<S::Affine>,
    /// Whether the picture is to be exact, however the renderer rounds its ancestors'.
    pub is_absolute: bool,
}

/// What takes the pictures. Like a [`Scene`], it may not run a script or log.
pub trait Renderer<S: Space, V> {
    /// Of two calls for one node, the later counts.
    fn show(&mut self, drawn: &Drawn<S, V>);
    /// Whether the node's place within its parent is rounded to pixels.
    fn rounds(&mut self, visual: &V) -> bool;
}

#[derive(Default)]
pub struct Presenter {
    /// A pass gives each row one turn at most.
    pass: u64,
    set_aside: Vec<Id>,
}

impl Presenter {
    /// Has the renderer go back to the own transforms of the nodes that are no longer ours.
    pub fn release<S: Space, T: Scene<S>>(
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
    pub fn present<S: Space, T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        renderer: &mut R,
        unnoticed: &[Id],
    ) {
        self.pass += 1;
        self.set_aside.extend(unnoticed);
        for of_followers in [true, false] {
            let mut index = 0;
            loop {
                while let Some(id) = self.set_aside.pop() {
                    if rows.graph.is_present(id) {
                        self.take_turn(rows, painter, renderer, id);
                    }
                }
                let Some(&id) = rows.schedule.awake(of_followers).get(index) else { break };
                index += 1;
                if needs_turn(rows, renderer, id) {
                    self.take_turn(rows, painter, renderer, id);
                }
            }
        }
        trim(&mut self.set_aside, rows.schedule.active().len());
    }

    #[inline(always)]
    fn take_turn<S: Space, T: Scene<S>, R: Renderer<S, T::Visual>>(
        &mut self,
        rows: &mut Linked<S, T>,
        painter: &mut Painter<S>,
        renderer: &mut R,
        id: Id,
    ) {
        painter.draw(rows, id);
        let motion = rows.schedule.motion_mut(id);
        if std::mem::replace(&mut motion.presented_in, self.pass) == self.pass
            || !motion.has_picture
        {
            return;
        }
        rows.open(id);
        let row = &rows.graph[id];
        let is_override = !row.is_inserted && row.role != Role::Target && rows.is_displaced(id);
        let was_override =
            row.told.replace(if is_override { Told::Override } else { Told::InOuter })
                == Told::Override;
        let is_own = is_override || was_override;
        let local = if needs_local(rows, id, is_own) { local(rows, painter, id) } else { None };

        let (cursor, picture) = (rows.graph.cursor(id), rows.schedule.motion(id).picture());
        let mut walk = Walk { rows, renderer, set_aside: &mut self.set_aside };
        walk.show(cursor, picture, local);
        walk.show_inner(cursor, picture);
    }
}

/// Whether the engine would not draw an awake row at its picture by itself.
#[inline(always)]
fn needs_turn<S: Space, T: Scene<S>>(
    rows: &Rows<S, T>,
    renderer: &mut impl Renderer<S, T::Visual>,
    id: Id,
) -> bool {
    let Some(row) = rows.graph.get(id).filter(|row| row.node.is_some()) else { return false };
    let (motion, engine_interpolates) = (rows.schedule.motion(id), rows.time.engine_interpolates());
    match row.follower.as_deref() {
        _ if row.told.get() == Told::Override => true,
        Some(_) if row.is_inserted => {
            engine_interpolates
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
fn local<S: Space, T: Scene<S>>(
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
        _ if motion.stages.is_none() => return Some(motion.blend),
        _ => match rows.graph.outer(id) {
            Some(outer) => *rows.schedule.motion(outer).picture(),
            None => return Some(picture),
        },
    };
    picture.relative_to(&parent)
}

/// The way through the rows that sleep in a picture. It changes nothing but what they were told.
struct Walk<'a, S: Space, T: Scene<S>, R> {
    rows: &'a Rows<S, T>,
    renderer: &'a mut R,
    set_aside: &'a mut Vec<Id>,
}

impl<S: Space, T: Scene<S>, R: Renderer<S, T::Visual>> Walk<'_, S, T, R> {
    /// The Smooth nodes among them are awake, and have their own turn in any case.
    #[inline(always)]
    fn show_inner(&mut self, outer: Cursor<Row<S, T>>, picture: &S::Affine) {
        for cursor in outer.inner().filter(|cursor| !cursor.row().is_follower()) {
            let row = cursor.row();
            if self.rows.schedule.is_awake(cursor.id()) || !row.is_open {
                self.set_aside.push(cursor.id());
            } else if cursor.has_inner() || row.visual.is_global() || row.role == Role::Target {
                let shown = self.show_sleeper(cursor, picture);
                self.set_aside.extend(shown.is_none().then(|| cursor.id()));
            }
        }
    }

    #[inline(never)]
    fn show_deeper(&mut self, outer: Cursor<Row<S, T>>, picture: &S::Affine) {
        self.show_inner(outer, picture);
    }

    /// `None` if it needs a turn of its own.
    #[inline(always)]
    fn show_sleeper(&mut self, cursor: Cursor<Row<S, T>>, outer: &S::Affine) -> Option<()> {
        let (row, Rows { scene, graph, .. }) = (cursor.row(), self.rows);
        let is_target = row.role == Role::Target;
        let picture = if is_target { *outer } else { *outer * row.read(scene)? };
        if !is_usable(&picture) || row.has_changed_space(scene) {
            return None;
        }
        let picture = row.picture_at(scene, picture);
        let local = match row.parent() {
            _ if !(T::RENDERER_NESTS && is_target) => None,
            None => Some(picture),
            Some(parent) if graph.find(T::key(parent)).is_some() => return None,
            Some(parent) => picture.relative_to(&scene.global(parent)?),
        };
        row.told.set(Told::InOuter);
        self.show(cursor, &picture, local);
        if cursor.has_inner() {
            self.show_deeper(cursor, &picture);
        }
        Some(())
    }

    #[inline(always)]
    fn show(&mut self, cursor: Cursor<Row<S, T>>, picture: &S::Affine, local: Option<S::Affine>) {
        let (key, visual) = (cursor.key(), &cursor.row().visual);
        if local.is_some() || visual.is_global() {
            let is_absolute = local.is_some() && self.is_absolute(cursor);
            self.renderer.show(&Drawn { key, visual, picture, local, is_absolute });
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
