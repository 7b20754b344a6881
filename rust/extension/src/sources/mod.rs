//! Reading: what the game has done, in the terms of `smooth-core`.

pub mod bones;
pub mod packed;
pub mod property;
