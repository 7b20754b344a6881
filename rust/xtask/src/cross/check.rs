//! `cargo xtask check-platforms`: runs as much of the zip's libraries as a Linux machine can.
//!
//! Each platform's line says how far the check went, which is what the manual may claim.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::tools::Tools;
use super::{PLATFORMS, Platform, System, build, inspect};
use crate::godot::{Godot, Template};
use crate::test::{self, Export};
use crate::{addon, debian, files, package, process};

/// How Godot links the module that loads extensions.
const MAIN_MODULE: &str =
    "-sMAIN_MODULE=1 -sSUPPORT_LONGJMP=wasm -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME";

/// Prints the symbols that a side module takes from others.
const IMPORTS: &str = "
    const library = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
    for (const { module, kind, name } of WebAssembly.Module.imports(library))
        if (module.startsWith('GOT.') || kind == 'function' || kind == 'tag') console.log(name);";

struct Check {
    tools: Tools,
    zip: Vec<u8>,
    /// By the platform's name.
    templates: HashMap<&'static str, PathBuf>,
}

/// Checks the platforms whose name contains `name`. Each of `templates` is `PLATFORM=PATH`.
pub fn run(name: &str, templates: &[String]) -> Result<()> {
    let templates = templates.iter().map(|it| template(it)).collect::<Result<_>>()?;
    let zip = files::read(&package::path()).context("run `cargo xtask package --all` first")?;
    let unpacked = tempfile::tempdir()?;
    ZipArchive::new(Cursor::new(&zip))?.extract(unpacked.path())?;
    let bin = unpacked.path().join(package::NAME).join(addon::FOLDER).join("bin");
    let check = Check { tools: Tools::fetch()?, zip, templates };

    let (mut passed, mut failed) = (0, 0);
    for platform in PLATFORMS.iter().filter(|platform| platform.name.contains(name)) {
        let library = bin.join(platform.path());
        let verdict = if library.is_file() || check.templates.contains_key(platform.name) {
            check.platform(platform, &library).inspect(|_| passed += 1).inspect_err(|_| failed += 1)
        } else {
            Ok("not in the zip".to_owned())
        };
        let verdict = verdict.unwrap_or_else(|error| format!("FAILED: {error:#}"));
        println!("{:<16}{verdict}", platform.name);
    }
    ensure!(passed + failed > 0, "the zip has no platform whose name contains `{name}`");
    ensure!(failed == 0, "{failed} of {} platforms failed", passed + failed);
    Ok(())
}

/// Splits `PLATFORM=PATH`.
fn template(argument: &str) -> Result<(&'static str, PathBuf)> {
    let can_run =
        |it: &&Platform| matches!(it.system, System::Linux | System::Windows | System::Web { .. });
    let names: Vec<_> = PLATFORMS.iter().filter(can_run).map(|it| it.name).collect();
    let (name, path) = (names.iter())
        .find_map(|name| Some((*name, argument.strip_prefix(name)?.strip_prefix('=')?)))
        .with_context(|| format!("--template takes NAME=PATH, with one of {}", names.join(", ")))?;
    ensure!(Path::new(path).is_file(), "the template `{path}` is no file");
    Ok((name, path::absolute(path)?))
}

impl Check {
    fn platform(&self, platform: &Platform, library: &Path) -> Result<String> {
        ensure!(library.is_file(), "it has a template, but is not in the zip");
        inspect::library(&self.tools, platform, library)?;
        let given = self.templates.get(platform.name).cloned();
        // Debian's release templates fail to disconnect the engine's own signals, with or without
        // us. That breaks bone attachments and synchronizers, which `timed/follow` does not use.
        let timed = if given.is_some() { "45" } else { "release-45" };
        let suites = |template, emulator| -> Result<String> {
            let counts = test::run_exported(&Export { zip: &self.zip, template, emulator }, timed)?;
            Ok(format!("run: in an exported game{counts}"))
        };
        match platform.system {
            System::Linux if platform.name.ends_with("arm64") => {
                let (debians, qemu) = debian::arm64()?;
                let path = given.unwrap_or(debians);
                suites(Template { path, os: "linux", architecture: "arm64" }, Some(qemu))
            }
            System::Linux => match given {
                Some(path) => suites(Template { path, os: "linux", architecture: "x86_64" }, None),
                None => suites(Godot::find()?.template()?, None),
            },
            System::Windows => {
                let Some(path) = given else { return self.windows(library) };
                let template = Template { path, os: "windows", architecture: "x86_64" };
                suites(template, Some(debian::wine()?))
            }
            System::Web { threads } => {
                let Some(path) = given else { return self.web(library, threads) };
                let template = Template { path, os: platform.name, architecture: "wasm32" };
                suites(template, Some(self.browser()?))
            }
            System::MacOs | System::Ios | System::Android => {
                Ok("linked: inspected only".to_owned())
            }
        }
    }

    /// A command that runs a page as if it were a program.
    fn browser(&self) -> Result<Command> {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let chromium = names.into_iter().find_map(process::which);
        let script = build::folder()?.join("browser.cjs");
        files::write(&script, include_str!("browser.js"))?;
        let mut node = self.tools.command("node");
        node.arg(script).arg(chromium.context("a web template needs `chromium` in PATH")?);
        Ok(node)
    }

    fn windows(&self, library: &Path) -> Result<String> {
        let zig = "python3 -m ziglang cc -target x86_64-windows-gnu";
        let stand_in = self.stand_in(zig, "windows.exe")?;
        // The bindings refuse an engine that is too old by a panic, which shows that one is caught.
        for (minor_version, answer) in [("3", "ready"), ("2", "refused")] {
            let mut wine = debian::wine()?;
            wine.arg(&stand_in).arg(library).arg(minor_version);
            expect(wine, answer)?;
        }
        Ok("loaded: its entry point answers under Wine, with no engine".to_owned())
    }

    fn web(&self, library: &Path, threads: bool) -> Result<String> {
        let (flag, name) = if threads { ("-pthread", "threads.js") } else { ("", "nothreads.js") };
        let stand_in = self.stand_in(&format!("emcc {MAIN_MODULE} -sNODERAWFS {flag}"), name)?;
        // The loader lets a missing function pass until it is called.
        let imports = process::output(self.tools.command("node --eval").arg(IMPORTS).arg(library))?;
        ensure!(imports.lines().any(|name| name == "malloc"), "its imports were not found");
        let mut node = self.tools.command("node");
        node.arg(stand_in).arg(library).arg("3").args(imports.lines());
        expect(node, "ready")?;
        Ok("loaded: its imports resolve and its entry point answers, with no engine".to_owned())
    }

    fn stand_in(&self, compiler: &str, name: &str) -> Result<PathBuf> {
        let folder = build::folder()?.join("stand-in");
        let (source, program) = (folder.join("stand_in.c"), folder.join(name));
        files::write(&source, include_str!("stand_in.c"))?;
        process::output(self.tools.command(compiler).arg(source).arg("-o").arg(&program))?;
        Ok(program)
    }
}

/// Runs the stand-in, which must end well, and with this answer.
fn expect(stand_in: Command, answer: &str) -> Result<()> {
    let mut log = Vec::new();
    let status = process::watch(stand_in, Duration::from_secs(600), |line| {
        log.push(line.to_owned());
        false
    })?;
    let is_right = status.is_some_and(|it| it.success()) && log.iter().any(|line| line == answer);
    ensure!(is_right, "the library's answer was not `{answer}`:\n{}", log.join("\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_a_file_for_a_platform_that_can_be_run() {
        let file = files::root().join("Cargo.toml");
        let named = |name| template(&format!("{name}={}", file.display())).ok();
        assert_eq!(named("web-threads"), Some(("web-threads", file.clone())));
        assert_eq!([named("web"), named("macos"), named("")], [None, None, None]);
        assert!(template("web-threads").is_err() && template("web-threads=missing.zip").is_err());
    }
}
