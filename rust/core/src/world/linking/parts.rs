//! The rows of all but Smooth nodes, and how a part comes by one and gives it up.
//!
//! A part has a row while it moves, while another row lies in it, while a Smooth node names it, and
//! while the renderer has to be told of it because it is carried along.

use super::nesting::{finish, move_into};
use crate::Space;
use crate::history::History;
use crate::world::probe::Likelihood;
use crate::world::row::{Role, Source};
use crate::world::rows::Rows;
use crate::world::scene::{Key, Kind, Scene};
use crate::world::stills::{Past, Still, StillProbe};
use crate::world::table::Id;

/// Links a stale node. Returns its row if that no longer has a role or a node.
pub fn link<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, key: Key) -> Option<Id> {
    let Some(id) = rows.graph.find(key) else {
        rows.graph.needs_row(key).then(|| row_for(rows, key));
        return None;
    };
    // An ancestor stays one for as long as it is used.
    let old = Some(rows.graph[id].role).filter(|old| *old == Role::Ancestor);
    let role = rows.graph.role_of(&rows.scene, key).or(old);
    match role.and_then(|role| Some((role, rows.scene.node(key)?))) {
        Some((role, node)) => link_as(rows, id, role, node),
        None => return Some(id),
    }
    None
}

/// The row of a node that is anything to us. It is made if need be, with those that it lies in.
pub fn row_for<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, key: Key) -> Option<Id> {
    if let Some(id) = rows.graph.find(key) {
        return Some(id);
    }
    let role = rows.graph.role_of(&rows.scene, key)?;
    let has_no_row = |key: &Key| rows.graph.find(*key).is_none();
    let is_part = |key: &Key| rows.graph.in_place_at(*key).is_none();
    let above = |key: &Key| rows.scene.transform_parent(*key).filter(has_no_row).filter(is_part);
    let length = if matches!(role, Role::Part { .. }) { usize::MAX } else { 1 };
    let way: Vec<_> = std::iter::successors(Some(key), above).take(length).collect();
    way.into_iter().rev().map(|key| rows.graph.find(key).or_else(|| add(rows, key, role))).last()?
}

/// The node has no row.
pub fn add<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, key: Key, role: Role) -> Option<Id> {
    let node = rows.scene.node(key)?;
    let (id, still) = (rows.insert(key, role), rows.stills.take(&rows.scene, key));
    let row = &mut rows.graph[id];
    row.kind = rows.scene.kind(key);
    row.likelihood = match &still {
        Some((probe, _)) => probe.tag.likelihood,
        None if row.kind == Kind::Shape => Likelihood::Unseen,
        None => Likelihood::Low,
    };
    let is_sampled = row.is_part() && rows.graph.settings(id).enabled;
    match still.filter(|(probe, _)| is_sampled && probe.tag.past != Past::None) {
        Some((probe, None)) => rest_in(rows, id, probe, rows.scene.parent(key)),
        Some((probe, old_parent)) => {
            rest_in(rows, id, probe, old_parent);
            rows.graph[id].has_left = true;
            link_as(rows, id, role, node);
        }
        None => link_as(rows, id, role, node),
    }
    Some(id)
}

/// Has a new row go on from a still part's probe, as if it had been resting all along.
fn rest_in<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    probe: StillProbe<S, T>,
    parent: Option<Key>,
) {
    let (is_top_level, is_hidden, past) = (probe.is_top_level, probe.is_hidden, probe.tag.past);
    describe(rows, id, probe.node.clone(), Source::Local);
    let row = &mut rows.graph[id];
    (row.is_top_level, row.is_hidden) = (is_top_level, is_hidden);
    rows.schedule.put_to_rest(id, Some((probe.with_tag(()), true)), false);
    let outer = parent.filter(|_| !is_top_level).and_then(|parent| row_for(rows, parent));
    // The parent that it has left may since have been put beneath it.
    let is_apart = |outer: &Id| {
        rows.graph.first_inner(id).is_none() || rows.graph.outward(*outer).all(|it| it != id)
    };
    let outer = outer.filter(is_apart);
    rows.graph.set_outer(id, outer);
    if past != Past::Long {
        let history = &mut rows.activate(id).history;
        let new = if past == Past::OneFrame { History::started_at } else { History::at };
        *history = new(&{ *history.seen() });
    }
}

fn link_as<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, role: Role, node: T::Node) {
    let key = rows.graph.key(id);
    rows.activate(id);
    let parent = rows.scene.transform_parent(key);
    let (outer, source) = match (role, parent) {
        (Role::Target, _) => (rows.graph.in_place_at(key), Source::Fixed),
        (Role::Part { .. }, None) => (None, Source::Local),
        (Role::Part { .. }, Some(parent)) => in_row(row_for(rows, parent)),
        (Role::Ancestor, Some(parent)) => in_row(rows.graph.find(parent)),
        _ => (None, Source::Global),
    };
    if (source == Source::Fixed) != (rows.graph[id].source == Source::Fixed) {
        rows.activate(id).history.restart();
    }
    move_into(rows, id, outer);
    let parent = parent.filter(|_| source != Source::Local).and_then(|it| rows.scene.node(it));
    (rows.graph[id].role, rows.graph[id].parent) = (role, parent.map(Box::new));
    describe(rows, id, node, source);
    if !rows.graph[id].is_sampled {
        rows.activate(id).history.restart();
    }
    finish(rows, id);
}

fn in_row(outer: Option<Id>) -> (Option<Id>, Source) {
    (outer, if outer.is_some() { Source::Local } else { Source::Global })
}

/// Fills in a row that has its role, from its node as that is now.
fn describe<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, node: T::Node, source: Source) {
    let (scene, engine_interpolates) = (&rows.scene, rows.time.engine_interpolates());
    let (is_read, row) = (rows.graph.settings(id).enabled, &mut rows.graph[id]);
    row.is_sampled = is_read && !matches!(row.role, Role::Target | Role::PlayedBack);
    (row.is_top_level, row.is_hidden) = (scene.is_top_level(&node), !scene.is_visible(&node));
    row.spins = matches!(row.kind, Kind::RigidBody | Kind::Wheel);
    (row.visual, row.source) = (scene.visual(T::key(&node)), source);
    row.node = Some(node);
    rows.graph[id].is_blended = rows.graph.should_blend(scene, id, engine_interpolates);
}

/// Gives a row to each global visual that this one carries.
#[inline(never)]
pub fn open<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    let mut visuals = Vec::new();
    rows.graph.visuals_without_rows(&rows.scene, id, |key, _| visuals.push(key));
    rows.graph[id].is_open = true;
    for key in visuals {
        // The walk has been through all of these.
        let mut next = row_for(rows, key);
        while let Some(new) = next.filter(|it| !rows.graph[*it].is_open) {
            rows.graph[new].is_open = true;
            next = rows.graph.outer(new);
        }
    }
}

/// Has a part that no longer needs its row go back to a probe. Returns the row that it lay in.
pub fn close<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) -> Option<Id> {
    let (graph, schedule) = (&rows.graph, &rows.schedule);
    let row = graph.get(id).filter(|row| row.is_part() && row.node.is_some())?;
    if schedule.is_active(id)
        || graph.first_inner(id).is_some()
        || graph.needs_row(graph.key(id))
        || rows.is_presented(id)
    {
        return None;
    }
    let (still, outer) = (Still { likelihood: row.likelihood, past: Past::Long }, graph.outer(id));
    if let Some(probe) = rows.schedule.remove(id).filter(|probe| !probe.is_global) {
        rows.stills.insert(probe.with_tag(still));
    }
    rows.graph.remove(id);
    outer.inspect(|outer| rows.graph[*outer].is_open = false)
}
