//! The running game in one dimension, as the audit reads it.

use std::marker::PhantomData;

use glam::Vec3A;
use godot::classes::{Camera2D, SkeletonModifier3D, VehicleWheel3D};
use godot::prelude::*;
use smooth_core::audit::{Game, Inside, Screen};
use smooth_core::stages::Channels;
use smooth_core::world::{Cover, Key, Kind, Scene, Stride};
use smooth_core::{Affine, Vector};

use crate::engine::find_in_tree;
use crate::engine::raw::Handle;
use crate::engine::raw::node::{self, Class};
use crate::runtime::buffers;
use crate::runtime::readers::multimeshes;
use crate::runtime::roster::Roster;
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::{Tree, find_key, id_of, key_of};
use crate::sources::{looks, screens};

thread_local! {
    /// Any of them may show a world that it does not contain.
    static VIEWPORTS: Roster = Roster::default();
}

/// Any node has entered the tree.
pub fn note(key: Key) {
    static VIEWPORT: Class = Class::new("Viewport");
    if VIEWPORT.has(id_of(key)) {
        VIEWPORTS.with(|all| all.add(id_of(key)));
    }
}

/// Any node is leaving the tree.
pub fn forget(key: Key) {
    VIEWPORTS.with(|all| all.remove(id_of(key)));
}

#[derive(Default)]
pub struct Live<D>(PhantomData<D>);

pub struct Watched<D: Driven> {
    handle: Handle<D>,
    /// Set for a Camera2D, which is where its view is.
    camera: Option<Key>,
}

impl<D: Driven> Live<D> {
    fn tree(&self) -> Tree<D> {
        Tree::default()
    }

    fn points(points: Vec<Vec3A>) -> Vec<D::Vector> {
        points.into_iter().map(|point| D::Vector::from_fn(|axis| point[axis])).collect()
    }

    fn eased_origin(&self, camera: Key) -> Option<D::Vector> {
        let middle = looks::eased_view(&find_key::<Camera2D>(camera)?)?;
        let outer = self.parent(camera).and_then(|parent| self.global(parent));
        let to_local = outer.map_or(Some(D::Affine::IDENTITY), |outer| outer.try_inverse())?;
        Some(to_local.apply(D::Vector::from_fn(|axis| middle[axis])))
    }

    fn cover_of_transform(&self, key: Key, node: &Gd<Node>) -> Cover {
        /// The engine places these after something else, which is the one to be judged.
        static LED: [Class; 3] =
            [Class::new("Parallax2D"), Class::new("ParallaxLayer"), Class::new("BoneAttachment3D")];
        let cover = lock::<D>().explain().cover(key);
        let kind = self.tree().kind(key);
        let opts_out = || self.tree().node(key).is_some_and(|it| self.tree().opts_out(&it));
        // A vehicle blends its wheels by itself, though their mode is Off.
        let vehicle = || find_key::<VehicleWheel3D>(key)?.get_parent();
        match cover {
            Cover::Picture => cover,
            _ if LED.iter().any(|class| class.has(id_of(key))) => Cover::All,
            Cover::Nothing | Cover::Disabled if is_blended_by_engine(node) => Cover::Engine,
            Cover::Nothing if vehicle().as_ref().is_some_and(is_blended_by_engine) => Cover::All,
            Cover::Nothing if opts_out() && !kind.is_off_by_default() => Cover::OptedOut,
            _ => cover,
        }
    }
}

fn is_blended_by_engine(node: &Gd<Node>) -> bool {
    // Godot 4.3 has the setting, but blends nothing in 3D.
    node.is_physics_interpolated_and_enabled()
        && (node.is_class("CanvasItem") || node.has_method("get_global_transform_interpolated"))
}

fn has_smooth_skeleton(skeleton: &Gd<Node>) -> bool {
    let blends = |child: Gd<Node>| {
        child.is_class("SmoothSkeleton3D")
            && child.try_cast::<SkeletonModifier3D>().is_ok_and(|it| it.is_active())
    };
    skeleton.get_children().iter_shared().any(blends)
}

impl<D: Driven> Game<D> for Live<D> {
    type Node = Watched<D>;

    fn node(&self, key: Key) -> Option<Watched<D>> {
        let camera = (!D::IS_3D && self.tree().kind(key) == Kind::Camera).then_some(key);
        Some(Watched { handle: self.tree().node(key)?, camera })
    }

    fn local(&self, node: &Watched<D>) -> Option<D::Affine> {
        let local = self.tree().local(&node.handle)?;
        let origin = node.camera.and_then(|camera| self.eased_origin(camera));
        Some(origin.map_or(local, |origin| D::Affine::new(local.basis(), origin)))
    }

    fn global(&self, key: Key) -> Option<D::Affine> {
        self.tree().global(&self.tree().node(key)?)
    }

    fn drawn(&self, key: Key) -> Option<D::Affine> {
        lock::<D>().drawn_transform(key)
    }

    fn parent(&self, key: Key) -> Option<Key> {
        self.tree().transform_parent(key)
    }

    fn children(&self, key: Key, most: usize) -> Vec<Key> {
        let indices = 0..node::child_count(id_of(key)).min(most);
        let children = indices.filter_map(|index| node::child(id_of(key), index)).map(key_of);
        children.filter(|child| self.tree().is_carried(*child)).collect()
    }

    fn is_likely_to_move(&self, key: Key) -> bool {
        let kind = self.tree().kind(key);
        kind.is_moving_body() || kind == Kind::Camera || self.tree().has_script(key)
    }

    fn inside(&self, key: Key) -> Option<Inside> {
        looks::inside(id_of(key))
    }

    fn marks(&self, key: Key, inside: Inside) -> Vec<D::Vector> {
        Self::points(looks::marks(id_of(key), inside))
    }

    fn outline(&self, key: Key) -> Vec<D::Vector> {
        Self::points(looks::outline(id_of(key)))
    }

    fn screens(&self, key: Key) -> Vec<Screen> {
        let Some(node) = find_in_tree::<Node>(id_of(key)) else { return Vec::new() };
        let viewports = VIEWPORTS.with(Roster::ids).into_iter().filter_map(find_in_tree);
        viewports.filter_map(|viewport| screens::screen(&viewport, &node)).collect()
    }

    fn cover(&self, key: Key, inside: Option<Inside>) -> Cover {
        let Some(node) = find_key::<Node>(key) else { return Cover::Nothing };
        let has_buffer =
            || looks::multimesh(id_of(key)).is_some_and(|it| buffers::writes(it.instance_id()));
        match inside {
            None => self.cover_of_transform(key, &node),
            Some(Inside::Lens) => match self.cover_of_transform(key, &node) {
                Cover::Picture => Cover::Ticks,
                cover => cover,
            },
            Some(Inside::Bones) if has_smooth_skeleton(&node) => Cover::All,
            Some(Inside::Instances) if has_buffer() => Cover::All,
            Some(Inside::Instances) if multimeshes::is_interpolated(&node) => Cover::Engine,
            Some(_) => Cover::Nothing,
        }
    }

    fn sampling(&self, key: Key) -> Channels {
        lock::<D>().explain().sampling(key)
    }

    fn stride(&self, key: Key) -> Option<Stride> {
        lock::<D>().explain().stride(key)
    }

    fn is_extrapolated(&self, key: Key) -> bool {
        lock::<D>().explain().is_extrapolated(key)
    }
}
