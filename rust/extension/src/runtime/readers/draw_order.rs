//! A Smooth2D lets y-sorting, `show_behind_parent` and `use_parent_material` reach its parent.
//!
//! Nothing tells of a change to those, so each node is looked at when it is new, and later in turns.

use std::cell::RefCell;
use std::collections::BTreeSet;

use godot::prelude::*;
use smooth_core::Dim2;

use crate::engine::Twin;
use crate::runtime::roster::Roster;
use crate::runtime::world::lock;
use crate::sinks::draw_order::{Passage, Passing};
use crate::sources::scene::key_of;

/// How many of the nodes that are not new are looked at in one frame.
const BUDGET: usize = 64;

thread_local! {
    static NODES: Roster<Option<Passage>> = Roster::default();
    static NEW: RefCell<BTreeSet<InstanceId>> = RefCell::default();
    static WITH_TWINS: Roster = Roster::default();
}

/// A Smooth2D has entered the tree, or has other children.
pub fn note(id: InstanceId) {
    NODES.with(|all| all.add(id));
    // A child that has left and come back is the node's own again.
    drop(NODES.with(|all| all.replace(id, None)));
    NEW.with_borrow_mut(|new| new.insert(id));
}

pub fn forget(id: InstanceId) {
    if NODES.with(|all| all.remove(id)).is_some() {
        NEW.with_borrow_mut(|new| new.remove(&id));
        WITH_TWINS.with(|all| all.remove(id));
    }
}

pub fn render() {
    NEW.take().into_iter().chain(NODES.with(|all| all.in_turn(BUDGET))).for_each(look_at);
    for id in WITH_TWINS.with(Roster::ids) {
        let local = lock::<Dim2>().drawn_local(key_of(id));
        if let Some(local) = local.map(Twin::from_core) {
            NODES.with(|all| all.with(id, |it| it.iter().for_each(|it| it.place_twin(local))));
        }
    }
}

fn look_at(id: InstanceId) {
    let now = Passing::of(id);
    let is_known = |told: &mut Option<Passage>| {
        told.as_ref().map_or(now == Passing::default(), |it| *it.passing() == now)
    };
    if NODES.with(|all| all.with(id, is_known)) != Some(false) {
        return;
    }
    drop(NODES.with(|all| all.replace(id, None)));
    let passage = Passage::new(id, now);
    match passage.as_ref().is_some_and(Passage::has_twin) {
        true => _ = WITH_TWINS.with(|all| all.add(id)),
        false => _ = WITH_TWINS.with(|all| all.remove(id)),
    }
    NODES.with(|all| all.replace(id, passage));
}
