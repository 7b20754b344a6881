//! Smooth's Godot classes. The mathematics lives in `smooth-core`.

mod dimension;
mod raw;
mod report;
mod toolbox;
