//! Blending in the space of a moving node: the frame of reference.
//!
//! A rider that stands still in the frame is drawn still in it, whatever the frame does.

use super::damper::Damper;
use crate::history::{Curve, History, Mode, Reading, Span, dwarfs};
use crate::{Affine, Pose, Space, Vector};

/// The history of a rider's frame of reference.
///
/// Both the rider and the frame keep global histories, so each can jump by itself. The local
/// span is derived from the two.
#[derive(Clone, Debug)]
pub struct Reference<S: Space> {
    /// Tells one frame from another.
    pub id: u64,
    pub history: History<S>,
    /// Whether the frame was known at both ends of the current tick.
    spans_tick: bool,
    /// The rider in this frame at the last sample.
    place: Option<Pose<S>>,
    /// The rider's span in this frame, as of the last [`Self::find_local_span`].
    local: Option<Span<S>>,
    curve: Option<Box<Curve<S>>>,
    /// The frame as last drawn, for carrying a damper along.
    pub drawn: Option<Pose<S>>,
    /// How fast the frame last carried the damper; `None` while that still moves in the world.
    carries_at: Option<S::Vector>,
}

impl<S: Space> Reference<S> {
    pub fn new(id: u64, transform: &S::Affine) -> Self {
        Self {
            id,
            history: History::at(transform),
            spans_tick: false,
            place: None,
            local: None,
            curve: None,
            drawn: None,
            carries_at: None,
        }
    }

    /// For a rider that is new, and so at rest in the frame.
    pub fn aboard(id: u64, transform: &S::Affine) -> Self {
        let (drawn, carries_at) = (Some(Pose::new(transform)), Some(S::Vector::ZERO));
        Self { drawn, carries_at, ..Self::new(id, transform) }
    }

    /// Cycles the frame's states, after those of the `rider`. Returns [`Self::take_along`]'s move.
    pub fn sample(
        &mut self,
        reading: &Reading<S>,
        rider: &mut History<S>,
        mode: Mode,
    ) -> Option<S::Affine> {
        self.history.sample(reading, mode);
        if self.history.is_cut() {
            self.drawn = None;
        }
        self.spans_tick = true;
        let taken = self.take_along(rider);
        self.place = self.place_of(rider);
        self.local = self.local_span_to(rider, self.place.as_ref());
        match &self.local {
            Some(span) if mode == Mode::Curved => {
                self.curve.get_or_insert_default().push(span, None)
            }
            _ => self.curve = None,
        }
        taken
    }

    /// If the frame jumped or flipped and took the rider along unannounced, so goes its history.
    /// Returns the move.
    pub fn take_along(&self, rider: &mut History<S>) -> Option<S::Affine> {
        let aboard =
            self.history.span().from.compose(self.place.as_ref()?, &rider.span().from)?.affine();
        let Span { from, to, .. } = *rider.span();
        let end = to.affine();
        if rider.is_cut() {
            return None;
        }
        dwarfs(from.affine().separation(&end), aboard.separation(&end)).then(|| {
            rider.start_at(&aboard);
            from.move_to(&rider.span().from)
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
    pub fn local_span(&self, rider: &History<S>) -> Option<Span<S>> {
        self.local_span_to(rider, self.place_of(rider).as_ref())
    }

    #[inline]
    fn place_of(&self, rider: &History<S>) -> Option<Pose<S>> {
        rider.span().to.relative_to(&self.history.span().to, &Pose::IDENTITY)
    }

    fn local_span_to(&self, rider: &History<S>, place: Option<&Pose<S>>) -> Option<Span<S>> {
        if !self.spans_tick || rider.is_cut() {
            return None;
        }
        let from = rider.span().from.relative_to(&self.history.span().from, place?)?;
        Some(Span::between(&from, *place?))
    }

    /// Call it when anything but a sample has changed the rider's history or the frame's.
    pub fn find_local_span(&mut self, rider: &History<S>) {
        self.local = self.local_span(rider);
    }

    /// The rider's global pose, with the frame drawn at `frame`.
    #[inline]
    pub fn pose(&self, rider: &History<S>, frame: &Pose<S>, mode: Mode, t: f32) -> Option<Pose<S>> {
        let local = mode.blend(self.local.as_ref()?, self.curve.as_deref(), t);
        frame.compose(&local, &rider.span().to)
    }
}
