//! Any property's value that has a halfway point.
//!
//! A [`Blendable`] holds the engine's numbers bit for bit, finite or not, so that what a game wrote
//! can be handed back to it unchanged. A blend never makes a NaN that its end did not have.

use glam::{Affine2, Affine3A, Mat3A, Vec4};

use super::{Kind, Quantity};
use crate::{Dim2, Dim3, Pose, Space, is_usable};

/// The types of a fixed size. Matrices are stored column by column, with the origin last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Vector2,
    Vector3,
    Vector4,
    Color,
    Rect2,
    Aabb,
    Quaternion,
    Basis,
    Transform2D,
    Transform3D,
}

impl Form {
    /// Whether each number is blended by itself.
    fn is_linear(self) -> bool {
        !matches!(self, Self::Quaternion | Self::Basis | Self::Transform2D | Self::Transform3D)
    }
}

/// What a packed array of single-precision numbers holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Float,
    Vector2,
    Vector3,
    Vector4,
    Color,
}

impl Element {
    /// How many numbers make one element.
    pub fn width(self) -> usize {
        match self {
            Self::Float => 1,
            Self::Vector2 => 2,
            Self::Vector3 => 3,
            Self::Vector4 | Self::Color => 4,
        }
    }
}

/// Two are equal if their bits are, so that a NaN at rest is at rest.
#[derive(Clone, Debug)]
pub enum Blendable {
    Float(f64),
    /// Unused numbers are zero.
    Fixed(Form, [f32; 12]),
    List(Element, Vec<f32>),
    Doubles(Vec<f64>),
}

impl Blendable {
    pub fn fixed(form: Form, numbers: &[f32]) -> Self {
        let mut padded = [0.0; 12];
        padded[..numbers.len()].copy_from_slice(numbers);
        Self::Fixed(form, padded)
    }

    /// Whether there is a way from one to the other: they agree in type and in length.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(_), Self::Float(_)) => true,
            (Self::Fixed(a, _), Self::Fixed(b, _)) => a == b,
            (Self::List(a, own), Self::List(b, others)) => a == b && own.len() == others.len(),
            (Self::Doubles(own), Self::Doubles(others)) => own.len() == others.len(),
            _ => false,
        }
    }

    /// The value at `t`, from 0 to 1, on the way to `to`. Rotations turn the short way without
    /// shrinking. Where there is no way, or a number is not finite, the result is `to`'s.
    /// Below 0 it goes on beyond this value.
    #[inline]
    pub fn blend(&self, to: &Self, t: f32) -> Self {
        if t >= 1.0 || !self.matches(to) {
            return to.clone();
        }
        match (self, to) {
            (Self::Float(a), Self::Float(b)) => Self::Float(a.toward(*b, t)),
            (Self::Fixed(form, a), Self::Fixed(_, b)) => blend_fixed(*form, a, b, t),
            (Self::List(element, a), Self::List(_, b)) => Self::List(*element, blend_all(a, b, t)),
            (Self::Doubles(a), Self::Doubles(b)) => Self::Doubles(blend_all(a, b, t)),
            _ => to.clone(),
        }
    }

    /// Takes over what a write changed, which turned `before` into `after`: single numbers where
    /// they are independent of each other, and otherwise the whole value.
    pub fn take_change(&mut self, before: &Self, after: &Self) {
        self.meet(Write::Replaces, before, after);
    }

    /// Moves the start of a blend along with a write, which turned its end from `before` into
    /// `after`. The write shows at once, and uses up as much of the blend as it is large. So a slow
    /// drain leaves the blend as it is, and a new value is not approached from somewhere else.
    pub fn follow(&mut self, before: &Self, after: &Self) {
        self.meet(Write::Drags, before, after);
    }

    fn meet(&mut self, write: Write, before: &Self, after: &Self) {
        let all_match = self.matches(after) && before.matches(after);
        match (&mut *self, before, after) {
            (Self::Float(own), Self::Float(a), Self::Float(b)) => {
                write.apply(std::slice::from_mut(own), &[*a], &[*b]);
            }
            (Self::Fixed(form, own), Self::Fixed(_, a), Self::Fixed(_, b))
                if all_match && form.is_linear() =>
            {
                write.apply(own, a, b);
            }
            (Self::List(_, own), Self::List(_, a), Self::List(_, b)) if all_match => {
                write.apply(own, a, b);
            }
            (Self::Doubles(own), Self::Doubles(a), Self::Doubles(b)) if all_match => {
                write.apply(own, a, b);
            }
            _ => self.clone_from(after),
        }
    }

    /// Adds whole periods to an angle, or to each of three, to bring it closest to `other`.
    pub fn wrap_near(&mut self, other: &Self, period: f64) {
        let near = |own: f64, other: f64| own + ((other - own) / period).round() * period;
        match (self, other) {
            (Self::Float(own), Self::Float(other)) => *own = near(*own, *other),
            (Self::Fixed(Form::Vector3, own), Self::Fixed(Form::Vector3, other)) => {
                *own = std::array::from_fn(|at| near(own[at].into(), other[at].into()) as f32);
            }
            _ => {}
        }
    }
}

impl PartialEq for Blendable {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.is_same(*b),
            _ if !self.matches(other) => false,
            (Self::Fixed(_, a), Self::Fixed(_, b)) => are_same(a, b),
            (Self::List(_, a), Self::List(_, b)) => are_same(a, b),
            (Self::Doubles(a), Self::Doubles(b)) => are_same(a, b),
            _ => false,
        }
    }
}

/// A floating-point number of either precision.
pub trait Number: Copy + Default + Into<f64> + Send + Sync {
    /// The linear blend, or `to` where that is not finite. It is exact if both ends are equal.
    fn toward(self, to: Self, t: f32) -> Self;
    fn is_same(self, other: Self) -> bool;
    /// See [`Blendable::follow`].
    fn following(self, before: Self, after: Self) -> Self;
}

macro_rules! impl_number {
    ($($float:ty),*) => {$(
        impl Number for $float {
            #[inline]
            fn toward(self, to: Self, t: f32) -> Self {
                let blend = self + (to - self) * Self::from(t);
                if blend.is_finite() { blend } else { to }
            }
            #[inline]
            fn is_same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits()
            }
            fn following(self, before: Self, after: Self) -> Self {
                let left = (self - before).abs() - (after - before).abs();
                if left > 0.0 { after + left.copysign(self - before) } else { after }
            }
        }
    )*};
}
impl_number!(f32, f64);

pub(super) fn are_same<N: Number>(a: &[N], b: &[N]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(*b))
}

fn blend_all<N: Number>(from: &[N], to: &[N], t: f32) -> Vec<N> {
    from.iter().zip(to).map(|(from, to)| from.toward(*to, t)).collect()
}

/// What a write does to the counterpart of each number that it has changed.
#[derive(Clone, Copy)]
enum Write {
    Replaces,
    Drags,
}

impl Write {
    fn apply<N: Number>(self, own: &mut [N], before: &[N], after: &[N]) {
        for (own, (before, after)) in own.iter_mut().zip(before.iter().zip(after)) {
            *own = match self {
                _ if before.is_same(*after) => *own,
                Self::Replaces => *after,
                Self::Drags => own.following(*before, *after),
            };
        }
    }
}

fn blend_fixed(form: Form, from: &[f32; 12], to: &[f32; 12], t: f32) -> Blendable {
    match form {
        _ if are_same(from, to) => Blendable::Fixed(form, *to),
        Form::Quaternion => {
            let turn = |numbers| Quantity::new(Kind::Quaternion, Vec4::from_slice(numbers).into());
            let blend = turn(from).zip(turn(to)).map(|(from, to)| from.along(to, t.into()));
            let numbers = blend.map_or(Vec4::from_slice(to), |blend| blend.parts.as_vec4());
            Blendable::fixed(form, &numbers.to_array())
        }
        Form::Transform2D => {
            let [from, to] = [from, to].map(|numbers| Affine2::from_cols_slice(numbers));
            Blendable::fixed(form, &blend_transforms::<Dim2>(&from, &to, t).to_cols_array())
        }
        Form::Basis => {
            let [from, to] = [from, to].map(|numbers| Mat3A::from_cols_slice(numbers));
            let [from, to] = [from, to].map(|basis| Affine3A::from_mat3(basis.into()));
            Blendable::fixed(form, &blend_transforms::<Dim3>(&from, &to, t).matrix3.to_cols_array())
        }
        Form::Transform3D => {
            let [from, to] = [from, to].map(Affine3A::from_cols_array);
            Blendable::Fixed(form, blend_transforms::<Dim3>(&from, &to, t).to_cols_array())
        }
        _ => Blendable::Fixed(form, std::array::from_fn(|i| from[i].toward(to[i], t))),
    }
}

/// Blends any two transforms as a node's are blended. If either is not usable, the result is `to`.
pub fn blend_transforms<S: Space>(from: &S::Affine, to: &S::Affine, t: f32) -> S::Affine {
    if from == to || !is_usable(from) || !is_usable(to) {
        return *to;
    }
    let from = Pose::<S>::new(from);
    let to = Pose::near(to, &from);
    from.leading_to(&to).blend(&to, t).affine()
}
