//! Smooth2D and Smooth3D. `class` declares their members once; the rest is generic.

mod class;
mod editor;
mod methods;
mod notifications;
mod rules;

use godot::prelude::*;

use crate::engine::report;
use crate::runtime::driver::{Driven, Key};

/// A Smooth node, with its Rust instance unborrowed so that the engine may call back into it.
struct This<D: Driven> {
    node: Gd<D::Node>,
    key: Key,
}

impl<D: Driven> This<D> {
    fn as_node(&self) -> Gd<Node> {
        self.node.clone().upcast()
    }

    /// Passes a good value on, and reports a bad one.
    fn accept<T>(&self, member: &'static str, checked: Result<T, String>) -> Option<T> {
        checked
            .map_err(|problem| report::error(report::describe(&self.as_node()), member, problem))
            .ok()
    }
}
