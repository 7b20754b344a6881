//! The game, as the world reads it. Nothing here may run a script or move a node.

use std::num::NonZeroU64;

use crate::Space;
use crate::history::{Arrival, Momentum};

/// A node's identity, which no other node ever has.
pub type Key = NonZeroU64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has no transform in this space.
    Other,
    /// It has none either, and what is beneath it lies in a space of its own.
    Layer,
    /// It has a transform that cannot be set as a whole.
    Control,
    Plain,
    /// A static body that is not animatable.
    StaticBody,
    RigidBody,
    OtherBody,
    Wheel,
}

impl Kind {
    pub fn is_spatial(self) -> bool {
        !matches!(self, Self::Other | Self::Layer)
    }
}

/// What is about to be done with a node, for a hint.
#[derive(Clone, Copy)]
pub enum Access {
    /// Its local transform is read.
    Local,
    /// Its global one is, which the engine most likely still knows.
    Unmoved,
    /// It is moved, or its global transform is read after a move.
    Moved,
}

/// How the renderer draws a node.
pub trait Visual: Copy {
    /// Whether the renderer holds a global transform for it, which follows no parent's.
    fn is_global(&self) -> bool;
    /// Whether all that the node does about a move is to tell the renderer.
    fn is_mesh(&self) -> bool;
    /// Whether the renderer rounds its and its ancestors' places to whole pixels.
    fn is_rounded(&self) -> bool;
}

/// Every getter answers for a node that has been freed too, with `None` or `false`.
pub trait Scene<S: Space> {
    /// A node with a transform in this space, for the reads of every tick and frame.
    type Node: Clone;
    /// A transform as the engine holds it, which is smaller and needs no conversion.
    type Transform: Copy + Default + PartialEq;
    type Visual: Visual;

    /// Whether the renderer builds each node's transform on its parent's, as it does in 2D.
    const RENDERER_NESTS: bool;

    fn pack(transform: &S::Affine) -> Self::Transform;
    fn unpack(transform: &Self::Transform) -> S::Affine;
    fn key(node: &Self::Node) -> Key;

    /// `None` unless the node is inside the tree and has a transform.
    fn node(&self, key: Key) -> Option<Self::Node>;
    fn transform(&self, node: &Self::Node, is_global: bool) -> Option<Self::Transform>;
    fn visual(&self, node: &Self::Node) -> Self::Visual;
    fn is_top_level(&self, node: &Self::Node) -> bool;
    /// The node's own flag, whatever its ancestors' is.
    fn is_visible(&self, node: &Self::Node) -> bool;
    /// Whether the node itself asks not to be blended.
    fn opts_out(&self, node: &Self::Node) -> bool;
    /// Whether the engine takes the scale out of the node's global transform.
    fn ignores_scale(&self, node: &Self::Node) -> bool;
    /// Whether the node's children are drawn in the order of their heights.
    fn sorts_by_y(&self, node: &Self::Node) -> bool;
    /// A body's velocities or a wheel's spin, in global space.
    fn momentum(&self, node: &Self::Node, tick_length: f32) -> Option<Momentum<S>>;
    /// No less than the square of the spin in that momentum, per second, and far quicker to ask
    /// for.
    fn spin_bound(&self, _node: &Self::Node) -> f32 {
        f32::INFINITY
    }
    /// Has a Smooth node passed to `World::disturb` whenever it is moved. Returns whether that was
    /// not so already, and may be undone.
    fn watch(&self, node: &Self::Node) -> bool;
    fn unwatch(&self, node: &Self::Node);
    /// Has the engine no longer tell a mesh of its moves. Returns `false`, and does nothing, if a
    /// script may be listening.
    fn mute(&self, node: &Self::Node) -> bool;
    fn unmute(&self, node: &Self::Node);

    #[inline]
    fn local(&self, node: &Self::Node) -> Option<S::Affine> {
        self.transform(node, false).as_ref().map(Self::unpack)
    }

    #[inline]
    fn global(&self, node: &Self::Node) -> Option<S::Affine> {
        self.transform(node, true).as_ref().map(Self::unpack)
    }

    /// A hint that the value, or the node's transforms, will soon be read.
    fn prefetch<V>(_value: &V) {}
    fn prefetch_node(_node: &Self::Node, _access: Access) {}

    fn is_in_tree(&self, key: Key) -> bool;
    fn parent(&self, key: Key) -> Option<Key>;
    fn children(&self, key: Key) -> Vec<Key>;
    fn kind(&self, key: Key) -> Kind;
    fn can_process(&self, key: Key) -> bool;
    /// When the moves show that were made to a body in this tick. The move is global.
    fn arrival(&self, body: Key) -> Arrival<S>;
    /// The node whose position a RemoteTransform sets.
    fn driven_by(&self, key: Key) -> Option<Key>;
    /// Whether the renderer blends the node by itself.
    fn is_interpolated(&self, key: Key) -> bool;
    /// The least and greatest position of a node that keep the camera beneath it within limits that
    /// it should ease into.
    fn camera_limits(&self, key: Key) -> Option<[S::Vector; 2]>;
}
