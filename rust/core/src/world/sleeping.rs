//! The end of a tick, at which what has stopped costs less from step to step.
//!
//! A row falls asleep when its picture is still, and frames pass it by. It comes to rest when its
//! history is still too, and a probe stands in for it. A part then gives up its row.

use super::linking::Linked;
use super::probe::Probe;
use super::row::{Source, Told};
use super::rows::Rows;
use super::scene::Scene;
use super::schedule::State;
use super::table::Id;
use crate::Space;

pub fn settle<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>) {
    let mut spare = Vec::new();
    // A Smooth node sleeps only in rows that do, so parts go first.
    for of_followers in [false, true] {
        for index in 0..rows.schedule.awake(of_followers).len() {
            let id = rows.schedule.awake(of_followers)[index];
            if rows.schedule.awake_state(id).is_some_and(|it| it.is_settled || !it.is_steady) {
                try_to_sleep(rows, id, &mut spare);
            }
        }
    }
    for index in 0..rows.schedule.active().len() {
        let id = rows.schedule.active()[index];
        if rows.schedule.state(id) == State::Asleep && try_to_rest(rows, id) {
            spare.push(id);
        }
    }
    rows.close(spare);
    rows.schedule.prune();
}

fn try_to_sleep<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, spare: &mut Vec<Id>) {
    let is_present = rows.graph.is_present(id);
    if is_present && !(rows.schedule.is_settled(id) && can_sleep(rows, id)) {
        return;
    }
    rows.schedule.motion_mut(id).has_moved = false;
    rows.schedule.put_to_sleep(id);
    if is_present && rows.graph[id].is_follower() {
        watch(rows, id);
    }
    if rows.graph[id].told.get() != Told::Nothing && !rows.is_presented(id) {
        // The renderer has it where its node is, with all that it carries.
        let mut open = vec![id];
        while let Some(id) = open.pop() {
            rows.graph[id].told.take();
            open.extend(rows.graph.inner(id).filter(|inner| !rows.schedule.is_awake(*inner)));
            spare.push(id);
        }
    }
}

/// Whether all that could change a settled picture would wake the row.
fn can_sleep<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    let row = &rows.graph[id];
    if row.told.get() == Told::Override || !rows.schedule.takes_shortcuts() {
        return false;
    }
    let Some(follower) = row.follower.as_deref() else { return !rows.is_displaced(id) };
    // The engine tells a child of its parent's moves.
    let is_told = follower.is_carried && !follower.placement.is_lifted();
    let is_calm = |other: Id| {
        let (row, motion) = (&rows.graph[other], rows.schedule.try_motion(other));
        // One that is not blended sleeps through its moves.
        let is_as_drawn = || motion.is_none_or(|it| row.read(&rows.scene) == Some(it.blend));
        is_told && !rows.schedule.is_awake(other) && !row.is_ancestor() && is_as_drawn()
    };
    if follower.reference.is_some() || !underlying_rows(rows, id).all(is_calm) {
        return false;
    }
    if !row.is_inserted {
        return (is_told || row.source == Source::Fixed) && !rows.is_displaced(id);
    }
    let is_held = rows.time.is_paused() && follower.scope.is_paused;
    let is_on_seat = rows.schedule.motion(id).history.is_on_target() || rows.only_rides(id);
    let leaves_seat = follower.settings().sits_in_ticks() && !(is_on_seat || is_held);
    (is_told || !(row.reads_live() || rows.looks_out(id))) && !leaves_seat
}

/// The rows that a Smooth node's picture builds on, and those that the renderer builds it on.
fn underlying_rows<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> impl Iterator<Item = Id> {
    let parent = T::RENDERER_NESTS.then(|| rows.graph.parent_row(rows.graph.drawn_row(id)));
    let nearest = [rows.graph.outer(id), parent.flatten()];
    nearest.into_iter().flatten().flat_map(|id| rows.graph.outward(id))
}

/// Has a Smooth node that falls asleep woken by whatever moves it.
fn watch<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let underlying: Vec<_> = underlying_rows(rows, id).collect();
    underlying.into_iter().for_each(|other| rows.schedule.note_sleeper_in(other));
    let (only_rides, row) = (rows.only_rides(id), &mut rows.graph[id]);
    if let (Some(node), Some(follower)) = (&row.node, &mut row.follower)
        && !only_rides
        && follower.placement.watch(rows.scene.is_notified(node))
    {
        rows.events.watches.push((T::key(node), true));
    }
}

/// Returns whether the row, which is asleep, now rests.
fn try_to_rest<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) -> bool {
    let (row, motion) = (&rows.graph[id], rows.schedule.motion(id));
    // What lies in it needs its picture, and a part is not told when it is resumed.
    let needs_motion = motion.drawn_frame == rows.time.frame().number
        || motion.stages.is_some()
        || motion.history.is_paused()
        || row.node.is_none();
    // A node that was paused before it had a past sits on its target until it is resumed.
    let has_yet_to_start =
        motion.history.is_fresh() && row.follower.as_ref().is_some_and(|it| it.scope.is_paused);
    let is_sampled = row.is_sampled && !has_yet_to_start;
    if (needs_motion && !row.is_follower()) || (is_sampled && !motion.history.is_idle()) {
        return false;
    }
    let probe = match (row.source, row.source_node()) {
        _ if !is_sampled => None,
        (Source::Fixed, _) => None,
        (Source::Local | Source::Global, Some(node)) => Some(Probe {
            expected: T::pack(motion.history.seen()),
            node: node.clone(),
            tag: (),
            is_global: row.source == Source::Global,
            is_top_level: row.is_top_level,
            is_hidden: row.is_hidden && !row.is_follower(),
        }),
        _ => return false,
    };
    rows.schedule.put_to_rest(id, probe.map(|probe| (probe, row.shows_moves)), row.is_follower());
    true
}
