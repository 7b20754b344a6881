//! The Godot editor: finding or fetching it, and running it on a project.

mod export;
mod official;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub use self::export::Template;
use crate::{debian, files, process};

/// The manifest's `compatibility_minimum`.
const OLDEST_MINOR_VERSION: u32 = 3;

const ENVIRONMENT: [(&str, &str); 2] = [
    // Containers run everything as root, and a warning would fail the tests.
    ("GODOT_SILENCE_ROOT_WARNING", "1"),
    // The Mesa fetched from Debian and the system's older one would share a cache file, which
    // each resizes while the other has it mapped: a bus error.
    ("MESA_SHADER_CACHE_DISABLE", "true"),
];

pub struct Godot {
    program: PathBuf,
    /// As `--version` prints it: `4.6.3.stable.official.0123abcde`.
    version: String,
}

impl Godot {
    /// Looks at `$GODOT`, then in `PATH`, and failing both fetches an editor into the cache.
    pub fn find() -> Result<Self> {
        if let Some(name) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
            let program = name.to_str().and_then(process::which).unwrap_or_else(|| name.into());
            return Self::at(&program).context("$GODOT must name a Godot editor, 4.3 or a later 4");
        }
        let on_path = ["godot4", "godot"].into_iter().filter_map(process::which);
        if let Some(godot) = on_path.flat_map(|program| Self::at(&program)).next() {
            return Ok(godot);
        }
        let program = if debian::is_host() && official::mirror().is_none() {
            debian::godot().map(|folder| folder.join(debian::EDITOR))
        } else {
            official::fetch_editor()
        };
        program.and_then(|program| Self::at(&program)).context(
            "found no Godot 4 and could not fetch one; install it from godotengine.org \
             and set $GODOT to its path",
        )
    }

    fn at(program: &Path) -> Result<Self> {
        let program = path::absolute(program)?;
        let output = process::output(Command::new(&program).args(["--headless", "--version"]))?;
        let version = output.lines().last().unwrap_or_default().trim().to_owned();
        ensure!(is_supported(&version), "{} is version `{version}`", program.display());
        Ok(Self { program, version })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// The engine, pointed at a project.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.envs(ENVIRONMENT).arg("--path").arg(project);
        command.envs(debian::vulkan_driver(&self.program).map(|it| ("VK_ICD_FILENAMES", it)));
        command
    }

    /// The editor without a window, and with settings of its own: the user's are neither obeyed
    /// nor changed.
    pub fn editor(&self, project: &Path) -> Result<Command> {
        let home = files::target()?.join("godot-home");
        fs::create_dir_all(&home)?;
        let mut command = self.command(project);
        command.args(["--headless", "--editor"]);
        let homes = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "HOME"];
        command.envs(homes.map(|name| (name, &home)));
        Ok(command)
    }

    /// Has the editor scan a project, without which a game knows no named class and no imported
    /// asset. Does nothing if the last scan still holds.
    pub fn import(&self, project: &Path) -> Result<()> {
        let stamp = project.join(".godot/xtask_import_stamp");
        let fingerprint = self.import_fingerprint(project)?;
        if !fs::read_to_string(&stamp).is_ok_and(|old| old == fingerprint) {
            self.run_editor(project, &["--import"])?;
        }
        files::write(&stamp, fingerprint)
    }

    /// Gives the editor a job from the command line, and returns its log.
    fn run_editor(&self, project: &Path, arguments: &[&str]) -> Result<String> {
        let mut command = self.editor(project)?;
        command.args(arguments);
        let mut log = String::new();
        let status = process::watch(command, Duration::from_secs(300), |line| {
            log.extend([line, "\n"]);
            false
        })?;
        ensure!(status.is_some_and(|it| it.success()), "`godot {}` failed:\n{log}", arguments[0]);
        Ok(log)
    }

    /// Changes whenever something that the scan records does.
    fn import_fingerprint(&self, project: &Path) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        self.version.hash(&mut hasher);
        for file in files::list(project)? {
            let path = project.join(&file);
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("gd") => {
                    let source = files::read_text(&path)?;
                    if source.contains("class_name ") {
                        let declares =
                            |line: &&str| line.contains("class_name ") || line.contains("extends ");
                        (file, source.lines().filter(declares).collect::<String>())
                            .hash(&mut hasher);
                    }
                }
                Some("uid" | "import" | "tscn" | "tres" | "md" | "so" | "dll" | "dylib") => {}
                _ => (file, files::read(&path)?).hash(&mut hasher),
            }
        }
        Ok(hasher.finish().to_string())
    }
}

fn is_supported(version: &str) -> bool {
    let mut numbers = version.split('.').map_while(|part| part.parse::<u32>().ok());
    numbers.next() == Some(4) && numbers.next() >= Some(OLDEST_MINOR_VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_godot_4_from_the_minimum_on_is_taken() {
        for version in ["4.3.stable.official.1", "4.6.3.stable.debian4.6.3+ds-2", "4.10.dev2"] {
            assert!(is_supported(version), "{version}");
        }
        for version in ["3.6.stable", "4.2.2.stable", "5.4.stable", "4", "", "usage: godot"] {
            assert!(!is_supported(version), "{version}");
        }
    }
}
