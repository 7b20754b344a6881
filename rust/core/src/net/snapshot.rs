//! One stamped pose, and the reasons for which one may be turned away.

use std::fmt;

use crate::{Affine, Matrix, Pose, Space, Vector};

/// Stamps closer than this are the same instant; a chord between them would be all noise.
pub(super) const SAME_INSTANT: f64 = 1e-4;

/// Beyond this a stamp cannot resolve [`SAME_INSTANT`].
pub(super) const LARGEST_TIME: f64 = 1e11;

/// Packets carry only the lowest bits of the count of teleports.
pub(super) const CUTS_BITS: u32 = 5;

/// Keeps the square of every derived acceleration finite.
const LARGEST_VALUE: f32 = 1e9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity<S: Space> {
    pub linear: S::Vector,
    pub angular: S::Spin,
}

impl<S: Space> Velocity<S> {
    pub const ZERO: Self = Self { linear: S::Vector::ZERO, angular: S::Spin::ZERO };

    /// The velocity as seen after `by`.
    pub fn carried(&self, by: &S::Affine) -> Self {
        Self {
            linear: by.basis().apply(self.linear),
            angular: S::carry_spin(by.basis(), self.angular),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapshot<S: Space> {
    /// The sender's time in seconds, from any origin.
    pub time: f64,
    pub pose: Pose<S>,
    pub velocity: Option<Velocity<S>>,
    /// A wrapping count of teleports, which reveals one even if its own snapshot is lost.
    pub cuts: u8,
    /// A teleport leads here. For senders that keep no count.
    pub cut: bool,
    /// The body stands still, and the sender may say no more until it moves.
    pub resting: bool,
    pub frame: Frame,
    /// The seconds from one snapshot to the next, if the sender says so.
    pub interval: Option<f32>,
    /// A sender that keeps none has its shifts and restarts told by their size.
    pub counts: Option<Counts>,
}

/// Stands for the node in whose space a pose is. Only its keeper knows which node that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame(pub u8);

impl Frame {
    /// The body's parent on the peer that plays it, whichever that is.
    pub const PARENT: Self = Self(u8::MAX);
}

impl Default for Frame {
    fn default() -> Self {
        Self::PARENT
    }
}

/// Wrapping counts of what has changed the meaning of a sender's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The origin shifts that have moved this body.
    pub shifts: u8,
    /// The times that the sender's stamps have begun anew.
    pub restarts: u16,
}

impl<S: Space> Snapshot<S> {
    pub fn new(time: f64, pose: Pose<S>) -> Self {
        Self {
            time,
            pose,
            velocity: None,
            cuts: 0,
            cut: false,
            resting: false,
            frame: Frame::PARENT,
            interval: None,
            counts: None,
        }
    }

    pub(super) fn shifts(&self) -> u8 {
        self.counts.map_or(0, |counts| counts.shifts)
    }

    /// Whether every number is finite, and small enough to compute with.
    pub fn is_usable(&self) -> bool {
        let velocity = self.velocity.unwrap_or(Velocity::ZERO);
        let size = self.pose.position.length_squared()
            + self.pose.stretch.norm_squared()
            + velocity.linear.length_squared()
            + velocity.angular.length_squared();
        self.time.abs() < LARGEST_TIME && size < LARGEST_VALUE * LARGEST_VALUE
    }
}

/// Why data from a sender was not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    WrongLength,
    UnknownFormat,
    WrongDimension,
    NotFinite,
    Duplicate,
    FarFuture,
    Flood,
    OverBudget,
    TooLarge,
    NotData,
    NoReference,
}

/// The cause and the cure.
impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::WrongLength => "it is truncated or padded. Pass on the sender's bytes unchanged",
            Self::UnknownFormat => {
                "its format is unknown. Use the same version of Smooth on every peer"
            }
            Self::WrongDimension => {
                "it mixes 2D and 3D. Use the same SmoothSync class on every peer"
            }
            Self::NotFinite => {
                "it holds NaN, infinity or a huge number. Check the sender's time and transform"
            }
            Self::Duplicate => "its time was seen before. Hand over each snapshot once",
            Self::FarFuture => {
                "its time is far ahead of the others. Stamp in seconds, and give each sender a \
                 SmoothClock of its own"
            }
            Self::Flood => "more arrived than the buffer holds. Lower the sender's rate",
            Self::OverBudget => {
                "that peer sends or asks for more than its budget. Send it fewer bodies, or \
                 disconnect it"
            }
            Self::NoReference => {
                "it is relative to a node that is not here. Give that node the same path from the \
                 body on every peer"
            }
            Self::TooLarge => "it is too large or too deeply nested. Send such a value by an RPC",
            Self::NotData => {
                "it is not plain data. Send a name or a path in place of an object, an RID, a \
                 callable or a signal"
            }
        })
    }
}
