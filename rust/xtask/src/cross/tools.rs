//! The compilers and linkers for other platforms, at the versions in `tools.yml`.
//!
//! They lie in xtask's cache, and so does all that they cache themselves. The Rust among them is
//! used in place of the user's, which needs no added target and no nightly.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cache, files, process};

const RECIPE: &str = include_str!("tools.yml");

pub struct Tools {
    folder: PathBuf,
    search_path: OsString,
}

impl Tools {
    pub fn fetch() -> Result<Self> {
        ensure!(
            cfg!(all(target_os = "linux", target_arch = "x86_64")),
            "the tools for other platforms need Linux on x86_64"
        );
        let folder = cache::folder()?.join("cross-tools");
        cache::fill_once(&folder, RECIPE, || {
            let micromamba = process::which("micromamba").context(
                "micromamba, which fetches the tools for other platforms, is not in PATH; \
                 it is one file, from mamba.readthedocs.io",
            )?;
            eprintln!("Fetching the tools for other platforms into {}", folder.display());
            files::write(&folder.join("tools.yml"), RECIPE)?;
            let downloads = tempfile::tempdir_in(&folder)?;
            let mut command = Command::new(micromamba);
            command.args(["create", "--yes", "--quiet", "--file", "tools.yml", "--prefix"]);
            command.arg(folder.join("env")).current_dir(&folder);
            process::run(command.env("MAMBA_ROOT_PREFIX", downloads.path()))
        })?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [folder.join("env/bin")].into_iter().chain(env::split_paths(&inherited));
        Ok(Self { search_path: env::join_paths(folders)?, folder })
    }

    /// A file or folder that came with the tools.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join("env").join(path)
    }

    /// One of the tools, set up to find the others. `words` are its name and first arguments.
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split_whitespace();
        let bin = self.path("bin");
        let mut command = Command::new(bin.join(words.next().unwrap_or_default()));
        command.args(words).env("PATH", &self.search_path);
        command.env("CARGO", bin.join("cargo")).env("RUSTC", bin.join("rustc"));
        command.env("CARGO_ZIGBUILD_CACHE_DIR", self.folder.join("zigbuild"));
        command.env("ZIG_GLOBAL_CACHE_DIR", self.folder.join("zig"));
        command
    }
}
