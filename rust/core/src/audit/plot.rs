//! A picture's step on the screen in each of the last frames in which it moved.

use std::collections::VecDeque;

use super::evidence::{Timing, difference};
use super::game::Game;
use super::screen::shift_on;
use super::sight::{Trails, picture, riders, shift, shift_inside};
use super::trail::Side;
use crate::world::Key;
use crate::{Affine, Matrix, Space, Vector};

const FRAMES: usize = 96;
/// A picture that has stood for this many ticks is at rest, and not between two steps.
const REST: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// For a frame of the usual length, so that only judder shows, and no frame that took long.
    pub pixels: f32,
    pub has_tick: bool,
}

pub struct Plot<S: Space> {
    /// The node that is seen. `outline` is empty if the plot is of what is inside that.
    seen: Key,
    outline: Vec<S::Vector>,
    last: Vec<S::Vector>,
    /// Pixels a tick, and the frame.
    frames: VecDeque<(f32, Timing)>,
    /// The frames since it last moved.
    still: Vec<(f32, Timing)>,
}

impl<S: Space> Plot<S> {
    /// `None` while nothing that the node carries is on the screen.
    pub fn new(game: &impl Game<S>, key: Key, is_of_inside: bool) -> Option<Self> {
        let (seen, outline) = if is_of_inside {
            (key, Vec::new())
        } else {
            let nudge = [S::Vector::splat(1e-2)];
            let riders = riders(game, key, |_| true);
            let is_seen = |it: &Key| shift(game, key, &[*it], Side::Origin, &nudge).is_some();
            riders.into_iter().find(is_seen).map(|seen| (seen, game.outline(seen)))?
        };
        let (last, frames, still) = Default::default();
        Some(Self { seen, outline, last, frames, still })
    }

    pub fn seen(&self) -> Key {
        self.seen
    }

    pub fn end_frame<G: Game<S>>(&mut self, game: &G, trails: &Trails<S, G>, frame: &Timing) {
        let Some(pixels) = self.step(game, trails, frame.fraction) else { return };
        let rested: f32 = self.still.iter().map(|(_, frame)| frame.length).sum();
        if pixels > 0.01 {
            self.frames.extend(self.still.drain(..).filter(|_| rested < REST));
            self.frames.push_back((pixels / frame.length, *frame));
            self.frames.drain(..self.frames.len().saturating_sub(FRAMES));
        } else if rested < REST {
            self.still.push((0.0, *frame));
        }
    }

    fn step<G: Game<S>>(&mut self, game: &G, trails: &Trails<S, G>, fraction: f32) -> Option<f32> {
        let before = std::mem::take(&mut self.last);
        let global = game.global(self.seen)?;
        if self.outline.is_empty() {
            self.last = trails.get(&self.seen)?.drawn_marks(fraction);
            let steps = difference(&before, &self.last).into_iter();
            let steps: Vec<_> = steps.map(|step| global.basis().apply(step)).collect();
            return shift_inside(game, self.seen, &self.last, &steps);
        }
        let picture = picture(game, trails, self.seen, fraction)?;
        self.last = self.outline.iter().map(|point| picture.apply(*point)).collect();
        let points = self.outline.iter().map(|point| global.apply(*point));
        let moves: Vec<_> = points.zip(difference(&before, &self.last)).collect();
        shift_on(&game.screens(self.seen), &moves)
    }

    /// Oldest first.
    pub fn steps(&self) -> Vec<Step> {
        let all: f32 = self.frames.iter().map(|(_, frame)| frame.length).sum();
        let usual = all / self.frames.len() as f32;
        let step = |(speed, frame): &(f32, Timing)| Step {
            pixels: speed * usual,
            has_tick: frame.ticks > 0,
        };
        self.frames.iter().map(step).collect()
    }
}
