//! A Camera2D's properties, and the state that the engine keeps for it.

use glam::Vec2;
use godot::builtin::Side;
use godot::classes::camera_2d::AnchorMode;
use godot::classes::{Camera2D, Viewport};
use godot::prelude::*;
use smooth_core::stages::{self, View2D};

use crate::engine::Twin;
use crate::engine::raw::node;

pub fn viewport_of(camera: &Gd<Camera2D>) -> Option<Gd<Viewport>> {
    let custom = camera.get_custom_viewport().and_then(|node| node.try_cast().ok());
    custom.or_else(|| camera.get_viewport())
}

pub fn properties(camera: &Gd<Camera2D>) -> Option<stages::Camera2D> {
    let corners = |side: &dyn Fn(Side) -> f32| {
        [[Side::LEFT, Side::TOP], [Side::RIGHT, Side::BOTTOM]]
            .map(|pair| Vec2::from(pair.map(side)))
    };
    // The switch came with Godot 4.5. Before it, a limit was always on.
    let has_limits = node::is_limit_enabled(camera.instance_id()).unwrap_or(true);
    Some(stages::Camera2D {
        screen: viewport_of(camera)?.get_visible_rect().size.to_core(),
        zoom: camera.get_zoom().to_core(),
        offset: camera.get_offset().to_core(),
        is_centered: camera.get_anchor_mode() == AnchorMode::DRAG_CENTER,
        limits: has_limits.then(|| corners(&|side| camera.get_limit(side) as f32)),
        smooths_limits: camera.is_limit_smoothing_enabled(),
        drags: [camera.is_drag_horizontal_enabled(), camera.is_drag_vertical_enabled()],
        drag_margins: corners(&|side| camera.get_drag_margin(side)),
        drag_offset: Vec2::new(
            camera.get_drag_horizontal_offset(),
            camera.get_drag_vertical_offset(),
        ),
        smoothing_speed: (camera.is_position_smoothing_enabled())
            .then(|| camera.get_position_smoothing_speed()),
        rotates: !camera.is_ignoring_rotation(),
        rotation_smoothing_speed: (camera.is_rotation_smoothing_enabled())
            .then(|| camera.get_rotation_smoothing_speed()),
    })
}

/// Where the engine has the camera's drag margins and smoothing.
pub fn engine_view(camera: &Gd<Camera2D>, properties: &stages::Camera2D) -> View2D {
    let middle = camera.get_screen_center_position().to_core() - properties.offset;
    let half =
        if properties.is_centered { Vec2::ZERO } else { properties.screen / properties.zoom / 2.0 };
    View2D::new(camera.get_target_position().to_core(), middle - half, camera.get_global_rotation())
}

/// The least and greatest global position of `node` that keep its viewport's camera within its
/// limits, if the node carries that camera and it is to ease into them.
pub fn limits_above(node: &Gd<Node2D>) -> Option<[Vec2; 2]> {
    let camera = node.get_viewport()?.get_camera_2d()?;
    let is_carried = camera.instance_id() == node.instance_id() || node.is_ancestor_of(&camera);
    if !is_carried || !camera.is_limit_smoothing_enabled() {
        return None;
    }
    let arm = (camera.get_global_position() - node.get_global_position()).to_core();
    Some(properties(&camera)?.range()?.map(|corner| corner - arm))
}
