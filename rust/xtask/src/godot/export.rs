//! Exports a project as a release game for this machine, or for one that is emulated.

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Godot, official};
use crate::{debian, files};

/// A release export template.
pub struct Template {
    pub path: PathBuf,
    /// As Rust names it, or else `web-threads` or `web-nothreads`.
    pub os: &'static str,
    /// As Godot names it.
    pub architecture: &'static str,
}

/// An exported game, in a temporary folder of its own.
pub struct Game {
    folder: TempDir,
    program: PathBuf,
}

impl Game {
    /// Release templates take no project and no scene: choose what runs by user arguments.
    pub fn command(&self) -> Command {
        self.prepare(Command::new(&self.program))
    }

    /// The same through an emulator, which takes the program as its next argument.
    pub fn command_in(&self, emulator: &Command) -> Command {
        let mut command = Command::new(emulator.get_program());
        command.args(emulator.get_args()).arg(&self.program);
        command.envs(emulator.get_envs().filter_map(|(name, value)| Some((name, value?))));
        self.prepare(command)
    }

    fn prepare(&self, mut command: Command) -> Command {
        command.envs(super::ENVIRONMENT).current_dir(self.folder.path());
        command
    }
}

impl Godot {
    /// Replaces the project's export presets, so give it a [`crate::scratch::Scratch`].
    pub fn export(&self, project: &Path) -> Result<Game> {
        self.export_with(project, &self.template()?)
    }

    /// The template for this machine.
    pub fn template(&self) -> Result<Template> {
        let path = self.release_template().context(
            "found no release export template; install Godot's, or set $GODOT_TEMPLATE to one",
        )?;
        Ok(Template { path, os: consts::OS, architecture: files::architecture() })
    }

    pub fn export_with(&self, project: &Path, template: &Template) -> Result<Game> {
        let (platform, file) = match template.os {
            "windows" => ("Windows Desktop", "game.exe"),
            "macos" => ("macOS", "game.app"),
            "web-threads" | "web-nothreads" => ("Web", "game.html"),
            _ => ("Linux", "game"),
        };
        files::write(&project.join("export_presets.cfg"), preset(platform, template))?;

        let folder = tempfile::tempdir()?;
        let mut program = folder.path().join(file);
        let log =
            self.run_editor(project, &["--export-release", "game", &program.to_string_lossy()])?;
        let is_clean = !log.contains("ERROR:") && !log.contains("WARNING:");
        ensure!(is_clean && program.exists(), "the export did not go well:\n{log}");
        if template.os == "macos" {
            program.push("Contents/MacOS");
            program.push(files::list(&program)?.first().context("the app holds no program")?);
        }
        Ok(Game { folder, program })
    }

    fn release_template(&self) -> Result<PathBuf> {
        if let Some(path) = env::var_os("GODOT_TEMPLATE").filter(|path| !path.is_empty()) {
            return Ok(std::path::absolute(path)?);
        }
        let name = match consts::OS {
            "windows" => format!("windows_release_{}.exe", files::architecture()),
            "macos" => "macos.zip".to_owned(),
            _ => format!("linux_release.{}", files::architecture()),
        };
        let (number, status) = split_version(&self.version);
        let packaged = self.program.canonicalize()?.with_file_name(debian::TEMPLATE);
        let installed =
            installed_templates().map(|it| it.join(format!("{number}.{status}/{name}")));
        match [Some(packaged), installed].into_iter().flatten().find(|path| path.is_file()) {
            Some(template) => Ok(template),
            None if self.version.contains("debian") => Ok(debian::godot()?.join(debian::TEMPLATE)),
            None => official::fetch_template(&format!("{number}-{status}"), &name),
        }
    }
}

/// Where the editor's own template manager puts them.
fn installed_templates() -> Option<PathBuf> {
    let data = match consts::OS {
        "windows" => PathBuf::from(env::var_os("APPDATA")?).join("Godot"),
        "macos" => env::home_dir()?.join("Library/Application Support/Godot"),
        _ => env::home_dir()?.join(".local/share/godot"),
    };
    Some(data.join("export_templates"))
}

/// `4.6.3.stable.official` gives `4.6.3` and `stable`.
fn split_version(version: &str) -> (&str, &str) {
    let (number, rest) = version.split_at(version.find(char::is_alphabetic).unwrap_or(0));
    (number.trim_end_matches('.'), rest.split('.').next().unwrap_or_default())
}

fn preset(platform: &str, template: &Template) -> String {
    let architecture = if platform == "macOS" { "universal" } else { template.architecture };
    let has_threads = template.os == "web-threads";
    let template = template.path.to_string_lossy().replace('\\', "/");
    format!(
        r#"[preset.0]
name="game"
platform="{platform}"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""

[preset.0.options]
custom_template/release="{template}"
binary_format/architecture="{architecture}"
application/bundle_identifier="org.example.game"
application/modify_resources=false
variant/extensions_support=true
variant/thread_support={has_threads}
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_split_into_number_and_status() {
        assert_eq!(split_version("4.6.3.stable.official.1a"), ("4.6.3", "stable"));
        assert_eq!(split_version("4.7.beta2.mono.official.1a"), ("4.7", "beta2"));
    }
}
