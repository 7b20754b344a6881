//! A scene tree of a root and the bodies beneath it, each with a SmoothSync node.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use smooth_core::replication::{Peer, Scene};
use smooth_core::world::Key;
use smooth_core::{Affine, Space};

pub const API: Key = Key::new(1).unwrap();
pub const ROOT: Key = Key::new(2).unwrap();

/// The nodes of one body. A body that takes another's place has new ones.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    pub body: Key,
    pub sync: Key,
    pub synchronizer: Key,
}

pub struct Body<S: Space> {
    pub keys: Keys,
    pub transform: S::Affine,
    pub authority: Peer,
    /// Its one property.
    pub value: u16,
    pub is_held: bool,
}

/// The bodies by their numbers, which are their names too.
#[derive(Clone, Default)]
pub struct Tree<S: Space>(pub Rc<RefCell<BTreeMap<usize, Body<S>>>>);

impl<S: Space> Tree<S> {
    /// The number of the body that a node belongs to.
    pub fn number(&self, node: Key) -> Option<usize> {
        let has = |Keys { body, sync, synchronizer }| [body, sync, synchronizer].contains(&node);
        self.0.borrow().iter().find(|(_, body)| has(body.keys)).map(|(number, _)| *number)
    }

    pub fn with<R>(&self, number: usize, work: impl FnOnce(&mut Body<S>) -> R) -> R {
        work(self.0.borrow_mut().get_mut(&number).expect("there is such a body"))
    }
}

impl<S: Space> Scene<S> for Tree<S> {
    type Handle = usize;

    fn local(&self, number: &usize) -> Option<S::Affine> {
        Some(self.0.borrow().get(number)?.transform)
    }

    fn is_top_level(&self, _: &usize) -> bool {
        false
    }

    fn authority(&self, number: &usize) -> Option<Peer> {
        Some(self.0.borrow().get(number)?.authority)
    }

    fn exists(&self, node: Key) -> bool {
        node == ROOT || self.number(node).is_some()
    }

    fn parent(&self, node: Key) -> Option<Key> {
        let body = self.with(self.number(node)?, |it| it.keys.body);
        Some(if node == body { ROOT } else { body })
    }

    fn carrier(&self, node: Key) -> Option<Key> {
        self.parent(node)
    }

    fn global(&self, node: Key) -> Option<S::Affine> {
        if node == ROOT { Some(S::Affine::IDENTITY) } else { self.local(&self.number(node)?) }
    }

    fn is_physics_body(&self, _: Key) -> bool {
        false
    }

    fn api(&self, _: Key) -> Option<Key> {
        Some(API)
    }

    fn root(&self, _: Key) -> Option<Key> {
        Some(ROOT)
    }

    fn node_at(&self, _: Key, path: &str) -> Option<Key> {
        let body = || Some(self.0.borrow().get(&path.parse().ok()?)?.keys.body);
        if path == "." { Some(ROOT) } else { body() }
    }

    fn path_to(&self, _: Key, node: Key) -> Option<String> {
        if node == ROOT { Some(".".into()) } else { Some(self.number(node)?.to_string()) }
    }
}
