//! Exact steps of the two damping laws, along one axis.

/// How far a follower is from its goal, and how fast it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The follower minus the goal.
    pub gap: f64,
    pub velocity: f64,
}

/// The root of `|ratio² - 1|`: the rate of a spring's swing, or half the spread of its two decays.
pub(crate) fn frequency_factor(ratio: f64) -> f64 {
    (ratio - 1.0).abs().sqrt() * (ratio + 1.0).sqrt()
}

/// The exact step of a spring of frequency `2 / smooth_time`, as a linear map of [`Motion`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    map: [[f64; 2]; 2],
    /// The settled gap per unit of the goal's velocity, negated.
    lag: f64,
}

impl Spring {
    /// No argument may be negative. A `smooth_time` of zero is rigid.
    pub fn new(smooth_time: f64, ratio: f64, delta: f64) -> Self {
        let omega = 2.0 / smooth_time;
        let phase = omega * delta;
        if !(omega * omega * phase).is_finite() {
            return Self { map: [[0.0; 2]; 2], lag: 0.0 };
        }
        // The decaying cosine and sine of the solution, the sine divided by its frequency.
        let root = frequency_factor(ratio);
        let (cos, sin) = if root < 1e-6 {
            ((-phase).exp(), (-phase).exp() * phase)
        } else if ratio < 1.0 {
            let decay = (-ratio * phase).exp();
            (decay * (root * phase).cos(), decay * (root * phase).sin() / root)
        } else {
            // As two decays, since cosh and sinh alone overflow.
            let (slow, fast) = ((-phase / (ratio + root)).exp(), (-phase * (ratio + root)).exp());
            ((slow + fast) / 2.0, -slow * (-2.0 * root * phase).exp_m1() / 2.0 / root)
        };
        let map = [[cos + ratio * sin, sin / omega], [-omega * sin, cos - ratio * sin]];
        Self { map, lag: ratio * smooth_time }
    }

    /// The exact step of a first-order chase, which closes its gap at `gap / smooth_time`.
    pub fn exponential(smooth_time: f64, delta: f64) -> Self {
        if !smooth_time.recip().is_finite() {
            return Self { map: [[0.0; 2]; 2], lag: 0.0 };
        }
        let decay = (-delta / smooth_time).exp();
        Self { map: [[decay, 0.0], [-decay / smooth_time, 0.0]], lag: smooth_time }
    }

    /// The motion after the step, while the goal moves steadily at `goal_velocity`.
    #[inline]
    pub fn step(&self, motion: Motion, goal_velocity: f64) -> Motion {
        let settled = -self.lag * goal_velocity;
        let (gap, velocity) = (motion.gap - settled, motion.velocity - goal_velocity);
        let [to_gap, to_velocity] = self.map;
        Motion {
            gap: settled + to_gap[0] * gap + to_gap[1] * velocity,
            velocity: goal_velocity + to_velocity[0] * gap + to_velocity[1] * velocity,
        }
    }
}
