//! Probes, sleep and steady rows only save work. A world that never uses them is the reference.

use smooth_core::math::rng::Rng;
use smooth_core::world::World;
use smooth_core::{Affine, Space};

use crate::game::Game;
use crate::random::Player;

crate::in_both_spaces!(300 seeds: no_shortcut_changes_a_picture);

fn no_shortcut_changes_a_picture<S: Space>(rng: &mut Rng) {
    let start = rng.clone();
    let mut players = [World::new, World::without_shortcuts]
        .map(|world| Player::<S>::new(Game::with(world), rng.clone()));
    // One that was just let go is shown unblended for a frame if the renderer was told of it.
    players.iter_mut().for_each(|player| player.skips_engine_blends = true);
    for tick in 0..40 {
        let [fast, reference] = players.each_mut().map(|player| player.play().concat());
        for ((key, fast), (_, reference)) in fast.into_iter().zip(reference) {
            assert!(
                fast.separation(&reference) < 1e-6,
                "node {key} differs after tick {tick} of {start:?}: {fast:?} {reference:?}"
            );
        }
    }
}
