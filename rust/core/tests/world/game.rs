//! A main loop, which calls the world at the moments at which the engine would.

use std::collections::BTreeSet;

use smooth_core::stages::Settings;
use smooth_core::world::{Frame, Key, Kind, Tick, World};
use smooth_core::{Affine, Matrix, Space};

use crate::screen::Screen;
pub use crate::tree::ROOT;
use crate::tree::{Look, Node, Tree};

pub const TICK: f64 = 1.0 / 60.0;

pub struct Game<S: Space> {
    pub tree: Tree<S>,
    pub screen: Screen<S>,
    pub world: World<S, Tree<S>>,
    pub ticks: u32,
    pub tick_rate: u32,
    frame: Frame,
    /// The nodes that have yet to be told of a move.
    unnotified: BTreeSet<Key>,
}

impl<S: Space> Game<S> {
    pub fn new() -> Self {
        Self::with(World::new)
    }

    pub fn with(world: fn(Tree<S>) -> World<S, Tree<S>>) -> Self {
        let tree = Tree::default();
        tree.edit(tree.make(Kind::Other), |root| root.is_in_tree = true);
        let (screen, frame, unnotified) = Default::default();
        Self {
            world: world(tree.clone()),
            tree,
            screen,
            ticks: 0,
            tick_rate: 60,
            frame,
            unnotified,
        }
    }

    pub fn edit(&self, key: Key, change: impl FnOnce(&mut Node<S>)) {
        self.tree.edit(key, change);
    }

    pub fn add(&mut self, parent: Key, kind: Kind) -> Key {
        let key = self.tree.make(kind);
        self.attach(key, parent);
        key
    }

    pub fn add_smooth(&mut self, parent: Key, configure: impl FnOnce(&mut Settings<S>)) -> Key {
        let (key, mut settings) = (self.tree.make(Kind::Plain), Settings::default());
        self.edit(key, |node| (node.is_smooth, node.look) = (true, Look::Nested));
        configure(&mut settings);
        self.world.nodes().add(key);
        self.world.nodes().configure(key, settings);
        self.attach(key, parent);
        key
    }

    pub fn attach(&mut self, key: Key, parent: Key) {
        self.edit(key, |node| node.parent = Some(parent));
        self.edit(parent, |node| node.children.push(key));
        for node in self.tree.branch(key) {
            self.edit(node, |node| node.is_in_tree = true);
            self.world.nodes().enter(node);
            self.world.nodes().note_entered(node, self.tree.peek(node, |node| node.parent));
            self.screen.reset(&self.tree, node);
            self.unnotified.insert(node);
        }
    }

    pub fn detach(&mut self, key: Key) {
        for node in self.tree.branch(key).into_iter().rev() {
            self.world.nodes().note_exit(node, self.tree.peek(node, |node| node.parent));
            self.edit(node, |node| node.is_in_tree = false);
            self.unnotified.remove(&node);
        }
        let parent = self.tree.peek(key, |node| node.parent).unwrap();
        self.edit(parent, |node| node.children.retain(|child| *child != key));
        self.edit(key, |node| node.parent = None);
    }

    pub fn free(&mut self, key: Key) {
        self.detach(key);
        for node in self.tree.branch(key) {
            self.edit(node, |node| node.is_freed = true);
            self.world.nodes().remove(node);
        }
    }

    /// Keeps the node's global transform.
    pub fn reparent(&mut self, key: Key, parent: Key) {
        let global = self.global(key);
        self.detach(key);
        self.attach(key, parent);
        self.place_globally(key, global);
    }

    pub fn place(&mut self, key: Key, local: S::Affine) {
        self.edit(key, |node| node.local = local);
        self.screen.note_write(key, local);
        let is_carried = |node: &Key| self.tree.carriers(*node).any(|carrier| carrier == key);
        self.unnotified.extend(self.tree.branch(key).into_iter().filter(is_carried));
    }

    pub fn place_globally(&mut self, key: Key, global: S::Affine) {
        let parent = self.tree.carriers(key).nth(1).map(|parent| self.global(parent));
        self.place(key, parent.map_or(global, |parent| global.relative_to(&parent).unwrap()));
    }

    pub fn set_visible(&mut self, key: Key, is_visible: bool) {
        self.edit(key, |node| node.is_visible = is_visible);
        for node in self.tree.branch(key) {
            let is_hidden =
                self.tree.carriers(node).any(|it| !self.tree.peek(it, |it| it.is_visible));
            self.world.nodes().set_hidden(node, is_hidden);
        }
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        if self.tree.is_paused.replace(is_paused) != is_paused {
            for node in self.keys() {
                self.world.set_paused(node, is_paused);
                self.write();
            }
        }
    }

    /// Switches the project's interpolation.
    pub fn set_interpolates(&mut self, is_on: bool) {
        self.screen.interpolates = is_on;
        self.keys().into_iter().for_each(|node| self.screen.reset(&self.tree, node));
    }

    /// All nodes in the tree, parents first.
    pub fn keys(&self) -> Vec<Key> {
        self.tree.branch(ROOT)
    }

    pub fn local(&self, key: Key) -> S::Affine {
        self.tree.peek(key, |node| node.local)
    }

    pub fn global(&self, key: Key) -> S::Affine {
        self.tree.global_of(key)
    }

    /// What a script is told.
    pub fn drawn(&mut self, key: Key) -> S::Affine {
        self.world.drawn_transform(key).unwrap_or_else(|| self.global(key))
    }

    /// What the player sees, after [`Self::render`].
    pub fn shown(&self, key: Key) -> Option<S::Affine> {
        self.screen.shown(&self.tree, key, self.frame.fraction as f32)
    }

    pub fn write(&mut self) {
        let mut batch = Vec::new();
        while self.world.next_writes(&mut batch) {
            for write in batch.drain(..) {
                let lift = |node: &mut Node<S>| write.top_level.map(|it| node.is_top_level = it);
                self.edit(write.node, |node| _ = lift(node));
                self.place(write.node, write.local);
            }
        }
        for (key, is_watched) in std::mem::take(&mut self.world.events().watches) {
            self.edit(key, |node| node.is_watched = is_watched);
        }
    }

    /// The engine's transform notifications.
    fn notify(&mut self) {
        for key in std::mem::take(&mut self.unnotified) {
            self.screen.notify(&self.tree, key);
            if self.tree.peek(key, |node| node.is_watched) {
                self.world.nodes().disturb(key);
            }
        }
    }

    pub fn tick(&mut self, play: impl FnOnce(&mut Self)) {
        self.begin_tick();
        play(self);
        self.end_tick();
    }

    pub fn begin_tick(&mut self) {
        self.screen.begin_tick(&self.tree);
        self.world.begin_tick(false);
        self.write();
        self.notify();
    }

    pub fn end_tick(&mut self) {
        self.write();
        self.notify();
        self.world.end_tick(Tick {
            length: 1.0 / f64::from(self.tick_rate),
            is_paused: self.tree.is_paused.get(),
            engine_interpolates: self.screen.interpolates,
        });
        self.write();
        self.ticks += 1;
    }

    /// The start of a frame, up to its scripts.
    pub fn frame(&mut self, fraction: f64, delta: f64) {
        self.frame = Frame {
            number: self.frame.number + 1,
            fraction,
            delta,
            tick_rate: self.tick_rate,
            is_paused: self.tree.is_paused.get(),
            engine_interpolates: self.screen.interpolates,
        };
        self.world.begin_frame(self.frame);
        self.write();
        self.notify();
    }

    /// The frame's `_process` calls are over. Idle timers come after this.
    pub fn end_scripts(&mut self) {
        self.world.redraw();
        self.write();
        self.notify();
    }

    pub fn render(&mut self) {
        self.notify();
        self.screen.interpolate(&self.tree, self.frame.fraction as f32);
        self.world.note_frame();
        self.world.last_redraw();
        self.write();
        self.screen.tellings = 0;
        self.world.present(&mut self.screen);
    }

    /// Takes the `by` of each signal of a Smooth node, and drops those of the others.
    pub fn signals(&mut self, smooth: Key) -> Vec<S::Affine> {
        let signals = self.world.take_signals();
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
