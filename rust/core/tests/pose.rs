//! Splitting and blending transforms.

use glam::{Mat3A, Quat, Vec3A};
use smooth_core::history::Span;
use smooth_core::math::rng::Rng;
use smooth_core::{Affine, Dim3, Matrix, Pose, Rotation, Space, Vector};

mod support;

in_both_spaces!(
    2000 seeds:
    any_basis_is_reproduced,
    a_nearly_flat_basis_has_a_true_rotation,
    only_a_rotation_is_taken_for_rigid,
    a_spin_of_any_size_comes_back_from_its_rotation,
    the_fast_slerp_matches_the_exact_one,
    a_turn_keeps_any_shape,
    a_flip_is_instant,
    a_blend_commutes_with_a_rigid_move,
);

/// Sheared or not, with axes that are mirrored, tiny, zero or parallel.
fn awkward_shape<S: Space>(rng: &mut Rng) -> S::Matrix {
    let mut shape =
        if rng.chance(0.5) { S::Matrix::IDENTITY } else { S::Matrix::from_fn(|_| rng.vector(1.0)) };
    for axis in 0..S::Vector::AXES {
        let source = if rng.chance(0.1) { 0 } else { axis };
        let factor = [0.0, 1e-6, -1.0, 1.0, 1.0, 30.0][rng.bits() as usize % 6];
        shape.set_column(axis, shape.column(source) * factor);
    }
    shape
}

#[track_caller]
fn assert_near<A: Affine>(actual: A, expected: A) {
    let tolerance = 2e-4 * (1.0 + expected.basis().norm_squared().sqrt());
    assert!(actual.separation(&expected).sqrt() < tolerance, "{actual:?} is not {expected:?}");
}

fn any_basis_is_reproduced<S: Space>(rng: &mut Rng) {
    let mut pose = Pose::<S>::IDENTITY;
    for _ in 0..5 {
        let transform =
            rng.rigid::<S>(10.0) * S::Affine::new(awkward_shape::<S>(rng), rng.vector(1.0));
        let next = Pose::near(&transform, &pose);
        assert_near(next.affine(), transform);
        let span = Span::between(&pose, next);
        assert_near(span.interpolate(1.0).affine(), transform);
        assert!(
            span.interpolate(0.4).affine().is_finite()
                && span.extrapolate(0.9).affine().is_finite()
        );
        pose = next;
    }
}

fn a_nearly_flat_basis_has_a_true_rotation<S: Space>(rng: &mut Rng) {
    let mut pose = Pose::<S>::IDENTITY;
    for _ in 0..20 {
        let (along, spread) = (rng.vector::<S::Vector>(1.0), rng.float(0.0, 0.05));
        let flat = S::Matrix::from_fn(|_| along + rng.vector(spread));
        pose = Pose::near(&S::Affine::new(flat, along), &pose);
        let length_error = (pose.rotation.closeness(pose.rotation) - 1.0).abs();
        assert!(length_error < 1e-4, "off by {length_error} for {flat:?}");
        assert_near(pose.affine(), S::Affine::new(flat, along));
    }
}

fn the_fast_slerp_matches_the_exact_one<S: Space>(rng: &mut Rng) {
    let from: S::Rotation = rng.rotation();
    let size = rng.float(0.0, 1.2).powi(2);
    let spin: S::Spin = rng.vector(size);
    let t = rng.float(0.0, 1.0);
    let error = from.fast_slerp(from.turned(spin), t).spin_to(from.turned(spin * t)).length();
    assert!(error < 2e-5, "off by {error} at {t} of {spin:?}");
}

fn a_turn_keeps_any_shape<S: Space>(rng: &mut Rng) {
    let shape = S::Matrix::from_fn(|axis| {
        let column = S::Matrix::IDENTITY.column(axis) + rng.vector(0.3);
        column * [1e-4, -2.0, 1.0][rng.bits() as usize % 3]
    });
    let (start, spin): (S::Rotation, S::Spin) = (rng.rotation(), rng.vector(1.7));
    let path =
        |t: f32| S::Affine::new(S::matrix(start.turned(spin * t)) * shape, S::Vector::splat(t));
    let mut span = Span::at(Pose::<S>::new(&path(0.0)));
    for tick in 1..4 {
        span.advance(&path(tick as f32), None);
        assert_near(span.interpolate(0.3).affine(), path(tick as f32 - 0.7));
    }
}

fn a_flip_is_instant<S: Space>(rng: &mut Rng) {
    let place = rng.rigid::<S>(10.0);
    let mut signs = || {
        S::Matrix::from_diagonal(S::Vector::from_fn(|_| if rng.chance(0.5) { 1.0 } else { -1.0 }))
    };
    let mut span = Span::at(Pose::<S>::new(&place));
    for _ in 0..5 {
        let facing = place * S::Affine::new(signs(), S::Vector::ZERO);
        span.advance(&facing, None);
        assert_near(span.interpolate(0.1).affine(), facing);
    }
}

fn a_blend_commutes_with_a_rigid_move<S: Space>(rng: &mut Rng) {
    let shape = S::Affine::new(S::Matrix::from_diagonal(rng.vector(2.0)), S::Vector::ZERO);
    let mut span = Span::at(Pose::<S>::new(&(rng.rigid::<S>(10.0) * shape)));
    span.advance(&(rng.rigid::<S>(10.0) * shape), None);
    let (by, before) = (rng.rigid::<S>(10.0), span.interpolate(0.6).affine());
    span.carry(&by);
    assert_near(span.interpolate(0.6).affine(), by * before);
}

fn only_a_rotation_is_taken_for_rigid<S: Space>(rng: &mut Rng) {
    let (outer, inner) = (rng.rigid::<S>(10.0), rng.rigid::<S>(0.0));
    // Along turned axes, a stretch and a squeeze can leave every length nearly as it was.
    let size = 10f32.powf(rng.float(-5.0, 0.0));
    let shapes =
        [[1.0, 1.0, 1.0], [1.0 + size, 1.0 - size, 1.0], [1.0, 1.0 + size, 1.0], [-1.0, 1.0, 1.0]];
    for shape in shapes {
        let shape = S::Matrix::from_diagonal(S::Vector::from_fn(|axis| shape[axis]));
        let transform = outer * S::Affine::new(shape, S::Vector::ZERO) * inner;
        if let Some(pose) = Pose::<S>::of_rigid(&transform) {
            assert_eq!(shape, S::Matrix::IDENTITY);
            assert!(pose.affine().separation(&transform).sqrt() < 2e-6);
        }
    }
    let plain = S::Affine::new(S::matrix(S::Rotation::from_spin(rng.vector(0.5))), outer.origin());
    assert!(Pose::<S>::of_rigid(&plain).is_some());
}

fn a_spin_of_any_size_comes_back_from_its_rotation<S: Space>(rng: &mut Rng) {
    let spin = rng.vector::<S::Spin>(1.0) * 10f32.powf(rng.float(-8.0, 0.2));
    let back = S::Rotation::from_spin(spin).to_spin();
    assert!(back.distance(spin) <= 5e-7 * spin.length(), "{back:?} is not {spin:?}");
}

#[test]
fn the_volume_turns_as_glam_does() {
    for mut rng in (0..2000).map(Rng::new) {
        let spin = rng.vector::<Vec3A>(1.0) * 10f32.powf(rng.float(-3.0, 0.2));
        let (own, glams) = (Quat::from_spin(spin), Quat::from_scaled_axis(spin.into()));
        assert!(own.abs_diff_eq(glams, 3e-7), "{own} is not {glams}");
        assert!(Dim3::matrix(own).abs_diff_eq(Mat3A::from_quat(own), 3e-7));
    }
}
