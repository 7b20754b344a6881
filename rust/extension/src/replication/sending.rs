//! A node that does not play: it records its body and, on the authority, sends.
//!
//! A peer has the body's id bound to its path for exactly as long as it may see the body, and
//! nothing about the body goes to any other. Each binding is followed by the whole present state.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use smooth_core::Space;
use smooth_core::net::packet::{Binding, LONGEST_PATH, Message, Reference, WirePose};
use smooth_core::net::{Dropped, Frame, Outgoing, Snapshot};

use super::network::{EVERYONE, SERVER};
use super::registry::Replicated;
use super::stream::{Role, Stream};
use super::sync_node::SyncNode;
use super::time::Tick;
use super::timeline::{SharedTimeline, Stamp};
use super::visibility::{Peers, Visibility};
use super::{properties, warnings};
use crate::engine::{find_in_tree, lock};

#[derive(Default)]
pub struct Sending {
    /// The body's id on the wire, or 0.
    id: Cell<u32>,
    /// There is something to send that is not due to the schedule.
    urgent: Cell<bool>,
    /// The frame and the checksum that the peers have been told of.
    bound: Cell<Option<(Frame, u16)>>,
    /// The peers that have the binding.
    told: RefCell<Vec<i32>>,
    /// The peers that need the binding and the present state, if they may see the body.
    owed: RefCell<Vec<i32>>,
    /// Out on loan while filters run.
    visibility: Cell<Option<Box<Visibility>>>,
}

impl Sending {
    pub fn id(&self) -> u32 {
        self.id.get()
    }

    pub fn owe(&self, peer: i32) {
        let mut owed = self.owed.borrow_mut();
        if !owed.contains(&peer) {
            owed.push(peer);
        }
        self.urgent.set(true);
    }

    pub fn bind_again(&self) {
        self.bound.set(None);
        self.urgent.set(true);
    }

    /// The body has other ancestors now, or the server has said who may see it.
    pub fn find_synchronizers(&self) {
        self.visibility.take();
        self.urgent.set(true);
    }
}

/// What the nodes of one tick share.
pub struct Ticking<S: Space> {
    pub tick: Tick,
    /// The stamp of the timeline last asked, which is nearly always the next too.
    stamp: Option<(SharedTimeline, Stamp)>,
    /// Scratch space for a body's snapshots, and for its values.
    poses: Vec<Outgoing<S>>,
    values: Vec<(Message, bool)>,
    /// For what goes only to the peer that predicts the body.
    answers: Vec<(i32, Message)>,
}

impl<S: Space> Ticking<S> {
    pub fn new(tick: Tick) -> Self {
        Self { tick, stamp: None, poses: Vec::new(), values: Vec::new(), answers: Vec::new() }
    }

    #[inline]
    fn stamp(&mut self, timeline: &SharedTimeline) -> Stamp {
        self.stamp.take_if(|(cached, _)| !Arc::ptr_eq(cached, timeline));
        self.stamp.get_or_insert_with(|| (timeline.clone(), Stamp::of(timeline, self.tick.time))).1
    }

    /// Whether a stream's snapshot is due, and the seconds from one to the next. All nodes of one
    /// rate are due on the same tick, and so share packets.
    #[inline]
    fn schedule(&self, stream: &Stream<S>) -> (bool, f64) {
        let period = stream.send_period(self.tick.rate);
        (self.tick.number.is_multiple_of(period), period as f64 / self.tick.rate)
    }
}

impl<D: Replicated> SyncNode<D> {
    /// Samples the body, and posts what is due. With `if_plain` it does so, and returns true, only
    /// if no setting has to be looked at first. May run a script.
    #[inline]
    pub fn record(&self, ticking: &mut Ticking<D>, if_plain: bool) -> bool {
        let mut stream = lock(&self.stream);
        if if_plain && !(stream.is_plain() && stream.properties.is_none()) {
            return false;
        }
        let stamp = ticking.stamp(&stream.timeline);
        let time = stream.take_stamp(stamp);
        if !stream.record(&self.body, time) {
            drop(stream);
            warnings::warn_of_data(&self.stream, self.id, "state", Dropped::NotFinite);
            return true;
        }
        if stream.properties.as_ref().is_some_and(|all| !all.is_empty()) {
            drop(stream);
            properties::record(&self.stream, self.id, self.body.id(), time);
            stream = lock(&self.stream);
        }
        let (due, interval) = ticking.schedule(&stream);
        let Ticking { poses, values, answers, .. } = ticking;
        stream.recorder.outgoing(due, interval, |outgoing| poses.push(outgoing));
        for (index, recorder) in
            stream.properties.iter_mut().flat_map(|all| (0..).zip(&mut all.recorders))
        {
            values.extend(
                recorder.outgoing(due).map(|(key, sure)| (Message::Value(index, key), sure)),
            );
        }
        if stream.predicted_by != 0 {
            let (now, stream) = (stream.recorder.snapshot(interval), &mut *stream);
            let outcome = stream.predicting.as_mut().and_then(|it| it.apply(now));
            // That peer goes on by itself, so it has to hear of a rest again and again.
            let rest = now.filter(|_| poses.is_empty());
            let rest = rest.map(|it| Snapshot { interval: Some(interval as f32), ..it });
            let rest = rest.map(|it| Message::Pose(WirePose::new(&it, 0.0)));
            let outcome =
                outcome.map(|(input, it)| Message::Outcome(input, WirePose::new(&it, 0.0)));
            let messages = rest.into_iter().chain(outcome).filter(|_| due);
            answers.extend(messages.map(|message| (stream.predicted_by, message)));
        }
        let has_news = due || !poses.is_empty() || !values.is_empty() || self.sending.urgent.get();
        if has_news && stream.role == Role::Authority {
            let (bound, precision) =
                ((stream.recorder.frame(), stream.properties_checksum()), stream.precision as f32);
            drop(stream);
            self.send(ticking, bound, interval, precision);
        }
        ticking.poses.clear();
        ticking.values.clear();
        ticking.answers.clear();
        true
    }

    fn send(&self, ticking: &Ticking<D>, bound: (Frame, u16), interval: f64, precision: f32) {
        let (sending, network) = (&self.sending, self.network());
        if network.peers.borrow().is_empty() {
            sending.visibility.take();
            return sending.told.borrow_mut().clear();
        }
        let Some((visibility, changed)) = self.look_for_viewers(ticking.tick) else { return };
        let Some(id) = self.wire_id() else { return };
        let wire = |snapshot: &Snapshot<D>| {
            let snapshot = Snapshot { interval: Some(interval as f32), ..*snapshot };
            Message::Pose(WirePose::new(&snapshot, precision))
        };
        let mut owed = Vec::new();
        let is_bound = sending.bound.replace(Some(bound)) == Some(bound);
        if sending.urgent.take() || changed || !is_bound {
            let all = network.peers.borrow();
            owed = self.bind(id, visibility.peers.as_ref().unwrap_or(&all), is_bound);
        }
        let told = sending.told.borrow();
        let post = |message: &Message, reliable: bool| {
            // Reliable messages have to keep their order with each peer's binding.
            let all_at_once = !reliable && visibility.peers.is_none();
            network.post(if all_at_once { &[EVERYONE] } else { &told }, reliable, id, message);
        };
        ticking.poses.iter().for_each(|pose| post(&wire(&pose.snapshot), pose.reliable));
        ticking.values.iter().for_each(|(value, reliable)| post(value, *reliable));
        for (peer, answer) in ticking.answers.iter().filter(|(peer, _)| told.contains(peer)) {
            network.post(&[*peer], false, id, answer);
        }
        if !owed.is_empty() {
            let stream = lock(&self.stream);
            let is_sent = ticking.poses.last().is_some_and(|pose| pose.reliable);
            let pose = if is_sent { None } else { stream.recorder.snapshot(interval) };
            let recorders = stream.properties.iter().flat_map(|all| (0..).zip(&all.recorders));
            let values = recorders
                .filter_map(|(index, each)| Some(Message::Value(index, each.latest()?.clone())));
            pose.iter()
                .map(wire)
                .chain(values)
                .for_each(|message| network.post(&owed, true, id, &message));
        }
        sending.visibility.set(Some(visibility));
    }

    /// On the server, tells the client that has authority who may see its body. May run a script.
    #[inline]
    pub fn tell_viewers(&self, ticking: &Ticking<D>) {
        let Some(standing) = self.standing.get().filter(|standing| standing.role.listens()) else {
            return;
        };
        if self.network.borrow().own_id.get() != Some(SERVER) {
            return;
        }
        let (sending, network, owner) = (&self.sending, self.network(), [standing.authority]);
        let is_due = ticking.schedule(&lock(&self.stream)).0 || sending.urgent.get();
        if !is_due || !network.peers.borrow().contains(&standing.authority) {
            return;
        }
        let Some((visibility, changed)) = self.look_for_viewers(ticking.tick) else { return };
        let has_a_say = visibility.has_synchronizers() || sending.id() != 0;
        if (sending.urgent.take() || changed)
            && has_a_say
            && let Some(id) = self.wire_id()
        {
            self.bind(id, &owner, sending.bound.replace(Some(Default::default())).is_some());
            network.post(&owner, true, id, &Message::Viewers(visibility.peers.clone()));
        }
        sending.visibility.set(Some(visibility));
    }

    /// Unbinds the id on every peer, and gives it up.
    pub fn stop_sending(&self) {
        let (sending, network) = (&self.sending, self.network());
        if let id @ 1.. = sending.id.take() {
            network.post(&sending.told.take(), true, id, &Message::Unbind);
            network.release_id(id);
        }
        sending.owed.take();
        sending.find_synchronizers();
        sending.bind_again();
    }

    /// The visibility, up to date, and whether it has changed. `None` if a filter has upset the node.
    fn look_for_viewers(&self, tick: Tick) -> Option<(Box<Visibility>, bool)> {
        let standing = self.standing.get();
        let mut visibility = self.sending.visibility.take().unwrap_or_default();
        let allowed = || -> Option<Peers> { self.receiving.viewers_from_server(self) };
        let changed = visibility.update(self, tick, allowed);
        (self.is_present() && self.standing.get() == standing).then_some((visibility, changed))
    }

    fn wire_id(&self) -> Option<u32> {
        if self.sending.id() == 0 {
            let Some(id) = self.network().take_id(self.this.clone()) else {
                self.complain(
                    "replicate",
                    "too many bodies were sent lately. Reuse them from a pool.",
                );
                return None;
            };
            self.sending.id.set(id);
            D::registry().needs_tidying.set(true);
        }
        Some(self.sending.id())
    }

    /// Has exactly `viewers` know the id. Returns those that need the present state.
    #[cold]
    fn bind(&self, id: u32, viewers: &[i32], is_bound: bool) -> Vec<i32> {
        let (network, asked) = (self.network(), self.sending.owed.take());
        let mut before = self.sending.told.replace(viewers.to_vec());
        let is_owed = |peer: &i32| !is_bound || asked.contains(peer) || !before.contains(peer);
        let owed: Vec<_> = viewers.iter().copied().filter(is_owed).collect();
        before.retain(|peer| !viewers.contains(peer));
        network.post(&before, true, id, &Message::Unbind);
        if !owed.is_empty()
            && let Some(binding) = self.binding()
        {
            network.post(&owed, true, id, &Message::Bind(binding));
        }
        owed
    }

    fn binding(&self) -> Option<Binding> {
        let (stream, path) = (lock(&self.stream), self.path.borrow().clone());
        let frame = stream.recorder.frame();
        let reference = match stream.references.node(frame).and_then(find_in_tree) {
            None => Reference::World,
            Some(_) if stream.references.is_parent(frame) && path != "." => Reference::Parent,
            Some(node) => Reference::Node(self.network().path_to(&node)),
        };
        if path.len() > LONGEST_PATH
            || matches!(&reference, Reference::Node(other) if other.len() > LONGEST_PATH)
        {
            self.complain(
                "replicate",
                &format!("a path is longer than {LONGEST_PATH} bytes. Use shorter names."),
            );
            return None;
        }
        Some(Binding { path, frame, reference, properties: stream.properties_checksum() })
    }
}
