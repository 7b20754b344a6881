//! All SmoothSync nodes of one dimension that are inside the tree, and the loops over them.
//!
//! A node that leaves is kept until the next tick or frame, so that reparenting, which is leaving
//! and entering again, loses nothing. A visit to a node may add and remove any others.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use smooth_core::net::Snapshot;
use smooth_core::{Dim2, Dim3};

use super::news::News;
use super::playback::Readings;
use super::sending::Ticking;
use super::stream::{SharedStream, Stream};
use super::sync_node::SyncNode;
use super::time::{self, Tick};
use crate::engine::Dimension;
use crate::engine::body::Physics;
use crate::engine::raw::prefetch;

/// How many nodes ahead a loop prefetches, and how much of each.
const LOOK_AHEAD: usize = 4;
const HOT_NODE_BYTES: usize = 192;
const HOT_STREAM_BYTES: usize = 640;

pub trait Replicated: Physics {
    /// For the main thread only.
    fn registry() -> Rc<Registry<Self>>;
}

macro_rules! impl_replicated {
    ($space:ty) => {
        impl Replicated for $space {
            fn registry() -> Rc<Registry<Self>> {
                thread_local!(static REGISTRY: Rc<Registry<$space>> = Rc::default());
                REGISTRY.with(Rc::clone)
            }
        }
    };
}
impl_replicated!(Dim2);
impl_replicated!(Dim3);

type Nodes<D> = Vec<Rc<SyncNode<D>>>;
type Index<T> = RefCell<HashMap<InstanceId, T>>;

#[derive(Default)]
pub struct Registry<D: Dimension> {
    /// In the order of their ids on the wire, which makes those short.
    nodes: RefCell<Nodes<D>>,
    pub needs_tidying: Cell<bool>,
    by_node: Index<Rc<SyncNode<D>>>,
    by_body: Index<Nodes<D>>,
    /// Those that have left the tree since the last sweep.
    absent: Index<Rc<SyncNode<D>>>,
    /// The bodies that are being played back.
    pub played: RefCell<HashSet<InstanceId>>,
    /// Snapshots of predicted bodies, whose signals wait until the whole packet has been read.
    pub arrivals: RefCell<Vec<(InstanceId, Snapshot<D>)>>,
    /// The predicted bodies that have had an answer since the last tick.
    pub answered: RefCell<BTreeSet<InstanceId>>,
    /// What the runtime has yet to hear.
    pub news: RefCell<Vec<News<D>>>,
}

impl<D: Replicated> Registry<D> {
    pub fn enter(&self, node: &Gd<Node>, body: &Gd<D::Node>, stream: &SharedStream<D>) {
        let id = node.instance_id();
        if self.absent.borrow().get(&id).is_some_and(|old| old.body.id() != body.instance_id()) {
            self.give_up_on(id);
        }
        let returned = self.absent.borrow_mut().remove(&id);
        let sync = returned.or_else(|| {
            let new = SyncNode::new(node, body, stream.clone())?;
            self.nodes.borrow_mut().push(new.clone());
            Some(new)
        });
        let Some(sync) = sync else { return };
        self.by_node.borrow_mut().insert(id, sync.clone());
        self.by_body.borrow_mut().entry(sync.body.id()).or_default().push(sync.clone());
        sync.enter();
    }

    pub fn leave(&self, node: InstanceId) {
        let Some(sync) = self.by_node.borrow_mut().remove(&node) else { return };
        let mut others = self.on_body(sync.body.id());
        others.retain(|other| !Rc::ptr_eq(other, &sync));
        match others.is_empty() {
            true => self.by_body.borrow_mut().remove(&sync.body.id()),
            false => self.by_body.borrow_mut().insert(sync.body.id(), others),
        };
        self.absent.borrow_mut().insert(node, sync.clone());
        sync.leave();
    }

    /// Stops waiting for a node that has left to come back.
    pub fn give_up_on(&self, node: InstanceId) {
        let absent = self.absent.borrow_mut().remove(&node);
        if let Some(sync) = absent {
            self.needs_tidying.set(true);
            sync.finish();
        }
    }

    pub fn sweep(&self) {
        let absent: Vec<_> = self.absent.borrow().keys().copied().collect();
        absent.into_iter().for_each(|node| self.give_up_on(node));
        if self.needs_tidying.take() {
            let (mut present, _gone): (Nodes<D>, _) =
                self.nodes.take().into_iter().partition(|sync| !sync.is_finished());
            present.sort_by_key(|sync| sync.sending.id());
            self.nodes.replace(present);
        }
    }

    pub fn count(&self) -> usize {
        self.by_node.borrow().len()
    }

    pub fn get(&self, node: InstanceId) -> Option<Rc<SyncNode<D>>> {
        self.by_node.borrow().get(&node).cloned()
    }

    pub fn on_body(&self, body: InstanceId) -> Nodes<D> {
        self.by_body.borrow().get(&body).cloned().unwrap_or_default()
    }

    pub fn start_of_tick(&self) {
        if !self.played.borrow().is_empty() {
            let tick = Tick::current();
            let since_frame = (tick.time - time::last_drawn()).max(0.0);
            self.for_each(|sync| sync.start_of_tick(since_frame, tick.rate.recip()));
        }
        let answered = self.answered.take();
        answered.into_iter().filter_map(|node| self.get(node)).for_each(|sync| sync.reconcile());
    }

    pub fn end_of_tick(&self, tick: Tick) {
        let mut ticking = Ticking::new(tick);
        let mut index = 0;
        self.for_each(|sync| {
            self.prefetch_for_tick(index);
            index += 1;
            sync.end_of_tick(&mut ticking);
        });
    }

    /// A crowd's state does not stay in the cache from one tick to the next.
    #[inline]
    fn prefetch_for_tick(&self, index: usize) {
        let nodes = self.nodes.borrow();
        if let Some(later) = nodes.get(index + 2 * LOOK_AHEAD) {
            prefetch(Rc::as_ptr(later), offset_of!(SyncNode<D>, receiving));
        }
        if let Some(soon) = nodes.get(index + LOOK_AHEAD).filter(|soon| !soon.playback.is_playing())
        {
            let (stream, sending) = (Arc::as_ptr(&soon.stream), offset_of!(Stream<D>, send_rate));
            prefetch(stream, offset_of!(Stream<D>, track));
            prefetch(
                stream.wrapping_byte_add(sending),
                offset_of!(Stream<D>, max_extrapolation) - sending,
            );
        }
    }

    pub fn frame(&self) {
        let (mut readings, mut busy) = (Readings::default(), false);
        let nodes = self.nodes.borrow();
        for (index, sync) in nodes.iter().enumerate() {
            // Each lock waits for all earlier loads, so without this every cache miss is paid in full.
            if let Some(later) = nodes.get(index + 2 * LOOK_AHEAD) {
                prefetch(Rc::as_ptr(later), HOT_NODE_BYTES);
            }
            if let Some(soon) = nodes.get(index + LOOK_AHEAD).filter(|soon| soon.may_play()) {
                prefetch(Arc::as_ptr(&soon.stream), HOT_STREAM_BYTES);
            }
            busy |= sync.may_play() && sync.prepare(&mut readings);
        }
        drop(nodes);
        if busy {
            let mut unfinished = Vec::new();
            self.for_each(|sync| {
                if !sync.apply() {
                    unfinished.push(sync.clone());
                }
            });
            unfinished.iter().for_each(|sync| sync.apply_relative());
            unfinished.iter().for_each(|sync| sync.apply_values());
        }
    }

    pub fn emit_arrivals(&self) {
        for (node, snapshot) in self.arrivals.take() {
            self.get(node).inspect(|sync| sync.emit_arrival(&snapshot));
        }
    }

    pub fn clear(&self) {
        self.for_each(|sync| sync.abandon());
        drop((self.nodes.take(), self.by_node.take(), self.by_body.take(), self.absent.take()));
        drop((self.played.take(), self.arrivals.take()));
    }

    /// Visits the nodes that are in the tree.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Rc<SyncNode<D>>)) {
        let count = self.nodes.borrow().len();
        for index in 0..count {
            let sync = self.nodes.borrow().get(index).cloned();
            if let Some(sync) = sync.filter(|sync| sync.is_present()) {
                visit(&sync);
            }
        }
    }
}
