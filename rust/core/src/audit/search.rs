//! Finding what moves among all that is still, on a fixed budget.

use std::collections::{HashSet, VecDeque};

use super::game::{Game, Inside};
use crate::Space;
use crate::world::Key;

/// The readings of one turn, for the nodes that are likely to move and again for the rest.
const BUDGET: usize = 1500;

pub struct Still<S: Space, G: Game<S>> {
    pub key: Key,
    pub node: G::Node,
    pub inside: Option<Inside>,
    /// `None` before its first reading.
    pub last: Option<(S::Affine, Vec<S::Vector>)>,
}

pub struct Search<S: Space, G: Game<S>> {
    /// Those that are likely to move come first.
    queues: [VecDeque<Still<S, G>>; 2],
    queued: HashSet<Key>,
}

impl<S: Space, G: Game<S>> Default for Search<S, G> {
    fn default() -> Self {
        Self { queues: Default::default(), queued: HashSet::new() }
    }
}

impl<S: Space, G: Game<S>> Search<S, G> {
    pub fn len(&self) -> usize {
        self.queued.len()
    }

    /// It has the next turn.
    pub fn add(&mut self, game: &G, key: Key, has_moved: bool) {
        if let Some(node) = game.node(key).filter(|_| self.queued.insert(key)) {
            let queue = usize::from(!(has_moved || game.is_likely_to_move(key)));
            self.queues[queue].push_front(Still {
                key,
                node,
                inside: game.inside(key),
                last: None,
            });
        }
    }

    /// Hands over the nodes that have moved since their last turn. Those that may have done so
    /// before the last call come without their last reading.
    pub fn take_turn(&mut self, game: &G) -> Vec<Still<S, G>> {
        let mut found = Vec::new();
        for queue in &mut self.queues {
            let (mut left, mut spent, first) = (queue.len(), 0, found.len());
            while left > 0 && spent < BUDGET {
                let Some(mut still) = queue.pop_front() else { break };
                let marks = still.inside.map_or(Vec::new(), |it| game.marks(still.key, it));
                (left, spent) = (left - 1, spent + 1 + marks.len());
                let now = game.local(&still.node).map(|local| (local, marks));
                if now.is_some() && (still.last.is_none() || still.last == now) {
                    still.last = now;
                    queue.push_back(still);
                } else {
                    self.queued.remove(&still.key);
                    found.extend(game.node(still.key).map(|_| still));
                }
            }
            if left > 0 {
                found[first..].iter_mut().for_each(|still| still.last = None);
            }
        }
        found
    }
}
