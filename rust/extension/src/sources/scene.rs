//! The scene tree of one dimension, as the world in `smooth-core` reads it.
//!
//! For the main thread only.

use std::cell::{Cell, OnceCell};
use std::marker::PhantomData;

use godot::classes::node::ProcessMode;
use godot::classes::{CanvasItem, CanvasLayer, Control, RemoteTransform2D, RemoteTransform3D};
use godot::classes::{StaticBody2D, StaticBody3D, VehicleWheel3D};
use godot::prelude::*;
use smooth_core::Vector;
use smooth_core::history::{Arrival, Momentum};
use smooth_core::world::{Key, Kind, Scene};

use super::visual::Visual;
use super::{bodies, camera_2d};
use crate::engine::body::Physics;
use crate::engine::raw::{self, Handle};
use crate::engine::{EngineNode, Twin, find, find_in_tree, scene_tree};

pub fn key_of(id: InstanceId) -> Key {
    id.to_i64().cast_unsigned()
}

/// The node with this key, if it is alive and of this class.
pub fn find_key<T: EngineNode>(key: Key) -> Option<Gd<T>> {
    find(id_of(key))
}

pub fn id_of(key: Key) -> InstanceId {
    InstanceId::from_i64(key.cast_signed())
}

#[derive(Clone)]
pub struct SceneNode<D> {
    pub handle: Handle<D>,
    /// Found when they are first needed.
    visual: OnceCell<Visual>,
    is_rounded: OnceCell<bool>,
    /// Whether it was we who asked for its transform notifications.
    is_watched: Cell<bool>,
}

impl<D: Physics> SceneNode<D> {
    #[inline]
    pub fn visual(&self) -> Visual {
        *self.visual.get_or_init(|| Visual::of(self.handle.id()))
    }
}

#[derive(Default)]
pub struct Tree<D>(PhantomData<D>);

impl<D: Physics> Scene<D> for Tree<D> {
    type Node = SceneNode<D>;

    const RENDERER_NESTS: bool = !D::IS_3D;

    fn node(&self, key: Key) -> Option<SceneNode<D>> {
        if !self.is_in_tree(key) {
            return None;
        }
        let handle = Handle::new(id_of(key))?;
        let (visual, is_rounded, is_watched) = Default::default();
        Some(SceneNode { handle, visual, is_rounded, is_watched })
    }

    #[inline]
    fn local(&self, node: &SceneNode<D>) -> Option<D::Affine> {
        node.handle.local().map(Twin::to_core)
    }

    #[inline]
    fn global(&self, node: &SceneNode<D>) -> Option<D::Affine> {
        node.handle.global().map(Twin::to_core)
    }

    #[inline]
    fn is_top_level(&self, node: &SceneNode<D>) -> bool {
        node.handle.is_top_level()
    }

    #[inline]
    fn is_visible(&self, node: &SceneNode<D>) -> bool {
        node.handle.is_visible()
    }

    #[inline]
    fn opts_out(&self, node: &SceneNode<D>) -> bool {
        // A wheel is off only because the engine blends it in a way of its own.
        node.handle.is_interpolation_off() && find::<VehicleWheel3D>(node.handle.id()).is_none()
    }

    fn ignores_scale(&self, node: &SceneNode<D>) -> bool {
        find::<Node3D>(node.handle.id()).is_some_and(|node| node.is_scale_disabled())
    }

    #[inline]
    fn is_rounded(&self, node: &SceneNode<D>) -> bool {
        *node.is_rounded.get_or_init(|| is_rounded(node.handle.id()))
    }

    #[inline]
    fn sorts_by_y(&self, node: &SceneNode<D>) -> bool {
        node.handle.sorts_by_y()
    }

    fn momentum(&self, node: &SceneNode<D>, tick_length: f32) -> Option<Momentum<D>> {
        bodies::momentum::<D>(node.handle.id(), tick_length)
    }

    fn watch(&self, node: &SceneNode<D>, on: bool) {
        let Some(mut object) = find::<D::Node>(node.handle.id()) else { return };
        // A script may want these notifications itself.
        if if on { !D::notifies_transform(&object) } else { node.is_watched.get() } {
            D::set_notify_transform(&mut object, on);
            node.is_watched.set(on);
        }
    }

    #[inline]
    fn prefetch<V>(value: &V) {
        raw::prefetch(value, size_of::<V>());
    }

    #[inline]
    fn prefetch_node(node: &SceneNode<D>) {
        node.handle.prefetch();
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
        if D::IS_3D {
            return None;
        }
        let limits = camera_2d::limits_above(&find_key(key)?)?;
        Some(limits.map(|corner| D::Vector::from_fn(|axis| corner[axis])))
    }
}

/// Whether the node's viewport snaps 2D transforms to pixels.
pub fn is_rounded(id: InstanceId) -> bool {
    let viewport = find::<CanvasItem>(id).and_then(|item| item.get_viewport());
    viewport.is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled())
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
