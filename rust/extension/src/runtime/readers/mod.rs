//! What else in the engine reads a transform, and has to agree with the picture.
//!
//! Each kind of node has a file, and is told here of the moments that concern it.

pub mod cameras;
mod cpu_particles;
pub mod doppler;
pub mod draw_order;
pub mod gpu_particles;
pub mod lenses;
mod modifiers;
pub mod motion_vectors;
pub mod multimeshes;
pub mod pixel_views;
pub mod remotes;
pub mod soft_bodies;

use godot::prelude::*;
use smooth_core::world::{Frame, Tick};

use crate::engine::raw::node::{Class, classify};
use crate::sources::kinds::{self, Reader};

/// Any node has entered the tree. These matter wherever they are.
pub fn note_entered(id: InstanceId) {
    static KINDS: [(Class, fn(InstanceId)); 3] = [
        (Class::new("SoftBody3D"), soft_bodies::note),
        (Class::new("Viewport"), motion_vectors::note),
        (Class::new("WorldEnvironment"), motion_vectors::note),
    ];
    classify(id, &KINDS).inspect(|note| note(id));
    pixel_views::note(id);
}

/// A reader has come under a Smooth node.
pub fn note_drawn(id: InstanceId) {
    match kinds::reader(id) {
        Some(Reader::Camera) => {
            [cameras::note, lenses::note, doppler::note].iter().for_each(|it| it(id))
        }
        Some(Reader::Sound) => doppler::note(id),
        Some(Reader::CpuParticles) => cpu_particles::note(id),
        Some(Reader::GpuParticles) => gpu_particles::note(id),
        Some(Reader::Modifier) => modifiers::note(id),
        Some(Reader::MultiMesh) => multimeshes::note(id),
        Some(Reader::Remote) => remotes::note(id),
        None => {}
    }
}

/// Any node is leaving the tree.
pub fn forget(id: InstanceId) {
    cameras::forget(id);
    cpu_particles::forget(id);
    doppler::forget(id);
    draw_order::forget(id);
    gpu_particles::forget(id);
    lenses::forget(id);
    modifiers::forget(id);
    motion_vectors::forget(id);
    multimeshes::forget(id);
    pixel_views::forget(id);
    remotes::forget(id);
    soft_bodies::forget(id);
}

/// Call it when inserted nodes are on their targets.
pub fn begin_tick() {
    lenses::begin_tick();
    cameras::begin_tick();
}

/// Call it when the worlds have their samples.
pub fn end_tick(tick: &Tick) {
    lenses::end_tick();
    multimeshes::end_tick(tick);
    doppler::end_tick();
    remotes::end_tick();
}

/// Call it when inserted nodes are at their pictures.
pub fn begin_frame(frame: &Frame) {
    lenses::advance(frame);
    cpu_particles::begin_frame(frame);
    pixel_views::begin_frame();
}

/// After all `_process` calls, and before the calls that they deferred.
pub fn after_processing(frame: &Frame) {
    modifiers::run(frame);
    cpu_particles::run();
}
