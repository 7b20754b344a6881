//! Cuts, warps and portals: from a call on one node to all that follow its body.

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use smooth_core::follow::{Cut, Event, Gate, Report};
use smooth_core::is_usable;
use smooth_core::{Affine, Jump};

use super::effects::{flush, write};
use super::kin::{Kin, Reach};
use super::{Driven, Driver, Key, lock};
use crate::engine::body;
use crate::engine::report;
use crate::engine::{find, find_in_tree, parent_of};
use crate::replication;

#[derive(Clone, Copy)]
pub enum Call<D: Driven> {
    Cut(Cut<D>),
    Warp(D::Affine),
    /// The entry and the exit, neither of them singular.
    Portal(D::Affine, D::Affine),
}

/// Every jump of a body passes through here, whether it was called for or found. No lock is held.
/// The move itself may have been made, or may show only at the second sample from now.
pub fn announce<D: Driven>(body: InstanceId, call: &Call<D>) {
    let warp = if let Call::Warp(by) = call { Some(by) } else { None };
    replication::announce_jump::<D>(body, warp);
    crate::runtime::hear_playback();
}

/// A jump that was called on the Smooth node with this id and key.
pub fn call<D: Driven>(id: InstanceId, key: Key, call: Call<D>) {
    if !crate::engine::on_main_thread() {
        // The body's other followers may belong to other threads.
        return crate::engine::defer(move || {
            if id.lookup_validity() {
                self::call(id, key, call);
            }
        });
    }
    crate::runtime::hear_playback();
    let mut driver = lock::<D>();
    if driver.slots[key].seat.is_none() {
        return driver.call_outside_tree(key, call);
    }
    // The engine sends its reset on pausing too, just before the notification of the pause.
    let is_pausing = || find::<Node>(id).is_some_and(|node| !would_process(node));
    if matches!(call, Call::Cut(Cut::Reset))
        && !driver.full(key).follower.is_paused()
        && is_pausing()
    {
        return;
    }
    driver.full(key);
    driver.link(key);
    let body = driver.body(key);
    let mut kin =
        body.clone().map_or_else(Kin::default, |body| driver.kin(body.upcast(), Reach::Carried));
    kin.followers.insert(key);
    let gate = match (call, &body) {
        (Call::Portal(entry, exit), Some(body)) => {
            Gate::new(&entry, &exit, D::global(body).origin())
                .filter(|gate| can_carry::<D>(body, &gate.by))
        }
        (Call::Portal(entry, exit), None) if driver.settings(key).manual => {
            Gate::new(&entry, &exit, driver.full(key).follower.last_position())
        }
        _ => None,
    };
    let reached = match (call, gate) {
        (Call::Cut(cut), _) => driver.cut(&kin, key, cut),
        (Call::Warp(by), _) => driver.carry(&kin, Jump::Warp(by)),
        (Call::Portal(..), Some(gate)) => driver.carry(&kin, Jump::Portal(gate)),
        (Call::Portal(..), None) => {
            drop(driver);
            let problem = "there is no body that can be moved. Give the node a target with a finite transform, \
                           whose parent has no zero scale.";
            return find(id).iter().for_each(|node| {
                report::error(report::describe(node), "teleport_through", problem)
            });
        }
    };
    drop(driver);

    if let Some(mut body) = body {
        let id = body.instance_id();
        if !matches!(call, Call::Cut(Cut::Reset)) {
            announce(id, &call);
        }
        if let Some(gate) = gate.filter(|_| find_in_tree::<Node>(id).is_some()) {
            let before = D::global(&body);
            body::carry::<D>(&mut body, &gate.by);
            // All but an animatable body show the move at once, which leaves nothing to guess.
            if find_in_tree(id).is_some_and(|body| D::global(&body) != before) {
                lock::<D>().note_landed(&kin);
            }
        }
    }
    show::<D>(reached);
}

/// The body may have jumped: its followers cut if its motion breaks.
pub fn hint_cut<D: Driven>(body: InstanceId) {
    let Some(body) = find_in_tree::<Node>(body) else { return };
    let mut driver = lock::<D>();
    let kin = driver.kin(body, Reach::Carried);
    if let Some(&first) = kin.followers.first() {
        driver.cut(&kin, first, Cut::Reset);
    }
}

/// An origin shift.
pub fn warp_all<D: Driven>(root: InstanceId, by: D::Affine) {
    if !crate::engine::on_main_thread() {
        return crate::engine::defer(move || warp_all::<D>(root, by));
    }
    let Some(root) = find_in_tree::<Node>(root) else { return };
    replication::announce_shift::<D>(&root, &by);
    let mut driver = lock::<D>();
    let kin = driver.kin(root, Reach::Everything);
    let reached = driver.carry(&kin, Jump::Warp(by));
    drop(driver);
    show::<D>(reached);
}

/// A played-back body's picture jumps in this frame. Not for [`warp_all`], which tells its nodes.
pub fn played_back_jump<D: Driven>(body: InstanceId, jump: Jump<D>, report: Report) {
    let place = find_in_tree::<D::Node>(body).map(|body| D::global(&body));
    let mut driver = lock::<D>();
    driver.hand_down(body, place, &Event { jump, report });
}

/// `Node::can_process`, which fails while a change of mode is on its way down the tree.
fn would_process(node: Gd<Node>) -> bool {
    let paused = crate::engine::scene_tree().is_some_and(|tree| tree.is_paused());
    let mut modes = std::iter::successors(Some(node), |node| node.get_parent())
        .map(|node| node.get_process_mode());
    match modes.find(|mode| *mode != ProcessMode::INHERIT) {
        Some(ProcessMode::ALWAYS) => true,
        Some(ProcessMode::DISABLED) => false,
        Some(ProcessMode::WHEN_PAUSED) => paused,
        _ => !paused,
    }
}

fn can_carry<D: Driven>(body: &Gd<D::Node>, by: &D::Affine) -> bool {
    let moved = *by * D::global(body);
    let parent = parent_of::<D>(body).filter(|_| !D::is_top_level(body));
    is_usable(&moved)
        && parent.is_none_or(|parent| moved.relative_to(&D::global(&parent)).is_some())
}

/// Writes the pictures before the call returns.
fn show<D: Driven>(keys: Vec<Key>) {
    for key in keys {
        let mut driver = lock::<D>();
        let pending = driver.plan_write(key);
        // The move may be yet to come, and may well take this node along: write it once more.
        if let Some((_, full)) = driver.active(key) {
            full.written = None;
        }
        drop(driver);
        pending.into_iter().for_each(write);
    }
    flush::<D>();
}

impl<D: Driven> Driver<D> {
    /// Only a manual node has a history out there; any other starts afresh when it enters.
    fn call_outside_tree(&mut self, key: Key, call: Call<D>) {
        if self.settings(key).manual {
            let follower = &mut self.full(key).follower;
            match call {
                Call::Cut(cut) => follower.cut(cut, None),
                Call::Warp(by) => follower.warp(&by, Some(follower.last_sample())),
                Call::Portal(..) => {}
            }
            while follower.next_event().is_some() {}
        }
    }

    /// A manual node that has nothing to do with its target is where its last state is.
    fn live_for_jump(&self, key: Key) -> Option<D::Affine> {
        let (live, full) = (self.live(key), self.peek(key)?);
        let is_unrelated = live.is_none_or(|live| full.adrift == Some(live.origin()));
        if full.follower.settings().manual && is_unrelated {
            Some(full.follower.last_sample())
        } else {
            live
        }
    }

    fn note_landed(&mut self, kin: &Kin) {
        for &key in &kin.followers {
            if let Some((_, full)) = self.active(key) {
                full.follower.note_warps_landed();
            }
        }
    }

    fn prepare(&mut self, kin: &Kin) {
        for &key in kin.followers.iter().chain(&kin.riders) {
            self.full(key);
            self.link(key);
        }
    }

    /// Returns the nodes to write.
    fn cut(&mut self, kin: &Kin, caller: Key, cut: Cut<D>) -> Vec<Key> {
        self.prepare(kin);
        // Each node derives its own destination from how it lies to the caller's target, which is
        // the same before and after the move.
        let origin = self.target_of(caller).map(|target| self.simulated(target));
        let derive = |place: D::Affine| match (cut, origin) {
            (Cut::To(destination), Some(origin)) if place != origin => {
                let shifted = D::Affine::new(
                    place.basis(),
                    place.origin() - origin.origin() + destination.origin(),
                );
                Cut::To(place.relative_to(&origin).map_or(shifted, |local| destination * local))
            }
            _ => cut,
        };
        for &key in &kin.riders {
            if let Some(reference) =
                self.peek(key).and_then(|full| find_in_tree(full.links.reference?))
            {
                let place = self.simulated(reference);
                self.full(key).follower.cut_reference(derive(place), &place);
            }
        }
        for &key in &kin.followers {
            let own = match self.target_of(key) {
                _ if self.is_carried(key, kin) => Cut::Doubt,
                Some(target) if key != caller => derive(self.simulated(target)),
                _ => cut,
            };
            let outer = self.peek(key).and_then(|full| find_in_tree(full.links.outer?));
            let own = match (own, outer) {
                (Cut::To(to), Some(outer)) => {
                    to.relative_to(&self.simulated(outer)).map_or(Cut::Snap, Cut::To)
                }
                _ => own,
            };
            let live = self.live_for_jump(key);
            let follower = &mut self.full(key).follower;
            if cut != Cut::Reset {
                follower.clear_damping();
            }
            follower.cut(own, live);
        }
        self.relay_all(kin)
    }

    /// A warp or a portal. Returns the nodes to write.
    fn carry(&mut self, kin: &Kin, jump: Jump<D>) -> Vec<Key> {
        self.prepare(kin);
        kin.riders.iter().for_each(|key| self.full(*key).follower.warp_reference(&jump.by()));
        for &key in &kin.followers {
            if self.is_carried(key, kin) {
                continue;
            }
            let outer = self.full(key).links.outer;
            if outer.is_some_and(|outer| kin.played_back.contains(&outer)) {
                let event = Event { jump: Jump::Warp(jump.by()), report: Report::New };
                self.full(key).follower.inherit(&event, None);
            } else if let Jump::Portal(gate) = jump {
                let target = self.target_of(key).map(|target| D::global(&target));
                let full = self.full(key);
                let target = target.filter(|target| is_usable(target) && full.adrift.is_none());
                let place = target.map_or(full.follower.last_position(), |target| target.origin());
                full.follower.pass_through(gate, place);
            } else {
                let live = self.live_for_jump(key);
                self.full(key).follower.warp(&jump.by(), live);
            }
        }
        self.relay_all(kin)
    }

    fn relay_all(&mut self, kin: &Kin) -> Vec<Key> {
        let mut reached = Vec::new();
        for &key in &kin.followers {
            reached.push(key);
            reached.extend(self.relay(key));
        }
        reached
    }
}
