//! What replication needs of the `SmoothClock` class, which it cannot import.
//!
//! The class installs itself at start-up, before any node can exist.

use std::sync::OnceLock;

use godot::prelude::*;

use super::timeline::SharedTimeline;

/// A `SmoothClock`, kept alive, with its timeline.
#[derive(Clone)]
pub struct SharedClock {
    pub object: Gd<Resource>,
    pub timeline: SharedTimeline,
}

pub struct ClockClass {
    /// A new clock, as the project settings describe it. May run a script.
    pub make: fn() -> SharedClock,
    /// The clock with this id, if it is alive.
    pub find: fn(InstanceId) -> Option<SharedClock>,
    /// Emits a clock's signal and makes its calls, as far as they are due.
    pub dispatch: fn(InstanceId),
    pub drop_calls: fn(InstanceId),
}

static CLASS: OnceLock<ClockClass> = OnceLock::new();

pub fn install(class: ClockClass) {
    CLASS.get_or_init(|| class);
}

pub(super) fn class() -> &'static ClockClass {
    CLASS.get().expect("the class is installed when the library is loaded")
}
