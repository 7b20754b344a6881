//! What is on screen, and how it passes from one curve to the next without a step.

use super::timing::Timing;
use crate::net::correction::{Correction, Motion};
use crate::net::curve::{Curve, Pace};
use crate::net::fence::{Course, Fence, Wall};
use crate::net::history::History;
use crate::net::snapshot::SAME_INSTANT;
use crate::net::values::Guess;
use crate::net::{Frame, Velocity};
use crate::{Pose, Space, is_usable};

/// A pose shown longer ago than this is not the previous frame's.
const LAST_FRAME: f64 = 0.1;

/// A change of pose that is not motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leap {
    /// To the first pose of all.
    Placement,
    Teleport,
}

/// The curves through a track's snapshots, and for up to `limit` seconds beyond.
#[derive(Clone, Copy)]
pub(super) struct Curves<'a, S: Space> {
    pub history: &'a History<S>,
    pub limit: f32,
}

impl<S: Space> Curves<'_, S> {
    pub fn at(self, time: f64) -> Option<Curve<S>> {
        self.history.curve(time, self.limit)
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps what every frame reads together.
struct Showing<S: Space> {
    time: f64,
    curve: Curve<S>,
    correction: Option<Correction<S>>,
}

/// Where the picture was when it went over to another frame of reference.
#[derive(Clone, Copy, Debug)]
struct Crossing<S: Space> {
    from: Frame,
    time: f64,
    pose: Pose<S>,
}

impl<S: Space> Showing<S> {
    #[inline]
    fn pose(&self) -> Pose<S> {
        let real = self.curve.pose(self.time);
        self.correction.as_ref().map_or(real, |fade| fade.pose(self.time, &real))
    }

    fn motion(&self) -> Motion<S> {
        let real = self.curve.velocity(self.time);
        (self.pose(), self.correction.as_ref().map_or(real, |fade| fade.velocity(self.time, &real)))
    }
}

#[derive(Clone, Debug, Default)]
#[repr(C)] // Keeps what every frame reads together.
pub(super) struct Picture<S: Space> {
    /// [`Self::take_pose`] has returned the pose that the present curve stays at.
    settled: bool,
    /// What [`Self::take_leap`] has yet to tell.
    leap: Option<Leap>,
    crossing: Option<Box<Crossing<S>>>,
    fence: Fence<S>,
    showing: Option<Showing<S>>,
}

impl<S: Space> Picture<S> {
    /// An empty picture, whose first pose will be a teleport if this one has shown any.
    pub fn successor(&self) -> Self {
        Self { leap: self.leap.or(self.showing.map(|_| Leap::Teleport)), ..Self::default() }
    }

    #[inline]
    pub fn time(&self) -> Option<f64> {
        self.showing.as_ref().map(|showing| showing.time)
    }

    #[inline]
    pub fn frame(&self) -> Option<Frame> {
        self.showing.as_ref().map(|showing| showing.curve.frame)
    }

    pub fn motion(&self) -> Option<Motion<S>> {
        self.showing.as_ref().map(|it| self.fence.hold(&it.curve, it.motion()))
    }

    pub fn guess(&self) -> Option<Guess> {
        self.showing.as_ref().and_then(|showing| showing.curve.guess(showing.time))
    }

    /// The pose, unless it is as last returned.
    #[inline]
    pub fn take_pose(&mut self) -> Option<Pose<S>> {
        let showing = self.showing.as_ref().filter(|_| !self.settled)?;
        self.settled = showing.correction.is_none() && showing.curve.is_still(showing.time);
        Some(self.fence.hold(&showing.curve, (showing.pose(), Velocity::ZERO)).0)
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.settled
    }

    pub fn unsettle(&mut self) {
        self.settled = false;
    }

    #[inline]
    pub fn take_leap(&mut self) -> Option<Leap> {
        self.leap.take()
    }

    /// The way of the guess that will be shown within so many seconds, unless it is fenced in.
    #[inline]
    pub fn course(&self, curves: Curves<S>, ahead: f64) -> Option<Course<S>> {
        let showing = self.showing.as_ref()?;
        let time = showing.time + ahead;
        if time <= showing.curve.end && showing.curve.end.is_finite()
            || time <= curves.history.newest()?.snapshot.time
        {
            return None;
        }
        let curve = curves.at(time).filter(|curve| !self.fence.is_for(curve))?;
        Some(Course {
            since: curve.start,
            from: curve.origin,
            travel: curve.reach()?,
            frame: curve.frame,
        })
    }

    pub fn fence_in(&mut self, course: &Course<S>, walls: Vec<Wall<S::Vector>>) {
        self.fence = Fence::new(course.since, walls);
    }

    /// Goes on at `time` from a motion in `frame` that another sender's snapshots had led to.
    pub fn take_over(&mut self, curves: Curves<S>, time: f64, from: Option<(Motion<S>, Frame)>) {
        self.show(curves, time, None);
        match from {
            None => _ = self.leap.get_or_insert(Leap::Teleport),
            Some((motion, frame)) if self.frame() != Some(frame) => {
                self.begin_crossing(frame, time, motion.0)
            }
            Some((motion, _)) => {
                self.show(curves, time, Some(motion));
                if let Some(showing) = self.showing.as_mut().filter(|_| curves.limit > 0.0) {
                    let velocity = showing.curve.velocity(time);
                    showing.correction = showing.correction.map(|fade| fade.gentler(&velocity));
                }
            }
        }
    }

    /// Follows an origin shift `by`, which the snapshots from a time on had made already.
    pub fn carry(&mut self, curves: Curves<S>, by: &S::Affine, shifted_at: Option<f64>) {
        self.settled = false;
        if let Some(showing) = self.showing {
            let (mut pose, mut velocity) = showing.motion();
            if shifted_at.is_none_or(|time| showing.curve.start < time) {
                (pose, velocity) = (pose.carried(by), velocity.carried(by));
            }
            self.show(curves, showing.time, Some((pose, velocity)));
        }
    }

    #[inline]
    pub fn crossing(&self) -> Option<(Frame, f64)> {
        let crossing = self.crossing.as_ref()?;
        Some((crossing.from, self.time()? - crossing.time))
    }

    pub fn finish_crossing(&mut self, curves: Curves<S>, by: Option<S::Affine>) {
        let Some(Crossing { time, pose, .. }) = self.crossing.take().map(|boxed| *boxed) else {
            return;
        };
        if let Some(by) = by.filter(|by| is_usable(&(*by * pose.affine())))
            && let Some(curve) = curves.at(time)
            && let Some(showing) = &mut self.showing
        {
            let new = curve.motion(time);
            let correction = Correction::after_step(None, time, &(pose.carried(&by), new.1), &new);
            showing.correction = correction.filter(|fade| fade.is_active(showing.time));
            self.settled = false;
        }
    }

    pub fn pose_ahead(&self, curves: Curves<S>, seconds: f64) -> Option<Pose<S>> {
        let showing = self.showing.as_ref()?;
        let time = showing.time + seconds;
        let curve = curves.at(time)?;
        let is_unbroken = curve.frame == showing.curve.frame
            && self.leap.is_none()
            && !curves.history.has_cut(showing.time, time);
        let motion = || Showing { time, curve, ..*showing }.motion();
        (is_unbroken && !self.settled).then(|| self.fence.hold(&curve, motion()).0)
    }

    fn begin_crossing(&mut self, from: Frame, time: f64, pose: Pose<S>) {
        self.crossing = Some(Box::new(Crossing { from, time, pose }));
    }

    #[inline]
    pub fn seek(&mut self, curves: Curves<S>, time: f64) {
        match &mut self.showing {
            Some(showing) if showing.curve.covers(time) => {
                self.settled &= time >= showing.time;
                showing.time = time;
                if showing.correction.as_ref().is_some_and(|fade| !fade.is_active(time)) {
                    showing.correction = None;
                }
            }
            _ => self.change_curve(curves, time),
        }
    }

    #[inline(never)]
    fn change_curve(&mut self, curves: Curves<S>, time: f64) {
        let Some(curve) = curves.at(time) else { return };
        self.settled = false;
        let Some(showing) = &mut self.showing else {
            self.leap.get_or_insert(Leap::Placement);
            self.showing = Some(Showing { time, curve, correction: None });
            return;
        };
        let old = std::mem::replace(&mut showing.curve, curve);
        showing.time = time;
        if curves.history.has_cut(old.start.min(time), old.start.max(time)) {
            showing.correction = None;
            self.crossing = None;
            self.leap.get_or_insert(Leap::Teleport);
        } else if curve.frame != old.frame {
            let correction = showing.correction.take();
            self.cross_on_time(curves, time, curve.frame, correction);
        } else {
            showing.correction.take_if(|fade| !fade.is_active(time));
        }
    }

    /// Begins a crossing at the last change of frame up to `time`.
    #[cold]
    fn cross_on_time(
        &mut self,
        curves: Curves<S>,
        time: f64,
        frame: Frame,
        correction: Option<Correction<S>>,
    ) {
        let passed = curves.history.entries.range(..curves.history.count_until(time)).rev();
        let arrival = passed.take_while(|entry| entry.snapshot.frame == frame).last();
        let Some(time) = arrival.map(|entry| entry.snapshot.time) else { return };
        if let Some(curve) = curves.at(time - SAME_INSTANT / 2.0)
            && curve.frame != frame
        {
            let correction = correction.filter(|fade| fade.is_active(time));
            self.begin_crossing(curve.frame, time, Showing { time, curve, correction }.pose());
        }
    }

    /// Puts the curve at `time` on screen, easing in from `shown`.
    fn show(&mut self, curves: Curves<S>, time: f64, shown: Option<Motion<S>>) {
        self.settled = false;
        self.showing = curves.at(time).map(|curve| {
            let correction = shown
                .and_then(|shown| Correction::after_step(None, time, &shown, &curve.motion(time)));
            Showing { time, curve, correction }
        });
    }

    /// Goes on to the track's own time `playback`, unless what is shown is the last frame's.
    pub fn catch_up(&mut self, curves: Curves<S>, timing: &mut Timing, playback: f64) {
        if let Some(shown) =
            self.time().filter(|shown| !(0.0..LAST_FRAME).contains(&(playback - shown)))
        {
            timing.skip_to(playback, shown);
            self.seek(curves, playback);
        }
    }

    /// Follows a change that may have bent the curve on screen, without a step in the motion.
    pub fn revise(&mut self, curves: Curves<S>, timing: &mut Timing) {
        let Some(old) = &mut self.showing else { return };
        let time = old.time;
        let Some(curve) = curves.at(time) else { return };
        if curves.history.has_cut(old.curve.start, time) {
            self.leap.get_or_insert(Leap::Teleport);
            self.crossing = None;
            return self.show(curves, time, None);
        }
        if curve.frame != old.curve.frame {
            let (from, pose) = (old.curve.frame, old.pose());
            self.begin_crossing(from, time, pose);
            return self.show(curves, time, None);
        }
        let (mut before, after) = (old.curve.motion(time), curve.motion(time));
        // The picture goes on from where a wall has held it, unless that still does.
        if !self.fence.is_for(&curve) {
            before = self.fence.hold(&old.curve, before);
        }
        self.settled &= before == after && curve.is_still(time);
        if curves.limit > 0.0 || matches!(old.curve.pace, Pace::Extrapolated(_)) {
            old.correction = Correction::after_step(old.correction.as_ref(), time, &before, &after);
            old.curve = curve;
        } else if old.curve.pace == Pace::Steady {
            // A fading offset could reach through a wall. The old curve cannot, and it still ends
            // on a true pose, so it is played out.
        } else if before.0 == after.0 {
            old.curve = curve;
        } else {
            self.resume_after_wait(curves.history, timing);
        }
    }

    /// Goes back to the time at which the body left the snapshot that the picture has waited at.
    fn resume_after_wait(&mut self, history: &History<S>, timing: &mut Timing) {
        let Some(showing) = &mut self.showing else { return };
        let mut departure = showing.curve.start;
        while let Some(curve) = history.curve(departure, 0.0) {
            showing.curve = curve;
            if curve.pace != Pace::Still || curve.end > showing.time {
                break;
            }
            departure = curve.end;
        }
        if showing.curve.pace == Pace::Still {
            return;
        }
        timing.fall_behind(showing.time - departure);
        showing.time = departure;
        showing.correction.take_if(|fade| !fade.is_active(departure));
    }
}
