//! Which part a node plays on this peer, on whose clock, and what a change of that entails.
//!
//! The engine gives no notice of a change of authority, so it is asked for at every turn.

use std::rc::Rc;

use godot::prelude::*;
use smooth_core::net::Handover;

use super::registry::Replicated;
use super::stream::Role;
use super::sync_node::SyncNode;
use super::time;
use crate::engine::{find, lock};

/// All that decides the role and the clock.
#[derive(Clone, Copy, PartialEq)]
pub struct Standing {
    pub api: InstanceId,
    pub authority: i32,
    /// Our own peer id, if there is a multiplayer peer.
    own_id: Option<i32>,
    pub role: Role,
    /// The assigned clock serves another sender, so the shared one stands in.
    evicted: bool,
}

impl<D: Replicated> SyncNode<D> {
    /// Whether the engine has changed nothing that the role depends on.
    #[inline]
    pub fn keeps_authority(&self) -> bool {
        self.standing.get().is_some_and(|standing| {
            standing.role == Role::Free
                || (Some(standing.authority) == self.authority.get()
                    && standing.own_id == self.network.borrow().own_id.get())
        })
    }

    #[inline]
    pub fn sends_as_before(&self) -> bool {
        self.role() == Role::Authority
            && self.listed.get()
            && !self.playback.is_playing()
            && self.keeps_authority()
    }

    /// Follows a change of authority now, body and all. May run a script.
    pub fn follow_authority(self: &Rc<Self>) {
        self.update_role();
        if self.is_present() && !lock(&self.stream).plays() {
            self.set_playing(false);
        }
    }

    /// Follows a change of the multiplayer API or of the authority.
    pub fn update_network(self: &Rc<Self>) {
        let api = find::<Node>(self.id).and_then(|node| node.get_multiplayer());
        if api.is_some_and(|api| api.instance_id() != self.network().api) {
            self.review();
        } else {
            self.update_standing(None);
        }
    }

    /// Follows a change of the authority, or of our own peer id.
    pub fn update_role(self: &Rc<Self>) {
        self.network().poll_own_id();
        self.update_standing(None);
    }

    /// `None` if the node has left meanwhile. An assigned clock changes hands only during a `tick`.
    pub fn update_standing(&self, tick: Option<u64>) -> Option<Standing> {
        if !self.is_present() {
            return None;
        }
        let (old, authority) = (self.standing.get(), self.authority.get()?);
        let new = {
            let (network, stream) = (self.network.borrow(), lock(&self.stream));
            let (api, own_id) = (network.api, network.own_id.get());
            let role = match own_id {
                _ if !stream.replicate => Role::Free,
                // Without a peer nobody else can move the body.
                None => Role::Authority,
                Some(own) if own == authority => Role::Authority,
                Some(own) if own == stream.predicted_by => Role::Predicted,
                Some(_) => Role::Remote,
            };
            let evicted = match (&stream.assigned, tick) {
                (Some(timeline), Some(tick)) if stream.replicate => {
                    !lock(timeline).claim((api, authority), tick)
                }
                (Some(_), None) if stream.replicate => old.is_some_and(|old| old.evicted),
                _ => false,
            };
            Standing { api, authority, own_id, role, evicted }
        };
        self.standing.set(Some(new));
        if old.is_none_or(|old| Standing { own_id: new.own_id, ..old } != new) {
            self.change_standing(old, new);
        }
        if new.role != Role::Free && !self.listed.get() && self.is_present() {
            self.list();
        }
        self.is_present().then_some(new)
    }

    fn change_standing(&self, old: Option<Standing>, new: Standing) {
        // Pushed snapshots are played whoever has authority, and those from before the tree too.
        let same_source = old.is_none_or(|old| old.role == Role::Free && new.role == Role::Free);
        let connected = !self.network.borrow().peers.borrow().is_empty();
        let handed_over = connected && old.is_some_and(|old| old.authority != new.authority);
        let mut last = None;
        {
            let mut stream = lock(&self.stream);
            if !same_source || new.role == Role::Authority {
                last = stream.last_motion();
                stream.restart();
                if handed_over && let Some(last) = &last {
                    stream.recorder.take_over(last.cuts);
                }
            }
            stream.role = new.role;
        }
        self.playback.disturb();
        self.stop_sending();
        self.choose_clock();
        let parting = last.as_ref().map(|last| (last.motion.1, last.frame));
        self.playback.parting_velocity.set(parting);
        if handed_over
            && new.role == Role::Remote
            && let Some(last) = last
        {
            let stream = &mut *lock(&self.stream);
            let (timeline, now) = (&mut *lock(&stream.timeline), time::now());
            timeline.catch_up(|| now);
            let age = if timeline.manual { 0.0 } else { (now - last.engine_time).max(0.0) };
            let since = timeline.clock.now() - age;
            stream.track.restart(Some(Handover::new(last.motion, last.frame, last.cuts, since)));
        }
        if new.evicted {
            self.complain(
                "clock",
                "it serves another authority already, so the shared clock is used instead. Leave \
                 it empty, or give each authority a SmoothClock of its own.",
            );
        } else if new.role != Role::Free && !self.network().can_send {
            self.complain(
                "replicate",
                "the multiplayer API is not a SceneMultiplayer. Turn replicate off, and send the \
                 node's state yourself.",
            );
        }
    }

    /// Puts the stream on its assigned clock, or else on the shared one.
    pub fn choose_clock(&self) {
        let Some(Standing { authority, role, evicted, .. }) = self.standing.get() else { return };
        let assigned = if evicted { None } else { lock(&self.stream).assigned.clone() };
        let shared = assigned.is_none().then(|| self.network().clock(authority));
        let timeline = assigned.or_else(|| shared.as_ref().map(|clock| clock.timeline.clone()));
        if self.is_present()
            && let Some(timeline) = timeline
        {
            lock(&timeline).listening = role != Role::Authority;
            lock(&self.stream).use_timeline(&timeline);
            self.receiving.start_over();
            self.playback.disturb();
            drop(self.shared_clock.replace(shared));
        }
    }
}
