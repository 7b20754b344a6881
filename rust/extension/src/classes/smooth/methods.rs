//! The setters and methods: each checks its arguments, and hands them to the runtime.

use godot::prelude::*;
use smooth_core::history::Cut;
use smooth_core::stages::Settings;
use smooth_core::world::Link;
use smooth_core::{Dim2, Dim3};

use super::This;
use super::rules::{self, Amount, Rule};
use crate::engine::raw::Handle;
use crate::engine::{Twin, find, on_main_thread, report, walk_ids};
use crate::runtime::jumps::{self, Call};
use crate::runtime::nodes;
use crate::runtime::settle::member_of;
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::find_key;

impl<D: Driven> This<D> {
    pub fn set<R: Rule<D>>(
        &self,
        member: &'static str,
        value: R::Engine,
        field: fn(&mut Settings<D>) -> &mut R::Core,
    ) {
        if let Some(value) = self.accept(member, R::check(value)) {
            let before = godot::init::is_editor_hint().then(|| self.layout());
            nodes::configure::<D>(self.id, |settings| *field(settings) = value);
            match before {
                Some(before) => self.refresh_inspector(before),
                None if member == "fraction" => nodes::draw_manual::<D>(self.id),
                None => {}
            }
        }
    }

    pub fn linked(&self, link: Link) -> Option<Gd<D::Node>> {
        let key = lock::<D>().nodes().named(self.key(), link)?;
        find_key(key)
    }

    pub fn link(&self, link: Link, other: Option<Gd<D::Node>>) {
        let is_own = |other: &Gd<D::Node>| {
            let other = other.clone().upcast::<Node>();
            self.node().is_some_and(|node| node == other || node.is_ancestor_of(&other))
        };
        let other = match other {
            Some(other) if !other.is_instance_valid() => {
                Err("that node has been freed. Name a living node, or null.")
            }
            Some(other) if is_own(&other) => Err(
                "it cannot be this node or one beneath it. Name a node that moves by itself, or null.",
            ),
            other => Ok(other.map(|other| other.instance_id())),
        };
        if let Some(id) = self.accept(member_of(link), other.map_err(String::from)) {
            nodes::name::<D>(self.id, link, id);
            self.refresh_warnings();
        }
    }

    pub fn snap_to_target(&self) {
        self.call("snap_to_target", Ok(Call::Cut(Cut::Snap)));
    }

    pub fn teleport_to(&self, transform: D::EngineTransform) {
        let place = rules::place::<D>("transform", transform);
        self.call("teleport_to", place.map(|place| Call::Cut(Cut::To(place))));
    }

    pub fn warp(&self, by: D::EngineTransform) {
        self.call("warp", rules::motion::<D>("by", by).map(Call::Warp));
    }

    pub fn correct(&self, by: D::EngineTransform, smooth_time: f64) {
        let correction = || {
            let time =
                <Amount as Rule<D>>::check(smooth_time).map_err(|it| format!("smooth_time {it}"));
            Ok(Call::Correct(rules::motion::<D>("by", by)?, time?))
        };
        self.call("correct", correction());
    }

    pub fn start_from(&self, node: Option<Gd<Node>>) {
        let start =
            || self.check_inside_tree().and(spatial_in_tree::<D>(node)).map(Call::StartFrom);
        self.call("start_from", start());
    }

    pub fn teleport_through(&self, entry: D::EngineTransform, exit: D::EngineTransform) {
        let portal = || {
            self.check_inside_tree()?;
            Ok(Call::Portal(rules::motion::<D>("entry", entry)?, rules::motion::<D>("exit", exit)?))
        };
        self.call("teleport_through", portal());
    }

    pub fn push_state(&self, transform: D::EngineTransform) {
        let state = if self.settings().manual {
            rules::place::<D>("transform", transform)
        } else {
            Err("this node takes its states from its target. Turn manual on first.".into())
        };
        if let Some(state) = self.accept("push_state", state) {
            nodes::push_state::<D>(self.id, &state);
        }
    }

    pub fn velocity(&self) -> D::EngineVector {
        Twin::from_core(lock::<D>().nodes().velocity(self.key()))
    }

    fn call(&self, member: &'static str, checked: Result<Call<D>, String>) {
        if let Some(call) = self.accept(member, checked) {
            jumps::call(self.id, call);
        }
    }

    fn check_inside_tree(&self) -> Result<(), String> {
        let is_inside = self.node().is_some_and(|node| node.is_inside_tree());
        if is_inside {
            Ok(())
        } else {
            Err("the node is outside the scene tree. Call it after add_child().".into())
        }
    }
}

pub fn warp_all<D: Driven>(root: Option<Gd<Node>>, by: D::EngineTransform) {
    let root = living(root).ok_or("root is null. Pass the node whose descendants are moved.");
    match root.map_err(String::from).and_then(|root| Ok((root, rules::motion::<D>("by", by)?))) {
        Ok((root, _)) if is_of_other_dimension::<D>(root) => {
            let other = other_class::<D>();
            let problem = format!("root has no {} nodes. Call {other}.warp_all().", D::SUFFIX);
            refuse::<D>("warp_all", &problem);
        }
        Ok((root, by)) => jumps::call::<D>(root, Call::WarpBranch(by)),
        Err(problem) => refuse::<D>("warp_all", &problem),
    }
}

pub fn snap_node<D: Driven>(node: Option<Gd<Node>>) {
    match living(node) {
        Some(node) => {
            // A node of one dimension can only mean that one. Any other holds either.
            let (is_2d, is_3d) = (is_spatial::<Dim2>(node), is_spatial::<Dim3>(node));
            (!is_3d).then(|| jumps::call::<Dim2>(node, Call::CutBranch));
            (!is_2d).then(|| jumps::call::<Dim3>(node, Call::CutBranch));
        }
        None => refuse::<D>("snap_node", "node is null. Pass the node that jumps."),
    }
}

pub fn drawn_transform<D: Driven>(node: Option<Gd<Node>>) -> D::EngineTransform {
    let id = spatial_in_tree::<D>(node).inspect_err(|it| refuse::<D>("get_drawn_transform", it));
    let drawn = |id| nodes::seen_transform::<D>(id).or_else(|| Handle::<D>::new(id)?.global());
    id.ok().and_then(drawn).map(Twin::from_core).unwrap_or_default()
}

fn is_spatial<D: Driven>(id: InstanceId) -> bool {
    find::<D::Spatial>(id).is_some()
}

/// Whether a branch has nodes of the other dimension, and none of this.
fn is_of_other_dimension<D: Driven>(root: InstanceId) -> bool {
    let is_other = if D::IS_3D { is_spatial::<Dim2> } else { is_spatial::<Dim3> };
    let mut has_own = false;
    if is_other(root) && on_main_thread() {
        walk_ids(root, |id, _, _| {
            has_own |= is_spatial::<D>(id);
            !has_own
        });
        return !has_own;
    }
    false
}

fn other_class<D: Driven>() -> &'static str {
    if D::IS_3D { "Smooth2D" } else { "Smooth3D" }
}

fn living(node: Option<Gd<Node>>) -> Option<InstanceId> {
    node.filter(Gd::is_instance_valid).map(|node| node.instance_id())
}

/// The argument `node`, which has to have a global transform in this dimension.
fn spatial_in_tree<D: Driven>(node: Option<Gd<Node>>) -> Result<InstanceId, String> {
    let cure = format_args!("Pass a Node{} that is inside the scene tree.", D::SUFFIX);
    let node = node.filter(Gd::is_instance_valid).ok_or_else(|| format!("node is null. {cure}"))?;
    if node.is_inside_tree() && node.clone().try_cast::<D::Spatial>().is_ok() {
        Ok(node.instance_id())
    } else {
        let is_other = node.is_inside_tree() && is_of_other_dimension::<D>(node.instance_id());
        let cure = if is_other {
            format!("Call this on {}.", other_class::<D>())
        } else {
            cure.to_string()
        };
        Err(format!("{} has no place in a {} world. {cure}", report::describe(&node), D::SUFFIX))
    }
}

fn refuse<D: Driven>(member: &str, problem_and_cure: &str) {
    report::error(format_args!("Smooth{}", D::SUFFIX), member, problem_and_cure);
}
