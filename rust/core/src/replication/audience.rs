//! The peers that may see a body.
//!
//! The nearest node, from the body upward, that has synchronizers of our own decides: a peer sees
//! the body if any of them shows it. A `visibility_source` stands in for its body's synchronizers.
//! Beyond that, nobody sees what is beneath a body that is hidden from it. A client also needs the
//! server's leave, and sends only to the server until it has that.

use super::bindings::Viewers;
use super::bodies::Bodies;
use super::endpoint::Endpoint;
use super::scene::{Peer, SERVER};
use super::synchronizers::Synchronizers;
use crate::world::Key;

#[derive(Debug, Default)]
pub(super) struct Audience {
    viewers: Viewers,
    /// From the body upward, the nodes that have any synchronizer.
    levels: Vec<Level>,
    /// The counts of changes that `levels`, and that `viewers`, were made for.
    layout: Option<u32>,
    made_for: Option<(u32, u32)>,
    is_new_layout: bool,
}

#[derive(Debug)]
struct Level {
    synchronizers: Vec<Key>,
    source: Option<Key>,
    /// It has a SmoothSync node.
    is_body: bool,
}

impl Audience {
    #[inline]
    pub fn viewers(&self) -> &Viewers {
        &self.viewers
    }

    #[inline]
    pub fn synchronizers(&self) -> impl Iterator<Item = Key> {
        self.levels
            .iter()
            .flat_map(|level| level.synchronizers.iter().chain(&level.source))
            .copied()
    }

    #[inline]
    pub fn is_laid_out(&self, all: &Synchronizers) -> bool {
        self.layout == Some(all.layout())
    }

    /// Finds the synchronizers on the body and its ancestors.
    pub fn lay_out(
        &mut self,
        lineage: impl Iterator<Item = Key>,
        all: &Synchronizers,
        bodies: &Bodies,
    ) {
        let levels = lineage.map(|node| Level {
            synchronizers: all.with_root(node).to_vec(),
            source: bodies.sources(node).find(|source| all.get(*source).is_some()),
            is_body: bodies.contains(node),
        });
        self.levels =
            levels.filter(|it| !it.synchronizers.is_empty() || it.source.is_some()).collect();
        (self.layout, self.is_new_layout) = (Some(all.layout()), true);
    }

    /// Brings the viewers up to date, and returns whether they may have changed. `from_server` gives
    /// the server's word on this body.
    #[inline]
    pub fn update(
        &mut self,
        all: &Synchronizers,
        endpoint: &mut Endpoint,
        is_sender: bool,
        from_server: impl FnOnce(&mut Endpoint) -> Option<Viewers>,
    ) -> bool {
        let own = || self.synchronizers().filter_map(|key| all.get(key));
        let state = (endpoint.changes(), own().fold(0, |sum, it| it.version.wrapping_add(sum)));
        if self.made_for == Some(state) && !self.is_new_layout {
            return false;
        }
        let (own_id, mut peers) = (endpoint.own_id().unwrap_or(SERVER), endpoint.peers().to_vec());
        self.restrict(&mut peers, all, own_id, is_sender);
        let mut is_restricted = !self.levels.is_empty();
        if own_id != SERVER && endpoint.peers().contains(&SERVER) {
            let allowed = from_server(endpoint).unwrap_or_else(|| {
                endpoint.greet(SERVER);
                own().any(|it| it.owner == SERVER).then(Vec::new)
            });
            is_restricted |= allowed.is_some();
            peers.retain(|peer| {
                *peer == SERVER || allowed.as_ref().is_none_or(|list| list.contains(peer))
            });
        }
        // The server relays to peers that a client has not heard of yet. So a list that may have
        // to keep those out stays a list, even while it names everyone.
        let is_own_say = is_sender && own_id == SERVER;
        let is_open = peers.len() == endpoint.peers().len() && (is_own_say || !is_restricted);
        let is_same =
            std::mem::replace(&mut self.viewers, (!is_open).then_some(peers)) == self.viewers;
        self.is_new_layout = false;
        self.made_for.replace(state).is_none_or(|(changes, _)| changes != state.0) || !is_same
    }

    fn restrict(&self, peers: &mut Vec<Peer>, all: &Synchronizers, own_id: Peer, is_sender: bool) {
        let mut is_decided = false;
        for level in &self.levels {
            if is_decided && !level.is_body {
                continue;
            }
            let deciders: Vec<_> = match level.source.and_then(|source| all.get(source)) {
                // The server will say.
                Some(source) if source.owner == SERVER && own_id != SERVER => {
                    is_decided = true;
                    continue;
                }
                Some(source) if is_sender || source.owner == own_id => vec![source],
                _ => {
                    let here = level.synchronizers.iter().filter_map(|key| all.get(*key));
                    here.filter(|it| it.owner == own_id).collect()
                }
            };
            if !deciders.is_empty() {
                is_decided = true;
                peers.retain(|peer| deciders.iter().any(|it| it.viewers.contains(peer)));
            }
        }
    }
}
