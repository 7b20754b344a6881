//! Rounding to pixels: the grids, and an image that is shifted by the window's.

use glam::{Affine3A, Mat2, Quat, Vec2, Vec3, Vec3A};
use smooth_core::Dim2;
use smooth_core::math::rng::Rng;
use smooth_core::stages::{Grid, Texels};

fn is_whole(place: Vec2) -> bool {
    place.abs_diff_eq(place.round(), 1e-3)
}

#[test]
fn a_grid_rounds_to_the_nearest_pixel() {
    let mut rng = Rng::new(1);
    for _ in 0..1000 {
        let zoom = Vec2::new(rng.float(0.2, 8.0), rng.float(-8.0, -0.2));
        let to_pixels = Mat2::from_scale_angle(zoom, rng.float(-3.0, 3.0));
        let place: Vec2 = rng.vector(100.0);
        let rounded = to_pixels * Grid::<Dim2>::new(to_pixels).round(place);
        assert!(is_whole(rounded) && rounded.abs_diff_eq(to_pixels * place, 0.501), "{place}");
    }
}

#[test]
fn an_image_scrolls_by_window_pixels_and_never_back() {
    let mut rng = Rng::new(2);
    for _ in 0..100 {
        let size = Vec2::splat(rng.float(1.0, 8.0));
        let (mut place, mut last) = (rng.vector::<Vec2>(50.0), Vec2::NEG_INFINITY);
        for _ in 0..100 {
            place += rng.float(0.0, 0.3);
            let (whole, shift) = Texels::new(size).split(place);
            let shown = (whole + shift) * size;
            assert!(is_whole(whole) && is_whole(shown), "{place}");
            assert!(shown.abs_diff_eq(place * size, 0.501) && shown.round().cmpge(last).all());
            assert!(shift.abs().max_element() <= 1.0, "it stays within the border");
            last = shown.round();
        }
    }
}

#[test]
fn an_orthogonal_view_has_the_world_on_its_grid() {
    let mut rng = Rng::new(3);
    for _ in 0..1000 {
        let (metres, turn) = (rng.float(0.05, 1.0), rng.rotation::<Quat>());
        let eye = Affine3A::from_rotation_translation(turn, rng.vector::<Vec3A>(10.0).into());
        let (onto_grid, shift) = Texels::new(Vec2::splat(4.0)).split_view(&eye, metres);
        let origin_from = |eye: Affine3A| {
            eye.inverse().transform_point3(Vec3::ZERO).truncate() / Vec2::new(metres, -metres)
        };
        let drawn = origin_from(eye * Affine3A::from_translation(onto_grid.extend(0.0)));
        assert!(is_whole(drawn), "{drawn}");
        assert!((drawn + shift).abs_diff_eq(origin_from(eye), 0.126), "half a window pixel");
    }
}
