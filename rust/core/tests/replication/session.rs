//! A server and clients that play together, and an eavesdropper on all that they send.

use std::collections::{BTreeMap, BTreeSet};

use smooth_core::math::rng::Rng;
use smooth_core::net::packet::{self, Message};
use smooth_core::replication::{EVERYONE, Parcel, Peer, SERVER};
use smooth_core::{Affine, Space, Vector};

use crate::peer::{Game, decode};
use crate::wire::{Post, SLOWEST, Wire};

pub const BODIES: usize = 4;

/// Each body keeps to a lane this wide, so that any pose tells whose it is.
const LANE: f32 = 1000.0;

/// A client obeys the server's word on who may see its body once that has been sent, at the next of
/// 20 snapshots a second, and has arrived.
const OBEYS_WITHIN: u64 = 3 + SLOWEST;

/// What the server has decided about a body.
pub struct Truth {
    pub authority: Peer,
    /// The peers that may not see it, each with the tick from which.
    hidden: BTreeMap<Peer, u64>,
    /// The tick until which its authority moves it.
    pub moves_until: u64,
}

pub struct Session<S: Space> {
    pub games: BTreeMap<Peer, Game<S>>,
    pub bodies: [Truth; BODIES],
    pub rng: Rng,
    pub now: u64,
    /// The pairs of a body and a peer that something was sent about it to.
    pub heard: BTreeSet<(usize, Peer)>,
    wire: Wire,
    last_peer: Peer,
}

impl<S: Space> Session<S> {
    pub fn new(seed: u64, loss: f64) -> Self {
        let bodies = std::array::from_fn(|_| Truth {
            authority: SERVER,
            hidden: BTreeMap::new(),
            moves_until: 0,
        });
        let (games, heard) = Default::default();
        let mut session = Self {
            games,
            bodies,
            rng: Rng::new(seed),
            now: 0,
            heard,
            wire: Wire::new(!seed, loss),
            last_peer: 0,
        };
        session.join(&[]);
        session
    }

    /// A new peer, from whom these bodies are hidden.
    pub fn join(&mut self, hidden: &[usize]) -> Peer {
        self.last_peer += 1;
        let (id, mut game) = (self.last_peer, Game::new(self.last_peer, self.rng.bits() as u16));
        for (number, truth) in self.bodies.iter_mut().enumerate() {
            game.spawn(number, place::<S>(number, &mut self.rng), truth.authority);
            truth.hidden.extend(hidden.contains(&number).then_some((id, 0)));
        }
        for other in self.games.keys().copied().collect::<Vec<_>>() {
            hear_of(&mut game, other, true);
            self.announce(other, id, true);
        }
        self.games.insert(id, game);
        id
    }

    pub fn leave(&mut self, client: Peer) {
        self.games.remove(&client).expect("it is connected").quit();
        self.games
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|other| self.announce(other, client, false));
        for number in 0..BODIES {
            if self.bodies[number].authority == client {
                self.hand_over(number, SERVER);
            }
        }
    }

    pub fn hand_over(&mut self, number: usize, to: Peer) {
        self.bodies[number].authority = to;
        self.bodies[number].hidden.remove(&to);
        self.tell_all(|| Post::Authority(number, to));
    }

    pub fn respawn(&mut self, number: usize) {
        let authority = self.bodies[number].authority;
        self.tell_all(|| Post::Respawn(number, authority));
    }

    pub fn set_visible(&mut self, number: usize, client: Peer, is_visible: bool) {
        let truth = &mut self.bodies[number];
        if is_visible || truth.authority == client {
            truth.hidden.remove(&client);
        } else {
            truth.hidden.entry(client).or_insert(self.now);
        }
    }

    pub fn may_see(&self, number: usize, peer: Peer) -> bool {
        !self.bodies[number].hidden.contains_key(&peer)
    }

    pub fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.now += 1;
            self.wire
                .arrivals(self.now)
                .into_iter()
                .for_each(|(from, to, post)| self.deliver(from, to, post));
            self.games
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|peer| self.step(peer));
        }
    }

    /// One tick and one frame.
    fn step(&mut self, peer: Peer) {
        let (game, bodies) = (self.games.get_mut(&peer).expect("it is connected"), &self.bodies);
        game.begin_tick();
        for number in (0..BODIES).filter(|&number| self.now < bodies[number].moves_until) {
            let step = S::Affine::new(S::Affine::IDENTITY.basis(), self.rng.vector(0.1));
            game.tree.with(number, |body| {
                if body.authority == peer {
                    body.transform = step * body.transform;
                }
            });
        }
        // Only the server knows what its synchronizers show.
        let shows =
            |number: usize, viewer| peer != SERVER || !bodies[number].hidden.contains_key(&viewer);
        let parcels = game.end_tick(shows);
        game.frame(self.rng.uniform(0.0, 1.0));
        parcels.into_iter().for_each(|parcel| self.send(peer, parcel));
    }

    fn send(&mut self, from: Peer, Parcel { target, is_reliable, packets }: Parcel) {
        // The server relays to all that it has, whether or not the sender has heard of them.
        let targets =
            self.games.keys().filter(|&&peer| peer != from && [EVERYONE, peer].contains(&target));
        for to in targets.copied().collect::<Vec<_>>() {
            for packet in &packets {
                self.overhear(from, to, packet);
                self.wire.send(self.now, from, to, is_reliable, Post::Packet(packet.clone()));
            }
        }
    }

    fn overhear(&mut self, from: Peer, to: Peer, packet: &[u8]) {
        for message in packet::read(packet).expect("it is ours").expect("it is whole") {
            let number = match message.expect("it is whole").1 {
                Message::Pose(pose) | Message::Outcome(_, pose) => {
                    (pose.snapshot::<S>(0).expect("it is usable").pose.position.get(0) / LANE)
                        .round() as usize
                }
                Message::Value(_, key) => decode(&key.bytes).0,
                Message::Bind(binding) => binding.path.parse().expect("it is a body's"),
                Message::Unbind | Message::Request | Message::Viewers(_) => continue,
            };
            self.heard.insert((number, to));
            if let Some(&since) = self.bodies[number].hidden.get(&to) {
                let is_excused = from != SERVER && since > 0 && self.now <= since + OBEYS_WITHIN;
                assert!(
                    is_excused,
                    "tick {}: {from} tells {to} of body {number}, hidden since {since}",
                    self.now
                );
            }
        }
    }

    fn announce(&mut self, to: Peer, peer: Peer, is_connected: bool) {
        match to {
            SERVER => self.deliver(peer, to, Post::Connected(is_connected)),
            _ => self.wire.send(self.now, peer, to, true, Post::Connected(is_connected)),
        }
    }

    /// The server acts at once, and each client when the word gets there.
    fn tell_all(&mut self, post: impl Fn() -> Post) {
        self.deliver(SERVER, SERVER, post());
        self.games
            .keys()
            .skip(1)
            .for_each(|&client| self.wire.send(self.now, SERVER, client, true, post()));
    }

    fn deliver(&mut self, from: Peer, to: Peer, post: Post) {
        let Some(game) = self.games.get_mut(&to) else { return };
        match post {
            Post::Packet(packet) => game.endpoint().take_packet(from, &packet),
            Post::Connected(is_connected) => hear_of(game, from, is_connected),
            Post::Authority(number, authority) => {
                game.tree.with(number, |it| it.authority = authority)
            }
            Post::Respawn(number, authority) => {
                game.spawn(number, place::<S>(number, &mut self.rng), authority)
            }
        }
    }
}

/// Somewhere in a body's lane.
pub fn place<S: Space>(number: usize, rng: &mut Rng) -> S::Affine {
    let lane = S::Vector::from_fn(|axis| if axis == 0 { LANE * number as f32 } else { 0.0 });
    let within = rng.rigid::<S>(20.0);
    S::Affine::new(within.basis(), within.origin() + lane)
}

fn hear_of<S: Space>(game: &mut Game<S>, peer: Peer, is_connected: bool) {
    let mut peers = game.endpoint().peers().to_vec();
    peers.retain(|&other| other != peer);
    if is_connected {
        peers.push(peer);
        game.endpoint().take_connection(peer);
    }
    game.endpoint().set_peers(&peers);
}
