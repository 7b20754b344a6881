//! One node's complete behaviour, as a state machine that knows no engine.

mod drawing;
mod jumping;
mod sampling;

use super::damper::Damper;
use super::portal::Crossings;
use super::reference::Reference;
use super::track::Track;
use super::{Channels, Gate, Settings, Span};
use crate::is_usable;
use crate::{Affine, Matrix, Pose, Space, Vector};

pub use drawing::Frame;
pub use sampling::Sample;

/// A break in the picture's motion, with the move from the old place to the new.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump<S: Space> {
    Cut(S::Affine),
    Warp(S::Affine),
    Portal(Gate<S>),
}

impl<S: Space> Jump<S> {
    pub fn by(&self) -> S::Affine {
        match self {
            Self::Cut(by) | Self::Warp(by) => *by,
            Self::Portal(gate) => gate.by,
        }
    }
}

/// A jump that the picture has made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event<S: Space> {
    pub jump: Jump<S>,
    pub report: Report,
}

/// What users hear of a jump.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// Nothing, as for spawning and showing.
    None,
    New,
    /// The cut that was reported last took an ordinary step for the jump, and this is the rest.
    Amended,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase<S: Space> {
    /// There is no history yet: the picture sits on the target until the first sample.
    Fresh,
    Running,
    /// The target is gone or not finite: the picture stays, and cuts when it is back.
    Lost,
    /// The picture is held. `since` is the target at the first sample after the pause began.
    Paused {
        since: Option<S::Affine>,
    },
    /// The pause is over; the picture is held until the states cycle, as the fraction may be lower
    /// than when it began.
    Resuming {
        waited: bool,
    },
}

/// What one frame hands on to the next.
#[derive(Clone, Copy, Debug)]
struct Carry<S: Space> {
    damper: Option<Damper<S>>,
    /// The drawn position, on the body's side of all portals; `None` after a cut.
    position: Option<S::Vector>,
}

#[derive(Clone, Debug)]
pub struct Follower<S: Space> {
    settings: Settings<S>,
    phase: Phase<S>,
    /// Whether the node may not process. A fresh node goes on sitting on its target even so.
    frozen: bool,
    /// In global space, or in the outer node's if there is one.
    track: Track<S>,
    reference: Option<Reference<S>>,
    /// A reference that was set between ticks, and takes over with the next.
    next_reference: Option<Reference<S>>,
    crossings: Crossings<S>,
    /// The outer node as last drawn.
    outer: Option<S::Affine>,
    /// The state before and after the frame, so that a frame can be drawn again.
    carry: [Carry<S>; 2],
    /// Set while the damper should glide over a cut to a new target.
    gliding: bool,
    /// Whether a warp has come since the last draw.
    is_warped: bool,
    /// The number, fraction and length of the last frame.
    frame: (u64, f32, f64),
    /// The global pose after blending, and after damping; both on the body's side of all portals.
    blended: Pose<S>,
    pose: Pose<S>,
    /// Whether `pose` is known. Without a target and without states it is not.
    has_pose: bool,
    /// Whether the next frame has nothing new to draw.
    settled: bool,
    events: Vec<Event<S>>,
}

impl<S: Space> Default for Follower<S> {
    fn default() -> Self {
        let mut follower = Self::from_span(Span::at(Pose::IDENTITY), 0.0);
        (follower.phase, follower.has_pose) = (Phase::Fresh, false);
        follower
    }
}

impl<S: Space> Follower<S> {
    /// Takes over from plain interpolation, last drawn at `fraction`.
    pub fn from_span(span: Span<S>, fraction: f32) -> Self {
        let pose = span.interpolate(fraction);
        Self {
            settings: Settings::default(),
            phase: Phase::Running,
            frozen: false,
            track: Track::new(span),
            reference: None,
            next_reference: None,
            crossings: Crossings::default(),
            outer: None,
            carry: [Carry { damper: None, position: None }; 2],
            gliding: false,
            is_warped: false,
            frame: (u64::MAX, fraction, 0.0),
            blended: pose,
            pose,
            has_pose: true,
            settled: false,
            events: Vec::new(),
        }
    }

    /// The span, if plain interpolation of it would draw the same from now on.
    pub fn as_span(&self) -> Option<Span<S>> {
        let idle = self.phase == Phase::Running
            && !self.frozen
            && !self.track.awaits_jump()
            && !self.track.is_cut()
            && self.crossings.is_empty()
            && self.events.is_empty();
        let alone = self.reference.is_none() && self.outer.is_none();
        (idle && alone && self.settings == Settings::default()).then_some(self.track.span)
    }

    /// Corrects the pose that [`Self::from_span`] assumed to be on screen.
    pub fn assume_drawn(&mut self, transform: &S::Affine) {
        self.pose = Pose::near(transform, &self.pose);
    }

    pub fn settings(&self) -> &Settings<S> {
        &self.settings
    }

    pub fn configure(&mut self, settings: Settings<S>) {
        let old = std::mem::replace(&mut self.settings, settings);
        self.settled = false;
        if old.manual != settings.manual {
            self.restart();
        } else if settings.enabled && !old.enabled && !settings.manual {
            // The picture was on the target, and must not step back to the tick before.
            self.track.collapse(Report::None);
        }
        if !settings.is_damped() {
            self.carry.iter_mut().for_each(|carry| carry.damper = None);
        } else if !old.is_damped() && self.phase != Phase::Fresh {
            self.carry.iter_mut().for_each(|carry| carry.damper = Some(Damper::at(&self.pose)));
        }
    }

    /// Forgets the past, as for a node that was just spawned.
    pub fn restart(&mut self) {
        let events = std::mem::take(&mut self.events);
        *self = Self { settings: self.settings, frozen: self.frozen, events, ..Self::default() };
    }

    /// Like [`Self::restart`], but a damped picture glides over to the new target.
    pub fn retarget(&mut self) {
        let (carry, pose, has_pose) = (self.carry, self.pose, self.has_pose);
        let gliding = self.gliding || self.phase != Phase::Fresh;
        self.restart();
        (self.pose, self.has_pose) = (pose, has_pose);
        if gliding {
            (self.carry, self.gliding) = (carry, true);
        }
    }

    /// Holds the picture, or lets it go on.
    pub fn set_paused(&mut self, paused: bool) {
        (self.frozen, self.settled) = (paused, false);
        match self.phase {
            Phase::Running | Phase::Resuming { .. } if paused && !self.settings.manual => {
                self.phase = Phase::Paused { since: None };
            }
            Phase::Paused { .. } if !paused => self.phase = Phase::Resuming { waited: false },
            _ => {}
        }
    }

    pub fn is_paused(&self) -> bool {
        self.frozen
    }

    /// The last state as it was sampled, or carried by later warps.
    pub fn last_sample(&self) -> S::Affine {
        self.track.last_sample()
    }

    /// The position of the last state, in the space of the samples.
    pub fn last_position(&self) -> S::Vector {
        self.track.span.to.position
    }

    pub fn is_fresh(&self) -> bool {
        self.phase == Phase::Fresh
    }

    /// What to draw, if anything is known.
    pub fn picture(&self) -> Option<S::Affine> {
        let pose = self.crossings.map_back(&self.pose);
        Some(self.settings.place(&pose)).filter(|picture| self.has_pose && is_usable(picture))
    }

    /// The pose before damping, on the body's side of all portals: what riders are composed with.
    pub fn blended(&self) -> Option<Pose<S>> {
        (self.has_pose && self.settings.enabled).then_some(self.blended)
    }

    /// The drawn position's velocity, where a tick lasts `tick_length`.
    pub fn velocity(&self, tick_length: f64) -> S::Vector {
        let settings = &self.settings;
        let follows_track = settings.smoothed().contains(Channels::TRANSLATION)
            && !(settings.manual || settings.is_damped())
            && self.outer.is_none()
            && self.reference.is_none();
        let (_, fraction, delta) = self.frame;
        let velocity = match self.carry.map(|carry| carry.position) {
            _ if self.is_held() || !settings.followed.contains(Channels::TRANSLATION) => {
                S::Vector::ZERO
            }
            _ if follows_track => self.track.velocity(settings.mode, fraction) / tick_length as f32,
            [Some(before), Some(after)] => (after - before) / delta as f32,
            _ => S::Vector::ZERO,
        };
        Some(self.crossings.back().basis().apply(velocity))
            .filter(|v| v.is_finite())
            .unwrap_or_default()
    }

    /// Takes the oldest jump that the picture has made since this was last called.
    pub fn next_event(&mut self) -> Option<Event<S>> {
        (!self.events.is_empty()).then(|| self.events.remove(0))
    }

    fn is_held(&self) -> bool {
        self.settings.enabled && !matches!(self.phase, Phase::Fresh | Phase::Running)
    }
}
