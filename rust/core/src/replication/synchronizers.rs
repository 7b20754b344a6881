//! The game's `MultiplayerSynchronizer`s, by their root nodes, and whom each shows its root to.
//!
//! Asking one runs the user's filters. So the nodes that have something to send first name the
//! synchronizers that they depend on, and the game answers for each once.

use super::scene::Peer;
use crate::world::{Key, KeyMap};

#[derive(Debug, Default)]
pub(super) struct Synchronizer {
    root: Option<Key>,
    /// Its authority.
    pub owner: Peer,
    pub viewers: Vec<Peer>,
    /// Counts the changes of `owner` and `viewers`.
    pub version: u32,
    is_wanted: bool,
}

#[derive(Debug, Default)]
pub struct Synchronizers {
    all: KeyMap<Synchronizer>,
    by_root: KeyMap<Vec<Key>>,
    /// Counts the changes in which there are, or which of them decide.
    layout: u32,
    wanted: Vec<(Key, Key)>,
}

impl Synchronizers {
    pub fn insert(&mut self, synchronizer: Key, root: Option<Key>) {
        self.remove(synchronizer);
        self.all.insert(synchronizer, Synchronizer { root, ..Synchronizer::default() });
        root.into_iter().for_each(|root| self.by_root.entry(root).or_default().push(synchronizer));
    }

    pub fn remove(&mut self, synchronizer: Key) {
        self.note_new_layout();
        if let Some(root) = self.all.remove(&synchronizer).and_then(|old| old.root) {
            let mut others = self.by_root.remove(&root).unwrap_or_default();
            others.retain(|other| *other != synchronizer);
            self.by_root.extend((!others.is_empty()).then_some((root, others)));
        }
    }

    /// The synchronizers to answer for before this tick's sending, each with its multiplayer API.
    pub fn take_wanted(&mut self) -> Vec<(Key, Key)> {
        for (synchronizer, _) in &self.wanted {
            self.all.entry(*synchronizer).and_modify(|it| it.is_wanted = false);
        }
        std::mem::take(&mut self.wanted)
    }

    /// `viewers` are the peers that it shows its root to, as far as can be known here.
    pub fn answer(&mut self, synchronizer: Key, owner: Peer, viewers: Vec<Peer>) {
        if let Some(it) = self.all.get_mut(&synchronizer)
            && (it.owner, &it.viewers) != (owner, &viewers)
        {
            (it.owner, it.viewers, it.version) = (owner, viewers, it.version.wrapping_add(1));
        }
    }

    pub(super) fn want(&mut self, synchronizer: Key, api: Key) {
        if self
            .all
            .get_mut(&synchronizer)
            .is_some_and(|it| !std::mem::replace(&mut it.is_wanted, true))
        {
            self.wanted.push((synchronizer, api));
        }
    }

    pub(super) fn get(&self, synchronizer: Key) -> Option<&Synchronizer> {
        self.all.get(&synchronizer)
    }

    pub(super) fn with_root(&self, root: Key) -> &[Key] {
        self.by_root.get(&root).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(super) fn layout(&self) -> u32 {
        self.layout
    }

    /// Has every body look for its synchronizers again.
    pub(super) fn note_new_layout(&mut self) {
        self.layout = self.layout.wrapping_add(1);
    }
}
