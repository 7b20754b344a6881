//! What kind of node each of the engine's classes is to a world.

use godot::prelude::*;
use smooth_core::world::Kind;

use crate::engine::Dimension;
use crate::engine::raw::node::{Class, classify};

/// The first that fits counts.
static PLANE: [(Class, Kind); 10] = [
    (Class::new("RigidBody2D"), Kind::RigidBody),
    (Class::new("AnimatableBody2D"), Kind::OtherBody),
    (Class::new("StaticBody2D"), Kind::StaticBody),
    (Class::new("PhysicsBody2D"), Kind::OtherBody),
    (Class::new("CollisionShape2D"), Kind::Shape),
    (Class::new("CollisionPolygon2D"), Kind::Shape),
    (Class::new("Camera2D"), Kind::Camera),
    (Class::new("MultiMeshInstance2D"), Kind::MultiMesh),
    (Class::new("Control"), Kind::Control),
    (Class::new("CanvasItem"), Kind::Plain),
];

static VOLUME: [(Class, Kind); 12] = [
    (Class::new("GPUParticles3D"), Kind::Emitter),
    (Class::new("MultiMeshInstance3D"), Kind::MultiMesh),
    (Class::new("VisualInstance3D"), Kind::Plain),
    (Class::new("CollisionShape3D"), Kind::Shape),
    (Class::new("RigidBody3D"), Kind::RigidBody),
    (Class::new("AnimatableBody3D"), Kind::OtherBody),
    (Class::new("StaticBody3D"), Kind::StaticBody),
    (Class::new("PhysicsBody3D"), Kind::OtherBody),
    (Class::new("CollisionPolygon3D"), Kind::Shape),
    (Class::new("Camera3D"), Kind::Camera),
    (Class::new("VehicleWheel3D"), Kind::Wheel),
    (Class::new("Node3D"), Kind::Plain),
];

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
