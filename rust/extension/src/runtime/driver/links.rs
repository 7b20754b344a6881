//! Which nodes a full node depends on, and the order of drawing that follows from it.

use std::collections::BTreeSet;

use godot::prelude::*;
use smooth_core::is_usable;
use smooth_core::{Affine, Pose};

use super::effects::Message;
use super::{Driven, Driver, Key, Seat};
use crate::engine::{Twin, find, find_in_tree, parent_of};

/// The properties that name a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Target,
    Reference,
}

impl Link {
    pub fn member(self) -> &'static str {
        if self == Self::Target { "target" } else { "relative_to" }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Links {
    /// `None` while there is no usable one.
    pub target: Option<InstanceId>,
    /// The Smooth node or played-back body that the target is or lies under.
    pub outer: Option<InstanceId>,
    pub reference: Option<InstanceId>,
    /// The reference's own Smooth node.
    pub provider: Option<InstanceId>,
    /// In 2D, the Smooth node whose write moves this one's parent.
    carrier: Option<InstanceId>,
    /// The driver's count of arrivals when these were found; `None` if they have to be found anew.
    found_at: Option<u64>,
    /// Whether the follower's history belongs to the parent, whatever `target` says.
    was_plain: bool,
    has_complained: bool,
    /// Whether the node has been set up beneath its present parent.
    pub is_adopted: bool,
}

impl Links {
    pub fn of_plain_node() -> Self {
        Self { was_plain: true, is_adopted: true, ..Self::default() }
    }

    pub fn invalidate(&mut self) {
        (self.found_at, self.has_complained) = (None, false);
    }

    fn dependencies(&self) -> [Option<InstanceId>; 3] {
        [self.outer, self.carrier, self.provider]
    }

    /// Whether the node depends on nothing but its target.
    pub fn are_simple(&self) -> bool {
        self.found_at.is_some() && self.is_adopted && self.dependencies() == [None; 3]
    }
}

/// The full nodes, each after those it depends on.
#[derive(Default)]
pub struct Order {
    pub keys: Vec<Key>,
    /// Those that came since the last sorting.
    added: Vec<Key>,
    is_stale: bool,
    /// Each outer node, with a node whose target lies under it.
    inner: BTreeSet<(InstanceId, Key)>,
    /// For each key, the last sorting that visited it.
    visited: Vec<u64>,
    sortings: u64,
}

impl Order {
    pub fn add(&mut self, key: Key) {
        self.added.push(key);
    }

    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    pub fn inner(&self, outer: InstanceId) -> Vec<Key> {
        self.inner.range((outer, Key::MIN)..=(outer, Key::MAX)).map(|(_, key)| *key).collect()
    }

    pub fn move_under(&mut self, key: Key, old: Option<InstanceId>, new: Option<InstanceId>) {
        old.inspect(|old| _ = self.inner.remove(&(*old, key)));
        self.inner.extend(new.map(|new| (new, key)));
    }
}

impl<D: Driven> Driver<D> {
    /// Brings every full node's links and the order up to date. Unless `thorough`, named nodes are
    /// taken to be where they were.
    pub(super) fn link_all(&mut self, thorough: bool) {
        self.order.is_stale |= !self.order.added.is_empty();
        self.order.keys.append(&mut self.order.added);
        for index in 0..self.order.keys.len() {
            let key = self.order.keys[index];
            if thorough || self.peek(key).is_none_or(|full| full.links.found_at.is_none()) {
                self.link(key);
            }
        }
        if std::mem::take(&mut self.order.is_stale) {
            self.sort();
        }
    }

    pub(super) fn link(&mut self, key: Key) {
        let Some((seat, full)) = self.active(key) else { return self.order.invalidate() };
        let (old, named, manual) = (full.links, full.named, full.follower.settings().manual);
        // Ancestors cannot change while a node is in the tree, but a named node can go anywhere.
        if old.found_at.is_some() && named == [None; 2] {
            return;
        }
        let Some(node) = find::<D::Node>(seat.id) else { return };
        let parent = parent_of::<D>(&node);
        let mut links = Links { found_at: Some(self.arrivals), was_plain: false, ..old };

        let target = named[Link::Target as usize].map_or(parent.clone(), find_in_tree::<D::Node>);
        let target =
            target.filter(|target| self.is_independent(target, &seat, Link::Target, &mut links));
        if target.is_none() && named[Link::Target as usize].is_none() && !manual {
            let problem = format!(
                "it has nothing to follow. Put it under a Node{}, or set a target.",
                D::SUFFIX
            );
            self.complain(
                &mut links,
                Message { node: seat.id, member: "target", problem, is_error: false },
            );
        }
        let reference = named[Link::Reference as usize]
            .and_then(find_in_tree::<D::Node>)
            .filter(|reference| self.is_independent(reference, &seat, Link::Reference, &mut links))
            .map(|reference| self.followed_through(reference));

        links.target = target.as_ref().map(Gd::instance_id);
        links.reference = reference.as_ref().map(Gd::instance_id);
        links.outer = match &target {
            Some(target) => self.outer_of(target).filter(|outer| {
                !manual && (reference.is_none() || self.played_back.contains(outer))
            }),
            None => old.outer,
        };
        if links.outer.is_some() {
            links.reference = None;
        }
        if (links.reference, links.found_at) != (old.reference, old.found_at) {
            links.provider =
                reference.filter(|_| links.outer.is_none()).and_then(|r| self.provider_of(&r, key));
        }
        links.carrier =
            parent.as_ref().filter(|_| !D::IS_3D).and_then(|parent| self.outer_of(parent));

        self.order.is_stale |= links.dependencies() != old.dependencies();
        let old_target =
            if old.was_plain { parent.map(|parent| parent.instance_id()) } else { old.target };
        let full = self.full(key);
        full.links = links;
        if links.outer != old.outer {
            full.follower.retarget();
            self.order.move_under(key, old.outer, links.outer);
        } else if links.target != old_target && links.target.is_some() && !manual {
            full.follower.doubt_new_target();
        }
    }

    /// Whether `other` can be depended on: drawing this node must not move it.
    fn is_independent(
        &mut self,
        other: &Gd<D::Node>,
        seat: &Seat<D>,
        link: Link,
        links: &mut Links,
    ) -> bool {
        let outer_of = |id: &InstanceId| self.peek(*self.inside.get(id)?)?.links.outer;
        let mut chain =
            std::iter::successors(self.outer_of(other), outer_of).take(self.inside.len() + 1);
        let independent = chain.all(|outer| outer != seat.id);
        if !independent {
            let problem = format!(
                "\"{}\" is itself moved by this node, so it is ignored. Name a node that moves by itself.",
                other.upcast_ref::<Node>().get_name()
            );
            self.complain(
                links,
                Message { node: seat.id, member: link.member(), problem, is_error: true },
            );
        }
        independent
    }

    fn complain(&mut self, links: &mut Links, message: Message) {
        if !std::mem::replace(&mut links.has_complained, true) {
            self.effects.messages.push(message);
        }
    }

    /// The nearest Smooth node or played-back body whose transform `node`'s builds on.
    pub(super) fn outer_of(&self, node: &Gd<D::Node>) -> Option<InstanceId> {
        let carrier = |node: &Gd<D::Node>| parent_of::<D>(node).filter(|_| !D::is_top_level(node));
        std::iter::successors(Some(node.clone()), carrier)
            .map(|node| node.instance_id())
            .find(|id| self.inside.contains_key(id) || self.played_back.contains(id))
    }

    pub(super) fn target_of(&self, key: Key) -> Option<Gd<D::Node>> {
        match self.peek(key) {
            Some(full) if full.links.found_at.is_some() => find_in_tree(full.links.target?),
            Some(full) if full.named[Link::Target as usize].is_some() => None,
            _ => parent_of::<D>(&find(self.slots[key].seat?.id)?),
        }
    }

    /// `node` or, if that is a Smooth node, what it follows in the end.
    pub(super) fn followed_through(&self, node: Gd<D::Node>) -> Gd<D::Node> {
        let followed = |node: &Gd<D::Node>| self.target_of(*self.inside.get(&node.instance_id())?);
        std::iter::successors(Some(node.clone()), followed)
            .take(self.inside.len() + 1)
            .last()
            .unwrap_or(node)
    }

    fn provider_of(&self, reference: &Gd<D::Node>, rider: Key) -> Option<InstanceId> {
        let children = reference.upcast_ref::<Node>().get_children();
        children.iter_shared().map(|child| child.instance_id()).find(|child| {
            self.inside.get(child).is_some_and(|key| {
                *key != rider
                    && self.peek(*key).is_none_or(|full| {
                        let [target, frame] = full.named;
                        target.is_none()
                            && frame != Some(reference.instance_id())
                            && full.follower.settings().manual == self.settings(rider).manual
                    })
            })
        })
    }

    /// The target as it is now, in the space of the node's samples.
    pub(super) fn live(&self, key: Key) -> Option<D::Affine> {
        let full = self.peek(key)?;
        if full.links.outer.is_none() && full.named == [None; 2] {
            return Some(self.slots[key].seat?.parent?.global().to_core());
        }
        let target = find_in_tree::<D::Node>(full.links.target?)?;
        match full.links.outer {
            Some(outer) => local_under::<D>(target, outer),
            None if full.links.reference.is_some() => Some(self.simulated(target)),
            None => Some(D::global(&target)),
        }
    }

    /// Where `node` would be if no Smooth node above it lagged.
    pub(super) fn simulated(&self, mut node: Gd<D::Node>) -> D::Affine {
        let mut stages = Vec::new();
        while stages.len() <= self.inside.len()
            && let Some(outer) = self.outer_of(&node)
            && let Some(&key) = self.inside.get(&outer)
            && let Some((target, local)) =
                self.target_of(key).zip(local_under::<D>(node.clone(), outer))
        {
            stages.push((self.settings(key), local));
            node = target;
        }
        stages.iter().rev().fold(D::global(&node), |target, (settings, local)| {
            let usable = is_usable(&target);
            (if usable { settings.place(&Pose::new(&target)) } else { target }) * *local
        })
    }

    /// Depth first, with a stack of our own: a chain of followers can be thousands long.
    fn sort(&mut self) {
        let order = &mut self.order;
        order.sortings += 1;
        order.visited.resize(self.slots.len(), 0);
        let mut stack: Vec<_> = order.keys.drain(..).rev().map(|key| (key, false)).collect();
        while let Some((key, is_ready)) = stack.pop() {
            let slot = &self.slots[key];
            let Some(full) = slot.full.as_ref().filter(|_| slot.seat.is_some()) else { continue };
            if is_ready {
                order.keys.push(key);
            } else if std::mem::replace(&mut order.visited[key], order.sortings) != order.sortings {
                stack.push((key, true));
                let dependencies = full.links.dependencies().into_iter().flatten();
                stack.extend(dependencies.filter_map(|id| Some((*self.inside.get(&id)?, false))));
            }
        }
    }
}

/// `node` in the space of its ancestor `outer`. A product of local transforms is exactly constant
/// while they are, and needs no inverse.
fn local_under<D: Driven>(mut node: Gd<D::Node>, outer: InstanceId) -> Option<D::Affine> {
    let mut local = D::Affine::IDENTITY;
    while node.instance_id() != outer {
        local = D::local(&node) * local;
        node = parent_of::<D>(&node)?;
    }
    Some(local)
}
