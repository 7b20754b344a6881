//! Changing Smooth nodes themselves.

use std::cell::Cell;

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use smooth_core::world::Write;

use crate::engine::body::Physics;
use crate::engine::raw::node;
use crate::engine::{find, find_in_tree};
use crate::sources::scene::Tree;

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
pub fn write<D: Physics>(write: &Write<D, Tree<D>>) {
    let handle = &write.node;
    if let Some(top_level) = write.top_level
        && let Some(mut node) = find_in_tree::<D::Node>(handle.id())
    {
        quietly(|| D::set_top_level(&mut node, top_level));
    }
    handle.set_local(&write.local);
}

/// Has the engine tell a Smooth node of its moves, or no longer.
pub fn watch<D: Physics>(id: InstanceId, watches: bool) {
    // A script may have come to want these notifications too, and has no way to say so.
    if let Some(mut node) = find::<D::Node>(id).filter(|_| watches || !node::has_script(id)) {
        D::set_notify_transform(&mut node, watches);
    }
}

/// Keeps the engine from blending a Smooth node's children a second time, and from sending it the
/// reset that follows entering the tree, which would pass for a script's. Call it before it enters.
pub fn turn_interpolation_off(mut node: Gd<Node>) {
    quietly(|| node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF));
}
