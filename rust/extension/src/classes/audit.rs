//! The `SmoothAudit` class.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::engine::{find, lock, on_main_thread};
use crate::runtime::audit::{self, Finding, Findings};
use crate::runtime::heartbeat;

/// Finds what will judder on a player's screen, and names the cure.
///
/// Add it anywhere in a running scene, and play. It watches the whole tree, also on a machine whose
/// frame rate equals the tick rate, and names the topmost node of each fault once, in a warning.
/// Project > Tools > Find Judder runs your scene with one, and changes no file.
///
/// It reads every node in each tick and frame, so leave it out of a released game.
///
/// ```gdscript
/// extends Node
///
/// func _ready() -> void:
///     if OS.is_debug_build():
///         add_child(SmoothAudit.new())
/// ```
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct SmoothAudit {
    findings: Findings,
    base: Base<Node>,
}

#[godot_api]
impl SmoothAudit {
    /// Returns what has been found so far, oldest first. Each dictionary has the `node`, which is
    /// null once that is freed, the `advice` of its warning, and one `cause`:
    ///
    /// `unsmoothed`: something visible, or a camera, moves in ticks, and nothing blends it.
    ///
    /// `raw_follower`: it is moved in frames, but only in step with ticks.
    ///
    /// `sampled`: a target moves in frames, and is sampled at ticks.
    ///
    /// `streak`: it made a jump that nobody announced.
    #[func]
    fn get_findings(&self) -> Array<VarDictionary> {
        let describe = |finding: &Finding| {
            let mut entry = VarDictionary::new();
            entry.set("node", &find::<Node>(finding.node).to_variant());
            entry.set("cause", &StringName::from(finding.cause).to_variant());
            entry.set("advice", &finding.advice.to_variant());
            entry
        };
        lock(&self.findings).iter().map(describe).collect()
    }
}

#[godot_api]
impl INode for SmoothAudit {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if on_main_thread() => {
                audit::enter(self.base().instance_id(), self.findings.clone());
                let _released = self.base_mut();
                heartbeat::start();
            }
            NodeNotification::EXIT_TREE => audit::exit(self.base().instance_id()),
            _ => {}
        }
    }
}
