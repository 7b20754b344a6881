//! Whose needs set a clock's delay, and how far the other bodies trail.
//!
//! One body leads: a character if there is one, and of those the one that is sent most often. The
//! clock serves all characters at that rate; without characters, it serves the body that asks for
//! least. So no prop delays a player. A body that needs more than the clock gives makes up the
//! difference by itself.

/// The user's bounds on the delay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub min_buffered: u32,
    /// Wins over `max_delay`.
    pub min_delay: f64,
    pub max_delay: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { min_buffered: 0, min_delay: 0.0, max_delay: 1.0 }
    }
}

/// Intervals within this factor are the same rate, however they were measured.
const SAME_RATE: f64 = 1.25;

/// A body that is sent this much less often than the leading one is not extrapolated up to it.
const FAR_SLOWER: f64 = 2.5;

/// It takes more than this many seconds to be worth showing another instant than the others do.
const NOTICEABLE: f64 = 0.02;

/// What a body asks of the delay.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    /// The time between its snapshots.
    pub interval: f64,
    /// The interval, less the time for which it can be extrapolated well.
    pub exposure: f64,
    pub rank: Rank,
    /// Tells its track from the others.
    pub track: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// The interval is not known yet.
    #[default]
    Guess,
    Prop,
    Character,
}

impl Demand {
    pub fn is_quicker_than(&self, other: &Self) -> bool {
        self.interval * SAME_RATE < other.interval
    }

    /// The demand that a clock has to meet, of these two.
    fn with(self, other: Self) -> Self {
        let exposure = self.exposure.max(other.exposure);
        if self.rank != other.rank {
            if self.rank > other.rank { self } else { other }
        } else if self.track == other.track {
            Self { interval: self.interval.max(other.interval), exposure, ..self }
        } else if self.is_quicker_than(&other) {
            self
        } else if other.is_quicker_than(&self) {
            other
        } else if self.rank == Rank::Character {
            Self { exposure, ..self }
        } else if other.exposure < self.exposure {
            other
        } else {
            self
        }
    }
}

/// The leading demand of the last second or two. A body that leaves needs no farewell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demands {
    current: Demand,
    previous: Demand,
    since: f64,
}

impl Demands {
    pub fn new(now: f64, demand: Demand) -> Self {
        Self { current: demand, previous: demand, since: now }
    }

    pub fn add(&mut self, now: f64, demand: Demand) {
        if demand.rank == Rank::Guess {
            return;
        }
        if now - self.since > self.current.interval.max(0.5) * 2.0 {
            *self = Self { previous: self.current, ..Self::new(now, demand) };
        }
        self.current = self.current.with(demand);
    }

    pub fn leading(&self) -> Demand {
        self.current.with(self.previous)
    }
}

/// The delay that a clock steers for, and what it rests on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    interval: f64,
    usual_lateness: f64,
    worst_lateness: f64,
    limits: Limits,
    delay: f64,
}

impl Allowance {
    pub fn new(leading: Demand, usual_lateness: f64, worst_lateness: f64, limits: Limits) -> Self {
        let interval = leading.interval;
        let open = Self { interval, usual_lateness, worst_lateness, limits, delay: 0.0 };
        Self { delay: open.needed(interval, leading.exposure), ..open }
    }

    pub fn delay(&self) -> f64 {
        self.delay
    }

    /// By how many seconds a body with this demand has to trail the clock.
    #[inline]
    pub fn shortfall(&self, demand: &Demand) -> f64 {
        let far_slower = demand.interval > FAR_SLOWER * self.interval;
        let awaited = if far_slower { demand.interval } else { self.interval };
        let shortfall = self.needed(awaited, demand.exposure) - self.delay;
        if shortfall > NOTICEABLE && demand.rank != Rank::Guess { shortfall } else { 0.0 }
    }

    #[inline]
    fn needed(&self, interval: f64, exposure: f64) -> f64 {
        let Limits { min_buffered, min_delay, max_delay } = self.limits;
        let usual = interval * (1.0 + f64::from(min_buffered)) + self.usual_lateness;
        usual.max(exposure + self.worst_lateness).min(max_delay).max(min_delay)
    }
}
