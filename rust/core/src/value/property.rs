//! The last two ticks of a property that holds their blend only while a frame is drawn.
//!
//! The game and we write to the same place. So whatever is found there and was not left by us is
//! the game's, and must never be lost.

use super::{Blendable, Progress};

#[derive(Clone, Debug)]
pub struct PropertyHistory {
    from: Blendable,
    to: Blendable,
    /// What the property holds instead of `to`, as read back: a setter may round or clamp.
    shown: Option<Blendable>,
    is_moving: bool,
    progress: Progress,
}

impl PropertyHistory {
    pub fn new(value: Blendable) -> Self {
        let progress = Progress::default();
        Self { from: value.clone(), to: value, shown: None, is_moving: false, progress }
    }

    /// Whether frames have anything to write.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// Whether the property holds something else than the simulation's value.
    #[inline]
    pub fn is_showing(&self) -> bool {
        self.shown.is_some()
    }

    /// Takes what the property holds outside a tick.
    #[inline(always)]
    pub fn observe(&mut self, found: Blendable) {
        if found != *self.shown.as_ref().unwrap_or(&self.to) {
            self.take_write(found);
        }
    }

    #[cold]
    fn take_write(&mut self, found: Blendable) {
        let before = self.to.clone();
        // Of a write over the blend, only the numbers that it changed are the game's.
        self.to.take_change(self.shown.as_ref().unwrap_or(&before), &found);
        self.from.follow(&before, &self.to);
        self.is_moving = self.from != self.to;
        self.shown = (found != self.to).then_some(found);
    }

    /// The simulation's value, if it has to be written back. Call [`Self::observe`] first.
    #[inline]
    pub fn restore(&mut self) -> Option<&Blendable> {
        self.shown.take().map(|_| &self.to)
    }

    /// Takes what the property holds at the end of a tick.
    #[inline]
    pub fn end_tick(&mut self, found: Blendable, is_paused: bool) {
        let has_moved = found != self.to;
        if self.progress.end_tick(is_paused, has_moved) {
            self.from = std::mem::replace(&mut self.to, found);
            self.is_moving = has_moved;
            if !self.from.matches(&self.to) {
                self.cut();
            }
        }
    }

    /// Has the blend take the short way, for a value that comes round again after `period`.
    pub fn wrap(&mut self, period: f64) {
        self.from.wrap_near(&self.to, period);
    }

    pub fn cut(&mut self) {
        self.from.clone_from(&self.to);
        self.is_moving = false;
    }

    /// The first thing in a frame.
    #[inline]
    pub fn advance(&mut self, is_paused: bool, fraction: f32) {
        self.progress.advance(is_paused, fraction);
    }

    /// The frame's value. Write it, and pass what the property then holds to [`Self::show`].
    #[inline]
    pub fn blend(&self) -> Blendable {
        self.from.blend(&self.to, self.progress.weight())
    }

    #[inline]
    pub fn show(&mut self, read_back: Blendable) {
        self.shown = Some(read_back);
    }
}
