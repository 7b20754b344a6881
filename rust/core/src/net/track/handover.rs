//! Carries the picture from one sender to the next.
//!
//! The new authority goes on from the past pose that it was showing, and is itself shown late. So
//! the picture is ahead of its snapshots by about two delays. It keeps its velocity until they
//! come, and then runs slow until they have caught up.

use super::{Leap, Track};
use crate::math::cubic::Cubic;
use crate::net::correction::Motion;
use crate::net::curve::{Curve, Pace};
use crate::net::snapshot::CUTS_BITS;
use crate::net::{Frame, Snapshot, Velocity};
use crate::{Pose, Space};

#[derive(Clone, Copy, Debug)]
pub struct Handover<S: Space> {
    pose: Pose<S>,
    velocity: Velocity<S>,
    pub(super) frame: Frame,
    /// Every peer keeps the count, so that all can tell a teleport in the very first snapshot.
    cuts: u8,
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
}

impl<S: Space> Track<S> {
    /// Moves a handover on to our own time `now`, and ends it once `time` can be played.
    #[cold]
    pub(super) fn coast(&mut self, now: f64, time: Option<f64>) {
        let Some(handover) = &mut self.handover else { return };
        (handover.now, handover.limit) = (now.max(handover.since), self.settings.max_extrapolation);
        let handover = **handover;
        let (Some(time), Some(&first)) = (time, self.snapshots().next()) else { return };
        let teleported = first.cuts.wrapping_sub(handover.cuts).trailing_zeros() < CUTS_BITS
            || self.history.has_cut(f64::NEG_INFINITY, time);
        // It takes two snapshots to know the speed.
        let known = self.held() > 1 || time > first.time + self.timing.demand.interval;
        if !(teleported || first.resting || (known && time >= first.time)) {
            return;
        }
        self.handover = None;
        self.show(time, None);
        if teleported {
            self.leap.get_or_insert(Leap::Teleport);
        } else if self.frame() != handover.frame {
            self.begin_crossing(handover.frame, time, handover.motion().0);
        } else {
            self.show(time, Some(handover.motion()));
            if let Some(showing) = &mut self.showing
                && handover.limit > 0.0
            {
                let velocity = showing.curve.velocity(time);
                showing.correction = showing.correction.map(|fade| fade.gentler(&velocity));
            }
        }
    }

    /// The count of cuts that the picture has reached, for a [`Handover`].
    pub fn cuts(&self) -> Option<u8> {
        let coasting = self.handover.as_ref().map(|handover| handover.cuts);
        self.newest().map(|newest| newest.cuts).or(coasting)
    }
}
