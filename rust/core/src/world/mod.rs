//! Everything that Smooth draws in one dimension.
//!
//! Commands and readings come in; writes and events go out. The world reads the game through a
//! [`Scene`], whose getters run no script, and never moves anything: the caller does, afterwards.
//!
//! | Moment | Call | Steps |
//! |---|---|---|
//! | A tick begins | [`World::begin_tick`] | link, look, seat |
//! | It ends | [`World::end_tick`] | link, probe, sample, jump, settle |
//! | A frame begins | [`World::begin_frame`] | link, lead, lag, draw, place |
//! | Its scripts have run | [`World::redraw`] | The same, for what they have changed |
//! | It is rendered | [`World::present`] | link, present |
//!
//! Every Smooth node, in-place target and moving part has one row, and a row's picture is its outer
//! row's picture times its own blend. A part that is still has only a probe.
//!
//! Each module may use only those above it.

mod lists;
mod scene;
mod table;
mod time;

mod events;
mod motion;
mod newcomers;
mod placement;
mod probe;
mod renderer;
mod row;
mod scope;

mod graph;
mod schedule;
mod stale;
mod stills;

mod rows;

mod breaks;
mod looks;
mod readings;
mod snapping;
mod staging;
mod walk;

mod lagging;
mod linking;

mod placer;
mod reach;

mod carrying;

mod jumps;
mod painter;

mod finding;
mod leading;

mod explaining;
mod nodes;
mod presenter;
mod sampler;
mod sleeping;

pub use events::{Announcement, Events, Problem};
pub use explaining::{Cover, Explaining, Stride};
pub use jumps::Jumping;
pub(crate) use lists::{KeyMap, KeySet};
pub use nodes::{Census, Nodes};
pub use placer::Write;
pub use renderer::{Drawn, Renderer};
pub use scene::{Key, Kind, Scene, Visit, Visual};
pub use scope::Link;
pub(crate) use table::{Id, Table as Slots};
pub use time::{Frame, Tick};

use self::jumps::Jumps;
use self::leading::Leading;
use self::linking::{Linked, Linker};
use self::painter::Painter;
use self::placer::Placer;
use self::presenter::Presenter;
use self::rows::Rows;
use self::sampler::{Occasion, Sampler};
use self::time::Phase;
use crate::stages::{Followed, PixelGrid};
use crate::{Space, is_same};

/// After any call that takes `&mut self`, make the writes and act on the events.
pub struct World<S: Space, T: Scene<S>> {
    rows: Rows<S, T>,
    linker: Linker<S, T>,
    sampler: Sampler<S>,
    jumps: Jumps,
    leading: Leading<S, T>,
    painter: Painter<S>,
    placer: Placer,
    presenter: Presenter<S>,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    pub fn new(scene: T) -> Self {
        Self::with(Rows::new(scene, true))
    }

    /// The reference that the shortcuts are tested against: every part has a row, and every row is
    /// awake and takes all steps in each pass.
    pub fn without_shortcuts(scene: T) -> Self {
        Self::with(Rows::new(scene, false))
    }

    fn with(rows: Rows<S, T>) -> Self {
        let (linker, sampler, jumps, leading, painter, placer, presenter) = Default::default();
        Self { rows, linker, sampler, jumps, leading, painter, placer, presenter }
    }

    /// Whether no picture is on its way, and every inserted node is where it will stay.
    pub fn is_asleep(&self) -> bool {
        [true, false].into_iter().all(|it| self.rows.schedule.awake(it).is_empty())
    }

    /// Whether the coming frame has a picture to show that the renderer was not told of.
    pub fn needs_drawing(&self) -> bool {
        let Rows { schedule, graph, .. } = &self.rows;
        let is_back =
            |id| graph[id].told.get() == row::Told::Override && !self.rows.is_displaced(id);
        let mut awake = [true, false].into_iter().flat_map(|it| schedule.awake(it));
        awake.any(|&id| schedule.is_awake(id) && (!schedule.is_settled(id) || is_back(id)))
    }

    #[inline]
    pub fn nodes(&mut self) -> Nodes<'_, S, T> {
        Nodes::new(&mut self.rows, &mut self.linker, &mut self.leading)
    }

    pub fn jump(&mut self) -> Jumping<'_, S, T> {
        Jumping::new(self.linker.link(&mut self.rows), &mut self.jumps, &mut self.placer)
    }

    pub fn explain(&mut self) -> Explaining<'_, S, T> {
        Explaining::new(self.linker.link(&mut self.rows))
    }

    /// Fills `batch` with the next writes, which have to be made before this is called again.
    /// Returns whether there are any.
    pub fn next_writes(&mut self, batch: &mut Vec<Write<S, T>>) -> bool {
        // A script that ran during the last writes may have changed anything.
        !self.placer.is_idle()
            && self.placer.next_writes(&mut self.linker.link(&mut self.rows), batch)
    }

    pub fn events(&mut self) -> &mut Events<S, T> {
        &mut self.rows.events
    }

    /// Each Smooth node's `teleported`, with its `by`. Emit them in a frame.
    pub fn take_signals(&mut self) -> Vec<(Key, S::Affine)> {
        std::mem::take(&mut self.rows.signals)
    }

    /// What has moved so far was moved before the tick, whenever [`Self::begin_tick`] comes.
    pub fn take_in_moves(&mut self) {
        let rows = &mut self.linker.link(&mut self.rows);
        if rows.time.phase() == Phase::Frame {
            sampler::look_at_all(rows, Occasion::Tick);
        }
    }

    /// Call it before anything moves in a tick or, with `is_late`, just after the physics server
    /// has moved its bodies.
    pub fn begin_tick(&mut self, is_late: bool) {
        let rows = &mut self.linker.link(&mut self.rows);
        if rows.time.phase() == Phase::Frame {
            let occasion = if is_late { Occasion::TickAfterBodies } else { Occasion::Tick };
            sampler::look_at_all(rows, occasion);
            sampler::start_newcomers(rows);
            self.painter.draw_remaining_parts(rows);
            self.jumps.forget_starts();
            rows.relink();
        }
        self.leading.follow_step(rows);
        rows.time.begin_tick();
        self.placer.seat_all(rows, true);
        self.check();
    }

    /// The bodies have had their step. Puts the nodes on them that do not ride along by themselves.
    pub fn seat_all(&mut self) {
        self.placer.seat_all(&mut self.linker.link(&mut self.rows), false);
    }

    /// Between two frames, puts the nodes on their targets as a tick would have.
    pub fn seat_until_frame(&mut self) {
        self.placer.seat_between_ticks(&mut self.linker.link(&mut self.rows));
    }

    /// Puts one Smooth node on its target, if this is a tick.
    pub fn seat(&mut self, key: Key) {
        let rows = &mut self.linker.link(&mut self.rows);
        rows.graph.find_follower(key).into_iter().for_each(|id| self.placer.seat(rows, id));
    }

    /// Call it after the tick's last move.
    pub fn end_tick(&mut self, tick: Tick) {
        let rows = &mut self.linker.link(&mut self.rows);
        catch_up(rows, tick.engine_interpolates);
        rows.keep_ancestors();
        rows.newcomers.take_drawn();
        rows.time.end_tick(tick);
        looks::pause_parts(rows);
        sampler::probe(rows);
        self.sampler.sample(rows);
        self.jumps.make_starts(rows);
        self.jumps.forget_starts();
        self.sampler.find_jumps(rows, &mut self.jumps);
        self.leading.end_tick(rows);
        sleeping::settle(rows);
        rows.graph.trim();
        rows.stills.trim();
        self.placer.trim(rows.schedule.awake(true).len());
        self.check();
    }

    /// Call it before the frame's scripts run.
    pub fn begin_frame(&mut self, frame: Frame) {
        let rows = &mut self.linker.link(&mut self.rows);
        catch_up(rows, frame.engine_interpolates);
        rows.time.begin_frame(frame);
        looks::pause_parts(rows);
        rows.time.note_pause();
        self.leading.follow_step(rows);
        lagging::begin_frame(rows);
        self.jumps.make_starts(rows);
        self.placer.take_late_writes();
        self.painter.draw_followers(rows, &mut self.placer);
        self.check();
    }

    /// Draws the Smooth nodes again, from what the frame's scripts have moved.
    pub fn redraw(&mut self) {
        let rows = &mut self.linker.link(&mut self.rows);
        if rows.time.phase() == Phase::Frame {
            self.jumps.make_starts(rows);
            lagging::end_scripts(rows);
            rows.relink();
            self.painter.redraw_followers(rows, &mut self.placer);
        }
    }

    /// What has entered the tree so far will be seen in this frame.
    pub fn note_frame(&mut self) {
        self.linker.link(&mut self.rows).newcomers.note_frame();
    }

    /// Call it when no script will move anything any more.
    pub fn last_redraw(&mut self) {
        let rows = &mut self.linker.link(&mut self.rows);
        if rows.time.phase() == Phase::Frame && rows.time.engine_interpolates() {
            // The engine would blend a move that was made in this frame.
            sampler::look_at_all(rows, Occasion::Presenting);
        }
        self.placer.begin_late_writes();
        self.redraw();
    }

    /// Call it after [`Self::last_redraw`] and its writes.
    pub fn present(&mut self, renderer: &mut impl Renderer<S, T::Visual>) {
        let (rows, late) = (&mut self.linker.link(&mut self.rows), self.placer.take_late_writes());
        loop {
            Presenter::release(rows, renderer);
            if rows.time.phase() == Phase::Frame {
                self.presenter.present(rows, &mut self.painter, renderer, &late);
            }
            // A node that was found in another space has been drawn in the old one.
            if !rows.relink() {
                return self.check();
            }
            self.painter.begin_pass();
        }
    }

    /// The renderer draws differently from now on, so nothing that it was told still holds.
    pub fn wake_all(&mut self) {
        self.linker.link(&mut self.rows).wake_all();
    }

    /// The global transform that a node is drawn with, if we draw it. Outside a frame it is the
    /// last frame's.
    pub fn drawn_transform(&mut self, key: Key) -> Option<S::Affine> {
        let rows = &mut self.linker.link(&mut self.rows);
        let id = rows.row_for(key);
        let id = id.filter(|id| rows.graph.is_present(*id) && !rows.graph[*id].is_ancestor())?;
        if rows.time.phase() != Phase::Frame {
            return Some(rows.last_drawn(id));
        }
        self.jumps.make_starts(rows);
        self.painter.begin_pass();
        self.painter.draw(rows, id);
        if rows.relink() {
            return self.drawn_transform(key);
        }
        let motion = rows.schedule.motion(id);
        motion.has_picture.then_some(*motion.picture())
    }

    /// Like [`Self::drawn_transform`], and also for a body whose visuals are beneath an inserted node.
    pub fn seen_transform(&mut self, key: Key) -> Option<S::Affine> {
        let graph = &self.linker.link(&mut self.rows).graph;
        let holds_visuals = |id: &Id| {
            let (follower, settings) = (graph[*id].follower(), graph.settings(*id));
            let is_rig = settings.is_damped() && graph.carries_camera(graph.key(*id));
            follower.follows_parent && !(settings.in_place || settings.displaces() || is_rig)
        };
        let holders = graph.followers_of(key).filter(holds_visuals);
        let holder = holders.min_by_key(|id| !graph.settings(*id).sits_in_ticks());
        let holder = holder.filter(|_| graph.holder_at(key).is_none()).map(|id| graph.key(id));
        self.drawn_transform(holder.unwrap_or(key))
    }

    /// Like [`Self::drawn_transform`], within the picture of the node's parent.
    pub fn drawn_local(&mut self, key: Key) -> Option<S::Affine> {
        self.drawn_transform(key)?;
        let id = self.rows.graph.find(key)?;
        presenter::local(&mut self.rows, &mut self.painter, id)
    }

    /// Like [`Self::drawn_transform`], but `None` also for a node that is drawn where it is.
    pub fn displaced_picture(&mut self, key: Key) -> Option<S::Affine> {
        let Rows { scene, graph, schedule, .. } = &*self.linker.link(&mut self.rows);
        let mut carriers = std::iter::successors(Some(key), |key| scene.transform_parent(*key));
        let nearest = carriers.find_map(|key| graph.find(key))?;
        graph.outward(nearest).find(|id| schedule.is_awake(*id))?;
        let own = scene.global(&scene.node(key)?)?;
        self.drawn_transform(key).filter(|picture| !is_same(picture, &own))
    }

    /// The global transform that a tick would find a node at, if it is anything to us.
    pub fn place_in_ticks(&mut self, key: Key) -> Option<S::Affine> {
        let stays = self.explain().placed_by(key).is_none_or(|it| !it.sits_in_ticks());
        let rows = &mut self.linker.link(&mut self.rows);
        rows.row_for(key)?;
        if stays { rows.scene.global(&rows.scene.node(key)?) } else { rows.simulated(key) }
    }

    /// The grid that a camera's view is rounded to. Beneath an inserted node on the world's grid, a
    /// camera's own smoothing and offset glide on.
    pub fn view_grid(&self, camera: Key) -> Option<PixelGrid> {
        let settings = self.rows.graph.settings(self.rows.graph.find(camera)?);
        let is_rounded = settings.in_place || settings.pixel_grid == PixelGrid::Screen;
        (settings.pixel_snap && is_rounded).then_some(settings.pixel_grid)
    }

    /// How far `pixel_snap` has moved the picture that [`Self::drawn_transform`] has just given.
    pub fn rounding(&self, key: Key) -> S::Vector {
        self.rows.graph.find(key).map(|id| snapping::rounding(&self.rows, id)).unwrap_or_default()
    }

    /// What a camera follows whose view moves at `velocity`.
    pub fn followed_by(&mut self, camera: Key, velocity: S::Vector) -> Option<Followed<S::Vector>> {
        let id = snapping::followed_by(&self.rows, self.rows.graph.find(camera)?, velocity);
        let key = self.rows.graph.key(id);
        self.drawn_transform(key)?;
        Some(snapping::followed(&self.rows, self.rows.graph.find(key)?))
    }

    /// The global move that a body's node has yet to make, if the body is drawn a step ahead.
    pub fn next_move(&self, body: Key) -> Option<S::Affine> {
        self.leading.next_move(body)
    }

    /// A Smooth node can no longer process, or can again.
    pub fn set_paused(&mut self, key: Key, is_paused: bool) {
        let rows = &mut self.linker.link(&mut self.rows);
        if let Some(id) = rows.graph.find_follower(key).filter(|id| rows.graph.is_present(*id)) {
            looks::pause(rows, id, is_paused);
            if !is_paused {
                self.placer.seat(rows, id);
            }
        }
    }

    /// An animation in physics mode names this node, so it is likely to move.
    pub fn note_animated(&mut self, key: Key) {
        self.rows.stills.note_animated(&self.rows.scene, key);
    }

    /// A manual node's next state, which is usable. `reads_scene` has to be off on other threads.
    pub fn push_state(&mut self, key: Key, state: &S::Affine, reads_scene: bool) {
        let Some(id) = self.rows.graph.find_follower(key) else { return };
        if reads_scene && self.linker.link(&mut self.rows).graph.is_present(id) {
            let rows = &mut self.linker.link(&mut self.rows);
            self.sampler.push_state(rows, id, state);
            self.sampler.find_jumps(rows, &mut self.jumps);
        } else {
            sampler::push_state(&mut self.rows, id, state);
        }
    }

    /// Draws a manual node from a new fraction or state.
    pub fn draw_manual(&mut self, key: Key) {
        let rows = &mut self.linker.link(&mut self.rows);
        if let Some(id) = rows.graph.find_follower(key).filter(|id| rows.graph.is_present(*id)) {
            self.painter.draw_manual(rows, id);
            self.placer.begin_pass();
            self.placer.enqueue(rows, id);
        }
    }

    /// In a debug build, asserts the invariants of all that the world holds.
    fn check(&self) {
        if cfg!(debug_assertions) {
            self.rows.check();
        }
    }
}

/// Once a tick and once a frame.
fn catch_up<S: Space, T: Scene<S>>(rows: &mut Linked<S, T>, engine_interpolates: bool) {
    rows.forget_absent();
    if rows.time.set_engine_interpolates(engine_interpolates) {
        rows.wake_all();
    }
}
