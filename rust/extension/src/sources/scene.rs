//! The scene tree of one dimension, as the world in `smooth-core` reads it.
//!
//! For the main thread only.

use std::marker::PhantomData;

use godot::classes::node::ProcessMode;
use godot::classes::{CanvasLayer, Control, RemoteTransform2D, RemoteTransform3D};
use godot::classes::{StaticBody2D, StaticBody3D, VehicleWheel3D};
use godot::prelude::*;
use smooth_core::Vector;
use smooth_core::history::{Arrival, Momentum};
use smooth_core::world::{Access, Key, Kind, Scene};

use super::visual::Visual;
use super::{bodies, camera_2d, meshes};
use crate::engine::body::Physics;
use crate::engine::raw::{self, Handle};
use crate::engine::{EngineNode, Packed, find, find_in_tree, scene_tree};

pub fn key_of(id: InstanceId) -> Key {
    Key::new(id.to_i64().cast_unsigned()).expect("no object has the id zero")
}

/// The node with this key, if it is alive and of this class.
pub fn find_key<T: EngineNode>(key: Key) -> Option<Gd<T>> {
    find(id_of(key))
}

pub fn id_of(key: Key) -> InstanceId {
    InstanceId::from_i64(key.get().cast_signed())
}

#[derive(Default)]
pub struct Tree<D>(PhantomData<D>);

impl<D: Physics> Scene<D> for Tree<D> {
    type Node = Handle<D>;
    type Transform = D::Packed;
    type Visual = Visual;

    const RENDERER_NESTS: bool = !D::IS_3D;

    #[inline]
    fn pack(transform: &D::Affine) -> D::Packed {
        Packed::pack(transform)
    }

    #[inline]
    fn unpack(transform: &D::Packed) -> D::Affine {
        transform.unpack()
    }

    #[inline]
    fn key(node: &Handle<D>) -> Key {
        key_of(node.id())
    }

    fn node(&self, key: Key) -> Option<Handle<D>> {
        if self.is_in_tree(key) { Handle::new(id_of(key)) } else { None }
    }

    #[inline(always)]
    fn transform(&self, node: &Handle<D>, is_global: bool) -> Option<D::Packed> {
        node.transform(is_global)
    }

    #[cold]
    fn visual(&self, node: &Handle<D>) -> Visual {
        Visual::of(node.id())
    }

    #[inline]
    fn is_top_level(&self, node: &Handle<D>) -> bool {
        node.is_top_level()
    }

    #[inline]
    fn is_visible(&self, node: &Handle<D>) -> bool {
        node.is_visible()
    }

    #[inline]
    fn opts_out(&self, node: &Handle<D>) -> bool {
        // A wheel is off only because the engine blends it in a way of its own.
        node.is_interpolation_off() && find::<VehicleWheel3D>(node.id()).is_none()
    }

    fn ignores_scale(&self, node: &Handle<D>) -> bool {
        find::<Node3D>(node.id()).is_some_and(|node| node.is_scale_disabled())
    }

    #[inline]
    fn sorts_by_y(&self, node: &Handle<D>) -> bool {
        node.sorts_by_y()
    }

    fn momentum(&self, node: &Handle<D>, tick_length: f32) -> Option<Momentum<D>> {
        bodies::momentum::<D>(node.id(), tick_length)
    }

    #[inline]
    fn spin_bound(&self, node: &Handle<D>) -> f32 {
        node.spin_squared().unwrap_or(f32::INFINITY)
    }

    fn watch(&self, node: &Handle<D>) -> bool {
        // A script may want these notifications itself.
        let unwatched = find::<D::Node>(node.id()).filter(|node| !D::notifies_transform(node));
        unwatched.map(|mut node| D::set_notify_transform(&mut node, true)).is_some()
    }

    fn unwatch(&self, node: &Handle<D>) {
        find(node.id()).into_iter().for_each(|mut node| D::set_notify_transform(&mut node, false));
    }

    fn mute(&self, node: &Handle<D>) -> bool {
        find(node.id()).is_some_and(meshes::mute)
    }

    fn unmute(&self, node: &Handle<D>) {
        find(node.id()).into_iter().for_each(meshes::unmute);
    }

    #[inline]
    fn prefetch<V>(value: &V) {
        raw::prefetch(value, size_of::<V>());
    }

    #[inline(always)]
    fn prefetch_node(node: &Handle<D>, access: Access) {
        node.prefetch(access);
    }

    fn is_in_tree(&self, key: Key) -> bool {
        find_in_tree::<Node>(id_of(key)).is_some()
    }

    fn parent(&self, key: Key) -> Option<Key> {
        Some(key_of(find_in_tree::<Node>(id_of(key))?.get_parent()?.instance_id()))
    }

    fn children(&self, key: Key) -> Vec<Key> {
        let Some(node) = find_in_tree::<Node>(id_of(key)) else { return Vec::new() };
        let children = node.get_children_ex().include_internal(true).done();
        children.iter_shared().map(|child| key_of(child.instance_id())).collect()
    }

    fn kind(&self, key: Key) -> Kind {
        fn is<T: EngineNode>(key: Key) -> bool {
            find_key::<T>(key).is_some()
        }
        if !is::<D::Spatial>(key) {
            if !D::IS_3D && is::<CanvasLayer>(key) { Kind::Layer } else { Kind::Other }
        } else if !is::<D::Body>(key) {
            match D::IS_3D {
                true if is::<VehicleWheel3D>(key) => Kind::Wheel,
                false if is::<Control>(key) => Kind::Control,
                _ => Kind::Plain,
            }
        } else if is::<D::RigidBody>(key) {
            Kind::RigidBody
        } else if (is::<StaticBody2D>(key) || is::<StaticBody3D>(key))
            && !is::<D::AnimatableBody>(key)
        {
            Kind::StaticBody
        } else {
            Kind::OtherBody
        }
    }

    fn can_process(&self, key: Key) -> bool {
        find_key(key).is_some_and(would_process)
    }

    fn arrival(&self, body: Key) -> Arrival<D> {
        bodies::arrival::<D>(id_of(body))
    }

    fn driven_by(&self, key: Key) -> Option<Key> {
        let path = if D::IS_3D {
            let remote = find_key::<RemoteTransform3D>(key)?;
            remote.get_update_position().then(|| remote.get_remote_node())?
        } else {
            let remote = find_key::<RemoteTransform2D>(key)?;
            remote.get_update_position().then(|| remote.get_remote_node())?
        };
        Some(key_of(find_key::<Node>(key)?.get_node_or_null(&path)?.instance_id()))
    }

    fn is_interpolated(&self, key: Key) -> bool {
        find_key::<Node>(key).is_some_and(|node| node.is_physics_interpolated())
    }

    fn camera_limits(&self, key: Key) -> Option<[D::Vector; 2]> {
        let limits = camera_2d::limits_above(&find_key(key)?)?;
        Some(limits.map(|corner| D::Vector::from_fn(|axis| corner[axis])))
    }
}

/// Whether the node is not paused. `Node::can_process` will not do: it fails while a change of mode
/// is on its way down the tree, and is false while the editor suspends the game, from which no
/// node is told that it has been resumed.
pub fn would_process(node: Gd<Node>) -> bool {
    let paused = scene_tree().is_some_and(|tree| tree.is_paused());
    let mut modes = std::iter::successors(Some(node), |node| node.get_parent())
        .map(|node| node.get_process_mode());
    match modes.find(|mode| *mode != ProcessMode::INHERIT) {
        Some(ProcessMode::ALWAYS) => true,
        Some(ProcessMode::DISABLED) => false,
        Some(ProcessMode::WHEN_PAUSED) => paused,
        _ => !paused,
    }
}
