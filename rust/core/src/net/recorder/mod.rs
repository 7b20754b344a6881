//! The sender's side: which snapshots a body's motion calls for.
//!
//! Snapshots go out on schedule while the body moves, and at once at a jump and just after. Every corner of the
//! path goes out with its own tick's stamp: a start, a stop, and both ends of a jump. A tick that
//! sends nothing only stores its transform.

mod sample;

use std::collections::VecDeque;

use self::sample::{Cut, Marks, Notices, Sample, is_leap};
use super::history::{CONTEXT, History};
use super::kept::Kept;
use super::snapshot::SAME_INSTANT;
use super::track::PAST;
use super::{Counts, Frame, Snapshot, Velocity, packet};
use crate::{Pose, Space, Vector, is_usable};

/// The most corners that wait for the next send.
const MOST_CORNERS: usize = 4;

/// A snapshot to send.
#[derive(Clone, Copy, Debug)]
pub struct Outgoing<S: Space> {
    pub snapshot: Snapshot<S>,
    /// No later snapshot would make up for its loss.
    pub reliable: bool,
}

#[derive(Clone, Debug, Default)]
#[repr(C)] // Keeps what every tick touches together.
pub struct Recorder<S: Space> {
    pub with_velocity: bool,
    /// The last word of a rest has been sent.
    silent: bool,
    /// The last snapshot was the first after a jump, and nobody knows the velocity yet.
    just_jumped: bool,
    announced: Notices,
    frame: Frame,
    first_cuts: u8,
    /// The stamp, the marks and the rest of the last snapshot that was sent.
    last_sent: Option<(f64, Marks, bool)>,
    /// Snapshots from between two sends, in time order.
    corners: Vec<Snapshot<S>>,
    current: Option<Sample<S>>,
    previous: Option<Sample<S>>,
    /// What was sent in the last second, at least.
    sent: VecDeque<Kept<S>>,
    /// With velocities: the chords into `previous` and `current`.
    chords: [Option<Velocity<S>>; 2],
    /// The move of the shifts that are announced or awaited.
    shift: S::Affine,
    /// Maps the frame of the next sample to that of the last.
    to_old_frame: Option<S::Affine>,
}

impl<S: Space> Recorder<S> {
    /// Goes on from a count of cuts, which may be another sender's.
    pub fn new(cuts: u8) -> Self {
        Self { first_cuts: cuts, ..Self::default() }
    }

    /// Forgets the past.
    pub fn restart(&mut self) {
        *self = Self { with_velocity: self.with_velocity, ..Self::new(self.cuts_after_restart()) };
    }

    /// The count that makes what follows a cut to whoever still holds earlier snapshots.
    pub fn cuts_after_restart(&self) -> u8 {
        self.cuts().map_or(self.first_cuts, |cuts| cuts.wrapping_add(1))
    }

    pub fn cuts(&self) -> Option<u8> {
        self.current.as_ref().map(|current| current.marks.cuts)
    }

    /// Whether the latest sample was reached by a teleport.
    pub fn has_cut(&self) -> bool {
        self.previous.as_ref().is_some_and(|previous| Some(previous.marks.cuts) != self.cuts())
    }

    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Has the next samples be in another frame. `to_old` maps it to the one before, as of now.
    pub fn change_frame(&mut self, frame: Frame, to_old: Option<S::Affine>) {
        (self.frame, self.to_old_frame) = (frame, to_old);
    }

    /// Announces a teleport, before or after its move.
    pub fn teleport(&mut self) {
        self.announced.cut = Cut::Certain;
        if let (Some(previous), Some(current)) = (&self.previous, &mut self.current)
            && previous.marks == current.marks
            && previous.step > 0.0
            && is_leap(previous.step, current.step)
        {
            // The move has been sampled already.
            current.marks.cuts = current.marks.cuts.wrapping_add(1);
            (current.travel, current.step) = (previous.travel, previous.step);
            self.announced.cut = Cut::Possible;
            self.note_late_jump();
        }
    }

    /// Announces an origin shift, before or after its move. `by` is in the body's frame.
    pub fn shift(&mut self, by: &S::Affine) {
        if let (Some(previous), Some(current)) = (&self.previous, &mut self.current)
            && previous.marks == current.marks
            && previous.step > 0.0
            && is_leap(previous.step, current.step)
            && previous.is_shifted_to(&current.transform, by)
        {
            current.take_shifts(previous, 1, by);
            return self.note_late_jump();
        }
        let awaited = self.current.as_ref().map_or(0, |current| current.awaited.shifts);
        self.shift =
            if self.announced.shifts == 0 && awaited == 0 { *by } else { *by * self.shift };
        self.announced.shifts = self.announced.shifts.wrapping_add(1);
    }

    /// Takes a transform for which [`is_usable`] holds. A second sample of the same instant
    /// replaces the first.
    #[inline]
    pub fn sample(&mut self, time: f64, transform: &S::Affine) {
        let mut announced = self.announced;
        match &self.current {
            Some(current) if (time - current.time).abs() <= SAME_INSTANT => {
                if current.transform == *transform && current.marks.frame == self.frame {
                    // The move is still to come, or its announcement is late.
                    return;
                }
                announced.cut = announced.cut.max(current.announced.cut);
                announced.shifts = announced.shifts.wrapping_add(current.announced.shifts);
            }
            Some(current) if current.time > time => {
                let frame = self.frame;
                self.restart();
                self.frame = frame;
            }
            _ => {
                self.previous = self.current;
                if self.with_velocity {
                    self.chords[0] = self.chords[1];
                }
            }
        }
        self.announced = Notices::default();
        let Some(previous) = &self.previous else {
            self.first_cuts = self.first_cuts.wrapping_add((announced.cut == Cut::Certain).into());
            let marks = Marks { cuts: self.first_cuts, shifts: 0, frame: self.frame };
            // There is no frame that it has left.
            (self.current, self.to_old_frame) = (Some(Sample::first(time, transform, marks)), None);
            return;
        };
        let sample = previous.followed_by(time, transform, self.frame, announced, &self.shift);
        if self.with_velocity {
            self.chords[1] = sample.chord(previous);
        }
        let woke = |(sent, _, resting)| resting && previous.moved_at <= sent;
        let is_corner = sample.marks != previous.marks
            || (sample.moved_at == time && self.last_sent.is_some_and(woke));
        self.current = Some(sample);
        if is_corner {
            self.note_corner_before();
        }
    }

    /// The latest sample. It is resting once it has not changed for `interval` seconds.
    pub fn snapshot(&self, interval: f64) -> Option<Snapshot<S>> {
        let sample = self.current.as_ref()?;
        let resting = sample.still && sample.time - sample.moved_at > interval - SAME_INSTANT;
        Some(Snapshot { velocity: self.velocity(sample), resting, ..self.snapshot_of(sample) })
    }

    /// The latest pose, and the velocity that led to it.
    pub fn motion(&self) -> Option<(Pose<S>, Velocity<S>)> {
        let current = self.current.as_ref()?;
        let chord = self.previous.as_ref().and_then(|previous| current.chord(previous));
        Some((self.snapshot_of(current).pose, chord.unwrap_or(Velocity::ZERO)))
    }

    /// The memory that [`Self::outgoing`] will touch, as starts and lengths for a caller to prefetch.
    #[inline]
    pub fn hot_memory(&self) -> impl Iterator<Item = (*const u8, usize)> {
        let ends =
            [self.sent.get(CONTEXT), self.sent.front(), self.sent.back()].into_iter().flatten();
        ends.map(|kept| (std::ptr::from_ref(kept).cast(), 2 * size_of::<Kept<S>>()))
    }

    /// Whether [`Self::outgoing`] may have something to send.
    #[inline]
    pub fn has_news(&self, due: bool) -> bool {
        match (&self.current, self.last_sent) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(sample), Some((sent, marks, _))) => {
                let quiet = self.silent && sample.still && sample.moved_at <= sent;
                sample.time > sent && ((due && !quiet) || self.just_jumped || sample.marks != marks)
            }
        }
    }

    /// Hands `send` what goes out after this tick's sample, oldest first. Snapshots are `due`
    /// every `interval` seconds.
    pub fn outgoing(&mut self, due: bool, interval: f64, mut send: impl FnMut(Outgoing<S>)) {
        if !self.has_news(due) {
            return;
        }
        let (Some(sample), Some(snapshot)) = (self.current, self.snapshot(interval)) else {
            return;
        };
        let mut corners = std::mem::take(&mut self.corners);
        let (mut sent, marks, rested) =
            self.last_sent.unwrap_or((sample.time, sample.marks, false));
        if sent < sample.moved_at && sample.moved_at < sample.time {
            let time = sample.moved_at;
            corners.push(Snapshot { time, velocity: None, resting: false, ..snapshot });
        }
        // A peer cannot use a frame before it has been told of it, which is done reliably.
        let is_new = self.last_sent.is_none() || marks.frame != sample.marks.frame;
        let follows_jump = std::mem::replace(&mut self.just_jumped, marks != sample.marks);
        // The first word of a rest takes the quick way, and the last the safe one.
        self.silent = rested && snapshot.resting && sample.moved_at <= sent;
        self.last_sent = Some((sample.time, sample.marks, snapshot.resting));
        for snapshot in corners {
            if sent + SAME_INSTANT < snapshot.time && snapshot.time < sample.time - SAME_INSTANT {
                sent = snapshot.time;
                self.sent.push_back(Kept::new(&snapshot, self.sent.back()));
                send(Outgoing { snapshot, reliable: is_new });
            }
        }
        while self.sent.get(CONTEXT).is_some_and(|old| old.time < sample.time - PAST) {
            self.sent.pop_front();
        }
        self.sent.push_back(Kept::new(&snapshot, self.sent.back()));
        send(Outgoing { snapshot, reliable: is_new || follows_jump || self.silent });
    }

    /// The pose that a peer draws for `time` when all that was sent has reached it, given the
    /// `precision` of the packets and its `max_extrapolation`. Later times give the latest sample.
    pub fn drawn(
        &self,
        time: f64,
        precision: f32,
        max_extrapolation: f32,
    ) -> Option<(Pose<S>, Frame)> {
        let latest = self.snapshot(f64::INFINITY)?;
        if time >= latest.time {
            return Some((latest.pose, latest.frame));
        }
        let next = self.sent.partition_point(|snapshot| snapshot.time <= time);
        let near =
            self.sent.iter().map(Kept::get).chain(self.corners.iter().copied()).chain([latest]);
        let mut history = History::default();
        for snapshot in near.skip(next.saturating_sub(CONTEXT + 1)).take(2 * CONTEXT + 2) {
            if let Some(index) = history.place_for(snapshot.time) {
                history.insert(index, packet::as_received(&snapshot, precision));
            }
        }
        history.curve(time, max_extrapolation).map(|curve| (curve.pose(time), curve.frame))
    }

    fn snapshot_of(&self, sample: &Sample<S>) -> Snapshot<S> {
        let Marks { cuts, shifts, frame } = sample.marks;
        let counts = Some(Counts { shifts, restarts: 0 });
        let pose = match self.sent.back() {
            // Splitting a transform again must not set a resting body in motion.
            Some(sent) if sample.still && sample.moved_at < sent.time => sent.pose(),
            Some(sent) => Pose::of_rigid(&sample.transform)
                .unwrap_or_else(|| Pose::of_stretched(&sample.transform, &sent.pose())),
            None => Pose::new(&sample.transform),
        };
        Snapshot { cuts, frame, counts, ..Snapshot::new(sample.time, pose) }
    }

    fn velocity(&self, sample: &Sample<S>) -> Option<Velocity<S>> {
        if !self.with_velocity {
            return None;
        }
        if sample.moved_at < sample.time {
            return sample.still.then_some(Velocity::ZERO);
        }
        let chord = self.chords[1]?;
        let before = self.chords[0].unwrap_or(chord);
        Some(Velocity {
            linear: at_end(before.linear, chord.linear),
            angular: at_end(before.angular, chord.angular),
        })
    }

    /// Keeps the last pose before the motion or the jump that led to the latest sample.
    #[cold]
    fn note_corner_before(&mut self) {
        let (Some(previous), Some(current)) = (&self.previous, &self.current) else { return };
        let resting = previous.still && self.last_sent.is_some_and(|(.., resting)| resting);
        let before = Snapshot { resting, ..self.snapshot_of(previous) };
        // Between frames there is no jump, so the very same instant can be told in both.
        // Its stamp has to differ a little, and its pose is taken back as far.
        let crossing = self.to_old_frame.take().map(|to_old| to_old * current.transform);
        let same_instant = crossing.filter(is_usable).map(|transform| {
            let (time, to) =
                (current.time - 2.0 * SAME_INSTANT, Pose::near(&transform, &before.pose));
            let share = ((time - previous.time) / (current.time - previous.time)).max(0.0);
            Snapshot {
                time,
                pose: before.pose.leading_to(&to).blend(&to, share as f32),
                resting: false,
                ..before
            }
        });
        match same_instant {
            Some(corner)
                if Marks { frame: previous.marks.frame, ..current.marks } == previous.marks =>
            {
                self.note_corners(&[before, corner]);
            }
            _ => self.note_corners(&[before]),
        }
    }

    /// Keeps both ends of a jump that was announced after its tick.
    fn note_late_jump(&mut self) {
        self.chords[1] = None;
        if let (Some(previous), Some(current)) = (&self.previous, &self.current) {
            self.note_corners(&[self.snapshot_of(previous), self.snapshot_of(current)]);
        }
    }

    fn note_corners(&mut self, corners: &[Snapshot<S>]) {
        self.corners.retain(|old| old.time < corners[0].time);
        self.corners.extend(corners);
        self.corners.drain(..self.corners.len().saturating_sub(MOST_CORNERS));
    }
}

/// A tick's mean velocity is half a tick old. This adds that half, unless the change is a knock.
fn at_end<V: Vector>(before: V, mean: V) -> V {
    let change = mean - before;
    if change.length() < 0.5 * mean.length() { mean + change * 0.5 } else { mean }
}
