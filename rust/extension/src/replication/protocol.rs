//! The protocol's state, and the one lock that it is behind.
//!
//! Nodes are made, set up and pushed to on any thread, and a game may poll on any. While the lock is
//! held only getters are called that cannot log, since a user's Logger may do anything.

use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{SystemTime, UNIX_EPOCH};

use smooth_core::replication::{self, Network};
use smooth_core::world::Key;
use smooth_core::{Dim2, Dim3, Space};

use super::scene::Game;
use super::time::Timekeeper;
use crate::engine;
use crate::engine::body::Physics;
use crate::engine::raw::Handle;

pub type Nodes<D> = replication::Nodes<D, Game<D>>;
pub type Member<'a, D> = replication::Member<'a, D, Game<D>>;

/// What playback has to tell those who draw. It never calls them; the runtime collects this.
pub enum News<S: Space> {
    /// The body is moved in frames from now on, and is smooth already; or no longer so.
    Plays { body: Key, plays: bool },
    /// A played-back body has just made a cut, which only a teleport's users hear of.
    Cut { body: Key, by: S::Affine, is_teleport: bool },
    /// A predicted body has just been moved by its error.
    Corrected { body: Key, by: S::Affine },
    /// A body that is moved here is about to make a cut, or just has.
    Teleports { body: Key },
}

pub struct Protocol {
    pub network: Network,
    plane: Side<Dim2>,
    volume: Side<Dim3>,
    time: Timekeeper,
}

/// One dimension's share.
pub struct Side<D: Physics> {
    nodes: Nodes<D>,
    news: Vec<News<D>>,
    /// Room for a frame's writes.
    pub writes: Vec<(Handle<D>, D::Packed)>,
}

impl<D: Physics> Default for Side<D> {
    fn default() -> Self {
        Self { nodes: Nodes::new(Game::default()), news: Vec::new(), writes: Vec::new() }
    }
}

pub trait Replicated: Physics {
    fn side(protocol: &mut Protocol) -> (&mut Side<Self>, &mut Network);
}

impl Replicated for Dim2 {
    fn side(protocol: &mut Protocol) -> (&mut Side<Self>, &mut Network) {
        (&mut protocol.plane, &mut protocol.network)
    }
}

impl Replicated for Dim3 {
    fn side(protocol: &mut Protocol) -> (&mut Side<Self>, &mut Network) {
        (&mut protocol.volume, &mut protocol.network)
    }
}

impl Protocol {
    #[inline]
    pub fn with<D: Replicated, R>(
        &mut self,
        work: impl FnOnce(&mut Nodes<D>, &mut Network) -> R,
    ) -> R {
        let (side, network) = D::side(self);
        work(&mut side.nodes, network)
    }

    pub fn both(
        &mut self,
        plane: impl FnOnce(&mut Nodes<Dim2>, &mut Network),
        volume: impl FnOnce(&mut Nodes<Dim3>, &mut Network),
    ) {
        self.with(plane);
        self.with(volume);
    }

    #[inline]
    pub fn member<D: Replicated>(&mut self, node: Key) -> Member<'_, D> {
        let (side, network) = D::side(self);
        side.nodes.member(network, node)
    }

    pub fn receive(&mut self) {
        self.network.receive(&mut [&mut self.plane.nodes, &mut self.volume.nodes]);
    }

    /// How many nodes are in the tree.
    pub fn count(&self) -> usize {
        self.plane.nodes.count() + self.volume.nodes.count()
    }

    pub fn update_time(&mut self) {
        let (tick, now) = self.time.read();
        self.network.clocks.set_time(tick, now);
    }
}

pub fn lock() -> MutexGuard<'static, Protocol> {
    static PROTOCOL: LazyLock<Mutex<Protocol>> = LazyLock::new(|| {
        let restarts = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let (plane, volume, time) = Default::default();
        Mutex::new(Protocol { network: Network::new(restarts as u16), plane, volume, time })
    });
    engine::lock(&PROTOCOL)
}

/// Like [`lock`], for work that needs the present time.
pub fn lock_now() -> MutexGuard<'static, Protocol> {
    let mut protocol = lock();
    protocol.update_time();
    protocol
}

pub fn tell<D: Replicated>(news: News<D>) {
    D::side(&mut lock()).0.news.push(news);
}

/// The news since the last call, oldest first.
pub fn take_news<D: Replicated>() -> Vec<News<D>> {
    std::mem::take(&mut D::side(&mut lock()).0.news)
}
