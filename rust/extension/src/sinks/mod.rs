//! Writing: how a picture reaches the engine.

pub mod bones;
pub mod multimesh;
pub mod packed;
pub mod property;
