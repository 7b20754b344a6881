//! One node's snapshots and values, outgoing or incoming. It knows nothing of peers.

use super::clocks::{ClockRef, Clocks};
use super::effects::{Problem, Told};
use super::frames::Frames;
use super::replica::{Replica, Role};
use super::scene::{Kind, Scene};
use super::settings::{Schedule, Settings};
use super::values::{Reading, Values};
use crate::net::{Dropped, Frame, Handover, Recorder, Snapshot, Track, Velocity, values};
use crate::world::Key;
use crate::{Affine, Matrix, Pose, Space, Vector, is_usable};

/// How a body moved when it was last drawn or sampled.
#[derive(Clone, Copy, Debug)]
pub(super) struct LastMotion<S: Space> {
    pub motion: (Pose<S>, Velocity<S>),
    /// The velocity to give the body back with.
    pub parting: Option<Velocity<S>>,
    pub frame: Frame,
    cuts: u8,
    time: f64,
}

#[derive(Debug)]
#[repr(C)] // Keeps what every tick and frame reads together.
pub(super) struct Stream<S: Space> {
    settings: Settings,
    /// `None` until one is needed.
    clock: Option<ClockRef>,
    /// The manual clock that the last stamp came from, if there was a stamp.
    stamped_by: Option<Option<u64>>,
    /// `input_number`, and whether it has been set in this tick.
    input: Option<(u32, bool)>,
    /// `None` while the list is empty.
    pub values: Option<Box<Values>>,
    pub frames: Frames<S>,
    pub replica: Replica<S>,
    /// The count of cuts that the next recorder goes on from.
    cuts: u8,
    kind: Kind,
    least_volume: f32,
    /// The newest `state`, if it was of version 2.
    pub assigned_state: Option<Box<[u8]>>,
    told: Told,
}

impl<S: Space> Default for Stream<S> {
    fn default() -> Self {
        let (settings, clock, stamped_by, input, values, frames) = Default::default();
        let (cuts, kind, least_volume, assigned_state, told) = Default::default();
        let replica = Replica::new(Role::Free, cuts);
        Self {
            settings,
            clock,
            stamped_by,
            input,
            values,
            frames,
            replica,
            cuts,
            kind,
            least_volume,
            assigned_state,
            told,
        }
    }
}

impl<S: Space> Stream<S> {
    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.pass_settings_on();
    }

    pub fn set_body(&mut self, kind: Kind, least_volume: f32) {
        (self.kind, self.least_volume) = (kind, least_volume);
        self.pass_settings_on();
    }

    pub fn set_properties(&mut self, paths: &[String]) {
        self.values = (!paths.is_empty()).then(|| Box::new(Values::new(paths)));
        self.replica.track().into_iter().for_each(|track| track.set_has_blended_values(false));
    }

    /// That of the list of properties.
    #[inline]
    pub fn checksum(&self) -> u16 {
        self.values.as_ref().map_or(0, |values| values.checksum())
    }

    pub fn input(&self) -> Option<u32> {
        self.input.map(|(number, _)| number)
    }

    pub fn set_input(&mut self, number: Option<u32>) {
        self.input = number.map(|number| (number, true));
        match &mut self.replica {
            Replica::Sends(_, outcome) if number.is_none() => *outcome = None,
            Replica::Predicts(_, predictor) if number.is_none() => **predictor = Default::default(),
            _ => {}
        }
    }

    /// The input that has been applied in this tick.
    #[inline]
    pub fn take_input(&mut self) -> Option<u32> {
        self.input.as_mut().and_then(|(number, is_new)| std::mem::take(is_new).then_some(*number))
    }

    /// Whether the body is ours to move.
    #[inline]
    pub fn plays(&self) -> bool {
        matches!(self.replica, Replica::Plays(_))
    }

    /// The problem, unless its like has been told of this node before.
    pub fn first(&mut self, problem: Problem) -> Option<Problem> {
        self.told.first(problem)
    }

    #[inline]
    pub fn clock(&mut self, clocks: &mut Clocks) -> &ClockRef {
        self.clock.get_or_insert_with(|| clocks.add())
    }

    pub fn known_clock(&self) -> Option<&ClockRef> {
        self.clock.as_ref()
    }

    /// Moves to another clock. With `takes_along` the snapshots are received again; else the
    /// authority has to be asked, since an old one would give the clock a false idea of its time.
    pub fn use_clock(&mut self, clocks: &mut Clocks, clock: Option<ClockRef>, takes_along: bool) {
        if self.clock == clock {
            return;
        }
        let track = self.current_track(clocks).filter(|_| takes_along);
        let snapshots: Vec<_> = track.iter().flat_map(|track| track.snapshots()).collect();
        self.clock = clock;
        self.replica.track().into_iter().for_each(|track| track.restart(None));
        // They were checked once. Those that the new clock has no use for are not news.
        snapshots.into_iter().for_each(|snapshot| _ = self.receive(clocks, snapshot));
    }

    /// Forgets everything sent and received. Values that are waiting are shown at once. With
    /// `continues`, the count of cuts goes on as it is, since another sender takes it over.
    pub fn restart(&mut self, role: Role, continues: bool) {
        let reached = match &self.replica {
            Replica::Free(recorder) | Replica::Sends(recorder, _) => {
                self.cuts = recorder.cuts_after_restart();
                recorder.cuts()
            }
            Replica::Plays(track) | Replica::Predicts(track, _) => track.cuts(),
        };
        self.cuts = reached.filter(|_| continues).unwrap_or(self.cuts);
        self.replica = Replica::new(role, self.cuts);
        self.values.iter_mut().for_each(|values| values.restart());
        (self.stamped_by, self.assigned_state) = (None, None);
        self.pass_settings_on();
    }

    /// Has playback go on from how the body moved under another sender.
    pub fn hand_over(&mut self, clocks: &mut Clocks, last: LastMotion<S>) {
        let (now, clock) = (clocks.now(), self.clock(clocks));
        let timeline = clocks.caught_up(clock);
        let age = if timeline.is_manual() { 0.0 } else { (now - last.time).max(0.0) };
        let handover =
            Handover::new(last.motion, last.frame, last.cuts, timeline.clock.now() - age);
        self.replica.track().into_iter().for_each(|track| track.restart(Some(handover)));
    }

    pub fn last_motion(&self, clocks: &Clocks) -> Option<LastMotion<S>> {
        let (motion, frame, cuts, time) = match &self.replica {
            Replica::Free(it) | Replica::Sends(it, _) => {
                (it.motion(), it.frame(), it.cuts(), clocks.sampled())
            }
            Replica::Plays(it) => (it.last_motion(), it.frame(), it.cuts(), clocks.drawn()),
            Replica::Predicts(..) => return None,
        };
        let parting = match &self.replica {
            Replica::Plays(track) => track.parting_velocity(),
            _ => motion.map(|motion| motion.1),
        };
        Some(LastMotion { motion: motion?, parting, frame, cuts: cuts?, time })
    }

    /// The frame that the body's poses are in at present.
    pub fn frame(&self) -> Frame {
        match &self.replica {
            Replica::Free(recorder) | Replica::Sends(recorder, _) => recorder.frame(),
            Replica::Plays(track) | Replica::Predicts(track, _) => track.frame(),
        }
    }

    /// Samples the body in its frame, and returns the stamp. `None` if there is no recorder, or
    /// the transform cannot be used.
    #[inline]
    pub fn record(
        &mut self,
        scene: &impl Scene<S>,
        clocks: &mut Clocks,
        body: Key,
        local: Option<S::Affine>,
    ) -> Option<f64> {
        let (tick, clock) = (clocks.tick(), self.clock(clocks));
        let (time, source) = clocks.get(clock).stamp(tick);
        let recorder = self.replica.recorder()?;
        // Stamps from another source than before begin a new story.
        if self.stamped_by.replace(source).is_some_and(|before| before != source) {
            recorder.restart();
            self.values.iter_mut().for_each(|values| values.restart());
            clocks.count_restart();
        }
        let relative = self.settings.relative_to.and_then(|node| {
            let transform = scene.global(body)?.relative_to(&scene.global(node)?)?;
            Some((self.frames.frame_of(Some(node)), transform))
        });
        let (frame, transform) = relative.or(local.map(|local| (self.frames.parent(), local)))?;
        if !is_usable(&transform) {
            return None;
        }
        if frame != recorder.frame() {
            recorder.change_frame(frame, self.frames.map(scene, frame, recorder.frame()));
        }
        recorder.sample(time, &transform);
        Some(time)
    }

    /// Announces a teleport, before or after its move.
    pub fn teleport(&mut self) {
        self.replica.recorder().into_iter().for_each(Recorder::teleport);
    }

    /// Takes the properties' values for the stamp that the pose has just been recorded with.
    pub fn record_values<'a>(&mut self, time: f64, readings: impl Iterator<Item = Reading<'a>>) {
        if let Some((values, recorder)) = self.values.as_mut().zip(self.replica.recorder()) {
            values.record(time, recorder.has_cut(), readings);
        }
    }

    /// Whether something has to go out before it is due.
    #[inline]
    pub fn has_news(&mut self) -> bool {
        self.replica.recorder().is_some_and(|recorder| recorder.has_news(false))
            || self.values.as_ref().is_some_and(|values| values.has_news(false))
    }

    /// Keeps the books of a tick in which there is nobody to send to.
    pub fn skip_outgoing(&mut self, Schedule { is_due, interval }: Schedule) {
        self.replica.recorder().into_iter().for_each(|it| it.outgoing(is_due, interval, drop));
        self.values.iter_mut().flat_map(|values| values.outgoing(is_due)).for_each(drop);
    }

    /// Starts loading what [`Self::receive`] reads, which in a crowd has long left the cache.
    #[inline]
    pub fn prepare_to_receive(&mut self, scene: &impl Scene<S>) {
        let memory = self.replica.track().into_iter().flat_map(|track| track.hot_memory());
        memory.for_each(|(start, bytes)| scene.prefetch(start, bytes));
    }

    /// Starts loading what the recorder reads to send.
    #[inline]
    pub fn prepare_to_send(&mut self, scene: &impl Scene<S>) {
        let memory = self.replica.recorder().into_iter().flat_map(|recorder| recorder.hot_memory());
        memory.for_each(|(start, bytes)| scene.prefetch(start, bytes));
    }

    /// The newest snapshot, if the game is to hear of it.
    #[inline]
    pub fn newest_for_game(&self) -> Option<Snapshot<S>> {
        if let Replica::Predicts(track, _) = &self.replica { track.newest() } else { None }
    }

    /// The body comes into view again. Whatever it has done meanwhile is no motion to show.
    pub fn lose_past(&mut self) {
        if let Replica::Plays(track) = &mut self.replica {
            track.lose_past();
            self.values.iter_mut().for_each(|values| values.restart());
        }
    }

    /// A free stream plays from its first good snapshot on.
    pub fn receive(
        &mut self,
        clocks: &mut Clocks,
        mut snapshot: Snapshot<S>,
    ) -> Result<(), Dropped> {
        if snapshot.pose.stretch.determinant().abs() < self.least_volume {
            let scale = self.least_volume.powf(1.0 / S::Vector::AXES as f32);
            snapshot.pose.stretch = S::Matrix::IDENTITY * scale;
        }
        let clock = self.clock(clocks);
        let clock = &mut clocks.caught_up(clock).clock;
        if let Some(track) = self.replica.track() {
            return track.receive(clock, snapshot);
        }
        let mut track = Track::default();
        set_up(&mut track, &self.settings, self.kind);
        track.receive(clock, snapshot)?;
        if track.held() > 0 {
            self.cuts = self.replica.recorder().map_or(self.cuts, |it| it.cuts_after_restart());
            self.replica = Replica::Plays(track);
        }
        Ok(())
    }

    /// Takes in a value from a sender with the same list, and this count of restarts.
    pub fn receive_value(
        &mut self,
        clocks: &mut Clocks,
        index: u32,
        key: values::Key,
        restarts: u16,
    ) {
        let clock = self.clock(clocks);
        let clock = &mut clocks.caught_up(clock).clock;
        let Some((values, track)) = self.values.as_mut().zip(self.replica.track()) else { return };
        if clock.admit_restarts(restarts) {
            if key.lead > 0.0 {
                track.set_has_blended_values(true);
                track.hear_stamp(clock, key.time);
            }
            values.receive(clock.epoch(), index, key);
        }
    }

    /// The track, without the snapshots that a reset of the clock has made void.
    pub fn current_track(&mut self, clocks: &mut Clocks) -> Option<&mut Track<S>> {
        let track = self.replica.track()?;
        self.clock.iter().for_each(|clock| track.follow(&clocks.get(clock).clock));
        Some(track)
    }

    /// The pose at a time of the sender's: from the snapshots that came or, on the sender, went.
    pub fn sample(&mut self, clocks: &mut Clocks, time: f64) -> Option<(Pose<S>, Frame)> {
        let Settings { precision, max_extrapolation, .. } = self.settings;
        match self.replica.recorder() {
            Some(recorder) => recorder.drawn(time, precision as f32, max_extrapolation as f32),
            None => self.current_track(clocks)?.sample(time),
        }
    }

    /// Playback's transform and velocity in the parent's space, at the clock's present time.
    pub fn local_motion(
        &mut self,
        scene: &impl Scene<S>,
        clocks: &mut Clocks,
    ) -> Option<(S::Affine, S::Vector)> {
        let track = self.replica.track()?;
        let (pose, velocity) = track.motion(&clocks.get(self.clock.as_ref()?).clock)?;
        if self.frames.is_parent(track.frame()) {
            return Some((pose.affine(), velocity.linear));
        }
        let to_local = self.frames.map(scene, track.frame(), Frame::PARENT)?;
        Some((to_local * pose.affine(), to_local.basis().apply(velocity.linear)))
    }

    /// The sender's time that the body shows.
    pub fn playback_time(&mut self, clocks: &mut Clocks) -> Option<f64> {
        let (tick, clock) = (clocks.tick(), self.clock(clocks));
        let timeline = clocks.get(clock);
        let own = self.replica.track().and_then(|track| track.playback_time(&timeline.clock));
        own.or_else(|| timeline.playback_time(tick))
    }

    fn pass_settings_on(&mut self) {
        let (settings, kind) = (&self.settings, self.kind);
        self.replica.track().into_iter().for_each(|track| set_up(track, settings, kind));
        let set = |recorder: &mut Recorder<S>| recorder.with_velocity = settings.send_velocity;
        self.replica.recorder().into_iter().for_each(set);
    }
}

fn set_up<S: Space>(track: &mut Track<S>, settings: &Settings, kind: Kind) {
    track.set_max_extrapolation(settings.max_extrapolation as f32);
    track.expect_interval(settings.send_rate.recip().max(0.001) as f32);
    track.set_character(kind == Kind::Character);
}
