//! CPU particles in world space start where their emitter is drawn.
//!
//! An emitter asks its node for that place in its own turn in the frame. So while it is drawn
//! elsewhere, we give it that turn, on a detour. The engine's interpolation needs no such help.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use smooth_core::world::Frame;
use smooth_core::{Dim2, Dim3};

use crate::engine::raw::{node, pose};
use crate::engine::{find, find_in_tree};
use crate::runtime::roster::Roster;
use crate::runtime::world::{Driven, displaced_picture};
use crate::sinks::detour::Detour;

thread_local! {
    /// Those that a Smooth node draws, each with whether we have taken its turn over.
    static EMITTERS: Roster<bool> = Roster::default();
}

pub fn note(id: InstanceId) {
    EMITTERS.with(|all| all.add(id));
}

/// It takes its turn back when it enters the tree again.
pub fn forget(id: InstanceId) {
    EMITTERS.with(|all| all.remove(id));
}

pub fn begin_frame(frame: &Frame) {
    for id in EMITTERS.with(Roster::ids) {
        let was_ours = EMITTERS.with(|all| all.replace(id, false)) == Some(true);
        let is_active = was_ours || node::is_processing_internal(id);
        let is_displaced =
            || displaced_picture::<Dim2>(id).is_some() || displaced_picture::<Dim3>(id).is_some();
        let wants_help = is_active && !frame.engine_interpolates && is_displaced();
        let Some(mut emitter) = (was_ours || wants_help).then(|| find::<Node>(id)).flatten() else {
            continue;
        };
        let is_ours = wants_help && !emitter.get("local_coords").booleanize();
        // One that has nothing left to do turns this off again by itself.
        emitter.set_process_internal(!is_ours);
        EMITTERS.with(|all| all.replace(id, is_ours));
    }
}

/// May run a user's script.
pub fn run() {
    for id in EMITTERS.with(Roster::ids) {
        // One that a script has started anew has had a turn of its own.
        if EMITTERS.with(|all| all.with(id, |is_ours| *is_ours)) == Some(true)
            && !node::is_processing_internal(id)
            && find_in_tree::<Node>(id).is_some_and(|emitter| emitter.can_process())
        {
            let _detours = (detour::<Dim2>(id), detour::<Dim3>(id));
            pose::notify(id, NodeNotification::INTERNAL_PROCESS);
        }
    }
}

fn detour<D: Driven>(id: InstanceId) -> Option<Detour<D>> {
    Detour::to(id, &displaced_picture::<D>(id)?)
}
