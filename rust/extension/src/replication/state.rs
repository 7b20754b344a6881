//! Snapshots that the game carries itself: `state`, and pushed poses.
//!
//! A `state` stands alone, since any other may be lost. It is of version 1 unless a setting needs
//! version 2, and both are always read.

use std::sync::Arc;

use godot::prelude::*;
use smooth_core::net::packet::{self, Binding, Message, Reference, WirePose, Writer};
use smooth_core::net::{Dropped, Frame, Snapshot, Track, Velocity, codec};
use smooth_core::{Pose, is_usable};

use super::api::Api;
use super::registry::Replicated;
use super::stream::{Role, Stream};
use super::sync_node::SyncNode;
use super::time::{self, Tick};
use super::timeline::Stamp;
use super::{properties, warnings};
use crate::engine::raw::{Handle, prefetch};
use crate::engine::{Twin, find, find_in_tree, lock, on_main_thread};

/// The one body of a `state`.
const ID: u32 = 1;

impl<D: Replicated> Api<'_, D> {
    pub fn state(&self) -> Vec<u8> {
        self.sync_node().iter().for_each(SyncNode::update_role);
        let mut stream = lock(self.stream);
        if stream.plays() {
            let newest = stream.current_track().newest().copied();
            let passed_on = newest.and(stream.assigned_state.clone());
            return passed_on.or_else(|| Some(self.encode(&stream, newest?))).unwrap_or_default();
        }
        let Some(body) = self.body().map(|body| Handle::<D>::of_node(&body)) else {
            return Vec::new();
        };
        let tick = Tick::current();
        if !stream.role.listens() {
            lock(&stream.timeline).listening = false;
        }
        let stamp = Stamp::of(&stream.timeline, tick.time);
        let time = stream.take_stamp(stamp);
        if !stream.record(&body, time) {
            return Vec::new();
        }
        stream.refresh_properties();
        drop(stream);
        properties::record(self.stream, self.id, body.id(), time);
        let stream = lock(self.stream);
        let snapshot = stream.recorder.snapshot(stream.send_period(tick.rate) as f64 / tick.rate);
        snapshot.map(|snapshot| self.encode(&stream, snapshot)).unwrap_or_default()
    }

    pub fn set_state(&self, bytes: &[u8]) {
        match bytes.first() {
            // That is what a node with nothing to tell gives.
            None => {}
            Some(&packet::VERSION) => self.accept("state", |stream| self.read(stream, bytes)),
            Some(_) => self.accept("state", |stream| {
                stream.assigned_state = None;
                stream.receive(codec::decode(bytes)?, time::now)
            }),
        }
    }

    /// `member` names the method for messages.
    pub fn push(
        &self,
        member: &'static str,
        time: f64,
        transform: D::EngineTransform,
        velocity: Option<Velocity<D>>,
        cut: bool,
    ) {
        let transform = transform.to_core();
        self.accept(member, |stream| {
            if !is_usable(&transform) {
                return Err(Dropped::NotFinite);
            }
            let newest = stream.track.newest();
            let pose = Pose::near(&transform, newest.map_or(&Pose::IDENTITY, |last| &last.pose));
            let cuts = newest.map_or(0, |last| last.cuts);
            stream.receive(Snapshot { velocity, cuts, cut, ..Snapshot::new(time, pose) }, time::now)
        });
    }

    fn accept(
        &self,
        member: &'static str,
        take: impl FnOnce(&mut Stream<D>) -> Result<(), Dropped>,
    ) {
        prefetch(Arc::as_ptr(self.stream), size_of::<Track<D>>());
        let mut stream = lock(self.stream);
        stream.prepare_to_receive();
        if (stream.replicate || stream.role != Role::Free) && on_main_thread() {
            drop(stream);
            D::registry().give_up_on(self.id);
            self.sync_node().iter().for_each(SyncNode::update_role);
            stream = lock(self.stream);
        }
        if stream.role == Role::Authority {
            let first = stream.first_report("authority");
            drop(stream);
            let problem = "this peer is the node's authority, so it sends and does not play. Turn \
                           replicate off to play snapshots of your own.";
            if first {
                self.refuse(member, problem);
            }
            return;
        }
        let outcome = take(&mut stream);
        drop(stream);
        if let Err(reason) = outcome {
            warnings::warn_of_data(self.stream, self.id, member, reason);
        }
    }

    fn encode(&self, stream: &Stream<D>, mut snapshot: Snapshot<D>) -> Vec<u8> {
        let (properties, is_local) =
            (stream.properties_checksum(), stream.references.is_parent(snapshot.frame));
        let has_values = stream.properties.as_ref().is_some_and(|all| !all.is_empty());
        if is_local && !has_values && stream.relative_to.is_none() && stream.precision == 0.0 {
            let mut bytes = Vec::new();
            codec::encode(&snapshot, &mut bytes);
            return bytes;
        }
        let reference = match (
            stream.references.node(snapshot.frame).and_then(find_in_tree::<Node>),
            self.body(),
        ) {
            _ if is_local => Reference::Parent,
            (Some(node), Some(body)) => {
                Reference::Node(body.upcast_ref::<Node>().get_path_to(&node).to_string())
            }
            _ => Reference::World,
        };
        let mut writer = Writer::for_state(time::restarts());
        snapshot.frame = Frame(0);
        if has_values || !is_local {
            let binding =
                Binding { path: String::new(), frame: snapshot.frame, reference, properties };
            writer.push(ID, &Message::Bind(binding));
        }
        writer.push(ID, &Message::Pose(WirePose::new(&snapshot, stream.precision as f32)));
        for (index, recorder) in stream.properties.iter().flat_map(|all| (0..).zip(&all.recorders))
        {
            recorder.recent().for_each(|key| writer.push(ID, &Message::Value(index, key.clone())));
        }
        writer.finish().concat()
    }

    fn read(&self, stream: &mut Stream<D>, bytes: &[u8]) -> Result<(), Dropped> {
        let reader = packet::read_state(bytes)?;
        let restarts = reader.restarts;
        let messages: Vec<_> = reader.collect::<Result<_, _>>()?;
        let (mut frame, mut same_list, mut time) = (Frame::PARENT, false, None);
        stream.refresh_properties();
        for (_, message) in messages {
            match message {
                Message::Bind(binding) => {
                    same_list = binding.properties == stream.properties_checksum();
                    if !same_list && stream.first_report("properties") {
                        warnings::warn_later(self.id, "properties", warnings::other_properties());
                    }
                    frame = match binding.reference {
                        Reference::Parent => Frame::PARENT,
                        Reference::World => stream.references.frame_of(None),
                        Reference::Node(path) => {
                            stream.references.frame_of(Some(self.reference_at(&path)?))
                        }
                    };
                }
                Message::Pose(pose) => {
                    let snapshot = Snapshot { frame, ..pose.snapshot(restarts)? };
                    time = Some(snapshot.time);
                    stream.receive(snapshot, time::now)?;
                }
                Message::Value(index, key) if same_list => {
                    stream.receive_value(index, key, restarts)
                }
                _ => {}
            }
        }
        if stream.track.newest().map(|newest| newest.time)
            == Some(time.ok_or(Dropped::WrongLength)?)
        {
            stream.assigned_state = Some(bytes.to_vec());
        }
        Ok(())
    }

    fn reference_at(&self, path: &str) -> Result<InstanceId, Dropped> {
        let body = self.body().and_then(|body| find::<Node>(body.instance_id()));
        let body = body.filter(|body| body.is_inside_tree()).ok_or(Dropped::NoReference)?;
        let node =
            body.get_node_or_null(path).filter(|node| *node != body && !body.is_ancestor_of(node));
        node.map(|node| node.instance_id()).ok_or(Dropped::NoReference)
    }
}
