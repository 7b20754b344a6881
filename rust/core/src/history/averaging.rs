//! One channel of a copier: averaging its moves in frames over a tick, if they call for that.
//!
//! Blending is averaging over one tick. So for a node that follows something that moves in ticks,
//! averaging gives the moves that it would have made had it read the picture.

use std::collections::VecDeque;

use super::beat::Beat;
use super::last_resort::dwarfs;
use super::verdict::{Likeness, Rates, Verdict};
use crate::Vector;

/// A move is shown little by little, over the tick that follows it.
#[derive(Clone, Copy, Debug)]
struct Move<V> {
    by: V,
    /// In ticks.
    age: f32,
    /// How much of it is averaged. The rest has shown at once.
    share: f32,
}

#[derive(Clone, Debug)]
pub struct Averaging<V> {
    /// This frame's move so far.
    moved: V,
    likeness: Likeness,
    /// A move of more than this, squared, is a jump if it comes out of the blue.
    limit: f32,
    /// The squared size of the move in the last frame with a tick.
    usual: f32,
    earlier: VecDeque<Move<V>>,
    share: f32,
    /// What the last frame would have trailed by, had all been averaged.
    full_lag: V,
    verdict: Verdict<V>,
}

impl<V: Vector> Averaging<V> {
    pub fn new(verdict: Verdict<V>) -> Self {
        Self {
            moved: V::ZERO,
            likeness: Likeness::default(),
            limit: f32::INFINITY,
            usual: 0.0,
            earlier: VecDeque::new(),
            share: 0.0,
            full_lag: V::ZERO,
            verdict,
        }
    }

    pub fn add(&mut self, by: V) {
        self.moved += by;
    }

    /// In this frame, a sudden move of more than this shows at once.
    pub fn set_limit(&mut self, size: f32) {
        self.limit = size * size;
    }

    /// This frame's move, if [`Self::compare`] is to be called for it.
    pub fn to_compare(&self, beat: &Beat) -> Option<V> {
        let is_in_doubt = beat.ticks > 0 && self.share > 0.0 && self.is_jump();
        (is_in_doubt || self.verdict.wants_comparison(beat, self.moved)).then_some(self.moved)
    }

    pub fn compare(&mut self, beat: &Beat, likeness: Likeness) {
        self.likeness = likeness;
        if self.verdict.is_proof(beat, self.moved, likeness) {
            self.share = 1.0;
        }
    }

    /// How far the picture trails in this frame.
    pub fn lag(&self, beat: &Beat) -> V {
        if self.is_off() { V::ZERO } else { self.lag_by(beat, |it| it.share) }
    }

    /// What the picture moves by in a tick, on account of what is averaged.
    pub fn velocity(&self) -> V {
        self.earlier.iter().fold(V::ZERO, |sum, it| sum + it.by * it.share)
    }

    /// Whether every move shows at once.
    pub fn is_off(&self) -> bool {
        self.share == 0.0 && self.earlier.iter().all(|it| it.share == 0.0)
    }

    /// Whether it has not moved for a tick.
    pub fn is_still(&self) -> bool {
        self.earlier.is_empty() && self.moved == V::ZERO
    }

    /// Ends a frame.
    pub fn judge(&mut self, beat: &Beat) {
        let full_lag = self.lag_by(beat, |_| 1.0);
        let lag_before = std::mem::replace(&mut self.full_lag, full_lag);
        if beat.length > 0.0 && !self.is_jump() {
            let averaged = self.moved - (full_lag - lag_before);
            let rates =
                Rates { at_once: self.moved / beat.length, averaged: averaged / beat.length };
            self.verdict.weigh(beat, rates, self.likeness);
        }
        self.earlier.extend(self.newest(beat));
        if beat.ticks > 0 {
            self.usual = self.moved.length_squared();
        }
        self.share = self.verdict.next_share(self.share, beat);
        (self.moved, self.likeness) = (V::ZERO, Likeness::default());
    }

    /// Whether there is any sign that it is a copier's.
    pub fn is_suspected(&self) -> bool {
        self.verdict.has_evidence()
    }

    /// Its moves have grown older by this many ticks.
    pub fn begin_frame(&mut self, beat: &Beat, by: f32) {
        self.verdict.begin(beat);
        self.earlier.iter_mut().for_each(|it| it.age += by);
        self.earlier.retain(|it| it.age < 1.0);
    }

    /// Drops what is yet to show. The verdict stays.
    pub fn cut(&mut self) {
        self.earlier.clear();
        (self.moved, self.full_lag) = (V::ZERO, V::ZERO);
    }

    /// Turns all into another space.
    pub fn carry(&mut self, turn: impl Fn(V) -> V) {
        self.earlier.iter_mut().for_each(|it| it.by = turn(it.by));
        (self.moved, self.full_lag) = (turn(self.moved), turn(self.full_lag));
    }

    fn is_jump(&self) -> bool {
        let size = self.moved.length_squared();
        // It may be following a step that is blended.
        size > self.limit && dwarfs(size, self.usual.max(self.likeness.longest.powi(2)))
    }

    /// This frame's move is dated to its ticks, of which only the last is recent enough to count,
    /// or else to its middle.
    fn newest(&self, beat: &Beat) -> Option<Move<V>> {
        let age = if beat.ticks > 0 { beat.fraction } else { beat.length / 2.0 };
        let by = self.moved / beat.ticks.max(1) as f32;
        (by != V::ZERO && !self.is_jump()).then_some(Move { by, age, share: self.share })
    }

    fn lag_by(&self, beat: &Beat, share: impl Fn(&Move<V>) -> f32) -> V {
        let moves = self.earlier.iter().copied().chain(self.newest(beat));
        moves.fold(V::ZERO, |lag, it| lag + it.by * (share(&it) * (1.0 - it.age).max(0.0)))
    }
}
