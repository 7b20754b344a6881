//! Just before a frame is drawn: handing each dimension's pictures to the renderer.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use godot::classes::{CanvasItem, DisplayServer, Os, RenderingServer};
use godot::prelude::*;
use smooth_core::stages::PixelGrid;
use smooth_core::world::Frame;
use smooth_core::{Dim2, Dim3};

use super::properties;
use super::readers::{
    cameras, draw_order, lenses, motion_vectors, pixel_views, remotes, soft_bodies,
};
use super::settle::step;
use super::world::{drawn_transform, lock};
use crate::engine::{Twin, find, find_in_tree, report};
use crate::sinks::canvas::Items;
use crate::sinks::detour;
use crate::sinks::renderer::{self, Instances};
use crate::sources::scene::key_of;

thread_local! {
    /// They are kept from frame to frame for their memory's sake, and taken out while in use.
    static RENDERERS: Cell<(Items, Instances)> = Cell::default();
}

/// Whether the engine draws its frames, which it does not when headless or minimised.
pub fn is_on() -> bool {
    DisplayServer::singleton().window_can_draw()
        && RenderingServer::singleton().is_render_loop_enabled()
}

/// In low-processor mode a frame is drawn only if the renderer was told of a change, and it hears
/// of our pictures only as the frame is drawn. Call it before they are worked out.
pub fn ask_for_frame(values_move: bool) {
    if Os::singleton().is_in_low_processor_usage_mode()
        && (values_move
            || lock::<Dim2>().needs_drawing()
            || lock::<Dim3>().needs_drawing()
            || lenses::need_drawing())
    {
        renderer::note_change();
    }
}

/// `listener` is the one that [`cameras::begin_frame`] takes.
pub fn render(frame: &Frame, listener: &mut Gd<Node>) {
    finish();
    let (mut items, mut instances) = RENDERERS.take();
    if items.check_viewports() {
        step::<Dim2, _>(|world| world.wake_all());
    }
    // Idle timers and tweens may have moved things since the frame's scripts.
    step::<Dim2, _>(|world| world.last_redraw());
    step::<Dim3, _>(|world| world.last_redraw());
    cameras::render(frame, listener);
    properties::render();

    lock::<Dim2>().present(&mut items);
    frame.engine_interpolates.then(|| remotes::present::<Dim2>(&mut items));
    let own = |id| Some(find_in_tree::<CanvasItem>(id)?.get_global_transform().to_core());
    let picture_of = |id| drawn_transform::<Dim2>(id).or_else(|| own(id));
    items.send(frame.engine_interpolates, picture_of).into_iter().for_each(warn_of_rounding);
    draw_order::render();
    if frame.engine_interpolates && renderer::blends_instances() {
        warn_of_blended_instances();
    } else {
        instances.keep_past(!lock::<Dim3>().is_asleep() && motion_vectors::are_in_use());
        lock::<Dim3>().present(&mut instances);
        frame.engine_interpolates.then(|| remotes::present::<Dim3>(&mut instances));
        instances.send();
        motion_vectors::reset_jumped();
        lenses::render(frame);
        soft_bodies::render();
    }
    pixel_views::render();
    RENDERERS.set((items, instances));
}

/// Undoes what was only for the renderer to see. May run a user's script.
pub fn finish() {
    soft_bodies::after_drawing();
    detour::put_bodies_back();
}

fn warn_of_blended_instances() {
    thread_local!(static HAS_WARNED: Cell<bool> = const { Cell::new(false) });
    if !lock::<Dim3>().is_asleep() && !HAS_WARNED.replace(true) {
        report::warning(
            "Smooth3D",
            "physics_interpolation",
            "Godot 4.4 would blend each picture a second time, so parts and in-place nodes are left \
             to the engine. Turn the project's Physics Interpolation off, or use Godot 4.5 or later.",
        );
    }
}

fn warn_of_rounding(id: InstanceId) {
    thread_local!(static WARNED: RefCell<HashSet<InstanceId>> = RefCell::default());
    let is_new = |warned: &mut HashSet<InstanceId>| {
        warned.retain(|id| id.lookup_validity());
        warned.insert(id)
    };
    let settings = lock::<Dim2>().nodes().settings(key_of(id));
    if settings.pixel_snap
        && WARNED.with_borrow_mut(is_new)
        && let Some(node) = find(id)
    {
        let problem = match settings.pixel_grid {
            PixelGrid::World => {
                "the viewport snaps this node along the axes of a turned or scaled parent, which can \
                 move it off its pixel. Turn the viewport's Snap 2D Transforms to Pixel off, or make \
                 this node top_level."
            }
            PixelGrid::Screen => {
                "the viewport rounds this node to the world's pixels again. Turn the viewport's Snap \
                 2D Transforms to Pixel off."
            }
        };
        report::warning(report::describe(&node), "pixel_snap", problem);
    }
}
