//! The `SmoothAudit` class.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::engine::{lock, on_main_thread};
use crate::runtime::audit::{self, Findings};
use crate::runtime::heartbeat;

/// Finds what will judder on a player's screen, and names the cure.
///
/// Add it anywhere in a running scene, and play. It watches the whole tree, and names the topmost
/// node of each fault that shows on the screen once, in a warning. Project > Tools > Find Judder
/// does the same with no node, and lists its findings in the debugger.
///
/// It takes time in every frame, so leave it out of a released game.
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
    /// Returns what has been found so far, oldest first: a dictionary for each scene, node and cause.
    ///
    /// `node` is an instance, or null once that is freed, and `count` the number of instances.
    /// `scene` is the path of the file that the node came from, and `script` that of the script most
    /// likely to move it. Either may be empty. `pixels` is how far it jerks on the screen, at worst.
    /// `advice` is the text of its warning. `cause` is one of these:
    ///
    /// `unsmoothed`: something visible, or a camera, moves in ticks, and nothing blends it.
    ///
    /// `raw_follower`: it is moved in frames, but only in step with ticks.
    ///
    /// `sampled`: a target moves in frames, and is sampled at ticks.
    ///
    /// `streak`: it made a jump that nobody announced.
    ///
    /// `shakes`: it is uneven on the screen for another reason.
    #[func]
    fn get_findings(&self) -> Array<VarDictionary> {
        lock(&self.findings).iter().map(|row| row.describe()).collect()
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
