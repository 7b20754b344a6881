//! The nodes in whose space a body's poses are, and the way from one such frame to another.
//!
//! A snapshot names its frame by a small key. A peer plays each pose in the frame that the sender
//! had, wherever the body hangs in its own tree, so it does not matter when either reparents.

use super::scene::Scene;
use crate::net::Frame;
use crate::world::Key;
use crate::{Affine, Space, is_usable};

/// More frames than a second of snapshots can be in.
const REMEMBERED: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Frames<S: Space> {
    parent: Frame,
    next: u8,
    /// The least recently used first.
    known: Vec<Known<S>>,
}

#[derive(Debug)]
struct Known<S: Space> {
    frame: Frame,
    /// `None` is the world.
    node: Option<Key>,
    /// Stands in for a node that is freed while poses in its space are still to be played.
    last_global: Option<S::Affine>,
}

impl<S: Space> Frames<S> {
    /// The frame in which a pose is the body's local transform.
    #[inline]
    pub fn parent(&self) -> Frame {
        self.parent
    }

    #[inline]
    pub fn is_parent(&self, frame: Frame) -> bool {
        frame == self.parent || frame == Frame::PARENT
    }

    pub fn set_parent(&mut self, parent: Option<Key>) {
        self.parent = self.frame_of(parent);
    }

    pub fn frame_of(&mut self, node: Option<Key>) -> Frame {
        let index = self.known.iter().position(|known| known.node == node);
        let known = index.map(|index| self.known.remove(index)).unwrap_or_else(|| {
            while self.next == Frame::PARENT.0
                || self.known.iter().any(|old| old.frame.0 == self.next)
            {
                self.next = self.next.wrapping_add(1);
            }
            Known { frame: Frame(self.next), node, last_global: None }
        });
        let frame = known.frame;
        self.known.reserve_exact(1);
        self.known.push(known);
        if self.known.len() > REMEMBERED {
            self.known.remove(usize::from(self.known[0].frame == self.parent));
        }
        frame
    }

    /// `None` is the world.
    pub fn node(&self, frame: Frame) -> Option<Key> {
        self.index(frame).and_then(|index| self.known[index].node)
    }

    pub fn are_same(&self, one: Frame, other: Frame) -> bool {
        self.index(one) == self.index(other)
    }

    /// Where the frame is, or last was.
    pub fn global(&mut self, scene: &impl Scene<S>, frame: Frame) -> Option<S::Affine> {
        let Some(index) = self.index(frame) else {
            return self.is_parent(frame).then_some(S::Affine::IDENTITY);
        };
        let known = &mut self.known[index];
        let now = known.node.map_or(Some(S::Affine::IDENTITY), |node| scene.global(node));
        known.last_global = now.or(known.last_global);
        known.last_global
    }

    /// The map from one frame to another, as they are now.
    pub fn map(&mut self, scene: &impl Scene<S>, from: Frame, to: Frame) -> Option<S::Affine> {
        if self.are_same(from, to) {
            return Some(S::Affine::IDENTITY);
        }
        self.global(scene, from)?.relative_to(&self.global(scene, to)?).filter(is_usable)
    }

    fn index(&self, frame: Frame) -> Option<usize> {
        let frame = if frame == Frame::PARENT { self.parent } else { frame };
        self.known.iter().position(|known| known.frame == frame)
    }
}
