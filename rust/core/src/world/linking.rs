//! Keeping the table in step with the tree: which nodes have entries, and what each lies in.
//!
//! A change only marks nodes as stale. They are linked before the world next does anything, from
//! the tree as it is then, so the order in which changes come does not matter. An entry that comes
//! to lie in another keeps its path through the world.

use super::entry::{Entry, Role, Source};
use super::table::Id;
use super::{Key, Kind, Link, Problem, Scene, World};
use crate::history::Cut;
use crate::{Affine, Space};

impl<S: Space, T: Scene<S>> World<S, T> {
    #[inline]
    pub(super) fn relink(&mut self) {
        loop {
            while let Some(root) = self.stale_branches.pop() {
                self.mark_branch(root);
            }
            let Some(key) = self.stale.pop_front() else { return };
            self.link(key);
        }
    }

    /// Drops the past of what has stayed outside the tree. Call it once a tick and once a frame.
    pub(super) fn forget_absent(&mut self) {
        self.relink();
        for id in std::mem::take(&mut self.absent) {
            match self.table.get(id) {
                Some(entry) if entry.node.is_some() => {}
                Some(entry) if entry.follower.is_some() => {
                    self.move_into(id, None);
                    let entry = &mut self.table[id];
                    if !entry.is_manual() {
                        entry.history.restart();
                        (entry.stages, entry.has_picture) = (None, false);
                    }
                }
                Some(_) => self.remove(id),
                None => {}
            }
        }
        self.relink();
        if self.stale.capacity() > 1024 {
            self.stale = Default::default();
        }
    }

    /// Marks a node and all beneath it, parents first.
    fn mark_branch(&mut self, root: Key) {
        let mut stack = vec![root];
        while let Some(key) = stack.pop() {
            self.stale.push_back(key);
            stack.extend(self.scene.children(key));
        }
    }

    fn link(&mut self, key: Key) {
        let id = self.table.find(key);
        match id.filter(|id| self.table[*id].follower.is_some()) {
            Some(id) => {
                let was_present = self.table[id].node.is_some();
                self.link_follower(id);
                if was_present == self.table[id].node.is_some() {
                    return;
                }
            }
            None => self.link_other(key, id),
        }
        let watchers: Vec<_> = self.all_watchers_of(key).map(|id| self.table.key(id)).collect();
        self.stale.extend(watchers);
    }

    fn link_other(&mut self, key: Key, id: Option<Id>) {
        let old = id.map(|id| self.table[id].role);
        let is_spatial = self.scene.kind(key).is_spatial();
        let role = is_spatial.then(|| self.role_of(key)).flatten();
        // An ancestor stays one for as long as it is used, unless it has moved in the tree.
        let role = role.or(old.filter(|old| matches!(old, Role::Ancestor { .. })));
        match (role.and_then(|role| Some((role, self.scene.node(key)?))), id) {
            (Some((role, node)), _) => self.link_as(key, role, node),
            (None, Some(id)) if self.scene.is_in_tree(key) => self.remove(id),
            (None, Some(id)) => self.set_absent(id),
            (None, None) => {}
        }
    }

    fn role_of(&self, key: Key) -> Option<Role> {
        if self.drawn_in_place.contains_key(&key) {
            return Some(Role::Target);
        }
        let part = self.owner_above(key).map(|owner| Role::Part { owner });
        part.or(self.played_back.contains_key(&key).then_some(Role::PlayedBack))
    }

    /// The Smooth node that draws what is beneath a node's parent.
    fn owner_above(&self, key: Key) -> Option<Id> {
        let mut ancestors =
            std::iter::successors(self.scene.parent(key), |it| self.scene.parent(*it));
        ancestors.find_map(|ancestor| {
            let entry = self.table.find(ancestor).and_then(|id| match self.table[id].role {
                Role::Follower => Some(id),
                Role::Part { owner } if self.table.get(owner).is_some() => Some(owner),
                _ => None,
            });
            self.drawn_in_place.get(&ancestor).copied().or(entry)
        })
    }

    /// The node that this one's transform builds on.
    pub(super) fn transform_parent(&self, key: Key, node: &T::Node) -> Option<(Key, T::Node)> {
        let parent = self.scene.parent(key).filter(|_| !self.scene.is_top_level(node))?;
        Some((parent, self.scene.node(parent)?))
    }

    fn link_as(&mut self, key: Key, role: Role, node: T::Node) {
        let id = self.table.find(key).unwrap_or_else(|| self.table.insert(key, Entry::new(role)));
        let parent = self.transform_parent(key, &node);
        let parent_entry = parent.as_ref().and_then(|(parent, _)| self.table.find(*parent));
        let (outer, source) = match role {
            Role::Target => (self.drawn_in_place.get(&key).copied(), Source::Fixed),
            Role::Part { .. } if parent.is_none() => (None, Source::Local(node.clone())),
            Role::Part { .. } | Role::Ancestor { .. } if parent_entry.is_some() => {
                (parent_entry, Source::Local(node.clone()))
            }
            _ => (None, Source::Global(node.clone())),
        };
        if matches!(source, Source::Fixed) != matches!(self.table[id].source, Source::Fixed) {
            self.table[id].history.restart();
        }
        self.move_into(id, outer);

        self.table[id].role = role;
        let is_enabled = self.owner_settings(&self.table[id]).enabled;
        let (kind, entry) = (self.scene.kind(key), &mut self.table[id]);
        entry.parent = parent.filter(|_| !matches!(source, Source::Local(_))).map(Box::new);
        entry.is_sampled = is_enabled && !matches!(role, Role::Target | Role::PlayedBack);
        if !entry.is_sampled {
            entry.history.restart();
        }
        (entry.is_top_level, entry.is_hidden) =
            (self.scene.is_top_level(&node), !self.scene.is_visible(&node));
        entry.ignores_scale = self.scene.ignores_scale(&node);
        entry.spins = matches!(kind, Kind::RigidBody | Kind::Wheel);
        (entry.source, entry.node) = (source, Some(node));
        self.check_blending(id);
        self.after_link(id);
    }

    /// Asks anew whether an entry that is no Smooth node is blended.
    pub(super) fn check_blending(&mut self, id: Id) {
        let (key, entry) = (self.table.key(id), &self.table[id]);
        let is_blended = match (entry.role, &entry.node) {
            (Role::Part { .. }, Some(node)) => entry.is_sampled && !self.scene.opts_out(node),
            (Role::Ancestor { .. }, _) if self.time.frame.engine_interpolates => {
                self.scene.is_interpolated(key)
            }
            (Role::Ancestor { .. }, _) => true,
            _ => false,
        };
        self.table[id].is_blended = is_blended && !self.played_back.contains_key(&key);
    }

    fn after_link(&mut self, id: Id) {
        if std::mem::take(&mut self.table[id].has_left) && !self.table[id].is_manual() {
            self.suspect(id, Cut::Possible);
        }
        self.wake(id);
    }

    fn link_follower(&mut self, id: Id) {
        let key = self.table.key(id);
        let node = self.scene.node(key).filter(|_| self.table[id].follower().is_in_tree);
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
        self.draw_in_place(id, target.filter(|_| settings.in_place));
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
        let spinning_body = body
            .filter(|_| shares_spin && kind(body) == Some(Kind::RigidBody))
            .and_then(|body| self.scene.node(body));
        let (target_kind, body_kind) = (kind(target), kind(body));
        let is_played_back = target.is_some_and(|target| self.played_back.contains_key(&target));
        let is_top_level = self.scene.is_top_level(&node);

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
        entry.parent = parent
            .filter(|_| is_lifted || !is_top_level)
            .and_then(|parent| Some(Box::new((parent, self.scene.node(parent)?))));
        (entry.source, entry.node) = (source, Some(node));

        let follower = entry.follower_mut();
        let is_other = target.is_some() && follower.target.is_some_and(|old| Some(old) != target);
        follower.follows_parent = target.is_some() && target == parent;
        follower.target = target;
        follower.is_stepped = body_kind == Some(Kind::RigidBody);
        (follower.reference, follower.spinning_body) = (reference, spinning_body);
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

    fn set_absent(&mut self, id: Id) {
        self.release(id);
        let entry = &mut self.table[id];
        (entry.node, entry.source, entry.is_sampled) = (None, Source::Missing, false);
        self.absent.push(id);
    }

    /// Does not read the scene.
    pub(super) fn remove(&mut self, id: Id) {
        self.release(id);
        while let Some(inner) = self.table.first_inner(id) {
            self.move_into(inner, None);
            self.stale.push_back(self.table.key(inner));
        }
        self.table.remove(id);
    }

    /// Has the renderer go back to the node's own transform.
    fn release(&mut self, id: Id) {
        let (key, entry) = (self.table.key(id), &mut self.table[id]);
        if std::mem::take(&mut entry.rendered_in) != 0 {
            self.released.extend(entry.node.clone().map(|node| (key, node)));
        }
    }

    /// Has an entry lie in `outer`, with its history in that space.
    fn move_into(&mut self, id: Id, outer: Option<Id>) {
        let old = self.table.outer(id);
        if old == outer {
            return;
        }
        if let Some(outer) = outer.filter(|_| self.table.first_inner(id).is_some()) {
            self.break_circle(id, outer);
        }
        if !self.table[id].history.is_fresh() {
            let is_behind = self.table[id].is_behind;
            let ends = |space: Option<Id>| {
                let [from, to] = space.map_or([S::Affine::IDENTITY; 2], |space| self.past(space));
                [from, if is_behind { from } else { to }]
            };
            let (before, after) = (ends(old), ends(outer));
            let maps = [0, 1].map(|end| before[end].relative_to(&after[end]));
            let entry = &mut self.table[id];
            match maps {
                [Some(at_start), Some(at_end)] => {
                    entry.history.change_space([at_start, at_end]);
                    entry.blend = at_end * entry.blend;
                }
                _ => entry.history.restart(),
            }
            entry.has_left = true;
        }
        self.table.set_outer(id, outer);
    }

    /// If `outer` lies in `id`, a Smooth node on the way follows what it is about to move.
    fn break_circle(&mut self, id: Id, outer: Id) {
        if self.table.outward(outer).any(|it| it == id) {
            let mut way = self.table.outward(outer).take_while(|it| *it != id);
            let follower = way.find(|it| self.table[*it].follower.is_some()).unwrap_or(outer);
            drop(way);
            self.move_into(follower, None);
            self.stale.push_back(self.table.key(follower));
        }
    }

    /// Keeps the ancestors that a Smooth node's rendered transform builds on in the table.
    pub(super) fn use_ancestors(&mut self, id: Id) {
        let (follower, engine_interpolates) =
            (self.table[id].follower(), self.time.frame.engine_interpolates);
        let drawn = follower.drawn_target.and_then(|target| self.table.find(target)).unwrap_or(id);
        let Some(mut next) = self.table[drawn].parent.as_deref().cloned() else { return };
        // A body is sorted by its own place, which has to be the picture's.
        let sorts = follower.follows_parent
            && follower.settings.enabled
            && follower.settings.sits_in_ticks();
        if !(engine_interpolates || (sorts && self.scene.is_y_sorted(next.0))) {
            return;
        }
        let mut unknown = Vec::new();
        let known = loop {
            if let Some(known) = self.table.find(next.0) {
                break Some(known);
            }
            let parent = self.transform_parent(next.0, &next.1).filter(|_| engine_interpolates);
            unknown.push(next);
            match parent {
                Some(parent) => next = parent,
                None => break None,
            }
        };
        let mut next = known;
        while let Some(id) =
            next.filter(|id| self.table[*id].role == Role::Ancestor { is_used: false })
        {
            self.table[id].role = Role::Ancestor { is_used: true };
            next = self.table.outer(id);
        }
        for (key, node) in unknown.into_iter().rev() {
            self.link_as(key, Role::Ancestor { is_used: true }, node);
            self.ancestors.extend(self.table.find(key));
        }
    }
}
