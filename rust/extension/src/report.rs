//! Errors and warnings, all in one form: who, what is wrong, and the cure.

use std::fmt::Display;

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
