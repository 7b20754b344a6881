//! What is seen of a node's moves: who rides on it, where they are drawn, and how far that is on
//! the screen.

use std::collections::{BTreeMap, VecDeque};

use super::game::Game;
use super::screen::shift_on;
use super::trail::{Side, Trail};
use crate::world::Key;
use crate::{Affine, Space};

/// Of a branch, this many nodes are looked at, the nearest first.
const RIDERS: usize = 96;

pub type Trails<S, G> = BTreeMap<Key, Trail<S, G>>;

/// The node, and what it carries through the nodes that `passes` lets through.
pub fn riders<S: Space>(game: &impl Game<S>, root: Key, passes: impl Fn(Key) -> bool) -> Vec<Key> {
    let (mut riders, mut queue) = (Vec::new(), VecDeque::from([root]));
    while let Some(key) = queue.pop_front() {
        riders.push(key);
        let room = RIDERS.saturating_sub(riders.len() + queue.len());
        queue.extend(game.children(key, room).into_iter().filter(|child| passes(*child)));
    }
    riders
}

/// The global transform that a node is drawn with in this frame.
pub fn picture<S: Space, G: Game<S>>(
    game: &G,
    trails: &Trails<S, G>,
    key: Key,
    fraction: f32,
) -> Option<S::Affine> {
    game.drawn(key).or_else(|| {
        let blended = trails.get(&key).and_then(|trail| trail.blended_by_engine(fraction));
        let own = blended.or_else(|| game.local(&game.node(key)?))?;
        let outer = game.parent(key).and_then(|parent| picture(game, trails, parent, fraction));
        Some(outer.map_or(own, |outer| outer * own))
    })
}

/// The pixels that a step of a node's origin or axes moves the most visible of `riders` by.
pub fn shift<S: Space>(
    game: &impl Game<S>,
    key: Key,
    riders: &[Key],
    side: Side,
    step: &[S::Vector],
) -> Option<f32> {
    let to_own = game.global(key)?.try_inverse()?;
    let shift_of = |rider: &Key| {
        let outline = Some(game.outline(*rider)).filter(|it| !it.is_empty())?;
        let global = game.global(*rider)?;
        let points = outline.into_iter().map(|point| global.apply(point));
        let moves: Vec<_> = points.map(|it| (it, side.carry(step, to_own.apply(it)))).collect();
        shift_on(&game.screens(*rider), &moves)
    };
    riders.iter().filter_map(shift_of).max_by(f32::total_cmp)
}

/// The most pixels that any of the marks inside a node is moved by, given their global steps.
pub fn shift_inside<S: Space>(
    game: &impl Game<S>,
    key: Key,
    marks: &[S::Vector],
    steps: &[S::Vector],
) -> Option<f32> {
    let (global, screens) = (game.global(key)?, game.screens(key));
    let shift_of = |(mark, step): (&S::Vector, &S::Vector)| {
        shift_on(&screens, &[(global.apply(*mark), *step)])
    };
    marks.iter().zip(steps).filter_map(shift_of).max_by(f32::total_cmp)
}
