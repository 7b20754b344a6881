//! A SmoothSync node inside the tree: its life there, and what it does in a tick and in a frame.

use super::effects::{Effect, Problem};
use super::hold::{Hold, Picture};
use super::link::{Change, Link};
use super::network::Delivery;
use super::predicting;
use super::replica::Role;
use super::scene::Scene;
use super::shift::Shift;
use super::turn::Turn;
use crate::Space;
use crate::net::{Dropped, Reading};
use crate::world::Key;

/// Looks a second at the things that change rarely, and without notice.
const REVIEW_RATE: f64 = 2.5;

/// What is left of a node's tick once its body has been sampled.
pub(super) enum Next {
    Nothing,
    Send,
    /// Its properties have to be read for this stamp, and then it may have something to send.
    Read(f64),
}

#[derive(Debug)]
#[repr(C)] // Keeps what every tick and frame reads together.
pub(super) struct Seat<S: Space> {
    pub link: Link,
    is_top_level: bool,
    next_review: u64,
    pub hold: Hold<S>,
    pub shift: Shift<S>,
}

impl<S: Space> Seat<S> {
    pub fn new(api: Key) -> Self {
        let (is_top_level, next_review, hold, shift) = Default::default();
        Self { link: Link::new(api), is_top_level, next_review, hold, shift }
    }

    pub fn enter<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, api: Key) {
        let (body, source) = (turn.body.key, turn.stream.settings().visibility_source);
        turn.stream.set_body(turn.body.kind, turn.body.least_volume);
        turn.network.bodies.insert(body, turn.node, source);
        if source.is_some() {
            turn.network.synchronizers.note_new_layout();
        }
        self.find_parent(turn);
        let is_same_path = self.link.locate(turn, api);
        self.follow(turn, false);
        if is_same_path && self.link.role() == Role::Authority {
            // Taken out and put back, as a pool does.
            turn.stream.teleport();
        }
    }

    /// It may be only to be reparented, so nothing is forgotten.
    pub fn leave<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        turn.network.bodies.remove(turn.body.key, turn.node);
        self.link.unlist(turn);
        // A body that is leaving the tree is not moved any more.
        turn.agenda.effects.retain(|(node, effect)| {
            *node != turn.node || matches!(effect, Effect::Hold { .. } | Effect::Release { .. })
        });
        self.hold.release(turn, false);
    }

    /// The node has left for good, or for longer than a reparenting takes.
    pub fn finish<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        self.link.close(turn);
        turn.stream.restart(Role::Free, false);
        let assigned = turn.stream.settings().clock.clone();
        turn.stream.use_clock(&mut turn.network.clocks, assigned, false);
    }

    /// Follows a change of the authority, of our own peer id or of a setting.
    #[inline]
    pub fn follow<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, at_tick_end: bool) {
        if let Some(Change(last)) = self.link.follow(turn, at_tick_end) {
            self.hold.part_with(last.and_then(|last| Some((last.parting?, last.frame))));
        }
    }

    /// Like [`Self::follow`], and gives the body back at once if it is no longer to be played.
    #[inline]
    pub fn follow_with_body<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        self.follow(turn, false);
        if !turn.stream.plays() {
            self.hold.release(turn, true);
        }
    }

    #[inline]
    pub fn deliver<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, delivery: &Delivery) {
        self.follow(turn, false);
        self.link.deliver(turn, delivery);
    }

    #[inline]
    pub fn end_tick<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) -> Next {
        if self.link.role() != Role::Free
            && turn.scene.is_top_level(&turn.body.handle) != self.is_top_level
        {
            self.find_parent(turn);
        }
        self.follow(turn, true);
        if turn.network.clocks.tick().number >= self.next_review {
            self.review(turn);
        }
        self.settle_hold(turn);
        self.hold.guard_rest(turn);
        self.link.listen(turn);
        let mut stamp = None;
        if turn.stream.replica.recorder().is_some() {
            let (body, local) = (turn.body.key, turn.scene.local(&turn.body.handle));
            stamp = turn.stream.record(turn.scene, &mut turn.network.clocks, body, local);
            if stamp.is_none() {
                turn.complain(Problem::BadSnapshot("state", Dropped::NotFinite));
                return Next::Nothing;
            }
        }
        predicting::note_input(turn);
        match stamp {
            Some(time) if turn.stream.values.is_some() => Next::Read(time),
            _ if self.link.prepare(turn) => Next::Send,
            _ => Next::Nothing,
        }
    }

    /// `reading` is that of the stream's clock.
    #[inline]
    pub fn frame<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, reading: &Reading) -> Picture<S> {
        self.shift.confirm(turn);
        self.settle_hold(turn);
        if self.hold.is_held() { self.hold.play(turn, reading) } else { Picture::None }
    }

    /// Takes the body over, or gives it back. A role that is given up before the next tick or frame,
    /// as when a spawned body is told of its authority, leaves the body untouched.
    #[inline]
    fn settle_hold<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        match (turn.stream.plays(), self.hold.is_held()) {
            (true, false) => {
                self.hold.take(turn);
                self.shift.note_reference(turn);
            }
            (false, true) => self.hold.release(turn, true),
            _ => {}
        }
    }

    #[cold]
    fn review<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        // Spread over the period, so that no tick has them all.
        let tick = turn.network.clocks.tick();
        let period = (tick.rate / REVIEW_RATE).ceil() as u64;
        self.next_review =
            tick.number + period - turn.node.get().wrapping_add(tick.number) % period;
        self.shift.note_reference(turn);
        self.link.review(turn);
        if turn.scene.api(turn.node).is_some_and(|api| api != self.link.api()) {
            turn.cause(Effect::Relocate { node: turn.node });
        }
    }

    /// Tells the stream which node the body's transform is relative to.
    #[cold]
    fn find_parent<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        self.is_top_level = turn.scene.is_top_level(&turn.body.handle);
        turn.stream
            .frames
            .set_parent(turn.scene.parent(turn.body.key).filter(|_| !self.is_top_level));
        turn.stream.replica.track().into_iter().for_each(|track| track.unsettle());
    }
}
