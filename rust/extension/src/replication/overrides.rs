//! Switches off what would fight playback for a body, and back on.
//!
//! A copy of the body must not keep these changes. So the body carries the authored values as
//! metadata meanwhile, and a copy, which gets that too, is put right from it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use godot::classes::IResource;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::rigid_body_3d::FreezeMode;
use godot::prelude::*;
use smooth_core::net::Velocity;

use crate::engine::body::{self, Physics};
use crate::engine::{Dimension, Twin, find, walk};

const AUTHORED: &str = "_smooth_authored";

thread_local! {
    /// The authored values of each body that is being played back.
    static HELD: RefCell<HashMap<InstanceId, VarDictionary>> = RefCell::default();
}

/// A body's own values of the properties that playback has changed.
#[derive(GodotClass)]
#[class(init, internal, tool, base = Resource)]
struct SmoothAuthored {
    #[var(usage_flags = [STORAGE])]
    values: VarDictionary,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for SmoothAuthored {
    /// A scene that was packed during playback has just been instantiated.
    fn setup_local_to_scene(&mut self) {
        let (root, values) = (self.base().get_local_scene(), self.values.clone());
        let this = self.to_gd().to_variant();
        let _released = self.base_mut();
        let mut owners = Vec::new();
        root.into_iter().for_each(|root| {
            walk(root, |node| {
                if node.has_meta(AUTHORED) && node.get_meta(AUTHORED) == this {
                    owners.push(node.instance_id());
                }
                true
            });
        });
        owners.into_iter().for_each(|body| restore(body, &values));
    }
}

/// May run a script.
pub fn hold<D: Dimension>(body: InstanceId) {
    // The body is written every frame, so the engine's own interpolation would only delay it.
    let mut wanted =
        vec![("physics_interpolation_mode", PhysicsInterpolationMode::OFF.to_variant())];
    if find::<D::RigidBody>(body).is_some() {
        // A kinematic body would hand its velocity to whatever stands on it, for ever.
        wanted.extend(velocities::<D>(Velocity::ZERO));
        // The modes have the same numbers in 2D.
        wanted.push(("freeze_mode", FreezeMode::KINEMATIC.to_variant()));
        wanted.push(("freeze", true.to_variant()));
    } else if find::<D::AnimatableBody>(body).is_some() {
        // It would take back each write until the next tick.
        wanted.push(("sync_to_physics", false.to_variant()));
    }
    let mut authored = VarDictionary::new();
    if let Some(mut node) = find::<Node>(body) {
        // They are put back in the reverse order of the changes.
        wanted.iter().rev().for_each(|&(property, _)| authored.set(property, &node.get(property)));
        node.set_meta(AUTHORED, &note_of(&authored).to_variant());
    }
    HELD.with_borrow_mut(|held| held.insert(body, authored));
    // A script may have the body given back at any of these.
    let wanted = wanted.iter().take_while(|_| is_held(body));
    wanted.for_each(|(property, value)| set(body, property, value));
}

/// Gives the body back, moving at a global `velocity` if it has one of its own. May run a script.
pub fn release<D: Physics>(body: InstanceId, velocity: Option<Velocity<D>>) {
    let Some(authored) = HELD.with_borrow_mut(|held| held.remove(&body)) else { return };
    restore(body, &authored);
    if let Some(velocity) = velocity {
        let [linear, angular] = velocities::<D>(velocity);
        if find::<D::RigidBody>(body).is_some() {
            [linear, angular].iter().for_each(|(property, value)| set(body, property, value));
        } else if find::<D::CharacterBody>(body).is_some() {
            set(body, "velocity", &linear.1);
        }
    }
    find(body).inspect(body::resume_from_node::<D>);
}

pub fn clear() {
    drop(HELD.take());
}

/// Puts right a body that is a copy of one that was being played back. May run a script.
pub fn restore_copy(body: InstanceId) {
    if let Some(node) = find::<Node>(body).filter(|node| node.has_meta(AUTHORED))
        && !is_held(body)
        && let Ok(note) = node.get_meta(AUTHORED).try_to::<Gd<SmoothAuthored>>()
    {
        let values = note.bind().values.clone();
        restore(body, &values);
    }
}

/// The bodies of a crowd are alike, so they share a note.
fn note_of(authored: &VarDictionary) -> Gd<SmoothAuthored> {
    thread_local!(static LAST: Cell<Option<InstanceId>> = const { Cell::new(None) });
    let last = LAST.get().and_then(|id| Gd::<SmoothAuthored>::try_from_instance_id(id).ok());
    last.filter(|last| last.bind().values == *authored).unwrap_or_else(|| {
        let mut note = SmoothAuthored::new_gd();
        note.bind_mut().values = authored.clone();
        note.set_local_to_scene(true);
        LAST.set(Some(note.instance_id()));
        note
    })
}

fn is_held(body: InstanceId) -> bool {
    HELD.with_borrow(|held| held.contains_key(&body))
}

fn restore(body: InstanceId, authored: &VarDictionary) {
    find::<Node>(body).into_iter().for_each(|mut node| node.remove_meta(AUTHORED));
    authored.iter_shared().for_each(|(property, value)| set(body, &property.to_string(), &value));
}

fn velocities<D: Dimension>(velocity: Velocity<D>) -> [(&'static str, Variant); 2] {
    [
        ("linear_velocity", D::EngineVector::from_core(velocity.linear).to_variant()),
        ("angular_velocity", D::EngineSpin::from_core(velocity.angular).to_variant()),
    ]
}

fn set(body: InstanceId, property: &str, value: &Variant) {
    find::<Node>(body).into_iter().for_each(|mut node| node.set(property, value));
}
