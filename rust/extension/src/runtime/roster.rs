//! The nodes of one kind, each with what is kept about it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Bound;

use godot::prelude::*;

/// It is borrowed only within a call, so its users may run scripts between two.
#[derive(Default)]
pub struct Roster<T = ()> {
    nodes: RefCell<BTreeMap<InstanceId, T>>,
    last_turn: Cell<Option<InstanceId>>,
}

impl<T: Default> Roster<T> {
    /// Returns whether the node is new. If not, what is kept about it stays.
    pub fn add(&self, id: InstanceId) -> bool {
        let mut nodes = self.nodes.borrow_mut();
        !nodes.contains_key(&id) && nodes.insert(id, T::default()).is_none()
    }

    pub fn remove(&self, id: InstanceId) -> Option<T> {
        self.nodes.borrow_mut().remove(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.borrow().is_empty()
    }

    pub fn ids(&self) -> Vec<InstanceId> {
        self.nodes.borrow().keys().copied().collect()
    }

    /// The next few, so that all have their turns.
    pub fn in_turn(&self, count: usize) -> Vec<InstanceId> {
        let start = self.last_turn.get().map_or(Bound::Unbounded, Bound::Excluded);
        let nodes = self.nodes.borrow();
        let due: Vec<_> =
            nodes.range((start, Bound::Unbounded)).map(|(id, _)| *id).take(count).collect();
        self.last_turn.set(due.get(count - 1).copied());
        due
    }

    /// `None` if the node is not on it. `change` may run no script.
    pub fn with<R>(&self, id: InstanceId, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.nodes.borrow_mut().get_mut(&id).map(change)
    }

    /// Returns what was kept before, if the node is on it.
    pub fn replace(&self, id: InstanceId, kept: T) -> Option<T> {
        self.with(id, |old| std::mem::replace(old, kept))
    }
}
