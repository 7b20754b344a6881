//! The way between each multiplayer API and its endpoint.
//!
//! Snapshots travel as raw packets, not as RPCs. An unreliable RPC that overtakes its node's spawn
//! or trails its despawn makes the engine print errors, and each would be a datagram of its own.
//! A multiplayer peer may be a script, so it is never asked under the lock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerApi, SceneMultiplayer};
use godot::prelude::*;
use smooth_core::replication::{Endpoint, Peer, Problem};
use smooth_core::world::Key;

use super::backlog::Backlog;
use super::protocol::lock;
use crate::engine::callable;
use crate::sources::scene::{id_of, key_of};

const SIGNALS: [&str; 2] = ["peer_packet", "peer_connected"];

thread_local! {
    static TRANSPORTS: RefCell<Vec<Rc<Transport>>> = const { RefCell::new(Vec::new()) };
}

struct Transport {
    api: Key,
    on_arrival: Callable,
    /// Out on loan while packets are sent.
    backlog: Cell<Backlog>,
}

/// Has the API that serves a node carry packets for us, and returns it. May run a script.
pub fn open(node: &Gd<Node>) -> Option<Key> {
    let api = node.get_multiplayer()?;
    let key = key_of(api.instance_id());
    if all().iter().all(|transport| transport.api != key) {
        let peers = read_peers(key);
        let scene_api = api.try_cast::<SceneMultiplayer>().ok();
        lock().network.endpoints.open(key, Endpoint::new(scene_api.is_some(), peers.as_slice()));
        let transport =
            Transport { api: key, on_arrival: on_arrival(key), backlog: Cell::default() };
        for (signal, mut api) in
            SIGNALS.into_iter().filter_map(|signal| Some((signal, scene_api.clone()?)))
        {
            api.connect(signal, &transport.on_arrival);
        }
        TRANSPORTS.with_borrow_mut(|transports| transports.push(Rc::new(transport)));
    }
    poll(key);
    Some(key)
}

pub fn close(api: Key) {
    lock().network.endpoints.close(api);
    let _closed: Vec<_> =
        TRANSPORTS.with_borrow_mut(|all| all.extract_if(.., |it| it.api == api).collect());
}

pub fn clear() {
    all().iter().for_each(|transport| close(transport.api));
}

/// Reads the state of every connection, not every change of which has a signal. Returns the APIs
/// that are gone. May run a script.
pub fn poll_all() -> Vec<Key> {
    let apis = all().into_iter().map(|transport| transport.api);
    apis.filter(|&api| {
        poll(api);
        !id_of(api).lookup_validity()
    })
    .collect()
}

/// Polls the APIs that something has arrived on, and returns whether there is any. May run a script.
pub fn poll_receivers() -> bool {
    let receives = |(api, endpoint): (Key, &mut Endpoint)| endpoint.has_arrivals().then_some(api);
    let apis: Vec<_> = lock().network.endpoints.iter().filter_map(receives).collect();
    apis.iter().for_each(|&api| _ = poll(api));
    !apis.is_empty()
}

/// Reads our peer id, and returns whether we are connected. May run a script.
pub fn poll_own_id(api: Key) -> bool {
    let Some(peer) = find::<MultiplayerApi>(api).map(|api| api.get_multiplayer_peer()) else {
        return false;
    };
    let status = peer.as_ref().map(|peer| peer.get_connection_status());
    if status != Some(ConnectionStatus::DISCONNECTED) {
        let own_id = peer.map(|peer| peer.get_unique_id());
        with_endpoint(api, |endpoint| endpoint.set_own_id(own_id));
    }
    status == Some(ConnectionStatus::CONNECTED)
}

/// Sends the tick's packets. May run a script.
pub fn flush_all() {
    for transport in all() {
        let (key, mut backlog) = (transport.api, transport.backlog.take());
        let parcels = with_endpoint(key, Endpoint::take_parcels).unwrap_or_default();
        let Some(mut api) = find::<SceneMultiplayer>(key) else { continue };
        let trouble = backlog.flush(&mut api, parcels, || poll(key));
        transport.backlog.set(backlog);
        let network = &mut lock().network;
        let Some(endpoint) = network.endpoints.find(key) else { continue };
        trouble.cut_off.into_iter().for_each(|peer| endpoint.owe_all(peer));
        let problems = trouble
            .full
            .into_iter()
            .filter_map(|peer| endpoint.first_about(peer, Problem::FullQueue(peer)));
        network.notices.extend(problems.map(|problem| (None, problem)));
    }
}

/// Returns the connected peers.
fn poll(api: Key) -> Vec<Peer> {
    let peers = read_peers(api).to_vec();
    with_endpoint(api, |endpoint| endpoint.set_peers(&peers));
    peers
}

/// Only a `SceneMultiplayer` carries raw packets, so any other API has no peers for us.
fn read_peers(api: Key) -> PackedInt32Array {
    let is_connected = poll_own_id(api);
    find::<SceneMultiplayer>(api)
        .filter(|_| is_connected)
        .map(|api| api.get_peers())
        .unwrap_or_default()
}

/// A game may poll on any thread, so what arrives is only queued.
fn on_arrival(api: Key) -> Callable {
    callable("Smooth", move |args| {
        let Some(Ok(peer)) = args.first().map(|peer| peer.try_to()) else { return };
        let bytes = args.get(1).and_then(|bytes| bytes.try_to::<PackedByteArray>().ok());
        with_endpoint(api, |endpoint| match &bytes {
            Some(bytes) => endpoint.take_packet(peer, bytes.as_slice()),
            None => endpoint.take_connection(peer),
        });
    })
}

fn with_endpoint<R>(api: Key, work: impl FnOnce(&mut Endpoint) -> R) -> Option<R> {
    lock().network.endpoints.find(api).map(work)
}

fn find<T: GodotClass>(api: Key) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id_of(api)).ok()
}

fn all() -> Vec<Rc<Transport>> {
    TRANSPORTS.with_borrow(Vec::clone)
}

impl Drop for Transport {
    fn drop(&mut self) {
        let Some(mut api) = find::<SceneMultiplayer>(self.api) else { return };
        for signal in SIGNALS {
            if api.is_connected(signal, &self.on_arrival) {
                api.disconnect(signal, &self.on_arrival);
            }
        }
    }
}
