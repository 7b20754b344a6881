//! The `SmoothClock` objects that stand for the protocol's clocks.
//!
//! Their class cannot be imported from here, so it installs itself before any node can exist.

use std::cell::RefCell;
use std::sync::OnceLock;

use godot::prelude::*;
use smooth_core::replication::{ClockRef, Tick, Timeline};
use smooth_core::world::Key;

use super::protocol::{lock, lock_now};
use crate::sources::scene::{id_of, key_of};

pub struct ClockClass {
    /// An object for a shared clock, set up as the project settings say. May run a script.
    pub make: fn(ClockRef) -> Gd<Resource>,
    /// Emits a clock's signal and makes its calls, as far as they are due.
    pub dispatch: fn(InstanceId),
    pub drop_calls: fn(InstanceId),
}

static CLASS: OnceLock<ClockClass> = OnceLock::new();

thread_local! {
    /// The objects of the shared clocks that are in use.
    static SHARED: RefCell<Vec<Gd<Resource>>> = const { RefCell::new(Vec::new()) };
}

pub fn install(class: ClockClass) {
    CLASS.get_or_init(|| class);
}

pub fn add() -> ClockRef {
    lock().network.clocks.add()
}

/// `work` runs under the lock.
pub fn with<R>(clock: &ClockRef, work: impl FnOnce(&mut Timeline) -> R) -> R {
    work(lock().network.clocks.get(clock))
}

/// Like [`with`], and with the latest tick.
pub fn with_tick<R>(clock: &ClockRef, work: impl FnOnce(&mut Timeline, Tick) -> R) -> R {
    let clocks = &mut lock_now().network.clocks;
    let tick = clocks.tick();
    work(clocks.get(clock), tick)
}

/// Gives each shared clock that is in use an object, and lets go of the others'. May run a script.
pub(super) fn keep_shared() {
    let new = lock().network.clocks.take_newly_shared();
    for clock in new {
        let owner =
            with(&clock, |it| it.owner).and_then(|it| Gd::try_from_instance_id(id_of(it)).ok());
        let object = owner.unwrap_or_else(|| (class().make)(clock));
        SHARED.with_borrow_mut(|shared| {
            shared.extend(Some(object).filter(|it| !shared.contains(it)))
        });
    }
    let _unused: Vec<_> = SHARED.with_borrow_mut(|shared| {
        let clocks = &lock().network.clocks;
        if clocks.shared_in_use().count() == shared.len() {
            return Vec::new();
        }
        shared
            .extract_if(.., |it| {
                clocks.shared_in_use().all(|used| used != key_of(it.instance_id()))
            })
            .collect()
    });
}

/// May run a script.
pub(super) fn dispatch_all() {
    owners(|timeline| !timeline.is_manual()).into_iter().map(id_of).for_each(class().dispatch);
}

pub(super) fn clear() {
    owners(|_| true).into_iter().map(id_of).for_each(class().drop_calls);
    drop(SHARED.take());
}

fn owners(filter: impl Fn(&&Timeline) -> bool) -> Vec<Key> {
    lock().network.clocks.iter().filter(filter).filter_map(|timeline| timeline.owner).collect()
}

fn class() -> &'static ClockClass {
    CLASS.get().expect("the class is installed when the library is loaded")
}
