//! The peers that may see a body, by its `MultiplayerSynchronizer`s.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use godot::classes::MultiplayerSynchronizer;
use godot::classes::multiplayer_synchronizer::VisibilityUpdateMode;
use godot::prelude::*;

use super::network::{EVERYONE, Network};
use super::{find, lock};
use crate::engine;

const CHANGED: &str = "visibility_changed";

#[derive(Default)]
pub struct Visibility {
    /// `None` is everyone.
    pub peers: Option<Vec<i32>>,
    synchronizers: Vec<InstanceId>,
    /// The body's child count and the network's change count that `peers` was made for.
    made_for: Option<(i32, u32)>,
    stale: Arc<AtomicBool>,
    on_change: Option<Callable>,
}

impl Visibility {
    /// Makes the next update look for changes that have no signal, such as a removed filter.
    pub fn doubt(&mut self) {
        let automatic = |synchronizer: Gd<MultiplayerSynchronizer>| {
            synchronizer.get_visibility_update_mode() != VisibilityUpdateMode::NONE
        };
        if self.synchronizers.iter().all(|&id| find(id).is_none_or(automatic)) {
            self.made_for = None;
        }
    }

    /// Brings `peers` up to date, and returns those that are new to it. Runs the user's filters.
    pub fn update(&mut self, body: &Gd<Node>, network: &Network) -> Vec<i32> {
        let state = Some((body.get_child_count(), network.changes.get()));
        if std::mem::replace(&mut self.made_for, state) != state {
            self.watch(synchronizers_of(body).map(|found| found.instance_id()).collect());
        } else if !self.stale.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let all = network.peers.borrow().clone();
        let (mut seeing, mut foreign) = (Vec::new(), false);
        for synchronizer in self.synchronizers.iter().copied().filter_map(find) {
            foreign |= add_viewers(synchronizer, network.own_id.get(), &all, &mut seeing);
        }
        // Another peer's synchronizer signals nothing here.
        self.stale.store(foreign, Ordering::Relaxed);
        let restricted = !self.synchronizers.is_empty() && seeing.len() < all.len();
        let before = std::mem::replace(&mut self.peers, restricted.then_some(seeing));
        let Some(before) = before else { return Vec::new() };
        self.peers
            .as_ref()
            .unwrap_or(&all)
            .iter()
            .copied()
            .filter(|peer| !before.contains(peer))
            .collect()
    }

    pub fn includes(&self, peer: i32) -> bool {
        self.peers.as_ref().is_none_or(|peers| peers.contains(&peer))
    }

    pub fn targets(&self) -> &[i32] {
        self.peers.as_deref().unwrap_or(&[EVERYONE])
    }

    fn watch(&mut self, synchronizers: Vec<InstanceId>) {
        if synchronizers == self.synchronizers {
            return;
        }
        let stale = self.stale.clone();
        let on_change = self.on_change.get_or_insert_with(|| {
            engine::callable("Smooth", move |_| stale.store(true, Ordering::Relaxed))
        });
        for mut old in self.synchronizers.iter().copied().filter_map(find::<Node>) {
            if old.is_connected(CHANGED, &*on_change) {
                old.disconnect(CHANGED, &*on_change);
            }
        }
        for mut new in synchronizers.iter().copied().filter_map(find::<Node>) {
            new.connect(CHANGED, &*on_change);
        }
        self.synchronizers = synchronizers;
    }
}

impl Drop for Visibility {
    fn drop(&mut self) {
        self.watch(Vec::new());
    }
}

/// The body's children that synchronize it.
pub fn synchronizers_of(body: &Gd<Node>) -> impl Iterator<Item = Gd<MultiplayerSynchronizer>> {
    let children = (0..body.get_child_count()).filter_map(|index| body.get_child(index));
    children
        .filter_map(|child| child.try_cast::<MultiplayerSynchronizer>().ok())
        .filter(move |found| found.get_node_or_null(&found.get_root_path()).as_ref() == Some(body))
}

/// Adds the peers that one synchronizer shows its body to. Returns whether another peer owns it.
fn add_viewers(
    mut synchronizer: Gd<MultiplayerSynchronizer>,
    own_id: i32,
    peers: &[i32],
    viewers: &mut Vec<i32>,
) -> bool {
    let owner = synchronizer.get_multiplayer_authority();
    let passed = if owner == own_id { pass_filters(&mut synchronizer) } else { vec![EVERYONE] };
    if synchronizer.is_instance_valid() {
        let shown_to = |peer| passed.contains(&peer) && synchronizer.get_visibility_for(peer);
        let public = synchronizer.is_visibility_public();
        for &peer in peers {
            let listed = public || synchronizer.get_visibility_for(peer);
            let sees = peer == owner
                || shown_to(EVERYONE)
                || (listed && (owner != own_id || passed.contains(&peer)));
            if sees && !viewers.contains(&peer) {
                viewers.push(peer);
            }
        }
    }
    owner != own_id
}

/// The peers that pass a synchronizer's filters; [`EVERYONE`] if all do at once.
///
/// The engine offers no way to ask. But it calls filters in order and stops at the first refusal,
/// so one more filter at the end is called for exactly those peers.
fn pass_filters(synchronizer: &mut Gd<MultiplayerSynchronizer>) -> Vec<i32> {
    let passed = Arc::new(Mutex::new(Vec::new()));
    let list = passed.clone();
    let witness = engine::callable("Smooth", move |args| {
        lock(&list).extend(args.first().and_then(|peer| peer.try_to::<i32>().ok()));
        true
    });
    synchronizer.add_visibility_filter(&witness);
    synchronizer.update_visibility();
    if synchronizer.is_instance_valid() {
        synchronizer.remove_visibility_filter(&witness);
    }
    std::mem::take(&mut lock(&passed))
}
