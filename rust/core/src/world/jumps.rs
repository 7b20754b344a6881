//! Cuts, warps, portals, starts and corrections: from a call on one node to all that it reaches.
//!
//! Every transform that comes in is usable, and every `by` has an inverse. After each call, make
//! the writes: a cut shows before the call returns.

use super::entry::Role;
use super::reach::{Extent, Reach};
use super::table::Id;
use super::time::Phase;
use super::{Announcement, Key, Scene, World};
use crate::history::{Cut, Moment, Report};
use crate::stages::{Gate, Jump};
use crate::{Affine, Space, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
    /// The Smooth node's entry, once it is linked, and its body.
    fn caller(&mut self, key: Key) -> Option<(Id, Option<Key>)> {
        self.relink();
        let id = self.follower_id(key)?;
        // Only a manual node has a history outside the tree; any other starts afresh when it
        // enters.
        let entry = &self.table[id];
        (entry.node.is_some() || entry.is_manual())
            .then(|| (id, entry.node.as_ref().and_then(|_| self.body_of_follower(id))))
    }

    /// The body that a jump called on this Smooth node belongs to.
    pub fn body(&mut self, key: Key) -> Option<Key> {
        self.caller(key)?.1
    }

    /// Where a manual node's last state is.
    pub fn last_state(&self, key: Key) -> Option<S::Affine> {
        let entry = &self.table[self.follower_id(key)?];
        entry.is_manual().then(|| *entry.motion().history.seen())
    }

    /// Where an entry's target is now, and when that is by its history's ticks.
    fn now(&self, id: Id) -> (S::Affine, Moment) {
        if self.table[id].is_manual() {
            return (self.seen(id), Moment::BetweenTicks);
        }
        (self.read_live(id).unwrap_or_else(|| self.seen(id)), self.time.moment())
    }

    /// A cut that was called on a Smooth node. A destination is its target's, in global space.
    pub fn cut(&mut self, key: Key, cut: Cut<S>) {
        let Some((id, body)) = self.caller(key) else { return };
        if cut == Cut::Reset {
            self.reset_ancestors(id);
            // One reset notifies every node of a branch, and the first has reached them all.
            if self.table[id].motion().history.awaits_called_cut() {
                return;
            }
        }
        let reach = self.reach(body, Some(id), Extent::Carried);
        self.announce(body, None, cut == Cut::Reset);
        let origin = self.table[id].follower().target.and_then(|target| self.simulated(target));
        self.cut_all(&reach, cut, Some(id), origin);
    }

    /// A cut for any node and all beneath it.
    pub fn cut_branch(&mut self, root: Key) {
        self.relink();
        let (root, caller) = (self.followed_through(root), self.follower_id(root));
        let reach = self.reach(Some(root), caller, Extent::Everything);
        self.note_bodies(&reach);
        self.announce(Some(root), None, false);
        self.cut_all(&reach, Cut::Snap, None, None);
    }

    /// A cut of a body that others have been told of already.
    pub fn cut_body(&mut self, body: Key) {
        self.relink();
        let reach = self.reach(Some(body), None, Extent::Carried);
        self.announce(Some(body), None, true);
        self.cut_all(&reach, Cut::Reset, None, None);
    }

    /// `origin` is where the caller's target is.
    fn cut_all(
        &mut self,
        reach: &Reach,
        cut: Cut<S>,
        caller: Option<Id>,
        origin: Option<S::Affine>,
    ) {
        // Each node has its own destination, from how it lies to the caller's target: that is the
        // same before and after the move.
        let derive = |place: Option<S::Affine>| match (cut, origin, place) {
            (Cut::To(destination), Some(origin), Some(place)) if place != origin => {
                let shifted = place.origin() - origin.origin() + destination.origin();
                let carried = place.relative_to(&origin).map(|local| destination * local);
                let own = carried.unwrap_or(S::Affine::new(place.basis(), shifted));
                if is_usable(&own) { Cut::To(own) } else { Cut::Snap }
            }
            _ => cut,
        };
        let unplaced = if let Cut::To(_) = cut { Cut::Snap } else { cut };
        let moment = self.time.moment();
        for &id in &reach.riders {
            let frame = self.table[id].follower().reference.and_then(|frame| self.simulated(frame));
            if let Some(frame) = frame.filter(is_usable) {
                self.activate(id).stages().cut_reference(derive(Some(frame)), &frame, moment);
                self.wake(id);
            }
        }
        let mut cuts = Vec::new();
        for &id in &reach.roots {
            let outer = self.table.outer(id).map(|outer| self.simulated_entry(outer));
            let (live, _) = self.now(id);
            let own = match derive((Some(id) != caller).then(|| outer.map_or(live, |it| it * live)))
            {
                _ if reach.driven.contains(&id) => unplaced,
                Cut::To(to) => match outer {
                    Some(outer) => {
                        to.relative_to(&outer).filter(is_usable).map_or(Cut::Snap, Cut::To)
                    }
                    None => Cut::To(to),
                },
                other => other,
            };
            cuts.push((id, own));
        }
        cuts.extend(reach.carried.iter().map(|id| (*id, unplaced)));
        for (id, own) in cuts {
            if self.has_own_history(id) {
                let (live, moment) = self.now(id);
                if cut != Cut::Reset {
                    self.activate(id).stages.iter_mut().for_each(|stages| stages.stop_gliding());
                }
                let made = self.activate(id).history.cut(own, &live, moment);
                self.after_cut(id, made);
                self.wake(id);
            }
        }
        if cut != Cut::Reset {
            // Even if there is no jump, a picture that trailed has to close its gap.
            let trails = |id: &Id| self.table[*id].stages().is_some();
            let trailing: Vec<_> = reach.members().filter(trails).collect();
            for id in trailing {
                let history = &self.table[id].motion().history;
                let place = if cut == Cut::Snap {
                    history.resolve(&self.now(id).0)
                } else {
                    *history.seen()
                };
                self.cut_picture(id, place);
            }
        }
        reach.loose.iter().for_each(|id| self.suspect(*id, Cut::Likely(2)));
        self.show(reach);
    }

    fn has_own_history(&self, id: Id) -> bool {
        let entry = &self.table[id];
        entry.is_sampled || entry.is_manual()
    }

    /// The engine's reset has come down from one of the ancestors that we blend for it.
    fn reset_ancestors(&mut self, id: Id) {
        let above = self.parent_entry(id).into_iter().flat_map(|parent| self.table.outward(parent));
        let ancestors: Vec<_> = above.filter(|id| self.table[*id].is_ancestor()).collect();
        ancestors.into_iter().for_each(|id| self.suspect(id, Cut::Likely(1)));
    }

    /// The step that an entry has just sampled was a jump.
    pub(super) fn cut_sampled_jump(&mut self, finder: Id) {
        let entry = &self.table[finder];
        // What has jumped within another picture has not taken its body along.
        let root = match (&entry.follower, self.table.outer(finder)) {
            (Some(_), None) => self.body_of_follower(finder),
            (Some(follower), Some(_)) => follower.target,
            (None, _) => Some(self.table.key(finder)),
        };
        let is_manual = entry.is_manual();
        let reach = self.reach(root, entry.follower.is_some().then_some(finder), Extent::Carried);
        self.announce(root, None, is_manual);
        for (index, id) in reach.members().chain(reach.loose.iter().copied()).enumerate() {
            let is_root = index < reach.roots.len();
            let either_is_manual = is_manual || self.table[id].is_manual();
            let history = &mut self.activate(id).history;
            if id != finder && is_root && either_is_manual {
                // Its own step may be yet to come.
                self.suspect(id, Cut::Reset);
            } else if if is_root { history.moves() } else { history.spans_jump() } {
                let made = history.cut_last_step(if is_root { Report::New } else { Report::None });
                self.after_cut(id, Some(made));
            }
        }
        for id in reach.riders {
            let motion = self.activate(id);
            if let Some(stages) = &mut motion.stages {
                stages.cut_reference_step(&mut motion.history);
            }
        }
    }

    /// The body of a Smooth node is moved by `by`, in global space.
    pub fn warp(&mut self, key: Key, by: &S::Affine) {
        let Some((id, body)) = self.caller(key) else { return };
        let reach = self.carry(id, body, by);
        self.announce(body, Some(*by), false);
        reach.roots.iter().for_each(|id| self.jump_pictures(*id, &Jump::Warp(*by), Report::New));
        self.show(&reach);
    }

    /// Like [`Self::warp`], but the picture keeps the difference and loses it over `smooth_time`.
    pub fn correct(&mut self, key: Key, by: &S::Affine, smooth_time: f64) {
        let Some((id, body)) = self.caller(key) else { return };
        for id in self.carry(id, body, by).roots {
            self.correct_picture(id, by, smooth_time);
        }
    }

    /// Carries the histories along, but not the pictures.
    fn carry(&mut self, caller: Id, body: Option<Key>, by: &S::Affine) -> Reach {
        let reach = self.reach(body, Some(caller), Extent::Carried);
        self.carry_references(&reach, by);
        reach.roots.iter().for_each(|id| self.carry_history(*id, by));
        for &id in &reach.loose {
            self.activate(id).history.warp_if_moved(by);
            self.suspect(id, Cut::Likely(2));
        }
        reach
    }

    fn carry_history(&mut self, id: Id, by: &S::Affine) {
        if self.has_own_history(id) {
            let (by, (live, moment)) = (self.in_space_of(id, by), self.now(id));
            let (is_blended, motion) = (self.table[id].is_blended, self.activate(id));
            if is_blended {
                motion.history.warp(&by, &live, moment);
                motion.set_blend(by * *motion.blend());
            } else {
                motion.history.warp_if_moved(&by);
            }
            self.wake(id);
        }
    }

    fn carry_references(&mut self, reach: &Reach, by: &S::Affine) {
        let moment = self.time.moment();
        for &id in &reach.riders {
            let frame = self.table[id].follower().reference.and_then(|frame| self.simulated(frame));
            if let Some(frame) = frame.filter(is_usable) {
                self.activate(id).stages().warp_reference(by, &frame, moment);
                self.wake(id);
            }
        }
    }

    /// An origin shift: what is beneath `root` is moved by `by`.
    pub fn warp_all(&mut self, root: Key, by: &S::Affine) {
        self.relink();
        let reach = self.reach(Some(root), None, Extent::Everything);
        self.note_bodies(&reach);
        self.carry_references(&reach, by);
        // The game may move the root, its children or only the bodies. So within another picture,
        // and for the root of a scene that is drawn in place, the move itself has to tell.
        let is_certain = |world: &Self, id: Id| {
            world.table[id].follower.as_ref().is_some_and(|it| it.drawn_target() != Some(root))
        };
        let certain: Vec<_> = reach.roots.iter().map(|id| is_certain(self, *id)).collect();
        for (index, id) in reach.members().enumerate() {
            if certain.get(index) == Some(&true) {
                self.carry_history(id, by);
            } else if self.has_own_history(id) {
                let by = self.in_space_of(id, by);
                self.activate(id).history.warp_if_moved(&by);
            }
        }
        for id in reach.members() {
            self.jump_picture(id, id, &Jump::Warp(*by), Report::New);
        }
        self.show(&reach);
    }

    /// Where no one body makes the jump, each entry's own says when it shows.
    fn note_bodies(&mut self, reach: &Reach) {
        for id in reach.members() {
            self.activate(id).jump.1 = match self.table[id].role {
                Role::Follower if self.table.outer(id).is_none() => self.body_of_follower(id),
                Role::Follower => self.table[id].follower().target,
                _ => Some(self.table.key(id)),
            };
        }
    }

    /// The body of a Smooth node is about to be moved through a portal.
    pub fn pass_through(&mut self, key: Key, gate: &Gate<S>) {
        let Some((caller, body)) = self.caller(key) else { return };
        let reach = self.reach(body, Some(caller), Extent::Carried);
        self.announce(body, None, false);
        self.carry_references(&reach, &gate.by);
        for &id in &reach.roots {
            let outer = self.table.outer(id).map(|outer| self.simulated_entry(outer));
            let global = |local: S::Affine| outer.map_or(local, |outer| outer * local).origin();
            let ((live, _), [from, to]) = (self.now(id), self.past(id));
            let entry = &self.table[id];
            let history = &entry.motion().history;
            let waits = entry.is_blended && !history.is_held() && !history.is_fresh();
            let has_left = live == *history.seen();
            let offset = global(*history.seen()) - to.origin();
            let start = if has_left { from } else { to }.origin() + offset;
            self.carry_history(id, &gate.by);
            if waits {
                self.activate(id).stages().pass_through(*gate, start, global(live), has_left);
            } else {
                self.jump_pictures(id, &Jump::Warp(gate.by), Report::New);
            }
        }
        for &id in &reach.loose {
            self.suspect(id, Cut::Likely(2));
        }
        self.show(&reach);
    }

    /// The move that was announced for a Smooth node's body has been made, and shows.
    pub fn note_arrival(&mut self, key: Key) {
        let Some((caller, body)) = self.caller(key) else { return };
        for id in self.reach(body, Some(caller), Extent::Carried).roots {
            self.activate(id).history.note_arrival();
        }
    }

    /// A played-back body has made a cut by `by`.
    pub fn follow_played_back_cut(&mut self, body: Key, by: &S::Affine, report: Report) {
        self.relink();
        for id in self.reach(Some(body), None, Extent::Carried).roots {
            self.look(id);
            self.jump_pictures(id, &Jump::Cut(*by), report);
        }
    }

    /// In this tick or frame, a Smooth node's body is drawn as if it had ridden on `node`. Returns
    /// whether that is, or is carried by, a target or a part.
    pub fn start_from(&mut self, key: Key, node: Key) -> bool {
        let Some((id, _)) = self.caller(key) else { return true };
        let is_known = self.carrier_of(node).is_some();
        self.starts.extend(is_known.then_some((id, node)));
        is_known
    }

    /// The entry whose last move a node has shared.
    fn carrier_of(&self, node: Key) -> Option<Id> {
        let parent = |key: &Key| self.transform_parent_of(*key);
        std::iter::successors(Some(node), parent).find_map(|key| {
            let own = self.table.find(key).filter(|id| !self.table[*id].is_ancestor());
            own.or_else(|| self.followers_of(key).next())
        })
    }

    pub(super) fn make_starts(&mut self) {
        for index in 0..self.starts.len() {
            let (caller, node) = self.starts[index];
            if self.table.get(caller).is_none_or(|entry| entry.node.is_none()) {
                continue;
            }
            let Some(carrier) = self.carrier_of(node) else { continue };
            let [from, to] = self.past(carrier);
            let Some(back) = to.try_inverse().map(|inverse| from * inverse) else { continue };
            let body = self.body_of_follower(caller);
            for id in self.reach(body, Some(caller), Extent::Carried).roots {
                if self.time.phase == Phase::Frame && !self.table[id].is_manual() {
                    // It may have been placed since the call.
                    self.activate(id).history.restart();
                    self.look(id);
                }
                let outer = self.table.outer(id);
                let [start, end] = outer.map_or([S::Affine::IDENTITY; 2], |outer| self.past(outer));
                self.cut_picture(id, self.seen(id));
                let history = &mut self.activate(id).history;
                if let Some(from) = (back * end * *history.seen()).relative_to(&start) {
                    history.start_at(&from);
                }
                self.wake(id);
            }
        }
    }

    fn announce(&mut self, body: Option<Key>, warp: Option<S::Affine>, is_reset: bool) {
        self.events.announcements.extend(body.map(|body| Announcement { body, warp, is_reset }));
    }

    /// Has the Smooth nodes written now. The move may be yet to come, and may well take them along,
    /// so they are written once more later.
    fn show(&mut self, reach: &Reach) {
        self.pass = self.next_stamp();
        for id in reach.members() {
            if self.table[id].follower.is_some() {
                self.table[id].follower_mut().placement.is_provisional = true;
                self.wake(id);
                self.enqueue(id);
            }
        }
    }
}
