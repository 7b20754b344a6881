//! Networked motion in the engine: `SmoothSync2D`, `SmoothSync3D` and `SmoothClock`.
//!
//! A node's snapshots live in a [`stream::Stream`], which any thread may use. While the node is in
//! the tree it also has a [`sync_node::SyncNode`] in its dimension's [`registry::Registry`], which the
//! heartbeat drives on the main thread. No lock or borrow is held across a call that can run a
//! script; a stream is locked before its timeline, never after.

pub mod api;
pub mod clocks;
mod network;
mod news;
mod overrides;
mod playback;
mod registry;
mod sending;
pub mod stream;
mod sync_node;
mod time;
pub mod timeline;
mod visibility;
pub mod warnings;

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

pub use news::{News, take_news};
pub use registry::{Replicated, Replicated as Rostered, announce_jump, announce_shift};

pub fn start_of_tick() {
    Dim2::registry().start_of_tick();
    Dim3::registry().start_of_tick();
}

/// Records and sends. Call it after each tick's last move.
pub fn end_of_tick() {
    if network::poll_all() {
        let tick = time::Tick::current();
        Dim2::registry().end_of_tick(&tick);
        Dim3::registry().end_of_tick(&tick);
        network::flush_all();
    }
}

/// Plays back. Call it after the multiplayer poll, before the Smooth nodes are written.
pub fn frame() {
    let timelines = timeline::step_all();
    Dim2::registry().frame();
    Dim3::registry().frame();
    // After the bodies, so that a call finds them where they are at its time.
    timelines.into_iter().for_each(clocks::class().dispatch);
}

/// Lets go of every engine object.
pub fn shut_down() {
    timeline::owners().into_iter().for_each(clocks::class().drop_calls);
    Dim2::registry().clear();
    Dim3::registry().clear();
    network::clear();
}

/// The longest delay of any clock, for the debugger's monitor.
pub fn delay_ms() -> f64 {
    1000.0 * timeline::longest_delay()
}

pub fn node_count() -> usize {
    Dim2::registry().count() + Dim3::registry().count()
}

/// Our data stays consistent between statements, so a poisoned lock is still good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find<T: GodotClass>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}
