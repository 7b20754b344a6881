//! What the arrival times of one sender's snapshots say about the link.
//!
//! A snapshot's *transit* is its arrival by our clock minus its stamp by the sender's, so it
//! includes the unknown difference of the two clocks. The *floor* is the least recent transit, and
//! follows drift and changes of route. *Lateness* is how long after the floor an object's next
//! snapshot came, counted from when one was due: jitter, loss and reordering in one number.

use std::collections::VecDeque;

/// The most by which playback runs fast or slow.
pub(super) const MAX_NUDGE: f64 = 0.05;

/// The floor looks back this many seconds, but over no fewer than [`FLOOR_COUNT`] arrivals.
const FLOOR_SPAN: f64 = 0.6;
const FLOOR_COUNT: usize = 4;

/// The same for lateness.
const LATENESS_SPAN: f64 = 12.0;
const LATENESS_COUNT: usize = 48;

/// The most that either window holds.
const CAPACITY: usize = 1024;

/// After this long a silence the clocks may have drifted apart, and old transits mislead.
const STALE: f64 = 3.0;

/// The shares of snapshots that count as usual, and as all but freak cases.
const USUAL: f64 = 0.6;
const NEARLY_ALL: f64 = 0.99;

#[derive(Clone, Copy, Debug)]
struct Arrival {
    at: f64,
    transit: f64,
    /// The transit, plus the time spent waiting for snapshots that never came.
    wait: f64,
    floor_before: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Arrivals {
    recent: VecDeque<Arrival>,
    /// Arrival time and lateness of those that have left `recent`.
    judged: VecDeque<(f64, f64)>,
    scratch: Vec<f64>,
    pub floor: f64,
    pub usual_lateness: f64,
    pub worst_lateness: f64,
    /// The running mean of how much one transit differs from the one before, as in RTP.
    pub jitter: f64,
}

impl Arrivals {
    /// Starts again from one transit. What is known of lateness stays.
    pub fn restart(&mut self, transit: f64) {
        self.recent.clear();
        self.floor = transit;
    }

    /// Records an arrival that came after `missed` seconds' worth of lost snapshots.
    pub fn record(&mut self, now: f64, transit: f64, missed: f64) {
        match self.recent.back() {
            Some(last) if now - last.at > STALE => self.restart(transit),
            Some(last) => self.jitter += ((transit - last.transit).abs() - self.jitter) / 16.0,
            None => {}
        }
        let wait = transit + missed;
        self.recent.push_back(Arrival { at: now, transit, wait, floor_before: self.floor });
        while let Some(&oldest) = self.recent.front()
            && is_spent(self.recent.len(), FLOOR_COUNT, now - oldest.at, FLOOR_SPAN)
        {
            self.recent.pop_front();
            // Judged against the floor on both sides, a lasting rise in latency is no lateness.
            let floor = oldest.floor_before.max(self.least_transit().min(oldest.transit));
            self.judged.push_back((oldest.at, oldest.wait - floor));
        }
        while let Some(&(at, _)) = self.judged.front()
            && is_spent(self.judged.len(), LATENESS_COUNT, now - at, LATENESS_SPAN)
        {
            self.judged.pop_front();
        }
        self.floor = self.least_transit();
    }

    /// Forgets how late the arrivals of this instant were: they are a backlog, not a sample.
    pub fn forgive(&mut self, now: f64) {
        for arrival in self.recent.iter_mut().rev().take_while(|arrival| arrival.at == now) {
            arrival.wait = f64::NEG_INFINITY;
        }
        self.jitter = 0.0;
    }

    /// The arrivals of this instant may really have come at any time in the next `seconds`, so
    /// they are no evidence of a quicker way.
    pub fn doubt(&mut self, now: f64, seconds: f64) {
        let first = self.recent.partition_point(|arrival| arrival.at < now);
        let Some(floor) = self.recent.get(first).map(|arrival| arrival.floor_before) else {
            return;
        };
        for arrival in self.recent.range_mut(first..) {
            arrival.transit = floor.clamp(arrival.transit, arrival.transit + seconds);
            arrival.floor_before = floor;
        }
        self.floor = self.least_transit();
    }

    /// Brings the two figures of lateness up to date.
    pub fn summarize(&mut self) {
        self.scratch.clear();
        self.scratch.extend(self.judged.iter().map(|&(_, lateness)| lateness));
        if self.judged.len() < self.recent.len() {
            self.scratch.extend(self.recent.iter().map(|arrival| arrival.wait - self.floor));
        }
        self.scratch.retain(|lateness| lateness.is_finite());
        self.usual_lateness = quantile(&mut self.scratch, USUAL);
        self.worst_lateness = quantile(&mut self.scratch, NEARLY_ALL);
    }

    fn least_transit(&self) -> f64 {
        self.recent.iter().map(|arrival| arrival.transit).fold(f64::INFINITY, f64::min)
    }
}

/// Watches for two clocks that run apart faster than playback can follow.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slip {
    /// When the present period began, and its least transit.
    period: Option<(f64, f64)>,
    least_before: Option<f64>,
    /// For how many periods on end that has risen or, if negative, fallen too fast.
    run: i32,
}

impl Slip {
    const PERIOD: f64 = 2.0;
    /// A change of route or a pause in the debugger does not last for so many.
    const CONVINCING: i32 = 3;

    pub fn record(&mut self, now: f64, transit: f64) {
        let (since, least) = self.period.get_or_insert((now, transit));
        if now - *since < Self::PERIOD {
            *least = least.min(transit);
            return;
        }
        let rate = (*least - self.least_before.unwrap_or(*least)) / (now - *since);
        self.run = match rate {
            _ if rate > MAX_NUDGE => self.run.clamp(0, Self::CONVINCING) + 1,
            _ if rate < -MAX_NUDGE => self.run.clamp(-Self::CONVINCING, 0) - 1,
            _ => 0,
        };
        (self.least_before, self.period) = (Some(*least), Some((now, transit)));
    }

    pub fn is_slipping(&self) -> bool {
        self.run.abs() >= Self::CONVINCING
    }
}

fn is_spent(count: usize, least: usize, age: f64, span: f64) -> bool {
    count > CAPACITY || (count > least && age > span)
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let rank = (share * last as f64).round() as usize;
    values.select_nth_unstable_by(rank, f64::total_cmp).1.max(0.0)
}
