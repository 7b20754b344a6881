//! Finding out that something still has moved.
//!
//! The engine tells nobody of a move, so whatever is still has to be read. A probe holds just what
//! that takes, and a list of them is read without touching anything else.

use super::scene::{Key, Scene};
use crate::Space;

/// How likely a still node is to move, which decides how often it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// Nobody would see it move, so it is never read.
    Unseen,
    /// It is read in turns.
    #[default]
    Low,
    /// It is read in each of this many ticks, and then in turns.
    New(u8),
    /// It is read in every tick.
    High,
}

/// A node, and how it is expected to be. `tag` is its keeper's.
pub struct Probe<S: Space, T: Scene<S>, Tag> {
    pub expected: T::Transform,
    pub node: T::Node,
    pub tag: Tag,
    pub is_global: bool,
    /// The space of a local transform.
    pub is_top_level: bool,
    /// A part is not told when it is shown, so a hidden one is asked.
    pub is_hidden: bool,
}

impl<S: Space, T: Scene<S>, Tag> Probe<S, T, Tag> {
    /// Of a node's local transform, as it is now.
    pub fn local(scene: &T, node: T::Node, tag: Tag) -> Self {
        Self {
            expected: scene.transform(&node, false).unwrap_or_default(),
            is_global: false,
            is_top_level: scene.is_top_level(&node),
            is_hidden: !scene.is_visible(&node),
            node,
            tag,
        }
    }

    pub fn with_tag<New>(self, tag: New) -> Probe<S, T, New> {
        let Self { expected, node, is_global, is_top_level, is_hidden, .. } = self;
        Probe { expected, node, tag, is_global, is_top_level, is_hidden }
    }

    #[inline]
    pub fn key(&self) -> Key {
        T::key(&self.node)
    }

    #[inline(always)]
    pub fn has_changed(&self, scene: &T) -> bool {
        scene.transform(&self.node, self.is_global) != Some(self.expected)
            || self.has_changed_space(scene)
            || (self.is_hidden && scene.is_visible(&self.node))
    }

    #[inline(always)]
    fn has_changed_space(&self, scene: &T) -> bool {
        !self.is_global && scene.is_top_level(&self.node) != self.is_top_level
    }
}
