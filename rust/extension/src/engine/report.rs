//! Errors and warnings, all in one form: who, what is wrong, and the cure.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::global::{push_error, push_warning};
use godot::prelude::*;

/// Reports a refused value or call, unless it was just reported for the frame or tick before.
/// `subject` is a class name or [`describe`]'s result.
///
/// A user's logger may call back into the library: hold no lock.
pub fn error(subject: impl Display, member: &str, problem_and_cure: impl Display) {
    let problem = problem_and_cure.to_string();
    if !is_repeated(format!("{subject}: {member}"), &problem) {
        push_error(&[format!("{subject}: {member}: {problem}").to_variant()]);
    }
}

/// Like [`error`], for something that still works in part.
pub fn warning(subject: impl Display, member: &str, problem_and_cure: impl Display) {
    push_warning(&[format!("{subject}: {member}: {problem_and_cure}").to_variant()]);
}

/// A node's class, with its path or, outside the tree, its name.
pub fn describe(node: &Gd<Node>) -> String {
    let class = node.get_class();
    if node.is_inside_tree() {
        format!("{class} \"{}\"", node.get_path())
    } else {
        format!("{class} \"{}\"", node.get_name())
    }
}

/// One member's errors in frames or ticks that follow one another.
#[derive(Default)]
struct Run {
    /// The numbers of the frame and the tick at the first and the last error.
    first: [u64; 2],
    last: [u64; 2],
    told: Vec<String>,
}

/// Whether a script is only repeating the mistake of the frame or tick before.
fn is_repeated(key: String, problem: &str) -> bool {
    /// A value that is wrong in a new way each frame is reported this often.
    const VARIETY: usize = 16;
    /// After this many new runs, those that have ended are forgotten.
    const REMEMBERED: usize = 64;
    static RUNS: Mutex<BTreeMap<String, Run>> = Mutex::new(BTreeMap::new());

    let engine = Engine::singleton();
    let now = [engine.get_process_frames(), engine.get_physics_frames()];
    let goes_on = |run: &Run| (0..2).any(|clock| now[clock] <= run.last[clock] + 1);
    let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
    if runs.len().is_multiple_of(REMEMBERED) {
        runs.retain(|_, run| goes_on(run));
    }
    let run = runs.entry(key).or_default();
    if run.told.is_empty() || !goes_on(run) {
        *run = Run { first: now, ..Run::default() };
    }
    run.last = now;
    let is_new = run.told.len() < VARIETY && !run.told.iter().any(|told| told == problem);
    if is_new {
        run.told.push(problem.to_owned());
    }
    !is_new && run.first != now
}
