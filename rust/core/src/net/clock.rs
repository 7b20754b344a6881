//! Chooses which instant of one sender's time is shown.
//!
//! Playback trails our own time by a *lag*: the link's floor (see [`super::arrivals`]) plus a
//! delay. The delay always covers a send interval and the usual lateness. It covers the worst
//! lateness too, less what the least predictable object can bridge by extrapolation. So steady
//! ships get a short delay and dodging players a safe one.

use super::arrivals::Arrivals;
use super::snapshot::SAME_INSTANT;

/// The most by which playback runs fast or slow.
const MAX_NUDGE: f64 = 0.05;
/// The nudge for each second that the lag is off its goal.
const GAIN: f64 = 1.5;
/// The time constant with which the nudge changes.
const NUDGE_EASE: f64 = 0.1;
/// A lag this far off its goal would take ten seconds to mend, and is jumped over.
const JUMP: f64 = 0.5;
/// The same while the send rate is still a guess.
const EARLY_JUMP: f64 = 0.1;
/// Once playback has been past the newest snapshot for this long, it slows down all it may.
const STARVING: f64 = 0.1;
/// A step longer than this is a hitch of our own.
const HITCH: f64 = 0.1;
/// A wait longer than this is an outage, and says nothing about the link's usual behaviour.
const OUTAGE: f64 = 0.5;
/// A snapshot that comes this long after its turn does not fit the timeline.
const OVERDUE: f64 = 0.25;
/// Nor does one that is this far ahead of the timeline, however it got there.
const FAR_AHEAD: f64 = 10.0;
/// The most by which two clocks are believed to drift apart in a second.
const DRIFT: f64 = 0.02;
/// Three or more misfits that agree with each other for this long are the new timeline.
const CONVINCING: f64 = 0.17;
/// How closely their transits have to agree.
const AGREEMENT: f64 = 0.12;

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

/// How a stamp fits the sender's timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Timely,
    Overdue,
    FarFuture,
}

/// What an object asks of the delay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    /// The time between its snapshots.
    pub interval: f64,
    /// The interval, less the time for which it can be extrapolated well.
    pub exposure: f64,
}

impl Demand {
    const NONE: Self = Self { interval: 0.0, exposure: f64::NEG_INFINITY };

    fn max(self, other: Self) -> Self {
        Self {
            interval: self.interval.max(other.interval),
            exposure: self.exposure.max(other.exposure),
        }
    }
}

/// What a track learnt from a snapshot that is its newest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Report {
    pub stamp: f64,
    /// By how much the gap to the snapshot before exceeds the interval.
    pub missed: f64,
    pub resting: bool,
    pub demand: Demand,
    /// The demand rests on a measured interval, not on a guess.
    pub measured: bool,
}

/// The greatest demand of the last second or two. An object that leaves needs no farewell.
#[derive(Clone, Copy, Debug)]
struct Demands {
    current: Demand,
    previous: Demand,
    since: f64,
}

impl Demands {
    fn new(now: f64, demand: Demand) -> Self {
        Self { current: demand, previous: Demand::NONE, since: now }
    }

    fn add(&mut self, now: f64, demand: Demand) {
        if now - self.since > self.current.interval.max(0.5) * 2.0 {
            *self = Self { previous: self.current, ..Self::new(now, demand) };
        }
        self.current = self.current.max(demand);
    }

    fn greatest(&self) -> Demand {
        self.current.max(self.previous)
    }
}

/// A run of stamps that agree with each other, but not with the timeline.
#[derive(Clone, Copy, Debug)]
struct Misfits {
    since: f64,
    first_stamp: f64,
    last_stamp: f64,
    count: u32,
    transit: f64,
}

/// All that is known of a sender's time.
#[derive(Clone, Debug)]
struct Timeline {
    arrivals: Arrivals,
    demands: Demands,
    measured: bool,
    lag: f64,
    /// The part of the lag's goal that lies above the floor.
    delay: f64,
    nudge: f64,
    started_at: f64,
    newest: f64,
    newest_at: f64,
    /// The newest stamp of an object in motion, if nothing has come to rest since.
    expected_after: Option<f64>,
    outage_at: f64,
    misfits: Option<Misfits>,
    unsummarized: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Clock {
    pub limits: Limits,
    now: f64,
    timeline: Option<Timeline>,
    epoch: u32,
    resyncs: u32,
}

impl Clock {
    /// Our own time: the sum of all steps.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The sender time to show. `None` before the first snapshot.
    #[inline]
    pub fn playback_time(&self) -> Option<f64> {
        self.timeline.as_ref().map(|line| self.now - line.lag)
    }

    /// Whether time has passed since the first snapshot.
    pub(super) fn is_running(&self) -> bool {
        self.timeline.as_ref().is_some_and(|line| self.now > line.started_at)
    }

    /// How far playback trails a snapshot that arrives now by the quickest way.
    pub fn delay(&self) -> f64 {
        self.timeline.as_ref().map_or(0.0, |line| (line.lag - line.arrivals.floor).max(0.0))
    }

    pub fn jitter(&self) -> f64 {
        self.timeline.as_ref().map_or(0.0, |line| line.arrivals.jitter)
    }

    /// Seconds of playback for each of our own.
    pub fn rate(&self) -> f64 {
        self.timeline.as_ref().map_or(1.0, |line| 1.0 - line.nudge)
    }

    /// Changes whenever all earlier stamps lose their meaning.
    #[inline]
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    /// Changes whenever playback time jumps.
    pub fn resyncs(&self) -> u32 {
        self.resyncs
    }

    /// Forgets the sender. Every track on this clock drops its snapshots.
    pub fn reset(&mut self) {
        self.timeline = None;
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// Lets `seconds` of our own time pass; they must be finite and not negative.
    pub fn advance(&mut self, seconds: f64) {
        let before = self.now;
        self.now += seconds;
        let Some(line) = self.timeline.as_mut().filter(|_| seconds > 0.0) else { return };
        if seconds > HITCH && before > line.started_at {
            line.arrivals.doubt(before, seconds);
        }
        let error = line.goal(&self.limits) - line.lag;
        if error.abs() > JUMP {
            return self.resync();
        }
        let overrun = line.expected_after.map_or(0.0, |newest| self.now - line.lag - newest);
        let wanted = if (STARVING..OUTAGE).contains(&overrun) {
            MAX_NUDGE
        } else {
            (error * GAIN.min(1.0 / seconds)).clamp(-MAX_NUDGE, MAX_NUDGE)
        };
        line.nudge += (wanted - line.nudge) * -(-seconds / NUDGE_EASE).exp_m1();
        line.lag += line.nudge * seconds;
    }

    /// Judges the stamp of a snapshot that arrives now, and starts a new epoch if the sender has
    /// evidently restarted.
    pub(super) fn admit(&mut self, stamp: f64) -> Fit {
        let now = self.now;
        let Some(line) = &mut self.timeline else { return Fit::Timely };
        let fit = line.fit(now, stamp);
        if fit == Fit::Timely {
            line.misfits = line.misfits.filter(|_| stamp <= line.newest);
            return fit;
        }
        let transit = now - stamp;
        let run = line.misfits.filter(|run| (run.transit - transit).abs() < AGREEMENT);
        let run = *line.misfits.insert(match run {
            Some(run) if stamp <= run.last_stamp => run,
            Some(run) => Misfits { last_stamp: stamp, count: run.count.saturating_add(1), ..run },
            None => {
                Misfits { since: now, first_stamp: stamp, last_stamp: stamp, count: 1, transit }
            }
        });
        if fit == Fit::Overdue && stamp > line.newest {
            line.outage_at = now;
        }
        if now - run.since < CONVINCING || run.count < 3 {
            return fit;
        }
        // Stamps that merely come later than they used to still continue the same story.
        if fit == Fit::FarFuture || run.first_stamp <= line.newest {
            self.epoch = self.epoch.wrapping_add(1);
        }
        line.arrivals.restart(transit.min(run.transit));
        (line.newest, line.newest_at) = (stamp - 2.0 * SAME_INSTANT, now);
        line.misfits = None;
        self.resync();
        Fit::Timely
    }

    /// Takes in a snapshot that [`Self::admit`] found timely.
    pub(super) fn learn(&mut self, report: Report) {
        let now = self.now;
        let line = self.timeline.get_or_insert_with(|| Timeline::new(now, &report));
        let first_measure = report.measured && !line.measured;
        if first_measure {
            (line.measured, line.demands) = (true, Demands::new(now, report.demand));
        } else if report.measured {
            line.demands.add(now, report.demand);
        }
        if report.stamp > line.newest + SAME_INSTANT {
            line.record(now, &report);
        } else if !report.resting && report.stamp >= line.newest {
            line.expected_after = Some(report.stamp);
        }
        if now == line.started_at {
            // Nothing has been played yet, so the choice is free.
            line.arrivals.forgive(now);
            line.lag = line.goal(&self.limits);
        } else if first_measure && (line.goal(&self.limits) - line.lag).abs() > EARLY_JUMP {
            self.resync();
        }
    }

    fn resync(&mut self) {
        if let Some(line) = &mut self.timeline {
            (line.lag, line.nudge) = (line.goal(&self.limits), 0.0);
            self.resyncs = self.resyncs.wrapping_add(1);
        }
    }
}

impl Timeline {
    fn new(now: f64, first: &Report) -> Self {
        let mut arrivals = Arrivals::default();
        arrivals.restart(now - first.stamp);
        Self {
            arrivals,
            demands: Demands::new(now, first.demand),
            measured: false,
            lag: now - first.stamp,
            delay: 0.0,
            nudge: 0.0,
            started_at: now,
            newest: f64::NEG_INFINITY,
            newest_at: now,
            expected_after: None,
            outage_at: f64::NEG_INFINITY,
            misfits: None,
            unsummarized: false,
        }
    }

    fn fit(&self, now: f64, stamp: f64) -> Fit {
        let settled = self.measured && now > self.started_at;
        let leap =
            if settled { OUTAGE.max(4.0 * self.demands.greatest().interval) } else { FAR_AHEAD };
        let silence = now - self.newest_at;
        let expected = (now - self.arrivals.floor).max(self.newest + silence) + DRIFT * silence;
        let playback = now - self.lag;
        if stamp > expected + leap || self.is_racing(now, stamp) {
            Fit::FarFuture
        } else if stamp < playback - OVERDUE {
            Fit::Overdue
        } else {
            Fit::Timely
        }
    }

    /// Whether stamps have crept far ahead, each by a harmless step, faster than playback follows.
    fn is_racing(&self, now: f64, stamp: f64) -> bool {
        now > self.started_at && stamp > now - self.lag + self.delay + FAR_AHEAD
    }

    fn record(&mut self, now: f64, report: &Report) {
        let transit = now - report.stamp;
        if transit + report.missed > self.lag + OUTAGE {
            self.outage_at = now;
        }
        let after_outage = now - self.outage_at < OVERDUE;
        self.arrivals.record(now, transit, report.missed);
        if after_outage {
            self.arrivals.forgive(now);
        }
        (self.newest, self.newest_at, self.unsummarized) = (report.stamp, now, true);
        self.expected_after = (!report.resting).then_some(report.stamp);
    }

    /// The lag to steer for.
    fn goal(&mut self, limits: &Limits) -> f64 {
        if std::mem::take(&mut self.unsummarized) {
            self.arrivals.summarize();
        }
        let Arrivals { floor, usual_lateness, worst_lateness, .. } = self.arrivals;
        let Demand { interval, exposure } = self.demands.greatest();
        let usual = interval * (1.0 + f64::from(limits.min_buffered)) + usual_lateness;
        let wanted = usual.max(exposure + worst_lateness);
        self.delay = wanted.min(limits.max_delay).max(limits.min_delay);
        floor + self.delay
    }
}
