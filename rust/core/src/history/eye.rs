//! Telling a jump that nobody has announced from a fast move.
//!
//! A move that is wrongly cut shows for one tick as it would without Smooth.

use super::last_resort::dwarfs;
use crate::{Space, Vector};

/// In radians a second.
pub const FASTEST_TURN: f32 = 2.0 * std::f32::consts::TAU;

/// Nothing that starts at once at more than this is followed by eye: in metres or pixels a second.
pub fn fastest_move<S: Space>() -> f32 {
    if S::Vector::AXES == 3 { 40.0 } else { 1500.0 }
}

/// The time that a step is judged over. Ticks that are shorter than a frame are seen together.
pub fn glance(tick_length: f32) -> f32 {
    tick_length.max(1.0 / 60.0)
}

/// The length of a tick's step, or its angle, and that of the tick before.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub last: f32,
    pub before: f32,
}

impl Steps {
    /// `limit` is what can be followed in a tick.
    pub fn is_leap(self, limit: f32) -> bool {
        self.last > limit && dwarfs(self.last * self.last, self.before * self.before)
    }
}

/// Whether a leap is no jump, given the longest step that a body's velocity or the solver accounts for.
pub fn is_explained(leap: f32, limit: f32, own_step: f32) -> bool {
    leap <= limit + 2.0 * own_step
}

/// Whether a leap looks like that of something that follows another.
pub fn is_like(leap: f32, other: f32) -> bool {
    (leap - other).abs() < 0.25 * other
}
