//! What a history learns between its samples: where its target is, and that it is paused.

use super::breaks::after_cut;
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::Space;
use crate::history::Cut;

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
    let (shows_moves, motion) = (rows.graph[id].shows_moves, rows.activate(id));
    let has_moved = live != motion.history.seen();
    motion.has_moved |= has_moved;
    let made = motion.history.look(live, shows_moves);
    after_cut(rows, id, made);
    if has_moved && rows.time.engine_interpolates() && !rows.schedule.is_awake(id) {
        // The engine would blend the move.
        rows.wake(id);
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
        rows.activate(id).history.pause(&blend);
    } else if rows.activate(id).history.resume(moment)
        && let Some(live) = rows.read_live(id)
    {
        // What was moved during the pause has been placed anew.
        look_at(rows, id, &live);
    }
    rows.wake(id);
}

/// Holds the parts that are on their way, and stop with the game. Unlike a Smooth node, a part is
/// not told of a pause.
pub fn pause_parts<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>) {
    for index in 0..if rows.time.has_just_paused() { rows.schedule.awake(false).len() } else { 0 } {
        let id = rows.schedule.awake(false)[index];
        if rows.schedule.is_awake(id)
            && (rows.schedule.motion(id).history.moves() && rows.graph[id].is_blended)
            && !rows.scene.can_process(rows.graph.key(id))
        {
            let motion = rows.activate(id);
            motion.history.pause(&{ motion.blend });
            rows.wake(id);
        }
    }
}
