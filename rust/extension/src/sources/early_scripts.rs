//! Whether a game moves things in a tick ahead of our own handler of `physics_frame`.

use std::cell::Cell;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

thread_local! {
    static EXIST: Cell<bool> = const { Cell::new(false) };
}

/// Call it just before we connect. A main loop's script runs before the signal, and a handler that is
/// connected once, as by `await`, comes after ours the next time.
pub fn look_for(tree: &Gd<SceneTree>) {
    let lasts = |connection: VarDictionary| {
        connection
            .at("flags")
            .try_to()
            .is_ok_and(|it: u32| u64::from(it) & ConnectFlags::ONE_SHOT.ord() == 0)
    };
    let has_handler = tree.get_signal_connection_list("physics_frame").iter_shared().any(lasts);
    EXIST.set(has_handler || tree.has_method("_physics_process"));
}

pub fn exist() -> bool {
    EXIST.get()
}
