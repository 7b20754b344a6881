//! Hearing when a part that moves is hidden or shown. A pool may do both within one tick.

use std::cell::RefCell;

use godot::prelude::*;
use smooth_core::world::Key;
use smooth_core::{Dim2, Dim3};

use super::roster::Roster;
use super::world::lock;
use crate::engine::{self, find_in_tree, on_main_thread};
use crate::sources::scene::{id_of, key_of};

const SIGNAL: &str = "visibility_changed";

/// How many parts are connected to in one tick, so that a crowd that sets off makes no hitch.
const BUDGET: usize = 32;

thread_local! {
    /// The parts that have moved, each with its connection once it has one.
    static MOVERS: Roster<Option<Callable>> = Roster::default();
    static WAITING: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// These parts have begun to move.
pub fn watch(movers: Vec<Key>) {
    let new = movers.into_iter().map(id_of).filter(|id| MOVERS.with(|all| all.add(*id)));
    WAITING.with_borrow_mut(|waiting| waiting.extend(new));
}

/// Any node is leaving the tree.
pub fn forget(id: InstanceId) {
    if let Some(connection) = MOVERS.with(|all| all.remove(id)).flatten()
        && let Some(mut node) = engine::find::<Node>(id)
        && node.is_connected(SIGNAL, &connection)
    {
        node.disconnect(SIGNAL, &connection);
    }
}

pub fn end_tick() {
    let due = WAITING.with_borrow_mut(|all| all.split_off(all.len().saturating_sub(BUDGET)));
    WAITING.with_borrow_mut(|all| all.is_empty().then(|| all.shrink_to_fit()));
    for id in due
        .into_iter()
        .filter(|id| MOVERS.with(|all| all.with(*id, |it| it.is_none())) == Some(true))
    {
        let connection = engine::callable("smooth_visibility", move |_| hear(id));
        if let Some(mut node) = find_in_tree::<Node>(id) {
            node.connect(SIGNAL, &connection);
            MOVERS.with(|all| all.replace(id, Some(connection)));
        }
    }
}

/// On another thread, a change is found when the part is next read, unless it has been undone.
fn hear(id: InstanceId) {
    if on_main_thread() {
        lock::<Dim2>().nodes().note_visibility(key_of(id));
        lock::<Dim3>().nodes().note_visibility(key_of(id));
    }
}
