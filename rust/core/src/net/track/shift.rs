//! Carries a track through an origin shift.

use super::Track;
use crate::net::history::Approach;
use crate::net::{Clock, Snapshot};
use crate::{Affine, Space, Vector};

/// For this long after an origin shift, snapshots from before it may still arrive.
const IN_FLIGHT: f64 = 1.0;

impl<S: Space> Track<S> {
    /// An origin shift: carries everything along by `by`.
    ///
    /// The sender shifts at about the same time, so snapshots from after its shift may be here
    /// already and others from before it may be on their way. Each is told by where it lies.
    pub fn shift(&mut self, clock: &Clock, by: &S::Affine) {
        let senders_shift = (1..self.held()).rev().find(|&index| {
            let [from, to] =
                [index - 1, index].map(|i| self.history.entries[i].snapshot.pose.position);
            by.apply(from).distance(to) < 0.25 * from.distance(to)
        });
        let count = senders_shift.unwrap_or(self.held());
        let entries = &mut self.history.entries;
        if entries.range(..count).any(|entry| !carried(&entry.snapshot, by).is_usable()) {
            return self.restart(None);
        }
        for entry in entries.range_mut(..count) {
            entry.snapshot = carried(&entry.snapshot, by);
            entry.chord = entry.chord.carried(by);
        }
        let shifted_at = senders_shift.map(|index| entries[index].snapshot.time);
        if let Some(index) = senders_shift {
            self.history.connect(index, Approach::Direct);
        }
        self.shift = Some((*by, clock.now() + IN_FLIGHT));
        self.settled = false;
        if let Some(showing) = self.showing {
            let (mut pose, mut velocity) = showing.motion();
            if shifted_at.is_none_or(|time| showing.curve.start < time) {
                (pose, velocity) = (pose.carried(by), velocity.carried(by));
            }
            self.show(showing.time, Some((pose, velocity)));
        }
    }

    /// Carries a snapshot from before a recent origin shift. Returns whether it is instead the
    /// first from after the sender's own shift, which the sender marked as a teleport.
    pub(super) fn meet_shift(&mut self, now: f64, snapshot: &mut Snapshot<S>) -> bool {
        self.shift.take_if(|(_, until)| now > *until);
        let Some((by, _)) = self.shift else { return false };
        let Some(expected) = self.sample(snapshot.time) else { return false };
        let moved = carried(snapshot, &by);
        let off = |snapshot: &Snapshot<S>| snapshot.pose.position.distance(expected.position);
        if moved.is_usable() && off(&moved) < 0.25 * off(snapshot) {
            *snapshot = moved;
            return false;
        }
        !snapshot.cut && off(snapshot) < 0.25 * off(&moved)
    }
}

fn carried<S: Space>(snapshot: &Snapshot<S>, by: &S::Affine) -> Snapshot<S> {
    Snapshot {
        pose: snapshot.pose.carried(by),
        velocity: snapshot.velocity.map(|velocity| velocity.carried(by)),
        ..*snapshot
    }
}
