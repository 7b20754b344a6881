//! Cuts, warps, portals, starts and corrections: from a call on one node to all that it reaches.
//!
//! Every transform that comes in is usable, and every `by` has an inverse.

use std::num::NonZeroU32;

use super::breaks::{after_cut, cut_picture, jump_picture, jump_pictures};
use super::carrying::{
    carry, carry_history, carry_references, cut_all, has_own_history, now, reset_ancestors,
};
use super::events::Announcement;
use super::lagging::share_debts;
use super::linking::Linked;
use super::looks::{look, suspect};
use super::placer::Placer;
use super::reach::{Extent, Reach};
use super::rows::Rows;
use super::scene::{Key, Scene};
use super::table::Id;
use super::time::Phase;
use crate::history::{Cut, Report};
use crate::stages::{Gate, Jump};
use crate::{Affine, Space};

#[derive(Default)]
pub struct Jumps {
    /// Counts them, so that a row can tell whether one has reached it.
    stamp: u32,
    /// The bodies that start from a node in this tick or frame, each by a Smooth node of theirs.
    starts: Vec<(Id, Key)>,
}

impl Jumps {
    fn reach<S: Space, T: Scene<S>>(
        &mut self,
        rows: &mut Linked<S, T>,
        root: Option<Key>,
        caller: Option<Id>,
        extent: Extent,
    ) -> Reach {
        self.stamp = self.stamp.wrapping_add(1);
        Reach::find(rows, NonZeroU32::MIN.saturating_add(self.stamp), root, caller, extent)
    }

    /// The step that a row has just sampled was a jump.
    pub fn cut_last_step<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, finder: Id) {
        let row = &rows.graph[finder];
        // What has jumped within another picture has not taken its body along.
        let root = mover_of(rows, finder);
        let (is_manual, caller) = (row.is_manual(), row.is_follower().then_some(finder));
        let reach = self.reach(rows, root, caller, Extent::Carried);
        announce(rows, root, None, is_manual);
        for (index, id) in reach.members().chain(reach.loose.iter().copied()).enumerate() {
            let is_root = index < reach.roots.len();
            let either_is_manual = is_manual || rows.graph[id].is_manual();
            let history = &mut rows.activate(id).history;
            if id != finder && is_root && either_is_manual {
                // Its own step may be yet to come.
                suspect(rows, id, Cut::Reset);
            } else if if is_root { history.moves() } else { history.spans_jump() } {
                let made = history.cut_last_step(if is_root { Report::New } else { Report::None });
                after_cut(rows, id, Some(made));
            }
        }
        for id in reach.riders {
            let motion = rows.activate(id);
            if let Some(stages) = &mut motion.stages {
                stages.cut_reference_step(&mut motion.history);
            }
        }
    }

    /// Gives each body that starts from a node the last move of that node.
    #[inline]
    pub fn make_starts<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>) {
        for index in 0..self.starts.len() {
            self.make_start(rows, self.starts[index]);
        }
    }

    fn make_start<S: Space, T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, start: (Id, Key)) {
        let (caller, carrier) = (start.0, carrier_of(rows, start.1));
        let to = rows.past(carrier)[1];
        let from = carrier.map_or(to, |carrier| rows.picture_start(carrier));
        let is_possible = carrier.is_some() && rows.graph.is_present(caller);
        let Some(back) = to.try_inverse().filter(|_| is_possible).map(|it| from * it) else {
            return;
        };
        let body = rows.graph.body_of_follower(&rows.scene, caller);
        for id in self.reach(rows, body, Some(caller), Extent::Carried).roots {
            if rows.time.phase() == Phase::Frame && !rows.graph[id].is_manual() {
                // It may have been placed since the call.
                rows.activate(id).history.restart();
                look(rows, id);
            }
            let ([start, end], seen) = (rows.past(rows.graph.outer(id)), rows.seen(id));
            cut_picture(rows, id, seen);
            if let Some(from) = (back * end * seen).relative_to(&start) {
                rows.activate(id).history.start_at(&from);
                carrier.into_iter().for_each(|carrier| share_debts(rows, id, carrier));
            }
            rows.wake(id);
        }
    }

    /// The tick or frame that they were called in is over.
    pub fn forget_starts(&mut self) {
        self.starts = Vec::new();
    }
}

/// The seconds over which a prediction's error is lost, as with `correct()` by default.
const USUAL_SMOOTH_TIME: f64 = 0.1;

/// The calls that announce a jump. After each, make the writes: a cut shows before it returns.
pub struct Jumping<'a, S: Space, T: Scene<S>> {
    rows: Linked<'a, S, T>,
    jumps: &'a mut Jumps,
    placer: &'a mut Placer,
}

impl<'a, S: Space, T: Scene<S>> Jumping<'a, S, T> {
    pub(super) fn new(
        rows: Linked<'a, S, T>,
        jumps: &'a mut Jumps,
        placer: &'a mut Placer,
    ) -> Self {
        Self { rows, jumps, placer }
    }

    /// The Smooth node's row, and its body.
    fn caller(&self, key: Key) -> Option<(Id, Option<Key>)> {
        let (graph, id) = (&self.rows.graph, self.rows.graph.find_follower(key)?);
        // Only a manual node has a history outside the tree; any other starts afresh as it enters.
        match graph.is_present(id) {
            true => Some((id, graph.body_of_follower(&self.rows.scene, id))),
            false => graph[id].is_manual().then_some((id, None)),
        }
    }

    fn reach(&mut self, root: Option<Key>, caller: Option<Id>, extent: Extent) -> Reach {
        self.jumps.reach(&mut self.rows, root, caller, extent)
    }

    /// The body that a jump called on this Smooth node belongs to.
    pub fn body(&self, key: Key) -> Option<Key> {
        self.caller(key)?.1
    }

    /// A cut that was called on a Smooth node. A destination is its target's, in global space.
    pub fn cut(&mut self, key: Key, cut: Cut<S>) {
        let Some((id, body)) = self.caller(key) else { return };
        if cut == Cut::Reset {
            reset_ancestors(&mut self.rows, id);
            // One reset notifies every node of a branch, and the first has reached them all.
            if self.rows.schedule.motion(id).history.awaits_called_cut() {
                return;
            }
        }
        let (reach, rows) = (self.reach(body, Some(id), Extent::Carried), &mut *self.rows);
        announce(rows, body, None, cut == Cut::Reset);
        let origin = rows.graph[id].follower().target.and_then(|target| rows.simulated(target));
        cut_all(rows, &reach, cut, origin.map(|origin| (id, origin)));
        self.show(&reach);
    }

    /// A cut for any node and all beneath it.
    pub fn cut_branch(&mut self, root: Key) {
        let graph = &self.rows.graph;
        let (root, caller) = (graph.followed_through(root), graph.find_follower(root));
        let (reach, rows) = (self.reach(Some(root), caller, Extent::Everything), &mut *self.rows);
        note_bodies(rows, &reach);
        announce(rows, Some(root), None, false);
        cut_all(rows, &reach, Cut::Snap, None);
        self.show(&reach);
    }

    /// A cut of a body that others have been told of already.
    pub fn cut_body(&mut self, body: Key) {
        let reach = self.reach(Some(body), None, Extent::Carried);
        announce(&mut self.rows, Some(body), None, true);
        cut_all(&mut self.rows, &reach, Cut::Reset, None);
        self.show(&reach);
    }

    /// The body of a Smooth node is moved by `by`, in global space.
    pub fn warp(&mut self, key: Key, by: &S::Affine) {
        let Some((id, body)) = self.caller(key) else { return };
        let (reach, rows) = (self.reach(body, Some(id), Extent::Carried), &mut *self.rows);
        carry(rows, &reach, by);
        announce(rows, body, Some(*by), false);
        reach.roots.iter().for_each(|id| jump_pictures(rows, *id, &Jump::Warp(*by), Report::New));
        self.show(&reach);
    }

    /// Like [`Self::warp`], but the picture keeps the difference and loses it over `smooth_time`.
    pub fn correct(&mut self, key: Key, by: &S::Affine, smooth_time: f64) {
        let Some((id, body)) = self.caller(key) else { return };
        let reach = self.reach(body, Some(id), Extent::Carried);
        self.correct_reach(reach, by, smooth_time);
    }

    /// Like [`Self::correct`], for all that draws a body.
    pub fn correct_body(&mut self, body: Key, by: &S::Affine) {
        let reach = self.reach(Some(body), None, Extent::Carried);
        self.correct_reach(reach, by, USUAL_SMOOTH_TIME);
    }

    fn correct_reach(&mut self, reach: Reach, by: &S::Affine, smooth_time: f64) {
        let rows = &mut *self.rows;
        for &id in &reach.roots {
            if rows.graph[id].is_part() && rows.schedule.motion(id).stages.is_none() {
                // No frame need have drawn it.
                let (blend, outer) = (rows.last_blend(id), rows.last_drawn_outer(id));
                rows.activate(id).draw(outer.map_or(blend, |outer| outer * blend), blend);
            }
        }
        carry(rows, &reach, by);
        for id in reach.roots {
            let (delta, frame, phase) =
                (rows.advance(id), rows.time.frame().number, rows.time.phase());
            let (is_blended, motion) = (rows.graph[id].is_blended, rows.activate(id));
            if motion.has_picture && is_blended && !motion.history.is_fresh() {
                if phase == Phase::Frame {
                    // This frame's time has passed before the call, whether or not it is drawn yet.
                    motion.stages().begin_frame(frame, delta);
                }
                motion.stages().correct(by, smooth_time);
            }
        }
    }

    /// An origin shift: what is beneath `root` is moved by `by`.
    pub fn warp_all(&mut self, root: Key, by: &S::Affine) {
        let (reach, rows) = (self.reach(Some(root), None, Extent::Everything), &mut *self.rows);
        note_bodies(rows, &reach);
        carry_references(rows, &reach, by);
        for (index, id) in reach.members().enumerate() {
            // The game may move the root, its children or only the bodies. So within another
            // picture, and for the root of a scene that is drawn in place, the move has to tell.
            let follower = rows.graph[id].follower.as_ref().filter(|_| index < reach.roots.len());
            if follower.is_some_and(|it| it.drawn_target() != Some(root)) {
                carry_history(rows, id, by);
            } else if has_own_history(rows, id) {
                let by = rows.in_space_of(id, by);
                rows.activate(id).history.warp_if_moved(&by);
            }
        }
        reach.members().for_each(|id| jump_picture(rows, id, &Jump::Warp(*by)));
        self.show(&reach);
    }

    /// The body of a Smooth node is about to be moved through a portal.
    pub fn pass_through(&mut self, key: Key, gate: &Gate<S>) {
        let Some((caller, body)) = self.caller(key) else { return };
        let (reach, rows) = (self.reach(body, Some(caller), Extent::Carried), &mut *self.rows);
        announce(rows, body, None, false);
        carry_references(rows, &reach, &gate.by);
        for &id in &reach.roots {
            let outer = rows.simulated_outer(id);
            let global = |local: S::Affine| outer.map_or(local, |outer| outer * local).origin();
            let ((live, _), [from, to]) = (now(rows, id), rows.past(Some(id)));
            let history = &rows.schedule.motion(id).history;
            let waits = rows.graph[id].is_blended && !history.is_held() && !history.is_fresh();
            let has_left = live == *history.seen();
            let offset = global(*history.seen()) - to.origin();
            let start = if has_left { from } else { to }.origin() + offset;
            carry_history(rows, id, &gate.by);
            if waits {
                rows.activate(id).stages().pass_through(*gate, start, global(live), has_left);
            } else {
                jump_pictures(rows, id, &Jump::Warp(gate.by), Report::New);
            }
        }
        reach.loose.iter().for_each(|id| suspect(rows, *id, Cut::Likely(2)));
        self.show(&reach);
    }

    /// The move that was announced for a Smooth node's body has been made, and shows.
    pub fn note_arrival(&mut self, key: Key) {
        let Some((caller, body)) = self.caller(key) else { return };
        for id in self.reach(body, Some(caller), Extent::Carried).roots {
            self.rows.activate(id).history.note_arrival();
        }
    }

    /// A played-back body has made a cut by `by`.
    pub fn follow_played_back_cut(&mut self, body: Key, by: &S::Affine, report: Report) {
        for id in self.reach(Some(body), None, Extent::Carried).roots {
            look(&mut self.rows, id);
            jump_pictures(&mut self.rows, id, &Jump::Cut(*by), report);
        }
    }

    /// In this tick or frame, a Smooth node's body is drawn as if it had ridden on `node`. Returns
    /// whether that is, or is carried by, a target or a part.
    pub fn start_from(&mut self, key: Key, node: Key) -> bool {
        let Some((id, _)) = self.caller(key) else { return true };
        let is_known = carrier_of(&mut self.rows, node).is_some();
        self.jumps.starts.extend(is_known.then_some((id, node)));
        is_known
    }

    /// Has the Smooth nodes written now. The move may be yet to come, and may well take them along,
    /// so they are written once more later.
    fn show(&mut self, reach: &Reach) {
        self.placer.begin_pass();
        for id in reach.members() {
            if let Some(follower) = &mut self.rows.graph[id].follower {
                follower.placement.doubt_next_write();
                self.rows.wake(id);
                self.rows.activate(id).has_moved = true;
                self.placer.enqueue(&mut self.rows, id);
            }
        }
    }
}

fn announce<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    body: Option<Key>,
    warp: Option<S::Affine>,
    is_reset: bool,
) {
    rows.events.announcements.extend(body.map(|body| Announcement { body, warp, is_reset }));
}

/// The node that has made a row's own moves.
pub fn mover_of<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<Key> {
    match (&rows.graph[id].follower, rows.graph.outer(id)) {
        (Some(_), None) => rows.graph.body_of_follower(&rows.scene, id),
        (Some(follower), Some(_)) => follower.target,
        (None, _) => Some(rows.graph.key(id)),
    }
}

/// Where no one body makes the jump, each row's own says when it shows.
fn note_bodies<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, reach: &Reach) {
    reach.members().for_each(|id| rows.activate(id).jump.1 = mover_of(rows, id));
}

/// The row whose last move a node has shared.
fn carrier_of<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>, node: Key) -> Option<Id> {
    let mut next = Some(node);
    while let Some(key) = next {
        let own = rows.row_for(key).filter(|id| !rows.graph[*id].is_ancestor());
        if let found @ Some(_) = own.or_else(|| rows.graph.followers_of(key).next()) {
            return found;
        }
        next = rows.scene.transform_parent(key);
    }
    None
}
