//! Following a target that moves in ticks: sample, blend, damp, place.
//!
//! [`Span`] is the whole of plain interpolation. [`Follower`] builds every other behaviour on it.

mod curve;
mod cut;
mod damper;
mod follower;
mod portal;
mod reference;
mod settings;
mod span;
mod track;

pub use cut::Cut;
pub use follower::{Event, Follower, Frame, Jump, Report, Sample};
pub use portal::Gate;
pub use settings::{Channels, Damping, DampingMode, Mode, Settings};
pub use span::Span;
pub use track::{Momentum, Reading};
