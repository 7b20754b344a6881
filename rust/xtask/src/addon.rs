//! Builds the library, and puts the addon together.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{files, process};

/// Where the addon lies in any project.
pub const FOLDER: &str = "addons/smooth";
const MANIFEST: &str = "addon.gdextension";

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
    /// Builds nothing, and takes the library that lies in the addon.
    Prebuilt,
}

/// Files by their path inside the addon's folder.
pub type Contents = BTreeMap<String, Vec<u8>>;

/// Builds the library, completes the addon in our own project, and returns its folder.
pub fn install(profile: Profile) -> Result<PathBuf> {
    let library = format!("{DLL_PREFIX}smooth{DLL_SUFFIX}");
    let platform = match OS {
        "macos" => OS.to_owned(),
        _ => format!("{OS}-{}", files::architecture()),
    };
    let place = format!("bin/{platform}/{library}");
    let is_offered = full_manifest()?.lines().any(|line| library_in(line) == Some(&place));
    ensure!(is_offered, "{MANIFEST} has no line for \"{place}\"; add one under [libraries]");

    let project = files::project();
    let installed = project.join(FOLDER).join(place);
    let (flag, output) = match profile {
        Profile::Debug => (None, "debug"),
        Profile::Release => (Some("--release"), "release"),
        Profile::Prebuilt => {
            ensure!(installed.is_file(), "--no-build needs {}", installed.display());
            return register(&project);
        }
    };
    process::run(process::cargo().args(["build", "--package", "smooth"]).args(flag))?;
    files::copy(&files::target()?.join(output).join(library), &installed)?;
    register(&project)
}

/// Builds the addon and copies it, as it is shipped, into another project.
pub fn install_into(project: &Path, profile: Profile) -> Result<PathBuf> {
    ensure!(
        project.join("project.godot").is_file(),
        "{} holds no project.godot; give --into the top folder of a Godot project",
        project.display()
    );
    let ours = install(profile)?;
    if project.canonicalize()? == files::project().canonicalize()? {
        return Ok(ours);
    }
    for (path, bytes) in contents(&ours.join("bin"))? {
        files::write(&project.join(FOLDER).join(path), bytes)?;
    }
    // Libraries for other platforms that the project has already stay listed.
    register(project)
}

/// Writes the manifest for the libraries that a project's addon has, and makes it known.
fn register(project: &Path) -> Result<PathBuf> {
    let addon = project.join(FOLDER);
    let manifest = keep_libraries(&full_manifest()?, |library| addon.join(library).is_file());
    files::write(&addon.join(MANIFEST), manifest)?;
    announce(project)?;
    Ok(addon)
}

/// Enters the addon in the project's list of extensions, as the editor's scan would. A headless
/// editor that has to discover it crashes on exit (godotengine/godot#111048).
pub fn announce(project: &Path) -> Result<()> {
    let path = project.join(".godot/extension_list.cfg");
    let ours = format!("res://{FOLDER}/{MANIFEST}");
    let list = fs::read_to_string(&path).unwrap_or_default();
    let entries = list.lines().filter(|entry| *entry != ours).chain([ours.as_str()]);
    files::write(&path, entries.flat_map(|entry| [entry, "\n"]).collect::<String>())
}

/// The addon as it is shipped, with the libraries under `bin`, a folder for each platform.
pub fn contents(bin: &Path) -> Result<Contents> {
    let (root, source) = (files::root(), files::project().join(FOLDER));
    let mut contents = Contents::new();
    for path in files::list(&source)? {
        if !path.starts_with("bin/") && !path.ends_with(".uid") {
            contents.insert(path.clone(), files::read(&source.join(path))?);
        }
    }
    let manual = files::list(&root.join("docs"))?.into_iter().map(|page| format!("docs/{page}"));
    for path in manual.chain(["CHANGELOG.md", "LICENSE", "THIRD-PARTY.md"].map(String::from)) {
        contents.insert(path.clone(), files::read(&root.join(path))?);
    }
    // Keeps the manual's pictures out of the user's imports and exports.
    contents.insert("docs/.gdignore".to_owned(), Vec::new());

    let manifest = full_manifest()?;
    let libraries = files::list(bin)?;
    ensure!(!libraries.is_empty(), "{} holds no library", bin.display());
    for library in libraries {
        let path = format!("bin/{library}");
        let is_listed = manifest.lines().any(|line| library_in(line) == Some(&path));
        ensure!(is_listed, "{} is no library of {MANIFEST}", bin.join(&library).display());
        contents.insert(path, files::read(&bin.join(library))?);
    }
    let manifest = keep_libraries(&manifest, |library| contents.contains_key(library));
    contents.insert(MANIFEST.to_owned(), manifest.into_bytes());
    Ok(contents)
}

fn full_manifest() -> Result<String> {
    files::read_text(&files::root().join(MANIFEST))
}

/// The library that a line of the manifest names, if any.
fn library_in(line: &str) -> Option<&str> {
    line.split('"').nth(1).filter(|path| path.starts_with("bin/"))
}

fn keep_libraries(manifest: &str, is_present: impl Fn(&str) -> bool) -> String {
    let lines = manifest.lines().filter(|line| library_in(line).is_none_or(&is_present));
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents_with(libraries: &[&str]) -> Result<Contents> {
        let bin = tempfile::tempdir()?;
        libraries.iter().try_for_each(|library| files::write(&bin.path().join(library), "code"))?;
        contents(bin.path())
    }

    #[test]
    fn the_shipped_manifest_names_exactly_what_is_shipped() {
        let contents = contents_with(&["macos/libsmooth.dylib", "windows-x86_64/smooth.dll"]);
        let contents = contents.unwrap();
        let manifest = str::from_utf8(&contents[MANIFEST]).unwrap();
        let libraries: Vec<_> = manifest.lines().filter_map(library_in).collect();
        assert_eq!(libraries, ["bin/windows-x86_64/smooth.dll", "bin/macos/libsmooth.dylib"]);
        assert_eq!(contents.keys().filter(|path| path.starts_with("bin/")).count(), 2);
        for path in manifest.split('"').filter(|text| text.contains('/')) {
            assert!(contents.contains_key(path), "{path}");
        }
    }

    #[test]
    fn no_library_or_a_stray_file_is_refused() {
        assert!(contents_with(&[]).unwrap_err().to_string().contains("holds no library"));
        let stray = contents_with(&["macos/libsmooth.dylib", "libsmooth.so"]);
        assert!(stray.unwrap_err().to_string().contains("is no library of"));
    }

    #[test]
    fn other_extensions_stay_in_the_list() {
        let project = tempfile::tempdir().unwrap();
        let list = project.path().join(".godot/extension_list.cfg");
        files::write(&list, "res://other.gdextension").unwrap();
        announce(project.path()).unwrap();
        announce(project.path()).unwrap();
        let expected = "res://other.gdextension\nres://addons/smooth/addon.gdextension\n";
        assert_eq!(files::read_text(&list).unwrap(), expected);
    }
}
