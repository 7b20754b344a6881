//! What the audit asks of the game.

use super::screen::Screen;
use crate::Space;
use crate::stages::Channels;
use crate::world::{Cover, Key, Stride};

/// What can move within a node, apart from its transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inside {
    Lens,
    Bones,
    Instances,
}

/// Nothing here may run a script or move a node.
pub trait Game<S: Space> {
    /// A node, for the reads of every tick and frame.
    type Node;

    /// `None` unless the node is inside the tree and has a transform.
    fn node(&self, key: Key) -> Option<Self::Node>;
    /// `None` once it has been freed.
    fn local(&self, node: &Self::Node) -> Option<S::Affine>;
    fn global(&self, key: Key) -> Option<S::Affine>;
    /// The global transform that Smooth draws the node with, if it does.
    fn drawn(&self, key: Key) -> Option<S::Affine>;
    /// The node that this one's transform builds on.
    fn parent(&self, key: Key) -> Option<Key>;
    /// The nodes whose transforms build on this one's, up to a number.
    fn children(&self, key: Key, most: usize) -> Vec<Key>;
    fn is_likely_to_move(&self, key: Key) -> bool;

    fn inside(&self, key: Key) -> Option<Inside>;
    /// Points in the node's space that move with what is inside it.
    fn marks(&self, key: Key, inside: Inside) -> Vec<S::Vector>;
    /// Points in the node's space around what it puts on the screen itself, and none if that is
    /// nothing. A current camera gives points that it looks at.
    fn outline(&self, key: Key) -> Vec<S::Vector>;
    /// A screen for each viewport that draws the node.
    fn screens(&self, key: Key) -> Vec<Screen>;

    /// What is done about the moves of the node, or of what is inside it.
    fn cover(&self, key: Key, inside: Option<Inside>) -> Cover;
    /// These three are the world's answers.
    fn sampling(&self, key: Key) -> Channels;
    fn stride(&self, key: Key) -> Option<Stride>;
    fn is_extrapolated(&self, key: Key) -> bool;

    /// The node that this one builds on, that one's, and so on.
    fn ancestors(&self, key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(self.parent(key), |key| self.parent(*key))
    }
}
