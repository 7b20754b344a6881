//! Whether a node's moves in frames are a copier's: they beat with the ticks, and averaging makes
//! them smoother.
//!
//! A copier's speed changes whenever a frame holds more or fewer ticks than the one before, and
//! each time by about as much. A hand on a mouse, or a shake, does so only by chance.

use super::beat::Beat;
use crate::Vector;

/// In units of one perfect repeat of the beat: what it takes to average moves that this makes
/// perfectly even, what it takes for any others, and the most that is kept.
const LITTLE_EVIDENCE: f32 = 2.5;
const MUCH_EVIDENCE: f32 = 12.0;
const MOST_EVIDENCE: f32 = 20.0;

/// Two beats that differ by this share of their squared size are no evidence either way.
const NEUTRAL_MISMATCH: f32 = 0.4;

/// How much of the roughness is kept from one beat to the next.
const MEMORY: f32 = 0.97;

/// Averaging makes moves perfectly even if it has for this many frames.
const EVEN: u32 = 4;

/// After this many frames with the same number of ticks, the two keep in step.
const IN_STEP: u32 = 8;

/// A frame's move, divided by its length.
#[derive(Clone, Copy, Debug)]
pub struct Rates<V> {
    pub at_once: V,
    pub averaged: V,
}

#[derive(Clone, Debug)]
pub struct Verdict<V> {
    last: Option<(Beat, Rates<V>)>,
    frames_in_step: u32,
    /// The change of speed for each tick more in a frame, at the last beat and the one before.
    beats: [V; 2],
    /// The greatest squared change of speed between beats, since the one before last.
    off_beat: [f32; 2],
    evidence: f32,
    /// The squared changes of speed of late: shown at once, and averaged.
    roughness: [f32; 2],
    /// For how many frames averaging has left no roughness at all.
    frames_even: u32,
    /// The squared speeds, summed like the roughness.
    speed: f32,
    is_copier: bool,
    is_wary: bool,
}

impl<V: Vector> Verdict<V> {
    /// One that `is_wary` always wants much evidence.
    pub fn new(is_wary: bool) -> Self {
        Self {
            last: None,
            frames_in_step: 0,
            beats: [V::ZERO; 2],
            off_beat: [0.0; 2],
            evidence: 0.0,
            roughness: [0.0; 2],
            frames_even: 0,
            speed: 0.0,
            is_copier: false,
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

    /// Two nodes may well go at one steady speed, so only a change tells of a copy.
    pub fn wants_comparison(&self, beat: &Beat, moved: V) -> bool {
        self.last.is_some_and(|(last, rates)| {
            let change = moved.distance(rates.at_once * last.length);
            (beat.ticks == 1 && self.frames_in_step >= IN_STEP)
                && (moved != V::ZERO && change > 0.02 * moved.length())
        })
    }

    /// Takes a frame. `is_a_copy` is the outcome of the comparison, if one was wanted.
    pub fn weigh(&mut self, beat: &Beat, rates: Rates<V>, is_a_copy: bool) {
        let was_compared = self.wants_comparison(beat, rates.at_once * beat.length);
        let Some((last_beat, last)) = self.last.replace((*beat, rates)) else { return };
        if self.frames_in_step >= IN_STEP && beat.ticks > 0 && last_beat.ticks > 0 {
            // The last beat is too long ago to be like the next.
            self.beats = [V::ZERO; 2];
        }
        let is_in_step = beat.ticks == last_beat.ticks;
        self.frames_in_step = if is_in_step { self.frames_in_step.saturating_add(1) } else { 0 };
        // An uneven clock changes every move, and has beats to go by.
        let is_even_clock = (beat.length - last_beat.length).abs() < 0.005;
        if was_compared && (is_a_copy || is_even_clock) {
            self.add_evidence(if is_a_copy { LITTLE_EVIDENCE / 2.0 } else { -1.0 });
            self.is_copier |= is_a_copy && self.evidence >= LITTLE_EVIDENCE;
        }
        let change = rates.at_once - last.at_once;
        let changes = [change, rates.averaged - last.averaged].map(V::length_squared);
        let speed = rates.at_once.length_squared();
        if (self.frames_in_step < IN_STEP || beat.ticks == 0) && changes[0] + speed > 0.0 {
            let kept = if is_in_step { 1.0 } else { MEMORY };
            self.roughness = [0, 1].map(|way| self.roughness[way] * kept + changes[way]);
            let is_even = changes[1] < 3e-6 * self.roughness[0];
            self.frames_even = if is_even { self.frames_even.saturating_add(1) } else { 0 };
            self.speed = self.speed * kept + speed;
            if is_in_step {
                self.off_beat[0] = self.off_beat[0].max(changes[0]);
            } else {
                let density = |beat: &Beat| beat.ticks as f32 / beat.length;
                self.weigh_beat(change, density(beat) - density(&last_beat), speed);
            }
        }
    }

    fn weigh_beat(&mut self, change: V, more_ticks: f32, speed: f32) {
        // A frame that is twice as long holds twice the ticks, which is no beat.
        if more_ticks.abs() < 0.1 {
            return;
        }
        let (now, [last, like]) = (change / more_ticks, self.beats);
        if last == V::ZERO && now != V::ZERO {
            (self.beats, self.off_beat) = ([now; 2], [0.0; 2]);
            return;
        }
        self.beats = [now, last];
        // A beat that is lost in the speed is none.
        let faint = 1e-6 * speed;
        let size = now.length_squared() + like.length_squared() + faint;
        let mismatch = match now.dot(last) > 0.0 {
            true => ((now - like).length_squared() + faint) / size,
            false => 1.0,
        };
        // What changes as much between the beats has a rhythm of its own, like a mouse's reports.
        let loudest = now.length_squared().max(last.length_squared()) * more_ticks * more_ticks;
        let off_beat = self.off_beat[0].max(self.off_beat[1]) / (loudest + faint);
        self.off_beat = [0.0, self.off_beat[0]];
        self.add_evidence(1.0 - mismatch.max(off_beat.min(1.0)) / NEUTRAL_MISMATCH);
        let [at_once, averaged] = self.roughness;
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
