//! Carries the picture from one sender to the next.
//!
//! The new authority goes on from the past pose that it was showing, and is itself shown late. So
//! the picture is ahead of its snapshots by about two delays. It keeps its velocity until they
//! come, and then runs slow until they have caught up.

use crate::math::cubic::Cubic;
use crate::net::correction::Motion;
use crate::net::curve::{Curve, Pace};
use crate::net::history::History;
use crate::net::snapshot::CUTS_BITS;
use crate::net::{Frame, Snapshot, Velocity};
use crate::{Pose, Space};

#[derive(Clone, Copy, Debug)]
pub struct Handover<S: Space> {
    pose: Pose<S>,
    pub(super) velocity: Velocity<S>,
    pub(super) frame: Frame,
    /// Every peer keeps the count, so that all can tell a teleport in the very first snapshot.
    pub(super) cuts: u8,
    /// The new clock's own time at `pose`, and now.
    since: f64,
    now: f64,
    limit: f32,
}

impl<S: Space> Handover<S> {
    /// `since` is the time of the motion by [`crate::net::Clock::now`] of the new sender's clock.
    pub fn new((pose, velocity): Motion<S>, frame: Frame, cuts: u8, since: f64) -> Self {
        Self { pose, velocity, frame, cuts, since, now: since, limit: 0.0 }
    }

    pub(super) fn motion(&self) -> Motion<S> {
        let start = Snapshot::new(self.since, self.pose);
        let coasting = Curve {
            travel: Cubic::line(self.velocity.linear),
            turn: Cubic::line(self.velocity.angular),
            pace: if self.limit > 0.0 { Pace::Extrapolated(self.limit) } else { Pace::Still },
            ..Curve::still(self.since, f64::INFINITY, &start)
        };
        coasting.motion(self.now)
    }

    pub(super) fn carry(&mut self, by: &S::Affine) {
        (self.pose, self.velocity) = (self.pose.carried(by), self.velocity.carried(by));
    }

    /// Moves on to our own time `now`, guessing for at most `limit` seconds.
    pub(super) fn coast(&mut self, now: f64, limit: f32) {
        (self.now, self.limit) = (now.max(self.since), limit);
    }

    /// If the new sender's snapshots can be played at its `time`: whether it has teleported the body.
    pub(super) fn ending(&self, history: &History<S>, time: f64, interval: f64) -> Option<bool> {
        let first = &history.entries.front()?.snapshot;
        let teleported = first.cuts.wrapping_sub(self.cuts).trailing_zeros() < CUTS_BITS
            || history.has_cut(f64::NEG_INFINITY, time);
        // It takes two snapshots to know the speed.
        let known = history.entries.len() > 1 || time > first.time + interval;
        (teleported || first.resting || (known && time >= first.time)).then_some(teleported)
    }
}
