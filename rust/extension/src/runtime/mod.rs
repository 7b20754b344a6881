//! Owns the library's state, and calls the rest in order at each moment of an iteration.

pub mod audit;
pub mod buffers;
mod cameras;
mod first_callback;
pub mod heartbeat;
pub mod jumps;
mod monitors;
pub mod nodes;
mod playback;
pub mod properties;
mod rendering;
pub mod skeletons;
pub mod world;

pub use playback::hear_playback;
