//! The `SmoothPixelView` class.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::notify::ContainerNotification;
use godot::classes::{
    Camera3D, ISubViewportContainer, RenderingServer, SubViewportContainer, Viewport,
};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::engine::{find, on_main_thread, walk};
use crate::runtime::heartbeat;
use crate::runtime::readers::pixel_views;
use crate::sources::layers;

/// Shows a game that is drawn at a low resolution, with a camera that glides by the window's pixels.
///
/// Use it in place of a SubViewportContainer, and set `stretch_shrink` to the size of an art pixel. It
/// serves a Camera2D and an orthogonal Camera3D. Parallax layers keep pace, a CanvasLayer stays still,
/// and the mouse points at what it seems to.
///
/// ```gdscript
/// extends SmoothPixelView
///
/// func _ready() -> void:
///     stretch_shrink = maxi(1, floori(size.y / 180))
/// ```
#[derive(GodotClass)]
#[class(tool, base = SubViewportContainer)]
pub struct SmoothPixelView {
    base: Base<SubViewportContainer>,
}

#[godot_api]
impl ISubViewportContainer for SmoothPixelView {
    fn init(base: Base<SubViewportContainer>) -> Self {
        base.to_init_gd().set_stretch(true);
        Self { base }
    }

    fn on_notification(&mut self, what: ContainerNotification) {
        let mut view = self.base().clone();
        match what {
            ContainerNotification::CHILD_ORDER_CHANGED if is_editor_hint() => {
                let _released = self.base_mut();
                view.update_configuration_warnings();
            }
            _ if is_editor_hint() => {}
            ContainerNotification::ENTER_TREE if on_main_thread() => {
                pixel_views::add(view.instance_id());
                let _released = self.base_mut();
                heartbeat::start();
            }
            ContainerNotification::CHILD_ORDER_CHANGED if view.is_inside_tree() => {
                view.queue_redraw()
            }
            // The container has just drawn the image, unshifted. Clearing that ends the clipping too.
            ContainerNotification::DRAW if pixel_views::viewport_of(&view).is_some() => {
                let (mut server, item) = (RenderingServer::singleton(), view.get_canvas_item());
                server.canvas_item_clear(item);
                server.canvas_item_set_clip(item, view.is_clipping_contents());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let view = self.base().clone();
        let Some(viewport) = pixel_views::viewport_of(&view) else {
            return ["It enlarges one SubViewport. Give it exactly one as a child.".into()].into();
        };
        let mut warnings = PackedStringArray::new();
        if view.is_stretch_enabled()
            && view.get_stretch_shrink() == 1
            && view.get_scale() == Vector2::ONE
        {
            warnings.push("Nothing is enlarged, so there is nothing to glide over. Set Stretch Shrink to 2 or more.");
        }
        let (mut members, mut is_3d) = (layers::Members::default(), false);
        walk(viewport.clone().upcast(), |node| {
            let camera = find::<Camera3D>(node.instance_id());
            is_3d |= camera.is_some();
            if camera.is_some_and(|it| it.get_projection() != ProjectionType::ORTHOGONAL) {
                let name = node.get_name();
                warnings.push(&format!(
                    "\"{name}\" has no pixel grid to glide over. Set its Projection to Orthogonal."
                ));
            }
            members.note(node.instance_id());
            node.instance_id() == viewport.instance_id() || !node.is_class("Viewport")
        });
        warnings.extend(
            viewport
                .is_inside_tree()
                .then(|| shaking(&viewport.upcast(), is_3d, &members))
                .flatten(),
        );
        warnings
    }
}

/// Names a layer that has to be shifted with the world, and why.
fn shaking(viewport: &Gd<Viewport>, is_3d: bool, members: &layers::Members) -> Option<GString> {
    let layers::Apart { behind, in_front } = layers::apart(viewport, is_3d, members);
    let is_apart =
        |id| behind.iter().chain(&in_front).any(|it| [it.branch, it.holder].contains(&Some(id)));
    let scrolls_apart = |node: &Gd<Node>| {
        node.get("visible").booleanize() && !node.get("follow_viewport_enabled").booleanize()
    };
    let left = members.layers.iter().filter(|id| !is_apart(**id));
    let name = left.filter_map(|id| find::<Node>(*id)).find(scrolls_apart)?.get_name();
    let cause = match members.blenders.first().and_then(|id| find::<Node>(*id)) {
        Some(blender) => format!(
            "\"{}\" reads or blends with what is behind it. Use the Mix blend mode there, or move the \
             effect out of this view",
            blender.get_name()
        ),
        None => "it cannot be drawn apart from the world. Put it wholly behind the world or in front of \
                 it, with only plain Node2D nodes above it"
            .into(),
    };
    Some(GString::from(&format!("\"{name}\" will shake by up to half a pixel, because {cause}.")))
}
