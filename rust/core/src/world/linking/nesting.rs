//! Moving a row into another. It keeps its path through the world.

use crate::history::Cut;
use crate::world::looks::suspect;
use crate::world::row::Told;
use crate::world::rows::Rows;
use crate::world::scene::Scene;
use crate::world::table::Id;
use crate::{Affine, Space};

/// Has a row lie in `outer`, with its history in that space.
pub fn move_into<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, outer: Option<Id>) {
    let old = rows.graph.outer(id);
    if old == outer {
        return;
    }
    if let Some(outer) = outer
        && rows.graph.first_inner(id).is_some()
    {
        break_circle(rows, id, outer);
    }
    if !rows.activate(id).history.is_fresh() {
        let is_behind = rows.schedule.motion(id).is_behind;
        let ends = |space| {
            let [from, to] = rows.past(space);
            [from, if is_behind { from } else { to }]
        };
        let (before, after) = (ends(old), ends(outer));
        let motion = rows.activate(id);
        match [0, 1].map(|end| before[end].relative_to(&after[end])) {
            [Some(at_start), Some(at_end)] => {
                motion.history.change_space([at_start, at_end]);
                motion.blend = at_end * motion.blend;
            }
            _ => motion.history.restart(),
        }
        rows.graph[id].has_left = true;
    }
    rows.graph.set_outer(id, outer);
}

/// If `outer` lies in `id`, a Smooth node on the way follows what it is about to move.
fn break_circle<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, outer: Id) {
    if rows.graph.outward(outer).any(|it| it == id) {
        let way = || rows.graph.outward(outer).take_while(|it| *it != id);
        let follower = way().find(|it| rows.graph[*it].is_follower()).unwrap_or(outer);
        move_into(rows, follower, None);
        rows.mark_stale(follower);
    }
}

/// The last thing in linking any row.
pub fn finish<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let row = &mut rows.graph[id];
    // Nodes may have been added beneath it while it was outside the tree.
    row.is_open = false;
    if row.told.get() == Told::InOuter {
        // That may have been another picture, which will not tell the renderer again.
        row.told.set(Told::Override);
    }
    if std::mem::take(&mut row.has_left) && !row.is_manual() {
        suspect(rows, id, Cut::Possible);
        rows.activate(id).has_moved = true;
    }
    rows.wake(id);
}
