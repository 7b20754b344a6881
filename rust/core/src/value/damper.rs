//! A value that chases a target on a spring.

use glam::{DQuat, DVec3, DVec4};

use super::quantity::{turn_between, turned};
use super::{Kind, Quantity, Tuning, VectorMotion, nearest_angle};

/// A gap and a speed below which the value is put on its target.
const REST: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub struct Damper {
    value: Quantity,
    velocity: DVec4,
    chase: Option<Chase>,
}

/// The motion toward one target. It is kept while the target stays, because choosing the short way
/// anew at each step would make a swing past half a turn depend on where the steps fall.
#[derive(Clone, Copy, Debug)]
struct Chase {
    target: Quantity,
    angular: bool,
    /// The target, written in the way that lies nearest to the value.
    goal: DVec4,
    /// For a rotation: the scaled axis that leads from the goal to the value, and its rate.
    motion: VectorMotion,
}

impl Damper {
    pub fn new(value: Quantity) -> Self {
        Self { value, velocity: DVec4::ZERO, chase: None }
    }

    /// `velocity` is of the value's [`Kind::rate`].
    pub fn moving(value: Quantity, velocity: Quantity) -> Self {
        Self { velocity: velocity.parts, ..Self::new(value) }
    }

    pub fn value(&self) -> Quantity {
        self.value
    }

    /// For a rotation, radians a second about the outer axes.
    pub fn velocity(&self) -> Quantity {
        Quantity { kind: self.value.kind.rate(), parts: self.velocity }
    }

    /// The damper `delta` seconds later, or `None` if its numbers would overflow. `target` is of
    /// the value's kind, and `angular` makes a number an angle.
    pub fn step(self, target: Quantity, tuning: Tuning, angular: bool, delta: f64) -> Option<Self> {
        if delta == 0.0 {
            return Some(self);
        }
        let same = |chase: &Chase| chase.target == target && chase.angular == angular;
        let mut chase = self.chase.filter(same).unwrap_or_else(|| self.aim(target, angular));
        chase.motion = tuning.step(chase.motion, delta);
        if chase.motion.gap.length() < REST && chase.motion.velocity.length() < REST {
            chase.motion = VectorMotion::default();
        }

        let VectorMotion { gap, velocity } = chase.motion;
        let (value, velocity) = if target.kind == Kind::Quaternion {
            let spin = Chart::at(gap.truncate()).spin(velocity.truncate());
            (turned(chase.goal, gap.truncate()), spin.extend(0.0))
        } else {
            (chase.goal + gap, velocity)
        };
        Some(Self {
            value: Quantity::new(target.kind, value)?,
            velocity: Quantity::new(target.kind.rate(), velocity)?.parts,
            chase: Some(chase),
        })
    }

    fn aim(&self, target: Quantity, angular: bool) -> Chase {
        let (value, mut goal) = (self.value.parts, target.parts);
        let motion = if target.kind == Kind::Quaternion {
            goal *= goal.dot(value).signum();
            let gap = turn_between(goal, value);
            let rate = Chart::at(gap).rate(self.velocity.truncate());
            VectorMotion { gap: gap.extend(0.0), velocity: rate.extend(0.0) }
        } else {
            if angular && target.kind == Kind::Number {
                goal.x = nearest_angle(goal.x, value.x);
            }
            VectorMotion { gap: value - goal, velocity: self.velocity }
        };
        Chase { target, angular, goal, motion }
    }
}

/// Converts between the rate of a scaled axis and the angular velocity of its rotation. Along the
/// axis they are equal; across it, the angular velocity is turned by half the angle and shortened.
struct Chart {
    axis: DVec3,
    half_turn: DQuat,
    shortening: f64,
}

impl Chart {
    fn at(turn: DVec3) -> Self {
        let half = turn.length() / 2.0;
        Self {
            axis: turn.normalize_or_zero(),
            half_turn: DQuat::from_scaled_axis(turn / 2.0),
            shortening: if half > 0.0 { half.sin() / half } else { 1.0 },
        }
    }

    fn spin(&self, rate: DVec3) -> DVec3 {
        let along = self.axis * self.axis.dot(rate);
        along + self.half_turn * (rate - along) * self.shortening
    }

    /// Only for turns well short of a full one.
    fn rate(&self, spin: DVec3) -> DVec3 {
        let along = self.axis * self.axis.dot(spin);
        along + self.half_turn.conjugate() * (spin - along) / self.shortening
    }
}
