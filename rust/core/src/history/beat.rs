//! How a frame lies among the ticks.

#[derive(Clone, Copy, Debug, Default)]
pub struct Beat {
    /// How many ticks have ended since the last frame.
    pub ticks: u32,
    pub fraction: f32,
    /// The way from the last frame, in ticks.
    pub length: f32,
    /// These two are in the game's seconds.
    pub delta: f32,
    pub tick_length: f32,
}
