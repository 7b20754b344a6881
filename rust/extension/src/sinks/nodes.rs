//! Changing Smooth nodes themselves.

use std::cell::Cell;

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use smooth_core::world::Write;

use crate::engine::body::Physics;
use crate::engine::{Twin, find_in_tree};
use crate::sources::scene::SceneNode;

thread_local! {
    static OWN_RESET: Cell<bool> = const { Cell::new(false) };
}

/// Runs a change that makes the engine send its interpolation reset, which must not cut.
fn quietly(change: impl FnOnce()) {
    let outer = OWN_RESET.replace(true);
    change();
    OWN_RESET.set(outer);
}

pub fn own_reset_is_under_way() -> bool {
    OWN_RESET.get()
}

#[inline]
pub fn write<D: Physics>(write: &Write<D, SceneNode<D>>) {
    let handle = &write.node.handle;
    if let Some(top_level) = write.top_level
        && let Some(mut node) = find_in_tree::<D::Node>(handle.id())
    {
        quietly(|| D::set_top_level(&mut node, top_level));
    }
    handle.set_local(&Twin::from_core(write.local));
}

/// Keeps the engine from blending an inserted node and its children a second time.
pub fn set_interpolated(mut node: Gd<Node>, is_interpolated: bool) {
    let mode = if is_interpolated {
        PhysicsInterpolationMode::INHERIT
    } else {
        PhysicsInterpolationMode::OFF
    };
    quietly(|| node.set_physics_interpolation_mode(mode));
}
