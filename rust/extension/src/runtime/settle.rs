//! Carrying out what a world has worked out: read, compute, write, tell.
//!
//! Whatever can run a script (a write, a signal, a message) is done here, with no lock held. For
//! the main thread only.

use std::cell::Cell;
use std::sync::MutexGuard;

use godot::prelude::*;
use smooth_core::history::Report;
use smooth_core::world::{Announcement, Events, Key, Link, Problem};
use smooth_core::{Dim2, Dim3};

use super::readers::{self, cameras, doppler, lenses, motion_vectors};
use super::world::{Driven, World, lock};
use super::{properties, skeletons, visibility};
use crate::engine::{Twin, on_main_thread, report, walk_ids};
use crate::replication::{self, News, take_news};
use crate::sinks::nodes;
use crate::sources::scene::{Tree, find_key, id_of};

/// Changes a world, and then does all that comes of it, but for `teleported`.
pub fn step<D: Driven, T>(work: impl FnOnce(&mut World<D>) -> T) -> T {
    let mut world = lock::<D>();
    let result = work(&mut world);
    let events = std::mem::take(write::<D>(world).events());
    settle(events);
    result
}

/// Like [`step`], in a Smooth node's notification, where a Logger must not get to free the node. It
/// makes the writes, and leaves the rest to the next step.
pub fn step_in_notification<D: Driven>(work: impl FnOnce(&mut World<D>)) {
    let mut world = lock::<D>();
    work(&mut world);
    drop(write::<D>(world));
}

fn write<D: Driven>(mut world: MutexGuard<'static, World<D>>) -> MutexGuard<'static, World<D>> {
    let (mut batch, mut muted) = (Vec::new(), None);
    while world.next_writes(&mut batch) {
        drop(world);
        muted.get_or_insert_with(doppler::mute::<D>);
        batch.drain(..).for_each(|write| nodes::write(&write));
        world = lock::<D>();
    }
    world
}

fn settle<D: Driven>(events: Events<D, Tree<D>>) {
    let Events { watches, found, movers, jumped_cameras, jumped_visuals, announcements, problems } =
        events;
    watches.into_iter().for_each(|(key, watches)| nodes::watch::<D>(id_of(key), watches));
    found.into_iter().map(id_of).for_each(readers::note_drawn);
    visibility::watch(movers);
    for (key, warp) in jumped_cameras {
        if warp.is_none() {
            lenses::cut(id_of(key));
        }
        cameras::follow_jump(id_of(key), warp.as_ref().and_then(D::in_plane));
    }
    motion_vectors::note_jumps(jumped_visuals);
    announcements.iter().for_each(announce::<D>);
    problems.into_iter().for_each(|(key, problem)| report_problem::<D>(key, problem));
}

/// Call it in a frame, when the pictures have made their jumps.
pub fn emit_signals<D: Driven>() {
    // Those that a handler causes wait for the next pass, so that no handler can hang the frame.
    let signals = lock::<D>().take_signals();
    for (key, by) in signals {
        if let Some(mut node) = find_key::<Node>(key) {
            node.emit_signal("teleported", &[D::EngineTransform::from_core(by).to_variant()]);
        }
    }
}

/// Every jump of a body passes through here, whether it was called for or found. The move itself
/// may have been made, or may show only at the second sample from now.
fn announce<D: Driven>(jump: &Announcement<D>) {
    cut_beneath(id_of(jump.body));
    if jump.warp.is_none() {
        lenses::cut_beneath(id_of(jump.body));
    }
    if !jump.is_reset {
        replication::announce_jump::<D>(jump.body, jump.warp.as_ref());
        hear_playback();
    }
}

/// A jump of a body is a cut for the properties and skeletons beneath it.
fn cut_beneath(body: InstanceId) {
    if properties::is_in_use() || skeletons::is_in_use() {
        let mut nodes = Vec::new();
        walk_ids(body, |node, _, _| {
            nodes.push(node);
            true
        });
        for node in nodes {
            skeletons::snap(node);
            properties::snap(node);
        }
    }
}

/// Tells the worlds what playback has done.
pub fn hear_playback() {
    if on_main_thread() {
        hear::<Dim2>();
        hear::<Dim3>();
    }
}

fn hear<D: Driven>() {
    for news in take_news::<D>() {
        step::<D, _>(|world| match news {
            News::Plays { body, plays } => world.nodes().set_played_back(body, plays),
            News::Cut { body, by, is_teleport } => {
                let report = if is_teleport { Report::New } else { Report::None };
                world.jump().follow_played_back_cut(body, &by, report);
            }
            News::Corrected { body, by } => world.jump().correct_body(body, &by),
            News::Teleports { body } => world.jump().cut_body(body),
        });
    }
}

pub fn member_of(link: Link) -> &'static str {
    if link == Link::Target { "target" } else { "relative_to" }
}

fn report_problem<D: Driven>(key: Key, problem: Problem) {
    thread_local!(static HAS_WARNED_OF_THREAD: Cell<bool> = const { Cell::new(false) });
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
        Problem::ThreadedPhysics if !HAS_WARNED_OF_THREAD.replace(true) => report::warning(
            subject,
            "newest_step",
            "it is ignored, because each frame would have to wait for the physics thread. Turn it \
             off, or turn off the project's Run on Separate Thread.",
        ),
        Problem::ThreadedPhysics => {}
        Problem::Circle(link, other) => {
            let name = find_key::<Node>(other).map(|other| other.get_name()).unwrap_or_default();
            let problem = format_args!(
                "\"{name}\" is itself moved by this node, so it is ignored. Name a node that moves by itself."
            );
            report::error(subject, member_of(link), problem);
        }
    }
}
