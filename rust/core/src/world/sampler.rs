//! From readings to histories.
//!
//! Whatever moves between a tick's start and its end is blended. Whatever moves between ticks is
//! told apart by a look at the start.

use super::breaks::{after_cut, cut_fresh};
use super::finding::Suspects;
use super::jumps::{Jumps, mover_of};
use super::linking::Linked;
use super::lists::{KeyMap, trim_map};
use super::looks::{look, pause};
use super::probe::Likelihood;
use super::readings::{momentum, needs_momentum, reading};
use super::rows::Rows;
use super::scene::{Key, Scene};
use super::snapping::snaps_moves;
use super::table::Id;
use crate::history::{Arrival, Cut, Mode, Moment, Reading, Report};
use crate::{Affine, Space, Vector, is_usable};

#[derive(Default)]
pub struct Sampler<S: Space> {
    /// This tick's readings of frames of reference. Each is read once, however many ride on it.
    references: KeyMap<Reading<S>>,
    suspects: Suspects,
}

/// When the moves are taken in that were made between ticks.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Tick,
    /// A body that the physics server moves may have made its next step, and is left to the tick.
    TickAfterBodies,
    /// What is steady is about to be presented, and is looked at then.
    Presenting,
}

pub fn look_at_all<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>, occasion: Occasion) {
    let is_late = occasion == Occasion::TickAfterBodies;
    let Rows { scene, stills, schedule, .. } = &mut **rows;
    let (resting, still) = (schedule.changed_between_ticks(scene), stills.look(scene));
    activate_all(rows, resting, still);
    for index in 0..rows.schedule.active().len() {
        let id = rows.schedule.active()[index];
        let Some(row) = rows.graph.get(id).filter(|row| row.is_sampled) else { continue };
        if (!row.shows_moves || occasion == Occasion::Presenting) && rows.schedule.is_steady(id) {
            continue;
        }
        let history = &rows.schedule.motion(id).history;
        let has_moved = || row.read(&rows.scene).as_ref() != Some(history.seen());
        let is_stepped = || mover_of(rows, id).is_some_and(|it| rows.scene.is_stepped(it));
        let has_stepped = || is_late && (rows.scene.has_early_scripts() || is_stepped());
        if (history.is_waiting() || (row.shows_moves && has_moved())) && !has_stepped() {
            take_in_move(rows, id);
        }
    }
    rows.relink();
}

#[inline(never)]
fn take_in_move<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    look(rows, id);
    if is_drawn_unblended(rows, id) {
        rows.wake(id);
    } else if !rows.schedule.is_awake(id) {
        let motion = rows.activate(id);
        motion.blend = *motion.history.seen();
    }
}

/// Whether the engine would not show a move of the row's source as we want it by itself.
fn is_drawn_unblended<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    (rows.graph[id].is_follower() && !rows.only_rides(id))
        || rows.time.engine_interpolates()
        || snaps_moves(rows, id)
}

fn activate_all<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>, resting: Vec<Id>, still: Vec<Key>) {
    resting.into_iter().for_each(|id| _ = rows.activate(id));
    still.into_iter().for_each(|key| _ = rows.row_for(key).map(|id| _ = rows.activate(id)));
}

/// Call it before a tick, after [`look_at_all`].
pub fn start_newcomers<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>) {
    for key in rows.newcomers.take_drawn() {
        let Some(id) = rows.graph.find(key) else {
            rows.stills.start(key);
            continue;
        };
        let is_paused = rows.graph[id].follower.as_ref().is_some_and(|it| it.scope.is_paused);
        if rows.graph[id].is_sampled && rows.is_fresh(id) && !is_paused && look(rows, id).is_some()
        {
            let frame = rows.graph[id].reference();
            let frame = frame.and_then(|key| Some((key, rows.simulated(key).filter(is_usable)?)));
            let motion = rows.activate(id);
            frame.inspect(|(key, at)| motion.stages().start_in_reference(key.get(), at));
            motion.history.start();
            motion.blend = *motion.history.seen();
        }
    }
    rows.relink();
}

/// Activates all that has moved in this tick, although it was at rest.
pub fn probe<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>) {
    let Rows { scene, stills, schedule, .. } = &mut **rows;
    let (resting, still) = (schedule.changed_in_tick(scene), stills.sample(scene));
    activate_all(rows, resting, still);
}

impl<S: Space> Sampler<S> {
    /// Samples each active row.
    pub fn sample<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>) {
        self.references.clear();
        // These have moved to another space, and have to be linked first.
        let mut behind = Vec::new();
        for index in 0..rows.schedule.active().len() {
            let id = rows.schedule.active()[index];
            let Some(row) = rows.graph.get(id).filter(|row| row.is_sampled) else { continue };
            let transform = row.read(&rows.scene).filter(is_usable);
            if row.has_changed_space(&rows.scene) {
                rows.activate(id).is_behind = true;
                rows.mark_stale(id);
                behind.push(id);
            } else if !transform.as_ref().is_some_and(|it| self.sample_steady(rows, id, it)) {
                self.sample_one(rows, id, transform);
            }
        }
        rows.relink();
        for id in behind {
            if let Some(row) = rows.graph.get(id) {
                let transform = row.read(&rows.scene).filter(is_usable);
                rows.activate(id).is_behind = false;
                self.sample_one(rows, id, transform);
            }
        }
    }

    /// Samples a row that goes on moving as it did, and returns whether it was such a one.
    #[inline(always)]
    fn sample_steady<T: Scene<S>>(
        &mut self,
        rows: &mut Rows<S, T>,
        id: Id,
        at: &S::Affine,
    ) -> bool {
        let (row, history) = (&rows.graph[id], &rows.schedule.motion(id).history);
        let goes_on = (rows.schedule.is_steady(id) || rows.only_rides(id))
            && (history.is_running() && history.moves() && !rows.time.is_paused());
        let is_as_it_was =
            |part| rows.scene.is_visible(part) != row.is_hidden && !rows.scene.opts_out(part);
        if !goes_on || !(row.is_follower() || row.node.as_ref().is_some_and(is_as_it_was)) {
            return false;
        }
        let settings = rows.graph.scope(row).settings();
        let (mode, limit) = (settings.mode, settings.teleport_distance);
        let before = Suspects::before(settings, history, at);
        let momentum = if needs_momentum(rows, row, mode) { momentum(rows, id) } else { None };
        rows.schedule.motion_mut(id).history.advance(at, momentum.as_ref(), mode);
        rows.schedule.set_settled(id, false);
        self.suspects.note(id, limit, before);
        self.after_sample(rows, id);
        true
    }

    #[inline(never)]
    fn sample_one<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id, at: Option<S::Affine>) {
        let Some(transform) = at else { return lose(rows, id) };
        let has_moved = transform != rows.seen(id);
        rows.schedule.motion_mut(id).has_moved |= has_moved;
        if !rows.graph[id].is_follower() {
            poll_part(rows, id, has_moved);
        }
        let history = &rows.schedule.motion(id).history;
        let may_hold = rows.time.is_paused() || history.is_paused() || history.is_fresh();
        if may_hold && holds(rows, id, &transform) {
            if has_moved && rows.graph[id].is_follower() {
                // The engine would draw it where it has gone.
                rows.wake(id);
            }
            return;
        }
        let settings = rows.graph.settings(id);
        let (mode, limit) = (settings.mode, settings.teleport_distance);
        let before = Suspects::before(settings, &rows.schedule.motion(id).history, &transform);
        self.suspects.note(id, limit, before);
        if has_moved || !rows.schedule.motion(id).history.is_idle() {
            let reading = reading(rows, id, transform);
            if limit > 0.0 && reading.arrival != Arrival::Late {
                // If a warp has left the target far from where it should be, the limit sees to it.
                rows.activate(id).history.trust_warps();
            }
            sample_history(rows, id, &reading, mode);
        }
        self.after_sample(rows, id);
    }

    #[inline(always)]
    fn after_sample<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        if rows.schedule.motion(id).stages.is_some() || rows.graph[id].reference().is_some() {
            self.sample_stages(rows, id);
        }
    }

    #[inline(never)]
    fn sample_stages<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let reference_waits = rows.schedule.motion_mut(id).stages().reference_waits();
        let (key, mode) = (rows.graph[id].reference(), rows.graph.settings(id).mode);
        let frame = key.and_then(|key| {
            let mut reading = self.read_reference(rows, key)?;
            if reference_waits {
                reading.arrival = rows.scene.arrival(rows.graph.body_of(&rows.scene, key));
            }
            Some((key.get(), reading))
        });
        let (stages, history) = rows.schedule.motion_mut(id).stages_and_history();
        stages.sample(history, frame.as_ref().map(|(id, it)| (*id, it)), mode);
        if key.is_some() {
            rows.schedule.set_settled(id, false);
            if rows.graph.find_reference_row(id) || !rows.schedule.is_steady(id) {
                rows.wake(id);
            }
        }
    }

    fn read_reference<T: Scene<S>>(&mut self, rows: &Rows<S, T>, key: Key) -> Option<Reading<S>> {
        if let Some(known) = self.references.get(&key) {
            return Some(*known);
        }
        let transform = rows.simulated(key).filter(is_usable)?;
        let momentum = rows.scene.momentum(&rows.scene.node(key)?, rows.time.tick_length());
        Some(*self.references.entry(key).or_insert(Reading { momentum, ..Reading::new(transform) }))
    }

    /// Makes a cut of each step that is a jump, though nobody has said so.
    pub fn find_jumps<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, jumps: &mut Jumps) {
        self.suspects.cut(rows, jumps);
        trim_map(&mut self.references);
    }

    /// Like [`push_state`], for a node in the tree, with all that takes a reading.
    pub fn push_state<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, id: Id, state: &S::Affine) {
        // Many manual nodes may share one parent that never moves. They are not one body.
        let target = rows.graph[id].read(&rows.scene).map(|target| target.origin());
        let is_at = |place: &S::Affine| target.is_some_and(|it| it.distance(place.origin()) < 1e-3);
        rows.graph[id].follower_mut().is_adrift = !is_at(state) && !is_at(&rows.seen(id));
        push_state(rows, id, state);
        self.references.clear();
        self.sample_stages(rows, id);
        self.suspects.note(id, rows.graph.settings(id).teleport_distance, None);
    }
}

/// A manual node's next state, which is usable. Does not read the scene.
pub fn push_state<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, state: &S::Affine) {
    rows.wake(id);
    rows.activate(id).has_moved = true;
    sample_history(rows, id, &Reading::new(*state), rows.graph.settings(id).mode);
}

fn sample_history<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    reading: &Reading<S>,
    mode: Mode,
) {
    let is_drawn = rows.graph[id].is_blended || is_drawn_unblended(rows, id);
    let motion = rows.activate(id);
    let (was_fresh, was_moving) = (motion.history.is_fresh(), !motion.history.is_on_target());
    if motion.history.is_lost() {
        motion.stages.iter_mut().for_each(|stages| stages.glides = true);
    }
    let made = motion.history.sample(reading, mode);
    if is_drawn && (was_moving || motion.history.moves()) {
        rows.wake(id);
    }
    if was_fresh {
        cut_fresh(rows, id, made);
        let motion = rows.activate(id);
        motion.stages.iter_mut().for_each(|stages| stages.forget_reference());
        // A pause holds it at its last blend, and may come before any frame has drawn one.
        motion.blend = *motion.history.seen();
    } else {
        after_cut(rows, id, made);
    }
    let motion = rows.activate(id);
    if let Some(stages) = &mut motion.stages {
        stages.glides &= motion.history.is_waiting();
    }
}

#[cold]
fn lose<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let history = &rows.schedule.motion(id).history;
    if !history.is_lost() && !history.is_fresh() {
        let blend = rows.last_blend(id);
        rows.activate(id).history.lose(&blend);
        rows.wake(id);
    }
}

/// A part is told nothing by the engine, so what can change is asked of it.
fn poll_part<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, has_moved: bool) {
    let row = &mut rows.graph[id];
    let may_have_changed = has_moved || row.is_hidden || rows.schedule.is_awake(id);
    let Some(node) = row.node.as_ref().filter(|_| may_have_changed) else { return };
    let is_hidden = !rows.scene.is_visible(node);
    if std::mem::replace(&mut row.is_hidden, is_hidden) && !is_hidden && has_moved {
        let history = &mut rows.activate(id).history;
        history.cut(Cut::Likely(1), &{ *history.seen() }, Moment::InTick);
    }
    if has_moved {
        let is_blended = rows.graph.should_blend(&rows.scene, id, rows.time.engine_interpolates());
        (rows.graph[id].is_blended, rows.graph[id].likelihood) = (is_blended, Likelihood::High);
        if !rows.schedule.motion(id).history.moves() {
            rows.events.movers.push(rows.graph.key(id));
        }
    }
}

/// Deals with pauses. Returns whether the picture is held, or kept on its target, in this tick.
#[cold]
fn holds<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, transform: &S::Affine) -> bool {
    let (row, history) = (&rows.graph[id], &rows.schedule.motion(id).history);
    let (is_follower, is_hidden) = (row.is_follower(), row.is_hidden);
    let is_paused = match &row.follower {
        Some(follower) => follower.scope.is_paused,
        None => rows.time.is_paused() && history.is_paused(),
    };
    if history.is_fresh() {
        return is_paused && is_follower;
    }
    if is_paused != history.is_paused() {
        pause(rows, id, is_paused);
    }
    let history = &mut rows.activate(id).history;
    if !history.is_paused() {
        return false;
    }
    if is_hidden && !history.is_on_target() {
        // Nobody sees it held, and on its target it can sleep.
        history.cut_last_step(Report::None);
        rows.wake(id);
    }
    let (made, has_moved) = rows.activate(id).history.sample_paused(transform);
    after_cut(rows, id, made);
    // What is disabled but carried about, like an item in a hand, has to come along.
    let comes_along = has_moved && !(rows.time.is_paused() && is_follower);
    if comes_along {
        let moment = rows.time.moment();
        rows.activate(id).history.resume(moment);
    }
    !comes_along
}
