//! A picture keeps close to its speed at its first tick, after a pause and when the tick rate changes.

use smooth_core::math::rng::Rng;
use smooth_core::world::{Key, Kind};
use smooth_core::{Affine, Space, Vector};

use crate::clock::Clock;
use crate::game::{Game, ROOT, at};

crate::in_both_spaces!(60 seeds: after_a_pause, after_a_change_of_rate, the_first_tick_is_blended);

struct Walker<S: Space> {
    game: Game<S>,
    clock: Clock,
    body: Key,
    visual: Key,
}

impl<S: Space> Walker<S> {
    /// Inserted, in place or in the whole game. It is made in a frame.
    fn new(rng: &mut Rng) -> Self {
        let (mut game, mut keys) = (Game::new(), (ROOT, ROOT));
        game.tick_rate = 15;
        let mut clock = Clock::new(rng.float(40.0, 144.0).into(), 0.05, rng);
        let way = rng.float(0.0, 3.0) as usize;
        game.world.nodes().set_whole_game(ROOT, way == 2, None);
        clock.play(
            &mut game,
            |_, _| {},
            |game, _| {
                let body = game.add(ROOT, Kind::OtherBody);
                let smooth = (way < 2).then(|| game.add_smooth(body, |it| it.in_place = way == 1));
                keys = (body, game.add(smooth.filter(|_| way == 0).unwrap_or(body), Kind::Plain));
            },
        );
        Self { game, clock, body: keys.0, visual: keys.1 }
    }

    fn seen(&self) -> f32 {
        self.game.shown(self.visual).unwrap().origin().get(0)
    }

    /// The picture's speed in each frame, where the body's is one.
    fn speeds(&mut self, seconds: f32) -> Vec<f32> {
        let (end, body, mut speeds) = (self.clock.time + f64::from(seconds), self.body, Vec::new());
        while self.clock.time < end {
            let walk = |game: &mut Game<S>, delta| {
                game.place(body, at::<S>(S::Vector::splat(delta)) * game.local(body))
            };
            let before = self.seen();
            let delta = self.clock.play(&mut self.game, walk, |_, _| {});
            speeds.push((self.seen() - before) / delta);
        }
        speeds
    }
}

#[track_caller]
fn assert_within(speeds: &[f32], expected: f32, margin: f32) {
    assert!(speeds.iter().all(|it| (it - expected).abs() <= margin), "{speeds:?}");
}

fn after_a_pause<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng);
    walker.speeds(rng.float(0.3, 0.4));
    for _ in 0..3 {
        walker.game.set_paused(true);
        assert_within(&walker.speeds(rng.float(0.01, 0.3)), 0.0, 1e-4);
        walker.game.set_paused(false);
        assert_within(&walker.speeds(0.22), 1.0, 0.335);
        assert_within(&walker.speeds(rng.float(0.05, 0.1)), 1.0, 1e-3);
    }
}

fn after_a_change_of_rate<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng);
    walker.speeds(rng.float(0.3, 0.4));
    for rate in [30, 10, 60, 15] {
        walker.game.tick_rate = rate;
        assert_within(&walker.speeds(0.7), 1.0, 0.25);
        assert_within(&walker.speeds(rng.float(0.05, 0.1)), 1.0, 2e-3);
    }
}

fn the_first_tick_is_blended<S: Space>(rng: &mut Rng) {
    let speeds = Walker::<S>::new(rng).speeds(0.3);
    let first = speeds.iter().position(|it| *it > 0.0).unwrap();
    assert_within(&speeds[..=first], 0.5, 0.501);
    assert_within(&speeds[first + 1..], 1.0, 1e-3);
}
