//! A frame: the main write before any `_process`, and the late one after them all.

use godot::classes::Engine;
use godot::prelude::*;
use smooth_core::Pose;
use smooth_core::follow::Frame;

use super::effects::{emit_signals, flush, write};
use super::tick::identity;
use super::{Driven, Driver, Key, lock, plain};
use crate::engine::find_in_tree;

#[derive(Clone, Copy, Default)]
pub struct FrameTime {
    number: u64,
    pub fraction: f32,
    delta: f64,
}

impl FrameTime {
    pub fn of(tree: &Gd<SceneTree>) -> Option<Self> {
        let engine = Engine::singleton();
        // `max` also turns a NaN, which a broken time scale can cause, into zero.
        Some(Self {
            number: engine.get_process_frames(),
            fraction: engine.get_physics_interpolation_fraction().max(0.0) as f32,
            delta: tree.get_root()?.get_process_delta_time().max(0.0),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Main,
    /// Only what can have changed since the main pass.
    Late,
    /// Nothing is drawn anew, but a 2D node is kept in place beneath a parent that moved.
    Anchor,
}

pub fn draw<D: Driven>(time: FrameTime) {
    let mut driver = lock::<D>();
    (driver.time, driver.beats) = (time, driver.beats + 1);
    drop(driver);
    plain::draw::<D>(time.fraction);
    draw_full::<D>(Pass::Main);
    emit_signals::<D>();
}

pub fn redraw<D: Driven>() {
    draw_full::<D>(Pass::Late);
    emit_signals::<D>();
}

pub fn anchor<D: Driven>() {
    plain::anchor::<D>();
    draw_full::<D>(Pass::Anchor);
}

fn draw_full<D: Driven>(pass: Pass) {
    let mut driver = lock::<D>();
    driver.link_all(pass == Pass::Main);
    let mut index = 0;
    while let Some(&key) = driver.order.keys.get(index) {
        index += 1;
        let is_new = pass != Pass::Anchor && driver.draw(key, pass);
        // Written one by one, as the next node may lie under this one.
        if (is_new || !D::IS_3D)
            && let Some(pending) = driver.plan_write(key)
        {
            drop(driver);
            write(pending);
            driver = lock::<D>();
        }
    }
    drop(driver);
    flush::<D>();
}

impl<D: Driven> Driver<D> {
    /// Returns whether the picture may have changed.
    fn draw(&mut self, key: Key, pass: Pass) -> bool {
        let Some((_, full)) = self.active(key) else { return false };
        let links = full.links;
        let outer = links.outer.and_then(find_in_tree::<D::Node>).map(|outer| D::global(&outer));
        if outer.is_none() && links.outer.is_some() {
            // Without its outer node the history has no place in the world; the picture stays.
            return false;
        }
        let is_due = std::mem::replace(&mut full.outer, outer) != outer
            || full.written.is_none()
            || full.follower.wants_redraw()
            || (pass == Pass::Main && (!full.follower.is_settled() || links.provider.is_some()));
        let unmet = links.reference.filter(|id| !full.follower.knows_reference(identity(*id)));
        let reads_live = full.follower.reads_live();

        if let Some(reference) = unmet.and_then(find_in_tree::<D::Node>) {
            let (id, transform) = (identity(reference.instance_id()), self.simulated(reference));
            self.full(key).follower.meet_reference(id, &transform);
        }
        if is_due {
            let FrameTime { number, fraction, delta } = self.time;
            let live = reads_live.then(|| self.live(key)).flatten();
            let reference = links.provider.and_then(|provider| self.blended(provider));
            self.full(key).follower.draw(&Frame {
                number,
                fraction,
                delta,
                live,
                outer,
                reference,
            });
        }
        self.relay(key);
        is_due
    }

    fn blended(&self, node: InstanceId) -> Option<Pose<D>> {
        let key = *self.inside.get(&node)?;
        match self.peek(key) {
            Some(full) => full.follower.blended(),
            None => self.plain.span(key).map(|span| span.interpolate(self.time.fraction)),
        }
    }
}
