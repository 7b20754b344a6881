//! Slots, and the fast path for a MultiMesh against the blend of one transform at a time.

use glam::{Affine2, Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec3Swizzles};
use smooth_core::math::rng::Rng;
use smooth_core::value::{InstanceLayout, SlotShape, Slots, blend_transforms};
use smooth_core::{Dim2, Dim3};

/// Two ticks of an instance: mostly ordinary, and now and then as awkward as can be.
fn random_ends(rng: &mut Rng, is_3d: bool, only_turns: bool) -> [Affine3A; 2] {
    let flat = if is_3d { Vec3::ONE } else { Vec3::new(1.0, 1.0, 0.0) };
    let axis = if is_3d { rng.vector::<Vec3A>(1.0).normalize().into() } else { Vec3::Z };
    let start = if is_3d { rng.rotation() } else { Quat::from_rotation_z(rng.float(-3.0, 3.0)) };
    let angles = [0.0, 1e-4, 0.05, 0.5, 1.0, 1.45, 2.0, 3.05, 3.1];
    let angle = angles[rng.bits() as usize % if only_turns { 6 } else { 9 }];
    let size = 10f32.powf(rng.float(-2.0, 2.0));
    let (mirror, lean) = (rng.chance(0.2), if rng.chance(0.2) { 0.7 } else { 0.0 });
    let mut ends = [start, Quat::from_axis_angle(axis, angle) * start].map(|rotation| {
        let mut scale = Vec3::from_array([0; 3].map(|_| size * rng.float(0.5, 2.0)));
        if mirror != rng.chance(0.03) {
            scale.x = -scale.x;
        }
        if rng.chance(0.03) {
            scale *= Vec3::new(1.0, 0.0, rng.float(0.0, 2.0).floor());
        }
        let origin = Vec3::from(rng.vector::<Vec3A>(10.0)) * flat;
        let shear = Mat3A::from_cols(Vec3A::X, Vec3A::new(lean, 1.0, 0.0), Vec3A::Z);
        Affine3A::from_scale_rotation_translation(scale, rotation, origin)
            * Affine3A::from_mat3(shear.into())
    });
    if only_turns {
        ends[1].matrix3 = Mat3A::from_axis_angle(axis, angle) * ends[0].matrix3;
    }
    if rng.chance(0.2) {
        ends[1].matrix3 = ends[0].matrix3;
    }
    ends
}

fn rows(transform: &Affine3A, is_3d: bool) -> Vec<f32> {
    let columns = transform.to_cols_array_2d();
    let number =
        |row: usize, column: usize| if is_3d || column != 2 { columns[column][row] } else { 0.0 };
    (0..if is_3d { 12 } else { 8 }).map(|index| number(index / 4, index % 4)).collect()
}

fn reference([from, to]: &[Affine3A; 2], t: f32, is_3d: bool) -> Affine3A {
    if is_3d {
        return blend_transforms::<Dim3>(from, to, t);
    }
    let flatten =
        |it: &Affine3A| Affine2::from_cols(it.x_axis.xy(), it.y_axis.xy(), it.w_axis.xy());
    let blend = blend_transforms::<Dim2>(&flatten(from), &flatten(to), t);
    let lift = |column: Vec2| column.extend(0.0).into();
    Affine3A::from_cols(lift(blend.x_axis), lift(blend.y_axis), Vec3A::Z, lift(blend.translation))
}

#[test]
fn the_fast_path_agrees_with_the_reference() {
    let mut rng = Rng::new(3);
    for round in 0..8000 {
        let [is_3d, has_color, has_custom_data] = [1, 2, 4].map(|bit| round & bit != 0);
        let layout = InstanceLayout { is_3d, has_color, has_custom_data };
        let crowd: Vec<_> =
            (0..rng.bits() % 15).map(|_| random_ends(&mut rng, is_3d, round & 8 != 0)).collect();
        let extras = |color: f32, custom: f32| {
            let (color, custom) =
                (has_color.then_some([color; 4]), has_custom_data.then_some([custom; 4]));
            color.into_iter().chain(custom).flatten()
        };
        let buffer = |end: usize| -> Vec<f32> {
            let instance = |ends: &[Affine3A; 2]| {
                rows(&ends[end], is_3d).into_iter().chain(extras(end as f32, 5.0 + end as f32))
            };
            crowd.iter().flat_map(instance).collect()
        };
        let (t, mut out) = (rng.float(0.0, 1.0), vec![f32::NAN; buffer(0).len()]);
        layout.blend(&buffer(0), &buffer(1), t, &mut out);

        for (ends, actual) in crowd.iter().zip(out.chunks(layout.shape().width)) {
            let expected = rows(&reference(ends, t, is_3d), is_3d);
            let size = ends
                .iter()
                .flat_map(|end| end.matrix3.to_cols_array())
                .fold(0.0, |size: f32, n| size.max(n.abs()));
            for (index, (a, b)) in actual.iter().zip(&expected).enumerate() {
                let tolerance = if index % 4 == 3 { 1e-5 } else { 5e-5 * size };
                assert!(
                    (a - b).abs() <= tolerance,
                    "{ends:?} at {t}: {actual:?}, not {expected:?}"
                );
            }
            assert!(actual[expected.len()..].iter().copied().eq(extras(t, 6.0)));
        }

        layout.blend(&buffer(1), &buffer(1), t, &mut out);
        assert_eq!(out, buffer(1), "rest is exact");
    }
}

#[test]
fn a_bad_number_spoils_only_its_own_instance() {
    let layout = InstanceLayout { is_3d: true, has_color: false, has_custom_data: false };
    let turned = |angle| rows(&Affine3A::from_rotation_y(angle), true).repeat(5);
    let (from, to, mut clean) = (turned(0.1), turned(0.4), vec![0.0; 60]);
    layout.blend(&from, &to, 0.5, &mut clean);
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        for index in 0..60 {
            for end in 0..2 {
                let (mut ends, mut out, mut expected) =
                    ([from.clone(), to.clone()], vec![0.0; 60], clean.clone());
                ends[end][index] = bad;
                layout.blend(&ends[0], &ends[1], 0.5, &mut out);
                let own = index / 12 * 12..index / 12 * 12 + 12;
                expected[own.clone()].copy_from_slice(if end == 0 { &to[own] } else { &[0.0; 12] });
                let is_near = out.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-6);
                assert!(is_near, "{bad} at {index} of end {end}: {out:?}");
            }
        }
    }
}

fn push(slots: &mut Slots<f32>, values: &[f32], teleport_distance: f64) {
    slots.push(|to| to.extend_from_slice(values), teleport_distance);
}

#[test]
fn a_second_push_in_a_tick_replaces_the_first_and_keeps_its_cuts() {
    let mut slots = Slots::new(SlotShape::plain(1));
    slots.place(|to| to.extend([0.0; 3]));
    slots.snap(Some(0));
    push(&mut slots, &[1.0, 1.0, 1.0, 1.0], 0.0);
    slots.snap(Some(1));
    push(&mut slots, &[2.0, 2.0, 2.0, 2.0], 0.0);
    assert_eq!(slots.ends(), (&[2.0, 2.0, 0.0, 2.0][..], &[2.0; 4][..]));
    slots.end_tick(false);
    push(&mut slots, &[3.0; 4], 0.0);
    assert_eq!(slots.ends().0, [2.0; 4], "the cuts are spent");
}

#[test]
fn distance_is_measured_over_a_whole_slot() {
    let mut slots = Slots::new(SlotShape::plain(2));
    slots.place(|to| to.extend([0.0; 6]));
    push(&mut slots, &[3.0, 4.0, 4.0, 4.0, f32::NAN, 1.0], 5.0);
    assert_eq!(slots.ends().0[..4], [0.0, 0.0, 4.0, 4.0]);
    assert_eq!(slots.ends().0[5], 1.0);
}

#[test]
fn a_crowd_rests_after_a_tick_without_a_push_unless_that_is_paused() {
    let mut slots = Slots::new(SlotShape::plain(1));
    slots.place(|to| to.push(0.0));
    push(&mut slots, &[1.0], 0.0);
    assert!(!slots.end_tick(false));
    assert_eq!(slots.advance(false, 0.5), 0.5);
    assert!(!slots.end_tick(true) && slots.is_moving());
    assert_eq!(slots.advance(true, 0.9), 0.5, "held");
    assert_eq!(slots.advance(false, 0.1), 0.5, "no step back");
    assert!(slots.end_tick(false));
    assert_eq!(slots.ends(), (&[1.0][..], &[1.0][..]));
}
