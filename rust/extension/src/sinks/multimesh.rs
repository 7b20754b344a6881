//! Writing a crowd's blend to a MultiMesh.

use godot::classes::{MultiMesh, RenderingServer};
use godot::prelude::*;
use smooth_core::value::InstanceLayout;

use crate::engine::scene_tree;
use crate::sources::packed::layout_of;

/// What writing to one MultiMesh needs. It is kept, so that no frame has to allocate.
pub struct Output {
    multimesh: InstanceId,
    pub buffer: PackedFloat32Array,
    /// Tells the renderer whether to blend this MultiMesh itself. The bindings are those of Godot
    /// 4.3, which never does.
    set_interpolated: Option<Callable>,
    off: VarArray,
}

impl Output {
    pub fn new(multimesh: &Gd<MultiMesh>) -> Self {
        let (server, method) = (RenderingServer::singleton(), "multimesh_set_physics_interpolated");
        Self {
            multimesh: multimesh.instance_id(),
            buffer: PackedFloat32Array::new(),
            set_interpolated: server.has_method(method).then(|| server.callable(method)),
            off: varray![multimesh.get_rid(), false],
        }
    }

    /// Does nothing if the game has resized the MultiMesh, and has yet to push at the new size.
    pub fn write(&self, multimesh: &mut Gd<MultiMesh>, layout: InstanceLayout) {
        let length = multimesh.get_instance_count() as usize * layout.shape().width;
        if layout_of(multimesh) == layout && length == self.buffer.len() {
            // With the project's interpolation on, the renderer would take our blends for the states
            // of ticks. A MultiMeshInstance turns that on again whenever it enters the tree.
            self.set_interpolated.as_ref().inspect(|set| _ = set.callv(&self.off));
            multimesh.set_buffer(&self.buffer);
        }
    }

    /// Hands the MultiMesh back to the engine.
    pub fn release(self) {
        if let Some((set, tree)) = self.set_interpolated.zip(scene_tree())
            && self.multimesh.lookup_validity()
        {
            set.callv(&varray![&self.off.at(0), tree.is_physics_interpolation_enabled()]);
        }
    }
}
