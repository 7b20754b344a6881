//! What frames do to a history whose picture trails its span.

use super::{History, Phase};
use crate::history::lag::Offset;
use crate::history::trail::{Pause, Slip, Trail};
use crate::history::{Beat, Likeness, Mode, Span};
use crate::{Pose, Space, is_same};

/// A picture that is resumed goes this many times as far as it is out of step until it is in step.
const CATCHING_UP: f32 = 3.0;

impl<S: Space> History<S> {
    /// Whether it has to be told of each frame.
    #[inline]
    pub fn needs_frames(&self) -> bool {
        self.trail.is_some()
    }

    /// Whether the picture is off its span.
    #[inline]
    pub fn lags(&self) -> bool {
        self.trail.as_ref().is_some_and(|trail| !trail.lag.is_zero())
    }

    /// See `Lag::debt`.
    pub fn debt(&self) -> Option<(S::Vector, f32)> {
        self.trail.as_ref().map(|trail| trail.lag.debt()).filter(|(_, seconds)| *seconds > 0.0)
    }

    /// See `Lag::owe`.
    pub fn owe(&mut self, debt: S::Vector, seconds: f32) {
        self.trail.get_or_insert_default().lag.owe(Offset::shift(debt), seconds);
    }

    /// Whether the target has to be looked at after each frame's scripts.
    pub fn watches_moves(&self) -> bool {
        self.trail.as_ref().is_some_and(|trail| trail.lag.watches_moves())
    }

    /// The target may be a copier. Unless `always`, it is let go when it has been still for a while.
    pub fn watch_moves(&mut self, always: bool) {
        self.trail.get_or_insert_default().lag.watch_moves(always);
    }

    /// See `Lag::end_scripts`.
    pub fn end_scripts(&mut self, follows_cut: bool) -> Option<S::Vector> {
        let to_compare = self.trail.as_mut()?.lag.end_scripts(follows_cut);
        self.is_rigid &= !self.lags();
        to_compare
    }

    pub fn compare(&mut self, likeness: Likeness) {
        self.trail.iter_mut().for_each(|trail| trail.lag.compare(likeness));
        self.is_rigid &= !self.lags();
    }

    pub fn begin_frame(&mut self, beat: &Beat, slip: Option<Slip>, mode: Mode) {
        let is_resumed = matches!(self.phase, Phase::Resuming { .. });
        if self.is_held() && !is_resumed {
            return;
        }
        let has_ticked = self.phase != Phase::Resuming { has_waited: false };
        if is_resumed {
            self.go_on();
        }
        let span = self.shown().0;
        let (blend, step) = (mode.blend(span, None, beat.fraction), Offset::of(span));
        let Trail { lag, pause } = &mut **self.trail.get_or_insert_default();
        lag.end_frame();
        let mut ticks = beat.length;
        if let Some(Pause { span, held: Some(held) }) = pause.take() {
            let usual = Offset::of(&span);
            let debt = Offset::between(&held, &blend).plus(usual, -beat.length);
            let out_of_step = if usual.size() > 0.0 { debt.size() / usual.size() } else { 0.0 };
            lag.owe(debt, CATCHING_UP * out_of_step.min(1.0) * beat.tick_length);
            if let Some(before) = lag.last_fraction() {
                ticks = beat.fraction - before + if has_ticked { beat.ticks as f32 } else { 0.0 };
                let slip = ticks - beat.length;
                let debt = lag.velocity().times(slip);
                lag.owe(debt, CATCHING_UP * slip.abs().min(1.0) * beat.tick_length);
            }
        } else if let Some(Slip { ticks, seconds }) = slip {
            lag.owe(step.plus(lag.velocity(), 1.0).times(ticks), seconds);
        }
        lag.begin_frame(beat, ticks);
        self.is_rigid &= lag.is_zero();
        self.trail.take_if(|trail| trail.lag.is_over());
    }

    /// Takes up the span that a pause has interrupted, if there is one.
    pub(super) fn go_on(&mut self) {
        let Some(pause) = self.trail.as_mut().and_then(|trail| trail.pause.as_mut()) else {
            return;
        };
        pause.held = Some(self.span.to);
        // The pause may have come in a tick, after one more move.
        self.span = match is_same(&pause.span.to.affine(), &self.seen) {
            true => pause.span,
            false => Span::between(&pause.span.to, Pose::near(&self.seen, &pause.span.to)),
        };
        (self.phase, self.moves, self.is_rigid) =
            (Phase::Running, !self.span.is_still() || self.leads(), false);
    }
}
