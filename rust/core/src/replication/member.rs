//! What a script can ask of one node, in the tree or outside it.

use super::clocks::ClockRef;
use super::effects::{Effect, Problem};
use super::network::Network;
use super::replica::{Replica, Role};
use super::riding::{Moment, Riding};
use super::scene::{Body, Scene};
use super::settings::Settings;
use super::state::{self, Push};
use super::stream::Stream;
use super::table::Table;
use super::values::Reading;
use crate::net::{Dropped, Frame};
use crate::world::Key;
use crate::{Affine, Space};

/// What has to be brought up to date before a node is given a snapshot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub role: bool,
    pub time: bool,
}

/// A node, for the length of one call. If it is gone, nothing happens.
pub struct Member<'a, S: Space, T: Scene<S>> {
    pub(super) table: &'a mut Table<S, T>,
    pub(super) network: &'a mut Network,
    pub(super) node: Key,
}

impl<S: Space, T: Scene<S>> Member<'_, S, T> {
    pub fn add(self) {
        self.table.add(self.node);
    }

    pub fn remove(self) {
        self.table.remove(self.network, self.node);
    }

    pub fn enter(self, body: Body<T::Handle>, api: Key) {
        self.table.enter(self.network, self.node, body, api);
    }

    pub fn leave(self) {
        self.table.leave(self.network, self.node);
    }

    /// The next effect of this node. The others' wait, since the game may be in no state for them.
    pub fn next_effect(self) -> Option<Effect<S>> {
        let effects = &mut self.table.agenda.effects;
        effects.remove(effects.iter().position(|(node, _)| *node == self.node)?).map(|(_, it)| it)
    }

    /// Stops waiting for the node to come back, if it has left the tree.
    pub fn give_up(self) {
        self.table.give_up_on(self.network, self.node);
    }

    /// Finds the path again, under this multiplayer API, and then the role.
    pub fn locate(self, api: Key) {
        self.table.visit(self.network, self.node, |seat, turn| {
            seat.link.locate(turn, api);
            seat.follow(turn, false);
        });
    }

    /// Follows a change of the authority, of our own peer id or of a setting. `with_body` also gives
    /// a body back at once that is no longer to be played.
    pub fn follow(self, with_body: bool) {
        self.table.visit(self.network, self.node, |seat, turn| match with_body {
            true => seat.follow_with_body(turn),
            false => seat.follow(turn, false),
        });
    }

    /// The node's multiplayer API and its body. `None` outside the tree.
    pub fn place(&self) -> Option<(Key, Key)> {
        self.table.seat(self.node).map(|(body, seat)| (seat.link.api(), body.key))
    }

    pub fn settings(self) -> Settings {
        self.table
            .stream(self.node)
            .map(|(stream, _)| stream.settings().clone())
            .unwrap_or_default()
    }

    /// It reads nothing of the scene, so a change of role waits for the next turn.
    pub fn configure(self, change: impl FnOnce(&mut Settings)) -> Option<()> {
        let (body, stream) = (self.place().map(|(_, body)| body), self.table.stream(self.node)?.0);
        let old = stream.settings().clone();
        stream.configure(change);
        let Settings { clock, visibility_source: source, .. } = stream.settings().clone();
        if let Some(body) = body.filter(|_| source != old.visibility_source) {
            self.network.bodies.insert(body, self.node, source);
            self.network.synchronizers.note_new_layout();
        }
        match body {
            _ if clock == old.clock => {}
            Some(_) => self
                .table
                .visit(self.network, self.node, |seat, turn| seat.link.choose_clock(turn))?,
            None => stream.use_clock(&mut self.network.clocks, clock, true),
        }
        Some(())
    }

    pub fn set_properties(self, paths: &[String]) {
        self.table
            .stream(self.node)
            .into_iter()
            .for_each(|(stream, _)| stream.set_properties(paths));
    }

    pub fn input(self) -> Option<u32> {
        self.table.stream(self.node)?.0.input()
    }

    pub fn set_input(self, number: Option<u32>) {
        self.table.stream(self.node).into_iter().for_each(|(stream, _)| stream.set_input(number));
    }

    /// The clock in use.
    pub fn clock(self) -> Option<ClockRef> {
        self.table.stream(self.node)?.0.known_clock().cloned()
    }

    #[inline]
    pub fn needs(self) -> Needs {
        let is_free = self.table.role(self.node) == Role::Free;
        self.table.stream(self.node).map_or(Needs::default(), |(stream, _)| Needs {
            role: stream.settings().replicate || !is_free,
            time: stream.known_clock().is_none_or(|it| !self.network.clocks.get(it).is_manual()),
        })
    }

    /// Announces a teleport, before or after its move.
    pub fn teleport(self) {
        self.table.stream(self.node).into_iter().for_each(|(stream, _)| stream.teleport());
    }

    /// The body is about to be moved by `by`, which is no motion, or just has been.
    pub fn warp(self, by: &S::Affine) {
        self.table.visit(self.network, self.node, |seat, turn| seat.shift.announce(turn, by));
    }

    /// Playback's transform and velocity in the parent's space.
    pub fn motion(self) -> Option<(S::Affine, S::Vector)> {
        let (stream, scene) = self.table.stream(self.node)?;
        stream.local_motion(scene, &mut self.network.clocks)
    }

    pub fn playback_time(self) -> Option<f64> {
        self.table.stream(self.node)?.0.playback_time(&mut self.network.clocks)
    }

    /// The body's local or global transform at a time of the sender's. With `takes_carriers_back`,
    /// what it rode on is where it was then.
    pub fn sample(
        self,
        time: f64,
        is_global: bool,
        takes_carriers_back: bool,
    ) -> Option<S::Affine> {
        let (pose, frame) =
            self.table.stream(self.node)?.0.sample(&mut self.network.clocks, time)?;
        let moment = if takes_carriers_back { Moment::Sent(self.node, time) } else { Moment::Now };
        let mut riding = Riding { table: self.table, network: self.network };
        let outer = match is_global {
            true => riding.global_at(self.node, frame, moment),
            false => riding.map_at(self.node, frame, Frame::PARENT, moment),
        };
        Some(outer.unwrap_or(S::Affine::IDENTITY) * pose.affine())
    }

    /// The global transform that the body's local one is relative to.
    pub fn parent_transform(self) -> Option<S::Affine> {
        let (stream, scene) = self.table.stream(self.node)?;
        stream.frames.global(scene, Frame::PARENT)
    }

    /// Whether snapshots come to this node, so that it has none of its own.
    pub fn receives(self) -> bool {
        self.table.stream(self.node).is_some_and(|(stream, _)| stream.replica.track().is_some())
    }

    /// Samples the body for [`Self::state`], and returns the stamp.
    pub fn record(self, body: Key, local: S::Affine) -> Option<f64> {
        let ((stream, scene), clocks) = (self.table.stream(self.node)?, &mut self.network.clocks);
        let clock = stream.clock(clocks);
        clocks.get(clock).set_listening(false);
        stream.record(scene, clocks, body, Some(local))
    }

    /// Takes the properties' values for the stamp that the pose has just been recorded with.
    pub fn record_values<'a>(self, time: f64, readings: impl Iterator<Item = Reading<'a>>) {
        if let Some((stream, _)) = self.table.stream(self.node) {
            stream.record_values(time, readings);
        }
    }

    pub fn state(self) -> Option<Vec<u8>> {
        let body = self.place().map(|(_, body)| body);
        let (stream, scene) = self.table.stream(self.node)?;
        state::write(stream, scene, &mut self.network.clocks, body)
    }

    /// Returns what the user has to be told.
    pub fn set_state(self, bytes: &[u8]) -> Option<Problem> {
        let node = self.node;
        self.accept("state", |stream, scene, network| {
            let body = || scene.parent(node);
            if !state::read(stream, scene, &mut network.clocks, body, bytes)? {
                network
                    .notices
                    .extend(stream.first(Problem::OtherProperties).map(|it| (Some(node), it)));
            }
            Ok(())
        })
    }

    /// Returns what the user has to be told. `member` names the method for that.
    #[inline]
    pub fn push(self, member: &'static str, push: Push<S>) -> Option<Problem> {
        self.accept(member, |stream, _, network| state::push(stream, &mut network.clocks, push))
    }

    #[inline]
    fn accept(
        self,
        member: &'static str,
        take: impl FnOnce(&mut Stream<S>, &T, &mut Network) -> Result<(), Dropped>,
    ) -> Option<Problem> {
        self.table.feed(self.node, |stream, scene| {
            stream.prepare_to_receive(scene);
            let problem = match stream.replica {
                Replica::Sends(..) => Problem::IsAuthority(member),
                _ => Problem::BadSnapshot(member, take(stream, scene, self.network).err()?),
            };
            stream.first(problem)
        })?
    }
}
