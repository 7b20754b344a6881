//! A soft body rides with what it is pinned to.
//!
//! Its points are in the world, and its pins are where their nodes are. So if all those nodes are
//! drawn away from there by the same shift, the whole mesh is drawn with that shift too.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::Affine3A;
use godot::classes::{RenderingServer, SoftBody3D};
use godot::prelude::*;
use smooth_core::{Affine, Dim3, is_same};

use super::world::drawn_transform;
use crate::engine::raw::node::Class;
use crate::engine::{Twin, find_in_tree};

thread_local! {
    /// Those in the tree, each with whether it was last drawn with a shift.
    static BODIES: RefCell<BTreeMap<InstanceId, bool>> = RefCell::default();
}

/// Any node has entered the tree, or is leaving it.
pub fn note(id: InstanceId, has_entered: bool) {
    static SOFT_BODY: Class = Class::new("SoftBody3D");
    if SOFT_BODY.has(id) {
        BODIES.with_borrow_mut(
            |all| if has_entered { all.insert(id, false) } else { all.remove(&id) },
        );
    }
}

/// Call it when the renderer has the frame's pictures.
pub fn render() {
    for (id, was_shifted) in BODIES.with_borrow(BTreeMap::clone) {
        let Some(body) = find_in_tree::<SoftBody3D>(id) else { continue };
        let shift = shift_of_pins(&body);
        if shift.is_some() || was_shifted {
            let place = shift.unwrap_or_default() * body.get_global_transform().to_core();
            RenderingServer::singleton()
                .instance_set_transform(body.get_instance(), Twin::from_core(place));
            BODIES.with_borrow_mut(|all| all.get_mut(&id).map(|it| *it = shift.is_some()));
        }
    }
}

/// `None` unless there is one, and it is the same for each pin.
fn shift_of_pins(body: &Gd<SoftBody3D>) -> Option<Affine3A> {
    // There is no method for these paths, and no property after the last.
    let path = |pin| body.get(&format!("attachments/{pin}/spatial_attachment_path")).try_to().ok();
    let places = |path: NodePath| {
        let node = body.try_get_node_as::<Node3D>(&path)?;
        Some((node.get_global_transform().to_core(), drawn_transform::<Dim3>(node.instance_id())?))
    };
    let mut pins = (0..).map_while(path).map(places);
    let (own, picture) = pins.next()?.filter(|(own, picture)| !is_same(own, picture))?;
    let shift = picture * own.try_inverse()?;
    pins.all(|pin| pin.is_some_and(|(own, picture)| is_same(&(shift * own), &picture)))
        .then_some(shift)
}
