//! What is known of a target at the end of a tick.

use crate::{Affine, Rotation, Space, is_same};

#[derive(Clone, Copy, Debug)]
pub struct Reading<S: Space> {
    pub transform: S::Affine,
    pub momentum: Option<Momentum<S>>,
    /// Only needed while a jump waits.
    pub arrival: Arrival<S>,
}

impl<S: Space> Reading<S> {
    pub fn new(transform: S::Affine) -> Self {
        Self { transform, momentum: None, arrival: Arrival::Now }
    }
}

/// A body's velocities, times the length of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Momentum<S: Space> {
    /// Only known for a body's own origin.
    pub step: Option<S::Vector>,
    pub turn: S::Spin,
}

impl<S: Space> Momentum<S> {
    /// Whether it accounts for the whole of a tick's move.
    pub fn leads(&self, from: &S::Affine, to: &S::Affine) -> bool {
        let basis = S::matrix(S::Rotation::from_spin(self.turn)) * from.basis();
        self.step.is_some_and(|step| is_same(&S::Affine::new(basis, from.origin() + step), to))
    }
}

/// When the moves that were made in this tick show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival<S: Space> {
    /// They are in the transform.
    Now,
    /// In the next tick, as for an animatable body.
    Late,
    /// In the next tick, but the physics server knows that they come to this move.
    Ahead(S::Affine),
}
