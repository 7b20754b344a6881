//! The end of a tick: every node's states are cycled.

use godot::prelude::*;
use smooth_core::follow::{Cut, Mode, Momentum, Reading, Sample};
use smooth_core::{Affine, Vector};

use super::effects::flush;
use super::jumps::announce;
use super::kin::Reach;
use super::{Call, Driven, Driver, Key, lock};
use crate::engine::body::{body_of, cast};
use crate::engine::{find, find_in_tree};

#[derive(Clone, Copy, Default)]
pub struct Tick {
    /// In the game's seconds, which follow the time scale.
    pub length: f64,
    game_paused: bool,
}

impl Tick {
    pub fn of(tree: &Gd<SceneTree>) -> Option<Self> {
        Some(Self {
            length: tree.get_root()?.get_physics_process_delta_time(),
            game_paused: tree.is_paused(),
        })
    }
}

pub fn sample<D: Driven>(tick: Tick) {
    let mut driver = lock::<D>();
    (driver.tick, driver.beats) = (tick, driver.beats + 1);
    for key in driver.plain.sample() {
        driver.full(key);
    }
    driver.link_all(true);

    let mut jumped = Vec::new();
    for index in 0..driver.order.keys.len() {
        let key = driver.order.keys[index];
        if !driver.settings(key).manual {
            let target = driver.live(key).map(|live| driver.reading(key, live));
            if driver.sample(key, target) {
                jumped.push(key);
            }
        }
    }
    let bodies: Vec<_> = jumped.into_iter().filter_map(|key| driver.cut_kin(key)).collect();
    for index in 0..driver.order.keys.len() {
        let key = driver.order.keys[index];
        driver.relay(key);
        driver.demote(key);
    }
    drop(driver);
    bodies.into_iter().for_each(|body| announce::<D>(body, &Call::Cut(Cut::Snap)));
    flush::<D>();
}

/// A manual node's next state.
pub fn push_state<D: Driven>(key: Key, state: D::Affine) {
    let mut driver = lock::<D>();
    let can_look = crate::engine::on_main_thread() && driver.slots[key].seat.is_some();
    if !can_look {
        let sample =
            Sample { target: Some(Reading::new(state)), reference: None, game_paused: false };
        driver.full(key).follower.sample(&sample);
        return;
    }
    driver.link(key);
    // Many manual nodes may share one parent that never moves. They are not one body.
    let target = driver.live(key).map(|live| live.origin());
    let full = driver.full(key);
    let is_at = |place| target.is_some_and(|target| target.distance(place) < 1e-3);
    full.adrift =
        target.filter(|_| !is_at(state.origin()) && !is_at(full.follower.last_position()));
    if driver.sample(key, Some(Reading::new(state))) {
        driver.cut_kin(key);
    }
}

impl<D: Driven> Driver<D> {
    /// Returns whether the node found a jump.
    fn sample(&mut self, key: Key, target: Option<Reading<D>>) -> bool {
        let reference =
            self.peek(key).and_then(|full| find_in_tree::<D::Node>(full.links.reference?));
        let reference = reference.map(|reference| {
            let momentum = self.momentum(key, &reference);
            (
                identity(reference.instance_id()),
                Reading { transform: self.simulated(reference), momentum },
            )
        });
        let sample = Sample { target, reference, game_paused: self.tick.game_paused };
        self.full(key).follower.sample(&sample)
    }

    fn reading(&self, key: Key, transform: D::Affine) -> Reading<D> {
        let target = self.peek(key).filter(|full| {
            full.follower.settings().mode == Mode::Curved && full.links.outer.is_none()
        });
        let momentum = target.and_then(|full| self.momentum(key, &find(full.links.target?)?));
        Reading { transform, momentum }
    }

    fn momentum(&self, key: Key, node: &Gd<D::Node>) -> Option<Momentum<D>> {
        let body = (self.settings(key).mode == Mode::Curved).then(|| body_of::<D>(node))?;
        let (linear, angular) = D::velocities(&cast::<D, D::RigidBody>(&body)?)?;
        let length = self.tick.length as f32;
        let momentum =
            Momentum { step: (body == *node).then_some(linear * length), turn: angular * length };
        (linear.length() + angular.length()).is_finite().then_some(momentum)
    }

    /// Passes on to the body's other followers the jump that one of them found.
    fn cut_kin(&mut self, key: Key) -> Option<InstanceId> {
        let body = self.body(key)?;
        let kin = self.kin(body.clone().upcast(), Reach::Carried);
        let manual = self.settings(key).manual;
        for &other in &kin.followers {
            if other == key || self.is_carried(other, &kin) {
                continue;
            }
            if manual || self.settings(other).manual {
                // Its own step may be yet to come.
                self.full(other).follower.cut(Cut::Reset, None);
            } else {
                self.full(other).follower.cut_last_step();
                self.relay(other);
            }
        }
        kin.riders.iter().for_each(|rider| self.full(*rider).follower.cut_reference_step());
        Some(body.instance_id())
    }

    fn demote(&mut self, key: Key) {
        let Some((seat, full)) = self.active(key) else { return };
        let is_anchored = full.written.is_some_and(|(_, anchor)| anchor.is_some() != D::IS_3D);
        if full.named == [None; 2]
            && full.links.are_simple()
            && is_anchored
            && let (Some(span), Some(parent)) = (full.follower.as_span(), seat.parent)
            && let Some(picture) = full.follower.picture()
        {
            self.slots[key].full = None;
            self.plain.put(key, span, picture, seat.node, parent);
            self.find_visual(key);
            self.order.invalidate();
        }
    }
}

/// A reference frame's name in `smooth-core`.
pub fn identity(id: InstanceId) -> u64 {
    id.to_i64().cast_unsigned()
}
