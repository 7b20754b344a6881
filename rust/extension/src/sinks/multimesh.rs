//! Writing a crowd's blend to a MultiMesh.

use godot::classes::{MultiMesh, RenderingServer};
use godot::prelude::*;
use smooth_core::value::InstanceLayout;

use crate::sources::packed::layout_of;

/// Does nothing if the game has resized the MultiMesh, and has yet to push at the new size.
pub fn write(multimesh: &mut Gd<MultiMesh>, layout: InstanceLayout, buffer: &PackedFloat32Array) {
    let length = multimesh.get_instance_count() as usize * layout.shape().width;
    if layout_of(multimesh) == layout && length == buffer.len() {
        // Each time, as a MultiMeshInstance turns it on whenever it enters the tree.
        let_engine_blend(multimesh, false);
        multimesh.set_buffer(buffer);
    }
}

/// With the project's interpolation on, the renderer would take our blends for the states of ticks.
pub fn let_engine_blend(multimesh: &Gd<MultiMesh>, blends: bool) {
    // The bindings are those of Godot 4.3, which blends no MultiMesh and has no such method.
    let (mut server, method) = (RenderingServer::singleton(), "multimesh_set_physics_interpolated");
    if server.has_method(method) {
        server.call(method, &[multimesh.get_rid().to_variant(), blends.to_variant()]);
    }
}
