//! Doing what the protocol asks for. Any of it may run a script, so no lock is held. For the main
//! thread only.

use godot::prelude::*;
use smooth_core::replication::{Effect, Network};
use smooth_core::world::Key;
use smooth_core::{Pose, is_usable};

use super::protocol::{News, Nodes, Replicated, lock, lock_now, tell};
use super::{clocks, overrides, properties, transport, warnings};
use crate::engine::raw::{Handle, node};
use crate::engine::{Packed, Twin, body};
use crate::sources::scene::{find_key, id_of};

/// Does all that has come of a step.
pub fn settle<D: Replicated>() {
    settle_with::<D>(|nodes, _| nodes.next_effect());
}

/// Does all that has come of a call on one node.
pub fn settle_node<D: Replicated>(node: Key) {
    settle_with::<D>(|nodes, network| nodes.member(network, node).next_effect());
}

/// Applies each effect before it asks for the next.
pub fn apply_each<D: Replicated>(next: impl Fn(&mut Nodes<D>, &mut Network) -> Option<Effect<D>>) {
    std::iter::from_fn(|| lock().with(&next)).for_each(apply);
}

/// Finds a node's multiplayer API and path again, then its role.
pub fn locate<D: Replicated>(node: Key) {
    if let Some(api) = find_key(node).as_ref().and_then(transport::open) {
        lock_now().member::<D>(node).locate(api);
    }
}

fn settle_with<D: Replicated>(next: impl Fn(&mut Nodes<D>, &mut Network) -> Option<Effect<D>>) {
    clocks::keep_shared();
    apply_each(next);
    let notices = std::mem::take(&mut lock().network.notices);
    notices.into_iter().for_each(warnings::tell_later);
}

fn apply<D: Replicated>(effect: Effect<D>) {
    match effect {
        Effect::Hold { body } => {
            tell::<D>(News::Plays { body, plays: true });
            overrides::hold::<D>(id_of(body));
        }
        Effect::Release { body, written, velocity } => {
            // Each tick the engine puts a frozen body back to where it was before the last frame.
            let is_at_server = || find_key(body).is_some_and(|body| body::is_at_server::<D>(&body));
            written.filter(|_| is_at_server()).inspect(|local| put::<D>(body, local));
            tell::<D>(News::Plays { body, plays: false });
            overrides::release::<D>(id_of(body), velocity);
        }
        Effect::Move { body, to } => put::<D>(body, &to),
        Effect::Leap { body, to, is_teleport } => {
            let before = pose_of::<D>(body);
            put::<D>(body, &to);
            if let Some((before, after)) = before.zip(pose_of(body)) {
                tell::<D>(News::Cut { body, by: before.move_to(&after), is_teleport });
            }
        }
        Effect::Walk { body, velocity } => {
            find_key(body).iter_mut().for_each(|body| D::set_character_velocity(body, velocity));
        }
        Effect::Show { node, body, values } => {
            properties::of::<D>(node).inspect(|it| it.write(node, body, values));
        }
        Effect::Correct { node, body, to, by, is_teleport } => {
            put::<D>(body, &to);
            tell::<D>(if is_teleport {
                News::Teleports { body }
            } else {
                News::Corrected { body, by }
            });
            emit(node, "corrected", &[D::EngineTransform::from_core(by).to_variant()]);
        }
        Effect::Arrive { node, time, at } => {
            emit(
                node,
                "snapshot_received",
                &[time.to_variant(), D::EngineTransform::from_core(at).to_variant()],
            );
        }
        Effect::Relocate { node } => {
            locate::<D>(node);
            clocks::keep_shared();
        }
    }
}

fn put<D: Replicated>(body: Key, local: &D::Affine) {
    Handle::<D>::new(id_of(body)).inspect(|body| body.set_local(&Packed::pack(local)));
}

/// The global one. `None` outside the tree.
fn pose_of<D: Replicated>(body: Key) -> Option<Pose<D>> {
    let body = Handle::<D>::new(id_of(body)).filter(|body| node::is_in_tree(body.id()))?;
    body.global().filter(is_usable).map(|global| Pose::new(&global))
}

fn emit(node: Key, signal: &str, arguments: &[Variant]) {
    if let Some(mut node) = find_key::<Node>(node) {
        node.emit_signal(signal, arguments);
    }
}
