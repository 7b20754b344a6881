//! What a node does with its body's motion. It keeps only what that takes.

use std::collections::VecDeque;

use super::scene::Peer;
use super::settings::Settings;
use crate::Space;
use crate::net::{Miss, Prediction, Recorder, Snapshot, Track};

/// Only the latest answers matter, however many a peer sends between two ticks.
const MOST_ANSWERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Outside the tree, or with `replicate` off.
    Free,
    Authority,
    Remote,
    /// Gets the authority's snapshots, but the game moves the body.
    Predicted,
}

impl Role {
    /// `own_id` is `None` without a multiplayer peer, when nobody else can move the body.
    #[inline]
    pub(super) fn of(settings: &Settings, authority: Peer, own_id: Option<Peer>) -> Self {
        match own_id {
            _ if !settings.replicate => Self::Free,
            Some(own) if own != authority && own == settings.predicted_by => Self::Predicted,
            Some(own) if own != authority => Self::Remote,
            _ => Self::Authority,
        }
    }

    #[inline]
    pub(super) fn listens(self) -> bool {
        matches!(self, Self::Remote | Self::Predicted)
    }
}

/// The snapshot of the tick in which the authority applied the input with this number.
pub(super) type Outcome<S> = (u32, Snapshot<S>);

#[derive(Debug)]
#[repr(u8)] // Puts the tag next to what every tick and frame reads.
pub(super) enum Replica<S: Space> {
    /// It records for the game's own transport, until it is given a snapshot to play.
    Free(Recorder<S>),
    /// With the outcome of the last input.
    Sends(Recorder<S>, Option<Box<Outcome<S>>>),
    Plays(Track<S>),
    Predicts(Track<S>, Box<Predictor<S>>),
}

impl<S: Space> Replica<S> {
    /// A recorder goes on from the count of `cuts`.
    pub fn new(role: Role, cuts: u8) -> Self {
        match role {
            Role::Free => Self::Free(Recorder::new(cuts)),
            Role::Authority => Self::Sends(Recorder::new(cuts), None),
            Role::Remote => Self::Plays(Track::default()),
            Role::Predicted => Self::Predicts(Track::default(), Box::default()),
        }
    }

    #[inline]
    pub fn recorder(&mut self) -> Option<&mut Recorder<S>> {
        match self {
            Self::Free(recorder) | Self::Sends(recorder, _) => Some(recorder),
            Self::Plays(_) | Self::Predicts(..) => None,
        }
    }

    #[inline]
    pub fn track(&mut self) -> Option<&mut Track<S>> {
        match self {
            Self::Plays(track) | Self::Predicts(track, _) => Some(track),
            Self::Free(_) | Self::Sends(..) => None,
        }
    }

    #[inline]
    pub fn predictor(&mut self) -> Option<&mut Predictor<S>> {
        if let Self::Predicts(_, predictor) = self { Some(predictor) } else { None }
    }
}

/// A client's predictions, and the authority's answers to them.
#[derive(Debug, Default)]
pub(super) struct Predictor<S: Space> {
    pub prediction: Prediction<S>,
    /// They wait for a tick's start, when a rigid body's node is where the physics has it.
    answers: VecDeque<Outcome<S>>,
}

impl<S: Space> Predictor<S> {
    /// Returns whether it is the first to wait.
    pub fn receive(&mut self, answer: Outcome<S>) -> bool {
        self.answers.push_back(answer);
        self.answers.drain(..self.answers.len().saturating_sub(MOST_ANSWERS));
        self.answers.len() == 1
    }

    /// The next error that the answers so far reveal.
    pub fn next_miss(&mut self) -> Option<Miss<S>> {
        let mut answers = std::iter::from_fn(|| self.answers.pop_front());
        answers.find_map(|(input, truth)| self.prediction.answer(input, &truth))
    }
}
