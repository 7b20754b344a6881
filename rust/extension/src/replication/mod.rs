//! Networked motion in the engine. The protocol is `smooth_core::replication`; this observes the
//! game for it, carries its packets and applies its effects.
//!
//! The steps here are for the main thread. Each is a list of turns under the [`protocol`]'s lock, with
//! all that can run a script between them. Those who draw hear of playback only through [`News`].

pub mod api;
mod backlog;
pub mod clocks;
mod effects;
mod overrides;
pub mod properties;
mod protocol;
mod scene;
mod synchronizers;
mod time;
mod transport;
mod walls;
pub mod warnings;

use smooth_core::{Dim2, Dim3};

pub use self::api::{announce_jump, announce_shift};
use self::effects::{apply_each, settle};
pub use self::protocol::{News, Replicated, take_news};
use self::protocol::{lock, lock_now};
use crate::engine::Packed;

pub fn start_of_tick() {
    begin_tick::<Dim2>();
    begin_tick::<Dim3>();
}

/// Records and sends. Call it after each tick's last move.
pub fn end_of_tick() {
    receive();
    let gone = transport::poll_all();
    for &api in &gone {
        lock().both(
            |nodes, network| nodes.evacuate(network, api),
            |nodes, network| nodes.evacuate(network, api),
        );
    }
    settle_both();
    gone.into_iter().for_each(transport::close);
    synchronizers::refresh();
    record::<Dim2>();
    record::<Dim3>();
    synchronizers::answer();
    lock().both(|nodes, network| nodes.send(network), |nodes, network| nodes.send(network));
    transport::flush_all();
    settle_both();
}

/// Plays back. Call it after the multiplayer poll, before the Smooth nodes are written.
pub fn frame() {
    receive();
    lock().network.clocks.begin_frame();
    play::<Dim2>();
    play::<Dim3>();
    // After the bodies, so that a call finds them where they are at its time.
    clocks::dispatch_all();
}

/// Lets go of every engine object.
pub fn shut_down() {
    clocks::clear();
    overrides::clear();
    properties::clear();
    transport::clear();
    synchronizers::clear();
}

/// The longest delay of any clock, for the debugger's monitor.
pub fn delay_ms() -> f64 {
    1000.0 * lock().network.clocks.iter().map(|it| it.clock.delay()).fold(0.0, f64::max)
}

pub fn node_count() -> usize {
    lock().count()
}

fn receive() {
    lock_now().both(|nodes, network| nodes.sweep(network), |nodes, network| nodes.sweep(network));
    if transport::poll_receivers() {
        properties::refresh_all::<Dim2>();
        properties::refresh_all::<Dim3>();
    }
    lock().receive();
    settle_both();
    apply_each::<Dim2>(|nodes, network| nodes.next_arrival(network));
    apply_each::<Dim3>(|nodes, network| nodes.next_arrival(network));
}

fn settle_both() {
    settle::<Dim2>();
    settle::<Dim3>();
}

fn begin_tick<D: Replicated>() {
    let sweeps = lock_now().with::<D, _>(|nodes, network| nodes.begin_tick(network));
    settle::<D>();
    for sweep in sweeps {
        let walls = walls::on(&sweep);
        lock().with::<D, _>(|nodes, _| nodes.fence_in(&sweep, walls));
    }
    lock().with::<D, _>(|nodes, network| nodes.meet_tick(network));
    settle::<D>();
    apply_each::<D>(|nodes, network| nodes.next_correction(network));
}

fn record<D: Replicated>() {
    properties::refresh_all::<D>();
    let unread = lock().with::<D, _>(|nodes, network| nodes.end_tick(network));
    settle::<D>();
    for unread in unread {
        let Some(values) =
            properties::of::<D>(unread.node).map(|it| it.read(unread.node, unread.body))
        else {
            continue;
        };
        lock().with::<D, _>(|nodes, network| nodes.record_values(network, unread, values.iter()));
    }
}

fn play<D: Replicated>() {
    let mut protocol = lock();
    let mut writes = std::mem::take(&mut D::side(&mut protocol).0.writes);
    protocol.with::<D, _>(|nodes, network| {
        nodes.frame(network, |handle, local| {
            writes.push((handle.body.clone(), Packed::pack(local)))
        });
    });
    drop(protocol);
    settle::<D>();
    if writes.len() < writes.capacity() / 4 {
        writes.shrink_to_fit();
    }
    writes.drain(..).for_each(|(body, local)| body.set_local(&local));
    D::side(&mut lock()).0.writes = writes;
    apply_each::<D>(|nodes, network| nodes.next_in_frame(network));
}
