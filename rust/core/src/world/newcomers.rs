//! A node's past begins where it was first drawn, so that the tick after that is blended.
//!
//! Until it has been drawn, a node may yet be placed, and its picture just sits on it.

use super::scene::Key;

/// The nodes that have come to be ours since the last tick began.
#[derive(Default)]
pub struct Newcomers {
    keys: Vec<Key>,
    /// How many of them a frame has drawn.
    drawn: usize,
}

impl Newcomers {
    pub fn add(&mut self, key: Key) {
        self.keys.push(key);
    }

    /// All that are there now are in this frame's picture.
    pub fn note_frame(&mut self) {
        self.drawn = self.keys.len();
    }

    /// Forgets them all, and returns those that have been drawn.
    pub fn take_drawn(&mut self) -> Vec<Key> {
        let Self { mut keys, drawn } = std::mem::take(self);
        keys.truncate(drawn);
        keys
    }
}
