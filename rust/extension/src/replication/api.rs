//! What the members of `SmoothSync2D` and `SmoothSync3D` do, written once.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use smooth_core::is_usable;
use smooth_core::net::{Dropped, Snapshot, Track, Velocity, codec};
use smooth_core::{Affine, Pose, Space, Vector};

use super::news::{News, tell};
use super::registry::Replicated;
use super::stream::{Role, SharedStream};
use super::sync_node::SyncNode;
use super::time::{self, Tick};
use super::timeline::SharedTimeline;
use super::{lock, warnings};
use crate::engine::Twin;
use crate::engine::on_main_thread;
use crate::engine::raw::prefetch;
use crate::engine::report;

/// The longest extrapolation that may be asked for, in seconds.
const LONGEST_EXTRAPOLATION: f64 = 60.0;

/// The fewest snapshots a second. With fewer, a gap could not be told from a restart.
const LOWEST_RATE: f64 = 0.2;

/// A node and its stream, for the length of one call. Only [`Self::notify`] and
/// [`Self::teleport`] change the body, so the others may be called while the node is borrowed.
pub struct Api<'a, D: Space> {
    /// Looked up only when it is needed, which a push rarely does.
    pub id: InstanceId,
    pub stream: &'a SharedStream<D>,
}

impl<D: Replicated> Api<'_, D> {
    /// Follows the node into and out of the tree, and to a new path.
    pub fn notify(self, what: NodeNotification) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        match what {
            NodeNotification::ENTER_TREE => match self.body() {
                Some(body) => D::registry().join(self.node(), body, self.stream.clone()),
                None => self.refuse("parent", warnings::wrong_parent::<D>()),
            },
            NodeNotification::EXIT_TREE => D::registry().leave(self.id),
            _ => self.member().iter().for_each(SyncNode::review),
        }
    }

    pub fn set_replicate(&self, replicate: bool) {
        lock(self.stream).replicate = replicate;
        self.member().iter().for_each(SyncNode::review);
        if Engine::singleton().is_editor_hint() && on_main_thread() {
            self.node().update_configuration_warnings();
            self.node().notify_property_list_changed();
        }
    }

    pub fn set_send_rate(&self, rate: f64) {
        if !(LOWEST_RATE..f64::INFINITY).contains(&rate) {
            let problem = format!("{rate} is out of range. Use {LOWEST_RATE} or more a second.");
            return self.refuse("send_rate", problem);
        }
        let mut stream = lock(self.stream);
        stream.send_rate = rate;
        stream.track.expect_interval(rate.recip().max(0.001) as f32);
    }

    pub fn set_max_extrapolation(&self, seconds: f64) {
        if !(0.0..=LONGEST_EXTRAPOLATION).contains(&seconds) {
            let problem =
                format!("{seconds} is out of range. Use 0 to {LONGEST_EXTRAPOLATION} seconds.");
            return self.refuse("max_extrapolation", problem);
        }
        let mut stream = lock(self.stream);
        stream.max_extrapolation = seconds;
        stream.track.set_max_extrapolation(seconds as f32);
    }

    /// The clock in use. The shared one is known only inside a running game's tree.
    pub fn clock(&self) -> Option<InstanceId> {
        self.member().iter().for_each(SyncNode::update_network);
        lock(&lock(self.stream).timeline).owner
    }

    pub fn set_clock(&self, timeline: Option<SharedTimeline>) {
        lock(self.stream).assigned = timeline.clone();
        match self.member() {
            Some(member) => member.choose_clock(),
            None => lock(self.stream).use_timeline(&timeline.unwrap_or_default()),
        }
    }

    pub fn state(&self) -> PackedByteArray {
        self.member().iter().for_each(SyncNode::update_role);
        let transform = self.body().map(|body| D::local(&body)).filter(is_usable);
        let stream = &mut *lock(self.stream);
        let snapshot = if stream.plays() {
            stream.current_track().newest().copied()
        } else {
            transform.and_then(|transform| {
                let (tick, timeline) = (Tick::current(), &mut *lock(&stream.timeline));
                timeline.listening = false;
                stream.recorder.sample(timeline.stamp(tick.time), &transform);
                stream.recorder.snapshot(stream.send_period(tick.rate) as f64 / tick.rate)
            })
        };
        let mut bytes = Vec::new();
        snapshot.inspect(|snapshot| codec::encode(snapshot, &mut bytes));
        bytes.into()
    }

    pub fn set_state(&self, bytes: &[u8]) {
        // That is what a node with nothing to tell gives.
        if !bytes.is_empty() {
            self.accept("state", |_| codec::decode(bytes));
        }
    }

    /// `member` names the method for messages.
    pub fn push(
        &self,
        member: &str,
        time: f64,
        transform: D::EngineTransform,
        velocity: Option<Velocity<D>>,
        cut: bool,
    ) {
        let transform = transform.to_core();
        self.accept(member, |newest| {
            if !is_usable(&transform) {
                return Err(Dropped::NotFinite);
            }
            let pose = Pose::near(&transform, newest.map_or(&Pose::IDENTITY, |last| &last.pose));
            let cuts = newest.map_or(0, |last| last.cuts);
            Ok(Snapshot { velocity, cuts, cut, ..Snapshot::new(time, pose) })
        });
    }

    pub fn teleport(&self) {
        let member = self.member();
        member.iter().for_each(SyncNode::follow_authority);
        lock(self.stream).recorder.teleport();
        if let Some(member) = member.filter(|member| member.is_present()) {
            tell::<D>(News::Teleports { body: member.body.instance_id() });
        }
    }

    pub fn playback_transform(&self) -> D::EngineTransform {
        let motion = lock(self.stream).motion();
        self.or_present(motion.map(|(pose, _)| pose))
    }

    pub fn playback_velocity(&self) -> D::EngineVector {
        let motion = lock(self.stream).motion();
        Twin::from_core(motion.map_or(D::Vector::ZERO, |(_, velocity)| velocity.linear))
    }

    pub fn sample(&self, time: f64) -> D::EngineTransform {
        if !time.is_finite() {
            let problem = format!("the time is {time}. Pass one of the sender's, in seconds.");
            // A Logger may free the node.
            let present = self.playback_transform();
            self.refuse("sample", problem);
            return present;
        }
        let pose = lock(self.stream).current_track().sample(time);
        self.or_present(pose)
    }

    /// Takes the snapshot that `make` derives from the newest one.
    fn accept(
        &self,
        name: &str,
        make: impl FnOnce(Option<&Snapshot<D>>) -> Result<Snapshot<D>, Dropped>,
    ) {
        prefetch(Arc::as_ptr(self.stream), size_of::<Track<D>>());
        let mut stream = lock(self.stream);
        stream.prepare_to_receive();
        if stream.replicate {
            drop(stream);
            self.member().iter().for_each(SyncNode::update_role);
            stream = lock(self.stream);
        }
        if stream.role == Role::Authority {
            let first = !std::mem::replace(&mut stream.refused, true);
            drop(stream);
            let problem = "this peer is the node's authority, so it sends and does not play. Turn \
                           replicate off to play snapshots of your own.";
            if first {
                self.refuse(name, problem);
            }
            return;
        }
        let outcome =
            make(stream.track.newest()).and_then(|snapshot| stream.receive(snapshot, time::now));
        drop(stream);
        if let Err(reason) = outcome {
            warn_once(self.stream, &self.node(), name, reason);
        }
    }

    fn refuse(&self, member: &str, problem_and_cure: impl std::fmt::Display) {
        report::error(report::describe(&self.node()), member, problem_and_cure);
    }

    fn node(&self) -> Gd<Node> {
        Gd::from_instance_id(self.id)
    }

    fn body(&self) -> Option<Gd<D::Node>> {
        self.node().get_parent()?.try_cast().ok()
    }

    fn member(&self) -> Option<Rc<SyncNode<D>>> {
        sync_node_of(self.id)
    }

    /// The pose, or else the body's own transform.
    fn or_present(&self, pose: Option<Pose<D>>) -> D::EngineTransform {
        let present = || self.body().map_or(D::Affine::IDENTITY, |body| D::local(&body));
        Twin::from_core(pose.map_or_else(present, |pose| pose.affine()))
    }
}

/// `None` on other threads, whose changes the next tick picks up.
pub fn sync_node_of<D: Replicated>(node: InstanceId) -> Option<Rc<SyncNode<D>>> {
    on_main_thread().then(|| D::registry().member(node))?
}

/// Bad data tends to keep coming, so each node warns of it only once.
pub fn warn_once<D: Space>(stream: &SharedStream<D>, node: &Gd<Node>, member: &str, why: Dropped) {
    if !std::mem::replace(&mut lock(stream).warned, true) {
        let problem = format!("a snapshot was dropped: {why}. This node will not warn again.");
        report::warning(report::describe(node), member, problem);
    }
}
