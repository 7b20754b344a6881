//! Errors and warnings, all in one form: who, what is wrong, and the cure.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::global::{push_error, push_warning};
use godot::prelude::*;

/// Reports a refused value or call. `subject` is a class name or [`describe`]'s result.
///
/// A user's logger may call back into the library: hold no lock.
pub fn error(subject: impl Display, member: &str, problem_and_cure: impl Display) {
    push_error(&[format!("{subject}: {member}: {problem_and_cure}").to_variant()]);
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

/// Like [`error`], but silent while a script repeats its mistake frame after frame.
pub fn refuse(node: &Gd<Node>, member: &'static str, problem_and_cure: String) {
    /// Refusals no more than this many frames apart belong to one run.
    const GAP: u64 = 120;
    /// How many different messages one run may give.
    const VARIETY: u32 = 16;
    const REMEMBERED: usize = 4096;
    type Run = (u64, u32, String);
    static RUNS: Mutex<BTreeMap<(InstanceId, &str), Run>> = Mutex::new(BTreeMap::new());

    let now = Engine::singleton().get_process_frames();
    let mut runs = RUNS.lock().unwrap_or_else(PoisonError::into_inner);
    if runs.len() >= REMEMBERED {
        runs.clear();
    }
    let (frame, count, last) = runs.entry((node.instance_id(), member)).or_default();
    if now.saturating_sub(std::mem::replace(frame, now)) > GAP {
        (*count, *last) = (0, String::new());
    }
    if *last != problem_and_cure && *count < VARIETY {
        (*count, *last) = (*count + 1, problem_and_cure.clone());
        drop(runs);
        error(describe(node), member, problem_and_cure);
    }
}
