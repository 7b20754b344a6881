//! One node's settings and snapshots, outgoing and incoming. Any thread may use them.
//!
//! Nothing here runs a script, so all of it may be called under the stream's lock.

use std::sync::{Arc, Mutex};

use godot::prelude::*;
use smooth_core::net::{Dropped, Frame, Recorder, Snapshot, Track, Velocity};
use smooth_core::{Matrix, Pose, Space, Vector};

use super::predicting::Predicting;
use super::properties::Properties;
use super::reference::References;
use super::time;
use super::timeline::{SharedTimeline, Stamp};
use crate::engine::lock;
use crate::engine::raw::prefetch;

pub type SharedStream<S> = Arc<Mutex<Stream<S>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Outside the tree, or with `replicate` off: plays if it is given snapshots.
    Free,
    Authority,
    Remote,
    /// Gets the authority's snapshots, but the game moves the body.
    Predicted,
}

impl Role {
    pub fn listens(self) -> bool {
        matches!(self, Self::Remote | Self::Predicted)
    }
}

#[repr(C)] // Keeps what every frame reads together, and what every tick does.
pub struct Stream<S: Space> {
    pub timeline: SharedTimeline,
    pub role: Role,
    /// A free stream has been given a snapshot.
    fed: bool,
    pub replicate: bool,
    /// The frame in which a pose is the body's local transform.
    pub references: References<S>,
    /// `None` until the list has been set or read.
    pub properties: Option<Box<Properties>>,
    /// The timeline of the clock that the user has assigned.
    pub assigned: Option<SharedTimeline>,
    pub track: Track<S>,
    pub send_rate: f64,
    pub relative_to: Option<InstanceId>,
    pub precision: f64,
    pub predicted_by: i32,
    /// Where the last stamp came from.
    stamped_by: Option<usize>,
    pub recorder: Recorder<S>,
    pub max_extrapolation: f64,
    /// `None` while `input_number` is -1.
    pub predicting: Option<Box<Predicting<S>>>,
    /// The least volume that a pose may scale the body to. The physics inverts a collider's.
    pub least_volume: f32,
    pub visibility_source: Option<InstanceId>,
    /// The newest `state`, if it was of version 2.
    pub assigned_state: Option<Vec<u8>>,
    /// The members that have had their one message about bad data.
    pub reported: Vec<&'static str>,
}

/// How a body moved when it was last drawn or sampled.
pub struct LastMotion<S: Space> {
    pub motion: (Pose<S>, Velocity<S>),
    pub frame: Frame,
    pub cuts: u8,
    pub engine_time: f64,
}

impl<S: Space> Default for Stream<S> {
    fn default() -> Self {
        Self {
            timeline: SharedTimeline::default(),
            role: Role::Free,
            fed: false,
            replicate: true,
            references: References::default(),
            properties: None,
            assigned: None,
            track: Track::default(),
            send_rate: 20.0,
            relative_to: None,
            precision: 0.0,
            stamped_by: None,
            recorder: Recorder::default(),
            max_extrapolation: 0.25,
            predicted_by: 0,
            predicting: None,
            least_volume: 0.0,
            visibility_source: None,
            assigned_state: None,
            reported: Vec::new(),
        }
    }
}

impl<S: Space> Stream<S> {
    /// Whether the body is ours to move.
    #[inline]
    pub fn plays(&self) -> bool {
        self.role == Role::Remote || self.fed
    }

    /// Whether the role is up to date with `replicate`, and no clock has to be claimed for it.
    #[inline]
    pub fn is_plain(&self) -> bool {
        match self.role {
            Role::Free => !self.replicate,
            _ => self.replicate && self.assigned.is_none(),
        }
    }

    /// The whole ticks from one snapshot to the next.
    #[inline]
    pub fn send_period(&self, tick_rate: f64) -> u64 {
        ((tick_rate / self.send_rate + 0.5) as u64).max(1)
    }

    /// The time to record with. Stamps from another source than before begin a new story.
    #[inline]
    pub fn take_stamp(&mut self, stamp: Stamp) -> f64 {
        if self.stamped_by.replace(stamp.source).is_some_and(|before| before != stamp.source) {
            self.recorder.restart();
            self.properties.iter_mut().for_each(|properties| properties.restart());
            time::count_restart();
        }
        stamp.time
    }

    /// Starts loading what [`Self::receive`] reads, which in a crowd has long left the cache.
    #[inline]
    pub fn prepare_to_receive(&self) {
        self.track.hot_memory().for_each(|(start, bytes)| prefetch(start, bytes));
    }

    /// `now` gives the engine time, which a manual clock has no need of.
    pub fn receive(
        &mut self,
        mut snapshot: Snapshot<S>,
        now: impl FnOnce() -> f64,
    ) -> Result<(), Dropped> {
        if snapshot.pose.stretch.determinant().abs() < self.least_volume {
            let scale = self.least_volume.powf(1.0 / S::Vector::AXES as f32);
            snapshot.pose.stretch = S::Matrix::IDENTITY * scale;
        }
        let timeline = &mut *lock(&self.timeline);
        timeline.catch_up(now);
        let outcome = self.track.receive(&mut timeline.clock, snapshot);
        if self.role == Role::Free && !self.fed && self.track.held() > 0 {
            self.fed = true;
            super::playback::note_first_push();
        }
        outcome
    }

    /// Playback's pose, velocity and their frame at the clock's present time.
    pub fn motion(&mut self) -> Option<(Pose<S>, Velocity<S>, Frame)> {
        let (pose, velocity) = self.track.motion(&lock(&self.timeline).clock)?;
        Some((pose, velocity, self.track.frame()))
    }

    /// The pose at a time of the sender's: from the snapshots that came or, on the sender, went.
    pub fn sample(&mut self, time: f64) -> Option<(Pose<S>, Frame)> {
        if self.plays() || self.role.listens() {
            self.current_track().sample(time)
        } else {
            self.recorder.drawn(time, self.precision as f32, self.max_extrapolation as f32)
        }
    }

    /// The track, without the snapshots that a reset of the clock has made void.
    pub fn current_track(&mut self) -> &Track<S> {
        self.track.follow(&lock(&self.timeline).clock);
        &self.track
    }

    pub fn last_motion(&self) -> Option<LastMotion<S>> {
        let (motion, frame, cuts, engine_time) = if self.plays() {
            (self.track.last_motion(), self.track.frame(), self.track.cuts(), time::last_drawn())
        } else {
            let recorder = &self.recorder;
            (recorder.motion(), recorder.frame(), recorder.cuts(), time::last_sampled())
        };
        Some(LastMotion { motion: motion?, frame, cuts: cuts?, engine_time })
    }

    /// Forgets everything sent and received. Values that are waiting are shown at once.
    pub fn restart(&mut self) {
        self.track.restart(None);
        self.recorder.restart();
        self.properties.iter_mut().for_each(|properties| properties.restart());
        self.predicting.iter_mut().for_each(|it| it.restart());
        (self.fed, self.stamped_by, self.assigned_state) = (false, None, None);
    }

    /// Moves to another clock. Pushed snapshots are taken along; an authority is asked again, since
    /// an old snapshot would give the clock a false idea of its time.
    pub fn use_timeline(&mut self, timeline: &SharedTimeline) {
        if Arc::ptr_eq(&self.timeline, timeline) {
            return;
        }
        let snapshots: Vec<_> = self.current_track().snapshots().copied().collect();
        self.timeline = timeline.clone();
        self.track.restart(None);
        if self.role == Role::Free {
            for snapshot in snapshots {
                // They were checked once. Those that the new clock has no use for are not news.
                let _ = self.receive(snapshot, time::now);
            }
        }
    }

    /// Whether this is the first time that `member` has something to report.
    pub fn first_report(&mut self, member: &'static str) -> bool {
        let first = !self.reported.contains(&member);
        self.reported.extend(first.then_some(member));
        first
    }
}
