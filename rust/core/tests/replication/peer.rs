//! One peer's game, which does for the protocol what the extension does.

use smooth_core::Space;
use smooth_core::net::values::Shown;
use smooth_core::replication::{
    self, Effect, Endpoint, Kind, Member, Network, Nodes, Parcel, Peer, SERVER, Tick,
};
use smooth_core::world::Key;

use crate::tree::{API, Body, Keys, Tree};

/// The engine's number for an integer, in its serialisation.
const INTEGER: u32 = 2;

/// A value in the engine's bytes, which also tell whose it is.
pub fn encode(number: usize, value: u16) -> Vec<u8> {
    [INTEGER, (number as u32) << 16 | u32::from(value)].map(u32::to_le_bytes).concat()
}

pub fn decode(bytes: &[u8]) -> (usize, u16) {
    let half = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    (half(6).into(), half(4))
}

pub struct Game<S: Space> {
    pub tree: Tree<S>,
    network: Network,
    nodes: Nodes<S, Tree<S>>,
    /// Each peer counts from its own start.
    tick: Tick,
    last_key: u64,
}

impl<S: Space> Game<S> {
    pub fn new(id: Peer, restarts: u16) -> Self {
        let (tree, mut network) = (Tree::default(), Network::new(restarts));
        let mut endpoint = Endpoint::new(true, &[]);
        endpoint.set_own_id(Some(id));
        network.endpoints.open(API, endpoint);
        Self { nodes: Nodes::new(tree.clone()), tree, network, tick: Tick::default(), last_key: 10 }
    }

    pub fn endpoint(&mut self) -> &mut Endpoint {
        self.network.endpoints.find(API).expect("it is never closed")
    }

    pub fn sync(&mut self, number: usize) -> Member<'_, S, Tree<S>> {
        let node = self.tree.with(number, |body| body.keys.sync);
        self.nodes.member(&mut self.network, node)
    }

    /// Adds a body, or replaces the one with that number. The server has its synchronizer.
    pub fn spawn(&mut self, number: usize, transform: S::Affine, authority: Peer) {
        if let Some(old) = self.tree.0.borrow().get(&number).map(|old| old.keys) {
            self.network.synchronizers.remove(old.synchronizer);
            self.nodes.member(&mut self.network, old.sync).remove();
        }
        self.settle();
        self.last_key += 3;
        let [body, sync, synchronizer] = [0, 1, 2].map(|it| Key::new(self.last_key + it).unwrap());
        let keys = Keys { body, sync, synchronizer };
        self.tree
            .0
            .borrow_mut()
            .insert(number, Body { keys, transform, authority, value: 0, is_held: false });
        self.network.synchronizers.insert(synchronizer, Some(body));
        self.sync(number).add();
        self.sync(number).set_properties(&[".:value".into()]);
        let body =
            replication::Body { handle: number, key: body, kind: Kind::Plain, least_volume: 0.0 };
        self.sync(number).enter(body, API);
    }

    /// As a game ends: its endpoint goes before its nodes do.
    pub fn quit(mut self) {
        self.network.endpoints.close(API);
        let numbers: Vec<_> = self.tree.0.borrow().keys().copied().collect();
        numbers.into_iter().for_each(|number| self.sync(number).remove());
        self.nodes.sweep(&mut self.network);
        assert_eq!(self.nodes.count(), 0);
    }

    pub fn begin_tick(&mut self) {
        let number = self.tick.number + 1;
        self.tick = Tick { number, time: number as f64 / self.tick.rate, ..self.tick };
        self.network.clocks.set_time(self.tick, self.tick.time);
        assert!(self.nodes.begin_tick(&mut self.network).is_empty());
        self.settle();
    }

    /// `shows` tells whether the synchronizer of a body shows it to a peer.
    pub fn end_tick(&mut self, shows: impl Fn(usize, Peer) -> bool) -> Vec<Parcel> {
        self.receive();
        for unread in self.nodes.end_tick(&mut self.network) {
            let number = self.tree.number(unread.body).expect("it is in the tree");
            let bytes = encode(number, self.tree.with(number, |body| body.value));
            self.nodes.record_values(
                &mut self.network,
                unread,
                [Some((&bytes[..], false))].into_iter(),
            );
        }
        self.settle();
        for (synchronizer, _) in self.network.synchronizers.take_wanted() {
            let number = self.tree.number(synchronizer).expect("it is in the tree");
            let mut viewers = self.endpoint().peers().to_vec();
            viewers.retain(|&peer| shows(number, peer));
            self.network.synchronizers.answer(synchronizer, SERVER, viewers);
        }
        self.nodes.send(&mut self.network);
        self.endpoint().take_parcels()
    }

    /// A frame, so far through the time to the next tick.
    pub fn frame(&mut self, fraction: f64) {
        self.network.clocks.set_time(self.tick, self.tick.time + fraction / self.tick.rate);
        self.receive();
        self.network.clocks.begin_frame();
        let mut writes = Vec::new();
        self.nodes.frame(&mut self.network, |number, local| writes.push((*number, *local)));
        self.settle();
        writes
            .into_iter()
            .for_each(|(number, local)| self.tree.with(number, |it| it.transform = local));
        while let Some(effect) = self.nodes.next_in_frame(&mut self.network) {
            self.apply(effect);
        }
    }

    fn receive(&mut self) {
        self.nodes.sweep(&mut self.network);
        self.network.receive(&mut [&mut self.nodes]);
        self.settle();
    }

    fn settle(&mut self) {
        self.network.clocks.take_newly_shared();
        while let Some(effect) = self.nodes.next_effect() {
            self.apply(effect);
        }
        assert_eq!(self.network.notices, [], "a sound game is told of no problem");
    }

    fn apply(&self, effect: Effect<S>) {
        let change = |node, work: &dyn Fn(&mut Body<S>)| {
            self.tree.with(self.tree.number(node).expect("it is in the tree"), work);
        };
        match effect {
            Effect::Hold { body } => {
                change(body, &|it| assert!(!std::mem::replace(&mut it.is_held, true)))
            }
            Effect::Release { body, .. } => {
                change(body, &|it| assert!(std::mem::take(&mut it.is_held)))
            }
            Effect::Move { body, to } | Effect::Leap { body, to, .. } => change(body, &|it| {
                assert!(it.is_held);
                it.transform = to;
            }),
            Effect::Show { body, values, .. } => {
                for (_, shown) in values {
                    let Shown::Exactly(bytes) = shown else { panic!("an integer is blended") };
                    assert_eq!(Some(decode(&bytes).0), self.tree.number(body));
                    change(body, &|it| it.value = decode(&bytes).1);
                }
            }
            other => panic!("nothing here calls for {other:?}"),
        }
    }
}
