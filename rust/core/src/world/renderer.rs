//! The renderer, as the world tells it of pictures.

use super::scene::Key;
use crate::Space;

/// Where the renderer is to draw one node.
pub struct Drawn<'a, S: Space, V> {
    pub key: Key,
    pub visual: &'a V,
    pub picture: &'a S::Affine,
    /// For a renderer that nests: the transform within the parent's picture, unless the node's own
    /// will do.
    pub local: Option<S::Affine>,
    /// Whether the picture is to be exact, however the renderer rounds its ancestors'.
    pub is_absolute: bool,
}

/// What takes the pictures. Like a scene, it may not run a script or log.
pub trait Renderer<S: Space, V> {
    /// Of two calls for one node, the later counts.
    fn show(&mut self, drawn: &Drawn<S, V>);
    /// Whether the node's place within its parent is rounded to pixels.
    fn rounds(&mut self, visual: &V) -> bool;
    /// Whether it is also to be told of the pictures that an inserted node's transform shows.
    fn needs_every_picture(&self) -> bool {
        false
    }
}
