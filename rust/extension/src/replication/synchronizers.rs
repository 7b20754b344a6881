//! Following the `MultiplayerSynchronizer`s in the tree, and asking whom each shows its root to.
//!
//! Each is asked at most once a tick, however many bodies depend on it, and its filters are run
//! only when the engine has signalled a change.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use godot::classes::MultiplayerSynchronizer;
use godot::classes::multiplayer_synchronizer::VisibilityUpdateMode;
use godot::prelude::*;
use smooth_core::replication::{EVERYONE, Peer};
use smooth_core::world::Key;

use super::protocol;
use crate::engine::{callable, find, find_in_tree, lock, scene_tree, walk};
use crate::sources::scene::{id_of, key_of};

const CHANGED: &str = "visibility_changed";
const TREE_SIGNALS: [&str; 2] = ["node_added", "node_removed"];

/// Seconds between two looks for changes that have no signal, such as a removed filter.
const DOUBT: f64 = 0.5;

thread_local! {
    /// Made when a body first has a peer to send to.
    static INDEX: RefCell<Option<Index>> = const { RefCell::new(None) };
}

struct Index {
    by_id: HashMap<InstanceId, Rc<Synchronizer>>,
    /// Those that have entered or left the tree since the last tick.
    moved: Arc<Mutex<Vec<InstanceId>>>,
    on_move: Callable,
}

struct Synchronizer {
    id: InstanceId,
    /// Its authority, the count of changes of the peers, and the time, when it was last asked.
    asked: Cell<Option<(Peer, u32, f64)>>,
    stale: Arc<AtomicBool>,
    on_change: Callable,
}

/// Takes in the synchronizers that have entered or left.
pub fn refresh() {
    let is_needed = || {
        let mut protocol = protocol::lock();
        protocol.count() > 0
            && protocol.network.endpoints.iter().any(|(_, it)| !it.peers().is_empty())
    };
    INDEX.with_borrow_mut(|index| {
        if index.is_some() || is_needed() {
            index.get_or_insert_with(Index::new).refresh();
        }
    });
}

/// Answers for the synchronizers that the protocol wants. Runs the user's filters.
pub fn answer() {
    let wanted = protocol::lock().network.synchronizers.take_wanted();
    for (key, api) in wanted {
        let known = INDEX.with_borrow(|index| index.as_ref()?.by_id.get(&id_of(key)).cloned());
        if let Some((owner, viewers)) = known.and_then(|synchronizer| synchronizer.ask(api)) {
            protocol::lock().network.synchronizers.answer(key, owner, viewers);
        }
    }
}

pub fn clear() {
    drop(INDEX.take());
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
        Self { by_id: HashMap::new(), moved, on_move }
    }

    fn refresh(&mut self) {
        let moved = std::mem::take(&mut *lock(&self.moved));
        for id in moved {
            self.by_id.remove(&id);
            protocol::lock().network.synchronizers.remove(key_of(id));
            if let Some(node) = find_in_tree::<MultiplayerSynchronizer>(id) {
                let root =
                    node.get_node_or_null(&node.get_root_path()).map(|it| key_of(it.instance_id()));
                self.by_id.insert(id, Rc::new(Synchronizer::new(node)));
                protocol::lock().network.synchronizers.insert(key_of(id), root);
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
        Self { id: node.instance_id(), asked: Cell::new(None), stale, on_change }
    }

    /// Its authority and its viewers, unless they are as last time. Runs the user's filters.
    fn ask(&self, api: Key) -> Option<(Peer, Vec<Peer>)> {
        let node = find::<MultiplayerSynchronizer>(self.id)?;
        let (owner, mut protocol) = (node.get_multiplayer_authority(), protocol::lock());
        let now = protocol.network.clocks.tick().time;
        let endpoint = protocol.network.endpoints.find(api)?;
        let (is_own, changes) = (Some(owner) == endpoint.own_id(), endpoint.changes());
        let is_current = self.asked.get().is_some_and(|(old_owner, old_changes, time)| {
            let is_manual = || node.get_visibility_update_mode() == VisibilityUpdateMode::NONE;
            (old_owner, old_changes) == (owner, changes) && (now - time < DOUBT || is_manual())
        });
        // Another peer's synchronizer signals nothing here.
        if is_own && is_current && !self.stale.load(Ordering::Relaxed) {
            return None;
        }
        let mut viewers = endpoint.peers().to_vec();
        drop(protocol);
        let passed = if is_own { pass_filters(node) } else { vec![EVERYONE] };
        let node = find::<MultiplayerSynchronizer>(self.id)?;
        let (public, all_pass) = (node.is_visibility_public(), passed.contains(&EVERYONE));
        viewers.retain(|&peer| {
            let passes = passed.contains(&peer) || (all_pass && (public || !is_own));
            peer == owner || (passes && (public || node.get_visibility_for(peer)))
        });
        self.stale.store(false, Ordering::Relaxed);
        self.asked.set(Some((owner, changes, now)));
        Some((owner, viewers))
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
fn pass_filters(mut synchronizer: Gd<MultiplayerSynchronizer>) -> Vec<Peer> {
    let passed = Arc::new(Mutex::new(Vec::new()));
    let (list, id) = (passed.clone(), synchronizer.instance_id());
    let witness = callable("Smooth", move |args| {
        lock(&list).extend(args.first().and_then(|peer| peer.try_to::<Peer>().ok()));
        true
    });
    synchronizer.add_visibility_filter(&witness);
    synchronizer.update_visibility();
    if let Some(mut synchronizer) = find::<MultiplayerSynchronizer>(id) {
        synchronizer.remove_visibility_filter(&witness);
    }
    std::mem::take(&mut lock(&passed))
}
