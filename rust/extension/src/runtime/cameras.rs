//! What cameras and MultiMeshes need beyond a transform.
//!
//! A Camera2D's view is made from its picture. And beneath an inserted Smooth node, whose
//! interpolation mode is Off, whatever else the engine would have blended is still blended: a
//! Camera3D's projection, and a MultiMesh's instances.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use glam::{Affine2, Vec2};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Camera2D, Camera3D, MultiMeshInstance2D, MultiMeshInstance3D};
use godot::prelude::*;
use smooth_core::history::Numbers;
use smooth_core::stages::View2D;
use smooth_core::world::{Frame, Tick};
use smooth_core::{Affine, Dim2};

use super::buffers;
use super::world::{drawn_transform, lock};
use crate::engine::{Twin, find, find_in_tree};
use crate::sinks::{canvas, renderer};
use crate::sources::camera_2d;
use crate::sources::scene::key_of;

thread_local! {
    /// Those that a Smooth node draws. Neither is borrowed during a call to the engine.
    static CAMERAS: RefCell<BTreeMap<InstanceId, Kept>> = RefCell::default();
    /// Those whose interpolation was off when they came under a Smooth node.
    static MULTIMESHES: RefCell<BTreeSet<InstanceId>> = RefCell::default();
}

#[derive(Clone, Copy)]
enum Kept {
    /// The view is `None` until it is taken from the engine's. The numbers are zoom and offset.
    Camera2D { view: Option<View2D>, numbers: Numbers<4> },
    /// `None` unless it is ours to blend.
    Camera3D(Option<Numbers<6>>),
}

/// A camera or a MultiMesh has come under a Smooth node.
pub fn note(id: InstanceId) {
    let kept = if let Some(camera) = find::<Camera2D>(id) {
        Kept::Camera2D { view: None, numbers: Numbers::at(zoom_and_offset(&camera)) }
    } else if find::<Camera3D>(id).is_some() {
        Kept::Camera3D(None)
    } else {
        if find::<Node>(id).is_some_and(|node| !node.is_physics_interpolated()) {
            MULTIMESHES.with_borrow_mut(|nodes| nodes.insert(id));
        }
        return;
    };
    CAMERAS.with_borrow_mut(|cameras| _ = cameras.entry(id).or_insert(kept));
}

/// Any node is leaving the tree.
pub fn forget(id: InstanceId) {
    CAMERAS.with_borrow_mut(|cameras| cameras.remove(&id));
    MULTIMESHES.with_borrow_mut(|nodes| nodes.remove(&id));
}

fn zoom_and_offset(camera: &Gd<Camera2D>) -> [f32; 4] {
    let (zoom, offset) = (camera.get_zoom(), camera.get_offset());
    [zoom.x, zoom.y, offset.x, offset.y]
}

fn for_each(mut visit: impl FnMut(Gd<Node>, &mut Kept)) {
    let mut start = Bound::Unbounded;
    let next = |start| {
        CAMERAS
            .with_borrow(|all| all.range((start, Bound::Unbounded)).next().map(|(a, b)| (*a, *b)))
    };
    while let Some((id, mut kept)) = next(start) {
        start = Bound::Excluded(id);
        find_in_tree(id).into_iter().for_each(|node| visit(node, &mut kept));
        CAMERAS.with_borrow_mut(|all| all.get_mut(&id).map(|old| *old = kept));
    }
}

pub fn begin_tick() {
    for_each(|node, kept| match kept {
        Kept::Camera2D { numbers, .. } => numbers.look(zoom_and_offset(&node.cast())),
        Kept::Camera3D(Some(lens)) => lens.look(renderer::lens_of(&node.cast())),
        _ => {}
    });
}

pub fn end_tick(&Tick { engine_interpolates, .. }: &Tick) {
    for_each(|node, kept| match kept {
        Kept::Camera2D { numbers, .. } => numbers.sample(zoom_and_offset(&node.cast())),
        Kept::Camera3D(lens) => {
            let is_ours = engine_interpolates && is_off_through_us(&node);
            let camera = node.cast();
            let now = renderer::lens_of(&camera);
            if is_ours {
                lens.get_or_insert(Numbers::at(now)).sample(now);
            } else if lens.take().is_some() {
                renderer::show_lens(&camera, now);
            }
        }
    });
    let multimeshes = MULTIMESHES.with_borrow(|all| engine_interpolates.then(|| all.clone()));
    for node in multimeshes.into_iter().flatten().filter_map(find).filter(is_off_through_us) {
        let multimesh = match node.try_cast::<MultiMeshInstance3D>() {
            Ok(node) => node.get_multimesh(),
            Err(node) => node.cast::<MultiMeshInstance2D>().get_multimesh(),
        };
        if let Some(multimesh) = multimesh.filter(|it| !buffers::writes(it.instance_id())) {
            renderer::interpolate_instances(multimesh.get_rid());
        }
    }
}

/// Whether the engine would interpolate the node but for the Smooth nodes above it.
fn is_off_through_us(node: &Gd<Node>) -> bool {
    let is_smooth = |node: &Gd<Node>| node.is_class("Smooth2D") || node.is_class("Smooth3D");
    let mut modes = std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .filter(|node| !is_smooth(node))
        .map(|node| node.get_physics_interpolation_mode());
    !node.is_physics_interpolated()
        && modes.find(|mode| *mode != PhysicsInterpolationMode::INHERIT)
            != Some(PhysicsInterpolationMode::OFF)
}

/// A node's picture has made a warp or, with `None`, a cut.
pub fn follow_jump(id: InstanceId, warp: Option<Affine2>) {
    CAMERAS.with_borrow_mut(|cameras| {
        if let Some(Kept::Camera2D { view, .. }) = cameras.get_mut(&id) {
            // After a cut the game decides whether smoothing glides there, and the engine knows.
            *view = view.zip(warp).map(|(view, by)| View2D {
                dragged: by.apply(view.dragged),
                smoothed: by.apply(view.smoothed),
                ..view
            });
        }
    });
}

/// Call it just before the frame is drawn.
pub fn render(frame: &Frame) {
    let (mut views, fraction) = (Vec::new(), frame.fraction as f32);
    for_each(|node, kept| match kept {
        Kept::Camera2D { view, numbers } => {
            let camera = node.cast::<Camera2D>();
            numbers.look(zoom_and_offset(&camera));
            views.extend(step_view(&camera, view, numbers.blend(fraction), frame));
        }
        Kept::Camera3D(Some(lens)) => {
            let camera = node.cast();
            lens.look(renderer::lens_of(&camera));
            renderer::show_lens(&camera, lens.blend(fraction));
        }
        _ => {}
    });
    for (id, view, screen, is_centered) in views {
        if let Some(camera) = find_in_tree(id) {
            canvas::show_view(&camera, &view, screen, is_centered);
        }
    }
}

fn step_view(
    camera: &Gd<Camera2D>,
    state: &mut Option<View2D>,
    [zoom_x, zoom_y, offset_x, offset_y]: [f32; 4],
    frame: &Frame,
) -> Option<(InstanceId, Affine2, Vec2, bool)> {
    let (last, id) = (state.take(), camera.instance_id());
    if !camera.is_current() || !lock::<Dim2>().explain().smooths(key_of(id)) {
        return None;
    }
    let (picture, mut properties) = (drawn_transform::<Dim2>(id)?, camera_2d::properties(camera)?);
    let engine = camera_2d::engine_view(camera, &properties);
    // Nothing tells of `reset_smoothing()` but that the engine's view has no lag left.
    let lag = |view: &View2D| view.smoothed.distance(view.dragged);
    let was_reset = |last: &View2D| lag(&engine) < 1e-3 && lag(last) > 1.0;
    let mut view = last.filter(|last| !was_reset(last)).unwrap_or_else(|| {
        let behind = picture.translation - camera.get_global_position().to_core();
        View2D { dragged: engine.dragged + behind, smoothed: engine.smoothed + behind, ..engine }
    });
    (properties.zoom, properties.offset) =
        (Vec2::new(zoom_x, zoom_y), Vec2::new(offset_x, offset_y));
    let delta = if camera.can_process() { frame.delta as f32 } else { 0.0 };
    let seen = view.step(&properties, &picture, delta);
    *state = Affine::is_finite(&seen).then_some(view);
    state.map(|_| (id, seen, properties.screen, properties.is_centered))
}
