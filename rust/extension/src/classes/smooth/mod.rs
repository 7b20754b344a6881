//! Smooth2D and Smooth3D. `class` declares their members once; the rest is generic.

mod class;
mod editor;
mod methods;
mod notifications;
mod rules;
mod warnings;

use std::marker::PhantomData;

use godot::prelude::*;
use smooth_core::stages::Settings;
use smooth_core::world::Key;

use crate::engine::{find, report};
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::key_of;

/// A Smooth node, with its Rust instance unborrowed so that the engine may call back into it.
struct This<D> {
    id: InstanceId,
    dimension: PhantomData<D>,
}

impl<D: Driven> This<D> {
    fn new(id: InstanceId) -> Self {
        Self { id, dimension: PhantomData }
    }

    /// `None` if a script has freed it meanwhile.
    fn node(&self) -> Option<Gd<Node>> {
        find(self.id)
    }

    fn key(&self) -> Key {
        key_of(self.id)
    }

    fn settings(&self) -> Settings<D> {
        lock::<D>().nodes().settings(self.key())
    }

    /// Passes a good value on, and reports a bad one.
    fn accept<T>(&self, member: &'static str, checked: Result<T, String>) -> Option<T> {
        if let Err(problem) = &checked
            && let Some(node) = self.node()
        {
            report::error(report::describe(&node), member, problem);
        }
        checked.ok()
    }
}
