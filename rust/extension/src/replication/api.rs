//! What the members of `SmoothSync2D` and `SmoothSync3D` do, written once.
//!
//! Any thread may call these. A refusal runs every Logger, which may free the node, so it is the
//! last thing that a call does.

use std::marker::PhantomData;

use godot::classes::notify::NodeNotification;
use godot::init::is_editor_hint;
use godot::prelude::*;
use smooth_core::net::Velocity;
use smooth_core::replication::{ClockRef, Problem, Push, Settings};
use smooth_core::world::Key;
use smooth_core::{Affine, Vector};

use super::effects::{locate, settle_node};
use super::properties::{self, Properties};
use super::protocol::{Member, News, Replicated, lock, lock_now, tell};
use super::{overrides, scene, transport, warnings};
use crate::engine::{Twin, defer, on_main_thread, report};
use crate::sources::scene::{find_key, id_of, key_of};

/// The longest extrapolation that may be asked for, in seconds.
const LONGEST_EXTRAPOLATION: f64 = 60.0;

/// The fewest snapshots a second. With fewer, a gap could not be told from a restart.
const LOWEST_RATE: f64 = 0.2;

const COARSEST_PRECISION: f64 = 1000.0;

/// A node's place in the protocol, for as long as the node lives.
pub struct Membership<D: Replicated>(Api<D>);

impl<D: Replicated> Membership<D> {
    pub fn new(node: InstanceId) -> Self {
        lock().member::<D>(key_of(node)).add();
        Self(Api::of(node))
    }

    pub fn api(&self) -> Api<D> {
        self.0
    }
}

impl<D: Replicated> Drop for Membership<D> {
    fn drop(&mut self) {
        lock().member::<D>(self.0.node).remove();
    }
}

/// A node, which a script may free during any call.
#[derive(Clone, Copy)]
pub struct Api<D> {
    node: Key,
    dimension: PhantomData<D>,
}

impl<D: Replicated> Api<D> {
    pub fn of(node: InstanceId) -> Self {
        Self { node: key_of(node), dimension: PhantomData }
    }

    /// Follows the node into and out of the tree, and to a new path.
    pub fn notify(self, what: NodeNotification, properties: &Properties) {
        if is_editor_hint() {
            return;
        }
        match what {
            NodeNotification::ENTER_TREE => self.enter(properties),
            NodeNotification::EXIT_TREE => {
                properties::unwatch::<D>(self.node);
                lock_now().member::<D>(self.node).leave();
            }
            _ => locate::<D>(self.node),
        }
        settle_node::<D>(self.node);
    }

    pub fn settings(self) -> Settings {
        lock().member::<D>(self.node).settings()
    }

    /// For a setting that takes any value.
    pub fn configure(self, change: impl FnOnce(&mut Settings)) {
        lock().member::<D>(self.node).configure(change);
    }

    pub fn set_replicate(self, replicate: bool) {
        self.configure(|settings| settings.replicate = replicate);
        self.follow(false);
        // `duplicate()` gets here once it has copied the body's properties, and says so no other way.
        if let Some(body) = self.body().filter(|body| !body.upcast_ref::<Node>().is_inside_tree()) {
            overrides::restore_copy(body.instance_id());
        }
        if is_editor_hint()
            && on_main_thread()
            && let Some(mut node) = find_key::<Node>(self.node)
        {
            node.update_configuration_warnings();
            node.notify_property_list_changed();
        }
    }

    pub fn set_send_rate(self, rate: f64) {
        if !(LOWEST_RATE..f64::INFINITY).contains(&rate) {
            let problem = format!("{rate} is out of range. Use {LOWEST_RATE} or more a second.");
            return self.refuse("send_rate", problem);
        }
        self.configure(|settings| settings.send_rate = rate);
    }

    pub fn set_max_extrapolation(self, seconds: f64) {
        if !(0.0..=LONGEST_EXTRAPOLATION).contains(&seconds) {
            let problem =
                format!("{seconds} is out of range. Use 0 to {LONGEST_EXTRAPOLATION} seconds.");
            return self.refuse("max_extrapolation", problem);
        }
        self.configure(|settings| settings.max_extrapolation = seconds);
    }

    pub fn set_precision(self, step: f64) {
        if !(0.0..=COARSEST_PRECISION).contains(&step) {
            let problem = format!(
                "{step} is out of range. Use 0 for exact poses, or a step of up to {COARSEST_PRECISION}."
            );
            return self.refuse("precision", problem);
        }
        self.configure(|settings| settings.precision = step);
    }

    pub fn set_predicted_by(self, peer: i64) {
        let Ok(peer @ 0..) = i32::try_from(peer) else {
            return self.refuse(
                "predicted_by",
                format!("{peer} is no peer. Use a peer's id, or 0 for none."),
            );
        };
        self.configure(|settings| settings.predicted_by = peer);
        self.follow(true);
    }

    pub fn input_number(self) -> i64 {
        lock().member::<D>(self.node).input().map_or(-1, i64::from)
    }

    pub fn set_input_number(self, number: i64) {
        let input = u32::try_from(number).ok();
        if input.is_none() && number != -1 {
            let problem = format!("{number} is out of range. Count up from 0, or use -1 for none.");
            return self.refuse("input_number", problem);
        }
        lock().member::<D>(self.node).set_input(input);
    }

    pub fn set_relative_to(self, node: Option<Gd<Node>>) {
        if let Some((node, body)) = node.as_ref().zip(self.body().map(Gd::upcast::<Node>))
            && (*node == body || body.is_ancestor_of(node))
        {
            let problem =
                "it moves with the body itself. Use a node that the body rides on, or null.";
            return self.refuse("relative_to", problem);
        }
        let node = node.map(|node| key_of(node.instance_id()));
        self.configure(|settings| settings.relative_to = node);
    }

    /// The list itself, so that a script can change it in place.
    pub fn properties(self, properties: &Properties) -> Array<NodePath> {
        let paths = properties.paths();
        self.watch(properties);
        paths
    }

    pub fn set_properties(self, properties: &Properties, paths: Array<NodePath>) {
        properties.set_paths(paths);
        properties.refresh::<D>(self.node);
        self.watch(properties);
    }

    /// The clock in use. The shared one is known only inside a running game's tree.
    pub fn clock(self) -> Option<InstanceId> {
        let served_by =
            || Some(key_of(find_key::<Node>(self.node)?.get_multiplayer()?.instance_id()));
        if self.place().is_some_and(|(api, _)| Some(api) != served_by()) {
            locate::<D>(self.node);
        }
        self.follow(false);
        let mut protocol = lock();
        let clock = protocol.member::<D>(self.node).clock()?;
        protocol.network.clocks.get(&clock).owner.map(id_of)
    }

    pub fn set_clock(self, clock: Option<ClockRef>) {
        lock_now().member::<D>(self.node).configure(|settings| settings.clock = clock);
        self.place().inspect(|_| settle_node::<D>(self.node));
    }

    pub fn teleport(self) {
        self.follow(true);
        lock().member::<D>(self.node).teleport();
        self.place().inspect(|&(_, body)| tell::<D>(News::Teleports { body }));
    }

    pub fn playback_transform(self) -> D::EngineTransform {
        let motion = lock().member::<D>(self.node).motion();
        let own = || self.body().map_or(D::Affine::IDENTITY, |body| D::local(&body));
        Twin::from_core(motion.map_or_else(own, |(transform, _)| transform))
    }

    pub fn playback_velocity(self) -> D::EngineVector {
        let motion = lock().member::<D>(self.node).motion();
        Twin::from_core(motion.map_or(D::Vector::ZERO, |(_, velocity)| velocity))
    }

    pub fn playback_time(self) -> f64 {
        lock_now().member::<D>(self.node).playback_time().unwrap_or(0.0)
    }

    /// `member` names the method for messages.
    pub fn sample(self, member: &str, time: f64, is_global: bool) -> D::EngineTransform {
        let sample = || lock().member::<D>(self.node).sample(time, is_global, on_main_thread());
        let transform = time.is_finite().then(sample).flatten().unwrap_or_else(|| {
            let parent = is_global.then(|| lock().member::<D>(self.node).parent_transform());
            parent.flatten().unwrap_or(D::Affine::IDENTITY) * self.playback_transform().to_core()
        });
        if !time.is_finite() {
            self.refuse(
                member,
                format!("the time is {time}. Pass one of the sender's, in seconds."),
            );
        }
        Twin::from_core(transform)
    }

    pub fn state(self, properties: &Properties) -> Option<Vec<u8>> {
        self.follow(false);
        if !lock().member::<D>(self.node).receives() {
            let (body, local) = self.body().map(|it| (key_of(it.instance_id()), D::local(&it)))?;
            let time = lock_now().member::<D>(self.node).record(body, local)?;
            properties.refresh::<D>(self.node);
            let values = properties.read(self.node, body);
            lock().member::<D>(self.node).record_values(time, values.iter());
        }
        lock().member::<D>(self.node).state()
    }

    pub fn set_state(self, properties: &Properties, bytes: &[u8]) {
        // No bytes is what a node with nothing to tell gives.
        if !bytes.is_empty() {
            properties.refresh::<D>(self.node);
            self.feed(|member| member.set_state(bytes));
        }
    }

    /// `member` names the method for messages.
    pub fn push(
        self,
        member: &'static str,
        time: f64,
        transform: D::EngineTransform,
        velocity: Option<Velocity<D>>,
        is_teleport: bool,
    ) {
        let push = Push { time, transform: transform.to_core(), velocity, is_teleport };
        self.feed(|it| it.push(member, push));
    }

    #[inline]
    fn feed(self, work: impl FnOnce(Member<D>) -> Option<Problem>) {
        let mut protocol = lock();
        let needs = protocol.member::<D>(self.node).needs();
        if needs.role && on_main_thread() {
            protocol.member::<D>(self.node).give_up();
            drop(protocol);
            self.follow(false);
            protocol = lock();
        }
        if needs.role || needs.time {
            protocol.update_time();
        }
        let problem = work(protocol.member(self.node));
        drop(protocol);
        problem.into_iter().for_each(|problem| warnings::tell((Some(self.node), problem)));
    }

    fn enter(self, properties: &Properties) {
        let node = || find_key::<Node>(self.node);
        if self.body().is_none() {
            return warnings::error_later(
                id_of(self.node),
                "parent",
                warnings::wrong_parent::<D>(),
            );
        }
        let api = node().as_ref().and_then(transport::open);
        if let Some((api, body)) = api.zip(node().as_ref().and_then(scene::body_of::<D>)) {
            let key = body.key;
            properties.refresh::<D>(self.node);
            properties.watch::<D>(self.node);
            lock_now().member::<D>(self.node).enter(body, api);
            overrides::restore_copy(id_of(key));
        }
    }

    /// Follows a change of role now. `with_body` also gives a body back that is no longer played.
    fn follow(self, with_body: bool) {
        if let Some((api, _)) = self.place() {
            transport::poll_own_id(api);
            lock_now().member::<D>(self.node).follow(with_body);
            settle_node::<D>(self.node);
        }
    }

    fn watch(self, properties: &Properties) {
        let node = self.node;
        let is_in_tree = lock().member::<D>(node).place().is_some();
        if is_in_tree && on_main_thread() {
            properties.watch::<D>(node);
        } else if is_in_tree {
            // Reading it there comes back here.
            defer(move || find_key::<Node>(node).iter().for_each(|it| drop(it.get("properties"))));
        }
    }

    /// The node's multiplayer API and its body. `None` outside the tree, and on other threads, whose
    /// changes the next tick picks up.
    fn place(self) -> Option<(Key, Key)> {
        on_main_thread().then(|| lock().member::<D>(self.node).place())?
    }

    fn body(self) -> Option<Gd<D::Node>> {
        find_key::<Node>(self.node)?.get_parent()?.try_cast().ok()
    }

    fn refuse(self, member: &str, problem_and_cure: impl std::fmt::Display) {
        if let Some(subject) = find_key(self.node).as_ref().map(report::describe) {
            report::error(subject, member, problem_and_cure);
        }
    }
}

/// A body is about to make a cut, warp or portal jump, or just has. `warp` is a warp's move.
pub fn announce_jump<D: Replicated>(body: Key, warp: Option<&D::Affine>) {
    let nodes: Vec<_> = lock().network.bodies.nodes_on(body).collect();
    for node in nodes {
        Api::<D>::of(id_of(node)).follow(true);
        let mut protocol = lock();
        match warp {
            Some(by) => protocol.member::<D>(node).warp(by),
            None => protocol.member::<D>(node).teleport(),
        }
    }
}

/// Everything at or under `root` is about to be moved by `by`, or just has been.
pub fn announce_shift<D: Replicated>(root: Key, by: &D::Affine) {
    lock().with::<D, _>(|nodes, network| nodes.shift(network, root, by));
}
