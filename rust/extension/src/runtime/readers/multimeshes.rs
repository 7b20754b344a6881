//! Beneath an inserted Smooth node, whose interpolation mode is Off, the engine still blends a
//! MultiMesh's instances if it would have without that node.

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use smooth_core::world::Tick;

use crate::engine::{find, scene_tree};
use crate::runtime::buffers;
use crate::runtime::roster::Roster;
use crate::sinks::renderer;
use crate::sources::looks::multimesh;

thread_local! {
    /// Those whose interpolation was off when they came under a Smooth node.
    static NODES: Roster = Roster::default();
}

pub fn note(id: InstanceId) {
    if find::<Node>(id).is_some_and(|node| !node.is_physics_interpolated()) {
        NODES.with(|all| all.add(id));
    }
}

pub fn forget(id: InstanceId) {
    NODES.with(|all| all.remove(id));
}

pub fn end_tick(tick: &Tick) {
    let nodes = tick.engine_interpolates.then(|| NODES.with(Roster::ids));
    for node in nodes.into_iter().flatten().filter_map(find).filter(is_off_through_us) {
        if let Some(multimesh) =
            multimesh(node.instance_id()).filter(|it| !buffers::writes(it.instance_id()))
        {
            renderer::interpolate_instances(multimesh.get_rid());
        }
    }
}

/// Whether the engine blends the instances of a MultiMeshInstance.
pub fn is_interpolated(node: &Gd<Node>) -> bool {
    node.is_physics_interpolated_and_enabled()
        || (scene_tree().is_some_and(|tree| tree.is_physics_interpolation_enabled())
            && is_off_through_us(node))
}

/// Whether the engine would interpolate the node but for the Smooth nodes above it.
fn is_off_through_us(node: &Gd<Node>) -> bool {
    let is_smooth = |node: &Gd<Node>| node.is_class("Smooth2D") || node.is_class("Smooth3D");
    let mut modes = std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .filter(|node| !is_smooth(node))
        .map(|node| node.get_physics_interpolation_mode());
    !node.is_physics_interpolated()
        && modes.find(|mode| *mode != PhysicsInterpolationMode::INHERIT)
            != Some(PhysicsInterpolationMode::OFF)
}
