//! A throwaway project outside the checkout, set up the way a user's is.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use zip::ZipArchive;

use crate::{addon, files, package};

pub struct Scratch {
    /// Removes the project when dropped.
    _parent: TempDir,
    path: PathBuf,
}

impl Scratch {
    /// An empty project with the installed addon's zip unpacked into it and the plugin enabled.
    /// `parts` are the files and folders of our own project to copy into it.
    pub fn new(main_scene: &str, parts: &[&str]) -> Result<Self> {
        Self::from_zip(&package::of_installed()?, main_scene, parts)
    }

    pub fn from_zip(zip: &[u8], main_scene: &str, parts: &[&str]) -> Result<Self> {
        let (ours, parent) = (files::project(), tempfile::tempdir()?);
        ZipArchive::new(Cursor::new(zip))?.extract(parent.path())?;
        let path = parent.path().join(package::NAME);
        files::write(&path.join("project.godot"), settings(main_scene))?;
        addon::announce(&path)?;

        for file in files::list(&ours)? {
            if parts.iter().any(|part| Path::new(&file).starts_with(part)) {
                files::copy(&ours.join(&file), &path.join(&file))?;
            }
        }
        Ok(Self { _parent: parent, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends sections to `project.godot`. A later value of a setting replaces an earlier one.
    pub fn add_settings(&self, sections: &str) -> Result<()> {
        let path = self.path.join("project.godot");
        files::write(&path, format!("{}\n{sections}\n", files::read_text(&path)?))
    }

    /// Makes it the project of a user whose platform the zip has no library for.
    pub fn remove_libraries(&self) -> Result<()> {
        Ok(fs::remove_dir_all(self.path.join(addon::FOLDER).join("bin"))?)
    }
}

fn settings(main_scene: &str) -> String {
    format!(
        r#"config_version=5

[application]
config/name="Smooth scratch"
run/main_scene="{main_scene}"

[debug]
file_logging/enable_file_logging.pc=false

[editor_plugins]
enabled=PackedStringArray("res://addons/smooth/plugin.cfg")

[rendering]
renderer/rendering_method="gl_compatibility"
textures/vram_compression/import_etc2_astc=true
"#
    )
}
