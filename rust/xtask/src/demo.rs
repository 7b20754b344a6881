//! `cargo xtask demo`: the gallery, or without a display the figures of its first demo.

use std::ffi::OsString;

use anyhow::Result;

use crate::addon::{self, Profile};
use crate::godot::Godot;
use crate::{display, files, process};

pub fn run(profile: Profile, user_args: &[OsString]) -> Result<()> {
    let godot = Godot::find()?;
    addon::install(profile)?;
    godot.import(&files::project())?;

    let mut command = godot.command(&files::project());
    if display::is_present() {
        command.arg("--");
    } else {
        println!("There is no display, so the first demo runs headless and reports.");
        command.args(["--headless", "--fixed-fps", "144", "res://demos/bodies/bodies.tscn"]);
        command.args(["--", "--report"]);
    }
    process::run(command.args(user_args))
}
