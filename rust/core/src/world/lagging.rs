//! The frames of the rows that may trail their spans: copiers, and what is getting back in step.

use super::lists::trim;
use super::looks::look;
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::history::Likeness;
use crate::{Affine, Matrix, Space, Vector};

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
        if let Some(moved) = wanted {
            let reach = rows.seen(id).origin().length();
            let likeness = steps.get_or_insert_with(|| Steps::of(rows)).compare(moved, reach);
            rows.activate(id).history.compare(likeness);
        }
        if rows.schedule.motion(id).history.lags() {
            rows.wake(id);
        }
    }
}

/// A picture that starts from `carrier`'s is as far out of step as that, and makes it up with it.
pub fn share_debts<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, carrier: Id) {
    let space = |rows: &Rows<S, T>, id| rows.past(rows.graph.outer(id))[1].basis();
    let Some(to_own) = space(rows, id).try_inverse() else { return };
    let is_apart = |outer: &Id| !rows.graph.outward(id).any(|own| own == *outer);
    for outer in rows.graph.outward(carrier).filter(is_apart).collect::<Vec<_>>() {
        let debt = rows.schedule.try_motion(outer).and_then(|it| it.history.debt());
        if let Some((debt, seconds)) = debt {
            let debt = to_own.apply(space(rows, outer).apply(debt));
            rows.activate(id).history.owe(debt, seconds);
            rows.lagging.push(id);
        }
    }
}

/// The steps of the last tick.
struct Steps<V> {
    /// Each once for every axis that it has a part along, in the order of those parts.
    all: Vec<Step<V>>,
    longest: f32,
}

struct Step<V> {
    part: f32,
    whole: V,
    is_new: bool,
}

impl<V: Vector> Steps<V> {
    fn of<S: Space<Vector = V>, T: Scene<S>>(rows: &Rows<S, T>) -> Self {
        let mut steps = Self { all: Vec::new(), longest: 0.0 };
        for &id in [true, false].into_iter().flat_map(|it| rows.schedule.awake(it)) {
            if rows.schedule.is_awake(id) {
                let history = &rows.schedule.motion(id).history;
                let (whole, is_new) = (history.span().step(), history.has_changed_pace());
                let parts = (0..V::AXES).map(|axis| whole.get(axis)).filter(|part| *part != 0.0);
                steps.all.extend(parts.map(|part| Step { part, whole, is_new }));
                steps.longest = steps.longest.max(whole.length());
            }
        }
        steps.all.sort_unstable_by(|a, b| a.part.total_cmp(&b.part));
        steps
    }

    /// A copy is the same but for the rounding of positions that are `reach` from the origin. Along
    /// one lesser axis it may be different, as a camera often eases its height.
    fn compare(&self, moved: V, reach: f32) -> Likeness {
        let margin = 1e-4 * moved.length() + 4.0 * f32::EPSILON * reach;
        let size = |axis: &usize| moved.get(*axis).abs();
        let main = (0..V::AXES).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0);
        let part = moved.get(main);
        let greater = &self.all[self.all.partition_point(|it| it.part < part - margin)..];
        let is_copied = |step: &&Step<V>| {
            let differs = |axis: &usize| (step.whole.get(*axis) - moved.get(*axis)).abs() > margin;
            part.abs() > 16.0 * margin
                && !differs(&main)
                && (0..V::AXES).filter(differs).count() <= 1
        };
        let mut same =
            greater.iter().take_while(|it| it.part <= part + margin).filter(is_copied).peekable();
        Likeness {
            is_a_step: same.peek().is_some(),
            is_a_new_step: same.any(|it| it.is_new),
            longest: self.longest,
        }
    }
}
