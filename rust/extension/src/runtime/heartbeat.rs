//! The moments in each iteration of the engine at which the library acts.
//!
//! They come from signals, so that no node pays for a callback, and no user's script can replace
//! one. Only the moment after all `_process` calls has no signal; a hidden node stands in for it.

use std::cell::{Cell, RefCell};

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

use super::{buffers, first_callback, hear_playback, properties, skeletons};
use crate::engine::{defer, find, scene_tree};
use crate::replication;
use crate::runtime::canvas;
use crate::runtime::driver;
use crate::runtime::monitors;

thread_local! {
    static CONNECTIONS: RefCell<Vec<(Signal, Callable)>> = const { RefCell::new(Vec::new()) };
    static LATE_HOOK: Cell<Option<InstanceId>> = const { Cell::new(None) };
    /// The number of the last tick that [`before_bodies`] ran for.
    static BEGUN_TICK: Cell<Option<u64>> = const { Cell::new(None) };
    /// Raised when a tick begins, and taken down after its last move.
    static TICK_FLAG: Cell<bool> = const { Cell::new(false) };
}

/// Makes the beats run from now on. Call it on the main thread when a node enters the tree.
pub fn start() {
    if CONNECTIONS.with_borrow(|connections| !connections.is_empty()) {
        return;
    }
    let Some(tree) = scene_tree() else { return };
    let Some(root) = tree.get_root() else { return };
    let beats: [(Signal, fn()); 4] = [
        // A script's lambda must be dropped before the script language ends, long before we do.
        (Signal::from_object_signal(&root, "tree_exited"), end_of_game),
        (Signal::from_object_signal(&tree, "physics_frame"), start_of_tick),
        (Signal::from_object_signal(&tree, "process_frame"), frame),
        (
            Signal::from_object_signal(&RenderingServer::singleton(), "frame_pre_draw"),
            before_drawing,
        ),
    ];
    for (signal, beat) in beats {
        let callable = Callable::from_fn("smooth_beat", move |_| beat());
        signal.connect(&callable);
        CONNECTIONS.with_borrow_mut(|connections| connections.push((signal, callable)));
    }
    monitors::add();
    // The root may be busy adding the very node that called us.
    defer(keep_late_hook);
    if Engine::singleton().is_in_physics_frame() {
        start_of_tick();
    }
}

/// Lets go of the engine before the library is unloaded.
pub fn shut_down() {
    for (signal, callable) in CONNECTIONS.take() {
        if signal.object().is_some() && signal.is_connected(&callable) {
            signal.disconnect(&callable);
        }
    }
    monitors::remove();
    end_of_game();
}

/// Has [`before_bodies`] run ahead of the physics callbacks of this dimension too.
pub fn precede_physics<D: first_callback::PhysicsSpace>() {
    first_callback::install::<D>(before_bodies);
}

/// The first thing in a tick, ahead of `_integrate_forces` and area signals.
fn before_bodies() {
    let number = Engine::singleton().get_physics_frames();
    if BEGUN_TICK.replace(Some(number)) != Some(number) {
        canvas::start_of_tick();
        properties::restore();
        skeletons::restore();
    }
}

fn end_of_game() {
    first_callback::remove::<Dim2>();
    first_callback::remove::<Dim3>();
    replication::shut_down();
    properties::shut_down();
    buffers::shut_down();
}

fn start_of_tick() {
    if TICK_FLAG.replace(true) {
        return;
    }
    before_bodies();
    // Physics timers and tweens run last in a tick, and deferred calls once more after them.
    // Deferring twice puts us behind the calls that those tweens defer themselves.
    let timer =
        scene_tree().and_then(|mut tree| tree.create_timer_ex(0.0).process_in_physics(true).done());
    let Some(mut timer) = timer else { return };
    let timeout = Callable::from_fn("smooth_tick", |_| defer(end_of_tick));
    timer.connect_flags("timeout", &timeout, ConnectFlags::DEFERRED);
    replication::start_of_tick();
    hear_playback();
}

fn end_of_tick() {
    if !TICK_FLAG.replace(false) {
        return;
    }
    let _busy = monitors::Stopwatch::start();
    hear_playback();
    let Some(tick) = scene_tree().and_then(|tree| driver::Tick::of(&tree)) else { return };
    driver::sample::<Dim2>(tick);
    driver::sample::<Dim3>(tick);
    canvas::end_of_tick();
    properties::sample();
    skeletons::sample();
    buffers::end_of_tick();
    replication::end_of_tick();
    hear_playback();
    if scene_tree().is_some_and(|tree| !tree.is_paused()) {
        first_callback::before_step::<Dim2>();
        first_callback::before_step::<Dim3>();
    }
}

fn frame() {
    // Only if the first node arrived too late in a tick for its timer to fire.
    end_of_tick();
    monitors::next_frame();
    let _busy = monitors::Stopwatch::start();
    keep_late_hook();
    replication::frame();
    hear_playback();
    let Some(time) = scene_tree().and_then(|tree| driver::FrameTime::of(&tree)) else { return };
    driver::draw::<Dim2>(time);
    driver::draw::<Dim3>(time);
    properties::draw();
    skeletons::draw();
    buffers::draw();
}

fn late_frame() {
    let _busy = monitors::Stopwatch::start();
    driver::redraw::<Dim2>();
    driver::redraw::<Dim3>();
}

/// Behind the calls that `_process` deferred, which may move things once more.
fn last_of_frame() {
    late_frame();
    let _busy = monitors::Stopwatch::start();
    driver::anchor::<Dim2>();
}

fn before_drawing() {
    let _busy = monitors::Stopwatch::start();
    // Idle timers and tweens may have moved a parent since.
    driver::anchor::<Dim2>();
    canvas::before_drawing();
}

/// Adds the hook, and puts it right again if a script has found and changed it.
fn keep_late_hook() {
    if let Some(mut hook) = LATE_HOOK.get().and_then(find::<Node>) {
        if hook.is_inside_tree()
            && hook.is_processing()
            && hook.get_process_mode() == ProcessMode::ALWAYS
        {
            return;
        }
        hook.queue_free();
    }
    let Some(mut root) = scene_tree().and_then(|tree| tree.get_root()) else { return };
    let mut hook = SmoothLateHook::new_alloc().upcast::<Node>();
    LATE_HOOK.set(Some(hook.instance_id()));
    hook.set_name("SmoothLateHook");
    hook.set_process_mode(ProcessMode::ALWAYS);
    hook.set_process_priority(i32::MAX);
    root.add_child_ex(&hook).internal(InternalMode::BACK).done();
}

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct SmoothLateHook {
    base: Base<Node>,
}

#[godot_api]
impl INode for SmoothLateHook {
    fn process(&mut self, _delta: f64) {
        // A signal's handler may send a notification to every node, this one included.
        let _released = self.base_mut();
        late_frame();
        defer(last_of_frame);
    }
}
