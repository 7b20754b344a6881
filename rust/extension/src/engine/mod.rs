//! The engine as the rest of the library sees it: handles, conversion and messages.
//!
//! Nothing here keeps state about Smooth's nodes. All `unsafe` is in [`raw`].

pub mod body;
pub mod build;
mod convert;
mod dimension;
mod lock;
mod packed;
pub mod project;
pub mod raw;
pub mod report;
mod tree;
pub mod value;
pub mod workers;

pub use convert::Twin;
pub use dimension::{Dimension, EngineNode};
pub use lock::lock;
pub use packed::Packed;
pub use tree::{
    callable, defer, find, find_in_tree, on_main_thread, parent_of, scene_tree, walk, walk_ids,
};
