//! Reading and moving physics bodies, in the node and in the server alike.

use godot::classes::physics_server_2d::BodyState as State2D;
use godot::classes::physics_server_3d::BodyState as State3D;
use godot::classes::{
    PhysicsServer2D, PhysicsServer3D, PhysicsTestMotionParameters2D, PhysicsTestMotionParameters3D,
    PhysicsTestMotionResult2D, PhysicsTestMotionResult3D, RigidBody2D, RigidBody3D,
};
use godot::prelude::*;
use smooth_core::math::pose::orthonormalized;
use smooth_core::{Affine, Dim2, Dim3, Matrix, Space};

use crate::engine::{Dimension, EngineNode, Twin};

/// A rigid body's transform, linear velocity and angular velocity.
type State<D> = (<D as Space>::Affine, <D as Space>::Vector, <D as Space>::Spin);

/// What a body would run into, after what travel.
pub struct Hit<D: Space> {
    pub travel: D::Vector,
    pub normal: D::Vector,
    pub rid: Rid,
    pub collider: Option<InstanceId>,
}

pub trait Physics: Dimension {
    /// The node's velocities, unless it is frozen.
    fn velocities(body: &Gd<Self::RigidBody>) -> Option<(Self::Vector, Self::Spin)>;
    fn character_velocity(body: &Gd<Self::CharacterBody>) -> Self::Vector;
    fn set_character_velocity(body: &mut Gd<Self::CharacterBody>, velocity: Self::Vector);
    /// What the last `move_and_slide()` has made of that.
    fn real_velocity(body: &Gd<Self::CharacterBody>) -> Self::Vector;
    /// A move that would meet the floor, if the character is on one.
    fn way_to_floor(body: &Gd<Self::CharacterBody>) -> Option<Self::Vector>;
    /// How far a body that is at `place` would have to go to be clear of all others. Runs no script.
    fn overlap(body: &Gd<Self::Body>, place: &Self::Affine) -> Option<f32>;
    /// Tries a move from `place`, through the bodies that are `left_out`. Runs no script.
    fn sweep(
        body: &Gd<Self::Body>,
        place: &Self::Affine,
        motion: Self::Vector,
        left_out: &Array<Rid>,
    ) -> Option<Hit<Self>>;
    fn syncs_to_physics(body: &Gd<Self::AnimatableBody>) -> bool;
    /// The physics server's state, which between ticks is a step ahead of the node's.
    fn server_state(body: &mut Gd<Self::RigidBody>) -> Option<State<Self>>;
    fn set_server_state(body: &mut Gd<Self::RigidBody>, state: State<Self>);
}

macro_rules! impl_physics {
    ($space:ty, $rigid:ty, $server:ty, $state:ty, $query:ty, $answer:ty) => {
        impl Physics for $space {
            fn velocities(body: &Gd<$rigid>) -> Option<(Self::Vector, Self::Spin)> {
                (!body.is_freeze_enabled()).then(|| {
                    (body.get_linear_velocity().to_core(), body.get_angular_velocity().to_core())
                })
            }

            fn character_velocity(body: &Gd<Self::CharacterBody>) -> Self::Vector {
                body.get_velocity().to_core()
            }

            fn set_character_velocity(body: &mut Gd<Self::CharacterBody>, velocity: Self::Vector) {
                body.set_velocity(Twin::from_core(velocity));
            }

            fn real_velocity(body: &Gd<Self::CharacterBody>) -> Self::Vector {
                body.get_real_velocity().to_core()
            }

            fn way_to_floor(body: &Gd<Self::CharacterBody>) -> Option<Self::Vector> {
                let reach = body.get_floor_snap_length() + 4.0 * body.get_safe_margin();
                body.is_on_floor().then(|| body.get_up_direction().to_core() * -reach)
            }

            fn overlap(body: &Gd<Self::Body>, place: &Self::Affine) -> Option<f32> {
                let (mut server, rid) = (<$server>::singleton(), body.get_rid());
                let (mut query, answer) = (<$query>::new_gd(), <$answer>::new_gd());
                query.set_from(Twin::from_core(orthonormalized::<Self>(place)));
                server.body_get_space(rid).is_valid().then(|| {
                    server.body_test_motion_ex(rid, &query).result(&answer).done();
                    answer.get_travel().length()
                })
            }

            fn sweep(
                body: &Gd<Self::Body>,
                place: &Self::Affine,
                motion: Self::Vector,
                left_out: &Array<Rid>,
            ) -> Option<Hit<Self>> {
                let (mut server, rid) = (<$server>::singleton(), body.get_rid());
                let (mut query, answer) = (<$query>::new_gd(), <$answer>::new_gd());
                query.set_from(Twin::from_core(orthonormalized::<Self>(place)));
                query.set_motion(Twin::from_core(motion));
                query.set_exclude_bodies(left_out);
                let hits = server.body_get_space(rid).is_valid()
                    && server.body_test_motion_ex(rid, &query).result(&answer).done();
                hits.then(|| Hit {
                    travel: answer.get_travel().to_core(),
                    normal: answer.get_collision_normal().to_core(),
                    rid: answer.get_collider_rid(),
                    collider: InstanceId::try_from_i64(answer.get_collider_id().cast_signed()),
                })
            }

            fn syncs_to_physics(body: &Gd<Self::AnimatableBody>) -> bool {
                body.is_sync_to_physics_enabled()
            }

            fn server_state(body: &mut Gd<$rigid>) -> Option<State<Self>> {
                // A move of the node reaches the server only with its notification.
                body.force_update_transform();
                let get = |state| <$server>::singleton().body_get_state(body.get_rid(), state);
                Some((
                    get(<$state>::TRANSFORM).try_to::<Self::EngineTransform>().ok()?.to_core(),
                    get(<$state>::LINEAR_VELOCITY).try_to::<Self::EngineVector>().ok()?.to_core(),
                    get(<$state>::ANGULAR_VELOCITY).try_to::<Self::EngineSpin>().ok()?.to_core(),
                ))
            }

            fn set_server_state(body: &mut Gd<$rigid>, (transform, linear, angular): State<Self>) {
                body.set_linear_velocity(Twin::from_core(linear));
                body.set_angular_velocity(Twin::from_core(angular));
                if !body.is_freeze_enabled() {
                    let (rid, id) = (body.get_rid(), body.instance_id());
                    body.force_update_transform();
                    if id.lookup_validity() {
                        let transform = Self::EngineTransform::from_core(transform).to_variant();
                        <$server>::singleton().body_set_state(rid, <$state>::TRANSFORM, &transform);
                        // With physics on its own thread the write waits in a queue, and the node
                        // would be set back from the old state. A read has it made now.
                        <$server>::singleton().body_get_state(rid, <$state>::TRANSFORM);
                    }
                }
            }
        }
    };
}

impl_physics!(
    Dim2,
    RigidBody2D,
    PhysicsServer2D,
    State2D,
    PhysicsTestMotionParameters2D,
    PhysicsTestMotionResult2D
);
impl_physics!(
    Dim3,
    RigidBody3D,
    PhysicsServer3D,
    State3D,
    PhysicsTestMotionParameters3D,
    PhysicsTestMotionResult3D
);

pub fn cast<D: Dimension, T: EngineNode>(node: &Gd<D::Node>) -> Option<Gd<T>> {
    node.clone().upcast::<Node>().try_cast().ok()
}

/// Whether this is a rigid body that no script has moved since the server's last step. May run a
/// user's script.
pub fn is_at_server<D: Physics>(body: &Gd<D::Node>) -> bool {
    let place = D::global(body);
    let state = cast::<D, D::RigidBody>(body).as_mut().and_then(D::server_state);
    state.is_some_and(|(transform, ..)| transform.separation(&place) < 1e-8)
}

/// Has a rigid body that was just unfrozen go on from where its node is. The server makes a
/// kinematic body's move in its next step, and forgets the move on unfreezing. May run a user's script.
pub fn resume_from_node<D: Physics>(body: &Gd<D::Node>) {
    if let Some(mut rigid) = cast::<D, D::RigidBody>(body)
        && body.upcast_ref::<Node>().is_inside_tree()
        && let Some((linear, angular)) = D::velocities(&rigid)
    {
        D::set_server_state(&mut rigid, (D::global(body), linear, angular));
    }
}

/// Moves the body by `by`, and turns its velocities with it. May run a user's script.
pub fn carry<D: Physics>(body: &mut Gd<D::Node>, by: &D::Affine) {
    let mut rigid = cast::<D, D::RigidBody>(body);
    let ahead = rigid.as_mut().and_then(D::server_state);
    if let Some(character) = cast::<D, D::CharacterBody>(body) {
        let mut character = character.upcast::<Node>();
        if let Ok(velocity) = character.get("velocity").try_to::<D::EngineVector>() {
            let turned = D::EngineVector::from_core(by.basis().apply(velocity.to_core()));
            character.set("velocity", &turned.to_variant());
        }
    }
    if body.is_instance_valid() {
        D::set_global(body, *by * D::global(body));
    }
    if let (Some(mut rigid), Some((transform, linear, angular))) = (rigid, ahead)
        && rigid.is_instance_valid()
    {
        let state = (*by * transform, by.basis().apply(linear), D::carry_spin(by.basis(), angular));
        D::set_server_state(&mut rigid, state);
    }
}
