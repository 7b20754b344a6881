//! Finding the nodes that a body's jump concerns.

use std::collections::BTreeSet;

use godot::prelude::*;

use super::{Driven, Driver, Key, Link};
use crate::engine::body::body_of;
use crate::engine::{find, walk};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// What moves when the root is moved: not, say, a `top_level` bullet that the body has fired.
    Carried,
    Everything,
}

#[derive(Default)]
pub struct Kin {
    /// The nodes whose target jumps.
    pub followers: BTreeSet<Key>,
    /// The nodes whose reference frame jumps.
    pub riders: BTreeSet<Key>,
    /// The played-back bodies that jump.
    pub played_back: Vec<InstanceId>,
}

impl<D: Driven> Driver<D> {
    /// The body that a jump called on this node belongs to.
    pub(super) fn body(&self, key: Key) -> Option<Gd<D::Node>> {
        let target = self
            .target_of(key)
            .filter(|_| self.peek(key).is_none_or(|full| full.adrift.is_none()))?;
        Some(body_of::<D>(&self.followed_through(target)))
    }

    /// Costs as much as the root has descendants, however many Smooth nodes there are elsewhere.
    pub(super) fn kin(&self, root: Gd<Node>, reach: Reach) -> Kin {
        let mut kin = Kin::default();
        let mut roots = vec![root];
        while let Some(root) = roots.pop() {
            let root_id = root.instance_id();
            walk(root, |node| {
                let id = node.instance_id();
                let moves = match self.inside.get(&id) {
                    _ if id == root_id && reach == Reach::Carried => true,
                    Some(&key) => {
                        let follows_parent = self.peek(key).is_none_or(|full| {
                            full.adrift.is_none() && full.named[Link::Target as usize].is_none()
                        });
                        (follows_parent || reach == Reach::Everything)
                            && (kin.followers.insert(key) || id == root_id)
                    }
                    None if reach == Reach::Everything => true,
                    None => {
                        node.clone().try_cast::<D::Node>().is_ok_and(|node| !D::is_top_level(&node))
                    }
                };
                if moves {
                    roots.extend(self.add_watchers(id, &mut kin));
                    kin.played_back.extend(self.played_back.get(&id));
                }
                moves
            });
        }
        kin
    }

    /// Adds the nodes that name `id`, and returns the new followers among them.
    fn add_watchers(&self, id: InstanceId, kin: &mut Kin) -> Vec<Gd<Node>> {
        let mut followers = Vec::new();
        for &(_, key) in self.watchers.range((id, Key::MIN)..=(id, Key::MAX)) {
            let (Some(seat), Some(full)) = (self.slots[key].seat, self.peek(key)) else { continue };
            if full.named[Link::Reference as usize] == Some(id) {
                kin.riders.insert(key);
            }
            if full.named[Link::Target as usize] == Some(id)
                && full.adrift.is_none()
                && kin.followers.insert(key)
            {
                followers.extend(find(seat.id));
            }
        }
        followers
    }

    /// Whether the jump reaches this node through its outer node, leaving its own history as it is.
    pub(super) fn is_carried(&self, key: Key, kin: &Kin) -> bool {
        let outer = self.peek(key).and_then(|full| full.links.outer);
        outer
            .and_then(|outer| self.inside.get(&outer))
            .is_some_and(|outer| kin.followers.contains(outer))
    }
}
