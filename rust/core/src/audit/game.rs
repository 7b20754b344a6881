//! What the audit asks of the game.

use crate::Space;
use crate::stages::Channels;
use crate::world::{Cover, Key, Stride};

/// Nothing here may run a script or move a node.
pub trait Game<S: Space> {
    fn local(&self, key: Key) -> Option<S::Affine>;
    fn global(&self, key: Key) -> Option<S::Affine>;
    /// A number that changes with a skeleton's pose. `None` unless nothing blends its bones.
    fn bones(&self, key: Key) -> Option<u64>;
    /// The node that this one's transform builds on.
    fn parent(&self, key: Key) -> Option<Key>;
    /// The nodes whose transforms build on this one's.
    fn children(&self, key: Key) -> Vec<Key>;
    /// Whether the node itself puts anything on the screen, or is the camera that does.
    fn shows(&self, key: Key) -> bool;
    /// These four are the world's answers, with whatever else blends a node added to the first.
    fn cover(&self, key: Key) -> Cover;
    fn sampling(&self, key: Key) -> Option<(Key, Channels)>;
    fn stride(&self, key: Key) -> Option<Stride>;
    fn is_extrapolated(&self, key: Key) -> bool;
}
