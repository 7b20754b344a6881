//! A picture that is a step ahead of its history, on the word of the physics server.
//!
//! The history goes on as ever, so that jumps are found and announced in the same way. Only the
//! span that is shown is another.

use super::{History, Lead};
use crate::history::{Curve, Mode, Span};
use crate::{Pose, Space, is_same};

impl<S: Space> History<S> {
    #[inline]
    pub fn leads(&self) -> bool {
        self.lead.is_some()
    }

    /// The span that the picture is on, and its curve.
    #[inline]
    pub fn shown(&self) -> (&Span<S>, Option<&Curve<S>>) {
        match self.lead.as_deref().filter(|_| !self.is_held()) {
            Some(lead) => (&lead.span, lead.curve.as_deref()),
            None => (&self.span, self.curve.as_deref()),
        }
    }

    /// Has the picture go on to the usable `next` in this tick. Call it once after each sample.
    pub fn lead_to(&mut self, next: &S::Affine, spin: Option<S::Spin>, mode: Mode) {
        if self.is_fresh() || self.is_paused() || self.is_lost() {
            return;
        }
        let start = self.lead.as_ref().map_or(self.span.from, |lead| lead.span.to);
        if self.span.is_still() && *next == self.seen && is_same(&start.affine(), next) {
            return (self.lead, self.moves) = (None, false);
        }
        let new = || Box::new(Lead { span: Span::at(start), curve: None });
        let Lead { span, curve } = &mut **self.lead.get_or_insert_with(new);
        self.is_rigid &= span.advance(next, spin);
        match mode {
            Mode::Curved => curve.get_or_insert_default().push(span, None),
            _ => *curve = None,
        }
        self.moves = true;
    }

    /// Steps onto something that is `by` ahead, and makes that up within `seconds`.
    pub fn board(&mut self, by: &S::Affine, seconds: f32) {
        if !self.is_held() && !self.is_fresh() {
            self.fall_back(seconds);
            let start = Pose::near(&(*by * self.span.from.affine()), &self.span.from);
            self.owe(start.position - self.span.from.position, seconds);
            self.lead = Some(Box::new(Lead { span: Span::at(start), curve: None }));
        }
    }

    /// Gives the lead up within `seconds`. Call it after a sample.
    pub fn fall_back(&mut self, seconds: f32) {
        if let Some(lead) = self.lead.take().filter(|_| !self.is_held()) {
            self.owe(self.span.from.position - lead.span.to.position, seconds);
            self.moves = !self.span.is_still();
        }
    }
}
