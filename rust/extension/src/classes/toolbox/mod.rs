//! `SmoothDamper` and `SmoothMath`: interpolation for values that are not poses.

mod argument;
mod damper;
mod material;
mod math;
