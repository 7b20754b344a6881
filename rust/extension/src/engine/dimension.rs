//! The engine's side of a [`Space`]: its classes and value types, so that behaviour is written
//! once.

use godot::classes::{
    AnimatableBody2D, AnimatableBody3D, CanvasItem, CharacterBody2D, CharacterBody3D,
    PhysicsBody2D, PhysicsBody3D, RigidBody2D, RigidBody3D,
};
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use smooth_core::{Dim2, Dim3, Space, Vector};

use super::Twin;
use super::packed::{Packed, Packed2D, Packed3D};

/// One of the engine's node classes.
pub trait EngineNode: Inherits<Node> + Bounds<Declarer = bounds::DeclEngine> {}
impl<T: Inherits<Node> + Bounds<Declarer = bounds::DeclEngine>> EngineNode for T {}

pub trait Dimension: Space {
    /// "2D" or "3D", for messages.
    const SUFFIX: &'static str;
    const IS_3D: bool = <Self::Vector as Vector>::AXES == 3;

    type Node: EngineNode;
    /// Whatever has a transform in this space. In 2D that takes in controls.
    type Spatial: EngineNode;
    type Body: EngineNode;
    type RigidBody: EngineNode;
    type CharacterBody: EngineNode;
    type AnimatableBody: EngineNode;
    type EngineTransform: Twin<Core = Self::Affine>;
    type Packed: Packed<Core = Self::Affine>;
    type EngineVector: Twin<Core = Self::Vector>;
    type EngineSpin: Twin<Core = Self::Spin>;

    /// The node must be inside the tree.
    fn global(node: &Gd<Self::Node>) -> Self::Affine;
    fn local(node: &Gd<Self::Node>) -> Self::Affine;
    /// May notify, and so run a user's script: hold no borrow or lock.
    fn set_global(node: &mut Gd<Self::Node>, transform: Self::Affine);
    /// May notify, and so run a user's script: hold no borrow or lock.
    fn set_local(node: &mut Gd<Self::Node>, transform: Self::Affine);
    fn is_top_level(node: &Gd<Self::Node>) -> bool;
    /// May notify, and so run a user's script: hold no borrow or lock.
    fn set_top_level(node: &mut Gd<Self::Node>, top_level: bool);
    fn set_notify_transform(node: &mut Gd<Self::Node>, notifies: bool);

    /// The transform, if this is 2D.
    fn in_plane(transform: &Self::Affine) -> Option<glam::Affine2> {
        (transform as &dyn std::any::Any).downcast_ref().copied()
    }
}

macro_rules! impl_dimension {
    ($space:ty, $suffix:literal, $node:ty, $spatial:ty, $body:ty, $rigid:ty, $character:ty, $animatable:ty,
     $transform:ty, $packed:ty, $vector:ty, $spin:ty) => {
        impl Dimension for $space {
            const SUFFIX: &'static str = $suffix;

            type Node = $node;
            type Spatial = $spatial;
            type Body = $body;
            type RigidBody = $rigid;
            type CharacterBody = $character;
            type AnimatableBody = $animatable;
            type EngineTransform = $transform;
            type Packed = $packed;
            type EngineVector = $vector;
            type EngineSpin = $spin;

            fn global(node: &Gd<$node>) -> Self::Affine {
                node.get_global_transform().to_core()
            }
            fn local(node: &Gd<$node>) -> Self::Affine {
                node.get_transform().to_core()
            }
            fn set_global(node: &mut Gd<$node>, transform: Self::Affine) {
                node.set_global_transform(Twin::from_core(transform));
            }
            fn set_local(node: &mut Gd<$node>, transform: Self::Affine) {
                node.set_transform(Twin::from_core(transform));
            }
            fn is_top_level(node: &Gd<$node>) -> bool {
                node.is_set_as_top_level()
            }
            fn set_top_level(node: &mut Gd<$node>, top_level: bool) {
                node.set_as_top_level(top_level);
            }
            fn set_notify_transform(node: &mut Gd<$node>, notifies: bool) {
                node.set_notify_transform(notifies);
            }
        }
    };
}

impl_dimension!(
    Dim2,
    "2D",
    Node2D,
    CanvasItem,
    PhysicsBody2D,
    RigidBody2D,
    CharacterBody2D,
    AnimatableBody2D,
    Transform2D,
    Packed2D,
    Vector2,
    f32
);
impl_dimension!(
    Dim3,
    "3D",
    Node3D,
    Node3D,
    PhysicsBody3D,
    RigidBody3D,
    CharacterBody3D,
    AnimatableBody3D,
    Transform3D,
    Packed3D,
    Vector3,
    Vector3
);
