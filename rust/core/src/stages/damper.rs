//! Trailing a moving pose.
//!
//! The chase is solved exactly for a target that moves steadily during the frame, so it looks the
//! same at any frame rate, and it comes to an exact rest.

use super::{Damping, DampingMode};
use crate::math::spring::{Motion, Spring};
use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// A chase that has less than this left to go, in units or radians, is over.
const AT_REST: f32 = 1e-4;

/// One frame's step of a damping law, for each axis and for the turn. Working it out costs more
/// than taking it, and the nodes of a crowd share it.
#[derive(Clone, Copy, Debug)]
pub struct Springs<S: Space> {
    settings: Damping<S>,
    delta: f64,
    /// Each with its smooth time.
    position: [(Spring, f64); 3],
    rotation: (Spring, f64),
}

impl<S: Space> Springs<S> {
    fn new(settings: &Damping<S>, delta: f64) -> Self {
        let spring = |time| match settings.mode {
            DampingMode::Spring => (Spring::new(time, settings.ratio, delta), time),
            _ => (Spring::exponential(time, delta), time),
        };
        let first = spring(settings.position_time.get(0).into());
        let position = std::array::from_fn(|axis| {
            let time = settings.position_time.get(axis.min(S::Vector::AXES - 1)).into();
            if time == first.1 { first } else { spring(time) }
        });
        Self { settings: *settings, delta, position, rotation: spring(settings.rotation_time) }
    }

    /// Those for `settings` and `delta`: the `last` ones again, if they are.
    #[inline]
    pub fn after<'a>(last: &'a mut Option<Self>, settings: &Damping<S>, delta: f64) -> &'a Self {
        if last.as_ref().is_some_and(|last| last.delta != delta || last.settings != *settings) {
            *last = None;
        }
        last.get_or_insert_with(|| Self::new(settings, delta))
    }
}

/// Held as differences from the target, which keeps their precision far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Damper<S: Space> {
    target: Pose<S>,
    /// The point that is chased, minus the target: within the dead zone.
    slack: S::Vector,
    /// The follower minus the point that is chased.
    gap: S::Vector,
    velocity: S::Vector,
    /// The turn from the target's rotation to the follower's.
    twist: S::Spin,
    spin: S::Spin,
}

impl<S: Space> Damper<S> {
    pub fn at(target: &Pose<S>) -> Self {
        let (zero, no_turn) = (S::Vector::ZERO, S::Spin::ZERO);
        Self {
            target: *target,
            slack: zero,
            gap: zero,
            velocity: zero,
            twist: no_turn,
            spin: no_turn,
        }
    }

    pub fn target(&self) -> S::Vector {
        self.target.position
    }

    pub fn position(&self) -> S::Vector {
        self.target.position + (self.slack + self.gap)
    }

    #[inline]
    pub fn rotation(&self) -> S::Rotation {
        let aim = self.target.rotation;
        if self.twist == S::Spin::ZERO { aim } else { S::Rotation::from_spin(self.twist) * aim }
    }

    pub fn is_at_rest(&self) -> bool {
        *self == Self { slack: self.slack, ..Self::at(&self.target) }
    }

    /// Chases a target that moved steadily to `pose` during the springs' step. Per-axis settings
    /// apply along `axes`.
    #[inline]
    pub fn step(&mut self, pose: &Pose<S>, axes: S::Rotation, springs: &Springs<S>) {
        if !self.target.has_signs_of(pose) {
            // A mirror image is not turned toward.
            self.target = self.target.leading_to(pose);
        }
        self.step_rotation(pose.rotation, springs);
        self.step_position(pose.position, axes, springs);
        self.target = *pose;
        let size = (self.gap.squares() + self.velocity.squares()).sum()
            + (self.twist.squares() + self.spin.squares()).sum();
        if !size.is_finite() {
            *self = Self::at(pose);
        }
    }

    #[inline]
    fn step_position(&mut self, target: S::Vector, axes: S::Rotation, springs: &Springs<S>) {
        let (settings, delta, is_turned) =
            (&springs.settings, springs.delta, axes != S::Rotation::IDENTITY);
        let mut vectors = [target - self.target.position, self.slack, self.gap, self.velocity];
        if is_turned {
            vectors = vectors.map(|vector| axes.inverse().rotate(vector));
        }
        let [moved, old_slack, old_gap, velocity] = vectors;
        let mut slack = S::Vector::from_fn(|axis| {
            let extent = settings.dead_zone.get(axis);
            (old_slack - moved).get(axis).max(-extent).min(extent)
        });
        let goal_moved = moved - (old_slack - slack);
        let (mut gap, mut velocity) =
            chase(old_gap, velocity, goal_moved, |axis| &springs.position[axis], delta);

        let standing = old_gap - goal_moved;
        if settings.max_speed > 0.0 {
            let reach = (settings.max_speed * delta) as f32;
            if gap.distance(standing) > reach {
                gap = standing + (gap - standing).capped(reach);
            }
            velocity = velocity.capped(settings.max_speed as f32);
        }
        if settings.max_distance > 0.0 && (gap + slack).length() > settings.max_distance as f32 {
            let shrink = settings.max_distance as f32 / (gap + slack).length();
            // The dead zone gives way too, or the follower would strain against the cap for ever.
            let kept = slack.capped(settings.max_distance as f32);
            gap = (gap + slack) * shrink - kept;
            slack = kept;
            // The spring wound up on a gap that it never had, and would overshoot a stop.
            velocity = S::Vector::from_fn(|axis| {
                let fastest = 2.0 * gap.get(axis).abs() / settings.position_time.get(axis);
                velocity.get(axis).max(-fastest).min(fastest)
            });
        }

        let vectors = [slack, gap, velocity];
        [self.slack, self.gap, self.velocity] =
            if is_turned { vectors.map(|vector| axes.rotate(vector)) } else { vectors };
    }

    #[inline]
    fn step_rotation(&mut self, aim: S::Rotation, springs: &Springs<S>) {
        // Turns about different axes do not add, so the gap is measured afresh from the new aim.
        let (twist, turned) = if aim == self.target.rotation {
            (self.twist, S::Spin::ZERO)
        } else {
            let turn = aim * self.target.rotation.inverse();
            let (gap, turned) =
                (S::Rotation::from_spin(self.twist) * turn.inverse(), turn.to_spin());
            (gap.to_spin() + turned, turned)
        };
        (self.twist, self.spin) =
            chase(twist, self.spin, turned, |_| &springs.rotation, springs.delta);
    }

    /// For a change of the frame that it works in.
    pub fn add_velocity(&mut self, velocity: S::Vector) {
        self.velocity += velocity;
    }

    pub fn carry(&mut self, by: &S::Affine) {
        self.target = self.target.carried(by);
        [self.slack, self.gap, self.velocity] =
            [self.slack, self.gap, self.velocity].map(|vector| by.basis().apply(vector));
        [self.twist, self.spin] =
            [self.twist, self.spin].map(|spin| S::carry_spin(by.basis(), spin));
    }
}

/// The gap and velocity after a goal has moved by `moved` during `delta`.
#[inline(always)]
fn chase<'a, V: Vector>(
    gap: V,
    velocity: V,
    moved: V,
    spring: impl Fn(usize) -> &'a (Spring, f64),
    delta: f64,
) -> (V, V) {
    let (gap, goal_velocity) =
        if delta > 0.0 { (gap, moved / delta as f32) } else { (gap - moved, V::ZERO) };
    let mut motions = [Motion::default(); 3];
    for (axis, motion) in motions.iter_mut().enumerate().take(V::AXES) {
        let (spring, time) = spring(axis);
        let before = Motion { gap: gap.get(axis).into(), velocity: velocity.get(axis).into() };
        let after = spring.step(before, goal_velocity.get(axis).into());
        let left = after.gap.abs() + after.velocity.abs() * time;
        if moved.get(axis) != 0.0 || delta == 0.0 || left > AT_REST.into() {
            *motion = after;
        }
    }
    (V::from_fn(|axis| motions[axis].gap as f32), V::from_fn(|axis| motions[axis].velocity as f32))
}
