//! Sounds and listeners beneath an inserted node track the speed that they would without it.
//!
//! They work it out from their transform notifications, so they are not told of the way between
//! their place in ticks and their picture.

use std::cell::RefCell;

use godot::prelude::*;
use smooth_core::Dim3;

use crate::engine::raw::pose;
use crate::engine::{Dimension, find, find_in_tree};
use crate::runtime::roster::Roster;
use crate::runtime::world::lock;
use crate::sinks::detour::{self, Muted};
use crate::sources::scene::key_of;

thread_local! {
    /// The players, listeners and cameras that a Smooth node draws, each with its last tick's place.
    static CANDIDATES: Roster<Option<Vector3>> = Roster::default();
    /// Those of them that track their speed, and go back and forth.
    static TRACKERS: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

pub fn note(id: InstanceId) {
    CANDIDATES.with(|all| all.add(id));
}

pub fn forget(id: InstanceId) {
    CANDIDATES.with(|all| all.remove(id));
}

/// Hold the result while inserted nodes are written.
pub fn mute<D: Dimension>() -> Muted<D> {
    TRACKERS.with_borrow(|all| Muted::new(all.iter().copied().filter(|_| D::IS_3D)))
}

/// Such a camera does not tell the renderer of its picture either.
pub fn is_muted(id: InstanceId) -> bool {
    TRACKERS.with_borrow(|all| all.contains(&id))
}

/// May run a user's script.
pub fn end_tick() {
    let goes_back_and_forth = |id: InstanceId| {
        let mut world = lock::<Dim3>();
        world.explain().placed_by(key_of(id)).is_some_and(|it| it.sits_in_ticks())
    };
    let tracks = |id: &InstanceId| {
        pose::notifications::<Dim3>(*id).is_some_and(|[is_notified, _]| is_notified)
            && goes_back_and_forth(*id)
            && find::<Node>(*id).is_some_and(|node| node.get("doppler_tracking").booleanize())
    };
    let trackers: Vec<_> = CANDIDATES.with(Roster::ids).into_iter().filter(tracks).collect();
    TRACKERS.set(trackers.clone());
    for id in trackers {
        // Beneath a node with a `target`, all of its moves were ours.
        let place = find_in_tree::<Node3D>(id).map(|it| it.get_global_position());
        if CANDIDATES.with(|all| all.replace(id, place)) != Some(place) {
            detour::announce_place(id);
        }
    }
}
