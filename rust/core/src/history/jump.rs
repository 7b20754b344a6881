//! The words for cuts: what asks for one, and what comes of it.

use crate::Space;

/// A reason to cut, the most certain first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut<S: Space> {
    /// The target is at this transform, or is about to be.
    To(S::Affine),
    /// The move of this tick or frame is a jump, unless it just repeats the move before.
    Snap,
    /// The engine's reset: a snap that gives way to any other call.
    Reset,
    /// Nobody saw where it was, or it is tied to something that jumped: within this many samples,
    /// a move that its motion does not explain is a jump.
    Likely(u8),
    /// It was resumed or reparented: a move outside a tick placed it anew.
    Possible,
}

/// When a call is made. A manual node's calls all count as made between ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    InTick,
    BetweenTicks,
}

/// What users hear of a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// Nothing, as for spawning and showing.
    None,
    New,
    /// This is the rest of the jump that was reported last.
    Amended,
}

/// A cut that a history has made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CutMade<S: Space> {
    /// The turn and move from the old place to the new.
    pub by: S::Affine,
    pub report: Report,
}
