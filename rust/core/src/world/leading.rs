//! `newest_step`: drawing rigid bodies, and all that moves with them, a step ahead of their nodes.
//!
//! The physics server makes its step after a tick has ended, and a node hears of it only in the next.
//! So a tick's end notes who leads, and the next moment after that reads how far.
//!
//! To lead belongs to the body. Whatever follows it or stands on it leads too, with any settings.

use super::events::Problem;
use super::linking::Linked;
use super::lists::{KeyList, KeyMap, KeySet};
use super::readings::{momentum, needs_momentum};
use super::row::Source;
use super::rows::Rows;
use super::scene::{Key, Kind, Scene};
use super::table::Id;
use crate::history::eye::{self, Steps};
use crate::math::pose::orthonormalized;
use crate::{Affine, Space, Vector, is_same, is_usable};

/// A picture gains or loses its lead over this many ticks.
const EASING: f32 = 12.0;

pub struct Leading<S: Space, T: Scene<S>> {
    /// In the order in which the nodes were made, which is close to that of their memory.
    leaders: KeyList<Leader<S, T>>,
    /// The leader that each character stands on.
    floors: KeyMap<Key>,
    /// By the key of its row, all that moves with a leader.
    riders: KeyList<Rider<S>>,
    /// The rows that were given a lead after the last step.
    ahead: KeySet,
    /// Whether the step after the last tick has yet to be read.
    is_due: bool,
}

struct Leader<S: Space, T: Scene<S>> {
    node: T::Node,
    body: u64,
    /// Whether a setting has asked for it in this tick.
    is_wanted: bool,
    /// Whether the step before the last had a move.
    has_moved: bool,
    /// The node's global transform at the tick's end.
    before: S::Affine,
    /// The global move of the step, unless there is none.
    by: Option<S::Affine>,
}

struct Rider<S: Space> {
    leader: Key,
    /// Whether it has stepped onto the leader in this tick.
    boards: bool,
    /// Its source at the tick's end, if a jump waits and so its history may have it elsewhere.
    live: Option<Box<S::Affine>>,
}

impl<S: Space, T: Scene<S>> Default for Leading<S, T> {
    fn default() -> Self {
        let (leaders, floors, riders, ahead, is_due) = Default::default();
        Self { leaders, floors, riders, ahead, is_due }
    }
}

impl<S: Space, T: Scene<S>> Leading<S, T> {
    /// The move that a body's node has yet to make, if the body leads.
    pub fn next_move(&self, body: Key) -> Option<S::Affine> {
        self.leaders.get(&body).map(|leader| leader.by.unwrap_or(S::Affine::IDENTITY))
    }

    /// A node is leaving the tree.
    #[inline]
    pub fn forget(&mut self, key: Key) {
        self.leaders.swap_remove(&key);
        self.floors.remove(&key);
    }

    /// Call it when a tick's samples have been taken, and its jumps found.
    pub fn end_tick(&mut self, rows: &mut Linked<S, T>) {
        self.is_due = rows.graph.wants_newest_step() || !self.ahead.is_empty();
        self.riders.clear();
        if !rows.graph.wants_newest_step() {
            return (self.leaders, self.floors, self.riders) = Default::default();
        }
        let followers: Vec<_> = rows.graph.followers_with_bodies().collect();
        if !rows.scene.can_read_newest_step() {
            let asks = |(id, _): &&(Id, Key)| rows.graph.settings(*id).newest_step;
            let first = followers.iter().find(asks).map(|(id, _)| rows.graph.key(*id));
            return rows.events.problems.extend(first.map(|key| (key, Problem::ThreadedPhysics)));
        }
        self.find_leaders(rows, &followers);
        let boarded = self.find_floors(rows, &followers);
        let rider = |key: Key, body: Key| {
            let own = self.leaders.contains_key(&body).then_some(body);
            let leader = own.or_else(|| self.floors.get(&body).copied())?;
            let is_waiting =
                |id: &Id| rows.schedule.try_motion(*id).is_some_and(|it| it.history.is_waiting());
            let live = rows.graph.find(key).filter(is_waiting).and_then(|id| rows.read_live(id));
            Some((key, Rider { leader, boards: boarded.contains(&body), live: live.map(Box::new) }))
        };
        let parts = self.leaders.keys().chain(self.floors.keys()).map(|&body| (body, body));
        let all = followers.iter().map(|(id, body)| (rows.graph.key(*id), *body)).chain(parts);
        self.riders.extend(all.filter_map(|(key, body)| rider(key, body)));
    }

    /// Call it as the next tick or frame begins.
    pub fn follow_step(&mut self, rows: &mut Linked<S, T>) {
        if !std::mem::take(&mut self.is_due) {
            return;
        }
        self.leaders.values_mut().for_each(|leader| leader.read(&rows.scene));
        let seconds = EASING * rows.time.tick_length();
        let (mut behind, mut space) = (std::mem::take(&mut self.ahead), None);
        self.ahead.reserve(behind.len());
        for (&key, rider) in &self.riders {
            let Some(&Leader { by, has_moved, .. }) = self.leaders.get(&rider.leader) else {
                continue;
            };
            // A part that has been still may have no row.
            let id =
                if by.is_some() && !has_moved { rows.row_for(key) } else { rows.graph.find(key) };
            let Some(id) = id.filter(|id| can_lead(rows, *id)) else { continue };
            let outer = rows.graph.outer(id);
            let carrier =
                rows.graph.outward(id).skip(1).find_map(|it| self.riders.get(&rows.graph.key(it)));
            if carrier.is_some_and(|carrier| carrier.leader == rider.leader) {
                continue;
            }
            // Most bodies lie in the same row as the last.
            space.take_if(|(last, _)| *last != outer);
            let (_, space) = space.get_or_insert_with(|| (outer, rows.past(outer)[1]));
            let by =
                within::<S>(space, by, carrier.and_then(|it| self.leaders.get(&it.leader)?.by));
            if (by.is_some() || rows.schedule.is_awake(id)) && lead(rows, id, rider, by, seconds) {
                behind.remove(&key);
                self.ahead.insert(key);
            }
        }
        for key in behind {
            if let Some(id) = rows.graph.find(key).filter(|id| rows.graph.is_present(*id)) {
                rows.activate(id).history.fall_back(seconds);
                rows.lagging.push(id);
                rows.wake(id);
            }
        }
    }

    fn find_leaders(&mut self, rows: &Rows<S, T>, followers: &[(Id, Key)]) {
        let (scene, graph) = (&rows.scene, &rows.graph);
        let asks = |(id, _): &&(Id, Key)| graph.settings(*id).leads();
        let followed = followers.iter().filter(asks).map(|(_, body)| *body);
        let known = self.leaders.len();
        for key in graph.parts_that_lead().chain(followed) {
            match self.leaders.get_mut(&key) {
                Some(leader) => leader.is_wanted = true,
                None => self.leaders.extend(Leader::new(scene, key).map(|it| (key, it))),
            }
        }
        if self.leaders.len() > known {
            self.leaders.sort_keys();
        }
        self.leaders.retain(|_, leader| leader.end_tick(scene));
    }

    /// Asks each character that has moved what it stands on. Returns those that have a new floor.
    fn find_floors(&mut self, rows: &Rows<S, T>, followers: &[(Id, Key)]) -> Vec<Key> {
        let (scene, graph) = (&rows.scene, &rows.graph);
        let parts = rows
            .schedule
            .awake(false)
            .iter()
            .filter(|id| graph.get(**id).is_some_and(|it| it.kind == Kind::OtherBody));
        let movers = parts.map(|id| (*id, graph.key(*id))).chain(followers.iter().copied());
        let moves =
            |id| rows.schedule.try_motion(id).is_some_and(|it| !it.history.span().is_still());
        let movers = movers.filter(|(id, body)| !self.leaders.contains_key(body) && moves(*id));
        let mut movers: Vec<_> = movers.map(|(_, body)| body).collect();
        movers.sort_unstable();
        movers.dedup();
        movers.retain(|&body| match scene.floor(body).filter(|it| self.leaders.contains_key(it)) {
            Some(floor) => self.floors.insert(body, floor) != Some(floor),
            None => {
                self.floors.remove(&body);
                false
            }
        });
        self.floors.retain(|_, floor| self.leaders.contains_key(floor));
        movers
    }
}

impl<S: Space, T: Scene<S>> Leader<S, T> {
    fn new(scene: &T, key: Key) -> Option<Self> {
        let node = scene.node(key).filter(|node| scene.is_simulated(node))?;
        let (body, before) = (scene.body(&node)?, S::Affine::IDENTITY);
        Some(Self { node, body, is_wanted: true, has_moved: false, before, by: None })
    }

    /// Returns whether it still leads.
    fn end_tick(&mut self, scene: &T) -> bool {
        self.has_moved = self.by.take().is_some();
        (std::mem::take(&mut self.is_wanted) && scene.is_simulated(&self.node))
            && scene.global(&self.node).map(|now| self.before = now).is_some()
    }

    fn read(&mut self, scene: &T) {
        let Some(newest) = scene.newest_step(self.body) else { return };
        // The server may keep no scale.
        let [before, after] = [self.before, newest].map(|it| orthonormalized::<S>(&it));
        // A script has not put it elsewhere, though the next tick may have begun.
        let is_on_course =
            |now: S::Affine| now == self.before || is_same(&orthonormalized::<S>(&now), &after);
        if !is_same(&before, &after) && scene.global(&self.node).is_some_and(is_on_course) {
            self.by = before.try_inverse().map(|back| after * back).filter(is_usable);
        }
    }
}

fn can_lead<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> bool {
    let row = &rows.graph[id];
    (row.node.is_some() && row.is_blended && row.is_sampled)
        && !(row.is_ancestor() || matches!(row.source, Source::Fixed | Source::Missing))
}

/// A global move, in a space that makes one of its own.
fn within<S: Space>(
    space: &S::Affine,
    by: Option<S::Affine>,
    spaces: Option<S::Affine>,
) -> Option<S::Affine> {
    if spaces.is_none() && (by.is_none() || *space == S::Affine::IDENTITY) {
        return by;
    }
    let [moved, new_space] = [by, spaces].map(|by| by.map_or(*space, |by| by * *space));
    moved.relative_to(&new_space)
}

/// Has a row's picture go on by `by`, in the space of its history. Returns whether it leads.
fn lead<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    rider: &Rider<S>,
    by: Option<S::Affine>,
    seconds: f32,
) -> bool {
    let stays_steady = rows.schedule.is_steady(id) && !rider.boards;
    if !stays_steady {
        rows.activate(id);
    }
    let history = &rows.schedule.motion(id).history;
    let seen = *history.seen();
    let next = by.map(|by| history.resolve(&(by * *rider.live.as_deref().unwrap_or(&seen))));
    // The next sample makes the cut, for all that it concerns.
    let next = next.filter(|next| is_usable(next) && !is_jump(rows, id, next)).unwrap_or(seen);
    let mode = rows.graph.settings(id).mode;
    let spin = needs_momentum(rows, &rows.graph[id], mode).then(|| momentum(rows, id)).flatten();
    if let Some(by) = by.filter(|_| rider.boards) {
        rows.activate(id).history.board(&by, seconds);
        rows.lagging.push(id);
    }
    let motion = rows.schedule.motion_mut(id);
    motion.history.lead_to(&next, spin.map(|it| it.turn), mode);
    let leads = motion.history.leads();
    motion.has_moved |= leads;
    match stays_steady {
        true => rows.schedule.set_settled(id, false),
        false if leads => rows.wake(id),
        false => {}
    }
    leads
}

/// Whether `teleport_distance` or `find_jumps` may cut the step to `next`.
fn is_jump<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, next: &S::Affine) -> bool {
    let (settings, history) = (rows.graph.settings(id), &rows.schedule.motion(id).history);
    let steps = Steps {
        last: next.origin().distance(history.seen().origin()),
        before: history.span().step().length(),
    };
    let limit = eye::fastest_move::<S>() * eye::glance(rows.time.tick_length());
    (settings.teleport_distance > 0.0 && steps.last > settings.teleport_distance as f32)
        || (settings.find_jumps && steps.is_leap(limit))
}
