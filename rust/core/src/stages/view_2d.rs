//! What a Camera2D sees from its picture: drag margins, smoothing, limits and offset.
//!
//! The engine works this out from the camera's node, which in ticks is ahead of the picture. Drag
//! margins and smoothing remember that, so the result cannot be corrected afterwards, and the view
//! is made anew here. For a camera that stands still, it comes to the engine's own.

use glam::{Affine2, Mat2, Vec2};

use super::pixel_snap::{Grid, Snapped, round};
use crate::Dim2;
use crate::value::nearest_angle;

/// A camera's properties. Of each pair, the first is the left and top, the second the right and
/// bottom.
#[derive(Clone, Copy, Debug)]
pub struct Camera2D {
    /// The viewport's size, in pixels.
    pub screen: Vec2,
    pub zoom: Vec2,
    pub offset: Vec2,
    pub is_centered: bool,
    pub limits: Option<[Vec2; 2]>,
    pub smooths_limits: bool,
    pub drags: [bool; 2],
    pub drag_margins: [Vec2; 2],
    pub drag_offset: Vec2,
    /// Per second.
    pub smoothing_speed: Option<f32>,
    pub rotates: bool,
    pub rotation_smoothing_speed: Option<f32>,
}

impl Camera2D {
    /// From the top left corner of what is seen to the camera's place.
    fn anchor(&self) -> Vec2 {
        if self.is_centered { self.screen / self.zoom / 2.0 } else { Vec2::ZERO }
    }

    /// The least and greatest place that keeps the view within the limits. Between limits that are
    /// too close for that, it is centred.
    pub fn range(&self) -> Option<[Vec2; 2]> {
        let [least, most] = self.limits?;
        let (least, most) = (least + self.anchor(), most + self.anchor() - self.screen / self.zoom);
        let middle = (least + most) / 2.0;
        Some([least.min(middle), most.max(middle)])
    }

    fn limited(&self, place: Vec2) -> Vec2 {
        self.range().map_or(place, |[least, most]| place.min(most).max(least))
    }
}

/// What a view remembers from frame to frame.
#[derive(Clone, Copy, Debug)]
pub struct View2D {
    /// Where the drag margins have left it, and how far smoothing has followed.
    pub dragged: Vec2,
    pub smoothed: Vec2,
    pub angle: f32,
    snapped: Option<Snapped<Vec2>>,
}

/// The pixels that a view scrolls by.
#[derive(Clone, Copy, Debug)]
pub enum ViewGrid {
    World,
    /// With the map from the viewport's units to the pixels that it is drawn in.
    Screen(Mat2),
}

/// What a camera follows: where it would be, and where it has been rounded to.
#[derive(Clone, Copy, Debug)]
pub struct Followed<V> {
    pub exact: V,
    pub drawn: V,
}

impl View2D {
    pub fn new(dragged: Vec2, smoothed: Vec2, angle: f32) -> Self {
        Self { dragged, smoothed, angle, snapped: None }
    }

    /// Rounds what [`Self::step`] has returned. `follow` is given the view's step since the last frame.
    pub fn snap(
        &mut self,
        camera: &Camera2D,
        seen: Affine2,
        grid: ViewGrid,
        follow: impl FnOnce(Vec2) -> Followed<Vec2>,
    ) -> Affine2 {
        // On the screen's grid pixels have to line up. On the world's, a zoom must not shake.
        let (grid, point) = match grid {
            ViewGrid::World => {
                (Grid::<Dim2>::WORLD, seen.transform_point2(camera.anchor() * camera.zoom))
            }
            ViewGrid::Screen(stretch) => {
                (Grid::new(stretch * seen.matrix2.inverse()), seen.translation)
            }
        };
        let exact = grid.to_pixels(point);
        let followed =
            follow(grid.to_global(self.snapped.map_or(Vec2::ZERO, |it| it.step_to(exact))));
        let (gap, drawn) =
            (grid.to_pixels(point - followed.exact), round(grid.to_pixels(followed.drawn)));
        let snapped = self.snapped.insert(Snapped::after(self.snapped, exact, gap, drawn));
        Affine2::from_translation(grid.to_global(snapped.position - exact)) * seen
    }

    /// Follows a camera that is now drawn at `picture`. Returns the map from the screen to the world.
    pub fn step(&mut self, camera: &Camera2D, picture: &Affine2, delta: f32) -> Affine2 {
        let before = self.dragged;
        self.drag(camera, picture.translation);
        if camera.smooths_limits {
            self.dragged = camera.limited(self.dragged);
        }
        self.smoothed = match camera.smoothing_speed {
            Some(speed) => chase(self.smoothed, before, self.dragged, speed * delta),
            None => self.dragged,
        };
        let aim = picture.x_axis.to_angle();
        self.angle = match camera.rotation_smoothing_speed {
            _ if !camera.rotates => 0.0,
            Some(speed) => {
                let aim = nearest_angle(aim.into(), self.angle.into()) as f32;
                aim + (self.angle - aim) * (-speed * delta).exp()
            }
            None => aim,
        };

        let turn = Mat2::from_angle(self.angle);
        let anchor = turn * camera.anchor();
        let mut corner = self.smoothed - anchor;
        if let Some([least, most]) = camera.limits
            && !(camera.smooths_limits && camera.smoothing_speed.is_some())
        {
            // As the engine has it, this measures the view as twice the way to its anchor.
            let most = most - 2.0 * anchor;
            let middle = (least + most) / 2.0;
            corner = corner.min(most.max(middle)).max(least.min(middle));
        }
        let basis = turn * Mat2::from_diagonal(camera.zoom.recip());
        Affine2::from_mat2_translation(basis, corner + camera.offset)
    }

    fn drag(&mut self, camera: &Camera2D, place: Vec2) {
        if !camera.is_centered {
            self.dragged = place;
            return;
        }
        let [near, far] = camera.drag_margins;
        for axis in 0..2 {
            let (half, offset) = (camera.screen[axis] / 2.0, camera.drag_offset[axis]);
            self.dragged[axis] = if camera.drags[axis] {
                let reach = half / camera.zoom[axis];
                (self.dragged[axis].min(place[axis] + reach * near[axis]))
                    .max(place[axis] - reach * far[axis])
            } else {
                place[axis] + half * offset * if offset < 0.0 { far[axis] } else { near[axis] }
            };
        }
    }
}

/// The exact chase of a goal that moves steadily from `start` to `end`, over `time` time constants.
fn chase(place: Vec2, start: Vec2, end: Vec2, time: f32) -> Vec2 {
    if time <= 0.0 {
        return place;
    }
    let closed = -(-time).exp_m1();
    end + (place - start) * (1.0 - closed) - (end - start) * (closed / time)
}
