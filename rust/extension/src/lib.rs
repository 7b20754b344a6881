//! Smooth's Godot classes. The mathematics lives in `smooth-core`.

mod body;
mod canvas;
mod dimension;
mod driver;
mod heartbeat;
mod monitors;
mod node;
mod raw;
mod report;
mod sync;
mod toolbox;

/// Runs once, when the engine has loaded the library.
fn start_up() {
    sync::register_project_settings();
}
