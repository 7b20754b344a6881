//! Smooth's Godot classes. Nearly all behaviour lives in `smooth-core`.
//!
//! A pose flows one way, and so do imports: each module may use only those above it.

mod engine;

mod sources;

mod sinks;

mod replication;

mod runtime;

mod classes;

/// Runs once, when the engine has loaded the library.
fn start_up() {
    classes::clock::install();
    runtime::whole_game::install();
    runtime::find_judder::install();
}

/// Runs once, before the library is unloaded.
fn shut_down() {
    runtime::find_judder::shut_down();
    runtime::whole_game::shut_down();
    runtime::heartbeat::shut_down();
}
