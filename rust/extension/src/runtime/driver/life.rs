//! What happens to a node: entering and leaving the tree, pausing, being shown.

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use smooth_core::Affine;
use smooth_core::follow::Cut;

use super::effects::quietly;
use super::kin::Reach;
use super::{Driven, Driver, Key, Link, Seat, lock};
use crate::engine::{find_in_tree, parent_of};
use crate::runtime::driver::raw::Handle;
use crate::runtime::heartbeat;

pub fn enter<D: Driven>(key: Key, mut node: Gd<D::Node>) {
    heartbeat::start();
    heartbeat::precede_physics::<D>();
    let parent = parent_of::<D>(&node);
    let paused = !node.upcast_ref::<Node>().can_process();

    let mut driver = lock::<D>();
    driver.unseat(key);
    let came_straight_back = driver.slots[key].left_at == Some(driver.beats);
    let id = node.instance_id();
    driver.slots[key].seat =
        Some(Seat { id, node: Handle::new(&node), parent: parent.as_ref().map(Handle::new) });
    driver.inside.insert(id, key);
    driver.arrivals += 1;
    driver.order.add(key);

    let lifted = driver.slots[key].lifted;
    let full = driver.full(key);
    let manual = full.follower.settings().manual;
    // The target's pose means nothing yet: it is about to be placed, or halfway through a
    // reparenting. The next look decides.
    if came_straight_back && !manual {
        full.follower.cut(Cut::Doubt, None);
    } else if !manual {
        full.follower.restart();
    }
    full.follower.set_paused(paused);
    full.links.invalidate();
    full.links.is_adopted = false;
    full.written = None;
    let rides_along =
        full.follower.is_fresh() && full.named[Link::Target as usize].is_none() && !manual;
    drop(driver);

    opt_out_of_interpolation(node.clone().upcast());
    // Until its first write the node sits on its parent, so that `_ready` finds it in place.
    if rides_along && !lifted && parent.is_some() && node.is_instance_valid() {
        D::set_local(&mut node, D::Affine::IDENTITY);
    }
}

/// Keeps the engine from blending the node and its children a second time.
pub fn opt_out_of_interpolation(mut node: Gd<Node>) {
    quietly(|| node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF));
}

pub fn exit<D: Driven>(key: Key) {
    lock::<D>().unseat(key);
}

pub fn children_changed<D: Driven>(key: Key) {
    lock::<D>().find_visual(key);
}

impl<D: Driven> Driver<D> {
    pub(super) fn find_visual(&mut self, key: Key) {
        let node = self.slots[key]
            .seat
            .filter(|_| D::IS_3D)
            .and_then(|seat| find_in_tree::<Node>(seat.id));
        let child =
            node.filter(|node| node.get_child_count() > 0).and_then(|node| node.get_child(0));
        let visual =
            child.filter(|child| child.is_inside_tree()).and_then(|child| child.try_cast().ok());
        self.plain.set_visual(key, visual.as_ref().map(Handle::new));
    }

    pub(super) fn unseat(&mut self, key: Key) {
        let slot = &mut self.slots[key];
        if let Some(seat) = slot.seat.take() {
            slot.left_at = Some(self.beats);
            self.inside.remove(&seat.id);
            self.arrivals += 1;
            self.plain.unseat(key);
        }
        self.snapped.remove(&key);
    }
}

pub fn pause<D: Driven>(key: Key, paused: bool) {
    let mut driver = lock::<D>();
    if driver.slots[key].seat.is_some() {
        driver.full(key).follower.set_paused(paused);
    }
}

/// The node has become visible, perhaps far from where it was hidden.
pub fn shown<D: Driven>(key: Key) {
    let mut driver = lock::<D>();
    if driver.slots[key].seat.is_some() {
        driver.full(key).follower.cut(Cut::Doubt, None);
        driver.relay(key);
    }
}

/// Has the node looked at afresh, after a change that a plain node would not notice.
pub fn promote<D: Driven>(key: Key) {
    let mut driver = lock::<D>();
    if driver.slots[key].seat.is_some() {
        driver.full(key).written = None;
    }
}

/// While a body is played back its transform is smooth already, and its followers take it as it is.
pub fn set_played_back<D: Driven>(body: InstanceId, on: bool) {
    let mut driver = lock::<D>();
    let changed =
        if on { driver.played_back.insert(body) } else { driver.played_back.remove(&body) };
    if let Some(body) = find_in_tree::<Node>(body).filter(|_| changed) {
        for key in driver.kin(body, Reach::Everything).followers {
            driver.full(key).links.invalidate();
        }
    }
}
