//! Godot and emulators from Debian's packages, also on a release that is too old for them.
//!
//! apt downloads and verifies the packages of a newer suite, with all their libraries, into a
//! private folder. The programs are then relinked to use that folder's loader and libraries, so
//! nothing is installed on the system and root is not needed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cache, files, process};

pub const EDITOR: &str = "godot";
pub const TEMPLATE: &str = "godot-template-release";

const SUITE: &str = "forky";
/// The newest that has Wine. That of Debian 12 lacks a library that Rust needs.
const WINE_SUITE: &str = "trixie";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
/// OpenGL and Vulkan in software, for machines whose own drivers the newer libraries cannot load.
const GRAPHICS: [&str; 5] =
    ["libgl1", "libglx-mesa0", "libgl1-mesa-dri", "libvulkan1", "mesa-vulkan-drivers"];

pub fn is_host() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|it| it == "ID=debian"))
}

/// Returns the folder that holds [`EDITOR`] and [`TEMPLATE`].
pub fn godot() -> Result<PathBuf> {
    let packages = [&[EDITOR, TEMPLATE, "patchelf"], &GRAPHICS[..]].concat();
    fetch(SUITE, SUITE, &packages, None, |root, folder| {
        for program in [EDITOR, TEMPLATE] {
            fs::rename(root.join("usr/bin").join(program), folder.join(program))?;
        }
        relink(root, &[folder.join(EDITOR), folder.join(TEMPLATE)])
    })
}

/// The software Vulkan driver that came with this editor, if [`godot`] has fetched it.
pub fn vulkan_driver(editor: &Path) -> Option<PathBuf> {
    Some(editor.with_file_name("root/usr/share/vulkan/icd.d/lvp_icd.json")).filter(|it| it.exists())
}

/// Returns Godot's release template for arm64, and a command that runs a program of that kind.
pub fn arm64() -> Result<(PathBuf, Command)> {
    let root = fetch("arm64", SUITE, &[TEMPLATE], Some("arm64"), |root, _| {
        // Debian has the loader under /usr only, and programs look for it under /lib.
        link("usr/lib", &root.join("lib"))
    })?;
    // It is linked statically.
    let qemu = fetch("qemu", SUITE, &["qemu-user"], None, |_, _| Ok(()))?;
    let mut command = Command::new(qemu.join("root/usr/bin/qemu-aarch64"));
    command.arg("-L").arg(root.join("root"));
    Ok((root.join("root/usr/bin").join(TEMPLATE), command))
}

/// Returns a command that runs a Windows program.
pub fn wine() -> Result<Command> {
    let packages = ["wine64", "libz-mingw-w64", "patchelf"];
    let folder = fetch("wine", WINE_SUITE, &packages, None, |root, _| {
        let usr = root.join("usr");
        // Outside /usr, Wine looks for its server and that server's data in these places.
        fs::rename(usr.join("lib/wine/wineserver64"), usr.join("lib/wine/wineserver"))?;
        link(".", &usr.join("share/wine/wine"))?;
        // What installing the package would do. Without the mark Wine leaves zlib out of a new
        // prefix, and no program that needs user32.dll starts.
        let mut zlib = files::read(&usr.join("x86_64-w64-mingw32/lib/zlib1.dll"))?;
        let mark = format!("{:\0<32}", "Wine builtin DLL");
        zlib.get_mut(64..96).context("zlib1.dll is cut short")?.copy_from_slice(mark.as_bytes());
        files::write(&usr.join("lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"), zlib)?;
        relink(root, &[usr.join("lib/wine/wine64"), usr.join("lib/wine/wineserver")])
    })?;
    let mut command = Command::new(folder.join("root/usr/lib/wine/wine64"));
    command.env("WINEPREFIX", folder.join("prefix"));
    // Without these it would offer to download a browser engine and .NET, and add to the menus.
    command.env("WINEDLLOVERRIDES", "mshtml,mscoree,winemenubuilder.exe=").env("WINEDEBUG", "-all");
    Ok(command)
}

fn link(target: &str, name: &Path) -> Result<()> {
    process::run(Command::new("ln").args(["--symbolic", target]).arg(name))
}

/// Unpacks packages and all they need, once, into `root` in the folder that is returned. `finish`
/// is given both.
fn fetch(
    name: &str,
    suite: &str,
    packages: &[&str],
    architecture: Option<&str>,
    finish: impl FnOnce(&Path, &Path) -> Result<()>,
) -> Result<PathBuf> {
    ensure!(is_host(), "{} is taken from Debian's packages, so this needs Debian", packages[0]);
    let folder = cache::folder()?.join(format!("debian-{name}"));
    cache::fill_once(&folder, &packages.join(" "), || {
        eprintln!("Fetching {} from Debian's `{suite}` into {}", packages[0], folder.display());
        let apt_state = tempfile::tempdir_in(&folder)?;
        let archives = download(apt_state.path(), suite, packages, architecture)?;
        eprintln!("Unpacking {} packages", archives.len());
        let root = folder.join("root");
        for archive in archives {
            process::run(Command::new("dpkg-deb").arg("--extract").arg(archive).arg(&root))?;
        }
        finish(&root, &folder)
    })?;
    Ok(folder)
}

/// Runs apt as if on an empty system that follows `suite`, with its state in `state`.
fn download(
    state: &Path,
    suite: &str,
    packages: &[&str],
    architecture: Option<&str>,
) -> Result<Vec<PathBuf>> {
    let format = "$(REPO_URI) $(COMPONENT)";
    let sources = process::output(Command::new("apt-get").args([
        "indextargets",
        "--no-release-info",
        "--format",
        format,
    ]))?;
    let mirror = find_mirror(&sources).context("apt's sources name no mirror of Debian")?;
    let source = format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n");
    files::write(&state.join("sources.list"), source)?;
    files::write(&state.join("status"), "")?;
    for folder in ["sources.list.d", "lists/partial", "archives/partial"] {
        fs::create_dir_all(state.join(folder))?;
    }

    let apt = || {
        let mut command = Command::new("apt-get");
        for (option, path) in [
            ("Etc::sourcelist", "sources.list"),
            ("Etc::sourceparts", "sources.list.d"),
            ("State", ""),
            ("State::status", "status"),
            ("Cache", ""),
        ] {
            command.arg(format!("-oDir::{option}={}", state.join(path).display()));
        }
        if let Some(name) = architecture {
            command.args(["Architecture", "Architectures"].map(|it| format!("-oAPT::{it}={name}")));
        }
        // Started by root, apt would switch to a user who cannot write to our folder.
        command.args(["-oAPT::Sandbox::User=root", "--yes"]);
        command
    };
    process::run(apt().args(["update", "--error-on=any"]))?;
    process::run(
        apt().args(["install", "--download-only", "--no-install-recommends"]).args(packages),
    )?;

    let archives = state.join("archives");
    let names = files::list(&archives)?;
    Ok(names.iter().filter(|name| name.ends_with(".deb")).map(|name| archives.join(name)).collect())
}

/// Picks Debian's own archive from lines of `URI COMPONENT`, among those of other vendors.
fn find_mirror(sources: &str) -> Option<&str> {
    sources.lines().filter_map(|line| line.strip_suffix("/ main")).find(|uri| {
        // Cloud images name a file that lists the mirrors.
        uri.ends_with("/debian") || uri.ends_with("/debian.list")
    })
}

/// Binds programs to the libraries in the unpacked `root`.
fn relink(root: &Path, programs: &[PathBuf]) -> Result<()> {
    let unpacked: Vec<_> = files::list(root)?.iter().map(|file| root.join(file)).collect();
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let loader = unpacked
        .iter()
        .find(|path| name(path).starts_with("ld-linux") && !path.is_symlink())
        .context("the packages hold no dynamic loader")?;
    let libraries = loader.parent().context("the loader lies in no folder")?;
    let pulseaudio = libraries.join("pulseaudio");
    let patchelf = || {
        let mut command = Command::new(loader);
        command.arg("--library-path").arg(libraries).arg(root.join("usr/bin/patchelf"));
        command
    };

    for path in programs {
        // The older RPATH, unlike RUNPATH, also holds for what the libraries load in turn...
        let search_path = format!("{}:{}", libraries.display(), pulseaudio.display());
        let mut command = patchelf();
        command.args(["--force-rpath", "--set-rpath", &search_path]);
        process::run(command.arg("--set-interpreter").arg(loader).arg(path))?;
    }
    // ...except for a library that has a search path of its own.
    for path in &unpacked {
        let is_searched = path.parent().is_some_and(|it| it == libraries || it == pulseaudio);
        if is_searched && name(path).contains(".so") && !path.is_symlink() {
            let own_path = process::output(patchelf().arg("--print-rpath").arg(path));
            if own_path.is_ok_and(|text| !text.trim().is_empty()) {
                process::run(patchelf().arg("--remove-rpath").arg(path))?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_told_from_other_sources() {
        let others = "http://a.example/debian-security/ main\n\
                      http://b.example/linux/debian/ stable\n\
                      http://c.example/apt/ main\n";
        assert_eq!(find_mirror(others), None);
        for mirror in ["http://d.example/debian", "mirror+file:/etc/apt/mirrors/debian.list"] {
            assert_eq!(find_mirror(&format!("{others}{mirror}/ main\n")), Some(mirror));
        }
    }
}
