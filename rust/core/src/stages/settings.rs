//! What a user can set on a Smooth node. The values are checked before they get here.

use super::pixel_snap::PixelGrid;
use crate::history::Mode;
use crate::{Pose, Space, Vector, is_usable};

/// A set of the parts of a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels(u8);

impl Channels {
    pub const NONE: Self = Self(0);
    pub const TRANSLATION: Self = Self(1);
    pub const ORIENTATION: Self = Self(2);
    pub const SCALE: Self = Self(4);
    pub const ALL: Self = Self(7);

    pub fn from_bits(bits: i64) -> Option<Self> {
        u8::try_from(bits).ok().filter(|bits| *bits <= Self::ALL.0).map(Self)
    }

    pub const fn bits(self) -> i64 {
        self.0 as i64
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// These channels from `inside`, and the rest from `outside`.
    pub fn select<S: Space>(self, inside: &Pose<S>, outside: &Pose<S>) -> Pose<S> {
        let source = |channel| if self.contains(channel) { inside } else { outside };
        Pose {
            position: source(Self::TRANSLATION).position,
            rotation: source(Self::ORIENTATION).rotation,
            stretch: source(Self::SCALE).stretch,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DampingMode {
    None,
    Exponential,
    Spring,
}

/// No number here may be negative. A cap of zero is no cap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Damping<S: Space> {
    pub mode: DampingMode,
    pub position_time: S::Vector,
    pub rotation_time: f64,
    pub ratio: f64,
    pub max_speed: f64,
    pub max_distance: f64,
    pub dead_zone: S::Vector,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings<S: Space> {
    pub enabled: bool,
    pub in_place: bool,
    pub live_moves: bool,
    pub interpolated: Channels,
    pub followed: Channels,
    pub offset: S::Vector,
    pub mode: Mode,
    pub teleport_distance: f64,
    pub find_jumps: bool,
    pub newest_step: bool,
    pub manual: bool,
    pub fraction: f64,
    pub pixel_snap: bool,
    pub pixel_grid: PixelGrid,
    pub damping: Damping<S>,
}

impl<S: Space> Default for Settings<S> {
    fn default() -> Self {
        Self {
            enabled: true,
            in_place: false,
            live_moves: true,
            interpolated: Channels::ALL,
            followed: Channels::ALL,
            offset: S::Vector::ZERO,
            mode: Mode::Interpolate,
            teleport_distance: 0.0,
            find_jumps: false,
            newest_step: false,
            manual: false,
            fraction: 0.0,
            pixel_snap: false,
            pixel_grid: PixelGrid::World,
            damping: Damping {
                mode: DampingMode::None,
                position_time: S::Vector::splat(0.1),
                rotation_time: 0.1,
                ratio: 1.0,
                max_speed: 0.0,
                max_distance: 0.0,
                dead_zone: S::Vector::ZERO,
            },
        }
    }
}

impl<S: Space> Settings<S> {
    /// The channels that are blended and damped; the others are read live.
    pub fn smoothed(&self) -> Channels {
        if self.enabled { self.interpolated } else { Channels::NONE }
    }

    pub fn is_damped(&self) -> bool {
        self.enabled && self.damping.mode != DampingMode::None
    }

    /// Whether it asks for rigid bodies to be drawn a step ahead of their nodes.
    pub fn leads(&self) -> bool {
        self.newest_step && self.enabled && !self.manual
    }

    /// Whether the node sits on its target during ticks.
    pub fn sits_in_ticks(&self) -> bool {
        !self.in_place && !self.manual && !self.is_damped()
    }

    /// Whether the picture is anything but the history's blend or, while not enabled, the target.
    #[inline]
    pub fn needs_stages(&self) -> bool {
        (self.enabled && self.interpolated != Channels::ALL)
            || self.is_damped()
            || self.displaces()
            || self.pixel_snap
            || self.manual
    }

    /// Whether [`Self::place`] changes anything.
    pub fn displaces(&self) -> bool {
        self.followed != Channels::ALL || self.offset != S::Vector::ZERO
    }

    /// Applies the followed channels and the offset, along the global axes.
    pub fn place(&self, pose: &Pose<S>) -> Pose<S> {
        let pose = self.followed.select(pose, &Pose::IDENTITY);
        Pose { position: pose.position + self.offset, ..pose }
    }

    /// Where the node sits on a target that is at `target`.
    pub fn sit_on(&self, target: &S::Affine) -> S::Affine {
        if self.displaces() && is_usable(target) {
            self.place(&Pose::new(target)).affine()
        } else {
            *target
        }
    }
}
