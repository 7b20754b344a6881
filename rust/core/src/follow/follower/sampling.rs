//! Once a tick: cycling the states.

use super::{Event, Follower, Jump, Phase, Report};
use crate::follow::cut::PendingCut;
use crate::follow::reference::Reference;
use crate::follow::track::Track;
use crate::follow::{Mode, Reading};
use crate::is_usable;
use crate::{Affine, Pose, Space, Vector};

/// The end of a tick, or of a user's own step.
#[derive(Clone, Copy, Debug)]
pub struct Sample<S: Space> {
    /// In the outer node's space if there is one. `None` if the target is gone.
    pub target: Option<Reading<S>>,
    /// The reference frame's identity and global state.
    pub reference: Option<(u64, Reading<S>)>,
    /// Whether the whole game is paused, and not just this node disabled.
    pub game_paused: bool,
}

impl<S: Space> Follower<S> {
    /// Returns whether the target moved further than the teleport distance unannounced.
    pub fn sample(&mut self, sample: &Sample<S>) -> bool {
        let target = sample.target.filter(|target| is_usable(&target.transform));
        if !self.takes(target.as_ref(), sample.game_paused) {
            return false;
        }
        let reference = sample.reference.filter(|(_, reading)| is_usable(&reading.transform));
        let Some(target) = target else {
            if self.phase != Phase::Fresh {
                self.phase = Phase::Lost;
            }
            return false;
        };
        if self.phase != Phase::Running {
            self.begin(&target, reference);
            return false;
        }

        let was_still = self.is_still();
        self.crossings.count_sample();
        let event = self.track.sample(&target, self.settings.mode);
        self.sample_reference(reference);
        let too_far = self.moved_too_far();
        let event = if too_far { Some(self.track.collapse(Report::New)) } else { event };
        self.after_cut(event);
        self.gliding &= self.track.awaits_cut();
        self.settled &= was_still && self.is_still();
        too_far
    }

    /// Moves on through the phases of a pause; false while the picture is to be held.
    fn takes(&mut self, target: Option<&Reading<S>>, game_paused: bool) -> bool {
        let now = target.map(|target| target.transform);
        match self.phase {
            Phase::Paused { since: None } => {
                self.phase = Phase::Paused { since: now };
                return false;
            }
            // A disabled node that is carried about, like an item in a hand, has to come along.
            Phase::Paused { since } if game_paused || since == now => return false,
            // A game may resume too late in a tick for the body to move, which is no dead stop.
            Phase::Resuming { waited: false }
                if self.settings.mode == Mode::Extrapolate
                    && now.is_some_and(|now| now.origin() == self.track.span.to.position) =>
            {
                self.phase = Phase::Resuming { waited: true };
                return false;
            }
            Phase::Paused { .. } | Phase::Resuming { .. } => {
                (self.phase, self.settled) = (Phase::Running, false);
                if self.settings.teleport_distance == 0.0 && !self.track.awaits_cut() {
                    self.track.doubt_next();
                }
            }
            Phase::Running if self.frozen && game_paused && !self.settings.manual => {
                self.phase = Phase::Paused { since: now };
                return false;
            }
            _ => {}
        }
        true
    }

    fn begin(&mut self, target: &Reading<S>, reference: Option<(u64, Reading<S>)>) {
        if self.phase == Phase::Lost {
            self.gliding = true;
        }
        self.sit_on(&target.transform);
        self.track.expect(target);
        self.reference = reference.map(|(id, reading)| Reference::new(id, &reading.transform));
        (self.next_reference, self.gliding) = (None, false);
        self.phase =
            if self.frozen && !self.settings.manual { Phase::Fresh } else { Phase::Running };
    }

    /// Replaces the history by rest at `transform`, without a signal.
    pub(super) fn sit_on(&mut self, transform: &S::Affine) {
        let last = std::mem::replace(&mut self.track, Track::at(transform)).span.to;
        let by = last.move_to(&Pose::new(transform));
        self.after_cut(Some(Event { jump: Jump::Cut(by), report: Report::None }));
    }

    fn sample_reference(&mut self, reading: Option<(u64, Reading<S>)>) {
        if let Some(left) = self.reference.take_if(|old| reading.is_none_or(|(id, _)| id != old.id))
        {
            let dampers = self.carry.iter_mut().filter_map(|carry| carry.damper.as_mut());
            dampers.for_each(|damper| left.release_damper(damper));
        }
        let known = [self.reference.take(), self.next_reference.take()];
        let Some((id, reading)) = reading else { return };
        self.reference = Some(match known.into_iter().flatten().find(|known| known.id == id) {
            Some(mut reference) => {
                if let Some(by) = reference.sample(&reading, &mut self.track, self.settings.mode) {
                    self.carry_picture(&by);
                }
                reference
            }
            // Every space agrees at a tick's ends, so one tick in global space makes no pop.
            None => Reference::new(id, &reading.transform),
        });
    }

    /// Tells of a reference frame between ticks, so that the very next tick can be blended in it.
    pub fn meet_reference(&mut self, id: u64, transform: &S::Affine) {
        if !self.knows_reference(id) && is_usable(transform) {
            self.next_reference = Some(Reference::new(id, transform));
        }
    }

    pub fn knows_reference(&self, id: u64) -> bool {
        [&self.reference, &self.next_reference].into_iter().flatten().any(|known| known.id == id)
    }

    fn moved_too_far(&self) -> bool {
        let limit = self.settings.teleport_distance as f32;
        // A frame's steady speed does not count, but its jump does.
        let steady =
            self.reference.as_ref().filter(|frame| !PendingCut::spans_jump(&frame.track.span));
        let local = || steady?.local_span(&self.track);
        limit > 0.0 && local().unwrap_or(self.track.span).step().length() > limit
    }

    pub(super) fn is_still(&self) -> bool {
        self.track.is_still() && self.reference.as_ref().is_none_or(|frame| frame.track.is_still())
    }
}
