//! Finding the jumps that nobody has announced, by `teleport_distance` or `find_jumps`.

use super::jumps::{Jumps, mover_of};
use super::linking::Linked;
use super::lists::trim;
use super::rows::Rows;
use super::scene::{Kind, Scene};
use super::table::Id;
use crate::history::History;
use crate::history::eye::{self, Steps};
use crate::stages::Settings;
use crate::{Space, Vector};

/// The rows whose last step has yet to be judged, each with whether `find_jumps` suspects it.
#[derive(Default)]
pub struct Suspects(Vec<(Id, Option<Before>)>);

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
            self.0.push((id, before));
        }
    }

    /// Makes a cut of each step that is a jump.
    pub fn cut<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, jumps: &mut Jumps) {
        let count = self.0.len();
        for (id, before) in self.0.drain(..) {
            let Some(row) = rows.graph.get(id) else { continue };
            let settings = rows.graph.scope(row).settings();
            let (limit, is_smooth_already) =
                (settings.teleport_distance as f32, !row.is_blended && settings.enabled);
            if rows.schedule.motion(id).history.moves()
                && !is_smooth_already
                && ((limit > 0.0 && rows.step_length(id) > limit)
                    || before.is_some_and(|before| is_jump(rows, id, before)))
            {
                jumps.cut_last_step(rows, id);
            }
        }
        trim(&mut self.0, count);
    }
}

fn is_jump<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, [length, angle]: Before) -> bool {
    let (span, time) = (rows.schedule.motion(id).history.span(), rows.time.tick_length());
    let Some(mover) = mover_of(rows, id) else { return false };
    let (last, own) = (rows.step_length(id), span.step().length());
    let steps = Steps { last, before: if own > 0.0 { length * last / own } else { 0.0 } };
    let from = || rows.past(Some(id))[0];
    let explained = || rows.scene.own_step(mover, &from(), time);
    let turns = Steps { last: span.turn().length(), before: angle };
    // A body may face about at once, and must not hop for that.
    let turns_view =
        || rows.graph.carries_camera(mover) && !rows.scene.kind(mover).is_moving_body();
    let is_view = || !T::RENDERER_NESTS || rows.scene.kind(mover) == Kind::Camera;
    steps.is_jump(eye::fastest_move::<S>() * eye::glance(time), explained)
        || (turns.is_jump(eye::FASTEST_TURN * eye::glance(time), || 0.0)
            && turns_view()
            && is_view())
}
