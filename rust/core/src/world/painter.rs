//! Working out pictures.
//!
//! A row is drawn when it is needed, after those that it depends on, and once in each pass. Drawing
//! it again in the same frame gives the same picture, but for what has moved since.
//!
//! A frame's first pass draws every Smooth node that is awake. The later ones, after scripts have
//! run, take only those that asked to be revisited, and those whose anchors a script has moved.

use std::ops::Range;

use super::linking::Linked;
use super::looks::look;
use super::placer::Placer;
use super::row::{Role, Source};
use super::rows::Rows;
use super::scene::Scene;
use super::snapping::snap_part;
use super::staging::{Given, Staging, has_steady_reference};
use super::table::Id;
use crate::{Space, is_usable};

#[derive(Default)]
pub struct Painter<S: Space> {
    pass: u32,
    staging: Staging<S>,
    /// The rows that wait for another to be drawn.
    waiting: Vec<Id>,
}

impl<S: Space> Painter<S> {
    pub fn begin_pass(&mut self) {
        self.pass = self.pass.wrapping_add(1).max(1);
    }

    /// A frame's first pass.
    pub fn draw_followers<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, placer: &mut Placer) {
        rows.schedule.begin_frame();
        self.staging.begin_frame();
        self.begin_pass();
        placer.begin_pass();
        let mut index = 0;
        while let Some(&id) = rows.schedule.awake(true).get(index) {
            index += 1;
            if rows.schedule.is_steady(id)
                && rows.graph[id].reference().is_none()
                && anchor(rows, id)
            {
                rows.schedule.motion_mut(id).drawn_in = self.pass;
                self.draw_steady(rows, id);
                placer.enqueue(rows, id);
            } else {
                self.draw_and_enqueue(rows, placer, id);
            }
        }
    }

    /// A later pass.
    pub fn redraw_followers<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, placer: &mut Placer) {
        rows.schedule.moved_anchors(&rows.scene).into_iter().for_each(|id| rows.wake(id));
        self.staging.check_riders(rows);
        self.begin_pass();
        placer.begin_pass();
        let mut index = 0;
        while let Some(&id) = rows.schedule.revisited().get(index) {
            index += 1;
            self.draw_and_enqueue(rows, placer, id);
        }
    }

    #[inline(never)]
    fn draw_and_enqueue<T: Scene<S>>(
        &mut self,
        rows: &mut Rows<S, T>,
        placer: &mut Placer,
        id: Id,
    ) {
        if rows.graph.is_present(id) {
            if rows.graph[id].reads_live() {
                rows.revisit(id);
            }
            self.draw(rows, id);
            placer.enqueue(rows, id);
        }
    }

    /// Draws the parts that nothing has asked for, so that the coming ticks know this frame's.
    pub fn draw_remaining_parts<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>) {
        self.begin_pass();
        for index in 0..rows.schedule.awake(false).len() {
            let id = rows.schedule.awake(false)[index];
            if rows.schedule.is_awake(id)
                && rows.schedule.motion(id).drawn_frame != rows.time.frame().number
                && rows.graph.is_present(id)
            {
                self.draw(rows, id);
            }
        }
    }

    /// Draws a manual node from a new fraction or state, and nothing else.
    pub fn draw_manual<T: Scene<S>>(&mut self, rows: &mut Linked<S, T>, id: Id) {
        rows.wake(id);
        self.begin_pass();
        self.mark_drawn(rows, id);
        self.draw_one(rows, id);
    }

    /// Brings a row's picture up to this pass. One that is in another space is marked as stale.
    #[inline(always)]
    pub fn draw<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        if self.mark_drawn(rows, id) {
            if self.undrawn_dependency(rows, id).is_some() {
                self.draw_dependencies(rows, id);
            }
            self.draw_one(rows, id);
        }
    }

    /// Returns whether this pass had yet to draw the row.
    #[inline(always)]
    fn mark_drawn<T: Scene<S>>(&self, rows: &mut Rows<S, T>, id: Id) -> bool {
        if !rows.schedule.is_active(id) {
            rows.activate(id);
        }
        std::mem::replace(&mut rows.schedule.motion_mut(id).drawn_in, self.pass) != self.pass
    }

    /// With a stack of our own: a chain of followers can be thousands long.
    #[inline(never)]
    fn draw_dependencies<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        loop {
            let top = self.waiting.last().copied().unwrap_or(id);
            if let Some(next) = self.undrawn_dependency(rows, top) {
                self.mark_drawn(rows, next);
                self.waiting.push(next);
            } else if self.waiting.pop().is_some() {
                self.draw_one(rows, top);
            } else {
                return self.waiting.shrink_to(64);
            }
        }
    }

    #[inline(always)]
    fn undrawn_dependency<T: Scene<S>>(&self, rows: &Rows<S, T>, id: Id) -> Option<Id> {
        let is_undrawn =
            |id: &Id| rows.schedule.try_motion(*id).is_none_or(|it| it.drawn_in != self.pass);
        let reference =
            || rows.graph[id].reference_row().filter(|it| rows.graph.get(*it).is_some());
        rows.graph.outer(id).filter(is_undrawn).or_else(|| reference().filter(is_undrawn))
    }

    #[inline(always)]
    fn draw_one<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let (row, scene) = (&rows.graph[id], &rows.scene);
        let is_unmoved =
            || row.read(scene).as_ref() == Some(rows.schedule.motion(id).history.seen());
        if rows.schedule.is_steady(id)
            && (!row.reads_live() || is_unmoved())
            && !row.has_changed_space(scene)
            && has_steady_reference(rows, id)
        {
            self.draw_steady(rows, id);
        } else {
            self.draw_with_care(rows, id);
        }
    }

    #[inline(always)]
    fn draw_steady<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let (row, motion) = (&rows.graph[id], rows.schedule.motion(id));
        // A part is not woken by a change of its outer picture, or of its scope's mode.
        if motion.drawn_frame == rows.time.frame().number && row.is_follower() {
            return;
        }
        if motion.stages.is_some() {
            let live = row.reads_live().then(|| *motion.history.seen());
            return self.draw_picture(rows, id, Given { live, outer: None, was_steady: true });
        }
        blend(rows, id);
        compose(rows, id);
    }

    /// Blends the steady ones in a stretch of the parts that are awake. With no other work between
    /// them, the processor works on several at once.
    pub fn blend_parts<T: Scene<S>>(rows: &mut Rows<S, T>, stretch: Range<usize>) {
        for index in stretch {
            let id = rows.schedule.awake(false)[index];
            if rows.schedule.is_steady(id) {
                blend(rows, id);
            }
        }
    }

    /// Draws one of those as if it had not been moved since its sample.
    #[inline(always)]
    pub fn draw_blended_part<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        if let Some(outer) = self.undrawn_dependency(rows, id) {
            self.draw_dependency(rows, outer);
        }
        compose(rows, id);
    }

    #[inline(never)]
    fn draw_dependency<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        self.draw(rows, id);
    }

    #[inline(never)]
    fn draw_with_care<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let row = &rows.graph[id];
        let (role, has_changed_space) = (row.role, row.has_changed_space(&rows.scene));
        let outer = rows.graph.outer(id).and_then(|outer| rows.schedule.try_motion(outer));
        rows.activate(id).follows_frames = row.is_manual()
            || (!row.is_blended && role != Role::Target)
            || outer.is_some_and(|outer| outer.follows_frames);
        if has_changed_space {
            rows.mark_stale(id);
        }
        if role == Role::Follower || (rows.schedule.is_awake(id) && role != Role::Target) {
            return self.draw_history(rows, id);
        }
        // Any other is drawn where it is now, unless that is unusable or in another space.
        let blend = look(rows, id).unwrap_or_else(|| rows.seen(id));
        if rows.schedule.motion(id).history.lags() {
            return self.draw_history(rows, id);
        }
        set_picture(rows, id, outer_picture(rows, id).map_or(blend, |outer| outer * blend), blend);
        rows.schedule.set_settled(id, true);
    }

    fn draw_history<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let (reads_live, looks_out) = (rows.graph[id].reads_live(), rows.looks_out(id));
        let live = if reads_live || looks_out { look(rows, id) } else { None };
        let (outer, row, motion) =
            (outer_picture(rows, id), &rows.graph[id], rows.schedule.motion(id));
        let can_be_steady = match row.follower.as_deref() {
            // An in-place node that was inserted is given back first.
            Some(follower) => {
                (outer.is_none() && follower.above.is_none())
                    && (row.is_inserted || follower.placement.is_given_back())
                    && !rows.only_rides(id)
            }
            None => row.is_part() && row.is_blended && motion.stages.is_none(),
        };
        let is_unmoved = !reads_live || live.as_ref() == Some(motion.history.seen());
        let is_plain = !looks_out && !motion.history.lags() && motion.has_picture;
        // Its stages may yet say otherwise.
        rows.schedule.set_steady(id, can_be_steady && is_unmoved && is_plain);
        if reads_live {
            rows.revisit(id);
        }
        self.draw_picture(rows, id, Given { live, outer, was_steady: false });
    }

    #[inline(never)]
    fn draw_picture<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id, given: Given<S>) {
        let (row, motion) = (&rows.graph[id], rows.schedule.motion(id));
        let (settings, is_manual) = (rows.graph.scope(row).settings(), row.is_manual());
        let fraction =
            if is_manual { settings.fraction } else { rows.time.frame().fraction } as f32;
        if given.live.is_none() && motion.history.is_fresh() {
            // There is nothing to show, and nothing to wait for.
            rows.schedule.set_settled(id, true);
            return rows.revisit(id);
        }
        // Stages measure the velocity where a history's span does not tell it.
        let measures = given.outer.is_some() || (!row.is_blended && !rows.only_rides(id));
        let needs_stages =
            row.is_follower() && (settings.needs_stages() || row.reference().is_some() || measures);
        let (picture, blend) =
            if needs_stages || motion.stages.as_ref().is_some_and(|it| it.is_busy()) {
                self.staging.draw(rows, id, given, fraction)
            } else {
                let unblended = given.live.filter(|_| !row.is_blended);
                let blend =
                    unblended.unwrap_or_else(|| motion.history.transform(settings.mode, fraction));
                rows.schedule.motion_mut(id).stages = None;
                (given.outer.map_or(blend, |outer| outer * blend), blend)
            };
        set_picture(rows, id, picture, blend);

        let (history, stages) =
            (&rows.schedule.motion(id).history, &rows.schedule.motion(id).stages);
        let moves = history.moves() || (history.lags() && !history.is_held());
        let goes_on = (rows.graph[id].is_blended && moves) || history.is_waiting();
        let is_settled =
            (is_manual || !goes_on) && stages.as_ref().is_none_or(|it| it.is_settled());
        rows.schedule.set_settled(id, is_settled);
        if !rows.schedule.is_steady(id) {
            rows.revisit(id);
        }
    }
}

/// Gives a steady row without stages its blend for this frame.
#[inline(always)]
fn blend<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let (mode, frame) = (rows.graph.settings(id).mode, rows.time.frame());
    let motion = rows.schedule.motion_mut(id);
    motion.history.blend_into(&mut motion.blend, mode, frame.fraction as f32);
    motion.drawn_frame = frame.number;
    let is_settled = !motion.history.moves();
    rows.schedule.set_settled(id, is_settled);
}

/// Makes that blend its picture, in its outer row's.
#[inline(always)]
fn compose<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let outer = rows.graph.outer(id).map(|outer| rows.schedule.motion(outer));
    let outer = outer.map(|outer| (*outer.picture(), outer.follows_frames));
    let motion = rows.schedule.motion_mut(id);
    let picture = match outer {
        None if !T::RENDERER_NESTS && motion.history.is_rigid() => return motion.show_blend(),
        None => motion.blend,
        Some((outer, follows_frames)) => {
            motion.follows_frames = follows_frames;
            outer * motion.blend
        }
    };
    let picture = snap_part(rows, id, rows.graph[id].picture_at(&rows.scene, picture));
    rows.schedule.motion_mut(id).set_picture(picture);
}

/// Returns whether a steady Smooth node can be drawn for the whole frame. If a move of its target
/// would show, that has to be where it was seen, and is watched from now on.
#[inline(always)]
fn anchor<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) -> bool {
    let row = &rows.graph[id];
    match (row.source, row.source_node()) {
        (Source::Global, Some(target)) if row.reads_live() => {
            let seen = T::pack(rows.schedule.motion(id).history.seen());
            let is_unmoved = rows.scene.transform(target, true) == Some(seen);
            is_unmoved.then(|| rows.schedule.anchor(id, target, seen)).is_some()
        }
        (source, _) => matches!(source, Source::Global | Source::Fixed),
    }
}

fn outer_picture<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<S::Affine> {
    let outer = rows.graph.outer(id)?;
    Some(rows.schedule.try_motion(outer).map_or_else(|| rows.last_drawn(outer), |it| *it.picture()))
}

#[inline(always)]
fn set_picture<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    picture: S::Affine,
    blend: S::Affine,
) {
    let picture = snap_part(rows, id, picture);
    let motion = rows.schedule.motion_mut(id);
    motion.drawn_frame = rows.time.frame().number;
    if !(is_usable(&picture) && motion.draw(rows.graph[id].picture_at(&rows.scene, picture), blend))
    {
        rows.schedule.set_steady(id, false);
    }
}
