//! The game's side of Find Judder: an audit that the editor asks for, and is told of.
//!
//! `addons/smooth/editor/judder_finder.gd` has the other side, and describes the messages.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use godot::classes::display_server::VSyncMode;
use godot::classes::{DisplayServer, Engine, EngineDebugger};
use godot::prelude::*;
use smooth_core::audit::Step;
use smooth_core::world::Key;

use super::report::{Row, Source};
use super::running::Running;
use crate::engine;
use crate::sources::scene::{find_key, key_of};

const INTERVAL: Duration = Duration::from_millis(250);

/// A node of a scene, and whether it is about what is inside that.
type Subject = (Source, bool);

pub struct Session {
    /// What earlier runs have found. It is plotted again, to show whether it is smooth now.
    earlier: Vec<(Subject, Option<Key>)>,
    /// All that has been seen to move.
    movers: BTreeSet<Key>,
    started: Instant,
    sent: Instant,
}

impl Session {
    pub fn new(earlier: &VarArray) -> Self {
        let subject = |row: Variant| {
            let row = row.try_to::<VarDictionary>().ok()?;
            let text = |name: &str| row.get(name).map(|it| it.to_string());
            let source = Source { scene: text("scene")?, path: text("path")? };
            Some(((source, row.get("is_inside")?.booleanize()), None))
        };
        show_frames_between_ticks();
        let (earlier, now) = (earlier.iter_shared().filter_map(subject).collect(), Instant::now());
        Self { earlier, movers: BTreeSet::new(), started: now, sent: now }
    }

    /// Returns the report, if one is due.
    pub fn report(&mut self, audit: &mut Running) -> Option<VarArray> {
        (self.sent.elapsed() >= INTERVAL).then(|| self.sent = Instant::now())?;
        self.take_in(audit.movers());
        let findings = audit.findings().clone();
        let mut rows = VarArray::new();
        for row in engine::lock(&findings).iter() {
            rows.push(&describe(row, audit).to_variant());
        }
        for ((source, is_inside), key) in &self.earlier {
            let steps = key.map_or(Vec::new(), |key| audit.plot(key, *is_inside));
            if !steps.is_empty() {
                rows.push(&plotted(VarDictionary::new(), source, *is_inside, &steps).to_variant());
            }
        }
        let watched = [audit.node_count(), self.movers.len()].map(|it| it as i64);
        Some(varray![&rows, self.started.elapsed().as_secs_f64(), watched[0], watched[1]])
    }

    fn take_in(&mut self, movers: Vec<Key>) {
        for key in movers.into_iter().filter(|key| self.movers.insert(*key)) {
            let Some(source) = find_key(key).map(|node| Source::of(&node)) else { continue };
            for (_, plotted) in self.earlier.iter_mut().filter(|((it, _), _)| *it == source) {
                *plotted = plotted.filter(|it| find_key::<Node>(*it).is_some()).or(Some(key));
            }
        }
    }
}

fn describe(row: &Row, audit: &mut Running) -> VarDictionary {
    let mut entry = row.describe();
    let node = entry.remove("node").and_then(|it| it.try_to::<Gd<Node>>().ok());
    let is_inside = row.inside.is_some();
    let steps = node.map_or(Vec::new(), |it| audit.plot(key_of(it.instance_id()), is_inside));
    plotted(entry, &row.source, is_inside, &steps)
}

fn plotted(
    mut entry: VarDictionary,
    source: &Source,
    is_inside: bool,
    steps: &[Step],
) -> VarDictionary {
    let pixels: PackedFloat32Array = steps.iter().map(|step| step.pixels).collect();
    let ticks: PackedByteArray = steps.iter().map(|step| u8::from(step.has_tick)).collect();
    entry.set("scene", &source.scene.to_variant());
    entry.set("path", &source.path.to_variant());
    entry.set("is_inside", &is_inside.to_variant());
    entry.set("steps", &pixels.to_variant());
    entry.set("ticks", &ticks.to_variant());
    entry
}

/// On a screen that has one frame for each tick, what follows a body looks smooth, and may not be.
fn show_frames_between_ticks() {
    let (mut engine, mut display) = (Engine::singleton(), DisplayServer::singleton());
    let rate = if engine.get_physics_ticks_per_second() % 144 == 0 { 200 } else { 144 };
    engine.set_max_fps(rate);
    if display.window_get_vsync_mode() != VSyncMode::DISABLED {
        display.window_set_vsync_mode(VSyncMode::DISABLED);
    }
}

pub fn send(report: &VarArray) {
    // The game's own options may have been applied since the last report.
    show_frames_between_ticks();
    EngineDebugger::singleton().send_message("smooth:report", report);
}
