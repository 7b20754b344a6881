//! Having the 3D renderer draw a node at its picture.
//!
//! The renderer holds a global transform for each instance and camera. Those given just before it
//! draws are the ones that count, with the project's interpolation on or off.

use glam::Affine3A;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, CpuParticles3D, RenderingServer};
use godot::prelude::*;
use smooth_core::Dim3;
use smooth_core::math::pose::orthonormalized;
use smooth_core::world::{self, Drawn, Key};

use crate::engine::raw::{Batch, node, teleport_instances};
use crate::engine::{Packed, Twin, find, find_in_tree};
use crate::sources::scene::id_of;
use crate::sources::visual::Visual;

/// One frame's instances and cameras.
#[derive(Default)]
pub struct Instances {
    batch: Batch<Dim3>,
    /// Those that take more than their picture.
    special: Vec<(Key, Visual, Affine3A)>,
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
}

impl Instances {
    /// Hands them all to the renderer, and is then ready for the next frame.
    pub fn send(&mut self) {
        for (key, visual, picture) in self.special.drain(..) {
            show_special(&mut self.batch, id_of(key), visual, &picture);
        }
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
        Visual::Camera3D => {
            let Some(camera) = find::<Camera3D>(id) else { return };
            let offset = Vector3::new(camera.get_h_offset(), camera.get_v_offset(), 0.0);
            let view = orthonormalized::<Dim3>(picture)
                * Affine3A::from_translation(offset.to_core().into());
            RenderingServer::singleton()
                .camera_set_transform(camera.get_camera_rid(), Twin::from_core(view));
        }
        Visual::None | Visual::Instance(_) | Visual::Item { .. } => {}
    }
}

/// Keeps temporal anti-aliasing from smearing a jump.
pub fn reset_motion_vectors(jumped: &[(Key, Visual)]) {
    let instance = |(key, visual): &(Key, Visual)| match visual {
        // A script that ran since the jump may have freed it.
        Visual::Instance(rid) | Visual::CpuParticles3D(rid) => {
            node::is_in_tree(id_of(*key)).then_some(*rid)
        }
        _ => None,
    };
    if !jumped.is_empty() {
        teleport_instances(jumped.iter().filter_map(instance));
    }
}

/// The properties of a Camera3D's projection that the engine's interpolation blends.
pub type Lens = [f32; 6];

pub fn lens_of(camera: &Gd<Camera3D>) -> Lens {
    let Vector2 { x, y } = camera.get_frustum_offset();
    [camera.get_fov(), camera.get_size(), x, y, camera.get_near(), camera.get_far()]
}

pub fn show_lens(camera: &Gd<Camera3D>, [fov, size, x, y, near, far]: Lens) {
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
