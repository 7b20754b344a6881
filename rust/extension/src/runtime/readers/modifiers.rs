//! Look-at, IK and spring bones find their skeleton and their targets where those are drawn.
//!
//! They ask for `get_global_transform_interpolated()`, which is the node's own unless the engine
//! interpolates. So the update that a skeleton has deferred is made a moment sooner, on a detour.

use std::collections::BTreeMap;

use godot::classes::object::ConnectFlags;
use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use smooth_core::Dim3;
use smooth_core::world::Frame;

use crate::engine::{self, Twin, find_in_tree};
use crate::runtime::roster::Roster;
use crate::runtime::world::{displaced_picture, lock};
use crate::sinks::{bones, detour};

thread_local! {
    /// Those that a Smooth node draws, each with its properties that name a node, once known.
    static MODIFIERS: Roster<Option<Vec<StringName>>> = Roster::default();
}

pub fn note(id: InstanceId) {
    MODIFIERS.with(|all| all.add(id));
}

pub fn forget(id: InstanceId) {
    MODIFIERS.with(|all| all.remove(id));
}

/// May run a user's script.
pub fn run(frame: &Frame) {
    let modifiers = MODIFIERS.with(Roster::ids);
    if modifiers.is_empty() || frame.engine_interpolates || lock::<Dim3>().is_asleep() {
        return;
    }
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for modifier in modifiers.into_iter().filter_map(find_in_tree::<SkeletonModifier3D>) {
        let runs = |it: &Gd<Skeleton3D>| modifier.is_active() && it.is_processing_internal();
        if let Some(skeleton) = modifier.get_skeleton().filter(runs) {
            targets.entry(skeleton.instance_id()).or_default().extend(targets_of(&modifier));
        }
    }
    for (id, targets) in targets {
        let nodes: Vec<_> = targets.into_iter().chain([id]).collect();
        let pictures: Vec<_> = nodes.iter().map(|it| displaced_picture::<Dim3>(*it)).collect();
        if let Some(skeleton) = find_in_tree(id).filter(|_| pictures.iter().any(Option::is_some)) {
            // One that is drawn where it is must not be taken along by another.
            let own = |id| Some(find_in_tree::<Node3D>(id)?.get_global_transform().to_core());
            let place = |(id, picture): (_, Option<_>)| Some((id, picture.or_else(|| own(id))?));
            let places = nodes.into_iter().zip(pictures).filter_map(place);
            let _detours = detour::all_to::<Dim3>(places.collect());
            bones::flush(&skeleton);
        }
    }
}

fn targets_of(modifier: &Gd<SkeletonModifier3D>) -> Vec<InstanceId> {
    let id = modifier.instance_id();
    let known = MODIFIERS.with(|all| all.with(id, |names| names.clone())).flatten();
    let target = |name: &StringName| {
        let path = modifier.get(name).try_to::<NodePath>().ok()?;
        Some(modifier.get_node_or_null(&path)?.instance_id())
    };
    known.unwrap_or_else(|| find_paths(modifier)).iter().filter_map(target).collect()
}

/// Finds the properties that are paths, and keeps them until the modifier has others.
fn find_paths(modifier: &Gd<SkeletonModifier3D>) -> Vec<StringName> {
    let name_if_path = |property: VarDictionary| {
        let is_path = property
            .get("type")?
            .try_to()
            .is_ok_and(|it: VariantType| it == VariantType::NODE_PATH);
        is_path.then(|| StringName::from(&property.at("name").stringify()))
    };
    let names: Vec<_> =
        modifier.get_property_list().iter_shared().filter_map(name_if_path).collect();
    let id = modifier.instance_id();
    MODIFIERS.with(|all| all.replace(id, Some(names.clone())));
    let outdate = move |_: &[&Variant]| _ = MODIFIERS.with(|all| all.replace(id, None));
    Signal::from_object_signal(modifier, "property_list_changed").connect_flags(
        &engine::callable("smooth_modifier", outdate),
        ConnectFlags::ONE_SHOT | ConnectFlags::DEFERRED,
    );
    names
}
