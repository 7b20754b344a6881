//! The volume, on glam's SIMD types.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4, Vec4Swizzles};

use super::{Rotation, SMALL_ARC, Space, arc_weight, impl_glam, small_angle, wide_slerp};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dim3;

impl_glam!(3, Vec3A, Mat3A, Affine3A, matrix3);

impl Space for Dim3 {
    type Vector = Vec3A;
    type Spin = Vec3A;
    type Rotation = Quat;
    type Matrix = Mat3A;
    type Affine = Affine3A;

    const PORTAL_AXIS: usize = 2;

    #[inline]
    fn matrix(rotation: Quat) -> Mat3A {
        // glam's `from_quat` works out each entry by itself, in three times the instructions.
        let (q, twice) = (Vec4::from(rotation), Vec4::from(rotation) * 2.0);
        let (yxw, zwx, wzy) = (q.yxww(), q.zwxx(), q.wzyy());
        let signed = |vector: Vec4, [x, y, z]: [f32; 3]| vector * Vec4::new(x, y, z, 0.0);
        let columns = [
            twice.yyyy() * signed(yxw, [-1.0, 1.0, -1.0])
                + twice.zzzz() * signed(zwx, [-1.0, 1.0, 1.0])
                + Vec4::X,
            twice.zzzz() * signed(wzy, [-1.0, -1.0, 1.0])
                + twice.xxxx() * signed(yxw, [1.0, -1.0, 1.0])
                + Vec4::Y,
            twice.xxxx() * signed(zwx, [1.0, -1.0, -1.0])
                + twice.yyyy() * signed(wzy, [1.0, 1.0, -1.0])
                + Vec4::Z,
        ];
        let [x, y, z] = columns.map(Vec3A::from_vec4);
        Mat3A::from_cols(x, y, z)
    }

    #[inline(always)]
    fn rotation(matrix: Mat3A) -> Quat {
        Quat::from_mat3a(&matrix)
    }

    #[inline]
    fn missing_axis(matrix: Mat3A, axis: usize) -> Vec3A {
        matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3))
    }

    fn carry_spin(by: Mat3A, spin: Vec3A) -> Vec3A {
        (by * spin).normalize_or_zero() * spin.length() * by.determinant().signum()
    }
}

impl Rotation for Quat {
    type Vector = Vec3A;
    type Spin = Vec3A;

    const IDENTITY: Self = Quat::IDENTITY;

    #[inline]
    fn from_spin(spin: Vec3A) -> Self {
        let half = spin * 0.5;
        let squared = half.length_squared();
        let (sinc, cos) = small_angle::sinc_cos(squared).unwrap_or_else(|| {
            let (sin, cos) = squared.sqrt().sin_cos();
            (sin / squared.sqrt(), cos)
        });
        Quat::from_vec4((half * sinc).extend(cos))
    }

    #[inline]
    fn to_spin(self) -> Vec3A {
        let axis = Vec3A::from_vec4(self.into()) * 2f32.copysign(self.w);
        let (sine_squared, secant) = (axis.length_squared() / 4.0, self.w.abs().recip());
        match small_angle::per_tangent(sine_squared * secant * secant) {
            Some(angle) => axis * (secant * angle),
            None => axis * (sine_squared.sqrt().atan2(self.w.abs()) / sine_squared.sqrt()),
        }
    }

    #[inline]
    fn inverse(self) -> Self {
        self.conjugate()
    }

    #[inline]
    fn normalize(self) -> Self {
        Quat::normalize(self)
    }

    #[inline]
    fn rotate(self, vector: Vec3A) -> Vec3A {
        self * vector
    }

    #[inline]
    fn closeness(self, other: Self) -> f32 {
        self.dot(other).abs()
    }

    #[inline]
    fn fast_slerp(self, to: Self, t: f32) -> Self {
        let dot = self.dot(to);
        if dot.abs() < SMALL_ARC {
            return wide_slerp(self, to, t);
        }
        let weight = arc_weight(dot.abs(), t);
        let blend = self * (1.0 - weight) + to * weight.copysign(dot);
        // The series of 1 / sqrt(1 - x), which is exact enough for so small an arc, and far quicker.
        let x = 2.0 * weight * (1.0 - weight) * (1.0 - dot.abs());
        blend * (1.0 + x * (0.5 + x * (0.375 + x * 0.3125)))
    }
}
