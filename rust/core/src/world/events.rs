//! What the world leaves to its caller, because doing it can run a script.

use super::scene::{Key, Scene};
use super::scope::Link;
use crate::Space;

/// Each list is the caller's to take, and to act on once the world is no longer borrowed.
pub struct Events<S: Space, T: Scene<S>> {
    /// The cameras whose pictures have made a warp or, with `None`, a cut.
    pub jumped_cameras: Vec<(Key, Option<S::Affine>)>,
    /// What has jumped in a renderer that does not nest, whose motion vectors are now wrong.
    pub jumped_visuals: Vec<(Key, T::Visual)>,
    pub announcements: Vec<Announcement<S>>,
    pub problems: Vec<(Key, Problem)>,
    /// The nodes that have come under a Smooth node and need more than a pose, such as cameras.
    pub found: Vec<Key>,
    /// The parts that have begun to move, and are to be passed to `Nodes::note_visibility` from now.
    pub movers: Vec<Key>,
    /// The Smooth nodes that are to be passed to `World::disturb` whenever they move, or no longer.
    pub watches: Vec<(Key, bool)>,
}

impl<S: Space, T: Scene<S>> Default for Events<S, T> {
    fn default() -> Self {
        let (jumped_cameras, jumped_visuals, announcements, problems, found, movers, watches) =
            Default::default();
        Self { jumped_cameras, jumped_visuals, announcements, problems, found, movers, watches }
    }
}

/// A body has jumped or is about to, by a call or as a teleport distance found.
pub struct Announcement<S: Space> {
    pub body: Key,
    /// `None` for a cut or a portal.
    pub warp: Option<S::Affine>,
    /// Whether this is only a hint, which other peers are not told of.
    pub is_reset: bool,
}

/// What is wrong with a Smooth node's set-up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    NothingToFollow,
    /// The node that it names is moved by itself.
    Circle(Link, Key),
    /// It asks for `newest_step`, and the physics runs on a thread of its own. Raised in every tick.
    ThreadedPhysics,
}
