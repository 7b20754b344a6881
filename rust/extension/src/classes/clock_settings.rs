//! The project settings that shared clocks are set up from.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use smooth_core::net::Limits;

use crate::engine::{project, report};

/// A `SmoothClock` property with its default and its range.
fn settings() -> [(&'static str, Variant, &'static str); 3] {
    let Limits { min_buffered, min_delay, max_delay } = Limits::default();
    [
        ("min_buffered", min_buffered.to_variant(), "0,8,1,or_greater"),
        ("min_delay", min_delay.to_variant(), "0,1,0.001,or_greater,suffix:s"),
        ("max_delay", max_delay.to_variant(), "0,2,0.001,or_greater,suffix:s"),
    ]
}

fn path(property: &str) -> String {
    format!("smooth/network/{property}")
}

pub fn register() {
    for (property, default, range) in settings() {
        project::register(&path(property), &default, Some((PropertyHint::RANGE, range)));
    }
}

/// Sets a new SmoothClock up as the project settings describe it.
pub fn configure(mut clock: Gd<Object>) {
    let project = ProjectSettings::singleton();
    for (property, ..) in
        settings().into_iter().filter(|(name, ..)| project.has_setting(&path(name)))
    {
        let value = project.get_setting_with_override(&path(property));
        if matches!(value.get_type(), VariantType::INT | VariantType::FLOAT) {
            clock.set(property, &value);
        } else {
            let problem =
                format!("\"{value}\" is not a number. Correct it in the project settings.");
            report::error("SmoothClock", &path(property), problem);
        }
    }
}
