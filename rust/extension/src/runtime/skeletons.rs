//! What SmoothSkeleton3D nodes do at each moment.
//!
//! A skeleton runs its modifiers whenever a pose has changed, and once in each frame or tick,
//! according to its mode. A run in a tick is only watched, and a run in a frame gets the blend. A
//! ragdoll's blend goes in right after its simulator, so that the simulator's influence and all
//! later modifiers apply to it. In a frame without a run we ask for one, unless spring bones would
//! take a step in it.
//!
//! The engine undoes our poses after each run, but not the BoneAttachment3D nodes that followed
//! them. Those we put back for each tick.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use glam::Affine3A;
use godot::classes::skeleton_3d::ModifierCallbackModeProcess;
use godot::classes::{Engine, PhysicalBoneSimulator3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use smooth_core::value::Bones;
use smooth_core::world::Frame;
use smooth_core::{Affine, Dim3};

use super::world::{self, drawn_transform};
use crate::engine::{self, Twin, find_in_tree, lock};
use crate::sinks::bones as sink;
use crate::sources::bones as source;
use crate::sources::scene::key_of;

/// The rigs in the tree, by their modifier.
static RIGS: Mutex<BTreeMap<InstanceId, Arc<Rig>>> = Mutex::new(BTreeMap::new());

/// One SmoothSkeleton3D. Its skeleton may run on another thread than ours.
pub struct Rig {
    modifier: InstanceId,
    state: Mutex<State>,
    /// The simulators that tell us when they have run.
    heard: Mutex<BTreeSet<InstanceId>>,
}

#[derive(Default)]
struct State {
    /// Empty until the modifiers have run.
    bones: Bones,
    in_tick: bool,
    /// The number of the last frame.
    frame: u64,
    wants_cut: bool,
    /// The next run of the modifiers is one that we asked for.
    runs_for_us: bool,
    skin: Skin,
    /// The bones that each simulator poses.
    simulators: BTreeMap<InstanceId, Vec<usize>>,
    /// The simulated bones, each with its body.
    limbs: Vec<(usize, InstanceId)>,
    /// The attachments to look after, each with its bone.
    attachments: Vec<(InstanceId, i32)>,
    displaced: BTreeMap<InstanceId, Displaced>,
}

/// What the skin was last posed with.
#[derive(Clone, Copy, Default, PartialEq)]
enum Skin {
    #[default]
    Plain,
    Blended,
    /// A tick's pose, which has replaced a blend.
    Outdated,
}

/// An attachment that has followed a blend.
#[derive(Clone, Copy)]
struct Displaced {
    bone: i32,
    simulated: Transform3D,
    drawn: Transform3D,
    frame: u64,
}

/// The first thing in a tick.
pub fn restore() {
    for (rig, skeleton) in at_work() {
        // A pose from an input event is still waiting, and would pass for this tick's.
        sink::flush(&skeleton);
        let mut state = rig.state();
        (state.in_tick, state.wants_cut) = (true, false);
        state.bones.start_tick();
        drop(state);
        if skeleton.is_instance_valid() && skeleton.can_process() {
            rig.place_attachments(&skeleton, |attachment| attachment.simulated);
        }
    }
}

/// Call it once the world has read the physics server's step.
pub fn follow_step() {
    at_work().for_each(|(rig, _)| rig.lead());
}

/// The last thing in a tick. Returns whether the next will have anything to restore.
pub fn sample() -> bool {
    let mut is_moving = false;
    for (rig, skeleton) in at_work() {
        let (mut simulated, mut limbs) = (Vec::new(), Vec::new());
        let mut simulators = BTreeMap::new();
        for simulator in source::simulators(&skeleton) {
            let own = source::simulated(&skeleton, &simulator);
            simulators.insert(simulator.instance_id(), own.iter().map(|(_, it)| it.bone).collect());
            limbs.extend(own.iter().map(|(body, limb)| (limb.bone, *body)));
            simulated.extend(own.into_iter().map(|(_, limb)| limb));
            rig.listen_to(&simulator);
        }
        let (place, is_paused) = (skeleton.get_global_transform(), !skeleton.can_process());
        let attachments = source::attachments(&skeleton);
        let mut state = rig.state_for(&skeleton);
        state.bones.end_tick(place.to_core(), &simulated, is_paused);
        if state.wants_cut {
            state.bones.cut();
        }
        (state.in_tick, state.simulators, state.attachments) = (false, simulators, attachments);
        state.limbs = limbs;
        is_moving |= state.bones.is_moving() || !simulated.is_empty();
    }
    is_moving
}

/// The first thing in a frame.
pub fn draw(frame: &Frame) {
    for (rig, mut skeleton) in at_work() {
        let is_paused = !skeleton.can_process();
        let runs_anyway = !is_paused
            && skeleton.get_modifier_callback_mode_process() == ModifierCallbackModeProcess::IDLE;
        rig.lead();
        let mut state = rig.state();
        state.frame = frame.number;
        let has_advanced = state.bones.advance(is_paused, frame.fraction as f32);
        let is_due = match state.bones.is_moving() {
            true => !is_paused || has_advanced || state.skin != Skin::Blended,
            false => state.skin != Skin::Plain,
        };
        let has_springs = is_due && !runs_anyway && source::has_springs(&skeleton);
        state.runs_for_us = is_due && !runs_anyway && !has_springs;
        let is_moving = state.bones.is_moving();
        drop(state);
        if has_springs {
            rig.pose_without_modifiers(&skeleton);
        } else if is_due && !runs_anyway {
            sink::touch(&mut skeleton);
        }
        // Until the modifiers run, scripts find an attachment where it was last drawn, as ever.
        rig.place_attachments(&skeleton, if is_moving { |at| at.drawn } else { |at| at.simulated });
    }
}

pub fn is_in_use() -> bool {
    !lock(&RIGS).is_empty()
}

/// A cut, if this node has a rig.
pub fn snap(node: InstanceId) {
    let rig = lock(&RIGS).get(&node).cloned();
    rig.inspect(|rig| rig.snap());
}

/// The rigs that are in the tree, active and under a skeleton. The others forget their past.
fn at_work() -> impl Iterator<Item = (Arc<Rig>, Gd<Skeleton3D>)> {
    let rigs: Vec<_> = lock(&RIGS).values().cloned().collect();
    rigs.into_iter().filter_map(|rig| {
        let skeleton = rig.skeleton();
        if skeleton.is_none() {
            *rig.state() = State::default();
        }
        Some((rig, skeleton?))
    })
}

impl Rig {
    pub fn new(modifier: InstanceId) -> Arc<Self> {
        Arc::new(Self { modifier, state: Mutex::default(), heard: Mutex::default() })
    }

    pub fn enter(self: &Arc<Self>) {
        self.state().in_tick = Engine::singleton().is_in_physics_frame();
        lock(&RIGS).insert(self.modifier, self.clone());
    }

    pub fn exit(&self) {
        lock(&RIGS).remove(&self.modifier);
        *self.state() = State::default();
    }

    /// A cut. In a tick it covers the moves that are still to come.
    pub fn snap(&self) {
        let mut state = self.state();
        state.wants_cut = true;
        state.bones.cut();
        if !state.in_tick {
            state.bones.forget_world();
        }
    }

    /// The modifier's turn in a run.
    pub fn modify(&self) {
        let Some(mut skeleton) = self.skeleton() else { return };
        let poses = source::poses(&skeleton);
        let has_limbs = self.state().bones.limbs().next().is_some();
        let to_skeleton = has_limbs.then(|| to_skeleton(&skeleton)).flatten();
        // Asking for a global pose may have the skeleton emit signals.
        let state = self.state_for(&skeleton);
        let displaced = state.in_tick.then(|| state.displaced.values().map(|at| at.bone).collect());
        let displaced: Vec<_> = displaced.unwrap_or_default();
        drop(state);
        let displaced: Vec<_> =
            displaced.into_iter().map(|it| skeleton.get_bone_global_pose(it)).collect();
        let mut state = self.state_for(&skeleton);
        let before = state.skin;
        if state.in_tick {
            state.bones.pose_in_tick(&poses);
            state.displaced.values_mut().zip(displaced).for_each(|(at, pose)| at.simulated = pose);
            state.skin = if before == Skin::Plain { Skin::Plain } else { Skin::Outdated };
        } else {
            let ran_for_us = std::mem::take(&mut state.runs_for_us);
            state.bones.pose_in_frame(&poses, ran_for_us);
            state.skin = if state.bones.is_moving() { Skin::Blended } else { Skin::Plain };
        }
        if state.skin != Skin::Blended {
            if state.skin == Skin::Plain {
                state.displaced.clear();
            }
            drop(state);
            // The engine poses the skin only if a bone was written to.
            if before != Skin::Plain {
                sink::touch(&mut skeleton);
            }
            return;
        }
        let blended: Vec<_> = state.bones.blended().collect();
        let limbs: Vec<_> = state.bones.limbs().collect();
        drop(state);
        // A limb has its place in the world already, and must not move with its parent's blend.
        let limb = |bone| {
            let pose = skeleton.get_bone_global_pose(bone as i32).to_core();
            let released = self.state().bones.released(bone, &pose).zip(to_skeleton);
            (bone, released.map_or(pose, |(pose, to_skeleton)| to_skeleton * pose))
        };
        let limbs: Vec<_> = limbs.into_iter().map(limb).collect();
        self.displace(&mut skeleton, |skeleton| {
            sink::set_poses(skeleton, &blended);
            sink::set_global_poses(skeleton, &limbs);
        });
    }

    /// Has the limbs drawn a step ahead whose bodies are.
    fn lead(&self) {
        let limbs = std::mem::take(&mut self.state().limbs);
        for (bone, body) in limbs {
            let by = world::lock::<Dim3>().next_move(key_of(body));
            by.inspect(|by| self.state().bones.lead(bone, by));
        }
    }

    /// Poses the skins with the blend of what the modifiers made in the last two ticks.
    fn pose_without_modifiers(&self, skeleton: &Gd<Skeleton3D>) {
        let to_skeleton = to_skeleton(skeleton).unwrap_or_default();
        let mut state = self.state_for(skeleton);
        let (poses, frame) = (state.bones.global_poses(&to_skeleton), state.frame);
        state.skin = if state.bones.is_moving() { Skin::Blended } else { Skin::Plain };
        let displaced = state.attachments.iter().filter_map(|&(node, bone)| {
            let [simulated, drawn] = poses.get(bone as usize)?.map(Twin::from_core);
            Some((node, Displaced { bone, simulated, drawn, frame }))
        });
        state.displaced = displaced.collect();
        drop(state);
        let drawn: Vec<_> = poses.iter().map(|[_, drawn]| *drawn).collect();
        source::skins(skeleton).iter().for_each(|skin| sink::pose_skin(skeleton, skin, &drawn));
    }

    /// The connection lasts as long as the simulator, and does nothing once the rig is gone.
    fn listen_to(self: &Arc<Self>, simulator: &Gd<PhysicalBoneSimulator3D>) {
        let (rig, id) = (Arc::downgrade(self), simulator.instance_id());
        if lock(&self.heard).insert(id) {
            let callable = engine::callable("smooth_ragdoll", move |_| {
                rig.upgrade().inspect(|rig| rig.modify_ragdoll(id));
            });
            Signal::from_object_signal(simulator, "modification_processed").connect(&callable);
        }
    }

    /// A simulator has just posed its bones.
    fn modify_ragdoll(&self, simulator: InstanceId) {
        let Some(mut skeleton) = self.skeleton() else { return };
        let state = self.state_for(&skeleton);
        let Some(own) = state.simulators.get(&simulator) else { return };
        if state.in_tick || own.is_empty() {
            return;
        }
        let mut limbs: Vec<_> =
            state.bones.blended_limbs().filter(|(bone, _)| own.contains(bone)).collect();
        drop(state);
        let Some(to_skeleton) = to_skeleton(&skeleton) else { return };
        limbs.iter_mut().for_each(|(_, pose)| *pose = to_skeleton * *pose);
        self.displace(&mut skeleton, |skeleton| sink::set_global_poses(skeleton, &limbs));
    }

    /// Runs `write`, and notes what it will do to the attachments.
    fn displace(&self, skeleton: &mut Gd<Skeleton3D>, write: impl FnOnce(&mut Gd<Skeleton3D>)) {
        let frame = self.state().frame;
        let attachments = self.state().attachments.clone();
        let poses = |skeleton: &Gd<Skeleton3D>| -> Vec<_> {
            attachments.iter().map(|(_, bone)| skeleton.get_bone_global_pose(*bone)).collect()
        };
        let before = poses(skeleton);
        write(skeleton);
        let after = poses(skeleton);
        let displaced = &mut self.state().displaced;
        for ((node, bone), (simulated, drawn)) in
            attachments.iter().zip(before.into_iter().zip(after))
        {
            // The ragdoll's write may have come before this one.
            let earlier = displaced
                .get(node)
                .filter(|earlier| earlier.frame == frame && earlier.drawn == simulated);
            let simulated = earlier.map_or(simulated, |earlier| earlier.simulated);
            displaced.insert(*node, Displaced { bone: *bone, simulated, drawn, frame });
        }
    }

    /// May run a user's script.
    fn place_attachments(&self, skeleton: &Gd<Skeleton3D>, choose: fn(&Displaced) -> Transform3D) {
        if self.state().displaced.is_empty() {
            return;
        }
        // One that has left, or has gone to another bone, is no longer ours to put back.
        let attached = source::attachments(skeleton);
        let mut state = self.state();
        state.displaced.retain(|node, at| attached.contains(&(*node, at.bone)));
        let poses: Vec<_> = state.displaced.iter().map(|(node, at)| (*node, choose(at))).collect();
        drop(state);
        let place = skeleton.get_global_transform();
        poses.into_iter().for_each(|(node, pose)| sink::attach(node, place, pose));
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        let modifier = find_in_tree::<SkeletonModifier3D>(self.modifier)?;
        if modifier.is_active() { modifier.get_skeleton() } else { None }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The state, begun anew if the skeleton has other bones than it knows of.
    fn state_for(&self, skeleton: &Gd<Skeleton3D>) -> MutexGuard<'_, State> {
        let mut state = self.state();
        if state.bones.count() != skeleton.get_bone_count() as usize {
            let bones = source::at_rest(skeleton);
            *state = State { bones, in_tick: state.in_tick, ..State::default() };
        }
        state
    }
}

/// From the world to the skeleton as it is drawn in this frame.
fn to_skeleton(skeleton: &Gd<Skeleton3D>) -> Option<Affine3A> {
    if let Some(picture) = drawn_transform::<Dim3>(skeleton.instance_id()) {
        return picture.try_inverse();
    }
    let mut skeleton = skeleton.clone();
    // The bindings are those of Godot 4.3, which does not interpolate in 3D.
    let interpolated = "get_global_transform_interpolated";
    let drawn =
        if skeleton.is_physics_interpolated_and_enabled() && skeleton.has_method(interpolated) {
            skeleton.call(interpolated, &[]).to()
        } else {
            skeleton.get_global_transform()
        };
    drawn.to_core().try_inverse()
}
