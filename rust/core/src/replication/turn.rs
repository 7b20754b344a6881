//! What the parts of a node in the tree are given when it is that node's turn.

use std::collections::VecDeque;

use super::effects::{Effect, Problem};
use super::network::Network;
use super::scene::{Body, Peer, Scene};
use super::stream::Stream;
use crate::Space;
use crate::net::Snapshot;
use crate::world::{Id, Key};

const USUAL_EFFECTS: usize = 256;

/// Effects, and the work that has to wait until others have been applied.
#[derive(Debug, Default)]
pub(super) struct Agenda<S: Space> {
    /// Each with the node that it comes from.
    pub effects: VecDeque<(Key, Effect<S>)>,
    /// Snapshots of predicted bodies, which wait until the whole packet has been read.
    pub arrivals: VecDeque<(Key, Snapshot<S>)>,
    /// The predicted bodies that have had an answer since the last tick.
    pub answered: VecDeque<Key>,
}

impl<S: Space> Agenda<S> {
    /// Gives back the room that a burst has taken, as when a level is loaded.
    pub fn shrink(&mut self) {
        self.effects.shrink_to(USUAL_EFFECTS);
    }
}

pub(super) struct Turn<'a, S: Space, T: Scene<S>> {
    pub node: Key,
    pub row: Id,
    pub body: &'a Body<T::Handle>,
    pub stream: &'a mut Stream<S>,
    pub scene: &'a T,
    pub network: &'a mut Network,
    pub agenda: &'a mut Agenda<S>,
}

impl<S: Space, T: Scene<S>> Turn<'_, S, T> {
    #[inline]
    pub fn cause(&mut self, effect: impl Into<Option<Effect<S>>>) {
        self.agenda.effects.extend(effect.into().map(|effect| (self.node, effect)));
    }

    /// Tells the user of a problem, once for this node.
    #[cold]
    pub fn complain(&mut self, problem: Problem) {
        self.network.notices.extend(self.stream.first(problem).map(|it| (Some(self.node), it)));
    }

    /// Tells the user of a problem, once for a peer.
    #[cold]
    pub fn complain_of(&mut self, api: Key, peer: Peer, problem: Problem) {
        let problem = self.network.endpoints.of(api).first_about(peer, problem);
        self.network.notices.extend(problem.map(|it| (Some(self.node), it)));
    }
}
