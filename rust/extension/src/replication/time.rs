//! Unscaled real time, in step with the engine's own ticks and frames.
//!
//! The wall clock would jitter against everything else that is drawn, and `delta` stops with
//! `time_scale`. Whole ticks plus the physics fraction do neither. The wall clock only makes up
//! for the ticks that the engine drops after a long frame.

use std::sync::Mutex;
use std::time::Instant;

use godot::classes::{Engine, Time};
use godot::obj::Singleton;

use crate::engine::{lock, on_main_thread};

/// The latest physics tick.
#[derive(Clone, Copy)]
pub struct Tick {
    pub number: u64,
    pub time: f64,
    /// Ticks a second.
    pub rate: f64,
}

#[derive(Clone, Copy)]
struct Frame {
    tick: u64,
    time: f64,
    began: Instant,
}

struct Timekeeper {
    tick: Tick,
    frame: Option<Frame>,
    /// The times at which bodies were last sampled, and last played back.
    sampled: f64,
    drawn: f64,
    /// The count of restarts, and the tick of the last.
    restarts: Option<(u16, u64)>,
}

static TIMEKEEPER: Mutex<Timekeeper> = Mutex::new(Timekeeper {
    tick: Tick { number: 0, time: 0.0, rate: 60.0 },
    frame: None,
    sampled: 0.0,
    drawn: 0.0,
    restarts: None,
});

impl Tick {
    pub fn current() -> Self {
        lock(&TIMEKEEPER).count_ticks(&Engine::singleton())
    }
}

/// The time of the frame that is being made.
pub fn now() -> f64 {
    let engine = Engine::singleton();
    let mut keeper = lock(&TIMEKEEPER);
    let tick = keeper.count_ticks(&engine);
    let mut time = tick.time + engine.get_physics_interpolation_fraction() / tick.rate;
    let seen = keeper.frame.is_some_and(|frame| frame.time == time);
    if seen || engine.is_in_physics_frame() || !on_main_thread() {
        return time;
    }
    let began = Instant::now();
    if let Some(last) = keeper.frame
        && tick.number - last.tick >= engine.get_max_physics_steps_per_frame() as u64
    {
        let dropped = ((began - last.began).as_secs_f64() - (time - last.time)).max(0.0);
        keeper.tick.time += dropped;
        time += dropped;
    }
    keeper.frame = Some(Frame { tick: tick.number, time, began });
    time
}

pub fn note_sampled(tick: Tick) {
    lock(&TIMEKEEPER).sampled = tick.time;
}

pub fn last_sampled() -> f64 {
    lock(&TIMEKEEPER).sampled
}

pub fn note_drawn() {
    let now = now();
    lock(&TIMEKEEPER).drawn = now;
}

pub fn last_drawn() -> f64 {
    lock(&TIMEKEEPER).drawn
}

/// A count that changes whenever our stamps begin anew. Each run of the game starts it elsewhere.
pub fn restarts() -> u16 {
    lock(&TIMEKEEPER).restarts().0
}

/// All the bodies that change their clocks in one tick make one restart.
pub fn count_restart() {
    let mut keeper = lock(&TIMEKEEPER);
    let tick = keeper.tick.number;
    let (count, last) = keeper.restarts();
    if std::mem::replace(last, tick) != tick {
        *count = count.wrapping_add(1);
    }
}

impl Timekeeper {
    fn restarts(&mut self) -> &mut (u16, u64) {
        let milliseconds = || (Time::singleton().get_unix_time_from_system() * 1000.0) as u64;
        self.restarts.get_or_insert_with(|| (milliseconds() as u16, u64::MAX))
    }

    fn count_ticks(&mut self, engine: &Engine) -> Tick {
        let number = engine.get_physics_frames();
        if number > self.tick.number {
            let rate = f64::from(engine.get_physics_ticks_per_second());
            let time = self.tick.time + (number - self.tick.number) as f64 / rate;
            self.tick = Tick { number, time, rate };
        }
        self.tick
    }
}
