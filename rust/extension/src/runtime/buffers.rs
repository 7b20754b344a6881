//! The crowds of SmoothBuffer objects: their ticks end here, and their MultiMeshes are written.
//!
//! A crowd can be pushed and sampled from any thread. No script runs while one is locked.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use godot::classes::{Engine, MultiMesh};
use godot::init::is_editor_hint;
use godot::prelude::*;
use smooth_core::value::{Number, Slots};
use smooth_core::world::{Frame, Tick};

use crate::engine::{defer, lock, on_main_thread, workers};
use crate::sinks::multimesh::Output;
use crate::sinks::packed;
use crate::sources::packed::{Content, with_slots};

static CROWDS: Mutex<Vec<Weak<Crowd>>> = Mutex::new(Vec::new());
/// The last frame, for what is pushed or sampled between the beats.
static FRAME: Mutex<Option<Frame>> = Mutex::new(None);

thread_local! {
    /// By their MultiMesh. They hold engine values, which stay on the main thread.
    static OUTPUTS: RefCell<BTreeMap<InstanceId, Option<Output>>> = RefCell::default();
}

/// One SmoothBuffer.
#[derive(Default)]
pub struct Crowd(Mutex<State>);

#[derive(Default)]
struct State {
    content: Content,
    teleport_distance: f64,
    multimesh: Option<InstanceId>,
    /// The weight that the MultiMesh was written for, unless the crowd has changed since.
    written_at: Option<f32>,
}

pub fn end_of_tick(tick: &Tick) {
    for_each_crowd(|crowd| {
        let mut state = crowd.state();
        if with_slots!(&mut state.content, slots => slots.end_tick(tick.is_paused)) == Some(true) {
            state.written_at = None;
        }
    });
    lock(&CROWDS).retain(|crowd| crowd.strong_count() > 0);
}

pub fn draw(frame: &Frame) {
    *lock(&FRAME) = Some(*frame);
    for_each_crowd(Crowd::draw);
}

/// Whether a SmoothBuffer blends this MultiMesh.
pub fn writes(multimesh: InstanceId) -> bool {
    OUTPUTS.with_borrow(|outputs| outputs.contains_key(&multimesh))
}

pub fn shut_down() {
    OUTPUTS.take();
    workers::shut_down();
}

fn for_each_crowd(work: impl Fn(&Crowd)) {
    let at = |index: usize| lock(&CROWDS).get(index).map(Weak::upgrade);
    (0..).map_while(at).flatten().for_each(|crowd| work(&crowd));
}

impl Crowd {
    pub fn new() -> Arc<Self> {
        let crowd = Arc::new(Self::default());
        if !is_editor_hint() {
            lock(&CROWDS).push(Arc::downgrade(&crowd));
        }
        crowd
    }

    /// The error is the problem and its cure.
    pub fn push(&self, values: &Variant) -> Result<(), String> {
        let in_tick = is_in_tick();
        let mut state = self.state();
        let teleport_distance = in_tick.then_some(state.teleport_distance);
        match state.multimesh.and_then(find_multimesh) {
            Some(multimesh) => state.content.push_instances(values, &multimesh, teleport_distance),
            None => state.content.push(values, teleport_distance),
        }?;
        state.written_at = None;
        drop(state);
        if !in_tick && on_main_thread() {
            self.draw();
        }
        Ok(())
    }

    pub fn sample(&self) -> Variant {
        let content = &mut self.state().content;
        let t = if is_in_tick() { None } else { with_slots!(content, slots => advance(slots)) };
        packed::blend(content, t)
    }

    /// `None` stands for all slots.
    pub fn snap(&self, slot: Option<usize>) {
        let mut state = self.state();
        with_slots!(&mut state.content, slots => slots.snap(slot));
        state.written_at = None;
    }

    pub fn teleport_distance(&self) -> f64 {
        self.state().teleport_distance
    }

    pub fn set_teleport_distance(&self, distance: f64) {
        self.state().teleport_distance = distance;
    }

    /// Starts afresh, as what was pushed for one MultiMesh means nothing to another.
    pub fn set_multimesh(&self, multimesh: Option<InstanceId>) {
        let mut state = self.state();
        if state.multimesh != multimesh {
            state.content = Content::default();
            let old = std::mem::replace(&mut state.multimesh, multimesh);
            drop(state);
            old.into_iter().for_each(release);
        }
    }

    fn draw(&self) {
        let mut state = self.state();
        let State {
            content: Content::Instances(layout, slots),
            multimesh: Some(id),
            written_at,
            ..
        } = &mut *state
        else {
            return;
        };
        let t = if slots.is_moving() { advance(slots) } else { 1.0 };
        if written_at.replace(t) == Some(t) {
            return;
        }
        let (Some(mut multimesh), id, layout) = (find_multimesh(*id), *id, *layout) else { return };
        // Writing may report an error, and so run a script. Its place stays, which spares allocating.
        let taken = OUTPUTS.with_borrow_mut(|outputs| outputs.entry(id).or_default().take());
        let mut output = taken.unwrap_or_else(|| Output::new(&multimesh));
        packed::blend_instances(layout, slots.ends(), t, &mut output.buffer);
        drop(state);
        output.write(&mut multimesh, layout);
        OUTPUTS.with_borrow_mut(|outputs| outputs.insert(id, Some(output)));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl Drop for Crowd {
    fn drop(&mut self) {
        self.set_multimesh(None);
    }
}

/// Hands a MultiMesh back to the engine.
fn release(id: InstanceId) {
    if !on_main_thread() {
        return defer(move || release(id));
    }
    if let Some(Some(output)) = OUTPUTS.with_borrow_mut(|outputs| outputs.remove(&id)) {
        output.release();
    }
}

fn find_multimesh(id: InstanceId) -> Option<Gd<MultiMesh>> {
    Gd::try_from_instance_id(id).ok()
}

fn advance<N: Number>(slots: &mut Slots<N>) -> f32 {
    let frame = lock(&FRAME).unwrap_or_default();
    slots.advance(frame.is_paused, frame.fraction as f32)
}

/// The editor has no beats, so there every push is shown as it is.
fn is_in_tick() -> bool {
    Engine::singleton().is_in_physics_frame() && !is_editor_hint()
}
