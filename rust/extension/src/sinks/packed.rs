//! Blending a crowd straight into the packed array that the engine or a script gets.

use godot::meta::PackedElement;
use godot::prelude::*;
use smooth_core::value::{Element, InstanceLayout, Number, Slots};

use crate::engine::value::Numbers;
use crate::engine::workers;
use crate::sources::packed::Content;

/// Enough work to be worth waking a thread for.
const INSTANCES_A_PIECE: usize = 4096;

/// The blend at `t`, or with `None` the last push, as the type that was pushed.
pub fn blend(content: &Content, t: Option<f32>) -> Variant {
    match content {
        // Unlike null, this can be assigned to a packed array of any type.
        Content::Nothing => VarArray::new().to_variant(),
        Content::Doubles(slots) => blend_as(slots, t, |[number]| number),
        Content::Singles(Element::Float, slots) => blend_as(slots, t, |[number]| number),
        Content::Singles(Element::Vector2, slots) => blend_as(slots, t, Vector2::from_numbers),
        Content::Singles(Element::Vector3, slots) => blend_as(slots, t, Vector3::from_numbers),
        Content::Singles(Element::Vector4, slots) => blend_as(slots, t, Vector4::from_numbers),
        Content::Singles(Element::Color, slots) => blend_as(slots, t, Color::from_numbers),
        Content::Instances(layout, slots) => {
            let Some(t) = t else { return blend_as(slots, None, |[number]| number) };
            let mut output = PackedFloat32Array::new();
            blend_instances(*layout, slots.ends(), t, &mut output);
            output.to_variant()
        }
    }
}

fn blend_as<N: Number, T: PackedElement, const WIDTH: usize>(
    slots: &Slots<N>,
    t: Option<f32>,
    element: impl Fn([N; WIDTH]) -> T,
) -> Variant {
    let (from, to) = slots.ends();
    let (from, to) = (from.as_chunks::<WIDTH>().0, to.as_chunks::<WIDTH>().0);
    let mut output = PackedArray::<T>::new();
    output.resize(to.len());
    for ((from, to), out) in from.iter().zip(to).zip(output.as_mut_slice()) {
        *out = element(t.map_or(*to, |t| std::array::from_fn(|i| from[i].toward(to[i], t))));
    }
    output.to_variant()
}

pub fn blend_instances(
    layout: InstanceLayout,
    (from, to): (&[f32], &[f32]),
    t: f32,
    output: &mut PackedFloat32Array,
) {
    output.resize(to.len());
    let length = INSTANCES_A_PIECE * layout.shape().width;
    let pieces =
        from.chunks(length).zip(to.chunks(length)).zip(output.as_mut_slice().chunks_mut(length));
    workers::share(pieces, |((from, to), out)| layout.blend(from, to, t, out));
}
