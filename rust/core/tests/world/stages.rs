//! Damping, curves and portals, each against the path that it should draw.

use smooth_core::history::Mode;
use smooth_core::math::rng::Rng;
use smooth_core::stages::{DampingMode, Gate, Settings};
use smooth_core::world::{Key, Kind};
use smooth_core::{Affine, Matrix, Pose, Rotation, Space, Vector};

use crate::game::{Game, ROOT, TICK, at};

crate::in_both_spaces!(
    30 seeds:
    a_damper_trails_by_speed_times_time,
    a_long_frame_does_not_overshoot_and_an_empty_one_holds,
    the_caps_hold_and_the_gaps_wins,
    a_dead_zone_leaves_the_target_free,
    a_damper_turns_the_short_way_and_comes_to_rest,
    a_curve_has_continuous_velocity,
    a_curve_follows_a_parabola,
    a_curve_does_not_overshoot_a_stop,
    a_portal_is_crossed_at_its_plane,
    a_snapped_camera_keeps_a_whole_gap_and_never_steps_back,
);

struct Run<S: Space, P> {
    game: Game<S>,
    body: Key,
    smooth: Key,
    /// The target at a time in seconds.
    path: P,
    time: f64,
    frames: u64,
}

impl<S: Space, P: Fn(f32) -> S::Affine> Run<S, P> {
    fn new(path: P, configure: impl FnOnce(&mut Settings<S>)) -> Self {
        let mut game = Game::new();
        let body = game.add(ROOT, Kind::Plain);
        let smooth = game.add_smooth(body, configure);
        let mut run = Self { game, body, smooth, path, time: 0.0, frames: 0 };
        run.frame(0.0);
        run
    }

    fn frame(&mut self, delta: f64) -> Pose<S> {
        self.time += delta;
        while f64::from(self.game.ticks) * TICK <= self.time {
            let place = (self.path)((f64::from(self.game.ticks) * TICK) as f32);
            self.game.tick(|game| game.place(self.body, place));
        }
        self.frames += 1;
        self.game.frame(self.time / TICK - f64::from(self.game.ticks - 1), delta);
        Pose::new(&self.game.drawn(self.smooth))
    }

    fn velocity(&mut self) -> S::Vector {
        self.game.world.nodes().velocity(self.smooth)
    }

    fn is_settled(&mut self) -> bool {
        self.game.world.nodes().census().moving == 0
    }

    /// The time that an undamped picture shows.
    fn shown(&self) -> f32 {
        (self.time - TICK) as f32
    }
}

fn damped<S: Space>(rng: &mut Rng, settings: &mut Settings<S>) {
    settings.damping.mode =
        if rng.chance(0.5) { DampingMode::Spring } else { DampingMode::Exponential };
}

fn a_damper_trails_by_speed_times_time<S: Space>(rng: &mut Rng) {
    let (velocity, spin): (S::Vector, S::Spin) = (rng.vector(20.0), rng.vector(3.0));
    let (times, turn_time) = (S::Vector::from_fn(|_| rng.float(0.05, 0.3)), rng.float(0.05, 0.3));
    let path = |t: f32| S::Affine::new(S::matrix(Rotation::from_spin(spin * t)), velocity * t);
    for deltas in [[0.05; 2], [TICK; 2], [1.0 / 240.0; 2], [0.008, 0.025]] {
        let mut run = Run::<S, _>::new(path, |settings| {
            damped(rng, settings);
            (settings.damping.position_time, settings.damping.rotation_time) =
                (times, turn_time.into());
        });
        while run.time < 4.0 {
            let pose = run.frame(deltas[run.frames as usize % 2]);
            let target = Pose::<S>::new(&path(run.shown()));
            let lag = S::Vector::from_fn(|axis| velocity.get(axis) * times.get(axis));
            let misses = [
                (target.position - pose.position).distance(lag) / lag.length(),
                pose.rotation.spin_to(target.rotation).distance(spin * turn_time)
                    / (spin.length() * turn_time).max(0.02),
            ];
            assert!(
                run.time < 3.0 || misses.iter().all(|miss| *miss < 0.001),
                "{misses:?} at {deltas:?}"
            );
        }
    }
}

fn a_long_frame_does_not_overshoot_and_an_empty_one_holds<S: Space>(rng: &mut Rng) {
    let goal: S::Vector = rng.vector(10.0);
    let mut run =
        Run::<S, _>::new(|t| at::<S>(goal * (t * 5.0).min(1.0)), |settings| damped(rng, settings));
    let moving = (0..10).map(|_| run.frame(TICK)).last().unwrap();
    assert!(run.frame(0.0).position.distance(moving.position) < 1e-6);
    let mut last = moving.position.dot(goal);
    for delta in [1.0, TICK, 1.0] {
        let progress = run.frame(delta).position.dot(goal);
        assert!(progress >= last && progress <= goal.length_squared() * 1.000_01);
        last = progress;
    }
}

fn the_caps_hold_and_the_gaps_wins<S: Space>(rng: &mut Rng) {
    let direction = rng.vector::<S::Vector>(1.0);
    let goal = direction * (30.0 / direction.length());
    let path = |t: f32| at::<S>(goal * t.min(1.0));
    for max_distance in [0.0, 2.0] {
        let mut run = Run::<S, _>::new(path, |settings| {
            damped(rng, settings);
            (settings.damping.max_speed, settings.damping.max_distance) = (10.0, max_distance);
        });
        let mut last = S::Vector::ZERO;
        while run.time < 5.0 {
            let delta = rng.uniform(0.004, 0.03);
            let position = run.frame(delta).position;
            if max_distance == 0.0 {
                assert!(position.distance(last) <= 10.001 * delta as f32);
            } else {
                assert!(position.distance(path(run.shown().max(0.0)).origin()) < 2.001);
            }
            assert!(position.length() < 30.001, "it overshoots to {}", position.length());
            last = position;
        }
        assert_eq!(last, goal);
    }
}

fn a_dead_zone_leaves_the_target_free<S: Space>(rng: &mut Rng) {
    let zone = S::Vector::from_fn(|_| rng.float(1.0, 3.0));
    let path = |t: f32| at::<S>(if t < 1.0 { zone * (t * 9.0).sin() } else { zone * 5.0 });
    let mut run = Run::<S, _>::new(path, |settings| {
        damped(rng, settings);
        settings.damping.dead_zone = zone;
    });
    while run.time < 0.95 {
        assert!(run.frame(0.01).position.length() < 1e-4);
    }
    let last = (0..300).map(|_| run.frame(0.01)).last().unwrap();
    assert!(last.position.distance(zone * 4.0) < 1e-4 && run.is_settled());
}

fn a_damper_turns_the_short_way_and_comes_to_rest<S: Space>(rng: &mut Rng) {
    let [from, to]: [S::Rotation; 2] = [rng.rotation(), rng.rotation()];
    let path =
        |t: f32| S::Affine::new(S::matrix(if t == 0.0 { from } else { to }), S::Vector::ZERO);
    let mut run = Run::<S, _>::new(path, |settings| damped(rng, settings));
    let mut left = from.spin_to(to).length();
    while run.time < 2.0 {
        let rotation = run.frame(0.007).rotation;
        let (gone, to_go) = (from.spin_to(rotation).length(), rotation.spin_to(to).length());
        assert!(to_go <= left + 1e-5 && gone + to_go < from.spin_to(to).length() + 1e-3);
        left = to_go;
    }
    assert!(left < 1e-6 && run.is_settled());
}

fn a_curve_has_continuous_velocity<S: Space>(rng: &mut Rng) {
    let [a, b]: [S::Vector; 2] = [rng.vector(5.0), rng.vector(5.0)];
    let path = |t: f32| at::<S>(a * (t * 12.0).cos() + b * (t * 12.0).sin());
    let [line, curve] = [Mode::Interpolate, Mode::Curved].map(|mode| {
        let mut run = Run::<S, _>::new(path, |settings| settings.mode = mode);
        run.frame(TICK * 4.9999);
        let kinks = (0..40).map(|_| {
            run.frame(0.0);
            let before = run.velocity();
            run.frame(TICK * 0.0002);
            let kink = run.velocity().distance(before);
            run.frame(TICK * 0.9998);
            kink
        });
        kinks.fold(0.0, f32::max)
    });
    assert!(curve < line / 100.0, "velocity jumps by {curve}, and by {line} on a line");
}

fn a_curve_follows_a_parabola<S: Space>(rng: &mut Rng) {
    let (velocity, gravity): (S::Vector, S::Vector) = (rng.vector(100.0), rng.vector(400.0));
    let path = |t: f32| at::<S>(velocity * t + gravity * (t * t / 2.0));
    let [line, curve] = [Mode::Interpolate, Mode::Curved].map(|mode| {
        let mut run = Run::<S, _>::new(path, |settings| settings.mode = mode);
        run.frame(TICK * 4.0);
        (0..100)
            .map(|_| run.frame(0.007).position.distance(path(run.shown()).origin()))
            .fold(0.0, f32::max)
    });
    assert!(curve < line / 50.0, "off by {curve}, and by {line} on a line");
}

fn a_curve_does_not_overshoot_a_stop<S: Space>(rng: &mut Rng) {
    let (velocity, gravity): (S::Vector, S::Vector) = (S::Vector::splat(60.0), rng.vector(30.0));
    let stop = rng.float(0.2, 0.5);
    let path = |t: f32| at::<S>(velocity * t.min(stop) + gravity * t.min(stop).powi(2));
    let mut run = Run::<S, _>::new(path, |settings| settings.mode = Mode::Curved);
    while run.time < 0.7 {
        let beyond = run.frame(0.002).position - path(stop).origin();
        assert!(
            (0..S::Vector::AXES).all(|axis| beyond.get(axis) < 1e-4),
            "{beyond:?} past the stop"
        );
    }
}

fn a_portal_is_crossed_at_its_plane<S: Space>(rng: &mut Rng) {
    let (world, leap) = (rng.rigid::<S>(10.0), rng.rigid::<S>(50.0));
    let along = |x: f32| world * at::<S>(S::Matrix::IDENTITY.column(S::PORTAL_AXIS) * x);
    let mut game = Game::<S>::new();
    let body = game.add(ROOT, Kind::Plain);
    let smooth = game.add_smooth(body, |settings| settings.in_place = rng.chance(0.5));
    for tick in 0..8 {
        game.tick(|game| {
            let place = along(tick as f32);
            if tick == 5 {
                game.place(body, place);
                let gate = Gate::new(&along(4.6), &(leap * along(4.6)), place.origin()).unwrap();
                game.world.jump().pass_through(smooth, &gate);
            }
            game.place(body, if tick >= 5 { leap * place } else { place });
        });
        for fraction in [0.0, 0.25, 0.5, 0.75] {
            game.frame(fraction.into(), TICK / 4.0);
            let x = (tick as f32 - 1.0 + fraction).max(0.0);
            let expected = if x > 4.6 { leap * along(x) } else { along(x) };
            assert!(game.drawn(smooth).separation(&expected) < 1e-6, "at {x}");
        }
    }
}

fn a_snapped_camera_keeps_a_whole_gap_and_never_steps_back<S: Space>(rng: &mut Rng) {
    let speed = rng.float(5.0, 300.0);
    let path = |t: f32| at::<S>(S::Vector::splat(speed * t.min(3.0)));
    let mut camera = Run::<S, _>::new(path, |settings| {
        damped(rng, settings);
        settings.pixel_snap = true;
    });
    let mut sprite = Run::<S, _>::new(path, |settings| settings.pixel_snap = true);
    let (mut last, mut gaps) = ([0.0; 2], Vec::new());
    while camera.time < 5.0 {
        let now = [camera.frame(0.007), sprite.frame(0.007)].map(|pose| pose.position.get(0));
        assert!(now[0] >= last[0] && now[0] == now[0].round(), "from {last:?} to {now:?}");
        gaps.extend((1.5..3.0).contains(&camera.time).then_some(now[1] - now[0]));
        last = now;
    }
    assert!(gaps.iter().all(|gap| *gap == gaps[0]), "the sprite wavers: {gaps:?}");
    assert_eq!(last[0], last[1]);
}
