//! What a jump reaches: the body, all that it carries, and whatever follows any of that.
//!
//! Finding it costs as much as the body has descendants, however many nodes there are elsewhere.

use std::collections::BTreeSet;

use super::entry::Role;
use super::table::{Id, KeyMap};
use super::{Key, Kind, Scene, World};
use crate::Space;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What moves when the root is moved: not, say, a `top_level` bullet that the body has fired.
    Carried,
    /// All beneath the root that shares its space.
    Everything,
}

#[derive(Default)]
pub struct Reach {
    /// The entries whose own history holds the jump.
    pub roots: Vec<Id>,
    /// The roots that a RemoteTransform moves, which may not keep their place on the body.
    pub driven: BTreeSet<Id>,
    /// The entries that lie in another of these, and are taken along by it.
    pub carried: Vec<Id>,
    /// The parts that the body does not carry, but that a script may well pull along.
    pub loose: Vec<Id>,
    /// The Smooth nodes whose frame of reference jumps.
    pub riders: Vec<Id>,
}

impl Reach {
    /// The roots come first.
    pub fn members(&self) -> impl Iterator<Item = Id> {
        self.roots.iter().chain(&self.carried).copied()
    }
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// The nearest physics body at or above `target`, or else the target itself.
    pub(super) fn body_of(&self, target: Key) -> Key {
        let target = self.followed_through(target);
        let carrier = |key: &Key| match self.follower_id(*key) {
            Some(id) if self.table[id].is_manual() => None,
            Some(id) => self.table[id].follower().target,
            None => self.transform_parent_of(*key),
        };
        let is_body = |key: &Key| match self.scene.kind(*key) {
            Kind::RigidBody | Kind::OtherBody => true,
            Kind::StaticBody => *key == target,
            _ => false,
        };
        // Nodes that follow each other in a circle may not have been found out yet.
        let mut way = std::iter::successors(Some(target), carrier).take(self.table.len() + 1024);
        way.find(is_body).unwrap_or(target)
    }

    /// `key` or, if that is a Smooth node, what it follows in the end.
    pub(super) fn followed_through(&self, key: Key) -> Key {
        let followed = |key: &Key| self.table[self.follower_id(*key)?].follower().target;
        std::iter::successors(Some(key), followed).take(self.table.len() + 1).last().unwrap_or(key)
    }

    /// The body that a jump called on this Smooth node belongs to.
    pub(super) fn body_of_follower(&self, id: Id) -> Option<Key> {
        let follower = self.table[id].follower();
        let target = if follower.is_adrift { None } else { follower.target }?;
        self.scene.kind(target).is_spatial().then(|| self.body_of(target))
    }

    /// Finds what a jump of `root` reaches, activates it and marks it with a new stamp. `caller` is
    /// reached in any case.
    pub(super) fn reach(&mut self, root: Option<Key>, caller: Option<Id>, extent: Extent) -> Reach {
        let stamp = self.next_stamp();
        let (mut reach, mut members) = (Reach::default(), Vec::new());
        let mut visited = KeyMap::default();
        // Each node with whether a RemoteTransform led to it.
        let mut stack: Vec<_> = caller
            .map(|id| self.table.key(id))
            .into_iter()
            .chain(root)
            .map(|key| (key, false))
            .collect();
        while let Some((key, is_driven)) = stack.pop() {
            if visited.insert(key, ()).is_some() {
                continue;
            }
            members.extend(
                self.table
                    .find(key)
                    .filter(|id| self.table[*id].node.is_some())
                    .map(|id| (id, is_driven)),
            );
            for id in self.followers_of(key) {
                if !self.table[id].follower().is_adrift {
                    stack.push((self.table.key(id), is_driven));
                }
            }
            reach.riders.extend(self.riders_of(key));
            stack.extend(self.scene.driven_by(key).map(|driven| (driven, true)));
            for child in self.scene.children(key) {
                if self.is_reached(child, extent, &mut reach.loose) {
                    stack.push((child, is_driven));
                }
            }
        }

        // A jump often comes with a change of `top_level`, and has to be made in the new space.
        let moved = members.iter().filter(|(id, _)| self.has_changed_space(*id));
        let moved: Vec<_> = moved.map(|(id, _)| self.table.key(*id)).collect();
        if !moved.is_empty() {
            self.stale.extend(moved);
            self.relink();
            return self.reach(root, caller, extent);
        }

        let body = if extent == Extent::Carried { root } else { None };
        members.iter().for_each(|(id, _)| self.activate(*id).jump = (stamp, None));
        reach.loose.iter().chain(&reach.riders).for_each(|id| _ = self.activate(*id));
        for (id, is_driven) in members {
            let outer = self.table.outer(id).and_then(|outer| self.table[outer].motion.as_ref());
            if outer.is_some_and(|outer| outer.jump.0 == stamp) {
                reach.carried.push(id);
            } else {
                self.activate(id).jump.1 = body;
                reach.roots.push(id);
                reach.driven.extend(is_driven.then_some(id));
            }
        }
        reach
    }

    /// Whether a jump that reaches a node's parent reaches the node.
    fn is_reached(&self, key: Key, extent: Extent, loose: &mut Vec<Id>) -> bool {
        let id = self.table.find(key);
        if let Some(follower) = id.and_then(|id| self.table[id].follower.as_ref()) {
            // Any other is reached through its target.
            return extent == Extent::Everything && follower.settings.manual;
        }
        if extent == Extent::Everything {
            return self.scene.kind(key) != Kind::Layer;
        }
        if self.scene.node(key).is_some_and(|node| !self.scene.is_top_level(&node)) {
            return true;
        }
        self.add_loose_parts(key, loose);
        false
    }

    fn add_loose_parts(&self, root: Key, loose: &mut Vec<Id>) {
        let mut stack = vec![root];
        while let Some(key) = stack.pop() {
            match self.table.find(key) {
                Some(id) if matches!(self.table[id].role, Role::Part { .. }) => loose.push(id),
                None if self.scene.kind(key) == Kind::Other => {
                    stack.extend(self.scene.children(key))
                }
                _ => {}
            }
        }
    }
}
