//! The scene tree of one dimension, as the world in `smooth-core` reads it.
//!
//! For the main thread only.

use std::marker::PhantomData;

use godot::classes::node::{PhysicsInterpolationMode, ProcessMode};
use godot::classes::{RemoteTransform2D, RemoteTransform3D};
use godot::prelude::*;
use smooth_core::history::{Arrival, Momentum};
use smooth_core::world::{Key, Kind, Scene, Visit};
use smooth_core::{Matrix, Vector};

use super::visual::Visual;
use super::{bodies, camera_2d, early_scripts, kinds, screens};
use crate::engine::body::Physics;
use crate::engine::raw::{Handle, node, server_transform};
use crate::engine::{EngineNode, Packed, find, scene_tree, walk_ids};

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
        node.is_interpolation_off()
    }

    #[inline]
    fn ignores_scale(&self, node: &Handle<D>) -> bool {
        D::IS_3D && node.ignores_scale()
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

    fn is_notified(&self, node: &Handle<D>) -> bool {
        node.is_notified()
    }

    fn walk(&self, root: Key, mut visit: impl FnMut(Visit) -> bool) {
        walk_ids(id_of(root), |id, depth, child_count| {
            visit(Visit { key: key_of(id), depth, child_count })
        });
    }

    fn is_in_tree(&self, key: Key) -> bool {
        node::is_in_tree(id_of(key))
    }

    fn parent(&self, key: Key) -> Option<Key> {
        self.is_in_tree(key).then(|| node::parent(id_of(key)))?.map(key_of)
    }

    fn child_count(&self, key: Key) -> usize {
        node::child_count(id_of(key))
    }

    fn kind(&self, key: Key) -> Kind {
        kinds::of::<D>(id_of(key))
    }

    fn is_layer(&self, key: Key) -> bool {
        kinds::is_layer::<D>(id_of(key))
    }

    fn visual(&self, key: Key) -> Visual {
        if D::IS_3D { Visual::in_3d(id_of(key)) } else { Visual::in_2d(id_of(key)) }
    }

    fn is_carried(&self, key: Key) -> bool {
        let is_top_level = if D::IS_3D { node::is_top_level_3d } else { node::is_top_level_2d };
        is_top_level(id_of(key)) == Some(false)
    }

    fn has_script(&self, key: Key) -> bool {
        node::has_script(id_of(key))
    }

    fn opts_in(&self, key: Key) -> bool {
        node::interpolation_mode(id_of(key)) == Some(PhysicsInterpolationMode::ON.ord().into())
    }

    fn is_stepped(&self, key: Key) -> bool {
        self.kind(key).is_moving_body() && find_key::<D::CharacterBody>(key).is_none()
    }

    fn can_read_newest_step(&self) -> bool {
        !bodies::run_on_own_thread::<D>()
    }

    #[inline]
    fn is_simulated(&self, body: &Handle<D>) -> bool {
        body.is_rigid_body() || bodies::is_limb(body.id())
    }

    fn body(&self, node: &Handle<D>) -> Option<u64> {
        node::body(node.id()).map(Rid::to_u64)
    }

    #[inline]
    fn newest_step(&self, body: u64) -> Option<D::Affine> {
        server_transform::<D>(Rid::new(body))
    }

    fn floor(&self, character: Key) -> Option<Key> {
        bodies::floor::<D>(id_of(character)).map(key_of)
    }

    fn has_early_scripts(&self) -> bool {
        early_scripts::exist()
    }

    fn can_process(&self, key: Key) -> bool {
        find_key(key).is_some_and(would_process)
    }

    fn arrival(&self, body: Key) -> Arrival<D> {
        bodies::arrival::<D>(id_of(body))
    }

    fn own_step(&self, body: Key, from: &D::Affine, tick_length: f32) -> f32 {
        bodies::own_step::<D>(id_of(body), from, tick_length)
    }

    fn driven_by(&self, key: Key) -> Option<Key> {
        let path = if !kinds::is_remote_transform::<D>(id_of(key)) {
            return None;
        } else if D::IS_3D {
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

    fn screen_basis(&self, key: Key, visual: &Visual, frame: u64) -> Option<D::Matrix> {
        let Visual::Item { viewport: Some(viewport), .. } = visual else { return None };
        let basis = screens::basis(id_of(key), *viewport, frame)?;
        Some(D::Matrix::from_fn(|column| D::Vector::from_fn(|axis| basis.col(column)[axis])))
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
