//! The damper: its law, its cap, and that the length of its steps never matters.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, DVec4};
use smooth_core::math::rng::Rng;
use smooth_core::value::{Damper, Kind, Quantity, Tuning, VectorMotion};

const KINDS: [Kind; 5] =
    [Kind::Number, Kind::Vector2, Kind::Vector3, Kind::Color, Kind::Quaternion];

fn number(value: f64) -> Quantity {
    Quantity::new(Kind::Number, DVec4::X * value).unwrap()
}

fn rotation(turn: DVec3) -> Quantity {
    Quantity::new(Kind::Quaternion, DQuat::from_scaled_axis(turn).into()).unwrap()
}

fn random(rng: &mut Rng, kind: Kind, extent: f64) -> Quantity {
    let axes = match kind {
        Kind::Number => 1,
        Kind::Vector2 => 2,
        Kind::Vector3 => 3,
        _ => 4,
    };
    let part = |axis| if axis < axes { rng.uniform(-extent, extent) } else { 0.0 };
    Quantity::new(kind, DVec4::from_array(std::array::from_fn(part))).unwrap()
}

fn random_tuning(rng: &mut Rng) -> Tuning {
    let ratio = [0.0, 0.1, 0.6, 1.0, 1.0, 1.5, 8.0][rng.bits() as usize % 7];
    let max_speed = if rng.chance(0.2) { 0.0 } else { 10f64.powf(rng.uniform(-0.5, 2.0)) };
    Tuning { smooth_time: rng.uniform(0.05, 1.0), ratio, max_speed }
}

#[test]
fn the_capped_spring_solves_its_law() {
    const STEPS: u32 = 50_000;
    let mut rng = Rng::new(1);
    for kind in [Kind::Number, Kind::Vector3].repeat(60) {
        let tuning = random_tuning(&mut rng);
        let cap = if tuning.max_speed > 0.0 { tuning.max_speed } else { f64::INFINITY };
        let mut gap = random(&mut rng, kind, 3.0).parts;
        let mut velocity = random(&mut rng, kind, 10.0).parts.clamp_length_max(cap);
        let delta = rng.uniform(0.0, 0.7);
        let actual = tuning.step(VectorMotion { gap, velocity }, delta);

        let (omega, step) = (2.0 / tuning.smooth_time, delta / f64::from(STEPS));
        for _ in 0..STEPS {
            gap += velocity * step / 2.0;
            velocity -= (gap * omega + velocity * 2.0 * tuning.ratio) * omega * step;
            velocity = velocity.clamp_length_max(cap);
            gap += velocity * step / 2.0;
        }
        assert!(actual.gap.distance(gap) < 1e-3, "{tuning:?}: {actual:?} is not {gap}");
        assert!(actual.velocity.distance(velocity) < 1e-2, "{tuning:?}: {actual:?} {velocity}");
    }
}

#[test]
fn the_result_does_not_depend_on_the_steps() {
    let mut rng = Rng::new(2);
    for kind in KINDS.repeat(1000) {
        let (tuning, angular) = (random_tuning(&mut rng), rng.chance(0.5));
        let start =
            Damper::moving(random(&mut rng, kind, 10.0), random(&mut rng, kind.rate(), 40.0));
        let (mut whole, mut cut) = (start, start);
        for _ in 0..3 {
            let (target, mut left) = (random(&mut rng, kind, 10.0), rng.uniform(0.0, 1.5));
            whole = whole.step(target, tuning, angular, left).unwrap();
            while left > 0.0 {
                let delta = rng.uniform(0.0, 0.05).min(left);
                cut = cut.step(target, tuning, angular, delta).unwrap();
                left -= delta;
            }
            let error = whole.value().parts.distance(cut.value().parts);
            assert!(error < 1e-4, "{tuning:?}: {whole:?} is not {cut:?}");
        }
    }
}

#[test]
fn no_step_is_faster_than_the_cap() {
    let mut rng = Rng::new(3);
    for kind in KINDS.repeat(200) {
        let tuning = Tuning { max_speed: rng.uniform(0.1, 20.0), ..random_tuning(&mut rng) };
        let mut damper = Damper::new(random(&mut rng, kind, 10.0));
        for _ in 0..30 {
            let (from, delta) = (damper.value().parts, rng.uniform(0.001, 0.3));
            damper = damper.step(random(&mut rng, kind, 10.0), tuning, false, delta).unwrap();
            // A quaternion moves by half its angle.
            let scale = if kind == Kind::Quaternion { 2.0 } else { 1.0 };
            let speed = from.distance(damper.value().parts) * scale / delta;
            assert!(speed.max(damper.velocity().parts.length()) < tuning.max_speed * 1.00001);
        }
    }
}

#[test]
fn a_rotations_velocity_is_its_angular_velocity_across_a_change_of_target() {
    let mut rng = Rng::new(4);
    for _ in 0..200 {
        let [start, first, second] = [(); 3].map(|()| random(&mut rng, Kind::Quaternion, 1.0));
        let before = Damper::new(start).step(first, Tuning::default(), false, 0.05).unwrap();
        let after = before.step(second, Tuning::default(), false, 1e-7).unwrap();
        let [from, to] = [before, after].map(|damper| DQuat::from_vec4(damper.value().parts));
        let measured = (to * from.conjugate()).xyz() * 2.0 / 1e-7;
        assert!(measured.distance(before.velocity().parts.truncate()) < 1e-3);
        assert!(measured.distance(after.velocity().parts.truncate()) < 1e-3);
    }
}

#[test]
fn numbers_angles_and_rotations_trail_by_the_smooth_time() {
    let tuning = Tuning { smooth_time: 0.25, ..Tuning::default() };
    let axis = DVec3::new(2.0, -1.0, 2.0) / 3.0;
    let wrapped = |x: f64| number((x + PI).rem_euclid(TAU) - PI);
    let about_axis = |x: f64| rotation(axis * x);
    let follow = |place: &dyn Fn(f64) -> Quantity, angular| {
        let step = |damper: Damper, index| {
            let midway = 3.0 * (f64::from(index) + 0.5) * 0.001;
            damper.step(place(midway), tuning, angular, 0.001).unwrap()
        };
        (0..5000).fold(Damper::new(place(0.0)), step).value().parts
    };
    let expected = 3.0 * (5.0 - 0.25);
    assert!((follow(&number, false).x - expected).abs() < 1e-5);
    assert!((follow(&wrapped, true).x - expected).abs() < 1e-5);
    assert!(follow(&about_axis, false).distance(about_axis(expected).parts) < 1e-5);
}

#[test]
fn it_comes_to_an_exact_rest() {
    let rested = Damper::new(number(5.0)).step(number(0.0), Tuning::default(), false, 3.0).unwrap();
    assert_eq!((rested.value(), rested.velocity()), (number(0.0), number(0.0)));
}

#[test]
fn a_rigid_damper_with_a_cap_moves_at_the_cap() {
    let tuning = Tuning { smooth_time: 0.0, ratio: 1.0, max_speed: 2.0 };
    let step = |delta| Damper::new(number(0.0)).step(number(5.0), tuning, false, delta).unwrap();
    assert_eq!((step(1.0).value(), step(1.0).velocity()), (number(2.0), number(2.0)));
    assert_eq!((step(9.0).value(), step(9.0).velocity()), (number(5.0), number(0.0)));
}

#[test]
fn extreme_settings_end_and_keep_the_cap() {
    let extremes = [0.0, 1e-300, 1e-30, 1e-6, 0.1, 1.0, 1e3, 1e6, 1e30, 1e300];
    let mut rng = Rng::new(5);
    for kind in KINDS.repeat(4000) {
        let [smooth_time, ratio, max_speed, delta] =
            [(); 4].map(|()| extremes[rng.bits() as usize % extremes.len()]);
        let tuning = Tuning { smooth_time, ratio, max_speed };
        let start = Damper::moving(random(&mut rng, kind, 9.0), random(&mut rng, kind.rate(), 9.0));
        // An overflow is refused; whatever is returned has to be right.
        if let Some(end) = start.step(random(&mut rng, kind, 9.0), tuning, true, delta) {
            let moved = (end.value().parts - start.value().parts).abs().max_element();
            assert!(
                max_speed == 0.0 || moved <= max_speed * delta * 1.001 + 1e-6,
                "{tuning:?} {delta:?}"
            );
        } else {
            assert!(
                smooth_time.max(ratio).max(max_speed).max(delta) >= 1e30,
                "{tuning:?} {delta:?}"
            );
        }
    }
}
