//! Networked motion: stamped snapshots on one side, smooth playback on the other.
//!
//! A [`Recorder`] turns a body's transform, sampled once a tick, into [`Snapshot`]s, and [`values`]
//! does the same for its properties. [`packet`] makes bytes of many, and [`codec`] of one. On the
//! receiver each body has a [`Track`], and all tracks of one sender share a [`Clock`], which chooses
//! the instant that they show.
//!
//! Whatever bytes arrive, in whatever order, nothing here panics, grows without bound or gives a
//! pose that is not finite.

mod arrivals;
mod bits;
mod budget;
mod clock;
pub mod codec;
mod correction;
mod curve;
mod demand;
mod fence;
mod forecast;
mod history;
mod kept;
pub mod packet;
mod prediction;
mod recorder;
mod snapshot;
mod track;
pub mod values;
pub mod variant;

pub use budget::Budget;
pub use clock::{Clock, Reading};
pub use demand::Limits;
pub use fence::{Course, Wall};
pub use prediction::{Miss, Prediction};
pub use recorder::{Outgoing, Recorder};
pub use snapshot::{Counts, Dropped, Frame, Snapshot, Velocity};
pub use track::{Handover, Leap, Track};
