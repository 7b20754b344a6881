//! Switches off what would fight playback for a body, and back on.

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::rigid_body_3d::FreezeMode;
use godot::prelude::*;
use smooth_core::net::Velocity;

use crate::engine::body::{self, Physics};
use crate::engine::{Dimension, Twin};

/// The properties that were changed, with their old values, in the order of the change.
pub struct Overrides(Vec<(&'static str, Variant)>);

impl Overrides {
    /// May run a script.
    pub fn take<D: Dimension>(body: &Gd<Node>) -> Self {
        // The body is written every frame, so the engine's own interpolation would only delay it.
        let mut wanted =
            vec![("physics_interpolation_mode", PhysicsInterpolationMode::OFF.to_variant())];
        if is_a::<D>(body, "RigidBody") {
            // A kinematic body would hand its velocity to whatever stands on it, for ever.
            wanted.push((
                "linear_velocity",
                D::EngineVector::from_core(Default::default()).to_variant(),
            ));
            wanted.push((
                "angular_velocity",
                D::EngineSpin::from_core(Default::default()).to_variant(),
            ));
            // The modes have the same numbers in 2D.
            wanted.push(("freeze_mode", FreezeMode::KINEMATIC.to_variant()));
            wanted.push(("freeze", true.to_variant()));
        } else if is_a::<D>(body, "AnimatableBody") {
            // It would take back each write until the next tick.
            wanted.push(("sync_to_physics", false.to_variant()));
        }
        let old =
            Self(wanted.iter().map(|&(property, _)| (property, body.get(property))).collect());
        set_all(body, wanted);
        old
    }

    /// Gives the body back, moving at a global `velocity` if it has one of its own. May run a script.
    pub fn release<D: Physics>(self, body: &Gd<Node>, velocity: Option<Velocity<D>>) {
        let mut values: Vec<_> = self.0.into_iter().rev().collect();
        if let Some(Velocity { linear, angular }) = velocity {
            let linear = D::EngineVector::from_core(linear).to_variant();
            if is_a::<D>(body, "RigidBody") {
                values.push(("linear_velocity", linear));
                values.push(("angular_velocity", D::EngineSpin::from_core(angular).to_variant()));
            } else if is_a::<D>(body, "CharacterBody") {
                values.push(("velocity", linear));
            }
        }
        set_all(body, values);
        if body.is_instance_valid()
            && let Ok(body) = body.clone().try_cast()
        {
            body::resume_from_node::<D>(&body);
        }
    }
}

fn is_a<D: Dimension>(body: &Gd<Node>, kind: &str) -> bool {
    body.is_instance_valid() && body.is_class(&format!("{kind}{}", D::SUFFIX))
}

fn set_all(body: &Gd<Node>, values: Vec<(&str, Variant)>) {
    for (property, value) in values {
        if body.is_instance_valid() {
            body.clone().set(property, &value);
        }
    }
}
