//! Keeping the rows in step with the tree.
//!
//! [`Linker::link`] deals with all that is stale, and returns the guard that every later step
//! takes. So no step can be reached with a row whose node has left the tree.

mod ancestors;
mod circles;
mod following;
mod nesting;
mod parts;
mod survey;

use std::ops::{Deref, DerefMut};

use self::ancestors::Ancestors;
use self::circles::Refusals;
use super::motion::NO_FRAME;
use super::row::{Role, Source, Told};
use super::rows::Rows;
use super::scene::{Key, Scene};
use super::table::Id;
use crate::Space;

pub struct Linker<S: Space, T: Scene<S>> {
    /// The rows whose nodes have left the tree. They keep their past until the next tick or frame.
    absent: Vec<Id>,
    /// The nodes that are no longer ours, but which the renderer still draws as we told it.
    released: Vec<T::Node>,
    /// The parts that may no longer need their rows.
    spare: Vec<Id>,
    refusals: Refusals,
    ancestors: Ancestors,
}

impl<S: Space, T: Scene<S>> Default for Linker<S, T> {
    fn default() -> Self {
        let (absent, released, spare, refusals, ancestors) = Default::default();
        Self { absent, released, spare, refusals, ancestors }
    }
}

impl<S: Space, T: Scene<S>> Linker<S, T> {
    #[inline]
    pub fn link<'a>(&'a mut self, rows: &'a mut Rows<S, T>) -> Linked<'a, S, T> {
        let mut linked = Linked { rows, linker: self };
        linked.relink();
        linked
    }

    /// A Smooth node has been freed. Does not read the scene.
    pub fn remove_follower(&mut self, rows: &mut Rows<S, T>, id: Id) {
        following::unlink(rows, id);
        self.remove(rows, id);
    }

    #[inline(never)]
    fn link_stale(&mut self, rows: &mut Rows<S, T>) {
        self.link_all(rows);
        self.refusals.retry(rows);
        self.link_all(rows);
        self.refusals.report(rows);
    }

    fn link_all(&mut self, rows: &mut Rows<S, T>) {
        while !rows.stale.is_empty() {
            while let Some(key) = rows.stale.next_node() {
                self.link_node(rows, key);
            }
            survey::survey_all(rows);
        }
    }

    fn link_node(&mut self, rows: &mut Rows<S, T>, key: Key) {
        if let Some(id) = rows.graph.find_follower(key) {
            let was_present = rows.graph.is_present(id);
            self.link_follower(rows, id);
            if was_present == rows.graph.is_present(id) {
                return;
            }
        } else if let Some(id) = parts::link(rows, key) {
            if rows.scene.is_in_tree(key) {
                self.remove(rows, id)
            } else {
                self.set_absent(rows, id)
            }
        }
        rows.graph.watchers_of(key).for_each(|id| rows.stale.mark(rows.graph.key(id)));
    }

    fn link_follower(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let is_in_tree = rows.graph[id].follower().is_in_tree;
        let Some(node) = is_in_tree.then(|| rows.scene.node(rows.graph.key(id))).flatten() else {
            following::unlink(rows, id);
            return self.set_absent(rows, id);
        };
        if let Some(old) = following::outdated_target(rows, id) {
            // Until this is done, the old target's parts lie in this node and look like a circle.
            following::unlink(rows, id);
            self.link_node(rows, old);
        }
        following::link(rows, &mut self.refusals, id, node);
        self.ancestors.keep_for(rows, id);
    }

    fn set_absent(&mut self, rows: &mut Rows<S, T>, id: Id) {
        self.release(rows, id);
        rows.activate(id).drawn_frame = NO_FRAME;
        // Its anchors may have left the tree with it.
        rows.revisit(id);
        let row = &mut rows.graph[id];
        (row.node, row.source, row.is_sampled) = (None, Source::Missing, false);
        self.absent.push(id);
    }

    fn remove(&mut self, rows: &mut Rows<S, T>, id: Id) {
        self.release(rows, id);
        while let Some(inner) = rows.graph.first_inner(id) {
            nesting::move_into(rows, inner, None);
            rows.mark_stale(inner);
        }
        self.spare.extend(rows.graph.outer(id));
        rows.schedule.remove(id);
        rows.graph.remove(id);
    }

    /// Has the renderer go back to the node's own transform.
    fn release(&mut self, rows: &Rows<S, T>, id: Id) {
        if rows.graph[id].told.take() != Told::Nothing {
            self.released.extend(rows.graph[id].node.clone());
        }
    }
}

/// The rows, while they are in step with the tree.
pub struct Linked<'a, S: Space, T: Scene<S>> {
    rows: &'a mut Rows<S, T>,
    linker: &'a mut Linker<S, T>,
}

impl<S: Space, T: Scene<S>> Linked<'_, S, T> {
    /// For a step that has itself found a node in another space. Returns whether there was one.
    #[inline]
    pub fn relink(&mut self) -> bool {
        let is_stale = !self.rows.stale.is_empty();
        if is_stale {
            self.linker.link_stale(self.rows);
        }
        is_stale
    }

    /// The node's row. A part that has none is given one, for as long as it is of use.
    pub fn row_for(&mut self, key: Key) -> Option<Id> {
        self.rows.graph.find(key).or_else(|| {
            let id = parts::row_for(self.rows, key)?;
            self.linker.spare.push(id);
            self.relink();
            self.rows.graph.find(key)
        })
    }

    /// Gives a row to each global visual that this one carries, as the renderer is to be told.
    #[inline]
    pub fn open(&mut self, id: Id) {
        if !self.rows.graph[id].is_open {
            parts::open(self.rows, id);
        }
    }

    /// Has these parts give up their rows, if they no longer need them.
    pub fn close(&mut self, spare: impl IntoIterator<Item = Id>) {
        let mut open = std::mem::take(&mut self.linker.spare);
        open.extend(spare);
        while let Some(id) = open.pop() {
            open.extend(parts::close(self.rows, id));
        }
    }

    /// Drops the past of what has stayed outside the tree. Call it once a tick and once a frame.
    pub fn forget_absent(&mut self) {
        self.rows.stills.forget_departed();
        for id in std::mem::take(&mut self.linker.absent) {
            match self.rows.graph.get(id) {
                Some(row) if row.node.is_some() => {}
                Some(row) if row.is_follower() => {
                    nesting::move_into(self.rows, id, None);
                    if !self.rows.graph[id].is_manual() {
                        self.rows.activate(id).restart();
                    }
                }
                Some(_) => self.linker.remove(self.rows, id),
                None => {}
            }
        }
        self.relink();
    }

    /// Keeps the ancestors that Smooth nodes build on, and drops the others.
    pub fn keep_ancestors(&mut self) {
        for id in self.linker.ancestors.renew(self.rows) {
            self.linker.remove(self.rows, id);
        }
        self.relink();
    }

    /// The renderer draws differently from now on, so nothing that it was told still holds.
    pub fn wake_all(&mut self) {
        let all: Vec<_> = self.rows.graph.rows().map(|(id, row)| (id, row.role)).collect();
        for (id, role) in all {
            if role == Role::Ancestor {
                self.linker.remove(self.rows, id);
            } else if self.rows.graph.is_present(id) {
                self.rows.wake(id);
            }
        }
        self.keep_ancestors();
    }

    pub fn take_released(&mut self) -> Vec<T::Node> {
        std::mem::take(&mut self.linker.released)
    }
}

impl<S: Space, T: Scene<S>> Deref for Linked<'_, S, T> {
    type Target = Rows<S, T>;

    #[inline(always)]
    fn deref(&self) -> &Rows<S, T> {
        self.rows
    }
}

impl<S: Space, T: Scene<S>> DerefMut for Linked<'_, S, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Rows<S, T> {
        self.rows
    }
}
