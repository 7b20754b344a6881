//! Sparing the engine the meshes that we give to the renderer anyway.
//!
//! After each move of a node, the engine works out where every mesh beneath it is, and tells the
//! renderer. For a moving picture that is work for nothing, and most of what a Smooth node costs.
//! So a mesh is muted: the engine is told not to bother.
//!
//! A mesh stays muted only as long as each frame renders it. The first frame that does not gives it
//! back, so nothing else in the world has to know of this.

use super::entry::Entry;
use super::table::{KeyMap, trim_map};
use super::{Key, Scene, Visual};
use crate::Space;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Muting {
    #[default]
    Untried,
    /// Something else listens to its moves.
    Refused,
    /// It was last rendered in a frame of this parity.
    Muted(bool),
}

pub struct Muted<N> {
    nodes: KeyMap<N>,
    /// Whether this frame may mute any, its parity, and how many of `nodes` it has rendered.
    is_allowed: bool,
    parity: bool,
    rendered: usize,
}

impl<N> Default for Muted<N> {
    fn default() -> Self {
        Self { nodes: KeyMap::default(), is_allowed: false, parity: false, rendered: 0 }
    }
}

impl<N: Clone> Muted<N> {
    pub fn begin_frame(&mut self, is_allowed: bool) {
        (self.is_allowed, self.parity, self.rendered) = (is_allowed, !self.parity, 0);
    }

    #[inline(always)]
    pub fn is_allowed(&self) -> bool {
        self.is_allowed
    }

    /// Returns whether the entry is muted, and then it has to be rendered.
    #[inline(always)]
    pub fn keep<S: Space, T: Scene<S, Node = N>>(
        &mut self,
        entry: &Entry<S, T>,
        scene: &T,
    ) -> bool {
        match entry.muting.get() {
            _ if !self.is_allowed => return false,
            Muting::Muted(parity) => self.rendered += usize::from(parity != self.parity),
            Muting::Untried if self.mute(entry, scene) => self.rendered += 1,
            Muting::Untried | Muting::Refused => return false,
        }
        entry.muting.set(Muting::Muted(self.parity));
        true
    }

    #[cold]
    fn mute<S: Space, T: Scene<S, Node = N>>(&mut self, entry: &Entry<S, T>, scene: &T) -> bool {
        entry.muting.set(Muting::Refused);
        let is_mesh = entry.visual(scene).is_some_and(Visual::is_mesh);
        let node = entry.node.as_ref().filter(|node| is_mesh && scene.mute(node));
        node.inspect(|node| _ = self.nodes.insert(T::key(node), (*node).clone())).is_some()
    }

    /// Unmutes those that this frame has not rendered, and returns them.
    pub fn unmute_unrendered<'a, S: Space, T: Scene<S, Node = N> + 'a>(
        &mut self,
        scene: &T,
        entry_of: impl Fn(Key) -> Option<&'a Entry<S, T>>,
    ) -> Vec<N> {
        if self.rendered == self.nodes.len() {
            return Vec::new();
        }
        let is_left = |key: &_, _: &mut N| match entry_of(*key).map(|entry| &entry.muting) {
            Some(muting) if muting.get() == Muting::Muted(self.parity) => false,
            Some(muting) => {
                muting.set(Muting::Untried);
                true
            }
            None => true,
        };
        let left: Vec<_> = self.nodes.extract_if(is_left).map(|(_, node)| node).collect();
        left.iter().for_each(|node| scene.unmute(node));
        trim_map(&mut self.nodes);
        left
    }
}
