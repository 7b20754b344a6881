//! What kind of node each of the engine's classes is to a world.

use godot::prelude::*;
use smooth_core::world::Kind;

use crate::engine::raw::node::{Class, classify};
use crate::engine::{Dimension, find};

/// The first that fits counts.
static PLANE: [(Class, Kind); 12] = [
    (Class::new("RigidBody2D"), Kind::RigidBody),
    (Class::new("AnimatableBody2D"), Kind::OtherBody),
    (Class::new("StaticBody2D"), Kind::StaticBody),
    (Class::new("PhysicsBody2D"), Kind::OtherBody),
    (Class::new("CollisionShape2D"), Kind::Shape),
    (Class::new("CollisionPolygon2D"), Kind::Shape),
    (Class::new("Camera2D"), Kind::Camera),
    (Class::new("MultiMeshInstance2D"), Kind::Reader),
    (Class::new("CPUParticles2D"), Kind::CpuParticles2D),
    (Class::new("RemoteTransform2D"), Kind::Reader),
    (Class::new("Control"), Kind::Control),
    (Class::new("CanvasItem"), Kind::Plain),
];

static VOLUME: [(Class, Kind); 17] = [
    (Class::new("GPUParticles3D"), Kind::Reader),
    (Class::new("CPUParticles3D"), Kind::Reader),
    (Class::new("MultiMeshInstance3D"), Kind::Reader),
    (Class::new("VisualInstance3D"), Kind::Plain),
    (Class::new("CollisionShape3D"), Kind::Shape),
    (Class::new("RigidBody3D"), Kind::RigidBody),
    (Class::new("AnimatableBody3D"), Kind::OtherBody),
    (Class::new("StaticBody3D"), Kind::StaticBody),
    (Class::new("PhysicsBody3D"), Kind::OtherBody),
    (Class::new("CollisionPolygon3D"), Kind::Shape),
    (Class::new("Camera3D"), Kind::Camera),
    (Class::new("VehicleWheel3D"), Kind::Wheel),
    (Class::new("SkeletonModifier3D"), Kind::Reader),
    (Class::new("AudioStreamPlayer3D"), Kind::Reader),
    (Class::new("AudioListener3D"), Kind::Reader),
    (Class::new("RemoteTransform3D"), Kind::Reader),
    (Class::new("Node3D"), Kind::Plain),
];

/// A node that needs more than a pose.
#[derive(Clone, Copy)]
pub enum Reader {
    Camera,
    /// A player or a listener.
    Sound,
    CpuParticles,
    GpuParticles,
    Modifier,
    MultiMesh,
    Remote,
}

/// `None` also for the modifiers that ask for no node's place.
pub fn reader(id: InstanceId) -> Option<Reader> {
    static READERS: [(Class, Option<Reader>); 13] = [
        (Class::new("Camera2D"), Some(Reader::Camera)),
        (Class::new("Camera3D"), Some(Reader::Camera)),
        (Class::new("AudioStreamPlayer3D"), Some(Reader::Sound)),
        (Class::new("AudioListener3D"), Some(Reader::Sound)),
        (Class::new("CPUParticles2D"), Some(Reader::CpuParticles)),
        (Class::new("CPUParticles3D"), Some(Reader::CpuParticles)),
        (Class::new("GPUParticles3D"), Some(Reader::GpuParticles)),
        (Class::new("PhysicalBoneSimulator3D"), None),
        (Class::new("SkeletonModifier3D"), Some(Reader::Modifier)),
        (Class::new("MultiMeshInstance2D"), Some(Reader::MultiMesh)),
        (Class::new("MultiMeshInstance3D"), Some(Reader::MultiMesh)),
        (Class::new("RemoteTransform2D"), Some(Reader::Remote)),
        (Class::new("RemoteTransform3D"), Some(Reader::Remote)),
    ];
    // An extension's class has the tag of the engine's class that it extends.
    classify(id, &READERS)?
        .filter(|_| !find::<Node>(id).is_some_and(|it| it.is_class("SmoothSkeleton3D")))
}

pub fn of<D: Dimension>(id: InstanceId) -> Kind {
    classify(id, if D::IS_3D { &VOLUME } else { &PLANE }).unwrap_or(Kind::Other)
}

pub fn is_layer<D: Dimension>(id: InstanceId) -> bool {
    static LAYER: Class = Class::new("CanvasLayer");
    !D::IS_3D && LAYER.has(id)
}

pub fn is_remote_transform<D: Dimension>(id: InstanceId) -> bool {
    static REMOTES: [Class; 2] = [Class::new("RemoteTransform2D"), Class::new("RemoteTransform3D")];
    REMOTES[usize::from(D::IS_3D)].has(id)
}
