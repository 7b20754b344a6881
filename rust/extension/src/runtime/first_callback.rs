//! A call at the very start of a tick, ahead of `_integrate_forces` and area signals.
//!
//! The engine has no signal there. But a physics server makes its callbacks space by space, in the
//! order in which the spaces became active. So we put a space of our own first, and have one area
//! in it enter or leave another with each step.
//!
//! A body would be simpler, but would count as an active object. The areas count as one collision
//! pair while they touch, and take time to step, so they leave the space while nothing needs the
//! call. The space is made when the call is first needed in a game that has callbacks or early
//! scripts to precede.

use std::cell::Cell;
use std::collections::HashMap;

use godot::classes::{CollisionObject2D, CollisionObject3D, PhysicsServer2D, PhysicsServer3D};
use godot::prelude::*;
use smooth_core::{Affine, Dim2, Dim3, Matrix, Vector};

use crate::engine::raw::node::{self, Class, classify};
use crate::engine::{Dimension, Twin, build, find_in_tree, scene_tree, walk_ids};
use crate::sources::early_scripts;

#[derive(Clone, Copy, Default)]
pub enum Caller {
    /// The game has had no node that the server calls back.
    #[default]
    Needless,
    Absent,
    Present {
        parts: Parts,
        areas: Areas,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Areas {
    Outside,
    Touching,
    Apart,
}

#[derive(Clone, Copy)]
pub struct Parts {
    space: Rid,
    shape: Rid,
    watcher: Rid,
    visitor: Rid,
}

/// One dimension's physics server.
pub trait PhysicsSpace: Dimension {
    fn with_caller<T>(work: impl FnOnce(&Cell<Caller>) -> T) -> T;
    /// A collision object's space. Asking any other node's world would create one.
    fn space_of(object: InstanceId) -> Option<Rid>;
    fn is_active(space: Rid) -> bool;
    fn set_active(space: Rid, is_active: bool);
    /// The space is not active yet, and the areas are not in it.
    fn make(callback: &Callable) -> Parts;
    fn set_space(area: Rid, space: Rid);
    fn place(area: Rid, transform: Self::Affine);
    fn free(rid: Rid);
}

macro_rules! impl_physics_space {
    ($space:ty, $server:ty, $object:ident, $world:ident, $shape:ident) => {
        impl PhysicsSpace for $space {
            fn with_caller<T>(work: impl FnOnce(&Cell<Caller>) -> T) -> T {
                thread_local!(static CALLER: Cell<Caller> = const { Cell::new(Caller::Needless) });
                CALLER.with(work)
            }

            fn space_of(object: InstanceId) -> Option<Rid> {
                Some(find_in_tree::<$object>(object)?.$world()?.get_space())
            }

            fn is_active(space: Rid) -> bool {
                <$server>::singleton().space_is_active(space)
            }

            fn set_active(space: Rid, is_active: bool) {
                <$server>::singleton().space_set_active(space, is_active);
            }

            fn make(callback: &Callable) -> Parts {
                let mut server = <$server>::singleton();
                let (space, shape) = (server.space_create(), server.$shape());
                server.shape_set_data(shape, &1.0.to_variant());
                let [watcher, visitor] = [(); 2].map(|()| {
                    let area = server.area_create();
                    server.area_add_shape(area, shape);
                    area
                });
                server.area_set_area_monitor_callback(watcher, callback);
                server.area_set_monitorable(visitor, true);
                Parts { space, shape, watcher, visitor }
            }

            fn set_space(area: Rid, space: Rid) {
                <$server>::singleton().area_set_space(area, space);
            }

            fn place(area: Rid, transform: Self::Affine) {
                <$server>::singleton().area_set_transform(area, Twin::from_core(transform));
            }

            fn free(rid: Rid) {
                <$server>::singleton().free_rid(rid);
            }
        }
    };
}

impl_physics_space!(Dim2, PhysicsServer2D, CollisionObject2D, get_world_2d, circle_shape_create);
impl_physics_space!(Dim3, PhysicsServer3D, CollisionObject3D, get_world_3d, sphere_shape_create);

/// The nodes that a server calls back, each with whether it is a 3D one. An animatable body and a
/// physical bone are moved by their calls.
static CALLED: [(Class, bool); 7] = [
    (Class::new("Area2D"), false),
    (Class::new("RigidBody2D"), false),
    (Class::new("AnimatableBody2D"), false),
    (Class::new("Area3D"), true),
    (Class::new("RigidBody3D"), true),
    (Class::new("AnimatableBody3D"), true),
    (Class::new("PhysicalBone3D"), true),
];

static COLLISION_OBJECTS: [(Class, bool); 2] =
    [(Class::new("CollisionObject2D"), false), (Class::new("CollisionObject3D"), true)];

thread_local! {
    static HAS_CALLBACKS: Cell<bool> = const { Cell::new(false) };
}

/// Whether the game has had a node that a server calls back.
pub fn precedes_callbacks() -> bool {
    HAS_CALLBACKS.get()
}

/// Any node has entered the tree.
pub fn note(id: InstanceId) {
    let need = |caller: &Cell<Caller>| {
        if let Caller::Needless = caller.get() {
            caller.set(Caller::Absent);
        }
    };
    // Few nodes are collision objects, which is the quicker question.
    let called = classify(id, &COLLISION_OBJECTS).and_then(|_| classify(id, &CALLED));
    called.inspect(|_| HAS_CALLBACKS.set(true));
    match called {
        Some(true) => Dim3::with_caller(need),
        Some(false) => Dim2::with_caller(need),
        None => {}
    }
}

/// Call it at the end of each tick in which the game is not paused. If it `is_needed`, `callback`
/// runs first in the next, unless the game is paused or resumed in between.
pub fn before_step<D: PhysicsSpace>(is_needed: bool, callback: fn()) {
    /// Well beyond the margin by which a broad phase keeps a pair.
    const APART: f32 = 1000.0;
    let (parts, old) = match D::with_caller(Cell::get) {
        Caller::Absent if is_needed => (install::<D>(callback), Areas::Outside),
        Caller::Needless if is_needed && early_scripts::exist() && build::has_physics::<D>() => {
            (install::<D>(callback), Areas::Outside)
        }
        Caller::Present { parts, areas } => (parts, areas),
        Caller::Absent | Caller::Needless => return,
    };
    let areas = match old {
        _ if !is_needed => Areas::Outside,
        Areas::Touching => Areas::Apart,
        Areas::Outside | Areas::Apart => Areas::Touching,
    };
    D::with_caller(|caller| caller.set(Caller::Present { parts, areas }));
    if (old == Areas::Outside) == is_needed {
        let space = if is_needed { parts.space } else { Rid::Invalid };
        [parts.watcher, parts.visitor].into_iter().for_each(|area| D::set_space(area, space));
    }
    // Godot Physics looks only at areas that have moved since they came into their space.
    if is_needed {
        let place = D::Vector::splat(if areas == Areas::Apart { APART } else { 0.0 });
        D::place(parts.visitor, D::Affine::new(D::Matrix::IDENTITY, place));
    }
}

fn install<D: PhysicsSpace>(callback: fn()) -> Parts {
    let theirs = active_spaces::<D>();
    let parts = D::make(&Callable::from_fn("smooth_first_callback", move |_| callback()));
    // The server fills a gap with its last space, so going from the back leaves the others be.
    theirs.iter().rev().for_each(|space| D::set_active(*space, false));
    [&parts.space].into_iter().chain(&theirs).for_each(|space| D::set_active(*space, true));
    parts
}

/// Those of the game's collision objects, in the order in which they were made.
fn active_spaces<D: PhysicsSpace>() -> Vec<Rid> {
    let mut by_viewport = HashMap::new();
    if let Some(root) = scene_tree().and_then(|tree| tree.get_root()) {
        walk_ids(root.instance_id(), |id, _, _| {
            if classify(id, &COLLISION_OBJECTS) == Some(D::IS_3D) && node::is_in_tree(id) {
                by_viewport.insert(node::viewport(id), id);
            }
            true
        });
    }
    let mut spaces: Vec<_> = by_viewport.into_values().filter_map(D::space_of).collect();
    // A RID's upper half counts up.
    spaces.sort_unstable_by_key(|space| space.to_u64());
    spaces.dedup();
    spaces.retain(|space| D::is_active(*space));
    spaces
}

/// Call it while the physics servers still run.
pub fn remove<D: PhysicsSpace>() {
    if let Caller::Present { parts, .. } = D::with_caller(Cell::take) {
        [parts.watcher, parts.visitor, parts.shape, parts.space].into_iter().for_each(D::free);
    }
}
