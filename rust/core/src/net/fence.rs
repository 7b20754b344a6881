//! The floors and walls that a guess must not pass.

use super::correction::Motion;
use super::curve::Curve;
use super::{Frame, Velocity};
use crate::{Pose, Space, Vector};

/// The way that a guess would take a body, for the receiver to look for walls on.
#[derive(Clone, Copy, Debug)]
pub struct Course<S: Space> {
    /// The time of the snapshot that it starts at.
    pub(super) since: f64,
    pub from: Pose<S>,
    pub travel: S::Vector,
    pub frame: Frame,
}

/// The body may travel until its step along `normal` is `least`, which is not above zero.
#[derive(Clone, Copy, Debug)]
pub struct Wall<V> {
    pub normal: V,
    pub least: f32,
}

/// The walls on the course from one snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct Fence<S: Space> {
    since: Option<f64>,
    walls: Vec<Wall<S::Vector>>,
}

impl<S: Space> Fence<S> {
    pub fn new(since: f64, walls: Vec<Wall<S::Vector>>) -> Self {
        Self { since: Some(since), walls }
    }

    pub fn is_for(&self, curve: &Curve<S>) -> bool {
        self.since == Some(curve.start) && curve.is_guess()
    }

    /// Slides a motion along the walls, if its curve is the guess that they were found for.
    #[inline]
    pub fn hold(&self, curve: &Curve<S>, (mut pose, mut velocity): Motion<S>) -> Motion<S> {
        if self.walls.is_empty() || !self.is_for(curve) {
            return (pose, velocity);
        }
        // In a corner, leaving one wall may lead into another.
        for Wall { normal, least } in self.walls.iter().chain(&self.walls) {
            let depth = least - normal.dot(pose.position - curve.origin.position);
            if depth > 0.0 {
                pose.position += *normal * (depth / normal.length_squared());
                let into = normal.dot(velocity.linear).min(0.0) / normal.length_squared();
                velocity = Velocity { linear: velocity.linear - *normal * into, ..velocity };
            }
        }
        (pose, velocity)
    }
}
