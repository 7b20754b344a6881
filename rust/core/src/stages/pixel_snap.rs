//! Rounding a picture to whole pixels, once and in global space.
//!
//! A damped camera and the sprite that it follows would round at different moments, and the sprite
//! would waver on screen. So the camera rounds what the sprite rounds, and adds a whole gap.

use glam::Vec4;

use crate::{Matrix, Space, Vector};

/// The whole gap changes once the true one is this far from it. At a half, a steady gap could sit
/// on the edge.
const SLACK: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelGrid {
    World,
    Screen,
}

/// The maps from global space to a grid's pixels, and back. `None` is the world's own grid.
#[derive(Clone, Copy, Debug)]
pub struct Grid<S: Space>(Option<[S::Matrix; 2]>);

impl<S: Space> Grid<S> {
    pub const WORLD: Self = Self(None);

    #[inline]
    pub fn new(to_pixels: S::Matrix) -> Self {
        Self(to_pixels.try_inverse().map(|back| [to_pixels, back]))
    }

    #[inline]
    pub fn to_pixels(&self, global: S::Vector) -> S::Vector {
        self.0.map_or(global, |[to_pixels, _]| to_pixels.apply(global))
    }

    #[inline]
    pub fn to_global(&self, pixels: S::Vector) -> S::Vector {
        self.0.map_or(pixels, |[_, back]| back.apply(pixels))
    }

    #[inline]
    pub fn round(&self, global: S::Vector) -> S::Vector {
        self.to_global(round(self.to_pixels(global)))
    }
}

/// As the renderer rounds: halves go the same way on both sides of zero.
#[inline]
pub fn round<V: Vector>(position: V) -> V {
    // On one number at a time, `floor` is a call into the C library.
    let lanes = std::array::from_fn(|axis| if axis < V::AXES { position.get(axis) } else { 0.0 });
    let rounded = (Vec4::from_array(lanes) + 0.5).floor();
    V::from_fn(|axis| rounded[axis])
}

/// What a picture that trails another remembers of its last frame. It is all in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Snapped<V> {
    exact: V,
    gap: V,
    pub position: V,
}

impl<V: Vector> Snapped<V> {
    /// Rounds `exact`, which trails by `gap` something that has been rounded to `followed`.
    pub fn after(last: Option<Self>, exact: V, gap: V, followed: V) -> Self {
        let Some(last) = last else {
            return Self { exact, gap: round(gap), position: followed + round(gap) };
        };
        let whole = V::from_fn(|axis| {
            let (kept, now) = (last.gap.get(axis), gap.get(axis));
            if (now - kept).abs() < SLACK { kept } else { round(now) }
        });
        let wanted = followed + whole;
        let position = V::from_fn(|axis| {
            let (kept, next, now) = (last.position.get(axis), wanted.get(axis), exact.get(axis));
            match now - last.exact.get(axis) {
                // A view that a limit has stopped on a pixel must show nothing beyond that.
                0.0 if (now - round(now)).abs() < 1e-3 => round(now),
                // The two roundings must not add up to a step that the picture does not make.
                step if (next - kept) * step > 0.0 || gap.get(axis) == 0.0 => next,
                _ => kept,
            }
        });
        Self { exact, gap: whole, position }
    }

    /// How far the picture has moved on to `exact`.
    pub fn step_to(&self, exact: V) -> V {
        exact - self.exact
    }
}
