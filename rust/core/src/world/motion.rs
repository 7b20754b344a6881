//! An entry's past and its picture, which only a Smooth node keeps while it rests.

use super::Key;
use crate::Space;
use crate::history::{History, Mode};
use crate::stages::Stages;

pub const NO_FRAME: u64 = u64::MAX;

#[repr(C)] // Keeps what a frame reads together, at the start.
pub struct Motion<S: Space> {
    /// The frame that it was last drawn for, or [`NO_FRAME`] if something has changed since.
    pub drawn_frame: u64,
    pub stages: Option<Box<Stages<S>>>,
    /// The global transform as last drawn.
    picture: S::Affine,
    pub history: History<S>,
    /// The history's blend that the picture came of, unless that is the picture itself.
    blend: Option<Box<S::Affine>>,
    /// The stamps of the last pass that drew it and of the last that rendered it.
    pub drawn_in: u64,
    pub rendered_in: u64,
    /// The stamp of the last jump that reached it, and the body that made that, if it has one.
    pub jump: (u64, Option<Key>),
    pub has_picture: bool,
    /// Whether it, or an entry that it lay in when it was last drawn, moves with frames and not
    /// ticks.
    pub follows_frames: bool,
    /// Whether the others have been sampled for this tick, and this one not yet.
    pub is_behind: bool,
}

impl<S: Space> Motion<S> {
    pub fn new(history: History<S>) -> Self {
        Self {
            drawn_frame: NO_FRAME,
            stages: None,
            picture: *history.seen(),
            history,
            blend: None,
            drawn_in: 0,
            rendered_in: 0,
            jump: (0, None),
            has_picture: false,
            follows_frames: false,
            is_behind: false,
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

    #[inline]
    pub fn blend(&self) -> &S::Affine {
        self.blend.as_deref().unwrap_or(&self.picture)
    }

    #[inline]
    pub fn set(&mut self, picture: S::Affine, blend: S::Affine) {
        self.picture = picture;
        match &mut self.blend {
            _ if blend == picture => self.blend = None,
            Some(kept) => **kept = blend,
            None => self.blend = Some(Box::new(blend)),
        }
    }

    pub fn set_picture(&mut self, picture: S::Affine) {
        self.set(picture, *self.blend());
    }

    pub fn set_blend(&mut self, blend: S::Affine) {
        self.set(self.picture, blend);
    }

    /// Draws the history's blend as the picture, for an entry whose last picture was that too.
    #[inline(always)]
    pub fn draw_blend(&mut self, mode: Mode, fraction: f32) {
        debug_assert!(self.blend.is_none());
        self.history.blend_into(&mut self.picture, mode, fraction);
    }
}
