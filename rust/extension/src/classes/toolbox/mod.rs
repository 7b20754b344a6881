//! `SmoothDamper` and `SmoothMath`: interpolation for values that are not poses.

mod argument;
mod damper;
mod material;
mod math;

pub(super) use argument::non_negative;
