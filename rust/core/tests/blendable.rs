//! Blending the values of properties.

use glam::{Affine2, Affine3A, Quat, Vec2, Vec3};
use smooth_core::math::rng::Rng;
use smooth_core::value::{Blendable, Element, Form};

fn numbers(value: &Blendable) -> Vec<f32> {
    match value {
        Blendable::Float(number) => vec![*number as f32],
        Blendable::Fixed(_, numbers) => numbers.to_vec(),
        Blendable::List(_, numbers) => numbers.clone(),
        Blendable::Doubles(numbers) => numbers.iter().map(|number| *number as f32).collect(),
    }
}

fn assert_near(actual: &Blendable, expected: &Blendable) {
    let mut pairs = numbers(actual).into_iter().zip(numbers(expected));
    let is_near = actual.matches(expected) && pairs.all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "got {actual:?}, expected {expected:?}");
}

/// One value of each kind, all moving evenly with `time`.
fn values_at(time: f32) -> Vec<Blendable> {
    let line = [time, -2.0 * time, 3.0, 1.0 + time];
    let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 2.0 * time);
    let size = Vec3::new(1.0, 2.0, 0.02) * (1.0 + time);
    let volume = Affine3A::from_scale_rotation_translation(size, turn, Vec3::X * time);
    let plane = Affine2::from_scale_angle_translation(size.truncate(), 2.5 + time, Vec2::Y * time);
    vec![
        Blendable::Float(time.into()),
        Blendable::fixed(Form::Color, &line),
        Blendable::fixed(Form::Rect2, &line),
        Blendable::fixed(Form::Quaternion, &turn.to_array()),
        Blendable::fixed(Form::Basis, &volume.matrix3.to_cols_array()),
        Blendable::fixed(Form::Transform2D, &plane.to_cols_array()),
        Blendable::fixed(Form::Transform3D, &volume.to_cols_array()),
        Blendable::List(Element::Vector2, line.to_vec()),
        Blendable::Doubles(line.map(f64::from).to_vec()),
    ]
}

#[test]
fn even_motion_is_reproduced() {
    let mut rng = Rng::new(1);
    for _ in 0..200 {
        let t = rng.float(0.0, 1.0);
        for ((from, to), expected) in values_at(0.0).iter().zip(values_at(1.0)).zip(values_at(t)) {
            assert_near(&from.blend(&to, t), &expected);
        }
    }
}

#[test]
fn rest_and_the_end_are_exact() {
    for (from, to) in values_at(0.1).iter().zip(values_at(0.7)) {
        assert_eq!(to.blend(&to, 0.3), to);
        assert_eq!(from.blend(&to, 1.0), to);
    }
}

#[test]
fn another_type_or_length_is_a_cut() {
    let mut values = values_at(0.5);
    values.push(Blendable::List(Element::Vector2, vec![1.0, 2.0]));
    values.push(Blendable::List(Element::Float, vec![1.0, 2.0]));
    for (i, from) in values.iter().enumerate() {
        for (j, to) in values.iter().enumerate() {
            assert_eq!(from.matches(to), i == j);
            assert_eq!(&from.blend(to, 0.25), to);
        }
    }
}

#[test]
fn a_bad_start_does_not_reach_the_blend() {
    for bad in [f32::NAN, f32::INFINITY] {
        for to in values_at(0.5) {
            let from = match &to {
                Blendable::Float(_) => Blendable::Float(bad.into()),
                Blendable::Fixed(form, _) => Blendable::Fixed(*form, [bad; 12]),
                Blendable::List(element, _) => Blendable::List(*element, vec![bad; 4]),
                Blendable::Doubles(_) => Blendable::Doubles(vec![bad.into(); 4]),
            };
            assert_eq!(from.blend(&to, 0.5), to);
            assert_eq!(from, from.clone());
        }
    }
}

#[test]
fn a_write_to_one_number_leaves_the_others() {
    let vector = |x, y| Blendable::fixed(Form::Vector2, &[x, y]);
    let mut simulated = vector(1.0, 2.0);
    simulated.take_change(&vector(0.5, 1.5), &vector(9.0, 1.5));
    assert_eq!(simulated, vector(9.0, 2.0));

    let turn = |angle| Blendable::fixed(Form::Quaternion, &Quat::from_rotation_x(angle).to_array());
    let mut simulated = Blendable::fixed(Form::Quaternion, &Quat::from_rotation_y(1.0).to_array());
    simulated.take_change(&turn(0.5), &turn(2.0));
    assert_eq!(simulated, turn(2.0), "a rotation's numbers belong together");
}
