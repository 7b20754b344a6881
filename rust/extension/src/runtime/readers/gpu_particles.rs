//! Keeps a GPUParticles3D from taking the way from its tick's place to its picture for a move.
//!
//! It works its velocity out from its last position, in each tick and in each frame. Beneath an
//! inserted node that would point backwards, and its particles would inherit it.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use smooth_core::Dim3;

use crate::engine::find_in_tree;
use crate::runtime::roster::Roster;
use crate::runtime::world::lock;
use crate::sources::scene::key_of;

thread_local! {
    /// Those that an inserted node moves.
    static EMITTERS: Roster = Roster::default();
}

pub fn note(id: InstanceId) {
    if lock::<Dim3>().explain().placed_by(key_of(id)).is_some() {
        EMITTERS.with(|all| all.add(id));
    }
}

pub fn forget(id: InstanceId) {
    EMITTERS.with(|all| all.remove(id));
}

/// Runs `place`, which moves inserted nodes to their pictures. May run a user's script.
pub fn overlook(place: impl FnOnce()) {
    let position = |id| Some(find_in_tree::<Node3D>(id)?.get_global_position());
    let before: Vec<_> =
        EMITTERS.with(Roster::ids).into_iter().map(|id| (id, position(id))).collect();
    place();
    let moved = before.into_iter().filter(|(id, before)| position(*id) != *before);
    for mut emitter in moved.filter_map(|(id, _)| find_in_tree::<Node>(id)) {
        // All that it does on this is to note its position, and a velocity that the frame replaces.
        if emitter.is_processing_internal() && emitter.can_process() {
            emitter.notify(NodeNotification::INTERNAL_PHYSICS_PROCESS);
        }
    }
}
