//! Small angles by the first terms of their series.
//!
//! Those are exact to the last bit or so, need no trigonometry, and do not divide by the angle.
//! Each takes a square, and gives `None` if that is not small.

const SMALL: f32 = 0.04;

/// For an angle: its sine over itself, and its cosine.
#[inline]
pub fn sinc_cos(squared: f32) -> Option<(f32, f32)> {
    (squared < SMALL).then(|| {
        let sinc = series(squared, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]);
        (sinc, series(squared, [1.0, -1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0]))
    })
}

/// For a tangent: its angle over itself.
#[inline]
pub fn per_tangent(squared: f32) -> Option<f32> {
    (squared < SMALL).then(|| series(squared, [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0]))
}

#[inline]
fn series<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    (0..N - 1).rev().fold(coefficients[N - 1], |sum, power| sum * x + coefficients[power])
}
