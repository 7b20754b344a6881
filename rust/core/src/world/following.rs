//! Linking a Smooth node: what it follows, and the space that its history lies in.

use super::entry::Source;
use super::follower::Others;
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
        self.activate(id);
        let (parent, entry) = (self.scene.parent(key), &self.table[id]);
        let (settings, [named, named_reference]) =
            (*entry.follower().settings, entry.follower().named);
        let old_target = entry.follower().target;
        let is_new = entry.node.is_none() || entry.has_left;

        if let Some(old) =
            entry.follower().drawn_target().filter(|it| Some(*it) != named.or(parent))
        {
            // Until this is done, the old target's parts lie in this node and look like a circle.
            self.unlink_follower(id);
            self.link(old);
        }
        let target = self.usable_target(id, named.or(parent));
        let reference = named_reference
            .filter(|reference| self.scene.node(*reference).is_some())
            .filter(|reference| self.is_independent(id, Link::Reference, *reference))
            .map(|reference| self.followed_through(reference));
        self.set_target(id, target, settings.in_place);
        let (outer, source, chain) = match target {
            Some(target) => self.space_of(target, settings.manual || reference.is_some()),
            // The picture stays, in whatever it lay in.
            None => (self.table.outer(id), Source::Missing, Vec::new()),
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

        let target_node = target.and_then(|target| self.scene.node(target));
        let follows_parent = target.is_some() && target == parent;

        let entry = &mut self.table[id];
        entry.spins =
            spinning_body.is_some() || matches!(target_kind, Some(Kind::RigidBody | Kind::Wheel));
        entry.is_blended = settings.enabled && (settings.manual || !is_played_back);
        // With the engine's interpolation on, a vehicle moves its wheels in frames.
        entry.shows_moves = !settings.manual
            && (settings.live_moves || !entry.is_blended || target_kind == Some(Kind::Wheel));
        entry.is_sampled = !settings.manual;
        entry.ignores_scale = !settings.in_place && self.scene.ignores_scale(&node);
        entry.is_top_level = source == Source::Local
            && target_node.as_ref().is_some_and(|it| self.scene.is_top_level(it));
        let builds_on_parent = entry.follower().placement.is_lifted || !is_top_level;
        entry.parent = match parent {
            Some(key) if builds_on_parent && !follows_parent => self.scene.node(key).map(Box::new),
            _ => None,
        };
        entry.set_node(Some(node), source);

        let follower = entry.follower_mut();
        let is_other = target.is_some() && old_target.is_some_and(|old| Some(old) != target);
        follower.follows_parent = follows_parent;
        follower.is_carried = follows_parent && builds_on_parent && target_node.is_some();
        (follower.target_node, follower.reference) = (target_node, reference);
        follower.is_stepped = body_kind == Some(Kind::RigidBody);
        let sorter = sorter.and_then(|sorter| self.scene.node(sorter));
        follower.others = Others { spinning_body, sorter, chain }.boxed();
        follower.above = above.filter(|above| *above != id);
        follower.placement.forget();
        if is_other && !settings.manual {
            self.activate(id).stages.iter_mut().for_each(|stages| stages.glides = true);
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
            (*follower.settings, follower.named[Link::Target as usize].is_some());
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

    pub(super) fn complain(&mut self, id: Id, problem: Problem) {
        if !std::mem::replace(&mut self.table[id].follower_mut().has_complained, true) {
            self.events.problems.push((self.table.key(id), problem));
        }
    }

    /// The entry that a target's history lies in, how it is read there, and the nodes between.
    pub(super) fn space_of(
        &self,
        target: Key,
        is_global: bool,
    ) -> (Option<Id>, Source, Vec<T::Node>) {
        let mut chain = Vec::new();
        let Some(node) = self.scene.node(target) else { return (None, Source::Fixed, chain) };
        if is_global {
            return (None, Source::Global, chain);
        }
        if let Some(follower) = self.follower_id(target) {
            return (Some(follower), Source::Fixed, chain);
        }
        while let Some(parent) = self.transform_parent(chain.last().unwrap_or(&node)) {
            match self.table.find(T::key(&parent)).filter(|id| !self.table[*id].is_ancestor()) {
                Some(outer) if chain.is_empty() => return (Some(outer), Source::Local, chain),
                Some(outer) => return (Some(outer), Source::Chain, chain),
                // All beneath any other entry are entries themselves.
                None if self.played_back.is_empty() => break,
                None => chain.push(parent),
            }
        }
        let is_part = self.table.find(target).is_some() && self.scene.is_top_level(&node);
        (None, if is_part { Source::Local } else { Source::Global }, Vec::new())
    }

    /// With `in_place`, also makes a Smooth node the one that draws `target`, unless another does.
    fn set_target(&mut self, id: Id, target: Option<Key>, in_place: bool) {
        let is_free = |target: &Key| {
            self.follower_id(*target).is_none()
                && self.drawn_in_place.get(target).is_none_or(|it| *it == id)
        };
        let draws_target = in_place && target.as_ref().is_some_and(is_free);
        let follower = self.table[id].follower_mut();
        let old = follower.drawn_target();
        (follower.target, follower.draws_target) = (target, draws_target);
        let new = follower.drawn_target();
        if old != new {
            old.inspect(|old| _ = self.drawn_in_place.remove(old));
            self.drawn_in_place.extend(new.map(|new| (new, id)));
            old.into_iter().chain(new).for_each(|root| self.stale_branches.push(root));
        }
    }

    fn watch(&mut self, id: Id, nodes: [Option<Key>; 2]) {
        let old = std::mem::replace(&mut self.table[id].follower_mut().watched, nodes);
        for link in [Link::Target, Link::Reference] {
            let (old, new) = (old[link as usize], nodes[link as usize]);
            if old != new {
                let watchers = &mut self.watchers[link as usize];
                old.inspect(|old| _ = watchers.remove(&(*old, id)));
                watchers.extend(new.map(|new| (new, id)));
            }
        }
    }

    /// Does not read the scene.
    pub(super) fn unlink_follower(&mut self, id: Id) {
        self.watch(id, [None; 2]);
        self.set_target(id, self.table[id].follower().target, false);
    }
}
