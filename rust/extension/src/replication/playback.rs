//! A member that plays: it holds its body and writes a pose to it every frame.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use godot::prelude::*;
use smooth_core::is_usable;
use smooth_core::net::{Leap, Velocity};
use smooth_core::{Affine, Pose};

use super::lock;
use super::news::{News, tell};
use super::overrides::Overrides;
use super::registry::Replicated;
use super::sync_node::SyncNode;
use super::timeline::SharedTimeline;
use crate::engine::body;
use crate::engine::raw::Handle;
use crate::engine::{Dimension, Twin};

/// What a frame has to do to the body.
#[derive(Clone, Copy, PartialEq)]
enum Task {
    None,
    Write,
    Leap(Leap),
    /// It is to be taken over, given back or shifted first.
    Rearrange,
}

#[repr(C)] // Keeps what every frame reads together.
pub struct Playback<D: Dimension> {
    held: Cell<bool>,
    /// `shift` is set.
    shifted: Cell<bool>,
    /// `written` is set.
    has_written: Cell<bool>,
    task: Cell<Task>,
    /// The last frame found the body in motion, and nothing that a tick must attend to.
    pub cruising: Cell<bool>,
    handle: Handle<D>,
    written: Cell<D::EngineTransform>,
    hold: RefCell<Option<Overrides>>,
    /// The velocity, in the parent's space, that the body is to be given back with.
    pub parting_velocity: Cell<Option<Velocity<D>>>,
    /// The parent's global transform, as of a moment ago.
    parent_was: Cell<D::Affine>,
    /// This frame's origin shift, global and in the parent's space.
    shift: Cell<(D::Affine, D::Affine)>,
}

impl<D: Dimension> Playback<D> {
    pub fn new(body: &Gd<D::Node>) -> Self {
        Self {
            held: Cell::new(false),
            shifted: Cell::new(false),
            has_written: Cell::new(false),
            handle: Handle::of_node(body),
            task: Cell::new(Task::None),
            cruising: Cell::new(false),
            written: Cell::default(),
            hold: RefCell::new(None),
            parting_velocity: Cell::new(None),
            parent_was: Cell::new(D::Affine::IDENTITY),
            shift: Cell::new((D::Affine::IDENTITY, D::Affine::IDENTITY)),
        }
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.held.get()
    }
}

/// The epoch and playback time of the timeline last asked, which is nearly always the next too.
#[derive(Default)]
pub struct ClockCache(Option<(SharedTimeline, u32, Option<f64>)>);

impl ClockCache {
    #[inline]
    fn read(&mut self, timeline: &SharedTimeline) -> (u32, Option<f64>) {
        self.0.take_if(|(cached, ..)| !Arc::ptr_eq(cached, timeline));
        let (_, epoch, time) = self.0.get_or_insert_with(|| {
            let clock = &lock(timeline).clock;
            (timeline.clone(), clock.epoch(), clock.playback_time())
        });
        (*epoch, *time)
    }
}

impl<D: Replicated> SyncNode<D> {
    /// Works out this frame's pose. It calls nothing in the engine, so that the loop over all
    /// members stays tight. Returns whether [`Self::apply`] has anything to do.
    #[inline]
    pub fn prepare(&self, clocks: &mut ClockCache) -> bool {
        let (playback, stream) = (&self.playback, &mut *lock(&self.stream));
        let mut cruising = false;
        let task = if playback.shifted.get() || stream.plays() != playback.held.get() {
            Task::Rearrange
        } else if playback.held.get() {
            let (epoch, time) = clocks.read(&stream.timeline);
            stream.track.play(epoch, time).map_or(Task::None, |pose| {
                playback.written.set(Twin::from_core(pose.affine()));
                playback.has_written.set(true);
                cruising = !stream.track.is_settled() && stream.is_plain();
                stream.track.take_leap().map_or(Task::Write, Task::Leap)
            })
        } else {
            Task::None
        };
        playback.cruising.set(cruising);
        playback.task.set(task);
        task != Task::None
    }

    /// Does what [`Self::prepare`] found. May run a script.
    #[inline]
    pub fn apply(&self) {
        match self.playback.task.replace(Task::None) {
            Task::None => {}
            Task::Write => self.playback.handle.set_local(&self.playback.written.get()),
            Task::Leap(leap) => self.leap(leap),
            Task::Rearrange => self.rearrange(),
        }
    }

    #[cold]
    fn rearrange(&self) {
        self.confirm_shift();
        let plays = lock(&self.stream).plays();
        self.set_held(plays);
        let ready = self.is_present() && self.prepare(&mut ClockCache::default());
        if ready && self.playback.task.get() != Task::Rearrange {
            self.apply();
        }
    }

    #[cold]
    fn leap(&self, leap: Leap) {
        let before = D::global(&self.body);
        self.playback.handle.set_local(&self.playback.written.get());
        if !self.is_present() {
            return;
        }
        let after = D::global(&self.body);
        if is_usable(&before) && is_usable(&after) {
            let by = Pose::<D>::new(&before).move_to(&Pose::new(&after));
            let is_teleport = leap == Leap::Teleport;
            tell::<D>(News::Cut { body: self.body.instance_id(), by, is_teleport });
        }
    }

    /// A resting body is not written, so this has it put back if a script or physics moved it.
    pub fn guard_rest(&self) {
        if D::local(&self.body) != self.playback.written.get().to_core() {
            lock(&self.stream).track.unsettle();
        }
    }

    /// Takes the body over, or gives it back. May run a script.
    pub fn set_held(&self, held: bool) {
        if held == self.playback.held.get() {
            return;
        }
        if !held {
            return self.release();
        }
        let body = self.body_node();
        if !D::registry().held.borrow_mut().insert(body.instance_id()) {
            let problem =
                "another SmoothSync node plays this body back already. Remove one of them.";
            return self.complain("replicate", problem);
        }
        self.playback.held.set(true);
        self.note_parent();
        tell::<D>(News::Plays { body: body.instance_id(), plays: true });
        let hold = Overrides::take::<D>(&body);
        if self.playback.held.get() {
            self.playback.hold.replace(Some(hold));
        } else {
            hold.release::<D>(&body, None);
        }
    }

    fn release(&self) {
        self.playback.held.set(false);
        // Each tick the engine puts a frozen body back to where it was before the last frame.
        if self.is_present()
            && self.playback.has_written.take()
            && body::is_at_server::<D>(&self.body)
            && self.is_present()
        {
            self.playback.handle.set_local(&self.playback.written.get());
        }
        let velocity = self.playback.parting_velocity.take();
        let body = self.body_node();
        D::registry().held.borrow_mut().remove(&body.instance_id());
        tell::<D>(News::Plays { body: body.instance_id(), plays: false });
        let parent = velocity.map(|_| self.parent_global()).filter(is_usable);
        let velocity = velocity.zip(parent).map(|(velocity, parent)| velocity.carried(&parent));
        if let Some(hold) = self.playback.hold.take() {
            hold.release::<D>(&body, velocity);
        }
    }

    /// An origin shift. It changes the local transform unless the game makes it by moving a parent.
    pub fn shift(&self, by: &D::Affine) {
        self.confirm_shift();
        let parent = self.parent_global();
        let parent_moved = self.has_parent_moved(by);
        self.playback.parent_was.set(parent);
        let stream = &mut *lock(&self.stream);
        stream.recorder.possible_teleport();
        if let Some(local) = (*by * parent).relative_to(&parent)
            && !(parent_moved && self.playback.held.get())
        {
            stream.track.shift(&lock(&stream.timeline).clock, &local);
            self.playback.shift.set((*by, local));
            self.playback.shifted.set(true);
        }
    }

    /// Takes a shift back if the game went on to move the parent.
    #[cold]
    fn confirm_shift(&self) {
        let (by, local) = self.playback.shift.get();
        if self.playback.shifted.take()
            && self.has_parent_moved(&by)
            && let Some(back) = local.try_inverse()
        {
            self.note_parent();
            let stream = &mut *lock(&self.stream);
            stream.track.shift(&lock(&stream.timeline).clock, &back);
        }
    }

    pub fn note_parent(&self) {
        if self.playback.held.get() && !self.playback.shifted.get() {
            self.playback.parent_was.set(self.parent_global());
        }
    }

    fn has_parent_moved(&self, by: &D::Affine) -> bool {
        let (was, now) = (self.playback.parent_was.get(), self.parent_global());
        now.separation(&(*by * was)) < now.separation(&was)
    }

    /// The node that the body's transform is relative to.
    pub fn parent(&self) -> Option<Gd<Node>> {
        self.body_node().get_parent().filter(|_| !D::is_top_level(&self.body))
    }

    fn parent_global(&self) -> D::Affine {
        let parent = self.parent().and_then(|parent| parent.try_cast::<D::Node>().ok());
        parent.map_or(D::Affine::IDENTITY, |parent| D::global(&parent))
    }
}
