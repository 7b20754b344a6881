//! Steady nodes, probes and muted meshes only save work. A game in which no entry ever gets to use
//! them is the reference.

use smooth_core::history::{Cut, Mode};
use smooth_core::math::rng::Rng;
use smooth_core::stages::{Channels, DampingMode, Settings};
use smooth_core::world::{Key, Kind, Link, Scene};
use smooth_core::{Affine, Matrix, Rotation, Space};

use crate::game::{Game, ROOT, TICK, assert_near};
use crate::screen::Screen;

crate::in_both_spaces!(300 seeds: no_shortcut_changes_a_picture);

/// A body, its Smooth node, a part, and a part of that.
type Rig = [Key; 4];

fn level<S: Space>(rng: &mut Rng) -> (Game<S>, [Rig; 3]) {
    let mut game = Game::<S>::new();
    let rigs = [(); 3].map(|()| {
        let (body, in_place) = (game.add(ROOT, Kind::OtherBody), rng.chance(0.5));
        let smooth = game.add_smooth(body, |it| {
            it.in_place = in_place;
            (0..rng.bits() % 3).for_each(|_| change_a_setting(it, rng));
        });
        let part = game.add(if in_place { body } else { smooth }, Kind::Plain);
        let leaf = game.add(part, Kind::Plain);
        game.place(leaf, rng.rigid::<S>(1.0));
        [body, smooth, part, leaf]
    });
    if rng.chance(0.4) {
        game.world.name(rigs[1][1], Link::Reference, Some(rigs[0][0]));
    }
    (game, rigs)
}

fn change_a_setting<S: Space>(settings: &mut Settings<S>, rng: &mut Rng) {
    match rng.bits() % 7 {
        0 => settings.live_moves ^= true,
        1 => {
            settings.mode =
                [Mode::Interpolate, Mode::Extrapolate, Mode::Curved][rng.bits() as usize % 3]
        }
        2 => {
            settings.damping.mode =
                [DampingMode::None, DampingMode::Spring][rng.bits() as usize % 2]
        }
        3 => settings.teleport_distance = 2.0 - settings.teleport_distance,
        4 => settings.offset = rng.vector(1.0),
        5 => settings.interpolated = Channels::from_bits((rng.bits() % 8) as i64).unwrap(),
        _ => settings.enabled ^= true,
    }
}

fn nudge<S: Space>(game: &mut Game<S>, node: Key, rng: &mut Rng) {
    let turn = S::matrix(S::Rotation::from_spin(rng.vector(0.1)));
    let growth = if rng.chance(0.02) { S::Matrix::IDENTITY * 1.1 } else { S::Matrix::IDENTITY };
    let local = game.tree.local(&node).unwrap();
    game.place(node, local * S::Affine::new(turn * growth, rng.vector(0.2)));
}

/// Now and then does something that must end a shortcut.
fn surprise<S: Space>(game: &mut Game<S>, rigs: &[Rig; 3], rng: &mut Rng) {
    let [body, smooth, part, leaf] = rigs[rng.bits() as usize % 3];
    let (by, global) = (rng.rigid::<S>(10.0), game.global(body));
    match rng.bits() % 60 {
        0 => game.place(body, by),
        1 => {
            game.place(body, by);
            game.world.cut(smooth, Cut::Snap);
        }
        2 => {
            game.world.warp(smooth, &by);
            game.place(body, by * global);
        }
        3 => {
            game.world.correct(smooth, &by, 0.05);
            game.place(body, by * global);
        }
        4 => {
            let mut settings = game.world.settings(smooth);
            change_a_setting(&mut settings, rng);
            game.world.configure(smooth, settings);
        }
        5 => game.reparent(leaf, [ROOT, rigs[0][2], part][rng.bits() as usize % 3]),
        6..9 => nudge(game, body, rng),
        9..12 => nudge(game, part, rng),
        12..15 => nudge(game, leaf, rng),
        15 => game.world.set_played_back(body, rng.chance(0.5)),
        _ => {}
    }
    game.write();
}

/// Plays a random game, and returns where each part was in each tick and frame.
fn play<S: Space>(mut rng: Rng, is_reference: bool) -> Vec<S::Affine> {
    let (rng, mut screen, mut places) = (&mut rng, Screen::<S>::default(), Vec::new());
    let (mut game, rigs) = level::<S>(rng);
    let parts = || rigs.iter().flat_map(|rig| [rig[2], rig[3]]);
    // Only a manual node uses its fraction, but any change of a setting wakes a node.
    let stir = |game: &mut Game<S>| {
        for [_, smooth, ..] in rigs.into_iter().take(if is_reference { 3 } else { 0 }) {
            let settings = game.world.settings(smooth);
            game.world
                .configure(smooth, Settings { fraction: 1.0 - settings.fraction, ..settings });
        }
    };
    let mut walks = [true; 3];
    for _ in 0..40 {
        game.tick(|game| {
            for (rig, walks) in rigs.iter().zip(&mut walks) {
                *walks ^= rng.chance(0.1);
                if *walks {
                    nudge(game, rig[0], rng);
                }
            }
            surprise(game, &rigs, rng);
            stir(game);
        });
        for &fraction in &[0.1, 0.4, 0.7][..(rng.bits() % 4) as usize] {
            stir(&mut game);
            game.frame(fraction, TICK / 3.0);
            surprise(&mut game, &rigs, rng);
            stir(&mut game);
            screen.render(&mut game, rng.chance(0.95) && !is_reference);
            for part in parts() {
                // Asking for a picture keeps the entry from resting.
                places.push(if is_reference { game.drawn(part) } else { screen.shown[&part] });
            }
        }
    }
    places
}

fn no_shortcut_changes_a_picture<S: Space>(rng: &mut Rng) {
    let (fast, reference) = (play::<S>(rng.clone(), false), play::<S>(rng.clone(), true));
    fast.into_iter().zip(reference).for_each(|(fast, reference)| assert_near(fast, reference));
}
