//! The project settings that smooth every node in the tree.

use std::cell::Cell;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use smooth_core::stages::PixelGrid;
use smooth_core::{Dim2, Dim3};

use super::heartbeat;
use super::world::lock;
use crate::engine::{self, defer, project, report, scene_tree};
use crate::sources::scene::key_of;

const ENABLED: &str = "smooth/whole_game/enabled";
const PIXEL_SNAP: &str = "smooth/whole_game/pixel_snap";
const GRIDS: [Option<PixelGrid>; 3] = [None, Some(PixelGrid::World), Some(PixelGrid::Screen)];

thread_local! {
    static CONNECTION: Cell<Option<Callable>> = const { Cell::new(None) };
}

/// Makes the settings known and, in a game, follows them from now on.
pub fn install() {
    project::register(ENABLED, &false.to_variant(), None);
    project::register(PIXEL_SNAP, &0.to_variant(), Some((PropertyHint::ENUM, "Off,World,Screen")));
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
    let Some(is_on) =
        read(ENABLED, |it| it.try_to().ok(), "is neither true nor false. Set it to one of those")
    else {
        return;
    };
    let grid = |it: &Variant| GRIDS.get(usize::from(it.try_to::<u8>().ok()?)).copied();
    let Some(snap) =
        read(PIXEL_SNAP, grid, "is no grid. Use 0 for Off, 1 for World or 2 for Screen")
    else {
        return;
    };
    let root = key_of(root.instance_id());
    lock::<Dim2>().nodes().set_whole_game(root, is_on, snap);
    lock::<Dim3>().nodes().set_whole_game(root, is_on, None);
    if is_on {
        heartbeat::start();
        heartbeat::note_newcomer();
    }
}

/// `None`, with an error, if the setting's value is refused.
fn read<T: Default>(path: &str, check: impl Fn(&Variant) -> Option<T>, problem: &str) -> Option<T> {
    let project = ProjectSettings::singleton();
    // Setting it to null erases it.
    if !project.has_setting(path) {
        return Some(T::default());
    }
    let value = project.get_setting_with_override(path);
    check(&value).or_else(|| {
        report::error("Project settings", path, format!("\"{value}\" {problem}."));
        None
    })
}
