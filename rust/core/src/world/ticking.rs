//! A tick: its start, at which nodes sit on their targets, and its end, at which they are sampled.
//!
//! Whatever moves between a tick's start and its end is blended. Whatever moves between ticks is
//! told apart by a look at the start.

use super::entry::{Role, Source};
use super::table::Id;
use super::time::Phase;
use super::{Key, Scene, Tick, World};
use crate::history::{Arrival, Cut, Mode, Moment, Reading, Report};
use crate::{Affine, Matrix, Space, Vector, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Call it before anything moves in a tick, and then make the writes.
    pub fn begin_tick(&mut self) {
        self.relink();
        if self.time.phase == Phase::Frame {
            self.look_at_all();
            self.finish_frame();
            self.starts.clear();
        }
        self.time.phase = Phase::Tick;
        self.enqueue_seats(true);
    }

    /// Takes in the moves that were made between ticks.
    pub(super) fn look_at_all(&mut self) {
        for index in 0..self.table.extent() {
            self.prefetch_sources(index);
            let Some(id) = self.table.id_at(index) else { continue };
            let entry = &self.table[id];
            if !entry.is_sampled || !(entry.shows_moves || entry.history.is_waiting()) {
                continue;
            }
            let is_unmoved = self.read(&entry.source).as_ref() == Some(entry.history.seen());
            if !is_unmoved || entry.history.is_waiting() {
                self.look(id);
                let entry = &mut self.table[id];
                if entry.follower.is_some() || self.time.frame.engine_interpolates {
                    self.wake(id);
                } else if !entry.is_awake {
                    entry.blend = *entry.history.seen();
                }
            }
        }
        self.relink();
    }

    /// Looks at an entry's target between ticks, and returns it if it is usable.
    #[inline]
    pub(super) fn look(&mut self, id: Id) -> Option<S::Affine> {
        let live = self.read_live(id)?;
        let entry = &self.table[id];
        if entry.is_manual() && !entry.history.is_fresh() {
            return Some(live);
        }
        if live != *entry.history.seen() && self.has_changed_space(id) {
            self.stale.push_back(self.table.key(id));
            return None;
        }
        let entry = &mut self.table[id];
        let made = entry.history.look(&live, entry.shows_moves);
        self.after_cut(id, made);
        Some(live)
    }

    /// The engine gives no notice of a change of `top_level`.
    #[inline]
    pub(super) fn has_changed_space(&self, id: Id) -> bool {
        let entry = &self.table[id];
        matches!(&entry.source, Source::Local(node) if self.scene.is_top_level(node) != entry.is_top_level)
    }

    /// Call it after the tick's last move.
    pub fn end_tick(&mut self, tick: Tick) {
        self.forget_absent();
        self.set_engine_interpolates(tick.engine_interpolates);
        self.keep_ancestors();
        self.time.end_tick(tick);
        let (mut behind, mut limited) = (Vec::new(), Vec::new());
        for index in 0..self.table.extent() {
            self.prefetch_sources(index);
            let Some(id) = self.table.id_at(index) else { continue };
            let entry = &self.table[id];
            if !entry.is_sampled {
                continue;
            }
            let transform = self.read(&entry.source);
            let is_unmoved = transform.as_ref() == Some(entry.history.seen());
            // A part is not told when it is shown or resumed.
            let is_polled = entry.is_awake
                || (entry.role != Role::Follower && (entry.is_hidden || entry.history.is_paused()));
            if is_unmoved && entry.history.is_idle() && !is_polled {
                continue;
            }
            if !is_unmoved && self.has_changed_space(id) {
                self.table[id].is_behind = true;
                self.stale.push_back(self.table.key(id));
                behind.push(id);
            } else {
                self.sample(id, transform, &mut limited);
            }
        }
        self.relink();
        for id in behind {
            if self.table.get(id).is_some() {
                self.table[id].is_behind = false;
                self.sample(id, self.read(&self.table[id].source), &mut limited);
            }
        }
        self.make_starts();
        self.starts.clear();
        self.cut_long_steps(limited);
        self.send_to_sleep();
    }

    /// Adds the entry to `limited` if its step has to be held against a teleport distance.
    #[inline]
    fn sample(&mut self, id: Id, transform: Option<S::Affine>, limited: &mut Vec<Id>) {
        let entry = &self.table[id];
        let has_moved = transform.as_ref() != Some(entry.history.seen());
        let Some(transform) = transform.filter(is_usable) else { return self.lose(id) };
        if entry.follower.is_none() {
            self.poll_part(id, has_moved);
        }
        if (self.time.is_paused
            || self.table[id].history.is_paused()
            || self.table[id].history.is_fresh())
            && self.holds(id, &transform)
        {
            return;
        }
        let entry = &self.table[id];
        if has_moved || !entry.history.is_idle() {
            let reading = self.reading(id, transform);
            let settings = self.owner_settings(entry);
            let (mode, limit) = (settings.mode, settings.teleport_distance);
            if limit > 0.0 && reading.arrival != Arrival::Late {
                // If a warp has left the target far from where it should be, the limit deals with it.
                self.table[id].history.trust_warps();
            }
            self.sample_history(id, &reading, mode);
            let entry = &self.table[id];
            if limit > 0.0 && entry.history.moves() {
                limited.push(id);
            }
        }
        let entry = &self.table[id];
        if entry.stages.is_some()
            || entry.follower.as_ref().is_some_and(|it| it.reference.is_some())
        {
            self.table[id].stages();
            self.sample_stages(id);
        }
    }

    #[inline]
    fn sample_history(&mut self, id: Id, reading: &Reading<S>, mode: Mode) {
        let entry = &mut self.table[id];
        let (was_fresh, was_moving) = (entry.history.is_fresh(), !entry.history.is_on_target());
        if entry.history.is_lost() {
            entry.stages.iter_mut().for_each(|stages| stages.glides = true);
        }
        let made = entry.history.sample(reading, mode);
        if (entry.is_blended || entry.follower.is_some()) && (was_moving || entry.history.moves()) {
            self.wake(id);
        }
        if was_fresh {
            self.cut_fresh(id, made);
            self.table[id].stages.iter_mut().for_each(|stages| stages.forget_reference());
        } else if made.is_some() {
            self.after_cut(id, made);
        }
        let entry = &mut self.table[id];
        if let Some(stages) = &mut entry.stages {
            stages.glides &= entry.history.is_waiting();
        }
    }

    fn lose(&mut self, id: Id) {
        if !self.table[id].history.is_lost() && !self.table[id].history.is_fresh() {
            let blend = self.last_blend(id);
            self.table[id].history.lose(&blend);
            self.wake(id);
        }
    }

    /// A part is told nothing by the engine, so what can change is asked of one that moves.
    fn poll_part(&mut self, id: Id, has_moved: bool) {
        let entry = &self.table[id];
        if !(has_moved || entry.is_hidden || entry.is_awake) {
            return;
        }
        let Some(node) = &entry.node else { return };
        let is_hidden = !self.scene.is_visible(node);
        if std::mem::replace(&mut self.table[id].is_hidden, is_hidden) && !is_hidden && has_moved {
            let history = &mut self.table[id].history;
            history.cut(Cut::Likely(1), &{ *history.seen() }, Moment::InTick);
        }
        if has_moved {
            self.check_blending(id);
        }
    }

    /// Deals with pauses. Returns whether the picture is held, or kept on its target, in this tick.
    fn holds(&mut self, id: Id, transform: &S::Affine) -> bool {
        let entry = &self.table[id];
        let is_paused = match &entry.follower {
            Some(follower) => follower.is_paused,
            None => self.time.is_paused && (entry.history.is_paused() || self.pauses_with_game(id)),
        };
        if entry.history.is_fresh() {
            return is_paused && entry.follower.is_some();
        }
        if is_paused != entry.history.is_paused() {
            self.pause(id, is_paused);
        }
        let entry = &mut self.table[id];
        if !entry.history.is_paused() {
            return false;
        }
        if entry.is_hidden && !entry.history.is_on_target() {
            // Nobody sees it held, and on its target it can sleep.
            entry.history.cut_last_step(Report::None);
            self.wake(id);
        }
        let (made, has_moved) = self.table[id].history.sample_paused(transform);
        self.after_cut(id, made);
        // What is disabled but carried about, like an item in a hand, has to come along.
        let comes_along = has_moved && !(self.time.is_paused && self.table[id].follower.is_some());
        if comes_along {
            self.table[id].history.resume(self.time.moment());
        }
        !comes_along
    }

    /// Whether a part is on its way, and stops with the game.
    pub(super) fn pauses_with_game(&self, id: Id) -> bool {
        let history = &self.table[id].history;
        let was_drawn_moving = history.moves() && self.table[id].is_blended;
        was_drawn_moving && !self.time.was_paused && !self.scene.can_process(self.table.key(id))
    }

    fn sample_stages(&mut self, id: Id) {
        let entry = &self.table[id];
        let key = entry.follower.as_ref().and_then(|follower| follower.reference);
        let (mode, length) = (self.owner_settings(entry).mode, self.time.tick_lengths[0] as f32);
        let frame = key.and_then(|key| {
            let transform = self.simulated(key).filter(is_usable)?;
            let momentum = self.scene.momentum(&self.scene.node(key)?, length);
            let is_waiting = entry.stages.as_ref()?.reference_waits();
            let mut reading = Reading { momentum, ..Reading::new(transform) };
            if is_waiting {
                reading.arrival = self.scene.arrival(self.body_of(key));
            }
            Some((key, reading))
        });
        self.find_reference_entry(id);
        let entry = &mut self.table[id];
        if let Some(stages) = &mut entry.stages {
            stages.sample(&mut entry.history, frame, mode);
        }
        if key.is_some() {
            self.wake(id);
        }
    }

    /// Finds the entry whose blend a rider's frame of reference is drawn at.
    pub(super) fn find_reference_entry(&mut self, id: Id) {
        let Some(follower) = &self.table[id].follower else { return };
        let found = follower.reference.and_then(|frame| {
            let draws_it = |other: &Id| {
                let candidate = self.table[*other].follower();
                *other != id
                    && candidate.target == Some(frame)
                    && (candidate.follows_parent || candidate.drawn_target.is_some())
                    && candidate.settings.enabled
                    && candidate.settings.manual == follower.settings.manual
            };
            let own = self.drawn_in_place.get(&frame).copied().filter(draws_it);
            let child = || self.followers_of(frame).find(draws_it);
            let part = || self.table.find(frame).filter(|it| !self.table[*it].is_ancestor());
            own.or_else(child).or_else(part)
        });
        self.table[id].follower_mut().reference_entry = found;
    }

    /// Makes a cut of each step that is longer than its teleport distance.
    fn cut_long_steps(&mut self, limited: Vec<Id>) {
        for id in limited {
            let Some(entry) = self.table.get(id) else { continue };
            let in_reference =
                entry.stages.as_ref().and_then(|it| it.step_in_reference(&entry.history));
            let mut step = in_reference.unwrap_or(entry.history.span().step());
            if let Some(outer) = self.table.outer(id) {
                step = self.table[outer].picture.basis().apply(step);
            }
            let settings = self.owner_settings(entry);
            let is_smooth_already = !entry.is_blended && settings.enabled;
            if entry.history.moves()
                && !is_smooth_already
                && step.length() > settings.teleport_distance as f32
            {
                self.cut_sampled_jump(id);
            }
        }
    }

    /// A manual node's next state, which is usable. `reads_scene` has to be off on other threads.
    pub fn push_state(&mut self, key: Key, state: &S::Affine, reads_scene: bool) {
        let Some(id) = self.follower_id(key) else { return };
        if reads_scene {
            self.relink();
        }
        let is_linked = reads_scene && self.table[id].node.is_some();
        if is_linked {
            // Many manual nodes may share one parent that never moves. They are not one body.
            let target = self.read(&self.table[id].source).map(|target| target.origin());
            let is_at =
                |place: &S::Affine| target.is_some_and(|it| it.distance(place.origin()) < 1e-3);
            let is_adrift = !is_at(state) && !is_at(self.table[id].history.seen());
            self.table[id].follower_mut().is_adrift = is_adrift;
        }
        let settings = self.table[id].follower().settings;
        self.sample_history(id, &Reading::new(*state), settings.mode);
        self.wake(id);
        if is_linked {
            self.table[id].stages();
            self.sample_stages(id);
            if settings.teleport_distance > 0.0 {
                self.cut_long_steps(vec![id]);
            }
        }
    }
}
