//! The mathematics that everything else builds on: the two spaces, poses, cubics and springs.
//!
//! Nothing here knows of ticks, nodes or peers.

pub mod cubic;
pub mod pose;
pub mod rng;
pub mod space;
pub mod spring;
