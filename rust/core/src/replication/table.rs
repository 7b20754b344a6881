//! The SmoothSync nodes of one dimension, and which of them ticks and frames have to visit.
//!
//! A node that leaves the tree keeps its seat until the next tick or frame, so that reparenting,
//! which is leaving and entering again, loses nothing.

use super::network::Network;
use super::replica::Role;
use super::scene::{Body, Scene};
use super::seat::Seat;
use super::stream::Stream;
use super::turn::{Agenda, Turn};
use crate::Space;
use crate::world::{Key, KeyMap, KeySet};

/// How many nodes ahead a loop prefetches, and how much of each. A crowd's state does not stay in
/// the cache from one tick to the next.
const LOOK_AHEAD: usize = 4;
const HOT_BYTES: usize = 1280;

#[repr(C)]
struct Row<S: Space, H> {
    is_present: bool,
    /// It is in the list of players.
    is_player: bool,
    seat: Option<(Body<H>, Seat<S>)>,
    stream: Stream<S>,
}

impl<S: Space, H> Row<S, H> {
    #[inline]
    fn needs_frames(&self) -> bool {
        let is_busy = |(_, seat): &(_, Seat<S>)| {
            seat.hold.is_held() || seat.shift.is_waiting() || self.stream.plays()
        };
        self.is_present && self.seat.as_ref().is_some_and(is_busy)
    }
}

#[derive(Clone, Copy)]
pub(super) enum List {
    /// All nodes in the tree, in the order of their ids on the wire, which makes those short.
    Seated,
    /// Those that a frame has work for.
    Players,
}

pub(super) struct Table<S: Space, T: Scene<S>> {
    pub scene: T,
    pub agenda: Agenda<S>,
    rows: KeyMap<Box<Row<S, T::Handle>>>,
    seated: Vec<Key>,
    players: Vec<Key>,
    /// Those that have left the tree since the last sweep.
    absent: Vec<Key>,
    /// Whether the lists may be out of order, or have nodes that do not belong there.
    is_untidy: bool,
}

impl<S: Space, T: Scene<S>> Table<S, T> {
    pub fn new(scene: T) -> Self {
        let (agenda, rows, seated, players, absent, is_untidy) = Default::default();
        Self { scene, agenda, rows, seated, players, absent, is_untidy }
    }

    pub fn add(&mut self, node: Key) {
        let row =
            Row { is_present: false, is_player: false, seat: None, stream: Stream::default() };
        self.rows.insert(node, Box::new(row));
    }

    pub fn remove(&mut self, network: &mut Network, node: Key) {
        self.leave(network, node);
        self.give_up_on(network, node);
        self.rows.remove(&node);
        if self.rows.len() < self.rows.capacity() / 4 {
            self.rows.shrink_to_fit();
        }
    }

    /// How many nodes are in the tree.
    pub fn count(&self) -> usize {
        self.seated.len()
    }

    #[inline]
    pub fn stream(&mut self, node: Key) -> Option<(&mut Stream<S>, &T)> {
        Some((&mut self.rows.get_mut(&node)?.stream, &self.scene))
    }

    /// Changes a stream in a way that may set it playing.
    #[inline]
    pub fn feed<R>(&mut self, node: Key, work: impl FnOnce(&mut Stream<S>, &T) -> R) -> Option<R> {
        let row = self.rows.get_mut(&node)?;
        let result = work(&mut row.stream, &self.scene);
        enlist(row, node, &mut self.players);
        Some(result)
    }

    /// A node that has just left the tree still has its role.
    #[inline]
    pub fn role(&self, node: Key) -> Role {
        let seat = self.rows.get(&node).and_then(|row| row.seat.as_ref());
        seat.map_or(Role::Free, |(_, seat)| seat.link.role())
    }

    /// `None` outside the tree.
    pub fn seat(&self, node: Key) -> Option<(&Body<T::Handle>, &Seat<S>)> {
        let (body, seat) = self.rows.get(&node).filter(|row| row.is_present)?.seat.as_ref()?;
        Some((body, seat))
    }

    /// Gives a node its turn, if it is in the tree.
    #[inline]
    pub fn visit<R>(
        &mut self,
        network: &mut Network,
        node: Key,
        work: impl FnOnce(&mut Seat<S>, &mut Turn<S, T>) -> R,
    ) -> Option<R> {
        self.visit_if(network, node, true, work)
    }

    #[inline]
    pub fn visit_all(
        &mut self,
        network: &mut Network,
        list: List,
        work: impl FnMut(&mut Seat<S>, &mut Turn<S, T>),
    ) {
        let mut nodes = std::mem::take(self.list(list));
        self.visit_each(network, &nodes, work);
        nodes.append(self.list(list));
        *self.list(list) = nodes;
    }

    #[inline]
    pub fn visit_each(
        &mut self,
        network: &mut Network,
        nodes: &[Key],
        mut work: impl FnMut(&mut Seat<S>, &mut Turn<S, T>),
    ) {
        for (index, &node) in nodes.iter().enumerate() {
            if let Some(soon) = nodes.get(index + LOOK_AHEAD).and_then(|soon| self.rows.get(soon)) {
                self.scene.prefetch(std::ptr::from_ref(&**soon).cast(), HOT_BYTES);
            }
            self.visit(network, node, &mut work);
        }
    }

    pub fn enter(&mut self, network: &mut Network, node: Key, body: Body<T::Handle>, api: Key) {
        let seated_on = |row: &Row<S, _>| row.seat.as_ref().map(|(old, _): &(Body<_>, _)| old.key);
        if self.rows.get(&node).and_then(|row| seated_on(row)).is_some_and(|old| old != body.key) {
            self.give_up_on(network, node);
        }
        let Some(row) = self.rows.get_mut(&node) else { return };
        if row.seat.is_none() {
            row.seat = Some((body, Seat::new(api)));
            self.seated.push(node);
        }
        row.is_present = true;
        self.visit(network, node, |seat, turn| seat.enter(turn, api));
    }

    pub fn leave(&mut self, network: &mut Network, node: Key) {
        let leave = |seat: &mut Seat<S>, turn: &mut Turn<S, T>| {
            seat.leave(turn);
            seat.link.role()
        };
        let Some(role) = self.visit(network, node, leave) else { return };
        self.rows.entry(node).and_modify(|row| row.is_present = false);
        match role {
            // Pushed poses name no parent, so they mean nothing under the next.
            Role::Free => self.give_up_on(network, node),
            _ => self.absent.push(node),
        }
    }

    /// Stops waiting for a node that has left to come back.
    pub fn give_up_on(&mut self, network: &mut Network, node: Key) {
        if self.visit_if(network, node, false, Seat::finish).is_some() {
            self.rows.entry(node).and_modify(|row| row.seat = None);
            self.is_untidy = true;
        }
    }

    /// Call it between the loops.
    pub fn sweep(&mut self, network: &mut Network) {
        std::mem::take(&mut self.absent)
            .into_iter()
            .for_each(|node| self.give_up_on(network, node));
        if std::mem::take(&mut self.is_untidy) {
            let mut seen = KeySet::default();
            let id = |node: &Key| Some(self.rows.get(node)?.seat.as_ref()?.1.link.id());
            self.seated.retain(|node| id(node).is_some() && seen.insert(*node));
            self.seated.sort_by_cached_key(id);
            self.players.retain(|node| {
                self.rows.get_mut(node).is_some_and(|row| {
                    row.is_player = row.needs_frames();
                    row.is_player
                })
            });
        }
    }

    #[inline]
    fn list(&mut self, list: List) -> &mut Vec<Key> {
        match list {
            List::Seated => &mut self.seated,
            List::Players => &mut self.players,
        }
    }

    #[inline]
    fn visit_if<R>(
        &mut self,
        network: &mut Network,
        node: Key,
        is_present: bool,
        work: impl FnOnce(&mut Seat<S>, &mut Turn<S, T>) -> R,
    ) -> Option<R> {
        let row = self.rows.get_mut(&node).filter(|row| row.is_present == is_present)?;
        let (body, seat) = row.seat.as_mut()?;
        let (stream, scene, agenda, id) =
            (&mut row.stream, &self.scene, &mut self.agenda, seat.link.id());
        let result = work(seat, &mut Turn { node, body, stream, scene, network, agenda });
        self.is_untidy |= seat.link.id() != id;
        self.is_untidy |= !enlist(row, node, &mut self.players);
        Some(result)
    }
}

/// Has frames visit a node that needs them. Returns false if they visit one that does not.
#[inline]
fn enlist<S: Space, H>(row: &mut Row<S, H>, node: Key, players: &mut Vec<Key>) -> bool {
    let needs_frames = row.needs_frames();
    if needs_frames && !std::mem::replace(&mut row.is_player, true) {
        players.push(node);
    }
    needs_frames == row.is_player
}
