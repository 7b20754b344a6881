//! Muting a mesh: keeping the engine from telling it of its moves, while nobody else listens.
//!
//! The flag is neither saved nor duplicated, and no script can read it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::Os;
use godot::prelude::*;

use crate::engine::callable;

/// Whether a muted mesh has been given a script since the last frame.
static HAS_NEW_SCRIPT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static ON_NEW_SCRIPT: RefCell<Option<Callable>> = const { RefCell::new(None) };
}

fn on_new_script() -> Callable {
    let make = || callable("smooth_new_script", |_| HAS_NEW_SCRIPT.store(true, Ordering::Relaxed));
    ON_NEW_SCRIPT.with_borrow_mut(|known| known.get_or_insert_with(make).clone())
}

/// Whether a frame is drawn only if the renderer has heard of a change.
pub fn draws_only_changes() -> bool {
    Os::singleton().is_in_low_processor_usage_mode()
}

/// Whether the frame that is being drawn may keep meshes muted.
pub fn may_mute() -> bool {
    !HAS_NEW_SCRIPT.swap(false, Ordering::Relaxed) && !draws_only_changes()
}

pub fn mute(mut mesh: Gd<Node3D>) -> bool {
    if mesh.get_script().is_some() || !mesh.is_transform_notification_enabled() {
        return false;
    }
    // It is muted already if it has been linked anew.
    if !mesh.is_connected("script_changed", &on_new_script()) {
        mesh.connect("script_changed", &on_new_script());
        mesh.set_ignore_transform_notification(true);
    }
    true
}

pub fn unmute(mut mesh: Gd<Node3D>) {
    mesh.disconnect("script_changed", &on_new_script());
    mesh.set_ignore_transform_notification(false);
}

/// Call it on the main thread, before the library is unloaded.
pub fn shut_down() {
    ON_NEW_SCRIPT.take();
}
