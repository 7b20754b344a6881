//! One audit of both dimensions, and what it has found.

use std::sync::{Arc, Mutex};

use godot::prelude::*;
use smooth_core::audit::{Audit, Finding, Step};
use smooth_core::world::{Cover, Frame, Key};
use smooth_core::{Dim2, Dim3};

use super::advice;
use super::live::{self, Live};
use super::report::Row;
use crate::engine::{self, report, scene_tree, walk_ids};
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::{find_key, key_of};

/// Shared with the SmoothAudit node, which keeps them after it has left the tree.
pub type Findings = Arc<Mutex<Vec<Row>>>;

/// Does the same with the audits of both dimensions.
macro_rules! both {
    ($running:expr, |$audit:ident, $game:ident| $work:expr) => {
        [
            {
                let ($audit, $game) = (&mut $running.flat, &Live::<Dim2>::default());
                $work
            },
            {
                let ($audit, $game) = (&mut $running.deep, &Live::<Dim3>::default());
                $work
            },
        ]
    };
}

#[derive(Default)]
pub struct Running {
    flat: Audit<Dim2, Live<Dim2>>,
    deep: Audit<Dim3, Live<Dim3>>,
    /// The nodes that have entered the tree. They may get their scripts and places later.
    entered: Vec<Key>,
    /// The frame that is under way. No signal follows a frame's last
    /// move, so it ends when the next tick or frame begins.
    frame: Option<Frame>,
    findings: Findings,
}

impl Running {
    pub fn new(findings: Findings) -> Self {
        let mut entered = Vec::new();
        if let Some(root) = scene_tree().and_then(|tree| tree.get_root()) {
            walk_ids(root.instance_id(), |node, _, _| {
                entered.push(key_of(node));
                true
            });
        }
        Self { findings, entered, ..Self::default() }
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn watch(&mut self, key: Key) {
        self.entered.push(key);
    }

    pub fn forget(&mut self, key: Key) {
        live::forget(key);
        both!(self, |audit, _game| audit.forget(key));
    }

    fn take_in(&mut self) {
        for key in std::mem::take(&mut self.entered) {
            live::note(key);
            both!(self, |audit, game| audit.watch(game, key));
        }
    }

    pub fn before_tick(&mut self) {
        both!(self, |audit, game| audit.before_tick(game));
    }

    pub fn end_tick(&mut self) {
        self.take_in();
        both!(self, |audit, game| audit.end_tick(game));
    }

    pub fn begin_frame(&mut self, frame: &Frame) {
        self.frame = Some(*frame);
    }

    /// Judges the frame, unless that is done. Returns the cause and the advice of each new row.
    pub fn end_frame(&mut self) -> Vec<(&'static str, String)> {
        let Some(frame) = self.frame.take() else { return Vec::new() };
        self.take_in();
        let root = scene_tree().and_then(|tree| tree.get_root());
        let tick_length = root.map_or(0.0, |root| root.get_physics_process_delta_time());
        let [flat, deep] = both!(self, |audit, game| audit.end_frame(game, &frame, tick_length));
        let mut rows = engine::lock(&self.findings);
        let known = rows.len();
        flat.iter().for_each(|finding| note::<Dim2>(&mut rows, finding));
        deep.iter().for_each(|finding| note::<Dim3>(&mut rows, finding));
        rows[known..].iter().map(|row| (row.cause, row.advice.clone())).collect()
    }

    pub fn movers(&mut self) -> Vec<Key> {
        both!(self, |audit, _game| audit.movers().collect::<Vec<_>>()).concat()
    }

    pub fn node_count(&self) -> usize {
        self.flat.node_count() + self.deep.node_count()
    }

    /// See [`Audit::plot`].
    pub fn plot(&mut self, key: Key, is_of_inside: bool) -> Vec<Step> {
        both!(self, |audit, game| audit.plot(game, key, is_of_inside)).concat()
    }
}

fn note<D: Driven>(rows: &mut Vec<Row>, finding: &Finding) {
    let Some(node) = find_key::<Node>(finding.key) else { return };
    let (id, cause) = (node.instance_id(), advice::cause(finding.fault));
    let is_like = |row: &Row| row.cause == cause && row.inside == finding.inside;
    let index = rows.iter().position(|row| is_like(row) && row.has(id)).unwrap_or_else(|| {
        let is_drawn = lock::<D>().explain().cover(finding.key) != Cover::Nothing;
        let words = advice::problem_and_cure(finding, is_drawn, D::SUFFIX);
        let new =
            Row::new(&node, cause, finding.inside, format!("{} {words}", report::describe(&node)));
        let is_same =
            |row: &Row| is_like(row) && row.source == new.source && row.script == new.script;
        rows.iter().position(is_same).unwrap_or_else(|| {
            rows.push(new);
            rows.len() - 1
        })
    });
    rows[index].add(id, finding.pixels);
}
