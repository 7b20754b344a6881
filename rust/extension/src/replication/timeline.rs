//! The part of a `SmoothClock` that streams share, on any thread.
//!
//! Unless it is manual, a timeline is advanced to the frame's time before anything is put in.

use std::sync::{Arc, Mutex, Weak};

use godot::prelude::*;
use smooth_core::net::Clock;

use super::time;
use crate::engine::lock;

pub type SharedTimeline = Arc<Mutex<Timeline>>;

/// A peer of one multiplayer API.
pub type Sender = (InstanceId, i32);

#[derive(Default)]
pub struct Timeline {
    pub clock: Clock,
    pub manual: bool,
    /// Snapshots are expected, so our own time is no stand-in for the sender's.
    pub listening: bool,
    /// The `SmoothClock`, if it has been put to use.
    pub owner: Option<InstanceId>,
    /// The engine time that the clock has been advanced to.
    caught_up: Option<f64>,
    /// Whom the clock serves, and the last tick on which a node said so.
    claim: Option<(Sender, u64)>,
}

/// The time to record a tick with.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub time: f64,
    /// Tells the engine's time, which is 0, and each manual clock's from one another.
    pub source: usize,
}

impl Stamp {
    pub fn of(timeline: &SharedTimeline, tick_time: f64) -> Self {
        let locked = lock(timeline);
        let source = if locked.manual { Arc::as_ptr(timeline).addr() } else { 0 };
        Self { time: locked.stamp(tick_time), source }
    }
}

/// The timelines that are stepped every frame.
static IN_USE: Mutex<Vec<Weak<Mutex<Timeline>>>> = Mutex::new(Vec::new());

impl Timeline {
    pub fn set_manual(&mut self, manual: bool) {
        (self.manual, self.caught_up) = (manual, None);
    }

    /// Advances to the present frame, unless the clock is manual.
    pub fn catch_up(&mut self, now: impl FnOnce() -> f64) {
        if self.manual {
            return;
        }
        let now = now();
        let before = self.caught_up.unwrap_or(now);
        if now > before {
            self.clock.advance(now - before);
        }
        self.caught_up = Some(now.max(before));
    }

    /// The stamp for a snapshot taken during or after the tick at `tick_time`.
    fn stamp(&self, tick_time: f64) -> f64 {
        if self.manual { self.clock.now() } else { tick_time }
    }

    /// The stamp of this tick on the sender, and elsewhere of a snapshot that would arrive now.
    pub fn sender_time(&self) -> f64 {
        match self.clock.playback_time() {
            Some(time) => time + self.clock.delay(),
            None => self.stamp(time::Tick::current().time),
        }
    }

    /// The sender time on screen. On the sender that is its own, with no delay.
    pub fn playback_time(&self) -> Option<f64> {
        let own = || (!self.listening).then(|| self.stamp(time::Tick::current().time));
        self.clock.playback_time().or_else(own)
    }

    /// Has the clock serve `sender`, unless another has claimed it during this tick.
    pub fn claim(&mut self, sender: Sender, tick: u64) -> bool {
        match self.claim {
            Some((other, claimed)) if other != sender && claimed == tick => return false,
            Some((other, _)) if other != sender => self.clock.reset(),
            _ => {}
        }
        self.claim = Some((sender, tick));
        true
    }
}

/// Has a timeline stepped from now on.
pub fn put_to_use(timeline: &SharedTimeline, owner: InstanceId) {
    if lock(timeline).owner.replace(owner).is_none() {
        lock(&IN_USE).push(Arc::downgrade(timeline));
    }
}

/// Advances every timeline in use, and returns the owners of those that are not manual.
pub fn step_all() -> Vec<InstanceId> {
    collect(|timeline| {
        timeline.catch_up(time::now);
        if timeline.manual { None } else { timeline.owner }
    })
}

pub fn owners() -> Vec<InstanceId> {
    collect(|timeline| timeline.owner)
}

pub fn longest_delay() -> f64 {
    collect(|timeline| Some(timeline.clock.delay())).into_iter().fold(0.0, f64::max)
}

fn collect<T>(mut visit: impl FnMut(&mut Timeline) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    lock(&IN_USE).retain(|timeline| {
        timeline.upgrade().map(|timeline| found.extend(visit(&mut lock(&timeline)))).is_some()
    });
    found
}
