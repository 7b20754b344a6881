//! How far the picture has come between two ticks.
//!
//! The engine goes on ticking while a game is paused, and its fraction goes on cycling. A picture
//! must be held all the same, and must not step back when the game resumes.

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    t: f32,
    was_paused: bool,
    /// Something that runs during the pause made the last move, so that move is shown.
    ignores_pause: bool,
}

impl Progress {
    /// Returns whether the tick counts. If not, the history has to stay as it is.
    #[inline]
    pub fn end_tick(&mut self, is_paused: bool, has_moved: bool) -> bool {
        let was_paused = std::mem::replace(&mut self.was_paused, is_paused);
        let counts = !is_paused || has_moved || self.ignores_pause;
        if counts {
            self.t = 0.0;
            self.ignores_pause = is_paused && was_paused && has_moved;
        }
        counts
    }

    /// The weight of the last frame.
    #[inline]
    pub fn weight(&self) -> f32 {
        self.t
    }

    /// The weight for a frame with the engine's `fraction`.
    #[inline]
    pub fn advance(&mut self, is_paused: bool, fraction: f32) -> f32 {
        self.was_paused = is_paused;
        if !is_paused || self.ignores_pause {
            self.t = self.t.max(fraction).min(1.0);
        }
        self.t
    }
}
