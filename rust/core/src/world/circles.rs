//! Refusing a target or a frame of reference that the node itself moves, so that outer links never
//! form a circle.
//!
//! A circle is judged by links that may be stale, and a refusal changes links in turn. So a refusal
//! stands until all stale nodes are linked, which makes linking end. It is then judged once more,
//! and reported only if it still holds.

use super::table::Id;
use super::{Key, Link, Problem, Scene, World};
use crate::Space;

impl<S: Space, T: Scene<S>> World<S, T> {
    /// Whether `other` can be depended on: drawing this node must not move it.
    pub(super) fn is_independent(&mut self, id: Id, link: Link, other: Key) -> bool {
        let key = self.table.key(id);
        if self.is_circle(id, link, other) {
            self.refused.insert((key, link), other);
        }
        !self.refused.contains_key(&(key, link))
    }

    fn is_circle(&self, id: Id, link: Link, other: Key) -> bool {
        let own_target = link == Link::Target && self.drawn_in_place.get(&other) == Some(&id);
        // `other` may have yet to be linked, so the space that it is about to lie in counts too.
        let starts =
            [self.space_of(other, false).0, self.table.find(other).filter(|_| !own_target)];
        // Nothing can lie in an entry that nothing lies in, which spares most nodes the climb.
        starts.into_iter().flatten().any(|start| {
            start == id
                || (self.table.first_inner(id).is_some()
                    && self.table.outward(start).any(|it| it == id))
        })
    }

    /// Call it when nothing is stale. Any change may have ended a circle, so old refusals count too.
    pub(super) fn retry_refused(&mut self) {
        self.stale.extend(std::mem::take(&mut self.refused).into_keys().map(|(key, _)| key));
        self.link_all();
        for ((key, link), other) in self.refused.clone() {
            if let Some(id) = self.follower_id(key) {
                self.complain(id, Problem::Circle(link, other));
            }
        }
    }

    /// If `outer` lies in `id`, a Smooth node on the way follows what it is about to move.
    pub(super) fn break_circle(&mut self, id: Id, outer: Id) {
        if self.table.outward(outer).any(|it| it == id) {
            let mut way = self.table.outward(outer).take_while(|it| *it != id);
            let follower = way.find(|it| self.table[*it].follower.is_some()).unwrap_or(outer);
            drop(way);
            self.move_into(follower, None);
            self.stale.push_back(self.table.key(follower));
        }
    }
}
