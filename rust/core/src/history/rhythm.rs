//! Two signs that a node's moves in frames keep time with the ticks.

use super::beat::Beat;
use crate::Vector;

/// Two beats that differ by this share of their squared size say nothing either way.
const NEUTRAL_MISMATCH: f32 = 0.4;

/// Whether a speed is all but none beside another. Both are given squared.
fn is_faint(speed: f32, other: f32) -> bool {
    speed * 100.0 < other
}

/// It moves in each frame with a tick, and all but stands still in each without.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stepping {
    /// For how many frames it has, and how many of those had no tick.
    frames: u32,
    stills: u32,
    /// Squared, in the last frame with a tick.
    speed: f32,
}

impl Stepping {
    pub fn add(&mut self, beat: &Beat, speed: f32) {
        let (frames, stills) = (self.frames.saturating_add(1), self.stills);
        *self = match beat.ticks {
            0 if is_faint(speed, self.speed) => {
                Self { frames, stills: stills.saturating_add(1), ..*self }
            }
            1.. if speed > 0.0 => Self { frames, stills, speed },
            _ => Self::default(),
        };
    }

    pub fn has_lasted(&self, frames: u32) -> bool {
        self.frames >= frames && self.stills >= frames / 3
    }
}

/// Its speed changes whenever a frame holds more or fewer ticks than the one before, and each time
/// by about as much. A hand on a mouse, or a shake, does so only by chance.
#[derive(Clone, Debug)]
pub struct Beating<V> {
    /// The change of speed for each tick more in a frame, at the last beat and the one before.
    beats: [V; 2],
    /// The greatest squared change of speed between beats, since the one before last.
    off_beat: [f32; 2],
}

impl<V: Vector> Default for Beating<V> {
    fn default() -> Self {
        Self { beats: [V::ZERO; 2], off_beat: [0.0; 2] }
    }
}

impl<V: Vector> Beating<V> {
    /// Takes a frame's change of speed, and its squared speed. For a beat that can be held against an
    /// earlier one, returns 1 if it repeats that, and less the more they differ.
    pub fn add(&mut self, [last_beat, beat]: [&Beat; 2], change: V, speed: f32) -> Option<f32> {
        if beat.ticks == last_beat.ticks {
            self.off_beat[0] = self.off_beat[0].max(change.length_squared());
            return None;
        }
        let density = |beat: &Beat| beat.ticks as f32 / beat.length;
        // A frame that is twice as long holds twice the ticks, which is no beat.
        let more_ticks = Some(density(beat) - density(last_beat)).filter(|it| it.abs() > 0.02)?;
        let (now, [last, like]) = (change / more_ticks, self.beats);
        if last == V::ZERO && now != V::ZERO {
            *self = Self { beats: [now; 2], ..Self::default() };
            return None;
        }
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
        *self = Self { beats: [now, last], off_beat: [0.0, self.off_beat[0]] };
        Some(1.0 - mismatch.max(off_beat.min(1.0)) / NEUTRAL_MISMATCH)
    }
}
