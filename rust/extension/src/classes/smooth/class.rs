//! The two classes' members and their reference documentation.
//!
//! A Godot class cannot be generic, so one macro declares both. The properties have no fields:
//! their values live in the node's world.

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use smooth_core::history::Mode;
use smooth_core::stages::{Channels, DampingMode, PixelGrid};
use smooth_core::world::Link;
use smooth_core::{Dim2, Dim3};

use super::notifications::Notice;
use super::rules::{
    Amount, Amounts, ChannelFlags, DampingChoice, Fraction, GridChoice, ModeChoice, Offset, Rule,
    Switch,
};
use super::{This, methods};
use crate::classes::receiver::Receiver;
use crate::runtime::world::lock;
use crate::sources::scene::key_of;

/// Adds the accessors that both classes have to those given.
macro_rules! smooth_class {
    ({ $($class:tt)* } $vector:ident { $($accessors:tt)* }) => {
        declare! { $($class)* accessors {
            enabled get_enabled set_enabled: bool, Switch, enabled;
            in_place get_in_place set_in_place: bool, Switch, in_place;
            live_moves get_live_moves set_live_moves: bool, Switch, live_moves;
            interpolated_channels get_interpolated_channels set_interpolated_channels: i64, ChannelFlags, interpolated;
            followed_channels get_followed_channels set_followed_channels: i64, ChannelFlags, followed;
            offset get_offset set_offset: $vector, Offset, offset;
            mode get_mode set_mode: i64, ModeChoice, mode;
            teleport_distance get_teleport_distance set_teleport_distance: f64, Amount, teleport_distance;
            find_jumps get_find_jumps set_find_jumps: bool, Switch, find_jumps;
            newest_step get_newest_step set_newest_step: bool, Switch, newest_step;
            manual get_manual set_manual: bool, Switch, manual;
            fraction get_fraction set_fraction: f64, Fraction, fraction;
            damping_mode get_damping_mode set_damping_mode: i64, DampingChoice, damping.mode;
            position_smooth_time get_position_smooth_time set_position_smooth_time: $vector, Amounts, damping.position_time;
            rotation_smooth_time get_rotation_smooth_time set_rotation_smooth_time: f64, Amount, damping.rotation_time;
            damping_ratio get_damping_ratio set_damping_ratio: f64, Amount, damping.ratio;
            max_speed get_max_speed set_max_speed: f64, Amount, damping.max_speed;
            max_distance get_max_distance set_max_distance: f64, Amount, damping.max_distance;
            dead_zone get_dead_zone set_dead_zone: $vector, Amounts, damping.dead_zone;
            $($accessors)*
        } }
    };
}

macro_rules! declare {
    (
        docs { $($docs:tt)* }
        class $class:ident($space:ident): $base:ident, $virtuals:ident, $notification:ident;
        values $transform:ident, $vector:ident;
        units $length:tt, $speed:tt;
        properties { $($properties:tt)* }
        constants { $($constants:tt)* }
        accessors { $($name:ident $get:ident $set:ident: $type:ident, $rule:ident, $($field:ident).+;)* }
    ) => {
        $($docs)*
        #[derive(GodotClass)]
        #[class(tool, base = $base)]
        pub struct $class {
            /// If `false`, the node sits on its target, with no blending and no damping.
            #[export]
            #[var(get, set)]
            enabled: PhantomVar<bool>,

            /// If `true`, the target and all beneath it are drawn smoothly where they stand in the
            /// tree. Nothing has to be beneath this node, and no script sees a changed transform. One
            /// such node under a scene's root smooths the whole scene.
            #[export]
            #[var(get, set)]
            in_place: PhantomVar<bool>,

            /// The node to follow. If `null`, it is the parent. While the target is freed or out of
            /// the tree, the picture stays where it is.
            #[export]
            #[var(get, set)]
            target: PhantomVar<Option<Gd<$base>>>,

            /// Added to the position along the global axes, as for an eye height.
            #[export(range = (-100.0, 100.0, 0.001, or_less, or_greater, hide_slider, suffix = $length))]
            #[var(get, set)]
            offset: PhantomVar<$vector>,

            $($properties)*

            /// How the path between ticks is drawn: one of the `MODE_*` constants.
            #[export_group(name = "Blending")]
            #[export(enum = (Interpolate, Extrapolate, Curved))]
            #[var(get, set)]
            mode: PhantomVar<i64>,

            /// If `true`, a move of the target that is made outside a tick shows in that frame, and
            /// only its moves in ticks are blended: for mouse look, or an item placed each frame. If
            /// `false`, such a move is blended with the next tick's.
            #[export]
            #[var(get, set)]
            live_moves: PhantomVar<bool>,

            /// If `true`, a rigid body is blended toward the physics server's state, which is a step
            /// newer than its node: a tick less lag, with no guess. What follows that body or stands on
            /// it is drawn with it. It has no effect while the physics runs on a thread of its own.
            #[export]
            #[var(get, set)]
            newest_step: PhantomVar<bool>,

            /// The `CHANNEL_*` flags that are smoothed. A channel that is off shows the target's
            /// value of this very frame, even if it changed in a tick.
            #[export(flags = (Translation = 1, Orientation = 2, Scale = 4))]
            #[var(get, set)]
            interpolated_channels: PhantomVar<i64>,

            /// The `CHANNEL_*` flags that are taken from the target. A channel that is off stays at
            /// identity in global space: turn orientation off for a camera over a rolling ball.
            #[export(flags = (Translation = 1, Orientation = 2, Scale = 4))]
            #[var(get, set)]
            followed_channels: PhantomVar<i64>,

            /// The node in whose space the motion is blended and damped, such as a turning platform.
            /// It can be changed at any time. If `null`, it is global space or, for a target beneath
            /// another Smooth node, that node's.
            #[export]
            #[var(get, set)]
            relative_to: PhantomVar<Option<Gd<$base>>>,

            /// A move longer than this within one tick is drawn as a cut. 0 turns this off.
            #[export(range = (0.0, 1000.0, 0.001, or_greater, hide_slider, suffix = $length))]
            #[var(get, set)]
            teleport_distance: PhantomVar<f64>,

            /// If `true`, a step of the target or a part is drawn as a cut, with no call, if it is too
            /// fast to follow by eye, far longer than the step before, and not the body's own doing.
            /// For a camera, a sudden turn counts too.
            #[export]
            #[var(get, set)]
            find_jumps: PhantomVar<bool>,

            /// How the node trails the blended pose: one of the `DAMPING_*` constants.
            #[export_group(name = "Damping")]
            #[export(enum = (None, Exponential, Spring))]
            #[var(get, set)]
            damping_mode: PhantomVar<i64>,

            /// How many seconds the position trails a steadily moving target, along each axis of the
            /// blending space. 0 is rigid.
            #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "s"))]
            #[var(get, set)]
            position_smooth_time: PhantomVar<$vector>,

            /// How many seconds the rotation trails a steadily turning target. 0 is rigid.
            #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "s"))]
            #[var(get, set)]
            rotation_smooth_time: PhantomVar<f64>,

            /// At 1 the spring settles as fast as it can without overshooting. Below 1 it bounces.
            /// The time it trails by is multiplied by this.
            #[export(range = (0.0, 2.0, 0.01, or_greater))]
            #[var(get, set)]
            damping_ratio: PhantomVar<f64>,

            /// The fastest that the damped position moves. 0 is no limit.
            #[export(range = (0.0, 1000.0, 0.001, or_greater, hide_slider, suffix = $speed))]
            #[var(get, set)]
            max_speed: PhantomVar<f64>,

            /// The furthest that the damped position falls behind. It overrules `max_speed`. 0 is no
            /// limit.
            #[export(range = (0.0, 1000.0, 0.001, or_greater, hide_slider, suffix = $length))]
            #[var(get, set)]
            max_distance: PhantomVar<f64>,

            /// Half the size of a box within which the target moves without the node following.
            #[export(range = (0.0, 1000.0, 0.001, or_greater, hide_slider, suffix = $length))]
            #[var(get, set)]
            dead_zone: PhantomVar<$vector>,

            /// If `true`, states come from `push_state()` and the blend factor from `fraction`, for a
            /// simulation with a fixed step of its own.
            #[export_group(name = "Own Fixed Step")]
            #[export]
            #[var(get, set)]
            manual: PhantomVar<bool>,

            /// With `manual` on: the time since the last step divided by the step's length. Set it
            /// every frame.
            #[export(range = (0.0, 1.0, 0.001))]
            #[var(get, set)]
            fraction: PhantomVar<f64>,

            id: InstanceId,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            /// The position.
            #[constant]
            const CHANNEL_TRANSLATION: i64 = Channels::TRANSLATION.bits();
            /// The rotation.
            #[constant]
            const CHANNEL_ORIENTATION: i64 = Channels::ORIENTATION.bits();
            /// Scale, shear and mirroring.
            #[constant]
            const CHANNEL_SCALE: i64 = Channels::SCALE.bits();
            /// A straight line between the last two ticks. The picture is one tick behind.
            #[constant]
            const MODE_INTERPOLATE: i64 = Mode::Interpolate as i64;
            /// Ahead of the last tick, by a tick at most. No lag, but a sudden stop overshoots.
            #[constant]
            const MODE_EXTRAPOLATE: i64 = Mode::Extrapolate as i64;
            /// A curve between the last two ticks, for arcs at low tick rates.
            #[constant]
            const MODE_CURVED: i64 = Mode::Curved as i64;
            /// The node is at the blended pose.
            #[constant]
            const DAMPING_NONE: i64 = DampingMode::None as i64;
            /// The node closes a fixed share of the gap each second. It answers at once.
            #[constant]
            const DAMPING_EXPONENTIAL: i64 = DampingMode::Exponential as i64;
            /// The node hangs on a spring. It starts and stops gently.
            #[constant]
            const DAMPING_SPRING: i64 = DampingMode::Spring as i64;
            $($constants)*

            /// Emitted once for each cut, warp or portal, on the frame when the picture makes it.
            /// `by` is the move from the old place to the new: use it to carry or clear a trail.
            #[signal]
            fn teleported(by: $transform);

            /// Cuts to the target, without a streak. Call it before or after you move the body. It
            /// reaches every Smooth node that follows the same body.
            #[func(gd_self)]
            fn snap_to_target(this: Gd<Self>) {
                Self::this(this).snap_to_target();
            }

            /// Cuts to `transform`, the target's new global transform. It does not move the body: do
            /// that yourself, before or after. If the target has not got there after two ticks, the
            /// picture cuts back to it.
            #[func(gd_self)]
            fn teleport_to(this: Gd<Self>, transform: $transform) {
                Self::this(this).teleport_to(transform);
            }

            /// Announces that you move the body to `by * global_transform`. The picture's history is
            /// carried along, so its motion goes on unbroken, as for a screen wrap.
            #[func(gd_self)]
            fn warp(this: Gd<Self>, by: $transform) {
                Self::this(this).warp(by);
            }

            /// Calls `warp()` for all that Smooth draws in this dimension under `root`, and for what
            /// follows a node there, as for an origin shift.
            #[func]
            fn warp_all(root: Option<Gd<Node>>, by: $transform) {
                methods::warp_all::<$space>(root, by);
            }

            /// Moves the body by `exit * entry.affine_inverse()` and turns its velocities. The picture
            /// finishes its way to the entry's plane (local z = 0 in 3D, local x = 0 in 2D), and then
            /// carries on from the exit. If both portals face outward, first turn `exit` by half a turn.
            #[func(gd_self)]
            fn teleport_through(this: Gd<Self>, entry: $transform, exit: $transform) {
                Self::this(this).teleport_through(entry, exit);
            }

            /// Cuts `node` and all beneath it, whether a Smooth node or the whole game draws it: what
            /// `reset_physics_interpolation()` is to the built-in interpolation. Call it before or
            /// after the move.
            #[func]
            fn snap_node(node: Option<Gd<Node>>) {
                methods::snap_node::<$space>(node);
            }

            /// In this tick, draws the body as if it had ridden on `node`, which is a target or is
            /// drawn by a Smooth node. A shot then leaves the muzzle that the player sees.
            #[func(gd_self)]
            fn start_from(this: Gd<Self>, node: Option<Gd<Node>>) {
                Self::this(this).start_from(node);
            }

            /// Announces that you move the body to `by * global_transform`, and that it should not
            /// show. The picture keeps the difference, and loses it as exp(-t / `smooth_time`). For
            /// stair steps and prediction errors. Corrections add up, and a cut drops them.
            #[func(gd_self)]
            fn correct(this: Gd<Self>, by: $transform, #[opt(default = 0.1)] smooth_time: f64) {
                Self::this(this).correct(by, smooth_time);
            }

            /// Returns the global transform that `node` is drawn with in this frame or, in a tick, was
            /// drawn with in the last. For a body whose visuals are beneath a Smooth node, that is
            /// where it is seen. For any other node that Smooth does not draw, it is its own.
            #[func]
            fn get_drawn_transform(node: Option<Gd<Node>>) -> $transform {
                methods::drawn_transform::<$space>(node)
            }

            /// With `manual` on: makes `transform`, in global space, the newest state. Call it after
            /// each step of your simulation.
            #[func(gd_self)]
            fn push_state(this: Gd<Self>, transform: $transform) {
                Self::this(this).push_state(transform);
            }

            /// Returns the velocity of the drawn position, per second and in global space.
            #[func(gd_self)]
            fn get_velocity(this: Gd<Self>) -> $vector {
                Self::this(this).velocity()
            }

            #[func]
            fn get_target(&self) -> Option<Gd<$base>> {
                This::<$space>::new(self.id).linked(Link::Target)
            }

            #[func(gd_self)]
            fn set_target(this: impl Receiver<Self>, value: Option<Gd<$base>>) {
                Self::this(this).link(Link::Target, value);
            }

            #[func]
            fn get_relative_to(&self) -> Option<Gd<$base>> {
                This::<$space>::new(self.id).linked(Link::Reference)
            }

            #[func(gd_self)]
            fn set_relative_to(this: impl Receiver<Self>, value: Option<Gd<$base>>) {
                Self::this(this).link(Link::Reference, value);
            }

            $(
                #[func]
                fn $get(&self) -> $type {
                    <$rule as Rule<$space>>::show(This::<$space>::new(self.id).settings().$($field).+)
                }

                #[func(gd_self)]
                fn $set(this: impl Receiver<Self>, value: $type) {
                    Self::this(this).set::<$rule>(stringify!($name), value, |all| &mut all.$($field).+);
                }
            )*
        }

        impl $class {
            fn this(this: impl Receiver<Self>) -> This<$space> {
                This::new(this.read(|this| this.id))
            }
        }

        #[godot_api]
        impl $virtuals for $class {
            fn init(base: Base<$base>) -> Self {
                let id = base.to_init_gd().instance_id();
                lock::<$space>().nodes().add(key_of(id));
                Self {
                    $($name: PhantomVar::default(),)*
                    target: PhantomVar::default(),
                    relative_to: PhantomVar::default(),
                    id,
                    base,
                }
            }

            fn on_notification(&mut self, what: $notification) {
                if let Some(notice) = Notice::of::<$space>(what.into()) {
                    let (this, _released) = (This::<$space>::new(self.id), self.base_mut());
                    this.notified(notice);
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                This::<$space>::new(self.id).validate_property(property);
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                This::<$space>::new(self.id).warnings()
            }
        }

        impl Drop for $class {
            fn drop(&mut self) {
                lock::<$space>().nodes().remove(key_of(self.id));
            }
        }
    };
}

smooth_class!({
    docs {
        /// Draws its children smoothly while the body above it moves in physics ticks.
        ///
        /// Put it between a body and its sprites or camera, and leave the colliders on the body. It
        /// needs no calls, except to announce a jump:
        ///
        /// ```gdscript
        /// extends CharacterBody2D
        ///
        /// func respawn(place: Transform2D) -> void:
        ///     global_transform = place
        ///     $Smooth2D.teleport_to(place)
        /// ```
        ///
        /// With `damping_mode` set and a Camera2D beneath it, it is a follow camera. For a finished
        /// game, the project setting `smooth/whole_game/enabled` needs no node at all.
    }
    class Smooth2D(Dim2): Node2D, INode2D, CanvasItemNotification;
    values Transform2D, Vector2;
    units "px", "px/s";
    properties {
        /// If `true`, the drawn position is rounded to whole pixels, once and in global space. In
        /// place, so is that of every part that moves.
        #[export]
        #[var(get, set)]
        pixel_snap: PhantomVar<bool>,

        /// The pixels that `pixel_snap` rounds to: one of the `PIXEL_GRID_*` constants.
        #[export(enum = (World, Screen))]
        #[var(get, set)]
        pixel_grid: PhantomVar<i64>,
    }
    constants {
        /// Whole units of the world, which are the pixels of the art.
        #[constant]
        const PIXEL_GRID_WORLD: i64 = PixelGrid::World as i64;
        /// The pixels of the window, through the camera's zoom and the project's stretch.
        #[constant]
        const PIXEL_GRID_SCREEN: i64 = PixelGrid::Screen as i64;
    }
} Vector2 {
    pixel_snap get_pixel_snap set_pixel_snap: bool, Switch, pixel_snap;
    pixel_grid get_pixel_grid set_pixel_grid: i64, GridChoice, pixel_grid;
});

smooth_class!({
    docs {
        /// Draws its children smoothly while the body above it moves in physics ticks.
        ///
        /// Put it between a body and its meshes or camera, and leave the colliders on the body. It
        /// needs no calls, except to announce a jump:
        ///
        /// ```gdscript
        /// extends CharacterBody3D
        ///
        /// func respawn(place: Transform3D) -> void:
        ///     global_transform = place
        ///     $Smooth3D.teleport_to(place)
        /// ```
        ///
        /// With `damping_mode` set and a Camera3D beneath it, it is a follow camera. In a running game
        /// the node may set its own `top_level`; leave that as it is. For a finished game, the project
        /// setting `smooth/whole_game/enabled` needs no node at all.
    }
    class Smooth3D(Dim3): Node3D, INode3D, Node3DNotification;
    values Transform3D, Vector3;
    units "m", "m/s";
    properties {}
    constants {}
} Vector3 {});
