//! The peers that may see a body.
//!
//! The nearest node, from the body upward, that has synchronizers of our own decides: a peer sees
//! the body if any of them shows it. A `visibility_source` stands in for its body's synchronizers.
//! Beyond that, nobody sees what is beneath a body that is hidden from it. A client also needs the
//! server's leave, and sends only to the server until it has that.

use std::rc::Rc;

use godot::prelude::*;
use smooth_core::{Dim2, Dim3};

use super::network::SERVER;
use super::registry::Replicated;
use super::stream::Role;
use super::sync_node::SyncNode;
use super::synchronizers::{self, Synchronizer};
use super::time::Tick;
use crate::engine::lock;

/// `None` is everyone.
pub type Peers = Option<Vec<i32>>;

#[derive(Default)]
pub struct Visibility {
    pub peers: Peers,
    /// From the body upward, the nodes that have any synchronizer.
    levels: Vec<Level>,
    /// The counts of changes that `levels`, and that `peers`, were made for.
    layout: Option<u32>,
    made_for: Option<(u32, u32)>,
}

struct Level {
    synchronizers: Vec<Rc<Synchronizer>>,
    source: Option<Rc<Synchronizer>>,
    /// It has a SmoothSync node.
    is_body: bool,
}

impl Visibility {
    pub fn has_synchronizers(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Brings `peers` up to date, and returns whether they may have changed. `from_server` gives
    /// the server's word on this body. Runs the user's filters.
    #[inline]
    pub fn update<D: Replicated>(
        &mut self,
        node: &SyncNode<D>,
        tick: Tick,
        from_server: impl FnOnce() -> Option<Peers>,
    ) -> bool {
        let is_new_layout = self.layout != Some(synchronizers::layout());
        if is_new_layout {
            let lineage = std::iter::successors(node.body_node(), |node| node.get_parent());
            self.levels = lineage.filter_map(|node| Level::of(node.instance_id())).collect();
            self.layout = Some(synchronizers::layout());
        }
        let network = node.network();
        let mut versions = 0u32;
        for synchronizer in self.levels.iter().flat_map(Level::all) {
            synchronizer.update(&network, tick);
            versions = versions.wrapping_add(synchronizer.version.get());
        }
        let state = (network.changes.get(), versions);
        let before = self.made_for.replace(state);
        if before == Some(state) && !is_new_layout {
            return false;
        }
        let (own_id, mut peers) =
            (network.own_id.get().unwrap_or(SERVER), network.peers.borrow().clone());
        let everyone = peers.len();
        let is_sender = node.role() == Role::Authority;
        self.restrict(&mut peers, own_id, is_sender);
        let mut is_restricted = self.has_synchronizers();
        if own_id != SERVER && network.peers.borrow().contains(&SERVER) {
            let has_a_say =
                self.levels.iter().flat_map(Level::all).any(|each| each.owner.get() == SERVER);
            let allowed = from_server().unwrap_or_else(|| {
                network.greet(SERVER);
                has_a_say.then(Vec::new)
            });
            is_restricted |= allowed.is_some();
            peers.retain(|peer| {
                *peer == SERVER || allowed.as_ref().is_none_or(|list| list.contains(peer))
            });
        }
        // The server relays to peers that a client has not heard of yet. So a list that may have
        // to keep those out stays a list, even while it names everyone.
        let is_own_say = is_sender && own_id == SERVER;
        let is_open = peers.len() == everyone && (is_own_say || !is_restricted);
        let peers = (!is_open).then_some(peers);
        let is_same = std::mem::replace(&mut self.peers, peers) == self.peers;
        !is_same || before.is_none_or(|(changes, _)| changes != state.0)
    }

    fn restrict(&self, peers: &mut Vec<i32>, own_id: i32, is_sender: bool) {
        let mut decided = false;
        for level in &self.levels {
            if decided && !level.is_body {
                continue;
            }
            let deciders: Vec<_> = match &level.source {
                // The server will say.
                Some(source) if source.owner.get() == SERVER && own_id != SERVER => {
                    decided = true;
                    continue;
                }
                Some(source) if is_sender || source.owner.get() == own_id => vec![source],
                _ => level.synchronizers.iter().filter(|each| each.owner.get() == own_id).collect(),
            };
            if !deciders.is_empty() {
                decided = true;
                peers.retain(|peer| {
                    deciders.iter().any(|each| each.viewers.borrow().contains(peer))
                });
            }
        }
    }
}

impl Level {
    fn of(node: InstanceId) -> Option<Self> {
        let sources = [sources::<Dim2>(node), sources::<Dim3>(node)].concat();
        let source = sources.iter().flatten().copied().find_map(synchronizers::with_id);
        let level = Self {
            synchronizers: synchronizers::with_root(node),
            source,
            is_body: !sources.is_empty(),
        };
        let has_any = level.all().next().is_some();
        has_any.then_some(level)
    }

    fn all(&self) -> impl Iterator<Item = &Rc<Synchronizer>> {
        self.synchronizers.iter().chain(&self.source)
    }
}

/// The `visibility_source` of each SmoothSync node on a body.
fn sources<D: Replicated>(body: InstanceId) -> Vec<Option<InstanceId>> {
    D::registry().on_body(body).iter().map(|sync| lock(&sync.stream).visibility_source).collect()
}
