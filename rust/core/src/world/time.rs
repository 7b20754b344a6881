//! Where the world is in the engine's iteration, and how much game time its pictures have shown.

use crate::history::Moment;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tick {
    /// In the game's seconds, which follow the time scale.
    pub length: f64,
    pub is_paused: bool,
    /// Whether the project's own interpolation is on.
    pub engine_interpolates: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub number: u64,
    pub fraction: f64,
    pub delta: f64,
    pub is_paused: bool,
    /// Whether the project's own interpolation is on.
    pub engine_interpolates: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    Tick,
    /// A tick has ended, and no frame has begun since.
    #[default]
    AfterTick,
    Frame,
}

#[derive(Default)]
pub struct Time {
    phase: Phase,
    frame: Frame,
    is_paused: bool,
    was_paused: bool,
    /// The lengths of the last tick and of the one before.
    tick_lengths: [f64; 2],
    /// How much of the last tick has been shown.
    shown: f64,
    unshown: [f64; 2],
    advance: [f64; 2],
}

impl Time {
    #[inline]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// This frame, or outside one the last.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    #[inline]
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Whether the game has been paused since a frame last found it running.
    pub fn has_just_paused(&self) -> bool {
        self.is_paused && !self.was_paused
    }

    #[inline]
    pub fn engine_interpolates(&self) -> bool {
        self.frame.engine_interpolates
    }

    /// Returns whether that is a change.
    pub fn set_engine_interpolates(&mut self, is_on: bool) -> bool {
        std::mem::replace(&mut self.frame.engine_interpolates, is_on) != is_on
    }

    #[inline]
    pub fn tick_length(&self) -> f32 {
        self.tick_lengths[0] as f32
    }

    /// The game time that this frame's pictures are ahead of the last's. The physics server's step
    /// is a tick older than a script's. Unlike the frame's delta, it follows a change of the time
    /// scale just when the pictures do.
    #[inline]
    pub fn advance(&self, is_stepped: bool) -> f64 {
        self.advance[usize::from(is_stepped)]
    }

    pub fn moment(&self) -> Moment {
        if self.phase == Phase::Tick { Moment::InTick } else { Moment::BetweenTicks }
    }

    pub fn begin_tick(&mut self) {
        self.phase = Phase::Tick;
    }

    pub fn end_tick(&mut self, tick: Tick) {
        self.show_up_to(1.0);
        self.tick_lengths = [tick.length, self.tick_lengths[0]];
        (self.shown, self.is_paused, self.phase) = (0.0, tick.is_paused, Phase::AfterTick);
    }

    pub fn begin_frame(&mut self, frame: Frame) {
        self.show_up_to(frame.fraction);
        self.advance = std::mem::take(&mut self.unshown);
        (self.frame, self.is_paused, self.phase) = (frame, frame.is_paused, Phase::Frame);
    }

    /// Call it in each frame, once all that stops with the game has been held.
    pub fn note_pause(&mut self) {
        self.was_paused = self.is_paused;
    }

    fn show_up_to(&mut self, fraction: f64) {
        let share = (fraction - std::mem::replace(&mut self.shown, fraction)).max(0.0);
        self.unshown = [0, 1].map(|age| self.unshown[age] + share * self.tick_lengths[age]);
    }
}
