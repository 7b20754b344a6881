//! The frames of the rows that may trail their spans: copiers, and what is getting back in step.

use super::lists::trim;
use super::looks::look;
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::{Space, Vector};

/// Call it before anything is drawn.
pub fn begin_frame<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>) {
    if rows.time.slip(false).is_some() {
        let movers = [true, false].into_iter().flat_map(|it| rows.schedule.awake(it));
        let is_blended = |id: &Id| {
            rows.schedule.is_awake(*id) && rows.graph[*id].is_blended && rows.graph[*id].is_sampled
        };
        let movers: Vec<_> = movers.copied().filter(is_blended).collect();
        rows.lagging.extend(movers);
    }
    let (mut listed, beat) = (std::mem::take(&mut rows.lagging), *rows.time.beat());
    listed.sort_unstable();
    listed.dedup();
    listed.retain(|&id| {
        let Some(motion) = rows.graph.get(id).and_then(|_| rows.schedule.try_motion(id)) else {
            return false;
        };
        if motion.history.is_paused() {
            return motion.history.needs_frames();
        }
        let (mode, slip) = (rows.graph.settings(id).mode, rows.time.slip(rows.is_stepped(id)));
        let history = &mut rows.activate(id).history;
        let was_on_target = history.is_on_target();
        history.begin_frame(&beat, slip, mode);
        let (is_on_target, needs_frames) = (history.is_on_target(), history.needs_frames());
        if !(was_on_target && is_on_target) {
            rows.wake(id);
        }
        needs_frames
    });
    trim(&mut listed, 0);
    rows.lagging = listed;
}

/// Looks at what may be a copier, now that the frame's scripts have run.
pub fn end_scripts<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>) {
    let mut steps = None;
    for index in 0..rows.lagging.len() {
        let id = rows.lagging[index];
        let watches = || rows.schedule.try_motion(id).is_some_and(|it| it.history.watches_moves());
        if !(rows.graph.is_present(id) && watches()) {
            continue;
        }
        look(rows, id);
        let has_cut = rows.time.has_cut();
        let wanted = rows.activate(id).history.end_scripts(has_cut);
        if wanted.is_some_and(|it| steps.get_or_insert_with(|| Steps::of(rows)).contains(it)) {
            rows.activate(id).history.note_copy();
        }
        if rows.schedule.motion(id).history.lags() {
            rows.wake(id);
        }
    }
}

/// The steps of all that has changed its pace in the last tick, the shortest first.
struct Steps<V>(Vec<(f32, V)>);

impl<V: Vector> Steps<V> {
    /// The share by which a copy may differ, having been made from two rounded positions.
    const ROUNDING: f32 = 2e-3;

    fn of<S: Space<Vector = V>, T: Scene<S>>(rows: &Rows<S, T>) -> Self {
        let awake = [true, false].into_iter().flat_map(|it| rows.schedule.awake(it));
        let motions =
            awake.filter(|id| rows.schedule.is_awake(**id)).map(|id| rows.schedule.motion(*id));
        let steps = motions
            .filter(|it| it.history.has_changed_pace())
            .map(|motion| motion.history.span().step());
        let mut steps: Vec<_> = steps.map(|step| (step.length(), step)).collect();
        steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self(steps)
    }

    fn contains(&self, step: V) -> bool {
        let (length, margin) = (step.length(), step.length() * Self::ROUNDING);
        let longer = &self.0[self.0.partition_point(|it| it.0 < length - margin)..];
        longer
            .iter()
            .take_while(|it| it.0 <= length + margin)
            .any(|it| it.1.distance(step) <= margin)
    }
}
