//! The ids of the bodies that we send. The lowest are used again, so that they stay close together.

use std::collections::{BTreeSet, VecDeque};

use crate::net::packet::LAST_ID;
use crate::world::Key;

/// Seconds before an id is used again, by when no packet with its old meaning is left.
const QUARANTINE: f64 = 10.0;

#[derive(Debug, Default)]
pub(super) struct Ids {
    /// The node with id 1 first.
    owners: Vec<Option<Key>>,
    free: BTreeSet<u32>,
    /// With the time of their release.
    released: VecDeque<(u32, f64)>,
}

impl Ids {
    /// `None` if all are taken.
    pub fn take(&mut self, owner: Key, now: f64) -> Option<u32> {
        while let Some((id, _)) = self.released.pop_front_if(|(_, at)| now - *at > QUARANTINE) {
            self.free.insert(id);
        }
        let id = self.free.pop_first().unwrap_or(self.owners.len() as u32 + 1);
        if id > LAST_ID {
            return None;
        }
        self.owners.resize(self.owners.len().max(id as usize), None);
        self.owners[id as usize - 1] = Some(owner);
        Some(id)
    }

    /// Does nothing unless the id is `owner`'s. A node may outlive the endpoint that it had one from.
    pub fn release(&mut self, id: u32, owner: Key, now: f64) {
        if self.owner(id) == Some(owner) {
            self.owners[id as usize - 1] = None;
            self.released.push_back((id, now));
        }
    }

    pub fn owner(&self, id: u32) -> Option<Key> {
        *self.owners.get((id as usize).checked_sub(1)?)?
    }

    pub fn owners(&self) -> impl Iterator<Item = Key> {
        self.owners.iter().flatten().copied()
    }

    /// The highest id so far.
    pub fn count(&self) -> usize {
        self.owners.len()
    }
}
