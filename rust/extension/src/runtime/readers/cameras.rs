//! The views of the Camera2D nodes that Smooth draws, which are made from their pictures.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec2};
use godot::classes::{Camera2D, Engine};
use godot::prelude::*;
use smooth_core::stages::{self, Followed, PixelGrid, View2D, ViewGrid};
use smooth_core::world::Frame;
use smooth_core::{Affine, Dim2};

use super::{lenses, pixel_views};
use crate::engine::{Twin, find, find_in_tree};
use crate::runtime::world::{drawn_transform, lock};
use crate::sinks::canvas;
use crate::sinks::viewports::CanvasTransforms;
use crate::sources::scene::key_of;
use crate::sources::{camera_2d, screens};

thread_local! {
    /// Each camera's view as it was last drawn, or `None` until it is taken from the engine's. It
    /// is not borrowed during a call to the engine.
    static VIEWS: RefCell<BTreeMap<InstanceId, Option<View2D>>> = RefCell::default();
    static CANVAS_TRANSFORMS: RefCell<CanvasTransforms> = RefCell::default();
    /// The frame that scripts are in, with the time that is still to pass until it is drawn. It is
    /// `None` in ticks.
    static FRAME: Cell<Option<Frame>> = const { Cell::new(None) };
    /// The cameras that have scrolled in a tick since the last frame although the engine blends
    /// them. That is the only trace that `reset_smoothing()` then leaves.
    static SCROLLED: RefCell<BTreeSet<InstanceId>> = RefCell::default();
}

/// What a camera shows in one frame.
struct Shot {
    view: View2D,
    /// From the screen to the world.
    seen: Affine2,
    properties: stages::Camera2D,
}

pub fn note(id: InstanceId) {
    if find::<Camera2D>(id).is_some() {
        VIEWS.with_borrow_mut(|views| _ = views.entry(id).or_default());
    }
}

pub fn forget(id: InstanceId) {
    VIEWS.with_borrow_mut(|views| views.remove(&id));
}

/// A node's picture has made a warp or, with `None`, a cut.
pub fn follow_jump(id: InstanceId, warp: Option<Affine2>) {
    VIEWS.with_borrow_mut(|views| {
        if let Some(view) = views.get_mut(&id) {
            // After a cut the game decides whether smoothing glides there, and the engine knows.
            *view = view
                .zip(warp)
                .map(|(it, by)| View2D::new(by.apply(it.dragged), by.apply(it.smoothed), it.angle));
        }
    });
}

pub fn begin_tick() {
    FRAME.set(None);
    CANVAS_TRANSFORMS.with_borrow_mut(CanvasTransforms::restore);
}

/// Call it before the frame's scripts run. `listener` passes `_camera_moved` on to [`hear`].
pub fn begin_frame(frame: &Frame, listener: &mut Gd<Node>) {
    FRAME.set(Some(*frame));
    set_canvas_transforms(&shots(frame), listener);
}

/// A Camera2D has given its viewport this transform.
pub fn hear(transform: Transform2D, listener: &mut Gd<Node>) {
    if let Some(frame) = FRAME.get() {
        CANVAS_TRANSFORMS.with_borrow_mut(|transforms| transforms.hear(transform));
        return set_canvas_transforms(&shots(&frame), listener);
    }
    if !Engine::singleton().is_in_physics_frame() {
        return;
    }
    let has_scrolled = |camera: &Gd<Camera2D>| {
        let (id, viewport) = (camera.instance_id(), camera_2d::viewport_of(camera));
        // A change of the lens scrolls too.
        (camera.is_physics_interpolated_and_enabled() && !lenses::has_changed_in_tick(id))
            && viewport.is_some_and(|it| it.get_canvas_transform() == transform)
    };
    let cameras: Vec<_> = VIEWS.with_borrow(|views| views.keys().copied().collect());
    let scrolled = cameras.into_iter().filter_map(find_in_tree).filter(has_scrolled);
    SCROLLED.with_borrow_mut(|all| all.extend(scrolled.map(|it| it.instance_id())));
}

/// Call it just before the frame is drawn.
pub fn render(frame: &Frame, listener: &mut Gd<Node>) {
    // The listener is not to take what we tell the parallax layers for the engine's.
    let (shots, is_in_frame) = (shots(frame), FRAME.take().is_some());
    VIEWS.with_borrow_mut(|views| {
        views.iter_mut().for_each(|(id, view)| *view = shots.get(id).map(|shot| shot.view));
    });
    SCROLLED.take();
    if is_in_frame {
        set_canvas_transforms(&shots, listener);
    }
    for (id, Shot { seen, properties, .. }) in shots {
        if let Some(camera) = find_in_tree(id) {
            canvas::show_view(&camera, &seen, properties.screen, properties.is_centered);
        }
    }
    FRAME.set(is_in_frame.then_some(Frame { delta: 0.0, ..*frame }));
}

fn set_canvas_transforms(shots: &BTreeMap<InstanceId, Shot>, listener: &mut Gd<Node>) {
    let drawn = shots.iter().filter_map(|(id, shot)| {
        let viewport = camera_2d::viewport_of(&find_in_tree(*id)?)?;
        Some((viewport, Twin::from_core(shot.seen.try_inverse()?)))
    });
    CANVAS_TRANSFORMS.with_borrow_mut(|transforms| transforms.show(drawn.collect(), listener));
}

/// What each current camera will show in this frame, unless a script changes something.
fn shots(frame: &Frame) -> BTreeMap<InstanceId, Shot> {
    let shoot = |(id, last)| Some((id, shot(&find_in_tree(id)?, last, frame)?));
    VIEWS.with_borrow(BTreeMap::clone).into_iter().filter_map(shoot).collect()
}

fn shot(camera: &Gd<Camera2D>, last: Option<View2D>, frame: &Frame) -> Option<Shot> {
    let id = camera.instance_id();
    if !camera.is_current() || !lock::<Dim2>().explain().smooths(key_of(id)) {
        return None;
    }
    let (mut picture, mut properties) =
        (drawn_transform::<Dim2>(id)?, camera_2d::properties(camera)?);
    let viewport = camera_2d::viewport_of(camera)?;
    // A SmoothPixelView rounds the view itself, and needs the rest.
    let is_enlarged = pixel_views::shows(&viewport);
    let grid = lock::<Dim2>().view_grid(key_of(id)).filter(|_| !is_enlarged);
    if is_enlarged || grid.is_some() {
        picture.translation -= lock::<Dim2>().rounding(key_of(id));
    }
    let engine = camera_2d::engine_view(camera, &properties);
    // Nothing tells of `reset_smoothing()` but that the engine's view has no lag left.
    let lag = |view: &View2D| view.smoothed.distance(view.dragged);
    let was_reset = |last: &View2D| lag(&engine) < 1e-3 && lag(last) > 1.0;
    let mut view = last.filter(|last| !was_reset(last)).unwrap_or_else(|| {
        if last.is_none() && SCROLLED.with_borrow(|all| all.contains(&id)) {
            let place = picture.translation;
            return View2D::new(place, place, engine.angle);
        }
        let behind = picture.translation - camera.get_global_position().to_core();
        View2D::new(engine.dragged + behind, engine.smoothed + behind, engine.angle)
    });
    let [x, y, zoom_x, zoom_y, ..] = lenses::drawn(id)?;
    (properties.offset, properties.zoom) = (Vec2::new(x, y), Vec2::new(zoom_x, zoom_y));
    let delta = if camera.can_process() { frame.delta as f32 } else { 0.0 };
    let mut seen = view.step(&properties, &picture, delta);
    if let Some(grid) = grid {
        let grid = match grid {
            PixelGrid::World => ViewGrid::World,
            PixelGrid::Screen => ViewGrid::Screen(screens::stretch(&viewport)),
        };
        let itself = Followed { exact: picture.translation, drawn: picture.translation };
        let follow = |step| lock::<Dim2>().followed_by(key_of(id), step / delta).unwrap_or(itself);
        seen = view.snap(&properties, seen, grid, follow);
    }
    Affine::is_finite(&seen).then_some(Shot { view, seen, properties })
}
