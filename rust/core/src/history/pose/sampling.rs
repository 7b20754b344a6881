//! The end of a tick: cycling the states, or making the cut that waited for it.

use super::{History, Phase};
use crate::history::waiting::{Move, Pace};
use crate::history::{Arrival, Curve, Cut, CutMade, Mode, Momentum, Reading, Report, Span};
use crate::{Affine, Pose, Space, Vector, is_same, is_usable};

impl<S: Space> History<S> {
    /// Takes a usable reading. Returns the cut that this made, if any.
    #[inline]
    pub fn sample(&mut self, reading: &Reading<S>, mode: Mode) -> Option<CutMade<S>> {
        if self.is_running() {
            self.advance(&reading.transform, reading.momentum.as_ref(), mode);
            return None;
        }
        self.sample_with_care(reading, mode)
    }

    /// A sample while paused, which leaves the picture where it is unless a cut was called.
    /// Returns that cut, and whether the target has moved since the pause began.
    pub fn sample_paused(&mut self, transform: &S::Affine) -> (Option<CutMade<S>>, bool) {
        let made = self.look(transform, false);
        let was_sampled = self.phase == Phase::Paused { is_sampled: true };
        if !was_sampled && made.is_none() {
            self.seen = self.resolve(transform);
        }
        (self.phase, self.waiting) = (Phase::Paused { is_sampled: true }, None);
        (made, was_sampled && !is_same(transform, &self.seen))
    }

    /// A sample of a history that [`Self::is_running`].
    #[inline(always)]
    pub fn advance(&mut self, transform: &S::Affine, momentum: Option<&Momentum<S>>, mode: Mode) {
        let is_unmoved = *transform == self.seen && momentum.is_none() && !self.is_held();
        let was_at_rest = self.phase == Phase::Running && self.pace.is_rest();
        self.pace = Pace { last: transform.separation(&self.seen), earlier: self.pace.last };
        (self.seen, self.phase) = (*transform, Phase::Running);
        if is_unmoved {
            self.span = Span::at(self.span.to);
        } else {
            self.is_rigid = self.span.advance(&self.seen, momentum.map(|it| it.turn));
        }
        self.moves = !self.span.is_still() || self.leads();
        if mode == Mode::Curved || self.curve.is_some() {
            self.advance_curve(momentum, mode, was_at_rest);
        }
    }

    #[inline(never)]
    fn advance_curve(&mut self, momentum: Option<&Momentum<S>>, mode: Mode, was_at_rest: bool) {
        // A history at rest keeps no curve, so that it can be made anew from its place alone.
        let is_launched = momentum.and_then(|it| it.step).is_some_and(|it| it != S::Vector::ZERO);
        if mode == Mode::Curved && (self.moves || !self.pace.is_rest() || is_launched) {
            let new = || Box::new(if was_at_rest { Curve::at_rest() } else { Curve::default() });
            self.curve.get_or_insert_with(new).push(&self.span, momentum);
        } else {
            self.curve = None;
        }
    }

    fn sample_with_care(&mut self, reading: &Reading<S>, mode: Mode) -> Option<CutMade<S>> {
        let mut reading = *reading;
        let report = match self.phase {
            Phase::Fresh | Phase::Lost => Some(Report::None),
            // A game may resume too late in a tick for the body to move, which is no dead stop.
            Phase::Resuming { has_waited: false }
                if reading.transform == self.seen && !self.is_on_target() =>
            {
                self.phase = Phase::Resuming { has_waited: true };
                return None;
            }
            _ if self.is_waiting() => self.judge(&mut reading),
            _ => None,
        };
        let Some(report) = report else {
            if let Phase::Resuming { .. } = self.phase {
                self.go_on();
            }
            self.advance(&reading.transform, reading.momentum.as_ref(), mode);
            return None;
        };
        self.phase = Phase::Running;
        let made = self.cut_to(&reading.transform, report);
        if mode == Mode::Curved {
            self.curve.get_or_insert_default().expect(reading.momentum.as_ref());
        }
        Some(made)
    }

    /// Puts into `reading` what is yet to show. Returns the report if the tick is to be cut.
    fn judge(&mut self, reading: &mut Reading<S>) -> Option<Report> {
        let unshown = reading.transform;
        let (due, announced) = (self.waiting().due.take(), self.waiting().announced.take());
        let due = if std::mem::take(&mut self.waiting().is_due_certain) { None } else { due };
        if let Arrival::Ahead(by) = reading.arrival
            && is_usable(&(by * unshown))
        {
            reading.transform = by * unshown;
            self.waiting().due = Some(Move { unmoved: unshown, by: Some(by) });
            self.waiting().is_due_certain = true;
        }
        self.take_possible_warp(&reading.transform);

        let (seen, pace, is_late) = (self.seen, self.pace, reading.arrival == Arrival::Late);
        let waiting = self.waiting();
        let snaps = waiting.cut.is_some_and(|cut| cut.cut == Cut::Snap && cut.age == 0);
        let mut report = None;
        if let Some(announced) = announced
            && (is_late || !snaps)
            && !announced.shows(&reading.transform, &seen, pace, is_late)
            && is_usable(&announced.complete(&unshown, &seen))
        {
            (reading.transform, reading.momentum) = (announced.complete(&unshown, &seen), None);
            waiting.due = Some(Move { unmoved: unshown, ..announced });
            waiting.is_due_certain = false;
        } else if due.is_some_and(|due| !due.shows(&reading.transform, &seen, pace, false)) {
            // The move never came.
            report = Some(Report::New);
        }

        if let Some(cut) = &mut waiting.cut
            && cut.takes_tick(&seen, reading, pace)
        {
            report = Some(cut.find(reading.transform.separation(&seen)));
        }
        if let Some(cut) = &mut waiting.cut {
            // What goes on from here is the step that was just made.
            let step = Span::<S>::between(&Pose::new(&seen), Pose::new(&reading.transform));
            cut.continued =
                if report.is_some() { reading.transform } else { step.extrapolate(1.0).affine() };
        }
        waiting.has_warp = false;
        waiting.cut.take_if(|cut| !cut.outlasts_sample());
        waiting.possible_warp.take_if(|(_, samples_left)| {
            *samples_left -= 1;
            *samples_left == 0
        });
        self.waiting.take_if(|waiting| waiting.is_empty());
        report
    }
}
