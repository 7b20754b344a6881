//! Keeps a GPUParticles3D from taking the way from its tick's place to its picture for a move.
//!
//! It works its velocity out from its last position, in each tick and in each frame. Beneath an
//! inserted node that would point backwards, and its particles would inherit it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use godot::classes::GpuParticles3D;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::engine::{find, find_in_tree};

thread_local! {
    /// Those that a Smooth node draws.
    static EMITTERS: RefCell<BTreeSet<InstanceId>> = RefCell::default();
}

/// A node has come under a Smooth node.
pub fn note(id: InstanceId) {
    if find::<GpuParticles3D>(id).is_some() {
        EMITTERS.with_borrow_mut(|all| all.insert(id));
    }
}

/// Any node is leaving the tree.
pub fn forget(id: InstanceId) {
    EMITTERS.with_borrow_mut(|all| all.remove(&id));
}

/// Runs `place`, which moves inserted nodes to their pictures. May run a user's script.
pub fn overlook(place: impl FnOnce()) {
    let position = |id| Some(find_in_tree::<Node3D>(id)?.get_global_position());
    let before: Vec<_> =
        EMITTERS.with_borrow(|all| all.iter().map(|id| (*id, position(*id))).collect());
    place();
    let moved = before.into_iter().filter(|(id, before)| position(*id) != *before);
    for mut emitter in moved.filter_map(|(id, _)| find_in_tree::<Node>(id)) {
        // All that it does on this is to note its position, and a velocity that the frame replaces.
        if emitter.is_processing_internal() && emitter.can_process() {
            emitter.notify(NodeNotification::INTERNAL_PHYSICS_PROCESS);
        }
    }
}
