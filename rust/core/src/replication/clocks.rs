//! The time: our own, and a clock for each sender's.
//!
//! Unless it is manual, a clock is advanced to the present before anything is put in.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::scene::{Peer, Tick};
use crate::net::Clock;
use crate::world::Key;

/// A peer of one multiplayer API.
pub(super) type Sender = (Key, Peer);

/// Keeps a clock alive.
#[derive(Clone, Debug, PartialEq)]
pub struct ClockRef {
    index: usize,
    holders: Arc<()>,
}

/// A clock, and how it is used.
#[derive(Debug, Default)]
pub struct Timeline {
    pub clock: Clock,
    /// The `SmoothClock` that stands for it.
    pub owner: Option<Key>,
    is_manual: bool,
    /// Snapshots are expected, so our own time is no stand-in for the sender's.
    is_listening: bool,
    /// The time of ours that the clock has been advanced to.
    caught_up: Option<f64>,
    /// Whom the clock serves, and the last tick on which a node said so.
    claim: Option<(Sender, u64)>,
    /// Tells this clock's stamps from those of any other.
    serial: u64,
    holders: Arc<()>,
}

/// The time to record a tick with, and the serial of the manual clock that it is from.
pub(super) type Stamp = (f64, Option<u64>);

impl Timeline {
    pub fn is_manual(&self) -> bool {
        self.is_manual
    }

    pub fn set_manual(&mut self, is_manual: bool) {
        (self.is_manual, self.caught_up) = (is_manual, None);
    }

    /// The stamp of this tick on the sender, and elsewhere of a snapshot that would arrive now.
    pub fn sender_time(&self, tick: Tick) -> f64 {
        let played = self.clock.playback_time();
        played.map_or_else(|| self.stamp(tick).0, |time| time + self.clock.delay())
    }

    /// The sender's time on screen. On the sender that is its own, with no delay.
    pub fn playback_time(&self, tick: Tick) -> Option<f64> {
        self.clock.playback_time().or_else(|| (!self.is_listening).then(|| self.stamp(tick).0))
    }

    pub(super) fn set_listening(&mut self, is_listening: bool) {
        self.is_listening = is_listening;
    }

    #[inline]
    pub(super) fn stamp(&self, tick: Tick) -> Stamp {
        if self.is_manual { (self.clock.now(), Some(self.serial)) } else { (tick.time, None) }
    }

    /// Has the clock serve `sender`, unless another has claimed it during this tick.
    pub(super) fn claim(&mut self, sender: Sender, tick: u64) -> bool {
        match self.claim {
            Some((other, claimed)) if other != sender && claimed == tick => return false,
            Some((other, _)) if other != sender => self.clock.reset(),
            _ => {}
        }
        self.claim = Some((sender, tick));
        true
    }

    fn catch_up(&mut self, now: f64) {
        if !self.is_manual {
            let before = self.caught_up.unwrap_or(now);
            if now > before {
                self.clock.advance(now - before);
            }
            self.caught_up = Some(now.max(before));
        }
    }

    /// How many [`ClockRef`]s there are.
    fn holders(&self) -> usize {
        Arc::strong_count(&self.holders) - 1
    }
}

#[derive(Debug, Default)]
pub struct Clocks {
    tick: Tick,
    now: f64,
    /// The times at which bodies were last sampled, and last played back.
    sampled: f64,
    drawn: f64,
    /// A count that changes whenever our stamps begin anew, and the tick of its last change.
    restarts: (u16, Option<u64>),
    timelines: Vec<Option<Box<Timeline>>>,
    vacant: Vec<usize>,
    serials: u64,
    /// The clock that all nodes of a sender share.
    shared: BTreeMap<Sender, usize>,
    newly_shared: Vec<ClockRef>,
}

impl Clocks {
    /// Each run of the game has to begin with other `restarts`.
    pub(super) fn new(restarts: u16) -> Self {
        Self { restarts: (restarts, None), ..Self::default() }
    }

    /// `now` is the time of the frame that is being made, in the seconds of `tick`.
    pub fn set_time(&mut self, tick: Tick, now: f64) {
        (self.tick, self.now) = (tick, now);
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn restarts(&self) -> u16 {
        self.restarts.0
    }

    pub fn add(&mut self) -> ClockRef {
        if self.timelines.len() == self.timelines.capacity() && self.vacant.is_empty() {
            self.sweep();
        }
        self.serials += 1;
        let index = self.vacant.pop().unwrap_or(self.timelines.len());
        self.timelines.resize_with(self.timelines.len().max(index + 1), || None);
        self.timelines[index] =
            Some(Box::new(Timeline { serial: self.serials, ..Timeline::default() }));
        self.hold(index)
    }

    #[inline]
    pub fn get(&mut self, clock: &ClockRef) -> &mut Timeline {
        self.timelines[clock.index].as_mut().expect("a held clock is never swept")
    }

    /// Advances every clock that is not manual to the present.
    pub fn begin_frame(&mut self) {
        self.sweep();
        self.drawn = self.now;
        self.timelines.iter_mut().flatten().for_each(|timeline| timeline.catch_up(self.now));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Timeline> {
        self.timelines.iter().flatten().map(|timeline| &**timeline)
    }

    /// The shared clocks that have come into use since the last call. Each needs an owner.
    pub fn take_newly_shared(&mut self) -> Vec<ClockRef> {
        std::mem::take(&mut self.newly_shared)
    }

    /// The owners of the shared clocks that anything else uses.
    pub fn shared_in_use(&self) -> impl Iterator<Item = Key> {
        let shared = self.shared.values().filter_map(|&index| self.timelines[index].as_ref());
        shared.filter(|timeline| timeline.holders() > 1).filter_map(|timeline| timeline.owner)
    }

    pub(super) fn now(&self) -> f64 {
        self.now
    }

    pub(super) fn sampled(&self) -> f64 {
        self.sampled
    }

    pub(super) fn drawn(&self) -> f64 {
        self.drawn
    }

    pub(super) fn note_sampled(&mut self) {
        self.sampled = self.tick.time;
    }

    /// All the bodies that change their clocks in one tick make one restart.
    pub(super) fn count_restart(&mut self) {
        if self.restarts.1.replace(self.tick.number) != Some(self.tick.number) {
            self.restarts.0 = self.restarts.0.wrapping_add(1);
        }
    }

    /// A clock at the present time.
    #[inline]
    pub(super) fn caught_up(&mut self, clock: &ClockRef) -> &mut Timeline {
        let now = self.now;
        let timeline = self.get(clock);
        timeline.catch_up(now);
        timeline
    }

    pub(super) fn shared(&mut self, sender: Sender) -> ClockRef {
        let holders = |index: usize| self.timelines[index].as_ref().map_or(0, |it| it.holders());
        let known = self.shared.get(&sender).map(|&index| (index, holders(index)));
        let clock = match known {
            Some((index, 2..)) => return self.hold(index),
            Some((index, 1)) => self.hold(index),
            _ => self.add(),
        };
        self.shared.insert(sender, clock.index);
        self.newly_shared.push(clock.clone());
        clock
    }

    fn hold(&self, index: usize) -> ClockRef {
        let timeline = self.timelines[index].as_ref().expect("only a living clock is held");
        ClockRef { index, holders: timeline.holders.clone() }
    }

    fn sweep(&mut self) {
        for (index, place) in self.timelines.iter_mut().enumerate() {
            self.vacant.extend(place.take_if(|timeline| timeline.holders() == 0).map(|_| index));
        }
        self.shared.retain(|_, index| self.timelines[*index].is_some());
    }
}
