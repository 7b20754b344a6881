//! `cargo xtask lint`: formatters and linters for both languages.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::addon::{self, Profile};
use crate::godot::Godot;
use crate::{files, layers, old_api, process};

pub fn run(profile: Profile) -> Result<()> {
    let cargo = |arguments: &str| process::run(process::cargo().args(arguments.split(' ')));
    let clippy = |part| cargo(&format!("clippy --quiet {part} --all-targets -- --deny warnings"));
    let checks: [(&str, &dyn Fn() -> Result<()>); _] = [
        ("rustfmt", &|| cargo("fmt --all --check")),
        // Alone, or xtask's features of shared crates would have all the bindings checked anew.
        ("clippy on the extension", &|| clippy("--package smooth")),
        ("clippy on the rest", &|| clippy("--workspace --exclude smooth")),
        ("the direction of imports", &layers::check),
        ("gdformat", &|| gdtoolkit("gdformat", &["--check"])),
        ("gdlint", &|| gdtoolkit("gdlint", &[])),
        ("the addon against the oldest Godot", &old_api::check),
        ("static typing", &|| check_typing(profile)),
    ];
    let mut failed = Vec::new();
    for (name, check) in checks {
        println!("Checking {name}");
        if let Err(error) = check() {
            eprintln!("error: {error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn gdtoolkit(name: &str, arguments: &[&str]) -> Result<()> {
    let program = process::which(name)
        .with_context(|| format!("{name} is not in PATH; `pip install gdtoolkit` provides it"))?;
    process::run(Command::new(program).args(arguments).arg(".").current_dir(files::project()))
}

/// Under the feature tag `lint`, `project.godot` makes a declaration without a type an error.
fn check_typing(profile: Profile) -> Result<()> {
    let godot = Godot::find()?;
    addon::install(profile)?;
    godot.import(&files::project())?;
    let mut command = godot.command(&files::project());
    // Should the script itself not compile, the engine would idle for ever without `--quit`.
    command.args(["--headless", "--quit", "--script", "res://tests/check_typing.gd"]);
    let log = process::output(command.env("GODOT_EDITOR_CUSTOM_FEATURES", "lint"))?;
    let verdict = log.lines().find(|line| line.ends_with("scripts are statically typed"));
    println!("{}", verdict.with_context(|| format!("the check did not finish:\n{log}"))?);
    Ok(())
}
