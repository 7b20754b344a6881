//! A SmoothSync node inside the tree: its life there, and what it does in a tick.
//!
//! Any step that may run a script may also take the node out of the tree, or free it. So it keeps
//! only ids and handles, and each later step asks again whether it is present.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::clocks::SharedClock;
use super::network::Network;
use super::news::{News, tell};
use super::playback::Playback;
use super::receiving::Receiving;
use super::registry::Replicated;
use super::role::Standing;
use super::sending::{Sending, Ticking};
use super::stream::{Role, SharedStream};
use super::warnings;
use super::{overrides, predicting};
use crate::engine::raw::{AuthorityHandle, Handle};
use crate::engine::{Dimension, Packed, Twin, find, lock};
use crate::sources::bodies;

/// Looks a second at the things that change rarely, and without notice.
const REVIEW_RATE: f64 = 2.5;

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Present,
    /// Out of the tree, perhaps only to be reparented.
    Absent,
    Finished,
}

#[repr(C)] // Keeps what every frame reads together.
pub struct SyncNode<D: Dimension> {
    pub stream: SharedStream<D>,
    life: Cell<Life>,
    pub body: Handle<D>,
    pub playback: Playback<D>,
    top_level: Cell<bool>,
    is_character: bool,
    /// The body is a physics body, and no character.
    is_platform: bool,
    next_review: Cell<u64>,
    pub standing: Cell<Option<Standing>>,
    pub authority: AuthorityHandle,
    pub network: RefCell<Rc<Network>>,
    /// Packets about `path` reach this node.
    pub listed: Cell<bool>,
    pub sending: Sending,
    pub receiving: Receiving,
    pub id: InstanceId,
    pub this: Weak<Self>,
    /// The body's path from the multiplayer root.
    pub path: RefCell<String>,
    pub shared_clock: RefCell<Option<SharedClock>>,
    /// The one error about the set-up has been given.
    complained: Cell<bool>,
}

impl<D: Replicated> SyncNode<D> {
    pub fn new(node: &Gd<Node>, body: &Gd<D::Node>, stream: SharedStream<D>) -> Option<Rc<Self>> {
        let network = RefCell::new(Network::of(&node.get_multiplayer()?));
        let is_character = find::<D::CharacterBody>(body.instance_id()).is_some();
        lock(&stream).track.set_character(is_character);
        lock(&stream).least_volume = bodies::least_volume::<D>(body);
        Some(Rc::new_cyclic(|this| Self {
            stream,
            life: Cell::new(Life::Absent),
            body: Handle::of_node(body),
            playback: Playback::default(),
            top_level: Cell::new(false),
            is_character,
            is_platform: !is_character && find::<D::Body>(body.instance_id()).is_some(),
            next_review: Cell::new(0),
            standing: Cell::new(None),
            authority: AuthorityHandle::of_node(node),
            network,
            listed: Cell::new(false),
            sending: Sending::default(),
            receiving: Receiving::default(),
            id: node.instance_id(),
            this: this.clone(),
            path: RefCell::default(),
            shared_clock: RefCell::new(None),
            complained: Cell::new(false),
        }))
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        self.life.get() == Life::Present
    }

    pub fn is_finished(&self) -> bool {
        self.life.get() == Life::Finished
    }

    pub fn network(&self) -> Rc<Network> {
        self.network.borrow().clone()
    }

    /// `None` unless this node is in the tree.
    pub fn body_node(&self) -> Option<Gd<Node>> {
        if self.is_present() { find(self.body.id()) } else { None }
    }

    pub fn role(&self) -> Role {
        self.standing.get().map_or(Role::Free, |standing| standing.role)
    }

    pub fn enter(self: &Rc<Self>) {
        self.life.set(Life::Present);
        if !D::registry().played.borrow().contains(&self.body.id()) {
            overrides::restore_copy(self.body.id());
        }
        let old_path = self.path.borrow().clone();
        self.find_parent();
        self.review();
        if *self.path.borrow() == old_path && self.role() == Role::Authority {
            // Taken out and put back, as a pool does.
            lock(&self.stream).recorder.teleport();
        }
        self.sending.find_synchronizers();
        lock(&self.stream).track.unsettle();
    }

    pub fn leave(self: &Rc<Self>) {
        self.life.set(Life::Absent);
        self.unlist();
        self.playback.parting_velocity.set(None);
        self.set_playing(false);
        if self.role() == Role::Free {
            // Pushed poses name no parent, so they mean nothing under the next.
            D::registry().give_up_on(self.id);
        }
    }

    /// The node has left for good, or for longer than a reparenting takes.
    pub fn finish(&self) {
        self.life.set(Life::Finished);
        {
            let mut stream = lock(&self.stream);
            stream.restart();
            stream.role = Role::Free;
            stream.timeline = stream.assigned.clone().unwrap_or_default();
        }
        self.stop_sending();
        drop(self.shared_clock.take());
    }

    pub fn abandon(&self) {
        self.life.set(Life::Finished);
    }

    /// Finds the multiplayer API and the path again, then the role.
    pub fn review(self: &Rc<Self>) {
        self.unlist();
        let Some(body) = self.body_node() else { return };
        if let Some(api) = find::<Node>(self.id).and_then(|node| node.get_multiplayer()) {
            let network = Network::of(&api);
            if !Rc::ptr_eq(&network, &self.network()) {
                self.stop_sending();
                self.receiving.forget_bindings();
                self.network.replace(network);
            }
        }
        let path = self.network().path_to(&body);
        if self.path.replace(path.clone()) != path {
            self.sending.bind_again();
        }
        self.update_standing(None);
    }

    /// Gives the body back before the tick's scripts run, if authority has come since the last.
    #[inline]
    pub fn start_of_tick(self: &Rc<Self>, since_frame: f64, tick_length: f64) {
        if self.playback.is_playing() && !self.keeps_authority() {
            self.follow_authority();
        }
        if (self.is_platform || self.is_character) && self.playback.is_playing() {
            self.look_for_walls(since_frame + tick_length);
        }
        if self.is_platform && self.playback.is_playing() {
            self.place_for_tick(since_frame);
        }
        if self.is_character && self.playback.is_playing() {
            self.show_velocity();
        }
    }

    /// Moves a predicted body by each error that the authority has revealed. May run a script.
    pub fn reconcile(&self) {
        let next = || {
            let stream = &mut *lock(&self.stream);
            let miss = stream.predicting.as_mut()?.next_miss()?;
            Some((predicting::mended(&miss, &self.body, &mut stream.references)?, miss))
        };
        while self.is_present()
            && self.role() == Role::Predicted
            && let Some(((local, by), miss)) = next()
        {
            let body = self.body.id();
            self.body.set_local(&Packed::pack(&local));
            tell::<D>(match miss.is_teleport {
                true => News::Teleports { body },
                false => News::Corrected { body, by },
            });
            if let Some(mut node) = find::<Node>(self.id) {
                node.emit_signal("corrected", &[D::EngineTransform::from_core(by).to_variant()]);
            }
        }
    }

    #[inline]
    pub fn end_of_tick(self: &Rc<Self>, ticking: &mut Ticking<D>) {
        let tick = ticking.tick;
        if self.role() != Role::Free && self.body.is_top_level() != self.top_level.get() {
            self.find_parent();
        }
        if tick.number >= self.next_review.get() {
            // Spread over the period, so that no tick has them all.
            let period = (tick.rate / REVIEW_RATE).ceil() as u64;
            let turn = (self.id.to_i64() as u64).wrapping_add(tick.number);
            self.next_review.set(tick.number + period - turn % period);
            self.note_reference();
            self.update_network();
            self.review_reception(tick.time);
        } else if self.playback.cruising.get() && self.keeps_authority() {
            return self.tell_viewers(ticking);
        } else if self.sends_as_before() && self.record(ticking, true) {
            return;
        }
        let Some(standing) = self.update_standing(Some(tick.number)) else { return };
        let (plays, empty, settled) = {
            let mut stream = lock(&self.stream);
            stream.refresh_properties();
            (stream.plays(), stream.track.held() == 0, stream.track.is_settled())
        };
        self.set_playing(plays);
        if !self.is_present() {
            return;
        }
        if plays && settled {
            self.guard_rest();
        }
        if standing.role == Role::Predicted {
            let stream = &mut *lock(&self.stream);
            stream
                .predicting
                .iter_mut()
                .for_each(|it| it.record(&self.body, &mut stream.references));
        }
        if standing.role.listens() {
            self.ask_if_needed(standing.authority, empty);
            self.tell_viewers(ticking);
        } else if !plays {
            self.record(ticking, false);
        }
    }

    /// Reports a fault in the set-up, once.
    pub fn complain(&self, member: &'static str, problem_and_cure: &str) {
        if !self.complained.replace(true) {
            warnings::error_later(self.id, member, problem_and_cure.into());
        }
    }

    /// Tells the stream which node the body's transform is relative to.
    fn find_parent(&self) {
        self.top_level.set(self.body.is_top_level());
        let parent = self.body_node().and_then(|body| body.get_parent());
        let parent =
            if self.top_level.get() { None } else { parent.map(|node| node.instance_id()) };
        let mut stream = lock(&self.stream);
        stream.references.set_parent(parent);
        stream.track.unsettle();
    }
}
