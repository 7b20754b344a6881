//! What the editor shows: configuration warnings, and only the properties that have an effect.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use smooth_core::Affine;
use smooth_core::follow::DampingMode;

use super::This;
use super::notifications::Notice;
use crate::engine::{find, parent_of, walk};
use crate::runtime::driver::{self, Driven, Key, Link};

/// The settings that decide which properties are shown.
pub type Layout = (bool, DampingMode);

pub fn layout<D: Driven>(key: Key) -> Layout {
    let settings = driver::settings::<D>(key);
    (settings.manual, settings.damping.mode)
}

pub fn validate_property<D: Driven>(key: Key, property: &mut PropertyInfo) {
    let unwanted = match property.property_name.to_string().as_str() {
        // Ours, not the user's: a duplicate or a packed scene must not keep it.
        "top_level" if driver::is_lifted::<D>(key) => PropertyUsageFlags::STORAGE,
        "fraction" if !layout::<D>(key).0 => PropertyUsageFlags::EDITOR,
        "damping_ratio" if layout::<D>(key).1 != DampingMode::Spring => PropertyUsageFlags::EDITOR,
        "position_smooth_time"
        | "rotation_smooth_time"
        | "max_speed"
        | "max_distance"
        | "dead_zone"
            if layout::<D>(key).1 == DampingMode::None =>
        {
            PropertyUsageFlags::EDITOR
        }
        _ => return,
    };
    property.usage = PropertyUsageFlags::from_ord(property.usage.ord() & !unwanted.ord());
}

pub fn warnings<D: Driven>(node: &Gd<D::Node>, key: Key) -> PackedStringArray {
    let (suffix, settings) = (D::SUFFIX, driver::settings::<D>(key));
    let mut warnings = Vec::new();
    let target = driver::named::<D>(key, Link::Target).map_or_else(|| parent_of::<D>(node), find);
    let is_beneath = |target: &Gd<D::Node>| {
        node.upcast_ref::<Node>().is_ancestor_of(&target.clone().upcast::<Node>())
    };
    if !settings.manual && target.as_ref().is_none_or(is_beneath) {
        warnings.push(format!(
            "There is nothing to follow. Make this node a child of a body or another Node{suffix}, or set Target."
        ));
    }
    if node.upcast_ref::<Node>().get_child_count() == 0 {
        warnings.push(
            "Only what is beneath this node is smoothed. Move the body's visuals or camera here."
                .into(),
        );
    }
    if let Some(collider) = collider_beneath::<D>(node) {
        warnings.push(format!(
            "\"{}\" takes part in physics, and beneath this node it trails the body or loses it. \
             Move it directly under the body.",
            collider.get_name()
        ));
    }
    if target.is_some()
        && !settings.manual
        && D::local(node).separation(&D::Affine::IDENTITY) > 1e-8
    {
        warnings.push(
            "This node's own transform is overwritten when the game runs. Reset it, and move the \
             children or set Offset instead."
                .into(),
        );
    }
    warnings.iter().map(GString::from).collect()
}

fn collider_beneath<D: Driven>(node: &Gd<D::Node>) -> Option<Gd<Node>> {
    let class = |name: &str| format!("{name}{}", D::SUFFIX);
    let mut found = None;
    walk(node.clone().upcast(), |node| {
        if ["PhysicsBody", "CollisionShape", "CollisionPolygon"]
            .iter()
            .any(|name| node.is_class(&class(name)))
        {
            found = Some(node.clone());
        }
        // An area may well belong to the picture, and so may a ragdoll's bones.
        found.is_none() && !node.is_class(&class("Area")) && !node.is_class(&class("Skeleton"))
    });
    found
}

impl<D: Driven> This<D> {
    pub(super) fn notice_in_editor(&self, notice: Notice) {
        match notice {
            Notice::Entered => {
                _ = self.as_node().call("set_notify_local_transform", &[true.to_variant()])
            }
            Notice::Moved | Notice::ChildrenChanged => self.refresh_warnings(),
            _ => {}
        }
    }

    pub(super) fn refresh_warnings(&self) {
        if godot::init::is_editor_hint() {
            self.as_node().update_configuration_warnings();
        }
    }

    pub(super) fn refresh_inspector(&self, before: Layout) {
        if godot::init::is_editor_hint() && layout::<D>(self.key) != before {
            self.as_node().notify_property_list_changed();
            self.refresh_warnings();
        }
    }
}
