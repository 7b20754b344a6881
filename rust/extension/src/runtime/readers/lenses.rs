//! The lenses of the cameras that Smooth draws, which are blended, held and cut with their poses.
//!
//! Only the renderer is told of a blend. The camera's own properties are never written to.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter::successors;

use godot::classes::{Camera3D, Engine};
use godot::prelude::*;
use smooth_core::history::Numbers;
use smooth_core::world::{Cover, Frame};
use smooth_core::{Dim2, Dim3};

use super::doppler;
use crate::engine::raw::node;
use crate::engine::{Twin, find, find_in_tree};
use crate::runtime::world::{Driven, drawn_transform, lock};
use crate::sinks::renderer;
use crate::sources::lens::{self, Lens};
use crate::sources::scene::key_of;

thread_local! {
    /// By camera. Nothing that can run a script is called while it is borrowed.
    static LENSES: RefCell<BTreeMap<InstanceId, Kept>> = RefCell::default();
}

struct Kept {
    numbers: Numbers<8>,
    before_tick: Lens,
    /// Whether the renderer has another lens than the camera's own.
    is_overridden: bool,
}

pub fn note(id: InstanceId) {
    if let Some(lens) = lens::read(id) {
        let mut kept = Kept { numbers: Numbers::at(lens), before_tick: lens, is_overridden: false };
        // A camera that is spawned in a tick may yet be set up.
        kept.numbers.cut(Engine::singleton().is_in_physics_frame());
        LENSES.with_borrow_mut(|lenses| _ = lenses.entry(id).or_insert(kept));
    }
}

pub fn forget(id: InstanceId) {
    let kept = LENSES.with_borrow_mut(|lenses| lenses.remove(&id));
    if kept.is_some_and(|kept| kept.is_overridden)
        && let Some((camera, own)) = find(id).zip(lens::read(id))
    {
        renderer::show_projection(&camera, own);
    }
}

pub fn begin_tick() {
    for_each(|_, kept, own| {
        kept.numbers.look(own);
        kept.before_tick = own;
    });
}

pub fn end_tick() {
    for_each(|camera, Kept { numbers, .. }, own| match camera.can_process() {
        _ if !is_blended::<Dim2>(camera) && !is_blended::<Dim3>(camera) => {
            *numbers = Numbers::at(own);
        }
        true => numbers.sample(own),
        false => numbers.hold(),
    });
}

/// The first thing in a frame.
pub fn advance(frame: &Frame) {
    for_each(|camera, Kept { numbers, .. }, _| match camera.can_process() {
        true => numbers.advance(frame.fraction as f32),
        false => numbers.hold(),
    });
}

pub fn cut(id: InstanceId) {
    let is_in_tick = Engine::singleton().is_in_physics_frame();
    LENSES.with_borrow_mut(|all| all.get_mut(&id).map(|kept| kept.numbers.cut(is_in_tick)));
}

/// A body's cut is one for its cameras' lenses, also if it stays where it is.
pub fn cut_beneath(body: InstanceId) {
    let is_beneath =
        |id: &InstanceId| successors(Some(*id), |it| node::parent(*it)).any(|it| it == body);
    let cameras: Vec<_> =
        LENSES.with_borrow(|all| all.keys().copied().filter(is_beneath).collect());
    cameras.into_iter().for_each(cut);
}

/// Whether a camera has another lens than when the tick began.
pub fn has_changed_in_tick(id: InstanceId) -> bool {
    LENSES.with_borrow(|all| all.get(&id).map(|kept| kept.before_tick)) != lens::read(id)
}

/// The lens that a camera is drawn with, as things stand.
pub fn drawn(id: InstanceId) -> Option<Lens> {
    let mut numbers = LENSES.with_borrow(|lenses| Some(lenses.get(&id)?.numbers))?;
    numbers.look(lens::read(id)?);
    Some(numbers.drawn())
}

/// Whether this frame has something to show, though the engine may know of no change.
pub fn need_drawing() -> bool {
    let is_back = |kept: &Kept| kept.is_overridden && kept.numbers.is_still();
    LENSES.with_borrow(|all| all.values().any(|kept| kept.numbers.moves() || is_back(kept)))
}

/// Call it when the renderer has the frame's pictures. A Camera2D's lens is part of its view.
pub fn render(frame: &Frame) {
    let mut shown = Vec::new();
    for_each(|node, kept, own| {
        let Ok(camera) = node.clone().try_cast::<Camera3D>() else { return };
        kept.numbers.look(own);
        let lens = kept.numbers.drawn();
        // The engine's own blend knows nothing of our cuts.
        let is_contested = frame.engine_interpolates && is_blended::<Dim3>(node);
        let is_contested = is_contested || doppler::is_muted(camera.instance_id());
        if std::mem::replace(&mut kept.is_overridden, lens != own) || lens != own || is_contested {
            shown.push((camera.instance_id(), lens));
        }
    });
    for (id, lens @ [right, up, ..]) in shown {
        let Some(camera) = find_in_tree::<Camera3D>(id) else { continue };
        let picture = drawn_transform::<Dim3>(id);
        let picture = picture.unwrap_or_else(|| camera.get_global_transform().to_core());
        renderer::show_camera(&camera, &picture, [right, up]);
        renderer::show_projection(&camera, lens);
    }
}

fn for_each(mut visit: impl FnMut(&Gd<Node>, &mut Kept, Lens)) {
    LENSES.with_borrow_mut(|lenses| {
        for (id, kept) in lenses {
            if let Some((camera, own)) = find::<Node>(*id).zip(lens::read(*id)) {
                visit(&camera, kept, own);
            }
        }
    });
}

fn is_blended<D: Driven>(camera: &Gd<Node>) -> bool {
    let cover = || lock::<D>().explain().cover(key_of(camera.instance_id()));
    find::<D::Node>(camera.instance_id()).is_some()
        && matches!(cover(), Cover::Ticks | Cover::All | Cover::Picture)
}
