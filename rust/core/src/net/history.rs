//! One object's snapshots in time order, and the curve through them.

use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};

use super::curve::{Curve, Pace, turn_between};
use super::kept::Kept;
use super::snapshot::SAME_INSTANT;
use super::{Snapshot, Velocity};
use crate::math::cubic::{Cubic, agreed};
use crate::{Matrix, Space, Vector};

/// The snapshots before the one being played that the curve depends on.
pub(super) const CONTEXT: usize = 3;

/// A spin that lands within this many radians of where it was heading has kept going.
const STEADY_SPIN: f32 = 0.3;

/// How a snapshot is reached from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Approach {
    /// By steady motion.
    Direct,
    /// By a teleport.
    Cut,
    /// By going over to another frame of reference.
    Crossing,
    /// By waiting, and moving only for the last `span` seconds. Unless it is `believable`, the
    /// speed of that move says nothing of what follows.
    Belated { span: f32, believable: bool },
}

impl Approach {
    /// Whether the two poses cannot be blended.
    pub fn is_break(self) -> bool {
        matches!(self, Self::Cut | Self::Crossing)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry<S: Space> {
    pub snapshot: Kept<S>,
    pub approach: Approach,
    /// The duration and mean velocity of the approach.
    pub span: f32,
    pub chord: Velocity<S>,
}

/// The mean velocity of one channel over a span of time.
type Chord<V> = Option<(V, f32)>;

#[derive(Clone, Debug, Default)]
pub(super) struct History<S: Space> {
    pub entries: VecDeque<Entry<S>>,
}

impl<S: Space> History<S> {
    pub fn newest(&self) -> Option<&Entry<S>> {
        self.entries.back()
    }

    /// The likely place of the next entry, those that it is joined to, and the two that decide
    /// what is forgotten.
    #[inline]
    pub fn hot_entries(&self) -> impl Iterator<Item = *const Entry<S>> {
        let next = self.newest().map(|newest| std::ptr::from_ref(newest).wrapping_add(1));
        let recent = self.entries.iter().rev().take(CONTEXT + 2);
        let oldest = self.entries.iter().skip(CONTEXT + 1).take(2);
        recent.chain(oldest).map(std::ptr::from_ref).chain(next)
    }

    /// How many snapshots lie at or before `time`.
    pub fn count_until(&self, time: f64) -> usize {
        // Playback and arrivals are both near the end.
        let later = self.entries.iter().rev().take_while(|entry| entry.snapshot.time > time);
        self.entries.len() - later.count()
    }

    /// Where a snapshot belongs, or `None` if its instant is taken.
    pub fn place_for(&self, time: f64) -> Option<usize> {
        let index = self.count_until(time + SAME_INSTANT);
        let before = index.checked_sub(1).map(|i| self.entries[i].snapshot.time);
        before.is_none_or(|before| before < time - SAME_INSTANT).then_some(index)
    }

    pub fn insert(&mut self, index: usize, snapshot: Snapshot<S>) {
        if self.entries.len() == self.entries.capacity() {
            // The number that it settles at is nearly constant, so doubling would waste much.
            self.entries.reserve_exact(1 + self.entries.len() / 32);
        }
        let snapshot = Kept::new(&snapshot, self.newest().map(|newest| &newest.snapshot));
        let entry = Entry { snapshot, approach: Approach::Cut, span: 0.0, chord: Velocity::ZERO };
        self.entries.insert(index, entry);
        for index in index.max(1)..self.entries.len().min(index + 2) {
            self.join(index);
        }
    }

    /// Has the snapshot at `index`, which is not the first, reached as its counts say.
    pub fn join(&mut self, index: usize) {
        let (from, to) = (&self.entries[index - 1].snapshot, &self.entries[index].snapshot);
        let approach = if to.cut || from.cuts != to.cuts || from.shifts() != to.shifts() {
            Approach::Cut
        } else if from.frame != to.frame {
            Approach::Crossing
        } else {
            Approach::Direct
        };
        self.connect(index, approach);
    }

    /// Sets how the snapshot at `index`, which is not the first, is reached.
    pub fn connect(&mut self, index: usize, approach: Approach) {
        let (from, to) = (&self.entries[index - 1].snapshot, &self.entries[index].snapshot);
        let span = match approach {
            Approach::Belated { span, .. } => span,
            _ => (to.time - from.time) as f32,
        };
        let start = from.pose().leading_to(&to.pose());
        let mut turn = turn_between::<S>(start.rotation, to.rotation);
        if let (Some(before), Some(after)) = (from.velocity(), to.velocity()) {
            turn = unwrapped(turn, (before.angular + after.angular) * (span / 2.0));
        } else if let Some((spin, _)) = self.chord(index, 1, |velocity| velocity.angular) {
            // A steady spin may pass half a circle while snapshots are lost.
            let whole = unwrapped(turn, spin * span);
            if whole.distance(spin * span) < STEADY_SPIN {
                turn = whole;
            }
        }
        let chord =
            Velocity { linear: (to.position - start.position) / span, angular: turn / span };
        let entry = &mut self.entries[index];
        (entry.approach, entry.span, entry.chord) = (approach, span, chord);
    }

    /// Drops the snapshots that no curve from `time` on depends on.
    pub fn forget_before(&mut self, time: f64) {
        while self.entries.get(CONTEXT + 1).is_some_and(|entry| entry.snapshot.time < time) {
            self.entries.pop_front();
        }
    }

    /// Whether a teleport lies after one time and no later than the other.
    pub fn has_cut(&self, after: f64, until: f64) -> bool {
        let passed = self.count_until(after).max(1)..self.count_until(until);
        passed.into_iter().any(|index| self.entries[index].approach == Approach::Cut)
    }

    /// The curve that covers `time`. Past the newest snapshot it extrapolates up to `limit`.
    pub fn curve(&self, time: f64, limit: f32) -> Option<Curve<S>> {
        let Some(index) = self.count_until(time).checked_sub(1) else {
            let first = &self.entries.front()?.snapshot;
            return Some(Curve::still(f64::NEG_INFINITY, first.time, &first.get()));
        };
        let from = &self.entries[index].snapshot;
        let Some(next) = self.entries.get(index + 1) else {
            return Some(self.beyond(index, f64::INFINITY, limit));
        };
        let end = next.snapshot.time;
        Some(match next.approach {
            Approach::Direct => self.between(index, from.time, limit),
            Approach::Cut | Approach::Crossing => self.beyond(index, end, limit),
            Approach::Belated { span, .. } => match end - f64::from(span) {
                start if time < start => Curve::still(from.time, start, &from.get()),
                start => self.between(index, start, limit),
            },
        })
    }

    fn between(&self, index: usize, start: f64, limit: f32) -> Curve<S> {
        let (from, to) = (&self.entries[index].snapshot, &self.entries[index + 1]);
        let origin = from.pose().leading_to(&to.snapshot.pose());
        let travel = if limit == 0.0 {
            self.safe_travel(index)
        } else {
            self.cubic(index, |velocity| velocity.linear)
        };
        let turn = self.cubic(index, |velocity| velocity.angular);
        let growth = (to.snapshot.pose().stretch - origin.stretch) * to.span.recip();
        let still = (travel, turn) == Default::default() && growth == S::Matrix::ZERO;
        let pace = if still { Pace::Still } else { Pace::Steady };
        Curve {
            start,
            end: to.snapshot.time,
            origin,
            travel,
            turn,
            growth,
            pace,
            frame: from.frame,
        }
    }

    fn beyond(&self, index: usize, end: f64, limit: f32) -> Curve<S> {
        let from = &self.entries[index].snapshot;
        let still = Curve::still(from.time, end, &from.get());
        let (travel, turn) = self.guess(index);
        if limit == 0.0 || (travel, turn) == Default::default() {
            return still;
        }
        Curve { travel, turn, pace: Pace::Extrapolated(limit), ..still }
    }

    /// One channel from the snapshot at `index` to the next.
    fn cubic<V: Vector>(
        &self,
        index: usize,
        channel: impl Fn(&Velocity<S>) -> V + Copy,
    ) -> Cubic<V> {
        let (from, to) = (&self.entries[index], &self.entries[index + 1]);
        let own = (channel(&to.chord), to.span);
        let given = |entry: &Entry<S>| entry.snapshot.velocity().map(channel);
        if own.0 == V::ZERO && given(to).is_none_or(|velocity| velocity == V::ZERO) {
            return Cubic::default();
        }
        if to.approach != Approach::Direct {
            return Cubic::line(own.0);
        }
        let start = given(from).or_else(|| tangent(own, self.chord(index, 0, channel)));
        let end = given(to).or_else(|| tangent(own, self.chord(index + 2, 0, channel)));
        let end = end.unwrap_or_else(|| self.trend(index + 1, channel).0);
        // With nothing before it, the curve is the parabola that the other end asks for.
        let start = start.unwrap_or(own.0 + (own.0 - end).capped(own.0.length()));
        Cubic::hermite(start, own.0, end, own.1)
    }

    /// The travel to the next snapshot that passes no wall which the body stopped at or slid along.
    ///
    /// It leaves the straight line only if the path turns the same way, in one plane, at both ends,
    /// and only as far as the milder turn asks. That keeps its control points inside any such wall.
    fn safe_travel(&self, index: usize) -> Cubic<S::Vector> {
        let to = &self.entries[index + 1];
        let (chord, squared) = (to.chord.linear, to.chord.linear.length_squared());
        if to.approach != Approach::Direct || !squared.is_normal() {
            return Cubic::line(chord);
        }
        // How each end's velocity differs from the chord, and the part of that at right angles.
        let [(leaving, out), (arriving, back)] = [index, index + 2].map(|neighbour| {
            let neighbour = self.chord(neighbour, 0, |velocity| velocity.linear);
            let change = tangent((chord, to.span), neighbour).unwrap_or(chord) - chord;
            let along = change.dot(chord) / squared;
            let kept = (0.5 / along.abs()).min(1.0);
            (change * kept, (change - chord * along) * kept)
        });
        let (out_size, back_size) = (out.length(), back.length());
        if (out / out_size).distance(-back / back_size) < 1e-3 {
            let milder = out_size.min(back_size);
            let (start, end) = (leaving * (milder / out_size), arriving * (milder / back_size));
            Cubic::hermite(chord + start, chord, chord + end, to.span)
        } else {
            Cubic::line(chord)
        }
    }

    /// The travel and turn that are likely to follow the snapshot at `index`.
    pub fn guess(&self, index: usize) -> (Cubic<S::Vector>, Cubic<S::Spin>) {
        if self.entries[index].snapshot.resting {
            return Default::default();
        }
        let travel = self.trend(index, |velocity| velocity.linear);
        let turn = self.trend(index, |velocity| velocity.angular);
        (Cubic::parabola(travel.0, travel.1), Cubic::parabola(turn.0, turn.1))
    }

    /// Velocity and acceleration at a snapshot, judged from the past alone.
    fn trend<V: Vector>(&self, index: usize, channel: impl Fn(&Velocity<S>) -> V + Copy) -> (V, V) {
        let chord = |back| self.chord(index, back, channel);
        let (last, second, third) = (chord(0), chord(1), chord(2));
        let acceleration = match (bend(second, last), bend(third, second)) {
            (Some(new), Some(old)) => agreed(new, old),
            _ => V::ZERO,
        };
        match (self.entries[index].snapshot.velocity().map(channel), last) {
            (Some(given), _) if given != V::ZERO => (given, acceleration),
            (None, Some((chord, span))) if chord != V::ZERO => {
                (chord + acceleration * (span / 2.0), acceleration)
            }
            _ => (V::ZERO, V::ZERO),
        }
    }

    /// The chord into the snapshot `back` places before `index`, if it tells of real motion.
    #[inline]
    fn chord<V>(&self, index: usize, back: usize, channel: impl Fn(&Velocity<S>) -> V) -> Chord<V> {
        let entry = self.entries.get(index.checked_sub(back)?)?;
        matches!(entry.approach, Approach::Direct | Approach::Belated { believable: true, .. })
            .then(|| (channel(&entry.chord), entry.span))
    }
}

/// The velocity where a chord meets its neighbour: that of the parabola through their three ends.
/// A standstill next door is a sudden start or stop, and no guide.
fn tangent<V: Vector>((own, own_span): (V, f32), neighbour: Chord<V>) -> Option<V> {
    let (other, other_span) = neighbour.filter(|(other, _)| *other != V::ZERO)?;
    let velocity = own.lerp(other, own_span / (own_span + other_span));
    // Up to three times its chord, a cubic does not overshoot.
    Some(velocity.capped(3.0 * own.length()))
}

fn bend<V: Vector>(earlier: Chord<V>, later: Chord<V>) -> Option<V> {
    let ((earlier, earlier_span), (later, later_span)) = (earlier?, later?);
    Some((later - earlier) * (2.0 / (earlier_span + later_span)))
}

/// `turn`, with as many whole circles added as bring it nearest to `expected`.
fn unwrapped<V: Vector>(turn: V, expected: V) -> V {
    if expected.length() < PI / 2.0 {
        return turn;
    }
    // Near a whole circle the turn's own axis is noise.
    let guide = if turn.length() > 0.01 { turn } else { expected };
    let axis = guide / guide.length();
    turn + axis * (TAU * ((expected - turn).dot(axis) / TAU).round())
}
