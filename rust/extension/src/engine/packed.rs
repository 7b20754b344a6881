//! Transforms as the engine lays them out, in pieces that a processor takes at once.
//!
//! The engine copies a transform in just these pieces. A read that straddles two fresh writes has
//! to wait for both to reach the cache, which takes longer than the engine's call did.

use glam::{Affine2, Affine3A, Mat2, Mat3A, Vec2, Vec3A, Vec4};

/// Only for the two types here: the engine reads and writes their memory.
pub trait Packed: Copy + Default + PartialEq + Send + 'static {
    type Core;

    fn pack(transform: &Self::Core) -> Self;
    fn unpack(&self) -> Self::Core;
}

/// A Transform2D: both axes, and the origin.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Packed2D(Vec4, Vec2);

impl Packed for Packed2D {
    type Core = Affine2;

    #[inline]
    fn pack(transform: &Affine2) -> Self {
        Self(transform.matrix2.to_cols_array().into(), transform.translation)
    }

    #[inline]
    fn unpack(&self) -> Affine2 {
        Affine2 { matrix2: Mat2::from_cols_array(&self.0.to_array()), translation: self.1 }
    }
}

/// A Transform3D: the three rows of the basis, and the origin.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Packed3D([Vec4; 3]);

impl PartialEq for Packed3D {
    #[inline]
    fn eq(&self, Self([x, y, z]): &Self) -> bool {
        (self.0[0].cmpeq(*x) & self.0[1].cmpeq(*y) & self.0[2].cmpeq(*z)).all()
    }
}

impl Packed for Packed3D {
    type Core = Affine3A;

    #[inline]
    fn pack(transform: &Affine3A) -> Self {
        let (Mat3A { x_axis: x, y_axis: y, z_axis: z }, origin) =
            (transform.matrix3, transform.translation);
        Self([
            Vec4::new(x.x, y.x, z.x, x.y),
            Vec4::new(y.y, z.y, x.z, y.z),
            Vec4::new(z.z, origin.x, origin.y, origin.z),
        ])
    }

    #[inline]
    fn unpack(&self) -> Affine3A {
        let [a, b, c] = self.0;
        let matrix3 = Mat3A::from_cols(
            Vec3A::new(a.x, a.w, b.z),
            Vec3A::new(a.y, b.x, b.w),
            Vec3A::new(a.z, b.y, c.x),
        );
        Affine3A { matrix3, translation: Vec3A::new(c.y, c.z, c.w) }
    }
}
