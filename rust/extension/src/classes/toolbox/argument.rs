//! Checks and conversions between the engine's values and the toolbox's.

use glam::{DVec4, Vec4};
use godot::global::type_string;
use godot::prelude::*;
use smooth_core::value::{Kind, Quantity};

/// A result, or the problem and its cure.
pub type Checked<T> = Result<T, String>;

pub fn type_name(value: &Variant) -> GString {
    type_string(value.get_type().ord().into())
}

pub fn quantity(name: &str, value: &Variant) -> Checked<Quantity> {
    let (kind, parts) = split(value).ok_or_else(|| {
        format!(
            "{name} is of type {}. Pass a number, Vector2, Vector3, Vector4, Color or Quaternion.",
            type_name(value)
        )
    })?;
    Quantity::new(kind, parts).ok_or_else(|| match kind {
        Kind::Quaternion => format!("{name} is {value}. Pass a finite, non-zero quaternion."),
        _ => format!("{name} is {value}. Pass a finite value."),
    })
}

/// Like [`quantity`], for a value that has to be of the type of `model`.
pub fn quantity_like(name: &str, value: &Variant, model: Quantity) -> Checked<Quantity> {
    if split(value).is_none_or(|(kind, _)| kind != model.kind) {
        let (given, wanted) = (type_name(value), type_name(&variant(model)));
        return Err(format!("{name} is of type {given}, which does not match. Pass a {wanted}."));
    }
    quantity(name, value)
}

pub fn finite(name: &str, value: f64) -> Checked<f64> {
    quantity(name, &value.to_variant()).map(|_| value)
}

/// A blend's weight, clamped.
pub fn weight(name: &str, value: impl Into<f64>) -> Checked<f64> {
    finite(name, value.into()).map(|value| value.clamp(0.0, 1.0))
}

pub fn non_negative(name: &str, value: f64) -> Checked<f64> {
    if value.is_finite() && value >= 0.0 {
        // The sign of -0 would survive a division.
        Ok(value.abs())
    } else {
        Err(format!("{name} is {value:?}. Pass a finite number that is not negative."))
    }
}

pub fn variant(Quantity { kind, parts }: Quantity) -> Variant {
    let [x, y, z, w] = parts.as_vec4().to_array();
    match kind {
        Kind::Number => parts.x.to_variant(),
        Kind::Vector2 => Vector2::new(x, y).to_variant(),
        Kind::Vector3 => Vector3::new(x, y, z).to_variant(),
        Kind::Vector4 => Vector4::new(x, y, z, w).to_variant(),
        Kind::Color => Color::from_rgba(x, y, z, w).to_variant(),
        Kind::Quaternion => Quaternion::new(x, y, z, w).to_variant(),
    }
}

/// A value's kind and parts, finite or not, if it is of a type that can be blended.
pub fn split(value: &Variant) -> Option<(Kind, DVec4)> {
    let (kind, parts) = match value.get_type() {
        VariantType::INT => return Some(number(value.to::<i64>() as f64)),
        VariantType::FLOAT => return Some(number(value.to())),
        VariantType::VECTOR2 => {
            let Vector2 { x, y } = value.to();
            (Kind::Vector2, [x, y, 0.0, 0.0])
        }
        VariantType::VECTOR3 => {
            let Vector3 { x, y, z } = value.to();
            (Kind::Vector3, [x, y, z, 0.0])
        }
        VariantType::VECTOR4 => (Kind::Vector4, value.to::<Vector4>().to_array()),
        VariantType::COLOR => {
            let Color { r, g, b, a } = value.to();
            (Kind::Color, [r, g, b, a])
        }
        VariantType::QUATERNION => {
            let Quaternion { x, y, z, w } = value.to();
            (Kind::Quaternion, [x, y, z, w])
        }
        _ => return None,
    };
    Some((kind, Vec4::from_array(parts).as_dvec4()))
}

fn number(value: f64) -> (Kind, DVec4) {
    (Kind::Number, DVec4::new(value, 0.0, 0.0, 0.0))
}
