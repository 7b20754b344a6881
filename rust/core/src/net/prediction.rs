//! Holds what a client has predicted against where the authority says that each input has led.

use std::collections::VecDeque;

use super::{Frame, Snapshot};
use crate::{Pose, Rotation, Space, Vector};

/// More inputs than any round trip holds.
const REMEMBERED: usize = 512;
/// Peers make an origin shift within a second of each other. After this many answers that are not
/// in our space, it is clear that one of them will not.
const PATIENCE: u32 = 40;

/// An error that is no more than rounding: in units, and in radians.
const EXACT: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
struct Outcome<S: Space> {
    input: u32,
    pose: Pose<S>,
    frame: Frame,
    shifts: u8,
}

/// What a body has to be moved by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss<S: Space> {
    pub frame: Frame,
    position: S::Vector,
    rotation: S::Rotation,
    /// Whether the authority has teleported the body since its last answer.
    pub is_teleport: bool,
}

impl<S: Space> Miss<S> {
    /// The pose is in [`Self::frame`]. It is turned about its own origin.
    pub fn mend(&self, pose: &Pose<S>) -> Pose<S> {
        let rotation = (self.rotation * pose.rotation).normalize();
        Pose { position: pose.position + self.position, rotation, ..*pose }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Prediction<S: Space> {
    /// Oldest first.
    outcomes: VecDeque<Outcome<S>>,
    /// The last answer.
    answered: Option<Snapshot<S>>,
    /// Our count of origin shifts, and what the authority's is ahead of it by, once both agree.
    shifts: (u8, Option<u8>),
    answers_apart: u32,
}

impl<S: Space> Prediction<S> {
    /// The frame that outcomes are wanted in.
    pub fn frame(&self) -> Frame {
        self.answered.map_or(Frame::PARENT, |last| last.frame)
    }

    /// Where an input has led, in [`Self::frame`].
    pub fn record(&mut self, input: u32, pose: Pose<S>) {
        // The game has begun to count anew, or applies an input again.
        while self.outcomes.pop_back_if(|last| last.input >= input).is_some() {}
        self.outcomes.push_back(Outcome {
            input,
            pose,
            frame: self.frame(),
            shifts: self.shifts.0,
        });
        self.outcomes.drain(..self.outcomes.len().saturating_sub(REMEMBERED));
    }

    /// An origin shift moves the body here.
    pub fn shift(&mut self) {
        self.shifts.0 = self.shifts.0.wrapping_add(1);
    }

    /// Takes the authority's snapshot of the tick in which it applied `input`. The caller has to
    /// mend the body by what is returned.
    pub fn answer(&mut self, input: u32, truth: &Snapshot<S>) -> Option<Miss<S>> {
        let restarts = |it: &Snapshot<S>| it.counts.map(|counts| counts.restarts);
        let last = self.answered.filter(|last| restarts(last) == restarts(truth));
        if last.is_some_and(|last| truth.time <= last.time) {
            return None;
        }
        self.answered = Some(*truth);
        let index = self.outcomes.iter().position(|outcome| outcome.input == input)?;
        let own = self.outcomes.drain(..=index).next_back()?;
        if !self.is_in_one_space(&own, truth) || own.frame != truth.frame {
            return None;
        }
        let miss = Miss::<S> {
            frame: own.frame,
            position: truth.pose.position - own.pose.position,
            rotation: truth.pose.rotation * own.pose.rotation.inverse(),
            is_teleport: last.is_some_and(|last| last.cuts != truth.cuts),
        };
        let slack = EXACT + 8.0 * f32::EPSILON * own.pose.position.length();
        let turn = own.pose.rotation.spin_to(truth.pose.rotation);
        if miss.position.length() <= slack && turn.length() <= EXACT {
            return None;
        }
        // The body is mended once, so what followed must not be found wrong for the same reason.
        self.outcomes.retain(|later| later.frame == own.frame);
        self.outcomes.iter_mut().for_each(|later| later.pose = miss.mend(&later.pose));
        Some(miss)
    }

    fn is_in_one_space(&mut self, own: &Outcome<S>, truth: &Snapshot<S>) -> bool {
        let ahead = truth.shifts().wrapping_sub(own.shifts);
        let agrees = *self.shifts.1.get_or_insert(ahead) == ahead;
        self.answers_apart = if agrees { 0 } else { self.answers_apart + 1 };
        self.shifts.1.take_if(|_| self.answers_apart >= PATIENCE);
        agrees
    }
}
