//! One zip for all platforms, from one Linux machine.
//!
//! No library gets into the zip that has not passed [`inspect`]. What can be run of them is run by
//! [`check`], a command of its own.

mod android;
mod build;
mod check;
mod inspect;
mod ios;
mod tools;

use std::env;

use anyhow::{Result, ensure};

pub use self::check::run as check;
use self::tools::Tools;
use crate::{files, package};

#[derive(Clone, Copy, PartialEq)]
enum System {
    Linux,
    Windows,
    MacOs,
    /// Its library is a static one, as linking it would take Apple's SDK.
    Ios,
    Web {
        threads: bool,
    },
    Android,
}

struct Platform {
    /// Its folder in the addon's `bin/`.
    name: &'static str,
    system: System,
    /// Rust's names. The libraries for more than one are joined into one file.
    targets: &'static [&'static str],
}

const PLATFORMS: [Platform; 9] = {
    const fn platform(name: &'static str, system: System, targets: &'static [&str]) -> Platform {
        Platform { name, system, targets }
    }
    [
        platform("windows-x86_64", System::Windows, &["x86_64-pc-windows-gnullvm"]),
        platform("web-nothreads", System::Web { threads: false }, &["wasm32-unknown-emscripten"]),
        platform("web-threads", System::Web { threads: true }, &["wasm32-unknown-emscripten"]),
        platform("macos", System::MacOs, &["x86_64-apple-darwin", "aarch64-apple-darwin"]),
        platform("linux-x86_64", System::Linux, &["x86_64-unknown-linux-gnu"]),
        platform("linux-arm64", System::Linux, &["aarch64-unknown-linux-gnu"]),
        platform("android-arm64", System::Android, &["aarch64-linux-android"]),
        platform("android-x86_64", System::Android, &["x86_64-linux-android"]),
        platform("ios-arm64", System::Ios, &["aarch64-apple-ios"]),
    ]
};

/// The minor version of the oldest glibc 2 that Godot's own builds run on.
const GLIBC: u32 = 28;

impl Platform {
    fn file(&self) -> &'static str {
        match self.system {
            System::Linux | System::Android => "libsmooth.so",
            System::Windows => "smooth.dll",
            System::Ios => "libsmooth.a",
            System::MacOs => "libsmooth.dylib",
            System::Web { .. } => "smooth.wasm",
        }
    }

    /// Where its library lies in `bin/`.
    fn path(&self) -> String {
        format!("{}/{}", self.name, self.file())
    }
}

/// Writes the zip with every library, or with those whose platform's name contains `$SMOOTH_ONLY`.
/// A build that fails makes this fail, but only after the rest is packaged.
pub fn package() -> Result<()> {
    let only = env::var("SMOOTH_ONLY").unwrap_or_default();
    let (wanted, left_out): (Vec<_>, _) = PLATFORMS.iter().partition(|it| it.name.contains(&only));
    ensure!(!wanted.is_empty(), "$SMOOTH_ONLY is `{only}`, which no platform's name contains");
    let (tools, bin) = (Tools::fetch()?, tempfile::tempdir()?);
    let mut failed = Vec::new();
    for platform in wanted {
        println!("Building {}", platform.name);
        let library = build::library(&tools, platform);
        match library.and_then(|it| inspect::library(&tools, platform, &it).map(|()| it)) {
            Ok(library) => files::copy(&library, &bin.path().join(platform.path()))?,
            Err(error) => {
                eprintln!("error: {error:#}");
                failed.push(platform.name);
            }
        }
    }

    package::run(Some(bin.path().to_owned()))?;
    for library in files::list(bin.path())? {
        println!("  with {library}");
    }
    for platform in left_out {
        println!("  without {}, as $SMOOTH_ONLY is `{only}`", platform.name);
    }
    ensure!(failed.is_empty(), "the zip lacks these, whose builds failed: {}", failed.join(", "));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_manifest_offers_exactly_these_platforms() {
        let manifest = files::read_text(&files::root().join("addon.gdextension")).unwrap();
        let offered = manifest.split('"').filter_map(|text| text.strip_prefix("bin/"));
        let built: BTreeSet<_> = PLATFORMS.iter().map(Platform::path).collect();
        assert_eq!(offered.map(String::from).collect::<BTreeSet<_>>(), built);
    }
}
