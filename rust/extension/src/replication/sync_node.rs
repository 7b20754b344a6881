//! A SmoothSync node inside the tree: its body, its network and its role there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use smooth_core::Pose;
use smooth_core::is_usable;
use smooth_core::net::packet::Address;
use smooth_core::net::{Dropped, codec};

use super::api::warn_once;
use super::clocks::SharedClock;
use super::lock;
use super::network::Network;
use super::playback::Playback;
use super::registry::Replicated;
use super::sending::Sending;
use super::stream::{Role, SharedStream};
use super::time::Tick;
use super::timeline::Sender;
use crate::engine::Dimension;
use crate::engine::report;

/// Ticks between two looks at the things that change rarely, and without notice.
const REVIEW_PERIOD: u64 = 32;

/// All that decides the role and the clock.
#[derive(Clone, Copy, PartialEq)]
struct Standing {
    sender: Sender,
    role: Role,
    /// The assigned clock serves another sender, so the shared one stands in.
    evicted: bool,
}

#[repr(C)] // Keeps what every frame reads together.
pub struct SyncNode<D: Dimension> {
    pub stream: SharedStream<D>,
    /// The node and its body may be used only while this holds.
    present: Cell<bool>,
    next_review: Cell<u64>,
    standing: Cell<Option<Standing>>,
    pub playback: Playback<D>,
    pub node: Gd<Node>,
    pub body: Gd<D::Node>,
    pub sending: Sending,
    network: RefCell<Rc<Network>>,
    shared_clock: RefCell<Option<SharedClock>>,
    pub address: Cell<Address>,
    /// Packets to `address` reach this node.
    listed: Cell<bool>,
    /// The authority has been asked for a snapshot, and none has come yet.
    asked: Cell<bool>,
    /// The one error about the set-up has been given.
    complained: Cell<bool>,
}

impl<D: Replicated> SyncNode<D> {
    pub fn new(node: Gd<Node>, body: Gd<D::Node>, stream: SharedStream<D>) -> Option<Self> {
        Some(Self {
            network: RefCell::new(Network::of(&node.get_multiplayer()?)),
            stream,
            present: Cell::new(true),
            playback: Playback::new(&body),
            node,
            body,
            sending: Sending::default(),
            standing: Cell::new(None),
            shared_clock: RefCell::new(None),
            address: Cell::default(),
            listed: Cell::new(false),
            next_review: Cell::new(0),
            asked: Cell::new(false),
            complained: Cell::new(false),
        })
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        self.present.get()
    }

    pub fn network(&self) -> Rc<Network> {
        self.network.borrow().clone()
    }

    pub fn body_node(&self) -> Gd<Node> {
        self.body.clone().upcast()
    }

    /// Finds the multiplayer API and the address again, then the role.
    pub fn review(self: &Rc<Self>) {
        self.unlist();
        if let Some(api) = self.node.get_multiplayer() {
            self.network.replace(Network::of(&api));
        }
        if self.is_present() {
            self.address.set(self.network().address(&self.body_node()));
        }
        self.update_standing(None);
    }

    /// Gives the body back before the tick's scripts run, if authority has come since the last.
    pub fn start_of_tick(self: &Rc<Self>) {
        if self.playback.is_held() && !self.keeps_authority() {
            self.follow_authority();
        }
    }

    /// Follows a change of authority now, body and all. May run a script.
    pub fn follow_authority(self: &Rc<Self>) {
        self.update_role();
        if self.is_present() && !lock(&self.stream).plays() {
            self.set_held(false);
        }
    }

    pub fn end_of_tick(self: &Rc<Self>, tick: &Tick, bytes: &mut Vec<u8>) {
        if tick.number >= self.next_review.get() {
            // Spread over the period, so that no tick has them all.
            let turn = (self.node.instance_id().to_i64() as u64).wrapping_add(tick.number);
            self.next_review.set(tick.number + REVIEW_PERIOD - turn % REVIEW_PERIOD);
            self.note_parent();
            self.sending.doubt_audience();
            self.update_network();
        } else if self.playback.cruising.get() && self.keeps_authority() {
            return;
        }
        let Some(standing) = self.update_standing(Some(tick.number)) else { return };
        let (plays, empty, settled) = {
            let stream = lock(&self.stream);
            (stream.plays(), stream.track.held() == 0, stream.track.is_settled())
        };
        self.set_held(plays);
        if !self.is_present() {
            return;
        }
        if !plays {
            return self.send(tick, bytes);
        }
        if settled {
            self.guard_rest();
        }
        if empty && standing.role == Role::Remote && !self.asked.get() {
            self.ask(standing.sender.1);
        }
    }

    /// Takes one entry of a packet from `peer`, at the engine time `now`.
    pub fn deliver(self: &Rc<Self>, peer: i32, state: &[u8], now: f64) {
        let Some(standing) = self.update_standing(None) else { return };
        if standing.role == Role::Authority && state.is_empty() {
            return self.sending.owe(peer);
        }
        // Others' snapshots are usual around a change of authority, and no cause for a warning.
        if standing.role != Role::Remote || standing.sender.1 != peer || state.is_empty() {
            return;
        }
        let outcome = {
            let mut stream = lock(&self.stream);
            stream.prepare_to_receive();
            codec::decode(state).and_then(|snapshot| stream.receive(snapshot, || now))
        };
        match outcome {
            // An answer to a request repeats that tick's snapshot.
            Ok(()) | Err(Dropped::Duplicate) => self.asked.set(false),
            Err(reason) => warn_once(&self.stream, &self.node, "replicate", reason),
        }
    }

    pub fn welcome(&self, sender: Sender) {
        if self.standing.get().is_some_and(|now| now.sender == sender && now.role == Role::Remote) {
            lock(&lock(&self.stream).timeline).clock.reset();
            self.asked.set(false);
        }
    }

    pub fn leave(self: &Rc<Self>) {
        self.abandon();
        self.unlist();
        {
            // The transform is local, so snapshots mean nothing under the next parent.
            let mut stream = lock(&self.stream);
            stream.restart();
            stream.role = Role::Free;
            stream.timeline = stream.assigned.clone().unwrap_or_default();
        }
        self.playback.parting_velocity.set(None);
        self.set_held(false);
        self.sending.forget();
        drop(self.shared_clock.take());
    }

    pub fn abandon(&self) {
        self.present.set(false);
    }

    /// Reports a fault in the set-up, once.
    pub fn complain(&self, member: &str, problem_and_cure: &str) {
        if !self.complained.replace(true) {
            report::error(report::describe(&self.node), member, problem_and_cure);
        }
    }

    /// Whether playback goes on from the same sender.
    fn keeps_authority(&self) -> bool {
        self.standing.get().is_some_and(|Standing { sender: (_, authority), role, .. }| {
            role == Role::Free
                || (authority == self.node.get_multiplayer_authority()
                    && authority != self.network.borrow().own_id.get())
        })
    }

    /// Follows a change of the multiplayer API or of the authority.
    pub fn update_network(self: &Rc<Self>) {
        if self.node.get_multiplayer().is_some_and(|api| api.instance_id() != self.network().api) {
            self.review();
        } else {
            self.update_role();
        }
    }

    /// Follows a change of the authority, or of our own peer id.
    pub fn update_role(self: &Rc<Self>) {
        self.network().poll_own_id();
        self.update_standing(None);
    }

    /// The engine gives no notice of a change of authority. `None` if the node has left meanwhile.
    /// An assigned clock changes hands only during a `tick`.
    fn update_standing(self: &Rc<Self>, tick: Option<u64>) -> Option<Standing> {
        if !self.is_present() {
            return None;
        }
        let (old, authority) = (self.standing.get(), self.node.get_multiplayer_authority());
        let new = {
            let (network, stream) = (self.network.borrow(), lock(&self.stream));
            let sender = (network.api, authority);
            let role = match stream.replicate {
                false => Role::Free,
                true if authority == network.own_id.get() => Role::Authority,
                true => Role::Remote,
            };
            let evicted = match (stream.assigned.as_ref().filter(|_| stream.replicate), tick) {
                (Some(timeline), Some(tick)) => !lock(timeline).claim(sender, tick),
                (Some(_), None) => old.is_some_and(|old| old.evicted),
                (None, _) => false,
            };
            Standing { sender, role, evicted }
        };
        if old != Some(new) {
            self.standing.set(Some(new));
            self.change_standing(old, new);
        }
        if new.role != Role::Free && !self.listed.get() && self.is_present() {
            self.list();
        }
        self.is_present().then_some(new)
    }

    fn change_standing(&self, old: Option<Standing>, new: Standing) {
        // Pushed snapshots are played whoever has authority, and those from before the tree too.
        let same_source = old.is_none_or(|old| old.role == Role::Free && new.role == Role::Free);
        let connected = !self.network.borrow().peers.borrow().is_empty();
        let handed_over = connected && old.is_some_and(|old| old.sender.1 != new.sender.1);
        let mut velocity = None;
        {
            let mut stream = lock(&self.stream);
            if !same_source || new.role == Role::Authority {
                let shown = stream.track.last_motion();
                velocity = shown.map(|(_, velocity)| velocity);
                let sent = Some(D::local(&self.body))
                    .filter(|at| self.sending.has_sent() && is_usable(at));
                let pose = shown.map(|(pose, _)| pose).or(sent.as_ref().map(Pose::new));
                match pose.filter(|_| handed_over) {
                    Some(pose) => stream.hand_over(pose),
                    None => stream.restart(),
                }
            }
            stream.role = new.role;
        }
        self.asked.set(false);
        self.playback.cruising.set(false);
        self.sending.forget();
        self.choose_clock();
        self.playback.parting_velocity.set(velocity);
        if !self.is_present() {
            return;
        }
        if new.evicted {
            self.complain(
                "clock",
                "it serves another authority already, so the shared clock is used instead. Leave \
                 it empty, or give each authority a SmoothClock of its own.",
            );
        } else if new.role != Role::Free && !self.network().can_send {
            self.complain(
                "replicate",
                "the multiplayer API is not a SceneMultiplayer. Turn replicate off, and send the \
                 node's state yourself.",
            );
        }
    }

    /// Puts the stream on its assigned clock, or else on the shared one.
    pub fn choose_clock(&self) {
        let Some(Standing { sender, role, evicted }) = self.standing.get() else { return };
        let assigned = lock(&self.stream).assigned.clone().filter(|_| !evicted);
        let shared = assigned.is_none().then(|| self.network().clock(sender.1));
        let timeline = assigned.or_else(|| shared.as_ref().map(|clock| clock.timeline.clone()));
        if let Some(timeline) = timeline.filter(|_| self.is_present()) {
            lock(&timeline).listening = role != Role::Authority;
            lock(&self.stream).use_timeline(&timeline);
            self.asked.set(false);
            drop(self.shared_clock.replace(shared));
        }
    }

    /// A body at rest sends nothing by itself.
    fn ask(&self, authority: i32) {
        let network = self.network();
        if network.peers.borrow().contains(&authority) {
            network.post(authority, true, self.address.get(), &[]);
            self.asked.set(true);
        }
    }

    fn list(self: &Rc<Self>) {
        let key = (self.network.borrow().api, self.address.get());
        let registry = D::registry();
        let mut by_address = registry.by_address.borrow_mut();
        self.listed.set(Rc::ptr_eq(by_address.entry(key).or_insert_with(|| self.clone()), self));
    }

    fn unlist(&self) {
        if self.listed.take() {
            let key = (self.network.borrow().api, self.address.get());
            D::registry().by_address.borrow_mut().remove(&key);
        }
    }
}
