//! Owns the library's state, and calls the rest in order at each moment of an iteration.

mod animations;
pub mod audit;
pub mod buffers;
pub mod find_judder;
mod first_callback;
pub mod heartbeat;
mod hook;
pub mod jumps;
mod monitors;
pub mod nodes;
pub mod properties;
mod property_link;
pub mod readers;
mod rendering;
mod roster;
pub mod settle;
pub mod skeletons;
mod visibility;
pub mod whole_game;
pub mod world;
