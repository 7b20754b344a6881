//! Frames at a rate of their own, with the ticks that fall into them.

use smooth_core::Space;
use smooth_core::math::rng::Rng;

use crate::game::Game;

pub struct Clock {
    frame_rate: f64,
    /// The share by which a frame may be longer or shorter.
    noise: f64,
    rng: Rng,
    /// The seconds since the last tick.
    spare: f64,
    pub time: f64,
}

impl Clock {
    pub fn new(frame_rate: f64, noise: f64, rng: &Rng) -> Self {
        Self { frame_rate, noise, rng: rng.clone(), spare: 1e-6, time: 0.0 }
    }

    /// Plays a frame and its ticks, and returns its length. Each script is given its own delta.
    pub fn play<S: Space>(
        &mut self,
        game: &mut Game<S>,
        mut on_tick: impl FnMut(&mut Game<S>, f32),
        on_frame: impl FnOnce(&mut Game<S>, f32),
    ) -> f32 {
        let delta = (1.0 + self.noise * f64::from(self.rng.float(-1.0, 1.0))) / self.frame_rate;
        let tick = 1.0 / f64::from(game.tick_rate);
        (self.spare, self.time) = (self.spare + delta, self.time + delta);
        while self.spare >= tick {
            self.spare -= tick;
            game.tick(|game| {
                if !game.tree.is_paused.get() {
                    on_tick(game, tick as f32)
                }
            });
        }
        game.frame(self.spare / tick, delta);
        on_frame(game, delta as f32);
        game.end_scripts();
        game.render();
        delta as f32
    }
}
