//! The setters and methods: each checks its arguments, and hands them to the driver.

use godot::prelude::*;
use smooth_core::follow::{Cut, Settings};

use super::rules::{self, Rule};
use super::{This, editor};
use crate::engine::report;
use crate::engine::{Twin, find};
use crate::runtime::driver::{self, Call, Driven, Key, Link};

impl<D: Driven> This<D> {
    pub fn set<R: Rule<D>>(
        &self,
        member: &'static str,
        value: R::Engine,
        field: fn(&mut Settings<D>) -> &mut R::Core,
    ) {
        if let Some(value) = self.accept(member, R::check(value)) {
            let layout = editor::layout::<D>(self.key);
            driver::configure(self.key, |settings| *field(settings) = value);
            self.refresh_inspector(layout);
        }
    }

    pub fn link(&self, link: Link, other: Option<Gd<D::Node>>) {
        let node = self.as_node();
        let other = match other {
            Some(other) if !other.is_instance_valid() => {
                Err("that node has been freed. Name a living node, or null.")
            }
            Some(other)
                if other == self.node || node.is_ancestor_of(&other.clone().upcast::<Node>()) =>
            {
                Err(
                    "it cannot be this node or one beneath it. Name a node that moves by itself, or null.",
                )
            }
            other => Ok(other.map(|other| other.instance_id())),
        };
        if let Some(id) = self.accept(link.member(), other.map_err(String::from)) {
            driver::name::<D>(self.key, link, id);
            self.refresh_warnings();
        }
    }

    pub fn snap_to_target(&self) {
        self.jump(Call::Cut(Cut::Snap));
    }

    pub fn teleport_to(&self, transform: D::EngineTransform) {
        if let Some(place) = self.accept("teleport_to", rules::place::<D>("transform", transform)) {
            self.jump(Call::Cut(Cut::To(place)));
        }
    }

    pub fn warp(&self, by: D::EngineTransform) {
        if let Some(by) = self.accept("warp", rules::motion::<D>("by", by)) {
            self.jump(Call::Warp(by));
        }
    }

    pub fn teleport_through(&self, entry: D::EngineTransform, exit: D::EngineTransform) {
        let portal = || {
            if !self.as_node().is_inside_tree() {
                return Err("the node is outside the scene tree. Call it after add_child().".into());
            }
            Ok(Call::Portal(rules::motion::<D>("entry", entry)?, rules::motion::<D>("exit", exit)?))
        };
        if let Some(call) = self.accept("teleport_through", portal()) {
            self.jump(call);
        }
    }

    pub fn push_state(&self, transform: D::EngineTransform) {
        let state = if driver::settings::<D>(self.key).manual {
            rules::place::<D>("transform", transform)
        } else {
            Err("this node takes its states from its target. Turn manual on first.".into())
        };
        if let Some(state) = self.accept("push_state", state) {
            driver::push_state::<D>(self.key, state);
        }
    }

    pub(super) fn jump(&self, call: Call<D>) {
        driver::call(self.node.instance_id(), self.key, call);
    }
}

pub fn linked<D: Driven>(key: Key, link: Link) -> Option<Gd<D::Node>> {
    find(driver::named::<D>(key, link)?)
}

pub fn velocity<D: Driven>(key: Key) -> D::EngineVector {
    Twin::from_core(driver::velocity::<D>(key))
}

pub fn warp_all<D: Driven>(root: Option<Gd<Node>>, by: D::EngineTransform) {
    let root = root
        .filter(Gd::is_instance_valid)
        .ok_or("root is null. Pass the node whose descendants are moved.");
    match root.map_err(String::from).and_then(|root| Ok((root, rules::motion::<D>("by", by)?))) {
        Ok((root, by)) => driver::warp_all::<D>(root.instance_id(), by),
        Err(problem) => report::error(format_args!("Smooth{}", D::SUFFIX), "warp_all", problem),
    }
}
