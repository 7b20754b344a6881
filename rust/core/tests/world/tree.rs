//! A scene tree, with as much of the engine as the world can see.
//!
//! A question to which the engine would answer with an error panics here.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smooth_core::history::{Arrival, Momentum};
use smooth_core::world::{Key, Kind, Scene, Visit, Visual};
use smooth_core::{Affine, Space, Vector};

pub const ROOT: Key = Key::MIN;

/// How the renderer holds a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    /// By a global transform, as it does a mesh or a 2D light.
    Global,
    /// Within its parent in 2D, and not at all in 3D.
    #[default]
    Nested,
}

impl Visual for Look {
    fn is_global(&self) -> bool {
        *self == Self::Global
    }
}

pub struct Node<S: Space> {
    pub parent: Option<Key>,
    pub children: Vec<Key>,
    pub local: S::Affine,
    pub kind: Kind,
    pub look: Look,
    pub is_smooth: bool,
    pub is_in_tree: bool,
    pub is_freed: bool,
    pub is_top_level: bool,
    pub is_visible: bool,
    pub opts_out: bool,
    pub opts_in: bool,
    pub has_script: bool,
    /// Whether it is told of its moves.
    pub is_watched: bool,
    pub arrival: Arrival<S>,
    pub momentum: Option<Momentum<S>>,
    pub drives: Option<Key>,
}

#[derive(Clone, Default)]
pub struct Tree<S: Space> {
    nodes: Rc<RefCell<Vec<Node<S>>>>,
    pub is_paused: Rc<Cell<bool>>,
    /// How often the world has asked about a node.
    pub reads: Rc<Cell<usize>>,
    pub limit_reads: Rc<Cell<usize>>,
}

impl<S: Space> Tree<S> {
    pub fn make(&self, kind: Kind) -> Key {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node {
            parent: None,
            children: Vec::new(),
            local: S::Affine::IDENTITY,
            kind,
            look: Look::Global,
            is_smooth: false,
            is_in_tree: false,
            is_freed: false,
            is_top_level: false,
            is_visible: true,
            opts_out: false,
            opts_in: false,
            has_script: false,
            is_watched: false,
            arrival: Arrival::Now,
            momentum: None,
            drives: None,
        });
        Key::new(nodes.len() as u64).unwrap()
    }

    /// Is not counted as a read.
    pub fn peek<T>(&self, key: Key, look: impl FnOnce(&Node<S>) -> T) -> T {
        look(&self.nodes.borrow()[key.get() as usize - 1])
    }

    pub fn edit(&self, key: Key, change: impl FnOnce(&mut Node<S>)) {
        change(&mut self.nodes.borrow_mut()[key.get() as usize - 1]);
    }

    fn read<T>(&self, key: Key, read: impl FnOnce(&Node<S>) -> T) -> Option<T> {
        self.reads.set(self.reads.get() + 1);
        self.peek(key, |node| (!node.is_freed).then(|| read(node)))
    }

    fn holds(&self, key: Key, fact: impl FnOnce(&Node<S>) -> bool) -> bool {
        self.read(key, fact).unwrap_or(false)
    }

    /// The node, and those that its transform builds on.
    pub fn carriers(&self, key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(Some(key), |key| {
            let parent = self.peek(*key, |node| node.parent.filter(|_| !node.is_top_level))?;
            self.peek(parent, |node| node.kind.is_spatial()).then_some(parent)
        })
    }

    pub fn global_of(&self, key: Key) -> S::Affine {
        let on_top = |below, key| self.peek(key, |node| node.local) * below;
        self.carriers(key).fold(S::Affine::IDENTITY, on_top)
    }

    /// The node and all beneath it, parents first.
    pub fn branch(&self, key: Key) -> Vec<Key> {
        let children = self.peek(key, |node| node.children.clone());
        std::iter::once(key)
            .chain(children.into_iter().flat_map(|child| self.branch(child)))
            .collect()
    }

    /// Whether the project's interpolation would blend the node. Mode Off is inherited.
    pub fn engine_blends(&self, key: Key) -> bool {
        std::iter::successors(Some(key), |key| self.peek(*key, |node| node.parent))
            .all(|key| self.peek(key, |node| !node.opts_out && !node.is_smooth))
    }
}

impl<S: Space> Scene<S> for Tree<S> {
    type Node = Key;
    type Transform = S::Affine;
    type Visual = Look;

    const RENDERER_NESTS: bool = S::Vector::AXES == 2;

    fn pack(transform: &S::Affine) -> S::Affine {
        *transform
    }
    fn unpack(transform: &S::Affine) -> S::Affine {
        *transform
    }
    fn key(node: &Key) -> Key {
        *node
    }
    fn node(&self, key: Key) -> Option<Key> {
        self.holds(key, |node| node.is_in_tree && node.kind.is_spatial()).then_some(key)
    }
    fn transform(&self, key: &Key, is_global: bool) -> Option<S::Affine> {
        self.read(*key, |node| {
            assert!(node.is_in_tree || !is_global, "{key} has no global transform");
            if is_global { self.global_of(*key) } else { node.local }
        })
    }
    fn visual(&self, key: Key) -> Look {
        self.read(key, |node| node.look).unwrap_or(Look::Nested)
    }
    fn is_top_level(&self, node: &Key) -> bool {
        self.holds(*node, |node| node.is_top_level)
    }
    fn is_visible(&self, node: &Key) -> bool {
        self.holds(*node, |node| node.is_visible)
    }
    fn opts_out(&self, node: &Key) -> bool {
        self.holds(*node, |node| node.opts_out)
    }
    fn ignores_scale(&self, _: &Key) -> bool {
        false
    }
    fn momentum(&self, node: &Key, _: f32) -> Option<Momentum<S>> {
        self.read(*node, |node| node.momentum)?
    }
    fn is_notified(&self, node: &Key) -> bool {
        self.holds(*node, |node| node.is_watched)
    }
    fn is_in_tree(&self, key: Key) -> bool {
        self.holds(key, |node| node.is_in_tree)
    }
    fn parent(&self, key: Key) -> Option<Key> {
        self.read(key, |node| node.parent.filter(|_| node.is_in_tree))?
    }
    fn walk(&self, root: Key, mut visit: impl FnMut(Visit) -> bool) {
        let mut open = vec![(root, 0)];
        while let Some((key, depth)) = open.pop() {
            let node = self.read(key, |it| it.is_in_tree.then(|| it.children.clone()));
            if let Some(children) = node.flatten()
                && visit(Visit { key, depth, child_count: children.len() })
            {
                open.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            }
        }
    }
    fn child_count(&self, key: Key) -> usize {
        self.read(key, |node| node.children.len()).unwrap_or(0)
    }
    fn can_read_newest_step(&self) -> bool {
        true
    }
    fn is_simulated(&self, body: &Key) -> bool {
        self.holds(*body, |node| node.kind == Kind::RigidBody)
    }
    fn body(&self, _: &Key) -> Option<u64> {
        None
    }
    fn newest_step(&self, _: u64) -> Option<S::Affine> {
        None
    }
    fn floor(&self, _: Key) -> Option<Key> {
        None
    }
    fn screen_basis(&self, _: Key, _: &Look, _: u64) -> Option<S::Matrix> {
        None
    }
    fn is_layer(&self, _: Key) -> bool {
        false
    }
    fn is_carried(&self, key: Key) -> bool {
        self.holds(key, |node| node.kind.is_spatial() && !node.is_top_level)
    }
    fn has_script(&self, key: Key) -> bool {
        self.holds(key, |node| node.has_script)
    }
    fn opts_in(&self, key: Key) -> bool {
        self.holds(key, |node| node.opts_in)
    }
    fn kind(&self, key: Key) -> Kind {
        self.read(key, |node| node.kind).unwrap_or(Kind::Other)
    }
    fn is_stepped(&self, key: Key) -> bool {
        self.kind(key) == Kind::RigidBody
    }
    fn can_process(&self, _: Key) -> bool {
        !self.is_paused.get()
    }
    fn arrival(&self, body: Key) -> Arrival<S> {
        self.read(body, |node| node.arrival).unwrap_or(Arrival::Now)
    }
    fn own_step(&self, body: Key, _: &S::Affine, _: f32) -> f32 {
        let step = self.read(body, |node| node.momentum?.step).flatten();
        step.map_or(0.0, Vector::length)
    }
    fn driven_by(&self, key: Key) -> Option<Key> {
        self.read(key, |node| node.drives)?
    }
    fn is_interpolated(&self, key: Key) -> bool {
        self.engine_blends(key)
    }
    fn sorts_by_y(&self, _: &Self::Node) -> bool {
        false
    }
    fn camera_limits(&self, key: Key) -> Option<[S::Vector; 2]> {
        self.limit_reads.set(self.limit_reads.get() + 1);
        self.read(key, |_| None)?
    }
}
