//! One type for everything that can be blended.

use glam::{DQuat, DVec3, DVec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Vector2,
    Vector3,
    Vector4,
    Color,
    Quaternion,
}

impl Kind {
    /// The kind of this kind's velocity.
    pub fn rate(self) -> Self {
        if self == Self::Quaternion { Self::Vector3 } else { self }
    }
}

/// A finite value of some [`Kind`]. Unused parts are zero, and a quaternion has length one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub kind: Kind,
    pub parts: DVec4,
}

impl Quantity {
    /// `None` for a zero quaternion and for parts that the engine's type cannot hold.
    pub fn new(kind: Kind, parts: DVec4) -> Option<Self> {
        let parts = match kind {
            Kind::Number => parts.is_finite().then_some(parts),
            Kind::Quaternion => parts.try_normalize(),
            _ => parts.as_vec4().is_finite().then_some(parts),
        }?;
        Some(Self { kind, parts })
    }

    /// The value at `t`, from 0 to 1, on the way to `to`, which is of the same kind. Rotations
    /// turn the short way at a constant rate. The ends are exact, and so is a blend of equals.
    pub fn blend(self, to: Self, t: f64) -> Self {
        if t <= 0.0 || self == to {
            return self;
        }
        if t >= 1.0 {
            return to;
        }
        self.along(to, t)
    }

    /// Like [`Self::blend`], but it goes on beyond both ends.
    pub fn along(self, to: Self, t: f64) -> Self {
        let parts = if self.kind == Kind::Quaternion {
            turned(self.parts, turn_between(self.parts, to.parts) * t)
        } else {
            // The difference of the two could overflow.
            self.parts * (1.0 - t) + to.parts * t
        };
        Self { parts, ..self }
    }

    /// Blends the corners of a box with one axis per weight. The first axis varies fastest, and
    /// there must be two corners to the power of the axes.
    pub fn multilinear(corners: &[Self], weights: &[f64]) -> Self {
        let Some((&t, inner)) = weights.split_last() else { return corners[0] };
        let (near, far) = corners.split_at(corners.len() / 2);
        Self::multilinear(near, inner).blend(Self::multilinear(far, inner), t)
    }
}

/// The shortest turn about the outer axes from one unit quaternion to another, as a scaled axis.
pub(super) fn turn_between(from: DVec4, to: DVec4) -> DVec3 {
    let turn = DQuat::from_vec4(to) * DQuat::from_vec4(from).conjugate();
    let axis = turn.xyz() * turn.w.signum();
    // glam's own conversion drops tiny angles, which would stall a slow chase.
    axis.normalize_or_zero() * 2.0 * axis.length().atan2(turn.w.abs())
}

/// The unit quaternion `rotation` followed by `turn`.
pub(super) fn turned(rotation: DVec4, turn: DVec3) -> DVec4 {
    (DQuat::from_scaled_axis(turn) * DQuat::from_vec4(rotation)).into()
}
