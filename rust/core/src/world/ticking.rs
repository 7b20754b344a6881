//! A tick: its start, at which nodes sit on their targets, and its end, at which they are sampled.
//!
//! Whatever moves between a tick's start and its end is blended. Whatever moves between ticks is
//! told apart by a look at the start.

use super::entry::{Role, Source};
use super::table::Id;
use super::time::Phase;
use super::{Key, Scene, Tick, World};
use crate::history::{Arrival, Cut, Mode, Moment, Reading, Report};
use crate::{Affine, Space, Vector, is_usable};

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
        self.probe_between_ticks();
        for index in 0..self.active.len() {
            let id = self.active[index];
            let Some(entry) = self.table.get(id).filter(|entry| entry.is_sampled) else { continue };
            if entry.is_steady && !entry.shows_moves {
                continue;
            }
            let history = &entry.motion().history;
            if history.is_waiting()
                || (entry.shows_moves && self.read(entry).as_ref() != Some(history.seen()))
            {
                self.look(id);
                let entry = &mut self.table[id];
                if entry.follower.is_some() || self.time.frame.engine_interpolates {
                    self.wake(id);
                } else if !entry.is_awake {
                    let motion = entry.motion_mut();
                    motion.set_blend(*motion.history.seen());
                }
            }
        }
        self.relink();
    }

    /// Looks at an entry's target between ticks, and returns it if it is usable.
    #[inline(never)]
    pub(super) fn look(&mut self, id: Id) -> Option<S::Affine> {
        let live = self.read_live(id)?;
        if self.table[id].is_manual() && !self.table[id].is_fresh() {
            return Some(live);
        }
        if live != *self.activate(id).history.seen() && self.has_changed_space(id) {
            self.stale.push_back(self.table.key(id));
            return None;
        }
        self.look_at(id, &live);
        Some(live)
    }

    #[inline]
    pub(super) fn look_at(&mut self, id: Id, live: &S::Affine) {
        let shows_moves = self.table[id].shows_moves;
        let made = self.activate(id).history.look(live, shows_moves);
        self.after_cut(id, made);
    }

    #[inline]
    pub(super) fn has_changed_space(&self, id: Id) -> bool {
        self.table[id].has_changed_space(&self.scene)
    }

    /// Call it after the tick's last move.
    pub fn end_tick(&mut self, tick: Tick) {
        self.forget_absent();
        self.set_engine_interpolates(tick.engine_interpolates);
        self.keep_ancestors();
        self.time.end_tick(tick);
        self.probe_after_tick();
        self.reference_readings.clear();
        let mut behind = Vec::new();
        for index in 0..self.active.len() {
            self.prefetch_samples(index);
            let id = self.active[index];
            let Some(entry) = self.table.get(id).filter(|entry| entry.is_sampled) else { continue };
            if !(entry.is_steady && self.sample_steady(id)) {
                self.sample_unless_behind(id, &mut behind);
            }
        }
        self.relink();
        for id in behind {
            if self.table.get(id).is_some() {
                self.activate(id).is_behind = false;
                self.sample(id, self.read(&self.table[id]));
            }
        }
        self.make_starts();
        self.starts.clear();
        self.cut_long_steps();
        self.send_to_sleep();
        self.send_to_rest();
        self.trim();
    }

    /// Samples an entry that goes on moving as it did, and returns whether it was such a one.
    #[inline(always)]
    fn sample_steady(&mut self, id: Id) -> bool {
        let (entry, history) = (&self.table[id], &self.table[id].motion().history);
        let goes_on = entry.source == Source::Global && history.is_running() && history.moves();
        if !goes_on || self.time.is_paused {
            return false;
        }
        let momentum =
            if entry.spins && self.needs_momentum(entry) { self.momentum(id) } else { None };
        let Some(target) = &entry.follower().target_node else { return false };
        let Some(transform) = self.scene.global(target).filter(is_usable) else { return false };
        let mode = entry.mode;
        self.table[id].motion_mut().history.advance(&transform, momentum.as_ref(), mode);
        self.table[id].is_settled = false;
        self.after_sample(id);
        true
    }

    /// An entry that has moved to another space is added to `behind`, to be linked first.
    #[inline(never)]
    fn sample_unless_behind(&mut self, id: Id, behind: &mut Vec<Id>) {
        let transform = self.read(&self.table[id]);
        if transform != Some(self.seen(id)) && self.has_changed_space(id) {
            self.activate(id).is_behind = true;
            self.stale.push_back(self.table.key(id));
            behind.push(id);
        } else {
            self.sample(id, transform);
        }
    }

    #[inline(always)]
    fn after_sample(&mut self, id: Id) {
        let entry = &self.table[id];
        if self.owner_settings(entry).teleport_distance > 0.0 {
            self.limited.push(id);
        }
        if entry.motion().stages.is_some()
            || entry.follower.as_ref().is_some_and(|it| it.reference.is_some())
        {
            self.sample_stages(id);
        }
    }

    /// The entry is active.
    #[inline(never)]
    fn sample(&mut self, id: Id, transform: Option<S::Affine>) {
        let Some(transform) = transform.filter(is_usable) else { return self.lose(id) };
        let entry = &self.table[id];
        let has_moved = transform != *entry.motion().history.seen();
        if entry.role != Role::Follower {
            self.poll_part(id, has_moved);
        }
        let history = &self.table[id].motion().history;
        if (self.time.is_paused || history.is_paused() || history.is_fresh())
            && self.holds(id, &transform)
        {
            return;
        }
        let entry = &self.table[id];
        if has_moved || !entry.motion().history.is_idle() {
            let reading = self.reading(id, transform);
            let settings = self.owner_settings(entry);
            let (mode, limit) = (settings.mode, settings.teleport_distance);
            if limit > 0.0 && reading.arrival != Arrival::Late {
                // If a warp has left the target far from where it should be, the limit deals with
                // it.
                self.activate(id).history.trust_warps();
            }
            self.sample_history(id, &reading, mode);
        }
        self.after_sample(id);
    }

    #[inline]
    fn sample_history(&mut self, id: Id, reading: &Reading<S>, mode: Mode) {
        let entry = &mut self.table[id];
        let is_drawn = entry.is_blended || entry.role == Role::Follower;
        let motion = entry.motion_mut();
        let (was_fresh, was_moving) = (motion.history.is_fresh(), !motion.history.is_on_target());
        if motion.history.is_lost() {
            motion.stages.iter_mut().for_each(|stages| stages.glides = true);
        }
        let made = motion.history.sample(reading, mode);
        if is_drawn && (was_moving || motion.history.moves()) {
            self.wake(id);
        }
        if was_fresh {
            self.cut_fresh(id, made);
            self.activate(id).stages.iter_mut().for_each(|stages| stages.forget_reference());
        } else {
            self.after_cut(id, made);
        }
        let motion = self.table[id].motion_mut();
        if let Some(stages) = &mut motion.stages {
            stages.glides &= motion.history.is_waiting();
        }
    }

    #[cold]
    fn lose(&mut self, id: Id) {
        let history = &self.table[id].motion().history;
        if !history.is_lost() && !history.is_fresh() {
            let blend = self.last_blend(id);
            self.activate(id).history.lose(&blend);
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
            let history = &mut self.activate(id).history;
            history.cut(Cut::Likely(1), &{ *history.seen() }, Moment::InTick);
        }
        if has_moved {
            self.check_blending(id);
        }
    }

    /// Deals with pauses. Returns whether the picture is held, or kept on its target, in this tick.
    #[cold]
    fn holds(&mut self, id: Id, transform: &S::Affine) -> bool {
        let (entry, history) = (&self.table[id], &self.table[id].motion().history);
        let is_paused = match &entry.follower {
            Some(follower) => follower.is_paused,
            None => self.time.is_paused && (history.is_paused() || self.pauses_with_game(id)),
        };
        if history.is_fresh() {
            return is_paused && entry.follower.is_some();
        }
        if is_paused != history.is_paused() {
            self.pause(id, is_paused);
        }
        let (is_hidden, history) = (self.table[id].is_hidden, &mut self.activate(id).history);
        if !history.is_paused() {
            return false;
        }
        if is_hidden && !history.is_on_target() {
            // Nobody sees it held, and on its target it can sleep.
            history.cut_last_step(Report::None);
            self.wake(id);
        }
        let (made, has_moved) = self.activate(id).history.sample_paused(transform);
        self.after_cut(id, made);
        // What is disabled but carried about, like an item in a hand, has to come along.
        let comes_along = has_moved && !(self.time.is_paused && self.table[id].follower.is_some());
        if comes_along {
            let moment = self.time.moment();
            self.activate(id).history.resume(moment);
        }
        !comes_along
    }

    /// Whether an active part is on its way, and stops with the game.
    pub(super) fn pauses_with_game(&self, id: Id) -> bool {
        let was_drawn_moving = self.table[id].motion().history.moves() && self.table[id].is_blended;
        was_drawn_moving && !self.time.was_paused && !self.scene.can_process(self.table.key(id))
    }

    /// Makes a cut of each step that is longer than its teleport distance.
    fn cut_long_steps(&mut self) {
        let mut limited = std::mem::take(&mut self.limited);
        for id in limited.drain(..) {
            let Some(entry) = self.table.get(id) else { continue };
            let settings = self.owner_settings(entry);
            let is_smooth_already = !entry.is_blended && settings.enabled;
            if entry.motion().history.moves()
                && !is_smooth_already
                && self.step_length(id) > settings.teleport_distance as f32
            {
                self.cut_sampled_jump(id);
            }
        }
        self.limited = limited;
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
            let target = self.read(&self.table[id]).map(|target| target.origin());
            let is_at =
                |place: &S::Affine| target.is_some_and(|it| it.distance(place.origin()) < 1e-3);
            let is_adrift = !is_at(state) && !is_at(&self.seen(id));
            self.table[id].follower_mut().is_adrift = is_adrift;
        }
        let settings = *self.table[id].follower().settings;
        self.wake(id);
        self.sample_history(id, &Reading::new(*state), settings.mode);
        if is_linked {
            self.reference_readings.clear();
            self.sample_stages(id);
            if settings.teleport_distance > 0.0 {
                self.limited.push(id);
                self.cut_long_steps();
            }
        }
    }
}
