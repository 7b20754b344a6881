//! Conversion between a `Variant` and a [`Blendable`]. It loses nothing, and shares no memory: a
//! script that goes on to change its packed array does not change the copy.

use glam::{Affine2, Affine3A};
use godot::prelude::*;
use smooth_core::value::{Blendable, Element, Form};

use super::Twin;

/// A type that is nothing but `N` single-precision numbers.
pub trait Numbers<const N: usize>: Copy {
    fn to_numbers(self) -> [f32; N];
    fn from_numbers(numbers: [f32; N]) -> Self;
}

macro_rules! impl_numbers {
    ($($type:ty, $count:literal: $($field:ident)*;)*) => {$(
        impl Numbers<$count> for $type {
            #[inline]
            fn to_numbers(self) -> [f32; $count] {
                [$(self.$field),*]
            }
            #[inline]
            fn from_numbers([$($field),*]: [f32; $count]) -> Self {
                Self { $($field),* }
            }
        }
    )*};
}
impl_numbers! {
    Vector2, 2: x y;
    Vector3, 3: x y z;
    Vector4, 4: x y z w;
    Quaternion, 4: x y z w;
    Color, 4: r g b a;
}

/// `None` for a type that has no halfway point, such as an integer or a string.
#[inline]
pub fn to_blendable(value: &Variant) -> Option<Blendable> {
    match value.get_type() {
        VariantType::FLOAT => Some(Blendable::Float(value.to())),
        other => compound(other, value),
    }
}

fn compound(kind: VariantType, value: &Variant) -> Option<Blendable> {
    let fixed = Blendable::fixed;
    Some(match kind {
        VariantType::VECTOR2 => fixed(Form::Vector2, &value.to::<Vector2>().to_numbers()),
        VariantType::VECTOR3 => fixed(Form::Vector3, &value.to::<Vector3>().to_numbers()),
        VariantType::VECTOR4 => fixed(Form::Vector4, &value.to::<Vector4>().to_numbers()),
        VariantType::COLOR => fixed(Form::Color, &value.to::<Color>().to_numbers()),
        VariantType::QUATERNION => fixed(Form::Quaternion, &value.to::<Quaternion>().to_numbers()),
        VariantType::RECT2 => {
            let Rect2 { position, size } = value.to();
            fixed(Form::Rect2, [position, size].map(Numbers::to_numbers).as_flattened())
        }
        VariantType::AABB => {
            let Aabb { position, size } = value.to();
            fixed(Form::Aabb, [position, size].map(Numbers::to_numbers).as_flattened())
        }
        VariantType::BASIS => {
            let transform = Transform3D::new(value.to(), Vector3::ZERO);
            fixed(Form::Basis, &transform.to_core().to_cols_array())
        }
        VariantType::TRANSFORM2D => {
            fixed(Form::Transform2D, &value.to::<Transform2D>().to_core().to_cols_array())
        }
        VariantType::TRANSFORM3D => {
            fixed(Form::Transform3D, &value.to::<Transform3D>().to_core().to_cols_array())
        }
        VariantType::PACKED_FLOAT32_ARRAY => {
            Blendable::List(Element::Float, value.to::<PackedFloat32Array>().to_vec())
        }
        VariantType::PACKED_FLOAT64_ARRAY => {
            Blendable::Doubles(value.to::<PackedFloat64Array>().to_vec())
        }
        VariantType::PACKED_VECTOR2_ARRAY => {
            list(Element::Vector2, value.to::<PackedVector2Array>().as_slice())
        }
        VariantType::PACKED_VECTOR3_ARRAY => {
            list(Element::Vector3, value.to::<PackedVector3Array>().as_slice())
        }
        VariantType::PACKED_VECTOR4_ARRAY => {
            list(Element::Vector4, value.to::<PackedVector4Array>().as_slice())
        }
        VariantType::PACKED_COLOR_ARRAY => {
            list(Element::Color, value.to::<PackedColorArray>().as_slice())
        }
        _ => return None,
    })
}

#[inline]
pub fn to_variant(value: &Blendable) -> Variant {
    match value {
        Blendable::Float(number) => number.to_variant(),
        Blendable::Fixed(form, numbers) => fixed_variant(*form, numbers),
        Blendable::Doubles(numbers) => PackedFloat64Array::from(&numbers[..]).to_variant(),
        Blendable::List(element, numbers) => match element {
            Element::Float => PackedFloat32Array::from(&numbers[..]).to_variant(),
            Element::Vector2 => PackedVector2Array::from_iter(elements(numbers)).to_variant(),
            Element::Vector3 => PackedVector3Array::from_iter(elements(numbers)).to_variant(),
            Element::Vector4 => PackedVector4Array::from_iter(elements(numbers)).to_variant(),
            Element::Color => PackedColorArray::from_iter(elements(numbers)).to_variant(),
        },
    }
}

fn fixed_variant(form: Form, numbers: &[f32; 12]) -> Variant {
    let transform = || Transform3D::from_core(Affine3A::from_cols_array(numbers));
    match form {
        Form::Vector2 => first::<Vector2, 2>(numbers).to_variant(),
        Form::Vector3 => first::<Vector3, 3>(numbers).to_variant(),
        Form::Vector4 => first::<Vector4, 4>(numbers).to_variant(),
        Form::Color => first::<Color, 4>(numbers).to_variant(),
        Form::Quaternion => first::<Quaternion, 4>(numbers).to_variant(),
        Form::Rect2 => Rect2::new(first(numbers), first(&numbers[2..])).to_variant(),
        Form::Aabb => Aabb::new(first(numbers), first(&numbers[3..])).to_variant(),
        Form::Basis => transform().basis.to_variant(),
        Form::Transform2D => Transform2D::from_core(Affine2::from_cols_slice(numbers)).to_variant(),
        Form::Transform3D => transform().to_variant(),
    }
}

fn first<T: Numbers<N>, const N: usize>(numbers: &[f32]) -> T {
    T::from_numbers(std::array::from_fn(|i| numbers[i]))
}

fn list<T: Numbers<N>, const N: usize>(element: Element, values: &[T]) -> Blendable {
    Blendable::List(element, values.iter().flat_map(|value| value.to_numbers()).collect())
}

fn elements<T: Numbers<N>, const N: usize>(numbers: &[f32]) -> impl Iterator<Item = T> {
    numbers.as_chunks().0.iter().map(|numbers| T::from_numbers(*numbers))
}
