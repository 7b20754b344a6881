//! What we keep for each multiplayer API: its peers, their bindings, our ids and the shared clocks.
//!
//! Snapshots travel as raw packets, not as RPCs. An unreliable RPC that overtakes its node's spawn
//! or trails its despawn makes the engine print errors, and each would be a datagram of its own.
//! A game may poll on any thread, so what arrives is queued, and read on the main thread.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::classes::{MultiplayerApi, SceneMultiplayer};
use godot::prelude::*;
use smooth_core::net::Dropped;
use smooth_core::net::packet::{self, ALL_BODIES, LAST_ID, Message};
use smooth_core::{Dim2, Dim3};

use super::bindings::{Bindings, Recipient};
use super::clocks::{self, SharedClock};
use super::outbox::Outbox;
use super::registry::Replicated;
use super::{time, warnings};
use crate::engine::{callable, lock, report, scene_tree};

/// The target that stands for all peers.
pub const EVERYONE: i32 = 0;
pub const SERVER: i32 = 1;

/// Seconds before an id is used again, by when no packet with its old meaning is left.
const QUARANTINE: f64 = 10.0;

thread_local! {
    static NETWORKS: RefCell<Vec<Rc<Network>>> = const { RefCell::new(Vec::new()) };
}

/// From a peer: a packet, or else the news that it has connected.
type Arrival = (i32, Option<Vec<u8>>);

pub struct Network {
    pub api: InstanceId,
    /// Our peer id; `None` without a multiplayer peer. It is kept when the connection is lost, so
    /// that remote bodies stay remote.
    pub own_id: Cell<Option<i32>>,
    /// Empty unless we are connected.
    pub peers: RefCell<Vec<i32>>,
    /// Counts the changes of `peers`.
    pub changes: Cell<u32>,
    /// Only a `SceneMultiplayer` carries raw packets.
    pub can_send: bool,
    inbox: Arc<Mutex<Vec<Arrival>>>,
    outbox: RefCell<Outbox>,
    bindings: RefCell<HashMap<i32, Rc<RefCell<Bindings>>>>,
    /// The replicating node of the body at each path.
    nodes: RefCell<HashMap<String, Weak<dyn Recipient>>>,
    ids: RefCell<Ids>,
    /// The peers that were there before we listened, and whose bindings we may have missed.
    unheard: RefCell<Vec<i32>>,
    clocks: RefCell<HashMap<i32, InstanceId>>,
    /// The clocks of connected senders, which keep what they have learnt between short-lived nodes.
    kept: RefCell<HashMap<i32, SharedClock>>,
    connections: Vec<(&'static str, Callable)>,
}

/// The ids of the bodies that we send. The lowest are used again, so that they stay close together.
#[derive(Default)]
struct Ids {
    /// The node with id 1 first.
    owners: Vec<Option<Weak<dyn Recipient>>>,
    free: BTreeSet<u32>,
    /// With the time of their release.
    released: VecDeque<(u32, f64)>,
}

impl Network {
    pub fn of(api: &Gd<MultiplayerApi>) -> Rc<Self> {
        let existing = all().into_iter().find(|network| network.api == api.instance_id());
        let is_new = existing.is_none();
        let network = existing.unwrap_or_else(|| Rc::new(Self::new(api.clone())));
        network.poll();
        if is_new {
            network.unheard.replace(network.peers.borrow().clone());
            NETWORKS.with_borrow_mut(|networks| networks.push(network.clone()));
        }
        network
    }

    fn new(mut api: Gd<MultiplayerApi>) -> Self {
        let can_send = api.clone().try_cast::<SceneMultiplayer>().is_ok();
        let inbox = Arc::<Mutex<Vec<Arrival>>>::default();
        let queue = inbox.clone();
        let on_arrival = callable("Smooth", move |args| {
            let Some(Ok(peer)) = args.first().map(|peer| peer.try_to()) else { return };
            let bytes = args.get(1).and_then(|bytes| bytes.try_to::<PackedByteArray>().ok());
            if bytes.as_ref().is_none_or(|bytes| bytes.as_slice().starts_with(&packet::MAGIC)) {
                lock(&queue).push((peer, bytes.map(|bytes| bytes.to_vec())));
            }
        });
        let signals: &[_] = if can_send { &["peer_packet", "peer_connected"] } else { &[] };
        let connections: Vec<_> =
            signals.iter().map(|&signal| (signal, on_arrival.clone())).collect();
        for (signal, callable) in &connections {
            api.connect(*signal, callable);
        }
        let (peers, changes, outbox, bindings, nodes, ids, unheard, clocks, kept) =
            Default::default();
        let (api, own_id) = (api.instance_id(), Cell::new(Some(SERVER)));
        Self {
            api,
            own_id,
            peers,
            changes,
            can_send,
            inbox,
            outbox,
            bindings,
            nodes,
            ids,
            unheard,
            clocks,
            kept,
            connections,
        }
    }

    /// A node's path from the multiplayer root, which is the same on every peer.
    pub fn path_to(&self, node: &Gd<Node>) -> String {
        self.root().map_or_else(|| node.get_path(), |root| root.get_path_to(node)).to_string()
    }

    pub fn node_at(&self, path: &str) -> Option<Gd<Node>> {
        self.root()?.get_node_or_null(path)
    }

    fn root(&self) -> Option<Gd<Node>> {
        scene_tree()?
            .get_root()?
            .get_node_or_null(&self.find::<SceneMultiplayer>()?.get_root_path())
    }

    /// Has messages about the body at `path` reach `node`. Returns false if another gets them.
    pub fn list(&self, path: &str, node: &Rc<dyn Recipient>) -> bool {
        if self.nodes.borrow().contains_key(path) {
            return false;
        }
        self.nodes.borrow_mut().insert(path.into(), Rc::downgrade(node));
        self.offer_bindings(path);
        true
    }

    /// Leads each peer's binding of a path to the node that is listed there.
    pub fn offer_bindings(&self, path: &str) {
        let Some(node) = self.nodes.borrow().get(path).and_then(Weak::upgrade) else { return };
        let bindings = self.bindings.borrow();
        let bound = bindings.values().filter_map(|each| each.borrow().at(path));
        bound.for_each(|bound| bound.attach(&node, time::now()));
    }

    pub fn unlist(&self, path: &str) {
        self.nodes.borrow_mut().remove(path);
    }

    /// `None` if all are taken.
    pub fn take_id(&self, owner: Weak<dyn Recipient>) -> Option<u32> {
        let (ids, now) = (&mut *self.ids.borrow_mut(), time::Tick::current().time);
        while let Some((id, _)) = ids.released.pop_front_if(|(_, at)| now - *at > QUARANTINE) {
            ids.free.insert(id);
        }
        let id = ids.free.pop_first().unwrap_or(ids.owners.len() as u32 + 1);
        if id > LAST_ID {
            return None;
        }
        ids.owners.resize(ids.owners.len().max(id as usize), None);
        ids.owners[id as usize - 1] = Some(owner);
        Some(id)
    }

    pub fn release_id(&self, id: u32) {
        let ids = &mut *self.ids.borrow_mut();
        ids.owners[id as usize - 1] = None;
        ids.released.push_back((id, time::Tick::current().time));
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

    /// Queues a message until the end of the tick.
    #[inline]
    pub fn post(&self, targets: &[i32], reliable: bool, id: u32, message: &Message) {
        let mut outbox = self.outbox.borrow_mut();
        targets.iter().for_each(|&target| outbox.post(target, reliable, id, message));
    }

    /// Asks a peer for all its bindings, if it may have sent them before we listened.
    pub fn greet(&self, peer: i32) {
        if self.unheard.borrow_mut().extract_if(.., |unheard| *unheard == peer).count() > 0 {
            self.post(&[peer], true, ALL_BODIES, &Message::Request);
        }
    }

    /// A path that `peer` has been sending since before `time`, and that we have no node at.
    pub fn unmatched_path(&self, peer: i32, time: f64) -> Option<String> {
        let bindings = self.bindings.borrow().get(&peer)?.clone();
        let bindings = &mut *bindings.borrow_mut();
        // Every hidden body asks this, and one search a second will do for them all.
        if (time - bindings.searched_at).abs() < 1.0 {
            return None;
        }
        bindings.searched_at = time;
        let unattached =
            bindings.iter().filter(|bound| bound.since < time && bound.node.borrow().is_none());
        unattached
            .map(|bound| bound.path.borrow().clone())
            .find(|path| self.node_at(path).is_none())
    }

    /// Whether this is the first warning of its kind about a peer.
    pub fn first_warning(&self, peer: i32, kind: &'static str) -> bool {
        let bindings = self.bindings_of(peer);
        let warned = &mut bindings.borrow_mut().warned;
        let first = !warned.contains(&kind);
        warned.extend(first.then_some(kind));
        first
    }

    /// Reads our peer id. Returns the API if it is connected.
    pub fn poll_own_id(&self) -> Option<Gd<MultiplayerApi>> {
        let api = self.find::<MultiplayerApi>()?;
        let Some(peer) = api.get_multiplayer_peer() else {
            self.own_id.set(None);
            return None;
        };
        let status = peer.get_connection_status();
        if status != ConnectionStatus::DISCONNECTED {
            self.own_id.set(Some(peer.get_unique_id()));
        }
        (status == ConnectionStatus::CONNECTED).then_some(api)
    }

    /// Reads the connection's state. Not every change of it has a signal.
    fn poll(&self) {
        let peers = match self.poll_own_id() {
            Some(api) if self.can_send => api.get_peers(),
            _ => PackedInt32Array::new(),
        };
        let peers = peers.as_slice();
        if *self.peers.borrow() != peers {
            self.peers.replace(peers.to_vec());
            self.changes.set(self.changes.get().wrapping_add(1));
            self.bindings.borrow_mut().retain(|peer, _| peers.contains(peer));
            let (kept, _left): (_, HashMap<_, _>) =
                self.kept.take().into_iter().partition(|(peer, _)| peers.contains(peer));
            self.kept.replace(kept);
            self.clocks.borrow_mut().retain(|_, clock| clock.lookup_validity());
        }
    }

    fn receive(&self) {
        let arrivals = std::mem::take(&mut *lock(&self.inbox));
        if arrivals.is_empty() {
            return;
        }
        self.poll();
        let (now, mut asking_for_all) = (time::now(), BTreeSet::new());
        for (peer, packet) in arrivals {
            let Some(packet) = packet else {
                self.bindings.borrow_mut().remove(&peer);
                Dim2::registry().for_each(|sync| sync.welcome(self.api, peer));
                Dim3::registry().for_each(|sync| sync.welcome(self.api, peer));
                continue;
            };
            if self.peers.borrow().contains(&peer)
                && let Err(why) = self.read(peer, &packet, now, &mut asking_for_all)
                && self.first_warning(peer, "packet")
            {
                report::warning("SmoothSync", "replicate", warnings::bad_packet(peer, why));
            }
        }
        asking_for_all.into_iter().for_each(|peer| self.owe_all(peer));
    }

    fn read(
        &self,
        peer: i32,
        packet: &[u8],
        now: f64,
        asking_for_all: &mut BTreeSet<i32>,
    ) -> Result<(), Dropped> {
        let bindings = self.bindings_of(peer);
        if !bindings.borrow_mut().budget.admits_packet(packet.len(), now) {
            return Err(Dropped::OverBudget);
        }
        let Some(messages) = packet::read(packet).transpose()? else { return Ok(()) };
        let (restarts, mut outcome) = (messages.restarts, Ok(()));
        let admits = |id| {
            let bodies = self.ids.borrow().owners.len();
            bindings.borrow_mut().budget.admits_request(id == ALL_BODIES, bodies, now)
        };
        for message in messages {
            let (id, message) = message?;
            let bound = match &message {
                Message::Request if !admits(id) => {
                    outcome = Err(Dropped::OverBudget);
                    None
                }
                Message::Request if id == ALL_BODIES => {
                    asking_for_all.insert(peer);
                    None
                }
                Message::Request => {
                    let owner = self.ids.borrow().owners.get(id as usize - 1).cloned().flatten();
                    owner.and_then(|owner| owner.upgrade()).inspect(|owner| owner.owe(peer));
                    None
                }
                Message::Unbind => {
                    bindings.borrow_mut().unbind(id);
                    None
                }
                Message::Bind(binding) => {
                    let bound = bindings.borrow_mut().bind(peer, id, binding, now);
                    let bound = bound.ok_or(Dropped::OverBudget)?;
                    let node = self.nodes.borrow().get(&binding.path).and_then(Weak::upgrade);
                    node.inspect(|node| bound.attach(node, now));
                    Some(bound)
                }
                Message::Viewers(viewers) => {
                    let bound = bindings.borrow().get(id);
                    bound.inspect(|bound| bindings.borrow_mut().set_viewers(bound, viewers))
                }
                Message::Pose(_) | Message::Outcome(..) | Message::Value(..) => {
                    bindings.borrow().get(id)
                }
            };
            if let Some(bound) = bound
                && let Some(node) = bound.recipient()
            {
                node.deliver(&bound, message, restarts, now);
            }
        }
        outcome
    }

    /// Makes up for what each peer's budget has had refused, once there is room in it.
    fn settle_budgets(&self) {
        let now = time::now();
        for (&peer, bindings) in self.bindings.borrow().iter() {
            let budget = &mut bindings.borrow_mut().budget;
            if budget.take_owed_state(now) {
                self.owe_all(peer);
            }
            if budget.take_skipped(now) {
                self.post(&[peer], true, ALL_BODIES, &Message::Request);
            }
        }
    }

    fn owe_all(&self, peer: i32) {
        let ids = self.ids.borrow();
        ids.owners.iter().flatten().filter_map(Weak::upgrade).for_each(|owner| owner.owe(peer));
    }

    fn flush(&self, turn: u64) {
        let Some(mut api) = self.find::<SceneMultiplayer>() else { return };
        if self.outbox.borrow().is_empty() {
            return;
        }
        let peers = || {
            self.poll();
            self.peers.borrow().clone()
        };
        let mut outbox = self.outbox.take();
        let trouble = outbox.flush(&mut api, peers, turn);
        outbox.resume_with(self.outbox.take());
        self.outbox.replace(outbox);
        trouble.cut_off.into_iter().for_each(|peer| self.owe_all(peer));
        for peer in trouble.full.into_iter().filter(|&peer| self.first_warning(peer, "queue")) {
            report::warning("SmoothSync", "send_rate", warnings::full_queue(peer));
        }
    }

    fn bindings_of(&self, peer: i32) -> Rc<RefCell<Bindings>> {
        self.bindings.borrow_mut().entry(peer).or_default().clone()
    }

    fn find<T: GodotClass>(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.api).ok()
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        let Some(mut api) = self.find::<MultiplayerApi>() else { return };
        for (signal, callable) in &self.connections {
            if api.is_connected(*signal, callable) {
                api.disconnect(*signal, callable);
            }
        }
    }
}

fn all() -> Vec<Rc<Network>> {
    NETWORKS.with_borrow(Vec::clone)
}

/// Returns whether there is any network.
pub fn poll_all() -> bool {
    let networks = all();
    NETWORKS.with_borrow_mut(|networks| networks.retain(|network| network.api.lookup_validity()));
    networks.iter().for_each(|network| network.poll());
    networks.iter().for_each(|network| network.settle_budgets());
    !networks.is_empty()
}

/// Hands over all that has arrived. May run a script.
pub fn receive_all() {
    all().iter().for_each(|network| network.receive());
}

pub fn flush_all(turn: u64) {
    all().iter().for_each(|network| network.flush(turn));
}

pub fn clear() {
    drop(NETWORKS.take());
}
