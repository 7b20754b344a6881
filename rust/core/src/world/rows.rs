//! What every step works on, and the answers that take both the graph and the schedule.
//!
//! A row has three global transforms: as it is simulated, as it was at each end of its span, and as
//! it was last drawn. Each is a product along its outer rows.

use super::events::Events;
use super::graph::Graph;
use super::motion::Motion;
use super::newcomers::Newcomers;
use super::row::{Role, Told};
use super::scene::{Key, Kind, Scene};
use super::schedule::Schedule;
use super::stale::Stale;
use super::stills::Stills;
use super::table::Id;
use super::time::{Phase, Time};
use crate::history::History;
use crate::{Affine, Matrix, Space, Vector, is_usable};

pub struct Rows<S: Space, T: Scene<S>> {
    pub scene: T,
    pub graph: Graph<S, T>,
    pub schedule: Schedule<S, T>,
    pub stills: Stills<S, T>,
    pub stale: Stale,
    pub time: Time,
    pub events: Events<S, T>,
    pub newcomers: Newcomers,
    /// The rows whose histories have to be told of each frame. It may name one twice, or in vain.
    pub lagging: Vec<Id>,
    /// Each Smooth node's `teleported` that is yet to be emitted, with its `by`.
    pub signals: Vec<(Key, S::Affine)>,
}

impl<S: Space, T: Scene<S>> Rows<S, T> {
    pub fn new(scene: T, takes_shortcuts: bool) -> Self {
        let (graph, stills, stale, time, events, newcomers, lagging, signals) = Default::default();
        let schedule = Schedule::new(takes_shortcuts);
        Self { scene, graph, schedule, stills, stale, time, events, newcomers, lagging, signals }
    }

    /// A new row, which is inert.
    pub fn insert(&mut self, key: Key, role: Role) -> Id {
        let id = self.graph.insert(key, role);
        self.schedule.insert(id);
        id
    }

    pub fn mark_stale(&mut self, id: Id) {
        self.stale.mark(self.graph.key(id));
    }

    /// Has all that a Smooth node draws gone through again.
    pub fn mark_branches(&mut self, follower: Id) {
        let target = self.graph[follower].follower().drawn_target();
        target
            .into_iter()
            .chain([self.graph.key(follower)])
            .for_each(|it| self.stale.mark_branch(it));
    }

    /// The row's motion, to change it. Does not read the scene for a Smooth node.
    #[inline]
    pub fn activate(&mut self, id: Id) -> &mut Motion<S> {
        if self.schedule.try_motion(id).is_none() {
            self.give_resting_motion(id);
        }
        self.schedule.activate(id)
    }

    #[cold]
    fn give_resting_motion(&mut self, id: Id) {
        let row = &self.graph[id];
        let history =
            if row.is_sampled { History::resting(&self.seen(id)) } else { History::default() };
        let mut motion = Motion::new(history);
        motion.has_picture = row.node.is_some() && motion.set_picture(self.last_drawn(id));
        self.schedule.give_motion(id, motion);
    }

    /// Has the row drawn until it has come to rest again.
    #[inline]
    pub fn wake(&mut self, id: Id) {
        if self.wake_alone(id) {
            self.wake_sleepers_in(id);
        }
    }

    #[inline]
    fn wake_alone(&mut self, id: Id) -> bool {
        self.activate(id);
        let holds_sleepers = self.schedule.wake(id, self.graph[id].is_follower());
        self.revisit(id);
        holds_sleepers
    }

    #[cold]
    fn wake_sleepers_in(&mut self, id: Id) {
        let mut stack: Vec<_> = self.graph.inner(id).collect();
        while let Some(id) = stack.pop() {
            let is_sleeper = self.graph[id].is_follower() && !self.schedule.is_awake(id);
            if if is_sleeper { self.wake_alone(id) } else { self.schedule.take_sleepers(id) } {
                stack.extend(self.graph.inner(id));
            }
        }
    }

    /// Has each later pass of this frame draw and place a Smooth node again. Whatever makes its
    /// picture or its write depend on something that a script can change has to call this.
    #[inline]
    pub fn revisit(&mut self, id: Id) {
        if self.time.phase() == Phase::Frame && self.graph[id].is_follower() {
            self.schedule.revisit(id);
        }
    }

    /// Whether the row has no past.
    pub fn is_fresh(&self, id: Id) -> bool {
        self.schedule.try_motion(id).map_or(!self.graph[id].is_sampled, |it| it.history.is_fresh())
    }

    /// Whether its history has to look at the target between ticks: for its first place, or for a
    /// jump. The row has a motion.
    #[inline]
    pub fn looks_out(&self, id: Id) -> bool {
        let history = &self.schedule.motion(id).history;
        history.is_fresh() || (history.is_waiting() && !self.graph[id].is_manual())
    }

    /// Whether it is drawn anywhere but at its outer row's picture times its source.
    #[inline]
    pub fn is_displaced(&self, id: Id) -> bool {
        self.schedule.try_motion(id).is_some_and(|motion| {
            (self.graph[id].is_blended && !motion.history.is_on_target())
                || motion.is_rounded
                || motion.stages.as_ref().is_some_and(|it| motion.is_off_path || it.is_busy())
        })
    }

    /// Whether it is a Smooth node that is not enabled, and that the engine draws right by itself.
    /// Its moves then leave it asleep.
    #[inline]
    pub fn only_rides(&self, id: Id) -> bool {
        let row = &self.graph[id];
        !row.is_blended
            && self.graph.outer(id).is_none()
            && row.follower.as_deref().is_some_and(|follower| {
                let settings = follower.settings();
                !(settings.enabled || settings.needs_stages() || follower.reference.is_some())
                    && (settings.in_place || follower.is_carried)
                    && !(follower.is_nested || self.time.engine_interpolates())
            })
    }

    /// Whether the renderer builds what a Smooth node draws on a node that has a row.
    #[inline]
    pub fn builds_on_row(&self, follower: Id) -> bool {
        T::RENDERER_NESTS && self.graph.parent_row(self.graph.drawn_row(follower)).is_some()
    }

    /// Whether each frame may tell the renderer of this row, for its own sake or an outer one's.
    pub fn is_presented(&self, id: Id) -> bool {
        let is_told = |id: Id| self.graph[id].told.get() != Told::Nothing;
        self.graph.outward(id).any(|id| self.schedule.is_awake(id) && is_told(id))
    }

    /// Where a row's source was last seen, in the space of its history.
    pub fn seen(&self, id: Id) -> S::Affine {
        match (self.schedule.try_motion(id), self.schedule.probe(id)) {
            (Some(motion), _) => *motion.history.seen(),
            (None, Some(probe)) => T::unpack(&probe.expected),
            (None, None) => S::Affine::IDENTITY,
        }
    }

    /// The source in the space of its history, at any moment and only if it is usable.
    #[inline]
    pub fn read_live(&self, id: Id) -> Option<S::Affine> {
        let row = &self.graph[id];
        let live = match row.follower.as_deref() {
            // Between ticks, the engine has a target that lies in a picture where that is drawn.
            Some(follower) if follower.reference.is_some() => self.simulated(follower.target?),
            _ => row.read(&self.scene),
        };
        live.filter(is_usable)
    }

    /// Where a target or a frame of reference would be if no Smooth node above it lagged.
    pub fn simulated(&self, key: Key) -> Option<S::Affine> {
        match self.graph.find(key).filter(|id| self.graph[*id].node.is_some()) {
            Some(id) => Some(self.simulated_row(id)),
            None => self.scene.global(&self.scene.node(key)?),
        }
    }

    pub fn simulated_row(&self, id: Id) -> S::Affine {
        self.compose(id, |id| {
            let row = &self.graph[id];
            let live = if row.is_manual() { None } else { row.read(&self.scene) };
            live.unwrap_or_else(|| self.seen(id))
        })
    }

    /// Like [`Self::simulated_row`], for the row that this one lies in.
    pub fn simulated_outer(&self, id: Id) -> Option<S::Affine> {
        self.graph.outer(id).map(|outer| self.simulated_row(outer))
    }

    /// A global move, in the space of a row's history.
    pub fn in_space_of(&self, id: Id, by: &S::Affine) -> S::Affine {
        self.simulated_outer(id).and_then(|it| (*by * it).relative_to(&it)).unwrap_or(*by)
    }

    /// The row at the start and at the end of its span. For `None`, global space.
    pub fn past(&self, id: Option<Id>) -> [S::Affine; 2] {
        let Some(id) = id else { return [S::Affine::IDENTITY; 2] };
        [true, false].map(|is_start| self.compose(id, |id| self.own_past(id, is_start)))
    }

    /// Where the row's picture is as the last tick's span begins, which with a lead is further on.
    pub fn picture_start(&self, id: Id) -> S::Affine {
        let is_read = self.time.phase() == Phase::Frame;
        self.compose(id, |id| match self.schedule.try_motion(id).map(|it| &it.history) {
            Some(it) if it.leads() => {
                if is_read { it.shown().0.from } else { it.shown().0.to }.affine()
            }
            _ => self.own_past(id, true),
        })
    }

    fn own_past(&self, id: Id, is_start: bool) -> S::Affine {
        match self.schedule.try_motion(id) {
            _ if self.is_fresh(id) => self.fresh_place(id),
            Some(it) if is_start && self.graph[id].is_blended && it.history.moves() => {
                it.history.span().from.affine()
            }
            _ => self.seen(id),
        }
    }

    /// A row without a past is taken to have been where it is.
    fn fresh_place(&self, id: Id) -> S::Affine {
        let row = &self.graph[id];
        // Linking asks this before every row has heard that its target has left the tree.
        let is_readable = row.node.is_some()
            && !row.has_left
            && row.source_node().is_none_or(|node| self.scene.is_in_tree(T::key(node)));
        is_readable.then(|| row.read(&self.scene)).flatten().unwrap_or_else(|| self.seen(id))
    }

    fn compose(&self, id: Id, own: impl Fn(Id) -> S::Affine) -> S::Affine {
        let chain: Vec<_> = self.graph.outward(id).collect();
        chain.iter().rev().fold(S::Affine::IDENTITY, |outer, id| {
            let (row, target) = (&self.graph[*id], outer * own(*id));
            if row.is_inserted { row.follower().settings().sit_on(&target) } else { target }
        })
    }

    /// The row's picture in the last frame, or in this one as far as it has been drawn.
    pub fn last_drawn(&self, id: Id) -> S::Affine {
        let mut below = S::Affine::IDENTITY;
        for id in self.graph.outward(id) {
            let row = &self.graph[id];
            let keeps_picture = row.is_follower() && !self.only_rides(id);
            let own = match self.schedule.try_motion(id) {
                Some(it)
                    if it.has_picture
                        && (keeps_picture || it.is_rounded || it.stages.is_some()) =>
                {
                    return *it.picture() * below;
                }
                _ if row.role == Role::Target => S::Affine::IDENTITY,
                Some(motion) if motion.has_picture && row.is_sampled => motion.blend,
                None if row.is_sampled => self.seen(id),
                _ => self.fresh_place(id),
            };
            below = own * below;
        }
        below
    }

    /// Like [`Self::last_drawn`], for the row that this one lies in.
    pub fn last_drawn_outer(&self, id: Id) -> Option<S::Affine> {
        self.graph.outer(id).map(|outer| self.last_drawn(outer))
    }

    /// The row's blend in the last frame, in the space of its history.
    pub fn last_blend(&self, id: Id) -> S::Affine {
        let Some(motion) = self.schedule.try_motion(id) else { return self.seen(id) };
        if !self.graph[id].is_follower() && self.time.phase() == Phase::Frame {
            // Parts are drawn only when they are needed.
            let fraction = self.time.frame().fraction as f32;
            return motion.history.transform(self.graph.settings(id).mode, fraction);
        }
        if motion.has_picture { motion.blend } else { *motion.history.seen() }
    }

    /// How far the last tick has moved a row that has a motion, in global units. The steady speed
    /// of a frame of reference does not count.
    #[inline]
    pub fn step_length(&self, id: Id) -> f32 {
        let Motion { stages, history, .. } = self.schedule.motion(id);
        let in_reference = stages.as_ref().and_then(|it| it.step_in_reference(history));
        let step = in_reference.unwrap_or(history.span().step());
        self.last_drawn_outer(id).map_or(step, |outer| outer.basis().apply(step)).length()
    }

    /// The game time by which the picture of a row with a motion is ahead of the last frame's.
    #[inline]
    pub fn advance(&self, id: Id) -> f64 {
        let motion = self.schedule.motion(id);
        if motion.history.is_held() {
            0.0
        } else if motion.follows_frames {
            self.time.frame().delta
        } else {
            let is_stepped = self.graph[id].follower.as_ref().is_some_and(|it| it.is_stepped);
            self.time.advance(is_stepped && !motion.history.leads())
        }
    }

    /// Whether the row's steps are the physics server's, which are a tick older than a script's.
    pub fn is_stepped(&self, id: Id) -> bool {
        let row = &self.graph[id];
        row.follower.as_ref().map_or(row.kind == Kind::RigidBody, |it| it.is_stepped)
            && self.schedule.try_motion(id).is_none_or(|it| !it.history.leads())
    }

    pub fn check(&self) {
        self.graph.check();
        self.schedule.check();
        self.stills.check();
        for (id, row) in self.graph.rows() {
            assert!(!self.stills.contains(self.graph.key(id)), "a node has a row or a probe");
            assert!(!row.is_follower() || self.schedule.try_motion(id).is_some());
            assert!(row.is_sampled || self.schedule.probe(id).is_none());
        }
    }
}
