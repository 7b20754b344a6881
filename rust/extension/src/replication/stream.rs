//! One node's snapshots, outgoing and incoming. Any thread may use them.

use std::sync::{Arc, Mutex};

use smooth_core::net::{Dropped, Recorder, Snapshot, Track, Velocity};
use smooth_core::{Pose, Space};

use super::timeline::SharedTimeline;
use super::{lock, time};
use crate::engine::raw::prefetch;

pub type SharedStream<S> = Arc<Mutex<Stream<S>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Outside the tree, or with `replicate` off: plays if it is given snapshots.
    Free,
    Authority,
    Remote,
}

#[repr(C)] // Keeps what every frame reads together.
pub struct Stream<S: Space> {
    pub timeline: SharedTimeline,
    pub role: Role,
    /// A free stream has been given a snapshot.
    fed: bool,
    pub replicate: bool,
    /// The timeline of the clock that the user has assigned.
    pub assigned: Option<SharedTimeline>,
    pub track: Track<S>,
    pub send_rate: f64,
    pub max_extrapolation: f64,
    pub recorder: Recorder<S>,
    /// The one warning about bad data has been given.
    pub warned: bool,
    /// The one error about pushing to the authority has been given.
    pub refused: bool,
}

impl<S: Space> Default for Stream<S> {
    fn default() -> Self {
        Self {
            timeline: SharedTimeline::default(),
            role: Role::Free,
            fed: false,
            replicate: true,
            track: Track::default(),
            assigned: None,
            send_rate: 20.0,
            max_extrapolation: 0.25,
            recorder: Recorder::default(),
            warned: false,
            refused: false,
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
    pub fn send_period(&self, tick_rate: f64) -> u64 {
        (tick_rate / self.send_rate).round().max(1.0) as u64
    }

    /// Starts loading what [`Self::receive`] reads, which in a crowd has long left the cache.
    #[inline]
    pub fn prepare_to_receive(&self) {
        self.track.hot_memory().for_each(|(start, bytes)| prefetch(start, bytes));
    }

    /// `now` gives the engine time, which a manual clock has no need of.
    pub fn receive(
        &mut self,
        snapshot: Snapshot<S>,
        now: impl FnOnce() -> f64,
    ) -> Result<(), Dropped> {
        let timeline = &mut *lock(&self.timeline);
        timeline.catch_up(now);
        let outcome = self.track.receive(&mut timeline.clock, snapshot);
        self.fed |= self.track.held() > 0;
        outcome
    }

    pub fn motion(&mut self) -> Option<(Pose<S>, Velocity<S>)> {
        self.track.motion(&lock(&self.timeline).clock)
    }

    /// The track, without the snapshots that a reset of the clock has made void.
    pub fn current_track(&mut self) -> &Track<S> {
        self.track.follow(&lock(&self.timeline).clock);
        &self.track
    }

    /// Forgets everything sent and received.
    pub fn restart(&mut self) {
        self.track.restart(None);
        self.recorder.restart();
        self.fed = false;
    }

    /// Restarts for another sender, from `pose`. Every peer keeps the count of cuts, so that all
    /// can tell a teleport in the very first snapshot from a difference to ease over.
    pub fn hand_over(&mut self, pose: Pose<S>) {
        let last = self.track.newest().copied().or_else(|| self.recorder.snapshot(0.0));
        let cuts = last.map_or(0, |last| last.cuts);
        self.track.restart(Some((pose, cuts)));
        self.recorder.take_over(cuts);
        self.fed = false;
    }

    /// Moves to another clock. Pushed snapshots are taken along; an authority is asked again, since
    /// an old snapshot would give the clock a false idea of its time.
    pub fn use_timeline(&mut self, timeline: &SharedTimeline) {
        if Arc::ptr_eq(&self.timeline, timeline) {
            return;
        }
        let snapshots: Vec<_> = self.current_track().snapshots().copied().collect();
        let pushed = self.role == Role::Free;
        self.timeline = timeline.clone();
        if !snapshots.is_empty() {
            self.track.restart(None);
        }
        for snapshot in snapshots.into_iter().filter(|_| pushed) {
            // They were checked once. Those that the new clock has no use for are not news.
            let _ = self.receive(snapshot, time::now);
        }
    }
}
