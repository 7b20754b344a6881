//! A Smooth node's life and settings, as commands to its world. Any thread may give them.

use godot::prelude::*;
use smooth_core::Affine;
use smooth_core::stages::Settings;
use smooth_core::world::Link;

use super::heartbeat;
use super::readers::draw_order;
use super::settle::{hear_playback, step, step_in_notification};
use super::world::{self, Driven, lock};
use crate::engine::{defer, find, find_in_tree, on_main_thread, parent_of};
use crate::sinks::{detour, nodes};
use crate::sources::scene::key_of;

/// Now on the main thread, and else with the engine's next deferred calls.
fn on_main(work: impl Fn() + Send + Sync + 'static) {
    if on_main_thread() { work() } else { defer(work) }
}

pub fn configure<D: Driven>(id: InstanceId, change: impl FnOnce(&mut Settings<D>)) {
    let key = key_of(id);
    let has_changed_seating = {
        let mut world = lock::<D>();
        let (mut settings, was_seated) =
            (world.nodes().settings(key), world.nodes().needs_seating(key));
        change(&mut settings);
        world.nodes().configure(key, settings);
        was_seated != world.nodes().needs_seating(key)
    };
    if has_changed_seating {
        set_up_if_inside::<D>(id);
    }
}

pub fn name<D: Driven>(id: InstanceId, link: Link, other: Option<InstanceId>) {
    lock::<D>().nodes().name(key_of(id), link, other.map(key_of));
    if link == Link::Target {
        set_up_if_inside::<D>(id);
    }
}

fn set_up_if_inside<D: Driven>(id: InstanceId) {
    if godot::init::is_editor_hint() || find_in_tree::<Node>(id).is_none() {
        return;
    }
    on_main(move || {
        let Some(mut node) = find_in_tree::<Node>(id) else { return };
        node.set_physics_process_internal(lock::<D>().nodes().needs_seating(key_of(id)));
    });
}

/// For the main thread only.
pub fn enter<D: Driven>(id: InstanceId) {
    heartbeat::start();
    let sits_on_parent = lock::<D>().nodes().enter(key_of(id));
    find(id).into_iter().for_each(nodes::turn_interpolation_off);
    set_up_if_inside::<D>(id);
    if !D::IS_3D {
        draw_order::note(id);
    }
    if let Some(mut node) = find::<D::Node>(id)
        && sits_on_parent
        && parent_of::<D>(&node).is_some()
    {
        D::set_local(&mut node, D::Affine::IDENTITY);
    }
}

/// It has gained or lost a child, or they have changed places.
pub fn note_children<D: Driven>(id: InstanceId) {
    if !D::IS_3D && on_main_thread() {
        draw_order::note(id);
    }
}

pub fn set_paused<D: Driven>(id: InstanceId, is_paused: bool) {
    on_main(move || step_in_notification::<D>(|world| world.set_paused(key_of(id), is_paused)));
}

/// The node's own turn in a tick has come.
pub fn seat<D: Driven>(id: InstanceId) {
    if on_main_thread() {
        step_in_notification::<D>(|world| world.seat(key_of(id)));
    }
}

pub fn push_state<D: Driven>(id: InstanceId, state: &D::Affine) {
    if on_main_thread() {
        step::<D, _>(|world| world.push_state(key_of(id), state, true));
    } else {
        lock::<D>().push_state(key_of(id), state, false);
    }
}

/// Gives a manual node the pose for the fraction that was just set.
pub fn draw_manual<D: Driven>(id: InstanceId) {
    if on_main_thread() && lock::<D>().nodes().settings(key_of(id)).manual {
        step::<D, _>(|world| world.draw_manual(key_of(id)));
    }
}

/// The global transform that a node is seen with, unless that is simply its own.
pub fn seen_transform<D: Driven>(id: InstanceId) -> Option<D::Affine> {
    hear_playback();
    if on_main_thread() && !detour::includes(id) {
        lock::<D>().seen_transform(key_of(id))
    } else {
        world::drawn_transform::<D>(id)
    }
}
