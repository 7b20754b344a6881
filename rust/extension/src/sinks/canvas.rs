//! Having the 2D renderer draw a node at its picture.
//!
//! The renderer builds each canvas item's transform on its parent's, so an item is given a local
//! one, just before drawing and without its node. Lights, occluders, emitters and skeletons hold
//! global transforms besides.

use glam::{Affine2, Vec2};
use godot::classes::notify::NodeNotification;
use godot::classes::{Bone2D, Camera2D, CanvasItem, CpuParticles2D, RenderingServer, Skeleton2D};
use godot::prelude::*;
use smooth_core::world::{Drawn, Renderer, Visual as _};
use smooth_core::{Affine, Dim2, is_same};

use super::rounding::{Rounded, parent_item};
use super::viewports::camera_group;
use crate::engine::raw::Batch;
use crate::engine::{Packed, Twin, find, find_in_tree};
use crate::sources::camera_2d;
use crate::sources::scene::id_of;
use crate::sources::visual::{ItemKind, Visual};

/// What is left to do for a node after its canvas item was set.
struct Remainder {
    id: InstanceId,
    kind: ItemKind,
    picture: Affine2,
    local: Option<Affine2>,
}

/// One frame's canvas items.
#[derive(Default)]
pub struct Items {
    batch: Batch<Dim2>,
    remainders: Vec<Remainder>,
    rounded: Rounded,
}

impl Items {
    /// Call it before the frame's first item. Returns whether a viewport that items were drawn in
    /// has begun or ceased to snap them to pixels.
    pub fn check_viewports(&mut self) -> bool {
        self.rounded.check_viewports()
    }

    /// Hands them all to the renderer, and is then ready for the next frame. `picture_of` gives any
    /// node's picture. Returns the nodes that the renderer will still round off theirs.
    pub fn send(
        &mut self,
        engine_interpolates: bool,
        picture_of: impl Fn(InstanceId) -> Option<Affine2>,
    ) -> Vec<InstanceId> {
        self.batch.send(engine_interpolates);
        std::mem::take(&mut self.remainders).iter().for_each(|it| finish(it, &picture_of));
        let rounded_off = self.rounded.correct(&mut self.batch);
        self.batch.send(true);
        rounded_off
    }

    #[inline(never)]
    fn show_special(&mut self, drawn: &Drawn<Dim2, Visual>) {
        let (&Visual::Item { item, kind, .. }, id) = (drawn.visual, id_of(drawn.key)) else {
            return;
        };
        if self.rounds(drawn.visual) {
            self.rounded.add(drawn);
        }
        let is_global = |emitter: Gd<CpuParticles2D>| !emitter.get_use_local_coordinates();
        if kind == ItemKind::CpuParticles && find(id).is_some_and(is_global) {
            return;
        }
        let Drawn { picture: &picture, local, .. } = *drawn;
        local.inspect(|local| self.batch.set(item, Packed::pack(local)));
        if drawn.visual.is_global() {
            self.remainders.push(Remainder { id, kind, picture, local });
        }
    }
}

impl Renderer<Dim2, Visual> for Items {
    #[inline(always)]
    fn show(&mut self, drawn: &Drawn<Dim2, Visual>) {
        match (drawn.visual, &drawn.local) {
            (Visual::Item { item, kind: ItemKind::Plain, .. }, Some(local))
                if !self.rounds(drawn.visual) =>
            {
                self.batch.set(*item, Packed::pack(local));
            }
            _ => self.show_special(drawn),
        }
    }

    #[inline(always)]
    fn rounds(&mut self, visual: &Visual) -> bool {
        matches!(visual, Visual::Item { viewport: Some(id), .. } if self.rounded.snaps(*id))
    }
}

/// Has the renderer draw `item` at `local`, with no blending of its own.
fn pin(item: &Gd<CanvasItem>, local: Affine2) {
    let mut server = RenderingServer::singleton();
    server.canvas_item_set_transform(item.get_canvas_item(), Twin::from_core(local));
    server.canvas_item_reset_physics_interpolation(item.get_canvas_item());
}

fn finish(remainder: &Remainder, picture_of: impl Fn(InstanceId) -> Option<Affine2>) {
    let Remainder { id, kind, picture, local } = *remainder;
    match kind {
        ItemKind::Unexposed => {
            show_by_moving(id, &picture);
            // The engine would blend the item from where it has just been.
            if let Some(item) = find::<CanvasItem>(id)
                && (local.is_some() || item.is_physics_interpolated_and_enabled())
            {
                pin(&item, local.unwrap_or_else(|| item.get_transform().to_core()));
            }
        }
        ItemKind::Skeleton => {
            if let Some(skeleton) = find::<Skeleton2D>(id) {
                RenderingServer::singleton().skeleton_set_base_transform_2d(
                    skeleton.get_skeleton(),
                    Twin::from_core(picture),
                );
            }
        }
        ItemKind::Bone => _ = show_bone(id, &picture, picture_of),
        ItemKind::Plain | ItemKind::CpuParticles => {}
    }
}

/// Puts the node at its picture for as long as it takes to tell the renderer. That it is back is
/// news only with the next transform notifications, after this frame has been drawn.
fn show_by_moving(id: InstanceId, picture: &Affine2) {
    type Step<'a> = &'a dyn Fn(&mut Gd<Node2D>);
    let Some(mut node) = find_in_tree::<Node2D>(id) else { return };
    let (own, is_interpolated) = (node.get_transform(), node.is_physics_interpolated_and_enabled());
    if !is_interpolated && is_same(&node.get_global_transform().to_core(), picture) {
        return;
    }
    let parent = parent_item(&node.clone().upcast()).map(|parent| parent.get_global_transform());
    let Some(local) = picture.relative_to(&parent.unwrap_or_default().to_core()) else { return };
    let (rotation, scale, skew) = (node.get_rotation(), node.get_scale(), node.get_skew());
    let steps: [Step; 8] = [
        &|node| node.set_transform(Twin::from_core(local)),
        &|node| node.force_update_transform(),
        &|node| {
            if is_interpolated {
                node.clone().upcast::<Node>().notify(NodeNotification::RESET_PHYSICS_INTERPOLATION);
            }
        },
        // A transform alone would not bring back a rotation past half a turn, or a negative scale.
        &|node| node.set_position(own.origin),
        &|node| node.set_rotation(rotation),
        &|node| node.set_scale(scale),
        &|node| node.set_skew(skew),
        &|node| {
            if node.get_transform() != own {
                node.set_transform(own);
            }
        },
    ];
    for step in steps {
        if node.is_instance_valid() && node.is_inside_tree() {
            step(&mut node);
        }
    }
}

fn show_bone(
    id: InstanceId,
    picture: &Affine2,
    picture_of: impl Fn(InstanceId) -> Option<Affine2>,
) -> Option<()> {
    let bone = find_in_tree::<Bone2D>(id)?;
    let mut above = std::iter::successors(bone.get_parent(), |node| node.get_parent());
    let skeleton = above.find(|node| !node.is_class("Bone2D"))?.try_cast::<Skeleton2D>().ok()?;
    let (rid, base) = (skeleton.get_skeleton(), picture_of(skeleton.instance_id())?);
    let pose = picture.relative_to(&base)? * bone.get_skeleton_rest().to_core().try_inverse()?;
    let index = bone.get_index_in_skeleton();
    skeleton.is_instance_valid().then(|| {
        RenderingServer::singleton().skeleton_bone_set_transform_2d(
            rid,
            index,
            Twin::from_core(pose),
        );
    })
}

/// Shows the world as `view` maps the screen to it, and has parallax layers scroll along.
pub fn show_view(
    camera: &Gd<Camera2D>,
    view: &Affine2,
    screen: Vec2,
    is_centered: bool,
) -> Option<()> {
    let viewport = camera_2d::viewport_of(camera)?;
    let (rid, canvas) = (viewport.get_viewport_rid(), viewport.find_world_2d()?.get_canvas());
    let transform = Transform2D::from_core(view.try_inverse()?);
    RenderingServer::singleton().viewport_set_canvas_transform(rid, canvas, transform);
    // This is the call that a Camera2D makes itself.
    let anchor = Vector2::from_core(if is_centered { screen / 2.0 } else { Vec2::ZERO });
    let corner = Vector2::from_core(view.apply(screen / 2.0) - screen / 2.0);
    let arguments = [transform.to_variant(), anchor.to_variant(), corner.to_variant()];
    camera.get_tree().call_group(&camera_group(&viewport), "_camera_moved", &arguments);
    Some(())
}

/// Lets the parent's y-sorting and material pass through a Smooth2D to its children.
pub fn let_through(id: InstanceId) {
    let Some(node) = find_in_tree::<CanvasItem>(id) else { return };
    let (mut server, item) = (RenderingServer::singleton(), node.get_canvas_item());
    let sorted = parent_item(&node).is_some_and(|parent| parent.is_y_sort_enabled());
    server.canvas_item_set_sort_children_by_y(item, sorted || node.is_y_sort_enabled());
    let uses_parents = |child: Gd<Node>| {
        child.try_cast::<CanvasItem>().is_ok_and(|it| it.get_use_parent_material())
    };
    if node.get_material().is_none() && node.get_children().iter_shared().any(uses_parents) {
        server.canvas_item_set_use_parent_material(item, true);
    }
}
