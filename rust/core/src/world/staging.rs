//! Telling a row's stages what they need to know of the world in a frame.

use super::breaks::after_portals;
use super::lists::{push_sparingly, trim};
use super::row::Role;
use super::rows::Rows;
use super::scene::Scene;
use super::snapping::grid_of;
use super::table::Id;
use crate::stages::{Grid, Input, Springs};
use crate::{Pose, Rotation, Space};

#[derive(Default)]
pub struct Staging<S: Space> {
    /// The Smooth nodes that this frame has drawn on another row's frame of reference.
    riders: Vec<Id>,
    springs: Option<Springs<S>>,
    /// The picture that was last split for a rider. The next rider most often wants the same.
    last_reference: Option<(S::Affine, Pose<S>)>,
}

/// What a picture is drawn from, besides its history.
#[derive(Clone, Copy)]
pub struct Given<S: Space> {
    /// The source as it is now, if it was looked at.
    pub live: Option<S::Affine>,
    pub outer: Option<S::Affine>,
    /// Whether nothing but samples has changed the history since it was last drawn.
    pub was_steady: bool,
}

impl<S: Space> Staging<S> {
    pub fn begin_frame(&mut self) {
        let count = self.riders.len();
        self.riders.clear();
        trim(&mut self.riders, count);
    }

    /// Has the riders revisited whose frames of reference are.
    pub fn check_riders<T: Scene<S>>(&self, rows: &mut Rows<S, T>) {
        for &id in &self.riders {
            if rows.graph.get(id).is_some() && !has_steady_reference(rows, id) {
                rows.revisit(id);
            }
        }
    }

    /// Returns the picture, and the blend as the frame of reference has changed it.
    #[inline(always)]
    pub fn draw<T: Scene<S>>(
        &mut self,
        rows: &mut Rows<S, T>,
        id: Id,
        Given { live, outer, was_steady }: Given<S>,
        fraction: f32,
    ) -> (S::Affine, S::Affine) {
        let (row, history) = (&rows.graph[id], &rows.schedule.motion(id).history);
        let hides_moves = history.is_held() && row.is_blended && !row.shows_moves;
        let mut input = Input {
            frame: rows.time.frame().number,
            mode: rows.graph.scope(row).settings().mode,
            fraction,
            delta: rows.advance(id),
            unblended: live.filter(|_| !row.is_blended),
            is_steady: was_steady,
            outer,
            axes: S::Rotation::IDENTITY,
            live: live.filter(|_| !hides_moves).map(|live| history.resolve(&live)),
            reference: None,
            reference_leads: false,
            limits: None,
            grid: Grid::WORLD,
        };
        if row.is_follower() {
            self.complete_input(rows, id, &mut input);
        }

        let follower = rows.graph[id].follower.as_ref();
        let settings = follower.map_or(rows.graph.default_settings(), |it| it.settings());
        let (motion, mut passed) = (rows.schedule.motion_mut(id), Vec::new());
        let (stages, history) = motion.stages_and_history();
        let (picture, blend) =
            stages.draw(history, settings, &input, &mut self.springs, &mut passed);
        // With a history on its target, this is where the engine would draw the node.
        let is_plain = || crate::is_same(&picture, &outer.map_or(blend, |outer| outer * blend));
        motion.is_off_path = settings.manual || !stages.is_settled() || !is_plain();
        if !passed.is_empty() {
            motion.set_picture(picture);
            after_portals(rows, id, passed);
        }
        (picture, blend)
    }

    /// Adds what only a Smooth node's stages use.
    #[inline(always)]
    fn complete_input<T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id, input: &mut Input<S>) {
        let follower = rows.graph[id].follower();
        if follower.settings().pixel_snap {
            input.grid = grid_of(rows, id);
        }
        if follower.settings().is_damped() {
            input.axes = damping_axes(rows, id);
            let drawn = follower.drawn_target().unwrap_or(rows.graph.key(id));
            if rows.graph.carries_camera(drawn) {
                input.limits = rows.scene.camera_limits(drawn);
                // A script may yet change the camera or its limits.
                rows.schedule.set_steady(id, false);
            }
        }
        let Some(key) = follower.reference else { return };
        if let Some(frame) = follower.reference_row.filter(|it| rows.graph.get(*it).is_some()) {
            if !has_steady_reference(rows, id) {
                rows.schedule.set_steady(id, false);
            }
            push_sparingly(&mut self.riders, id);
            let frame = rows.schedule.try_motion(frame).filter(|frame| frame.has_picture);
            input.reference_leads = frame.is_some_and(|frame| frame.history.leads());
            input.reference = frame.map(|frame| match (&frame.stages, &self.last_reference) {
                (Some(stages), _) => *stages.blended(),
                (None, Some((picture, pose))) if picture == frame.picture() => *pose,
                _ => self.last_reference.insert((*frame.picture(), Pose::new(frame.picture()))).1,
            });
        }
        if !rows.schedule.motion_mut(id).stages().knows_reference(key.get())
            && let Some(transform) = rows.simulated(key)
        {
            rows.schedule.motion_mut(id).stages().meet_reference(key.get(), &transform);
        }
    }
}

/// Whether whatever draws a row's frame of reference has its last picture for this frame.
#[inline(always)]
pub fn has_steady_reference<S: Space, T: Scene<S>>(rows: &Rows<S, T>, rider: Id) -> bool {
    let Some(id) = rows.graph[rider].reference_row() else { return true };
    rows.graph.get(id).is_some_and(|frame| {
        let awake = rows.schedule.awake_state(id);
        (frame.is_follower() && frame.reference_row().is_none())
            && awake.map_or(!frame.reads_live(), |it| it.is_steady && !it.is_revisited)
    })
}

/// The axes of the Smooth node or played-back body that the row lies in, which is drawn.
fn damping_axes<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> S::Rotation {
    let has_axes = |id: &Id| matches!(rows.graph[*id].role, Role::Follower | Role::PlayedBack);
    let space = rows.graph.outward(id).skip(1).find(has_axes);
    let space = space.and_then(|space| rows.schedule.try_motion(space));
    space.map_or(S::Rotation::IDENTITY, |space| Pose::<S>::new(space.picture()).rotation)
}
