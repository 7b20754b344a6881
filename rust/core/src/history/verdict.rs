//! Whether a node's moves in frames are a copier's: they beat with the ticks, and averaging makes
//! them smoother.
//!
//! The quickest proof is a move that is the very step of something else. It is also the only one
//! where each frame has one tick, so that there is no beat.

use super::beat::Beat;
use super::last_resort::dwarfs;
use super::rhythm::{Beating, Stepping};
use crate::Vector;

/// In units of one perfect repeat of the beat: what it takes to average moves that this makes
/// perfectly even, what it takes for any others, and the most that is kept.
const LITTLE_EVIDENCE: f32 = 2.5;
const MUCH_EVIDENCE: f32 = 12.0;
const MOST_EVIDENCE: f32 = 20.0;

/// How much of the roughness is kept from one beat to the next.
const MEMORY: f32 = 0.97;

/// These are numbers of frames: for which averaging has to leave no roughness to be perfectly even,
/// for which stepping has to last, and with the same number of ticks for the two to keep in step.
const EVEN: u32 = 4;
const STEPPING: u32 = 12;
const IN_STEP: u32 = 8;

/// A frame's move, divided by its length.
#[derive(Clone, Copy, Debug)]
pub struct Rates<V> {
    pub at_once: V,
    pub averaged: V,
}

/// How a frame's move compares with the steps that were made in its last tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    pub is_a_step: bool,
    /// Whether it is one that was longer or shorter than the one before.
    pub is_a_new_step: bool,
    /// The length of the longest.
    pub longest: f32,
}

#[derive(Clone, Debug)]
pub struct Verdict<V> {
    last: Option<(Beat, Rates<V>)>,
    frames_in_step: u32,
    stepping: Stepping,
    beating: Beating<V>,
    evidence: f32,
    /// The squared changes of speed of late: shown at once, and averaged.
    roughness: [f32; 2],
    /// The squared speeds, summed like the roughness.
    speed: f32,
    frames_even: u32,
    is_copier: bool,
    is_wary: bool,
}

impl<V: Vector> Verdict<V> {
    /// One that `is_wary` wants more evidence.
    pub fn new(is_wary: bool) -> Self {
        let (last, frames_in_step, stepping, beating, evidence, roughness, speed, frames_even) =
            Default::default();
        let is_copier = false;
        Self {
            last,
            frames_in_step,
            stepping,
            beating,
            evidence,
            roughness,
            speed,
            frames_even,
            is_copier,
            is_wary,
        }
    }

    /// Takes the node to have been still before this frame, if it is the first.
    pub fn begin(&mut self, beat: &Beat) {
        if self.last.is_none() && beat.length > 0.0 {
            let before = Beat { ticks: (beat.length + 0.1) as u32, ..*beat };
            self.frames_in_step = if before.ticks > 0 { IN_STEP } else { 0 };
            self.last = Some((before, Rates { at_once: V::ZERO, averaged: V::ZERO }));
        }
    }

    pub fn has_evidence(&self) -> bool {
        self.evidence > 0.0
    }

    /// Whether the move's [`Likeness`] could change anything.
    pub fn wants_comparison(&self, beat: &Beat, moved: V) -> bool {
        self.changes_in_step(beat, moved) || (!self.is_copier && self.is_step(beat, moved))
    }

    /// Whether the move proves to be a copier's there and then.
    pub fn is_proof(&self, beat: &Beat, moved: V, likeness: Likeness) -> bool {
        likeness.is_a_step && self.is_step(beat, moved)
    }

    /// Whether it comes with a tick, after a frame with none that was far slower.
    fn is_step(&self, beat: &Beat, moved: V) -> bool {
        let speed = (moved / beat.length).length_squared();
        let is_sudden = |(last, it): (Beat, Rates<V>)| {
            last.ticks == 0 && dwarfs(speed, it.at_once.length_squared())
        };
        beat.ticks == 1 && self.last.is_some_and(is_sudden)
    }

    /// Where frames keep in step, two nodes may well go at one speed. Only a change tells of a copy.
    fn changes_in_step(&self, beat: &Beat, moved: V) -> bool {
        self.last.is_some_and(|(last, rates)| {
            let change = moved.distance(rates.at_once * last.length);
            (beat.ticks == 1 && last.ticks == 1 && self.frames_in_step >= IN_STEP)
                && (moved != V::ZERO && change > 0.02 * moved.length())
        })
    }

    /// Takes a frame.
    pub fn weigh(&mut self, beat: &Beat, rates: Rates<V>, likeness: Likeness) {
        let moved = rates.at_once * beat.length;
        let (is_proof, has_changed) =
            (self.is_proof(beat, moved, likeness), self.changes_in_step(beat, moved));
        let Some((last_beat, last)) = self.last.replace((*beat, rates)) else { return };
        // An uneven clock changes every move, and has beats to go by.
        let is_even_clock = (beat.length - last_beat.length).abs() < 0.005;
        if has_changed && likeness.is_a_new_step {
            self.add_evidence(LITTLE_EVIDENCE / 2.0);
            self.is_copier |= self.evidence >= LITTLE_EVIDENCE;
        } else if has_changed && is_even_clock {
            self.add_evidence(-1.0);
        }
        self.weigh_beat([&last_beat, beat], [last, rates]);
        self.stepping.add(beat, rates.at_once.length_squared());
        if is_proof || self.stepping.has_lasted(STEPPING << u32::from(self.is_wary)) {
            (self.is_copier, self.evidence) = (true, self.evidence.max(MUCH_EVIDENCE / 2.0));
        }
    }

    fn weigh_beat(&mut self, beats @ [last_beat, beat]: [&Beat; 2], [last, rates]: [Rates<V>; 2]) {
        if self.frames_in_step >= IN_STEP && beat.ticks > 0 && last_beat.ticks > 0 {
            // The last beat is too long ago to be like the next.
            self.beating = Beating::default();
        }
        let is_in_step = beat.ticks == last_beat.ticks;
        self.frames_in_step = if is_in_step { self.frames_in_step.saturating_add(1) } else { 0 };
        let (change, speed) = (rates.at_once - last.at_once, rates.at_once.length_squared());
        let changes = [change, rates.averaged - last.averaged].map(V::length_squared);
        if (self.frames_in_step >= IN_STEP && beat.ticks > 0) || changes[0] + speed == 0.0 {
            return;
        }
        let kept = if is_in_step { 1.0 } else { MEMORY };
        self.roughness = [0, 1].map(|way| self.roughness[way] * kept + changes[way]);
        self.speed = self.speed * kept + speed;
        let [at_once, averaged] = self.roughness;
        let is_even = changes[1] < 3e-6 * at_once;
        self.frames_even = if is_even { self.frames_even.saturating_add(1) } else { 0 };

        let Some(evidence) = self.beating.add(beats, change, speed) else { return };
        self.add_evidence(evidence);
        let is_made_even = self.frames_even >= EVEN;
        self.is_copier = match self.is_copier {
            true => averaged < 1.3 * at_once || is_made_even,
            false if is_made_even && !self.is_wary => self.evidence >= LITTLE_EVIDENCE,
            false => self.evidence >= MUCH_EVIDENCE && averaged < 0.4 * at_once,
        };
    }

    fn add_evidence(&mut self, amount: f32) {
        self.evidence = (self.evidence + amount).clamp(0.0, MOST_EVIDENCE);
        self.is_copier &= self.evidence > 0.0;
    }

    /// How much of the next move is averaged. A change of that is a change of speed, so it is made
    /// no faster than the roughness that is there anyway hides.
    pub fn next_share(&self, share: f32, beat: &Beat) -> f32 {
        let shown = self.roughness[0] * (1.0 - share) + self.roughness[1] * share;
        let hidden = if self.speed > 0.0 { 0.4 * (shown / self.speed).sqrt() } else { 0.0 };
        let most = hidden.max(0.1 * beat.length);
        share + (f32::from(u8::from(self.is_copier)) - share).clamp(-most, most)
    }
}
