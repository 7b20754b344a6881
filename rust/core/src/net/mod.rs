//! Networked motion: stamped snapshots on one side, smooth playback on the other.
//!
//! A [`Recorder`] turns a body's transform, sampled once a tick, into [`Snapshot`]s. [`codec`]
//! makes bytes of one and [`packet`] bundles many. On the receiver each object has a [`Track`],
//! and all tracks of one sender share a [`Clock`], which chooses the instant that they show.

mod arrivals;
mod clock;
pub mod codec;
mod correction;
mod curve;
mod forecast;
mod history;
pub mod packet;
mod recorder;
mod snapshot;
mod track;

pub use clock::{Clock, Limits};
pub use recorder::{Outgoing, Recorder};
pub use snapshot::{Dropped, Snapshot, Velocity};
pub use track::{Leap, Track};
