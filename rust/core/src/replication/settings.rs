//! A SmoothSync node's properties.

use super::clocks::ClockRef;
use super::scene::{Peer, Tick};
use crate::world::Key;

#[derive(Clone, Debug)]
pub struct Settings {
    pub replicate: bool,
    pub send_velocity: bool,
    /// 0 is none.
    pub predicted_by: Peer,
    /// The clock that the user has assigned.
    pub clock: Option<ClockRef>,
    pub send_rate: f64,
    pub precision: f64,
    pub relative_to: Option<Key>,
    pub max_extrapolation: f64,
    pub visibility_source: Option<Key>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            replicate: true,
            send_velocity: false,
            predicted_by: 0,
            clock: None,
            send_rate: 20.0,
            precision: 0.0,
            relative_to: None,
            max_extrapolation: 0.25,
            visibility_source: None,
        }
    }
}

/// When snapshots are sent. All nodes of one rate are due on the same tick, and so share packets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub is_due: bool,
    /// The seconds from one snapshot to the next.
    pub interval: f64,
}

impl Settings {
    #[inline]
    pub(super) fn schedule(&self, tick: Tick) -> Schedule {
        let period = ((tick.rate / self.send_rate + 0.5) as u64).max(1);
        Schedule { is_due: tick.number.is_multiple_of(period), interval: period as f64 / tick.rate }
    }
}
