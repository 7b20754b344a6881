//! An audit's findings, with all instances of one node of a scene taken together.

use std::collections::BTreeSet;

use godot::classes::Script;
use godot::prelude::*;
use smooth_core::audit::Inside;

use crate::engine::find;

/// What a node is an instance of.
#[derive(Clone, PartialEq)]
pub struct Source {
    /// The scene's file. It is empty for a node that lies in none.
    pub scene: String,
    /// From the root of that scene. A name that the engine has made up is given as the class.
    pub path: String,
}

impl Source {
    pub fn of(node: &Gd<Node>) -> Self {
        let mut names = Vec::new();
        // A node that is part of a scene may lie within an instance of another.
        let mut owner = None;
        for node in upward(node) {
            let scene = node.get_scene_file_path().to_string();
            let is_root = owner.as_ref().is_none_or(|owner| *owner == node) && !scene.is_empty();
            if is_root || node.get_parent().is_none() {
                let path = if names.is_empty() { ".".to_owned() } else { names.join("/") };
                return Self { scene, path };
            }
            let name = node.get_name().to_string();
            names
                .insert(0, if name.starts_with('@') { node.get_class().to_string() } else { name });
            owner = owner.filter(|owner| *owner != node).or(node.get_owner());
        }
        unreachable!("the last node has no parent")
    }
}

fn upward(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
}

pub struct Row {
    pub source: Source,
    pub cause: &'static str,
    pub inside: Option<Inside>,
    pub advice: String,
    pub script: String,
    pub pixels: f32,
    /// The first instance, and the one that was last at fault.
    pub nodes: [InstanceId; 2],
    instances: BTreeSet<InstanceId>,
}

impl Row {
    pub fn new(
        node: &Gd<Node>,
        cause: &'static str,
        inside: Option<Inside>,
        advice: String,
    ) -> Self {
        let script_of = |node: Gd<Node>| node.get_script().map(|it: Gd<Script>| it.get_path());
        Self {
            source: Source::of(node),
            cause,
            inside,
            advice,
            script: upward(node).find_map(script_of).unwrap_or_default().to_string(),
            pixels: 0.0,
            nodes: [node.instance_id(); 2],
            instances: BTreeSet::new(),
        }
    }

    pub fn has(&self, id: InstanceId) -> bool {
        self.instances.contains(&id)
    }

    pub fn add(&mut self, id: InstanceId, pixels: f32) {
        self.instances.insert(id);
        (self.nodes[1], self.pixels) = (id, self.pixels.max(pixels));
    }

    /// As `SmoothAudit.get_findings()` has it.
    pub fn describe(&self) -> VarDictionary {
        let mut entry = VarDictionary::new();
        entry.set("node", &self.nodes.into_iter().find_map(find::<Node>).to_variant());
        entry.set("cause", &StringName::from(self.cause).to_variant());
        entry.set("advice", &self.advice.to_variant());
        entry.set("scene", &self.source.scene.to_variant());
        entry.set("script", &self.script.to_variant());
        entry.set("count", &(self.instances.len() as i64).to_variant());
        entry.set("pixels", &self.pixels.to_variant());
        entry
    }
}
