//! `pixel_snap` beyond a Smooth node's own picture: for its parts, and for the views of cameras.

use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::stages::{Followed, Grid, PixelGrid};
use crate::{Affine, Matrix, Space, Vector};

/// Whether the row is a part whose own moves are rounded. Only 2D has pixels.
#[inline(always)]
pub fn snaps_moves<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    T::RENDERER_NESTS && rows.graph[id].is_part() && rows.graph.settings(id).pixel_snap
}

pub fn grid_of<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Grid<S> {
    let is_screen = rows.graph.settings(id).pixel_grid == PixelGrid::Screen;
    let (row, frame) = (&rows.graph[id], rows.time.frame().number);
    let basis = is_screen.then(|| rows.scene.screen_basis(rows.graph.key(id), &row.visual, frame));
    basis.flatten().map_or(Grid::WORLD, Grid::new)
}

/// A row's picture, rounded if it is a part that has moved. What has never moved stays where it was put.
#[inline(always)]
pub fn snap_part<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    picture: S::Affine,
) -> S::Affine {
    if !T::RENDERER_NESTS {
        return picture;
    }
    let snaps = snaps_moves(rows, id) && rows.schedule.motion(id).has_moved;
    let origin = if snaps { grid_of(rows, id).round(picture.origin()) } else { picture.origin() };
    rows.schedule.motion_mut(id).is_rounded = snaps && origin != picture.origin();
    S::Affine::new(picture.basis(), origin)
}

/// How far rounding has moved a row that is drawn, its outer rows' included.
pub fn rounding<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> S::Vector {
    let own = |id| {
        let motion = rows.schedule.try_motion(id)?;
        if !motion.is_rounded {
            return motion.stages.as_ref().map(|stages| stages.rounding());
        }
        let exact = rows.last_drawn_outer(id).map_or(motion.blend, |outer| outer * motion.blend);
        Some(motion.picture().origin() - exact.origin())
    };
    rows.graph.outward(id).filter_map(own).fold(S::Vector::ZERO, |sum, own| sum + own)
}

/// The row that a camera follows, whose view moves at `velocity`. The view has to be rounded at the
/// same moments as that, or it would waver on the screen.
///
/// It is the Smooth node or the body that carries the camera. If a script moves the camera, it is the
/// nearest that keeps pace. A wrong choice only has the view's steps come a frame sooner or later.
pub fn followed_by<S: Space, T: Scene<S>>(
    rows: &Rows<S, T>,
    camera: Id,
    velocity: S::Vector,
) -> Id {
    let (graph, schedule) = (&rows.graph, &rows.schedule);
    let is_rounded = |id: &Id| {
        let has_moved = schedule.try_motion(*id).is_some_and(|it| it.has_moved);
        graph.settings(*id).pixel_snap && (graph[*id].is_follower() || has_moved)
    };
    let carrier = graph.outward(camera).find(is_rounded).unwrap_or(camera);
    if graph[carrier].is_follower() || graph[carrier].kind.is_moving_body() {
        return carrier;
    }
    let step = velocity * rows.time.tick_length();
    let keeps_pace = |id: &Id| {
        let own = schedule.motion(*id).history.shown().0.step();
        let own = rows.last_drawn_outer(*id).map_or(own, |outer| outer.basis().apply(own));
        own.distance(step) < 0.5 * step.length()
    };
    let place = rows.last_drawn(camera).origin();
    let distance = |id: &Id| rows.last_drawn(*id).origin().distance(place);
    let awake = [true, false].into_iter().flat_map(|it| schedule.awake(it)).copied();
    let others =
        awake.filter(|id| schedule.is_awake(*id) && graph.is_present(*id) && *id != carrier);
    let candidates = others.filter(is_rounded).filter(keeps_pace);
    candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(carrier)
}

/// Where a row that is drawn would be, and where it is.
pub fn followed<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Followed<S::Vector> {
    let drawn = rows.last_drawn(id).origin();
    Followed { exact: drawn - rounding(rows, id), drawn }
}
