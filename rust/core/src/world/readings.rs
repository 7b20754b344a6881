//! What is known of a row's source at the end of a tick, besides its transform.

use super::row::{Row, Source};
use super::rows::Rows;
use super::scene::Scene;
use super::table::Id;
use crate::history::{Arrival, FAST_TURN, Mode, Momentum, Reading};
use crate::{Affine, Matrix, Space};

/// The row is active.
pub fn reading<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id, at: S::Affine) -> Reading<S> {
    let (motion, mut reading) = (rows.schedule.motion(id), Reading::new(at));
    if rows.graph[id].spins || motion.history.is_waiting() {
        reading.momentum = momentum(rows, id);
    }
    if let Some(body) = motion.jump.1.filter(|_| motion.history.is_waiting()) {
        reading.arrival = match rows.scene.arrival(body) {
            Arrival::Ahead(by) => Arrival::Ahead(rows.in_space_of(id, &by)),
            other => other,
        };
    }
    reading
}

/// Whether a row's momentum would change the sample of a history that runs.
#[inline(always)]
pub fn needs_momentum<S: Space, T: Scene<S>>(
    rows: &Rows<S, T>,
    row: &Row<S, T>,
    mode: Mode,
) -> bool {
    let length = rows.time.tick_length();
    let is_fast = |node| rows.scene.spin_bound(node) * length * length > FAST_TURN * FAST_TURN;
    row.spins
        && (mode == Mode::Curved || row.spinning_body().or(row.source_node()).is_some_and(is_fast))
}

/// In the space of the row's history.
#[inline(never)]
pub fn momentum<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<Momentum<S>> {
    let (row, length) = (&rows.graph[id], rows.time.tick_length());
    if let Some(body) = row.spinning_body() {
        return Some(Momentum { step: None, ..rows.scene.momentum(body, length)? });
    }
    let (Source::Local | Source::Global) = row.source else { return None };
    let global = rows.scene.momentum(row.source_node()?, length)?;
    let Some(outer) = rows.last_drawn_outer(id) else { return Some(global) };
    let inward = outer.basis().try_inverse()?;
    let step = global.step.map(|step| inward.apply(step));
    Some(Momentum { step, turn: S::carry_spin(inward, global.turn) })
}
