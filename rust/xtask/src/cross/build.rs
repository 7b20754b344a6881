//! Compiles and links the library for one platform: with cargo-zigbuild for the desktops, with
//! Emscripten for the web, and with LLVM's linker for Android. For iOS, the game's Xcode project
//! links it.

use std::path::PathBuf;

use anyhow::Result;

use super::tools::Tools;
use super::{GLIBC, Platform, System, android, ios};
use crate::{files, process};

/// Flags for single crates of the bindings, without which each target takes several times as long.
const SHORTCUTS: [(&str, &str); 2] = [
    // Generates code only for those of the engine's methods that we call.
    ("godot-core", "-Zhint-mostly-unused"),
    // Keeps the look-ups at start-up from being joined into one huge function.
    ("godot-ffi", "-Cllvm-args=-inline-call-penalty=1000"),
];

/// Godot's web templates have no exceptions of either kind, so nothing may unwind.
const WEB: &str = "-Cpanic=abort -Zemscripten-wasm-eh=false -Zlink-native-libraries=no -Zdefault-visibility=hidden";

/// Android 15 and later may use pages of 16 KiB. The stubs are empty, so none would seem needed.
const ANDROID: &str = "-zmax-page-size=16384 -zcommon-page-size=16384 \
    -soname=libsmooth.so --no-as-needed -lc -lm -ldl";

/// Returns the library, which the next build may overwrite.
pub fn library(tools: &Tools, platform: &Platform) -> Result<PathBuf> {
    let parts = platform.targets.iter().map(|target| for_target(tools, platform, target));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    if let [only] = &parts[..] {
        return Ok(only.clone());
    }
    let joined = folder()?.join(platform.file());
    process::run(tools.command("llvm-lipo -create -output").arg(&joined).args(parts))?;
    Ok(joined)
}

/// Apart from other builds, which another Rust makes.
pub fn folder() -> Result<PathBuf> {
    Ok(files::target()?.join("cross"))
}

fn for_target(tools: &Tools, platform: &Platform, target: &str) -> Result<PathBuf> {
    // The arguments of Cargo, of the compiler for every crate, and of the linker.
    let (cargo, compiler, linker) = match platform.system {
        System::Linux => {
            (format!("cargo-zigbuild rustc --target {target}.2.{GLIBC}"), "".into(), "")
        }
        System::Windows => {
            (format!("cargo-zigbuild rustc --target {target} -Zbuild-std"), "".into(), "")
        }
        // As one object, or Xcode would leave out the classes, to which nothing refers.
        System::Ios => (
            format!(
                "cargo rustc --target {target} --crate-type staticlib \
                 --config=profile.release.lto=true"
            ),
            "".into(),
            "",
        ),
        // Godot signs the library when it exports, which needs room in the header.
        System::MacOs => (
            format!("cargo-zigbuild rustc --target {target}"),
            "".into(),
            "-Wl,-install_name,@rpath/libsmooth.dylib -Wl,-headerpad_max_install_names",
        ),
        // Above -O1 Emscripten would run Binaryen, of which its package brings too old a version.
        System::Web { threads } => {
            let cargo = format!(
                "cargo rustc --target {target} -Zbuild-std=std,panic_abort \
                 --no-default-features --features {}",
                platform.name
            );
            if threads {
                (cargo, format!("{WEB} -Ctarget-feature=+atomics"), "-sSIDE_MODULE=2 -O1 -pthread")
            } else {
                (cargo, WEB.into(), "-sSIDE_MODULE=2 -O1")
            }
        }
        System::Android => {
            (format!("cargo rustc --target {target} -Zbuild-std"), "".into(), ANDROID)
        }
    };

    let mut command = tools.command(&cargo);
    command.args(["--locked", "--release", "--package", "smooth"]).current_dir(files::root());
    // The flags that begin with -Z are unstable, but the compiler's version is fixed.
    command.env("RUSTC_BOOTSTRAP", "1").arg("-Zprofile-rustflags");
    for (name, flag) in SHORTCUTS {
        command.arg(format!("--config=profile.release.package.{name}.rustflags=['{flag}']"));
    }
    // Flags of the user's own, such as for this machine's processor, must not get into a release.
    command.env("CARGO_ENCODED_RUSTFLAGS", compiler.replace(' ', "\x1f"));
    command.env("CARGO_TARGET_DIR", folder()?);
    command.arg("--").args(linker.split_whitespace().map(|it| format!("-Clink-arg={it}")));
    if platform.system == System::Android {
        command.args(["-Clinker=ld.lld", "-L"]).arg(android::libraries(tools, target)?);
    }
    if platform.system == System::Ios {
        command.env("IPHONEOS_DEPLOYMENT_TARGET", ios::VERSION);
    }
    process::run(&mut command)?;
    let library = folder()?.join(target).join("release").join(platform.file());
    if platform.system == System::Ios { ios::trim(tools, &library) } else { Ok(library) }
}
