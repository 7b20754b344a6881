//! What a camera has besides its transform.

use godot::classes::{Camera2D, Camera3D};
use godot::prelude::*;

use crate::engine::find_in_tree;

/// The two offsets come first. A Camera2D then has its zoom, and a Camera3D its projection.
pub type Lens = [f32; 8];

/// The names of the properties that a lens is made of.
pub const PROPERTIES: [&str; 9] =
    ["offset", "zoom", "h_offset", "v_offset", "fov", "size", "frustum_offset", "near", "far"];

/// `None` unless the node is a camera in the tree.
pub fn read(id: InstanceId) -> Option<Lens> {
    if let Some(camera) = find_in_tree::<Camera2D>(id) {
        let (offset, zoom) = (camera.get_offset(), camera.get_zoom());
        return Some([offset.x, offset.y, zoom.x, zoom.y, 0.0, 0.0, 0.0, 0.0]);
    }
    let camera = find_in_tree::<Camera3D>(id)?;
    let (right, up) = (camera.get_h_offset(), camera.get_v_offset());
    let Vector2 { x, y } = camera.get_frustum_offset();
    Some([
        right,
        up,
        camera.get_fov(),
        camera.get_size(),
        x,
        y,
        camera.get_near(),
        camera.get_far(),
    ])
}
