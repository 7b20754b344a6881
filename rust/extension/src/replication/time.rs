//! Unscaled real time, in step with the engine's own ticks and frames.
//!
//! The wall clock would jitter against everything else that is drawn, and `delta` stops with
//! `time_scale`. Whole ticks plus the physics fraction do neither. The wall clock only makes up
//! for the ticks that the engine drops after a long frame.

use std::time::Instant;

use godot::classes::Engine;
use godot::obj::Singleton;
use smooth_core::replication::Tick;

use crate::engine::on_main_thread;

#[derive(Clone, Copy)]
struct Frame {
    tick: u64,
    time: f64,
    began: Instant,
}

#[derive(Default)]
pub struct Timekeeper {
    tick: Tick,
    frame: Option<Frame>,
}

impl Timekeeper {
    /// The latest tick, and the time of the frame that is being made.
    pub fn read(&mut self) -> (Tick, f64) {
        let engine = Engine::singleton();
        let number = engine.get_physics_frames();
        if number > self.tick.number {
            let rate = f64::from(engine.get_physics_ticks_per_second());
            let time = self.tick.time + (number - self.tick.number) as f64 / rate;
            self.tick = Tick { number, time, rate };
        }
        let mut time =
            self.tick.time + engine.get_physics_interpolation_fraction() / self.tick.rate;
        let is_seen = self.frame.is_some_and(|frame| frame.time == time);
        if is_seen || engine.is_in_physics_frame() || !on_main_thread() {
            return (self.tick, time);
        }
        let began = Instant::now();
        if let Some(last) = self.frame
            && number - last.tick >= engine.get_max_physics_steps_per_frame() as u64
        {
            let dropped = ((began - last.began).as_secs_f64() - (time - last.time)).max(0.0);
            self.tick.time += dropped;
            time += dropped;
        }
        self.frame = Some(Frame { tick: number, time, began });
        (self.tick, time)
    }
}
