//! What the audit asks of a node besides its transform: whether it shows, and who else blends it.
//!
//! No script runs here.

use std::hash::{DefaultHasher, Hash, Hasher};

use godot::classes::camera_2d::Camera2DProcessCallback;
use godot::classes::{
    Camera2D, Camera3D, CanvasItem, CpuParticles2D, CpuParticles3D, GpuParticles2D, GpuParticles3D,
    Skeleton3D, SkeletonModifier3D,
};
use godot::prelude::*;

use super::bones;
use crate::engine::{EngineNode, find};

const DRAWN: [&str; 14] = [
    "GeometryInstance3D",
    "Light3D",
    "Decal",
    "GridMap",
    "Sprite2D",
    "AnimatedSprite2D",
    "Polygon2D",
    "Line2D",
    "MeshInstance2D",
    "MultiMeshInstance2D",
    "TileMap",
    "TileMapLayer",
    "Light2D",
    "LightOccluder2D",
];

/// The engine places these after something else, which is the one to be judged.
const LED: [&str; 3] = ["Parallax2D", "ParallaxLayer", "BoneAttachment3D"];

fn cast<T: EngineNode>(node: &Gd<Node>) -> Option<Gd<T>> {
    find(node.instance_id())
}

/// Whether the node itself puts anything on the screen, or is the camera that does.
pub fn shows(node: &Gd<Node>) -> bool {
    if let Some(camera) = cast::<Camera3D>(node) {
        return camera.is_current();
    }
    if let Some(camera) = cast::<Camera2D>(node) {
        let eases_in_frames = camera.is_position_smoothing_enabled()
            && camera.get_process_callback() == Camera2DProcessCallback::IDLE;
        return camera.is_current() && !eases_in_frames;
    }
    let is_visible = cast::<Node3D>(node)
        .is_some_and(|it| it.is_visible_in_tree() && !is_unwatched(node))
        || cast::<CanvasItem>(node).is_some_and(|it| it.is_visible_in_tree());
    is_visible && is_emitting(node).unwrap_or_else(|| draws(node))
}

/// Whether the node is in a 3D world of its own that has no camera, such as a local server's.
fn is_unwatched(node: &Gd<Node>) -> bool {
    node.get_viewport().is_some_and(|it| it.is_using_own_world_3d() && it.get_camera_3d().is_none())
}

fn draws(node: &Gd<Node>) -> bool {
    let only_lays_out = node.get_class() == "Control"
        || (node.is_class("Container") && !node.is_class("PanelContainer"));
    DRAWN.iter().any(|class| node.is_class(*class))
        || (node.is_class("Control") && !only_lays_out)
        || node.has_method("_draw")
}

/// `None` unless the node is an emitter.
fn is_emitting(node: &Gd<Node>) -> Option<bool> {
    cast::<CpuParticles2D>(node)
        .map(|it| it.is_emitting())
        .or_else(|| cast::<CpuParticles3D>(node).map(|it| it.is_emitting()))
        .or_else(|| cast::<GpuParticles2D>(node).map(|it| it.is_emitting()))
        .or_else(|| cast::<GpuParticles3D>(node).map(|it| it.is_emitting()))
}

pub fn is_led_by_engine(node: &Gd<Node>) -> bool {
    LED.iter().any(|class| node.is_class(*class))
}

pub fn is_blended_by_engine(node: &Gd<Node>) -> bool {
    // Godot 4.3 has the setting, but blends nothing in 3D.
    node.is_physics_interpolated_and_enabled()
        && (node.is_class("CanvasItem") || node.has_method("get_global_transform_interpolated"))
}

/// A number that changes with the skeleton's pose; `None` if a SmoothSkeleton3D is at work on it.
pub fn unblended_pose(skeleton: &Gd<Skeleton3D>) -> Option<u64> {
    let blends = |child: Gd<Node>| {
        child.is_class("SmoothSkeleton3D")
            && cast::<SkeletonModifier3D>(&child).is_some_and(|it| it.is_active())
    };
    if skeleton.get_children().iter_shared().any(blends) {
        return None;
    }
    let limbs = bones::simulators(skeleton).flat_map(|it| bones::simulated(skeleton, &it));
    let mut hasher = DefaultHasher::new();
    for pose in bones::poses(skeleton).into_iter().chain(limbs.map(|limb| limb.pose)) {
        pose.to_cols_array().map(f32::to_bits).hash(&mut hasher);
    }
    Some(hasher.finish())
}
