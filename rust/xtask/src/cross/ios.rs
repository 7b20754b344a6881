//! Cuts Rust's static library down to what a game's Xcode project needs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use super::inspect::ENTRY;
use super::tools::Tools;
use crate::{files, process};

/// The oldest iOS that Godot 4.3 runs on.
pub const VERSION: &str = "12.0";

/// Apple's linker finds this only if it is global. It is made weak, as all Rust libraries have it.
const PERSONALITY: &str = "_rust_eh_personality";

/// Returns an archive of our one object, with its names made local, so that none clashes with
/// another library's. The other objects are compiler routines, which iOS has too.
pub fn trim(tools: &Tools, archive: &Path) -> Result<PathBuf> {
    let members = process::output(tools.command("llvm-ar t").arg(archive))?;
    let ours: Vec<_> = members.lines().filter(|name| name.starts_with("smooth")).collect();
    let [object] = ours[..] else { bail!("Rust left {} objects of ours, not one", ours.len()) };

    let folder = tempfile::tempdir()?;
    let run = |command: &mut Command| process::run(command.current_dir(&folder));
    run(tools.command("llvm-ar x").arg(archive).arg(object))?;
    let strip = format!(
        "llvm-objcopy --strip-debug --keep-global-symbol=_{ENTRY} \
         --keep-global-symbol={PERSONALITY} --weaken-symbol={PERSONALITY}"
    );
    run(tools.command(&strip).args([object, "smooth.o"]))?;
    run(&mut tools.command("llvm-ar rcs --format=darwin trimmed.a smooth.o"))?;
    let trimmed = archive.with_file_name("trimmed.a");
    files::copy(&folder.path().join("trimmed.a"), &trimmed)?;
    Ok(trimmed)
}
