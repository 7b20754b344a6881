//! What the members of `SmoothSync2D` and `SmoothSync3D` do, written once.
//!
//! Any thread may call these. A refusal runs every Logger, which may free the node, so it is the
//! last thing that a call does.

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::init::is_editor_hint;
use godot::prelude::*;
use smooth_core::net::Frame;
use smooth_core::{Affine, Matrix, Space, Vector};

use super::news::{News, tell};
use super::reference::{global_at, map_at, sender_moment};
use super::registry::Replicated;
use super::stream::SharedStream;
use super::sync_node::SyncNode;
use super::timeline::SharedTimeline;
use super::{overrides, synchronizers, warnings};
use crate::engine::{Twin, find, lock, on_main_thread, report};

/// The longest extrapolation that may be asked for, in seconds.
const LONGEST_EXTRAPOLATION: f64 = 60.0;

/// The fewest snapshots a second. With fewer, a gap could not be told from a restart.
const LOWEST_RATE: f64 = 0.2;

const COARSEST_PRECISION: f64 = 1000.0;

/// A node and its stream, for the length of one call.
pub struct Api<'a, D: Space> {
    /// Looked up only when it is needed, which a push rarely does.
    pub id: InstanceId,
    pub stream: &'a SharedStream<D>,
}

impl<D: Replicated> Api<'_, D> {
    /// Follows the node into and out of the tree, and to a new path.
    pub fn notify(self, what: NodeNotification) {
        if is_editor_hint() {
            return;
        }
        match what {
            NodeNotification::ENTER_TREE => match self.node().zip(self.body()) {
                Some((node, body)) => D::registry().enter(&node, &body, self.stream),
                None => warnings::error_later(self.id, "parent", warnings::wrong_parent::<D>()),
            },
            NodeNotification::EXIT_TREE => D::registry().leave(self.id),
            _ => self.sync_node().iter().for_each(SyncNode::review),
        }
    }

    pub fn set_replicate(&self, replicate: bool) {
        lock(self.stream).replicate = replicate;
        self.sync_node().iter().for_each(SyncNode::review);
        // `duplicate()` gets here once it has copied the body's properties, and says so no other way.
        if let Some(body) = self.body().filter(|body| !body.upcast_ref::<Node>().is_inside_tree()) {
            overrides::restore_copy(body.instance_id());
        }
        if is_editor_hint()
            && on_main_thread()
            && let Some(mut node) = self.node()
        {
            node.update_configuration_warnings();
            node.notify_property_list_changed();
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

    pub fn set_precision(&self, step: f64) {
        if !(0.0..=COARSEST_PRECISION).contains(&step) {
            let problem = format!(
                "{step} is out of range. Use 0 for exact poses, or a step of up to {COARSEST_PRECISION}."
            );
            return self.refuse("precision", problem);
        }
        lock(self.stream).precision = step;
    }

    pub fn set_predicted_by(&self, peer: i64) {
        let Ok(peer @ 0..) = i32::try_from(peer) else {
            return self.refuse(
                "predicted_by",
                format!("{peer} is no peer. Use a peer's id, or 0 for none."),
            );
        };
        lock(self.stream).predicted_by = peer;
        self.sync_node().iter().for_each(SyncNode::follow_authority);
    }

    pub fn input_number(&self) -> i64 {
        lock(self.stream).predicting.as_ref().map_or(-1, |it| it.number.into())
    }

    pub fn set_input_number(&self, number: i64) {
        match u32::try_from(number) {
            Ok(number) => lock(self.stream).predicting.get_or_insert_default().set(number),
            Err(_) if number == -1 => lock(self.stream).predicting = None,
            Err(_) => self.refuse(
                "input_number",
                format!("{number} is out of range. Count up from 0, or use -1 for none."),
            ),
        }
    }

    pub fn set_relative_to(&self, node: Option<Gd<Node>>) {
        if let Some((node, body)) = node.as_ref().zip(self.body().map(Gd::upcast::<Node>))
            && (*node == body || body.is_ancestor_of(node))
        {
            let problem =
                "it moves with the body itself. Use a node that the body rides on, or null.";
            return self.refuse("relative_to", problem);
        }
        lock(self.stream).relative_to = node.map(|node| node.instance_id());
    }

    pub fn set_visibility_source(&self, source: Option<InstanceId>) {
        if std::mem::replace(&mut lock(self.stream).visibility_source, source) != source {
            synchronizers::note_new_layout();
        }
    }

    /// The list itself, so that a script can change it in place.
    pub fn properties(&self) -> Array<NodePath> {
        lock(self.stream).properties.get_or_insert_default().list.clone()
    }

    pub fn set_properties(&self, list: Array<NodePath>) {
        let mut stream = lock(self.stream);
        stream.properties.get_or_insert_default().list = list;
        stream.refresh_properties();
    }

    /// The clock in use. The shared one is known only inside a running game's tree.
    pub fn clock(&self) -> Option<InstanceId> {
        if let Some(sync) = self.sync_node() {
            sync.network().poll_own_id();
            sync.update_network();
        }
        lock(&lock(self.stream).timeline).owner
    }

    pub fn set_clock(&self, timeline: Option<SharedTimeline>) {
        lock(self.stream).assigned = timeline.clone();
        match self.sync_node() {
            Some(sync) => sync.choose_clock(),
            None => lock(self.stream).use_timeline(&timeline.unwrap_or_default()),
        }
    }

    pub fn teleport(&self) {
        let sync = self.sync_node();
        sync.iter().for_each(SyncNode::follow_authority);
        lock(self.stream).recorder.teleport();
        if let Some(sync) = sync.filter(|sync| sync.is_present()) {
            tell::<D>(News::Teleports { body: sync.body.id() });
        }
    }

    pub fn playback_transform(&self) -> D::EngineTransform {
        let local = self.local_motion().map(|(transform, _)| transform);
        Twin::from_core(local.unwrap_or_else(|| self.own_transform()))
    }

    pub fn playback_velocity(&self) -> D::EngineVector {
        Twin::from_core(self.local_motion().map_or(D::Vector::ZERO, |(_, velocity)| velocity))
    }

    pub fn playback_time(&self) -> f64 {
        let stream = &mut *lock(self.stream);
        let timeline = lock(&stream.timeline);
        stream
            .track
            .playback_time(&timeline.clock)
            .or_else(|| timeline.playback_time())
            .unwrap_or(0.0)
    }

    /// `member` names the method for messages.
    pub fn sample(&self, member: &str, time: f64, global: bool) -> D::EngineTransform {
        let sampled = if time.is_finite() { lock(self.stream).sample(time) } else { None };
        let (transform, frame) = match sampled {
            Some((pose, frame)) => (pose.affine(), frame),
            None => (self.playback_transform().to_core(), Frame::PARENT),
        };
        let authority = self.sync_node().and_then(|sync| sync.authority.get());
        let moment = sender_moment(self.stream, authority, time);
        let outer = match sampled {
            None if global => lock(self.stream).references.global(frame),
            _ if global => global_at(self.stream, frame, &moment),
            _ => map_at(self.stream, frame, Frame::PARENT, &moment),
        };
        if !time.is_finite() {
            self.refuse(
                member,
                format!("the time is {time}. Pass one of the sender's, in seconds."),
            );
        }
        Twin::from_core(outer.map_or(transform, |outer| outer * transform))
    }

    pub(super) fn refuse(&self, member: &str, problem_and_cure: impl std::fmt::Display) {
        if let Some(subject) = self.node().map(|node| report::describe(&node)) {
            report::error(subject, member, problem_and_cure);
        }
    }

    pub(super) fn body(&self) -> Option<Gd<D::Node>> {
        self.node()?.get_parent()?.try_cast().ok()
    }

    pub(super) fn sync_node(&self) -> Option<Rc<SyncNode<D>>> {
        sync_node_of(self.id)
    }

    fn node(&self) -> Option<Gd<Node>> {
        find(self.id)
    }

    /// Playback's transform and velocity in the parent's space.
    fn local_motion(&self) -> Option<(D::Affine, D::Vector)> {
        let stream = &mut *lock(self.stream);
        let (pose, velocity, frame) = stream.motion()?;
        if stream.references.is_parent(frame) {
            return Some((pose.affine(), velocity.linear));
        }
        let to_local = stream.references.map(frame, Frame::PARENT)?;
        Some((to_local * pose.affine(), to_local.basis().apply(velocity.linear)))
    }

    fn own_transform(&self) -> D::Affine {
        self.body().map_or(D::Affine::IDENTITY, |body| D::local(&body))
    }
}

/// `None` on other threads, whose changes the next tick picks up.
pub fn sync_node_of<D: Replicated>(node: InstanceId) -> Option<Rc<SyncNode<D>>> {
    if on_main_thread() { D::registry().get(node) } else { None }
}
