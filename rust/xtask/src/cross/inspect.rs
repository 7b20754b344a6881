//! Checks what can be read off a library without running it: its processors, its entry point, and
//! that it needs nothing that a player's system may lack.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;

use super::tools::Tools;
use super::{GLIBC, Platform, System, ios};
use crate::process;

pub const ENTRY: &str = "smooth_library_init";
const BIONIC: &str = include_str!("bionic.txt");

pub fn library(tools: &Tools, platform: &Platform, library: &Path) -> Result<()> {
    let read = |tool| process::output(tools.command(tool).arg(library));
    let headers = read("llvm-readobj --file-headers --needed-libs --version-info")?;
    let exports = read(match platform.system {
        System::Linux | System::Android => "llvm-nm --defined-only --dynamic",
        System::Windows => "llvm-readobj --coff-exports",
        System::MacOs | System::Ios | System::Web { .. } => {
            "llvm-nm --defined-only --extern-only --arch=all"
        }
    })?;
    let particulars = match platform.system {
        System::Android => judge_android(
            &read("llvm-readelf --program-headers")?,
            &read("llvm-nm --undefined-only --dynamic")?,
        ),
        System::Ios => judge_ios(
            &read("llvm-readobj --macho-version-min")?,
            &read("llvm-nm --defined-only --extern-only --no-weak")?,
        ),
        _ => Ok(()),
    };
    let verdict = judge(platform, &headers, &exports).and(particulars);
    verdict.with_context(|| format!("{} is unfit", platform.path()))
}

/// Takes what LLVM's tools print.
fn judge(platform: &Platform, headers: &str, exports: &str) -> Result<()> {
    let processors: Vec<_> = headers.lines().filter_map(|it| it.strip_prefix("Arch: ")).collect();
    let wanted: Vec<_> = platform.targets.iter().filter_map(|it| it.split('-').next()).collect();
    ensure!(processors == wanted, "it is for {processors:?}, not {wanted:?}");

    // Apple's names begin with an underscore.
    let entries = exports.split_whitespace().filter(|it| it.trim_start_matches('_') == ENTRY);
    ensure!(entries.count() == wanted.len(), "it does not export {ENTRY} for each processor");

    let system_library = Regex::new(&format!("^(?i:{})$", system_libraries(platform.system)))?;
    for list in headers.split("NeededLibraries [").skip(1) {
        for needed in list.split_whitespace().take_while(|word| *word != "]") {
            ensure!(system_library.is_match(needed), "it needs {needed}");
        }
    }
    for version in Regex::new(r"GLIBC_2\.(\d+)")?.captures_iter(headers) {
        ensure!(version[1].parse::<u32>()? <= GLIBC, "it needs {}", &version[0]);
    }
    Ok(())
}

/// The linker saw none of Android's own libraries, so it let every import pass.
fn judge_android(segments: &str, imports: &str) -> Result<()> {
    let loaded = segments.lines().filter(|line| line.trim_start().starts_with("LOAD"));
    let alignments: Vec<_> = loaded.filter_map(|line| line.split_whitespace().last()).collect();
    let is_aligned = !alignments.is_empty() && alignments.iter().all(|it| *it == "0x4000");
    ensure!(is_aligned, "it is not laid out for pages of 16 KiB");

    let known = BIONIC.lines().filter(|line| !line.starts_with('#'));
    let known: Vec<_> = known.flat_map(str::split_whitespace).collect();
    // A weak import, marked `w`, may be absent.
    let needed = imports.lines().filter_map(|line| line.trim_start().strip_prefix("U "));
    let unknown: Vec<_> = needed.filter(|name| !known.contains(name)).collect();
    ensure!(
        unknown.is_empty(),
        "it imports {}, which Android may lack; see rust/xtask/src/cross/bionic.txt",
        unknown.join(", ")
    );
    Ok(())
}

fn judge_ios(versions: &str, exports: &str) -> Result<()> {
    let has = |text: &str| versions.lines().any(|line| line.trim() == text);
    let is_for_phones = has("Platform: ios") && has(&format!("Version: {}", ios::VERSION));
    ensure!(is_for_phones, "it is not for iOS {}", ios::VERSION);
    // Lines that name an archive's member are one word.
    let mut names = exports.lines().filter_map(|line| line.split_whitespace().nth(2));
    match names.find(|name| name.trim_start_matches('_') != ENTRY) {
        Some(name) => bail!("it exports {name}, which may clash with another library's"),
        None => Ok(()),
    }
}

/// A pattern for the libraries that every such system has.
fn system_libraries(system: System) -> &'static str {
    match system {
        System::Linux => r"(lib(c|m|dl|pthread)|ld-linux-[\w-]+)\.so\.\d",
        System::Android => r"lib(c|m|dl)\.so",
        System::Windows => {
            r"(kernel32|ntdll|bcryptprimitives|userenv|ws2_32|api-ms-win-[\w-]+)\.dll"
        }
        // A library's own name is listed too.
        System::MacOs | System::Ios => {
            r"/usr/lib/lib(System\.B|iconv\.2|charset\.1)\.dylib|@rpath/libsmooth\.dylib"
        }
        System::Web { .. } => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cross::PLATFORMS;

    const HEADERS: &str =
        "Arch: aarch64\nNeededLibraries [\n  libc.so.6\n]\nName: GLIBC_2.3.4\nName: GLIBC_2.28\n";
    const EXPORTS: &str = "0000 T smooth_library_init\n";

    fn complaint(name: &str, headers: &str, exports: &str) -> String {
        let platform = PLATFORMS.iter().find(|platform| platform.name == name).unwrap();
        judge(platform, headers, exports).err().map(|it| it.to_string()).unwrap_or_default()
    }

    #[test]
    fn each_flaw_is_named() {
        let with = |old, new| complaint("linux-arm64", &HEADERS.replace(old, new), EXPORTS);
        assert_eq!(complaint("linux-arm64", HEADERS, EXPORTS), "");
        assert_eq!(with("aarch64", "x86_64"), r#"it is for ["x86_64"], not ["aarch64"]"#);
        assert_eq!(with("libc.so.6", "libc.so.6\n  libunwind.so.1"), "it needs libunwind.so.1");
        assert_eq!(with("2.28", "2.29"), "it needs GLIBC_2.29");
        assert!(complaint("linux-arm64", HEADERS, "0000 T other").contains("does not export"));
    }

    #[test]
    fn android_needs_large_pages_and_known_imports() {
        let segments = "  LOAD 0x0 0x0 0x0 0x10 0x10 R E 0x4000\n  NOTE 0x0 0x4\n";
        let complaint = |segments, imports| judge_android(segments, imports).unwrap_err();
        judge_android(segments, "  U malloc\n  w getrandom\n").unwrap();
        let new = complaint(segments, "  U malloc\n  U getrandom\n").to_string();
        assert!(new.starts_with("it imports getrandom, which Android may lack"));
        assert!(complaint(&segments.replace("0x4000", "0x1000"), "").to_string().contains("KiB"));
    }

    #[test]
    fn ios_needs_a_phone_and_no_other_export() {
        let (versions, exports) = ("  Platform: ios\n  Version: 12.0\n", "smooth.o:\n");
        let exports = format!("{exports}0000 T _smooth_library_init\n");
        judge_ios(versions, &exports).unwrap();
        assert!(judge_ios(&versions.replace("ios", "iossim"), &exports).is_err());
        assert!(judge_ios(versions, &format!("{exports}0010 T _rust_eh_personality")).is_err());
    }

    #[test]
    fn a_mac_library_needs_both_halves() {
        let (both, entry) = ("Arch: x86_64\nArch: aarch64\n", "0000 T _smooth_library_init\n");
        assert_eq!(complaint("macos", both, &entry.repeat(2)), "");
        assert!(complaint("macos", both, entry).contains("does not export"));
        assert!(complaint("macos", "Arch: aarch64\n", entry).contains("it is for"));
    }
}
