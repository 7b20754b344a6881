//! What 2D and 3D have in common, so that behaviour is written once.

mod dim2;
mod dim3;
mod small_angle;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

pub use dim2::{Dim2, Rot2};
pub use dim3::Dim3;

/// Plain data.
pub trait Value: Copy + Debug + PartialEq + Send + Sync + 'static {}
impl<T: Copy + Debug + PartialEq + Send + Sync + 'static> Value for T {}

/// The plane or the volume.
pub trait Space: Value + Default {
    type Vector: Vector;
    /// An angular velocity or a turn of any size, in radians: a number in 2D, a scaled axis in 3D.
    type Spin: Vector;
    type Rotation: Rotation<Vector = Self::Vector, Spin = Self::Spin>;
    type Matrix: Matrix<Vector = Self::Vector>;
    type Affine: Affine<Vector = Self::Vector, Matrix = Self::Matrix> + Default;

    /// The local axis that a portal is crossed along.
    const PORTAL_AXIS: usize;

    fn matrix(rotation: Self::Rotation) -> Self::Matrix;

    /// The rotation of an orthonormal, right-handed matrix.
    fn rotation(matrix: Self::Matrix) -> Self::Rotation;

    /// The unit vector that completes the other columns of an orthonormal matrix to a
    /// right-handed one.
    fn missing_axis(matrix: Self::Matrix, axis: usize) -> Self::Vector;

    /// A spin as seen after `by`, which may mirror and scale.
    fn carry_spin(by: Self::Matrix, spin: Self::Spin) -> Self::Spin;
}

pub trait Vector:
    Value
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
    + AddAssign
    + SubAssign
{
    const ZERO: Self;
    const AXES: usize;

    fn from_fn(component: impl FnMut(usize) -> f32) -> Self;
    fn get(self, axis: usize) -> f32;
    fn dot(self, other: Self) -> f32;
    fn is_finite(self) -> bool;
    /// These two are of each component, and the next two of all.
    fn squares(self) -> Self;
    fn roots(self) -> Self;
    fn sum(self) -> f32;
    fn product(self) -> f32;

    #[inline]
    fn splat(value: f32) -> Self {
        Self::from_fn(|_| value)
    }

    #[inline]
    fn length_squared(self) -> f32 {
        self.dot(self)
    }

    #[inline]
    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    #[inline]
    fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// Exact when both ends are equal, so that rest is rest.
    #[inline]
    fn lerp(self, to: Self, t: f32) -> Self {
        self + (to - self) * t
    }

    /// The vector shortened to `limit` if it is longer.
    fn capped(self, limit: f32) -> Self {
        let length = self.length();
        if length > limit { self * (limit / length) } else { self }
    }
}

/// `a * b` turns by `b`, then by `a`.
pub trait Rotation: Value + Mul<Output = Self> {
    type Vector: Vector;
    type Spin: Vector;

    const IDENTITY: Self;

    fn from_spin(spin: Self::Spin) -> Self;
    /// The turn of at most half a circle that gives this rotation.
    fn to_spin(self) -> Self::Spin;
    fn inverse(self) -> Self;
    fn normalize(self) -> Self;
    fn rotate(self, vector: Self::Vector) -> Self::Vector;
    /// The cosine of half the angle to `other`: 1 when equal, 0 when half a turn apart.
    fn closeness(self, other: Self) -> f32;

    /// The turn about the outer axes that leads to `to` the short way.
    #[inline]
    fn spin_to(self, to: Self) -> Self::Spin {
        (to * self.inverse()).to_spin()
    }

    /// This rotation followed by `spin`.
    #[inline]
    fn turned(self, spin: Self::Spin) -> Self {
        (Self::from_spin(spin) * self).normalize()
    }

    /// Turns toward `to` the short way at a constant rate, for any `t`.
    fn slerp(self, to: Self, t: f32) -> Self {
        self.turned(self.spin_to(to) * t)
    }

    /// [`Self::slerp`] for `t` from 0 to 1, within 0.00002 radians and without trigonometry for
    /// the small turns that one tick usually makes.
    fn fast_slerp(self, to: Self, t: f32) -> Self;
}

/// A linear map; column `i` is the image of axis `i`.
pub trait Matrix:
    Value + Mul<Output = Self> + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
    type Vector: Vector;

    const IDENTITY: Self;
    const ZERO: Self;

    fn column(&self, axis: usize) -> Self::Vector;
    fn set_column(&mut self, axis: usize, column: Self::Vector);
    fn apply(&self, vector: Self::Vector) -> Self::Vector;
    fn transpose(&self) -> Self;
    fn determinant(&self) -> f32;
    /// Not finite for a singular matrix; see [`Self::try_inverse`].
    fn inverse(&self) -> Self;

    #[inline]
    fn from_fn(mut column: impl FnMut(usize) -> Self::Vector) -> Self {
        let mut matrix = Self::ZERO;
        for axis in 0..Self::Vector::AXES {
            matrix.set_column(axis, column(axis));
        }
        matrix
    }

    #[inline]
    fn from_diagonal(diagonal: Self::Vector) -> Self {
        Self::from_fn(|axis| Self::IDENTITY.column(axis) * diagonal.get(axis))
    }

    #[inline]
    fn diagonal(&self) -> Self::Vector {
        Self::Vector::from_fn(|axis| self.column(axis).get(axis))
    }

    /// The sum of all squared entries.
    #[inline]
    fn norm_squared(&self) -> f32 {
        self.row_norms_squared().sum()
    }

    #[inline(always)]
    fn row_norms_squared(&self) -> Self::Vector {
        let mut sum = self.column(0).squares();
        for axis in 1..Self::Vector::AXES {
            sum += self.column(axis).squares();
        }
        sum
    }

    /// `None` if the columns are nearly dependent. Smallness alone is no obstacle.
    #[inline]
    fn try_inverse(&self) -> Option<Self> {
        let determinant = self.determinant();
        let volume = self.transpose().row_norms_squared().roots().product();
        (determinant.is_normal() && determinant.abs() > 1e-5 * volume).then(|| self.inverse())
    }
}

/// A matrix and a translation. `a * b` applies `b`, then `a`.
pub trait Affine: Value + Mul<Output = Self> {
    type Vector: Vector;
    type Matrix: Matrix<Vector = Self::Vector>;

    const IDENTITY: Self;

    fn new(basis: Self::Matrix, origin: Self::Vector) -> Self;
    fn basis(&self) -> Self::Matrix;
    fn origin(&self) -> Self::Vector;
    fn is_finite(&self) -> bool;

    #[inline]
    fn apply(&self, point: Self::Vector) -> Self::Vector {
        self.basis().apply(point) + self.origin()
    }

    fn try_inverse(&self) -> Option<Self> {
        Self::IDENTITY.relative_to(self)
    }

    /// `frame⁻¹ * self`, or `None` if `frame` is singular. The origins are subtracted first, which
    /// keeps precision far from the world's centre.
    #[inline]
    fn relative_to(&self, frame: &Self) -> Option<Self> {
        let inverse = frame.basis().try_inverse()?;
        let origin = inverse.apply(self.origin() - frame.origin());
        Some(Self::new(inverse * self.basis(), origin)).filter(Self::is_finite)
    }

    /// A squared distance over origin and basis, for choosing the nearest of a few candidates.
    #[inline]
    fn separation(&self, other: &Self) -> f32 {
        Self::new(self.basis() - other.basis(), self.origin() - other.origin()).norm_squared()
    }

    /// The sum of all squared entries, of origin and basis.
    #[inline]
    fn norm_squared(&self) -> f32 {
        (self.basis().row_norms_squared() + self.origin().squares()).sum()
    }
}

/// Implements the traits above for one family of glam types, which share their method names.
macro_rules! impl_glam {
    ($axes:literal, $vector:ty, $matrix:ty, $affine:ty, $basis:ident) => {
        impl $crate::math::space::Vector for $vector {
            const ZERO: Self = <$vector>::ZERO;
            const AXES: usize = $axes;

            #[inline]
            fn from_fn(component: impl FnMut(usize) -> f32) -> Self {
                Self::from_array(std::array::from_fn(component))
            }
            #[inline]
            fn get(self, axis: usize) -> f32 {
                self[axis]
            }
            #[inline]
            fn dot(self, other: Self) -> f32 {
                <$vector>::dot(self, other)
            }
            #[inline]
            fn is_finite(self) -> bool {
                <$vector>::is_finite(self)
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
                self.element_sum()
            }
            #[inline]
            fn product(self) -> f32 {
                self.element_product()
            }
        }

        impl $crate::math::space::Matrix for $matrix {
            type Vector = $vector;

            const IDENTITY: Self = <$matrix>::IDENTITY;
            const ZERO: Self = <$matrix>::ZERO;

            #[inline]
            fn column(&self, axis: usize) -> $vector {
                self.col(axis)
            }
            #[inline]
            fn set_column(&mut self, axis: usize, column: $vector) {
                *self.col_mut(axis) = column;
            }
            #[inline]
            fn apply(&self, vector: $vector) -> $vector {
                *self * vector
            }
            #[inline]
            fn transpose(&self) -> Self {
                <$matrix>::transpose(self)
            }
            #[inline]
            fn determinant(&self) -> f32 {
                <$matrix>::determinant(self)
            }
            #[inline]
            fn inverse(&self) -> Self {
                <$matrix>::inverse(self)
            }
        }

        impl $crate::math::space::Affine for $affine {
            type Vector = $vector;
            type Matrix = $matrix;

            const IDENTITY: Self = <$affine>::IDENTITY;

            #[inline]
            fn new(basis: $matrix, origin: $vector) -> Self {
                Self { $basis: basis, translation: origin }
            }
            #[inline]
            fn basis(&self) -> $matrix {
                self.$basis
            }
            #[inline]
            fn origin(&self) -> $vector {
                self.translation
            }
            #[inline]
            fn is_finite(&self) -> bool {
                // Zero times anything is zero, but for what is not finite.
                Self::new(self.$basis * 0.0, self.translation * 0.0).norm_squared() == 0.0
            }
        }
    };
}
use impl_glam;

/// The largest angle between two unit vectors, as a cosine, for which [`arc_weight`] is used.
const SMALL_ARC: f32 = 0.97;

/// The weight at which a normalised linear blend of two unit vectors lands at `t` along their arc:
/// the first two terms of its series in the angle.
#[inline]
fn arc_weight(cosine: f32, t: f32) -> f32 {
    t + t * (t - 0.5) * (t - 1.0) * (1.0 - cosine) * (2.0 / 3.0)
}

/// Kept out of line, so that the small turns need not save their registers for it.
#[cold]
#[inline(never)]
fn wide_slerp<R: Rotation>(from: R, to: R, t: f32) -> R {
    from.slerp(to, t)
}
