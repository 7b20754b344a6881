//! What the audit asks of a node besides its transform: what it shows, and what moves inside it.
//!
//! No script runs here.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use godot::classes::camera_2d::Camera2DProcessCallback;
use godot::classes::{
    Bone2D, Camera2D, Camera3D, CanvasItem, Control, MultiMesh, MultiMeshInstance2D,
    MultiMeshInstance3D, Skeleton3D, Sprite2D, VisualInstance3D,
};
use godot::prelude::*;
use smooth_core::audit::Inside;

use super::bones;
use super::screens::{matrix, size_of};
use crate::engine::raw::node::{Class, classify};
use crate::engine::{Twin, find, find_in_tree};

/// A camera is taken to look at things that are this many metres away.
const DEPTH: f32 = 5.0;
/// Half the size of what does not tell its own, in pixels and in metres.
const SIZES: [f32; 2] = [16.0, 0.25];
/// Of a MultiMesh, up to this many instances are watched.
const INSTANCES: i32 = 32;
/// Four points halfway between the middle of a view and its corners.
const HALFWAY: [[f32; 2]; 4] = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
/// A point beside an origin, which a turn about any axis moves.
const BESIDE: Vec3A = Vec3A::new(0.1, 0.3, 0.2);

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Always,
    WhileEmitting,
    /// Only what its script draws.
    Nothing,
}

fn look(id: InstanceId) -> Look {
    static LOOKS: [(Class, Look); 21] = [
        (Class::new("CPUParticles2D"), Look::WhileEmitting),
        (Class::new("CPUParticles3D"), Look::WhileEmitting),
        (Class::new("GPUParticles2D"), Look::WhileEmitting),
        (Class::new("GPUParticles3D"), Look::WhileEmitting),
        (Class::new("GeometryInstance3D"), Look::Always),
        (Class::new("Light3D"), Look::Always),
        (Class::new("Decal"), Look::Always),
        (Class::new("GridMap"), Look::Always),
        (Class::new("Sprite2D"), Look::Always),
        (Class::new("AnimatedSprite2D"), Look::Always),
        (Class::new("Polygon2D"), Look::Always),
        (Class::new("Line2D"), Look::Always),
        (Class::new("MeshInstance2D"), Look::Always),
        (Class::new("MultiMeshInstance2D"), Look::Always),
        (Class::new("TileMap"), Look::Always),
        (Class::new("TileMapLayer"), Look::Always),
        (Class::new("Light2D"), Look::Always),
        (Class::new("LightOccluder2D"), Look::Always),
        (Class::new("Bone2D"), Look::Always),
        (Class::new("PanelContainer"), Look::Always),
        (Class::new("Container"), Look::Nothing),
    ];
    let is_widget = || find::<Control>(id).is_some_and(|it| it.get_class() != "Control");
    classify(id, &LOOKS).unwrap_or_else(|| if is_widget() { Look::Always } else { Look::Nothing })
}

fn shows(node: &Gd<Node>) -> bool {
    match look(node.instance_id()) {
        Look::Always => true,
        Look::WhileEmitting => node.get("emitting").booleanize(),
        Look::Nothing => node.has_method("_draw"),
    }
}

fn in_space(point: Vector2) -> Vec3A {
    Vec3A::new(point.x, point.y, 0.0)
}

/// See `Game::outline`. In 2D, `z` is zero.
pub fn outline(id: InstanceId) -> Vec<Vec3A> {
    if let Some(camera) = find::<Camera3D>(id) {
        return if camera.is_current() { looked_at(&camera) } else { Vec::new() };
    }
    if let Some(camera) = find::<Camera2D>(id) {
        let points =
            if camera.is_ignoring_rotation() { vec![Vec3A::ZERO] } else { marks_2d(&camera) };
        return if camera.is_current() { points } else { Vec::new() };
    }
    let corners = if let Some(item) = find_in_tree::<CanvasItem>(id) {
        (item.is_visible_in_tree() && shows(&item.upcast())).then(|| bounds_2d(id))
    } else {
        let node = find_in_tree::<Node3D>(id).filter(|it| it.is_visible_in_tree());
        node.filter(|it| shows(&it.clone().upcast())).map(|_| bounds_3d(id))
    };
    let Some([least, greatest]) = corners else { return Vec::new() };
    let mask = |corner: u8| glam::BVec3A::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
    (0..8).map(|corner| Vec3A::select(mask(corner), greatest, least)).collect()
}

fn bounds_2d(id: InstanceId) -> [Vec3A; 2] {
    let of_bone = || find::<Bone2D>(id).map(|it| Rect2::default().grow(it.get_length()));
    let rect = (find::<Control>(id).map(|it| Rect2::new(Vector2::ZERO, it.get_size())))
        .or_else(|| find::<Sprite2D>(id).map(|it| it.get_rect()))
        .or_else(of_bone)
        .unwrap_or(Rect2::default().grow(SIZES[0]));
    [rect.position, rect.end()].map(in_space)
}

fn bounds_3d(id: InstanceId) -> [Vec3A; 2] {
    // An emitter's own are those of all that it has emitted.
    let visual = find::<VisualInstance3D>(id).filter(|_| look(id) == Look::Always);
    let bounds = visual.map(|it| it.get_aabb()).filter(|it| it.has_surface());
    let bounds = bounds.unwrap_or(Aabb::default().grow(SIZES[1]));
    [bounds.position, bounds.end()].map(Twin::to_core)
}

fn looked_at(camera: &Gd<Camera3D>) -> Vec<Vec3A> {
    let projection = matrix(camera.get_camera_projection());
    let depth = projection.project_point3(Vec3::NEG_Z * DEPTH).z;
    let (back, offset) =
        (projection.inverse(), Vec3::new(camera.get_h_offset(), camera.get_v_offset(), 0.0));
    let point = |[x, y]: [f32; 2]| back.project_point3(Vec3::new(x, y, depth)).with_z(-DEPTH);
    HALFWAY.into_iter().map(|it| Vec3A::from(point(it) + offset)).collect()
}

fn marks_2d(camera: &Gd<Camera2D>) -> Vec<Vec3A> {
    let size = camera.get_viewport().map_or(Vec2::ZERO, |viewport| size_of(&viewport));
    let half = Vector2::from_core(size) / camera.get_zoom() / 2.0;
    let point = |[x, y]: [f32; 2]| in_space(half * Vector2::new(x, y) + camera.get_offset());
    HALFWAY.map(point).to_vec()
}

/// The middle of a Camera2D's view, if the camera eases that along in frames.
pub fn eased_view(camera: &Gd<Camera2D>) -> Option<Vec2> {
    let eases = camera.is_position_smoothing_enabled()
        && camera.get_process_callback() == Camera2DProcessCallback::IDLE;
    (eases && camera.is_current()).then(|| camera.get_screen_center_position().to_core())
}

pub fn inside(id: InstanceId) -> Option<Inside> {
    static INSIDES: [(Class, Inside); 5] = [
        (Class::new("Camera2D"), Inside::Lens),
        (Class::new("Camera3D"), Inside::Lens),
        (Class::new("Skeleton3D"), Inside::Bones),
        (Class::new("MultiMeshInstance2D"), Inside::Instances),
        (Class::new("MultiMeshInstance3D"), Inside::Instances),
    ];
    classify(id, &INSIDES)
}

/// See `Game::marks`. In 2D, `z` is zero.
pub fn marks(id: InstanceId, inside: Inside) -> Vec<Vec3A> {
    let marks = match inside {
        Inside::Lens => (find_in_tree(id).map(|camera| looked_at(&camera)))
            .or_else(|| find_in_tree(id).map(|camera| marks_2d(&camera))),
        Inside::Bones => find_in_tree(id).map(|skeleton| bone_marks(&skeleton)),
        Inside::Instances => multimesh(id).map(|multimesh| instance_marks(&multimesh)),
    };
    marks.unwrap_or_default()
}

fn bone_marks(skeleton: &Gd<Skeleton3D>) -> Vec<Vec3A> {
    let poses = bones::poses(skeleton);
    let parent = |bone: &usize| usize::try_from(skeleton.get_bone_parent(*bone as i32)).ok();
    let parents: Vec<_> = (0..poses.len()).map(|bone| parent(&bone)).collect();
    let mark = |bone: usize| {
        let chain = std::iter::successors(Some(bone), |bone| parents[*bone]);
        chain.fold(BESIDE, |point, bone| poses[bone].transform_point3a(point))
    };
    let mut marks: Vec<_> = (0..poses.len()).map(mark).collect();
    for (_, limb) in bones::simulators(skeleton).flat_map(|it| bones::simulated(skeleton, &it)) {
        let to_own: Affine3A = skeleton.get_global_transform().to_core().inverse();
        marks[limb.bone] = (to_own * limb.pose).transform_point3a(BESIDE);
    }
    marks
}

pub fn multimesh(id: InstanceId) -> Option<Gd<MultiMesh>> {
    (find::<MultiMeshInstance3D>(id).and_then(|it| it.get_multimesh()))
        .or_else(|| find::<MultiMeshInstance2D>(id)?.get_multimesh())
}

fn instance_marks(multimesh: &Gd<MultiMesh>) -> Vec<Vec3A> {
    let count = u32::try_from(multimesh.get_visible_instance_count())
        .map_or(multimesh.get_instance_count(), u32::cast_signed);
    let is_flat = multimesh.get_transform_format().ord() == 0;
    let mark = |index| match is_flat {
        true => in_space(multimesh.get_instance_transform_2d(index) * Vector2::splat(SIZES[0])),
        false => multimesh.get_instance_transform(index).to_core().transform_point3a(BESIDE),
    };
    (0..count).step_by(((count - 1) / INSTANCES + 1).max(1) as usize).map(mark).collect()
}
