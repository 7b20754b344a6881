//! The sender's side: which snapshots a body's motion calls for.

use super::snapshot::SAME_INSTANT;
use super::{Snapshot, Velocity};
use crate::{Affine, Pose, Rotation, Space, Vector};

/// A snapshot to send.
#[derive(Clone, Copy, Debug)]
pub struct Outgoing<S: Space> {
    pub snapshot: Snapshot<S>,
    /// No later snapshot would make up for its loss.
    pub reliable: bool,
}

/// A jump that has been announced. Its move shows in the next sample or in the one after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Notice {
    #[default]
    None,
    /// It is a cut only if the transform is seen to leap.
    Possible,
    Certain,
}

#[derive(Clone, Copy, Debug)]
struct Sample<S: Space> {
    time: f64,
    transform: S::Affine,
    pose: Pose<S>,
    cuts: u8,
    /// The squared size of the step from the sample before.
    step: f32,
    /// The mean velocity of that step, unless it was a cut, and the velocity at its end.
    chord: Option<Velocity<S>>,
    velocity: Option<Velocity<S>>,
    /// The time of the first sample with this transform.
    moved_at: f64,
    announced: Notice,
    /// What is left of the announcement for the next sample.
    awaited: Notice,
}

#[derive(Clone, Debug, Default)]
pub struct Recorder<S: Space> {
    pub with_velocity: bool,
    previous: Option<Sample<S>>,
    current: Option<Sample<S>>,
    announced: Notice,
    first_cuts: u8,
    sent: Option<Snapshot<S>>,
    /// The last sample of a rest that has ended since then.
    woke_from: Option<Snapshot<S>>,
    silent: bool,
}

impl<S: Space> Recorder<S> {
    /// Forgets the past. What follows is a cut to whoever still holds earlier snapshots.
    pub fn restart(&mut self) {
        let first_cuts = self.current.map_or(self.first_cuts, |last| last.cuts.wrapping_add(1));
        self.take_over(first_cuts);
    }

    /// Forgets the past, and goes on from another sender's count of cuts.
    pub fn take_over(&mut self, cuts: u8) {
        *self = Self { with_velocity: self.with_velocity, first_cuts: cuts, ..Self::default() };
    }

    /// Announces a teleport, before or after its move.
    pub fn teleport(&mut self) {
        self.announced = Notice::Certain;
        if let (Some(previous), Some(current)) = (&self.previous, &mut self.current)
            && previous.cuts == current.cuts
            && previous.step > 0.0
            && is_leap(previous.step, current.step)
        {
            // The move has been sampled already.
            current.cuts = current.cuts.wrapping_add(1);
            (current.chord, current.velocity, current.step) = (None, None, previous.step);
            self.announced = Notice::Possible;
        }
    }

    /// Announces a jump that may have been the parent's, and left the local transform alone.
    pub fn possible_teleport(&mut self) {
        self.announced = self.announced.max(Notice::Possible);
    }

    /// Takes a transform for which [`crate::is_usable`] holds. A second sample of the same
    /// instant replaces the first.
    pub fn sample(&mut self, time: f64, transform: &S::Affine) {
        let mut announced = std::mem::take(&mut self.announced);
        match self.current {
            Some(current) if (time - current.time).abs() <= SAME_INSTANT => {
                if current.transform == *transform {
                    // The move is still to come, or its announcement is late.
                    self.announced = announced;
                    return;
                }
                announced = announced.max(current.announced);
            }
            current => self.previous = current.filter(|current| current.time < time),
        }
        let sample = match &self.previous {
            Some(previous) => previous.followed_by(time, transform, announced),
            None => {
                self.first_cuts =
                    self.first_cuts.wrapping_add((announced == Notice::Certain).into());
                Sample::first(time, transform, self.first_cuts)
            }
        };
        if let (Some(previous), Some(sent)) = (&self.previous, &self.sent)
            && sent.resting
            && sample.moved_at == time
            && previous.moved_at <= sent.time
            && previous.time > sent.time
        {
            self.woke_from = Some(Snapshot { time: previous.time, ..*sent });
        }
        self.current = Some(sample);
    }

    /// The latest sample. It is resting once it has not changed for `interval` seconds.
    pub fn snapshot(&self, interval: f64) -> Option<Snapshot<S>> {
        let sample = self.current.as_ref()?;
        Some(Snapshot {
            velocity: sample.velocity.filter(|_| self.with_velocity),
            cuts: sample.cuts,
            resting: sample.velocity == Some(Velocity::ZERO)
                && sample.time - sample.moved_at > interval - SAME_INSTANT,
            ..Snapshot::new(sample.time, sample.pose)
        })
    }

    /// What to send after this tick's sample. Snapshots are `due` every `interval` seconds.
    ///
    /// Where motion began or ended between two of them, that instant goes out as well.
    pub fn outgoing(&mut self, due: bool, interval: f64) -> [Option<Outgoing<S>>; 2] {
        let (Some(sample), Some(snapshot)) = (self.current, self.snapshot(interval)) else {
            return [None; 2];
        };
        let Some(sent) = self.sent else {
            self.sent = Some(snapshot);
            return [None, Some(Outgoing { snapshot, reliable: true })];
        };
        let unchanged = sent.pose == sample.pose && sent.cuts == sample.cuts;
        if !due || (unchanged && self.silent) || sample.time <= sent.time {
            return [None; 2];
        }
        let stopped =
            (sent.time < sample.moved_at && sample.moved_at < sample.time).then_some(Snapshot {
                time: sample.moved_at,
                velocity: None,
                resting: false,
                ..snapshot
            });
        let corner = self.woke_from.take().or(stopped);
        // The first word of a rest takes the quick way, and the last the safe one.
        self.silent = unchanged && sent.resting && snapshot.resting;
        self.sent = Some(snapshot);
        [
            corner.map(|snapshot| Outgoing { snapshot, reliable: false }),
            Some(Outgoing { snapshot, reliable: self.silent }),
        ]
    }
}

impl<S: Space> Sample<S> {
    fn first(time: f64, transform: &S::Affine, cuts: u8) -> Self {
        Self {
            time,
            transform: *transform,
            pose: Pose::new(transform),
            cuts,
            step: 0.0,
            chord: None,
            velocity: None,
            moved_at: time,
            announced: Notice::None,
            awaited: Notice::None,
        }
    }

    fn followed_by(&self, time: f64, transform: &S::Affine, announced: Notice) -> Self {
        let step = transform.separation(&self.transform);
        let noticed = announced.max(self.awaited) > Notice::None;
        let cut = (noticed && is_leap(self.step, step)) || self.awaited == Notice::Certain;
        let awaited = if cut { announced.min(Notice::Possible) } else { announced };
        let cuts = self.cuts.wrapping_add(cut.into());
        if *transform == self.transform && !cut {
            let still = Some(Velocity::ZERO);
            // One equal sample may only mean that it was taken before this tick's move.
            let velocity = still.filter(|_| self.step == 0.0);
            return Self { time, step, chord: still, velocity, announced, awaited, ..*self };
        }
        let pose = Pose::near(transform, &self.pose);
        let span = (time - self.time) as f32;
        let chord = (!cut).then(|| Velocity {
            linear: (pose.position - self.pose.position) / span,
            angular: self.pose.leading_to(&pose).rotation.spin_to(pose.rotation) / span,
        });
        let velocity = chord.map(|chord: Velocity<S>| {
            let before = self.chord.unwrap_or(chord);
            Velocity {
                linear: at_end(before.linear, chord.linear),
                angular: at_end(before.angular, chord.angular),
            }
        });
        let transform = *transform;
        Self {
            time,
            transform,
            pose,
            cuts,
            step,
            chord,
            velocity,
            moved_at: time,
            announced,
            awaited,
        }
    }
}

/// Whether a step is more than twice as long as the one before. Both are squared.
fn is_leap(before: f32, step: f32) -> bool {
    step > 4.0 * before
}

/// A tick's mean velocity is half a tick old. This adds that half, unless the change is a knock.
fn at_end<V: Vector>(before: V, mean: V) -> V {
    let change = mean - before;
    if change.length() < 0.5 * mean.length() { mean + change * 0.5 } else { mean }
}
