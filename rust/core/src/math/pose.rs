//! A transform split into parts that can be blended.

use crate::{Affine, Matrix, Rotation, Space, Vector};

/// `position`, and a basis equal to `rotation * stretch`.
///
/// `stretch` holds scale, shear and mirroring. Being a whole matrix, it reproduces any basis,
/// whichever rotation is chosen for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<S: Space> {
    pub position: S::Vector,
    pub rotation: S::Rotation,
    pub stretch: S::Matrix,
}

/// Squared lengths below this have lost their precision, and count as a collapsed axis.
const COLLAPSED: f32 = 1e-30;

/// Larger coordinates overflow once they are squared.
const LARGEST: f32 = 1e17;

/// Whether a transform is finite, and small enough to compute with.
#[inline]
pub fn is_usable<A: Affine>(transform: &A) -> bool {
    transform.norm_squared() < LARGEST * LARGEST
}

/// Whether two transforms differ by no more than the rounding of a few steps of arithmetic.
pub fn is_same<A: Affine>(a: &A, b: &A) -> bool {
    /// Squared, and relative to the size of the numbers.
    const ROUNDING: f32 = 4e-12;
    let reach = a.origin().length_squared().max(b.origin().length_squared()).max(1.0);
    (a.origin() - b.origin()).length_squared() <= ROUNDING * reach
        && (a.basis() - b.basis()).norm_squared() <= 25.0 * ROUNDING * a.basis().norm_squared()
}

/// The transform without scale or shear, as the engine makes it for lights and cameras.
pub fn orthonormalized<S: Space>(transform: &S::Affine) -> S::Affine {
    if is_rotation::<S>(&transform.basis()) {
        return *transform;
    }
    let mut axes = S::Matrix::ZERO;
    for axis in 0..S::Vector::AXES {
        let direction = new_direction::<S>(&axes, transform.basis().column(axis));
        axes.set_column(axis, direction.unwrap_or_default());
    }
    S::Affine::new(axes, transform.origin())
}

impl<S: Space> Pose<S> {
    pub const IDENTITY: Self = Self {
        position: S::Vector::ZERO,
        rotation: S::Rotation::IDENTITY,
        stretch: S::Matrix::IDENTITY,
    };

    /// Splits a transform for which [`is_usable`] holds.
    pub fn new(transform: &S::Affine) -> Self {
        Self::near(transform, &Self::IDENTITY)
    }

    /// Like [`Self::new`]; where the basis leaves the rotation open (which axis is the mirrored
    /// one, where a collapsed axis points), `neighbour` decides.
    #[inline]
    pub fn near(transform: &S::Affine, neighbour: &Self) -> Self {
        Self::of_rigid(transform).unwrap_or_else(|| Self::of_stretched(transform, neighbour))
    }

    /// [`Self::near`], for a transform that is known not to be [`Self::of_rigid`].
    #[inline(never)]
    pub fn of_stretched(transform: &S::Affine, neighbour: &Self) -> Self {
        let basis = transform.basis();
        let axes = upright_axes::<S>(&basis).unwrap_or_else(|| neighbour.nearest_axes(&basis));
        Self {
            position: transform.origin(),
            rotation: S::rotation(axes),
            stretch: axes.transpose() * basis,
        }
    }

    /// The split of a transform that only turns and moves, as a physics body's does. It takes a
    /// third of the work.
    #[inline(always)]
    pub fn of_rigid(transform: &S::Affine) -> Option<Self> {
        if !is_rotation::<S>(&transform.basis()) {
            return None;
        }
        let (position, rotation) = (transform.origin(), S::rotation(transform.basis()));
        Some(Self { position, rotation, stretch: S::Matrix::IDENTITY })
    }

    #[inline]
    pub fn affine(&self) -> S::Affine {
        S::Affine::new(S::matrix(self.rotation) * self.stretch, self.position)
    }

    /// The transform without its stretch.
    #[inline]
    pub fn rigid(&self) -> S::Affine {
        S::Affine::new(S::matrix(self.rotation), self.position)
    }

    /// The turn and move that take this pose to `to`.
    pub fn move_to(&self, to: &Self) -> S::Affine {
        let turn = (to.rotation * self.rotation.inverse()).normalize();
        S::Affine::new(S::matrix(turn), to.position - turn.rotate(self.position))
    }

    #[inline]
    pub fn is_rigid(&self) -> bool {
        self.stretch == S::Matrix::IDENTITY
    }

    /// `self * inner`, split like `neighbour`, unless that is unusable.
    #[inline]
    pub fn compose(&self, inner: &Self, neighbour: &Self) -> Option<Self> {
        if !(self.is_rigid() && inner.is_rigid()) {
            return Self::usable(self.affine() * inner.affine(), neighbour);
        }
        let position = self.position + self.rotation.rotate(inner.position);
        Some(Self { position, rotation: self.rotation * inner.rotation, ..*inner })
    }

    /// `frame⁻¹ * self`, split like `neighbour`, unless that is unusable.
    #[inline]
    pub fn relative_to(&self, frame: &Self, neighbour: &Self) -> Option<Self> {
        if !(self.is_rigid() && frame.is_rigid()) {
            return Self::usable(self.affine().relative_to(&frame.affine())?, neighbour);
        }
        let back = frame.rotation.inverse();
        let position = back.rotate(self.position - frame.position);
        Some(Self { position, rotation: (back * self.rotation).normalize(), ..*self })
    }

    fn usable(transform: S::Affine, neighbour: &Self) -> Option<Self> {
        is_usable(&transform).then(|| Self::near(&transform, neighbour))
    }

    /// `by * self`.
    pub fn carried(&self, by: &S::Affine) -> Self {
        let rotation = (Self::new(by).rotation * self.rotation).normalize();
        Self::near(&(*by * self.affine()), &Self { rotation, ..*self })
    }

    /// Position and stretch linearly and rotation the short way, for `t` from 0 to 1.
    #[inline]
    pub fn blend(&self, to: &Self, t: f32) -> Self {
        Self {
            position: self.position.lerp(to.position, t),
            rotation: self.rotation.fast_slerp(to.rotation, t),
            stretch: self.stretch + (to.stretch - self.stretch) * t,
        }
    }

    /// This pose as the start of a blend toward `to`.
    ///
    /// A flip (a change of handedness, or an exact half turn) has no meaningful halfway point, so
    /// the start takes `to`'s basis. A collapsed start has no rotation of its own, and takes
    /// `to`'s.
    #[inline]
    pub fn leading_to(&self, to: &Self) -> Self {
        let ordinary = self.has_signs_of(to) && !self.is_half_turn_from(to);
        if ordinary { *self } else { self.leading_to_unusual(to) }
    }

    /// Whether both poses mirror the same axes, and neither has a collapsed one.
    #[inline]
    pub fn has_signs_of(&self, other: &Self) -> bool {
        let (own, others) = (self.stretch.diagonal(), other.stretch.diagonal());
        (0..S::Vector::AXES).all(|axis| own.get(axis) * others.get(axis) > COLLAPSED)
    }

    #[cold]
    fn leading_to_unusual(&self, to: &Self) -> Self {
        let start = Self::near(&self.affine(), to);
        let (before, after) = (start.stretch.diagonal(), to.stretch.diagonal());
        let mirrored =
            (0..S::Vector::AXES).any(|axis| before.get(axis) * after.get(axis) < -COLLAPSED);
        if mirrored || start.is_half_turn_from(to) {
            Self { position: self.position, ..*to }
        } else {
            start
        }
    }

    #[inline]
    pub fn is_half_turn_from(&self, other: &Self) -> bool {
        self.rotation.closeness(other.rotation) < 1e-4
    }

    /// Right-handed axes for a mirrored or collapsed basis, as like this pose's own as possible.
    #[cold]
    fn nearest_axes(&self, basis: &S::Matrix) -> S::Matrix {
        let own = S::matrix(self.rotation);
        let diagonal = self.stretch.diagonal();
        let mut axes = S::Matrix::ZERO;
        for axis in 0..S::Vector::AXES {
            if let Some(direction) = new_direction::<S>(&axes, basis.column(axis)) {
                let mirrored = diagonal.get(axis) < 0.0;
                axes.set_column(axis, if mirrored { -direction } else { direction });
            }
        }
        let mut filled = None;
        for axis in 0..S::Vector::AXES {
            if axes.column(axis) == S::Vector::ZERO {
                // One of the own axes always sticks out of those taken so far.
                let direction = (0..S::Vector::AXES).find_map(|i| {
                    new_direction::<S>(&axes, own.column((axis + i) % S::Vector::AXES))
                });
                axes.set_column(axis, direction.unwrap_or(own.column(axis)));
                filled = Some(axis);
            }
        }
        if axes.determinant() < 0.0 {
            let agreement = |axis: &usize| axes.column(*axis).dot(own.column(*axis));
            let most_opposed =
                (0..S::Vector::AXES).min_by(|a, b| agreement(a).total_cmp(&agreement(b)));
            // A collapsed axis can be reversed without changing the stretch.
            let axis = filled.or(most_opposed).unwrap_or(0);
            axes.set_column(axis, -axes.column(axis));
        }
        axes
    }
}

/// Whether a basis is a rotation, but for the rounding of its entries.
#[inline(always)]
pub fn is_rotation<S: Space>(basis: &S::Matrix) -> bool {
    /// Squared.
    const ROUNDING: f32 = 1e-12;
    // Two axes that are each made of the others settle all angles, and the rows then the size.
    let miss = |axis| (S::missing_axis(*basis, axis) - basis.column(axis)).squares();
    let lengths = basis.row_norms_squared() - S::Vector::splat(1.0);
    (miss(0) + miss(1) + lengths.squares()).sum() < ROUNDING
}

/// Gram-Schmidt, for the common basis that is neither mirrored nor collapsed.
#[inline]
fn upright_axes<S: Space>(basis: &S::Matrix) -> Option<S::Matrix> {
    let last = S::Vector::AXES - 1;
    let mut axes = S::Matrix::ZERO;
    for axis in 0..last {
        let column = basis.column(axis);
        let rest =
            (0..axis).fold(column, |rest, i| rest - axes.column(i) * axes.column(i).dot(column));
        axes.set_column(axis, direction_of(rest, column)?);
    }
    let missing = S::missing_axis(axes, last);
    axes.set_column(last, missing);
    let column = basis.column(last);
    let height = missing.dot(column);
    (height > 0.0 && sticks_out(height * height, column)).then_some(axes)
}

/// The unit part of `column` at right angles to all of `axes`, whose unset columns are zero.
fn new_direction<S: Space>(axes: &S::Matrix, column: S::Vector) -> Option<S::Vector> {
    let rest = |vector: S::Vector| vector - axes.apply(axes.transpose().apply(vector));
    // Once leaves too much rounding error where the columns are nearly parallel.
    direction_of(rest(rest(column)), column)
}

#[inline]
fn direction_of<V: Vector>(rest: V, column: V) -> Option<V> {
    let squared = rest.length_squared();
    sticks_out(squared, column).then(|| rest / squared.sqrt())
}

/// Whether a part of `column` with this squared length is more than rounding noise.
#[inline]
fn sticks_out<V: Vector>(squared: f32, column: V) -> bool {
    squared > COLLAPSED && squared > 1e-4 * column.length_squared()
}
