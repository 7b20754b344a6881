//! What is on screen, and how it passes from one curve to the next without a step.

use super::{Leap, Track};
use crate::net::Frame;
use crate::net::correction::{Correction, Motion};
use crate::net::curve::{Curve, Pace};
use crate::net::snapshot::SAME_INSTANT;
use crate::{Pose, Space, is_usable};

/// A pose shown longer ago than this is not the previous frame's.
const LAST_FRAME: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps what every frame reads together.
pub(super) struct Showing<S: Space> {
    pub time: f64,
    pub curve: Curve<S>,
    pub correction: Option<Correction<S>>,
}

/// Where the picture was when it went over to another frame of reference.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing<S: Space> {
    from: Frame,
    time: f64,
    pose: Pose<S>,
}

impl<S: Space> Showing<S> {
    #[inline]
    pub fn pose(&self) -> Pose<S> {
        let real = self.curve.pose(self.time);
        self.correction.as_ref().map_or(real, |fade| fade.pose(self.time, &real))
    }

    pub fn motion(&self) -> Motion<S> {
        let real = self.curve.velocity(self.time);
        (self.pose(), self.correction.as_ref().map_or(real, |fade| fade.velocity(self.time, &real)))
    }
}

impl<S: Space> Track<S> {
    /// If playback has gone over to another frame: the one it left, and how many seconds ago.
    /// Only the caller knows where frames are, so it has to [`Self::finish_crossing`].
    #[inline]
    pub fn crossing(&self) -> Option<(Frame, f64)> {
        let crossing = self.crossing.as_ref()?;
        Some((crossing.from, self.shown_time()? - crossing.time))
    }

    /// Hides what is left of a step, given the map from the old frame to the new at that moment.
    /// Nothing is left if this peer had both where the sender had them.
    pub fn finish_crossing(&mut self, by: Option<S::Affine>) {
        let Some(Crossing { time, pose, .. }) = self.crossing.take().map(|boxed| *boxed) else {
            return;
        };
        if let Some(by) = by.filter(|by| is_usable(&(*by * pose.affine())))
            && let Some(curve) = self.history.curve(time, self.settings.max_extrapolation)
            && let Some(showing) = &mut self.showing
        {
            let new = curve.motion(time);
            let correction = Correction::after_step(None, time, &(pose.carried(&by), new.1), &new);
            showing.correction = correction.filter(|fade| fade.is_active(showing.time));
            self.settled = false;
        }
    }

    /// The pose that will be shown in so many seconds, if the body is in unbroken motion till then.
    pub fn pose_ahead(&self, seconds: f64) -> Option<Pose<S>> {
        let showing = self.showing.as_ref()?;
        let time = showing.time + seconds;
        let curve = self.history.curve(time, self.settings.max_extrapolation)?;
        let is_unbroken = curve.frame == showing.curve.frame
            && self.leap.is_none()
            && !self.history.has_cut(showing.time, time);
        let motion = || Showing { time, curve, ..*showing }.motion();
        (is_unbroken && !self.settled).then(|| self.fence.hold(&curve, motion()).0)
    }

    pub(super) fn begin_crossing(&mut self, from: Frame, time: f64, pose: Pose<S>) {
        self.crossing = Some(Box::new(Crossing { from, time, pose }));
    }

    #[inline]
    pub(super) fn seek(&mut self, time: f64) {
        match &mut self.showing {
            Some(showing) if showing.curve.covers(time) => {
                self.settled &= time >= showing.time;
                showing.time = time;
                if showing.correction.as_ref().is_some_and(|fade| !fade.is_active(time)) {
                    showing.correction = None;
                }
            }
            _ => self.change_curve(time),
        }
    }

    #[inline(never)]
    fn change_curve(&mut self, time: f64) {
        let Some(curve) = self.history.curve(time, self.settings.max_extrapolation) else { return };
        self.settled = false;
        let Some(showing) = &mut self.showing else {
            self.leap.get_or_insert(Leap::Placement);
            self.showing = Some(Showing { time, curve, correction: None });
            return;
        };
        let old = std::mem::replace(&mut showing.curve, curve);
        showing.time = time;
        if self.history.has_cut(old.start.min(time), old.start.max(time)) {
            showing.correction = None;
            self.crossing = None;
            self.leap.get_or_insert(Leap::Teleport);
        } else if curve.frame != old.frame {
            let correction = showing.correction.take();
            self.cross_on_time(time, correction);
        } else {
            showing.correction.take_if(|fade| !fade.is_active(time));
        }
    }

    /// Begins a crossing at the last change of frame up to `time`.
    #[cold]
    fn cross_on_time(&mut self, time: f64, correction: Option<Correction<S>>) {
        let frame = self.frame();
        let passed = self.history.entries.range(..self.history.count_until(time)).rev();
        let arrival = passed.take_while(|entry| entry.snapshot.frame == frame).last();
        let Some(time) = arrival.map(|entry| entry.snapshot.time) else { return };
        let limit = self.settings.max_extrapolation;
        if let Some(curve) = self.history.curve(time - SAME_INSTANT / 2.0, limit)
            && curve.frame != frame
        {
            let correction = correction.filter(|fade| fade.is_active(time));
            self.begin_crossing(curve.frame, time, Showing { time, curve, correction }.pose());
        }
    }

    /// Puts the curve at `time` on screen, easing in from `shown`.
    pub(super) fn show(&mut self, time: f64, shown: Option<Motion<S>>) {
        self.settled = false;
        self.showing = self.history.curve(time, self.settings.max_extrapolation).map(|curve| {
            let correction = shown
                .and_then(|shown| Correction::after_step(None, time, &shown, &curve.motion(time)));
            Showing { time, curve, correction }
        });
    }

    /// Makes a change that may bend the curve on screen, without a step in the motion. `playback`
    /// is the track's own time.
    pub(super) fn revise(&mut self, playback: Option<f64>, change: impl FnOnce(&mut Self)) {
        if let (Some(shown), Some(playback)) = (self.shown_time(), playback)
            && !(0.0..LAST_FRAME).contains(&(playback - shown))
        {
            self.timing.skip_to(playback, shown);
            self.seek(playback);
        }
        change(self);
        let limit = self.settings.max_extrapolation;
        let Some(old) = &mut self.showing else { return };
        let time = old.time;
        let Some(curve) = self.history.curve(time, limit) else { return };
        if self.history.has_cut(old.curve.start, time) {
            self.leap.get_or_insert(Leap::Teleport);
            self.crossing = None;
            return self.show(time, None);
        }
        if curve.frame != old.curve.frame {
            let (from, pose) = (old.curve.frame, old.pose());
            self.begin_crossing(from, time, pose);
            return self.show(time, None);
        }
        let (mut before, after) = (old.curve.motion(time), curve.motion(time));
        // The picture goes on from where a wall has held it, unless that still does.
        if !self.fence.is_for(&curve) {
            before = self.fence.hold(&old.curve, before);
        }
        self.settled &= before == after && curve.is_still(time);
        if limit > 0.0 || matches!(old.curve.pace, Pace::Extrapolated(_)) {
            old.correction = Correction::after_step(old.correction.as_ref(), time, &before, &after);
            old.curve = curve;
        } else if old.curve.pace == Pace::Steady {
            // A fading offset could reach through a wall. The old curve cannot, and it still ends
            // on a true pose, so it is played out.
        } else if before.0 == after.0 {
            old.curve = curve;
        } else {
            self.resume_after_wait();
        }
    }

    /// Goes back to the time at which the body left the snapshot that the picture has waited at.
    fn resume_after_wait(&mut self) {
        let Some(showing) = &mut self.showing else { return };
        let mut departure = showing.curve.start;
        while let Some(curve) = self.history.curve(departure, 0.0) {
            showing.curve = curve;
            if curve.pace != Pace::Still || curve.end > showing.time {
                break;
            }
            departure = curve.end;
        }
        if showing.curve.pace == Pace::Still {
            return;
        }
        self.timing.fall_behind(showing.time - departure);
        showing.time = departure;
        showing.correction.take_if(|fade| !fade.is_active(departure));
    }
}
