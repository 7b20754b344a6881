//! The `MultiplayerSynchronizer`s in the tree, by their root nodes, and whom each shows its root to.
//!
//! Each is asked at most once a tick, however many bodies depend on it, and its filters are run
//! only when the engine has signalled a change.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use godot::classes::MultiplayerSynchronizer;
use godot::classes::multiplayer_synchronizer::VisibilityUpdateMode;
use godot::prelude::*;

use super::network::{EVERYONE, Network};
use super::time::Tick;
use crate::engine::{callable, find, find_in_tree, lock, scene_tree, walk};

const CHANGED: &str = "visibility_changed";
const TREE_SIGNALS: [&str; 2] = ["node_added", "node_removed"];

/// Seconds between two looks for changes that have no signal, such as a removed filter.
const DOUBT: f64 = 0.5;

/// Counts the changes in which synchronizers there are, or which of them decide.
static LAYOUT: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Made when a body first has a peer to send to.
    static INDEX: RefCell<Option<Index>> = const { RefCell::new(None) };
}

struct Index {
    by_id: HashMap<InstanceId, Rc<Synchronizer>>,
    by_root: HashMap<InstanceId, Vec<Rc<Synchronizer>>>,
    /// Those that have entered or left the tree since the last tick.
    moved: Arc<Mutex<Vec<InstanceId>>>,
    on_move: Callable,
}

pub struct Synchronizer {
    id: InstanceId,
    root: Option<InstanceId>,
    pub owner: Cell<i32>,
    /// The peers that it shows its root to, as far as can be known here.
    pub viewers: RefCell<Vec<i32>>,
    /// Counts the changes of `owner` and `viewers`.
    pub version: Cell<u32>,
    asked_in: Cell<Option<u64>>,
    /// The network's count of changes, and the time, when `viewers` was made.
    made: Cell<Option<(u32, f64)>>,
    stale: Arc<AtomicBool>,
    on_change: Callable,
}

pub fn layout() -> u32 {
    LAYOUT.load(Ordering::Relaxed)
}

/// Has every body look for its synchronizers again. For any thread.
pub fn note_new_layout() {
    LAYOUT.fetch_add(1, Ordering::Relaxed);
}

/// Takes in the synchronizers that have entered or left.
pub fn refresh() {
    INDEX.with_borrow_mut(|index| index.as_mut().map(Index::refresh));
}

pub fn clear() {
    drop(INDEX.take());
}

pub fn with_root(root: InstanceId) -> Vec<Rc<Synchronizer>> {
    with_index(|index| index.by_root.get(&root).cloned().unwrap_or_default())
}

pub fn with_id(id: InstanceId) -> Option<Rc<Synchronizer>> {
    with_index(|index| index.by_id.get(&id).cloned())
}

fn with_index<R>(read: impl FnOnce(&Index) -> R) -> R {
    INDEX.with_borrow_mut(|index| read(index.get_or_insert_with(Index::new)))
}

impl Index {
    fn new() -> Self {
        let moved = Arc::<Mutex<Vec<InstanceId>>>::default();
        let list = moved.clone();
        let note = move |node: &Gd<Node>| {
            if node.clone().try_cast::<MultiplayerSynchronizer>().is_ok() {
                lock(&list).push(node.instance_id());
            }
            true
        };
        scene_tree()
            .and_then(|tree| tree.get_root())
            .into_iter()
            .for_each(|root| walk(root.upcast(), &note));
        let on_move = callable("Smooth", move |args| {
            args.first().and_then(|node| node.try_to().ok()).as_ref().map(&note);
        });
        for (mut tree, signal) in
            TREE_SIGNALS.iter().filter_map(|signal| Some((scene_tree()?, *signal)))
        {
            tree.connect(signal, &on_move);
        }
        let mut index = Self { by_id: HashMap::new(), by_root: HashMap::new(), moved, on_move };
        index.refresh();
        index
    }

    fn refresh(&mut self) {
        for id in std::mem::take(&mut *lock(&self.moved)) {
            note_new_layout();
            if let Some(root) = self.by_id.remove(&id).and_then(|old| old.root) {
                let mut others = self.by_root.remove(&root).unwrap_or_default();
                others.retain(|other| other.id != id);
                self.by_root.extend((!others.is_empty()).then_some((root, others)));
            }
            if let Some(new) = find_in_tree(id).map(Synchronizer::new).map(Rc::new) {
                new.root.inspect(|&root| self.by_root.entry(root).or_default().push(new.clone()));
                self.by_id.insert(id, new);
            }
        }
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        for (mut tree, signal) in
            TREE_SIGNALS.iter().filter_map(|signal| Some((scene_tree()?, *signal)))
        {
            tree.disconnect(signal, &self.on_move);
        }
    }
}

impl Synchronizer {
    fn new(mut node: Gd<MultiplayerSynchronizer>) -> Self {
        let stale = Arc::new(AtomicBool::new(true));
        let flag = stale.clone();
        let on_change = callable("Smooth", move |_| flag.store(true, Ordering::Relaxed));
        node.connect(CHANGED, &on_change);
        let root = node.get_node_or_null(&node.get_root_path()).map(|root| root.instance_id());
        let (owner, viewers, version, asked_in, made) = Default::default();
        Self {
            id: node.instance_id(),
            root,
            owner,
            viewers,
            version,
            asked_in,
            made,
            stale,
            on_change,
        }
    }

    /// Brings `owner` and `viewers` up to date. Runs the user's filters.
    pub fn update(&self, network: &Network, tick: Tick) {
        if self.asked_in.replace(Some(tick.number)) == Some(tick.number) {
            return;
        }
        let Some(node) = find::<MultiplayerSynchronizer>(self.id) else { return };
        let owner = node.get_multiplayer_authority();
        let (is_own, is_new_owner) =
            (Some(owner) == network.own_id.get(), self.owner.replace(owner) != owner);
        let is_current = self.made.get().is_some_and(|(changes, time)| {
            let is_manual = || node.get_visibility_update_mode() == VisibilityUpdateMode::NONE;
            changes == network.changes.get() && (tick.time - time < DOUBT || is_manual())
        });
        // Another peer's synchronizer signals nothing here.
        if is_own && is_current && !is_new_owner && !self.stale.load(Ordering::Relaxed) {
            return;
        }
        let passed = if is_own { pass_filters(node) } else { vec![EVERYONE] };
        let Some(node) = find::<MultiplayerSynchronizer>(self.id) else { return };
        let (public, all_pass) = (node.is_visibility_public(), passed.contains(&EVERYONE));
        let mut viewers = network.peers.borrow().clone();
        viewers.retain(|&peer| {
            let passes = passed.contains(&peer) || (all_pass && (public || !is_own));
            peer == owner || (passes && (public || node.get_visibility_for(peer)))
        });
        self.stale.store(false, Ordering::Relaxed);
        self.made.set(Some((network.changes.get(), tick.time)));
        if is_new_owner || *self.viewers.borrow() != viewers {
            self.viewers.replace(viewers);
            self.version.set(self.version.get().wrapping_add(1));
        }
    }
}

impl Drop for Synchronizer {
    fn drop(&mut self) {
        if let Some(mut node) =
            find::<Node>(self.id).filter(|node| node.is_connected(CHANGED, &self.on_change))
        {
            node.disconnect(CHANGED, &self.on_change);
        }
    }
}

/// The peers that pass a synchronizer's filters; [`EVERYONE`] if all do at once.
///
/// The engine offers no way to ask. But it calls filters in order and stops at the first refusal,
/// so one more filter at the end is called for exactly those peers.
fn pass_filters(mut synchronizer: Gd<MultiplayerSynchronizer>) -> Vec<i32> {
    let passed = Arc::new(Mutex::new(Vec::new()));
    let (list, id) = (passed.clone(), synchronizer.instance_id());
    let witness = callable("Smooth", move |args| {
        lock(&list).extend(args.first().and_then(|peer| peer.try_to::<i32>().ok()));
        true
    });
    synchronizer.add_visibility_filter(&witness);
    synchronizer.update_visibility();
    if let Some(mut synchronizer) = find::<MultiplayerSynchronizer>(id) {
        synchronizer.remove_visibility_filter(&witness);
    }
    std::mem::take(&mut lock(&passed))
}
