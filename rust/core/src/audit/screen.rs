//! How far a move in the world is on the screen.

use glam::{Mat4, Vec2, Vec4};

use crate::Vector;

#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// From global space to the window's pixels. In 2D, `z` is zero.
    pub projection: Mat4,
    pub size: Vec2,
}

impl Screen {
    /// `None` behind the camera.
    fn pixel<V: Vector>(&self, point: V) -> Option<Vec2> {
        let z = if V::AXES == 3 { point.get(2) } else { 0.0 };
        let projected = self.projection * Vec4::new(point.get(0), point.get(1), z, 1.0);
        let pixel = Vec2::new(projected.x, projected.y) / projected.w;
        (projected.w > 0.0 && pixel.is_finite()).then_some(pixel)
    }

    fn shift<V: Vector>(&self, moves: &[(V, V)]) -> Option<f32> {
        let (mut least, mut greatest, mut shifts) = (Vec2::INFINITY, Vec2::NEG_INFINITY, vec![]);
        for &(point, step) in moves {
            let ends = [self.pixel(point - step), self.pixel(point)];
            for pixel in ends.into_iter().flatten() {
                (least, greatest) = (least.min(pixel), greatest.max(pixel));
            }
            match ends {
                [Some(from), Some(to)] => shifts.push(from.distance(to)),
                [None, None] => {}
                _ => shifts.push(f32::INFINITY),
            }
        }
        let is_seen = greatest.cmpge(Vec2::ZERO).all() && least.cmple(self.size).all();
        // A corner of a large shape may be just in front of the camera.
        shifts.sort_unstable_by(f32::total_cmp);
        is_seen.then(|| shifts[shifts.len() / 2].min(self.size.length()))
    }
}

/// The most pixels that one shape has moved by, given each of its points with the step that took it
/// there. `None` if all that was off every screen.
pub fn shift_on<V: Vector>(screens: &[Screen], moves: &[(V, V)]) -> Option<f32> {
    screens.iter().filter_map(|screen| screen.shift(moves)).max_by(f32::total_cmp)
}
