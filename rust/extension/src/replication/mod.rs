//! Networked motion in the engine: `SmoothSync2D`, `SmoothSync3D` and `SmoothClock`.
//!
//! A node's snapshots live in a [`stream::Stream`], which any thread may use. While the node is in
//! the tree it also has a [`member::Member`] in its dimension's [`roster::Roster`], which the
//! heartbeat drives on the main thread. No lock or borrow is held across a call that can run a
//! script; a stream is locked before its timeline, never after.

mod audience;
pub mod clock;
mod hold;
mod member;
mod network;
mod news;
mod playback;
pub mod port;
mod roster;
mod sending;
mod settings;
pub mod stream;
mod time;
mod timeline;
pub mod warnings;

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

pub use news::{News, take_news};
pub use roster::{Rostered, announce_jump, announce_shift};
pub use settings::register_project_settings;

pub fn start_of_tick() {
    Dim2::roster().start_of_tick();
    Dim3::roster().start_of_tick();
}

/// Records and sends. Call it after each tick's last move.
pub fn end_of_tick() {
    if network::poll_all() {
        let tick = time::Tick::current();
        Dim2::roster().end_of_tick(&tick);
        Dim3::roster().end_of_tick(&tick);
        network::flush_all();
    }
}

/// Plays back. Call it after the multiplayer poll, before the Smooth nodes are written.
pub fn frame() {
    let timelines = timeline::step_all();
    Dim2::roster().frame();
    Dim3::roster().frame();
    // After the bodies, so that a call finds them where they are at its time.
    timelines.into_iter().for_each(clock::dispatch);
}

/// Lets go of every engine object.
pub fn shut_down() {
    timeline::owners().into_iter().for_each(clock::drop_calls);
    Dim2::roster().clear();
    Dim3::roster().clear();
    network::clear();
}

/// The longest delay of any clock, for the debugger's monitor.
pub fn delay_ms() -> f64 {
    1000.0 * timeline::longest_delay()
}

pub fn node_count() -> usize {
    Dim2::roster().count() + Dim3::roster().count()
}

/// Our data stays consistent between statements, so a poisoned lock is still good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find<T: GodotClass>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}
