//! Positions and rotations as whole numbers of steps.
//!
//! A position is off by at most half a step on each axis, and a rotation by at most 0.16 degrees.

use std::f32::consts::PI;

use super::WirePose;
use crate::Space;
use crate::net::Snapshot;
use crate::net::codec::Record;

/// The bits of each component of a spin, and the radians of one step. An even number of steps in
/// a half turn keeps right angles exact.
pub(super) const SPIN_BITS: u32 = 11;
pub(super) const SPIN_STEP: f32 = PI / 1020.0;

/// Beyond this many steps, a float is as coarse as they are.
const MOST_STEPS: f32 = (1 << 24) as f32;

pub(super) fn fits(record: &Record, precision: f32) -> bool {
    let position = &record.numbers[..record.ends()[0]];
    position.iter().all(|number| number.abs() < MOST_STEPS * precision)
}

#[inline]
pub(super) fn to_steps(number: f32, step: f32) -> i32 {
    (f64::from(number) / f64::from(step) + 0.5f64.copysign(number.into())) as i32
}

#[inline]
pub(super) fn from_steps(steps: i32, step: f32) -> f32 {
    (f64::from(steps) * f64::from(step)) as f32
}

/// The snapshot with the pose that a packet of this precision delivers.
pub fn as_received<S: Space>(snapshot: &Snapshot<S>, precision: f32) -> Snapshot<S> {
    let WirePose { layout, mut record } = WirePose::new(snapshot, precision);
    if layout.precision > 0.0 {
        let [position, spin, _] = record.ends();
        for (index, number) in record.numbers[..spin].iter_mut().enumerate() {
            let step = if index < position { precision } else { SPIN_STEP };
            *number = from_steps(to_steps(*number, step), step);
        }
    }
    record.snapshot().map_or(*snapshot, |received| Snapshot { pose: received.pose, ..*snapshot })
}
