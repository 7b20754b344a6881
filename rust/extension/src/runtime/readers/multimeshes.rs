//! Beneath an inserted Smooth node, whose interpolation mode is Off, the engine still blends a
//! MultiMesh's instances if it would have without that node.

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{MultiMesh, MultiMeshInstance2D, MultiMeshInstance3D};
use godot::prelude::*;
use smooth_core::world::Tick;

use crate::engine::find;
use crate::runtime::buffers;
use crate::runtime::roster::Roster;
use crate::sinks::renderer;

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
        if let Some(multimesh) = multimesh_of(node).filter(|it| !buffers::writes(it.instance_id()))
        {
            renderer::interpolate_instances(multimesh.get_rid());
        }
    }
}

fn multimesh_of(node: Gd<Node>) -> Option<Gd<MultiMesh>> {
    match node.try_cast::<MultiMeshInstance3D>() {
        Ok(node) => node.get_multimesh(),
        Err(node) => node.cast::<MultiMeshInstance2D>().get_multimesh(),
    }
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
