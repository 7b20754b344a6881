//! The moments in each iteration of the engine at which the library acts.
//!
//! They come from signals, so that no node pays for a callback, and no user's script can replace
//! one. For those that have no signal, a hidden node stands in.

use std::cell::{Cell, RefCell};

use godot::classes::object::ConnectFlags;
use godot::classes::tween::TweenPauseMode;
use godot::classes::{Engine, RenderingServer, Window};
use godot::prelude::*;
use smooth_core::world::{Frame, Tick};
use smooth_core::{Dim2, Dim3};

use super::readers::{self, cameras, gpu_particles, motion_vectors, soft_bodies};
use super::settle::{emit_signals, hear_playback, step};
use super::world::{self, Driven, Passage, World, lock};
use super::{
    animations, audit, buffers, first_callback, hook, monitors, properties, rendering, skeletons,
    visibility,
};
use crate::engine::raw::node;
use crate::engine::{build, defer, scene_tree, walk_ids};
use crate::replication;
use crate::sources::early_scripts;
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
    /// Every beat needs these, and finding them takes longer than most beats do.
    static TREE_AND_ROOT: RefCell<Option<(Gd<SceneTree>, Gd<Window>)>> = const { RefCell::new(None) };
    /// The number of the last tick that [`begin_tick`] ran for.
    static BEGUN_TICK: Cell<Option<u64>> = const { Cell::new(None) };
    /// Raised when a tick begins, and taken down after its last move.
    static TICK_FLAG: Cell<bool> = const { Cell::new(false) };
    static AWAITS_NEWCOMERS: Cell<bool> = const { Cell::new(false) };
    /// Whether this frame needs the moment after its last tween.
    static SHOWS_VALUES: Cell<bool> = const { Cell::new(false) };
}

/// Makes the beats run from now on. Call it on the main thread when a node enters the tree.
pub fn start() {
    if CONNECTIONS.with_borrow(|connections| !connections.is_empty()) {
        return;
    }
    let Some(tree) = scene_tree() else { return };
    let Some(root) = tree.get_root() else { return };
    TREE_AND_ROOT.set(Some((tree.clone(), root.clone())));
    early_scripts::look_for(&tree);
    let server = RenderingServer::singleton();
    let beats: [(Signal, fn()); 6] = [
        // A script's lambda must be dropped before the script language ends, long before we do.
        (Signal::from_object_signal(&root, "tree_exited"), end_of_game),
        (Signal::from_object_signal(&tree, "physics_frame"), start_of_tick),
        (Signal::from_object_signal(&tree, "process_frame"), frame),
        (Signal::from_object_signal(&server, "frame_pre_draw"), before_drawing),
        (Signal::from_object_signal(&server, "frame_post_draw"), after_drawing),
        // A renderer on a thread of its own may not have finished by the next input event.
        (Signal::from_object_signal(&root, "window_input"), after_drawing),
    ];
    for (signal, beat) in beats {
        connect(signal, Callable::from_fn("smooth_beat", move |_| beat()));
    }
    soft_bodies::hear_last(&Signal::from_object_signal(&server, "frame_pre_draw"));
    for (signal, has_entered) in [("node_added", true), ("node_removed", false)] {
        let callable = Callable::from_fn("smooth_tree", move |arguments| {
            arguments.iter().filter_map(|it| node::id_in(it)).for_each(|id| pass(id, has_entered));
        });
        connect(Signal::from_object_signal(&tree, signal), callable);
    }
    walk_ids(root.instance_id(), |id, _, _| {
        animations::note(id, true);
        readers::note_entered(id);
        first_callback::note(id);
        true
    });
    monitors::add();
    note_newcomer();
    // The root may be busy adding the very node that called us.
    defer(|| _ = keep_late_hook());
    if Engine::singleton().is_in_physics_frame() {
        start_of_tick();
    }
}

fn connect(signal: Signal, callable: Callable) {
    signal.connect(&callable);
    CONNECTIONS.with_borrow_mut(|connections| connections.push((signal, callable)));
}

/// Any node has entered the tree, or is leaving it.
fn pass(id: InstanceId, has_entered: bool) {
    let key = key_of(id);
    world::note(Passage { node: key, parent: node::parent(id).map(key_of), has_entered });
    animations::note(id, has_entered);
    if has_entered {
        readers::note_entered(id);
        first_callback::note(id);
        audit::watch(key);
        note_newcomer();
    } else {
        readers::forget(id);
        visibility::forget(id);
        audit::forget(key);
    }
}

/// A node has come to be ours. If the next deferred calls are a frame's, that frame draws it.
pub fn note_newcomer() {
    if !AWAITS_NEWCOMERS.replace(true) {
        defer(|| {
            AWAITS_NEWCOMERS.set(false);
            if !Engine::singleton().is_in_physics_frame() && tree_and_root().is_some() {
                step_both!(|world| world.note_frame());
            }
        });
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

/// The first thing in a tick: ahead of `_integrate_forces` and area signals, unless it `is_late`.
fn begin_tick(is_late: bool) {
    let number = Engine::singleton().get_physics_frames();
    if BEGUN_TICK.replace(Some(number)) != Some(number) {
        audit::begin_tick();
        let _busy = monitors::Stopwatch::start();
        rendering::finish();
        hear_playback();
        properties::begin_tick();
        skeletons::restore();
        animations::begin_tick();
        step_both!(|world| world.begin_tick(is_late));
        skeletons::follow_step();
        readers::begin_tick();
    }
}

fn end_of_game() {
    TREE_AND_ROOT.take();
    first_callback::remove::<Dim2>();
    first_callback::remove::<Dim3>();
    audit::shut_down();
    replication::shut_down();
    properties::shut_down();
    buffers::shut_down();
}

fn start_of_tick() {
    if TICK_FLAG.replace(true) {
        return;
    }
    begin_tick(true);
    at_end_of_tick(end_of_tick);
    replication::start_of_tick();
    hear_playback();
    // The bodies have had their step.
    step_both!(|world| world.seat_all());
}

/// After the tick's last move, and before the physics step. Physics timers and tweens run last.
fn at_end_of_tick(beat: fn()) {
    let Some((mut tree, _)) = tree_and_root() else { return };
    let Some(mut timer) = tree.create_timer_ex(0.0).process_in_physics(true).done() else { return };
    if build::has_navigation() {
        // Deferred calls run once more, after the navigation. Deferring twice puts us behind those
        // that the tweens defer themselves.
        let timeout = Callable::from_fn("smooth_tick", move |_| defer(beat));
        timer.connect_flags("timeout", &timeout, ConnectFlags::DEFERRED);
    } else {
        let timeout = move |_: &[&Variant]| hook::with_deletions(&mut tree, beat);
        timer.connect("timeout", &Callable::from_fn("smooth_tick", timeout));
    }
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
    readers::end_tick(&tick);
    visibility::end_tick();
    let values_move = properties::sample() | skeletons::sample();
    buffers::end_of_tick(&tick);
    replication::end_of_tick();
    hear_playback();
    audit::end_tick();
    if !tree.is_paused() {
        // An audit would take a rigid body's step for a move in the frame before.
        let are_both_needed = values_move || audit::is_in_use();
        ask_for_first_callback::<Dim2>(are_both_needed);
        ask_for_first_callback::<Dim3>(are_both_needed);
    }
}

fn ask_for_first_callback<D: Driven>(is_needed_anyway: bool) {
    let is_needed = is_needed_anyway || !lock::<D>().is_asleep();
    first_callback::before_step::<D>(is_needed, first_in_tick);
}

fn first_in_tick() {
    if first_callback::precedes_callbacks() {
        return begin_tick(false);
    }
    // Only early scripts come next, whose moves have to be told from those of input.
    audit::end_frame();
    step_both!(|world| world.take_in_moves());
}

fn frame() {
    // Only if the first node arrived too late in a tick for its timer to fire.
    end_of_tick();
    let Some(frame) = this_frame() else { return };
    audit::begin_frame(&frame);
    monitors::next_frame();
    let _busy = monitors::Stopwatch::start();
    rendering::finish();
    replication::frame();
    hear_playback();
    let values_move = properties::advance(&frame);
    SHOWS_VALUES
        .set(values_move && frame.delta > 0.0 && (rendering::is_on() || audit::is_in_use()));
    rendering::ask_for_frame(values_move);
    step::<Dim2, _>(|world| world.begin_frame(frame));
    gpu_particles::overlook(|| step::<Dim3, _>(|world| world.begin_frame(frame)));
    readers::begin_frame(&frame);
    skeletons::draw(&frame);
    buffers::draw(&frame);
    keep_late_hook().iter_mut().for_each(|hook| cameras::begin_frame(&frame, hook));
    emit_signals::<Dim2>();
    emit_signals::<Dim3>();
}

fn after_processing() {
    let _busy = monitors::Stopwatch::start();
    this_frame().iter().for_each(readers::after_processing);
    defer(late_frame);
}

/// With its interpolation on, the engine works out `get_global_transform_interpolated()` before the
/// frame begins, and only once. That is the picture if inserted nodes then sit on their targets.
fn before_engine_blends() {
    let _busy = monitors::Stopwatch::start();
    step::<Dim3, _>(|world| world.seat_until_frame());
}

/// After all `_process` calls, and the calls that they deferred.
fn late_frame() {
    let _busy = monitors::Stopwatch::start();
    hear_playback();
    step_both!(|world| world.redraw());
    emit_signals::<Dim2>();
    emit_signals::<Dim3>();
    if !rendering::is_on() {
        motion_vectors::forget_jumps();
    }
    if SHOWS_VALUES.take() {
        after_tweens(show_values);
    }
}

fn show_values() {
    let busy = monitors::Stopwatch::start();
    properties::show();
    drop(busy);
    // An audit has to see what the blends move, even in a frame that is not drawn.
    audit::end_frame();
    if !rendering::is_on() {
        after_drawing();
    }
}

/// The last moment at which a write still has its transform notifications and its `_draw()` in this
/// frame. Timers run before tweens, each in the order of their making, so the tween that the newest
/// timer makes is the last. It needs time to pass.
fn after_tweens(beat: fn()) {
    let Some((mut tree, _)) = tree_and_root() else { return };
    let Some(mut timer) = tree.create_timer(0.0) else { return };
    let timeout = Callable::from_fn("smooth_timer", move |_| {
        if let Some(mut tween) = tree.create_tween() {
            tween.set_pause_mode(TweenPauseMode::PROCESS);
            tween.tween_callback(&Callable::from_fn("smooth_tween", move |_| beat()));
        }
    });
    timer.connect("timeout", &timeout);
}

fn after_drawing() {
    let _busy = monitors::Stopwatch::start();
    rendering::finish();
    properties::hide();
}

fn before_drawing() {
    let _busy = monitors::Stopwatch::start();
    // For a frame in which no time passes, or that a script has drawn.
    if !Engine::singleton().is_in_physics_frame() {
        properties::show();
    }
    if let Some((frame, mut hook)) = this_frame().zip(keep_late_hook()) {
        rendering::render(&frame, &mut hook);
    }
}

fn tree_and_root() -> Option<(Gd<SceneTree>, Gd<Window>)> {
    TREE_AND_ROOT.with_borrow(Option::clone)
}

fn this_frame() -> Option<Frame> {
    let ((tree, root), engine) = (tree_and_root()?, Engine::singleton());
    // `max` also turns a NaN, which a broken time scale can cause, into zero.
    Some(Frame {
        number: engine.get_process_frames(),
        fraction: engine.get_physics_interpolation_fraction().max(0.0),
        tick_rate: engine.get_physics_ticks_per_second().unsigned_abs(),
        delta: root.get_process_delta_time().max(0.0),
        is_paused: tree.is_paused(),
        engine_interpolates: tree.is_physics_interpolation_enabled(),
    })
}

fn keep_late_hook() -> Option<Gd<Node>> {
    hook::keep(&mut tree_and_root()?.1, hook::Beats { after_processing, before_engine_blends })
}
