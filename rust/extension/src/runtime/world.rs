//! The two worlds, and carrying out what they have worked out: read, compute, write, tell.
//!
//! A world is behind a mutex, because nodes are made and set up on any thread. While it is held
//! only getters are called. Whatever can run a script (a write, a signal, a message) is done here,
//! after it is released. Only the main thread may have a world read the scene.

use std::sync::{LazyLock, Mutex, MutexGuard};

use godot::prelude::*;
use smooth_core::world::{self, Link, Problem};
use smooth_core::{Dim2, Dim3};

use super::first_callback::PhysicsSpace;
use super::rendering::Rendered;
use crate::engine::{self, Twin, report};
use crate::replication::Replicated;
use crate::sinks::nodes;
use crate::sources::scene::{Tree, find_key};

pub type World<D> = world::World<D, Tree<D>>;

/// A dimension, with all that the runtime needs of it.
pub trait Driven: Replicated + PhysicsSpace + Rendered {
    fn world() -> &'static Mutex<World<Self>>;
}

macro_rules! impl_driven {
    ($($space:ty),*) => {$(
        impl Driven for $space {
            fn world() -> &'static Mutex<World<Self>> {
                static WORLD: LazyLock<Mutex<World<$space>>> =
                    LazyLock::new(|| Mutex::new(World::new(Tree::default())));
                &WORLD
            }
        }
    )*};
}
impl_driven!(Dim2, Dim3);

pub fn lock<D: Driven>() -> MutexGuard<'static, World<D>> {
    engine::lock(D::world())
}

/// Changes the world, and then makes the writes that come of it. For the main thread only.
pub fn change<D: Driven, T>(work: impl FnOnce(&mut World<D>) -> T) -> T {
    let mut world = lock::<D>();
    let result = work(&mut world);
    let mut batch = world.take_batch();
    while world.next_writes(&mut batch) {
        drop(world);
        batch.drain(..).for_each(|write| nodes::write(&write));
        world = lock::<D>();
    }
    world.return_batch(batch);
    result
}

/// Like [`change`], and then tells of all that has happened, but for `teleported`.
pub fn step<D: Driven, T>(work: impl FnOnce(&mut World<D>) -> T) -> T {
    let result = change::<D, T>(work);
    let (jumped, announcements, problems) = {
        let mut world = lock::<D>();
        let events = world.events();

        (
            std::mem::take(&mut events.jumped),
            std::mem::take(&mut events.announcements),
            std::mem::take(&mut events.problems),
        )
    };
    if !jumped.is_empty() {
        D::after_jumps(&jumped);
    }
    announcements.iter().for_each(super::jumps::announce::<D>);
    problems.into_iter().for_each(|(key, problem)| report_problem::<D>(key, problem));
    result
}

/// Call it in a frame, when the pictures have made their jumps.
pub fn emit_signals<D: Driven>() {
    // Those that a handler causes wait for the next pass, so that no handler can hang the frame.
    let signals = std::mem::take(&mut lock::<D>().events().signals);
    for (key, by) in signals {
        if let Some(mut node) = find_key::<Node>(key) {
            node.emit_signal("teleported", &[D::EngineTransform::from_core(by).to_variant()]);
        }
    }
}

pub fn member_of(link: Link) -> &'static str {
    if link == Link::Target { "target" } else { "relative_to" }
}

fn report_problem<D: Driven>(key: world::Key, problem: Problem) {
    let Some(subject) = find_key(key).as_ref().map(report::describe) else { return };
    match problem {
        Problem::NothingToFollow => report::warning(
            subject,
            "target",
            format_args!(
                "it has nothing to follow. Put it under a Node{}, or set a target.",
                D::SUFFIX
            ),
        ),
        Problem::Circle(link, other) => {
            let name = find_key::<Node>(other).map(|other| other.get_name()).unwrap_or_default();
            let problem = format_args!(
                "\"{name}\" is itself moved by this node, so it is ignored. Name a node that moves by itself."
            );
            report::error(subject, member_of(link), problem);
        }
    }
}
