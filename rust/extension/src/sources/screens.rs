//! Which viewports draw a node, and how they map its space to pixels.

use std::cell::Cell;

use glam::{Mat2, Mat4, Vec2, Vec4};
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::window::ContentScaleMode;
use godot::classes::{
    CanvasItem, DisplayServer, ProjectSettings, SubViewport, Viewport, VisualInstance3D, Window,
};
use godot::prelude::*;
use smooth_core::audit::Screen;

use crate::engine::raw::node;
use crate::engine::{Twin, find};

pub fn matrix(projection: Projection) -> Mat4 {
    Mat4::from_cols_array_2d(&projection.cols.map(|it| [it.x, it.y, it.z, it.w]))
}

/// `None` unless the viewport draws the node, which is inside the tree. A split screen has several
/// that do, and a camera is seen through only by its own.
pub fn screen(viewport: &Gd<Viewport>, node: &Gd<Node>) -> Option<Screen> {
    let is_off = find::<SubViewport>(viewport.instance_id())
        .is_some_and(|it| it.get_update_mode() == UpdateMode::DISABLED);
    let is_own = node.get_viewport().as_ref() == Some(viewport);
    if is_off || !is_own && (node.is_class("Camera2D") || node.is_class("Camera3D")) {
        return None;
    }
    let (own, size) = (viewport.get_visible_rect().size.to_core(), size_of(viewport));
    let in_viewport = if let Some(item) = find::<CanvasItem>(node.instance_id()) {
        let shares_canvas = viewport.find_world_2d()?.get_canvas() == item.get_canvas();
        let canvas = match is_own {
            true => item.get_canvas_transform().to_core(),
            false => shares_canvas.then(|| viewport.get_canvas_transform().to_core())?,
        };
        let centring = viewport.get_camera_2d().map_or(Vec2::ZERO, |_| (size - own) / 2.0);
        let column = |it: Vec2, w| it.extend(0.0).extend(w);
        let origin = column(canvas.translation + centring, 1.0);
        Mat4::from_cols(column(canvas.x_axis, 0.0), column(canvas.y_axis, 0.0), Vec4::Z, origin)
    } else {
        let (camera, world) = (viewport.get_camera_3d()?, node.get_viewport()?.find_world_3d());
        let layers = find::<VisualInstance3D>(node.instance_id()).map(|it| it.get_layer_mask());
        let is_culled = layers.is_some_and(|layers| layers & camera.get_cull_mask() == 0);
        (viewport.find_world_3d() == world && !is_culled).then_some(())?;
        Mat4::from_translation((size / 2.0).extend(0.0))
            * Mat4::from_scale((own * (size.y / own.y) / 2.0).extend(1.0))
            * matrix(camera.get_camera_projection())
            * Mat4::from(camera.get_camera_transform().to_core().inverse())
    };
    let stretch = viewport.get_final_transform().scale().to_core().abs();
    let projection = Mat4::from_scale(stretch.extend(1.0)) * in_viewport;
    Some(Screen { projection, size: size * stretch })
}

/// From a viewport's units to the pixels that it is drawn in. Those are the window's, unless the game
/// is drawn small and then enlarged.
pub fn stretch(viewport: &Gd<Viewport>) -> Mat2 {
    let is_enlarged = find::<Window>(viewport.instance_id())
        .is_some_and(|it| it.get_content_scale_mode() == ContentScaleMode::VIEWPORT);
    let to_pixels = if is_enlarged {
        viewport.get_global_canvas_transform()
    } else {
        viewport.get_final_transform()
    };
    to_pixels.to_core().matrix2
}

/// From a canvas item's global space to the pixels that it is drawn in, in the frame of that number.
pub fn basis(item: InstanceId, viewport: InstanceId, frame: u64) -> Option<Mat2> {
    thread_local!(static LAST: Cell<Option<(InstanceId, u64, Mat2)>> = const { Cell::new(None) });
    let known = LAST.get().filter(|last| (last.0, last.1) == (viewport, frame));
    let last = known.or_else(|| Some((viewport, frame, stretch(&find(viewport)?))))?;
    LAST.set(Some(last));
    Some(last.2 * node::is_in_tree(item).then(|| node::canvas_transform(item))??.to_core().matrix2)
}

/// A headless game's window is a token of 64 pixels. It stands for the one that the project asks for.
pub fn size_of(viewport: &Gd<Viewport>) -> Vec2 {
    let own = viewport.get_visible_rect().size.to_core();
    let is_token = own == Vec2::splat(64.0)
        && viewport.get_parent().is_none()
        && DisplayServer::singleton().get_name() == "headless";
    let side = |name| {
        let path = format!("display/window/size/viewport_{name}");
        ProjectSettings::singleton().get_setting(&path).try_to_relaxed().unwrap_or(own.x)
    };
    if is_token { Vec2::new(side("width"), side("height")) } else { own }
}
