//! A screen to render on.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{self, Running};

/// Whether a window opened now would be seen.
pub fn is_present() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// A private X server where there is one, so that tests open no windows; else the user's screen.
pub struct Screen(Option<(Running, String)>);

impl Screen {
    pub fn open() -> Result<Self> {
        let Some(xvfb) = process::which("Xvfb").filter(|_| cfg!(target_os = "linux")) else {
            ensure!(is_present(), "rendered tests need a display: install Xvfb (package xvfb)");
            return Ok(Self(None));
        };
        let mut server = Running::start(
            Command::new(xvfb)
                .args(["-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp"])
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        )?;
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().context("no pipe")?).read_line(&mut number)?;
        ensure!(!number.is_empty(), "Xvfb did not start");
        Ok(Self(Some((server, format!(":{}", number.trim())))))
    }

    /// Makes a Godot command draw here.
    pub fn attach(&self, godot: &mut Command) {
        godot.args(["--audio-driver", "Dummy", "--disable-vsync"]);
        if let Some((_, name)) = &self.0 {
            godot.env("DISPLAY", name).args(["--display-driver", "x11"]);
        }
    }
}
