//! True motions. Each one's x only ever grows, so a drawn x tells which instant is being shown.

use glam::{DVec2, dvec2};

#[derive(Clone, Copy)]
pub struct Path {
    pub name: &'static str,
    pub position: fn(f64) -> DVec2,
    pub heading: fn(f64) -> f64,
}

/// A ship on a winding course at 13 to 29 m/s, which is kind to extrapolation.
pub const SHIP: Path = Path {
    name: "ship",
    position: |t| {
        dvec2(
            19.0 * t + 16.0 * (0.37 * t).sin() + 1.2 * (1.3 * t + 1.0).sin(),
            22.0 * (0.5 * t + 0.7).sin() + 2.0 * (1.7 * t).sin(),
        )
    },
    heading: |t| 0.6 * t + 0.8 * (0.5 * t).cos() + 0.15 * (1.7 * t).cos(),
};

/// A player who runs at 6 m/s and strafes at up to 8, reversing every 0.5 to 1.6 s.
pub const DODGE: Path = Path {
    name: "dodge",
    position: |t| dvec2(6.0 * t, 1.25 * zigzag(t)),
    heading: |t| 0.5 * zigzag(t + 0.3),
};

/// A ball at 12 m/s that bounces off the ground every 1.3 s, and spins twice a second.
pub const BOUNCE: Path = Path {
    name: "bounce",
    position: |t| {
        let flight = t.rem_euclid(1.3);
        dvec2(12.0 * t, 4.9 * flight * (1.3 - flight))
    },
    heading: |t| 12.5 * t,
};

fn zigzag(t: f64) -> f64 {
    let phase = 4.0 * t + 1.9 * (0.83 * t).sin() + 0.5 * (2.1 * t).sin();
    (0.99 * phase.sin()).asin()
}

impl Path {
    /// When the path was at `x`, by Newton's method from a `guess`.
    pub fn time_at(&self, x: f64, guess: f64) -> f64 {
        let mut time = guess;
        loop {
            let here = (self.position)(time).x;
            if (here - x).abs() < 1e-6 {
                return time;
            }
            time -= (here - x) * 1e-5 / ((self.position)(time + 1e-5).x - here);
        }
    }
}
