//! The bodies in the tree that have a SmoothSync node, in both dimensions.

use crate::world::{Key, KeyMap, KeySet};

#[derive(Debug, Default)]
pub struct Bodies {
    /// Each body's nodes, with their `visibility_source`.
    nodes: KeyMap<Vec<(Key, Option<Key>)>>,
    held: KeySet,
}

impl Bodies {
    pub fn nodes_on(&self, body: Key) -> impl Iterator<Item = Key> {
        self.nodes.get(&body).into_iter().flatten().map(|(node, _)| *node)
    }

    pub fn contains(&self, body: Key) -> bool {
        self.nodes.contains_key(&body)
    }

    pub(super) fn sources(&self, body: Key) -> impl Iterator<Item = Key> {
        self.nodes.get(&body).into_iter().flatten().filter_map(|(_, source)| *source)
    }

    /// Adds a node, or changes its source.
    pub(super) fn insert(&mut self, body: Key, node: Key, source: Option<Key>) {
        let nodes = self.nodes.entry(body).or_default();
        nodes.retain(|(other, _)| *other != node);
        nodes.reserve_exact(1);
        nodes.push((node, source));
    }

    pub(super) fn remove(&mut self, body: Key, node: Key) {
        let mut nodes = self.nodes.remove(&body).unwrap_or_default();
        nodes.retain(|(other, _)| *other != node);
        self.nodes.extend((!nodes.is_empty()).then_some((body, nodes)));
    }

    /// Returns false if the body is held already.
    pub(super) fn hold(&mut self, body: Key) -> bool {
        self.held.insert(body)
    }

    pub(super) fn release(&mut self, body: Key) {
        self.held.remove(&body);
    }
}
