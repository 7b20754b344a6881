//! Jumps and origin shifts that are announced to Smooth nodes, as they concern the network.
//!
//! A shift changes a body's poses unless the game makes it by moving their frame of reference. It
//! may do that before or after the call, so a receiver decides only at the next frame.

use std::cell::Cell;

use godot::prelude::*;
use smooth_core::net::Frame;
use smooth_core::{Affine, Space};

use super::reference::lineage;
use super::registry::Replicated;
use super::stream::Stream;
use super::sync_node::SyncNode;
use crate::engine::{find, lock};

#[derive(Default)]
pub struct Shift<S: Space> {
    /// The global transform of the frame of reference, as of a moment ago.
    reference_was: Cell<S::Affine>,
    /// The shift that is waiting, global and in that frame.
    by: Cell<(S::Affine, S::Affine)>,
}

/// A body is about to make a cut, warp or portal jump, or just has. `warp` is a warp's move.
pub fn announce_jump<D: Replicated>(body: InstanceId, warp: Option<&D::Affine>) {
    for sync in D::registry().on_body(body) {
        sync.follow_authority();
        match warp {
            Some(by) => sync.shift(by),
            None => lock(&sync.stream).recorder.teleport(),
        }
    }
}

/// Everything at or under `root` is about to be moved by `by`, or just has been.
pub fn announce_shift<D: Replicated>(root: &Gd<Node>, by: &D::Affine) {
    let registry = D::registry();
    let under_root =
        |node| find::<Node>(node).is_some_and(|node| node == *root || root.is_ancestor_of(&node));
    let is_mover = |node| find::<D::Body>(node).is_some() || !registry.on_body(node).is_empty();
    registry.for_each(|sync| {
        let reference = {
            let stream = lock(&sync.stream);
            stream.references.node(stream.frame())
        };
        // Crew are moved by their ship, and their poses stay as they are.
        let is_carried = || lineage::<D>(reference).any(|node| is_mover(node) && under_root(node));
        if under_root(sync.body.id()) && !is_carried() {
            sync.shift(by);
        }
    });
}

impl<S: Space> Stream<S> {
    fn has_snapshots_coming(&self) -> bool {
        self.plays() || self.role.listens()
    }

    fn frame(&self) -> Frame {
        if self.has_snapshots_coming() { self.track.frame() } else { self.recorder.frame() }
    }
}

impl<D: Replicated> SyncNode<D> {
    fn shift(&self, by: &D::Affine) {
        self.confirm_shift();
        let Some(reference) = self.reference() else { return };
        let Some(local) = (*by * reference).relative_to(&reference) else { return };
        if !lock(&self.stream).has_snapshots_coming() {
            return lock(&self.stream).recorder.shift(&local);
        }
        lock(&self.stream).predicting.iter_mut().for_each(|it| it.shift());
        self.playback.shifted.set(!self.has_reference_moved(by));
        self.playback.shift.by.set((*by, local));
        self.playback.shift.reference_was.set(reference);
        self.playback.disturb();
    }

    /// Carries the snapshots along, unless the game went on to move their frame.
    #[cold]
    pub fn confirm_shift(&self) {
        let (by, local) = self.playback.shift.by.get();
        if !self.playback.shifted.take() {
            return;
        }
        if !self.has_reference_moved(&by) {
            let stream = &mut *lock(&self.stream);
            stream.track.shift(&lock(&stream.timeline).clock, &local);
        }
        self.note_reference();
    }

    pub fn note_reference(&self) {
        if (self.playback.is_playing() || self.role().listens()) && !self.playback.shifted.get() {
            self.reference().inspect(|&now| self.playback.shift.reference_was.set(now));
        }
    }

    fn has_reference_moved(&self, by: &D::Affine) -> bool {
        let was = self.playback.shift.reference_was.get();
        self.reference().is_some_and(|now| now.separation(&(*by * was)) < now.separation(&was))
    }

    fn reference(&self) -> Option<D::Affine> {
        let stream = &mut *lock(&self.stream);
        let frame = stream.frame();
        stream.references.global(frame)
    }
}
