//! The mathematics of Smooth, free of any engine.
//!
//! Everything is written once over [`Space`], which [`Dim2`] and [`Dim3`] implement.
#![forbid(unsafe_code)]

pub mod follow;
pub mod math;
pub mod net;
pub mod value;

pub use follow::Jump;
pub use math::pose::{Pose, is_usable};
pub use math::space::{Affine, Dim2, Dim3, Matrix, Rotation, Space, Vector};
