//! A member that does not play: it records its body and, on the authority, sends.

use std::cell::{Cell, RefCell};

use smooth_core::is_usable;
use smooth_core::net::{Dropped, Outgoing, codec};

use super::api::warn_once;
use super::lock;
use super::registry::Replicated;
use super::stream::Role;
use super::sync_node::SyncNode;
use super::time::Tick;
use super::visibility::Visibility;

#[derive(Default)]
pub struct Sending {
    /// Made by the first send.
    audience: RefCell<Option<Box<Visibility>>>,
    /// The peers that need the present pose even if the body rests.
    owed: RefCell<Vec<i32>>,
    has_sent: Cell<bool>,
}

impl Sending {
    pub fn owe(&self, peer: i32) {
        let mut owed = self.owed.borrow_mut();
        if !owed.contains(&peer) {
            owed.push(peer);
        }
    }

    pub fn has_sent(&self) -> bool {
        self.has_sent.get()
    }

    pub fn doubt_audience(&self) {
        if let Some(audience) = self.audience.borrow_mut().as_mut() {
            audience.doubt();
        }
    }

    pub fn forget(&self) {
        drop((self.audience.take(), self.owed.take()));
        self.has_sent.set(false);
    }
}

impl<D: Replicated> SyncNode<D> {
    /// Samples the body, and posts what is due. `bytes` is scratch space.
    pub fn send(&self, tick: &Tick, bytes: &mut Vec<u8>) {
        let transform = D::local(&self.body);
        if !is_usable(&transform) {
            return warn_once(&self.stream, &self.node, "state", Dropped::NotFinite);
        }
        let network = self.network();
        let mut stream = lock(&self.stream);
        let stamp = lock(&stream.timeline).stamp(tick.time);
        stream.recorder.sample(stamp, &transform);
        if stream.role != Role::Authority || network.peers.borrow().is_empty() {
            return;
        }
        let period = stream.send_period(tick.rate);
        // All nodes of one rate are due on the same tick, and so share packets.
        let (due, interval) = (tick.number.is_multiple_of(period), period as f64 / tick.rate);
        let outgoing = stream.recorder.outgoing(due, interval);
        if !due && outgoing[1].is_none() && self.sending.owed.borrow().is_empty() {
            return;
        }
        let latest = stream.recorder.snapshot(interval);
        drop(stream);

        let mut audience = self.sending.audience.take().unwrap_or_default();
        let newcomers = audience.update(&self.body_node(), &network);
        if !self.is_present() {
            return;
        }
        let mut post = |targets: &[i32], Outgoing { snapshot, reliable }| {
            bytes.clear();
            codec::encode::<D>(&snapshot, bytes);
            for &target in targets {
                network.post(target, reliable, self.address.get(), bytes);
            }
        };
        outgoing.into_iter().flatten().for_each(|outgoing| post(audience.targets(), outgoing));
        newcomers.into_iter().for_each(|peer| self.sending.owe(peer));
        let mut owed = self.sending.owed.take();
        owed.retain(|&peer| audience.includes(peer));
        if let Some(snapshot) = latest.filter(|_| !owed.is_empty()) {
            post(&owed, Outgoing { snapshot, reliable: true });
        }
        self.sending.audience.replace(Some(audience));
        self.sending.has_sent.set(true);
    }
}
