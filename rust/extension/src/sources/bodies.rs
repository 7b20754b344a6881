//! What a physics body or a wheel knows beyond its transform.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use godot::classes::{PhysicalBone3D, ProjectSettings, VehicleWheel3D};
use godot::prelude::*;
use smooth_core::history::{Arrival, Momentum};
use smooth_core::math::pose::orthonormalized;
use smooth_core::{Affine, Matrix, Vector, is_same, is_usable};

use crate::engine::body::Physics;
use crate::engine::raw::node::{self, Class};
use crate::engine::raw::server_transform;
use crate::engine::{Twin, find, find_in_tree, walk_ids};

/// The velocities of a rigid body, a character or a wheel, in global space and for one tick.
pub fn momentum<D: Physics>(id: InstanceId, tick_length: f32) -> Option<Momentum<D>> {
    let (linear, angular) = if let Some(body) = find::<D::RigidBody>(id) {
        D::velocities(&body).map(|(linear, angular)| (Some(linear), angular))?
    } else if let Some(body) = find::<D::CharacterBody>(id) {
        // A script may move a character in other ways, so none says nothing.
        let velocity = Some(D::character_velocity(&body)).filter(|it| *it != D::Vector::ZERO)?;
        (Some(velocity), D::Spin::ZERO)
    } else {
        let spin = wheel_spin(&find_in_tree(id)?)?.to_core();
        (None, D::Spin::from_fn(|axis| spin[axis]))
    };
    let momentum =
        Momentum::<D> { step: linear.map(|it| it * tick_length), turn: angular * tick_length };
    (momentum.step.is_none_or(Vector::is_finite) && momentum.turn.is_finite()).then_some(momentum)
}

/// The longest step that a body's velocity accounts for, or its being pushed out of what it
/// overlapped at `from`. Ask at a tick's end.
pub fn own_step<D: Physics>(id: InstanceId, from: &D::Affine, tick_length: f32) -> f32 {
    static SPRING_ARM: Class = Class::new("SpringArm3D");
    if node::parent(id).is_some_and(|parent| SPRING_ARM.has(parent)) {
        return f32::INFINITY;
    }
    let by_velocity = momentum::<D>(id, tick_length).and_then(|it| it.step).map(Vector::length);
    let by_solver = match find::<D::CharacterBody>(id) {
        Some(body) => Some(D::real_velocity(&body).length() * tick_length),
        None => find_in_tree::<D::RigidBody>(id)
            .filter(|body| D::velocities(body).is_some())
            .and_then(|_| D::overlap(&find(id)?, from)),
    };
    by_velocity.into_iter().chain(by_solver).fold(0.0, f32::max)
}

/// `None` while the engine's interpolation turns the wheel in frames.
fn wheel_spin(wheel: &Gd<VehicleWheel3D>) -> Option<Vector3> {
    if wheel.get_parent()?.is_physics_interpolated_and_enabled() {
        return None;
    }
    let axle = wheel.get_global_basis().col_a().try_normalized()?;
    Some(axle * (wheel.get_rpm() * TAU / 60.0))
}

/// When the moves show that were made to a body in this tick. Ask at the tick's end.
pub fn arrival<D: Physics>(id: InstanceId) -> Arrival<D> {
    let Some(body) = find_in_tree::<D::Node>(id) else { return Arrival::Now };
    let is_synced = find::<D::AnimatableBody>(id).is_some_and(|body| D::syncs_to_physics(&body));
    let is_stepped = find::<D::RigidBody>(id).is_some_and(|body| D::velocities(&body).is_some());
    let server =
        (is_synced || is_stepped).then(|| server_transform::<D>(node::body(id)?)).flatten();
    let Some(server) = server.filter(is_usable) else { return Arrival::Now };
    // The server keeps no scale.
    let [server, node] = [server, D::global(&body)].map(|place| orthonormalized::<D>(&place));
    match (is_same(&server, &node), is_synced) {
        // It takes each write back until the server has made the move.
        (true, true) => Arrival::Late,
        // Only a move of its parent gets an animatable body ahead of the server.
        (true, false) | (false, true) => Arrival::Now,
        (false, false) => {
            node.try_inverse().map_or(Arrival::Now, |back| Arrival::Ahead(server * back))
        }
    }
}

/// Whether the physics steps while frames are made, so that asking it would mean waiting for it.
pub fn run_on_own_thread<D: Physics>() -> bool {
    // The engine reads this once, as it starts.
    static ANSWERS: [OnceLock<bool>; 2] = [OnceLock::new(), OnceLock::new()];
    *ANSWERS[usize::from(D::IS_3D)].get_or_init(|| {
        let path = format!("physics/{}/run_on_separate_thread", D::SUFFIX.to_lowercase());
        ProjectSettings::singleton().get_setting_with_override(&path).booleanize()
    })
}

/// Whether it is a bone of a ragdoll that is being simulated.
pub fn is_limb(id: InstanceId) -> bool {
    static BONE: Class = Class::new("PhysicalBone3D");
    BONE.has(id) && find::<PhysicalBone3D>(id).is_some_and(|bone| bone.is_simulating_physics())
}

/// The body that a character stands on. It reports no collision with a floor that it only snaps to,
/// so that is looked for. Ask in a tick.
pub fn floor<D: Physics>(id: InstanceId) -> Option<InstanceId> {
    static CHARACTERS: [Class; 2] = [Class::new("CharacterBody2D"), Class::new("CharacterBody3D")];
    let character = CHARACTERS[usize::from(D::IS_3D)].has(id).then(|| find_in_tree(id))??;
    let down = D::way_to_floor(&character)?;
    D::sweep(&find(id)?, &D::global(&find(id)?), down, &Array::new())?.collider
}

/// The least volume that a body may be scaled to: zero unless it is or carries a collider. Jolt
/// takes a volume below 1e-5 for none.
pub fn least_volume<D: Physics>(body: &Gd<D::Node>) -> f32 {
    static COLLIDERS: [Class; 2] =
        [Class::new("CollisionObject2D"), Class::new("CollisionObject3D")];
    let mut collides = false;
    walk_ids(body.instance_id(), |node, _, _| {
        collides |= COLLIDERS[usize::from(D::IS_3D)].has(node);
        !collides
    });
    if collides { (D::local(body).basis().determinant().abs() / 2.0).min(2e-5) } else { 0.0 }
}
