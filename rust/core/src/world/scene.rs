//! The game, as the world reads it. Nothing here may run a script, log, or change a node.

use std::num::NonZeroU64;

use crate::Space;
use crate::history::{Arrival, Momentum};

/// A node's identity, which no other node ever has.
pub type Key = NonZeroU64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It has no transform in this space.
    Other,
    /// It has a transform that cannot be set as a whole.
    Control,
    Plain,
    /// A static body that is not animatable.
    StaticBody,
    RigidBody,
    OtherBody,
    Wheel,
    /// A collision shape or polygon.
    Shape,
    Camera,
    /// Like a camera, it needs more than a pose: it reads its transform for itself, or hands it on.
    Reader,
    /// A reader too.
    CpuParticles2D,
}

impl Kind {
    pub fn is_spatial(self) -> bool {
        self != Self::Other
    }

    /// Whether the engine turns its interpolation mode Off, so that this says nothing of the game.
    pub fn is_off_by_default(self) -> bool {
        matches!(self, Self::Wheel | Self::Control | Self::CpuParticles2D)
    }

    pub fn is_reader(self) -> bool {
        matches!(self, Self::Camera | Self::Reader | Self::CpuParticles2D)
    }

    /// Whether it is there to be moved by physics.
    pub fn is_moving_body(self) -> bool {
        matches!(self, Self::RigidBody | Self::OtherBody | Self::Wheel)
    }
}

/// A node that a walk has come to.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub key: Key,
    /// Zero for the root of the walk.
    pub depth: usize,
    pub child_count: usize,
}

/// How the renderer draws a node.
pub trait Visual: Copy + Default {
    /// Whether the renderer holds a global transform for it, which follows no parent's.
    fn is_global(&self) -> bool;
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
    /// Only a node inside the tree may be asked for its global one.
    fn transform(&self, node: &Self::Node, is_global: bool) -> Option<Self::Transform>;
    fn is_top_level(&self, node: &Self::Node) -> bool;
    /// The node's own flag, whatever its ancestors' is.
    fn is_visible(&self, node: &Self::Node) -> bool;
    /// Whether the node itself asks not to be blended.
    fn opts_out(&self, node: &Self::Node) -> bool;
    /// Whether the engine takes the scale out of the node's global transform.
    fn ignores_scale(&self, node: &Self::Node) -> bool;
    /// Whether the node's children are drawn in the order of their heights.
    fn sorts_by_y(&self, node: &Self::Node) -> bool;
    /// Whether the engine tells the node of its moves.
    fn is_notified(&self, node: &Self::Node) -> bool;
    /// A body's velocities or a wheel's spin, in global space.
    fn momentum(&self, node: &Self::Node, tick_length: f32) -> Option<Momentum<S>>;
    /// No less than the square of the spin in that momentum, per second, and far quicker to ask
    /// for.
    fn spin_bound(&self, _node: &Self::Node) -> f32 {
        f32::INFINITY
    }

    #[inline]
    fn local(&self, node: &Self::Node) -> Option<S::Affine> {
        self.transform(node, false).as_ref().map(Self::unpack)
    }

    #[inline]
    fn global(&self, node: &Self::Node) -> Option<S::Affine> {
        self.transform(node, true).as_ref().map(Self::unpack)
    }

    /// Visits `root` and all beneath it, parents first, if it is inside the tree. It leaves out the
    /// children of each node for which `visit` returns false. While a branch enters or leaves, some
    /// of it is outside the tree.
    fn walk(&self, root: Key, visit: impl FnMut(Visit) -> bool);
    fn is_in_tree(&self, key: Key) -> bool;
    fn parent(&self, key: Key) -> Option<Key>;
    fn child_count(&self, key: Key) -> usize;
    fn kind(&self, key: Key) -> Kind;
    /// Whether what is beneath the node lies in a space of its own, as beneath a CanvasLayer.
    fn is_layer(&self, key: Key) -> bool;
    fn visual(&self, key: Key) -> Self::Visual;
    /// Whether it has a transform that builds on its parent's, if that has one.
    fn is_carried(&self, key: Key) -> bool;
    fn has_script(&self, key: Key) -> bool;
    /// Whether the node itself asks to be blended.
    fn opts_in(&self, key: Key) -> bool;
    /// Whether the physics server moves the node, ahead of a tick's scripts.
    fn is_stepped(&self, key: Key) -> bool;
    /// Whether the physics server is free to be asked between ticks.
    fn can_read_newest_step(&self) -> bool;
    /// Whether it is a rigid body, or a limb of a ragdoll that is simulated.
    fn is_simulated(&self, body: &Self::Node) -> bool;
    /// What the physics server knows a body by.
    fn body(&self, node: &Self::Node) -> Option<u64>;
    /// Where the physics server has a body that is inside the tree.
    fn newest_step(&self, body: u64) -> Option<S::Affine>;
    /// The body that a character stands on. Ask at a tick's end.
    fn floor(&self, character: Key) -> Option<Key>;
    /// Whether the game has code that runs in a tick before we hear of that.
    fn has_early_scripts(&self) -> bool {
        false
    }
    fn can_process(&self, key: Key) -> bool;
    /// When the moves show that were made to a body in this tick. The move is global.
    fn arrival(&self, body: Key) -> Arrival<S>;
    /// The longest step that a body's own velocity accounts for in the last tick, or the solver in
    /// pushing it out of what it overlapped at `from`. A spring arm accounts for any of its child's.
    fn own_step(&self, body: Key, from: &S::Affine, tick_length: f32) -> f32;
    /// The node whose position a RemoteTransform sets.
    fn driven_by(&self, key: Key) -> Option<Key>;
    /// Whether the renderer blends the node by itself.
    fn is_interpolated(&self, key: Key) -> bool;
    /// The map from a node's global space to the pixels that it is drawn in, in the frame of that number.
    fn screen_basis(&self, key: Key, visual: &Self::Visual, frame: u64) -> Option<S::Matrix>;
    /// The least and greatest position of a node that keep the camera beneath it within limits that
    /// it should ease into.
    fn camera_limits(&self, key: Key) -> Option<[S::Vector; 2]>;

    /// The node's parent, that one's parent, and so on.
    fn ancestors(&self, key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(self.parent(key), |key| self.parent(*key))
    }

    /// The node that this one's transform builds on.
    fn transform_parent(&self, key: Key) -> Option<Key> {
        let parent = self.is_carried(key).then(|| self.parent(key))??;
        self.kind(parent).is_spatial().then_some(parent)
    }
}
