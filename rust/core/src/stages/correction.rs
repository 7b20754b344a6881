//! Hiding a move: the picture keeps the difference, and loses it as exp(-t / smooth time).

use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// A difference of less than this, in units or radians, is gone.
const GONE: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
struct Difference<S: Space> {
    position: S::Vector,
    turn: S::Spin,
    smooth_time: f64,
}

/// One difference for each smooth time in use.
#[derive(Clone, Debug, Default)]
pub struct Corrections<S: Space>(Vec<Difference<S>>);

impl<S: Space> Corrections<S> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Keeps a picture at `before` there, though what it shows has gone to `after`.
    pub fn add(&mut self, before: &Pose<S>, after: &Pose<S>, smooth_time: f64) {
        let position = before.position - after.position;
        let turn = after.rotation.spin_to(before.rotation);
        match self.0.iter_mut().find(|known| known.smooth_time == smooth_time) {
            Some(known) => {
                known.position += position;
                known.turn = S::Rotation::from_spin(turn).turned(known.turn).to_spin();
            }
            None if smooth_time > 0.0 => self.0.push(Difference { position, turn, smooth_time }),
            None => {}
        }
    }

    pub fn fade(&mut self, delta: f64) {
        self.0.retain_mut(|difference| {
            let kept = (-delta / difference.smooth_time).exp() as f32;
            (difference.position, difference.turn) =
                (difference.position * kept, difference.turn * kept);
            difference.position.length() + difference.turn.length() > GONE
        });
    }

    pub fn apply(&self, pose: Pose<S>) -> Pose<S> {
        self.0.iter().rev().fold(pose, |pose, difference| Pose {
            position: pose.position + difference.position,
            rotation: pose.rotation.turned(difference.turn),
            ..pose
        })
    }

    pub fn carry(&mut self, by: &S::Affine) {
        for difference in &mut self.0 {
            difference.position = by.basis().apply(difference.position);
            difference.turn = S::carry_spin(by.basis(), difference.turn);
        }
    }
}
