//! What the driver does to the world: planned under the lock, and carried out after it.

use std::cell::Cell;

use godot::classes::{RenderingServer, VisualInstance3D};
use godot::prelude::*;
use smooth_core::Affine;
use smooth_core::follow::{Event, Report};

use super::{Driven, Driver, Key, Seat, lock};
use crate::engine::report;
use crate::engine::{Twin, find, find_in_tree, walk};
use crate::runtime::canvas;

#[derive(Default)]
pub struct Effects<D: Driven> {
    pub messages: Vec<Message>,
    /// Nodes whose picture has jumped since the last flush.
    jumped: Vec<InstanceId>,
    /// `teleported` signals, which wait for the frame.
    signals: Vec<(InstanceId, D::Affine)>,
}

impl<D: Driven> Effects<D> {
    fn report(&mut self, node: InstanceId, event: &Event<D>) {
        let by = event.jump.by();
        if event.report == Report::Amended
            && let Some((_, due)) = self.signals.iter_mut().rfind(|(id, _)| *id == node)
        {
            *due = by * *due;
        } else if event.report != Report::None {
            self.signals.push((node, by));
        }
    }
}

pub struct Message {
    pub node: InstanceId,
    pub member: &'static str,
    pub problem: String,
    pub is_error: bool,
}

/// A full node's write.
pub struct Write<D: Driven> {
    key: Key,
    seat: Seat<D>,
    local: D::Affine,
    /// A change of `top_level` that has to come first.
    top_level: Option<bool>,
    /// Whether this is the first write beneath the present parent.
    adopts: bool,
}

thread_local! {
    static OWN_RESET: Cell<bool> = const { Cell::new(false) };
}

/// Runs a change that makes the engine send its interpolation reset, which must not cut.
pub fn quietly(change: impl FnOnce()) {
    let outer = OWN_RESET.replace(true);
    change();
    OWN_RESET.set(outer);
}

pub fn own_reset_is_under_way() -> bool {
    OWN_RESET.get()
}

impl<D: Driven> Driver<D> {
    /// Collects the jumps that a node's picture has made, and hands them down to the nodes whose
    /// targets it carries. Returns all those it reached, each after its outer node.
    pub(super) fn relay(&mut self, key: Key) -> Vec<Key> {
        let (mut reached, mut next) = (Vec::new(), 0);
        let mut current = Some(key);
        while let Some(key) = current {
            while let Some((seat, full)) = self.active(key)
                && let Some(event) = full.follower.next_event()
            {
                let picture = full.follower.picture();
                self.effects.jumped.push(seat.id);
                self.effects.report(seat.id, &event);
                reached.extend(self.hand_down(seat.id, picture, &event));
            }
            current = reached.get(next).copied();
            next += 1;
        }
        reached
    }

    /// Tells the nodes under `outer`, which is now drawn at `place`, of its jump.
    pub(super) fn hand_down(
        &mut self,
        outer: InstanceId,
        place: Option<D::Affine>,
        event: &Event<D>,
    ) -> Vec<Key> {
        let mut inner = self.order.inner(outer);
        inner.retain(|key| {
            let Some((_, full)) = self.active(*key) else { return false };
            full.follower.inherit(event, place);
            true
        });
        inner
    }

    /// The write that a full node is due, if any.
    pub(super) fn plan_write(&mut self, key: Key) -> Option<Write<D>> {
        let lifted = self.slots[key].lifted;
        let (seat, full) = self.active(key)?;
        let picture = full.follower.picture()?;
        let anchor =
            if D::IS_3D { None } else { canvas::anchor_of::<D>(seat.id, seat.parent, lifted) };
        // In 3D `top_level` costs nothing, and hides the engine's own interpolation of the parent.
        // In 2D it loses the draw order, so it is only the way out from under a singular parent.
        let local = anchor.and_then(|anchor| picture.relative_to(&anchor));
        let lift = D::IS_3D || (anchor.is_some() && local.is_none());
        let written = Some((picture, anchor.filter(|_| !lift)));
        if std::mem::replace(&mut full.written, written) == written && lift == lifted {
            return None;
        }
        let adopts = !std::mem::replace(&mut full.links.is_adopted, true);
        self.slots[key].lifted = lift;
        let top_level = (lift != lifted || (lift && adopts)).then_some(lift);
        Some(Write { key, seat, local: local.unwrap_or(picture), top_level, adopts })
    }
}

pub fn write<D: Driven>(write: Write<D>) {
    let Write { key, seat, local, top_level, adopts } = write;
    if top_level.is_none() && !adopts {
        return seat.node.set_local(&Twin::from_core(local));
    }
    if !D::IS_3D && (canvas::adopt(seat.id) || super::settings::<D>(key).pixel_snap) {
        lock::<D>().snapped.insert(key);
    }
    if let Some((mut node, top_level)) = find_in_tree::<D::Node>(seat.id).zip(top_level) {
        quietly(|| D::set_top_level(&mut node, top_level));
    }
    // That may have run a script, so the handle is no longer to be trusted.
    if let Some(mut node) = find_in_tree::<D::Node>(seat.id) {
        D::set_local(&mut node, local);
    }
}

/// Reports what was found wrong, and tells the renderer of jumps.
pub fn flush<D: Driven>() {
    let mut driver = lock::<D>();
    let messages = std::mem::take(&mut driver.effects.messages);
    let jumped = std::mem::take(&mut driver.effects.jumped);
    drop(driver);
    for Message { node, member, problem, is_error } in messages {
        let Some(subject) = find(node).as_ref().map(report::describe) else { continue };
        if is_error {
            report::error(subject, member, problem)
        } else {
            report::warning(subject, member, problem)
        }
    }
    if D::IS_3D {
        jumped.into_iter().filter_map(find_in_tree).for_each(reset_motion_vectors);
    }
}

pub fn emit_signals<D: Driven>() {
    // Those that a handler causes wait for the next pass, so that no handler can hang the frame.
    let signals = std::mem::take(&mut lock::<D>().effects.signals);
    for (node, by) in signals {
        if let Some(mut node) = find::<Node>(node) {
            node.emit_signal("teleported", &[D::EngineTransform::from_core(by).to_variant()]);
        }
    }
}

/// Keeps temporal anti-aliasing from smearing a jump. Godot has had a call for it since 4.5.
fn reset_motion_vectors(root: Gd<Node>) {
    let (mut server, method) =
        (RenderingServer::singleton(), StringName::from("instance_teleport"));
    if server.has_method(&method) {
        walk(root, |node| {
            if let Ok(visual) = node.clone().try_cast::<VisualInstance3D>() {
                server.call(&method, &[visual.get_instance().to_variant()]);
            }
            true
        });
    }
}
