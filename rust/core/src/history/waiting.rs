//! Jumps that were announced, and whose move may be yet to show.
//!
//! The rules:
//! - A call concerns the tick that it is made in or, between ticks, that gap and the next tick.
//! - A body that shows its moves late has one more sample.
//! - However many calls announce a cut, it is reported once; if none is found, not at all.

use super::{Arrival, Cut, Moment, Reading, Report, dwarfs};
use crate::{Affine, Space, Vector, is_same};

/// The squared sizes of the last two steps that were motion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    pub last: f32,
    pub earlier: f32,
}

impl Pace {
    #[inline]
    pub fn is_rest(self) -> bool {
        self.last == 0.0 && self.earlier == 0.0
    }
}

/// A move with a known end: a warp, or a cut to a given place.
#[derive(Clone, Copy, Debug)]
pub struct Move<S: Space> {
    /// Where the target is for as long as the move does not show.
    pub unmoved: S::Affine,
    /// `None` for a cut.
    pub by: Option<S::Affine>,
}

impl<S: Space> Move<S> {
    /// Where a target that is read at `unshown` will be. The move was announced to end at `end`.
    pub fn complete(&self, unshown: &S::Affine, end: &S::Affine) -> S::Affine {
        self.by.map_or(*end, |by| by * *unshown)
    }

    /// Whether `reading` holds the move. The kind of body says so, unless the reading plainly
    /// contradicts it: the call may have broken its promise, or been made for an earlier tick.
    pub fn shows(&self, reading: &S::Affine, end: &S::Affine, pace: Pace, is_late: bool) -> bool {
        let (to_end, to_start) = (reading.separation(end), reading.separation(&self.unmoved));
        if is_late {
            dwarfs(to_start, to_end.max(pace.last))
        } else {
            !dwarfs(to_end, to_start.max(pace.last))
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WaitingCut<S: Space> {
    pub cut: Cut<S>,
    pub moment: Moment,
    /// Where the target will be if it just goes on.
    pub continued: S::Affine,
    /// The samples since the call.
    pub age: u8,
    /// The squared size of the longest move that was taken for this jump.
    pub found: Option<f32>,
    /// Whether users have heard of it.
    pub is_reported: bool,
}

impl<S: Space> WaitingCut<S> {
    pub fn new(cut: Cut<S>, moment: Moment, continued: S::Affine) -> Self {
        Self { cut, moment, continued, age: 0, found: None, is_reported: false }
    }

    /// Whether somebody called for it.
    pub fn is_called(&self) -> bool {
        matches!(self.cut, Cut::To(_) | Cut::Snap | Cut::Reset)
    }

    /// Takes a move of this squared size for the jump.
    pub fn find(&mut self, size: f32) -> Report {
        self.found = Some(size.max(self.found.unwrap_or(0.0)));
        if !self.is_called() {
            Report::None
        } else if std::mem::replace(&mut self.is_reported, true) && self.age == 0 {
            Report::Amended
        } else {
            Report::New
        }
    }

    /// Whether a move outside a tick is the jump.
    pub fn takes_live_moves(&self) -> bool {
        match self.cut {
            Cut::To(_) => false,
            Cut::Snap | Cut::Reset => self.age == 0,
            Cut::Likely(_) | Cut::Possible => true,
        }
    }

    /// Whether the tick that went from `last` to `reading` is the jump.
    pub fn takes_tick(&self, last: &S::Affine, reading: &Reading<S>, pace: Pace) -> bool {
        let now = &reading.transform;
        let is_own_step = reading.momentum.is_some_and(|momentum| momentum.leads(last, now));
        if is_own_step || is_same(now, last) || is_same(now, &self.continued) {
            return false;
        }
        let size = now.separation(last);
        // A body's velocity accounts for a step even from rest.
        let own = reading.momentum.and_then(|momentum| {
            Some(momentum.step?.length_squared() + 2.0 * momentum.turn.length_squared())
        });
        let is_late = reading.arrival == Arrival::Late;
        let in_tick = self.moment == Moment::InTick;
        let goes_on = dwarfs(size, now.separation(&self.continued));
        match self.cut {
            Cut::To(_) => false,
            // The engine resets without cause too, as on a change of `top_level`.
            Cut::Reset | Cut::Likely(_) if goes_on => false,
            Cut::Snap | Cut::Reset if is_late && in_tick && self.age == 0 => false,
            Cut::Snap | Cut::Reset if self.age == 0 && in_tick => true,
            Cut::Snap | Cut::Reset if self.age <= u8::from(is_late) && self.found.is_none() => true,
            Cut::Likely(samples) if self.age + u8::from(!in_tick) < samples => {
                dwarfs(size, pace.last.min(pace.earlier).max(own.unwrap_or(0.0)))
            }
            // Rest is no measure: any start would dwarf it.
            _ => {
                let usual = pace.last.max(self.found.unwrap_or(0.0));
                (usual > 0.0 || own.is_some()) && dwarfs(size, usual.max(own.unwrap_or(0.0)))
            }
        }
    }

    /// Counts a sample. Returns whether the next can still be the jump.
    pub fn outlasts_sample(&mut self) -> bool {
        self.age += 1;
        match self.cut {
            Cut::To(_) | Cut::Possible => false,
            Cut::Snap | Cut::Reset => self.age < 2,
            Cut::Likely(samples) => self.age < samples,
        }
    }
}

/// All that waits on one history.
#[derive(Clone, Copy, Debug, Default)]
pub struct Waiting<S: Space> {
    pub cut: Option<WaitingCut<S>>,
    /// What was announced since the last sample.
    pub announced: Option<Move<S>>,
    /// What the last sample did not hold yet, and the next has to.
    pub due: Option<Move<S>>,
    /// Whether `due` is the physics server's word, and not just a caller's.
    pub is_due_certain: bool,
    /// A warp that may have taken the target along, with the samples left to it.
    pub possible_warp: Option<(S::Affine, u8)>,
    /// Whether a warp of either kind was announced since the last sample.
    pub has_warp: bool,
}

impl<S: Space> Waiting<S> {
    /// There is no telling whether a destination was given as of before a warp or after it. So
    /// next to one, a cut goes to wherever the target ends up.
    pub fn doubt_destination(&mut self) {
        if let Some(cut) = self.cut.as_mut().filter(|cut| matches!(cut.cut, Cut::To(_)))
            && self.has_warp
        {
            cut.cut = Cut::Snap;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cut.is_none()
            && self.announced.is_none()
            && self.due.is_none()
            && self.possible_warp.is_none()
    }
}
