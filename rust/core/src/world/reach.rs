//! What a jump reaches: the body, all that it carries, and whatever follows any of that.
//!
//! Finding it costs as much as the body has descendants, however many nodes there are elsewhere.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use super::linking::Linked;
use super::lists::KeySet;
use super::rows::Rows;
use super::scene::{Key, Kind, Scene, Visit};
use super::table::Id;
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
    /// The rows whose own history holds the jump.
    pub roots: Vec<Id>,
    /// The roots that a RemoteTransform moves, which may not keep their place on the body.
    pub driven: BTreeSet<Id>,
    /// The rows that lie in another of these, and are taken along by it.
    pub carried: Vec<Id>,
    /// The parts that the body does not carry, but that a script may well pull along.
    pub loose: Vec<Id>,
    /// The Smooth nodes whose frame of reference jumps.
    pub riders: Vec<Id>,
}

impl Reach {
    /// Finds what a jump of `root` reaches, activates it and marks it with `stamp`. `caller` is
    /// reached in any case.
    pub fn find<S: Space, T: Scene<S>>(
        rows: &mut Linked<S, T>,
        stamp: NonZeroU32,
        root: Option<Key>,
        caller: Option<Id>,
        extent: Extent,
    ) -> Self {
        let starts = caller.map(|id| rows.graph.key(id)).into_iter().chain(root);
        let search = Search::from(rows, starts, extent);
        let mut row_of = |key| rows.row_for(key).filter(|id| rows.graph.is_present(*id));
        let members = search.members.into_iter();
        let members: Vec<_> = members.filter_map(|(key, it)| Some((row_of(key)?, it))).collect();
        let mut loose: Vec<_> = search.loose.into_iter().filter_map(row_of).collect();

        // A jump often comes with a change of `top_level`, and has to be made in the new space.
        for id in members.iter().map(|(id, _)| id).chain(&loose) {
            if rows.graph[*id].has_changed_space(&rows.scene) {
                rows.mark_stale(*id);
            }
        }
        if rows.relink() {
            return Self::find(rows, stamp, root, caller, extent);
        }

        loose.retain(|id| rows.graph[*id].is_part());
        let mut reach = Self { loose, riders: search.riders, ..Self::default() };
        members.iter().for_each(|(id, _)| rows.activate(*id).jump = (Some(stamp), None));
        reach.loose.iter().chain(&reach.riders).for_each(|id| _ = rows.activate(*id));
        for (id, is_driven) in members {
            let outer = rows.graph.outer(id).and_then(|outer| rows.schedule.try_motion(outer));
            if outer.is_some_and(|outer| outer.jump.0 == Some(stamp)) {
                reach.carried.push(id);
            } else {
                rows.activate(id).jump.1 = root.filter(|_| extent == Extent::Carried);
                reach.roots.push(id);
                reach.driven.extend(is_driven.then_some(id));
            }
        }
        reach
    }

    /// The roots come first.
    pub fn members(&self) -> impl Iterator<Item = Id> {
        self.roots.iter().chain(&self.carried).copied()
    }
}

/// The nodes that a jump reaches, but for the still parts that can do without a row.
#[derive(Default)]
struct Search {
    /// Each with whether a RemoteTransform led to it, as in the next.
    members: Vec<(Key, bool)>,
    branches: Vec<(Key, bool)>,
    known: KeySet,
    loose: Vec<Key>,
    riders: Vec<Id>,
}

impl Search {
    fn from<S: Space, T: Scene<S>>(
        rows: &mut Rows<S, T>,
        starts: impl Iterator<Item = Key>,
        extent: Extent,
    ) -> Self {
        let branches = starts.map(|key| (key, false)).collect();
        let mut search = Self { branches, ..Self::default() };
        while let Some((root, is_driven)) = search.branches.pop() {
            if !search.known.contains(&root) {
                search.branch(rows, root, is_driven, extent);
            }
        }
        search
    }

    fn branch<S: Space, T: Scene<S>>(
        &mut self,
        Rows { scene, graph, stills, .. }: &mut Rows<S, T>,
        root: Key,
        is_driven: bool,
        extent: Extent,
    ) {
        // The way down to the latest node, and how much of that is among the members.
        let (mut way, mut taken) = (Vec::new(), 0);
        // The depth of the node beneath which nothing is carried.
        let mut loose_from = usize::MAX;
        scene.walk(root, |Visit { key, depth, .. }| {
            let row = graph.find(key).map(|id| &graph[id]);
            if depth <= loose_from {
                loose_from = usize::MAX;
            }
            match (extent, row.filter(|row| row.is_follower())) {
                _ if depth == 0 => {}
                (Extent::Everything, Some(follower)) if follower.is_manual() => {}
                // Any other is reached through its target.
                (_, Some(_)) => return false,
                (Extent::Everything, None) if scene.is_layer(key) => return false,
                (Extent::Carried, None) if depth > loose_from || !scene.is_carried(key) => {
                    self.loose
                        .extend((row.is_some() || stills.note_jump(key, false)).then_some(key));
                    loose_from = loose_from.min(depth);
                    return scene.kind(key) == Kind::Other && !scene.is_layer(key);
                }
                (_, None) => {}
            }
            way.truncate(depth);
            way.push(key);
            taken = taken.min(depth);
            let (is_watched, driven) = (graph.is_watched(key), scene.driven_by(key));
            let needs_row = row.is_some() || stills.note_jump(key, extent == Extent::Everything);
            if needs_row || is_watched || depth == 0 || driven.is_some() {
                if self.known.contains(&key) {
                    return false;
                }
                let new = way[taken..].iter().filter(|key| self.known.insert(**key));
                self.members.extend(new.map(|key| (*key, is_driven)));
                taken = way.len();
            }
            if is_watched {
                let followers =
                    graph.followers_of(key).filter(|id| !graph[*id].follower().is_adrift);
                self.branches.extend(followers.map(|id| (graph.key(id), is_driven)));
                self.riders.extend(graph.riders_of(key));
            }
            self.branches.extend(driven.map(|driven| (driven, true)));
            true
        });
    }
}
