//! Calls that announce a jump.
//!
//! A call from another thread waits for the main one, as the body's other followers may belong to
//! yet other threads.

use godot::prelude::*;
use smooth_core::history::Cut;
use smooth_core::stages::Gate;
use smooth_core::{Affine, is_usable};

use super::settle::{hear_playback, step, step_in_notification};
use super::world::{Driven, lock};
use crate::engine::{body, defer, find, find_in_tree, on_main_thread, parent_of, report};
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
        Call::Cut(cut) => step::<D, _>(|world| world.jump().cut(key, cut)),
        Call::Warp(by) => step::<D, _>(|world| world.jump().warp(key, &by)),
        Call::Portal(entry, exit) => pass_through::<D>(id, &entry, &exit),
        Call::Correct(by, time) => step::<D, _>(|world| world.jump().correct(key, &by, time)),
        Call::StartFrom(node) => {
            if !step::<D, _>(|world| world.jump().start_from(key, key_of(node))) {
                let problem = "Smooth does not know how that node moves. Pass a Smooth node's target, \
                               or a node beneath a Smooth node or its target.";
                refuse(id, "start_from", problem);
            }
        }
        Call::CutBranch => step::<D, _>(|world| world.jump().cut_branch(key)),
        Call::WarpBranch(by) => {
            if find_in_tree::<Node>(id).is_some() {
                replication::announce_shift::<D>(key, &by);
                step::<D, _>(|world| world.jump().warp_all(key, &by));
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
    if would_process(node) || lock::<D>().nodes().is_paused(key_of(id)) {
        step_in_notification::<D>(|world| world.jump().cut(key_of(id), Cut::Reset));
    }
}

fn pass_through<D: Driven>(id: InstanceId, entry: &D::Affine, exit: &D::Affine) {
    let key = key_of(id);
    let (body, state) =
        step::<D, _>(|world| (world.jump().body(key).map(id_of), world.nodes().last_state(key)));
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
    step::<D, _>(|world| world.jump().pass_through(key, &gate));
    if let Some(mut body) = body.and_then(find_in_tree::<D::Node>) {
        let (body_id, before) = (body.instance_id(), D::global(&body));
        body::carry::<D>(&mut body, &gate.by);
        // All but an animatable body show the move at once.
        if find_in_tree(body_id).is_some_and(|body| D::global(&body) != before) {
            step::<D, _>(|world| world.jump().note_arrival(key));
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
