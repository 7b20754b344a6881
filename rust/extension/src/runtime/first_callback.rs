//! A call at the very start of each tick, ahead of `_integrate_forces` and area signals.
//!
//! The engine has no signal there. But a physics server calls its bodies back space by space, in
//! the order in which the spaces became active. So we keep one body awake in a space of our own,
//! and put that space first. It touches nothing in the game's spaces.

use std::cell::Cell;

use godot::classes::{
    PhysicsServer2D, PhysicsServer3D, Viewport, physics_server_2d, physics_server_3d,
};
use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

use crate::engine::{Dimension, defer, scene_tree, walk};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Caller {
    #[default]
    Absent,
    Ordered,
    Present {
        space: Rid,
        body: Rid,
        has_called: bool,
    },
}

/// One dimension's physics server.
pub trait PhysicsSpace: Dimension {
    fn with_caller<T>(work: impl FnOnce(&Cell<Caller>) -> T) -> T;
    /// Makes the space and its body.
    fn make(callback: &Callable) -> (Rid, Rid);
    fn set_space(body: Rid, space: Rid);
    fn free(rid: Rid);
}

macro_rules! impl_physics_space {
    ($space:ty, $server:ty, $module:ident, $find_world:ident) => {
        impl PhysicsSpace for $space {
            fn with_caller<T>(work: impl FnOnce(&Cell<Caller>) -> T) -> T {
                thread_local!(static CALLER: Cell<Caller> = Cell::default());
                CALLER.with(work)
            }

            fn make(callback: &Callable) -> (Rid, Rid) {
                use $module::{BodyParameter, BodyState};
                let mut server = <$server>::singleton();
                let mut theirs: Vec<Rid> = Vec::new();
                for world in viewports().iter().filter_map(|viewport| viewport.$find_world()) {
                    let space = world.get_space();
                    if !theirs.contains(&space) && server.space_is_active(space) {
                        theirs.push(space);
                    }
                }
                let (space, body) = (server.space_create(), server.body_create());
                theirs.iter().for_each(|space| server.space_set_active(*space, false));
                server.space_set_active(space, true);
                theirs.iter().for_each(|space| server.space_set_active(*space, true));

                server.body_set_param(body, BodyParameter::GRAVITY_SCALE, &0.0.to_variant());
                server.body_set_state(body, BodyState::CAN_SLEEP, &false.to_variant());
                server.body_set_space(body, space);
                server.body_set_state_sync_callback(body, callback);
                (space, body)
            }

            fn set_space(body: Rid, space: Rid) {
                <$server>::singleton().body_set_space(body, space);
            }

            fn free(rid: Rid) {
                <$server>::singleton().free_rid(rid);
            }
        }
    };
}

impl_physics_space!(Dim2, PhysicsServer2D, physics_server_2d, find_world_2d);
impl_physics_space!(Dim3, PhysicsServer3D, physics_server_3d, find_world_3d);

/// Has `callback` run first in every tick in which this dimension's physics runs.
pub fn install<D: PhysicsSpace>(callback: fn()) {
    if D::with_caller(Cell::get) != Caller::Absent {
        return;
    }
    D::with_caller(|caller| caller.set(Caller::Ordered));
    // The server may be going through its spaces right now.
    defer(move || {
        if D::with_caller(Cell::get) == Caller::Ordered {
            let (space, body) = D::make(&Callable::from_fn("smooth_first_callback", move |_| {
                note_call::<D>(true);
                callback();
            }));
            D::with_caller(|caller| caller.set(Caller::Present { space, body, has_called: false }));
        }
    });
}

/// Call it at the end of each tick in which the game is not paused.
///
/// A game that resumes in the middle of a tick is stepped before the call from its last step was
/// made, for which Godot Physics reports an error. Leaving the space withdraws that call.
pub fn before_step<D: PhysicsSpace>() {
    if let Caller::Present { space, body, has_called: false } = note_call::<D>(false) {
        D::set_space(body, Rid::Invalid);
        D::set_space(body, space);
    }
}

/// Call it while the physics servers still run.
pub fn remove<D: PhysicsSpace>() {
    if let Caller::Present { space, body, .. } = D::with_caller(Cell::take) {
        [body, space].into_iter().for_each(D::free);
    }
}

/// Returns the state before.
fn note_call<D: PhysicsSpace>(has_called: bool) -> Caller {
    D::with_caller(|caller| match caller.get() {
        Caller::Present { space, body, .. } => {
            caller.replace(Caller::Present { space, body, has_called })
        }
        other => other,
    })
}

fn viewports() -> Vec<Gd<Viewport>> {
    let mut found = Vec::new();
    if let Some(root) = scene_tree().and_then(|tree| tree.get_root()) {
        walk(root.upcast(), |node| {
            found.extend(node.clone().try_cast().ok());
            true
        });
    }
    found
}
