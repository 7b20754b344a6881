//! Origin shifts and warps, as they concern the network.
//!
//! A shift changes a body's poses unless the game makes it by moving their frame of reference. It
//! may do that before or after the call, so a receiver decides only at the next frame.

use super::scene::Scene;
use super::turn::Turn;
use crate::{Affine, Space};

#[derive(Debug, Default)]
#[repr(C)] // Puts what every frame reads first.
pub(super) struct Shift<S: Space> {
    /// The shift that is waiting, global and in the frame of reference.
    waiting: Option<Box<(S::Affine, S::Affine)>>,
    /// The global transform of that frame, as of a moment ago.
    reference_was: S::Affine,
}

impl<S: Space> Shift<S> {
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// The body is about to be moved by `by`, or just has been.
    pub fn announce<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, by: &S::Affine) {
        self.confirm(turn);
        let Some(reference) = reference(turn) else { return };
        let Some(local) = (*by * reference).relative_to(&reference) else { return };
        if let Some(recorder) = turn.stream.replica.recorder() {
            return recorder.shift(&local);
        }
        turn.stream.replica.predictor().into_iter().for_each(|it| it.prediction.shift());
        self.waiting = (!self.has_reference_moved(turn, by)).then(|| Box::new((*by, local)));
        self.reference_was = reference;
    }

    /// Carries the snapshots along, unless the game went on to move their frame.
    #[inline]
    pub fn confirm<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        let Some(waiting) = self.waiting.take() else { return };
        if !self.has_reference_moved(turn, &waiting.0) {
            let clock = turn.stream.clock(&mut turn.network.clocks);
            let clock = &turn.network.clocks.get(clock).clock;
            turn.stream
                .replica
                .track()
                .into_iter()
                .for_each(|track| track.shift(clock, &waiting.1));
        }
        self.note_reference(turn);
    }

    pub fn note_reference<T: Scene<S>>(&mut self, turn: &mut Turn<S, T>) {
        if !self.is_waiting() && turn.stream.replica.track().is_some() {
            self.reference_was = reference(turn).unwrap_or(self.reference_was);
        }
    }

    fn has_reference_moved<T: Scene<S>>(&self, turn: &mut Turn<S, T>, by: &S::Affine) -> bool {
        let was = self.reference_was;
        reference(turn).is_some_and(|now| now.separation(&(*by * was)) < now.separation(&was))
    }
}

fn reference<S: Space, T: Scene<S>>(turn: &mut Turn<S, T>) -> Option<S::Affine> {
    let frame = turn.stream.frame();
    turn.stream.frames.global(turn.scene, frame)
}
