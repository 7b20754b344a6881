//! A break in a picture's motion, and how it gets to all that it concerns.
//!
//! A jump of a picture takes along every picture that lies in it. Each Smooth node among them
//! signals it once.

use super::row::Role;
use super::rows::Rows;
use super::scene::{Kind, Scene, Visual};
use super::table::Id;
use crate::history::{CutMade, Report};
use crate::stages::{Gate, Jump};
use crate::{Affine, Space, is_same, is_usable};

/// Brings the picture in line with a cut that the row's history has made, if it has.
#[inline]
pub fn after_cut<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, made: Option<CutMade<S>>) {
    made.into_iter().for_each(|made| follow_cut(rows, id, made));
}

fn follow_cut<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, made: CutMade<S>) {
    if rows.is_fresh(id) {
        return cut_fresh(rows, id, Some(made));
    }
    rows.time.note_cut();
    let global = rows.last_drawn_outer(id).and_then(|it| Some(it * made.by * it.try_inverse()?));
    jump_pictures(rows, id, &Jump::Cut(global.unwrap_or(made.by)), made.report);
}

/// Up to its first sample a picture only follows its target about, which is news to nobody.
pub fn cut_fresh<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, made: Option<CutMade<S>>) {
    if let Some((stages, made)) = rows.activate(id).stages.as_mut().zip(made)
        && !stages.glides_over(&made.by, made.report)
    {
        stages.cut(&mut Vec::new());
    }
    if rows.graph[id].is_sampled || rows.graph[id].is_follower() {
        rows.wake(id);
    }
}

/// The row's picture jumps, with all that lie in it.
pub fn jump_pictures<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    root: Id,
    jump: &Jump<S>,
    report: Report,
) {
    let jump = Break { root, jump, report };
    if jump.make(rows, root) {
        jump.hand_down(rows);
    }
}

/// The row's picture jumps, and no other.
pub fn jump_picture<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, jump: &Jump<S>) {
    Break { root: id, jump, report: Report::New }.make(rows, id);
}

/// The row's picture has reached these portals.
pub fn after_portals<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, passed: Vec<Gate<S>>) {
    for gate in passed {
        let jump = Break { root: id, jump: &Jump::Portal(gate), report: Report::New };
        jump.tell(rows, id);
        jump.hand_down(rows);
    }
}

/// Puts the picture at `place` in its history's space, with nothing left to catch up on.
pub fn cut_picture<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, place: S::Affine) {
    let mut passed = Vec::new();
    rows.activate(id).stages.iter_mut().for_each(|stages| stages.cut(&mut passed));
    after_portals(rows, id, passed);
    let target = rows.last_drawn_outer(id).map_or(place, |outer| outer * place);
    let follower = rows.graph[id].follower.as_ref();
    let picture = follower.map_or(target, |it| it.settings().sit_on(&target));
    let motion = rows.activate(id);
    motion.blend = place;
    if is_usable(&target) && !motion.history.is_lost() && !motion.history.is_fresh() {
        motion.draw(picture, place);
    }
}

struct Break<'a, S: Space> {
    /// The row whose history has made the jump.
    root: Id,
    jump: &'a Jump<S>,
    report: Report,
}

impl<S: Space> Break<'_, S> {
    fn hand_down<T: Scene<S>>(&self, rows: &mut Rows<S, T>) {
        let mut stack: Vec<_> = rows.graph.inner(self.root).collect();
        while let Some(id) = stack.pop() {
            if rows.graph[id].node.is_some() && self.make(rows, id) {
                stack.extend(rows.graph.inner(id));
            }
        }
    }

    /// Returns whether the picture has made the jump, and has not glided over it or put it off.
    fn make<T: Scene<S>>(&self, rows: &mut Rows<S, T>, id: Id) -> bool {
        if id == self.root || rows.graph[id].is_follower() {
            rows.wake(id);
            rows.activate(id).has_moved = true;
        }
        // A row that rests has no picture but its outer row's.
        if rows.schedule.is_active(id) {
            let motion = rows.activate(id);
            match (self.jump, motion.stages.as_deref_mut()) {
                (Jump::Cut(by), Some(stages)) if stages.glides_over(by, self.report) => {
                    return false;
                }
                (Jump::Cut(_), _) => cut_picture(rows, id, rows.seen(id)),
                (Jump::Portal(gate), Some(stages)) if stages.is_damping() => {
                    let goal = stages.blended().position;
                    stages.pass_through(*gate, goal, goal, false);
                    return false;
                }
                (jump, stages) => {
                    stages.into_iter().for_each(|stages| stages.warp(&jump.by()));
                    motion.set_picture(jump.by() * *motion.picture());
                }
            }
        }
        self.tell(rows, id);
        true
    }

    fn tell<T: Scene<S>>(&self, rows: &mut Rows<S, T>, id: Id) {
        if !rows.is_fresh(id) || rows.graph[id].role == Role::Target {
            self.tell_renderer(rows, id);
        }
        let (key, stamp) = (rows.graph.key(id), rows.schedule.motion(self.root).jump.0);
        let Some(follower) = &mut rows.graph[id].follower else { return };
        let (by, mut report) = (self.jump.by(), self.report);
        // One call can be found by several histories, each of which moves this picture.
        if matches!(self.jump, Jump::Cut(_))
            && report == Report::New
            && let Some(stamp) = stamp
            && let Some((last, finder)) = follower.signalled.replace((stamp, self.root.slot()))
            && (last == stamp && finder != self.root.slot())
        {
            report = Report::Amended;
        }
        match report {
            Report::None => {}
            Report::New => rows.signals.push((key, by)),
            Report::Amended => {
                let due = rows.signals.iter_mut().rfind(|(node, _)| *node == key);
                due.into_iter().for_each(|(_, earlier)| *earlier = by * *earlier);
            }
        }
    }

    fn tell_renderer<T: Scene<S>>(&self, rows: &mut Rows<S, T>, id: Id) {
        let (key, row, events) = (rows.graph.key(id), &rows.graph[id], &mut rows.events);
        if row.kind == Kind::Camera {
            let warp = (!matches!(self.jump, Jump::Cut(_))).then(|| self.jump.by());
            events.jumped_cameras.push((key, warp));
        }
        // A cut in place is made in case a move follows, which then makes its own.
        let has_moved = !is_same(&self.jump.by(), &S::Affine::IDENTITY);
        if !T::RENDERER_NESTS && row.node.is_some() && has_moved {
            let mut note = |key, visual| events.jumped_visuals.push((key, visual));
            row.visual.is_global().then(|| note(key, row.visual));
            rows.graph.visuals_without_rows(&rows.scene, id, note);
        }
    }
}
