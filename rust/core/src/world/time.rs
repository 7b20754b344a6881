//! Where the world is in the engine's iteration, and how much game time its pictures have shown.

use crate::history::{Beat, Moment, Slip};

/// A picture's lag changes with the tick rate. It takes this many times as long as that change.
const CHANGING_RATE: f32 = 5.0;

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
    /// The ticks in a second.
    pub tick_rate: u32,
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
    beat: Beat,
    /// Since the last frame: the ticks, and the game time by which the pictures have come forward,
    /// which unlike `unshown` may be less than none.
    ticks: u32,
    progress: [f64; 2],
    /// Whether anything was cut in this frame or the ticks before it.
    has_cut: bool,
    rate_change: Option<RateChange>,
}

struct RateChange {
    /// The ticks since. After two, every span is as long as a tick is now.
    ticks: u32,
    seconds: f32,
    /// Like [`Time::advance`], how far this frame's pictures have overshot.
    excess: [f64; 2],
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

    pub fn beat(&self) -> &Beat {
        &self.beat
    }

    /// `None` unless the tick rate has just changed.
    pub fn slip(&self, is_stepped: bool) -> Option<Slip> {
        let (change, age) = (self.rate_change.as_ref()?, usize::from(is_stepped));
        let ticks = (change.excess[age] / self.tick_lengths[age]) as f32;
        Some(Slip { ticks: if ticks.is_finite() { ticks } else { 0.0 }, seconds: change.seconds })
    }

    pub fn has_cut(&self) -> bool {
        self.has_cut
    }

    pub fn note_cut(&mut self) {
        self.has_cut = true;
    }

    pub fn has_just_resumed(&self) -> bool {
        self.was_paused && !self.is_paused
    }

    pub fn moment(&self) -> Moment {
        if self.phase == Phase::Tick { Moment::InTick } else { Moment::BetweenTicks }
    }

    pub fn begin_tick(&mut self) {
        self.has_cut &= self.phase != Phase::Frame;
        self.phase = Phase::Tick;
    }

    pub fn end_tick(&mut self, tick: Tick) {
        self.show_up_to(1.0);
        self.ticks += 1;
        self.tick_lengths = [tick.length, self.tick_lengths[0]];
        (self.shown, self.is_paused, self.phase) = (0.0, tick.is_paused, Phase::AfterTick);
    }

    pub fn begin_frame(&mut self, frame: Frame) {
        self.show_up_to(frame.fraction);
        self.advance = std::mem::take(&mut self.unshown);
        self.has_cut &= self.phase != Phase::Frame;
        let ticks = std::mem::take(&mut self.ticks);
        self.beat = Beat {
            ticks,
            fraction: frame.fraction as f32,
            length: (f64::from(ticks) + frame.fraction - self.frame.fraction).max(0.0) as f32,
            delta: frame.delta as f32,
            tick_length: self.tick_length(),
        };
        self.follow_rate(&frame, ticks);
        (self.frame, self.is_paused, self.phase) = (frame, frame.is_paused, Phase::Frame);
    }

    /// Call it in each frame, once all that stops with the game has been held.
    pub fn note_pause(&mut self) {
        self.was_paused = self.is_paused;
    }

    fn follow_rate(&mut self, frame: &Frame, ticks: u32) {
        self.rate_change.take_if(|change| change.ticks >= 2);
        let rates = [self.frame.tick_rate, frame.tick_rate];
        if rates[0] != rates[1] && rates[0] > 0 {
            let [before, now] = rates.map(|rate| 1.0 / rate as f32);
            let seconds = CHANGING_RATE * (now - before).abs();
            self.rate_change = Some(RateChange { ticks: 0, seconds, excess: [0.0; 2] });
        }
        let progress = std::mem::take(&mut self.progress);
        if let Some(change) = &mut self.rate_change {
            change.ticks += ticks;
            change.excess = progress.map(|it| it - frame.delta);
        }
    }

    fn show_up_to(&mut self, fraction: f64) {
        let share = fraction - std::mem::replace(&mut self.shown, fraction);
        for age in 0..2 {
            self.unshown[age] += share.max(0.0) * self.tick_lengths[age];
            self.progress[age] += share * self.tick_lengths[age];
        }
    }
}
