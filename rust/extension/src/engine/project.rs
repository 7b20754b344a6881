//! Our project settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;

/// Makes a setting known. One that is at its default is not saved with the project.
pub fn register(path: &str, default: &Variant, hint: Option<(PropertyHint, &str)>) {
    let mut project = ProjectSettings::singleton();
    if !project.has_setting(path) {
        project.set_setting(path, default);
    }
    project.set_initial_value(path, default);
    project.set_as_basic(path, true);
    let mut info = VarDictionary::new();
    info.set("name", path);
    info.set("type", default.get_type().ord());
    if let Some((hint, text)) = hint {
        info.set("hint", hint.ord());
        info.set("hint_string", text);
    }
    project.add_property_info(&info);
}
