//! How far a track's own time lies behind its clock's.
//!
//! Usually not at all. A body that needs a longer delay than its clock gives trails by the
//! difference. One that may not be extrapolated falls behind while it waits for a snapshot, and
//! then hurries along its true path. Neither makes time run backward.

use crate::net::Reading;
use crate::net::arrivals::MAX_NUDGE;
use crate::net::correction::Fade;
use crate::net::demand::Demand;

#[derive(Clone, Debug, Default)]
pub(super) struct Timing {
    pub demand: Demand,
    trail: f64,
    /// The clock's playback time and count of jumps when it was last followed.
    playback: f64,
    resyncs: u32,
    /// The seconds that were lost by waiting, as they fade from a playback time on.
    arrears: Option<(f64, Fade<f32>)>,
}

impl Timing {
    /// The track's time at this reading. With `at_once` nothing is on screen that could jump.
    #[inline]
    pub fn follow(&mut self, clock: &Reading, at_once: bool) -> Option<f64> {
        let playback = clock.playback?;
        let wanted = clock.allowance.shortfall(&self.demand);
        if at_once || clock.resyncs != self.resyncs {
            (self.trail, self.resyncs, self.arrears) = (wanted, clock.resyncs, None);
        } else if wanted != self.trail {
            let most = MAX_NUDGE * (playback - self.playback).max(0.0);
            self.trail = wanted.clamp(self.trail - most, self.trail + most);
        }
        self.playback = playback;
        self.arrears.take_if(|(since, fade)| playback - *since >= fade.duration().into());
        Some(self.behind(playback))
    }

    /// The track's time at a playback time of its clock.
    #[inline]
    pub fn behind(&self, playback: f64) -> f64 {
        let owed = |(since, fade): (f64, Fade<f32>)| fade.value((playback - since).max(0.0) as f32);
        playback - self.trail - f64::from(self.arrears.map_or(0.0, owed))
    }

    /// Sets the track's time back by `seconds`, to be made up soon.
    pub fn fall_behind(&mut self, seconds: f64) {
        let (since, fade) = self.arrears.unwrap_or((self.playback, Fade::default()));
        let fade = fade.extended((self.playback - since) as f32, seconds as f32, 0.0, 1.0);
        self.arrears = Some((self.playback, fade));
    }

    /// Notes that the picture was brought up to a playback time without a reading.
    pub fn skip_to(&mut self, time: f64, from: f64) {
        self.playback += time - from;
    }
}
