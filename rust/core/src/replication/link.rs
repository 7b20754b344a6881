//! A node's place in the network: its path, its part there, and what a change of that entails.
//!
//! Only the authority is believed. Others' snapshots are usual around a change of authority.

use super::bindings::BindingRef;
use super::effects::Problem;
use super::network::Delivery;
use super::publication::{Address, Publication};
use super::replica::Role;
use super::scene::{Peer, SERVER, Scene};
use super::stream::LastMotion;
use super::subscription::Subscription;
use super::turn::Turn;
use crate::Space;
use crate::net::packet::Message;
use crate::world::Key;

/// All that decides the replica and the clock, besides the multiplayer API.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Standing {
    authority: Peer,
    role: Role,
    /// The assigned clock serves another sender, so the shared one stands in.
    is_evicted: bool,
}

/// The standing has changed. With how the body moved until then.
pub(super) struct Change<S: Space>(pub Option<LastMotion<S>>);

#[derive(Debug)]
#[repr(C)] // Keeps what every tick reads together.
pub(super) struct Link {
    api: Key,
    standing: Option<Standing>,
    /// The API has changed since `standing` was found.
    has_moved: bool,
    /// Packets about `path` reach this node.
    is_listed: bool,
    subscription: Subscription,
    publication: Publication,
    /// The body's path from the multiplayer root, which is the same on every peer.
    path: String,
}

impl Link {
    pub fn new(api: Key) -> Self {
        let (standing, has_moved, is_listed, subscription, publication, path) = Default::default();
        Self { api, standing, has_moved, is_listed, subscription, publication, path }
    }

    pub fn api(&self) -> Key {
        self.api
    }

    #[inline]
    pub fn role(&self) -> Role {
        self.standing.map_or(Role::Free, |standing| standing.role)
    }

    /// The body's id on the wire, or 0.
    #[inline]
    pub fn id(&self) -> u32 {
        self.publication.id()
    }

    /// Takes the node's API, and finds its path. Returns whether that is as it was.
    pub fn locate<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, api: Key) -> bool {
        self.unlist(turn);
        if api != self.api {
            self.close(turn);
            (self.api, self.has_moved) = (api, true);
        }
        let path = turn.scene.root(api).and_then(|root| turn.scene.path_to(root, turn.body.key));
        let is_same = path.as_ref() == Some(&self.path);
        if !is_same {
            self.path = path.unwrap_or_default();
            self.publication.bind_again();
        }
        self.publication.forget_audience();
        is_same
    }

    pub fn unlist<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        if std::mem::take(&mut self.is_listed) {
            turn.network.endpoints.of(self.api).unlist(&self.path);
        }
    }

    /// Gives up the body's id and bindings.
    pub fn close<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        let endpoint = turn.network.endpoints.of(self.api);
        self.publication.stop(endpoint, turn.node, turn.network.clocks.tick().time);
        self.subscription.detach(endpoint, turn.node);
    }

    /// Follows the authority, our own id and the settings. An assigned clock changes hands only
    /// `at_tick_end`.
    #[inline]
    pub fn follow<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        at_tick_end: bool,
    ) -> Option<Change<S>> {
        let (api, old, settings) = (self.api, self.standing, turn.stream.settings());
        let authority = turn.scene.authority(&turn.body.handle)?;
        let role = Role::of(settings, authority, turn.network.endpoints.of(api).own_id());
        let is_evicted = match settings.clock.as_ref().filter(|_| role != Role::Free) {
            Some(clock) if at_tick_end => {
                let tick = turn.network.clocks.tick().number;
                !turn.network.clocks.get(clock).claim((api, authority), tick)
            }
            Some(_) => old.is_some_and(|old| old.is_evicted),
            None => false,
        };
        let new = Standing { authority, role, is_evicted };
        let change = (old != Some(new) || self.has_moved).then(|| self.change(turn, old, new));
        if role != Role::Free && !self.is_listed {
            self.is_listed = turn.network.endpoints.of(api).list(&self.path, turn.node);
            self.look_for_bindings(turn);
        }
        change
    }

    /// Puts the stream on its assigned clock, or else on the shared one.
    pub fn choose_clock<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        let Some(Standing { authority, role, is_evicted }) = self.standing else { return };
        let api = self.api;
        let (clocks, assigned) = (&mut turn.network.clocks, &turn.stream.settings().clock);
        let clock = assigned.clone().filter(|_| !is_evicted).unwrap_or_else(|| {
            let shared = clocks.shared((api, authority));
            turn.network.endpoints.of(api).keep_clock(authority, &shared);
            shared
        });
        clocks.get(&clock).set_listening(role != Role::Authority);
        turn.stream.use_clock(clocks, Some(clock), role == Role::Free);
        self.subscription.start_over();
    }

    /// A peer has connected. If it was known before, its clock has started again.
    pub fn welcome<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, peer: Peer) {
        if self.source() == Some(peer) {
            let clock = turn.stream.clock(&mut turn.network.clocks);
            turn.network.clocks.get(clock).clock.reset();
            self.subscription.start_over();
        }
        self.owe(peer);
    }

    pub fn owe(&mut self, peer: Peer) {
        self.publication.owe(peer);
    }

    #[inline]
    pub fn deliver<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, delivery: &Delivery) {
        let Delivery { binding, message, restarts } = delivery;
        match message {
            Message::Bind(_) => self.attach(turn, *binding),
            Message::Viewers(_) => self.publication.forget_audience(),
            _ => {}
        }
        if self.source() == Some(binding.peer) {
            self.subscription.take(turn, self.api, *binding, message, *restarts);
        }
    }

    /// Asks the authority for what is missing. Call it in every tick.
    #[inline]
    pub fn listen<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        if let Some(authority) = self.source() {
            let is_empty = turn.stream.replica.track().is_some_and(|track| track.held() == 0);
            self.subscription.ask_if_needed(turn, self.api, authority, is_empty);
        }
    }

    /// Looks at what changes rarely, and without notice.
    pub fn review<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        let Some(authority) = self.source() else { return };
        if self
            .subscription
            .bound(turn.network.endpoints.of(self.api), turn.node, authority)
            .is_none()
        {
            // It may have been kept waiting for a binding of its own.
            self.look_for_bindings(turn);
        }
        self.subscription.review(turn, self.api, authority);
    }

    /// Whether [`Self::send`] has work in this tick. If so, names the synchronizers to ask first.
    #[inline]
    pub fn prepare<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) -> bool {
        let is_served = |authority| {
            let endpoint = turn.network.endpoints.of(self.api);
            endpoint.own_id() == Some(SERVER) && endpoint.peers().contains(&authority)
        };
        if !self.source().map_or(!turn.stream.plays(), is_served) {
            return false;
        }
        let is_due = turn.stream.settings().schedule(turn.network.clocks.tick()).is_due;
        let has_work = is_due || self.publication.is_urgent() || turn.stream.has_news();
        if has_work && self.role() != Role::Free {
            turn.stream.prepare_to_send(turn.scene);
            self.publication.prepare(turn, self.api);
        }
        has_work
    }

    #[inline]
    pub fn send<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        let Some(Standing { authority, role, .. }) = self.standing else { return };
        let (address, node) = (Address { api: self.api, path: &self.path }, turn.node);
        let schedule = turn.stream.settings().schedule(turn.network.clocks.tick());
        match role {
            Role::Free => turn.stream.skip_outgoing(schedule),
            Role::Authority => self.publication.send(turn, address, schedule, |endpoint| {
                self.subscription.bound(endpoint, node, SERVER)?.viewers().cloned()
            }),
            Role::Remote | Role::Predicted => {
                self.publication.tell_viewers(turn, address, authority)
            }
        }
    }

    /// The peer that this node listens to.
    #[inline]
    fn source(&self) -> Option<Peer> {
        self.standing.filter(|it| it.role.listens()).map(|it| it.authority)
    }

    #[cold]
    fn change<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        old: Option<Standing>,
        new: Standing,
    ) -> Change<S> {
        (self.standing, self.has_moved) = (Some(new), false);
        let endpoint = turn.network.endpoints.of(self.api);
        let is_handover =
            !endpoint.peers().is_empty() && old.is_some_and(|old| old.authority != new.authority);
        let can_send = endpoint.can_send();
        self.publication.stop(endpoint, turn.node, turn.network.clocks.tick().time);
        // Pushed snapshots are played whoever has authority, and those from before the tree too.
        let goes_on = match (old.map(|old| old.role), new.role) {
            (None | Some(Role::Free), Role::Free) => true,
            (None, Role::Remote) => turn.stream.plays(),
            _ => false,
        };
        let last = turn.stream.last_motion(&turn.network.clocks).filter(|_| !goes_on);
        if !goes_on {
            turn.stream.restart(new.role, is_handover);
        }
        self.choose_clock(turn);
        if let Some(last) = last.filter(|_| is_handover && new.role == Role::Remote) {
            turn.stream.hand_over(&mut turn.network.clocks, last);
        }
        if new.is_evicted {
            turn.complain(Problem::ClockTaken);
        } else if new.role != Role::Free && !can_send {
            turn.complain(Problem::CannotSend);
        }
        Change(last)
    }

    fn look_for_bindings<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        if self.is_listed {
            let now = turn.network.clocks.now();
            let bindings = turn.network.endpoints.of(self.api).attach(&self.path, turn.node, now);
            bindings.into_iter().for_each(|binding| self.attach(turn, binding));
        }
    }

    fn attach<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, binding: BindingRef) {
        let endpoint = turn.network.endpoints.of(self.api);
        let Some(is_seen_again) = self.subscription.attach(endpoint, turn.node, binding) else {
            return;
        };
        self.publication.forget_audience();
        if self.source() == Some(binding.peer) {
            self.subscription.start_over();
            if is_seen_again {
                turn.stream.lose_past();
            }
        }
    }
}
