//! Refusing a target or a frame of reference that the node itself moves, so that outer links never
//! form a circle.
//!
//! A circle is judged by links that may be stale, and a refusal changes links in turn. So a refusal
//! stands until all stale nodes are linked, which makes linking end. It is then judged once more,
//! and reported only if it still holds.

use std::collections::BTreeMap;

use crate::Space;
use crate::world::events::Problem;
use crate::world::rows::Rows;
use crate::world::scene::{Key, Scene};
use crate::world::scope::Link;
use crate::world::table::Id;

/// For a Smooth node, each target and frame of reference that would have closed a circle.
#[derive(Default)]
pub struct Refusals(BTreeMap<(Key, Link), Key>);

impl Refusals {
    /// Whether a Smooth node can depend on `other`: drawing the one must not move the other.
    /// `space` is the row that `other` lies in, or is about to.
    pub fn allow<S: Space, T: Scene<S>>(
        &mut self,
        rows: &Rows<S, T>,
        (id, link): (Id, Link),
        other: Key,
        space: Option<Id>,
    ) -> bool {
        let (graph, key) = (&rows.graph, rows.graph.key(id));
        let is_own_target = link == Link::Target && graph.in_place_at(other) == Some(id);
        // Nothing can lie in a row that nothing lies in, which spares most nodes the climb.
        let lies_in_it = |start: Id| {
            start == id
                || (graph.first_inner(id).is_some() && graph.outward(start).any(|it| it == id))
        };
        let own_row = graph.find(other).filter(|_| !is_own_target);
        if space.into_iter().chain(own_row).any(lies_in_it) {
            self.0.insert((key, link), other);
        }
        !self.0.contains_key(&(key, link))
    }

    /// Call it when nothing is stale. Any change may have ended a circle, so old refusals count too.
    pub fn retry<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>) {
        std::mem::take(&mut self.0).into_keys().for_each(|(key, _)| rows.stale.mark(key));
    }

    pub fn report<S: Space, T: Scene<S>>(&self, rows: &mut Rows<S, T>) {
        for (&(key, link), &other) in &self.0 {
            if let Some(id) = rows.graph.find_follower(key) {
                complain(rows, id, Problem::Circle(link, other));
            }
        }
    }
}

/// Reports a problem, unless the Smooth node has done so since it was last set up.
pub fn complain<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, problem: Problem) {
    if !std::mem::replace(&mut rows.graph[id].follower_mut().has_complained, true) {
        rows.events.problems.push((rows.graph.key(id), problem));
    }
}
