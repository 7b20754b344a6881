//! All SmoothSync nodes of one dimension that are inside the tree.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use smooth_core::net::packet::Address;
use smooth_core::{Dim2, Dim3};

use super::news::News;
use super::playback::ClockCache;
use super::stream::SharedStream;
use super::sync_node::SyncNode;
use super::time::Tick;
use super::timeline::Sender;
use super::{find, lock};
use crate::engine::Dimension;
use crate::engine::body::Physics;
use crate::engine::raw::prefetch;

/// How many members ahead the frame's loop prefetches, and how much of each it reads.
const LOOK_AHEAD: usize = 4;
const HOT_MEMBER_BYTES: usize = 192;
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

type Index<Key, D> = RefCell<HashMap<Key, Rc<SyncNode<D>>>>;

pub struct Registry<D: Dimension> {
    /// In the order of joining. One that has left stays until the next sweep.
    members: RefCell<Vec<Rc<SyncNode<D>>>>,
    needs_sweep: Cell<bool>,
    by_node: Index<InstanceId, D>,
    /// The replicating node at each address of each multiplayer API.
    pub by_address: Index<(InstanceId, Address), D>,
    /// The bodies that are being played back.
    pub held: RefCell<HashSet<InstanceId>>,
    /// What the runtime has yet to hear.
    pub news: RefCell<Vec<News<D>>>,
}

impl<D: Dimension> Default for Registry<D> {
    fn default() -> Self {
        let (members, needs_sweep, by_node, by_address, held, news) = Default::default();
        Self { members, needs_sweep, by_node, by_address, held, news }
    }
}

impl<D: Replicated> Registry<D> {
    pub fn join(&self, node: Gd<Node>, body: Gd<D::Node>, stream: SharedStream<D>) {
        let id = node.instance_id();
        let Some(member) = SyncNode::new(node, body, stream).map(Rc::new) else { return };
        self.members.borrow_mut().push(member.clone());
        self.by_node.borrow_mut().insert(id, member.clone());
        member.review();
    }

    pub fn leave(&self, node: InstanceId) {
        let member = self.by_node.borrow_mut().remove(&node);
        if let Some(member) = member {
            self.needs_sweep.set(true);
            member.leave();
        }
    }

    pub fn count(&self) -> usize {
        self.by_node.borrow().len()
    }

    pub fn member(&self, node: InstanceId) -> Option<Rc<SyncNode<D>>> {
        self.by_node.borrow().get(&node).cloned()
    }

    pub fn start_of_tick(&self) {
        self.for_each(SyncNode::start_of_tick);
    }

    pub fn end_of_tick(&self, tick: &Tick) {
        let mut bytes = Vec::new();
        self.for_each(|member| member.end_of_tick(tick, &mut bytes));
    }

    pub fn frame(&self) {
        if self.needs_sweep.take() {
            self.members.borrow_mut().retain(|member| member.is_present());
        }
        let mut clocks = ClockCache::default();
        let mut busy = false;
        let members = self.members.borrow();
        for (index, member) in members.iter().enumerate() {
            // Each lock waits for all earlier loads, so without this every cache miss is paid in full.
            if let Some(later) = members.get(index + 2 * LOOK_AHEAD) {
                prefetch(Rc::as_ptr(later), HOT_MEMBER_BYTES);
            }
            if let Some(soon) = members.get(index + LOOK_AHEAD) {
                prefetch(Arc::as_ptr(&soon.stream), HOT_STREAM_BYTES);
            }
            busy |= member.prepare(&mut clocks);
        }
        drop(members);
        if busy {
            self.for_each(|member| member.apply());
        }
    }

    /// Hands over one entry of a packet. Returns whether its node is of this dimension.
    pub fn deliver(&self, (api, peer): Sender, address: Address, state: &[u8], now: f64) -> bool {
        let member = self.by_address.borrow().get(&(api, address)).cloned();
        member.map(|member| member.deliver(peer, state, now)).is_some()
    }

    /// A peer has connected. If it was known before, its clock has started again.
    pub fn welcome(&self, sender: Sender) {
        self.for_each(|member| member.welcome(sender));
    }

    pub fn clear(&self) {
        self.for_each(|member| member.abandon());
        drop((self.members.take(), self.by_node.take(), self.by_address.take(), self.held.take()));
    }

    /// Visits the present members. A visit may add and remove nodes.
    #[inline]
    fn for_each(&self, mut visit: impl FnMut(&Rc<SyncNode<D>>)) {
        let count = self.members.borrow().len();
        for index in 0..count {
            let member = self.members.borrow().get(index).cloned();
            if let Some(member) = member.filter(|member| member.is_present()) {
                visit(&member);
            }
        }
    }

    fn members_of(&self, body: &Gd<Node>) -> Vec<Rc<SyncNode<D>>> {
        body.get_children()
            .iter_shared()
            .filter_map(|child| self.member(child.instance_id()))
            .collect()
    }
}

/// A body is about to make a cut, warp or portal jump, or just has. `warp` is a warp's move.
pub fn announce_jump<D: Replicated>(body: InstanceId, warp: Option<&D::Affine>) {
    let registry = D::registry();
    if registry.by_node.borrow().is_empty() {
        return;
    }
    for member in find(body).map(|body| registry.members_of(&body)).unwrap_or_default() {
        member.follow_authority();
        let plays = lock(&member.stream).plays();
        match warp {
            Some(by) if plays => member.shift(by),
            _ => lock(&member.stream).recorder.teleport(),
        }
    }
}

/// Everything at or under `root` is about to be moved by `by`, or just has been.
pub fn announce_shift<D: Replicated>(root: &Gd<Node>, by: &D::Affine) {
    let registry = D::registry();
    let under_root = |node: &Gd<Node>| node == root || root.is_ancestor_of(node);
    registry.for_each(|member| {
        let body = member.body_node();
        if under_root(&body) {
            // Crew are moved by their ship, and their local transforms stay as they are.
            let mut above = std::iter::successors(member.parent(), |node| node.get_parent());
            let is_held = |node: Gd<Node>| registry.held.borrow().contains(&node.instance_id());
            let is_body = |node: &Gd<Node>| node.clone().try_cast::<D::Body>().is_ok();
            if !above.any(|node| under_root(&node) && (is_body(&node) || is_held(node))) {
                member.shift(by);
            }
        }
    });
}
