//! The moments in each iteration of the engine at which the library acts.
//!
//! They come from signals, so that no node pays for a callback, and no user's script can replace
//! one. Only the moment after all `_process` calls has no signal; a hidden node stands in for it.

use std::cell::{Cell, RefCell};

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, RenderingServer, Window};
use godot::prelude::*;
use smooth_core::world::{Frame, Tick};
use smooth_core::{Dim2, Dim3};

use super::rendering::{Rendered, keep_drawing};
use super::world::{World, emit_signals, lock, step};
use super::{
    audit, buffers, cameras, first_callback, hear_playback, monitors, properties, skeletons,
};
use crate::engine::{defer, find, scene_tree, walk};
use crate::replication;
use crate::sources::meshes;
use crate::sources::scene::key_of;

/// Does the same with both worlds, and carries out what comes of it.
macro_rules! step_both {
    (|$world:ident| $work:expr) => {
        step(|$world: &mut World<Dim2>| $work);
        step(|$world: &mut World<Dim3>| $work);
    };
}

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
        connect(signal, Callable::from_fn("smooth_beat", move |_| beat()));
    }
    for (signal, note) in
        [("node_added", node_added as fn(&Gd<Node>)), ("node_removed", node_removed)]
    {
        let callable = Callable::from_fn("smooth_tree", move |arguments| {
            arguments.iter().filter_map(|node| node.try_to().ok()).for_each(|node| note(&node));
        });
        connect(Signal::from_object_signal(&tree, signal), callable);
    }
    walk(root.upcast(), |node| {
        cameras::note(node);
        true
    });
    monitors::add();
    // The root may be busy adding the very node that called us.
    defer(keep_late_hook);
    if Engine::singleton().is_in_physics_frame() {
        start_of_tick();
    }
}

fn connect(signal: Signal, callable: Callable) {
    signal.connect(&callable);
    CONNECTIONS.with_borrow_mut(|connections| connections.push((signal, callable)));
}

fn node_added(node: &Gd<Node>) {
    let key = key_of(node.instance_id());
    lock::<Dim2>().note_change(key);
    lock::<Dim3>().note_change(key);
    audit::watch(node);
    cameras::note(node);
}

fn node_removed(node: &Gd<Node>) {
    let key = key_of(node.instance_id());
    lock::<Dim2>().exit(key);
    lock::<Dim3>().exit(key);
    audit::forget(key);
}

/// Lets go of the engine before the library is unloaded.
pub fn shut_down() {
    for (signal, callable) in CONNECTIONS.take() {
        if signal.object().is_some() && signal.is_connected(&callable) {
            signal.disconnect(&callable);
        }
    }
    monitors::remove();
    meshes::shut_down();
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
        audit::begin_tick();
        let _busy = monitors::Stopwatch::start();
        hear_playback();
        properties::restore();
        skeletons::restore();
        step_both!(|world| world.begin_tick());
        cameras::begin_tick();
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
    // The bodies have had their step.
    step_both!(|world| world.enqueue_seats(false));
}

fn end_of_tick() {
    if !TICK_FLAG.replace(false) {
        return;
    }
    let _busy = monitors::Stopwatch::start();
    hear_playback();
    let Some((tree, root)) = tree_and_root() else { return };
    let tick = Tick {
        length: root.get_physics_process_delta_time(),
        is_paused: tree.is_paused(),
        engine_interpolates: tree.is_physics_interpolation_enabled(),
    };
    step_both!(|world| world.end_tick(tick));
    cameras::end_tick(tick.engine_interpolates);
    properties::sample();
    skeletons::sample();
    buffers::end_of_tick();
    replication::end_of_tick();
    hear_playback();
    audit::end_tick();
    if scene_tree().is_some_and(|tree| !tree.is_paused()) {
        first_callback::before_step::<Dim2>();
        first_callback::before_step::<Dim3>();
    }
}

fn frame() {
    // Only if the first node arrived too late in a tick for its timer to fire.
    end_of_tick();
    audit::begin_frame();
    monitors::next_frame();
    let _busy = monitors::Stopwatch::start();
    keep_late_hook();
    replication::frame();
    hear_playback();
    let Some(frame) = this_frame() else { return };
    step_both!(|world| world.begin_frame(frame));
    keep_drawing();
    properties::draw();
    skeletons::draw();
    buffers::draw();
    emit_signals::<Dim2>();
    emit_signals::<Dim3>();
}

/// After all `_process` calls, and the calls that they deferred.
fn late_frame() {
    let _busy = monitors::Stopwatch::start();
    hear_playback();
    step_both!(|world| world.redraw());
    emit_signals::<Dim2>();
    emit_signals::<Dim3>();
}

fn before_drawing() {
    let _busy = monitors::Stopwatch::start();
    let Some(frame) = this_frame() else { return };
    // Idle timers and tweens may have moved things since.
    step_both!(|world| world.last_redraw());
    cameras::render(&frame);
    properties::render();
    Dim2::render(frame.engine_interpolates);
    Dim3::render(frame.engine_interpolates);
}

fn tree_and_root() -> Option<(Gd<SceneTree>, Gd<Window>)> {
    let tree = scene_tree()?;
    let root = tree.get_root()?;
    Some((tree, root))
}

fn this_frame() -> Option<Frame> {
    let ((tree, root), engine) = (tree_and_root()?, Engine::singleton());
    // `max` also turns a NaN, which a broken time scale can cause, into zero.
    Some(Frame {
        number: engine.get_process_frames(),
        fraction: engine.get_physics_interpolation_fraction().max(0.0),
        delta: root.get_process_delta_time().max(0.0),
        is_paused: tree.is_paused(),
        engine_interpolates: tree.is_physics_interpolation_enabled(),
    })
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
        defer(late_frame);
    }
}
