//! A row's past and its picture, which only a Smooth node keeps while it rests.

use std::num::NonZeroU32;

use super::scene::Key;
use crate::history::History;
use crate::stages::Stages;
use crate::{Space, is_usable};

pub const NO_FRAME: u64 = u64::MAX;

#[repr(C)] // Keeps what a frame reads together, at the start.
pub struct Motion<S: Space> {
    /// The frame that it was last drawn for, or [`NO_FRAME`] if something has changed since.
    pub drawn_frame: u64,
    /// The stamps of the last pass that drew it and of the last that presented it.
    pub drawn_in: u32,
    pub presented_in: u32,
    pub has_picture: bool,
    /// Whether it, or a row that it lay in when it was last drawn, moves with frames and not ticks.
    pub follows_frames: bool,
    /// Whether its stages, when they last ran, changed the picture or were about to.
    pub is_off_path: bool,
    /// Whether it is a part that `pixel_snap` has moved.
    pub is_rounded: bool,
    /// Whether the others have been sampled for this tick, and this one not yet.
    pub is_behind: bool,
    /// Whether its source has moved or jumped since it was last asleep.
    pub has_moved: bool,
    pub stages: Option<Box<Stages<S>>>,
    pub history: History<S>,
    /// The global transform as last drawn.
    picture: S::Affine,
    /// The history's blend that the picture came of.
    pub blend: S::Affine,
    /// The stamp of the last jump that reached it, and the body that made that, if it has one.
    pub jump: (Option<NonZeroU32>, Option<Key>),
}

impl<S: Space> Motion<S> {
    pub fn new(history: History<S>) -> Self {
        Self {
            drawn_frame: NO_FRAME,
            drawn_in: 0,
            presented_in: 0,
            stages: None,
            picture: *history.seen(),
            blend: *history.seen(),
            history,
            has_picture: false,
            follows_frames: false,
            is_off_path: false,
            is_rounded: false,
            is_behind: false,
            has_moved: false,
            jump: (None, None),
        }
    }

    #[inline]
    pub fn stages(&mut self) -> &mut Stages<S> {
        self.stages_and_history().0
    }

    #[inline]
    pub fn stages_and_history(&mut self) -> (&mut Stages<S>, &mut History<S>) {
        (self.stages.get_or_insert_with(|| Box::new(Stages::new(&self.picture))), &mut self.history)
    }

    #[inline]
    pub fn picture(&self) -> &S::Affine {
        &self.picture
    }

    /// An unusable picture leaves the last one. Returns whether it was taken.
    #[inline(always)]
    pub fn set_picture(&mut self, picture: S::Affine) -> bool {
        let is_usable = is_usable(&picture);
        if is_usable {
            self.picture = picture;
        }
        is_usable
    }

    /// Takes the blend as the picture, for a history whose blends are all usable.
    #[inline(always)]
    pub fn show_blend(&mut self) {
        self.picture = self.blend;
    }

    /// Takes a new picture, and the blend that it came of.
    #[inline(always)]
    pub fn draw(&mut self, picture: S::Affine, blend: S::Affine) -> bool {
        let is_taken = self.set_picture(picture);
        if is_taken {
            (self.blend, self.has_picture) = (blend, true);
        }
        is_taken
    }

    /// Forgets the past and the picture.
    pub fn restart(&mut self) {
        self.history.restart();
        (self.stages, self.has_picture) = (None, false);
    }
}
