//! A spring on a vector whose speed has a cap.
//!
//! Clamping the result of a step would make it depend on the step's length. Here the cap is part
//! of the law instead: at the cap, the pull only steers. Toward a fixed goal such a motion has at
//! most three phases: free, cruising at the cap, and free again. It cannot reach the cap twice,
//! since it leaves it at a peak of its speed and a free spring's peaks never rise.

use std::f64::consts::PI;

use glam::DVec4;

use crate::math::spring::{Motion, Spring, frequency_factor};

/// [`Motion`] on up to four axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VectorMotion {
    /// The follower minus the goal.
    pub gap: DVec4,
    pub velocity: DVec4,
}

/// A spring's settings, all finite and none negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// Zero is rigid.
    pub smooth_time: f64,
    pub ratio: f64,
    /// Zero is no cap.
    pub max_speed: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { smooth_time: 0.1, ratio: 1.0, max_speed: 0.0 }
    }
}

impl Tuning {
    /// The motion after `delta` seconds toward a goal that stands still.
    pub fn step(&self, motion: VectorMotion, delta: f64) -> VectorMotion {
        let Self { smooth_time, ratio, max_speed } = *self;
        if max_speed == 0.0 {
            return motion.sprung(Spring::new(smooth_time, ratio, delta));
        }
        let omega = 2.0 / smooth_time;
        let reach = max_speed / omega;
        let unit = VectorMotion {
            gap: motion.gap / reach,
            velocity: motion.velocity.clamp_length_max(max_speed) / max_speed,
        };
        if !(unit.gap.length_squared() * omega * delta).is_finite() {
            // So stiff that nothing but the cap holds it back.
            let gap = motion.gap.move_towards(DVec4::ZERO, max_speed * delta);
            return VectorMotion { gap, velocity: -gap.normalize_or_zero() * max_speed };
        }
        let unit = UnitSpring { ratio }.step(unit, omega * delta);
        VectorMotion { gap: unit.gap * reach, velocity: unit.velocity * max_speed }
    }
}

impl VectorMotion {
    fn sprung(mut self, spring: Spring) -> Self {
        for axis in 0..4 {
            let motion = Motion { gap: self.gap[axis], velocity: self.velocity[axis] };
            Motion { gap: self.gap[axis], velocity: self.velocity[axis] } =
                spring.step(motion, 0.0);
        }
        self
    }

    fn advanced(self, rate: Self, time: f64) -> Self {
        Self { gap: self.gap + rate.gap * time, velocity: self.velocity + rate.velocity * time }
    }
}

/// The spring in the units that make both its frequency and its cap one.
struct UnitSpring {
    ratio: f64,
}

impl UnitSpring {
    /// A heading within this many radians of the goal counts as straight.
    const STRAIGHT: f64 = 1e-7;
    /// Steering takes a few hundred strides at most, bar an undamped orbit balanced at the cap.
    const MAX_STRIDES: usize = 10_000;

    fn step(&self, motion: VectorMotion, time: f64) -> VectorMotion {
        let Some(start) = self.time_to_cap(motion, time) else { return self.free(motion, time) };
        let (motion, left) = self.cruise(self.free(motion, start), time - start);
        self.free(motion, left)
    }

    fn free(&self, motion: VectorMotion, time: f64) -> VectorMotion {
        motion.sprung(Spring::new(2.0, self.ratio, time))
    }

    fn pull(&self, motion: VectorMotion) -> DVec4 {
        -motion.gap - motion.velocity * (2.0 * self.ratio)
    }

    /// When the free motion first reaches the cap, if it does within `time`.
    fn time_to_cap(&self, motion: VectorMotion, time: f64) -> Option<f64> {
        let at_cap = motion.velocity.length_squared() > 1.0 - 1e-12;
        if at_cap && self.pull(motion).dot(motion.velocity) > 0.0 {
            return Some(0.0);
        }
        let too_fast = |time| self.free(motion, time).velocity.length_squared() > 1.0;
        let (mut early, mut late) = (0.0, self.time_to_peak(motion).min(time));
        too_fast(late).then(|| {
            // The cap can be reached in a tiny part of the time, so the precision is relative.
            while late - early > 1e-12 * late + f64::MIN_POSITIVE {
                let middle = (early + late) / 2.0;
                *if too_fast(middle) { &mut late } else { &mut early } = middle;
            }
            late
        })
    }

    /// When the free motion's speed next peaks. It does not get faster after that.
    fn time_to_peak(&self, motion: VectorMotion) -> f64 {
        // Velocity and pull are both `start * cos + slope * sin` in the spring's decaying cosine
        // and sine. Their dot product, zero at a peak, is therefore a quadratic in sin / cos.
        let (velocity, pull) = (motion.velocity, self.pull(motion));
        let velocity_slope = pull + velocity * self.ratio;
        let pull_slope = -velocity - pull * self.ratio;
        let a = velocity_slope.dot(pull_slope);
        let b = velocity.dot(pull_slope) + velocity_slope.dot(pull);
        let c = velocity.dot(pull);
        let spread = (b * b - 4.0 * a * c).max(0.0).sqrt();
        // The root at which it falls, in the form that does not cancel.
        let (sin, cos) = if b > 0.0 { (-b - spread, 2.0 * a) } else { (2.0 * c, spread - b) };

        let factor = frequency_factor(self.ratio).max(1e-9);
        if self.ratio < 1.0 {
            return (factor * sin).atan2(cos).rem_euclid(PI) / factor;
        }
        // Once the faster of the two decays is spent, the speed only falls. That time stands in
        // for a peak that is missing, or so flat that rounding hides it.
        let (peak, spent) = ((factor * sin / cos).atanh(), 20.0);
        (if peak >= 0.0 { peak.min(spent) } else { spent }) / factor
    }

    /// Moves at the cap until the spring brakes. Returns what is left of `time`.
    fn cruise(&self, mut motion: VectorMotion, mut time: f64) -> (VectorMotion, f64) {
        for _ in 0..Self::MAX_STRIDES {
            motion.velocity = motion.velocity.normalize_or_zero();
            // This falls by at most one per unit of time, so it also says how far it is safe to go.
            let thrust = self.pull(motion).dot(motion.velocity);
            if thrust <= 0.0 || time <= 0.0 {
                break;
            }
            let (heading, distance) = (-motion.gap).normalize_and_length();
            if heading.distance(motion.velocity) < Self::STRAIGHT {
                let stride = thrust.min(time);
                let gap = motion.gap + heading * stride;
                return (VectorMotion { gap, velocity: heading }, time - stride);
            }
            // A curved cruise has no closed form. The heading turns at a rate near `distance`.
            let stride = (0.1 / (1.0 + distance)).min(thrust.max(1e-4)).min(time);
            motion = steer(motion, stride);
            time -= stride;
        }
        (motion, time)
    }
}

/// One Runge-Kutta stride under the part of the pull that lies across the path.
fn steer(motion: VectorMotion, time: f64) -> VectorMotion {
    let rate = |VectorMotion { gap, velocity }| VectorMotion {
        gap: velocity,
        velocity: -gap.reject_from(velocity),
    };
    let first = rate(motion);
    let second = rate(motion.advanced(first, time / 2.0));
    let third = rate(motion.advanced(second, time / 2.0));
    let fourth = rate(motion.advanced(third, time));
    let sum = first.advanced(second, 2.0).advanced(third, 2.0).advanced(fourth, 1.0);
    motion.advanced(sum, time / 6.0)
}
