//! Blending in the space of a moving node.

use super::curve::Curve;
use super::track::Track;
use super::{Mode, Reading, Span};
use crate::pose::is_usable;
use crate::{Affine, Pose, Space};

/// The history of a follower's reference frame.
///
/// Both the follower and the frame keep global histories, so each can jump by itself. The local
/// span is derived from the two.
#[derive(Clone, Debug)]
pub struct Reference<S: Space> {
    /// Tells one frame from another.
    pub id: u64,
    pub track: Track<S>,
    /// Whether the frame was known at both ends of the current tick.
    spans_tick: bool,
    /// The follower in this frame at the last sample.
    seat: Option<S::Affine>,
    curve: Curve<S>,
    /// The frame as last drawn, for carrying a damper along.
    pub drawn: Option<Pose<S>>,
}

impl<S: Space> Reference<S> {
    pub fn new(id: u64, transform: &S::Affine) -> Self {
        let track = Track::at(transform);
        Self { id, track, spans_tick: false, seat: None, curve: Curve::default(), drawn: None }
    }

    /// Cycles the frame's states, after those of the `rider`.
    pub fn sample(&mut self, reading: &Reading<S>, rider: &mut Track<S>, mode: Mode) {
        if self.track.sample(reading, mode).is_some() {
            self.drawn = None;
        }
        self.spans_tick = true;
        self.reseat(rider);
        self.seat = rider.span.to.affine().relative_to(&self.track.span.to.affine());
        match self.local_span(rider) {
            Some(span) if mode == Mode::Curved => self.curve.push(&span, None),
            _ => self.curve = Curve::default(),
        }
    }

    /// If the frame jumped or flipped and took the rider along unannounced, so goes its history.
    pub fn reseat(&self, rider: &mut Track<S>) {
        let Some(seat) = self.seat.filter(|_| !rider.is_cut()) else { return };
        let (seated, to) = (self.track.span.from.affine() * seat, rider.span.to);
        if seated.separation(&to.affine()) < rider.span.from.affine().separation(&to.affine()) / 4.0
        {
            rider.span = Span::between(&Pose::near(&seated, &to), to);
        }
    }

    /// The rider's span in this frame, if there is a meaningful one.
    pub fn local_span(&self, rider: &Track<S>) -> Option<Span<S>> {
        if !self.spans_tick || rider.is_cut() {
            return None;
        }
        let local = |pose: &Pose<S>, frame: &Pose<S>| {
            pose.affine().relative_to(&frame.affine()).filter(is_usable)
        };
        let to = Pose::new(&local(&rider.span.to, &self.track.span.to)?);
        let from = Pose::near(&local(&rider.span.from, &self.track.span.from)?, &to);
        Some(Span::between(&from, to))
    }

    /// The rider's global pose, with the frame drawn at `frame`.
    pub fn pose(&self, rider: &Track<S>, frame: &Pose<S>, mode: Mode, t: f32) -> Option<Pose<S>> {
        let local = self.curve.pose(&self.local_span(rider)?, mode, t);
        let global = Some(frame.affine() * local.affine()).filter(is_usable)?;
        Some(Pose::near(&global, &rider.span.to))
    }
}
