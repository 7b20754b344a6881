//! Recognising the move that a cut announced.
//!
//! The move may come before the call or after it, and some moves show a tick late. So a cut stays
//! pending for two samples, and every pose seen meanwhile is judged.

use super::Span;
use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// How many samples an announced move may take to show.
pub const PATIENCE: u8 = 2;

/// How many times longer than the last a step has to be to count as a jump after a doubt.
const MANY_TIMES: f32 = 4.0;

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
    Cut {
        signal: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct PendingCut<S: Space> {
    cut: Cut<S>,
    samples_left: u8,
    /// The last sample, step and turn before the call.
    origin: S::Affine,
    step: S::Vector,
    turn: S::Spin,
    /// The longest move that was cut so far.
    longest: f32,
    signalled: bool,
    has_looked: bool,
}

impl<S: Space> PendingCut<S> {
    pub fn new(cut: Cut<S>, span: &Span<S>, origin: S::Affine, earlier: Option<&Self>) -> Self {
        // An earlier cut has wiped the span's motion, but remembers it.
        let (step, turn) = match earlier {
            Some(earlier) if span.is_still() => (earlier.step, earlier.turn),
            _ => (span.step(), span.turn()),
        };
        Self {
            cut,
            samples_left: PATIENCE,
            origin,
            step,
            turn,
            longest: 0.0,
            signalled: false,
            has_looked: false,
        }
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

    /// Takes `step` for the usual one, where a cut has left the span without any.
    pub fn with_step(self, step: S::Vector) -> Self {
        Self { step, ..self }
    }

    /// Whether the move that was cut, and is now at `place`, is `by`.
    pub fn has_cut(&self, by: &S::Affine, place: &S::Affine) -> bool {
        self.signalled && is_much_nearer(place, &(*by * self.origin), &self.origin)
    }

    /// The announced move was in the last sample already, and `step` long.
    pub fn note_made(&mut self, step: f32) {
        (self.longest, self.step) = (step, S::Vector::ZERO);
        (self.signalled, self.has_looked) = (true, true);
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
        self.samples_left -= u8::from(is_sample);
        let is_call = !std::mem::replace(&mut self.has_looked, true);
        let step = seen.position - last.position;
        let broken = breaks(self.step, step)
            || breaks(self.turn, last.rotation.spin_to(seen.rotation))
            || (seen.stretch - last.stretch).norm_squared() > 0.01 * last.stretch.norm_squared();
        match self.cut {
            Cut::To(destination) if self.awaited(&seen.affine()).is_none() => {
                if is_sample || seen.affine().separation(&destination) < NOISE * NOISE {
                    self.samples_left = 0;
                }
                Verdict::Blend
            }
            Cut::To(_) if self.is_over() => Verdict::Cut { signal: true },
            Cut::To(_) => Verdict::Wait,
            Cut::Doubt if step.length() > MANY_TIMES * self.step.length() + NOISE => {
                self.step = step;
                Verdict::Cut { signal: false }
            }
            Cut::Doubt => Verdict::Blend,
            Cut::Reset if !broken => Verdict::Blend,
            Cut::Snap if !broken && is_call => Verdict::Cut { signal: false },
            Cut::Snap if !broken && self.is_over() && !self.signalled => Verdict::NeverMoved,
            Cut::Snap if !broken => Verdict::Blend,
            // Once the jump is behind us, what follows is motion again.
            Cut::Snap if self.longest > 2.0 * step.length().max(self.step.length()) => {
                Verdict::Blend
            }
            Cut::Snap | Cut::Reset => {
                self.cut = Cut::Snap;
                self.longest = self.longest.max(step.length());
                Verdict::Cut { signal: !std::mem::replace(&mut self.signalled, true) }
            }
        }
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
