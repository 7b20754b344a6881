//! The world, driven as the engine would drive it, on a scene tree of our own.

mod clock;
mod copiers;
mod finding;
mod game;
mod jumps;
mod pace;
mod parts;
mod random;
mod recorded;
mod screen;
mod shortcuts;
mod stages;
mod stills;
#[path = "../support/mod.rs"]
mod support;
mod tree;
mod work;
