//! Networked motion in the engine: peers, packets, visibility and playback.
//!
//! A node's snapshots and settings live in a [`stream::Stream`], which any thread may use. While
//! the node is in the tree it also has a [`sync_node::SyncNode`] in its dimension's
//! [`registry::Registry`], which the heartbeat drives on the main thread.
//!
//! No lock or borrow is held across a call that can run a script, and nodes are found anew after
//! one. A stream is locked before its timeline, never after. Those who draw hear of playback only
//! through [`news`].

pub mod api;
mod bindings;
pub mod clocks;
mod network;
mod news;
mod outbox;
mod overrides;
mod playback;
mod predicting;
mod properties;
mod receiving;
mod reference;
mod registry;
mod role;
mod sending;
mod shifts;
mod state;
pub mod stream;
mod sync_node;
mod synchronizers;
mod time;
pub mod timeline;
mod visibility;
mod walls;
pub mod warnings;

use smooth_core::{Dim2, Dim3};

pub use news::{News, take_news};
pub use registry::Replicated;
pub use shifts::{announce_jump, announce_shift};

pub fn start_of_tick() {
    Dim2::registry().start_of_tick();
    Dim3::registry().start_of_tick();
}

/// Records and sends. Call it after each tick's last move.
pub fn end_of_tick() {
    receive();
    if network::poll_all() {
        let tick = time::Tick::current();
        synchronizers::refresh();
        Dim2::registry().end_of_tick(tick);
        Dim3::registry().end_of_tick(tick);
        time::note_sampled(tick);
        network::flush_all(tick.number);
    }
}

/// Plays back. Call it after the multiplayer poll, before the Smooth nodes are written.
pub fn frame() {
    receive();
    let timelines = timeline::step_all();
    Dim2::registry().frame();
    Dim3::registry().frame();
    time::note_drawn();
    // After the bodies, so that a call finds them where they are at its time.
    timelines.into_iter().for_each(clocks::class().dispatch);
}

fn receive() {
    Dim2::registry().sweep();
    Dim3::registry().sweep();
    network::receive_all();
    Dim2::registry().emit_arrivals();
    Dim3::registry().emit_arrivals();
}

/// Lets go of every engine object.
pub fn shut_down() {
    timeline::owners().into_iter().for_each(clocks::class().drop_calls);
    Dim2::registry().clear();
    Dim3::registry().clear();
    network::clear();
    synchronizers::clear();
}

/// The longest delay of any clock, for the debugger's monitor.
pub fn delay_ms() -> f64 {
    1000.0 * timeline::longest_delay()
}

pub fn node_count() -> usize {
    Dim2::registry().count() + Dim3::registry().count()
}
