//! A renderer, and the engine's way of telling it of moves.

use std::collections::HashMap;

use smooth_core::world::{Drawn, Key, Renderer};
use smooth_core::{Affine, Space};

use crate::game::{Game, Mesh};

#[derive(Default)]
pub struct Screen<S: Space> {
    pub shown: HashMap<Key, S::Affine>,
    /// How often the world has told it something in the last frame.
    pub tellings: usize,
    /// Where the engine last saw each node.
    known: HashMap<Key, S::Affine>,
}

impl<S: Space> Renderer<S, Mesh> for Screen<S> {
    fn show(&mut self, drawn: &Drawn<S, Mesh>) {
        assert!(drawn.picture.is_finite());
        self.shown.insert(drawn.key, *drawn.picture);
        self.tellings += 1;
    }
}

impl<S: Space> Screen<S> {
    /// The end of a frame.
    pub fn render(&mut self, game: &mut Game<S>, may_mute: bool) {
        game.world.redraw();
        game.write();
        for key in game.keys() {
            let global = game.global(key);
            if self.known.insert(key, global) != Some(global) && !game.is_muted(key) {
                self.shown.insert(key, global);
            }
        }
        game.world.last_redraw();
        game.write();
        self.tellings = 0;
        game.world.render(self, may_mute);
    }
}
