//! Scrolling a small image by the pixels of the window that it is enlarged into.
//!
//! The view is drawn on the image's own grid, so that nothing in it crawls. The image is then shifted
//! by the rest.

use glam::{Affine3A, Vec2};

use super::pixel_snap::round;

/// The window's pixels in one of the image's, along each axis.
#[derive(Clone, Copy, Debug)]
pub struct Texels(Vec2);

impl Texels {
    pub fn new(size: Vec2) -> Self {
        Self(size.max(Vec2::ONE))
    }

    /// Splits a place in the image into a whole pixel, and a shift that leads from there to the
    /// nearest pixel of the window.
    pub fn split(self, place: Vec2) -> (Vec2, Vec2) {
        let whole = round(place);
        (whole, round(place * self.0) / self.0 - whole)
    }

    /// For an orthogonal camera at `eye`, whose pixels are so many metres wide: its move to the right
    /// and up that puts it on the grid, and the shift.
    pub fn split_view(self, eye: &Affine3A, metres: f32) -> (Vec2, Vec2) {
        // The image's y points down.
        let flip = Vec2::new(-metres, metres);
        let origin =
            Vec2::new(eye.x_axis.dot(eye.translation), eye.y_axis.dot(eye.translation)) / flip;
        let (whole, shift) = self.split(origin);
        ((whole - origin) * flip, shift)
    }
}
