//! The stretch of motion that starts at one snapshot, in a form that is quick to evaluate.

use super::values::Guess;
use super::{Frame, Snapshot, Velocity};
use crate::math::cubic::Cubic;
use crate::{Matrix, Pose, Rotation, Space, Vector};

/// Extrapolation keeps its speed for this share of its limit, then brakes over [`BRAKING`].
const CRUISING: f32 = 1.1;
const BRAKING: f32 = 0.2;

/// After standing this long at the end of extrapolation, a body returns to its last known pose.
const PATIENCE: f32 = 0.7;
const RETURNING: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Curve<S: Space> {
    /// The curve holds from `start` until `end`.
    pub start: f64,
    pub end: f64,
    pub origin: Pose<S>,
    pub travel: Cubic<S::Vector>,
    pub turn: Cubic<S::Spin>,
    /// The change of stretch in a second.
    pub growth: S::Matrix,
    pub pace: Pace,
    pub frame: Frame,
}

/// How time runs along a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    Still,
    Steady,
    /// A guess that is followed for about this many seconds, and in the end taken back.
    Extrapolated(f32),
}

impl<S: Space> Curve<S> {
    pub fn still(start: f64, end: f64, at: &Snapshot<S>) -> Self {
        let ((travel, turn), origin, frame) = (Default::default(), at.pose, at.frame);
        Self { start, end, origin, travel, turn, growth: S::Matrix::ZERO, pace: Pace::Still, frame }
    }

    #[inline]
    pub fn covers(&self, time: f64) -> bool {
        self.start <= time && time < self.end
    }

    #[inline]
    pub fn pose(&self, time: f64) -> Pose<S> {
        let (x, _) = self.progress(time);
        if x == 0.0 {
            return self.origin;
        }
        Pose {
            position: self.origin.position + self.travel.value(x),
            rotation: S::Rotation::from_spin(self.turn.value(x)) * self.origin.rotation,
            stretch: self.origin.stretch + self.growth * x,
        }
    }

    pub fn velocity(&self, time: f64) -> Velocity<S> {
        let (x, rate) = self.progress(time);
        Velocity { linear: self.travel.slope(x) * rate, angular: self.turn.slope(x) * rate }
    }

    pub fn motion(&self, time: f64) -> (Pose<S>, Velocity<S>) {
        (self.pose(time), self.velocity(time))
    }

    pub fn is_guess(&self) -> bool {
        matches!(self.pace, Pace::Extrapolated(_))
    }

    /// `None` unless the curve is one.
    pub fn guess(&self, time: f64) -> Option<Guess> {
        self.is_guess().then(|| Guess { since: self.start, seconds: self.progress(time).0 })
    }

    /// How far a guess goes before it has braked.
    pub fn reach(&self) -> Option<S::Vector> {
        let Pace::Extrapolated(limit) = self.pace else { return None };
        Some(self.travel.value((CRUISING + BRAKING / 2.0) * limit))
    }

    /// Whether the pose stays as it is from `time` to the curve's end.
    #[inline]
    pub fn is_still(&self, time: f64) -> bool {
        match self.pace {
            Pace::Still => true,
            Pace::Steady => false,
            Pace::Extrapolated(limit) => {
                (time - self.start) as f32 >= (CRUISING + BRAKING) * limit + PATIENCE + RETURNING
            }
        }
    }

    /// How many seconds along the cubics `time` lies, and how fast that changes.
    #[inline]
    fn progress(&self, time: f64) -> (f32, f32) {
        let elapsed = (time - self.start) as f32;
        match self.pace {
            Pace::Still => (0.0, 0.0),
            Pace::Extrapolated(limit) if elapsed > CRUISING * limit => overrun(elapsed, limit),
            _ => (elapsed, 1.0),
        }
    }
}

#[cold]
fn overrun(elapsed: f32, limit: f32) -> (f32, f32) {
    let (cruising, braking) = (CRUISING * limit, BRAKING * limit);
    let braked = elapsed - cruising;
    if braked < braking {
        return (elapsed - braked * braked / (2.0 * braking), 1.0 - braked / braking);
    }
    let reach = cruising + braking / 2.0;
    let back = ((braked - braking - PATIENCE) / RETURNING).clamp(0.0, 1.0);
    let eased = back * back * (3.0 - 2.0 * back);
    (reach * (1.0 - eased), -reach * 6.0 * back * (1.0 - back) / RETURNING)
}

/// The turn from one rotation to another, exactly zero between equal ones so that rest is rest.
pub(super) fn turn_between<S: Space>(from: S::Rotation, to: S::Rotation) -> S::Spin {
    if from == to { S::Spin::ZERO } else { from.spin_to(to) }
}
