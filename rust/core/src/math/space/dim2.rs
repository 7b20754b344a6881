//! The plane.

use std::ops::Mul;

use glam::{Affine2, Mat2, Vec2};

use super::{Rotation, SMALL_ARC, Space, Vector, arc_weight, impl_glam, small_angle, wide_slerp};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dim2;

impl_glam!(2, Vec2, Mat2, Affine2, matrix2);

impl Space for Dim2 {
    type Vector = Vec2;
    type Spin = f32;
    type Rotation = Rot2;
    type Matrix = Mat2;
    type Affine = Affine2;

    const PORTAL_AXIS: usize = 0;

    #[inline]
    fn matrix(rotation: Rot2) -> Mat2 {
        Mat2::from_cols(rotation.0, rotation.0.perp())
    }

    #[inline]
    fn rotation(matrix: Mat2) -> Rot2 {
        Rot2(matrix.x_axis)
    }

    #[inline]
    fn missing_axis(matrix: Mat2, axis: usize) -> Vec2 {
        if axis == 0 { -matrix.y_axis.perp() } else { matrix.x_axis.perp() }
    }

    fn carry_spin(by: Mat2, spin: f32) -> f32 {
        spin * by.determinant().signum()
    }
}

/// A rotation in the plane, held as the image of the x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rot2(Vec2);

impl Mul for Rot2 {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(self.0.rotate(other.0))
    }
}

impl Rotation for Rot2 {
    type Vector = Vec2;
    type Spin = f32;

    const IDENTITY: Self = Self(Vec2::X);

    #[inline]
    fn from_spin(spin: f32) -> Self {
        match small_angle::sinc_cos(spin * spin) {
            Some((sinc, cos)) => Self(Vec2::new(cos, spin * sinc)),
            None => Self(Vec2::from_angle(spin)),
        }
    }

    #[inline]
    fn to_spin(self) -> f32 {
        let tangent = self.0.y / self.0.x;
        match small_angle::per_tangent(tangent * tangent) {
            Some(angle) if self.0.x > 0.0 => tangent * angle,
            _ => self.0.to_angle(),
        }
    }

    #[inline]
    fn inverse(self) -> Self {
        Self(Vec2::new(self.0.x, -self.0.y))
    }

    #[inline]
    fn normalize(self) -> Self {
        Self(self.0.normalize())
    }

    #[inline]
    fn rotate(self, vector: Vec2) -> Vec2 {
        self.0.rotate(vector)
    }

    #[inline]
    fn closeness(self, other: Self) -> f32 {
        (self.0 + other.0).length() / 2.0
    }

    #[inline]
    fn fast_slerp(self, to: Self, t: f32) -> Self {
        let cosine = self.0.dot(to.0);
        if cosine < SMALL_ARC {
            return wide_slerp(self, to, t);
        }
        Self(Vector::lerp(self.0, to.0, arc_weight(cosine, t))).normalize()
    }
}

impl Vector for f32 {
    const ZERO: Self = 0.0;
    const AXES: usize = 1;

    #[inline]
    fn from_fn(mut component: impl FnMut(usize) -> f32) -> Self {
        component(0)
    }
    #[inline]
    fn get(self, _axis: usize) -> f32 {
        self
    }
    #[inline]
    fn dot(self, other: Self) -> f32 {
        self * other
    }
    #[inline]
    fn is_finite(self) -> bool {
        f32::is_finite(self)
    }
    #[inline]
    fn squares(self) -> Self {
        self * self
    }
    #[inline]
    fn roots(self) -> Self {
        self.sqrt()
    }
    #[inline]
    fn sum(self) -> f32 {
        self
    }
    #[inline]
    fn product(self) -> f32 {
        self
    }
}
