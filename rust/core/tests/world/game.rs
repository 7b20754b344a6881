//! A scene tree and a main loop, with as much of the engine as the world can see.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smooth_core::history::{Arrival, Momentum};
use smooth_core::stages::Settings;
use smooth_core::world::{Frame, Key, Kind, Scene, Tick, Visual, World};
use smooth_core::{Affine, Matrix, Space};

pub const TICK: f64 = 1.0 / 60.0;
pub const ROOT: Key = Key::MIN;

fn index(key: Key) -> usize {
    key.get() as usize - 1
}

/// Every node is one.
#[derive(Clone, Copy)]
pub struct Mesh;

impl Visual for Mesh {
    fn is_global(&self) -> bool {
        true
    }
    fn is_mesh(&self) -> bool {
        true
    }
    fn is_rounded(&self) -> bool {
        false
    }
}

pub struct Node<S: Space> {
    pub parent: Option<Key>,
    pub children: Vec<Key>,
    pub local: S::Affine,
    pub kind: Kind,
    pub is_top_level: bool,
    pub is_visible: bool,
    pub opts_out: bool,
    pub is_muted: bool,
    pub arrival: Arrival<S>,
    pub momentum: Option<Momentum<S>>,
    pub drives: Option<Key>,
}

#[derive(Clone, Default)]
pub struct Tree<S: Space> {
    pub nodes: Rc<RefCell<Vec<Node<S>>>>,
    /// How often the world has asked about a node.
    pub reads: Rc<Cell<usize>>,
}

impl<S: Space> Tree<S> {
    fn read<T>(&self, key: Key, read: impl FnOnce(&Node<S>) -> T) -> T {
        self.reads.set(self.reads.get() + 1);
        read(&self.nodes.borrow()[index(key)])
    }

    pub fn global_of(&self, key: Key) -> S::Affine {
        let nodes = self.nodes.borrow();
        let above =
            |key: &Key| nodes[index(*key)].parent.filter(|_| !nodes[index(*key)].is_top_level);
        std::iter::successors(Some(key), above)
            .fold(S::Affine::IDENTITY, |below, key| nodes[index(key)].local * below)
    }
}

impl<S: Space> Scene<S> for Tree<S> {
    type Node = Key;
    type Transform = S::Affine;
    type Visual = Mesh;

    const RENDERER_NESTS: bool = false;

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
        (self.is_in_tree(key) && self.kind(key).is_spatial()).then_some(key)
    }
    fn transform(&self, key: &Key, is_global: bool) -> Option<S::Affine> {
        Some(self.read(*key, |node| if is_global { self.global_of(*key) } else { node.local }))
    }
    fn visual(&self, _: &Key) -> Mesh {
        Mesh
    }
    fn is_top_level(&self, node: &Key) -> bool {
        self.read(*node, |node| node.is_top_level)
    }
    fn is_visible(&self, node: &Key) -> bool {
        self.read(*node, |node| node.is_visible)
    }
    fn opts_out(&self, node: &Key) -> bool {
        self.read(*node, |node| node.opts_out)
    }
    fn ignores_scale(&self, _: &Key) -> bool {
        false
    }
    fn momentum(&self, node: &Key, _: f32) -> Option<Momentum<S>> {
        self.read(*node, |node| node.momentum)
    }
    fn watch(&self, _: &Key) -> bool {
        true
    }
    fn unwatch(&self, _: &Key) {}
    fn mute(&self, node: &Key) -> bool {
        self.nodes.borrow_mut()[index(*node)].is_muted = true;
        true
    }
    fn unmute(&self, node: &Key) {
        self.nodes.borrow_mut()[index(*node)].is_muted = false;
    }
    fn is_in_tree(&self, key: Key) -> bool {
        key == ROOT || self.read(key, |node| node.parent.is_some())
    }
    fn parent(&self, key: Key) -> Option<Key> {
        self.read(key, |node| node.parent)
    }
    fn children(&self, key: Key) -> Vec<Key> {
        let children = self.read(key, |node| node.children.clone());
        self.reads.set(self.reads.get() + children.len());
        children
    }
    fn kind(&self, key: Key) -> Kind {
        self.read(key, |node| node.kind)
    }
    fn can_process(&self, _: Key) -> bool {
        true
    }
    fn arrival(&self, body: Key) -> Arrival<S> {
        self.read(body, |node| node.arrival)
    }
    fn driven_by(&self, key: Key) -> Option<Key> {
        self.read(key, |node| node.drives)
    }
    fn is_interpolated(&self, _: Key) -> bool {
        false
    }
    fn sorts_by_y(&self, _: &Self::Node) -> bool {
        false
    }
    fn camera_limits(&self, key: Key) -> Option<[S::Vector; 2]> {
        self.read(key, |_| None)
    }
}

pub struct Game<S: Space> {
    pub tree: Tree<S>,
    pub world: World<S, Tree<S>>,
    pub ticks: u32,
    frames: u64,
}

impl<S: Space> Game<S> {
    pub fn new() -> Self {
        let tree = Tree::default();
        let mut game = Self { world: World::new(tree.clone()), tree, ticks: 0, frames: 0 };
        game.make(Kind::Other);
        game
    }

    fn make(&mut self, kind: Kind) -> Key {
        let mut nodes = self.tree.nodes.borrow_mut();
        nodes.push(Node {
            parent: None,
            children: Vec::new(),
            local: S::Affine::IDENTITY,
            kind,
            is_top_level: false,
            is_visible: true,
            opts_out: false,
            is_muted: false,
            arrival: Arrival::Now,
            momentum: None,
            drives: None,
        });
        Key::new(nodes.len() as u64).unwrap()
    }

    pub fn edit(&self, key: Key, change: impl FnOnce(&mut Node<S>)) {
        change(&mut self.tree.nodes.borrow_mut()[index(key)]);
    }

    pub fn add(&mut self, parent: Key, kind: Kind) -> Key {
        let key = self.make(kind);
        self.attach(key, parent);
        key
    }

    pub fn add_smooth(&mut self, parent: Key, configure: impl FnOnce(&mut Settings<S>)) -> Key {
        let (key, mut settings) = (self.make(Kind::Plain), Settings::default());
        configure(&mut settings);
        self.world.add_follower(key);
        self.world.configure(key, settings);
        self.attach(key, parent);
        key
    }

    fn attach(&mut self, key: Key, parent: Key) {
        self.edit(key, |node| node.parent = Some(parent));
        self.edit(parent, |node| node.children.push(key));
        for node in self.branch(key) {
            self.world.enter(node);
            self.world.note_change(node);
        }
    }

    /// Keeps the node's global transform.
    pub fn reparent(&mut self, key: Key, parent: Key) {
        let (global, old) = (self.global(key), self.tree.parent(key).unwrap());
        self.branch(key).into_iter().rev().for_each(|node| self.world.exit(node));
        self.edit(old, |node| node.children.retain(|child| *child != key));
        self.attach(key, parent);
        self.place(key, global.relative_to(&self.global(parent)).unwrap());
    }

    fn branch(&self, key: Key) -> Vec<Key> {
        let children = self.tree.nodes.borrow()[index(key)].children.clone();
        std::iter::once(key)
            .chain(children.into_iter().flat_map(|child| self.branch(child)))
            .collect()
    }

    pub fn place(&mut self, key: Key, local: S::Affine) {
        self.edit(key, |node| node.local = local);
        // As the engine's transform notification does.
        self.branch(key).into_iter().for_each(|node| self.world.disturb(node));
    }

    pub fn keys(&self) -> Vec<Key> {
        self.branch(ROOT)
    }

    pub fn is_muted(&self, key: Key) -> bool {
        self.tree.nodes.borrow()[index(key)].is_muted
    }

    pub fn global(&self, key: Key) -> S::Affine {
        self.tree.global_of(key)
    }

    pub fn drawn(&mut self, key: Key) -> S::Affine {
        self.world.drawn_transform(key).unwrap_or_else(|| self.global(key))
    }

    pub fn write(&mut self) {
        let mut batch = Vec::new();
        while self.world.next_writes(&mut batch) {
            for write in batch.drain(..) {
                self.edit(write.node, |node| {
                    node.is_top_level = write.top_level.unwrap_or(node.is_top_level);
                    node.local = write.local;
                });
            }
        }
    }

    pub fn tick(&mut self, play: impl FnOnce(&mut Self)) {
        self.world.begin_tick();
        self.write();
        play(self);
        self.write();
        self.world.end_tick(Tick { length: TICK, ..Tick::default() });
        self.ticks += 1;
    }

    pub fn frame(&mut self, fraction: f64, delta: f64) {
        self.frames += 1;
        self.world.begin_frame(Frame { number: self.frames, fraction, delta, ..Frame::default() });
        self.write();
    }

    /// Takes the `by` of each signal of a Smooth node, and drops all other events.
    pub fn signals(&mut self, smooth: Key) -> Vec<S::Affine> {
        let signals = std::mem::take(self.world.events()).signals;
        signals.into_iter().filter(|(key, _)| *key == smooth).map(|(_, by)| by).collect()
    }
}

pub fn at<S: Space>(position: S::Vector) -> S::Affine {
    S::Affine::new(S::Matrix::IDENTITY, position)
}

#[track_caller]
pub fn assert_near<A: Affine>(actual: A, expected: A) {
    assert!(actual.separation(&expected) < 1e-7, "{actual:?} is not {expected:?}");
}
