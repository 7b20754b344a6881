//! What replication has the game do, and what it has to tell the user.

use std::mem::{Discriminant, discriminant};

use super::scene::Peer;
use crate::Space;
use crate::net::values::Shown;
use crate::net::{Dropped, Velocity};
use crate::world::Key;

/// Any of these may run a script. Transforms are local, and velocities global.
#[derive(Debug)]
pub enum Effect<S: Space> {
    /// The body is played back from now on, and nothing else may move it.
    Hold {
        body: Key,
    },
    /// It is the game's again. `written` is where playback last put it.
    Release {
        body: Key,
        written: Option<S::Affine>,
        velocity: Option<Velocity<S>>,
    },
    Move {
        body: Key,
        to: S::Affine,
    },
    /// A move that is no motion.
    Leap {
        body: Key,
        to: S::Affine,
        is_teleport: bool,
    },
    /// A character is seen to move at this velocity.
    Walk {
        body: Key,
        velocity: S::Vector,
    },
    /// Values for the properties with these indices.
    Show {
        node: Key,
        body: Key,
        values: Vec<(usize, Shown)>,
    },
    /// A predicted body has to be moved by its error, which is `by` in global space.
    Correct {
        node: Key,
        body: Key,
        to: S::Affine,
        by: S::Affine,
        is_teleport: bool,
    },
    /// The authority had a predicted body there at its `time`.
    Arrive {
        node: Key,
        time: f64,
        at: S::Affine,
    },
    /// Another multiplayer API serves the node now.
    Relocate {
        node: Key,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// The assigned clock serves another sender.
    ClockTaken,
    /// The multiplayer API carries no packets of ours.
    CannotSend,
    TooManyBodies,
    LongPath,
    /// Another node plays the same body back.
    PlayedTwice,
    /// The authority was given a snapshot, through this member.
    IsAuthority(&'static str),
    /// With the member that it came through.
    BadSnapshot(&'static str, Dropped),
    OtherProperties,
    Slipping(Peer),
    /// That peer's poses are relative to the node at this path, which is not here.
    MissingReference(Peer, String),
    /// Nothing comes for this body, while that peer sends one at this path, which is not here.
    OtherPath(Peer, String),
    BadPacket(Peer, Dropped),
    FullQueue(Peer),
}

/// A problem, and the node that has it.
pub type Notice = (Option<Key>, Problem);

/// Trouble tends to go on, so each kind of it is told once for a node or a peer.
#[derive(Debug, Default)]
pub(super) struct Told(Vec<Discriminant<Problem>>);

impl Told {
    pub fn first(&mut self, problem: Problem) -> Option<Problem> {
        let kind = discriminant(&problem);
        let is_first = !self.0.contains(&kind);
        self.0.extend(is_first.then_some(kind));
        is_first.then_some(problem)
    }
}
