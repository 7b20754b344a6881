//! Just before a frame is drawn: handing each dimension's pictures to the renderer.

use std::cell::RefCell;
use std::collections::HashSet;

use godot::classes::CanvasItem;
use godot::prelude::*;
use smooth_core::world::Jumped;
use smooth_core::{Dim2, Dim3};

use super::world::lock;
use super::{cameras, nodes};
use crate::engine::body::Physics;
use crate::engine::{Twin, find, find_in_tree, report};
use crate::sinks::{canvas, renderer};
use crate::sources::meshes;
use crate::sources::scene::{Tree, id_of, key_of};

pub trait Rendered: Physics {
    fn render(engine_interpolates: bool);
    /// These pictures have just jumped.
    fn after_jumps(jumped: &[Jumped<Self, Tree<Self>>]);
}

impl Rendered for Dim3 {
    fn render(_engine_interpolates: bool) {
        lock::<Self>().render(&mut renderer::Instances::new(), meshes::may_mute());
    }

    fn after_jumps(jumped: &[Jumped<Self, Tree<Self>>]) {
        // A script that ran during the writes may have freed any of them.
        let alive = jumped.iter().filter(|jump| id_of(jump.key).lookup_validity());
        renderer::reset_motion_vectors(alive.map(|jump| jump.visual));
    }
}

impl Rendered for Dim2 {
    fn render(engine_interpolates: bool) {
        let mut items = canvas::Items::new(engine_interpolates);
        lock::<Self>().render(&mut items, false);
        let own = |id| Some(find_in_tree::<CanvasItem>(id)?.get_global_transform().to_core());
        let rounded_off = items.finish(|id| nodes::drawn_transform::<Self>(id).or_else(|| own(id)));
        rounded_off.into_iter().for_each(warn_of_rounding);
    }

    fn after_jumps(jumped: &[Jumped<Self, Tree<Self>>]) {
        jumped.iter().for_each(|jump| cameras::follow_jump(id_of(jump.key), jump.warp));
    }
}

/// Call it early in a frame: the moves of muted meshes alone would not have it drawn.
pub fn keep_drawing() {
    if meshes::draws_only_changes() {
        lock::<Dim3>().unmute_all(&mut renderer::Instances::new());
    }
}

fn warn_of_rounding(id: InstanceId) {
    thread_local!(static WARNED: RefCell<HashSet<InstanceId>> = RefCell::default());
    let is_new = |warned: &mut HashSet<InstanceId>| {
        warned.retain(|id| id.lookup_validity());
        warned.insert(id)
    };
    let snaps = lock::<Dim2>().settings(key_of(id)).pixel_snap;
    if snaps
        && WARNED.with_borrow_mut(is_new)
        && let Some(node) = find(id)
    {
        report::warning(
            report::describe(&node),
            "pixel_snap",
            "the viewport snaps this node along the axes of a turned or scaled parent, which can move \
             it off its pixel. Turn the viewport's Snap 2D Transforms to Pixel off, or make this \
             node top_level.",
        );
    }
}
