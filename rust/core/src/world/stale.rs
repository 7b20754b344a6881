//! What has changed in the tree since the rows were last linked.
//!
//! A change only marks nodes. They are linked before the world next does anything, from the tree as
//! it is then, so the order in which changes come does not matter.

use std::collections::VecDeque;

use super::scene::Key;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Who draws the branch, or how, has changed.
    Redrawn,
    Entered,
}

#[derive(Default)]
pub struct Stale {
    nodes: VecDeque<Key>,
    branches: Vec<(Key, Change)>,
    /// The way from the branch that is entering the tree down to its latest node.
    entering: Vec<Key>,
}

impl Stale {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.branches.is_empty()
    }

    /// Has the node's row made, changed or dropped.
    pub fn mark(&mut self, key: Key) {
        self.nodes.push_back(key);
    }

    pub fn mark_branch(&mut self, root: Key) {
        self.branches.push((root, Change::Redrawn));
    }

    /// A branch enters parents first, and only its root is kept.
    #[inline]
    pub fn note_entered(&mut self, key: Key, parent: Option<Key>) {
        while self.entering.pop_if(|last| Some(*last) != parent).is_some() {}
        if self.entering.is_empty() {
            self.branches.push((key, Change::Entered));
        }
        self.entering.push(key);
    }

    /// What enters a node that has left is not in the branch that the node entered with.
    pub fn note_exit(&mut self) {
        self.entering.clear();
    }

    pub fn next_node(&mut self) -> Option<Key> {
        let next = self.nodes.pop_front();
        if next.is_none() {
            self.nodes.shrink_to(64);
        }
        next
    }

    /// Each root once.
    pub fn take_branches(&mut self) -> Vec<(Key, Change)> {
        self.entering.clear();
        let mut branches = std::mem::take(&mut self.branches);
        branches.sort_unstable();
        branches.dedup_by_key(|(root, _)| *root);
        branches
    }
}
