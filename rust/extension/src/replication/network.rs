//! What we keep for each multiplayer API: its peers, its shared clocks and the packets to send.
//!
//! Snapshots travel as raw packets, not as RPCs. An unreliable RPC that overtakes its node's spawn
//! or trails its despawn makes the engine print errors, and each would be a datagram of its own.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{MultiplayerApi, SceneMultiplayer};
use godot::prelude::*;
use smooth_core::net::packet::{self, Address};
use smooth_core::{Dim2, Dim3};

use super::clocks::{self, SharedClock};
use super::registry::Replicated;
use super::{find, time};
use crate::engine;

/// The target that stands for all peers.
pub const EVERYONE: i32 = 0;

/// Packets by whether they are reliable, and by target.
type Outbox = BTreeMap<(bool, i32), Vec<Vec<u8>>>;

thread_local! {
    static NETWORKS: RefCell<Vec<Rc<Network>>> = const { RefCell::new(Vec::new()) };
}

pub struct Network {
    pub api: InstanceId,
    /// Our peer id. It is kept when the connection is lost, so that remote bodies stay remote.
    pub own_id: Cell<i32>,
    /// Empty unless we are connected.
    pub peers: RefCell<Vec<i32>>,
    /// Counts the changes of `peers`.
    pub changes: Cell<u32>,
    /// Only a `SceneMultiplayer` carries raw packets.
    pub can_send: bool,
    clocks: RefCell<HashMap<i32, InstanceId>>,
    /// The clocks of connected senders, which keep what they have learnt between short-lived nodes.
    kept: RefCell<HashMap<i32, SharedClock>>,
    outbox: RefCell<Outbox>,
    connections: Vec<(&'static str, Callable)>,
}

impl Network {
    pub fn of(api: &Gd<MultiplayerApi>) -> Rc<Self> {
        let network = existing(api.instance_id()).unwrap_or_else(|| {
            let network = Rc::new(Self::new(api.clone()));
            NETWORKS.with_borrow_mut(|networks| networks.push(network.clone()));
            network
        });
        network.poll();
        network
    }

    fn new(mut api: Gd<MultiplayerApi>) -> Self {
        let id = api.instance_id();
        let can_send = api.clone().try_cast::<SceneMultiplayer>().is_ok();
        let mut connections = Vec::new();
        if can_send {
            let on_packet = move |args: &[&Variant]| {
                if let [peer, bytes] = args
                    && let (Ok(peer), Ok(bytes)) =
                        (peer.try_to(), bytes.try_to::<PackedByteArray>())
                {
                    receive(id, peer, bytes.as_slice());
                }
            };
            let on_peer = move |args: &[&Variant]| {
                if let Some(Ok(peer)) = args.first().map(|peer| peer.try_to()) {
                    Dim2::registry().welcome((id, peer));
                    Dim3::registry().welcome((id, peer));
                }
            };
            connections.push(("peer_packet", engine::callable("Smooth", on_packet)));
            connections.push(("peer_connected", engine::callable("Smooth", on_peer)));
        }
        for (signal, callable) in &connections {
            api.connect(*signal, callable);
        }
        let (peers, changes, clocks, kept, outbox) = Default::default();
        Self {
            api: id,
            own_id: Cell::new(1),
            peers,
            changes,
            can_send,
            clocks,
            kept,
            outbox,
            connections,
        }
    }

    /// A node's address: the same on every peer, wherever each has its multiplayer root.
    pub fn address(&self, body: &Gd<Node>) -> Address {
        let root = find::<SceneMultiplayer>(self.api).map(|api| api.get_root_path().to_string());
        let path = body.get_path().to_string();
        let below = path.strip_prefix(&root.unwrap_or_default()).unwrap_or(&path);
        Address::of(below.trim_start_matches('/'))
    }

    /// The shared clock of one authority. It lives as long as something holds it.
    pub fn clock(&self, authority: i32) -> SharedClock {
        let known = self.clocks.borrow().get(&authority).copied().and_then(clocks::class().find);
        let clock = known.unwrap_or_else(clocks::class().make);
        self.clocks.borrow_mut().insert(authority, clock.object.instance_id());
        if self.peers.borrow().contains(&authority) {
            self.kept.borrow_mut().insert(authority, clock.clone());
        }
        clock
    }

    /// Queues a snapshot until the end of the tick. An empty `state` asks for one.
    pub fn post(&self, target: i32, reliable: bool, address: Address, state: &[u8]) {
        let mut outbox = self.outbox.borrow_mut();
        packet::append(outbox.entry((reliable, target)).or_default(), address, state);
    }

    /// Reads our peer id. Returns the API if it is connected.
    pub fn poll_own_id(&self) -> Option<Gd<MultiplayerApi>> {
        let api = find::<MultiplayerApi>(self.api)?;
        let peer = api.get_multiplayer_peer()?;
        let status = peer.get_connection_status();
        if status != ConnectionStatus::DISCONNECTED {
            self.own_id.set(peer.get_unique_id());
        }
        (status == ConnectionStatus::CONNECTED).then_some(api)
    }

    /// Reads the connection's state. Not every change of it has a signal.
    fn poll(&self) {
        let connected = self.poll_own_id().filter(|_| self.can_send);
        let peers = connected.map(|api| api.get_peers()).unwrap_or_default();
        let peers = peers.as_slice();
        if *self.peers.borrow() != peers {
            self.peers.replace(peers.to_vec());
            self.changes.set(self.changes.get().wrapping_add(1));
            let (kept, _left): (_, HashMap<_, _>) =
                self.kept.take().into_iter().partition(|(peer, _)| peers.contains(peer));
            self.kept.replace(kept);
            self.clocks.borrow_mut().retain(|_, clock| clock.lookup_validity());
        }
    }

    fn flush(&self) {
        let outbox = self.outbox.take();
        let Some(mut api) = find::<SceneMultiplayer>(self.api) else { return };
        for ((reliable, target), packets) in outbox {
            // A script may have closed the connection since the packets were queued.
            self.poll();
            if !self.peers.borrow().iter().any(|&peer| target == EVERYONE || target == peer) {
                continue;
            }
            // A client's broadcast asks for a relay, which a server that hides its peers refuses.
            let target = match self.peers.borrow()[..] {
                [only] => only,
                _ => target,
            };
            let mode = if reliable { TransferMode::RELIABLE } else { TransferMode::UNRELIABLE };
            for packet in packets {
                api.send_bytes_ex(&PackedByteArray::from(packet)).id(target).mode(mode).done();
            }
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        let Some(mut api) = find::<MultiplayerApi>(self.api) else { return };
        for (signal, callable) in &self.connections {
            if api.is_connected(*signal, callable) {
                api.disconnect(*signal, callable);
            }
        }
    }
}

fn receive(api: InstanceId, peer: i32, bytes: &[u8]) {
    let (plane, volume, now) = (Dim2::registry(), Dim3::registry(), time::now());
    // The end of a broken packet names no node that could be warned about.
    for (address, state) in packet::entries(bytes).flatten() {
        if !volume.deliver((api, peer), address, state, now) {
            plane.deliver((api, peer), address, state, now);
        }
    }
}

fn existing(api: InstanceId) -> Option<Rc<Network>> {
    NETWORKS.with_borrow(|networks| networks.iter().find(|network| network.api == api).cloned())
}

/// Returns whether there is any network.
pub fn poll_all() -> bool {
    let networks = NETWORKS.with_borrow(Vec::clone);
    NETWORKS.with_borrow_mut(|networks| networks.retain(|network| network.api.lookup_validity()));
    networks.iter().for_each(|network| network.poll());
    !networks.is_empty()
}

pub fn flush_all() {
    NETWORKS.with_borrow(Vec::clone).iter().for_each(|network| network.flush());
}

pub fn clear() {
    drop(NETWORKS.take());
}
