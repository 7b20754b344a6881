//! What a jump does to the stages: a cut drops what they remember, and a warp carries it along.

use super::damper::Damper;
use super::{Gate, Stages};
use crate::history::{Cut, History, Moment, Report};
use crate::{Affine, Pose, Space, Vector, is_usable};

/// A break in a picture's motion, with the move from the old place to the new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump<S: Space> {
    Cut(S::Affine),
    Warp(S::Affine),
    Portal(Gate<S>),
}

impl<S: Space> Jump<S> {
    pub fn by(&self) -> S::Affine {
        match self {
            Self::Cut(by) | Self::Warp(by) => *by,
            Self::Portal(gate) => gate.by,
        }
    }
}

impl<S: Space> Stages<S> {
    pub fn is_damping(&self) -> bool {
        self.memory[1].damper.is_some()
    }

    /// Whether the damper should go on as if there had been no cut by `by`. A cut that nobody
    /// called for must not snap a camera that was trailing by more than the cut itself.
    pub fn glides_over(&self, by: &S::Affine, report: Report) -> bool {
        self.memory[1].damper.is_some_and(|damper| {
            let goal = damper.target();
            let is_within_lag = by.apply(goal).distance(goal) < damper.position().distance(goal);
            self.glides || (report == Report::None && is_within_lag)
        })
    }

    /// Puts the picture on its target. The portals that it had yet to reach are added to `passed`.
    pub fn cut(&mut self, passed: &mut Vec<Gate<S>>) {
        passed.extend(self.crossings.drain());
        self.corrections.clear();
        (self.memory, self.glides) = (Default::default(), false);
    }

    pub fn warp(&mut self, by: &S::Affine) {
        self.carry(by);
        self.crossings.warp(by);
    }

    /// A warp that the picture follows only over `smooth_time`.
    pub fn correct(&mut self, by: &S::Affine, smooth_time: f64) {
        let (before, kept) = (self.damped, std::mem::take(&mut self.corrections));
        self.warp(by);
        self.corrections = kept;
        self.corrections.add(&before, &self.damped, smooth_time);
    }

    /// The target goes through a portal. On the entry's side the picture will come from `start`,
    /// and the target is at `goal`. `has_left` says that `goal` has been sampled.
    pub fn pass_through(
        &mut self,
        gate: Gate<S>,
        start: S::Vector,
        goal: S::Vector,
        has_left: bool,
    ) {
        self.carry(&gate.by);
        let damped = self.memory[1].damper.as_ref().map(Damper::position);
        let start = damped.unwrap_or_else(|| gate.by.apply(start));
        self.crossings.push(gate, start, gate.by.apply(goal), has_left, damped.is_some());
    }

    pub fn stop_gliding(&mut self) {
        self.glides = false;
    }

    /// The frame of reference, which is now at `live`, makes a cut.
    pub fn cut_reference(&mut self, cut: Cut<S>, live: &S::Affine, moment: Moment) {
        for reference in self.references() {
            if reference.history.cut(cut, live, moment).is_some() {
                reference.drawn = None;
            }
        }
    }

    pub fn warp_reference(&mut self, by: &S::Affine, live: &S::Affine, moment: Moment) {
        for reference in self.references() {
            reference.history.warp(by, live, moment);
            reference.drawn = reference.drawn.map(|drawn| drawn.carried(by));
        }
    }

    /// The tick just sampled was a jump of the frame of reference.
    pub fn cut_reference_step(&mut self, rider: &mut History<S>) {
        for reference in self.references() {
            reference.history.cut_last_step(Report::None);
            reference.drawn = None;
        }
        if let Some(by) = self.reference.as_ref().and_then(|frame| frame.take_along(rider)) {
            self.carry(&by);
        }
    }

    pub(super) fn carry(&mut self, by: &S::Affine) {
        let fits = |pose: &Pose<S>| is_usable(&(*by * pose.affine()));
        if !fits(&self.damped) || !fits(&self.blended) {
            return;
        }
        (self.damped, self.blended) = (self.damped.carried(by), self.blended.carried(by));
        self.corrections.carry(by);
        for memory in &mut self.memory {
            memory.position = memory.position.map(|position| by.apply(position));
            memory.damper.iter_mut().for_each(|damper| damper.carry(by));
            memory.snapped = None;
        }
    }
}
