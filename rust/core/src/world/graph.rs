//! Which nodes have rows, what each lies in, and who follows whom.
//!
//! A part lies in the row of the node that its transform builds on, so that node has a row too. A
//! Smooth node lies in the row that its target's transform builds on, if there is one.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use super::lists::{KeyMap, KeySet, trim_map, trim_set};
use super::row::{Follower, Owner, Role, Row};
use super::scene::{Key, Kind, Scene, Visual};
use super::scope::{RecentSettings, Scope};
use super::table::{Cursor, Id, Table};
use crate::Space;
use crate::stages::{PixelGrid, Settings};

pub struct Graph<S: Space, T: Scene<S>> {
    table: Table<Row<S, T>>,
    /// Each target and frame of reference, with a Smooth node that wants it.
    watchers: BTreeSet<(Key, Id)>,
    /// Each target that is drawn in place, with the Smooth node that draws it.
    drawn_in_place: KeyMap<Id>,
    played_back: KeySet,
    /// The nodes that have had a camera at or beneath them since they entered the tree.
    camera_carriers: KeySet,
    /// How many Smooth nodes have `newest_step` on, and the bodies among the parts that they draw.
    newest_steps: usize,
    leading_parts: KeyMap<Owner>,
    /// The scope of what no Smooth node draws, and of a new Smooth node.
    defaults: Scope<S>,
    /// `None` unless the whole game is smoothed.
    project: Option<Scope<S>>,
    recent_settings: RecentSettings<S>,
}

impl<S: Space, T: Scene<S>> Default for Graph<S, T> {
    fn default() -> Self {
        Self {
            table: Table::default(),
            watchers: Default::default(),
            drawn_in_place: KeyMap::default(),
            played_back: KeySet::default(),
            camera_carriers: KeySet::default(),
            newest_steps: 0,
            leading_parts: KeyMap::default(),
            defaults: Scope::default(),
            project: None,
            recent_settings: RecentSettings::default(),
        }
    }
}

/// The rows.
impl<S: Space, T: Scene<S>> Graph<S, T> {
    /// `key` has no row yet.
    pub fn insert(&mut self, key: Key, role: Role) -> Id {
        let new = || Box::new(Follower::new(self.defaults.clone()));
        let follower = (role == Role::Follower).then(new);
        self.table.insert(key, Row { follower, ..Row::new(role) })
    }

    /// No row may lie in this one.
    pub fn remove(&mut self, id: Id) {
        self.newest_steps -=
            usize::from(self[id].follower.as_ref().is_some_and(|it| it.settings().leads()));
        self.table.remove(id);
    }

    /// `outer` must not lie in `id`.
    pub fn set_outer(&mut self, id: Id, outer: Option<Id>) {
        self.table.set_outer(id, outer);
    }

    /// Whether no node can be anything to us.
    pub fn is_empty(&self) -> bool {
        self.table.len() == 0 && self.project.is_none()
    }

    pub fn rows(&self) -> impl Iterator<Item = (Id, &Row<S, T>)> {
        self.table.rows()
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Id> {
        self.table.find(key)
    }

    #[inline]
    pub fn find_follower(&self, key: Key) -> Option<Id> {
        self.find(key).filter(|id| self[*id].is_follower())
    }

    /// `None` if the row has gone.
    #[inline]
    pub fn get(&self, id: Id) -> Option<&Row<S, T>> {
        self.table.get(id)
    }

    /// Whether the row is still there, and its node in the tree.
    #[inline]
    pub fn is_present(&self, id: Id) -> bool {
        self.get(id).is_some_and(|row| row.node.is_some())
    }

    #[inline]
    pub fn cursor(&self, id: Id) -> Cursor<'_, Row<S, T>> {
        self.table.cursor(id)
    }

    #[inline]
    pub fn key(&self, id: Id) -> Key {
        self.table.key(id)
    }

    #[inline]
    pub fn outer(&self, id: Id) -> Option<Id> {
        self.table.outer(id)
    }

    /// The row, its outer row, and so on.
    pub fn outward(&self, id: Id) -> impl Iterator<Item = Id> {
        self.table.outward(id)
    }

    #[inline]
    pub fn inner(&self, id: Id) -> impl Iterator<Item = Id> {
        self.table.inner(id)
    }

    #[inline]
    pub fn first_inner(&self, id: Id) -> Option<Id> {
        self.table.first_inner(id)
    }

    /// The row of the node that a row's own transform builds on, unless that is its outer one.
    pub fn parent_row(&self, id: Id) -> Option<Id> {
        self.find(T::key(self[id].parent()?))
    }

    /// The row of the node that a Smooth node has the renderer draw: its target's, or its own.
    pub fn drawn_row(&self, follower: Id) -> Id {
        self[follower].follower().drawn_target().and_then(|it| self.find(it)).unwrap_or(follower)
    }

    pub fn trim(&mut self) {
        self.table.trim();
        trim_map(&mut self.drawn_in_place);
        trim_set(&mut self.played_back);
        trim_set(&mut self.camera_carriers);
        trim_map(&mut self.leading_parts);
    }

    pub fn check(&self) {
        self.table.check();
        for (target, id) in &self.drawn_in_place {
            assert_eq!(self[*id].follower().drawn_target(), Some(*target));
        }
        for (node, id) in &self.watchers {
            assert!(self[*id].follower().watched.contains(&Some(*node)));
        }
    }
}

/// Scopes, and who draws what.
impl<S: Space, T: Scene<S>> Graph<S, T> {
    /// The scope that a row is drawn in.
    #[inline]
    pub fn scope<'a>(&'a self, row: &'a Row<S, T>) -> &'a Scope<S> {
        match row.role {
            Role::Part { owner } => self.scope_of(owner),
            _ => row.follower.as_ref().map_or(&self.defaults, |it| &it.scope),
        }
    }

    #[inline]
    pub fn scope_of(&self, owner: Owner) -> &Scope<S> {
        self.held_by(owner).unwrap_or(&self.defaults)
    }

    #[inline]
    fn held_by(&self, owner: Owner) -> Option<&Scope<S>> {
        match owner {
            Owner::Project => self.project.as_ref(),
            Owner::Follower(id) => Some(&self.get(id)?.follower.as_ref()?.scope),
        }
    }

    /// Returns whether it has been switched on or off.
    pub fn set_whole_game(&mut self, is_on: bool, snap: Option<PixelGrid>) -> bool {
        let (pixel_snap, pixel_grid) = (snap.is_some(), snap.unwrap_or(PixelGrid::World));
        let settings = Settings {
            in_place: true,
            find_jumps: true,
            pixel_snap,
            pixel_grid,
            ..Settings::default()
        };
        let mut scope = Scope::default();
        self.recent_settings.assign(&mut scope, settings);
        std::mem::replace(&mut self.project, is_on.then_some(scope)).is_some() != is_on
    }

    #[inline]
    pub fn settings(&self, id: Id) -> &Settings<S> {
        self.scope(&self[id]).settings()
    }

    pub fn default_settings(&self) -> &Settings<S> {
        self.defaults.settings()
    }

    pub fn configure(&mut self, follower: Id, settings: Settings<S>) {
        let row = &mut self.table[follower];
        self.newest_steps += usize::from(settings.leads());
        self.newest_steps -= usize::from(row.follower().settings().leads());
        self.recent_settings.assign(&mut row.follower_mut().scope, settings);
        row.note_settings();
    }

    /// The Smooth node that draws what is beneath this very node: itself, or one in place.
    #[inline]
    pub fn holder_at(&self, key: Key) -> Option<Id> {
        self.in_place_at(key).or_else(|| self.find_follower(key))
    }

    #[inline]
    pub fn in_place_at(&self, target: Key) -> Option<Id> {
        self.drawn_in_place.get(&target).copied()
    }

    /// Who draws what is beneath a node's parent.
    pub fn owner_above(&self, scene: &T, key: Key) -> Option<Owner> {
        let nearest = scene.ancestors(key).find_map(|ancestor| {
            let holder = self.holder_at(ancestor).map(Owner::Follower);
            holder.or_else(|| match self[self.find(ancestor)?].role {
                Role::Part { owner } => self.held_by(owner).map(|_| owner),
                _ => None,
            })
        });
        nearest.or(self.project.as_ref().map(|_| Owner::Project))
    }

    /// What a node that is no Smooth node is to us, if it has a transform.
    pub fn role_of(&self, scene: &T, key: Key) -> Option<Role> {
        if self.drawn_in_place.contains_key(&key) {
            return Some(Role::Target);
        }
        let part = self.owner_above(scene, key).map(|owner| Role::Part { owner });
        part.or(self.is_played_back(key).then_some(Role::PlayedBack))
    }

    /// With `in_place`, also makes a Smooth node the one that draws `target`, unless another does.
    /// Returns the branches that it has stopped and begun to draw.
    pub fn set_target(&mut self, id: Id, target: Option<Key>, in_place: bool) -> [Option<Key>; 2] {
        let is_free = |target: Key| self.holder_at(target).is_none_or(|it| it == id);
        let draws_target = in_place && target.is_some_and(|it| is_free(it) && it != self.key(id));
        let follower = self.table[id].follower_mut();
        let old = follower.drawn_target();
        (follower.target, follower.draws_target) = (target, draws_target);
        let new = follower.drawn_target();
        if old == new {
            return [None; 2];
        }
        old.inspect(|old| _ = self.drawn_in_place.remove(old));
        self.drawn_in_place.extend(new.map(|new| (new, id)));
        [old, new]
    }

    #[inline]
    pub fn is_played_back(&self, key: Key) -> bool {
        self.played_back.contains(&key)
    }

    pub fn has_playback(&self) -> bool {
        !self.played_back.is_empty()
    }

    /// Returns whether that is a change.
    pub fn set_played_back(&mut self, body: Key, plays: bool) -> bool {
        if plays { self.played_back.insert(body) } else { self.played_back.remove(&body) }
    }

    /// Whether a row that is no Smooth node should be blended, as its node is now.
    #[inline]
    pub fn should_blend(&self, scene: &T, id: Id, engine_interpolates: bool) -> bool {
        let (key, row) = (self.key(id), &self[id]);
        let is_wanted = match (row.role, &row.node) {
            (Role::Part { .. }, Some(node)) => {
                row.is_sampled && (!scene.opts_out(node) || row.kind.is_off_by_default())
            }
            (Role::Ancestor, _) => !engine_interpolates || scene.is_interpolated(key),
            _ => false,
        };
        is_wanted && !self.is_played_back(key)
    }

    pub fn note_camera(&mut self, scene: &T, camera: Key) {
        self.camera_carriers.extend(scene.ancestors(camera).chain([camera]));
    }

    pub fn carries_camera(&self, key: Key) -> bool {
        self.camera_carriers.contains(&key)
    }

    /// A node is leaving the tree.
    pub fn forget(&mut self, key: Key) {
        self.camera_carriers.remove(&key);
        self.leading_parts.remove(&key);
    }

    #[inline]
    pub fn wants_newest_step(&self) -> bool {
        self.newest_steps > 0
    }

    /// A body that moves is a part of `owner`'s from now on, or nobody's.
    pub fn note_body(&mut self, body: Key, owner: Option<Owner>) {
        self.leading_parts.remove(&body);
        let owner = owner.filter(|owner| self.scope_of(*owner).settings().leads());
        self.leading_parts.extend(owner.map(|owner| (body, owner)));
    }

    pub fn parts_that_lead(&self) -> impl Iterator<Item = Key> {
        let leads = |(_, owner): &(_, &Owner)| self.scope_of(**owner).settings().leads();
        self.leading_parts.iter().filter(leads).map(|(body, _)| *body)
    }

    /// Visits the global visuals that a row carries, but for those that another row does.
    pub fn visuals_without_rows(&self, scene: &T, id: Id, mut visit: impl FnMut(Key, T::Visual)) {
        if self[id].is_open || matches!(self[id].role, Role::Ancestor | Role::PlayedBack) {
            return;
        }
        scene.walk(self.key(id), |node| {
            let is_own =
                node.depth > 0 && self.find(node.key).is_none() && scene.is_carried(node.key);
            let visual = is_own.then(|| scene.visual(node.key)).filter(Visual::is_global);
            visual.into_iter().for_each(|visual| visit(node.key, visual));
            is_own || node.depth == 0
        });
    }
}

/// Targets and frames of reference.
impl<S: Space, T: Scene<S>> Graph<S, T> {
    /// Notes the target and the frame of reference that a Smooth node wants.
    /// Returns what it no longer does.
    pub fn watch(&mut self, id: Id, nodes: [Option<Key>; 2]) -> [Option<Key>; 2] {
        let old = std::mem::replace(&mut self.table[id].follower_mut().watched, nodes);
        let unwanted = old.map(|old| old.filter(|old| !nodes.contains(&Some(*old))));
        unwanted.into_iter().flatten().for_each(|old| _ = self.watchers.remove(&(old, id)));
        self.watchers.extend(nodes.into_iter().flatten().map(|new| (new, id)));
        unwanted
    }

    /// The Smooth nodes that want `node` as their target or frame of reference, usable or not.
    #[inline]
    pub fn watchers_of(&self, node: Key) -> impl Iterator<Item = Id> {
        let later = self.watchers.range((node, Id::FIRST)..);
        later.take_while(move |(found, _)| *found == node).map(|(_, id)| *id)
    }

    #[inline]
    pub fn is_watched(&self, node: Key) -> bool {
        self.watchers_of(node).next().is_some()
    }

    /// Whether a node has a row even while it is still, if it is a part.
    #[inline]
    pub fn needs_row(&self, key: Key) -> bool {
        self.is_watched(key) || self.is_played_back(key)
    }

    /// The Smooth nodes in the tree whose targets are on a body that moves, each with that body.
    pub fn followers_with_bodies(&self) -> impl Iterator<Item = (Id, Key)> {
        self.watchers.iter().filter_map(|&(node, id)| {
            let follower = self[id].follower();
            Some((id, follower.moving_body.filter(|_| follower.target == Some(node))?))
        })
    }

    pub fn followers_of(&self, node: Key) -> impl Iterator<Item = Id> {
        let follows = move |id: &Id| self[*id].follower().target == Some(node);
        self.watchers_of(node).filter(follows)
    }

    pub fn riders_of(&self, node: Key) -> impl Iterator<Item = Id> {
        let rides = move |id: &Id| self[*id].follower().reference == Some(node);
        self.watchers_of(node).filter(rides)
    }

    /// `key` or, if that is a Smooth node, what it follows in the end.
    pub fn followed_through(&self, key: Key) -> Key {
        let followed = |key: &Key| self[self.find_follower(*key)?].follower().target;
        std::iter::successors(Some(key), followed).take(self.table.len() + 1).last().unwrap_or(key)
    }

    /// The nearest physics body at or above `target`, or else the target itself.
    pub fn body_of(&self, scene: &T, target: Key) -> Key {
        let target = self.followed_through(target);
        let carrier = |key: &Key| match self.find_follower(*key) {
            Some(id) if self[id].is_manual() => None,
            Some(id) => self[id].follower().target,
            None => scene.transform_parent(*key),
        };
        let is_body = |key: &Key| match scene.kind(*key) {
            Kind::RigidBody | Kind::OtherBody => true,
            Kind::StaticBody => *key == target,
            _ => false,
        };
        // Nodes that follow each other in a circle may not have been found out yet.
        let mut way = std::iter::successors(Some(target), carrier).take(self.table.len() + 1024);
        way.find(is_body).unwrap_or(target)
    }

    /// The body that a jump called on this Smooth node belongs to.
    pub fn body_of_follower(&self, scene: &T, id: Id) -> Option<Key> {
        let follower = self[id].follower();
        let target = if follower.is_adrift { None } else { follower.target }?;
        scene.kind(target).is_spatial().then(|| self.body_of(scene, target))
    }

    /// Finds the row whose blend a rider's frame of reference is drawn at. Returns whether that is
    /// a change.
    pub fn find_reference_row(&mut self, id: Id) -> bool {
        let follower = self[id].follower();
        let found = follower.reference.and_then(|frame| {
            let draws_it = |other: &Id| {
                self.get(*other).and_then(|row| row.follower.as_ref()).is_some_and(|candidate| {
                    *other != id
                        && candidate.target == Some(frame)
                        && (candidate.follows_parent || candidate.draws_target)
                        && candidate.settings().enabled
                        && candidate.settings().manual == follower.settings().manual
                })
            };
            let own = self.in_place_at(frame).filter(draws_it);
            let last = follower.reference_row.filter(draws_it);
            let child = || self.followers_of(frame).find(draws_it);
            let part = || self.find(frame).filter(|it| !self[*it].is_ancestor());
            own.or(last).or_else(child).or_else(part)
        });
        std::mem::replace(&mut self.table[id].follower_mut().reference_row, found) != found
    }
}

impl<S: Space, T: Scene<S>> Index<Id> for Graph<S, T> {
    type Output = Row<S, T>;

    #[inline]
    fn index(&self, id: Id) -> &Row<S, T> {
        &self.table[id]
    }
}

impl<S: Space, T: Scene<S>> IndexMut<Id> for Graph<S, T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Row<S, T> {
        &mut self.table[id]
    }
}
