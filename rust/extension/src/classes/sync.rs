//! The `SmoothSync2D` and `SmoothSync3D` classes, from one text.
//!
//! Whatever can report an error or move the body runs with no borrow of the node.

use std::sync::Mutex;

use godot::classes::MultiplayerSynchronizer;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use smooth_core::net::Velocity;
use smooth_core::{Dim2, Dim3};

use super::clock::{self, SmoothClock};
use super::receiver::Receiver;
use crate::engine::{Twin, lock};
use crate::replication::api::{Api, Membership};
use crate::replication::properties::Properties;
use crate::replication::warnings;
use crate::runtime::heartbeat;
use crate::runtime::settle::hear_playback;
use crate::sources::scene::{find_key, key_of};

macro_rules! sync_class {
    ($(#$doc:tt)* $class:ident: $space:ident, $node:ident, $transform:ident, $vector:ident, $spin:ident, $length:literal) => {
        $(#$doc)*
        #[derive(GodotClass)]
        #[class(init, tool, base = Node)]
        pub struct $class {
            /// Sends and receives through Godot's multiplayer API. When off, the node sends nothing
            /// and plays whatever is pushed or assigned to `state`, whoever has authority.
            #[export]
            #[var(get = is_replicating, set)]
            replicate: PhantomVar<bool>,

            /// The snapshot as versioned bytes, for a transport of your own: read it on the sender
            /// and assign it on the receiver. Reading it on a receiver gives the newest snapshot,
            /// or no bytes if there is none.
            #[var(get, set, usage_flags = [NONE])]
            state: PhantomVar<PackedByteArray>,

            /// Properties that are played back on the same timeline as the pose, each as a path from
            /// the body: `Head:rotation` or `.:health`. Floats, vectors, colours and the like are
            /// blended. Anything else changes when playback reaches its tick, and is never lost.
            /// The list has to be the same on every peer.
            #[export]
            #[var(get, set)]
            properties: PhantomVar<Array<NodePath>>,

            /// The id of a peer that moves this body itself, ahead of the authority. There nothing
            /// is played back or frozen, and snapshots come as `snapshot_received`. 0 is none.
            #[export(range = (0.0, 1.0, 1.0, or_greater, hide_slider))]
            #[var(get, set)]
            predicted_by: PhantomVar<i64>,

            /// With `predicted_by`: the number of the input that is applied in this tick. Set it on
            /// the authority and on the predicting peer, counting up. That peer then moves the body
            /// by whatever it predicted wrongly, and hides the step. At -1 none of this happens.
            #[var(get, set, usage_flags = [NONE])]
            input_number: PhantomVar<i64>,

            /// Snapshots a second, rounded to whole physics ticks. A body at rest sends none.
            #[export_group(name = "Sending")]
            #[export(range = (1.0, 120.0, 0.1, or_greater, suffix = "Hz"))]
            #[var(get, set)]
            send_rate: PhantomVar<f64>,

            /// Adds the velocities to each snapshot. That costs bytes, and buys truer curves and
            /// spins of more than half a turn between snapshots.
            #[export]
            #[var(get = is_sending_velocity, set)]
            send_velocity: PhantomVar<bool>,

            /// The step that positions are rounded to on the wire, which halves the bytes. Rotation
            /// is then good to a quarter of a degree. 0 is exact, and so is a body at rest.
            #[export(range = (0.0, 1.0, 0.0001, or_greater, suffix = $length))]
            #[var(get, set)]
            precision: PhantomVar<f64>,

            /// On the authority, the node in whose space the pose is sent, such as the ship that
            /// the body stands on. Left empty, it is the parent. It may change at any time.
            #[export]
            #[var(get, set)]
            relative_to: PhantomVar<Option<Gd<$node>>>,

            /// The synchronizer that decides which peers get snapshots. Left empty, any of the
            /// sender's own on the body does, or else on the nearest ancestor that has one.
            #[export]
            #[var(get, set)]
            visibility_source: PhantomVar<Option<Gd<MultiplayerSynchronizer>>>,

            /// For how long the motion is continued when snapshots are late; braking takes the
            /// body a fifth further. A physics body slides along the floors and walls in its collision
            /// mask meanwhile. At 0 it waits at the newest snapshot.
            #[export_group(name = "Playback")]
            #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
            #[var(get, set)]
            max_extrapolation: PhantomVar<f64>,

            /// The clock that chooses the instant to show. Left empty, it reads inside the tree as
            /// the one that all nodes of this authority share. A clock serves one sender.
            #[export]
            #[var(get, set)]
            clock: PhantomVar<Option<Gd<SmoothClock>>>,

            #[init(val = Membership::new(base.to_init_gd().instance_id()))]
            membership: Membership<$space>,
            list: Properties,
            /// Keeps the object alive; the protocol holds only its clock.
            assigned_clock: Mutex<Option<Gd<SmoothClock>>>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $class {
            fn on_notification(&mut self, what: NodeNotification) {
                use NodeNotification as N;
                if matches!(what, N::ENTER_TREE | N::EXIT_TREE | N::PATH_RENAMED) {
                    let (api, list) = (self.api(), self.list.clone());
                    // Giving the body back notifies this node again.
                    let _unborrowed = self.base_mut();
                    if what == N::ENTER_TREE && !godot::init::is_editor_hint() {
                        heartbeat::start();
                    }
                    api.notify(what, &list);
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                // The shared clock must not be saved or duplicated as if it had been assigned.
                if property.property_name == "clock" && lock(&self.assigned_clock).is_none() {
                    property.usage = PropertyUsageFlags::EDITOR;
                }
                if property.property_name == "send_rate" && !self.api().settings().replicate {
                    property.usage = PropertyUsageFlags::STORAGE;
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                warnings::configuration_warnings::<$space>(&self.to_gd().upcast())
            }
        }

        #[godot_api]
        impl $class {
            /// On the peer named by `predicted_by`: the authority had the body at this local
            /// `transform` at its `time`. A snapshot that a newer one has overtaken is left out.
            #[signal]
            fn snapshot_received(time: f64, transform: $transform);

            /// On the predicting peer, at the start of a tick: the body has been moved `by` the error
            /// of a prediction, in global space. See `input_number`.
            #[signal]
            fn corrected(by: $transform);

            /// Adds a snapshot from a server that is not Godot. `time` is the sender's, in seconds
            /// from any origin, and `transform` is the body's local one. Order does not matter.
            #[func(gd_self)]
            fn push_snapshot(this: Gd<Self>, time: f64, transform: $transform) {
                Self::released(this).push("push_snapshot", time, transform, None, false);
            }

            /// Like `push_snapshot()`, with the velocities at that time in the parent's space.
            /// `angular` is in radians a second.
            #[func(gd_self)]
            fn push_snapshot_with_velocity(
                this: Gd<Self>,
                time: f64,
                transform: $transform,
                linear: $vector,
                angular: $spin,
            ) {
                let velocity = Velocity { linear: linear.to_core(), angular: angular.to_core() };
                let member = "push_snapshot_with_velocity";
                Self::released(this).push(member, time, transform, Some(velocity), false);
            }

            /// Like `push_snapshot()`, for a pose that is reached by a cut and not by motion.
            #[func(gd_self)]
            fn push_teleport(this: impl Receiver<Self>, time: f64, transform: $transform) {
                Self::released(this).push("push_teleport", time, transform, None, true);
            }

            /// On the authority, makes the body's jump a cut for every peer, this one included. Call it
            /// just before or after the move. A jump announced to a Smooth node needs no call.
            #[func(gd_self)]
            fn teleport(this: Gd<Self>) {
                Self::released(this).teleport();
                hear_playback();
            }

            /// The body's local transform at the clock's present time. Without snapshots, it is the
            /// body's own.
            #[func]
            fn get_playback_transform(&self) -> $transform {
                self.api().playback_transform()
            }

            /// The velocity of playback in the parent's space. Without snapshots, it is zero.
            #[func]
            fn get_playback_velocity(&self) -> $vector {
                self.api().playback_velocity()
            }

            /// The sender's time that this body shows. It is the clock's `playback_time`, unless the
            /// body needs a longer delay than the others and trails them.
            #[func]
            fn get_playback_time(&self) -> f64 {
                self.api().playback_time()
            }

            /// The body's local transform at a time of the sender's, up to a second back; an earlier
            /// time gives the oldest. On the authority, it is what the other peers drew for that time.
            #[func(gd_self)]
            fn sample(this: Gd<Self>, time: f64) -> $transform {
                Self::released(this).sample("sample", time, false)
            }

            /// Like `sample()`, but global. Whatever the body rode on is taken back to that time too,
            /// if the same authority sends it.
            #[func(gd_self)]
            fn sample_global(this: Gd<Self>, time: f64) -> $transform {
                Self::released(this).sample("sample_global", time, true)
            }

            #[func]
            fn get_properties(&self) -> Array<NodePath> {
                self.api().properties(&self.list)
            }

            #[func]
            fn set_properties(&self, properties: Array<NodePath>) {
                self.api().set_properties(&self.list, properties);
            }

            #[func]
            fn get_predicted_by(&self) -> i64 {
                self.api().settings().predicted_by.into()
            }

            #[func(gd_self)]
            fn set_predicted_by(this: impl Receiver<Self>, peer: i64) {
                Self::released(this).set_predicted_by(peer);
                hear_playback();
            }

            #[func]
            fn get_input_number(&self) -> i64 {
                self.api().input_number()
            }

            #[func(gd_self)]
            fn set_input_number(this: impl Receiver<Self>, number: i64) {
                Self::released(this).set_input_number(number);
            }

            #[func]
            fn get_precision(&self) -> f64 {
                self.api().settings().precision
            }

            #[func(gd_self)]
            fn set_precision(this: impl Receiver<Self>, step: f64) {
                Self::released(this).set_precision(step);
            }

            #[func]
            fn get_relative_to(&self) -> Option<Gd<$node>> {
                self.api().settings().relative_to.and_then(find_key)
            }

            #[func(gd_self)]
            fn set_relative_to(this: impl Receiver<Self>, node: Option<Gd<$node>>) {
                Self::released(this).set_relative_to(node.map(Gd::upcast));
            }

            #[func]
            fn get_visibility_source(&self) -> Option<Gd<MultiplayerSynchronizer>> {
                self.api().settings().visibility_source.and_then(find_key)
            }

            #[func]
            fn set_visibility_source(&self, source: Option<Gd<MultiplayerSynchronizer>>) {
                let source = source.map(|source| key_of(source.instance_id()));
                self.api().configure(|settings| settings.visibility_source = source);
            }

            #[func]
            fn is_replicating(&self) -> bool {
                self.api().settings().replicate
            }

            #[func(gd_self)]
            fn set_replicate(this: impl Receiver<Self>, replicate: bool) {
                Self::released(this).set_replicate(replicate);
            }

            #[func]
            fn get_state(&self) -> PackedByteArray {
                self.api().state(&self.list).unwrap_or_default().into()
            }

            #[func(gd_self)]
            fn set_state(this: impl Receiver<Self>, state: PackedByteArray) {
                let list = this.read(|this| this.list.clone());
                Self::released(this).set_state(&list, state.as_slice());
            }

            #[func]
            fn get_send_rate(&self) -> f64 {
                self.api().settings().send_rate
            }

            #[func(gd_self)]
            fn set_send_rate(this: impl Receiver<Self>, rate: f64) {
                Self::released(this).set_send_rate(rate);
            }

            #[func]
            fn is_sending_velocity(&self) -> bool {
                self.api().settings().send_velocity
            }

            #[func]
            fn set_send_velocity(&self, send: bool) {
                self.api().configure(|settings| settings.send_velocity = send);
            }

            #[func]
            fn get_max_extrapolation(&self) -> f64 {
                self.api().settings().max_extrapolation
            }

            #[func(gd_self)]
            fn set_max_extrapolation(this: impl Receiver<Self>, seconds: f64) {
                Self::released(this).set_max_extrapolation(seconds);
            }

            #[func]
            fn get_clock(&self) -> Option<Gd<SmoothClock>> {
                self.api().clock().and_then(clock::find)
            }

            #[func(gd_self)]
            fn set_clock(this: impl Receiver<Self>, clock: Option<Gd<SmoothClock>>) {
                let held = clock.as_ref().map(|clock| clock.bind().put_to_use());
                let _replaced = this.read(|this| std::mem::replace(&mut *lock(&this.assigned_clock), clock));
                Self::released(this).set_clock(held);
            }

            /// The node, with no borrow of it left.
            fn released(this: impl Receiver<Self>) -> Api<$space> {
                Api::of(this.id())
            }

            fn api(&self) -> Api<$space> {
                self.membership.api()
            }
        }
    };
}

sync_class! {
    /// Sends its parent's transform from the authority, and plays it back smoothly everywhere else.
    ///
    /// Add it under the body, in the same scene on every peer; nothing else needs setting up. During
    /// playback a rigid body is frozen as kinematic, and scripts still run. Per-peer visibility
    /// follows the sender's `MultiplayerSynchronizer`s on the body or above it.
    ///
    /// ```gdscript
    /// extends CharacterBody2D
    ///
    /// @onready var sync: SmoothSync2D = $SmoothSync2D
    ///
    /// func respawn(at: Vector2) -> void:
    ///     position = at
    ///     sync.teleport()
    /// ```
    SmoothSync2D: Dim2, Node2D, Transform2D, Vector2, f32, "px"
}

sync_class! {
    /// Sends its parent's transform from the authority, and plays it back smoothly everywhere else.
    ///
    /// Add it under the body, in the same scene on every peer; nothing else needs setting up. During
    /// playback a rigid body is frozen as kinematic, and scripts still run. Per-peer visibility
    /// follows the sender's `MultiplayerSynchronizer`s on the body or above it.
    ///
    /// ```gdscript
    /// extends CharacterBody3D
    ///
    /// @onready var sync: SmoothSync3D = $SmoothSync3D
    ///
    /// func respawn(at: Vector3) -> void:
    ///     position = at
    ///     sync.teleport()
    /// ```
    SmoothSync3D: Dim3, Node3D, Transform3D, Vector3, Vector3, "m"
}
