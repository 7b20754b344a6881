//! The project setting that smooths every node in the tree.

use std::cell::Cell;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

use super::heartbeat;
use super::world::lock;
use crate::engine::{self, defer, project, report, scene_tree};
use crate::sources::scene::key_of;

const ENABLED: &str = "smooth/whole_game/enabled";

thread_local! {
    static CONNECTION: Cell<Option<Callable>> = const { Cell::new(None) };
}

/// Makes the setting known and, in a game, follows it from now on.
pub fn install() {
    project::register(ENABLED, &false.to_variant(), None);
    if !godot::init::is_editor_hint() {
        let connection = engine::callable("smooth_settings", |_| follow());
        ProjectSettings::singleton().connect("settings_changed", &connection);
        CONNECTION.set(Some(connection));
        // There is no scene tree yet.
        defer(follow);
    }
}

pub fn shut_down() {
    if let Some(connection) = CONNECTION.take() {
        ProjectSettings::singleton().disconnect("settings_changed", &connection);
    }
}

fn follow() {
    let root = scene_tree().and_then(|tree| tree.get_root());
    let Some(root) = root.filter(|root| root.is_inside_tree()) else { return };
    let project = ProjectSettings::singleton();
    // Setting it to null erases it.
    let value = project.has_setting(ENABLED).then(|| project.get_setting_with_override(ENABLED));
    let Ok(is_on) = value.as_ref().map_or(Ok(false), Variant::try_to::<bool>) else {
        let problem = format!(
            "\"{}\" is neither true nor false. Set it to one of those.",
            value.unwrap_or_default()
        );
        return report::error("Project settings", ENABLED, problem);
    };
    let root = key_of(root.instance_id());
    lock::<Dim2>().nodes().set_whole_game(root, is_on);
    lock::<Dim3>().nodes().set_whole_game(root, is_on);
    if is_on {
        heartbeat::start();
        heartbeat::note_newcomer();
    }
}
