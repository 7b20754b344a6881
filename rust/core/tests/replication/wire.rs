//! What is under way between the peers.

use std::collections::BTreeMap;

use smooth_core::math::rng::Rng;
use smooth_core::replication::Peer;

/// The most ticks that anything takes.
pub const SLOWEST: u64 = 12;

pub enum Post {
    Packet(Vec<u8>),
    /// The receiver hears that the sender has connected, or has gone.
    Connected(bool),
    /// The game's own word that a body has a new authority.
    Authority(usize, Peer),
    /// And that a new body takes its place.
    Respawn(usize, Peer),
}

pub struct Wire {
    rng: Rng,
    loss: f64,
    /// By the tick of arrival: the sender, the receiver and the post.
    flying: BTreeMap<u64, Vec<(Peer, Peer, Post)>>,
    /// When each peer gets the last of what is sent to it reliably. The server relays all of that,
    /// so it keeps its order.
    last_reliable: BTreeMap<Peer, u64>,
}

impl Wire {
    pub fn new(seed: u64, loss: f64) -> Self {
        Self { rng: Rng::new(seed), loss, flying: BTreeMap::new(), last_reliable: BTreeMap::new() }
    }

    pub fn send(&mut self, now: u64, from: Peer, to: Peer, is_reliable: bool, post: Post) {
        let delay = if self.rng.chance(0.1) { SLOWEST } else { 4 };
        let mut arrival = now + 1 + self.rng.bits() % delay;
        if is_reliable {
            let last = self.last_reliable.entry(to).or_default();
            *last = arrival.max(*last);
            arrival = *last;
        } else if self.rng.chance(self.loss) {
            return;
        }
        self.flying.entry(arrival).or_default().push((from, to, post));
    }

    pub fn arrivals(&mut self, now: u64) -> Vec<(Peer, Peer, Post)> {
        self.flying.remove(&now).unwrap_or_default()
    }
}
