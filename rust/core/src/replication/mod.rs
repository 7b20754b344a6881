//! The protocol by which peers keep their bodies in step. It does no I/O, and has no clock of its own.
//!
//! A game has one [`Network`], with an [`Endpoint`] for each multiplayer API, and [`Nodes`] for each
//! dimension. They take packets, the time and what a [`Scene`] can tell, and give back packets and
//! [`Effect`]s. Whatever may run a script is left to the caller, between two steps:
//!
//! ```text
//! tick's start:  begin_tick, (look for walls), meet_tick, next_correction
//! tick's end:    receive, end_tick, (read properties), (ask synchronizers), send, take_parcels
//! frame:         receive, frame, (write), next_in_frame
//! ```

mod audience;
mod bindings;
mod bodies;
mod clocks;
mod effects;
mod endpoint;
mod frames;
mod hold;
mod ids;
mod link;
mod member;
mod network;
mod nodes;
mod outbox;
mod predicting;
mod publication;
mod replica;
mod riding;
mod scene;
mod seat;
mod settings;
mod shift;
mod state;
mod stream;
mod subscription;
mod synchronizers;
mod table;
mod turn;
mod values;

pub use clocks::{ClockRef, Clocks, Timeline};
pub use effects::{Effect, Notice, Problem};
pub use endpoint::Endpoint;
pub use member::{Member, Needs};
pub use network::Network;
pub use nodes::{Nodes, Sweep, Unread};
pub use outbox::Parcel;
pub use scene::{Body, EVERYONE, Kind, Peer, SERVER, Scene, Tick};
pub use settings::Settings;
pub use state::Push;
pub use values::Reading;
