//! Keeping the table in step with the tree: which nodes have entries, and what each lies in.
//!
//! A change only marks nodes as stale. They are linked before the world next does anything, from
//! the tree as it is then, so the order in which changes come does not matter. An entry that comes
//! to lie in another keeps its path through the world.

use super::entry::{Entry, Role, Source};
use super::motion::NO_FRAME;
use super::table::Id;
use super::{Key, Kind, Scene, World};
use crate::history::Cut;
use crate::{Affine, Space};

impl<S: Space, T: Scene<S>> World<S, T> {
    #[inline]
    pub(super) fn relink(&mut self) {
        if !(self.stale.is_empty() && self.stale_branches.is_empty()) {
            self.link_stale();
        }
    }

    #[inline(never)]
    fn link_stale(&mut self) {
        self.has_relinked = true;
        self.link_all();
        self.retry_refused();
    }

    pub(super) fn link_all(&mut self) {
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
                    if !self.table[id].is_manual() {
                        let motion = self.activate(id);
                        motion.history.restart();
                        (motion.stages, motion.has_picture) = (None, false);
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

    pub(super) fn link(&mut self, key: Key) {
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
            (Some((role, node)), _) => _ = self.link_as(role, node),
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
    pub(super) fn owner_above(&self, key: Key) -> Option<Id> {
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
    pub(super) fn transform_parent(&self, node: &T::Node) -> Option<T::Node> {
        if self.scene.is_top_level(node) {
            return None;
        }
        self.scene.node(self.scene.parent(T::key(node))?)
    }

    pub(super) fn transform_parent_of(&self, key: Key) -> Option<Key> {
        self.transform_parent(&self.scene.node(key)?).as_ref().map(T::key)
    }

    pub(super) fn link_as(&mut self, role: Role, node: T::Node) -> Id {
        let key = T::key(&node);
        let id = self.table.find(key).unwrap_or_else(|| self.table.insert(key, Entry::new(role)));
        self.activate(id);
        let parent = self.transform_parent(&node);
        let parent_entry = parent.as_ref().and_then(|parent| self.table.find(T::key(parent)));
        let (outer, source) = match role {
            Role::Target => (self.drawn_in_place.get(&key).copied(), Source::Fixed),
            Role::Part { .. } if parent.is_none() => (None, Source::Local),
            Role::Part { .. } | Role::Ancestor { .. } if parent_entry.is_some() => {
                (parent_entry, Source::Local)
            }
            _ => (None, Source::Global),
        };
        if (source == Source::Fixed) != (self.table[id].source == Source::Fixed) {
            self.activate(id).history.restart();
        }
        self.move_into(id, outer);

        self.table[id].role = role;
        let is_enabled = self.owner_settings(&self.table[id]).enabled;
        let (kind, entry) = (self.scene.kind(key), &mut self.table[id]);
        entry.parent = if source == Source::Local { None } else { parent.map(Box::new) };
        entry.is_sampled = is_enabled && !matches!(role, Role::Target | Role::PlayedBack);
        if !entry.is_sampled {
            entry.motion_mut().history.restart();
        }
        (entry.is_top_level, entry.is_hidden) =
            (self.scene.is_top_level(&node), !self.scene.is_visible(&node));
        entry.ignores_scale = self.scene.ignores_scale(&node);
        entry.spins = matches!(kind, Kind::RigidBody | Kind::Wheel);
        entry.set_node(Some(node), source);
        self.check_blending(id);
        self.after_link(id);
        id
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

    pub(super) fn after_link(&mut self, id: Id) {
        if std::mem::take(&mut self.table[id].has_left) && !self.table[id].is_manual() {
            self.suspect(id, Cut::Possible);
        }
        self.wake(id);
    }

    pub(super) fn set_absent(&mut self, id: Id) {
        self.release(id);
        self.activate(id).drawn_frame = NO_FRAME;
        let entry = &mut self.table[id];
        entry.set_node(None, Source::Missing);
        entry.is_sampled = false;
        self.absent.push(id);
    }

    /// Does not read the scene.
    pub(super) fn remove(&mut self, id: Id) {
        self.release(id);
        while let Some(inner) = self.table.first_inner(id) {
            self.move_into(inner, None);
            self.stale.push_back(self.table.key(inner));
        }
        self.drop_probe(id);
        self.table.remove(id);
    }

    /// Has the renderer go back to the node's own transform.
    fn release(&mut self, id: Id) {
        let entry = &self.table[id];
        if entry.was_rendered.take() {
            self.released.extend(entry.node.clone());
        }
    }

    /// Has an entry lie in `outer`, with its history in that space.
    pub(super) fn move_into(&mut self, id: Id, outer: Option<Id>) {
        let old = self.table.outer(id);
        if old == outer {
            return;
        }
        if let Some(outer) = outer
            && self.table.first_inner(id).is_some()
        {
            self.break_circle(id, outer);
        }
        if !self.activate(id).history.is_fresh() {
            let is_behind = self.table[id].motion().is_behind;
            let ends = |space: Option<Id>| {
                let [from, to] = space.map_or([S::Affine::IDENTITY; 2], |space| self.past(space));
                [from, if is_behind { from } else { to }]
            };
            let (before, after) = (ends(old), ends(outer));
            let maps = [0, 1].map(|end| before[end].relative_to(&after[end]));
            let motion = self.activate(id);
            match maps {
                [Some(at_start), Some(at_end)] => {
                    motion.history.change_space([at_start, at_end]);
                    motion.set_blend(at_end * *motion.blend());
                }
                _ => motion.history.restart(),
            }
            self.table[id].has_left = true;
        }
        self.table.set_outer(id, outer);
    }
}
