//! What it takes to move a node and put it back unnoticed, for thousands of nodes in a frame.
//!
//! Each call looks its node up anew, and does nothing once that has gone.

use godot::prelude::*;

use super::node::ask;
use crate::engine::Dimension;

/// Whether the engine tells a node of a change of its global transform, and of its own.
pub type Notifications = [bool; 2];

/// Calls a method that CanvasItem and Node3D both have.
macro_rules! ask_spatial {
    ($space:ty, $id:expr, $($method:tt)*) => {
        if <$space>::IS_3D { ask!($id, "Node3D", $($method)*) } else { ask!($id, "CanvasItem", $($method)*) }
    };
}

/// `None` unless the node has a transform in this space.
pub fn notifications<D: Dimension>(id: InstanceId) -> Option<Notifications> {
    Some([
        ask_spatial!(D, id, "is_transform_notification_enabled", 36_873_697() -> bool)?,
        ask_spatial!(D, id, "is_local_transform_notification_enabled", 36_873_697() -> bool)?,
    ])
}

/// Turns those that are named on or off, and leaves the others.
pub fn switch_notifications<D: Dimension>(id: InstanceId, named: Notifications, is_on: bool) {
    if named[0] {
        ask_spatial!(D, id, "set_notify_transform", 2_586_408_642(is_on) -> ());
    }
    if named[1] {
        ask_spatial!(D, id, "set_notify_local_transform", 2_586_408_642(is_on) -> ());
    }
}

/// May run a user's script: hold no borrow or lock.
pub fn notify(id: InstanceId, what: impl Into<i32>) {
    let what = i64::from(what.into());
    ask!(id, "Object", "notification", 4_023_243_586(what, false) -> ());
}

/// A node's `rotation`, `scale` and `skew`. Its transform does not hold all that these do, such as
/// a rotation past half a turn, or which axis is mirrored.
#[derive(Clone, Copy, PartialEq)]
pub enum Components {
    Plane { rotation: f64, scale: Vector2, skew: f64 },
    Volume { rotation: Vector3, scale: Vector3 },
}

impl Components {
    pub fn of<D: Dimension>(id: InstanceId) -> Option<Self> {
        Some(if D::IS_3D {
            Self::Volume {
                rotation: ask!(id, "Node3D", "get_rotation", 3_360_562_783() -> Vector3)?,
                scale: ask!(id, "Node3D", "get_scale", 3_360_562_783() -> Vector3)?,
            }
        } else {
            Self::Plane {
                rotation: ask!(id, "Node2D", "get_rotation", 1_740_695_150() -> f64)?,
                scale: ask!(id, "Node2D", "get_scale", 3_341_600_327() -> Vector2)?,
                skew: ask!(id, "Node2D", "get_skew", 1_740_695_150() -> f64)?,
            }
        })
    }

    /// May notify, and so run a user's script: hold no borrow or lock.
    pub fn assign_to(self, id: InstanceId) {
        match self {
            Self::Volume { rotation, scale } => {
                ask!(id, "Node3D", "set_rotation", 3_460_891_852(rotation) -> ());
                ask!(id, "Node3D", "set_scale", 3_460_891_852(scale) -> ());
            }
            Self::Plane { rotation, scale, skew } => {
                ask!(id, "Node2D", "set_rotation", 373_806_689(rotation) -> ());
                ask!(id, "Node2D", "set_scale", 743_155_724(scale) -> ());
                ask!(id, "Node2D", "set_skew", 373_806_689(skew) -> ());
            }
        }
    }
}
