//! Having the 2D renderer draw a node at its picture.
//!
//! The renderer builds each canvas item's transform on its parent's, so an item is given a local
//! one, just before drawing and without its node. Lights, occluders, emitters and skeletons hold
//! global transforms besides.

use glam::{Affine2, Vec2};
use godot::classes::notify::{CanvasItemNotification, NodeNotification};
use godot::classes::{Bone2D, Camera2D, CpuParticles2D, RenderingServer, Skeleton2D, TileMapLayer};
use godot::prelude::*;
use smooth_core::world::{Drawn, Renderer, Visual as _};
use smooth_core::{Affine, Dim2};

use super::detour::{self, Detour};
use super::rounding::Rounded;
use super::viewports::camera_group;
use crate::engine::raw::{Batch, node, pose};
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
        let is_due = |it: &Remainder| it.kind != ItemKind::Tiles || has_occluders(it.id);
        // A detour gives the item its node's transform again, so these come first.
        for remainder in std::mem::take(&mut self.remainders).into_iter().filter(is_due) {
            finish(&remainder, &picture_of);
            if remainder.kind == ItemKind::Tiles {
                detour::put_bodies_back_later(remainder.id);
            }
        }
        self.batch.send(engine_interpolates);
        let rounded_off = self.rounded.correct(&mut self.batch);
        self.batch.send(true);
        rounded_off
    }

    #[inline(never)]
    fn show_special(&mut self, drawn: &Drawn<Dim2, Visual>) {
        let (&Visual::Item { item, kind, viewport }, id) = (drawn.visual, id_of(drawn.key)) else {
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
        let snaps = kind == ItemKind::Control && viewport.is_some_and(node::snaps_controls);
        let local = if snaps { local.map(snapped) } else { local };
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

fn finish(remainder: &Remainder, picture_of: impl Fn(InstanceId) -> Option<Affine2>) {
    let Remainder { id, kind, picture, local } = *remainder;
    match kind {
        ItemKind::Unexposed | ItemKind::Tiles => show_on_detour(id, &picture, local),
        ItemKind::Skeleton => {
            if let Some(skeleton) = find::<Skeleton2D>(id) {
                RenderingServer::singleton().skeleton_set_base_transform_2d(
                    skeleton.get_skeleton(),
                    Twin::from_core(picture),
                );
            }
        }
        ItemKind::Bone => _ = show_bone(id, &picture, picture_of),
        ItemKind::Plain | ItemKind::Control | ItemKind::CpuParticles => {}
    }
}

/// Has a node tell the renderer of its picture by itself.
fn show_on_detour(id: InstanceId, picture: &Affine2, local: Option<Affine2>) {
    if !node::is_in_tree(id) {
        return;
    }
    let is_interpolated = node::is_interpolated(id);
    let away = Detour::<Dim2>::to(id, picture);
    pose::notify(id, CanvasItemNotification::TRANSFORM_CHANGED);
    if is_interpolated && node::is_in_tree(id) {
        pose::notify(id, NodeNotification::RESET_PHYSICS_INTERPOLATION);
    }
    drop(away);
    // The engine would blend the item from where it has just been.
    if let Some(item) =
        (is_interpolated && local.is_none()).then(|| node::canvas_item(id)).flatten()
    {
        RenderingServer::singleton().canvas_item_reset_physics_interpolation(item);
    }
}

fn has_occluders(layer: InstanceId) -> bool {
    let tiles = find::<TileMapLayer>(layer).and_then(|layer| layer.get_tile_set());
    tiles.is_some_and(|tiles| tiles.get_occlusion_layers_count() > 0)
}

/// As the engine does with a control that is not turned.
fn snapped(local: Affine2) -> Affine2 {
    let is_upright = (local.x_axis.to_angle() * 4.0).sin().abs() < 1e-5;
    let translation =
        if is_upright { (local.translation + 0.5).floor() } else { local.translation };
    Affine2 { translation, ..local }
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
