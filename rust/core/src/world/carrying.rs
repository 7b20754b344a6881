//! What a cut or a warp does to the histories that it has reached.

use super::breaks::{after_cut, cut_picture};
use super::looks::suspect;
use super::reach::Reach;
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::history::{Cut, Moment};
use crate::{Affine, Space, is_usable};

pub fn has_own_history<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    rows.graph[id].is_sampled || rows.graph[id].is_manual()
}

/// Where a row's target is now, and when that is by its history's ticks.
pub fn now<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> (S::Affine, Moment) {
    if rows.graph[id].is_manual() {
        return (rows.seen(id), Moment::BetweenTicks);
    }
    (rows.read_live(id).unwrap_or_else(|| rows.seen(id)), rows.time.moment())
}

/// Where a rider's frame of reference is now.
fn reference_of<S: Space, T: Scene<S>>(rows: &Rows<S, T>, rider: Id) -> Option<S::Affine> {
    rows.simulated(rows.graph[rider].follower().reference?).filter(is_usable)
}

/// `caller` is the Smooth node whose target a destination is meant for, and where that is.
pub fn cut_all<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    reach: &Reach,
    cut: Cut<S>,
    caller: Option<(Id, S::Affine)>,
) {
    // Each node has its own destination, from how it lies to the caller's target: that is the same
    // before and after the move.
    let cut_for = |place: S::Affine| match (cut, caller) {
        (Cut::To(destination), Some((_, origin))) if place != origin => {
            let shifted = place.origin() - origin.origin() + destination.origin();
            let carried = place.relative_to(&origin).map(|local| destination * local);
            let own = carried.unwrap_or(S::Affine::new(place.basis(), shifted));
            if is_usable(&own) { Cut::To(own) } else { Cut::Snap }
        }
        _ => cut,
    };
    let (unplaced, moment) =
        (if let Cut::To(_) = cut { Cut::Snap } else { cut }, rows.time.moment());
    for &id in &reach.riders {
        if let Some(frame) = reference_of(rows, id) {
            rows.activate(id).stages().cut_reference(cut_for(frame), &frame, moment);
            rows.wake(id);
        }
    }
    let cut_of_root = |id: Id| {
        let (outer, (live, _)) = (rows.simulated_outer(id), now(rows, id));
        let is_caller = caller.is_some_and(|(caller, _)| caller == id);
        match (if is_caller { cut } else { cut_for(outer.map_or(live, |it| it * live)) }, outer) {
            _ if reach.driven.contains(&id) => unplaced,
            (Cut::To(to), Some(outer)) => {
                to.relative_to(&outer).filter(is_usable).map_or(Cut::Snap, Cut::To)
            }
            (own, _) => own,
        }
    };
    let cuts: Vec<_> = reach.roots.iter().map(|id| (*id, cut_of_root(*id))).collect();
    for (id, own) in cuts.into_iter().chain(reach.carried.iter().map(|id| (*id, unplaced))) {
        if has_own_history(rows, id) {
            let ((live, moment), motion) = (now(rows, id), rows.activate(id));
            if cut != Cut::Reset {
                motion.stages.iter_mut().for_each(|stages| stages.stop_gliding());
            }
            let made = motion.history.cut(own, &live, moment);
            after_cut(rows, id, made);
            rows.wake(id);
        }
    }
    // Even if there is no jump, a picture that trailed has to close its gap.
    for id in reach.members().filter(|_| cut != Cut::Reset) {
        let motion = rows.schedule.motion(id);
        if motion.stages.is_some() {
            let live = (cut == Cut::Snap).then(|| motion.history.resolve(&now(rows, id).0));
            cut_picture(rows, id, live.unwrap_or(*motion.history.seen()));
        }
    }
    reach.loose.iter().for_each(|id| suspect(rows, *id, Cut::Likely(2)));
}

/// The engine's reset has come down from one of the ancestors that we blend for it.
pub fn reset_ancestors<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let above = rows.graph.parent_row(id).into_iter().flat_map(|parent| rows.graph.outward(parent));
    let ancestors: Vec<_> = above.filter(|id| rows.graph[*id].is_ancestor()).collect();
    ancestors.into_iter().for_each(|id| suspect(rows, id, Cut::Likely(1)));
}

/// Carries the histories along, but not the pictures.
pub fn carry<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, reach: &Reach, by: &S::Affine) {
    carry_references(rows, reach, by);
    reach.roots.iter().for_each(|id| carry_history(rows, *id, by));
    for &id in &reach.loose {
        rows.activate(id).history.warp_if_moved(by);
        suspect(rows, id, Cut::Likely(2));
    }
}

pub fn carry_history<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, by: &S::Affine) {
    if has_own_history(rows, id) {
        let (by, (live, moment)) = (rows.in_space_of(id, by), now(rows, id));
        let (is_blended, motion) = (rows.graph[id].is_blended, rows.activate(id));
        if is_blended {
            motion.history.warp(&by, &live, moment);
            motion.blend = by * motion.blend;
        } else {
            motion.history.warp_if_moved(&by);
        }
        rows.wake(id);
    }
}

pub fn carry_references<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    reach: &Reach,
    by: &S::Affine,
) {
    let moment = rows.time.moment();
    for &id in &reach.riders {
        if let Some(frame) = reference_of(rows, id) {
            rows.activate(id).stages().warp_reference(by, &frame, moment);
            rows.wake(id);
        }
    }
}
