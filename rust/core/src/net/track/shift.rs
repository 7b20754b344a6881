//! Carries a track through origin shifts.
//!
//! Each peer shifts its own world, at about the same time. So when ours shifts, snapshots from
//! after the sender's shift may be here already, and others from before it may be on their way.
//! Every snapshot that is kept has been brought as far along as we are; a shift that only one side
//! made is played as a teleport.

use super::picture::Curves;
use crate::net::history::{Approach, History};
use crate::net::kept::Kept;
use crate::net::{Dropped, Frame, Snapshot};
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

impl<S: Space> Shifts<S> {
    /// Whether we have made a shift that the sender has not followed in time.
    pub fn is_astray(&self, now: f64) -> bool {
        self.tally.is_some_and(|tally| lead(tally.own, tally.senders) > 0)
            && self.recent.iter().all(|&(.., until)| until < now)
    }

    /// Carries the snapshots in `frame` along by `by`, and returns the time of the first that had
    /// made this shift already. Fails if they would be out of range.
    pub fn make(
        &mut self,
        history: &mut History<S>,
        now: f64,
        frame: Frame,
        by: &S::Affine,
    ) -> Result<Option<f64>, Dropped> {
        let count = match &mut self.tally {
            Some(tally) => {
                tally.expire(now);
                let newest_first = history.entries.iter().rev();
                let ahead = newest_first.take_while(|e| lead(e.snapshot.shifts(), tally.own) > 0);
                let count = history.entries.len() - ahead.count();
                tally.own = tally.own.wrapping_add(1);
                count
            }
            None => Self::find_by_size(history, by),
        };
        let entries = &mut history.entries;
        if entries.range(..count).any(|entry| !carried(&entry.snapshot.get(), by).is_usable()) {
            return Err(Dropped::NotFinite);
        }
        for entry in entries.range_mut(..count) {
            if entry.snapshot.frame == frame {
                entry.chord = entry.chord.carried(by);
            }
            entry.snapshot =
                Kept::new(&shifted(&entry.snapshot.get(), by, frame), Some(&entry.snapshot));
        }
        let shifted_at = entries.get(count).map(|entry| entry.snapshot.time);
        match (shifted_at, self.tally) {
            (Some(_), Some(_)) if count > 0 => history.join(count),
            (Some(_), None) => history.connect(count, Approach::Direct),
            _ => {}
        }
        self.recent.retain(|&(.., until)| now <= until);
        self.recent.push((*by, frame, now + IN_FLIGHT));
        Ok(shifted_at)
    }

    /// Carries an arrival through the shifts that we have made and its sender had not. Returns
    /// whether it follows on from the one before, though it is marked as a teleport.
    pub fn meet(
        &mut self,
        curves: Curves<S>,
        now: f64,
        snapshot: &mut Snapshot<S>,
        newest: bool,
    ) -> bool {
        let Self { recent, tally } = self;
        recent.retain(|&(.., until)| now <= until);
        let Some(senders) = snapshot.counts.map(|counts| counts.shifts) else {
            *tally = None;
            return self.meet_by_size(curves, snapshot);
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
    fn find_by_size(history: &History<S>, by: &S::Affine) -> usize {
        let is_shift = |&index: &usize| {
            let [from, to] = [index - 1, index].map(|i| history.entries[i].snapshot.position);
            by.apply(from).distance(to) < 0.25 * from.distance(to)
        };
        (1..history.entries.len()).rev().find(is_shift).unwrap_or(history.entries.len())
    }

    fn meet_by_size(&self, curves: Curves<S>, snapshot: &mut Snapshot<S>) -> bool {
        let Some((by, ..)) = self.recent.last() else { return false };
        let Some(curve) = curves.at(snapshot.time) else { return false };
        let expected = curve.pose(snapshot.time);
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
