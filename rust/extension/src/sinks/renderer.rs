//! Having the 3D renderer draw a node at its picture.
//!
//! The renderer holds a global transform for each instance and camera. Those given just before it
//! draws are the ones that count, with the project's interpolation on or off.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, CpuParticles3D, RenderingServer, XrOrigin3D, XrServer};
use godot::init::GdextBuild;
use godot::prelude::*;
use smooth_core::Dim3;
use smooth_core::math::pose::orthonormalized;
use smooth_core::world::{self, Drawn, Key};

use super::detour::{self, Detour};
use crate::engine::raw::{Batch, node, teleport_instances};
use crate::engine::{Dimension, Packed, Twin, find, find_in_tree};
use crate::sources::lens::Lens;
use crate::sources::scene::id_of;
use crate::sources::visual::Visual;

/// One frame's instances and cameras.
#[derive(Default)]
pub struct Instances {
    batch: Batch<Dim3>,
    /// Those that take more than their picture.
    special: Vec<(Key, Visual, Affine3A)>,
    /// Each instance as it was last drawn, while that matters.
    past: Option<HashMap<u64, <Dim3 as Dimension>::Packed>>,
}

impl world::Renderer<Dim3, Visual> for Instances {
    #[inline(always)]
    fn show(&mut self, drawn: &Drawn<Dim3, Visual>) {
        match drawn.visual {
            Visual::Instance(instance) => self.batch.set(*instance, Packed::pack(drawn.picture)),
            visual => self.special.push((drawn.key, *visual, *drawn.picture)),
        }
    }

    fn rounds(&mut self, _: &Visual) -> bool {
        false
    }

    fn needs_every_picture(&self) -> bool {
        self.past.is_some()
    }
}

impl Instances {
    /// A motion vector starts at the transform that the renderer last took in, which it does
    /// whenever an instance is freed. In a tick that is no picture, so the last has to be kept.
    pub fn keep_past(&mut self, is_kept: bool) {
        self.past = is_kept.then(|| self.past.take().unwrap_or_default());
    }

    /// Hands them all to the renderer, and is then ready for the next frame.
    pub fn send(&mut self) {
        for (key, visual, picture) in self.special.drain(..) {
            show_special(&mut self.batch, id_of(key), visual, &picture);
        }
        self.past.iter_mut().for_each(|past| self.batch.recall(past));
        self.batch.send(false);
    }
}

fn show_special(batch: &mut Batch<Dim3>, id: InstanceId, visual: Visual, picture: &Affine3A) {
    match visual {
        Visual::CpuParticles3D(instance) => {
            let Some(emitter) = find_in_tree::<CpuParticles3D>(id) else { return };
            // Moving the instance would move the particles that have long left the emitter.
            let is_local = emitter.get_use_local_coordinates();
            let place = if is_local { *picture } else { emitter.get_global_transform().to_core() };
            batch.set(instance, Packed::pack(&place));
        }
        Visual::GridMap => {
            let _away = node::is_in_tree(id).then(|| Detour::<Dim3>::to(id, picture));
            detour::announce_place(id);
            detour::put_bodies_back_later(id);
        }
        Visual::Camera3D => {
            if let Some(camera) = find::<Camera3D>(id) {
                show_camera(&camera, picture, [camera.get_h_offset(), camera.get_v_offset()]);
            }
        }
        Visual::XrOrigin => {
            if find::<XrOrigin3D>(id).is_some_and(|origin| origin.is_current()) {
                XrServer::singleton().set_world_origin(Twin::from_core(*picture));
            }
        }
        Visual::None | Visual::Instance(_) | Visual::Item { .. } => {}
    }
}

/// Keeps temporal anti-aliasing from smearing a jump.
pub fn reset_motion_vectors<'a>(jumped: impl Iterator<Item = &'a (Key, Visual)>) {
    let instance = |(key, visual): &(Key, Visual)| match visual {
        // A script that ran since the jump may have freed it.
        Visual::Instance(rid) | Visual::CpuParticles3D(rid) => {
            node::is_in_tree(id_of(*key)).then_some(*rid)
        }
        _ => None,
    };
    teleport_instances(jumped.filter_map(instance));
}

pub fn show_camera(camera: &Gd<Camera3D>, picture: &Affine3A, [right, up]: [f32; 2]) {
    let offset = Affine3A::from_translation(Vec3::new(right, up, 0.0));
    let view = Twin::from_core(orthonormalized::<Dim3>(picture) * offset);
    RenderingServer::singleton().camera_set_transform(camera.get_camera_rid(), view);
}

pub fn show_projection(camera: &Gd<Camera3D>, [_, _, fov, size, x, y, near, far]: Lens) {
    let (mut server, rid) = (RenderingServer::singleton(), camera.get_camera_rid());
    match camera.get_projection() {
        ProjectionType::ORTHOGONAL => server.camera_set_orthogonal(rid, size, near, far),
        ProjectionType::FRUSTUM => {
            server.camera_set_frustum(rid, size, Vector2::new(x, y), near, far)
        }
        _ => server.camera_set_perspective(rid, fov, near, far),
    }
}

/// Has the engine's interpolation blend a MultiMesh's instances, which it can since Godot 4.4.
pub fn interpolate_instances(multimesh: Rid) {
    let mut server = RenderingServer::singleton();
    let method = StringName::from("multimesh_set_physics_interpolated");
    if server.has_method(&method) {
        server.call(&method, &[multimesh.to_variant(), true.to_variant()]);
    }
}

/// Makes `RenderingServer.has_changed()` true, and changes nothing that is drawn.
pub fn note_change() {
    let mut server = RenderingServer::singleton();
    let item = server.canvas_item_create();
    server.canvas_item_clear(item);
    server.free_rid(item);
}

/// Whether the project's interpolation blends whatever an instance is told, as in Godot 4.4 alone.
pub fn blends_instances() -> bool {
    matches!(GdextBuild::godot_runtime_version_triple(), (4, 4, _))
}
