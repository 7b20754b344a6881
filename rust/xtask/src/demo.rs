//! `cargo xtask demo`: the gallery, or without a display the figures of its first demo.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::addon::{self, Profile};
use crate::godot::Godot;
use crate::{display, files, process};

pub fn run(profile: Profile, user_args: &[OsString]) -> Result<()> {
    let godot = Godot::find()?;
    addon::install(profile)?;
    godot.import(&files::project())?;

    let mut command = godot.command(&files::project());
    if display::is_present() {
        return process::run(command.arg("--").args(user_args));
    }
    println!("There is no display, so the first demo runs headless and reports.");
    command.args(["--headless", "--fixed-fps", "144", "res://demos/bodies/bodies.tscn"]);
    command.args(["--", "--report"]).args(user_args);
    // A scene whose script is broken never quits, and here nobody can close its window.
    let status = process::watch(command, Duration::from_secs(120), |line| {
        println!("{line}");
        false
    })?;
    ensure!(status.is_some_and(|status| status.success()), "the demo did not finish");
    Ok(())
}
