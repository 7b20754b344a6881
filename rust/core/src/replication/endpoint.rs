//! Our end of one multiplayer API: its peers, their bindings and budgets, our ids, and the packets.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::bindings::{BindingRef, Bindings, Bound};
use super::clocks::ClockRef;
use super::effects::{Problem, Told};
use super::ids::Ids;
use super::outbox::{Outbox, Parcel};
use super::scene::{Peer, SERVER};
use crate::net::packet::{self, ALL_BODIES, Message, Reader};
use crate::net::{Budget, Dropped};
use crate::world::Key;

/// From a peer: a packet, or else the news that it has connected.
pub(super) type Arrival = (Peer, Option<Vec<u8>>);

/// What we keep about a connected peer.
#[derive(Debug, Default)]
struct Remote {
    bindings: Bindings,
    budget: Budget,
    told: Told,
    /// When paths without a node were last looked for.
    searched_at: f64,
}

#[derive(Debug)]
pub struct Endpoint {
    own_id: Option<Peer>,
    peers: Vec<Peer>,
    /// Counts the changes of `peers`.
    changes: u32,
    can_send: bool,
    /// The peers that were there before we listened, and whose bindings we may have missed.
    unheard: Vec<Peer>,
    remotes: BTreeMap<Peer, Remote>,
    /// The clocks of connected senders, which keep what they have learnt between short-lived nodes.
    clocks: BTreeMap<Peer, ClockRef>,
    /// The replicating node of the body at each path.
    listed: HashMap<String, Key>,
    bindings_made: u32,
    ids: Ids,
    /// The peers that are owed the present state: of all bodies, and of one.
    owed_all: BTreeSet<Peer>,
    owed: Vec<(Key, Peer)>,
    inbox: Vec<Arrival>,
    outbox: Outbox,
}

impl Endpoint {
    /// `peers` are those that are connected already.
    pub fn new(can_send: bool, peers: &[Peer]) -> Self {
        let (changes, remotes, clocks, listed, bindings_made, ids, owed_all, owed, inbox, outbox) =
            Default::default();
        let (own_id, peers, unheard) = (Some(SERVER), peers.to_vec(), peers.to_vec());
        Self {
            own_id,
            peers,
            changes,
            can_send,
            unheard,
            remotes,
            clocks,
            listed,
            bindings_made,
            ids,
            owed_all,
            owed,
            inbox,
            outbox,
        }
    }

    /// `None` without a multiplayer peer.
    #[inline]
    pub fn own_id(&self) -> Option<Peer> {
        self.own_id
    }

    /// Leave it as it is when the connection is lost, so that remote bodies stay remote.
    pub fn set_own_id(&mut self, own_id: Option<Peer>) {
        self.own_id = own_id;
    }

    /// Empty unless we are connected.
    #[inline]
    pub fn peers(&self) -> &[Peer] {
        &self.peers
    }

    pub fn set_peers(&mut self, peers: &[Peer]) {
        if self.peers != peers {
            (self.peers, self.changes) = (peers.to_vec(), self.changes.wrapping_add(1));
            self.remotes.retain(|peer, _| peers.contains(peer));
            self.clocks.retain(|peer, _| peers.contains(peer));
        }
    }

    /// Counts the changes of [`Self::peers`].
    #[inline]
    pub fn changes(&self) -> u32 {
        self.changes
    }

    /// Queues a packet, if it is one of ours.
    pub fn take_packet(&mut self, peer: Peer, packet: &[u8]) {
        self.inbox
            .extend(packet.starts_with(&packet::MAGIC).then(|| (peer, Some(packet.to_vec()))));
    }

    /// Call it in order with the packets: a peer may come back under the same id.
    pub fn take_connection(&mut self, peer: Peer) {
        self.inbox.push((peer, None));
    }

    pub fn has_arrivals(&self) -> bool {
        !self.inbox.is_empty()
    }

    /// What has been posted since the last call.
    pub fn take_parcels(&mut self) -> Vec<Parcel> {
        self.outbox.take()
    }

    /// Has a peer sent every binding and state, as when reliable packets to it were lost.
    pub fn owe_all(&mut self, peer: Peer) {
        self.owed_all.insert(peer);
    }

    /// The problem, unless its like has been told of this peer before.
    pub fn first_about(&mut self, peer: Peer, problem: Problem) -> Option<Problem> {
        self.remotes.entry(peer).or_default().told.first(problem)
    }

    pub(super) fn can_send(&self) -> bool {
        self.can_send
    }

    pub(super) fn ids(&mut self) -> &mut Ids {
        &mut self.ids
    }

    pub(super) fn keep_clock(&mut self, peer: Peer, clock: &ClockRef) {
        if self.peers.contains(&peer) {
            self.clocks.insert(peer, clock.clone());
        }
    }

    /// Queues a message until the end of the tick.
    #[inline]
    pub(super) fn post(&mut self, targets: &[Peer], is_reliable: bool, id: u32, message: &Message) {
        targets.iter().for_each(|&target| self.outbox.post(target, is_reliable, id, message));
    }

    pub(super) fn set_restarts(&mut self, restarts: u16) {
        self.outbox.set_restarts(restarts);
    }

    /// Asks a peer for all its bindings, if it may have sent them before we listened.
    pub(super) fn greet(&mut self, peer: Peer) {
        if self.unheard.extract_if(.., |unheard| *unheard == peer).count() > 0 {
            self.post(&[peer], true, ALL_BODIES, &Message::Request);
        }
    }

    /// Has messages about the body at `path` reach `node`. Returns false if another gets them.
    pub(super) fn list(&mut self, path: &str, node: Key) -> bool {
        !self.listed.contains_key(path) && self.listed.insert(path.into(), node).is_none()
    }

    pub(super) fn unlist(&mut self, path: &str) {
        self.listed.remove(path);
    }

    /// Leads each peer's binding of a path to `node`, and returns those that now do.
    pub(super) fn attach(&mut self, path: &str, node: Key, now: f64) -> Vec<BindingRef> {
        let bound = self.remotes.values_mut().filter_map(|remote| remote.bindings.at(path));
        bound.filter_map(|bound| bound.attach(node, now).then(|| bound.name())).collect()
    }

    /// A binding, if it still stands and leads to `node`.
    #[inline]
    pub(super) fn bound(&mut self, name: BindingRef, node: Key) -> Option<&mut Bound> {
        let bound = self.remotes.get_mut(&name.peer)?.bindings.get(name.id)?;
        (bound.name() == name && bound.node() == Some(node)).then_some(bound)
    }

    /// The first path that `peer` has been sending since before `time`, and that `is_missing`.
    pub(super) fn unmatched_path(
        &mut self,
        peer: Peer,
        time: f64,
        is_missing: impl Fn(&str) -> bool,
    ) -> Option<String> {
        // Every hidden body asks this, and one search a second will do for them all.
        let remote =
            self.remotes.get_mut(&peer).filter(|it| (time - it.searched_at).abs() >= 1.0)?;
        remote.searched_at = time;
        remote.bindings.unmatched(time).find(|path| is_missing(path)).map(String::from)
    }

    pub(super) fn take_arrivals(&mut self) -> Vec<Arrival> {
        std::mem::take(&mut self.inbox)
    }

    /// A peer has connected, and whatever was known under its id is void.
    pub(super) fn forget(&mut self, peer: Peer) {
        self.remotes.remove(&peer);
    }

    /// A packet's messages, if its sender is connected.
    pub(super) fn open<'a>(
        &mut self,
        peer: Peer,
        packet: &'a [u8],
        now: f64,
    ) -> Result<Option<Reader<'a>>, Dropped> {
        if !self.peers.contains(&peer) {
            return Ok(None);
        }
        if !self.remotes.entry(peer).or_default().budget.admits_packet(packet.len(), now) {
            return Err(Dropped::OverBudget);
        }
        packet::read(packet).transpose()
    }

    /// Takes in a message. Returns the node that it is for, and the binding that leads there.
    #[inline]
    pub(super) fn route(
        &mut self,
        peer: Peer,
        id: u32,
        message: &Message,
        now: f64,
    ) -> Result<Option<(Key, BindingRef)>, Dropped> {
        let Remote { bindings, budget, .. } = self.remotes.entry(peer).or_default();
        match message {
            Message::Pose(_) | Message::Outcome(..) | Message::Value(..) => {}
            Message::Request => {
                if !budget.admits_request(id == ALL_BODIES, self.ids.count(), now) {
                    return Err(Dropped::OverBudget);
                }
                self.owed_all.extend((id == ALL_BODIES).then_some(peer));
                self.owed.extend(self.ids.owner(id).map(|node| (node, peer)));
                return Ok(None);
            }
            Message::Bind(binding) => {
                self.bindings_made = self.bindings_made.wrapping_add(1);
                let name = BindingRef { peer, id, serial: self.bindings_made };
                let bound = bindings.bind(name, binding, now).ok_or(Dropped::OverBudget)?;
                self.listed.get(&binding.path).map(|&node| bound.attach(node, now));
            }
            Message::Unbind => drop(bindings.unbind(id)),
            Message::Viewers(viewers) => bindings.set_viewers(id, viewers),
        }
        Ok(bindings.get(id).and_then(|bound| Some((bound.node()?, bound.name()))))
    }

    /// The nodes that have to send their present state, each with a peer. What a budget has refused
    /// is made up for once there is room in it.
    pub(super) fn take_owed(&mut self, now: f64) -> Vec<(Key, Peer)> {
        for (&peer, Remote { budget, .. }) in &mut self.remotes {
            self.owed_all.extend(budget.take_owed_state(now).then_some(peer));
            if budget.take_skipped(now) {
                self.outbox.post(peer, true, ALL_BODIES, &Message::Request);
            }
        }
        for peer in std::mem::take(&mut self.owed_all) {
            self.owed.extend(self.ids.owners().map(|node| (node, peer)));
        }
        std::mem::take(&mut self.owed)
    }
}
