//! Blending in the space of a moving node.

use super::curve::Curve;
use super::damper::Damper;
use super::track::Track;
use super::{Mode, Reading, Span};
use crate::is_usable;
use crate::{Affine, Pose, Space, Vector};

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
    /// How fast the frame last carried the damper; `None` while that still moves in the world.
    carries_at: Option<S::Vector>,
}

impl<S: Space> Reference<S> {
    pub fn new(id: u64, transform: &S::Affine) -> Self {
        let track = Track::at(transform);
        Self {
            id,
            track,
            spans_tick: false,
            seat: None,
            curve: Curve::default(),
            drawn: None,
            carries_at: None,
        }
    }

    /// Cycles the frame's states, after those of the `rider`. Returns [`Self::reseat`]'s move.
    pub fn sample(
        &mut self,
        reading: &Reading<S>,
        rider: &mut Track<S>,
        mode: Mode,
    ) -> Option<S::Affine> {
        self.track.sample(reading, mode);
        if self.track.is_cut() {
            self.drawn = None;
        }
        self.spans_tick = true;
        let reseated = self.reseat(rider);
        self.seat = rider.span.to.affine().relative_to(&self.track.span.to.affine());
        match self.local_span(rider) {
            Some(span) if mode == Mode::Curved => self.curve.push(&span, None),
            _ => self.curve = Curve::default(),
        }
        reseated
    }

    /// If the frame jumped or flipped and took the rider along unannounced, so goes its history.
    /// Returns the move.
    pub fn reseat(&self, rider: &mut Track<S>) -> Option<S::Affine> {
        let seated = self.track.span.from.affine() * self.seat.filter(|_| !rider.is_cut())?;
        let Span { from, to, .. } = rider.span;
        let is_nearer =
            seated.separation(&to.affine()) < from.affine().separation(&to.affine()) / 4.0;
        is_nearer.then(|| {
            rider.span = Span::between(&Pose::near(&seated, &to), to);
            from.move_to(&rider.span.from)
        })
    }

    /// A damper works inside the frame, which is now drawn at `space`: it is not left behind by the
    /// frame's own motion. One that steps on keeps its speed in the world.
    pub fn carry_damper(&mut self, damper: Option<&mut Damper<S>>, space: Pose<S>, delta: f64) {
        let Some(damper) = damper else {
            // A new damper starts at rest in the frame.
            (self.drawn, self.carries_at) = (Some(space), Some(S::Vector::ZERO));
            return;
        };
        if self.carries_at.is_none() && !self.spans_tick {
            // The frame's speed is not known yet.
            return;
        }
        let Some(last) = self.drawn.replace(space) else { return };
        let start = damper.target();
        if last != space {
            damper.carry(&last.move_to(&space));
        }
        if delta > 0.0 {
            let velocity = (damper.target() - start) / delta as f32;
            if self.carries_at.replace(velocity).is_none() {
                damper.add_velocity(-velocity);
            }
        }
    }

    /// A damper that steps off keeps its speed in the world.
    pub fn release_damper(&self, damper: &mut Damper<S>) {
        damper.add_velocity(self.carries_at.unwrap_or_default());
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
