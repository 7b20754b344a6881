//! A cubic through the ticks, built without knowing the next one.
//!
//! It meets both ends of its span, and never overshoots a stop or a bounce.

use super::{Momentum, Span};
use crate::math::cubic::{Cubic, agreed};
use crate::{Affine, Matrix, Pose, Space, Vector};

/// Hermite tangents for a series of steps, in units per tick.
#[derive(Clone, Copy, Debug, Default)]
struct Tangents<V> {
    step: V,
    start: V,
    end: V,
    /// The step that the next one is compared with; `None` after a break.
    last: Option<V>,
    /// The last two changes of step, the newer first.
    changes: [Option<V>; 2],
    /// Whether the next stretch has to start with `end`.
    joined: bool,
}

impl<V: Vector> Tangents<V> {
    fn push(&mut self, step: V) {
        let change = self.last.map(|last| step - last);
        let [old, older] = self.changes;
        // Gravity repeats from tick to tick; a bounce or a stop does not, and must not bend the
        // path.
        let likely = change.map_or(V::ZERO, |new| old.map_or(new, |old| agreed(new, old)));

        // Tangents between zero and three steps keep a cubic monotonic (Fritsch and Carlson).
        // Only a steady acceleration may turn it round, as at the top of a throw.
        let limit = |tangent: V| {
            V::from_fn(|axis| {
                let along = |change: Option<V>| change.unwrap_or_default().get(axis);
                let (step, slack) =
                    (step.get(axis), 2.0 * steady([change, old, older.or(old)].map(along)));
                let low = (step - slack).min(3.0 * step).min(0.0);
                let high = (step + slack).max(3.0 * step).max(0.0);
                tangent.get(axis).max(low).min(high)
            })
        };
        let start = if self.joined { self.end } else { step - likely / 2.0 };
        let (start, end) =
            if step == V::ZERO { (step, step) } else { (limit(start), limit(step + likely / 2.0)) };
        *self = Self { step, start, end, last: Some(step), changes: [change, old], joined: true };
    }

    /// Forgets the past: the next step is expected to be `step`.
    fn launch(&mut self, step: V) {
        (self.last, self.changes, self.joined) = (Some(step), [None; 2], false);
    }

    /// How far the curve lies from the straight line.
    fn bend(&self) -> Cubic<V> {
        Cubic::hermite(self.start - self.step, V::ZERO, self.end - self.step, 1.0)
    }

    fn map(&mut self, f: impl Fn(V) -> V) {
        (self.step, self.start, self.end) = (f(self.step), f(self.start), f(self.end));
        self.last = self.last.map(&f);
        self.changes = self.changes.map(|change| change.map(&f));
    }
}

/// The size of an acceleration that three ticks share; it fades quickly as they differ.
fn steady(changes: [f32; 3]) -> f32 {
    let sizes = changes.map(|change| change * changes[0].signum());
    let (least, most) =
        (sizes.into_iter().fold(f32::MAX, f32::min), sizes.into_iter().fold(0.0, f32::max));
    if least > 0.0 { least * (least / most) } else { 0.0 }
}

/// The curved path along a [`Span`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Curve<S: Space> {
    position: Tangents<S::Vector>,
    rotation: Tangents<S::Spin>,
}

impl<S: Space> Curve<S> {
    /// After ticks without any motion.
    pub fn at_rest() -> Self {
        let mut curve = Self::default();
        (0..2).for_each(|_| curve.push(&Span::at(Pose::IDENTITY), None));
        curve
    }

    /// Takes in a span that was just advanced.
    pub fn push(&mut self, span: &Span<S>, momentum: Option<&Momentum<S>>) {
        self.position.push(span.step());
        self.rotation.push(span.turn());
        self.expect(momentum);
    }

    /// A rigid body's velocity normally repeats its last step. Where it does not, the body has
    /// just been launched, and the velocity is the better guide.
    pub fn expect(&mut self, momentum: Option<&Momentum<S>>) {
        if let Some(step) = momentum.and_then(|momentum| momentum.step)
            && step.distance(self.position.step) > step.length() / 2.0
        {
            self.position.launch(step);
        }
    }

    pub fn pose(&self, span: &Span<S>, t: f32) -> Pose<S> {
        let line = span.interpolate(t);
        Pose {
            position: line.position + self.position.bend().value(t),
            rotation: span.rotation_after(self.rotation.step, t, self.rotation.bend().value(t)),
            stretch: line.stretch,
        }
    }

    /// The velocity at `t`, in units per tick.
    pub fn slope(&self, span: &Span<S>, t: f32) -> S::Vector {
        span.step() + self.position.bend().slope(t)
    }

    pub fn carry(&mut self, by: &S::Affine) {
        self.position.map(|vector| by.basis().apply(vector));
        self.rotation.map(|spin| S::carry_spin(by.basis(), spin));
    }
}
