//! A renderer, the engine's ways of telling it of moves, and the engine's own interpolation.

use std::collections::{BTreeMap, BTreeSet};

use smooth_core::world::{Drawn, Key, Renderer, Scene};
use smooth_core::{Affine, Pose, Space};

use crate::tree::{Look, ROOT, Tree};

#[derive(Default)]
pub struct Screen<S: Space> {
    /// Whether the project's interpolation is on.
    pub interpolates: bool,
    /// How often the world has told it something since this was last reset.
    pub tellings: usize,
    globals: BTreeMap<Key, S::Affine>,
    /// The local transforms of a renderer that nests, as of the last tick and as of now.
    items: BTreeMap<Key, [S::Affine; 2]>,
    /// Each node's local transform when the tick began.
    before: BTreeMap<Key, S::Affine>,
    /// The nodes that were moved in this tick or since, and in the one before.
    moved: [BTreeSet<Key>; 2],
}

impl<S: Space> Renderer<S, Look> for Screen<S> {
    fn show(&mut self, drawn: &Drawn<S, Look>) {
        assert!(drawn.picture.is_finite());
        if *drawn.visual == Look::Global {
            self.globals.insert(drawn.key, *drawn.picture);
        }
        if let Some(local) = drawn.local {
            self.items.insert(drawn.key, [local; 2]);
        }
        self.tellings += 1;
    }

    fn rounds(&mut self, _: &Look) -> bool {
        false
    }
}

impl<S: Space> Screen<S> {
    /// A node has entered the tree, or its interpolation is reset.
    pub fn reset(&mut self, tree: &Tree<S>, key: Key) {
        let local = tree.peek(key, |node| node.local);
        self.items.entry(key).and_modify(|item| item[0] = item[1]).or_insert([local; 2]);
        self.before.insert(key, local);
        self.globals.insert(key, tree.global_of(key));
    }

    /// A node's own transform has been set.
    pub fn note_write(&mut self, key: Key, local: S::Affine) {
        self.items.entry(key).or_insert([local; 2])[1] = local;
        self.moved[0].insert(key);
    }

    /// A node is told that it has moved.
    pub fn notify(&mut self, tree: &Tree<S>, key: Key) {
        if !self.interpolates {
            self.globals.insert(key, tree.global_of(key));
        }
    }

    pub fn begin_tick(&mut self, tree: &Tree<S>) {
        self.items.values_mut().for_each(|item| item[0] = item[1]);
        self.before.iter_mut().for_each(|(key, it)| *it = tree.peek(*key, |node| node.local));
        let [last, earlier] = &mut self.moved;
        earlier.append(last);
    }

    /// What the engine's interpolation does last in a frame.
    pub fn interpolate(&mut self, tree: &Tree<S>, fraction: f32) {
        let has_moved = |key: Key| self.moved.iter().any(|moved| moved.contains(&key));
        let own = |key| [self.before[&key], tree.peek(key, |node| node.local)];
        let due = tree.branch(ROOT).into_iter();
        let due = due.filter(|key| self.interpolates && tree.carriers(*key).any(has_moved));
        let blends: Vec<_> = due.map(|key| (key, self.nested(tree, key, fraction, own))).collect();
        self.globals.extend(blends);
        self.moved[1].clear();
    }

    /// Where a node is seen, if the renderer knows of it.
    pub fn shown(&self, tree: &Tree<S>, key: Key, fraction: f32) -> Option<S::Affine> {
        match tree.peek(key, |node| node.kind.is_spatial().then_some(node.look))? {
            Look::Global => Some(self.globals[&key]),
            Look::Nested => Tree::<S>::RENDERER_NESTS
                .then(|| self.nested(tree, key, fraction, |key| self.items[&key])),
        }
    }

    fn nested(
        &self,
        tree: &Tree<S>,
        key: Key,
        fraction: f32,
        ends: impl Fn(Key) -> [S::Affine; 2],
    ) -> S::Affine {
        tree.carriers(key).fold(S::Affine::IDENTITY, |below, key| {
            let [from, to] = ends(key);
            let blends = self.interpolates && from != to && tree.engine_blends(key);
            let blend = || Pose::<S>::new(&from).blend(&Pose::new(&to), fraction).affine();
            (if blends { blend() } else { to }) * below
        })
    }
}
