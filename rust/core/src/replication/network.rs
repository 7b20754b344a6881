//! What the nodes of both dimensions share, and the way from a packet to them.

use super::bindings::BindingRef;
use super::bodies::Bodies;
use super::clocks::Clocks;
use super::effects::{Notice, Problem};
use super::endpoint::Endpoint;
use super::scene::Peer;
use super::synchronizers::Synchronizers;
use crate::net::Dropped;
use crate::net::packet::Message;
use crate::world::Key;

/// One endpoint for each multiplayer API. A game rarely has more than one.
#[derive(Debug, Default)]
pub struct Endpoints(Vec<(Key, Endpoint)>);

impl Endpoints {
    pub fn open(&mut self, api: Key, endpoint: Endpoint) {
        self.close(api);
        self.0.push((api, endpoint));
    }

    /// Its nodes have to be relocated first.
    pub fn close(&mut self, api: Key) {
        self.0.retain(|(other, _)| *other != api);
    }

    #[inline]
    pub fn find(&mut self, api: Key) -> Option<&mut Endpoint> {
        self.0.iter_mut().find(|(other, _)| *other == api).map(|(_, endpoint)| endpoint)
    }

    pub fn iter(&mut self) -> impl Iterator<Item = (Key, &mut Endpoint)> {
        self.0.iter_mut().map(|(api, endpoint)| (*api, endpoint))
    }

    /// The endpoint of a node's API. One that was closed under the node has no peers.
    #[inline]
    pub(super) fn of(&mut self, api: Key) -> &mut Endpoint {
        let index = self.0.iter().position(|(other, _)| *other == api).unwrap_or_else(|| {
            self.0.push((api, Endpoint::new(true, &[])));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}

/// A message on its way to a node.
pub struct Delivery {
    pub(super) binding: BindingRef,
    pub(super) message: Message,
    /// The sender's count of restarts.
    pub(super) restarts: u16,
}

/// The nodes of one dimension. They pass over what is for a node that is not theirs.
pub trait Recipients {
    fn deliver(&mut self, network: &mut Network, node: Key, delivery: &Delivery);
    /// A peer needs a node's binding and present state.
    fn owe(&mut self, network: &mut Network, node: Key, peer: Peer);
    /// A peer has connected.
    fn welcome(&mut self, network: &mut Network, api: Key, peer: Peer);
}

#[derive(Debug)]
pub struct Network {
    pub endpoints: Endpoints,
    pub clocks: Clocks,
    pub synchronizers: Synchronizers,
    pub bodies: Bodies,
    /// What the user has yet to be told.
    pub notices: Vec<Notice>,
}

impl Network {
    /// Each run of the game has to begin with other `restarts`.
    pub fn new(restarts: u16) -> Self {
        let (endpoints, synchronizers, bodies, notices) = Default::default();
        Self { endpoints, clocks: Clocks::new(restarts), synchronizers, bodies, notices }
    }

    /// Hands over all that has arrived.
    pub fn receive(&mut self, recipients: &mut [&mut dyn Recipients]) {
        for index in 0..self.endpoints.0.len() {
            let (api, endpoint) = &mut self.endpoints.0[index];
            let (api, arrivals) = (*api, endpoint.take_arrivals());
            for (peer, packet) in arrivals {
                let Some(packet) = packet else {
                    self.endpoints.of(api).forget(peer);
                    recipients.iter_mut().for_each(|nodes| nodes.welcome(self, api, peer));
                    continue;
                };
                if let Err(why) = self.read(api, peer, &packet, recipients) {
                    let problem =
                        self.endpoints.of(api).first_about(peer, Problem::BadPacket(peer, why));
                    self.notices.extend(problem.map(|problem| (None, problem)));
                }
            }
            let endpoint = self.endpoints.of(api);
            endpoint.set_restarts(self.clocks.restarts());
            for (node, peer) in endpoint.take_owed(self.clocks.now()) {
                recipients.iter_mut().for_each(|nodes| nodes.owe(self, node, peer));
            }
        }
    }

    fn read(
        &mut self,
        api: Key,
        peer: Peer,
        packet: &[u8],
        recipients: &mut [&mut dyn Recipients],
    ) -> Result<(), Dropped> {
        let now = self.clocks.now();
        let Some(messages) = self.endpoints.of(api).open(peer, packet, now)? else { return Ok(()) };
        let (restarts, mut outcome) = (messages.restarts, Ok(()));
        for message in messages {
            let (id, message) = message?;
            match self.endpoints.of(api).route(peer, id, &message, now) {
                Ok(Some((node, binding))) => {
                    let delivery = Delivery { binding, message, restarts };
                    recipients.iter_mut().for_each(|nodes| nodes.deliver(self, node, &delivery));
                }
                Ok(None) => {}
                Err(why) => outcome = Err(why),
            }
        }
        outcome
    }
}
