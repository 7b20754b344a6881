//! `cargo xtask check-platforms`: runs as much of the zip's libraries as a Linux machine can.
//!
//! Each platform's line says how far the check went, which is what the manual may claim.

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

struct Check<'a> {
    tools: Tools,
    zip: Vec<u8>,
    windows_template: Option<&'a Path>,
}

/// Checks the platforms whose name contains `name`.
pub fn run(name: &str, windows_template: Option<&Path>) -> Result<()> {
    let zip = files::read(&package::path()).context("run `cargo xtask package --all` first")?;
    let unpacked = tempfile::tempdir()?;
    ZipArchive::new(Cursor::new(&zip))?.extract(unpacked.path())?;
    let bin = unpacked.path().join(package::NAME).join(addon::FOLDER).join("bin");
    let check = Check { tools: Tools::fetch()?, zip, windows_template };

    let (mut passed, mut failed) = (0, 0);
    for platform in PLATFORMS.iter().filter(|platform| platform.name.contains(name)) {
        let library = bin.join(platform.path());
        let verdict = if library.is_file() {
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

impl Check<'_> {
    fn platform(&self, platform: &Platform, library: &Path) -> Result<String> {
        inspect::library(&self.tools, platform, library)?;
        match platform.system {
            System::Linux if platform.name.ends_with("arm64") => {
                let (path, qemu) = debian::arm64()?;
                self.suites(Template { path, os: "linux", architecture: "arm64" }, Some(qemu))
            }
            System::Linux => self.suites(Godot::find()?.template()?, None),
            System::Windows => self.windows(library),
            System::Web { threads } => self.web(library, threads),
            System::MacOs | System::Android => Ok("linked: inspected only".to_owned()),
        }
    }

    fn suites(&self, template: Template, emulator: Option<Command>) -> Result<String> {
        let passed = test::run_exported(Export { zip: &self.zip, template, emulator })?;
        Ok(format!("run: {passed} tests passed in an exported game"))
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
        let Some(path) = self.windows_template else {
            return Ok("loaded: its entry point answers under Wine, with no engine".to_owned());
        };
        let template =
            Template { path: path::absolute(path)?, os: "windows", architecture: "x86_64" };
        self.suites(template, Some(debian::wine()?))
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
