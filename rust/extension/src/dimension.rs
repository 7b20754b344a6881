//! The engine's side of a [`Space`]: its classes, and conversion of its value types.

use std::fmt::Display;

use glam::{Affine2, Affine3A, Mat2, Mat3A, Vec2, Vec3A};
use godot::classes::{
    CharacterBody2D, CharacterBody3D, PhysicsBody2D, PhysicsBody3D, RigidBody2D, RigidBody3D,
};
use godot::meta::{FromGodot, ToGodot};
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use smooth_core::{Dim2, Dim3, Space, Vector};

/// An engine value type and its twin in `smooth-core`.
pub trait Twin:
    Copy + Default + PartialEq + Display + ToGodot + FromGodot + Send + Sync + 'static
{
    type Core;

    fn to_core(self) -> Self::Core;
    fn from_core(value: Self::Core) -> Self;
}

/// One of the engine's node classes.
pub trait EngineNode: Inherits<Node> + Bounds<Declarer = bounds::DeclEngine> {}
impl<T: Inherits<Node> + Bounds<Declarer = bounds::DeclEngine>> EngineNode for T {}

pub trait Dimension: Space {
    /// "2D" or "3D", for messages.
    const SUFFIX: &'static str;
    const IS_3D: bool = <Self::Vector as Vector>::AXES == 3;

    type Node: EngineNode;
    type Body: EngineNode;
    type RigidBody: EngineNode;
    type CharacterBody: EngineNode;
    type EngineTransform: Twin<Core = Self::Affine>;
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
}

macro_rules! impl_dimension {
    ($space:ty, $suffix:literal, $node:ty, $body:ty, $rigid:ty, $character:ty,
     $transform:ty, $vector:ty, $spin:ty) => {
        impl Dimension for $space {
            const SUFFIX: &'static str = $suffix;

            type Node = $node;
            type Body = $body;
            type RigidBody = $rigid;
            type CharacterBody = $character;
            type EngineTransform = $transform;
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
        }
    };
}

impl_dimension!(
    Dim2,
    "2D",
    Node2D,
    PhysicsBody2D,
    RigidBody2D,
    CharacterBody2D,
    Transform2D,
    Vector2,
    f32
);
impl_dimension!(
    Dim3,
    "3D",
    Node3D,
    PhysicsBody3D,
    RigidBody3D,
    CharacterBody3D,
    Transform3D,
    Vector3,
    Vector3
);

impl Twin for f32 {
    type Core = f32;

    fn to_core(self) -> f32 {
        self
    }
    fn from_core(value: f32) -> Self {
        value
    }
}

impl Twin for Vector2 {
    type Core = Vec2;

    #[inline]
    fn to_core(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
    #[inline]
    fn from_core(value: Vec2) -> Self {
        Self::new(value.x, value.y)
    }
}

impl Twin for Vector3 {
    type Core = Vec3A;

    #[inline]
    fn to_core(self) -> Vec3A {
        Vec3A::new(self.x, self.y, self.z)
    }
    #[inline]
    fn from_core(value: Vec3A) -> Self {
        Self::new(value.x, value.y, value.z)
    }
}

impl Twin for Transform2D {
    type Core = Affine2;

    #[inline]
    fn to_core(self) -> Affine2 {
        let matrix2 = Mat2::from_cols(self.a.to_core(), self.b.to_core());
        Affine2 { matrix2, translation: self.origin.to_core() }
    }
    #[inline]
    fn from_core(value: Affine2) -> Self {
        let [a, b, origin] = [value.x_axis, value.y_axis, value.translation].map(Twin::from_core);
        Self { a, b, origin }
    }
}

// A `Basis` holds rows, glam columns.
impl Twin for Transform3D {
    type Core = Affine3A;

    #[inline]
    fn to_core(self) -> Affine3A {
        let [x, y, z] = self.basis.rows.map(Twin::to_core);
        Affine3A {
            matrix3: Mat3A::from_cols(x, y, z).transpose(),
            translation: self.origin.to_core(),
        }
    }
    #[inline]
    fn from_core(value: Affine3A) -> Self {
        let rows = value.matrix3.transpose();
        let rows = [rows.x_axis, rows.y_axis, rows.z_axis].map(Twin::from_core);
        Self { basis: Basis { rows }, origin: Twin::from_core(value.translation) }
    }
}

/// The node with this id, if it is alive and of this class.
pub fn find<T: EngineNode>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}

/// Like [`find`], and inside the tree.
pub fn find_in_tree<T: EngineNode>(id: InstanceId) -> Option<Gd<T>> {
    find::<T>(id).filter(|node| node.upcast_ref::<Node>().is_inside_tree())
}

/// The parent, if it is of the same dimension.
pub fn parent_of<D: Dimension>(node: &Gd<D::Node>) -> Option<Gd<D::Node>> {
    node.upcast_ref::<Node>().get_parent()?.try_cast().ok()
}

/// Visits `root` and its descendants, internal ones too, leaving out the children of every node
/// for which `visit` returns false.
pub fn walk(root: Gd<Node>, mut visit: impl FnMut(&Gd<Node>) -> bool) {
    let mut stack = vec![root];
    while let Some(node) = stack.pop() {
        if visit(&node) {
            stack.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        }
    }
}
