//! Recognising the move that a cut announced.
//!
//! The move may come before the call or after it, and some moves show a tick late. So a cut stays
//! pending for two samples, and every pose seen meanwhile is judged.

use super::{Report, Span};
use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// How many samples an announced move may take to show.
pub const PATIENCE: u8 = 2;

/// How many times longer than the last a step has to be to count as a jump after a doubt.
const MANY_TIMES: f32 = 4.0;

/// A sudden turn by more radians than this is a jump, and no change of speed.
const SHARP_TURN: f32 = 0.5;

/// Moves and turns below this are rounding noise.
const NOISE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut<S: Space> {
    /// To wherever the target is or is about to be.
    Snap,
    /// To this transform, where the target is or is about to be.
    To(S::Affine),
    /// The engine's reset, which also comes without cause: only if the motion really breaks.
    Reset,
    /// Nobody announced anything, but jumps are usual now, as when a pooled object is shown.
    Doubt,
}

/// What to do with a pose that was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// It is ordinary motion.
    Blend,
    /// It is the old place still: stay at the announced one.
    Wait,
    /// It is ordinary motion, and a snap has ended without a move. Its signal is still due.
    NeverMoved,
    Cut(Report),
}

#[derive(Clone, Copy, Debug)]
pub struct PendingCut<S: Space> {
    cut: Cut<S>,
    samples_left: u8,
    /// The last sample, step and turn before the call.
    origin: S::Affine,
    step: S::Vector,
    turn: S::Spin,
    /// The longest step and the widest turn that were cut so far, if any.
    made: Option<(f32, f32)>,
    has_looked: bool,
    /// The step before was a jump itself, or is long past: a doubt cannot go by length alone.
    is_wary: bool,
}

impl<S: Space> PendingCut<S> {
    pub fn new(cut: Cut<S>, span: &Span<S>, origin: S::Affine, earlier: Option<&Self>) -> Self {
        // An earlier cut has wiped the span's motion, but remembers it.
        let (step, turn) = match earlier {
            Some(earlier) if span.is_still() => (earlier.step, earlier.turn),
            _ => (span.step(), span.turn()),
        };
        let samples_left = PATIENCE;
        Self {
            cut,
            samples_left,
            origin,
            step,
            turn,
            made: None,
            has_looked: false,
            is_wary: false,
        }
    }

    /// Has a doubt also cut a move of `step`'s order of length, unless it continues that step.
    pub fn wary_of(self, step: S::Vector) -> Self {
        Self { step, is_wary: true, ..self }
    }

    /// Whether the user asked for this cut, so that a weaker hint must not replace it.
    pub fn is_certain(&self) -> bool {
        matches!(self.cut, Cut::Snap | Cut::To(_))
    }

    pub fn is_over(&self) -> bool {
        self.samples_left == 0
    }

    /// Whether the span itself already holds the jump that a doubt looks for.
    pub fn spans_jump(span: &Span<S>) -> bool {
        span.step().length() > MANY_TIMES * span.earlier_step() + NOISE
    }

    /// The announced move was in the last sample already, and is what `span` holds.
    pub fn note_made(&mut self, span: &Span<S>) {
        self.made = Some((span.step().length(), span.turn().length()));
        (self.step, self.has_looked) = (S::Vector::ZERO, true);
    }

    /// The announced transform, if `live` has yet to get there.
    pub fn awaited(&self, live: &S::Affine) -> Option<S::Affine> {
        let Cut::To(destination) = self.cut else { return None };
        // The tick's own move may come on top of either place.
        let miss = |place: &S::Affine| {
            let moved = S::Affine::new(place.basis(), place.origin() + self.step);
            live.separation(place).min(live.separation(&moved))
        };
        let (way, beyond) =
            (destination.origin() - self.origin.origin(), live.origin() - destination.origin());
        let is_halfway = beyond.dot(way) < 0.0
            && beyond.length() > way.length() / 2.0 + 2.0 * self.step.length();
        (is_halfway || miss(&destination) > miss(&self.origin)).then_some(destination)
    }

    /// Judges `seen`, which is a tick's sample or else a look between ticks, against `last`.
    pub fn judge(&mut self, last: &Pose<S>, seen: &Pose<S>, is_sample: bool) -> Verdict {
        let is_late = self.samples_left < PATIENCE;
        self.samples_left -= u8::from(is_sample);
        let is_call = !std::mem::replace(&mut self.has_looked, true);
        let (step, turn) = (seen.position - last.position, last.rotation.spin_to(seen.rotation));
        let broken = breaks(self.step, step)
            || breaks(self.turn, turn)
            || (seen.stretch - last.stretch).norm_squared() > 0.01 * last.stretch.norm_squared();
        match self.cut {
            Cut::To(destination) if self.awaited(&seen.affine()).is_none() => {
                if is_sample || seen.affine().separation(&destination) < NOISE * NOISE {
                    self.samples_left = 0;
                }
                Verdict::Blend
            }
            Cut::To(_) if self.is_over() => Verdict::Cut(Report::New),
            Cut::To(_) => Verdict::Wait,
            Cut::Doubt => self.judge_doubt(step),
            Cut::Snap | Cut::Reset if broken => {
                self.cut = Cut::Snap;
                self.judge_break(step.length(), turn.length(), is_late)
            }
            Cut::Snap if is_call => Verdict::Cut(Report::None),
            Cut::Snap if self.is_over() && self.made.is_none() => Verdict::NeverMoved,
            Cut::Snap | Cut::Reset => Verdict::Blend,
        }
    }

    fn judge_doubt(&mut self, step: S::Vector) -> Verdict {
        let is_odd = self.is_wary && breaks(self.step, step);
        let limit = if is_odd { MANY_TIMES.recip() } else { MANY_TIMES };
        if step.length() <= limit * self.step.length() + NOISE {
            return Verdict::Blend;
        }
        (self.step, self.is_wary) = (step, false);
        Verdict::Cut(Report::None)
    }

    /// A break in the motion is the jump, or a change of speed next to it. The first is cut. A
    /// later one is cut too if it may be the real jump, which in a later tick has to be plain.
    fn judge_break(&mut self, step: f32, turn: f32, is_late: bool) -> Verdict {
        let Some((longest, widest)) = self.made else {
            self.made = Some((step, turn));
            return Verdict::Cut(Report::New);
        };
        let usual = self.step.length();
        let dwarfs = step > 2.0 * longest.max(usual)
            || turn > SHARP_TURN.max(2.0 * widest.max(self.turn.length()));
        if !dwarfs && (is_late || longest > 2.0 * step.max(usual) || widest > SHARP_TURN) {
            return Verdict::Blend;
        }
        self.made = Some((longest.max(step), widest.max(turn)));
        Verdict::Cut(if dwarfs && widest <= SHARP_TURN { Report::Amended } else { Report::None })
    }

    pub fn carry(&mut self, by: &S::Affine) {
        if let Cut::To(destination) = &mut self.cut {
            *destination = *by * *destination;
        }
        self.origin = *by * self.origin;
        self.step = by.basis().apply(self.step);
        self.turn = S::carry_spin(by.basis(), self.turn);
    }
}

/// Whether `seen` is at least four times nearer to `near` than to `far`.
pub fn is_much_nearer<A: Affine>(seen: &A, near: &A, far: &A) -> bool {
    seen.separation(near) * MANY_TIMES * MANY_TIMES < seen.separation(far)
}

/// Whether `step` is neither a halt nor roughly the `usual` one.
fn breaks<V: Vector>(usual: V, step: V) -> bool {
    step.length() > NOISE && step.distance(usual) > usual.length() / 2.0
}
