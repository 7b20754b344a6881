//! A soft body rides with what it is pinned to.
//!
//! Its points are in the world, and just before each frame is drawn it moves its pins to their
//! nodes. Those that an inserted node has moved are sent back for that, so the simulation is as it
//! would be without Smooth. If all the nodes are drawn with the same shift, so is the whole mesh.

use std::cell::RefCell;

use glam::Affine3A;
use godot::classes::{RenderingServer, SoftBody3D};
use godot::prelude::*;
use smooth_core::{Affine, Dim3, is_same};

use crate::engine::{Twin, find, find_in_tree};
use crate::runtime::roster::Roster;
use crate::runtime::world::{drawn_transform, lock};
use crate::sinks::detour::{self, Detour};
use crate::sources::scene::key_of;

thread_local! {
    /// Those in the tree, each with whether it was last drawn with a shift.
    static BODIES: Roster<bool> = Roster::default();
    static DETOURS: RefCell<Vec<Detour<Dim3>>> = const { RefCell::new(Vec::new()) };
}

/// A node that points are pinned to.
struct Pin {
    id: InstanceId,
    simulated: Affine3A,
    picture: Affine3A,
}

pub fn note(id: InstanceId) {
    BODIES.with(|all| all.add(id));
}

pub fn forget(id: InstanceId) {
    BODIES.with(|all| all.remove(id));
}

/// Has the soft bodies that are connected to this signal hear it after all others.
pub fn hear_last(before_drawing: &Signal) {
    let callable = |it: VarDictionary| it.get("callable")?.try_to::<Callable>().ok();
    for callable in before_drawing.connections().iter_shared().filter_map(callable) {
        if callable.object_id().and_then(find::<SoftBody3D>).is_some() {
            before_drawing.disconnect(&callable);
            before_drawing.connect(&callable);
        }
    }
}

/// The last thing before the frame is drawn.
pub fn render() {
    let mut places = Vec::new();
    for body in BODIES.with(Roster::ids).into_iter().filter_map(find_in_tree::<SoftBody3D>) {
        let pins = pins(&body);
        let shift = common_shift(&pins);
        let was_shifted = BODIES.with(|all| all.replace(body.instance_id(), shift.is_some()));
        if shift.is_some() || was_shifted == Some(true) {
            let place = shift.unwrap_or_default() * body.get_global_transform().to_core();
            RenderingServer::singleton()
                .instance_set_transform(body.get_instance(), Twin::from_core(place));
        }
        places.extend(pins.into_iter().flatten().map(|pin| (pin.id, pin.simulated)));
    }
    DETOURS.set(detour::all_to(places));
}

pub fn after_drawing() {
    DETOURS.take();
}

/// `None` for a point that is pinned to no node that Smooth draws.
fn pins(body: &Gd<SoftBody3D>) -> Vec<Option<Pin>> {
    // There is no method for these paths, and no property after the last.
    let path = |pin| body.get(&format!("attachments/{pin}/spatial_attachment_path")).try_to().ok();
    let pin = |path: NodePath| {
        let id = body.try_get_node_as::<Node3D>(&path)?.instance_id();
        let picture = drawn_transform::<Dim3>(id)?;
        Some(Pin { id, simulated: lock::<Dim3>().place_in_ticks(key_of(id))?, picture })
    };
    let mut paths: Vec<NodePath> = (0..).map_while(path).collect();
    paths.dedup();
    paths.into_iter().map(pin).collect()
}

fn common_shift(pins: &[Option<Pin>]) -> Option<Affine3A> {
    let first = pins.first()?.as_ref().filter(|pin| !is_same(&pin.simulated, &pin.picture))?;
    let shift = first.picture * first.simulated.try_inverse()?;
    let shares_it = |pin: &Pin| is_same(&(shift * pin.simulated), &pin.picture);
    pins.iter().all(|pin| pin.as_ref().is_some_and(shares_it)).then_some(shift)
}
