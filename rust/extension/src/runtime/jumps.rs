//! Calls that announce a jump, and who else has to hear of one.
//!
//! A call from another thread waits for the main one, as the body's other followers may belong to
//! yet other threads.

use godot::prelude::*;
use smooth_core::history::Cut;
use smooth_core::stages::Gate;
use smooth_core::world::Announcement;
use smooth_core::{Affine, is_usable};

use super::world::{Driven, change, lock, step};
use super::{hear_playback, properties, skeletons};
use crate::engine::{body, defer, find, find_in_tree, on_main_thread, parent_of, report, walk};
use crate::replication;
use crate::sources::scene::{id_of, key_of, would_process};

/// Every transform is usable, and each but a destination has an inverse.
#[derive(Clone, Copy)]
pub enum Call<D: Driven> {
    Cut(Cut<D>),
    Warp(D::Affine),
    /// The entry and the exit.
    Portal(D::Affine, D::Affine),
    /// The move, and the smooth time.
    Correct(D::Affine, f64),
    StartFrom(InstanceId),
    /// These two are for any node, and reach all beneath it.
    CutBranch,
    WarpBranch(D::Affine),
}

/// A call on a node.
pub fn call<D: Driven>(id: InstanceId, call: Call<D>) {
    if !on_main_thread() {
        return defer(move || self::call(id, call));
    }
    hear_playback();
    let key = key_of(id);
    match call {
        Call::Cut(cut) => step::<D, _>(|world| world.cut(key, cut)),
        Call::Warp(by) => step::<D, _>(|world| world.warp(key, &by)),
        Call::Portal(entry, exit) => pass_through::<D>(id, &entry, &exit),
        Call::Correct(by, time) => step::<D, _>(|world| world.correct(key, &by, time)),
        Call::StartFrom(node) => {
            if !step::<D, _>(|world| world.start_from(key, key_of(node))) {
                let problem = "Smooth does not know how that node moves. Pass a Smooth node's target, \
                               or a node beneath a Smooth node or its target.";
                refuse(id, "start_from", problem);
            }
        }
        Call::CutBranch => step::<D, _>(|world| world.cut_branch(key)),
        Call::WarpBranch(by) => {
            if let Some(root) = find_in_tree::<Node>(id) {
                replication::announce_shift::<D>(&root, &by);
                step::<D, _>(|world| world.warp_all(key, &by));
            }
        }
    }
}

/// The engine's `reset_physics_interpolation()` has reached a Smooth node.
pub fn engine_reset<D: Driven>(node: Gd<Node>) {
    let id = node.instance_id();
    if !on_main_thread() {
        return call::<D>(id, Call::Cut(Cut::Reset));
    }
    // The engine sends it on pausing too, just before the notification of the pause.
    if would_process(node) || lock::<D>().is_paused(key_of(id)) {
        change::<D, _>(|world| world.cut(key_of(id), Cut::Reset));
    }
}

/// Every jump of a body passes through here, whether it was called for or found. No lock is held.
/// The move itself may have been made, or may show only at the second sample from now.
pub fn announce<D: Driven>(jump: &Announcement<D>) {
    cut_beneath(id_of(jump.body));
    if !jump.is_reset {
        replication::announce_jump::<D>(id_of(jump.body), jump.warp.as_ref());
        hear_playback();
    }
}

/// A jump of a body is a cut for the properties and skeletons beneath it.
fn cut_beneath(body: InstanceId) {
    if properties::is_in_use() || skeletons::is_in_use() {
        let mut nodes = Vec::new();
        if let Some(body) = find_in_tree(body) {
            walk(body, |node| {
                nodes.push(node.instance_id());
                true
            });
        }
        for node in nodes {
            skeletons::snap(node);
            properties::snap(node);
        }
    }
}

fn pass_through<D: Driven>(id: InstanceId, entry: &D::Affine, exit: &D::Affine) {
    let key = key_of(id);
    let (body, state) = change::<D, _>(|world| (world.body(key).map(id_of), world.last_state(key)));
    let gate = match body.and_then(find_in_tree::<D::Node>) {
        Some(body) => Gate::new(entry, exit, D::global(&body).origin())
            .filter(|gate| can_carry::<D>(&body, &gate.by)),
        None => state.and_then(|state| Gate::new(entry, exit, state.origin())),
    };
    let Some(gate) = gate else {
        let problem = "there is no body that can be moved. Give the node a target with a finite \
                       transform, whose parent has no zero scale.";
        return refuse(id, "teleport_through", problem);
    };
    step::<D, _>(|world| world.pass_through(key, &gate));
    if let Some(mut body) = body.and_then(find_in_tree::<D::Node>) {
        let (body_id, before) = (body.instance_id(), D::global(&body));
        body::carry::<D>(&mut body, &gate.by);
        // All but an animatable body show the move at once.
        if find_in_tree(body_id).is_some_and(|body| D::global(&body) != before) {
            change::<D, _>(|world| world.note_arrival(key));
        }
    }
}

fn can_carry<D: Driven>(body: &Gd<D::Node>, by: &D::Affine) -> bool {
    let moved = *by * D::global(body);
    let parent = if D::is_top_level(body) { None } else { parent_of::<D>(body) };
    is_usable(&moved)
        && parent.is_none_or(|parent| moved.relative_to(&D::global(&parent)).is_some())
}

fn refuse(id: InstanceId, member: &str, problem_and_cure: &str) {
    if let Some(node) = find(id) {
        report::error(report::describe(&node), member, problem_and_cure);
    }
}
