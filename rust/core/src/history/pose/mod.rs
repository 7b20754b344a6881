//! One pose's history, kept whole across jumps, pauses and moves outside ticks.
//!
//! `seen` is always where the target is or has been announced to be, and only usable transforms
//! get in. The span ends there too, except while the picture is held.

mod jumping;
mod lagging;
mod leading;
mod sampling;

use super::trail::{Pause, Trail};
use super::waiting::{Pace, Waiting};
use super::{Curve, CutMade, Mode, Report, Span, dwarfs};
use crate::{Affine, Matrix, Pose, Space, is_same, is_usable};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// There is no past yet: the picture sits on the target until the first sample.
    Fresh,
    Running,
    /// The span is one tick that was cut, so that its jump has been dealt with.
    Cut,
    /// The picture is held. The first sample may still bring the last move from before.
    Paused {
        is_sampled: bool,
    },
    /// The picture is held until the states cycle, as the fraction may be lower than it was.
    Resuming {
        has_waited: bool,
    },
    /// The target is gone or not finite: the picture stays, and cuts when it is back.
    Lost,
}

/// What is shown in place of the span, a step ahead of it.
#[derive(Clone, Debug)]
struct Lead<S: Space> {
    span: Span<S>,
    curve: Option<Box<Curve<S>>>,
}

#[derive(Clone, Debug)]
#[repr(C)] // Keeps what a frame reads together, at the start.
pub struct History<S: Space> {
    phase: Phase,
    /// Whether the span has any length, or there is a lead. It spares comparing ends every frame.
    moves: bool,
    /// Whether the spans are known to have no stretch and no spin, which then need not be blended.
    is_rigid: bool,
    pace: Pace,
    waiting: Option<Box<Waiting<S>>>,
    curve: Option<Box<Curve<S>>>,
    trail: Option<Box<Trail<S>>>,
    lead: Option<Box<Lead<S>>>,
    span: Span<S>,
    seen: S::Affine,
}

impl<S: Space> Default for History<S> {
    fn default() -> Self {
        Self { phase: Phase::Fresh, ..Self::at(&S::Affine::IDENTITY) }
    }
}

impl<S: Space> History<S> {
    /// At rest at a usable transform.
    pub fn at(transform: &S::Affine) -> Self {
        Self {
            seen: *transform,
            phase: Phase::Cut,
            moves: false,
            is_rigid: false,
            pace: Pace::default(),
            waiting: None,
            curve: None,
            trail: None,
            lead: None,
            span: Span::at(Pose::new(transform)),
        }
    }

    /// Like [`Self::at`], when it has been there for a while.
    pub fn resting(transform: &S::Affine) -> Self {
        Self { phase: Phase::Running, ..Self::at(transform) }
    }

    #[inline]
    pub fn seen(&self) -> &S::Affine {
        &self.seen
    }

    pub fn span(&self) -> &Span<S> {
        &self.span
    }

    #[inline]
    pub fn is_fresh(&self) -> bool {
        self.phase == Phase::Fresh
    }

    /// Whether the next sample will just cycle the states.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running && !self.is_waiting()
    }

    pub fn is_cut(&self) -> bool {
        self.phase == Phase::Cut
    }

    pub fn is_lost(&self) -> bool {
        self.phase == Phase::Lost
    }

    #[inline]
    pub fn is_paused(&self) -> bool {
        matches!(self.phase, Phase::Paused { .. })
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        matches!(self.phase, Phase::Paused { .. } | Phase::Resuming { .. } | Phase::Lost)
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    #[inline]
    pub fn moves(&self) -> bool {
        self.moves
    }

    /// Whether it moves, and is known to have no stretch.
    #[inline]
    pub fn is_rigid(&self) -> bool {
        self.moves && self.is_rigid
    }

    /// Whether a sample at `seen` would change nothing.
    #[inline]
    pub fn is_idle(&self) -> bool {
        match self.phase {
            Phase::Running => {
                !self.moves
                    && !self.is_waiting()
                    && self.pace.earlier == 0.0
                    && !self.needs_frames()
            }
            Phase::Paused { is_sampled } => is_sampled && !self.is_waiting(),
            _ => false,
        }
    }

    /// Whether the picture stands where the target does.
    #[inline]
    pub fn is_on_target(&self) -> bool {
        !self.moves
            && !self.lags()
            && (!self.is_held() || is_same(&self.span.to.affine(), &self.seen))
    }

    #[inline]
    pub fn pose(&self, mode: Mode, fraction: f32) -> Pose<S> {
        let (span, curve) = self.shown();
        let pose = mode.blend(span, curve, fraction);
        self.trail.as_ref().map_or(pose, |trail| trail.lag.apply(pose, 1.0))
    }

    /// [`Self::pose`] as a transform. At rest it is the target's own, to the last bit.
    #[inline]
    pub fn transform(&self, mode: Mode, fraction: f32) -> S::Affine {
        let mut transform = S::Affine::IDENTITY;
        self.blend_into(&mut transform, mode, fraction);
        transform
    }

    /// [`Self::transform`], which the usual case then need not pass through the stack.
    #[inline(always)]
    pub fn blend_into(&self, transform: &mut S::Affine, mode: Mode, fraction: f32) {
        match self.rigid_pose(mode, fraction) {
            Some(pose) => *transform = pose.rigid(),
            None => *transform = self.stretched_transform(mode, fraction),
        }
    }

    /// [`Self::pose`] in the usual case: on a straight path, and with no stretch.
    #[inline(always)]
    pub fn rigid_pose(&self, mode: Mode, fraction: f32) -> Option<Pose<S>> {
        (self.moves && self.is_rigid && mode == Mode::Interpolate).then(|| {
            let span = self.lead.as_ref().map_or(&self.span, |lead| &lead.span);
            Pose { stretch: S::Matrix::IDENTITY, ..span.from.blend(&span.to, fraction) }
        })
    }

    #[inline(never)]
    fn stretched_transform(&self, mode: Mode, fraction: f32) -> S::Affine {
        if self.moves || self.is_held() || self.lags() {
            self.pose(mode, fraction).affine()
        } else {
            self.seen
        }
    }

    /// In units per tick.
    pub fn velocity(&self, fraction: f32) -> S::Vector {
        let (span, curve) = self.shown();
        curve.map_or(span.step(), |curve| curve.slope(span, fraction))
    }

    /// Forgets the past, as for a node that was just spawned.
    pub fn restart(&mut self) {
        (self.phase, self.pace, self.waiting) = (Phase::Fresh, Pace::default(), None);
        self.trail = None;
        self.rest_at(self.span.to);
    }

    /// The picture has been seen where it is, so that the next move is blended.
    pub fn start(&mut self) {
        if self.is_fresh() {
            // That it has not moved yet is no sign that it rests.
            (self.phase, self.pace.earlier) = (Phase::Running, f32::MIN_POSITIVE);
        }
    }

    /// Like [`Self::start`], at a usable transform.
    pub fn started_at(transform: &S::Affine) -> Self {
        let mut history = Self { phase: Phase::Fresh, ..Self::at(transform) };
        history.start();
        history
    }

    /// Whether the last step is longer or shorter than the one before.
    pub fn has_changed_pace(&self) -> bool {
        (self.pace.last - self.pace.earlier).abs() > 0.02 * self.pace.last
    }

    /// Whether a sample at `transform` would be far out of line with the last step, and there is a
    /// last step.
    #[inline(always)]
    pub fn would_leap_to(&self, transform: &S::Affine) -> bool {
        self.phase == Phase::Running && dwarfs(transform.separation(&self.seen), self.pace.last)
    }

    /// Holds the picture at `drawn`.
    pub fn pause(&mut self, drawn: &S::Affine) {
        if matches!(self.phase, Phase::Running | Phase::Cut | Phase::Resuming { .. }) {
            if self.moves || self.lags() {
                let pause = Pause { span: self.span, held: None };
                self.trail.get_or_insert_default().pause = Some(pause);
            }
            let lead = self.lead.take();
            self.hold(drawn, Phase::Paused { is_sampled: false });
            self.lead = lead;
        }
    }

    /// The target is gone, and the picture stays at `drawn`.
    pub fn lose(&mut self, drawn: &S::Affine) {
        if !matches!(self.phase, Phase::Fresh | Phase::Lost) {
            self.hold(drawn, Phase::Lost);
            self.waiting = None;
        }
    }

    /// Has the span begin at `from`.
    pub fn start_at(&mut self, from: &S::Affine) {
        if is_usable(from) && !self.is_held() {
            self.span = Span::between(&Pose::near(from, &self.span.to), self.span.to);
            (self.phase, self.curve, self.moves) = (Phase::Running, None, !self.span.is_still());
            (self.is_rigid, self.lead) = (false, None);
        }
    }

    /// Moves to another space. The two maps lead there at the span's start and at its end.
    pub fn change_space(&mut self, [at_start, at_end]: [S::Affine; 2]) {
        let (from, to) = (at_start * self.span.from.affine(), at_end * self.span.to.affine());
        if !is_usable(&from) || !is_usable(&to) || !is_usable(&(at_end * self.seen)) {
            return self.restart();
        }
        self.carry(&at_end);
        if !self.is_fresh() && !self.is_cut() {
            let lead = self.lead.take();
            self.start_at(&from);
            (self.moves, self.lead) = (self.moves || lead.is_some(), lead);
            self.pace.last = from.separation(&to);
        }
    }

    fn hold(&mut self, drawn: &S::Affine, phase: Phase) {
        let drawn = if is_usable(drawn) { drawn } else { &self.seen };
        let drawn = Pose::near(drawn, &self.span.to);
        // The lag is held too.
        self.rest_at(self.trail.as_ref().map_or(drawn, |trail| trail.lag.apply(drawn, -1.0)));
        // The pace is long past by the time that it goes on.
        (self.phase, self.pace.earlier) = (phase, 0.0);
    }

    fn rest_at(&mut self, pose: Pose<S>) {
        (self.span, self.curve, self.lead, self.moves) = (Span::at(pose), None, None, false);
    }

    /// Drops the past, and rests at `place`.
    fn cut_to(&mut self, place: &S::Affine, report: Report) -> CutMade<S> {
        let pose = Pose::near(place, &self.span.to);
        let by = self.span.to.move_to(&pose);
        self.rest_at(pose);
        self.seen = *place;
        if let Some(trail) = &mut self.trail {
            trail.lag.cut();
            trail.pause = None;
        }
        if matches!(self.phase, Phase::Running | Phase::Lost) {
            self.phase = Phase::Cut;
        }
        CutMade { by, report }
    }

    /// Takes everything along by `by`.
    fn carry(&mut self, by: &S::Affine) {
        self.span.carry(by);
        self.is_rigid = false;
        self.seen = *by * self.seen;
        self.curve.iter_mut().for_each(|curve| curve.carry(by));
        if let Some(lead) = &mut self.lead {
            lead.span.carry(by);
            lead.curve.iter_mut().for_each(|curve| curve.carry(by));
        }
        if let Some(trail) = &mut self.trail {
            trail.lag.carry(by);
            if let Some(Pause { span, held }) = &mut trail.pause {
                span.carry(by);
                *held = held.map(|held| held.carried(by));
            }
        }
        if let Some(cut) = self.waiting.as_mut().and_then(|waiting| waiting.cut.as_mut()) {
            cut.continued = *by * cut.continued;
        }
    }
}
