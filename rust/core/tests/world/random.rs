//! A random game: a few trees, Smooth nodes of every placement, and all that a script can do.

use smooth_core::history::{Cut, Mode};
use smooth_core::math::rng::Rng;
use smooth_core::stages::{Channels, DampingMode, Settings};
use smooth_core::world::{Key, Kind, Link};
use smooth_core::{Affine, Matrix, Rotation, Space};

use crate::game::{Game, ROOT, TICK};
use crate::tree::Look;

/// Where each node was seen in a frame.
pub type Picture<S> = Vec<(Key, <S as Space>::Affine)>;

pub struct Player<S: Space> {
    pub game: Game<S>,
    /// Whether a picture leaves out the nodes that it is the engine's to blend.
    pub skips_engine_blends: bool,
    rng: Rng,
    level: Key,
    /// The nodes that move in every tick.
    walkers: Vec<Key>,
    /// The nodes that were nudged since the last tick began.
    nudged: Vec<Key>,
}

impl<S: Space> Player<S> {
    pub fn new(mut game: Game<S>, mut rng: Rng) -> Self {
        let level = game.add(ROOT, if rng.chance(0.5) { Kind::Plain } else { Kind::Other });
        game.set_interpolates(rng.chance(0.3));
        if rng.chance(0.6) {
            game.add_smooth(level, |it| (it.in_place, it.live_moves) = (true, true));
        }
        let mut player = Self {
            game,
            skips_engine_blends: false,
            rng,
            level,
            walkers: Vec::new(),
            nudged: Vec::new(),
        };
        (0..3).for_each(|_| player.spawn());
        player
    }

    /// Plays a tick and the frames after it, of which there may be none.
    pub fn play(&mut self) -> Vec<Picture<S>> {
        self.game.begin_tick();
        self.nudged.clear();
        if !self.game.tree.is_paused.get() {
            self.walkers.retain(|key| self.game.tree.peek(*key, |node| node.is_in_tree));
            self.walkers.clone().into_iter().for_each(|key| self.nudge(key));
        }
        self.surprise();
        self.game.end_tick();
        let fractions = &[0.1, 0.4, 0.7][..self.number(4)];
        fractions.iter().map(|fraction| self.frame(*fraction)).collect()
    }

    fn frame(&mut self, fraction: f64) -> Picture<S> {
        self.game.frame(fraction, TICK / 3.0);
        let is_late = self.rng.chance(0.3);
        if !is_late {
            self.surprise();
        }
        self.game.end_scripts();
        if is_late {
            self.surprise();
        }
        self.game.render();
        let mut keys = self.plain();
        if self.skips_engine_blends && self.game.screen.interpolates {
            keys.retain(|key| self.game.world.explain().smooths(*key));
        }
        keys.into_iter().filter_map(|key| Some((key, self.game.shown(key)?))).collect()
    }

    /// A body with some parts, and perhaps a Smooth node.
    fn spawn(&mut self) {
        let body = self.add(self.level, Kind::OtherBody);
        let mut parent = body;
        if self.rng.chance(0.6) {
            let mut settings = Settings { in_place: self.rng.chance(0.5), ..Settings::default() };
            (0..self.number(3)).for_each(|_| change_a_setting(&mut settings, &mut self.rng));
            let smooth = self.game.add_smooth(body, |it| *it = settings);
            parent = if settings.in_place { body } else { smooth };
            if self.rng.chance(0.15) {
                self.game.world.nodes().name(
                    smooth,
                    Link::Reference,
                    self.walkers.first().copied(),
                );
            }
        }
        let part = self.add(parent, Kind::Plain);
        self.add(part, Kind::Plain);
        self.add(parent, Kind::Plain);
        self.walkers.push(body);
    }

    fn add(&mut self, parent: Key, kind: Kind) -> Key {
        let (key, local) = (self.game.tree.make(kind), self.rng.rigid::<S>(1.0));
        let look = if self.rng.chance(0.5) { Look::Global } else { Look::Nested };
        let (is_top_level, opts_out) = (self.rng.chance(0.05), self.rng.chance(0.05));
        self.game.edit(key, |node| {
            (node.local, node.look, node.is_top_level) = (local, look, is_top_level);
            node.opts_out = opts_out;
        });
        self.game.attach(key, parent);
        key
    }

    fn surprise(&mut self) {
        let plain = self.plain();
        let Some(node) = self.pick(&plain) else { return self.spawn() };
        match self.number(80) {
            0..8 => {
                self.nudge(node);
                self.nudged.push(node);
            }
            8..11 if self.walkers.contains(&node) => self.walkers.retain(|it| *it != node),
            8..11 => self.walkers.push(node),
            11..13 => self.walkers.truncate(self.walkers.len() / 2),
            13 => self.spawn(),
            14 if node != self.level => self.game.free(node),
            15..17 if node != self.level => {
                let branch = self.game.tree.branch(node);
                let outside: Vec<_> = plain.into_iter().filter(|it| !branch.contains(it)).collect();
                let parent = self.pick(&outside).unwrap_or(ROOT);
                self.game.reparent(node, parent);
            }
            17..19 => self.game.set_visible(node, self.rng.chance(0.6)),
            19 => self.game.set_paused(true),
            20..28 => self.game.set_paused(false),
            28 => self.game.set_interpolates(self.rng.chance(0.4)),
            29 => self.game.world.nodes().set_played_back(node, self.rng.chance(0.5)),
            30..32 => {
                let by = self.rng.rigid::<S>(5.0);
                self.around(node, by, |game| game.world.jump().cut_branch(node));
            }
            32 => {
                let by = self.rng.rigid::<S>(5.0);
                self.around(node, by, |game| game.world.jump().warp_all(node, &by));
            }
            33..42 => self.call(),
            _ => {}
        }
        self.game.write();
    }

    /// Does something with a Smooth node.
    fn call(&mut self) {
        let mut smooths = self.game.keys();
        smooths.retain(|key| self.game.tree.peek(*key, |node| node.is_smooth));
        let Some(smooth) = self.pick(&smooths) else { return };
        let (body, by) = (self.game.world.jump().body(smooth), self.rng.rigid::<S>(5.0));
        match (self.number(8), body) {
            (0, Some(body)) => {
                self.around(body, by, |game| game.world.jump().cut(smooth, Cut::Snap))
            }
            (1, Some(body)) => self.around(body, by, |game| game.world.jump().warp(smooth, &by)),
            (2, Some(body)) => {
                self.around(body, by, |game| game.world.jump().correct(smooth, &by, 0.05))
            }
            (3, _) if self.rng.chance(0.3) => self.game.free(smooth),
            (4.., _) => {
                let mut settings = self.game.world.nodes().settings(smooth);
                change_a_setting(&mut settings, &mut self.rng);
                self.game.world.nodes().configure(smooth, settings);
            }
            _ => {}
        }
    }

    /// Moves a node by `by`, before or after `announce`.
    fn around(&mut self, node: Key, by: S::Affine, announce: impl Fn(&mut Game<S>)) {
        // A move that nobody has looked at would pass for the jump, and who looks when is open.
        self.nudged.iter().for_each(|node| _ = self.game.world.drawn_transform(*node));
        let is_first = self.rng.chance(0.5);
        for announces in [is_first, !is_first] {
            if announces {
                announce(&mut self.game);
                self.game.write();
            } else {
                self.game.place_globally(node, by * self.game.global(node));
            }
        }
    }

    fn nudge(&mut self, node: Key) {
        let turn = S::matrix(S::Rotation::from_spin(self.rng.vector(0.1)));
        let growth = S::Matrix::IDENTITY * if self.rng.chance(0.02) { 1.1 } else { 1.0 };
        let step = S::Affine::new(turn * growth, self.rng.vector(0.2));
        self.game.place(node, self.game.local(node) * step);
    }

    /// The nodes that have a transform, and are no Smooth nodes.
    fn plain(&self) -> Vec<Key> {
        let mut keys = self.game.keys();
        keys.retain(|key| self.game.tree.peek(*key, |it| it.kind.is_spatial() && !it.is_smooth));
        keys
    }

    fn pick(&mut self, keys: &[Key]) -> Option<Key> {
        keys.get(self.number(keys.len().max(1))).copied()
    }

    fn number(&mut self, below: usize) -> usize {
        (self.rng.bits() % below as u64) as usize
    }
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
