//! Running other programs.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use crate::files;

/// The Cargo that started xtask, at the top of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(files::root());
    command
}

/// Looks a program up in `PATH`.
pub fn which(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(&file)).find(|path| path.is_file())
}

/// Runs a command on our terminal and insists that it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let status = Running::start(command)?.0.wait()?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(())
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({})\n{}", output.status, errors.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A child that does not outlive its owner.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        Ok(Self(child.with_context(|| format!("cannot run {}", command.get_program().display()))?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the child is gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Passes each line of a command's output, both streams in order, to `on_line`, which says
/// whether the line shows progress. After `patience` without progress the command is killed,
/// and the result is `None`.
pub fn watch(
    mut command: Command,
    patience: Duration,
    mut on_line: impl FnMut(&str) -> bool,
) -> Result<Option<ExitStatus>> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = Running::start(&mut command)?;
    // The command holds writing ends of the pipe, which would keep it open for ever.
    drop(command);

    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(io::Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });

    let mut last_progress = Instant::now();
    while last_progress.elapsed() < patience {
        match lines.recv_timeout(Duration::from_millis(200)) {
            Ok(line) => {
                if on_line(String::from_utf8_lossy(&line).trim_end()) {
                    last_progress = Instant::now();
                }
            }
            // Not the pipe's end but the child's counts: its own children may hold the pipe.
            Err(silence) => match child.0.try_wait()? {
                Some(status) => return Ok(Some(status)),
                None if silence == RecvTimeoutError::Disconnected => {
                    thread::sleep(Duration::from_millis(5));
                }
                None => {}
            },
        }
    }
    Ok(None)
}
