//! Seeded random numbers for property tests and simulated networks.

use crate::{Affine, Rotation, Space, Vector};

/// SplitMix64: a seed gives the same numbers on every platform and in every release.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn float(&mut self, low: f32, high: f32) -> f32 {
        self.uniform(low.into(), high.into()) as f32
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform(0.0, 1.0) < probability
    }

    /// A vector with every component within `extent` of zero.
    pub fn vector<V: Vector>(&mut self, extent: f32) -> V {
        V::from_fn(|_| self.float(-extent, extent))
    }

    pub fn rotation<R: Rotation>(&mut self) -> R {
        R::from_spin(self.vector(std::f32::consts::PI))
    }

    /// A turn and a move of up to `extent` along each axis.
    pub fn rigid<S: Space>(&mut self, extent: f32) -> S::Affine {
        S::Affine::new(S::matrix(self.rotation()), self.vector(extent))
    }
}
