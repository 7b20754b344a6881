//! A node that listens: what it takes from the network, and when it asks or warns.
//!
//! Only its authority is believed. Whenever it may have missed something that is not repeated, it
//! asks for the whole present state; and if it gets nothing for a reason that can be seen, it says so.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use smooth_core::net::packet::{Message, WirePose};
use smooth_core::net::{Dropped, Frame, Snapshot};

use super::bindings::{Bound, Recipient};
use super::network::SERVER;
use super::reference::{map_at, sender_moment};
use super::registry::Replicated;
use super::stream::Role;
use super::sync_node::SyncNode;
use super::visibility::Peers;
use super::warnings;
use crate::engine::{Twin, find, lock};

/// Seconds in which a spawn or a level that is on its way will have come.
const PATIENCE: f64 = 3.0;

#[derive(Default)]
pub struct Receiving {
    /// The bindings that have led here. Some may lead elsewhere by now.
    bindings: RefCell<Vec<Rc<Bound>>>,
    /// The sender's key of the last frame, and ours.
    last_frame: Cell<Option<(Frame, Frame)>>,
    /// The checksum of our properties when the whole state last came. `None` if it is wanted.
    complete: Cell<Option<u16>>,
    /// It has been asked for, or is on its way anyway.
    asked: Cell<bool>,
    /// The engine time since which nothing could be played.
    starved_since: Cell<Option<f64>>,
}

impl Receiving {
    pub fn start_over(&self) {
        self.last_frame.set(None);
        self.complete.set(None);
        self.asked.set(false);
        self.starved_since.set(None);
    }

    pub fn forget_bindings(&self) {
        self.bindings.take().iter().for_each(|bound| drop(bound.node.take()));
    }

    /// Who may see the body that we send, if the server has said.
    pub fn viewers_from_server<D: Replicated>(&self, node: &SyncNode<D>) -> Option<Peers> {
        node.binding_from(SERVER)?.viewers.borrow().clone()
    }
}

impl<D: Replicated> Recipient for SyncNode<D> {
    fn id(&self) -> InstanceId {
        self.id
    }

    fn attach(&self, bound: &Rc<Bound>) {
        let mut bindings = self.receiving.bindings.borrow_mut();
        if !bindings.iter().any(|old| Rc::ptr_eq(old, bound)) {
            let earlier = bindings.iter().find(|old| old.peer == bound.peer).map(|old| old.id);
            bound.is_successor.set(earlier.is_some_and(|id| id != bound.id));
            bindings.retain(|old| old.peer != bound.peer && self.is_led_to_by(old));
            bindings.push(bound.clone());
            if self.standing.get().is_some_and(|standing| standing.authority == bound.peer) {
                self.receiving.start_over();
                if earlier.is_some() && self.role() == Role::Remote {
                    let stream = &mut *lock(&self.stream);
                    stream.track.lose_past();
                    stream.properties.iter_mut().for_each(|properties| properties.restart());
                }
            }
            self.sending.find_synchronizers();
        }
    }

    fn deliver(&self, bound: &Bound, message: Message, restarts: u16, now: f64) {
        let is_unchanged = self.is_present() && self.role().listens() && self.keeps_authority();
        let standing = if is_unchanged { self.standing.get() } else { self.update_standing(None) };
        let Some(standing) = standing else { return };
        // Others' snapshots are usual around a change of authority, and no cause for a warning.
        let is_believed = standing.role.listens() && standing.authority == bound.peer;
        match message {
            Message::Viewers(_) => self.sending.find_synchronizers(),
            Message::Pose(pose) if is_believed => self.take_pose(bound, &pose, restarts, now),
            Message::Outcome(input, pose) if is_believed && standing.role == Role::Predicted => {
                if let Ok(truth) = pose.snapshot::<D>(restarts)
                    && let Some(frame) = self.own_frame(bound, truth.frame)
                    && let Some(predicting) = &mut lock(&self.stream).predicting
                {
                    predicting.receive(input, Snapshot { frame, ..truth });
                    D::registry().answered.borrow_mut().insert(self.id);
                }
            }
            Message::Value(index, key) if is_believed && standing.role == Role::Remote => {
                let mut stream = lock(&self.stream);
                if stream.properties_checksum() == bound.properties.get() {
                    stream.receive_value(index, key, restarts);
                }
            }
            Message::Bind(_) if is_believed => {
                let mut stream = lock(&self.stream);
                stream.refresh_properties();
                self.receiving.last_frame.set(None);
                self.receiving.complete.set(Some(stream.properties_checksum()));
                self.receiving.asked.set(true);
            }
            _ => {}
        }
    }

    fn owe(&self, peer: i32) {
        self.sending.owe(peer);
    }
}

impl<D: Replicated> SyncNode<D> {
    /// Has packets about our path reach this node, unless another on the same body gets them.
    pub fn list(&self) {
        let Some(this) = self.this.upgrade() else { return };
        self.listed.set(self.network().list(&self.path.borrow(), &(this as Rc<dyn Recipient>)));
    }

    pub fn unlist(&self) {
        if self.listed.take() {
            self.network().unlist(&self.path.borrow());
        }
    }

    /// A peer has connected. If it was known before, its clock has started again.
    pub fn welcome(&self, api: InstanceId, peer: i32) {
        let Some(standing) = self.standing.get().filter(|standing| standing.api == api) else {
            return;
        };
        if standing.role.listens() && standing.authority == peer {
            lock(&lock(&self.stream).timeline).clock.reset();
            self.receiving.start_over();
        }
        self.sending.owe(peer);
    }

    /// A body at rest sends nothing by itself, and nor does a value.
    pub fn ask_if_needed(&self, authority: i32, is_empty: bool) {
        let receiving = &self.receiving;
        let is_complete =
            receiving.complete.get() == Some(lock(&self.stream).properties_checksum());
        if (is_complete && !is_empty) || receiving.asked.get() {
            return;
        }
        match self.binding_from(authority) {
            None => self.network().greet(authority),
            Some(bound) if self.missing_reference(&bound).is_none() => {
                self.network().post(&[authority], true, bound.id, &Message::Request);
                receiving.asked.set(true);
            }
            Some(_) => {}
        }
    }

    /// Keeps the clock ready for this body, and warns of what keeps it from playing.
    pub fn review_reception(&self, now: f64) {
        let Some(standing) = self.standing.get().filter(|standing| standing.role.listens()) else {
            return;
        };
        let (is_slipping, checksum) = {
            let stream = &mut *lock(&self.stream);
            let clock = &mut lock(&stream.timeline).clock;
            stream.track.remind(clock);
            (clock.is_slipping(), stream.properties_checksum())
        };
        let (network, peer) = (self.network(), standing.authority);
        if is_slipping && network.first_warning(peer, "time") {
            warnings::warn_later(self.id, "clock", warnings::slipping(peer));
        }
        if self.listed.get() && self.binding_from(peer).is_none() {
            // It may have been kept waiting for a binding of its own.
            network.offer_bindings(&self.path.borrow());
        }
        let bound = self.binding_from(peer);
        let missing = bound.as_ref().and_then(|bound| self.missing_reference(bound));
        let differs = standing.role == Role::Remote
            && bound.as_ref().is_some_and(|bound| bound.properties.get() != checksum);
        if bound.is_some() && missing.is_none() && !differs {
            self.receiving.starved_since.set(None);
            return self.ask_if_needed(peer, false);
        }
        let since = self.receiving.starved_since.get().unwrap_or(now);
        self.receiving.starved_since.set(Some(since));
        if now - since < PATIENCE {
            return;
        }
        let (member, problem) = match missing {
            Some(path) => ("relative_to", Some(warnings::missing_reference(peer, &path))),
            None if differs => ("properties", Some(warnings::other_properties())),
            // A body that is merely hidden from us leaves no path without a node.
            None => (
                "replicate",
                network
                    .unmatched_path(peer, now - PATIENCE)
                    .map(|path| warnings::other_path(peer, &path)),
            ),
        };
        if let Some(problem) = problem
            && network.first_warning(peer, member)
        {
            warnings::warn_later(self.id, member, problem);
        }
    }

    /// Emits `snapshot_received`, with the pose in the parent's space as of its time.
    pub fn emit_arrival(&self, snapshot: &Snapshot<D>) {
        let moment = sender_moment(&self.stream, self.authority.get(), snapshot.time);
        if let Some(to_local) = map_at(&self.stream, snapshot.frame, Frame::PARENT, &moment)
            && let Some(mut node) = find::<Node>(self.id)
        {
            let transform = D::EngineTransform::from_core(to_local * snapshot.pose.affine());
            node.emit_signal(
                "snapshot_received",
                &[snapshot.time.to_variant(), transform.to_variant()],
            );
        }
    }

    fn take_pose(&self, bound: &Bound, pose: &WirePose, restarts: u16, now: f64) {
        let outcome = pose.snapshot::<D>(restarts).and_then(|mut snapshot| {
            // It has overtaken the word of its frame, or that frame is not here yet.
            let Some(frame) = self.own_frame(bound, snapshot.frame) else { return Ok(()) };
            snapshot.frame = frame;
            self.receiving.asked.set(false);
            let mut stream = lock(&self.stream);
            stream.prepare_to_receive();
            let before = stream.track.newest().map(|newest| newest.time);
            stream.receive(snapshot, || now)?;
            if stream.role == Role::Predicted {
                // One that was overtaken would only set the game back.
                let newest = stream.track.newest().filter(|newest| Some(newest.time) != before);
                D::registry().arrivals.borrow_mut().extend(newest.map(|newest| (self.id, *newest)));
            }
            Ok(())
        });
        match outcome {
            // An answer to a request repeats that tick's snapshot, and the clock deals with a
            // sender whose time has leapt.
            Ok(()) | Err(Dropped::Duplicate | Dropped::FarFuture) => {}
            Err(reason) => warnings::warn_of_data(&self.stream, self.id, "replicate", reason),
        }
    }

    /// Our key for the node that the sender's key stands for.
    #[inline]
    fn own_frame(&self, bound: &Bound, theirs: Frame) -> Option<Frame> {
        if let Some((_, ours)) = self.receiving.last_frame.get().filter(|last| last.0 == theirs) {
            return Some(ours);
        }
        let body = self.body_node()?;
        let mut frames = bound.frames.borrow_mut();
        let known = frames.iter_mut().find(|known| known.frame == theirs)?;
        if let Some(path) = &known.path {
            let at_path = || self.network().node_at(path);
            let parent = || if known.is_parent { body.get_parent() } else { None };
            let node = known.node.and_then(find::<Node>).or_else(at_path).or_else(parent);
            let Some(node) = node.filter(|node| *node != body && !body.is_ancestor_of(node)) else {
                self.receiving.complete.set(None);
                self.receiving.asked.set(false);
                return None;
            };
            known.node = Some(node.instance_id());
        }
        let ours = lock(&self.stream).references.frame_of(known.path.as_ref().and(known.node));
        self.receiving.last_frame.set(Some((theirs, ours)));
        Some(ours)
    }

    /// The path of the node that the sender's poses are relative to, if we have no such node.
    fn missing_reference(&self, bound: &Bound) -> Option<String> {
        let (frame, path) =
            bound.frames.borrow().last().map(|last| (last.frame, last.path.clone()))?;
        // That node may have been freed since.
        self.receiving.last_frame.set(None);
        if self.own_frame(bound, frame).is_some() { None } else { path }
    }

    fn binding_from(&self, peer: i32) -> Option<Rc<Bound>> {
        let bindings = self.receiving.bindings.borrow();
        bindings.iter().find(|bound| bound.peer == peer && self.is_led_to_by(bound)).cloned()
    }

    fn is_led_to_by(&self, bound: &Bound) -> bool {
        bound.node.borrow().as_ref().is_some_and(|node| std::ptr::addr_eq(node.as_ptr(), self))
    }
}
