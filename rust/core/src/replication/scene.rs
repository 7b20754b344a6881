//! What replication has to know of the game.

use crate::Space;
use crate::world::Key;

/// A multiplayer peer's id.
pub type Peer = i32;

/// The target that stands for all peers.
pub const EVERYONE: Peer = 0;
pub const SERVER: Peer = 1;

/// The latest physics tick.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub number: u64,
    /// In unscaled seconds.
    pub time: f64,
    /// Ticks a second.
    pub rate: f64,
}

impl Default for Tick {
    fn default() -> Self {
        Self { number: 0, time: 0.0, rate: 60.0 }
    }
}

/// Only getters, none of which may log or run a script.
pub trait Scene<S: Space> {
    /// A quick way to a SmoothSync node and its body.
    type Handle;

    fn local(&self, handle: &Self::Handle) -> Option<S::Affine>;
    fn is_top_level(&self, handle: &Self::Handle) -> bool;
    /// The engine gives no notice of a change, so this is asked at every turn.
    fn authority(&self, handle: &Self::Handle) -> Option<Peer>;

    fn exists(&self, node: Key) -> bool;
    fn parent(&self, node: Key) -> Option<Key>;
    /// The parent, if the node moves with it.
    fn carrier(&self, node: Key) -> Option<Key>;
    /// `None` outside the tree. A node with no transform in this space is the world to its children.
    fn global(&self, node: Key) -> Option<S::Affine>;
    fn is_physics_body(&self, node: Key) -> bool;

    /// The multiplayer API that serves a node.
    fn api(&self, node: Key) -> Option<Key>;
    /// The node that an API's paths start at.
    fn root(&self, api: Key) -> Option<Key>;
    /// These two give `None` for a node outside the tree.
    fn node_at(&self, from: Key, path: &str) -> Option<Key>;
    fn path_to(&self, from: Key, node: Key) -> Option<String>;

    /// A hint that so many bytes will soon be read.
    fn prefetch(&self, _start: *const u8, _bytes: usize) {}

    /// Whether `node` is `root` or lies beneath it.
    fn is_within(&self, node: Key, root: Key) -> bool {
        std::iter::successors(Some(node), |&node| self.parent(node)).any(|node| node == root)
    }

    /// The node and all that move it.
    fn lineage(&self, node: Option<Key>) -> impl Iterator<Item = Key> {
        std::iter::successors(node, |&node| self.carrier(node))
    }
}

/// The node that a SmoothSync node moves: its parent.
#[derive(Debug)]
pub struct Body<H> {
    pub handle: H,
    pub key: Key,
    pub kind: Kind,
    /// The least volume that a pose may scale it to. The physics inverts a collider's.
    pub least_volume: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Plain,
    Character,
    /// Any other physics body. Things may stand on it.
    Platform,
}
