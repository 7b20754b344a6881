//! Telling an entry's stages what they need to know of the world, in a tick and in a frame.

use super::entry::{Entry, Role};
use super::table::{Id, push_sparingly};
use super::time::Phase;
use super::{Key, Scene, World};
use crate::history::Reading;
use crate::stages::Input;
use crate::{Pose, Rotation, Space, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Call it after the entry's history has been sampled.
    #[inline(never)]
    pub(super) fn sample_stages(&mut self, id: Id) {
        let reference_waits = self.table[id].motion_mut().stages().reference_waits();
        let key = self.table[id].follower.as_ref().and_then(|follower| follower.reference);
        let frame = key.and_then(|key| {
            let mut reading = self.reference_reading(key)?;
            if reference_waits {
                reading.arrival = self.scene.arrival(self.body_of(key));
            }
            Some((key.get(), reading))
        });
        let mode = self.owner_settings(&self.table[id]).mode;
        let (stages, history) = self.table[id].motion_mut().stages_and_history();
        stages.sample(history, frame.as_ref().map(|(id, it)| (*id, it)), mode);
        if key.is_some() {
            let was_drawn_by = self.table[id].follower().reference_entry;
            self.find_reference_entry(id);
            let entry = &mut self.table[id];
            entry.is_settled = false;
            if !entry.is_steady || entry.follower().reference_entry != was_drawn_by {
                self.wake(id);
            }
        }
    }

    /// A frame of reference is read once, however many ride on it.
    fn reference_reading(&mut self, key: Key) -> Option<Reading<S>> {
        if let Some(known) = self.reference_readings.get(&key) {
            return Some(*known);
        }
        let transform = self.simulated(key).filter(is_usable)?;
        let momentum =
            self.scene.momentum(&self.scene.node(key)?, self.time.tick_lengths[0] as f32);
        let reading = Reading { momentum, ..Reading::new(transform) };
        self.reference_readings.insert(key, reading);
        Some(reading)
    }

    /// Finds the entry whose blend a rider's frame of reference is drawn at.
    pub(super) fn find_reference_entry(&mut self, id: Id) {
        let follower = self.table[id].follower();
        let found = follower.reference.and_then(|frame| {
            let draws_it = |other: &Id| {
                let Some(candidate) = self.table.get(*other).and_then(|it| it.follower.as_ref())
                else {
                    return false;
                };
                *other != id
                    && candidate.target == Some(frame)
                    && (candidate.follows_parent || candidate.draws_target)
                    && candidate.settings.enabled
                    && candidate.settings.manual == follower.settings.manual
            };
            let own = self.drawn_in_place.get(&frame).copied().filter(draws_it);
            let last = follower.reference_entry.filter(draws_it);
            let child = || self.followers_of(frame).find(draws_it);
            let part = || self.table.find(frame).filter(|it| !self.table[*it].is_ancestor());
            own.or(last).or_else(child).or_else(part)
        });
        self.table[id].follower_mut().reference_entry = found;
    }

    /// Whether whatever draws a Smooth node's frame of reference has its last picture for this
    /// frame.
    #[inline]
    pub(super) fn has_steady_reference(&self, rider: &Entry<S, T>) -> bool {
        let frame = rider.stages().and_then(|_| self.table.get(rider.follower().reference_entry?));
        frame.is_none_or(|frame| {
            frame.follower.as_ref().is_some_and(|it| it.reference_entry.is_none())
                && (frame.is_steady || !(frame.is_awake || frame.reads_live()))
                && !frame.is_revisited
        })
    }

    /// Has the riders revisited whose frames of reference are.
    pub(super) fn check_riders(&mut self) {
        if self.revisited.is_empty() {
            return;
        }
        for index in 0..self.riders.len() {
            let id = self.riders[index];
            if self.table.get(id).is_some_and(|rider| !self.has_steady_reference(rider)) {
                self.revisit(id);
            }
        }
    }

    /// Returns the picture, and the blend as the frame of reference has changed it.
    #[inline(always)]
    pub(super) fn draw_stages(
        &mut self,
        id: Id,
        live: Option<S::Affine>,
        outer: Option<S::Affine>,
        fraction: f32,
        was_steady: bool,
    ) -> (S::Affine, S::Affine) {
        let (entry, history) = (&self.table[id], &self.table[id].motion().history);
        let unblended = if entry.is_blended { None } else { live };
        let is_held = history.is_held() && entry.is_blended;
        let live = if is_held && !entry.shows_moves { None } else { live };
        let mut input = Input {
            frame: self.time.frame.number,
            mode: self.owner_settings(entry).mode,
            fraction,
            delta: self.advance(id),
            unblended,
            is_steady: was_steady,
            outer,
            axes: S::Rotation::IDENTITY,
            live: live.map(|live| history.resolve(&live)),
            reference: None,
            limits: None,
        };
        let mut is_steady = true;
        if let Some(follower) = &entry.follower {
            if follower.settings.is_damped() {
                input.axes = self.damping_axes(id);
                let drawn = follower.drawn_target().unwrap_or(self.table.key(id));
                if self.camera_carriers.contains_key(&drawn) {
                    input.limits = self.scene.camera_limits(drawn);
                    // A script may yet change the camera or its limits.
                    is_steady = false;
                }
            }
            let frame = follower.reference_entry.and_then(|frame| self.table.get(frame));
            if frame.is_some() {
                is_steady &= self.has_steady_reference(entry);
                push_sparingly(&mut self.riders, id);
            }
            let frame = frame.and_then(|it| it.motion.as_ref()).filter(|it| it.has_picture);
            input.reference = frame.map(|frame| match &frame.stages {
                Some(stages) => *stages.blended(),
                None => match &self.last_reference {
                    Some((picture, pose)) if picture == frame.picture() => *pose,
                    _ => {
                        self.last_reference.insert((*frame.picture(), Pose::new(frame.picture()))).1
                    }
                },
            });
            if let Some(key) = follower.reference
                && !self.table[id].motion_mut().stages().knows_reference(key.get())
                && let Some(transform) = self.simulated(key)
            {
                self.table[id].motion_mut().stages().meet_reference(key.get(), &transform);
            }
        }

        let (entry, mut passed) = (&mut self.table[id], Vec::new());
        entry.is_steady &= is_steady;
        let settings = entry.follower.as_ref().map_or(&self.defaults, |it| &it.settings);
        let motion = entry.motion.as_mut().expect("an entry that is drawn has a motion");
        let (stages, history) = motion.stages_and_history();
        let (picture, blend) =
            stages.draw(history, settings, &input, &mut self.springs, &mut passed);
        if !passed.is_empty() {
            if is_usable(&picture) {
                motion.set_picture(picture);
            }
            self.after_portals(id, passed);
        }
        (picture, blend)
    }

    /// Has the picture of an active entry keep the difference that `by` has made to its history.
    pub(super) fn correct_picture(&mut self, id: Id, by: &S::Affine, smooth_time: f64) {
        let (entry, delta) = (&self.table[id], self.advance(id));
        if entry.has_picture() && entry.is_blended && !entry.is_fresh() {
            let stages = self.table[id].motion_mut().stages();
            if self.time.phase == Phase::Frame {
                // This frame's time has passed before the call, whether or not it has been drawn.
                stages.begin_frame(self.time.frame.number, delta);
            }
            stages.correct(by, smooth_time);
        }
    }

    /// The game time by which the entry's picture is ahead of the last frame's.
    #[inline]
    fn advance(&self, id: Id) -> f64 {
        let entry = &self.table[id];
        match &entry.follower {
            _ if entry.motion().history.is_held() => 0.0,
            _ if entry.motion().follows_frames => self.time.frame.delta,
            Some(follower) => self.time.advance[usize::from(follower.is_stepped)],
            None => self.time.advance[0],
        }
    }

    /// The axes of the Smooth node or played-back body that the entry lies in, which is drawn.
    fn damping_axes(&self, id: Id) -> S::Rotation {
        let mut outward = self.table.outward(id).skip(1).map(|id| &self.table[id]);
        let space = outward.find(|entry| matches!(entry.role, Role::Follower | Role::PlayedBack));
        let space = space.and_then(|space| space.motion.as_ref());
        space.map_or(S::Rotation::IDENTITY, |space| Pose::<S>::new(space.picture()).rotation)
    }
}
