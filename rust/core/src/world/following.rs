//! Linking a Smooth node: what it follows, and the space that its history lies in.
//!
//! A target or a frame of reference that the node itself moves is refused, so that outer links
//! never form a circle.

use super::entry::Source;
use super::table::Id;
use super::{Key, Kind, Link, Problem, Scene, World};
use crate::Space;
use crate::history::Cut;

impl<S: Space, T: Scene<S>> World<S, T> {
    pub(super) fn link_follower(&mut self, id: Id) {
        let key = self.table.key(id);
        let node = if self.table[id].follower().is_in_tree { self.scene.node(key) } else { None };
        let Some(node) = node else {
            self.unlink_follower(id);
            return self.set_absent(id);
        };
        let (parent, entry) = (self.scene.parent(key), &mut self.table[id]);
        let (settings, [named, named_reference]) =
            (entry.follower().settings, entry.follower().named);
        let is_new = entry.node.is_none() || entry.has_left;

        let target = self.usable_target(id, named.or(parent));
        let reference = named_reference
            .filter(|reference| self.scene.node(*reference).is_some())
            .filter(|reference| self.is_independent(id, Link::Reference, *reference))
            .map(|reference| self.followed_through(reference));
        self.draw_in_place(id, if settings.in_place { target } else { None });
        let (outer, source) = match target {
            Some(target) => self.space_of(target, settings.manual || reference.is_some()),
            // The picture stays, in whatever it lay in.
            None => (self.table.outer(id), Source::Missing),
        };
        self.watch(id, [named.or(parent), reference.or(named_reference)]);
        self.move_into(id, outer);

        let (above, body) = (self.owner_above(key), target.map(|target| self.body_of(target)));
        let kind = |key: Option<Key>| key.map(|key| self.scene.kind(key));
        let shares_spin = body != target && outer.is_none() && kind(target) != Some(Kind::Wheel);
        let spinning_body = match body {
            Some(key) if shares_spin && kind(body) == Some(Kind::RigidBody) => self.scene.node(key),
            _ => None,
        };
        let (target_kind, body_kind) = (kind(target), kind(body));
        let is_played_back = target.is_some_and(|target| self.played_back.contains_key(&target));
        let is_top_level = self.scene.is_top_level(&node);
        let sorter = match parent {
            Some(parent) if T::RENDERER_NESTS && !settings.in_place => self.scene.parent(parent),
            _ => None,
        };

        let entry = &mut self.table[id];
        entry.spins =
            spinning_body.is_some() || matches!(target_kind, Some(Kind::RigidBody | Kind::Wheel));
        entry.is_blended = settings.enabled && (settings.manual || !is_played_back);
        // With the engine's interpolation on, a vehicle moves its wheels in frames.
        entry.shows_moves = !settings.manual
            && (settings.live_moves || !entry.is_blended || target_kind == Some(Kind::Wheel));
        entry.is_sampled = !settings.manual;
        entry.is_top_level = matches!(&source, Source::Local(it) if self.scene.is_top_level(it));
        let is_lifted = entry.follower().placement.is_lifted;
        entry.parent = match parent {
            Some(key) if is_lifted || !is_top_level => {
                self.scene.node(key).map(|node| Box::new((key, node)))
            }
            _ => None,
        };
        (entry.source, entry.node) = (source, Some(node));

        let follower = entry.follower_mut();
        let is_other = target.is_some() && follower.target.is_some_and(|old| Some(old) != target);
        follower.follows_parent = target.is_some() && target == parent;
        follower.target = target;
        follower.is_stepped = body_kind == Some(Kind::RigidBody);
        (follower.reference, follower.spinning_body) = (reference, spinning_body);
        follower.sorter = sorter.and_then(|sorter| self.scene.node(sorter)).map(Box::new);
        follower.above = above.filter(|above| *above != id);
        follower.placement.forget();
        if is_other && !settings.manual {
            self.table[id].stages.iter_mut().for_each(|stages| stages.glides = true);
            self.suspect(id, Cut::Likely(1));
        }
        if is_new && self.table[id].follower().is_paused == self.scene.can_process(key) {
            // A node that is added during a pause is not told of it.
            self.pause(id, !self.table[id].follower().is_paused);
        }
        self.find_reference_entry(id);
        if T::RENDERER_NESTS {
            self.use_ancestors(id);
        }
        self.after_link(id);
    }

    fn usable_target(&mut self, id: Id, wanted: Option<Key>) -> Option<Key> {
        let follower = self.table[id].follower();
        let (settings, is_named) =
            (follower.settings, follower.named[Link::Target as usize].is_some());
        // In place, a scene's root need have no transform.
        let fits = |key: &Key| {
            let kind = self.scene.kind(*key);
            self.scene.is_in_tree(*key)
                && (settings.in_place || (kind.is_spatial() && kind != Kind::Control))
        };
        let target = wanted.filter(fits);
        if target.is_none() && !is_named && !settings.manual {
            self.complain(id, Problem::NothingToFollow);
        }
        target.filter(|target| self.is_independent(id, Link::Target, *target))
    }

    /// Whether `other` can be depended on: drawing this node must not move it.
    fn is_independent(&mut self, id: Id, link: Link, other: Key) -> bool {
        let own_target = link == Link::Target && self.drawn_in_place.get(&other) == Some(&id);
        let start = if own_target { self.space_of(other, false).0 } else { self.table.find(other) };
        // Nothing can lie in an entry that nothing lies in, which spares most nodes the climb.
        let is_circle = start.is_some_and(|start| {
            start == id
                || (self.table.first_inner(id).is_some()
                    && self.table.outward(start).any(|it| it == id))
        });
        if is_circle {
            self.complain(id, Problem::Circle(link, other));
        }
        !is_circle
    }

    fn complain(&mut self, id: Id, problem: Problem) {
        if !std::mem::replace(&mut self.table[id].follower_mut().has_complained, true) {
            self.events.problems.push((self.table.key(id), problem));
        }
    }

    /// The entry that a target's history lies in, and how it is read there.
    fn space_of(&self, target: Key, is_global: bool) -> (Option<Id>, Source<T::Node>) {
        let Some(node) = self.scene.node(target) else { return (None, Source::Fixed) };
        if is_global {
            return (None, Source::Global(node));
        }
        if let Some(follower) = self.follower_id(target) {
            return (Some(follower), Source::Fixed);
        }
        let (mut key, mut chain) = (target, vec![node.clone()]);
        while let Some((parent, parent_node)) = self.transform_parent(key, &chain[chain.len() - 1])
        {
            match self.table.find(parent).filter(|id| !self.table[*id].is_ancestor()) {
                Some(outer) if chain.len() == 1 => return (Some(outer), Source::Local(node)),
                Some(outer) => return (Some(outer), Source::Chain(chain.into())),
                // All beneath any other entry are entries themselves.
                None if self.played_back.is_empty() => break,
                None => chain.push(parent_node),
            }
            key = parent;
        }
        let is_part = self.table.find(target).is_some() && self.scene.is_top_level(&node);
        (None, if is_part { Source::Local(node) } else { Source::Global(node) })
    }

    /// Makes a Smooth node the one that draws `target` in place, unless another does.
    fn draw_in_place(&mut self, id: Id, target: Option<Key>) {
        let is_free = |target: &Key| {
            self.follower_id(*target).is_none()
                && self.drawn_in_place.get(target).is_none_or(|it| *it == id)
        };
        let target = target.filter(is_free);
        let old = std::mem::replace(&mut self.table[id].follower_mut().drawn_target, target);
        if old != target {
            old.inspect(|old| _ = self.drawn_in_place.remove(old));
            self.drawn_in_place.extend(target.map(|target| (target, id)));
            old.into_iter().chain(target).for_each(|root| self.stale_branches.push(root));
        }
    }

    fn watch(&mut self, id: Id, nodes: [Option<Key>; 2]) {
        let old = std::mem::replace(&mut self.table[id].follower_mut().watched, nodes);
        for link in [Link::Target, Link::Reference] {
            let (old, new) = (old[link as usize], nodes[link as usize]);
            if old != new {
                old.inspect(|old| _ = self.watchers.remove(&(*old, link, id)));
                self.watchers.extend(new.map(|new| (new, link, id)));
            }
        }
    }

    /// Does not read the scene.
    pub(super) fn unlink_follower(&mut self, id: Id) {
        self.watch(id, [None; 2]);
        self.draw_in_place(id, None);
    }
}
