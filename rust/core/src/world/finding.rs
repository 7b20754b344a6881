//! Finding the jumps that nobody has announced, by `teleport_distance` or `find_jumps`.

use super::jumps::{Jumps, mover_of};
use super::linking::Linked;
use super::lists::trim;
use super::rows::Rows;
use super::scene::{Key, Kind, Scene};
use super::table::Id;
use crate::history::History;
use crate::history::eye::{self, Steps};
use crate::stages::Settings;
use crate::{Space, Vector};

#[derive(Default)]
pub struct Suspects {
    /// The rows whose last step has yet to be judged, each with whether `find_jumps` suspects it.
    rows: Vec<(Id, Option<Before>)>,
    /// The lengths of the leaps that were explained in the last tick. What follows those may do so in
    /// the same tick or the next.
    explained: Vec<f32>,
}

/// What `find_jumps` makes of a step.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Move,
    Explained(f32),
    Leap(f32),
    Turn,
}

/// The length and the angle of the step before.
pub type Before = [f32; 2];

impl Suspects {
    /// Call it before a sample, and pass the result to [`Self::note`] after it. A step that follows
    /// a cut has nothing to be held against.
    #[inline(always)]
    pub fn before<S: Space>(
        settings: &Settings<S>,
        history: &History<S>,
        to: &S::Affine,
    ) -> Option<Before> {
        let span = history.span();
        (settings.find_jumps && history.would_leap_to(to))
            .then(|| [span.step().length(), span.turn().length()])
    }

    #[inline(always)]
    pub fn note(&mut self, id: Id, teleport_distance: f64, before: Option<Before>) {
        if teleport_distance > 0.0 || before.is_some() {
            self.rows.push((id, before));
        }
    }

    /// Makes a cut of each step that is a jump.
    pub fn cut<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, jumps: &mut Jumps) {
        let (count, mut found) = (self.rows.len(), Vec::new());
        let mut explained = std::mem::take(&mut self.explained);
        for (id, before) in self.rows.drain(..) {
            let Some(row) = rows.graph.get(id) else { continue };
            let settings = rows.graph.scope(row).settings();
            let (limit, is_smooth_already) =
                (settings.teleport_distance as f32, !row.is_blended && settings.enabled);
            if is_smooth_already || !rows.schedule.motion(id).history.moves() {
                continue;
            }
            if limit > 0.0 && rows.step_length(id) > limit {
                found.push((id, None));
            } else {
                match before.map_or(Finding::Move, |before| judge(rows, id, before)) {
                    Finding::Move => {}
                    Finding::Explained(length) => self.explained.push(length),
                    Finding::Leap(length) => found.push((id, Some(length))),
                    Finding::Turn => found.push((id, None)),
                }
            }
        }
        explained.extend(&self.explained);
        for (id, leap) in found {
            let follows =
                leap.is_some_and(|leap| explained.iter().any(|it| eye::is_like(leap, *it)));
            // An earlier cut may have reached it.
            let moves = rows.graph.get(id).is_some() && rows.schedule.motion(id).history.moves();
            if moves && !follows {
                jumps.cut_last_step(rows, id);
            }
        }
        trim(&mut self.rows, count);
    }
}

fn judge<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, [length, angle]: Before) -> Finding {
    let (span, time) = (rows.schedule.motion(id).history.span(), rows.time.tick_length());
    let Some(mover) = mover_of(rows, id) else { return Finding::Move };
    let turns = Steps { last: span.turn().length(), before: angle };
    if turns.is_leap(eye::FASTEST_TURN * eye::glance(time)) && turns_view(rows, mover) {
        return Finding::Turn;
    }
    // In global units.
    let (last, own) = (rows.step_length(id), span.step().length());
    let limit = eye::fastest_move::<S>() * eye::glance(time);
    if !(Steps { last, before: length * last / own }).is_leap(limit) {
        return Finding::Move;
    }
    let own_step = rows.scene.own_step(mover, &rows.past(Some(id))[0], time);
    if eye::is_explained(last, limit, own_step) {
        Finding::Explained(last)
    } else {
        Finding::Leap(last)
    }
}

/// A body may face about at once, and must not hop for that. A Camera2D ignores its parents' turns.
fn turns_view<S: Space, T: Scene<S>>(rows: &Rows<S, T>, node: Key) -> bool {
    let kind = rows.scene.kind(node);
    kind == Kind::Camera
        || (!T::RENDERER_NESTS && !kind.is_moving_body() && rows.graph.carries_camera(node))
}
