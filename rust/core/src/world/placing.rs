//! Giving inserted Smooth nodes their transforms: the target's in ticks, the picture in frames.
//!
//! A node stays an ordinary child wherever it can. With an identity transform it then rides along
//! with every move that its parent makes in a tick, at once and at no cost. That is what keeps the
//! game the same. In 3D a node that does not sit on its parent is lifted out by `top_level`. In 2D
//! that would lose the draw order, so there it is only the way out from under a singular parent.

use super::resting::Probe;
use super::table::{Id, push_sparingly};
use super::time::Phase;
use super::{Key, Link, Scene, World};
use crate::{Affine, Space, is_usable};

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

#[derive(Clone, Copy, Default, PartialEq)]
enum Written {
    /// The node has never been ours to place, or has been given back.
    #[default]
    Never,
    Unknown,
    OnParent,
    Elsewhere,
}

#[derive(Default)]
pub struct Placement<Transform> {
    /// The last write.
    local: Transform,
    queued_in: u64,
    written: Written,
    /// Whether it was we who made the node `top_level`.
    pub is_lifted: bool,
    /// Whether the next write is to be repeated, as a script may be about to undo it.
    pub is_provisional: bool,
    /// While the scene tells of the node's moves: whether that is to be undone.
    pub watch: Option<bool>,
}

impl<Transform> Placement<Transform> {
    /// Whether there is nothing of ours about the node that would have to be undone.
    #[inline]
    pub fn is_given_back(&self) -> bool {
        self.written == Written::Never && self.watch.is_none()
    }

    /// Has the node written again, even if nothing seems to have changed.
    pub fn forget(&mut self) {
        if self.written != Written::Never {
            self.written = Written::Unknown;
        }
    }
}

/// Where a node is to be.
struct Place<S: Space> {
    written: Written,
    local: S::Affine,
    is_lifted: bool,
}

impl<S: Space> Place<S> {
    fn on_parent(written: Written) -> Self {
        Self { written, local: S::Affine::IDENTITY, is_lifted: false }
    }
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Puts the nodes on their targets. Unless `all`, only those that do not ride along by
    /// themselves. Then make the writes.
    pub fn enqueue_seats(&mut self, all: bool) {
        self.relink();
        self.pass = self.next_stamp();
        for index in 0..self.awake.len() {
            let id = self.awake[index];
            let Some(entry) = self.table.get(id).filter(|it| it.is_inserted) else { continue };
            let follower = entry.follower();
            if follower.settings.sits_in_ticks()
                && (all || follower.placement.written != Written::OnParent)
            {
                if entry.is_steady { self.unplaced.push(id) } else { self.enqueue(id) }
            }
        }
    }

    /// Puts one node on its target, if this is a tick. Then make the writes.
    pub fn seat(&mut self, key: Key) {
        self.relink();
        self.follower_id(key).into_iter().for_each(|id| self.enqueue_seat(id));
    }

    pub(super) fn enqueue_seat(&mut self, id: Id) {
        if self.time.phase == Phase::Tick {
            self.pass = self.next_stamp();
            self.enqueue(id);
        }
    }

    /// Whether the node has to be told to sit on its target while a tick goes on.
    pub fn needs_seating(&self, key: Key) -> bool {
        let settings = self.settings(key);
        settings.sits_in_ticks()
            && (settings.displaces() || self.named(key, Link::Target).is_some())
    }

    /// Has a Smooth node placed, after those whose writes move its parent or its target.
    #[inline]
    pub(super) fn enqueue(&mut self, id: Id) {
        let pass = self.pass;
        let follower = self.table[id].follower_mut();
        let has_no_place = follower.settings.in_place && follower.placement.is_given_back();
        if has_no_place || std::mem::replace(&mut follower.placement.queued_in, pass) == pass {
            return;
        }
        if self.is_independent_write(id) {
            push_sparingly(&mut self.unplaced, id);
        } else {
            self.enqueue_with_dependencies(id);
        }
    }

    #[inline(never)]
    fn enqueue_with_dependencies(&mut self, id: Id) {
        let pass = self.pass;
        let mut stack = std::mem::take(&mut self.stack);
        stack.push(id);
        while let Some(&top) = stack.last() {
            let in_space =
                self.table.outward(top).skip(1).find(|it| self.table[*it].follower.is_some());
            let is_unqueued = |id: &Id| {
                let follower = self.table.get(*id).and_then(|entry| entry.follower.as_ref());
                follower.is_some_and(|follower| follower.placement.queued_in != pass)
            };
            match [self.table[top].follower().above, in_space]
                .into_iter()
                .flatten()
                .find(is_unqueued)
            {
                Some(first) => {
                    self.table[first].follower_mut().placement.queued_in = pass;
                    stack.push(first);
                }
                None => {
                    if !self.is_independent_write(top) {
                        self.revisit(top);
                    }
                    self.unplaced.extend(stack.pop());
                }
            }
        }
        self.stack = stack;
    }

    #[inline]
    pub(super) fn is_independent_write(&self, id: Id) -> bool {
        self.table.outer(id).is_none() && self.table[id].follower().above.is_none()
    }

    /// An empty list with room for [`Self::next_writes`].
    pub fn take_batch(&mut self) -> Vec<Write<S, T>> {
        std::mem::take(&mut self.batch)
    }

    pub fn return_batch(&mut self, batch: Vec<Write<S, T>>) {
        self.batch = batch;
    }

    /// Fills `batch` with the next writes, which have to be made before this is called again.
    /// Returns whether there are any.
    pub fn next_writes(&mut self, batch: &mut Vec<Write<S, T>>) -> bool {
        // A script that ran during the last writes may have changed anything.
        self.relink();
        while let Some(&id) = self.unplaced.get(self.placed) {
            if let Some(entry) = self.table.get(id).filter(|entry| entry.node.is_some()) {
                let can_join = entry.is_steady || self.is_independent_write(id);
                if batch.len() == BATCH || !(batch.is_empty() || can_join) {
                    return true;
                }
                self.prefetch_unplaced();
                if let Some(write) = self.plan_write(id) {
                    batch.push(write);
                }
            }
            self.placed += 1;
        }
        self.unplaced.clear();
        self.placed = 0;
        !batch.is_empty()
    }

    #[inline(always)]
    fn plan_write(&mut self, id: Id) -> Option<Write<S, T>> {
        let follower = self.table[id].follower();
        let is_seated = self.time.phase == Phase::Tick
            && follower.settings.sits_in_ticks()
            && !(self.time.is_paused && follower.is_paused);
        let Some(place) = self.place(id, is_seated) else {
            self.revisit(id);
            return None;
        };

        let entry = &mut self.table[id];
        let (node, placement) = (entry.node.as_ref()?, &mut entry.follower.as_mut()?.placement);
        let local = T::pack(&place.local);
        let is_unchanged = (placement.written, placement.is_lifted)
            == (place.written, place.is_lifted)
            && (place.written != Written::Elsewhere || placement.local == local);
        if entry.is_awake && placement.watch.take() == Some(true) {
            self.scene.unwatch(node);
        }
        let top_level = (place.is_lifted != placement.is_lifted).then_some(place.is_lifted);
        let write = (!is_unchanged).then(|| Write { node: node.clone(), top_level, local });
        (placement.written, placement.is_lifted) = (place.written, place.is_lifted);
        placement.local = local;
        if write.is_some() {
            // It must not fall asleep away from its picture.
            entry.is_settled &= !is_seated;
            self.written_late.iter_mut().for_each(|late| late.push(id));
        }
        if std::mem::take(&mut placement.is_provisional) {
            placement.forget();
            self.revisit(id);
        }
        write
    }

    /// `None` while the node has no picture.
    #[inline(always)]
    fn place(&mut self, id: Id, is_seated: bool) -> Option<Place<S>> {
        let (entry, follower) = (&self.table[id], self.table[id].follower());
        let rides = follower.is_carried && follower.settings.sits_in_ticks();
        let was_lifted = follower.placement.is_lifted;
        let wants_parent = !entry.is_inserted || rides || T::RENDERER_NESTS;
        // The engine cannot set a node down under a singular parent.
        let stays_lifted = was_lifted && wants_parent && self.has_singular_parent(id);
        if !entry.is_inserted && !stays_lifted {
            return Some(Place::on_parent(Written::Never));
        }
        if is_seated && rides && !follower.settings.displaces() && !stays_lifted {
            return Some(Place::on_parent(Written::OnParent));
        }
        let seat = if is_seated { self.seat_of(id) } else { None };
        let global = seat.or_else(|| entry.has_picture().then_some(*entry.motion().picture()))?;
        let at = |local, is_lifted| Place { written: Written::Elsewhere, local, is_lifted };
        let Some(parent) = entry.parent() else { return Some(at(global, was_lifted)) };
        if !wants_parent {
            return Some(at(global, true));
        }

        let anchor = self.scene.transform(parent, true)?;
        if self.time.phase == Phase::Frame && entry.is_awake && !entry.is_revisited {
            push_sparingly(&mut self.anchors, Probe::new(id, parent.clone(), true, anchor));
        }
        let anchor = T::unpack(&anchor);
        if global == anchor && !stays_lifted {
            return Some(Place::on_parent(Written::OnParent));
        }
        Some(global.relative_to(&anchor).map_or(at(global, true), |local| at(local, false)))
    }

    #[cold]
    fn has_singular_parent(&self, id: Id) -> bool {
        let is_singular =
            |parent| self.scene.global(parent).is_none_or(|it| it.try_inverse().is_none());
        self.table[id].parent().is_some_and(is_singular)
    }

    /// Where a node sits on its target, which by now has been placed itself.
    #[inline]
    fn seat_of(&self, id: Id) -> Option<S::Affine> {
        let follower = self.table[id].follower();
        let target = self.scene.global(follower.target_node.as_ref()?).filter(is_usable)?;
        Some(follower.settings.sit_on(&target))
    }
}
