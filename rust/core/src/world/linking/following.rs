//! Linking a Smooth node: what it follows, and the space that its history lies in.

use super::circles::{Refusals, complain};
use super::nesting::{finish, move_into};
use super::parts::row_for;
use crate::Space;
use crate::history::Cut;
use crate::world::events::Problem;
use crate::world::looks::{pause, suspect};
use crate::world::row::{Others, Owner, Source};
use crate::world::rows::Rows;
use crate::world::scene::{Key, Kind, Scene};
use crate::world::scope::Link;
use crate::world::table::Id;

/// Where a target's history lies, and how it is read there.
struct Frame<N> {
    outer: Option<Id>,
    source: Source,
    /// For a chain, the nodes between.
    chain: Vec<N>,
}

impl<N> Frame<N> {
    fn new(outer: Option<Id>, source: Source) -> Self {
        Self { outer, source, chain: Vec::new() }
    }
}

/// The target that a Smooth node draws in place, if it is now to follow another.
pub fn outdated_target<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<Key> {
    rows.graph[id].follower().drawn_target().filter(|old| Some(*old) != wanted_target(rows, id))
}

fn wanted_target<S: Space, T: Scene<S>>(rows: &Rows<S, T>, id: Id) -> Option<Key> {
    let named = rows.graph[id].follower().named[Link::Target as usize];
    named.or_else(|| rows.scene.parent(rows.graph.key(id)))
}

/// Does not read the scene.
pub fn unlink<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id) {
    watch(rows, id, [None; 2]);
    set_target(rows, id, rows.graph[id].follower().target, false);
}

pub fn link<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    refusals: &mut Refusals,
    id: Id,
    node: T::Node,
) {
    rows.activate(id);
    let (key, row, wanted) = (rows.graph.key(id), &rows.graph[id], wanted_target(rows, id));
    let (settings, old_target) = (*row.follower().settings(), row.follower().target);
    let named_reference = row.follower().named[Link::Reference as usize];
    let is_new = row.node.is_none() || row.has_left;

    let fitting = fitting_target(rows, id, wanted);
    let mut allow = |rows: &mut Rows<S, T>, link, other: Option<Key>| {
        let frame = frame_of(rows, other?);
        refusals.allow(rows, (id, link), other?, frame.outer).then_some((other?, frame))
    };
    let (target, frame) = allow(rows, Link::Target, fitting).unzip();
    let fitting = named_reference.filter(|key| rows.scene.node(*key).is_some());
    let reference = allow(rows, Link::Reference, fitting);
    let reference = reference.map(|(key, _)| rows.graph.followed_through(key));
    let frame = match frame {
        // The picture stays, in whatever it lay in.
        None => Frame::new(rows.graph.outer(id), Source::Missing),
        Some(_) if target.and_then(|it| rows.scene.node(it)).is_none() => {
            Frame::new(None, Source::Fixed)
        }
        Some(_) if settings.manual || reference.is_some() => Frame::new(None, Source::Global),
        Some(frame) => frame,
    };
    set_target(rows, id, target, settings.in_place);
    watch(rows, id, [wanted, reference.or(named_reference)]);
    move_into(rows, id, frame.outer);
    rows.graph[id].follower_mut().reference = reference;
    describe(rows, id, node, frame);
    target.into_iter().chain(reference).for_each(|key| _ = row_for(rows, key));

    if is_new {
        rows.mark_branches(id);
    }
    if target.is_some() && old_target.is_some_and(|old| Some(old) != target) && !settings.manual {
        rows.activate(id).stages.iter_mut().for_each(|stages| stages.glides = true);
        suspect(rows, id, Cut::Likely(1));
    }
    let is_paused = rows.graph[id].follower().scope.is_paused;
    if is_new && is_paused == rows.scene.can_process(key) {
        // A node that is added during a pause is not told of it.
        pause(rows, id, !is_paused);
    }
    rows.graph.find_reference_row(id);
    finish(rows, id);
}

/// Fills in the row of a Smooth node that has its target.
fn describe<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    node: T::Node,
    Frame { outer, source, chain }: Frame<T::Node>,
) {
    let (scene, graph, key) = (&rows.scene, &rows.graph, rows.graph.key(id));
    let (follower, parent) = (graph[id].follower(), scene.parent(key));
    let (target, settings) = (follower.target, *follower.settings());
    let body = target.map(|target| graph.body_of(scene, target));
    let [target_kind, body_kind] = [target, body].map(|key| key.map(|key| scene.kind(key)));
    let is_stepped = body_kind == Some(Kind::RigidBody);
    let shares_spin = body != target && outer.is_none() && target_kind != Some(Kind::Wheel);
    let spinning_body = body.filter(|_| shares_spin && is_stepped).and_then(|it| scene.node(it));
    let sorter = parent.filter(|_| T::RENDERER_NESTS && !settings.in_place);
    let sorter = sorter.and_then(|parent| scene.node(scene.parent(parent)?));
    let target_node = target.and_then(|target| scene.node(target));
    let follows_parent = target.is_some() && target == parent;
    let builds_on_parent = follower.placement.is_lifted() || !scene.is_top_level(&node);
    let is_played_back = target.is_some_and(|target| graph.is_played_back(target));
    let owner = graph.owner_above(scene, key).filter(|owner| *owner != Owner::Follower(id));
    let above = owner.and_then(Owner::follower);
    let is_nested = T::RENDERER_NESTS
        && follower.drawn_target().map_or(owner, |it| graph.owner_above(scene, it)).is_some();

    let row = &mut rows.graph[id];
    row.spins =
        spinning_body.is_some() || matches!(target_kind, Some(Kind::RigidBody | Kind::Wheel));
    row.is_blended = settings.enabled && (settings.manual || !is_played_back);
    // With the engine's interpolation on, a vehicle moves its wheels in frames.
    row.shows_moves = !settings.manual
        && (settings.live_moves || !row.is_blended || target_kind == Some(Kind::Wheel));
    row.is_sampled = !settings.manual;
    row.is_top_level = target_node.as_ref().is_some_and(|it| scene.is_top_level(it));
    let parent = parent.filter(|_| builds_on_parent && !follows_parent);
    row.parent = parent.and_then(|parent| scene.node(parent)).map(Box::new);
    (row.node, row.source, row.visual) = (Some(node), source, scene.visual(key));

    let follower = row.follower_mut();
    follower.is_carried = follows_parent && builds_on_parent && target_node.is_some();
    (follower.target_node, follower.follows_parent) = (target_node, follows_parent);
    (follower.is_stepped, follower.above, follower.is_nested) = (is_stepped, above, is_nested);
    follower.moving_body = body.filter(|_| body_kind.is_some_and(Kind::is_moving_body));
    follower.others = Others { spinning_body, sorter, chain }.boxed();
    follower.placement.forget();
}

fn fitting_target<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    wanted: Option<Key>,
) -> Option<Key> {
    let follower = rows.graph[id].follower();
    let (settings, is_named) =
        (follower.settings(), follower.named[Link::Target as usize].is_some());
    // In place, a scene's root need have no transform.
    let fits = |key: &Key| {
        let kind = rows.scene.kind(*key);
        rows.scene.is_in_tree(*key)
            && (settings.in_place || (kind.is_spatial() && kind != Kind::Control))
    };
    let target = wanted.filter(fits);
    if target.is_none() && !is_named && !settings.manual {
        complain(rows, id, Problem::NothingToFollow);
    }
    target
}

/// The row that a node's transform builds on, if any does.
fn frame_of<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, key: Key) -> Frame<T::Node> {
    if let Some(follower) = rows.graph.find_follower(key) {
        return Frame::new(Some(follower), Source::Fixed);
    }
    let (mut chain, mut last) = (Vec::new(), key);
    while let Some(parent) = rows.scene.transform_parent(last) {
        match row_for(rows, parent).filter(|id| !rows.graph[*id].is_ancestor()) {
            outer @ Some(_) if chain.is_empty() => return Frame::new(outer, Source::Local),
            outer @ Some(_) => return Frame { outer, source: Source::Chain, chain },
            // Only beneath a body that is played back are there nodes that are no parts.
            None if !rows.graph.has_playback() => break,
            None => chain.extend(rows.scene.node(parent)),
        }
        last = parent;
    }
    // A local source is asked whether it is still `top_level`, and may then come to lie in a row.
    let is_top_level = rows.scene.kind(key).is_spatial() && !rows.scene.is_carried(key);
    let is_part = is_top_level && rows.graph.owner_above(&rows.scene, key).is_some();
    Frame::new(None, if is_part { Source::Local } else { Source::Global })
}

fn set_target<S: Space, T: Scene<S>>(
    rows: &mut Rows<S, T>,
    id: Id,
    target: Option<Key>,
    in_place: bool,
) {
    for root in rows.graph.set_target(id, target, in_place).into_iter().flatten() {
        rows.stale.mark_branch(root);
    }
}

fn watch<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, id: Id, nodes: [Option<Key>; 2]) {
    for old in rows.graph.watch(id, nodes).into_iter().flatten() {
        // It may have had its row only for this node's sake.
        if rows.graph.find(old).is_some() && !rows.graph.is_watched(old) {
            rows.stale.mark(old);
        }
    }
}
