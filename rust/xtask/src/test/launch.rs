//! Starts the runner in the host that a configuration asks for.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Options;
use super::config::{Config, Host};
use super::log::{Report, Scanner};
use crate::display::Screen;
use crate::godot::{Godot, Template};
use crate::scratch::Scratch;
use crate::{files, package, process};

const RUNNER: &str = "res://tests/runner.tscn";

const EDITOR_PLUGINS: &str = r#"[editor_plugins]
enabled=PackedStringArray("res://addons/smooth/plugin.cfg", "res://tests/editor_runner/plugin.cfg")"#;

/// Physics as in our own project, and pictures that a template without the WebP module can read.
const EXPORTED: &str = "[physics]
common/max_physics_steps_per_frame=16
common/physics_jitter_fix=0.0
[rendering]
textures/lossless_compression/force_png=true";

/// What the engine and our plugin say at the start when the library is missing.
const MISSING_LIBRARY: [&str; 5] = [
    "is missing from res://addons/smooth/bin",
    "Condition \"!FileAccess::exists(path)\" is true",
    "GDExtension dynamic library not found",
    "Error loading extension",
    "Can't open dynamic library",
];

/// An engine without threads never frees the groups of tasks that its own physics makes.
const LEAK_WITHOUT_THREADS: [&str; 1] = ["at exit in PagedAllocator: N16WorkerThreadPool5GroupE"];

pub fn run(godot: &Godot, config: &Config, options: &Options) -> Result<Report> {
    let judge = |command, scanner| judge(command, scanner, config, options);
    let mut command = godot.command(&files::project());
    match config.host {
        Host::Headless => {
            command.args(["--headless", RUNNER]);
            judge(command, Scanner::default())
        }
        Host::Rendered(method) => {
            let screen = Screen::open()?;
            screen.attach(command.args([RUNNER, "--rendering-method", method]));
            judge(command, Scanner::default())
        }
        // Setting these up takes seconds, which a filtered run should not spend on nothing.
        _ if !may_match(config.group, options.filter.as_deref())? => Ok(Report::default()),
        Host::Exported | Host::Trimmed(_) => {
            let (mut template, folder) = (godot.template()?, tempfile::tempdir()?);
            if let Host::Trimmed(classes) = config.host {
                template.path = super::trim::without(classes, &template.path, folder.path())?;
            }
            let export = Export { zip: &package::of_installed()?, template, emulator: None };
            run_exported(godot, &export, config, options)
        }
        Host::Editor | Host::EditorWithoutLibrary => {
            let scratch = scratch(&package::of_installed()?, config)?;
            let mut scanner = Scanner::default();
            if config.host == Host::EditorWithoutLibrary {
                scratch.remove_libraries()?;
                scanner.tolerate_outside_tests(&MISSING_LIBRARY);
            }
            scratch.add_settings(EDITOR_PLUGINS)?;
            // No import comes first: the editor's first start is when plugins tend to break.
            judge(godot.editor(scratch.path())?, scanner)
        }
    }
}

/// What a game is exported from, and what runs it.
pub struct Export<'a> {
    pub zip: &'a [u8],
    pub template: Template,
    pub emulator: Option<Command>,
}

pub fn run_exported(
    godot: &Godot,
    export: &Export,
    config: &Config,
    options: &Options,
) -> Result<Report> {
    let scratch = scratch(export.zip, config)?;
    scratch.add_settings(EXPORTED)?;
    let game = godot.export_with(scratch.path(), &export.template)?;
    // The game must need nothing but what was exported.
    drop(scratch);
    let mut command =
        export.emulator.as_ref().map_or_else(|| game.command(), |it| game.command_in(it));
    command.arg("--headless");
    let mut scanner = Scanner::default();
    if export.template.os == "web-nothreads" {
        scanner.tolerate_outside_tests(&LEAK_WITHOUT_THREADS);
    }
    judge(command, scanner, config, options)
}

fn scratch(zip: &[u8], config: &Config) -> Result<Scratch> {
    let group = format!("tests/{}", config.group);
    let runner = ["tests/runner.tscn", "tests/runner.gd", "tests/editor_runner", "tests/support"];
    let demos = files::project().join(&group).join("demos").is_dir().then_some("demos");
    Scratch::from_zip(zip, RUNNER, &[&runner[..], &[&group], demos.as_slice()].concat())
}

/// Whether the filter selects a test of the group, going by the suites' text.
fn may_match(group: &str, filter: Option<&str>) -> Result<bool> {
    let Some(filter) = filter else { return Ok(true) };
    let folder = files::project().join("tests").join(group);
    for file in files::list(&folder)? {
        let Some(suite) = file.strip_suffix("_test.gd") else { continue };
        let source = files::read_text(&folder.join(&file))?;
        for method in source.lines().filter_map(|line| line.strip_prefix("func test_")) {
            let name = method.split('(').next().unwrap_or_default();
            let title = |dim| format!("{group}/{suite}_test/test_{name}[{dim}]");
            if title("2D").contains(filter) || title("3D").contains(filter) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn judge(
    mut command: Command,
    mut scanner: Scanner,
    config: &Config,
    options: &Options,
) -> Result<Report> {
    if let Some(fps) = config.fps {
        command.args(["--fixed-fps", &fps.to_string()]);
    }
    command.env("GODOT_EDITOR_CUSTOM_FEATURES", config.feature).arg("--");
    command.arg(format!("--group={}", config.group)).arg(format!("--config={}", config.name));
    command.args(options.filter.iter().map(|filter| format!("--filter={filter}")));
    command.args(&options.user_args);

    let status = process::watch(command, Duration::from_secs(options.timeout), |line| {
        if options.verbose {
            println!("{line}");
        }
        scanner.read(line)
    })?;
    Ok(scanner.finish(status.into()))
}
