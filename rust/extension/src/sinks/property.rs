//! Writing a property.

use godot::prelude::*;
use smooth_core::value::Blendable;

use crate::engine::raw::{get_named, set_named};
use crate::engine::value::to_variant;
use crate::sources::property::Property;

/// Does nothing once the property is gone. May run a user's script: hold no borrow or lock.
#[inline(always)]
pub fn write(property: &mut Property, value: &Blendable) {
    let value = to_variant(value);
    if property.members.is_empty() {
        return set_named(&mut property.holder, &property.name, &value);
    }
    write_into(&mut property.holder, &property.name, &property.members, &value);
}

/// Like [`write`], for a value of any type.
pub fn write_variant(property: &mut Property, value: &Variant) {
    write_into(&mut property.holder, &property.name, &property.members, value);
}

fn write_into(holder: &mut Variant, name: &StringName, members: &[StringName], value: &Variant) {
    let Some((member, deeper)) = members.split_first() else {
        return set_named(holder, name, value);
    };
    if let Some(mut whole) = get_named(holder, name) {
        write_into(&mut whole, member, deeper, value);
        set_named(holder, name, &whole);
    }
}
