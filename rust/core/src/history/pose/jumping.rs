//! What calls do to a history, and what a look at the target between ticks does.
//!
//! Every `live` is the target as it is now, and usable.

use super::{History, Phase};
use crate::history::lag::Offset;
use crate::history::waiting::{Move, Waiting, WaitingCut};
use crate::history::{Cut, CutMade, Moment, Report, dwarfs};
use crate::{Affine, Pose, Space, is_same, is_usable};

impl<S: Space> History<S> {
    /// Announces a cut. Returns the one that can be made at once, if any.
    pub fn cut(&mut self, cut: Cut<S>, live: &S::Affine, moment: Moment) -> Option<CutMade<S>> {
        if matches!(self.phase, Phase::Fresh | Phase::Lost) {
            // It will sit on its target anyway. Only a destination tells more than that.
            let Cut::To(_) = cut else { return None };
            *self = Self::at(live);
        }
        let continued = self.span.extrapolate(1.0).affine();
        let waiting = self.waiting.get_or_insert_default();
        let mut new = WaitingCut::new(cut, moment, continued);
        match (waiting.cut.filter(|earlier| earlier.age == 0), cut) {
            (Some(earlier), Cut::To(_) | Cut::Snap) => {
                new = WaitingCut { cut, moment, ..earlier };
            }
            (Some(earlier), _) if earlier.is_called() => return None,
            (Some(_), Cut::Possible) => return None,
            (_, Cut::Reset) if waiting.announced.is_some() => return None,
            (None, Cut::Likely(_) | Cut::Possible)
                if waiting.cut.is_some_and(|earlier| earlier.found.is_none()) =>
            {
                return None;
            }
            _ => {}
        }
        let made = match cut {
            Cut::To(destination) => Some(self.teleport(&destination, live, &mut new)),
            Cut::Snap if moment == Moment::BetweenTicks => Some(self.snap(live, &mut new)),
            Cut::Reset => {
                self.dismiss_last_cut(&mut new);
                None
            }
            // A call that says more may follow, and the pose may be halfway through a reparenting.
            _ => None,
        };
        self.waiting().cut = Some(new);
        self.waiting().doubt_destination();
        made
    }

    fn teleport(
        &mut self,
        destination: &S::Affine,
        live: &S::Affine,
        cut: &mut WaitingCut<S>,
    ) -> CutMade<S> {
        let has_arrived = is_same(live, destination);
        let unmoved = self.waiting().announced.map_or(self.seen, |earlier| earlier.unmoved);
        self.waiting().announced = (!has_arrived).then_some(Move { unmoved, by: None });
        self.waiting().due = None;
        if is_same(destination, &self.seen) {
            return self.cut_sampled(cut);
        }
        let report = cut.find(destination.separation(&self.seen));
        self.cut_to(destination, report)
    }

    /// Between ticks. In a tick there is nothing to do before its end, when all its moves are
    /// known.
    fn snap(&mut self, live: &S::Affine, cut: &mut WaitingCut<S>) -> CutMade<S> {
        // A destination that was given before does not hold if the target has gone elsewhere.
        self.waiting().announced.take_if(|it| it.by.is_none() && !is_same(live, &it.unmoved));
        let live = self.resolve(live);
        if is_same(&live, &self.seen) {
            return self.cut_sampled(cut);
        }
        let report = cut.find(live.separation(&self.seen));
        self.cut_to(&live, report)
    }

    /// For a call that finds the target where it was sampled: the jump may be the last step.
    fn cut_sampled(&mut self, cut: &mut WaitingCut<S>) -> CutMade<S> {
        if self.spans_jump() {
            let report = cut.find(self.pace.last);
            return self.cut_last_step(report);
        }
        self.dismiss_last_cut(cut);
        self.cut_to(&{ self.seen }, Report::None)
    }

    /// A call that follows a cut is taken to mean that one. Only a move from now on is another.
    fn dismiss_last_cut(&self, cut: &mut WaitingCut<S>) {
        if self.is_cut() && cut.moment == Moment::BetweenTicks {
            cut.found = cut.found.or(Some(0.0));
        }
    }

    /// Whether a cut has been called for since the last sample.
    pub fn awaits_called_cut(&self) -> bool {
        let cut = self.waiting.as_ref().and_then(|waiting| waiting.cut);
        cut.is_some_and(|cut| cut.age == 0 && cut.is_called())
    }

    /// Whether the last step is far out of line with the one before.
    pub fn spans_jump(&self) -> bool {
        self.moves && dwarfs(self.pace.last, self.pace.earlier)
    }

    /// Makes a cut of the step that was just sampled.
    pub fn cut_last_step(&mut self, report: Report) -> CutMade<S> {
        if self.moves {
            (self.span.to, self.pace.last) = (self.span.from, self.pace.earlier);
        }
        self.cut_to(&{ self.seen }, report)
    }

    /// Carries the past along with a move by `by`, made or still to be made.
    pub fn warp(&mut self, by: &S::Affine, live: &S::Affine, moment: Moment) {
        let (from, to) = (self.span.from.affine(), self.span.to.affine());
        if ![from, to, self.seen].iter().all(|end| is_usable(&(*by * *end))) {
            return;
        }
        if self.is_fresh() {
            return self.carry(by);
        }
        let is_sampled = moment == Moment::BetweenTicks
            && *live == self.seen
            && self.spans_jump()
            && dwarfs(to.separation(&from), to.separation(&(*by * from)));
        if is_sampled {
            // Only the state before the last is behind.
            self.pace.last = to.separation(&(*by * from));
            return self.start_at(&(*by * from));
        }
        let unmoved = self.seen;
        self.carry(by);
        let has_arrived = is_same(live, &self.seen);
        let waiting = self.waiting();
        let earlier = waiting.announced.unwrap_or(Move { unmoved, by: Some(S::Affine::IDENTITY) });
        let by = earlier.by.map(|earlier| *by * earlier);
        waiting.announced = (!has_arrived).then_some(Move { by, ..earlier });
        waiting.cut.take_if(|cut| cut.cut == Cut::Reset);
        waiting.has_warp = true;
        waiting.doubt_destination();
    }

    /// Like [`Self::warp`], for a target that the move may as well leave where it is.
    pub fn warp_if_moved(&mut self, by: &S::Affine) {
        let earlier = self.waiting().possible_warp.filter(|(_, samples_left)| *samples_left == 2);
        self.waiting().possible_warp = Some((earlier.map_or(*by, |(first, _)| *by * first), 2));
        self.waiting().has_warp = true;
        self.waiting().doubt_destination();
    }

    /// Every move that was announced is known to have been made.
    pub fn note_arrival(&mut self) {
        self.waiting.iter_mut().for_each(|waiting| waiting.announced = None);
    }

    /// Takes the warps that were announced to have been made, whatever the next sample says.
    pub fn trust_warps(&mut self) {
        if let Some(waiting) = &mut self.waiting {
            waiting.announced.take_if(|announced| announced.by.is_some());
        }
    }

    /// Lets the picture go on after a pause. Returns whether a move since the last sample was made
    /// during the pause, which the next look then cuts.
    pub fn resume(&mut self, moment: Moment) -> bool {
        let Phase::Paused { is_sampled } = self.phase else { return false };
        self.phase = Phase::Resuming { has_waited: false };
        if is_sampled {
            self.cut(Cut::Possible, &{ self.seen }, moment);
        }
        is_sampled
    }

    /// Like [`Self::resume`], for a history that has been shown each move during the pause.
    pub fn resume_as_seen(&mut self) {
        if self.is_paused() {
            self.phase = Phase::Resuming { has_waited: false };
        }
    }

    /// Looks at the target between ticks. With `shows_moves`, a move that is no jump shows at once.
    #[inline]
    pub fn look(&mut self, live: &S::Affine, shows_moves: bool) -> Option<CutMade<S>> {
        if *live == self.seen && !self.is_waiting() {
            return None;
        }
        self.look_closer(live, shows_moves)
    }

    fn look_closer(&mut self, live: &S::Affine, shows_moves: bool) -> Option<CutMade<S>> {
        match self.phase {
            Phase::Fresh => return Some(self.cut_to(live, Report::None)),
            Phase::Lost => return None,
            _ => {}
        }
        self.take_possible_warp(live);
        if is_same(live, &self.seen) {
            self.note_arrival();
        }
        let live = self.resolve(live);
        let size = live.separation(&self.seen);
        if !is_same(&live, &self.seen)
            && let Some(cut) = self.waiting.as_mut().and_then(|waiting| waiting.cut.as_mut())
            && cut.takes_live_moves()
        {
            let report = cut.find(size);
            return Some(self.cut_to(&live, report));
        }
        if shows_moves && live != self.seen {
            let before = Pose::near(&self.seen, &self.span.to);
            let after = Pose::near(&live, &before);
            let is_paused = self.is_paused();
            self.span.shift(&before, &after);
            self.lead.iter_mut().for_each(|lead| lead.span.shift(&before, &after));
            if let Some(trail) = &mut self.trail {
                trail.pause.iter_mut().for_each(|pause| pause.span.shift(&before, &after));
                (!is_paused).then(|| trail.lag.add_move(Offset::between(&before, &after)));
            }
            (self.seen, self.is_rigid) = (live, false);
        }
        None
    }

    /// Where `live` will be once every announced move shows.
    pub fn resolve(&self, live: &S::Affine) -> S::Affine {
        let Some(waiting) = &self.waiting else { return *live };
        let moves = [waiting.due, waiting.announced];
        // No time has passed, so the target is next to one of the places that the moves link.
        let miss = |first: usize| {
            let place = moves[first..].iter().flatten().next().map_or(self.seen, |it| it.unmoved);
            live.separation(&place)
        };
        let first = (0..=2).rev().min_by(|a, b| miss(*a).total_cmp(&miss(*b))).unwrap_or(2);
        let complete = |place, next: &Move<S>| next.complete(&place, &self.seen);
        Some(moves[first..].iter().flatten().fold(*live, complete))
            .filter(is_usable)
            .unwrap_or(*live)
    }

    pub(super) fn take_possible_warp(&mut self, place: &S::Affine) {
        let Some(waiting) = &mut self.waiting else { return };
        let seen = self.seen;
        let explains = |(by, _): &mut (S::Affine, u8)| {
            dwarfs(place.separation(&seen), place.separation(&(*by * seen)))
        };
        if let Some((by, _)) = waiting.possible_warp.take_if(explains) {
            self.carry(&by);
        }
    }

    pub(super) fn waiting(&mut self) -> &mut Waiting<S> {
        self.waiting.get_or_insert_default()
    }
}
