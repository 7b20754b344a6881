//! Owns the library's state, and calls the rest in order at each moment of an iteration.

mod animations;
pub mod audit;
pub mod buffers;
mod cameras;
mod emitters;
mod first_callback;
pub mod heartbeat;
pub mod jumps;
mod lenses;
mod monitors;
mod multimeshes;
pub mod nodes;
pub mod properties;
mod property_link;
mod rendering;
pub mod settle;
pub mod skeletons;
mod soft_bodies;
pub mod world;
