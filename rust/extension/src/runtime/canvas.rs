//! Making the 2D renderer draw a Smooth2D where its `global_transform` says.
//!
//! A Smooth2D stays beneath its parent, to inherit draw order, modulation and clipping. But the
//! renderer does not always draw that parent where the scene tree has it: it blends it if the
//! project's interpolation is on, and rounds it if pixel snapping is. So just before drawing, the
//! node's canvas item (not the node) is given the local transform that is right for the parent
//! *as rendered*.
//!
//! The renderer does not tell how it will blend an ancestor. To leave nothing to guess, we blend
//! the moving ancestors of Smooth2D nodes ourselves, as it would, and hand it the result.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use glam::Affine2;
use godot::classes::{CanvasItem, Engine, RenderingServer};
use godot::prelude::*;
use smooth_core::follow::Span;
use smooth_core::is_usable;
use smooth_core::{Affine, Dim2, Pose};

use crate::engine::report;
use crate::engine::{Dimension, Twin, find, find_in_tree};
use crate::runtime::driver;
use crate::runtime::driver::raw::Handle;

thread_local! {
    static CANVAS: RefCell<Canvas> = RefCell::default();
}

#[derive(Default)]
struct Canvas {
    ancestors: HashMap<InstanceId, Ancestor>,
    nodes: Vec<(InstanceId, bool)>,
    warned: HashSet<InstanceId>,
    /// Whether the project's interpolation is on.
    blends: bool,
    pass: u64,
}

struct Ancestor {
    /// Its local transform when this tick began, and when it was last looked at.
    start: Affine2,
    last: Affine2,
    /// Whether the renderer holds our blend in place of the node's transform.
    overridden: bool,
    /// Its global transform as rendered in this pass.
    rendered: Affine2,
    pass: u64,
}

/// The transform that the node's own is relative to; `None` if that is the canvas's.
/// `lifted` says that it is `top_level` only for as long as its parent is singular.
pub fn anchor_of<D: Dimension>(
    id: InstanceId,
    parent: Option<Handle<D>>,
    lifted: bool,
) -> Option<D::Affine> {
    let node = find::<D::Node>(id).filter(|node| lifted || !D::is_top_level(node))?;
    if let Some(parent) = parent {
        return Some(parent.global().to_core());
    }
    let control = node.upcast_ref::<Node>().get_parent()?.try_cast::<CanvasItem>().ok()?;
    control
        .get_global_transform()
        .to_variant()
        .try_to::<D::EngineTransform>()
        .ok()
        .map(Twin::to_core)
}

/// Lets the parent's y-sorting and material pass through the node to its children. Returns whether
/// its viewport snaps transforms to pixels.
pub fn adopt(id: InstanceId) -> bool {
    let Some(node) = find_in_tree::<CanvasItem>(id) else { return false };
    let (mut server, item) = (RenderingServer::singleton(), node.get_canvas_item());
    let sorted = parent_item(&node).is_some_and(|parent| parent.is_y_sort_enabled());
    server.canvas_item_set_sort_children_by_y(item, sorted || node.is_y_sort_enabled());
    if node.get_material().is_none() && children_use_parent_material(&node) {
        server.canvas_item_set_use_parent_material(item, true);
    }
    snaps(&node)
}

fn children_use_parent_material(node: &Gd<CanvasItem>) -> bool {
    let children = node.get_children();
    children.iter_shared().any(|child| {
        child.try_cast::<CanvasItem>().is_ok_and(|child| child.get_use_parent_material())
    })
}

fn snaps(node: &Gd<CanvasItem>) -> bool {
    node.get_viewport().is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled())
}

fn parent_item(item: &Gd<CanvasItem>) -> Option<Gd<CanvasItem>> {
    item.get_parent().filter(|_| !item.is_set_as_top_level())?.try_cast().ok()
}

pub fn start_of_tick() {
    CANVAS
        .with_borrow_mut(|canvas| canvas.ancestors.values_mut().for_each(|it| it.start = it.last));
}

pub fn end_of_tick() {
    CANVAS.with_borrow_mut(|canvas| {
        for (id, ancestor) in &mut canvas.ancestors {
            if let Some(item) = find::<CanvasItem>(*id) {
                ancestor.last = item.get_transform().to_core();
            }
        }
    });
}

/// The engine's interpolation reset has reached this node, from one of its ancestors.
pub fn reset_above(id: InstanceId) {
    CANVAS.with_borrow_mut(|canvas| {
        for item in std::iter::successors(find::<CanvasItem>(id), parent_item) {
            if let Some(ancestor) = canvas.ancestors.get_mut(&item.instance_id()) {
                ancestor.last = item.get_transform().to_core();
                ancestor.start = ancestor.last;
            }
        }
    });
}

pub fn before_drawing() {
    // Taken out, so that a logger which hears of a warning cannot find it borrowed.
    let mut canvas = CANVAS.take();
    let blends =
        crate::engine::scene_tree().is_some_and(|tree| tree.is_physics_interpolation_enabled());
    // One more pass after it was switched off puts every item back.
    let all = std::mem::replace(&mut canvas.blends, blends) || blends;
    let mut nodes = std::mem::take(&mut canvas.nodes);
    driver::list::<Dim2>(all, &mut nodes);
    canvas.pass += 1;
    for &(id, pixel_snap) in &nodes {
        canvas.correct(id, pixel_snap);
    }
    canvas.ancestors.retain(|id, ancestor| {
        let is_needed = ancestor.pass == canvas.pass;
        if let Some(item) =
            (!is_needed && ancestor.overridden).then(|| find::<CanvasItem>(*id)).flatten()
        {
            pin(&item, item.get_transform().to_core());
        }
        is_needed
    });
    canvas.warned.retain(|id| id.lookup_validity());
    canvas.nodes = nodes;
    CANVAS.set(canvas);
}

impl Canvas {
    fn correct(&mut self, id: InstanceId, pixel_snap: bool) {
        let Some((node, picture)) =
            find_in_tree::<CanvasItem>(id).zip(driver::picture_of::<Dim2>(id))
        else {
            return;
        };
        let Some(parent) = parent_item(&node).filter(|_| node.is_visible_in_tree()) else { return };
        let snaps = snaps(&node);
        let Some(local) = picture.relative_to(&self.rendered(&parent, snaps)) else { return };
        RenderingServer::singleton()
            .canvas_item_set_transform(node.get_canvas_item(), Twin::from_core(local));

        let is_rounded_away = !local.translation.abs_diff_eq(local.translation.round(), 0.05);
        if pixel_snap && snaps && is_rounded_away && self.warned.insert(id) {
            report::warning(
                report::describe(&node.upcast()),
                "pixel_snap",
                "the viewport snaps this node along the axes of a turned or scaled parent, which can \
                 move it off its pixel. Turn the viewport's Snap 2D Transforms to Pixel off, or make \
                 this node top_level.",
            );
        }
    }

    /// The global transform that the renderer will use for `item`.
    fn rendered(&mut self, item: &Gd<CanvasItem>, snaps: bool) -> Affine2 {
        let (id, pass) = (item.instance_id(), self.pass);
        if let Some(known) = self.ancestors.get(&id).filter(|known| known.pass == pass) {
            return known.rendered;
        }
        let above =
            parent_item(item).map_or(Affine2::IDENTITY, |parent| self.rendered(&parent, snaps));
        let now = item.get_transform().to_core();
        let fresh = Ancestor { start: now, last: now, overridden: false, rendered: now, pass };
        let ancestor = self.ancestors.entry(id).or_insert(fresh);

        let mut local = now;
        if let Some(picture) = driver::picture_of::<Dim2>(id) {
            local = picture.relative_to(&above).unwrap_or(now);
        } else if self.blends && item.is_physics_interpolated() || ancestor.overridden {
            let moves = self.blends
                && ancestor.start != now
                && is_usable(&ancestor.start)
                && is_usable(&now);
            if moves {
                let (start, fraction) = (
                    Pose::<Dim2>::new(&ancestor.start),
                    Engine::singleton().get_physics_interpolation_fraction(),
                );
                local = Span::between(&start, Pose::near(&now, &start))
                    .interpolate(fraction as f32)
                    .affine();
            }
            // Even one that we take to be still: the renderer may remember another start.
            pin(item, local);
            ancestor.overridden = moves;
        }
        if snaps {
            local.translation = (local.translation + 0.5).floor();
        }
        (ancestor.last, ancestor.rendered, ancestor.pass) = (now, above * local, pass);
        ancestor.rendered
    }
}

/// Has the renderer draw `item` at `local`, with no blending of its own.
fn pin(item: &Gd<CanvasItem>, local: Affine2) {
    let mut server = RenderingServer::singleton();
    server.canvas_item_set_transform(item.get_canvas_item(), Twin::from_core(local));
    server.canvas_item_reset_physics_interpolation(item.get_canvas_item());
}
