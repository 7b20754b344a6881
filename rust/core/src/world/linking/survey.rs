//! Going through a branch that has entered the tree, or that is drawn by another Smooth node than
//! before: which of its nodes are parts, and how likely each is to move.
//!
//! A branch that nobody draws is not gone through at all.

use super::parts::row_for;
use crate::Space;
use crate::world::looks::watch_moves;
use crate::world::probe::{Likelihood, Probe};
use crate::world::row::Owner;
use crate::world::rows::Rows;
use crate::world::scene::{Key, Kind, Scene, Visit};
use crate::world::stale::Change;
use crate::world::stills::{Past, Still};

/// A node is close beneath another if the child counts on the way down to it multiply to no more
/// than this. So about this many are, however the scene is built.
const FEW: usize = 32;

/// A scene is small up to this many nodes. Of a larger one, only the first count as new.
const SMALL: usize = 256;

/// No more than this many nodes count as new at once, as when a level is built one prop at a time.
const MOST_NEW: usize = 1000;

/// For this many ticks.
const NEW: Likelihood = Likelihood::New(60);

pub fn survey_all<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>) {
    let mut survey = Survey {
        new_left: MOST_NEW,
        above: Vec::new(),
        need_rows: Vec::new(),
        cameras: Vec::new(),
    };
    for (root, change) in rows.stale.take_branches() {
        survey.branch(rows, root, change);
        survey.need_rows.drain(..).for_each(|key| _ = row_for(rows, key));
        survey.cameras.drain(..).for_each(|key| watch_view(rows, key));
    }
}

/// A camera and the parts that carry it are the likeliest copiers, and their every move is seen.
fn watch_view<S: Space, T: Scene<S>>(rows: &mut Rows<S, T>, camera: Key) {
    let mut next = row_for(rows, camera);
    while let Some(id) = next.filter(|id| rows.graph[*id].is_part()) {
        watch_moves(rows, id, true);
        next = rows.graph.outer(id);
    }
}

/// What a node hands down to its children.
#[derive(Clone, Copy)]
struct Above {
    owner: Option<Owner>,
    /// The product for [`FEW`], from the nearest node that scripts or physics are likely to move.
    spread: usize,
}

struct Survey {
    new_left: usize,
    /// By depth, starting with the root's parent.
    above: Vec<Above>,
    need_rows: Vec<Key>,
    cameras: Vec<Key>,
}

impl Survey {
    fn branch<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, root: Key, change: Change) {
        let (scene, graph) = (&rows.scene, &rows.graph);
        let (holder, parent) = (graph.holder_at(root).map(Owner::Follower), scene.parent(root));
        let owner = if holder.is_some() { None } else { graph.owner_above(scene, root) };
        if change == Change::Entered && holder.or(owner).is_none() {
            return;
        }
        let mut spread = usize::MAX;
        if owner.is_some() {
            let is_unread = |key: &Key| graph.find(*key).is_none() && !rows.stills.contains(*key);
            if let Some(shape) =
                parent.filter(|it| scene.kind(*it) == Kind::Shape).filter(is_unread)
                && change == Change::Entered
            {
                // It had nothing beneath it until now.
                return self.branch(rows, shape, Change::Redrawn);
            }
            spread = spread_above(rows, root);
        }
        if let Some(carrier) = scene.ancestors(root).find_map(|key| graph.find(key)) {
            rows.graph[carrier].is_open = false;
        }
        self.above.clear();
        self.above.push(Above { owner, spread });
        self.walk(rows, root);
    }

    fn walk<S: Space, T: Scene<S>>(&mut self, rows: &mut Rows<S, T>, root: Key) {
        let (mut visited, takes_shortcuts) = (0, rows.schedule.takes_shortcuts());
        let Rows { scene, graph, stills, stale, events, time, newcomers, .. } = rows;
        scene.walk(root, |node @ Visit { key, depth, .. }| {
            self.above.truncate(depth + 1);
            let (Above { owner, spread }, holder) = (self.above[depth], graph.holder_at(key));
            let id = graph.find(key);
            // A Smooth node has its own branch gone through whenever it is linked anew.
            let is_own_branch = depth == 0 && id.is_some() && id == holder;
            if !is_own_branch && (id.is_some() || graph.needs_row(key)) {
                stale.mark(key);
            }
            if holder.is_some() && depth > 0 {
                graph.note_body(key, None);
                return false;
            }
            let holder = holder.map(Owner::Follower);
            let (kind, is_drawn) = (scene.kind(key), holder.or(owner).is_some());
            if is_drawn && kind.is_reader() {
                events.found.push(key);
            }
            if is_drawn && kind == Kind::Camera {
                graph.note_camera(scene, key);
                self.cameras.push(key);
            }

            if kind.is_moving_body() {
                graph.note_body(key, owner.filter(|_| holder.is_none()));
            }

            let is_read =
                holder.is_none() && owner.is_some_and(|it| graph.scope_of(it).settings().enabled);
            let is_mover = holder.is_some() || (is_read && is_mover(scene, key, kind));
            let factor = node.child_count.max(2);
            let spread_below = if is_mover { factor } else { spread.saturating_mul(factor) };
            self.above.push(Above { owner: holder.or(owner), spread: spread_below });
            if !kind.is_spatial() {
                return true;
            }

            let likelihood = if !is_read || (kind == Kind::Shape && node.child_count == 0) {
                Likelihood::Unseen
            } else if is_mover || spread <= FEW || stills.is_animated(key) || scene.opts_in(key) {
                Likelihood::High
            } else {
                Likelihood::Low
            };
            if let Some(id) = id {
                graph[id].likelihood = graph[id].likelihood.max(likelihood);
                newcomers.add(key);
            } else if likelihood == Likelihood::Unseen {
                stills.remove(key);
            } else if stills.raise(scene, key, likelihood) {
                self.need_rows.extend(stills.arrive(scene, key).then_some(key));
            } else if let Some(node) = scene.node(key) {
                let is_new = visited < SMALL && self.new_left > 0;
                self.new_left -= usize::from(is_new);
                visited += 1;
                let likelihood = if is_new { likelihood.max(NEW) } else { likelihood };
                newcomers.add(key);
                stills.insert(Probe::local(scene, node, Still { likelihood, past: Past::None }));
                // The engine would blend it from wherever it entered the tree.
                if (is_new && time.engine_interpolates()) || !takes_shortcuts {
                    self.need_rows.push(key);
                }
            }
            true
        });
    }
}

fn is_mover<S: Space, T: Scene<S>>(scene: &T, key: Key, kind: Kind) -> bool {
    kind.is_moving_body() || scene.has_script(key)
}

/// What a part's parent hands down as its spread, or anything above [`FEW`].
fn spread_above<S: Space, T: Scene<S>>(rows: &Rows<S, T>, key: Key) -> usize {
    let (scene, mut spread) = (&rows.scene, 1);
    for key in scene.ancestors(key) {
        spread *= scene.child_count(key).max(2);
        if spread > FEW
            || rows.graph.holder_at(key).is_some()
            || is_mover(scene, key, scene.kind(key))
        {
            break;
        }
    }
    spread
}
