//! Makes a template that seems to lack classes, by renaming them in a copy of its program.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use memchr::memmem;

/// Returns the copy, which is made in `folder`.
pub fn without(classes: &[&str], template: &Path, folder: &Path) -> Result<PathBuf> {
    let mut program = fs::read(template)?;
    for class in classes {
        let places: Vec<_> = memmem::find_iter(&program, &format!("{class}\0")).collect();
        ensure!(!places.is_empty(), "{} has no class {class} to rename", template.display());
        places.into_iter().for_each(|start| program[start + class.len() - 1] = b'_');
    }
    let copy = folder.join(template.file_name().context("the template is no file")?);
    fs::write(&copy, program)?;
    Ok(copy)
}
