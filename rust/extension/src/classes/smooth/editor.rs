//! The inspector shows only the properties that have an effect, and keeps its warnings up to date.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use smooth_core::stages::DampingMode;

use super::This;
use super::notifications::Notice;
use crate::runtime::world::{Driven, lock};

/// The settings that decide which properties and warnings are shown.
#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    manual: bool,
    in_place: bool,
    pixel_snap: bool,
    damping: DampingMode,
}

impl<D: Driven> This<D> {
    pub(super) fn layout(&self) -> Layout {
        let settings = self.settings();
        Layout {
            manual: settings.manual,
            in_place: settings.in_place,
            pixel_snap: settings.pixel_snap,
            damping: settings.damping.mode,
        }
    }

    pub(super) fn validate_property(&self, property: &mut PropertyInfo) {
        let unwanted = match property.property_name.to_string().as_str() {
            // Ours, not the user's: a duplicate or a packed scene must not keep it.
            "top_level" if lock::<D>().nodes().is_lifted(self.key()) => PropertyUsageFlags::STORAGE,
            "fraction" if !self.layout().manual => PropertyUsageFlags::EDITOR,
            "live_moves" | "newest_step" if self.layout().manual => PropertyUsageFlags::EDITOR,
            "pixel_grid" if !self.layout().pixel_snap => PropertyUsageFlags::EDITOR,
            "damping_ratio" if self.layout().damping != DampingMode::Spring => {
                PropertyUsageFlags::EDITOR
            }
            "position_smooth_time"
            | "rotation_smooth_time"
            | "max_speed"
            | "max_distance"
            | "dead_zone"
                if self.layout().damping == DampingMode::None =>
            {
                PropertyUsageFlags::EDITOR
            }
            _ => return,
        };
        property.usage = PropertyUsageFlags::from_ord(property.usage.ord() & !unwanted.ord());
    }

    pub(super) fn notice_in_editor(&self, mut node: Gd<Node>, notice: Notice) {
        match notice {
            Notice::Entered => _ = node.call("set_notify_local_transform", &[true.to_variant()]),
            Notice::Edited | Notice::ChildrenChanged => self.refresh_warnings(),
            _ => {}
        }
    }

    pub(super) fn refresh_warnings(&self) {
        if godot::init::is_editor_hint() {
            self.node().iter_mut().for_each(|node| node.update_configuration_warnings());
        }
    }

    pub(super) fn refresh_inspector(&self, before: Layout) {
        if self.layout() != before {
            self.node().iter_mut().for_each(|node| node.notify_property_list_changed());
            self.refresh_warnings();
        }
    }
}
