//! Finding the floors and walls that a played-back body would be guessed through.

use godot::prelude::*;
use smooth_core::net::Wall;
use smooth_core::replication::Sweep;
use smooth_core::{Affine, Matrix, Vector};

use crate::engine::body::Physics;
use crate::sources::kinds;
use crate::sources::scene::find_key;

/// Enough for a floor, two walls, and another body in the way.
const SWEEPS: usize = 4;

/// Call it in a tick, when the physics can be asked. May log.
pub fn on<D: Physics>(Sweep { body, course, frame, .. }: &Sweep<D>) -> Vec<Wall<D::Vector>> {
    let start = *frame * course.from.affine();
    let (mut travelled, mut left) = (D::Vector::ZERO, frame.basis().apply(course.travel));
    let (mut walls, mut movers) = (Vec::new(), Array::new());
    for _ in 0..SWEEPS {
        let from = D::Affine::new(start.basis(), start.origin() + travelled);
        let body =
            find_key::<D::Body>(*body).filter(|body| body.upcast_ref::<Node>().is_inside_tree());
        let Some(hit) = body.and_then(|body| D::sweep(&body, &from, left, &movers)) else { break };
        // Another body is played back at another time, or gives way.
        if hit.collider.is_some_and(|collider| kinds::of::<D>(collider).is_moving_body()) {
            movers.push(hit.rid);
            continue;
        }
        (travelled, left) = (travelled + hit.travel, left - hit.travel);
        left -= hit.normal * hit.normal.dot(left);
        let normal = frame.basis().transpose().apply(hit.normal);
        walls.push(Wall { normal, least: hit.normal.dot(travelled).min(0.0) });
    }
    walls
}
