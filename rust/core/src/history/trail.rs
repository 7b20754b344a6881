//! What a history keeps while its picture is out of step with its span.

use super::lag::Lag;
use super::span::Span;
use crate::{Pose, Space};

#[derive(Clone, Debug, Default)]
pub struct Trail<S: Space> {
    pub lag: Lag<S>,
    pub pause: Option<Pause<S>>,
}

/// How a picture was moving when it was held.
#[derive(Clone, Copy, Debug)]
pub struct Pause<S: Space> {
    pub span: Span<S>,
    /// Where it was held, if a tick has since let it go on.
    pub held: Option<Pose<S>>,
}

/// The engine's fraction has gone `ticks` further than the frame's time accounts for. That is to be
/// spread over `seconds`.
#[derive(Clone, Copy, Debug)]
pub struct Slip {
    pub ticks: f32,
    pub seconds: f32,
}
