//! The exact steps, against a fine numerical integration of the laws that they solve.

use smooth_core::math::rng::Rng;
use smooth_core::math::spring::{Motion, Spring};

const RATIOS: [f64; 9] = [0.0, 0.3, 0.999, 1.0 - 1e-13, 1.0, 1.0 + 1e-12, 1.001, 2.0, 12.0];

fn random_motion(rng: &mut Rng) -> Motion {
    Motion { gap: rng.uniform(-10.0, 10.0), velocity: rng.uniform(-50.0, 50.0) }
}

/// The midpoint rule on `[gap, velocity]`.
fn integrate(start: Motion, time: f64, rate: impl Fn([f64; 2]) -> [f64; 2]) -> Motion {
    const STEPS: u32 = 40_000;
    let step = time / f64::from(STEPS);
    let along = |y: [f64; 2], slope: [f64; 2], h: f64| [y[0] + slope[0] * h, y[1] + slope[1] * h];
    let [gap, velocity] = (0..STEPS).fold([start.gap, start.velocity], |y, _| {
        along(y, rate(along(y, rate(y), step / 2.0)), step)
    });
    Motion { gap, velocity }
}

#[track_caller]
fn assert_near(actual: Motion, expected: Motion, tolerance: f64) {
    let error = (actual.gap - expected.gap).abs() + (actual.velocity - expected.velocity).abs();
    assert!(error <= tolerance, "{actual:?} is not {expected:?}");
}

#[test]
fn the_spring_solves_its_law() {
    let mut rng = Rng::new(1);
    for ratio in RATIOS.repeat(10) {
        let (smooth_time, delta) = (rng.uniform(0.1, 1.0), rng.uniform(0.0, 0.4));
        let (start, goal_velocity) = (random_motion(&mut rng), rng.uniform(-20.0, 20.0));
        let omega = 2.0 / smooth_time;
        let expected = integrate(start, delta, |[gap, velocity]| {
            [velocity - goal_velocity, -omega * omega * gap - 2.0 * ratio * omega * velocity]
        });
        let spring = Spring::new(smooth_time, ratio, delta);
        assert_near(spring.step(start, goal_velocity), expected, 1e-4);
    }
}

#[test]
fn the_exponential_chase_solves_its_law() {
    let mut rng = Rng::new(2);
    for _ in 0..50 {
        let (smooth_time, delta) = (rng.uniform(0.1, 1.0), rng.uniform(0.0, 0.4));
        let (start, goal_velocity) = (random_motion(&mut rng), rng.uniform(-20.0, 20.0));
        let gap = integrate(start, delta, |[gap, _]| [-gap / smooth_time - goal_velocity, 0.0]).gap;
        let actual = Spring::exponential(smooth_time, delta).step(start, goal_velocity);
        assert_near(actual, Motion { gap, velocity: -gap / smooth_time }, 1e-6);
    }
}

#[test]
fn two_steps_equal_one_of_their_sum() {
    let mut rng = Rng::new(3);
    for ratio in RATIOS.repeat(200) {
        let [smooth_time, first, second] = [(); 3].map(|()| rng.uniform(0.01, 2.0));
        let step = |motion, delta| Spring::new(smooth_time, ratio, delta).step(motion, 3.0);
        let start = random_motion(&mut rng);
        assert_near(step(step(start, first), second), step(start, first + second), 1e-8);
    }
}

#[test]
fn both_laws_trail_a_steady_goal_by_the_smooth_time() {
    for spring in [Spring::new(0.25, 1.0, 100.0), Spring::exponential(0.25, 100.0)] {
        assert_near(
            spring.step(Motion::default(), 8.0),
            Motion { gap: -2.0, velocity: 8.0 },
            1e-12,
        );
    }
}

#[test]
fn a_zero_delta_holds_and_a_zero_time_is_rigid() {
    let start = Motion { gap: 3.0, velocity: -2.0 };
    for ratio in RATIOS {
        assert_eq!(Spring::new(0.1, ratio, 0.0).step(start, 0.0), start);
        let rigid = Spring::new(0.0, ratio, 0.01).step(start, 5.0);
        assert_eq!(rigid, Motion { gap: 0.0, velocity: 5.0 });
    }
}

#[test]
fn a_very_slow_overdamped_spring_coasts() {
    let coasted = Spring::new(1e20, 2.0, 1.0).step(Motion { gap: 0.0, velocity: 1.0 }, 0.0);
    assert_near(coasted, Motion { gap: 1.0, velocity: 1.0 }, 1e-12);
}

#[test]
fn extreme_settings_stay_finite() {
    let extremes = [0.0f64, 1e-300, 1e-38, 1e-9, 1.0, 1e9, 1e38, 1e200];
    for smooth_time in extremes {
        for ratio in extremes.into_iter().filter(|ratio| (ratio * smooth_time).is_finite()) {
            for delta in extremes {
                let start = Motion { gap: 1.0, velocity: 1.0 };
                let end = Spring::new(smooth_time, ratio, delta).step(start, 0.0);
                assert!((end.gap + end.velocity).is_finite(), "{smooth_time} {ratio} {delta}");
            }
        }
    }
}
