//! What else than a node's pose can be blended and damped: properties, crowds and bones.

mod blendable;
mod bones;
mod capped;
mod damper;
mod instances;
mod progress;
mod property;
mod quantity;
mod slots;
mod wrap;

pub use blendable::{Blendable, Element, Form, Number, blend_transforms};
pub use bones::{Bones, Simulated};
pub use capped::{Tuning, VectorMotion};
pub use damper::Damper;
pub use instances::InstanceLayout;
use progress::Progress;
pub use property::PropertyHistory;
pub use quantity::{Kind, Quantity};
pub use slots::{SlotShape, Slots};
pub use wrap::Wrap;

use std::f64::consts::{PI, TAU};

/// The weight `t`, clamped, with no slope at either end.
pub fn smooth_step(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The weight `t`, clamped, with neither slope nor curvature at either end.
pub fn smoother_step(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * t * (t * (6.0 * t - 15.0) + 10.0)
}

/// The part of a gap that an exponential chase closes in `delta`.
pub fn damp_weight(smooth_time: f64, delta: f64) -> f64 {
    if delta == 0.0 { 0.0 } else { -(-delta / smooth_time).exp_m1() }
}

/// The angle that points like `angle` and lies within half a turn of `near`.
pub fn nearest_angle(angle: f64, near: f64) -> f64 {
    if (angle - near).abs() <= PI {
        return angle;
    }
    near + ((angle % TAU - near % TAU + PI).rem_euclid(TAU) - PI)
}
