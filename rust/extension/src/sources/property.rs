//! Finding and reading the property that a path such as `Rope:material:shader_parameter/fill` names.
//!
//! Any getter may be a user's script, so nothing here may be called while state is borrowed.

use godot::prelude::*;

use crate::engine::raw::get_named;

/// A property, held by the last object on its path. That spares each read and write the way there,
/// and the setters along it.
pub struct Property {
    /// The object, which may have been freed.
    pub holder: Variant,
    pub name: StringName,
    /// Leads on into the property's value, as in `position:x`.
    pub members: Vec<StringName>,
    node: InstanceId,
    /// Whether the holder is something that the node refers to, and can swap for another.
    is_indirect: bool,
}

impl Property {
    /// The error says which step of the path fails. May run a user's script.
    pub fn find(origin: &Gd<Node>, path: &NodePath) -> Result<Self, String> {
        let mut names: Vec<_> =
            (0..path.get_subname_count()).map(|i| path.get_subname(i)).collect();
        if names.is_empty() {
            return Err("names no property".into());
        }
        let node = match path.get_name_count() {
            0 => origin.clone(),
            _ => origin.get_node_or_null(path).ok_or("leads to no node")?,
        };
        let (mut holder, node) = (node.to_variant(), node.instance_id());
        let (mut value, mut start) = (holder.clone(), 0);
        for (index, name) in names.iter().enumerate() {
            if value.get_type() == VariantType::OBJECT {
                (holder, start) = (value.clone(), index);
            }
            value = get_named(&value, name)
                .or_else(|| is_listed(&value, name).then(Variant::nil))
                .ok_or_else(|| format!("leads to nothing that has \"{name}\""))?;
        }
        let members = names.split_off(start + 1);
        Ok(Self { holder, name: names.swap_remove(start), members, node, is_indirect: start > 0 })
    }

    /// `None` once the property is gone. May run a user's script.
    #[inline(always)]
    pub fn read(&self) -> Option<Variant> {
        if self.members.is_empty() {
            return get_named(&self.holder, &self.name);
        }
        self.read_member()
    }

    fn read_member(&self) -> Option<Variant> {
        let value = get_named(&self.holder, &self.name)?;
        self.members.iter().try_fold(value, |value, member| get_named(&value, member))
    }

    pub fn is_indirect(&self) -> bool {
        self.is_indirect
    }

    pub fn node(&self) -> InstanceId {
        self.node
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.holder.object_id() == other.holder.object_id()
    }
}

/// A shader's parameter cannot be read until it has been set, or the list has been asked for.
fn is_listed(holder: &Variant, name: &StringName) -> bool {
    let name = GString::from(name).to_variant();
    holder.try_to::<Gd<Object>>().is_ok_and(|object| {
        object.get_property_list().iter_shared().any(|entry| entry.get_or_nil("name") == name)
    })
}
