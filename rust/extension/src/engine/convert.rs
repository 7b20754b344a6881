//! Conversion between the engine's value types and those of `smooth-core`. It loses nothing.

use std::fmt::Display;

use glam::{Affine2, Affine3A, Mat2, Mat3A, Vec2, Vec3A};
use godot::meta::{FromGodot, ToGodot};
use godot::prelude::*;

/// An engine value type and its twin in `smooth-core`.
pub trait Twin:
    Copy + Default + PartialEq + Display + ToGodot + FromGodot + Send + Sync + 'static
{
    type Core;

    fn to_core(self) -> Self::Core;
    fn from_core(value: Self::Core) -> Self;
}

impl Twin for f32 {
    type Core = f32;

    fn to_core(self) -> f32 {
        self
    }
    fn from_core(value: f32) -> Self {
        value
    }
}

impl Twin for Vector2 {
    type Core = Vec2;

    #[inline]
    fn to_core(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
    #[inline]
    fn from_core(value: Vec2) -> Self {
        Self::new(value.x, value.y)
    }
}

impl Twin for Vector3 {
    type Core = Vec3A;

    #[inline]
    fn to_core(self) -> Vec3A {
        Vec3A::new(self.x, self.y, self.z)
    }
    #[inline]
    fn from_core(value: Vec3A) -> Self {
        Self::new(value.x, value.y, value.z)
    }
}

impl Twin for Transform2D {
    type Core = Affine2;

    #[inline]
    fn to_core(self) -> Affine2 {
        let matrix2 = Mat2::from_cols(self.a.to_core(), self.b.to_core());
        Affine2 { matrix2, translation: self.origin.to_core() }
    }
    #[inline]
    fn from_core(value: Affine2) -> Self {
        let [a, b, origin] = [value.x_axis, value.y_axis, value.translation].map(Twin::from_core);
        Self { a, b, origin }
    }
}

// A `Basis` holds rows, glam columns.
impl Twin for Transform3D {
    type Core = Affine3A;

    #[inline]
    fn to_core(self) -> Affine3A {
        let [x, y, z] = self.basis.rows.map(Twin::to_core);
        Affine3A {
            matrix3: Mat3A::from_cols(x, y, z).transpose(),
            translation: self.origin.to_core(),
        }
    }
    #[inline]
    fn from_core(value: Affine3A) -> Self {
        let rows = value.matrix3.transpose();
        let rows = [rows.x_axis, rows.y_axis, rows.z_axis].map(Twin::from_core);
        Self { basis: Basis { rows }, origin: Twin::from_core(value.translation) }
    }
}
