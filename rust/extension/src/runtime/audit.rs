//! What SmoothAudit nodes do at each moment, and the words for what they find.
//!
//! For the main thread only. With no audit in the tree, each moment costs one look at an empty map.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use godot::classes::{Skeleton3D, VehicleWheel3D};
use godot::prelude::*;
use smooth_core::audit::{Audit, Fault, Game};
use smooth_core::stages::Channels;
use smooth_core::world::{Cover, Frame, Key, Kind, Scene, Stride};
use smooth_core::{Dim2, Dim3};

use super::world::{Driven, lock};
use crate::engine::{self, report, scene_tree, walk_ids};
use crate::sources::looks;
use crate::sources::scene::{Tree, find_key, key_of};

thread_local! {
    /// The audits in the tree, by their node. It is never borrowed while a script runs.
    static AUDITS: RefCell<BTreeMap<InstanceId, Running>> = RefCell::default();
}

pub struct Finding {
    pub node: InstanceId,
    pub cause: &'static str,
    pub advice: String,
}

/// Shared with the SmoothAudit node, which keeps them after it has left the tree.
pub type Findings = Arc<Mutex<Vec<Finding>>>;

#[derive(Default)]
struct Running {
    flat: Audit<Dim2>,
    deep: Audit<Dim3>,
    /// The fraction of the frame that is under way. No signal follows a frame's last move, so it
    /// ends when the next tick or frame begins.
    frame: Option<f32>,
    findings: Findings,
}

impl Running {
    fn watch(&mut self, key: Key) {
        if Tree::<Dim2>::default().kind(key).is_spatial() {
            self.flat.watch(key);
        } else if Tree::<Dim3>::default().kind(key).is_spatial() {
            self.deep.watch(key);
        }
    }
}

pub fn enter(id: InstanceId, findings: Findings) {
    let mut audit = Running { findings, ..Running::default() };
    if let Some(root) = scene_tree().and_then(|tree| tree.get_root()) {
        walk_ids(root.instance_id(), |node, _, _| {
            audit.watch(key_of(node));
            true
        });
    }
    AUDITS.with_borrow_mut(|audits| audits.insert(id, audit));
}

pub fn exit(id: InstanceId) {
    AUDITS.with_borrow_mut(|audits| audits.remove(&id));
}

pub fn is_in_use() -> bool {
    AUDITS.with_borrow(|audits| !audits.is_empty())
}

fn for_each(work: impl FnMut(&mut Running)) {
    AUDITS.with_borrow_mut(|audits| audits.values_mut().for_each(work));
}

/// Any node has entered the tree.
pub fn watch(key: Key) {
    for_each(|audit| audit.watch(key));
}

/// Any node is leaving the tree.
pub fn forget(key: Key) {
    for_each(|audit| {
        audit.flat.forget(key);
        audit.deep.forget(key);
    });
}

/// Before anything is put back for a tick.
pub fn begin_tick() {
    end_frame();
    for_each(|audit| {
        audit.flat.before_tick(&Live::default());
        audit.deep.before_tick(&Live::default());
    });
}

/// After the worlds have been sampled.
pub fn end_tick() {
    for_each(|audit| {
        audit.flat.end_tick(&Live::default());
        audit.deep.end_tick(&Live::default());
    });
}

/// Before anything is drawn for a frame.
pub fn begin_frame(frame: &Frame) {
    end_frame();
    for_each(|audit| audit.frame = Some(frame.fraction as f32));
}

/// Judges the frame, unless that is done.
pub fn end_frame() {
    let mut warnings = Vec::new();
    for_each(|audit| {
        if let Some(fraction) = audit.frame.take() {
            let found = judge(&mut audit.flat, fraction)
                .into_iter()
                .chain(judge(&mut audit.deep, fraction));
            let mut findings = engine::lock(&audit.findings);
            for finding in found {
                warnings.push((finding.cause, finding.advice.clone()));
                findings.push(finding);
            }
        }
    });
    warnings.into_iter().for_each(|(cause, advice)| report::warning("SmoothAudit", cause, advice));
}

fn judge<D: Driven>(audit: &mut Audit<D>, fraction: f32) -> Vec<Finding> {
    let found = audit.end_frame(&Live::default(), fraction).into_iter();
    found.filter_map(|(key, fault)| Some(explain(&find_key(key)?, fault, D::SUFFIX))).collect()
}

fn explain(node: &Gd<Node>, fault: Fault, suffix: &str) -> Finding {
    let (cause, problem_and_cure) = match fault {
        Fault::Unsmoothed => (
            "unsmoothed",
            "moves in physics ticks, and nothing blends it. Use Smooth in Place on it or on the \
             scene, or put what it shows beneath a {Smooth}.",
        ),
        Fault::OptedOut => (
            "unsmoothed",
            "moves in physics ticks, and is not blended because its Physics Interpolation Mode is \
             Off. Set that to Inherit, or move it in _process.",
        ),
        Fault::Disabled => (
            "unsmoothed",
            "moves with the physics ticks, and the {Smooth} that draws it is off. Turn Enabled on \
             there.",
        ),
        Fault::Bones => (
            "unsmoothed",
            "has bones that move in physics ticks, and nothing blends them. Add a SmoothSkeleton3D \
             as its last child.",
        ),
        Fault::RawFollower => (
            "raw_follower",
            "is moved in frames, but only in step with physics ticks, as when a script copies a \
             body's position. Smooth that body, and copy {Smooth}.get_drawn_transform() of its mesh \
             or sprite instead.",
        ),
        Fault::Sampled => (
            "sampled",
            "moves in frames, but the {Smooth} that follows it looks only at physics ticks. Turn \
             Live Moves on there, or move it in _physics_process.",
        ),
        Fault::Streak => (
            "streak",
            "made a jump that nobody announced, and was drawn sliding across it. Call \
             {Smooth}.snap_node() with it where it is moved, or set Teleport Distance.",
        ),
    };
    let problem_and_cure = problem_and_cure.replace("{Smooth}", &format!("Smooth{suffix}"));
    let advice = format!("{} {problem_and_cure}", report::describe(node));
    Finding { node: node.instance_id(), cause, advice }
}

/// The running game in one dimension.
#[derive(Default)]
struct Live<D>(PhantomData<D>);

impl<D: Driven> Live<D> {
    fn tree(&self) -> Tree<D> {
        Tree::default()
    }
}

impl<D: Driven> Game<D> for Live<D> {
    fn local(&self, key: Key) -> Option<D::Affine> {
        self.tree().local(&self.tree().node(key)?)
    }

    fn global(&self, key: Key) -> Option<D::Affine> {
        self.tree().global(&self.tree().node(key)?)
    }

    fn bones(&self, key: Key) -> Option<u64> {
        if D::IS_3D { looks::unblended_pose(&find_key::<Skeleton3D>(key)?) } else { None }
    }

    fn parent(&self, key: Key) -> Option<Key> {
        self.tree().transform_parent(key)
    }

    fn children(&self, key: Key) -> Vec<Key> {
        let mut children = Vec::new();
        self.tree().walk(key, |node| {
            children
                .extend((node.depth > 0 && self.tree().is_carried(node.key)).then_some(node.key));
            node.depth == 0
        });
        children
    }

    fn shows(&self, key: Key) -> bool {
        find_key(key).is_some_and(|node| looks::shows(&node))
    }

    fn cover(&self, key: Key) -> Cover {
        let (cover, Some(node)) = (lock::<D>().explain().cover(key), find_key::<Node>(key)) else {
            return Cover::Nothing;
        };
        // A vehicle blends its wheels by itself, though their mode is Off.
        let vehicle = find_key::<VehicleWheel3D>(key).and_then(|wheel| wheel.get_parent());
        let is_blended = looks::is_blended_by_engine(vehicle.as_ref().unwrap_or(&node));
        match cover {
            Cover::Picture => cover,
            _ if looks::is_led_by_engine(&node) => Cover::All,
            Cover::Nothing | Cover::Disabled if is_blended => Cover::All,
            Cover::Nothing if is_opted_out::<D>(key) => Cover::OptedOut,
            _ => cover,
        }
    }

    fn sampling(&self, key: Key) -> Option<(Key, Channels)> {
        lock::<D>().explain().sampling(key)
    }

    fn stride(&self, key: Key) -> Option<Stride> {
        lock::<D>().explain().stride(key)
    }

    fn is_extrapolated(&self, key: Key) -> bool {
        lock::<D>().explain().is_extrapolated(key)
    }
}

/// Whether the engine would blend the node but for its own mode.
fn is_opted_out<D: Driven>(key: Key) -> bool {
    let tree = Tree::<D>::default();
    scene_tree().is_some_and(|tree| tree.is_physics_interpolation_enabled())
        && tree.node(key).is_some_and(|node| tree.opts_out(&node))
        && tree.kind(key) != Kind::Wheel
}
