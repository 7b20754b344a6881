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
use crate::world::{Id, Key, Slots};

/// How many nodes ahead a loop prefetches, and how much of each. A crowd's state does not stay in
/// the cache from one tick to the next.
const LOOK_AHEAD: usize = 4;
const HOT_BYTES: usize = 1280;

#[repr(C)] // Puts what every visit reads first.
struct Row<S: Space, H> {
    is_present: bool,
    /// Whether it is in each of the lists.
    is_seated: bool,
    is_player: bool,
    seat: Option<(Body<H>, Seat<S>)>,
    stream: Stream<S>,
}

impl<S: Space, H> Default for Row<S, H> {
    fn default() -> Self {
        let (is_present, is_seated, is_player, seat, stream) = Default::default();
        Self { is_present, is_seated, is_player, seat, stream }
    }
}

impl<S: Space, H> Row<S, H> {
    #[inline]
    fn needs_frames(&self) -> bool {
        let is_busy = |(_, seat): &(_, Seat<S>)| {
            seat.hold.is_held() || seat.shift.is_waiting() || self.stream.plays()
        };
        self.is_present && self.seat.as_ref().is_some_and(is_busy)
    }

    /// Has frames visit the node if it needs them. Returns false if they visit it needlessly.
    #[inline]
    fn enlist(&mut self, id: Id, players: &mut Vec<Id>) -> bool {
        let needs_frames = self.needs_frames();
        if needs_frames && !std::mem::replace(&mut self.is_player, true) {
            players.push(id);
        }
        needs_frames == self.is_player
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
    rows: Slots<Row<S, T::Handle>>,
    seated: Vec<Id>,
    players: Vec<Id>,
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
        self.rows.insert(node, Row::default());
    }

    pub fn remove(&mut self, network: &mut Network, node: Key) {
        self.leave(network, node);
        self.give_up_on(network, node);
        self.rows.find(node).into_iter().for_each(|id| self.rows.remove(id));
        self.is_untidy = true;
    }

    /// How many nodes are in the tree.
    pub fn count(&self) -> usize {
        self.seated.len()
    }

    #[inline]
    pub fn stream(&mut self, node: Key) -> Option<(&mut Stream<S>, &T)> {
        let id = self.rows.find(node)?;
        Some((&mut self.rows[id].stream, &self.scene))
    }

    /// Changes a stream in a way that may set it playing.
    #[inline]
    pub fn feed<R>(&mut self, node: Key, work: impl FnOnce(&mut Stream<S>, &T) -> R) -> Option<R> {
        let id = self.rows.find(node)?;
        let result = work(&mut self.rows[id].stream, &self.scene);
        self.rows[id].enlist(id, &mut self.players);
        Some(result)
    }

    /// A node that has just left the tree still has its role.
    #[inline]
    pub fn role(&self, node: Key) -> Role {
        let seat = self.rows.find(node).and_then(|id| self.rows[id].seat.as_ref());
        seat.map_or(Role::Free, |(_, seat)| seat.link.role())
    }

    /// `None` outside the tree.
    pub fn seat(&self, node: Key) -> Option<&(Body<T::Handle>, Seat<S>)> {
        let row = &self.rows[self.rows.find(node)?];
        row.seat.as_ref().filter(|_| row.is_present)
    }

    /// Gives a node its turn, if it is in the tree.
    #[inline]
    pub fn visit<R>(
        &mut self,
        network: &mut Network,
        node: Key,
        work: impl FnOnce(&mut Seat<S>, &mut Turn<S, T>) -> R,
    ) -> Option<R> {
        self.visit_if(network, self.rows.find(node)?, true, work)
    }

    #[inline]
    pub fn visit_all(
        &mut self,
        network: &mut Network,
        list: List,
        work: impl FnMut(&mut Seat<S>, &mut Turn<S, T>),
    ) {
        let mut rows = std::mem::take(self.list(list));
        self.visit_each(network, &rows, work);
        rows.append(self.list(list));
        *self.list(list) = rows;
    }

    #[inline]
    pub fn visit_each(
        &mut self,
        network: &mut Network,
        rows: &[Id],
        mut work: impl FnMut(&mut Seat<S>, &mut Turn<S, T>),
    ) {
        for (index, &id) in rows.iter().enumerate() {
            rows.get(index + LOOK_AHEAD)
                .inspect(|&&soon| self.scene.prefetch(self.rows.address(soon), HOT_BYTES));
            self.visit_if(network, id, true, &mut work);
        }
    }

    pub fn enter(&mut self, network: &mut Network, node: Key, body: Body<T::Handle>, api: Key) {
        let Some(id) = self.rows.find(node) else { return };
        if self.rows[id].seat.as_ref().is_some_and(|(old, _)| old.key != body.key) {
            self.give_up_on(network, node);
        }
        let row = &mut self.rows[id];
        row.seat.get_or_insert_with(|| (body, Seat::new(api)));
        self.seated.extend((!row.is_seated).then_some(id));
        (row.is_present, row.is_seated) = (true, true);
        self.visit(network, node, |seat, turn| seat.enter(turn, api));
    }

    pub fn leave(&mut self, network: &mut Network, node: Key) {
        let Some(id) = self.visit(network, node, Seat::leave).and(self.rows.find(node)) else {
            return;
        };
        self.rows[id].is_present = false;
        match self.role(node) {
            // Pushed poses name no parent, so they mean nothing under the next.
            Role::Free => self.give_up_on(network, node),
            _ => self.absent.push(node),
        }
    }

    /// Stops waiting for a node that has left to come back.
    pub fn give_up_on(&mut self, network: &mut Network, node: Key) {
        if let Some(id) = self.rows.find(node)
            && self.visit_if(network, id, false, Seat::finish).is_some()
        {
            (self.rows[id].seat, self.is_untidy) = (None, true);
        }
    }

    /// Call it between the loops.
    pub fn sweep(&mut self, network: &mut Network) {
        for node in std::mem::take(&mut self.absent) {
            self.give_up_on(network, node);
        }
        self.agenda.shrink();
        if std::mem::take(&mut self.is_untidy) {
            self.tidy();
        }
    }

    fn tidy(&mut self) {
        self.seated.retain(|&id| {
            self.rows.get_mut(id).is_some_and(|row| {
                row.is_seated = row.seat.is_some();
                row.is_seated
            })
        });
        self.players.retain(|&id| {
            self.rows.get_mut(id).is_some_and(|row| {
                row.is_player = row.needs_frames();
                row.is_player
            })
        });
        let wire_id = |&id: &Id| self.rows[id].seat.as_ref().map(|(_, seat)| seat.link.id());
        self.seated.sort_by_cached_key(wire_id);
        self.rows.trim();
    }

    #[inline]
    fn list(&mut self, list: List) -> &mut Vec<Id> {
        match list {
            List::Seated => &mut self.seated,
            List::Players => &mut self.players,
        }
    }

    #[inline]
    fn visit_if<R>(
        &mut self,
        network: &mut Network,
        id: Id,
        is_present: bool,
        work: impl FnOnce(&mut Seat<S>, &mut Turn<S, T>) -> R,
    ) -> Option<R> {
        let node = self
            .rows
            .get(id)
            .filter(|row| row.is_present == is_present)
            .map(|_| self.rows.key(id))?;
        let row = self.rows.get_mut(id)?;
        let (body, seat) = row.seat.as_mut()?;
        let (stream, scene, agenda, wire_id) =
            (&mut row.stream, &self.scene, &mut self.agenda, seat.link.id());
        let result = work(seat, &mut Turn { node, row: id, body, stream, scene, network, agenda });
        self.is_untidy |= seat.link.id() != wire_id;
        self.is_untidy |= !row.enlist(id, &mut self.players);
        Some(result)
    }
}
