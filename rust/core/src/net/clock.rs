//! Chooses which instant of one sender's time is shown.
//!
//! Playback trails our own time by a *lag*: the link's floor (see [`super::arrivals`]) plus a
//! delay. The delay always covers a send interval and the usual lateness. It covers the worst
//! lateness too, less what can be bridged by extrapolation. So steady ships get a short delay and
//! dodging players a safe one. [`super::demand`] says whose needs count.

use super::arrivals::{Arrivals, MAX_NUDGE, Slip};
use super::demand::{Allowance, Demand, Demands, Limits};
use super::snapshot::SAME_INSTANT;

/// The nudge for each second that the lag is off its goal.
const GAIN: f64 = 1.5;
/// The time constant with which the nudge changes.
const NUDGE_EASE: f64 = 0.1;
/// A lag this far off its goal would take ten seconds to mend, and is jumped over.
const JUMP: f64 = 0.5;
/// The same while the clock settles, or when the send rate has only just become known.
const EARLY_JUMP: f64 = 0.1;
/// For this long after the first snapshot a peer is still loading, and little is known of the link.
/// So a backlog says nothing about that, and a lag that is too long is jumped over.
const SETTLING: f64 = 1.5;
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
/// For this long after a sender's restart, packets from before it may still arrive.
const STRAGGLING: f64 = 2.0;

/// How a stamp fits the sender's timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Timely,
    Overdue,
    FarFuture,
    /// From before the sender's last restart.
    Void,
}

/// All that a track needs of its clock to play a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub epoch: u32,
    pub(super) resyncs: u32,
    pub(super) now: f64,
    pub(super) playback: Option<f64>,
    pub(super) allowance: Allowance,
}

/// What a track learnt from a snapshot that is its newest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Report {
    pub stamp: f64,
    /// By how much the gap to the snapshot before exceeds the interval.
    pub missed: f64,
    pub resting: bool,
    pub demand: Demand,
    /// It is not the track's first snapshot.
    pub measured: bool,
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
    /// The sender's count of restarts.
    restarts: Option<u16>,
    /// The count before that one, and our time when it was replaced.
    replaced: Option<(u16, f64)>,
    slip: Slip,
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

    pub fn reading(&self) -> Reading {
        let line = self.timeline.as_ref();
        let allowance = line.map(|line| line.allowance(&self.limits)).unwrap_or_default();
        let Self { epoch, resyncs, now, .. } = *self;
        Reading { epoch, resyncs, now, playback: self.playback_time(), allowance }
    }

    /// Whether the sender's time keeps running faster or slower than playback can follow.
    pub fn is_slipping(&self) -> bool {
        self.slip.is_slipping()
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
        (self.timeline, self.restarts, self.replaced) = (None, None, None);
        self.epoch = self.epoch.wrapping_add(1);
    }

    /// Lets `seconds` of our own time pass; they must be finite and not negative.
    pub fn advance(&mut self, seconds: f64) {
        let before = self.now;
        self.now += seconds;
        let Some(line) = &mut self.timeline else { return };
        if seconds == 0.0 {
            return;
        }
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

    /// Takes the sender's count of restarts, and starts a new epoch if it has changed. Returns
    /// whether what came with it is from after the last restart.
    pub fn admit_restarts(&mut self, restarts: u16) -> bool {
        if self.replaced.is_some_and(|(old, at)| old == restarts && self.now - at < STRAGGLING) {
            return false;
        }
        if let Some(old) = self.restarts.filter(|&old| old != restarts) {
            self.reset();
            self.replaced = Some((old, self.now));
            self.resyncs = self.resyncs.wrapping_add(1);
        }
        self.restarts = Some(restarts);
        true
    }

    /// Judges the stamp of a snapshot that arrives now. For a sender that does not count its
    /// `restarts`, stamps that keep on not fitting are taken for one.
    pub(super) fn admit(&mut self, stamp: f64, restarts: Option<u16>) -> Fit {
        if restarts.is_some_and(|restarts| !self.admit_restarts(restarts)) {
            return Fit::Void;
        }
        let now = self.now;
        self.slip.record(now, now - stamp);
        let Some(line) = &mut self.timeline else { return Fit::Timely };
        let fit = line.fit(now, stamp);
        if fit == Fit::Timely {
            if stamp > line.newest {
                line.misfits = None;
            }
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
        // Old stamps with the present count are only packets that were held up.
        let held_up = restarts.is_some() && stamp <= line.newest;
        if held_up || now - run.since < CONVINCING || run.count < 3 {
            return fit;
        }
        // Stamps that merely come later than they used to still continue the same story.
        if restarts.is_none() && (fit == Fit::FarFuture || run.first_stamp <= line.newest) {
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
        line.measured |= report.measured;
        let interval_before = line.demands.leading().interval;
        line.demands.add(now, report.demand);
        let leading = line.demands.leading();
        let quickened = leading.interval < interval_before - EARLY_JUMP;
        // A slower body's gaps say nothing of when the next snapshot is due.
        let report = match leading.is_quicker_than(&report.demand) {
            true => Report { missed: 0.0, resting: true, ..report },
            false => report,
        };
        if report.stamp > line.newest + SAME_INSTANT {
            line.record(now, &report);
        } else if !report.resting && report.stamp >= line.newest {
            line.expected_after = Some(report.stamp);
        }
        if now == line.started_at {
            // Nothing has been played yet, so the choice is free.
            line.arrivals.forgive(now);
            line.lag = line.goal(&self.limits);
        } else if first_measure || quickened || line.is_settling(now) {
            let excess = line.lag - line.goal(&self.limits);
            if excess > EARLY_JUMP || ((first_measure || quickened) && -excess > EARLY_JUMP) {
                self.resync();
            }
        }
    }

    /// Takes in a stamp that came without a snapshot, if it is the newest and fits.
    pub(super) fn learn_stamp(&mut self, stamp: f64, demand: Demand) {
        let is_news =
            |line: &Timeline| stamp > line.newest && line.fit(self.now, stamp) == Fit::Timely;
        if self.timeline.as_ref().is_some_and(is_news) {
            self.learn(Report { stamp, missed: 0.0, resting: true, demand, measured: false });
        }
    }

    /// Counts the demand of a body that is sending nothing.
    pub(super) fn note_demand(&mut self, demand: Demand) {
        if let Some(line) = &mut self.timeline {
            line.demands.add(self.now, demand);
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

    fn is_settling(&self, now: f64) -> bool {
        now - self.started_at < SETTLING
    }

    fn fit(&self, now: f64, stamp: f64) -> Fit {
        let settled = self.measured && now > self.started_at;
        let leap =
            if settled { OUTAGE.max(4.0 * self.demands.leading().interval) } else { FAR_AHEAD };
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
        let too_long = if self.is_settling(now) { HITCH } else { OUTAGE };
        if transit + report.missed > self.lag + too_long {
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
        self.delay = self.allowance(limits).delay();
        self.arrivals.floor + self.delay
    }

    fn allowance(&self, limits: &Limits) -> Allowance {
        let Arrivals { usual_lateness, worst_lateness, .. } = self.arrivals;
        Allowance::new(self.demands.leading(), usual_lateness, worst_lateness, *limits)
    }
}
