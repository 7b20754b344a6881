//! The mathematics of Smooth, free of any engine.
//!
//! Everything is written once over [`Space`], which [`Dim2`] and [`Dim3`] implement. A pose
//! flows one way, and so do imports: each module may use only those above it.
#![forbid(unsafe_code)]

pub mod math;

pub mod value;

pub mod history;

pub mod stages;

pub mod net;

pub mod world;

pub mod audit;

pub mod replication;

pub use math::pose::{Pose, is_same, is_usable};
pub use math::space::{Affine, Dim2, Dim3, Matrix, Rotation, Space, Vector};
