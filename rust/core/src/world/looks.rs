//! What a history learns between its samples: where its target is, and that it is paused.

use super::breaks::after_cut;
use super::probe::Likelihood;
use super::rows::Rows;
use super::scene::{Kind, Scene};
use super::table::Id;
use crate::history::Cut;
use crate::{Affine, Space, Vector};

/// Looks at a row's target between ticks, and returns it if it is usable. One that has moved to
/// another space is marked as stale instead.
#[inline(never)]
pub fn look<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) -> Option<S::Affine> {
    let live = rows.read_live(id)?;
    if rows.graph[id].is_manual() && !rows.is_fresh(id) {
        return Some(live);
    }
    if rows.graph[id].has_changed_space(&rows.scene) {
        rows.mark_stale(id);
        return None;
    }
    look_at(rows, id, &live);
    Some(live)
}

fn look_at<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, live: &S::Affine) {
    let shows_moves = rows.graph[id].shows_moves && !is_teleport(rows, id, live);
    let motion = rows.activate(id);
    let has_moved = live != motion.history.seen();
    motion.has_moved |= has_moved;
    let made = motion.history.look(live, shows_moves);
    let (is_watched, lags) = (motion.history.watches_moves(), motion.history.lags());
    after_cut(rows, id, made);
    if !has_moved {
        return;
    }
    rows.graph[id].likelihood = Likelihood::High;
    if shows_moves && made.is_none() && !is_watched {
        watch_moves(rows, id, false);
    }
    // The engine would blend the move.
    if (lags || rows.time.engine_interpolates()) && !rows.schedule.is_awake(id) {
        rows.wake(id);
    }
}

/// Whether a Smooth node's target has gone further than the `teleport_distance` of any that follows
/// it. That is left to the next sample, which makes one cut of it for them all.
fn is_teleport<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, live: &S::Affine) -> bool {
    let (row, distance) = (&rows.graph[id], live.origin().distance(rows.seen(id).origin()));
    let target = row.follower.as_ref().and_then(|it| it.target);
    let is_beyond = |id| {
        let limit = rows.graph.settings(id).teleport_distance as f32;
        limit > 0.0 && distance > limit
    };
    target
        .filter(|_| distance > 0.0 && row.is_blended)
        .is_some_and(|target| rows.graph.followers_of(target).any(is_beyond))
}

/// Has a row looked at after each frame's scripts, if it can be a copier.
pub fn watch_moves<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, always: bool) {
    let row = &rows.graph[id];
    if row.is_blended && row.is_sampled && !row.is_ancestor() && row.kind != Kind::Wheel {
        rows.activate(id).history.watch_moves(always);
        rows.lagging.push(id);
    }
}

/// Has a row's history look out for a jump that nobody has announced.
pub fn suspect<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, cut: Cut<S>) {
    let (moment, history) = (rows.time.moment(), &mut rows.activate(id).history);
    history.cut(cut, &{ *history.seen() }, moment);
    rows.wake(id);
}

/// Holds the picture, or lets it go on.
pub fn pause<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, is_paused: bool) {
    let (blend, moment, row) = (rows.last_blend(id), rows.time.moment(), &mut rows.graph[id]);
    row.follower.iter_mut().for_each(|follower| follower.scope.is_paused = is_paused);
    if row.is_manual() {
        return;
    }
    if is_paused {
        hold(rows, id, &blend);
    } else if !row.is_follower() {
        rows.activate(id).history.resume_as_seen();
    } else if rows.activate(id).history.resume(moment)
        && let Some(live) = rows.read_live(id)
    {
        // What was moved during the pause has been placed anew.
        look_at(rows, id, &live);
    }
    rows.wake(id);
}

fn hold<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, blend: &S::Affine) {
    rows.activate(id).history.pause(blend);
    rows.lagging.push(id);
}

/// Holds the parts that are on their way and stop with the game, or lets them go on. Unlike a Smooth
/// node, a part is not told of a pause.
pub fn pause_parts<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>) {
    let (pauses, resumes) = (rows.time.has_just_paused(), rows.time.has_just_resumed());
    for index in 0..if pauses || resumes { rows.schedule.awake(false).len() } else { 0 } {
        let id = rows.schedule.awake(false)[index];
        if !(rows.schedule.is_awake(id) && rows.graph[id].is_blended) {
            continue;
        }
        let motion = rows.schedule.motion(id);
        if resumes && motion.history.is_paused() {
            pause(rows, id, false);
        } else if (pauses && (motion.history.moves() || motion.history.lags()))
            && !rows.scene.can_process(rows.graph.key(id))
        {
            hold(rows, id, &{ motion.blend });
            rows.wake(id);
        }
    }
}
