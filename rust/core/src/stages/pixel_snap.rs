//! Rounding a picture to whole pixels, once and in global space.
//!
//! A damped camera and the sprite that it follows would round at different moments, and the sprite
//! would waver on screen. So the camera rounds what the sprite rounds, and adds a whole gap.

use glam::Vec4;

use crate::Vector;

/// The whole gap changes once the true one is this far from it. At a half, a steady gap could sit
/// on the edge.
const SLACK: f32 = 0.75;

/// As the renderer rounds: halves go the same way on both sides of zero.
#[inline]
pub fn round<V: Vector>(position: V) -> V {
    // On one number at a time, `floor` is a call into the C library.
    let lanes = std::array::from_fn(|axis| if axis < V::AXES { position.get(axis) } else { 0.0 });
    let rounded = (Vec4::from_array(lanes) + 0.5).floor();
    V::from_fn(|axis| rounded[axis])
}

/// What a damped picture remembers of its last frame.
#[derive(Clone, Copy, Debug)]
pub struct Snapped<V> {
    exact: V,
    gap: V,
    pub position: V,
}

impl<V: Vector> Snapped<V> {
    /// Rounds `exact`, which trails `target` by `gap`.
    pub fn after(last: Option<Self>, exact: V, gap: V) -> Self {
        let Some(last) = last else {
            return Self { exact, gap: round(gap), position: round(exact - gap) + round(gap) };
        };
        let whole = V::from_fn(|axis| {
            let (kept, now) = (last.gap.get(axis), gap.get(axis));
            if (now - kept).abs() < SLACK { kept } else { round(now) }
        });
        let wanted = round(exact - gap) + whole;
        // The two roundings must not add up to a step that the picture does not make.
        let position = V::from_fn(|axis| {
            let (kept, next) = (last.position.get(axis), wanted.get(axis));
            let goes_along = (next - kept) * (exact - last.exact).get(axis) > 0.0;
            if goes_along || gap.get(axis) == 0.0 { next } else { kept }
        });
        Self { exact, gap: whole, position }
    }
}
