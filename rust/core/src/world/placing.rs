//! Giving inserted Smooth nodes their transforms: the target's in ticks, the picture in frames.
//!
//! A node stays an ordinary child wherever it can. With an identity transform it then rides along
//! with every move that its parent makes in a tick, at once and at no cost. That is what keeps the
//! game the same. In 3D a node that does not sit on its parent is lifted out by `top_level`. In 2D
//! that would lose the draw order, so there it is only the way out from under a singular parent.

use super::entry::Source;
use super::table::Id;
use super::time::Phase;
use super::{Key, Link, Scene, World};
use crate::{Affine, Space, is_usable};

/// How many writes are worked out before they are made: enough to be worth a lock, and few enough
/// for their nodes to stay in the cache.
const BATCH: usize = 32;

/// A change to a Smooth node. Making it may run a script.
pub struct Write<S: Space, N> {
    pub node: N,
    /// A change of `top_level` that has to come first.
    pub top_level: Option<bool>,
    pub local: S::Affine,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Written<S: Space> {
    /// The node has never been ours to place, or has been given back.
    #[default]
    Never,
    Unknown,
    OnParent,
    /// The global transform, and the parent's that it was made local to.
    At(S::Affine, Option<S::Affine>),
}

/// The parent that a steady node was placed within, and where that was.
pub struct Anchor<S: Space, N> {
    global: S::Affine,
    pub parent: N,
    pub id: Id,
}

#[derive(Default)]
pub struct Placement<S: Space> {
    written: Written<S>,
    /// Whether it was we who made the node `top_level`.
    pub is_lifted: bool,
    /// The stamp at its last write.
    pub written_in: u64,
    /// Whether the next write is to be repeated, as a script may be about to undo it.
    pub is_provisional: bool,
    queued_in: u64,
}

impl<S: Space> Placement<S> {
    /// Has the node written again, even if nothing seems to have changed.
    pub fn forget(&mut self) {
        if self.written != Written::Never {
            self.written = Written::Unknown;
        }
    }
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Puts the nodes on their targets. Unless `all`, only those that do not ride along by
    /// themselves. Then make the writes.
    pub fn enqueue_seats(&mut self, all: bool) {
        self.relink();
        self.pass = self.next_stamp();
        for index in 0..self.awake.len() {
            self.prefetch_awake(index);
            let id = self.awake[index];
            let follower = self.table.get(id).and_then(|entry| entry.follower.as_ref());
            if follower.is_some_and(|it| {
                it.settings.sits_in_ticks()
                    && (all || !matches!(it.placement.written, Written::OnParent))
            }) {
                self.enqueue(id);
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
        let has_no_place = follower.settings.in_place
            && matches!(follower.placement.written, Written::Never)
            && !follower.is_watched;
        if has_no_place || std::mem::replace(&mut follower.placement.queued_in, pass) == pass {
            return;
        }
        if self.is_independent_write(id) {
            return self.unplaced.push_back(id);
        }
        let mut stack = vec![id];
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
                None => self.unplaced.extend(stack.pop()),
            }
        }
    }

    /// Has the steady nodes placed again whose parents have moved.
    pub(super) fn enqueue_displaced_anchors(&mut self) {
        for index in 0..self.anchors.len() {
            self.prefetch_anchors(index);
            let Anchor { global, parent, id } = &self.anchors[index];
            // Any other has been linked anew, and that parent may have left the tree.
            let is_steady = self.table.get(*id).is_some_and(|entry| entry.is_steady);
            if is_steady && self.scene.global(parent) != Some(*global) {
                let id = *id;
                self.wake(id);
                self.enqueue(id);
            }
        }
    }

    #[inline]
    pub(super) fn is_independent_write(&self, id: Id) -> bool {
        self.table.outer(id).is_none() && self.table[id].follower().above.is_none()
    }

    /// An empty list with room for [`Self::next_writes`].
    pub fn take_batch(&mut self) -> Vec<Write<S, T::Node>> {
        std::mem::take(&mut self.batch)
    }

    pub fn return_batch(&mut self, batch: Vec<Write<S, T::Node>>) {
        self.batch = batch;
    }

    /// Fills `batch` with the next writes, which have to be made before this is called again.
    /// Returns whether there are any.
    pub fn next_writes(&mut self, batch: &mut Vec<Write<S, T::Node>>) -> bool {
        // A script that ran during the last writes may have changed anything.
        self.relink();
        while let Some(&id) = self.unplaced.front() {
            if self.table.get(id).is_some() {
                if batch.len() == BATCH || (!batch.is_empty() && !self.is_independent_write(id)) {
                    break;
                }
                self.prefetch_unplaced();
                batch.extend(self.plan_write(id));
            }
            self.unplaced.pop_front();
        }
        !batch.is_empty()
    }

    #[inline]
    fn plan_write(&mut self, id: Id) -> Option<Write<S, T::Node>> {
        let entry = &self.table[id];
        let (node, follower) = (entry.node.as_ref()?, entry.follower.as_deref()?);
        let (settings, was_lifted) = (&follower.settings, follower.placement.is_lifted);
        let rides = follower.follows_parent && settings.sits_in_ticks() && entry.parent.is_some();
        let is_seated = self.time.phase == Phase::Tick
            && settings.sits_in_ticks()
            && !(self.time.is_paused && follower.is_paused);

        // The engine cannot set a node down under a singular parent.
        let is_regular = |parent: &(Key, T::Node)| {
            self.scene.global(&parent.1).is_some_and(|parent| parent.try_inverse().is_some())
        };
        let stays_lifted = was_lifted && !entry.parent.as_deref().is_none_or(is_regular);

        let (written, lifts) = if settings.in_place && !stays_lifted {
            (Written::Never, false)
        } else if is_seated && rides && !settings.displaces() && !stays_lifted {
            (Written::OnParent, false)
        } else {
            let place = if is_seated { self.seat_of(id) } else { None };
            let place = place.or(entry.has_picture.then_some(entry.picture))?;
            match &entry.parent {
                Some(parent) if (rides || T::RENDERER_NESTS) && !stays_lifted => {
                    let global = self.scene.global(&parent.1)?;
                    if entry.is_steady && self.time.phase == Phase::Frame {
                        self.anchors.push(Anchor { global, parent: parent.1.clone(), id });
                    }
                    let is_on_parent = global == place;
                    (
                        if is_on_parent {
                            Written::OnParent
                        } else {
                            Written::At(place, Some(global))
                        },
                        false,
                    )
                }
                _ => (Written::At(place, None), was_lifted || entry.parent.is_some()),
            }
        };
        let is_unchanged = follower.placement.written == written;
        let local = match written {
            _ if is_unchanged => None,
            Written::At(place, None) => Some((place, lifts)),
            Written::At(place, Some(anchor)) => {
                Some(place.relative_to(&anchor).map_or((place, true), |local| (local, false)))
            }
            _ => Some((S::Affine::IDENTITY, false)),
        };
        let write = local.map(|(local, lifts)| Write {
            node: node.clone(),
            top_level: (lifts != was_lifted).then_some(lifts),
            local,
        });

        let entry = &mut self.table[id];
        // It must not fall asleep away from its picture.
        entry.is_settled &= !(is_seated && write.is_some());
        let follower = entry.follower.as_deref_mut()?;
        if follower.is_watched && entry.is_awake {
            follower.is_watched = false;
            entry.node.iter().for_each(|node| self.scene.watch(node, false));
        }
        if let Some(write) = &write {
            let placement = &mut follower.placement;
            (placement.written, placement.written_in) = (written, self.stamp);
            placement.is_lifted = write.top_level.unwrap_or(was_lifted);
        }
        if std::mem::take(&mut follower.placement.is_provisional) {
            follower.placement.forget();
        }
        write
    }

    /// Where a node sits on its target, which by now has been placed itself.
    fn seat_of(&self, id: Id) -> Option<S::Affine> {
        let follower = self.table[id].follower();
        let target = match &self.table[id].source {
            Source::Global(node) => self.scene.global(node),
            _ => self.scene.global(&self.scene.node(follower.target?)?),
        };
        target.filter(is_usable).map(|target| follower.settings.sit_on(&target))
    }
}
