//! One node's history, kept whole across cuts and warps.

use super::curve::Curve;
use super::cut::{Cut, PATIENCE, PendingCut, Verdict, is_much_nearer};
use super::{Event, Jump, Mode, Report, Span};
use crate::is_usable;
use crate::{Affine, Pose, Space, Vector};

/// More warps than this within two ticks are taken to have landed, the oldest first.
const MAX_PENDING_WARPS: usize = 16;

/// A rigid body's velocities, times the length of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Momentum<S: Space> {
    /// Only known for the body's own origin.
    pub step: Option<S::Vector>,
    pub turn: S::Spin,
}

/// A node at the end of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Reading<S: Space> {
    pub transform: S::Affine,
    pub momentum: Option<Momentum<S>>,
}

impl<S: Space> Reading<S> {
    pub fn new(transform: S::Affine) -> Self {
        Self { transform, momentum: None }
    }
}

#[derive(Clone, Debug)]
pub struct Track<S: Space> {
    pub span: Span<S>,
    curve: Curve<S>,
    /// The last sample, as carried by later warps.
    sampled: S::Affine,
    cut: Option<PendingCut<S>>,
    /// Warps whose move has not been seen yet, oldest first, with the samples left to each.
    warps: Vec<(S::Affine, u8)>,
    /// Whether the span began with a cut and has not advanced since.
    is_cut: bool,
    /// The step that was cut, while `is_cut`.
    cut_step: S::Vector,
}

impl<S: Space> Track<S> {
    pub fn new(span: Span<S>) -> Self {
        let sampled = span.to.affine();
        Self {
            span,
            curve: Curve::default(),
            sampled,
            cut: None,
            warps: Vec::new(),
            is_cut: false,
            cut_step: S::Vector::ZERO,
        }
    }

    pub fn at(transform: &S::Affine) -> Self {
        Self { is_cut: true, sampled: *transform, ..Self::new(Span::at(Pose::new(transform))) }
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn last_sample(&self) -> S::Affine {
        self.sampled
    }

    pub fn awaits_cut(&self) -> bool {
        self.cut.is_some()
    }

    pub fn awaits_jump(&self) -> bool {
        self.cut.is_some() || !self.warps.is_empty()
    }

    pub fn is_still(&self) -> bool {
        self.span.is_still() && !self.curve.is_spinning()
    }

    pub fn pose(&self, mode: Mode, fraction: f32) -> Pose<S> {
        self.curve.pose(&self.span, mode, fraction)
    }

    /// In units per tick.
    pub fn velocity(&self, mode: Mode, fraction: f32) -> S::Vector {
        self.curve.slope(&self.span, mode, fraction)
    }

    /// Cycles the states. Returns the cut that this made, if any.
    pub fn sample(&mut self, reading: &Reading<S>, mode: Mode) -> Option<Event<S>> {
        let (landed, mut transform) = self.place_among_warps(&reading.transform, 1.0);
        self.warps.drain(..landed);
        self.warps.iter_mut().for_each(|(_, samples_left)| *samples_left -= 1);
        if self.warps.first().is_some_and(|(_, samples_left)| *samples_left == 0) {
            // The announced move never came.
            self.warps.clear();
            self.cut = Some(PendingCut::new(Cut::Reset, &self.span, self.sampled, None));
            transform = reading.transform;
        }

        let unmoved = transform == self.sampled && !self.is_cut;
        self.sampled = transform;
        let momentum = reading.momentum.as_ref().filter(|_| self.warps.is_empty());
        let (verdict, event) = self.judge(&transform, true);
        if matches!(verdict, Verdict::Wait | Verdict::Cut(_)) {
            self.curve.expect(momentum);
            return event;
        }
        if unmoved {
            self.span.rest()
        } else {
            self.span.advance(&transform)
        }
        if mode == Mode::Curved {
            self.curve.push(&self.span, momentum);
        } else {
            self.curve = Curve::default();
        }
        if std::mem::take(&mut self.is_cut) {
            self.span.set_earlier_step(self.cut_step);
        }
        event
    }

    /// Looks at the node between ticks, in case a pending cut's move has been made.
    pub fn look(&mut self, live: &S::Affine) -> Option<Event<S>> {
        let live = self.place_among_warps(live, 0.0).1;
        self.judge(&live, false).1
    }

    fn judge(&mut self, seen: &S::Affine, is_sample: bool) -> (Verdict, Option<Event<S>>) {
        let Some(cut) = &mut self.cut else { return (Verdict::Blend, None) };
        let pose = Pose::near(seen, &self.span.to);
        let verdict = cut.judge(&self.span.to, &pose, is_sample);
        self.cut.take_if(|cut| cut.is_over());
        match verdict {
            Verdict::Cut(report) => (verdict, Some(self.jump_to(pose, report))),
            Verdict::NeverMoved => (
                verdict,
                Some(Event { jump: Jump::Warp(S::Affine::IDENTITY), report: Report::New }),
            ),
            _ => (verdict, None),
        }
    }

    /// Announces a cut. `live` is where the node is now, if that is known.
    pub fn cut(&mut self, cut: Cut<S>, live: Option<&S::Affine>) -> Option<Event<S>> {
        let mut pending = PendingCut::new(cut, &self.span, self.sampled, self.cut.as_ref());
        if pending.is_certain() {
            self.warps.clear();
        } else if self.cut.is_some_and(|earlier| earlier.is_certain()) {
            return None;
        }
        let live = live.copied().unwrap_or(self.sampled);
        // The move may be older than the last sample, as when it is announced from the frame.
        let is_sampled = live == self.sampled && PendingCut::spans_jump(&self.span);
        match cut {
            Cut::To(destination) => {
                let is_there = live.separation(&destination) < 1e-8;
                self.cut = Some(pending).filter(|_| !is_there);
                Some(if is_there && is_sampled {
                    self.collapse(Report::New)
                } else {
                    self.jump_to(Pose::near(&destination, &self.span.to), Report::New)
                })
            }
            // The target may be halfway through a reparenting; the next look is soon enough.
            Cut::Doubt => {
                let event = is_sampled.then(|| self.collapse(Report::None));
                self.doubt_next();
                event
            }
            Cut::Snap if is_sampled => {
                pending.note_made(&self.span);
                self.cut = Some(pending);
                Some(self.collapse(Report::New))
            }
            Cut::Snap => {
                self.cut = Some(pending);
                self.look(&live)
            }
            // A call that says more may follow, so this waits for the next look too.
            Cut::Reset => {
                self.cut = Some(pending);
                None
            }
        }
    }

    /// Cuts at the next samples if they are far out of line.
    pub fn doubt_next(&mut self) {
        self.doubt(self.is_cut.then_some(self.cut_step));
    }

    /// Cuts at the next samples unless they go on with the last step, which is long past.
    pub fn doubt_stale_step(&mut self) {
        self.doubt(Some(self.span.step()));
    }

    fn doubt(&mut self, wary_of: Option<S::Vector>) {
        if !self.cut.is_some_and(|earlier| earlier.is_certain()) {
            let doubt = PendingCut::new(Cut::Doubt, &self.span, self.sampled, None);
            self.cut = Some(wary_of.map_or(doubt, |step| doubt.wary_of(step)));
        }
    }

    /// Learns from a reading that was not blended to how the next step will go.
    pub fn expect(&mut self, reading: &Reading<S>) {
        self.curve.expect(reading.momentum.as_ref());
    }

    /// Makes a cut of the step that was just sampled.
    pub fn collapse(&mut self, report: Report) -> Event<S> {
        let to = std::mem::replace(&mut self.span.to, self.span.from);
        self.jump_to(to, report)
    }

    fn jump_to(&mut self, pose: Pose<S>, report: Report) -> Event<S> {
        let by = self.span.to.move_to(&pose);
        self.cut_step = pose.position - self.span.to.position;
        (self.span, self.curve, self.is_cut) = (Span::at(pose), Curve::default(), true);
        Event { jump: Jump::Cut(by), report }
    }

    /// Carries the history along with a move by `by`, made or still to be made. `live` is where
    /// the node is now, if that is known.
    pub fn warp(&mut self, by: &S::Affine, live: Option<&S::Affine>) {
        if !is_usable(&(*by * self.span.to.affine()))
            || !is_usable(&(*by * self.span.from.affine()))
        {
            return;
        }
        let (from, to) = (self.span.from.affine(), self.span.to.affine());
        if live == Some(&self.sampled)
            && PendingCut::spans_jump(&self.span)
            && is_much_nearer(&to, &(*by * from), &from)
        {
            // The move is in the last sample already, and only the state before it is behind.
            self.span = Span::between(&self.span.from.carried(by), self.span.to);
            self.span.set_earlier_step(self.span.step());
            self.curve = Curve::default();
            return;
        }
        let unmoved = self.sampled;
        self.span.carry(by);
        self.curve.carry(by);
        self.sampled = *by * self.sampled;
        if let Some(cut) = &mut self.cut {
            cut.carry(by);
        }
        if self.warps.len() == MAX_PENDING_WARPS {
            self.warps.remove(0);
        }
        self.warps.push((*by, PATIENCE));
        if live.is_some_and(|live| is_much_nearer(live, &self.sampled, &unmoved)) {
            self.note_warps_landed();
        }
    }

    pub fn note_warps_landed(&mut self) {
        self.warps.clear();
    }

    /// Where `live` will be once every announced move has landed.
    pub fn resolve(&self, live: &S::Affine) -> Pose<S> {
        let awaited = self.cut.as_ref().and_then(|cut| cut.awaited(live));
        Pose::near(&awaited.unwrap_or_else(|| self.place_among_warps(live, 0.0).1), &self.span.to)
    }

    /// How many pending warps `seen` already contains, and `seen` carried by the rest: whichever
    /// split best matches the motion, continued for `ticks` after the last sample.
    fn place_among_warps(&self, seen: &S::Affine, ticks: f32) -> (usize, S::Affine) {
        let mut best = (self.warps.len(), *seen);
        if self.warps.is_empty() {
            return best;
        }
        let expected = self.span.extrapolate(ticks).affine();
        // A change of speed can look like a missing move, so only clear evidence counts, and none
        // for a warp that is lost among the steps.
        let least = self.span.step().length_squared() / 4.0;
        let mut rest = S::Affine::IDENTITY;
        for (index, (by, _)) in self.warps.iter().enumerate().rev() {
            rest = rest * *by;
            let candidate = rest * *seen;
            if is_much_nearer(&expected, &candidate, &best.1)
                && candidate.separation(seen) > least
                && is_usable(&candidate)
            {
                best = (index, candidate);
            }
        }
        best
    }
}
