//! Owns the library's state, and calls the rest in order at each moment of an iteration.

pub mod buffers;
pub mod canvas;
pub mod driver;
mod first_callback;
pub mod heartbeat;
mod monitors;
mod playback;
pub mod properties;
pub mod skeletons;

pub use playback::hear_playback;
