//! What audits do at each moment: those of SmoothAudit nodes, and the one of Find Judder.
//!
//! For the main thread only. With no audit, each moment costs one look at an empty map.

mod advice;
mod debugger;
mod live;
mod report;
mod running;

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::prelude::*;
use smooth_core::world::{Frame, Key};

use self::debugger::Session;
pub use self::running::Findings;
use self::running::Running;
use crate::engine;

thread_local! {
    /// By their node, of which Find Judder has none. It is never borrowed while a script runs.
    static AUDITS: RefCell<BTreeMap<Option<InstanceId>, Running>> = RefCell::default();
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

pub fn enter(id: InstanceId, findings: Findings) {
    AUDITS.with_borrow_mut(|audits| audits.insert(Some(id), Running::new(findings)));
}

pub fn exit(id: InstanceId) {
    AUDITS.with_borrow_mut(|audits| audits.remove(&Some(id)));
}

/// The editor asks for an audit, and for plots of the rows that it has from earlier runs.
pub fn find_judder(earlier: &VarArray) {
    SESSION.set(Some(Session::new(earlier)));
    AUDITS.with_borrow_mut(|audits| audits.insert(None, Running::new(Findings::default())));
}

pub fn shut_down() {
    SESSION.take();
    AUDITS.take();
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
    for_each(|audit| audit.forget(key));
}

/// Before anything is put back for a tick.
pub fn begin_tick() {
    end_frame();
    for_each(Running::before_tick);
}

/// After the worlds have been sampled.
pub fn end_tick() {
    for_each(Running::end_tick);
}

/// Before anything is drawn for a frame.
pub fn begin_frame(frame: &Frame) {
    end_frame();
    for_each(|audit| audit.begin_frame(frame));
}

/// Judges the frame, unless that is done.
pub fn end_frame() {
    let (mut warnings, mut report) = (Vec::new(), None);
    AUDITS.with_borrow_mut(|audits| {
        for (node, audit) in audits {
            let found = audit.end_frame();
            match node {
                Some(_) => warnings.extend(found),
                None => report = SESSION.with_borrow_mut(|it| it.as_mut()?.report(audit)),
            }
        }
    });
    report.iter().for_each(debugger::send);
    for (cause, advice) in warnings {
        engine::report::warning("SmoothAudit", cause, advice);
    }
}
