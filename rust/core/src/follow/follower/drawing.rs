//! Once or twice a frame: blending and damping.

use super::{Follower, Jump, Phase, Report};
use crate::follow::damper::Damper;
use crate::follow::{Channels, Event};
use crate::is_usable;
use crate::{Pose, Rotation, Space};

/// What a follower needs to know of the frame that is being drawn.
#[derive(Clone, Copy, Debug)]
pub struct Frame<S: Space> {
    /// The same number again draws the same frame again, from newer live values.
    pub number: u64,
    pub fraction: f32,
    pub delta: f64,
    /// The target now, in the space of its samples; needed while [`Follower::reads_live`].
    pub live: Option<S::Affine>,
    /// The global transform of the already smooth node that the target lies under.
    pub outer: Option<S::Affine>,
    /// The reference frame's blended pose, if it has a follower of its own.
    pub reference: Option<Pose<S>>,
}

impl<S: Space> Follower<S> {
    /// Whether the picture depends on where the target is between ticks.
    pub fn reads_live(&self) -> bool {
        self.phase == Phase::Fresh
            || self.settings.smoothed() != Channels::ALL
            || (self.track.awaits_cut() && !self.settings.manual)
    }

    /// Whether drawing can be skipped, provided that the outer node stands still.
    pub fn is_settled(&self) -> bool {
        self.settled && !self.reads_live()
    }

    /// Whether the frame that was drawn last may have changed since.
    pub fn wants_redraw(&self) -> bool {
        self.reads_live() || self.is_warped || (self.settings.manual && !self.settled)
    }

    pub fn draw(&mut self, frame: &Frame<S>) {
        let fraction =
            if self.settings.manual { self.settings.fraction as f32 } else { frame.fraction };
        let is_new_frame = self.frame.0 != frame.number;
        self.is_warped = false;
        if is_new_frame {
            self.carry[0] = self.carry[1];
        }
        self.frame = (frame.number, fraction, frame.delta);
        self.outer = frame.outer.filter(is_usable);

        let live = frame.live.filter(is_usable);
        match live {
            Some(live) if self.phase == Phase::Fresh => self.sit_on(&live),
            None if self.phase == Phase::Fresh => return,
            Some(live) if !self.settings.manual => {
                let event = self.track.look(&live);
                self.after_cut(event);
            }
            _ => {}
        }
        if self.is_held() || self.outer.is_some() != frame.outer.is_some() {
            self.settled = true;
            return;
        }

        let space = self.blend(frame, fraction);
        if let Some((reference, space)) =
            self.reference.as_mut().zip(space).filter(|_| is_new_frame)
        {
            reference.carry_damper(self.carry[0].damper.as_mut(), space, frame.delta);
        }
        let axes = space
            .or(self.outer.as_ref().map(Pose::new))
            .map_or(S::Rotation::IDENTITY, |space| space.rotation);
        let mut pose = self.damp(axes, frame.delta);
        if let Some(live) = live.filter(|_| self.settings.smoothed() != Channels::ALL) {
            let live = if self.settings.enabled {
                self.track.resolve(&live)
            } else {
                Pose::near(&live, &self.track.span.to)
            };
            pose = self.settings.smoothed().select(&pose, &self.to_global(&live));
        }
        (self.pose, self.has_pose) = (pose, true);
        self.carry[1].position = Some(pose.position);

        while let Some(gate) = self.crossings.pop_reached(pose.position) {
            self.events.push(Event { jump: Jump::Portal(gate), report: Report::New });
        }
        let [before, after] = self.carry;
        self.settled = (self.settings.manual || self.is_still())
            && self.crossings.is_empty()
            && before.position == after.position
            && after.damper.is_none_or(|damper| damper.is_at_rest());
    }

    /// Sets `blended`, and returns the reference frame as it is drawn.
    fn blend(&mut self, frame: &Frame<S>, fraction: f32) -> Option<Pose<S>> {
        let mode = self.settings.mode;
        let own = self.track.pose(mode, fraction);
        self.blended = self.to_global(&own);
        let reference = self.reference.as_ref()?;
        let space = frame.reference.unwrap_or_else(|| reference.track.pose(mode, fraction));
        // Rest is exact, however far away the frame's origin is.
        if !self.is_still() {
            self.blended = reference.pose(&self.track, &space, mode, fraction).unwrap_or(own);
        }
        Some(space)
    }

    fn damp(&mut self, axes: S::Rotation, delta: f64) -> Pose<S> {
        if !self.settings.is_damped() {
            return self.blended;
        }
        let mut damper = self.carry[0].damper.unwrap_or_else(|| Damper::at(&self.blended));
        damper.step(&self.blended, axes, &self.settings.damping, delta);
        self.carry[1].damper = Some(damper);
        Pose { position: damper.position(), rotation: damper.rotation(), ..self.blended }
    }

    pub(super) fn to_global(&self, pose: &Pose<S>) -> Pose<S> {
        match self.outer.map(|outer| outer * pose.affine()) {
            Some(global) if is_usable(&global) => Pose::near(&global, &self.blended),
            Some(_) => self.pose,
            None => *pose,
        }
    }
}
