//! Whole-frame times in the release export template.

use std::ffi::OsString;

use anyhow::Result;

use crate::addon::{self, Profile};
use crate::display::Screen;
use crate::godot::Godot;
use crate::process;
use crate::scratch::Scratch;

pub fn run(profile: Profile, user_args: &[OsString]) -> Result<()> {
    addon::install(profile)?;
    let scratch = Scratch::new("res://bench/bench.tscn", &["bench"])?;
    scratch.add_settings(
        "[application]\nrun/flush_stdout_on_print=true\n[physics]\ncommon/physics_jitter_fix=0.0",
    )?;
    let game = Godot::find()?.export(scratch.path())?;

    let mut headless = game.command();
    headless.arg("--headless");
    // The engine blends 2D in its renderer, so only a rendered run charges it for that.
    let (mut rendered, screen) = (game.command(), Screen::open()?);
    screen.attach(rendered.args(["--resolution", "256x256"]));
    for mut command in [headless, rendered] {
        process::run(command.args(["--no-header", "--fixed-fps", "144", "--"]).args(user_args))?;
    }
    Ok(())
}
