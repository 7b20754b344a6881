//! The Godot editor: finding it, and preparing a project for it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::{addon, files, process};

pub struct Godot {
    program: PathBuf,
}

impl Godot {
    pub fn find() -> Result<Self> {
        let program = env::var_os("GODOT").map(PathBuf::from).or_else(|| process::which("godot"));
        Ok(Self { program: program.context("set $GODOT to a Godot 4 editor")? })
    }

    /// The engine, pointed at a project.
    pub fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").arg("--path").arg(project);
        command
    }

    /// Has the editor scan a project, without which a game knows no extension, named class or
    /// imported asset. Does nothing if the last scan still holds.
    pub fn import(&self, project: &Path) -> Result<()> {
        let stamp = project.join(".godot/xtask_import_stamp");
        let fingerprint = self.import_fingerprint(project)?;
        if fs::read_to_string(&stamp).is_ok_and(|old| old == fingerprint) {
            return Ok(());
        }
        // A headless editor that discovers an extension by itself crashes on exit
        // (godotengine/godot#111048).
        let extension = format!("res://{}/{}\n", addon::FOLDER, addon::MANIFEST);
        files::write(&project.join(".godot/extension_list.cfg"), extension)?;

        let mut command = self.command(project);
        command.args(["--headless", "--import"]);
        let mut log = String::new();
        let status = process::watch(command, Duration::from_secs(300), |line| {
            log.extend([line, "\n"]);
            false
        })?;
        ensure!(status.is_some_and(|it| it.success()), "Godot's import failed:\n{log}");
        files::write(&stamp, fingerprint)
    }

    /// Changes whenever something that the scan records does.
    fn import_fingerprint(&self, project: &Path) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        self.program.hash(&mut hasher);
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
