//! Giving inserted Smooth nodes their transforms: the target's in ticks, the picture in frames.
//!
//! A node stays an ordinary child wherever it can. With an identity transform it then rides along
//! with every move that its parent makes in a tick, at once and at no cost. That is what keeps the
//! game the same. In 3D a node that does not sit on its parent is lifted out by `top_level`. In 2D
//! that would lose the draw order, so there it is only the way out from under a singular parent.

use super::linking::Linked;
use super::lists::{push_sparingly, trim};
use super::placement::Place;
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use super::time::Phase;
use crate::{Affine, Matrix, Space, is_usable};

/// How many writes are worked out before they are made: enough to be worth a lock, and few enough
/// for their nodes to stay in the cache.
const BATCH: usize = 32;

/// A change to a Smooth node. Making it may run a script.
pub struct Write<S: Space, T: Scene<S>> {
    pub node: T::Node,
    /// A change of `top_level` that has to come first.
    pub top_level: Option<bool>,
    pub local: T::Transform,
}

#[derive(Default)]
pub struct Placer {
    /// The Smooth nodes that are yet to be placed, each after those that it depends on.
    queue: Vec<Id>,
    /// How many of those have had their turn.
    placed: usize,
    /// A pass queues each node once.
    pass: u64,
    /// Whether this pass puts nodes on their targets although it is no tick.
    seats: bool,
    /// The nodes that were written after the engine last told nodes of their parents' moves. `None`
    /// until it has done so in this frame.
    written_late: Option<Vec<Id>>,
}

impl Placer {
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn begin_pass(&mut self) {
        (self.pass, self.seats) = (self.pass + 1, false);
    }

    /// The engine will not tell any node of a move again before it draws.
    pub fn begin_late_writes(&mut self) {
        self.written_late = Some(Vec::new());
    }

    pub fn take_late_writes(&mut self) -> Vec<Id> {
        self.written_late.take().unwrap_or_default()
    }

    /// Puts the nodes on their targets. Unless `all`, only those that do not ride along by
    /// themselves.
    pub fn seat_all<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, all: bool) {
        self.begin_pass();
        for index in 0..rows.schedule.awake(true).len() {
            let id = rows.schedule.awake(true)[index];
            let Some(row) = rows.graph.get(id).filter(|row| row.is_inserted) else { continue };
            let follower = row.follower();
            if follower.settings().sits_in_ticks() && (all || !follower.placement.is_on_parent()) {
                self.enqueue(rows, id);
            }
        }
    }

    pub fn seat_between_ticks<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>) {
        self.seat_all(rows, true);
        self.seats = true;
    }

    /// Puts one node on its target, if this is a tick.
    pub fn seat<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, id: Id) {
        if rows.time.phase() == Phase::Tick {
            self.begin_pass();
            self.enqueue(rows, id);
        }
    }

    /// Has a Smooth node placed, after those whose writes move its parent or its target.
    #[inline(always)]
    pub fn enqueue<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let row = &mut rows.graph[id];
        let (is_inserted, placement) = (row.is_inserted, &mut row.follower_mut().placement);
        if (!is_inserted && placement.is_given_back()) || !placement.queue(self.pass) {
            return;
        }
        if is_independent(rows, id) {
            push_sparingly(&mut self.queue, id);
        } else {
            self.enqueue_with_dependencies(rows, id);
        }
    }

    /// With a stack of our own: a chain of followers can be thousands long.
    #[inline(never)]
    fn enqueue_with_dependencies<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let (mut top, mut waiting) = (Some(id), Vec::new());
        while let Some(id) = top {
            let graph = &mut rows.graph;
            let in_space = graph.outward(id).skip(1).find(|it| graph[*it].is_follower());
            let first = [graph[id].follower().above, in_space].into_iter().flatten().find(|it| {
                graph.get(*it).is_some() && graph[*it].follower_mut().placement.queue(self.pass)
            });
            if first.is_some() {
                waiting.push(id);
            } else {
                if !is_independent(rows, id) {
                    rows.revisit(id);
                }
                self.queue.push(id);
            }
            top = first.or_else(|| waiting.pop());
        }
    }

    /// Fills `batch` with the next writes, which have to be made before this is called again.
    /// Returns whether there are any.
    pub fn next_writes<S: Space, T: Scene<S>>(
        &mut self,
        rows: &mut Linked<S, T>,
        batch: &mut Vec<Write<S, T>>,
    ) -> bool {
        while let Some(&id) = self.queue.get(self.placed) {
            if rows.graph.is_present(id) {
                if batch.len() == BATCH || !(batch.is_empty() || is_independent(rows, id)) {
                    return true;
                }
                self.plan_write(rows, id, batch);
            }
            self.placed += 1;
        }
        self.queue.clear();
        self.placed = 0;
        !batch.is_empty()
    }

    #[inline(always)]
    fn plan_write<S: Space, T: Scene<S>>(
        &mut self,
        rows: &mut Rows<S, T>,
        id: Id,
        batch: &mut Vec<Write<S, T>>,
    ) {
        let scope = &rows.graph[id].follower().scope;
        let is_seated = (self.seats || rows.time.phase() == Phase::Tick)
            && scope.settings().sits_in_ticks()
            && !(rows.time.is_paused() && scope.is_paused);
        let Some(place) = place(rows, id, is_seated) else { return rows.revisit(id) };
        let row = &mut rows.graph[id];
        let (Some(node), Some(follower)) = (&row.node, &mut row.follower) else { return };
        let placement = &mut follower.placement;
        if placement.is_watched() && rows.schedule.is_awake(id) && placement.unwatch() {
            rows.events.watches.push((T::key(node), false));
        }
        let write = placement.move_to(place, T::pack(&S::Affine::IDENTITY));
        if let Some((top_level, local)) = write {
            batch.push(Write { node: node.clone(), top_level, local });
        }
        if placement.take_doubt() {
            rows.revisit(id);
        }
        if write.is_some() {
            self.written_late.iter_mut().for_each(|late| late.push(id));
            if is_seated && !rows.only_rides(id) {
                // It must not fall asleep away from its picture.
                rows.schedule.set_settled(id, false);
            }
        }
    }

    /// Gives back the memory that a crowd has left, when this many Smooth nodes are awake.
    pub fn trim(&mut self, awake: usize) {
        trim(&mut self.queue, awake);
    }
}

/// Whether no other write can move a Smooth node's parent or its target.
#[inline(always)]
fn is_independent<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    rows.graph.outer(id).is_none() && rows.graph[id].follower().above.is_none()
}

/// `None` while the node has no picture.
#[inline(always)]
fn place<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    is_seated: bool,
) -> Option<Place<T::Transform>> {
    let (row, follower) = (&rows.graph[id], rows.graph[id].follower());
    let (settings, was_lifted) = (follower.settings(), follower.placement.is_lifted());
    let rides = follower.is_carried && settings.sits_in_ticks();
    let wants_parent = !row.is_inserted || rides || T::RENDERER_NESTS;
    // The engine cannot set a node down under a singular parent.
    let stays_lifted = was_lifted && wants_parent && has_singular_parent(rows, id);
    if !stays_lifted {
        if !row.is_inserted {
            return Some(Place::GivenBack);
        } else if (is_seated && rides && !settings.displaces()) || rows.only_rides(id) {
            return Some(Place::OnParent);
        }
    }
    // The target has by now been placed itself.
    let target = follower.target_node.as_ref().filter(|_| is_seated);
    let seat = target.and_then(|it| rows.scene.global(it)).filter(is_usable);
    let global = seat.map(|target| settings.sit_on(&target)).or_else(|| {
        let motion = rows.schedule.motion(id);
        motion.has_picture.then_some(*motion.picture())
    })?;
    let lifted = || Place::Lifted(T::pack(&global));
    let parent = match row.parent() {
        Some(parent) if wants_parent => parent,
        None if !was_lifted => return Some(Place::Within(T::pack(&global))),
        _ => return Some(lifted()),
    };

    let anchor = rows.scene.transform(parent, true)?;
    // A parent that is read live is watched already.
    if rows.time.phase() == Phase::Frame && !(follower.is_carried && row.reads_live()) {
        rows.schedule.anchor(id, parent, anchor);
    }
    let anchor = T::unpack(&anchor);
    if global == anchor && !stays_lifted {
        return Some(Place::OnParent);
    }
    let history = &rows.schedule.motion(id).history;
    if history.is_rigid() && anchor == *history.seen() {
        // The inverse of a rotation is known without dividing.
        let back = anchor.basis().transpose();
        let origin = back.apply(global.origin() - anchor.origin());
        return Some(Place::Within(T::pack(&S::Affine::new(back * global.basis(), origin))));
    }
    Some(global.relative_to(&anchor).map_or_else(lifted, |local| Place::Within(T::pack(&local))))
}

#[cold]
fn has_singular_parent<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    let is_singular =
        |parent| rows.scene.global(parent).is_none_or(|it| it.try_inverse().is_none());
    rows.graph[id].parent().is_some_and(is_singular)
}
