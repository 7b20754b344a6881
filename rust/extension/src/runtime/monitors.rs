//! The Smooth nodes' figures in the debugger's Monitors tab.

use std::cell::Cell;
use std::time::{Duration, Instant};

use godot::classes::Performance;
use godot::prelude::*;
use smooth_core::world::Census;
use smooth_core::{Dim2, Dim3};

use super::world::{Driven, lock};
use crate::engine::build;
use crate::engine::raw::HEAP;

type Monitor = (&'static str, fn() -> f64);

const MONITORS: [Monitor; 8] = [
    ("smooth/nodes_2d", || census::<Dim2>().nodes as f64),
    ("smooth/nodes_3d", || census::<Dim3>().nodes as f64),
    ("smooth/moving_nodes", || (census::<Dim2>().moving + census::<Dim3>().moving) as f64),
    ("smooth/frame_time_usec", || AVERAGE_USEC.get()),
    ("smooth/network_nodes", || crate::replication::node_count() as f64),
    ("smooth/network_delay_ms", crate::replication::delay_ms),
    ("smooth/memory_bytes", || HEAP.bytes() as f64),
    ("smooth/allocations", || HEAP.allocations() as f64),
];

fn census<D: Driven>() -> Census {
    lock::<D>().nodes().census()
}

/// The debugger asks once a second, so the time is averaged over about this many frames.
const AVERAGED_FRAMES: f64 = 30.0;

thread_local! {
    static ADDED: Cell<bool> = const { Cell::new(false) };
    static SPENT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static AVERAGE_USEC: Cell<f64> = const { Cell::new(0.0) };
}

pub fn add() {
    if build::has_monitors() && !ADDED.replace(true) {
        for (name, read) in MONITORS {
            Performance::singleton()
                .add_custom_monitor(name, &Callable::from_fn(name, move |_| read()));
        }
    }
}

pub fn remove() {
    for (name, _) in MONITORS {
        if ADDED.get() && Performance::singleton().has_custom_monitor(name) {
            Performance::singleton().remove_custom_monitor(name);
        }
    }
}

pub fn next_frame() {
    let spent = SPENT.take().as_secs_f64() * 1e6;
    AVERAGE_USEC.set(AVERAGE_USEC.get() + (spent - AVERAGE_USEC.get()) / AVERAGED_FRAMES);
}

/// Counts the time until it is dropped toward this frame's.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        SPENT.set(SPENT.get() + self.0.elapsed());
    }
}
