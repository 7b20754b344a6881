//! Cuts, warps, starts and corrections: what is drawn, what is signalled, and what is left alone.

use smooth_core::history::{Arrival, Cut, Momentum};
use smooth_core::math::rng::Rng;
use smooth_core::stages::Settings;
use smooth_core::world::{Key, Kind, Link, Scene};
use smooth_core::{Affine, Rotation, Space, Vector};

use crate::game::{Game, ROOT, TICK, assert_near, at};

crate::in_both_spaces!(
    200 seeds:
    a_cut_is_never_blended_and_signals_once,
    a_warp_leaves_the_motion_unbroken,
    a_snap_without_a_jump_invents_none,
    a_destination_that_is_never_reached_is_cut_back_from,
    a_cut_and_an_origin_shift_hold_in_any_order,
    a_jump_reaches_just_what_jumped,
    a_start_rides_on_the_gun,
    corrections_add_up_and_fade,
    a_fast_spin_turns_the_right_way,
);

const FRACTIONS: [f64; 3] = [0.0, 0.3, 0.8];

/// A body with a Smooth node in either placement, that has made some steps.
struct Walker<S: Space> {
    game: Game<S>,
    body: Key,
    smooth: Key,
    step: S::Vector,
    place: S::Affine,
}

impl<S: Space> Walker<S> {
    fn new(rng: &mut Rng, kind: Kind) -> Self {
        let mut game = Game::<S>::new();
        if rng.chance(0.3) {
            game.add_smooth(ROOT, |settings| settings.in_place = true);
        }
        let body = game.add(ROOT, kind);
        let smooth = game.add_smooth(body, |settings| settings.in_place = rng.chance(0.5));
        let step = if rng.chance(0.3) { S::Vector::ZERO } else { rng.vector(1.0) };
        let mut walker = Self { game, body, smooth, step, place: rng.rigid::<S>(10.0) };
        (0..4).for_each(|_| walker.walk(|_| {}));
        walker
    }

    /// A tick with a step, and then with `play`. Its first frame follows.
    fn walk(&mut self, play: impl FnOnce(&mut Game<S>)) {
        self.place = at::<S>(self.step) * self.place;
        let (body, place) = (self.body, self.place);
        self.game.tick(|game| {
            game.place(body, place);
            play(game);
        });
        self.game.frame(0.0, TICK);
    }

    /// The frames of the last tick lead straight from `from` to `to`.
    #[track_caller]
    fn check_frames(&mut self, from: S::Affine, to: S::Affine) {
        for fraction in FRACTIONS {
            self.game.frame(fraction, TICK / 3.0);
            let origin = from.origin().lerp(to.origin(), fraction as f32);
            assert_near(self.game.drawn(self.smooth), S::Affine::new(to.basis(), origin));
        }
    }

    #[track_caller]
    fn check_step(&mut self) {
        self.check_frames(at::<S>(-self.step) * self.place, self.place);
    }
}

/// A jump of a few steps or of many, which may turn.
fn leap<S: Space>(rng: &mut Rng) -> S::Affine {
    if rng.chance(0.5) { at::<S>(rng.vector(4.0)) } else { rng.rigid::<S>(40.0) }
}

fn a_cut_is_never_blended_and_signals_once<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::OtherBody);
    let (body, smooth, is_late) = (walker.body, walker.smooth, rng.chance(0.3));
    let end = leap::<S>(rng) * walker.place;
    let cuts = [Cut::Snap, Cut::To(end)];
    let calls: Vec<_> = (0..1 + rng.bits() % 3).map(|_| cuts[(rng.bits() % 2) as usize]).collect();
    let before = rng.bits() as usize % (calls.len() + 1);
    walker
        .game
        .edit(body, |node| node.arrival = if is_late { Arrival::Late } else { Arrival::Now });
    let start = walker.place;
    walker.walk(|game| {
        calls[..before].iter().for_each(|cut| game.world.jump().cut(smooth, *cut));
        if !is_late {
            game.place(body, end);
        }
        calls[before..].iter().for_each(|cut| game.world.jump().cut(smooth, *cut));
    });
    if is_late {
        let is_known = calls.contains(&Cut::To(end));
        let shown = if is_known { [end; 2] } else { [start, walker.place] };
        walker.check_frames(shown[0], shown[1]);
        walker.place = at::<S>(-walker.step) * end;
        walker.walk(|_| {});
    }
    walker.place = end;
    walker.check_frames(end, end);
    walker.walk(|_| {});
    walker.check_step();
    assert_eq!(walker.game.signals(smooth).len(), 1);
}

fn a_warp_leaves_the_motion_unbroken<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::RigidBody);
    let (body, smooth, by, is_first) =
        (walker.body, walker.smooth, leap::<S>(rng), rng.chance(0.5));
    let arrival = [Arrival::Now, Arrival::Late, Arrival::Ahead(by)][(rng.bits() % 3) as usize];
    let start = by * walker.place;
    walker.walk(|game| {
        game.edit(body, |node| node.arrival = arrival);
        if is_first {
            game.world.jump().warp(smooth, &by);
        }
        if arrival == Arrival::Now {
            game.place(body, by * game.global(body));
        }
        if !is_first {
            game.world.jump().warp(smooth, &by);
        }
    });
    walker.game.edit(body, |node| node.arrival = Arrival::Now);
    walker.place = by * walker.place;
    walker.check_frames(start, walker.place);
    walker.step = walker.place.origin() - start.origin();
    walker.walk(|_| {});
    walker.check_step();
    assert_eq!(walker.game.signals(smooth), [by]);
}

fn a_snap_without_a_jump_invents_none<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::OtherBody);
    let (body, smooth) = (walker.body, walker.smooth);
    if rng.chance(0.5) {
        // A change of speed is no jump if the body's velocity accounts for it.
        walker.step = rng.vector(1.0);
        let momentum = Momentum { step: Some(walker.step), turn: S::Spin::ZERO };
        walker.game.edit(body, |node| node.momentum = Some(momentum));
    }
    walker.walk(|game| game.world.jump().cut(smooth, Cut::Snap));
    walker.check_step();
    if walker.step == S::Vector::ZERO {
        walker.step = rng.vector(1.0);
    }
    walker.walk(|_| {});
    walker.check_step();
    assert_eq!(walker.game.signals(smooth), []);
}

fn a_destination_that_is_never_reached_is_cut_back_from<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::Plain);
    let (smooth, far) = (walker.smooth, at::<S>(S::Vector::splat(100.0)));
    walker.walk(|game| game.world.jump().cut(smooth, Cut::To(far)));
    walker.check_frames(far, far);
    walker.walk(|_| {});
    walker.check_frames(walker.place, walker.place);
    assert_eq!(walker.game.signals(smooth).len(), 2);
}

fn a_cut_and_an_origin_shift_hold_in_any_order<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::OtherBody);
    let (body, smooth) = (walker.body, walker.smooth);
    let (trip, shift) = (at::<S>(S::Vector::splat(60.0)), at::<S>(S::Vector::splat(-70.0)));
    let mut order = [0, 1, 2, 3];
    (1..4).for_each(|index| order.swap(index, rng.bits() as usize % (index + 1)));
    let (knows_place, has_limit) = (rng.chance(0.5), rng.chance(0.3));
    let settings = walker.game.world.nodes().settings(smooth);
    let teleport_distance = if has_limit { 5.0 } else { 0.0 };
    walker.game.world.nodes().configure(smooth, Settings { teleport_distance, ..settings });
    walker.walk(|game| {
        let mut has_travelled = false;
        for deed in order {
            let now = game.global(body);
            match deed {
                0 => (has_travelled, ()) = (true, game.place(body, trip * now)),
                1 => game.place(body, shift * now),
                2 => game.world.jump().warp_all(ROOT, &shift),
                _ if has_limit => {}
                _ if !knows_place => game.world.jump().cut(smooth, Cut::Snap),
                _ => game
                    .world
                    .jump()
                    .cut(smooth, Cut::To(if has_travelled { now } else { trip * now })),
            }
        }
    });
    walker.place = walker.game.global(body);
    walker.check_frames(walker.place, walker.place);
    walker.walk(|_| {});
    walker.check_step();
    assert_eq!(walker.game.signals(smooth).len(), 2);
}

fn a_jump_reaches_just_what_jumped<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let level = game.add(ROOT, Kind::StaticBody);
    let [shooter, prop, pet] =
        [Kind::OtherBody, Kind::Plain, Kind::Plain].map(|kind| game.add(level, kind));
    let [bullet, head, remote] = [(); 3].map(|()| game.add(shooter, Kind::Plain));
    game.edit(bullet, |node| node.is_top_level = true);
    game.edit(remote, |node| node.drives = Some(pet));
    let nodes = [shooter, prop, pet, bullet, ROOT].map(|parent| game.add_smooth(parent, |_| {}));
    game.world.nodes().name(nodes[4], Link::Target, Some(head));
    (0..2).for_each(|_| game.tick(|_| {}));

    let (caller, by) = ([0, 1, 3, 4][(rng.bits() % 4) as usize], leap::<S>(rng));
    game.tick(|game| game.world.jump().warp(nodes[caller], &by));
    let mut signalled: Vec<_> = game.world.take_signals().iter().map(|(key, _)| *key).collect();
    signalled.sort_unstable();
    let with_the_shooter = vec![nodes[0], nodes[2], nodes[4]];
    assert_eq!(signalled, if caller % 4 == 0 { with_the_shooter } else { vec![nodes[caller]] });
}

fn a_start_rides_on_the_gun<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::OtherBody);
    let muzzle = walker.game.add(walker.smooth, Kind::Plain);
    walker.game.place(muzzle, rng.rigid::<S>(2.0));
    walker.walk(|_| {});
    let (mut shot, is_in_frame) = (ROOT, rng.chance(0.5));
    let mut shoot = |game: &mut Game<S>, place| {
        let bullet = game.add(ROOT, Kind::OtherBody);
        shot = game.add_smooth(bullet, |_| {});
        assert!(game.world.jump().start_from(shot, muzzle));
        game.place(bullet, place);
    };
    let place = at::<S>(walker.step) * walker.place * walker.game.tree.local(&muzzle).unwrap();
    if is_in_frame {
        walker.walk(|_| {});
        shoot(&mut walker.game, place);
    } else {
        walker.walk(|game| shoot(game, place));
    }
    for fraction in FRACTIONS {
        walker.game.frame(fraction, TICK / 3.0);
        assert_near(walker.game.drawn(shot), walker.game.drawn(muzzle));
    }
    assert_eq!(walker.game.signals(shot), []);
}

fn corrections_add_up_and_fade<S: Space>(rng: &mut Rng) {
    let mut walker = Walker::<S>::new(rng, Kind::OtherBody);
    let (body, smooth) = (walker.body, walker.smooth);
    let mut made: Vec<(S::Vector, f64, u32)> = Vec::new();
    for _ in 0..12 {
        let (by, time) = (rng.vector::<S::Vector>(0.5), [0.05, 0.2][(rng.bits() % 2) as usize]);
        let corrects = rng.chance(0.4);
        walker.walk(|game| {
            if corrects {
                game.place(body, at::<S>(by) * game.global(body));
                game.world.jump().correct(smooth, &at::<S>(by), time);
            }
        });
        walker.place = walker.game.global(body);
        made.extend(corrects.then_some((by, time, walker.game.ticks - 1)));
        let kept = |(by, time, tick): &(S::Vector, f64, u32)| {
            *by * (-f64::from(walker.game.ticks - tick) * TICK / time).exp() as f32
        };
        let behind = made.iter().fold(walker.step, |sum, correction| sum + kept(correction));
        assert_near(walker.game.drawn(smooth), at::<S>(-behind) * walker.place);
    }
    assert_eq!(walker.game.signals(smooth), []);
    let end = at::<S>(S::Vector::splat(50.0));
    walker.walk(|game| {
        game.place(body, end);
        game.world.jump().cut(smooth, Cut::Snap);
    });
    walker.check_frames(end, end);
}

fn a_fast_spin_turns_the_right_way<S: Space>(rng: &mut Rng) {
    let mut game = Game::<S>::new();
    let body = game.add(ROOT, Kind::RigidBody);
    let smooth = game.add_smooth(body, |_| {});
    let axis = rng.vector::<S::Spin>(1.0);
    let angle = if rng.chance(0.3) { std::f32::consts::PI } else { rng.float(0.1, 12.0) };
    let turn = axis * (angle / axis.length());
    let path =
        |time: f32| S::Affine::new(S::matrix(Rotation::from_spin(turn * time)), S::Vector::ZERO);
    game.edit(body, |node| node.momentum = Some(Momentum { step: Some(S::Vector::ZERO), turn }));
    game.tick(|_| {});
    for tick in [1.0, 2.0, 3.0] {
        game.tick(|game| game.place(body, path(tick)));
        for fraction in FRACTIONS {
            game.frame(fraction, TICK / 3.0);
            assert_near(game.global(smooth), path(tick - 1.0 + fraction as f32));
        }
    }
}
