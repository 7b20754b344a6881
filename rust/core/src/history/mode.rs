//! The choice of path along a span, which is kept apart from the choice of its ends.

use super::{Curve, Span};
use crate::{Pose, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Interpolate,
    Extrapolate,
    Curved,
}

impl Mode {
    /// The pose at `fraction` of the tick. Without a `curve`, a curved path is straight.
    #[inline(always)]
    pub fn blend<S: Space>(
        self,
        span: &Span<S>,
        curve: Option<&Curve<S>>,
        fraction: f32,
    ) -> Pose<S> {
        match (self, curve) {
            _ if span.is_still() => span.to,
            (Self::Extrapolate, _) => span.extrapolate(fraction),
            (Self::Curved, Some(curve)) => curve.pose(span, fraction),
            _ => span.interpolate(fraction),
        }
    }
}
