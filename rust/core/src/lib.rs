//! The mathematics of Smooth, free of any engine.
//!
//! Everything is written once over [`Space`], which [`Dim2`] and [`Dim3`] implement.
#![forbid(unsafe_code)]

pub mod follow;
pub mod net;
pub mod pose;
pub mod rng;
pub mod space;
pub mod spring;
pub mod toolbox;

pub use follow::Jump;
pub use pose::Pose;
pub use space::{Affine, Dim2, Dim3, Matrix, Rotation, Space, Vector};
