//! The one cubic that motion is drawn along, between ticks and between snapshots.
//!
//! It starts at the origin, so that its precision does not depend on where in the world it lies,
//! and a cubic with no motion in it is exactly zero everywhere.

use crate::Vector;

/// The coefficients of `x`, `x²` and `x³`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cubic<V>([V; 3]);

impl<V: Vector> Cubic<V> {
    /// Leaves with velocity `start`, averages `chord` for `span`, and arrives with `end`.
    #[inline]
    pub fn hermite(start: V, chord: V, end: V, span: f32) -> Self {
        let (early, late) = (chord - start, end - chord);
        Self([start, (early * 2.0 - late) / span, (late - early) / (span * span)])
    }

    #[inline]
    pub fn parabola(velocity: V, acceleration: V) -> Self {
        Self([velocity, acceleration * 0.5, V::ZERO])
    }

    #[inline]
    pub fn line(velocity: V) -> Self {
        Self([velocity, V::ZERO, V::ZERO])
    }

    #[inline]
    pub fn value(&self, x: f32) -> V {
        let [a, b, c] = self.0;
        (a + (b + c * x) * x) * x
    }

    #[inline]
    pub fn slope(&self, x: f32) -> V {
        let [a, b, c] = self.0;
        a + (b * 2.0 + c * (3.0 * x)) * x
    }

    /// The cubic as seen after a linear map.
    pub fn map(&self, linear: impl FnMut(V) -> V) -> Self {
        Self(self.0.map(linear))
    }
}

/// An acceleration, believed as far as the one before agrees: a bounce or noise is not continued.
#[inline]
pub fn agreed<V: Vector>(new: V, old: V) -> V {
    let agreement = new.dot(old) / new.length_squared().max(old.length_squared());
    if agreement > 0.0 { new * agreement.min(1.0) } else { V::ZERO }
}
