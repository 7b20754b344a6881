//! What each of one peer's ids stands for here.
//!
//! An id is bound to a path, and from then on to the node that was found there. So it keeps its
//! node through reparenting and renaming, whichever peer does that first. A peer can make this
//! table only so large.

use std::collections::HashMap;

use super::scene::Peer;
use crate::net::Frame;
use crate::net::packet::{Binding, Reference};
use crate::world::Key;

/// The frames of a body that are remembered, for snapshots that are still on their way.
const FRAMES: usize = 4;

/// The most bytes that are kept for one peer, and what a binding takes besides its paths and lists.
const MEMORY: usize = 24 << 20;
const OVERHEAD: usize = 384;

/// Peers replace a level at about the same time. For this many seconds, a new node takes its
/// predecessor's binding to be that of the sender's old body, and waits for one of its own.
const SUCCESSION: f64 = 1.0;
/// A sender that replaced its body more than this many seconds before we did was not doing the same.
const LONGEST_LEAD: f64 = 10.0;

/// `None` is everyone.
pub(super) type Viewers = Option<Vec<Peer>>;

/// Names one binding. An id that is unbound and bound again has another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BindingRef {
    pub peer: Peer,
    pub id: u32,
    pub serial: u32,
}

#[derive(Debug)]
pub(super) struct Bound {
    name: BindingRef,
    /// The time at which it was made.
    since: f64,
    path: String,
    properties: u16,
    /// The last node that it led to, and whether it still does.
    node: Option<(Key, bool)>,
    /// When another node first asked for it.
    asked_at: Option<f64>,
    /// Whether its node had another body's binding before, and so may be due to be replaced.
    is_successor: bool,
    /// The newest last.
    frames: Vec<BoundFrame>,
    /// From the server, for a body that we send.
    viewers: Option<Viewers>,
}

#[derive(Debug)]
pub(super) struct BoundFrame {
    pub frame: Frame,
    /// `None` is the world.
    pub path: Option<String>,
    pub is_parent: bool,
    /// The node that was found at the path.
    pub node: Option<Key>,
}

impl Bound {
    pub fn name(&self) -> BindingRef {
        self.name
    }

    pub fn node(&self) -> Option<Key> {
        self.node.filter(|(_, leads)| *leads).map(|(node, _)| node)
    }

    /// The checksum of the sender's list.
    pub fn properties(&self) -> u16 {
        self.properties
    }

    pub fn viewers(&self) -> Option<&Viewers> {
        self.viewers.as_ref()
    }

    pub fn frames(&mut self) -> &mut [BoundFrame] {
        &mut self.frames
    }

    /// Leads it to `node`, unless it may be meant for that node's predecessor.
    pub fn attach(&mut self, node: Key, now: f64) -> bool {
        let is_awaited = self.is_successor && now - self.since < LONGEST_LEAD;
        if self.node.is_some_and(|(old, _)| old != node)
            && !is_awaited
            && now - *self.asked_at.get_or_insert(now) < SUCCESSION
        {
            return false;
        }
        (self.node, self.asked_at) = (Some((node, true)), None);
        true
    }

    pub fn detach(&mut self) {
        self.node = self.node.map(|(node, _)| (node, false));
    }

    pub fn set_successor(&mut self, is_successor: bool) {
        self.is_successor = is_successor;
    }

    fn update(&mut self, Binding { path, frame, reference, properties }: &Binding) {
        (self.path, self.properties) = (path.clone(), *properties);
        let path = match reference {
            Reference::World => None,
            Reference::Parent => {
                Some(path.rsplit_once('/').map_or(".", |(parent, _)| parent).into())
            }
            Reference::Node(path) => Some(path.clone()),
        };
        let node =
            self.frames.extract_if(.., |old| old.frame == *frame).next().and_then(|old| old.node);
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES - 1));
        self.frames.reserve_exact(1);
        self.frames.push(BoundFrame {
            frame: *frame,
            path,
            is_parent: *reference == Reference::Parent,
            node,
        });
    }

    fn size(&self) -> usize {
        let paths = self.frames.iter().flat_map(|frame| &frame.path).map(String::len);
        let viewers = self.viewers.iter().flatten().map(Vec::len).sum::<usize>();
        OVERHEAD + 2 * self.path.len() + paths.sum::<usize>() + 4 * viewers
    }
}

#[derive(Debug, Default)]
pub(super) struct Bindings {
    by_id: Vec<Option<Box<Bound>>>,
    by_path: HashMap<String, u32>,
    size: usize,
}

impl Bindings {
    #[inline]
    pub fn get(&mut self, id: u32) -> Option<&mut Bound> {
        self.by_id.get_mut(id as usize)?.as_deref_mut()
    }

    pub fn at(&mut self, path: &str) -> Option<&mut Bound> {
        self.get(*self.by_path.get(path)?)
    }

    /// The paths that were bound before `time`, and have never led to a node.
    pub fn unmatched(&self, time: f64) -> impl Iterator<Item = &str> {
        let all = self.by_id.iter().flatten();
        all.filter(move |bound| bound.since < time && bound.node.is_none())
            .map(|bound| &*bound.path)
    }

    /// Makes a binding with this name, or updates that of its id. `None` if there is no room.
    pub fn bind(&mut self, name: BindingRef, binding: &Binding, now: f64) -> Option<&mut Bound> {
        if self.size > MEMORY {
            return None;
        }
        let mut bound = self.unbind(name.id).unwrap_or_else(|| {
            let (path, properties, node, asked_at, is_successor, frames, viewers) =
                Default::default();
            Box::new(Bound {
                name,
                since: now,
                path,
                properties,
                node,
                asked_at,
                is_successor,
                frames,
                viewers,
            })
        });
        bound.update(binding);
        self.size += bound.size();
        self.by_path.insert(binding.path.clone(), name.id);
        self.by_id.resize_with(self.by_id.len().max(name.id as usize + 1), || None);
        Some(self.by_id[name.id as usize].insert(bound))
    }

    pub fn set_viewers(&mut self, id: u32, viewers: &Viewers) {
        if self.size <= MEMORY
            && let Some(bound) = self.get(id)
        {
            let before = bound.size();
            bound.viewers = Some(viewers.clone());
            let after = bound.size();
            self.size = self.size - before + after;
        }
    }

    pub fn unbind(&mut self, id: u32) -> Option<Box<Bound>> {
        let bound = self.by_id.get_mut(id as usize)?.take()?;
        self.size -= bound.size();
        if self.by_path.get(&bound.path) == Some(&id) {
            self.by_path.remove(&bound.path);
        }
        Some(bound)
    }
}
