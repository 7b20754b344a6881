//! The steps that the SmoothSync nodes of one dimension take together.

use std::collections::VecDeque;

use super::clocks::ClockRef;
use super::effects::Effect;
use super::hold::{Picture, show_values};
use super::member::Member;
use super::network::{Delivery, Network, Recipients};
use super::predicting;
use super::riding::{Moment, Riding};
use super::scene::{Kind, Peer, Scene};
use super::seat::Next;
use super::table::{List, Table};
use super::values::Reading;
use crate::Space;
use crate::net::{self, Course, Frame, Wall};
use crate::world::{Id, Key};

/// A guess that is about to be shown, for the game to look for walls on.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<S: Space> {
    node: Key,
    pub body: Key,
    pub course: Course<S>,
    /// Where the course's frame is.
    pub frame: S::Affine,
}

/// A node whose properties have to be read in this tick.
#[derive(Clone, Copy, Debug)]
pub struct Unread {
    pub node: Key,
    pub body: Key,
    time: f64,
}

pub struct Nodes<S: Space, T: Scene<S>> {
    table: Table<S, T>,
    /// The played-back physics bodies of this tick, and the nodes that have something to send in it.
    solids: Vec<Id>,
    senders: Vec<Id>,
    /// The nodes of this frame whose poses are in another node's space, and those that have values.
    riders: Vec<Key>,
    ordered_riders: VecDeque<Key>,
    with_values: VecDeque<Key>,
}

impl<S: Space, T: Scene<S>> Nodes<S, T> {
    pub fn new(scene: T) -> Self {
        let (solids, senders, riders, ordered_riders, with_values) = Default::default();
        Self { table: Table::new(scene), solids, senders, riders, ordered_riders, with_values }
    }

    #[inline]
    pub fn member<'a>(&'a mut self, network: &'a mut Network, node: Key) -> Member<'a, S, T> {
        Member { table: &mut self.table, network, node }
    }

    /// How many nodes are in the tree.
    pub fn count(&self) -> usize {
        self.table.count()
    }

    /// The next effect to apply. Ask until there is none, after every call that is given the network.
    #[inline]
    pub fn next_effect(&mut self) -> Option<Effect<S>> {
        self.table.agenda.effects.pop_front().map(|(_, effect)| effect)
    }

    /// Lets go of the nodes that have left the tree. Call it before packets are read.
    pub fn sweep(&mut self, network: &mut Network) {
        self.table.sweep(network);
    }

    /// Has each node of a multiplayer API that is gone look for another.
    pub fn evacuate(&mut self, network: &mut Network, api: Key) {
        self.table.visit_all(network, List::Seated, |seat, turn| {
            turn.cause((seat.link.api() == api).then_some(Effect::Relocate { node: turn.node }));
        });
    }

    /// Everything at or under `root` is about to be moved by `by`, or just has been.
    pub fn shift(&mut self, network: &mut Network, root: Key, by: &S::Affine) {
        self.table.visit_all(network, List::Seated, |seat, turn| {
            let (scene, bodies) = (turn.scene, &turn.network.bodies);
            // Crew are moved by their ship, and their poses stay as they are.
            let carries = |node| {
                (scene.is_physics_body(node) || bodies.contains(node))
                    && scene.is_within(node, root)
            };
            if scene.is_within(turn.body.key, root)
                && !scene.lineage(turn.stream.frames.node(turn.stream.frame())).any(carries)
            {
                seat.shift.announce(turn, by);
            }
        });
    }

    /// The next snapshot of a predicted body, in its parent's space as of its time.
    pub fn next_arrival(&mut self, network: &mut Network) -> Option<Effect<S>> {
        loop {
            let (node, snapshot) = self.table.agenda.arrivals.pop_front()?;
            let (time, is_present) = (snapshot.time, self.table.seat(node).is_some());
            let mut riding = Riding { table: &mut self.table, network };
            if is_present
                && let Some(to_local) =
                    riding.map_at(node, snapshot.frame, Frame::PARENT, Moment::Sent(node, time))
            {
                return Some(Effect::Arrive { node, time, at: to_local * snapshot.pose.affine() });
            }
        }
    }

    /// Gives bodies back before the tick's scripts run, if authority has come since the last.
    pub fn begin_tick(&mut self, network: &mut Network) -> Vec<Sweep<S>> {
        let (mut sweeps, ahead) =
            (Vec::new(), since_frame(network) + network.clocks.tick().rate.recip());
        self.table.visit_all(network, List::Players, |seat, turn| {
            seat.follow_with_body(turn);
            if turn.body.kind != Kind::Plain && !seat.shift.is_waiting() {
                let (node, body) = (turn.node, turn.body.key);
                self.solids.push(turn.row);
                sweeps.extend(seat.hold.course(turn, ahead).map(|(course, frame)| Sweep {
                    node,
                    body,
                    course,
                    frame,
                }));
            }
        });
        sweeps
    }

    pub fn fence_in(&mut self, sweep: &Sweep<S>, walls: Vec<Wall<S::Vector>>) {
        if let Some(track) =
            self.table.stream(sweep.node).and_then(|(stream, _)| stream.replica.track())
        {
            track.fence_in(&sweep.course, walls);
        }
    }

    /// Readies the played-back physics bodies for the tick, once their guesses are fenced in.
    pub fn meet_tick(&mut self, network: &mut Network) {
        let ahead = since_frame(network);
        self.table.visit_each(network, &self.solids, |seat, turn| {
            let effect = seat.hold.meet_tick(turn, ahead);
            turn.cause(effect);
        });
        self.solids.clear();
    }

    /// The next move of a predicted body by its error. Each has to be made before the next is asked for.
    pub fn next_correction(&mut self, network: &mut Network) -> Option<Effect<S>> {
        loop {
            let node = *self.table.agenda.answered.front()?;
            if let Some(effect) =
                self.table.visit(network, node, |_, turn| predicting::correct(turn)).flatten()
            {
                return Some(effect);
            }
            self.table.agenda.answered.pop_front();
        }
    }

    /// Samples the bodies. Call it after each tick's last move.
    pub fn end_tick(&mut self, network: &mut Network) -> Vec<Unread> {
        let mut unread = Vec::new();
        self.table.visit_all(network, List::Seated, |seat, turn| match seat.end_tick(turn) {
            Next::Nothing => {}
            Next::Send => self.senders.push(turn.row),
            Next::Read(time) => unread.push(Unread { node: turn.node, body: turn.body.key, time }),
        });
        unread
    }

    pub fn record_values<'a>(
        &mut self,
        network: &mut Network,
        unread: Unread,
        readings: impl Iterator<Item = Reading<'a>>,
    ) {
        self.table.visit(network, unread.node, |seat, turn| {
            turn.stream.record_values(unread.time, readings);
            self.senders.extend(seat.link.prepare(turn).then_some(turn.row));
        });
    }

    /// Posts the tick's messages, once the synchronizers that are wanted have been answered for.
    pub fn send(&mut self, network: &mut Network) {
        network.clocks.note_sampled();
        let restarts = network.clocks.restarts();
        network.endpoints.iter().for_each(|(_, endpoint)| endpoint.set_restarts(restarts));
        self.table.visit_each(network, &self.senders, |seat, turn| seat.link.send(turn));
        self.senders.clear();
    }

    /// Plays back, and hands `write` the local transforms of the bodies that just move. The effects
    /// come before those writes.
    pub fn frame(&mut self, network: &mut Network, mut write: impl FnMut(&T::Handle, &S::Affine)) {
        // That of the clock last asked, which is nearly always the next too.
        let mut last: Option<(ClockRef, net::Reading)> = None;
        self.table.visit_all(network, List::Players, |seat, turn| {
            let clock = turn.stream.clock(&mut turn.network.clocks);
            last.take_if(|(other, _)| other != clock);
            let (_, reading) = last.get_or_insert_with(|| {
                (clock.clone(), turn.network.clocks.get(clock).clock.reading())
            });
            match seat.frame(turn, reading) {
                Picture::None => {}
                Picture::Local(local) => write(&turn.body.handle, &local),
                Picture::Relative => self.riders.push(turn.node),
            }
            self.with_values
                .extend(turn.stream.values.as_ref().filter(|it| it.has_shown()).map(|_| turn.node));
        });
    }

    /// The next of what follows a frame's writes: the poses that are in another node's space, and
    /// then the values. Each has to be applied before the next is asked for.
    pub fn next_in_frame(&mut self, network: &mut Network) -> Option<Effect<S>> {
        let mut riding = Riding { table: &mut self.table, network };
        self.ordered_riders.extend(riding.order(&std::mem::take(&mut self.riders)));
        while let Some(node) = self.ordered_riders.pop_front() {
            riding.finish_crossing(node);
            if let Some(effect) = riding
                .table
                .visit(riding.network, node, |seat, turn| seat.hold.follow_frame(turn))
                .flatten()
            {
                return Some(effect);
            }
        }
        let mut nodes = std::iter::from_fn(|| self.with_values.pop_front());
        nodes.find_map(|node| {
            self.table
                .visit(network, node, |_, turn| show_values(node, turn.body.key, turn.stream))?
        })
    }
}

impl<S: Space, T: Scene<S>> Recipients for Nodes<S, T> {
    fn deliver(&mut self, network: &mut Network, node: Key, delivery: &Delivery) {
        self.table.visit(network, node, |seat, turn| seat.deliver(turn, delivery));
    }

    fn owe(&mut self, network: &mut Network, node: Key, peer: Peer) {
        self.table.visit(network, node, |seat, _| seat.link.owe(peer));
    }

    fn welcome(&mut self, network: &mut Network, api: Key, peer: Peer) {
        self.table.visit_all(network, List::Seated, |seat, turn| {
            if seat.link.api() == api {
                seat.link.welcome(turn, peer);
            }
        });
    }
}

/// The seconds by which this tick is ahead of the last frame.
fn since_frame(network: &Network) -> f64 {
    (network.clocks.tick().time - network.clocks.drawn()).max(0.0)
}
