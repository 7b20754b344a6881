//! `cargo xtask test`: the Rust tests, then the GDScript suites in the real engine.

mod config;
mod launch;
mod log;
mod trim;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use self::config::{CONFIGS, Config};
pub use self::launch::Export;
use crate::addon::{self, Profile};
use crate::godot::Godot;
use crate::{files, process};

pub struct Options {
    pub profile: Profile,
    pub engine_only: bool,
    pub verbose: bool,
    pub config: Option<String>,
    pub skip: Option<String>,
    pub filter: Option<String>,
    /// Seconds that one test may take.
    pub timeout: u64,
    /// For the tests to read with `TestCase.argument`.
    pub user_args: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut configs = select(options.config.as_deref())?;
    if let Some(name) = &options.skip {
        let skipped = select(Some(name))?;
        configs.retain(|config| skipped.iter().all(|other| other.name != config.name));
        println!("Leaving out `{name}`");
    }
    let (mut passed, mut failed) = (0, 0);

    if !options.engine_only && options.config.is_none() && options.filter.is_none() {
        let packages = ["--package", "smooth-core", "--package", "xtask"];
        let arguments = ["test", "--quiet", "--no-fail-fast"];
        if process::run(process::cargo().args(arguments).args(packages)).is_err() {
            println!("FAILED the Rust tests");
            failed += 1;
        }
    }

    let godot = Godot::find()?;
    addon::install(options.profile)?;
    godot.import(&files::project())?;

    let mut empty_group = None;
    for config in configs {
        if empty_group == Some(config.group) {
            continue;
        }
        let start = Instant::now();
        let report = launch::run(&godot, config, options)?;
        if report.passed == 0 && report.failures.is_empty() {
            empty_group = Some(config.group);
            continue;
        }
        for failure in &report.failures {
            println!("\nFAILED {} ({})\n{failure}", failure.title, config.name);
        }
        let (good, bad) = (report.passed, report.failures.len());
        let seconds = start.elapsed().as_secs_f32();
        println!("{:<14}{good:>5} ok{bad:>4} failing{seconds:>7.1} s", config.name);
        passed += good;
        failed += bad;
    }

    if passed + failed == 0 {
        println!("FAILED: no test matches `{}`", options.filter.as_deref().unwrap_or_default());
        failed += 1;
    }
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs the suites that a template can in exported games, and returns a line about each group.
/// `timed` names the configuration to take of that group.
pub fn run_exported(export: &Export, timed: &str) -> Result<String> {
    let options = Options {
        profile: Profile::Prebuilt,
        engine_only: true,
        verbose: false,
        config: None,
        skip: None,
        filter: None,
        // An emulator takes its time.
        timeout: 1200,
        user_args: Vec::new(),
    };
    let godot = Godot::find()?;
    let (mut counts, mut failures) = (String::new(), String::new());
    let mut lacks_3d = false;
    for name in ["trimmed-25", "trimmed-144", timed, "game-25", "game-144"] {
        let config = select(Some(name))?[0];
        let title = format!("{} at {} fps", config.group, config.fps.unwrap_or_default());
        if lacks_3d && config.group != "trimmed" {
            counts += &format!("\n  {title}: not run, as the template has no 3D");
            continue;
        }
        let report = launch::run_exported(&godot, export, config, &options)?;
        for failure in &report.failures {
            failures += &format!("\nFAILED {} ({name})\n{failure}", failure.title);
        }
        counts +=
            &format!("\n  {title}: {} passed, {} failed", report.passed, report.failures.len());
        ensure!(report.passed > 0, "in an exported game{counts}{failures}");
        lacks_3d = report.lacks_3d;
    }
    ensure!(failures.is_empty(), "in an exported game{counts}{failures}");
    Ok(counts)
}

/// The configuration or the group of that name; all of them for none.
fn select(name: Option<&str>) -> Result<Vec<&'static Config>> {
    let is_wanted =
        |config: &&Config| name.is_none_or(|it| it == config.name || it == config.group);
    let configs: Vec<_> = CONFIGS.iter().filter(is_wanted).collect();
    let names: Vec<_> = CONFIGS.iter().map(|config| config.name).collect();
    ensure!(!configs.is_empty(), "name a group or one of the configurations {}", names.join(", "));
    Ok(configs)
}
