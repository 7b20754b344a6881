//! Playback's hold on a body: taking it over, placing it in frames and ticks, and giving it back.

use super::effects::{Effect, Problem};
use super::replica::Replica;
use super::scene::{Kind, Scene};
use super::stream::Stream;
use super::turn::Turn;
use crate::net::{Course, Frame, Leap, Reading, Velocity};
use crate::world::Key;
use crate::{Space, is_usable};

/// What a frame has for a body.
pub(super) enum Picture<S: Space> {
    None,
    Local(S::Affine),
    /// Its pose is in another node's space, or has just left that. So that node comes first.
    Relative,
}

#[derive(Debug, Default)]
#[repr(C)] // Keeps what every frame touches together.
pub(super) struct Hold<S: Space> {
    is_held: bool,
    /// Where the body was last put.
    written: Option<S::Affine>,
    /// The velocity that the body is to be given back with, and its frame.
    parting: Option<Box<(Velocity<S>, Frame)>>,
}

impl<S: Space> Hold<S> {
    #[inline]
    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn part_with(&mut self, velocity: Option<(Velocity<S>, Frame)>) {
        self.parting = velocity.map(Box::new);
    }

    /// Takes the body over, unless another node has.
    #[cold]
    pub fn take<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        self.is_held = turn.network.bodies.hold(turn.body.key);
        match self.is_held {
            true => turn.cause(Effect::Hold { body: turn.body.key }),
            false => turn.complain(Problem::PlayedTwice),
        }
    }

    /// Gives the body back, if it is held. It is put right only while it `is_present` in the tree.
    pub fn release<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, is_present: bool) {
        if !self.is_held {
            return;
        }
        let (Self { written, parting, .. }, body) = (std::mem::take(self), turn.body.key);
        turn.network.bodies.release(body);
        let velocity = parting.filter(|_| is_present).and_then(|parting| {
            let (velocity, frame) = *parting;
            Some(velocity.carried(&turn.stream.frames.global(turn.scene, frame).filter(is_usable)?))
        });
        let written = written.filter(|_| is_present);
        turn.cause(Effect::Release { body, written, velocity });
        // The game goes on from the last values that it was sent.
        let values = is_present.then(|| show_values(turn.node, body, turn.stream));
        turn.cause(values.flatten());
    }

    /// Plays the pose and the values at a reading of their clock.
    #[inline]
    pub fn play<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, reading: &Reading) -> Picture<S> {
        let stream = &mut *turn.stream;
        let Replica::Plays(track) = &mut stream.replica else { return Picture::None };
        let pose = track.play(reading);
        if let Some(values) = &mut stream.values {
            values.play(reading.epoch, track.shown_time(), track.guess());
        }
        if !stream.frames.is_parent(track.frame()) || track.crossing().is_some() {
            return Picture::Relative;
        }
        let Some(local) = pose.map(|pose| pose.affine()) else { return Picture::None };
        self.written = Some(local);
        let Some(leap) = track.take_leap() else { return Picture::Local(local) };
        let (body, is_teleport) = (turn.body.key, leap == Leap::Teleport);
        turn.cause(Effect::Leap { body, to: local, is_teleport });
        Picture::None
    }

    /// Places a body whose pose is not in the parent's space, by where its frame is now.
    pub fn follow_frame<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) -> Option<Effect<S>> {
        let (stream, body) = (&mut *turn.stream, turn.body.key);
        let track = stream.replica.track().filter(|_| self.is_held)?;
        let pose = track.last_motion()?.0;
        let to = *self
            .written
            .insert(stream.frames.map(turn.scene, track.frame(), Frame::PARENT)? * pose.affine());
        match track.take_leap() {
            Some(leap) => Some(Effect::Leap { body, to, is_teleport: leap == Leap::Teleport }),
            None => (turn.scene.local(&turn.body.handle) != Some(to))
                .then_some(Effect::Move { body, to }),
        }
    }

    /// A resting body is not written, so this has it put back if a script or physics moved it.
    #[inline]
    pub fn guard_rest<T: Scene<S>>(&self, turn: &mut Turn<S, T>) {
        if let Some(track) =
            turn.stream.replica.track().filter(|it| self.is_held && it.is_settled())
            && turn.scene.local(&turn.body.handle) != self.written
        {
            track.unsettle();
        }
    }

    /// The way that a physics body will be guessed along within so many seconds, if that has not
    /// been looked at for walls. With where its frame is.
    #[inline]
    pub fn course<T: Scene<S>>(
        &self,
        turn: &mut Turn<S, T>,
        ahead: f64,
    ) -> Option<(Course<S>, S::Affine)> {
        let is_solid = self.is_held && turn.body.kind != Kind::Plain;
        let course = turn.stream.replica.track().filter(|_| is_solid)?.course(ahead)?;
        Some((course, turn.stream.frames.global(turn.scene, course.frame).filter(is_usable)?))
    }

    /// Gives a physics body what the physics needs in a tick, which is `ahead` of the last frame.
    ///
    /// A body that others may stand on is put where it is at that instant: physics takes its
    /// velocity from its moves between ticks, and those are uneven if they are made in frames. A
    /// character gets the velocity that it is seen with. On a ship that is its own, as after
    /// `move_and_slide()`.
    pub fn meet_tick<T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        ahead: f64,
    ) -> Option<Effect<S>> {
        let (stream, body) = (&mut *turn.stream, turn.body.key);
        let clock = stream.clock(&mut turn.network.clocks);
        let timeline = turn.network.clocks.get(clock);
        let track = stream.replica.track().filter(|_| self.is_held)?;
        match turn.body.kind {
            Kind::Platform if !timeline.is_manual() && stream.frames.is_parent(track.frame()) => {
                let to = track.pose_ahead(ahead * timeline.clock.rate())?.affine();
                Some(Effect::Move { body, to: *self.written.insert(to) })
            }
            Kind::Character => {
                let (motion, frame) =
                    (track.last_motion()?, stream.frames.global(turn.scene, track.frame())?);
                Some(Effect::Walk { body, velocity: motion.1.carried(&frame).linear })
            }
            Kind::Plain | Kind::Platform => None,
        }
    }
}

/// Hands over the values that playback has reached.
pub(super) fn show_values<S: Space>(
    node: Key,
    body: Key,
    stream: &mut Stream<S>,
) -> Option<Effect<S>> {
    let values = stream.values.as_mut().filter(|values| values.has_shown())?.take_shown();
    Some(Effect::Show { node, body, values })
}
