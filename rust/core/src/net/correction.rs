//! Hides the step that a new snapshot makes in the curve under the pose on screen.

use super::Velocity;
use super::curve::turn_between;
use crate::{Matrix, Pose, Rotation, Space, Vector};

/// The seconds in which the smallest and the largest steps fade out. Quick fades keep close to
/// the true path, and slow ones keep a large step from looking like a dash.
const QUICKEST: f32 = 0.15;
const SLOWEST: f32 = 0.35;

/// A step of this many seconds' travel counts as large.
const LARGE_STEP: f32 = 0.05;

/// At its quickest a fade covers about twice its offset in its duration. So one that lasts five
/// times the step's travel changes the speed by two fifths, and never turns the body round.
const GENTLE: f32 = 5.0;
const GENTLEST: f32 = 2.5;

/// A pose and its velocity.
pub(super) type Motion<S> = (Pose<S>, Velocity<S>);

/// An offset that dies away like a critically damped spring, but ends exactly:
/// `(offset + slope * t) * (1 - t * haste)⁴`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fade<V> {
    offset: V,
    slope: V,
    /// One over the duration.
    haste: f32,
}

impl<V: Vector> Fade<V> {
    /// Goes on from `elapsed`, and also hides a `step` from a curve with one velocity to another.
    pub fn extended(&self, elapsed: f32, step: V, old_velocity: V, new_velocity: V) -> Self {
        let speeds = [old_velocity.length(), new_velocity.length()];
        // Momentum beyond what both curves have would smear a sudden stop or start.
        let kick = (old_velocity - new_velocity).capped(speeds[0].min(speeds[1]));
        let (offset, velocity) = (self.value(elapsed), self.velocity(elapsed));
        let size = |offset: V, velocity: V| offset.length() + velocity.length() * LARGE_STEP;
        let (old_size, new_size) = (size(offset, velocity), size(step, kick));
        if old_size + new_size == 0.0 {
            return Self::default();
        }
        let largeness = (new_size / (speeds[0].max(speeds[1]) * LARGE_STEP)).min(1.0);
        let wanted = QUICKEST + (SLOWEST - QUICKEST) * largeness.sqrt();
        // Small steps must not keep a large fade from ever ending.
        let left = if old_size > 0.0 { self.haste.recip() - elapsed } else { wanted };
        let haste = Vector::lerp(left, wanted, new_size / (old_size + new_size)).max(1e-3).recip();
        let offset = offset + step;
        Self { offset, slope: velocity + kick + offset * (4.0 * haste), haste }
    }

    /// The same fade from its start, drawn out so far that a body at `speed` keeps most of it.
    fn gentler(&self, speed: f32) -> Self {
        let duration = (GENTLE * self.offset.length() / speed).min(GENTLEST);
        if speed == 0.0 || duration <= self.duration() {
            return *self;
        }
        let haste = duration.recip();
        Self { slope: self.velocity(0.0) + self.offset * (4.0 * haste), haste, ..*self }
    }

    #[inline]
    pub fn value(&self, elapsed: f32) -> V {
        let left = self.share_left(elapsed);
        (self.offset + self.slope * elapsed) * ((left * left) * (left * left))
    }

    fn velocity(&self, elapsed: f32) -> V {
        let left = self.share_left(elapsed);
        let shrinking = (self.offset + self.slope * elapsed) * (4.0 * self.haste);
        (self.slope * left - shrinking) * (left * left * left)
    }

    #[inline]
    fn share_left(&self, elapsed: f32) -> f32 {
        (1.0 - elapsed * self.haste).max(0.0)
    }

    pub fn duration(&self) -> f32 {
        if self.haste > 0.0 { self.haste.recip() } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Correction<S: Space> {
    since: f64,
    duration: f32,
    position: Fade<S::Vector>,
    rotation: Fade<S::Spin>,
    /// The stretch is off by `stretch_direction` times the value of `stretch`.
    stretch: Fade<f32>,
    stretch_direction: S::Matrix,
}

impl<S: Space> Correction<S> {
    /// What keeps the picture steady when the curve at `time` changes from `old` to `new`, while
    /// `active` is being applied.
    pub fn after_step(
        active: Option<&Self>,
        time: f64,
        old: &Motion<S>,
        new: &Motion<S>,
    ) -> Option<Self> {
        if old == new {
            return active.copied();
        }
        let none = Self::none(time);
        let active = active.unwrap_or(&none);
        let elapsed = active.elapsed(time);
        let ((from, before), (to, after)) = (old, new);
        // A flip has no halfway point.
        let from = from.leading_to(to);
        let moved = from.position - to.position;
        let turned = turn_between::<S>(to.rotation, from.rotation);
        let position = active.position.extended(elapsed, moved, before.linear, after.linear);
        let rotation = active.rotation.extended(elapsed, turned, before.angular, after.angular);
        let (stretch, stretch_direction) = if from.stretch == to.stretch {
            (active.stretch.extended(elapsed, 0.0, 0.0, 0.0), active.stretch_direction)
        } else {
            let left = active.stretch_direction * active.stretch.value(elapsed);
            let fade = Fade { offset: 1.0, slope: 4.0 / QUICKEST, haste: QUICKEST.recip() };
            (fade, left + (from.stretch - to.stretch))
        };
        let duration = position.duration().max(rotation.duration()).max(stretch.duration());
        (duration > 0.0).then_some(Self {
            since: time,
            duration,
            position,
            rotation,
            stretch,
            stretch_direction,
        })
    }

    /// For a step that is no error, but a stretch of the path that has to be made up: the body
    /// has the time to do that at close to its own `velocity`.
    pub fn gentler(&self, velocity: &Velocity<S>) -> Self {
        let position = self.position.gentler(velocity.linear.length());
        let rotation = self.rotation.gentler(velocity.angular.length());
        let duration = self.duration.max(position.duration()).max(rotation.duration());
        Self { position, rotation, duration, ..*self }
    }

    fn none(since: f64) -> Self {
        let (position, rotation, stretch) = Default::default();
        Self {
            since,
            duration: 0.0,
            position,
            rotation,
            stretch,
            stretch_direction: S::Matrix::ZERO,
        }
    }

    #[inline]
    pub fn is_active(&self, time: f64) -> bool {
        (0.0..self.duration).contains(&self.elapsed(time))
    }

    #[inline]
    pub fn pose(&self, time: f64, real: &Pose<S>) -> Pose<S> {
        let elapsed = self.elapsed(time);
        Pose {
            position: real.position + self.position.value(elapsed),
            rotation: S::Rotation::from_spin(self.rotation.value(elapsed)) * real.rotation,
            stretch: real.stretch + self.stretch_direction * self.stretch.value(elapsed),
        }
    }

    pub fn velocity(&self, time: f64, real: &Velocity<S>) -> Velocity<S> {
        let elapsed = self.elapsed(time);
        Velocity {
            linear: real.linear + self.position.velocity(elapsed),
            angular: real.angular + self.rotation.velocity(elapsed),
        }
    }

    #[inline]
    fn elapsed(&self, time: f64) -> f32 {
        (time - self.since) as f32
    }
}
