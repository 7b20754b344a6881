//! What a track learns of its object: how often it is sent, and how well it can be foreseen.

use super::Velocity;
use super::history::{Approach, History};
use crate::{Space, Vector};

/// The error of extrapolation that passes, as seconds of travel at the recent top speed. So it
/// has no unit of length, and suits metres and pixels alike.
const TOLERANCE: f32 = 0.02;

/// Errors too small to see at any speed: a thousandth of a unit, and half a degree.
const UNNOTICED_DISTANCE: f32 = 0.001;
const UNNOTICED_ANGLE: f32 = 0.01;

/// The time constant with which a surprise is forgotten.
const MEMORY: f32 = 5.0;

/// Playback this far past the newest snapshot has waited for more than a few lost ones.
const SILENCE: f64 = 0.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Forecast {
    /// The latest gaps between snapshots, newest first; zero where there is none yet.
    gaps: [f32; 7],
    /// The usual gap.
    measured: Option<f32>,
    /// The gap that the sender says it keeps.
    pub declared: Option<f32>,
    top_speed: f32,
    /// The last two snapshots were alike.
    standing: bool,
    position: Foresight,
    rotation: Foresight,
}

impl Forecast {
    /// The time between snapshots, once it is known.
    pub fn interval(&self) -> Option<f32> {
        self.declared.or(self.measured)
    }

    /// Learns from the way to the newest snapshot, which is not the only one, and marks it if it
    /// ends a rest. Returns the seconds that lost snapshots would have filled.
    pub fn study<S: Space>(
        &mut self,
        history: &mut History<S>,
        playback: Option<f64>,
        expected_interval: f32,
    ) -> f32 {
        let index = history.entries.len() - 1;
        let (from, to) = (&history.entries[index - 1], &history.entries[index]);
        let (gap, chord, cut) = (to.span, to.chord, to.approach.is_break());
        let interval = self.interval().unwrap_or(expected_interval);
        let believable = chord.linear.length() * gap / interval <= 2.0 * self.top_speed;
        // Not every sender announces a rest; some just fall silent.
        let silent = self.interval().is_some()
            && playback.is_some_and(|time| time - from.snapshot.time > SILENCE);
        let stood = from.approach == Approach::Direct && from.chord == Velocity::ZERO;
        let rested = from.snapshot.resting || (silent && (stood || believable));
        // Nobody could have foreseen the first step after a jump.
        let after_jump = from.approach.is_break();
        self.standing = chord == Velocity::ZERO;
        if !from.snapshot.resting && self.declared.is_none() {
            self.note_gap(gap);
        }
        if rested && gap > 1.5 * interval && !cut {
            history.connect(index, Approach::Belated { span: interval, believable });
        } else if !cut {
            self.top_speed = self.top_speed.max(chord.linear.length());
            // It takes four snapshots to foresee an acceleration, and a tiny gap is all rounding.
            if index >= 4 && !silent && !after_jump && gap > 0.1 * interval {
                let (travel, turn) = history.guess(index - 1);
                self.position.learn(travel.value(gap), chord.linear * gap, gap);
                self.rotation.learn(turn.value(gap), chord.angular * gap, gap);
            }
        }
        if rested { 0.0 } else { (gap - self.interval().unwrap_or(gap)).max(0.0) }
    }

    /// For how many seconds, up to `limit`, the motion can be extrapolated well.
    pub fn horizon(&self, limit: f32) -> f32 {
        let foreseen =
            self.position.horizon(UNNOTICED_DISTANCE).min(self.rotation.horizon(UNNOTICED_ANGLE));
        // A shot that has landed surprised us, but is no reason to delay everything else.
        if self.standing { limit } else { limit.min(foreseen) }
    }

    /// The interval is the lower median of the gaps, which a few lost snapshots do not move.
    fn note_gap(&mut self, gap: f32) {
        self.gaps.copy_within(..6, 1);
        self.gaps[0] = gap;
        let mut gaps = self.gaps;
        let known = gaps.iter().take_while(|&&gap| gap > 0.0).count();
        gaps[..known].sort_unstable_by(f32::total_cmp);
        self.measured = known.checked_sub(1).map(|last| gaps[last / 2]);
    }
}

/// How extrapolation has fared in one channel.
#[derive(Clone, Copy, Debug, Default)]
struct Foresight {
    /// The recent worst error, over the square of the time predicted.
    surprise: f32,
    speed: f32,
}

impl Foresight {
    /// A move of `actual` in `span` seconds had been `predicted`.
    fn learn<V: Vector>(&mut self, predicted: V, actual: V, span: f32) {
        let kept = MEMORY / (MEMORY + span);
        self.surprise = (self.surprise * kept).max(predicted.distance(actual) / (span * span));
        self.speed = (self.speed * kept).max(actual.length() / span);
    }

    /// For how many seconds the error can be expected to pass.
    fn horizon(&self, unnoticed: f32) -> f32 {
        ((TOLERANCE * self.speed + unnoticed) / self.surprise).sqrt()
    }
}
