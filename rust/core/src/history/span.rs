//! The last two ticks, and the straight line between them.
//!
//! Both ends are split alike, so that blending them never passes through a mirror image.

use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// Two poses tell a turn of fewer radians than this by themselves.
pub const FAST_TURN: f32 = 2.0;

/// A spin explains a tick's turn if it leads to within this many radians of its end.
const SPIN_MISS: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<S: Space> {
    pub from: Pose<S>,
    pub to: Pose<S>,
    /// The real turn, where the ends cannot tell how far or which way a wheel went round; else
    /// zero.
    spin: S::Spin,
}

impl<S: Space> Span<S> {
    pub fn at(pose: Pose<S>) -> Self {
        Self { from: pose, to: pose, spin: S::Spin::ZERO }
    }

    #[inline]
    pub fn between(from: &Pose<S>, to: Pose<S>) -> Self {
        Self { from: from.leading_to(&to), to, spin: S::Spin::ZERO }
    }

    /// Cycles the states for a tick that ended at `sample`, and in which the body spun by `spin`.
    /// Returns whether the span is known to have no stretch and no spin.
    #[inline(always)]
    pub fn advance(&mut self, sample: &S::Affine, spin: Option<S::Spin>) -> bool {
        let spin = spin.filter(|spin| spin.length_squared() > FAST_TURN * FAST_TURN);
        (self.from, self.spin) = (self.to, S::Spin::ZERO);
        let Some(to) = Pose::of_rigid(sample) else {
            self.to = Pose::of_stretched(sample, &self.from);
            self.join_ends(spin);
            return false;
        };
        self.to = to;
        let is_plain = spin.is_none() && self.from.is_rigid() && !self.from.is_half_turn_from(&to);
        if !is_plain {
            self.join_ends(spin);
        }
        is_plain
    }

    #[inline(never)]
    fn join_ends(&mut self, fast_spin: Option<S::Spin>) {
        let Self { from, to, .. } = self;
        let explains = |spin: &S::Spin| {
            from.has_signs_of(to)
                && from.rotation.turned(*spin).spin_to(to.rotation).length() < SPIN_MISS
        };
        match fast_spin.filter(explains) {
            Some(spin) => self.spin = spin,
            None => *from = from.leading_to(to),
        }
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.from == self.to && self.spin == S::Spin::ZERO
    }

    #[inline]
    pub fn step(&self) -> S::Vector {
        self.to.position - self.from.position
    }

    pub fn turn(&self) -> S::Spin {
        if self.spin == S::Spin::ZERO {
            self.from.rotation.spin_to(self.to.rotation)
        } else {
            self.spin
        }
    }

    #[inline(always)]
    pub fn interpolate(&self, fraction: f32) -> Pose<S> {
        let mut pose = self.from.blend(&self.to, fraction);
        if self.spin != S::Spin::ZERO {
            pose.rotation = self.rotation_after(self.spin, fraction, S::Spin::ZERO);
        }
        pose
    }

    /// The rotation `fraction` of the way through `turn`, plus `bend`. What `turn` misses of the
    /// span's end is made up evenly.
    #[inline(never)]
    pub fn rotation_after(&self, turn: S::Spin, fraction: f32, bend: S::Spin) -> S::Rotation {
        let miss = self.from.rotation.turned(turn).spin_to(self.to.rotation);
        self.from.rotation.turned(turn * fraction + bend).turned(miss * fraction)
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
        let spin = S::carry_spin(by.basis(), self.spin);
        self.set_ends(self.from.carried(by), self.to.carried(by), spin);
    }

    /// Changes both ends as `before` has changed into `after`, each channel by itself: a turn does
    /// not swing the position that trails behind.
    pub fn shift(&mut self, before: &Pose<S>, after: &Pose<S>) {
        let turn = after.rotation * before.rotation.inverse();
        let shifted = |pose: &Pose<S>| Pose {
            position: after.position + (pose.position - before.position),
            rotation: (turn * pose.rotation).normalize(),
            stretch: after.stretch + (pose.stretch - before.stretch),
        };
        self.set_ends(shifted(&self.from), shifted(&self.to), self.spin);
    }

    fn set_ends(&mut self, from: Pose<S>, to: Pose<S>, spin: S::Spin) {
        *self =
            if spin == S::Spin::ZERO { Self::between(&from, to) } else { Self { from, to, spin } };
    }
}
