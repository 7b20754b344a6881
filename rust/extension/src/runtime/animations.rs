//! Finding the nodes that animations move in physics ticks, which are then read in every tick.
//!
//! Nothing tells of a change to a mixer, so each is looked at when it is new, and later in turns.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Bound;

use godot::classes::AnimationMixer;
use godot::classes::animation_mixer::AnimationCallbackModeProcess;
use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

use super::world::lock;
use crate::engine::find_in_tree;
use crate::engine::raw::node::Class;
use crate::sources::scene::key_of;

/// How many of the mixers that are not new are looked at in one tick.
const BUDGET: usize = 2;

#[derive(Default)]
struct Mixers {
    /// Those in the tree, each with how many animations it had when they were last gone through.
    all: BTreeMap<InstanceId, usize>,
    new: Vec<InstanceId>,
    last_turn: Option<InstanceId>,
}

thread_local! {
    /// It is never borrowed during a call to the engine.
    static MIXERS: RefCell<Mixers> = RefCell::default();
}

/// Any node has entered the tree or is leaving it.
pub fn note(id: InstanceId, has_entered: bool) {
    static MIXER: Class = Class::new("AnimationMixer");
    if MIXER.has(id) {
        MIXERS.with_borrow_mut(|mixers| mixers.note(id, has_entered));
    }
}

/// Call it before anything moves in a tick.
pub fn begin_tick() {
    let due = MIXERS.with_borrow_mut(Mixers::take_due);
    for node in due.into_iter().filter_map(newly_animated).flatten() {
        lock::<Dim2>().note_animated(key_of(node));
        lock::<Dim3>().note_animated(key_of(node));
    }
}

impl Mixers {
    fn note(&mut self, id: InstanceId, has_entered: bool) {
        if has_entered {
            self.all.insert(id, 0);
            self.new.push(id);
        } else {
            self.all.remove(&id);
        }
    }

    fn take_due(&mut self) -> Vec<InstanceId> {
        let start = self.last_turn.map_or(Bound::Unbounded, Bound::Excluded);
        let in_turn = self.all.range((start, Bound::Unbounded)).map(|(id, _)| *id).take(BUDGET);
        self.last_turn = in_turn.clone().nth(BUDGET - 1);
        std::mem::take(&mut self.new).into_iter().chain(in_turn).collect()
    }
}

/// The nodes that a mixer in physics mode names, if it has other animations than it last had.
fn newly_animated(id: InstanceId) -> Option<Vec<InstanceId>> {
    let mixer = find_in_tree::<AnimationMixer>(id)?;
    let is_in_ticks = mixer.get_callback_mode_process() == AnimationCallbackModeProcess::PHYSICS;
    let names = is_in_ticks.then(|| mixer.get_animation_list())?;
    if MIXERS.with_borrow_mut(|mixers| mixers.all.insert(id, names.len())) == Some(names.len()) {
        return None;
    }
    let root = mixer.get_node_or_null(&mixer.get_root_node())?;
    let mut nodes = Vec::new();
    for animation in
        names.as_slice().iter().filter_map(|it| mixer.get_animation(&StringName::from(it)))
    {
        let paths = (0..animation.get_track_count()).map(|track| animation.track_get_path(track));
        nodes.extend(paths.filter_map(|path| Some(root.get_node_or_null(&path)?.instance_id())));
    }
    nodes.dedup();
    Some(nodes)
}
