//! A snapshot as it is kept for a second, by the thousand.

use std::sync::Arc;

use super::{Counts, Frame, Snapshot, Velocity};
use crate::{Matrix, Pose, Space};

/// Less than half the size of a [`Snapshot`], which mostly has no velocity, and the stretch of the
/// one before.
#[derive(Clone, Debug)]
pub(super) struct Kept<S: Space> {
    pub time: f64,
    pub position: S::Vector,
    pub rotation: S::Rotation,
    pub cuts: u8,
    pub cut: bool,
    pub resting: bool,
    pub frame: Frame,
    /// 0 is not declared.
    interval: f32,
    counts: Option<Counts>,
    /// `None` if it has neither.
    stretch_and_velocity: Option<Arc<Rare<S>>>,
}

type Rare<S> = (<S as Space>::Matrix, Option<Velocity<S>>);

impl<S: Space> Kept<S> {
    #[inline]
    pub fn new(snapshot: &Snapshot<S>, neighbour: Option<&Self>) -> Self {
        let Snapshot { time, pose, velocity, cuts, cut, resting, frame, interval, counts } =
            *snapshot;
        let (Pose { position, rotation, .. }, both) = (pose, (pose.stretch, velocity));
        let shared = || neighbour?.stretch_and_velocity.clone().filter(|other| **other == both);
        let stretch_and_velocity =
            (both != (S::Matrix::IDENTITY, None)).then(|| shared().unwrap_or_else(|| both.into()));
        let interval = interval.unwrap_or(0.0);
        Self {
            time,
            position,
            rotation,
            cuts,
            cut,
            resting,
            frame,
            interval,
            counts,
            stretch_and_velocity,
        }
    }

    #[inline]
    pub fn get(&self) -> Snapshot<S> {
        let Self { time, cuts, cut, resting, frame, interval, counts, .. } = *self;
        let (pose, velocity, interval) =
            (self.pose(), self.velocity().copied(), (interval > 0.0).then_some(interval));
        Snapshot { time, pose, velocity, cuts, cut, resting, frame, interval, counts }
    }

    #[inline]
    pub fn pose(&self) -> Pose<S> {
        let stretch = self.stretch_and_velocity.as_ref().map_or(S::Matrix::IDENTITY, |both| both.0);
        Pose { position: self.position, rotation: self.rotation, stretch }
    }

    #[inline]
    pub fn velocity(&self) -> Option<&Velocity<S>> {
        self.stretch_and_velocity.as_ref()?.1.as_ref()
    }

    pub fn shifts(&self) -> u8 {
        self.counts.map_or(0, |counts| counts.shifts)
    }
}
