//! The last two ticks of something that moves, and the jumps that wait on them.
//!
//! A history is told of calls and shown transforms, all in one space of its owner's choosing. It
//! knows nothing of nodes. Where nothing but the size of a move can decide, [`dwarfs`] does.

mod averaging;
mod beat;
mod curve;
pub mod eye;
mod jump;
mod lag;
mod last_resort;
mod mode;
mod numbers;
mod pose;
mod reading;
mod rhythm;
mod span;
mod trail;
mod verdict;
mod waiting;

pub use beat::Beat;
pub use curve::Curve;
pub use jump::{Cut, CutMade, Moment, Report};
pub use last_resort::dwarfs;
pub use mode::Mode;
pub use numbers::Numbers;
pub use pose::History;
pub use reading::{Arrival, Momentum, Reading};
pub use span::{FAST_TURN, Span};
pub use trail::Slip;
pub use verdict::Likeness;
