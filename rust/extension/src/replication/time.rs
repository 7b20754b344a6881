//! Unscaled real time, in step with the engine's own ticks and frames.
//!
//! The wall clock would jitter against everything else that is drawn, and `delta` stops with
//! `time_scale`. Whole ticks plus the physics fraction do neither. The wall clock only makes up
//! for the ticks that the engine drops after a long frame.

use std::sync::Mutex;
use std::time::Instant;

use godot::classes::Engine;
use godot::obj::Singleton;

use super::lock;
use crate::engine::on_main_thread;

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
}

static TIMEKEEPER: Mutex<Timekeeper> =
    Mutex::new(Timekeeper { tick: Tick { number: 0, time: 0.0, rate: 60.0 }, frame: None });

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

impl Timekeeper {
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
