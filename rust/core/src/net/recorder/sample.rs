//! One tick's transform, and whether the step to it was motion or a jump.
//!
//! A jump is announced before or after its move, which shows in the next sample or in the one
//! after. Only then is a step's size looked at, to tell which of them it was.

use crate::net::{Frame, Velocity};
use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// The jumps that have been announced, and are not placed yet.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Notices {
    pub cut: Cut,
    /// How many origin shifts. Their move is kept by the recorder.
    pub shifts: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    #[default]
    None,
    /// It is a cut only if the transform is seen to leap.
    Possible,
    Certain,
}

/// Two poses can be blended only if these are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub cuts: u8,
    pub shifts: u8,
    pub frame: Frame,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample<S: Space> {
    pub time: f64,
    /// The time of the first sample with this transform.
    pub moved_at: f64,
    pub transform: S::Affine,
    /// The move of the origin in the step to here, and the squared size of the whole step.
    pub travel: S::Vector,
    pub step: f32,
    pub marks: Marks,
    /// One equal sample may only mean that it was taken before its tick's move, so this takes two.
    pub still: bool,
    pub announced: Notices,
    /// What is left of the announcements for the next sample.
    pub awaited: Notices,
}

impl<S: Space> Sample<S> {
    pub fn first(time: f64, transform: &S::Affine, marks: Marks) -> Self {
        let (announced, awaited) = Default::default();
        let (transform, travel) = (*transform, S::Vector::ZERO);
        Self {
            time,
            moved_at: time,
            transform,
            travel,
            step: 0.0,
            marks,
            still: false,
            announced,
            awaited,
        }
    }

    /// The next sample. `shift` is the move of the shifts that are announced or awaited.
    #[inline]
    pub fn followed_by(
        &self,
        time: f64,
        transform: &S::Affine,
        frame: Frame,
        announced: Notices,
        shift: &S::Affine,
    ) -> Self {
        let mut next = Self {
            travel: transform.origin() - self.transform.origin(),
            step: transform.separation(&self.transform),
            announced,
            ..Self::first(time, transform, Marks { frame, ..self.marks })
        };
        let cut = announced.cut.max(self.awaited.cut);
        let shifts = announced.shifts.wrapping_add(self.awaited.shifts);
        let is_cut = if frame == self.marks.frame {
            (cut > Cut::None && is_leap(self.step, next.step)) || self.awaited.cut == Cut::Certain
        } else {
            // The size of a step between two frames means nothing.
            (next.travel, next.step) = (S::Vector::ZERO, self.step);
            cut == Cut::Certain
        };
        next.marks.cuts = self.marks.cuts.wrapping_add(is_cut.into());
        next.awaited.cut = if is_cut { announced.cut.min(Cut::Possible) } else { announced.cut };
        // A teleport hides whether the shift came with it, and counting it does no harm then.
        if shifts > 0 && (is_cut || self.is_shifted_to(transform, shift)) {
            next.take_shifts(self, shifts, shift);
        } else {
            next.awaited.shifts = announced.shifts;
        }
        if next.marks == self.marks && *transform == self.transform {
            (next.moved_at, next.still) = (self.moved_at, self.step == 0.0);
        }
        next
    }

    /// Whether `transform` is nearer to where the body was heading with the shift than without.
    /// It is not, if the game shifted the body by moving its parent.
    pub fn is_shifted_to(&self, transform: &S::Affine, by: &S::Affine) -> bool {
        let heading = S::Affine::new(self.transform.basis(), self.transform.origin() + self.travel);
        transform.separation(&(*by * heading)) < transform.separation(&heading)
    }

    /// Makes the step from `previous` one of `count` shifts.
    pub fn take_shifts(&mut self, previous: &Self, count: u8, by: &S::Affine) {
        self.marks.shifts = self.marks.shifts.wrapping_add(count);
        (self.travel, self.step) = (by.basis().apply(previous.travel), previous.step);
    }

    /// The mean velocity from `previous` to here, unless there was a jump.
    pub fn chord(&self, previous: &Self) -> Option<Velocity<S>> {
        if self.marks != previous.marks {
            return None;
        }
        if self.transform == previous.transform {
            return Some(Velocity::ZERO);
        }
        let from = Pose::<S>::new(&previous.transform);
        let (to, span) = (Pose::near(&self.transform, &from), (self.time - previous.time) as f32);
        Some(Velocity {
            linear: (to.position - from.position) / span,
            angular: from.leading_to(&to).rotation.spin_to(to.rotation) / span,
        })
    }
}

/// Whether a step is more than twice as long as the one before. Both are squared.
pub(super) fn is_leap(before: f32, step: f32) -> bool {
    step > 4.0 * before
}
