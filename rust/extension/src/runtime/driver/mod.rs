//! One driver for all Smooth nodes of a dimension.
//!
//! A node with default settings that follows its parent is *plain*: it is a row in a few flat
//! arrays, and costs one read a tick and, if it moves, one write a frame. Anything else (a
//! setting, a jump, a pause) promotes it to a *full* node, which has a [`Follower`] of its own,
//! and it is demoted again as soon as it can be.
//!
//! The state is behind a mutex, because nodes are made and configured on any thread. **While it is
//! held, only engine getters may be called.** Whatever can run a user's script (a write, a signal,
//! an error message) is collected, and done after the lock is released.

mod effects;
mod frame;
mod jumps;
mod kin;
mod life;
mod links;
mod plain;
pub mod raw;
mod tick;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use smooth_core::follow::{Follower, Settings};
use smooth_core::{Dim2, Dim3};

use crate::engine::Twin;
use crate::replication::Rostered;
use crate::runtime::driver::raw::Handle;

pub use effects::own_reset_is_under_way;
pub use frame::{FrameTime, anchor, draw, redraw};
pub use jumps::{Call, call, hint_cut, played_back_jump, warp_all};
pub use life::{
    children_changed, enter, exit, opt_out_of_interpolation, pause, promote, set_played_back, shown,
};
pub use links::Link;
pub use tick::{Tick, push_state, sample};

/// A node's row in the driver's arrays, from its construction to its destruction.
pub type Key = usize;

pub trait Driven: Rostered + super::first_callback::PhysicsSpace {
    fn shared() -> &'static Shared<Self>;
}

macro_rules! impl_driven {
    ($($space:ty),*) => {$(
        impl Driven for $space {
            fn shared() -> &'static Shared<Self> {
                static SHARED: LazyLock<Shared<$space>> = LazyLock::new(Shared::default);
                &SHARED
            }
        }
    )*};
}
impl_driven!(Dim2, Dim3);

#[derive(Default)]
pub struct Shared<D: Driven> {
    driver: Mutex<Driver<D>>,
    /// How often the lock was taken: what was read under it holds while this stays the same.
    visits: AtomicU64,
}

fn lock<D: Driven>() -> MutexGuard<'static, Driver<D>> {
    let shared = D::shared();
    let driver = shared.driver.lock().unwrap_or_else(PoisonError::into_inner);
    shared.visits.store(visits::<D>() + 1, Ordering::Relaxed);
    driver
}

#[inline]
fn visits<D: Driven>() -> u64 {
    D::shared().visits.load(Ordering::Relaxed)
}

#[derive(Default)]
struct Driver<D: Driven> {
    slots: Vec<Slot<D>>,
    plain: plain::Rows<D>,
    free: Vec<Key>,
    /// The nodes that are inside the tree.
    inside: HashMap<InstanceId, Key>,
    /// Each node that is named as a `target` or `relative_to`, with the node that names it.
    watchers: BTreeSet<(InstanceId, Key)>,
    played_back: HashSet<InstanceId>,
    order: links::Order,
    /// The 2D nodes that may be drawn with the renderer's pixel snapping.
    snapped: BTreeSet<Key>,
    effects: effects::Effects<D>,
    /// Counts samples and frames, to tell a reparenting from a stay outside the tree.
    beats: u64,
    /// Counts entries into the tree and exits from it.
    arrivals: u64,
    tick: Tick,
    time: FrameTime,
}

#[derive(Default)]
struct Slot<D: Driven> {
    /// Set while the node is inside the tree.
    seat: Option<Seat<D>>,
    full: Option<Box<Full<D>>>,
    /// The beat at which the node last left the tree.
    left_at: Option<u64>,
    /// Whether it was we who made the node `top_level`.
    lifted: bool,
}

/// Dropped on `EXIT_TREE`, which upholds the invariant of its handles.
#[derive(Clone, Copy)]
struct Seat<D: Driven> {
    id: InstanceId,
    node: Handle<D>,
    parent: Option<Handle<D>>,
}

#[derive(Default)]
struct Full<D: Driven> {
    follower: Follower<D>,
    /// What the user named, by [`Link`].
    named: [Option<InstanceId>; 2],
    links: links::Links,
    /// The picture that was last written, and the parent's transform that it was written under.
    written: Option<(D::Affine, Option<D::Affine>)>,
    /// The outer node as it was when this one was last drawn.
    outer: Option<D::Affine>,
    /// Where a manual node's target stands, if its states have nothing to do with that.
    adrift: Option<D::Vector>,
}

impl<D: Driven> Driver<D> {
    /// The node's full state, promoting it if need be.
    fn full(&mut self, key: Key) -> &mut Full<D> {
        let slot = &mut self.slots[key];
        if slot.full.is_none() {
            let mut full = Box::<Full<D>>::default();
            if let Some((span, picture)) = self.plain.take(key) {
                full.follower = Follower::from_span(span, self.time.fraction);
                full.follower.assume_drawn(&picture.to_core());
                full.links = links::Links::of_plain_node();
            }
            slot.full = Some(full);
            if slot.seat.is_some() {
                self.order.add(key);
            }
        }
        slot.full.get_or_insert_default()
    }

    fn peek(&self, key: Key) -> Option<&Full<D>> {
        self.slots[key].full.as_deref()
    }

    /// The state of a full node that is inside the tree.
    fn active(&mut self, key: Key) -> Option<(Seat<D>, &mut Full<D>)> {
        let slot = &mut self.slots[key];
        Some((slot.seat?, slot.full.as_deref_mut()?))
    }

    fn settings(&self, key: Key) -> Settings<D> {
        self.peek(key).map_or_else(Settings::default, |full| *full.follower.settings())
    }

    fn picture(&self, key: Key) -> Option<D::Affine> {
        match self.peek(key) {
            Some(full) => full.follower.picture(),
            None => self.plain.picture(key),
        }
    }
}

/// Reserves a row for a new node.
pub fn allocate<D: Driven>() -> Key {
    let mut driver = lock::<D>();
    driver.free.pop().unwrap_or_else(|| {
        plain::push_gently(&mut driver.slots, Slot::default());
        driver.plain.grow();
        driver.slots.len() - 1
    })
}

pub fn release<D: Driven>(key: Key) {
    let mut driver = lock::<D>();
    driver.unseat(key);
    for id in driver.peek(key).map_or([None; 2], |full| full.named).into_iter().flatten() {
        driver.watchers.remove(&(id, key));
    }
    let outer = driver.peek(key).and_then(|full| full.links.outer);
    driver.order.move_under(key, outer, None);
    driver.plain.take(key);
    driver.slots[key] = Slot::default();
    driver.free.push(key);
}

pub fn settings<D: Driven>(key: Key) -> Settings<D> {
    lock::<D>().settings(key)
}

pub fn configure<D: Driven>(key: Key, change: impl FnOnce(&mut Settings<D>)) {
    let mut driver = lock::<D>();
    let old = driver.settings(key);
    let mut settings = old;
    change(&mut settings);
    if settings != old {
        let full = driver.full(key);
        full.follower.configure(settings);
        if settings.manual != old.manual {
            full.links.invalidate();
            full.adrift = None;
        }
        if settings.pixel_snap && !old.pixel_snap {
            driver.snapped.insert(key);
        }
    }
}

/// The node that the user named.
pub fn named<D: Driven>(key: Key, link: Link) -> Option<InstanceId> {
    lock::<D>().peek(key)?.named[link as usize]
}

pub fn name<D: Driven>(key: Key, link: Link, id: Option<InstanceId>) {
    let mut driver = lock::<D>();
    let old = driver.peek(key).map_or([None; 2], |full| full.named);
    if old[link as usize] == id {
        return;
    }
    let full = driver.full(key);
    full.named[link as usize] = id;
    full.links.invalidate();
    let new = full.named;
    for id in old.into_iter().flatten() {
        driver.watchers.remove(&(id, key));
    }
    driver.watchers.extend(new.into_iter().flatten().map(|id| (id, key)));
}

pub fn velocity<D: Driven>(key: Key) -> D::Vector {
    let driver = lock::<D>();
    match driver.peek(key) {
        _ if driver.slots[key].seat.is_none() => Default::default(),
        Some(full) => full.follower.velocity(driver.tick.length),
        None => driver.plain.velocity(key, driver.tick.length),
    }
}

pub fn is_lifted<D: Driven>(key: Key) -> bool {
    lock::<D>().slots[key].lifted
}

/// What the Smooth node with this id draws.
pub fn picture_of<D: Driven>(id: InstanceId) -> Option<D::Affine> {
    let driver = lock::<D>();
    driver.picture(*driver.inside.get(&id)?)
}

/// Fills `nodes` with those inside the tree, and whether each has `pixel_snap` on: all of them, or
/// just those that may be drawn with pixel snapping.
pub fn list<D: Driven>(all: bool, nodes: &mut Vec<(InstanceId, bool)>) {
    let driver = lock::<D>();
    let entry = |key: Key| Some((driver.slots[key].seat?.id, driver.settings(key).pixel_snap));
    nodes.clear();
    if all {
        nodes.extend((0..driver.slots.len()).filter_map(entry));
    } else {
        nodes.extend(driver.snapped.iter().copied().filter_map(entry));
    }
}

pub struct Census {
    pub nodes: usize,
    pub moving: usize,
}

pub fn census<D: Driven>() -> Census {
    let driver = lock::<D>();
    let awake = |slot: &&Slot<D>| {
        slot.seat.is_some() && slot.full.as_ref().is_some_and(|full| !full.follower.is_settled())
    };
    Census {
        nodes: driver.inside.len(),
        moving: driver.plain.moving() + driver.slots.iter().filter(awake).count(),
    }
}
