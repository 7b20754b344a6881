//! Listens for the editor to ask a game that it has started for an audit.

use godot::classes::EngineDebugger;
use godot::prelude::*;

use super::{audit, heartbeat};
use crate::engine::{self, build};

const CAPTURE: &str = "smooth";

pub fn install() {
    let Some(mut debugger) = build::has_debugger().then(EngineDebugger::singleton) else { return };
    if debugger.is_active() && !godot::init::is_editor_hint() {
        let capture = engine::callable("smooth_debugger", |arguments| {
            let [message, rows] = arguments else { return false };
            let rows = rows.try_to().ok().filter(|_| message.to_string() == "audit");
            rows.inspect(audit::find_judder).inspect(|_| heartbeat::start()).is_some()
        });
        debugger.register_message_capture(CAPTURE, &capture);
    }
}

pub fn shut_down() {
    let Some(mut debugger) = build::has_debugger().then(EngineDebugger::singleton) else { return };
    if debugger.has_capture(CAPTURE) {
        debugger.unregister_message_capture(CAPTURE);
    }
}
