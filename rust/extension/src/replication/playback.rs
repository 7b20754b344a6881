//! A node that plays: it takes its body over, and writes a pose to it every frame.
//!
//! A frame works out all poses first, with no call into the engine, and then writes them: those in
//! their parent's space, those in another node's once that has been written, and then the values.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use smooth_core::net::{Frame, Leap, Reading, Velocity};
use smooth_core::{Pose, Rotation, is_usable};

use super::news::{News, tell};
use super::overrides::Overrides;
use super::reference::{lineage, map_at};
use super::registry::Replicated;
use super::shifts::Shift;
use super::sync_node::SyncNode;
use super::timeline::SharedTimeline;
use super::walls;
use crate::engine::{Dimension, Packed, body, find, lock};

/// How many streams, on any thread, have begun to play by being pushed to.
static FIRST_PUSHES: AtomicU32 = AtomicU32::new(0);

pub fn note_first_push() {
    FIRST_PUSHES.fetch_add(1, Ordering::Release);
}

/// What a frame has to do to the body.
#[derive(Clone, Copy, Default, PartialEq)]
enum Task {
    #[default]
    None,
    Write,
    Leap(Leap),
    /// Its pose is in another node's space, or has just left that.
    Relative,
    /// It is to be taken over, given back or shifted first.
    Rearrange,
}

#[derive(Default)]
#[repr(C)] // Keeps what every frame reads together.
pub struct Playback<D: Dimension> {
    playing: Cell<bool>,
    /// `shift` is waiting.
    pub shifted: Cell<bool>,
    /// `written` is set.
    has_written: Cell<bool>,
    has_values: Cell<bool>,
    task: Cell<Task>,
    /// The last frame found the body in motion, and nothing that a tick must attend to.
    pub cruising: Cell<bool>,
    /// A frame found nothing to play when [`FIRST_PUSHES`] was this, and nothing has changed since.
    idle_at: Cell<Option<u32>>,
    written: Cell<D::Packed>,
    overrides: RefCell<Option<Overrides>>,
    /// The velocity that the body is to be given back with, and its frame.
    pub parting_velocity: Cell<Option<(Velocity<D>, Frame)>>,
    pub shift: Shift<D>,
}

impl<D: Dimension> Playback<D> {
    #[inline]
    pub fn is_playing(&self) -> bool {
        self.playing.get()
    }

    /// Has the next tick and frame look at everything again.
    pub fn disturb(&self) {
        self.cruising.set(false);
        self.idle_at.set(None);
    }
}

/// The reading of the timeline last asked, which is nearly always the next too.
#[derive(Default)]
pub struct Readings(Option<(SharedTimeline, Reading)>);

impl Readings {
    #[inline]
    fn of(&mut self, timeline: &SharedTimeline) -> &Reading {
        self.0.take_if(|(cached, _)| !Arc::ptr_eq(cached, timeline));
        &self.0.get_or_insert_with(|| (timeline.clone(), lock(timeline).clock.reading())).1
    }
}

impl<D: Replicated> SyncNode<D> {
    /// Spares a frame the streams of all the bodies that only send.
    #[inline]
    pub fn may_play(&self) -> bool {
        self.playback.idle_at.get() != Some(FIRST_PUSHES.load(Ordering::Acquire))
    }

    /// Works out this frame's pose. Returns whether [`Self::apply`] has anything to do.
    #[inline]
    pub fn prepare(&self, readings: &mut Readings) -> bool {
        let pushes = FIRST_PUSHES.load(Ordering::Acquire);
        let (playback, stream) = (&self.playback, &mut *lock(&self.stream));
        let mut cruising = false;
        let task = if playback.shifted.get() || stream.plays() != playback.playing.get() {
            Task::Rearrange
        } else if playback.playing.get() {
            let reading = readings.of(&stream.timeline);
            let pose = stream.track.play(reading);
            if let Some(properties) = &mut stream.properties {
                properties.play(reading.epoch, stream.track.shown_time(), stream.track.guess());
            }
            let track = &mut stream.track;
            if !stream.references.is_parent(track.frame()) || track.crossing().is_some() {
                Task::Relative
            } else if let Some(pose) = pose {
                playback.written.set(Packed::pack(&pose.affine()));
                playback.has_written.set(true);
                let task = track.take_leap().map_or(Task::Write, Task::Leap);
                cruising = !track.is_settled() && stream.is_plain() && stream.properties.is_none();
                task
            } else {
                Task::None
            }
        } else {
            playback.idle_at.set(Some(pushes));
            Task::None
        };
        let has_values = stream.properties.as_ref().is_some_and(|all| all.has_shown());
        playback.has_values.set(has_values);
        playback.cruising.set(cruising);
        playback.task.set(task);
        task != Task::None || has_values
    }

    /// Does what [`Self::prepare`] found, and returns whether that was all. May run a script.
    #[inline]
    pub fn apply(&self) -> bool {
        match self.playback.task.replace(Task::None) {
            Task::None => {}
            Task::Write => self.body.set_local(&self.playback.written.get()),
            Task::Leap(leap) => self.leap(leap),
            Task::Relative => {
                self.playback.task.set(Task::Relative);
                return false;
            }
            Task::Rearrange => return self.rearrange(),
        }
        !self.playback.has_values.get()
    }

    /// Puts a body that others may stand on where it is at the instant of a tick, `ahead` of the
    /// last frame. Physics takes its velocity from its moves between ticks, and those are uneven
    /// if they are made in frames. May run a script.
    pub fn place_for_tick(&self, ahead: f64) {
        let pose = {
            let stream = lock(&self.stream);
            let timeline = lock(&stream.timeline);
            if timeline.manual
                || self.playback.shifted.get()
                || !stream.references.is_parent(stream.track.frame())
            {
                return;
            }
            stream.track.pose_ahead(ahead * timeline.clock.rate())
        };
        if let Some(pose) = pose {
            self.playback.written.set(Packed::pack(&pose.affine()));
            self.body.set_local(&self.playback.written.get());
        }
    }

    /// Keeps the guesses of the next `ahead` seconds out of floors and walls. Call it in a tick.
    pub fn look_for_walls(&self, ahead: f64) {
        let stream = &mut *lock(&self.stream);
        stream.track.fence_in(ahead, |course| {
            let frame = stream.references.global(course.frame).filter(is_usable);
            let found = frame.zip(find(self.body.id()));
            found.map_or(Vec::new(), |(frame, body)| walls::on(course, &frame, &body))
        });
    }

    /// Gives a character the velocity that it is seen with, for its animations. On a ship that is
    /// its own, as after `move_and_slide()`.
    pub fn show_velocity(&self) {
        let velocity = {
            let stream = &mut *lock(&self.stream);
            let (motion, frame) = (stream.track.last_motion(), stream.track.frame());
            motion.and_then(|(_, it)| Some(it.carried(&stream.references.global(frame)?).linear))
        };
        if let Some((velocity, mut body)) = velocity.zip(find(self.body.id())) {
            D::set_character_velocity(&mut body, velocity);
        }
    }

    /// Writes a pose that is not in the parent's space. May run a script.
    pub fn apply_relative(&self) {
        if self.playback.task.replace(Task::None) != Task::Relative || !self.is_present() {
            return;
        }
        let (frame, crossing, nodes) = {
            let stream = lock(&self.stream);
            let (frame, crossing) = (stream.track.frame(), stream.track.crossing());
            let left = crossing.map_or(frame, |(left, _)| left);
            (frame, crossing, [frame, left, Frame::PARENT].map(|at| stream.references.node(at)))
        };
        let registry = D::registry();
        let movers =
            nodes.into_iter().flat_map(lineage::<D>).flat_map(|node| registry.on_body(node));
        movers.for_each(|mover| mover.apply_relative());
        if !self.playback.playing.get() {
            return;
        }
        if let Some((left, age)) = crossing {
            let by = map_at(&self.stream, left, frame, &|mover| mover.shown_ago(age as f32));
            lock(&self.stream).track.finish_crossing(by);
        }
        let (local, leap) = {
            let stream = &mut *lock(&self.stream);
            let Some((pose, _)) = stream.track.last_motion() else { return };
            let Some(to_local) = stream.references.map(frame, Frame::PARENT) else { return };
            (D::Packed::pack(&(to_local * pose.affine())), stream.track.take_leap())
        };
        self.playback.written.set(local);
        self.playback.has_written.set(true);
        match leap {
            Some(leap) => self.leap(leap),
            None if self.body.transform(false) != Some(local) => self.body.set_local(&local),
            None => {}
        }
    }

    /// May run a script.
    pub fn apply_values(&self) {
        if self.playback.has_values.take() && self.is_present() {
            super::properties::write(&self.stream, self.id, self.body.id());
        }
    }

    /// The pose that was drawn a moment ago, if this node plays.
    fn shown_ago(&self, seconds: f32) -> Option<(Pose<D>, Frame)> {
        let track = &lock(&self.stream).track;
        let (pose, Velocity { linear, angular }) = track.last_motion()?;
        let (position, rotation) =
            (pose.position - linear * seconds, pose.rotation.turned(angular * -seconds));
        self.playback.playing.get().then_some((Pose { position, rotation, ..pose }, track.frame()))
    }

    #[cold]
    fn rearrange(&self) -> bool {
        self.confirm_shift();
        let plays = lock(&self.stream).plays();
        self.set_playing(plays);
        let ready = self.is_present() && self.prepare(&mut Readings::default());
        !ready || self.playback.task.get() == Task::Rearrange || self.apply()
    }

    #[cold]
    fn leap(&self, leap: Leap) {
        let global = || self.body_node().and_then(|_| self.body.global());
        let before = global().filter(is_usable);
        self.body.set_local(&self.playback.written.get());
        if let (Some(before), Some(after)) = (before, global().filter(is_usable)) {
            let by = Pose::<D>::new(&before).move_to(&Pose::new(&after));
            tell::<D>(News::Cut { body: self.body.id(), by, is_teleport: leap == Leap::Teleport });
        }
    }

    /// A resting body is not written, so this has it put back if a script or physics moved it.
    pub fn guard_rest(&self) {
        if self.body.transform(false) != Some(self.playback.written.get()) {
            lock(&self.stream).track.unsettle();
        }
    }

    /// Takes the body over, or gives it back. May run a script.
    pub fn set_playing(&self, playing: bool) {
        if playing == self.playback.playing.get() {
            return;
        }
        self.playback.disturb();
        if !playing {
            return self.release();
        }
        let body = self.body.id();
        if !D::registry().played.borrow_mut().insert(body) {
            let problem =
                "another SmoothSync node plays this body back already. Remove one of them.";
            return self.complain("replicate", problem);
        }
        self.playback.playing.set(true);
        self.note_reference();
        tell::<D>(News::Plays { body, plays: true });
        let overrides = Overrides::apply::<D>(body);
        if self.playback.playing.get() {
            self.playback.overrides.replace(Some(overrides));
        } else {
            overrides.undo::<D>(None);
        }
    }

    fn release(&self) {
        self.playback.playing.set(false);
        let id = self.body.id();
        // Each tick the engine puts a frozen body back to where it was before the last frame.
        if self.playback.has_written.take()
            && self.is_present()
            && find(id).is_some_and(|body| body::is_at_server::<D>(&body))
        {
            self.body.set_local(&self.playback.written.get());
        }
        D::registry().played.borrow_mut().remove(&id);
        tell::<D>(News::Plays { body: id, plays: false });
        let velocity = self.playback.parting_velocity.take().and_then(|(velocity, frame)| {
            let global = lock(&self.stream).references.global(frame).filter(is_usable)?;
            Some(velocity.carried(&global))
        });
        if let Some(overrides) = self.playback.overrides.take() {
            overrides.undo::<D>(velocity);
        }
        // The game goes on from the last values that it was sent.
        self.playback.has_values.set(true);
        self.apply_values();
    }
}
