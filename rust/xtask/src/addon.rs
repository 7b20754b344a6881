//! Builds the library and completes the addon in the project.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Result;

use crate::{files, process};

/// Where the addon lies in any project.
pub const FOLDER: &str = "addons/smooth";
pub const MANIFEST: &str = "addon.gdextension";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Debug,
    Release,
}

/// Returns the addon's folder.
pub fn install(profile: Profile) -> Result<PathBuf> {
    let (flag, folder) = match profile {
        Profile::Debug => (None, "debug"),
        Profile::Release => (Some("--release"), "release"),
    };
    process::run(process::cargo().args(["build", "--package", "smooth"]).args(flag))?;

    let library = format!("{DLL_PREFIX}smooth{DLL_SUFFIX}");
    let platform = match OS {
        "macos" => OS.to_owned(),
        _ => format!("{OS}-{}", ARCH.replace("aarch64", "arm64")),
    };
    let addon = files::project().join(FOLDER);
    files::copy(
        &files::target()?.join(folder).join(&library),
        &addon.join("bin").join(platform).join(&library),
    )?;
    files::copy(&files::root().join(MANIFEST), &addon.join(MANIFEST))?;
    Ok(addon)
}
