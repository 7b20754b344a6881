//! The nodes above a Smooth node, in a renderer that nests transforms.
//!
//! There a picture is given within its parent's, so the parent's has to be known wherever it is not
//! the node's own transform: under the engine's interpolation, and for a body that is sorted by y.

use std::collections::BTreeMap;

use super::parts::{add, row_for};
use crate::Space;
use crate::world::row::Role;
use crate::world::rows::Rows;
use crate::world::scene::Scene;
use crate::world::table::Id;

/// The rows that were made for ancestors, each with whether a Smooth node has used it in this tick.
#[derive(Default)]
pub struct Ancestors(BTreeMap<Id, bool>);

impl Ancestors {
    /// Gives rows to the ancestors that a Smooth node's rendered transform builds on.
    pub fn keep_for<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, id: Id) {
        let (follower, engine_interpolates) =
            (rows.graph[id].follower(), rows.time.engine_interpolates());
        // A body is sorted by its own place, which has to be the picture's.
        let is_sorted = || {
            let sorter = follower.others.as_ref().and_then(|it| it.sorter.as_ref());
            follower.follows_parent
                && follower.settings().enabled
                && follower.settings().sits_in_ticks()
                && sorter.is_some_and(|sorter| rows.scene.sorts_by_y(sorter))
        };
        if !T::RENDERER_NESTS || !(engine_interpolates || is_sorted()) {
            return;
        }
        let mut next = rows.graph[rows.graph.drawn_row(id)].parent().map(T::key);
        let mut unknown = Vec::new();
        while let Some(key) = next.filter(|key| row_for(rows, *key).is_none()) {
            unknown.push(key);
            next = if engine_interpolates { rows.scene.transform_parent(key) } else { None };
        }
        for known in
            next.and_then(|key| rows.graph.find(key)).iter().flat_map(|it| rows.graph.outward(*it))
        {
            match self.0.get_mut(&known) {
                Some(is_used @ false) => *is_used = true,
                _ => break,
            }
        }
        let new = unknown.into_iter().rev().filter_map(|key| add(rows, key, Role::Ancestor));
        self.0.extend(new.map(|id| (id, true)));
    }

    /// Once a tick. Returns the rows that no Smooth node builds on any more.
    pub fn renew<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>) -> Vec<Id> {
        if !T::RENDERER_NESTS {
            return Vec::new();
        }
        self.0.retain(|id, _| rows.graph.get(*id).is_some_and(|row| row.is_ancestor()));
        self.0.values_mut().for_each(|is_used| *is_used = false);
        // A node with such an ancestor never sleeps.
        for index in 0..rows.schedule.awake(true).len() {
            let id = rows.schedule.awake(true)[index];
            // Without the engine's interpolation, only an inserted node can need one.
            if rows.graph.is_present(id)
                && (rows.graph[id].is_inserted || rows.time.engine_interpolates())
            {
                self.keep_for(rows, id);
            }
        }
        self.0.extract_if(.., |_, is_used| !*is_used).map(|(id, _)| id).collect()
    }
}
