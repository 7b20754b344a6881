//! Reading the packed arrays that are pushed to a SmoothBuffer.
//!
//! The numbers are copied, so a script that goes on changing its array never has that copied for it.

use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::global::type_string;
use godot::prelude::*;
use smooth_core::value::{Element, InstanceLayout, Number, SlotShape, Slots};

use crate::engine::value::Numbers;

/// A crowd's slots, and the type that they came as.
#[derive(Default)]
pub enum Content {
    #[default]
    Nothing,
    Singles(Element, Slots<f32>),
    Doubles(Slots<f64>),
    Instances(InstanceLayout, Slots<f32>),
}

/// Evaluates `$work` with the slots of any [`Content`] that has some.
macro_rules! with_slots {
    ($content:expr, $slots:ident => $work:expr) => {
        match $content {
            Content::Nothing => None,
            Content::Singles(_, $slots) | Content::Instances(_, $slots) => Some($work),
            Content::Doubles($slots) => Some($work),
        }
    };
}
pub(crate) use with_slots;

pub fn layout_of(multimesh: &Gd<MultiMesh>) -> InstanceLayout {
    InstanceLayout {
        is_3d: multimesh.get_transform_format() == TransformFormat::TRANSFORM_3D,
        has_color: multimesh.is_using_colors(),
        has_custom_data: multimesh.is_using_custom_data(),
    }
}

/// `teleport_distance` is `None` outside a tick. An error is the problem and its cure, and leaves
/// the content as it was.
impl Content {
    pub fn push(&mut self, values: &Variant, teleport_distance: Option<f64>) -> Result<(), String> {
        let kind = values.get_type();
        let element = match kind {
            VariantType::PACKED_FLOAT64_ARRAY => None,
            VariantType::PACKED_FLOAT32_ARRAY => Some(Element::Float),
            VariantType::PACKED_VECTOR2_ARRAY => Some(Element::Vector2),
            VariantType::PACKED_VECTOR3_ARRAY => Some(Element::Vector3),
            VariantType::PACKED_VECTOR4_ARRAY => Some(Element::Vector4),
            VariantType::PACKED_COLOR_ARRAY => Some(Element::Color),
            _ => return Err(refuse(kind, "Pass a packed array of floats, vectors or colours.")),
        };
        if matches!(self, Self::Nothing) {
            *self = match element {
                Some(element) => {
                    Self::Singles(element, Slots::new(SlotShape::plain(element.width())))
                }
                None => Self::Doubles(Slots::new(SlotShape::plain(1))),
            };
        }
        match self {
            Self::Singles(own, slots) if Some(*own) == element => {
                push(slots, teleport_distance, |to| append(*own, values, to));
            }
            Self::Doubles(slots) if element.is_none() => {
                let values = values.to::<PackedFloat64Array>();
                push(slots, teleport_distance, |to| to.extend_from_slice(values.as_slice()));
            }
            _ => {
                return Err(refuse(
                    kind,
                    "Pass the type of the first push, or use another buffer.",
                ));
            }
        }
        Ok(())
    }

    pub fn push_instances(
        &mut self,
        values: &Variant,
        multimesh: &Gd<MultiMesh>,
        teleport_distance: Option<f64>,
    ) -> Result<(), String> {
        if values.get_type() != VariantType::PACKED_FLOAT32_ARRAY {
            let cure = "With a multimesh, pass a PackedFloat32Array in the layout of its buffer.";
            return Err(refuse(values.get_type(), cure));
        }
        let (layout, values) = (layout_of(multimesh), values.to::<PackedFloat32Array>());
        let (count, width) = (multimesh.get_instance_count() as usize, layout.shape().width);
        if values.len() != count * width {
            return Err(format!(
                "values has {} numbers. Pass {}: {width} for each of the multimesh's {count} instances.",
                values.len(),
                count * width
            ));
        }
        if !matches!(self, Self::Instances(own, _) if *own == layout) {
            *self = Self::Instances(layout, Slots::new(layout.shape()));
        }
        if let Self::Instances(_, slots) = self {
            push(slots, teleport_distance, |to| to.extend_from_slice(values.as_slice()));
        }
        Ok(())
    }
}

fn refuse(kind: VariantType, cure: &str) -> String {
    format!("values is of type {}. {cure}", type_string(kind.ord().into()))
}

fn push<N: Number>(
    slots: &mut Slots<N>,
    teleport_distance: Option<f64>,
    fill: impl FnOnce(&mut Vec<N>),
) {
    match teleport_distance {
        Some(distance) => slots.push(fill, distance),
        None => slots.place(fill),
    }
}

fn append(element: Element, values: &Variant, to: &mut Vec<f32>) {
    fn flatten<T: Numbers<N>, const N: usize>(values: &[T], to: &mut Vec<f32>) {
        to.extend(values.iter().flat_map(|value| value.to_numbers()));
    }
    match element {
        Element::Float => to.extend_from_slice(values.to::<PackedFloat32Array>().as_slice()),
        Element::Vector2 => flatten(values.to::<PackedVector2Array>().as_slice(), to),
        Element::Vector3 => flatten(values.to::<PackedVector3Array>().as_slice(), to),
        Element::Vector4 => flatten(values.to::<PackedVector4Array>().as_slice(), to),
        Element::Color => flatten(values.to::<PackedColorArray>().as_slice(), to),
    }
}
