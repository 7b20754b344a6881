//! Carries a track through origin shifts.
//!
//! Each peer shifts its own world, at about the same time. So when ours shifts, snapshots from
//! after the sender's shift may be here already, and others from before it may be on their way.
//! Every snapshot that is kept has been brought as far along as we are; a shift that only one side
//! made is played as a teleport.

use super::Track;
use crate::net::history::Approach;
use crate::net::{Clock, Frame, Snapshot};
use crate::{Affine, Space, Vector};

/// Shifts on two peers that lie further apart than this are not the same one.
const IN_FLIGHT: f64 = 1.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Shifts<S: Space> {
    /// Our own latest, each in a frame, and with our time until which it applies to arrivals.
    recent: Vec<(S::Affine, Frame, f64)>,
    tally: Option<Tally>,
}

#[derive(Clone, Copy, Debug)]
struct Tally {
    /// Our own count, from the sender's first on.
    own: u8,
    senders: u8,
    senders_since: f64,
}

impl Tally {
    /// Gives up on making the sender's last shifts ourselves.
    fn expire(&mut self, now: f64) {
        if lead(self.senders, self.own) > 0 && now - self.senders_since > IN_FLIGHT {
            self.own = self.senders;
        }
    }
}

impl<S: Space> Track<S> {
    /// An origin shift: carries everything in the frame that is being shown along by `by`.
    pub fn shift(&mut self, clock: &Clock, by: &S::Affine) {
        if *by == S::Affine::IDENTITY {
            return;
        }
        let frame = self.frame();
        let count = match &mut self.shifts.tally {
            Some(tally) => {
                tally.expire(clock.now());
                let newest_first = self.history.entries.iter().rev();
                let ahead = newest_first.take_while(|e| lead(e.snapshot.shifts(), tally.own) > 0);
                let count = self.history.entries.len() - ahead.count();
                tally.own = tally.own.wrapping_add(1);
                count
            }
            None => self.find_shift_by_size(by),
        };
        let entries = &mut self.history.entries;
        if entries.range(..count).any(|entry| !carried(&entry.snapshot, by).is_usable()) {
            return self.restart(None);
        }
        for entry in entries.range_mut(..count) {
            if entry.snapshot.frame == frame {
                entry.chord = entry.chord.carried(by);
            }
            entry.snapshot = shifted(&entry.snapshot, by, frame);
        }
        let shifted_at = entries.get(count).map(|entry| entry.snapshot.time);
        match (shifted_at, self.shifts.tally) {
            (Some(_), Some(_)) if count > 0 => self.history.join(count),
            (Some(_), None) => self.history.connect(count, Approach::Direct),
            _ => {}
        }
        self.shifts.recent.retain(|&(.., until)| clock.now() <= until);
        self.shifts.recent.push((*by, frame, clock.now() + IN_FLIGHT));
        self.settled = false;
        if let Some(handover) = &mut self.handover {
            handover.carry(by);
        }
        if let Some(showing) = self.showing {
            let (mut pose, mut velocity) = showing.motion();
            if shifted_at.is_none_or(|time| showing.curve.start < time) {
                (pose, velocity) = (pose.carried(by), velocity.carried(by));
            }
            self.show(showing.time, Some((pose, velocity)));
        }
    }

    /// Carries an arrival through the shifts that we have made and its sender had not. Returns
    /// whether it follows on from the one before, though it is marked as a teleport.
    pub(super) fn meet_shifts(
        &mut self,
        now: f64,
        snapshot: &mut Snapshot<S>,
        newest: bool,
    ) -> bool {
        let Shifts { recent, tally } = &mut self.shifts;
        recent.retain(|&(.., until)| now <= until);
        let Some(senders) = snapshot.counts.map(|counts| counts.shifts) else {
            *tally = None;
            return self.meet_shift_by_size(snapshot);
        };
        let tally = tally.get_or_insert(Tally { own: senders, senders, senders_since: now });
        if newest && senders != tally.senders {
            tally.expire(now);
            (tally.senders, tally.senders_since) = (senders, now);
        }
        let missing = usize::try_from(lead(tally.own, senders)).unwrap_or(0);
        match recent.len().checked_sub(missing) {
            Some(first) => {
                for (by, frame, _) in &recent[first..] {
                    let moved = shifted(snapshot, by, *frame);
                    if moved.is_usable() {
                        *snapshot = moved;
                    }
                }
            }
            None if newest => {
                // The sender has not followed.
                tally.own = senders;
                recent.clear();
            }
            None => {}
        }
        false
    }

    /// How many snapshots are from before the shift of a sender that keeps no count. As a last
    /// resort, this and the next go by where the snapshots lie.
    fn find_shift_by_size(&self, by: &S::Affine) -> usize {
        let is_shift = |&index: &usize| {
            let [from, to] =
                [index - 1, index].map(|i| self.history.entries[i].snapshot.pose.position);
            by.apply(from).distance(to) < 0.25 * from.distance(to)
        };
        (1..self.held()).rev().find(is_shift).unwrap_or(self.held())
    }

    fn meet_shift_by_size(&self, snapshot: &mut Snapshot<S>) -> bool {
        let Some((by, ..)) = self.shifts.recent.last() else { return false };
        let Some((expected, _)) = self.sample(snapshot.time) else { return false };
        let moved = carried(snapshot, by);
        let off = |snapshot: &Snapshot<S>| snapshot.pose.position.distance(expected.position);
        if moved.is_usable() && off(&moved) < 0.25 * off(snapshot) {
            *snapshot = moved;
            return false;
        }
        !snapshot.cut && off(snapshot) < 0.25 * off(&moved)
    }
}

/// By how much one wrapping count is ahead of another.
fn lead(count: u8, other: u8) -> i8 {
    count.wrapping_sub(other).cast_signed()
}

/// The snapshot as it would have been sent after one more shift, which moves only `frame`'s poses.
fn shifted<S: Space>(snapshot: &Snapshot<S>, by: &S::Affine, frame: Frame) -> Snapshot<S> {
    let mut moved = if snapshot.frame == frame { carried(snapshot, by) } else { *snapshot };
    if let Some(counts) = &mut moved.counts {
        counts.shifts = counts.shifts.wrapping_add(1);
    }
    moved
}

fn carried<S: Space>(snapshot: &Snapshot<S>, by: &S::Affine) -> Snapshot<S> {
    Snapshot {
        pose: snapshot.pose.carried(by),
        velocity: snapshot.velocity.map(|velocity| velocity.carried(by)),
        ..*snapshot
    }
}
