//! The zip that users download.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::addon::{self, Profile};
use crate::files;

/// The zip's name, and that of the one folder in it, which Godot's asset installer strips.
pub const NAME: &str = concat!("smooth-", env!("CARGO_PKG_VERSION"));

/// Writes the zip into `dist/`, with the libraries in a folder or else one built for this machine.
pub fn run(libraries: Option<PathBuf>) -> Result<()> {
    let bin = match libraries {
        Some(folder) => folder,
        None => addon::install(Profile::Release)?.join("bin"),
    };
    files::write(&path(), zip(&bin)?)?;
    println!("Wrote {}", path().display());
    Ok(())
}

pub fn path() -> PathBuf {
    files::root().join("dist").join(format!("{NAME}.zip"))
}

/// A zip with the libraries that lie in our own project.
pub fn of_installed() -> Result<Vec<u8>> {
    zip(&files::project().join(addon::FOLDER).join("bin"))
}

/// The same files give the same bytes: the entries are sorted, and carry no time.
fn zip(bin: &Path) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in addon::contents(bin)? {
        let mode = if path.starts_with("bin/") { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        zip.start_file(format!("{NAME}/{}/{path}", addon::FOLDER), options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use zip::ZipArchive;

    use super::*;
    use crate::process;

    #[test]
    fn the_zip_holds_the_addon_and_nothing_else() {
        let bin = tempfile::tempdir().unwrap();
        files::write(&bin.path().join("linux-arm64/libsmooth.so"), "code").unwrap();
        let archive = ZipArchive::new(Cursor::new(zip(bin.path()).unwrap())).unwrap();
        let prefix = format!("{NAME}/addons/smooth/");
        let paths: Vec<_> = archive.file_names().map(|it| it.strip_prefix(&prefix)).collect();
        assert!(!paths.contains(&None));
        for path in [
            "addon.gdextension",
            "plugin.cfg",
            "bin/linux-arm64/libsmooth.so",
            "icons/Smooth3D.svg",
            "README.md",
            "LICENSE",
            "THIRD-PARTY.md",
        ] {
            assert!(paths.contains(&Some(path)), "{path}");
        }
    }

    #[test]
    fn the_plugin_has_the_version_of_the_library() {
        let plugin = files::read_text(&files::project().join(addon::FOLDER).join("plugin.cfg"));
        assert!(plugin.unwrap().contains(concat!("version=\"", env!("CARGO_PKG_VERSION"), "\"")));
    }

    #[test]
    fn the_notices_name_every_crate_in_the_library() {
        let notices = files::read_text(&files::root().join("THIRD-PARTY.md")).unwrap();
        let tree = process::output(
            process::cargo()
                .args(["tree", "--package", "smooth", "--target", "all", "--prefix", "none"])
                .args(["--edges", "normal,no-proc-macro", "--no-dedupe", "--format", "{p}|{l}"]),
        );
        let tree = tree.unwrap();
        assert!(tree.contains("godot v"));
        for line in tree.lines().filter(|line| !line.starts_with("smooth")) {
            let (name, rest) = line.split_once(" v").unwrap();
            let (version, licence) = rest.split_once('|').unwrap();
            let row = notices.lines().find(|row| row.contains(&format!("`{name}`")));
            // The MPL asks that the very source can be had, so its row names the version.
            let is_complete = |row: &str| {
                row.contains(licence) && (!licence.contains("MPL") || row.contains(version))
            };
            assert!(row.is_some_and(is_complete), "THIRD-PARTY.md lacks {line}");
        }
    }
}
