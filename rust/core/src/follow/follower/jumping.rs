//! Cuts, warps and portals.

use super::{Carry, Event, Follower, Jump, Phase, Report};
use crate::follow::damper::Damper;
use crate::follow::track::Track;
use crate::follow::{Cut, Gate, Reading, Sample};
use crate::is_usable;
use crate::{Affine, Space, Vector};

impl<S: Space> Follower<S> {
    /// Announces a cut of the target. Both arguments are in the space of its samples.
    pub fn cut(&mut self, cut: Cut<S>, live: Option<S::Affine>) {
        let live = live.filter(is_usable);
        let certain = matches!(cut, Cut::Snap | Cut::To(_));
        if matches!(cut, Cut::To(destination) if !is_usable(&destination)) {
            return;
        }
        if cut == Cut::Doubt && matches!(self.phase, Phase::Paused { .. } | Phase::Resuming { .. })
        {
            return self.track.doubt_stale_step();
        }
        if matches!(self.phase, Phase::Fresh | Phase::Lost) {
            let start =
                if let Cut::To(destination) = cut { live.or(Some(destination)) } else { live };
            let Some(start) = start.filter(|_| certain) else { return };
            // A pending cut needs a history, however short.
            let frozen = std::mem::take(&mut self.frozen);
            let target = Some(Reading::new(start));
            self.sample(&Sample { target, reference: None, game_paused: false });
            self.set_paused(frozen);
        }
        if certain {
            self.clear_damping();
        }
        let event = self.track.cut(cut, live.as_ref());
        self.after_cut(event);
    }

    /// The target has been replaced by another in the same space, which may or may not be nearby.
    pub fn doubt_new_target(&mut self) {
        self.gliding = self.phase != Phase::Fresh;
        self.track.doubt_next();
    }

    /// A follower of the same body found that the tick just sampled was a jump.
    pub fn cut_last_step(&mut self) {
        if self.phase == Phase::Running && !self.track.is_cut() {
            let event = self.track.collapse(Report::New);
            self.after_cut(Some(event));
        }
    }

    /// Brings everything but the track in line with a cut that the track made.
    pub(super) fn after_cut(&mut self, event: Option<Event<S>>) {
        let Some(mut event) = event else { return };
        if !matches!(event.jump, Jump::Cut(_)) {
            return self.events.push(event);
        }
        let place = self.to_global(&self.track.span.to);
        if let Some(outer) = self.outer
            && let Some(inverse) = outer.try_inverse()
        {
            event.jump = Jump::Cut(outer * event.jump.by() * inverse);
        }
        (self.blended, self.settled) = (place, false);
        if self.glides_over(&event) {
            return;
        }
        (self.pose, self.has_pose) = (place, true);
        self.forget_motion();
        if self.phase != Phase::Fresh {
            self.events.push(event);
        }
    }

    /// Whether the damper should go on as if there had been no cut. A cut that nobody asked for is
    /// a guess, and must not snap a camera that was trailing by more than the cut itself.
    fn glides_over(&self, event: &Event<S>) -> bool {
        self.carry[1].damper.is_some_and(|damper| {
            let moved = event.jump.by().apply(damper.target()).distance(damper.target());
            self.gliding
                || (event.report == Report::None
                    && moved < damper.position().distance(damper.target()))
        })
    }

    /// Makes sure that the next cut, however short, puts a damped picture on its target.
    pub fn clear_damping(&mut self) {
        self.gliding = false;
        self.carry.iter_mut().for_each(|carry| carry.damper = None);
    }

    fn forget_motion(&mut self) {
        let passed = self
            .crossings
            .drain()
            .map(|gate| Event { jump: Jump::Portal(gate), report: Report::New });
        self.events.extend(passed);
        self.carry = [Carry { damper: None, position: None }; 2];
    }

    /// The target is moved by `by`, in global space. `live` is in the space of its samples.
    pub fn warp(&mut self, by: &S::Affine, live: Option<S::Affine>) {
        self.carry_track(by, live.as_ref());
        self.warp_picture(by);
    }

    /// Every move that was announced by a warp or a portal is known to have been made.
    pub fn note_warps_landed(&mut self) {
        self.track.note_warps_landed();
    }

    fn warp_picture(&mut self, by: &S::Affine) {
        self.carry_picture(by);
        self.crossings.warp(by);
        self.is_warped = true;
        self.events.push(Event { jump: Jump::Warp(*by), report: Report::New });
    }

    /// The target goes through a portal. `live` is its global position just before.
    pub fn pass_through(&mut self, gate: Gate<S>, live: S::Vector) {
        if self.phase != Phase::Running || !self.settings.enabled {
            return self.warp(&gate.by, None);
        }
        let (from, to) =
            (self.to_global(&self.track.span.from), self.to_global(&self.track.span.to));
        let has_left = live == to.position;
        let start = if has_left { from.position } else { to.position };
        self.carry_track(&gate.by, None);
        self.cross(gate, gate.by.apply(start), gate.by.apply(live), has_left);
    }

    fn cross(&mut self, gate: Gate<S>, start: S::Vector, goal: S::Vector, has_left: bool) {
        self.carry_picture(&gate.by);
        let damped = self.carry[1].damper.as_ref().map(Damper::position);
        self.crossings.push(gate, damped.unwrap_or(start), goal, has_left, damped.is_some());
    }

    /// The outer node's picture has jumped to `outer`, and has taken the target along.
    pub fn inherit(&mut self, event: &Event<S>, outer: Option<S::Affine>) {
        match event.jump {
            Jump::Cut(_) if self.glides_over(event) => {}
            Jump::Cut(_) => {
                self.forget_motion();
                self.events.push(*event);
                self.outer = outer.filter(is_usable).or(self.outer);
                self.pose = self.to_global(&self.track.span.to);
            }
            Jump::Portal(gate) if self.carry[1].damper.is_some() => {
                let goal = gate.by.apply(self.blended.position);
                self.cross(gate, goal, goal, false);
            }
            jump => self.warp_picture(&jump.by()),
        }
        self.settled = false;
    }

    /// The reference frame makes a cut. `live` is its global transform.
    pub fn cut_reference(&mut self, cut: Cut<S>, live: &S::Affine) {
        if is_usable(live) && !matches!(cut, Cut::To(destination) if !is_usable(&destination)) {
            self.change_reference(|track| track.cut(cut, Some(live)).is_some());
        }
    }

    /// The tick just sampled was a jump of the reference frame.
    pub fn cut_reference_step(&mut self) {
        self.change_reference(|track| {
            track.collapse(Report::None);
            true
        });
        if let Some(by) = self.reference.as_ref().and_then(|frame| frame.reseat(&mut self.track)) {
            self.carry_picture(&by);
        }
    }

    pub fn warp_reference(&mut self, by: &S::Affine) {
        for reference in [&mut self.reference, &mut self.next_reference].into_iter().flatten() {
            reference.track.warp(by, None);
            reference.drawn = reference.drawn.map(|drawn| drawn.carried(by));
        }
        self.settled = false;
    }

    /// `change` returns whether it made a cut.
    fn change_reference(&mut self, change: impl Fn(&mut Track<S>) -> bool) {
        for reference in [&mut self.reference, &mut self.next_reference].into_iter().flatten() {
            if change(&mut reference.track) {
                reference.drawn = None;
            }
        }
        self.settled = false;
    }

    fn carry_track(&mut self, by: &S::Affine, live: Option<&S::Affine>) {
        let local = self.outer.and_then(|outer| (*by * outer).relative_to(&outer));
        self.track.warp(&local.unwrap_or(*by), live);
    }

    pub(super) fn carry_picture(&mut self, by: &S::Affine) {
        if !is_usable(&(*by * self.pose.affine())) || !is_usable(&(*by * self.blended.affine())) {
            return;
        }
        (self.pose, self.blended) = (self.pose.carried(by), self.blended.carried(by));
        for carry in &mut self.carry {
            carry.position = carry.position.map(|position| by.apply(position));
            carry.damper.iter_mut().for_each(|damper| damper.carry(by));
        }
        self.settled = false;
    }
}
