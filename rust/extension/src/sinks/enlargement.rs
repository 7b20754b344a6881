//! Drawing a small viewport enlarged, with its image shifted by less than one of its pixels.
//!
//! Only the renderer is told of the border, and of the grid that the view is put on. The game's nodes
//! keep their sizes and the exact view, so the mouse points at what it seems to.

use glam::{Affine2, Vec2};
use godot::classes::canvas_item_material::BlendMode;
use godot::classes::rendering_server::{
    CanvasItemTextureFilter, CanvasItemTextureRepeat, ViewportUpdateMode,
};
use godot::classes::viewport::DefaultCanvasItemTextureFilter as Filter;
use godot::classes::{CanvasItem, CanvasItemMaterial, CanvasLayer, RenderingServer, SubViewport};
use godot::prelude::*;
use smooth_core::stages::Texels;

use crate::engine::raw::node;
use crate::engine::{Twin, find, find_in_tree, walk_ids};
use crate::sources::layers::{Apart, Layer, MOST_BRANCHES};

/// Pixels around the image. A shift takes up to a half, and a size that does not divide up to one.
pub const BORDER: f32 = 2.0;

/// The visibility layers that tell a branch from the rest of its canvas.
const FIRST_BIT: usize = 32 - MOST_BRANCHES;
const USUAL_BITS: u32 = (1 << FIRST_BIT) - 1;

/// Where the viewport's own image has the canvases that are drawn apart.
const OUT_OF_SIGHT: Vector2 = Vector2::splat(1e9);

/// One frame of a view.
pub struct Shot<'a> {
    pub container: &'a Gd<CanvasItem>,
    pub viewport: &'a Gd<SubViewport>,
    /// The container's size, and how many of its units a pixel of the image takes.
    pub size: Vec2,
    pub enlargement: f32,
    pub texels: Texels,
    /// How far the viewport's own image has to be shifted, in its pixels, if a Camera3D decides that.
    pub shift: Option<Vec2>,
    pub apart: Apart,
}

/// What the renderer has been given for one view.
pub struct Enlargement {
    viewport: InstanceId,
    own: Image,
    slices: Vec<Slice>,
    /// The image of a viewport with a transparent background is premultiplied.
    material: Gd<CanvasItemMaterial>,
    /// The CanvasLayers that were put out of sight, and the items that were given other layers.
    hidden: Vec<InstanceId>,
    marked: Vec<InstanceId>,
}

/// A canvas item that shows a viewport's texture.
struct Image(Rid);

/// A viewport for some layers that are drawn apart.
struct Slice {
    viewport: Rid,
    canvases: Vec<Rid>,
    image: Image,
}

impl Enlargement {
    pub fn new(viewport: &Gd<SubViewport>) -> Self {
        let mut material = CanvasItemMaterial::new_gd();
        material.set_blend_mode(BlendMode::PREMULT_ALPHA);
        let (slices, hidden, marked) = Default::default();
        Self {
            viewport: viewport.instance_id(),
            own: Image::new(),
            slices,
            material,
            hidden,
            marked,
        }
    }

    pub fn is_of(&self, viewport: &Gd<SubViewport>) -> bool {
        self.viewport == viewport.instance_id()
    }

    /// `picture_of` gives the global transform that a node is drawn with.
    pub fn show(&mut self, shot: &Shot, picture_of: impl Fn(InstanceId) -> Option<Affine2>) {
        self.put_layers_back();
        let (mut server, rid, Apart { behind, in_front }) =
            (RenderingServer::singleton(), shot.viewport.get_viewport_rid(), &shot.apart);
        shot.set_up(rid);
        server
            .viewport_set_canvas_cull_mask(rid, shot.viewport.get_canvas_cull_mask() & USUAL_BITS);
        server.viewport_set_transparent_background(
            rid,
            shot.viewport.has_transparent_background() || !behind.is_empty(),
        );
        let shift = shot.shift.unwrap_or_else(|| {
            let (transform, shift) =
                shot.on_grid(&shot.viewport.get_canvas_transform().to_core(), [Vec2::ZERO; 2]);
            shot.viewport.find_world_2d().inspect(|world| {
                server.viewport_set_canvas_transform(rid, world.get_canvas(), transform)
            });
            shift
        });
        let material =
            shot.container.get_material().map_or(self.material.get_rid(), |it| it.get_rid());

        // Whole canvases stand still, so neighbours can share an image.
        let are_still = |a: &Layer, b: &Layer| a.branch.or(b.branch).is_none();
        let first_in_front = behind.chunk_by(are_still).count();
        self.own.show(shot, rid, shift, material, first_in_front);
        let (mut old, mut bits) =
            (std::mem::take(&mut self.slices).into_iter(), (FIRST_BIT..32).map(|bit| 1 << bit));
        for (index, layers) in
            behind.chunk_by(are_still).chain(in_front.chunk_by(are_still)).enumerate()
        {
            let is_same =
                |slice: &Slice| slice.canvases.iter().eq(layers.iter().map(|it| &it.canvas));
            let slice = old.next().filter(is_same).unwrap_or_else(|| Slice::new(shot, layers));
            let branch = layers[0]
                .branch
                .and_then(find_in_tree::<CanvasItem>)
                .zip(layers[0].branch.and_then(|_| bits.next()));
            let origins = branch.as_ref().map(|(item, bit)| {
                self.mark(item.instance_id(), *bit);
                let exact = item.get_global_transform().origin.to_core();
                [exact, picture_of(item.instance_id()).map_or(exact, |it| it.translation)]
            });
            let is_opaque =
                index == 0 && !behind.is_empty() && !shot.viewport.has_transparent_background();
            let shift = slice.set_up(shot, layers, origins, is_opaque);
            server.viewport_set_canvas_cull_mask(
                slice.viewport,
                branch.map_or(shot.viewport.get_canvas_cull_mask(), |(_, bit)| bit),
            );
            slice.image.show(
                shot,
                slice.viewport,
                shift,
                material,
                index + usize::from(index >= first_in_front),
            );
            self.slices.push(slice);
            for layer in layers.iter().filter(|layer| layer.branch.is_none()) {
                server.viewport_set_canvas_transform(
                    rid,
                    layer.canvas,
                    Transform2D::IDENTITY.translated(OUT_OF_SIGHT),
                );
                self.hidden.extend(layer.holder);
            }
        }
    }

    /// Has only viewports with this visibility layer draw a branch. An item is drawn if it has one of
    /// a viewport's layers, and all its ancestors do.
    fn mark(&mut self, branch: InstanceId, bit: u32) {
        let mut server = RenderingServer::singleton();
        walk_ids(branch, |id, _, _| {
            node::canvas_item(id)
                .inspect(|item| server.canvas_item_set_visibility_layer(*item, bit));
            self.marked.push(id);
            true
        });
        let ancestors = std::iter::successors(node::parent(branch), |id| node::parent(*id));
        for item in ancestors.map_while(find::<CanvasItem>) {
            server.canvas_item_set_visibility_layer(
                item.get_canvas_item(),
                item.get_visibility_layer() | !USUAL_BITS,
            );
            self.marked.push(item.instance_id());
        }
    }

    fn put_layers_back(&mut self) {
        let mut server = RenderingServer::singleton();
        for item in self.marked.drain(..).filter_map(find::<CanvasItem>) {
            server.canvas_item_set_visibility_layer(
                item.get_canvas_item(),
                item.get_visibility_layer(),
            );
        }
        for layer in self.hidden.drain(..).filter_map(find_in_tree::<CanvasLayer>) {
            let transform = layer.get_transform();
            layer.get_viewport().inspect(|it| {
                server.viewport_set_canvas_transform(
                    it.get_viewport_rid(),
                    layer.get_canvas(),
                    transform,
                )
            });
        }
    }
}

impl Drop for Enlargement {
    fn drop(&mut self) {
        self.put_layers_back();
        let Some(viewport) = find::<SubViewport>(self.viewport) else { return };
        let (mut server, rid, size) =
            (RenderingServer::singleton(), viewport.get_viewport_rid(), viewport.get_size());
        server.viewport_set_size(rid, size.x, size.y);
        server.viewport_set_global_canvas_transform(rid, viewport.get_final_transform());
        server.viewport_set_canvas_cull_mask(rid, viewport.get_canvas_cull_mask());
        server.viewport_set_transparent_background(rid, viewport.has_transparent_background());
        if let Some(world) = viewport.is_inside_tree().then(|| viewport.find_world_2d()).flatten() {
            server.viewport_set_canvas_transform(
                rid,
                world.get_canvas(),
                viewport.get_canvas_transform(),
            );
        }
    }
}

impl Shot<'_> {
    /// Gives one of the renderer's viewports the size of ours, and the border.
    fn set_up(&self, viewport: Rid) {
        let (mut server, size) = (
            RenderingServer::singleton(),
            self.viewport.get_size() + Vector2i::splat(2 * BORDER as i32),
        );
        server.viewport_set_size(viewport, size.x, size.y);
        server.viewport_set_global_canvas_transform(
            viewport,
            self.viewport.get_final_transform().translated(Vector2::splat(BORDER)),
        );
    }

    /// A canvas's transform that has a point of it on a pixel, and the shift that then puts that point
    /// where it belongs. It is given as it should be, and as it is drawn.
    fn on_grid(&self, transform: &Affine2, point: [Vec2; 2]) -> (Transform2D, Vec2) {
        let to_pixels = self.viewport.get_final_transform().to_core();
        let [exact, drawn] = point.map(|it| (to_pixels * *transform).transform_point2(it));
        let (whole, shift) = self.texels.split(exact);
        let by = to_pixels.inverse().transform_vector2(whole - drawn);
        (Twin::from_core(Affine2::from_translation(by) * *transform), shift)
    }
}

impl Slice {
    fn new(shot: &Shot, layers: &[Layer]) -> Self {
        let mut server = RenderingServer::singleton();
        let viewport = server.viewport_create();
        server.viewport_set_disable_3d(viewport, true);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ALWAYS);
        // The renderer draws a viewport before its parent.
        server.viewport_set_parent_viewport(viewport, shot.viewport.get_viewport_rid());
        server.viewport_set_active(viewport, true);
        for (index, layer) in (0..).zip(layers) {
            server.viewport_attach_canvas(viewport, layer.canvas);
            server.viewport_set_canvas_stacking(viewport, layer.canvas, layer.order[0], index);
        }
        Self {
            viewport,
            canvases: layers.iter().map(|it| it.canvas).collect(),
            image: Image::new(),
        }
    }

    /// Returns the shift of its image. `origins` are those of its branch, if it has one.
    fn set_up(
        &self,
        shot: &Shot,
        layers: &[Layer],
        origins: Option<[Vec2; 2]>,
        is_opaque: bool,
    ) -> Vec2 {
        let (mut server, rid, model) = (RenderingServer::singleton(), self.viewport, shot.viewport);
        shot.set_up(rid);
        server.viewport_set_transparent_background(rid, !is_opaque);
        server.viewport_set_use_hdr_2d(rid, model.is_using_hdr_2d());
        let filter = match model.get_default_canvas_item_texture_filter() {
            Filter::LINEAR => CanvasItemTextureFilter::LINEAR,
            Filter::LINEAR_WITH_MIPMAPS => CanvasItemTextureFilter::LINEAR_WITH_MIPMAPS,
            Filter::NEAREST_WITH_MIPMAPS => CanvasItemTextureFilter::NEAREST_WITH_MIPMAPS,
            _ => CanvasItemTextureFilter::NEAREST,
        };
        server.viewport_set_default_canvas_item_texture_filter(rid, filter);
        // The renderer's list has one more at its start.
        let repeat = CanvasItemTextureRepeat::from_ord(
            model.get_default_canvas_item_texture_repeat().ord() + 1,
        );
        server.viewport_set_default_canvas_item_texture_repeat(rid, repeat);
        let snaps = origins.is_none() && model.is_snap_2d_transforms_to_pixel_enabled();
        server.viewport_set_snap_2d_transforms_to_pixel(rid, snaps);
        server.viewport_set_snap_2d_vertices_to_pixel(
            rid,
            model.is_snap_2d_vertices_to_pixel_enabled(),
        );
        let place = |layer: &Layer| {
            let still = (Twin::from_core(layer.transform), Vec2::ZERO);
            let (transform, shift) =
                origins.map_or(still, |origins| shot.on_grid(&layer.transform, origins));
            server.viewport_set_canvas_transform(rid, layer.canvas, transform);
            shift
        };
        layers.iter().map(place).fold(Vec2::ZERO, |_, shift| shift)
    }
}

impl Drop for Slice {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.viewport);
    }
}

impl Image {
    fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_draw_behind_parent(item, true);
        server.canvas_item_set_default_texture_filter(item, CanvasItemTextureFilter::NEAREST);
        Self(item)
    }

    fn show(&self, shot: &Shot, viewport: Rid, shift: Vec2, material: Rid, index: usize) {
        let (mut server, item) = (RenderingServer::singleton(), self.0);
        server.canvas_item_clear(item);
        server.canvas_item_set_parent(item, shot.container.get_canvas_item());
        // The container's own children count from 0.
        server.canvas_item_set_draw_index(item, i32::MIN + index as i32);
        server.canvas_item_set_material(item, material);
        server.canvas_item_set_self_modulate(item, shot.container.get_self_modulate());
        let rect =
            |start: Vec2, size: Vec2| Rect2::new(Twin::from_core(start), Twin::from_core(size));
        let (texture, source) = (
            server.viewport_get_texture(viewport),
            rect(BORDER - shift, shot.size / shot.enlargement),
        );
        server.canvas_item_add_texture_rect_region(
            item,
            rect(Vec2::ZERO, shot.size),
            texture,
            source,
        );
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}
