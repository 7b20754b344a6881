//! Many bodies' messages in one datagram. docs/network-format.md is the specification.
//!
//! A packet can be read without any other. Within it, what neighbouring messages have in common
//! is written once: their time, the layout of their poses, and nearly all of their ids. `state`
//! version 2 is such a packet for one body, without the first four bytes.

mod reader;
mod rounding;
mod writer;

use std::sync::Arc;

pub use reader::{Reader, read, read_state};
pub use rounding::as_received;
pub use writer::Writer;

use super::codec::Record;
use super::{Counts, Dropped, Frame, Snapshot};
use crate::Space;

/// Tells our packets from a game's own on the same connection.
pub const MAGIC: [u8; 4] = *b"\xF5SMO";

pub const VERSION: u8 = 2;

/// Stays below the usual MTU with the transport's own headers, so that no packet is fragmented.
pub const LARGEST: usize = 1200;

/// Bounds a receiver's table. A sender numbers its bodies from 1.
pub const LAST_ID: u32 = (1 << 18) - 1;

/// A request for this id asks for every body.
pub const ALL_BODIES: u32 = 0;

pub const LONGEST_PATH: usize = 1024;

/// ENet's limit, the highest of any transport.
const MOST_PEERS: usize = 4096;

/// The longest time between snapshots that a sender may declare, in seconds.
const LONGEST_INTERVAL: f32 = 10.0;

/// A value's time of departure is told in these seconds.
const LEAD_UNIT: f32 = 1e-4;

/// What follows a zero bit. A one is followed by a pose.
const INPUT: u32 = 0;
const TIME: u32 = 1;
const LAYOUT: u32 = 2;
const VALUE: u32 = 3;
const BIND: u32 = 4;
const UNBIND: u32 = 5;
const REQUEST: u32 = 6;
const VIEWERS: u32 = 7;

/// Something that is said about one body.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Pose(WirePose),
    /// To the peer that predicts the body: where the input with this number has led.
    Outcome(u32, WirePose),
    /// Of the property with this index.
    Value(u32, Key),
    Bind(Binding),
    /// Nothing more will come, and the id may soon stand for another body.
    Unbind,
    /// Asks for the binding and the present state. The id is the receiver's.
    Request,
    /// From the server to a body's authority: the peers that may see it. `None` is all.
    Viewers(Option<Vec<i32>>),
}

/// A property's value at a time of the sender's.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub time: f64,
    /// For how many seconds it has been on its way here. 0 is a step.
    pub lead: f32,
    pub bytes: Arc<[u8]>,
}

/// What an id stands for. Paths start at the multiplayer root, or in a `state` at the body.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding {
    pub path: String,
    /// The frame that poses are in from now on, and the node that it stands for.
    pub frame: Frame,
    pub reference: Reference,
    /// A [`checksum`] of the list of properties.
    pub properties: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reference {
    #[default]
    World,
    /// The node at the body's path without its last name.
    Parent,
    Node(String),
}

/// What consecutive poses usually share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Layout {
    flags: u8,
    shifts: u8,
    frame: u8,
    /// 0 is exact.
    precision: f32,
    /// 0 is not declared.
    interval: f32,
}

/// A snapshot of either dimension, ready to be written or just read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WirePose {
    layout: Layout,
    record: Record,
}

impl WirePose {
    /// Rounds to `precision`, unless the body rests or is too far out for that.
    pub fn new<S: Space>(snapshot: &Snapshot<S>, precision: f32) -> Self {
        let record = Record::of(snapshot);
        let rounded = !snapshot.resting && rounding::fits(&record, precision);
        let layout = Layout {
            flags: record.flags,
            shifts: snapshot.shifts(),
            frame: snapshot.frame.0,
            precision: if rounded { precision } else { 0.0 },
            interval: snapshot.interval.unwrap_or(0.0).min(LONGEST_INTERVAL),
        };
        Self { layout, record }
    }

    /// Declares the seconds from one snapshot to the next.
    #[inline]
    pub fn every(mut self, interval: f32) -> Self {
        self.layout.interval = interval.min(LONGEST_INTERVAL);
        self
    }

    /// The snapshot, if it is usable and of this dimension. `restarts` is its packet's.
    pub fn snapshot<S: Space>(&self, restarts: u16) -> Result<Snapshot<S>, Dropped> {
        let Layout { shifts, frame, interval, .. } = self.layout;
        Ok(Snapshot {
            frame: Frame(frame),
            interval: (interval > 0.0).then_some(interval.max(0.001)),
            counts: Some(Counts { shifts, restarts }),
            ..self.record.snapshot()?
        })
    }
}

/// The 32-bit FNV-1a hash of a text, with its halves folded together.
pub fn checksum(text: &str) -> u16 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = text.bytes().fold(0x811C_9DC5, step);
    (hash ^ (hash >> 16)) as u16
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
#[inline]
fn zigzag(number: i32) -> u32 {
    ((number << 1) ^ (number >> 31)).cast_unsigned()
}

#[inline]
fn unzigzag(code: u32) -> i32 {
    (code >> 1).cast_signed() ^ -(code & 1).cast_signed()
}
