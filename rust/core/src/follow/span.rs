//! The last two ticks, and the straight line between them.

use crate::{Matrix, Pose, Rotation, Space, Vector};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<S: Space> {
    pub from: Pose<S>,
    pub to: Pose<S>,
    /// The squared length of the step before this one, which tells a jump from motion.
    earlier_step_squared: f32,
}

impl<S: Space> Span<S> {
    pub fn at(pose: Pose<S>) -> Self {
        Self { from: pose, to: pose, earlier_step_squared: 0.0 }
    }

    pub fn between(from: &Pose<S>, to: Pose<S>) -> Self {
        Self { from: from.leading_to(&to), to, earlier_step_squared: 0.0 }
    }

    /// Cycles the states for a tick that ended at `sample`.
    #[inline]
    pub fn advance(&mut self, sample: &S::Affine) {
        let to = Pose::near(sample, &self.to);
        let earlier_step_squared = self.step().length_squared();
        *self = Self { from: self.to.leading_to(&to), to, earlier_step_squared };
    }

    /// Cycles the states for a tick without a move.
    #[inline]
    pub fn rest(&mut self) {
        self.earlier_step_squared = self.step().length_squared();
        self.from = self.to;
    }

    pub fn is_still(&self) -> bool {
        self.from == self.to
    }

    #[inline]
    pub fn step(&self) -> S::Vector {
        self.to.position - self.from.position
    }

    pub fn turn(&self) -> S::Spin {
        self.from.rotation.spin_to(self.to.rotation)
    }

    pub fn earlier_step(&self) -> f32 {
        self.earlier_step_squared.sqrt()
    }

    /// For a span whose step before was cut.
    pub fn set_earlier_step(&mut self, step: S::Vector) {
        self.earlier_step_squared = step.length_squared();
    }

    #[inline]
    pub fn interpolate(&self, fraction: f32) -> Pose<S> {
        self.from.blend(&self.to, fraction)
    }

    /// The pose `fraction` of a tick after `to`, if the motion goes on. It never shrinks through
    /// zero into its mirror image.
    pub fn extrapolate(&self, fraction: f32) -> Pose<S> {
        let stretch = self.to.stretch + (self.to.stretch - self.from.stretch) * fraction;
        let (now, then) = (self.to.stretch.diagonal(), stretch.diagonal());
        let upright = (0..S::Vector::AXES).all(|axis| now.get(axis) * then.get(axis) > 0.0);
        Pose {
            position: self.to.position + self.step() * fraction,
            rotation: self.to.rotation.turned(self.turn() * fraction),
            stretch: if upright { stretch } else { self.to.stretch },
        }
    }

    pub fn carry(&mut self, by: &S::Affine) {
        let (from, to) = (self.from.carried(by), self.to.carried(by));
        (self.from, self.to) = (from.leading_to(&to), to);
    }
}
