//! A body that a client moves ahead of its authority: where each input led there, and here.

use smooth_core::net::{Frame, Miss, Prediction, Snapshot};
use smooth_core::{Pose, Space, is_usable};

use super::reference::References;
use crate::engine::Dimension;
use crate::engine::raw::Handle;

/// Only the latest answers matter, however many a peer sends between two ticks.
const MOST_ANSWERS: usize = 8;

#[derive(Default)]
pub struct Predicting<S: Space> {
    pub number: u32,
    /// It has been set in this tick.
    is_new: bool,
    /// On the authority: the last input, and its tick's snapshot.
    applied: Option<(u32, Snapshot<S>)>,
    prediction: Prediction<S>,
    /// They wait for a tick's start, when a rigid body's node is where the physics has it.
    answers: Vec<(u32, Snapshot<S>)>,
}

impl<S: Space> Predicting<S> {
    /// Forgets all but the number.
    pub fn restart(&mut self) {
        *self = Self { number: self.number, is_new: self.is_new, ..Self::default() };
    }
}

impl<D: Dimension> Predicting<D> {
    pub fn set(&mut self, number: u32) {
        (self.number, self.is_new) = (number, true);
    }

    fn take_new(&mut self) -> Option<u32> {
        std::mem::take(&mut self.is_new).then_some(self.number)
    }

    /// On the authority, at a tick's end. Returns what to tell the predicting peer.
    pub fn apply(&mut self, now: Option<Snapshot<D>>) -> Option<(u32, Snapshot<D>)> {
        self.applied = self.take_new().zip(now).or(self.applied);
        self.applied
    }

    /// On the predicting peer, at a tick's end.
    pub fn record(&mut self, body: &Handle<D>, references: &mut References<D>) {
        if let Some(input) = self.take_new()
            && let Some(pose) = pose_in(self.prediction.frame(), body, references)
        {
            self.prediction.record(input, pose);
        }
    }

    pub fn shift(&mut self) {
        self.prediction.shift();
    }

    pub fn receive(&mut self, input: u32, truth: Snapshot<D>) {
        self.answers.push((input, truth));
        self.answers.drain(..self.answers.len().saturating_sub(MOST_ANSWERS));
    }

    /// The next error that the answers so far reveal.
    pub fn next_miss(&mut self) -> Option<Miss<D>> {
        while !self.answers.is_empty() {
            let (input, truth) = self.answers.remove(0);
            if let miss @ Some(_) = self.prediction.answer(input, &truth) {
                return miss;
            }
        }
        None
    }
}

fn pose_in<D: Dimension>(
    frame: Frame,
    body: &Handle<D>,
    references: &mut References<D>,
) -> Option<Pose<D>> {
    let transform = references.map(Frame::PARENT, frame)? * body.local()?;
    is_usable(&transform).then(|| Pose::new(&transform))
}

/// The body's local transform once it is mended, and the global move to that.
pub fn mended<D: Dimension>(
    miss: &Miss<D>,
    body: &Handle<D>,
    references: &mut References<D>,
) -> Option<(D::Affine, D::Affine)> {
    let before = pose_in(miss.frame, body, references)?;
    let (after, frame) = (miss.mend(&before), references.global(miss.frame)?);
    let local = references.map(miss.frame, Frame::PARENT)? * after.affine();
    let by = before.carried(&frame).move_to(&after.carried(&frame));
    (is_usable(&local) && is_usable(&by)).then_some((local, by))
}
