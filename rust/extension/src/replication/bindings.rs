//! What each of one peer's ids stands for here.
//!
//! An id is bound to a path, and from then on to the node that was found there. So it keeps its
//! node through reparenting and renaming, whichever peer does that first. A peer can make this
//! table only so large.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use smooth_core::net::packet::{Binding, Message, Reference};
use smooth_core::net::{Budget, Frame};

use super::visibility::Peers;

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

/// A SmoothSync node of either dimension, as the network sees it.
pub trait Recipient {
    fn id(&self) -> InstanceId;
    /// The binding leads to this node from now on.
    fn attach(&self, bound: &Rc<Bound>);
    /// Takes a message from `bound`'s peer, at the engine time `now`. May run a script.
    fn deliver(&self, bound: &Bound, message: Message, restarts: u16, now: f64);
    /// A peer asks for the binding and the present state.
    fn owe(&self, peer: i32);
}

#[derive(Default)]
pub struct Bound {
    pub peer: i32,
    pub id: u32,
    /// The engine time at which it was made.
    pub since: f64,
    pub path: RefCell<String>,
    pub properties: Cell<u16>,
    /// `None` once it has been unbound, or while there is no such node.
    pub node: RefCell<Option<Weak<dyn Recipient>>>,
    /// The last node that it led to, and when another first asked for it.
    led_to: Cell<Option<(InstanceId, Option<f64>)>>,
    /// Whether that node had another body's binding before, and so may be due to be replaced.
    pub is_successor: Cell<bool>,
    /// The newest last.
    pub frames: RefCell<Vec<BoundFrame>>,
    /// From the server, for a body that we send: who may see it.
    pub viewers: RefCell<Option<Peers>>,
}

pub struct BoundFrame {
    pub frame: Frame,
    /// `None` is the world.
    pub path: Option<String>,
    pub is_parent: bool,
    /// The node that was found at the path.
    pub node: Option<InstanceId>,
}

impl Bound {
    pub fn recipient(&self) -> Option<Rc<dyn Recipient>> {
        self.node.borrow().as_ref()?.upgrade()
    }

    /// Does nothing while the binding may be meant for the node's predecessor.
    pub fn attach(self: &Rc<Self>, node: &Rc<dyn Recipient>, now: f64) {
        let is_awaited = self.is_successor.get() && now - self.since < LONGEST_LEAD;
        if let Some((old, asked)) = self.led_to.get().filter(|(old, _)| *old != node.id()) {
            let asked = asked.unwrap_or(now);
            if !is_awaited && now - asked < SUCCESSION {
                return self.led_to.set(Some((old, Some(asked))));
            }
        }
        self.led_to.set(Some((node.id(), None)));
        self.node.replace(Some(Rc::downgrade(node)));
        node.attach(self);
    }

    fn size(&self) -> usize {
        let frames = self.frames.borrow();
        let paths = frames.iter().flat_map(|frame| &frame.path).map(String::len).sum::<usize>();
        let viewers = self.viewers.borrow().iter().flatten().map(Vec::len).sum::<usize>();
        OVERHEAD + 2 * self.path.borrow().len() + paths + 4 * viewers
    }
}

#[derive(Default)]
pub struct Bindings {
    by_id: Vec<Option<Rc<Bound>>>,
    by_path: HashMap<String, u32>,
    size: usize,
    pub budget: Budget,
    /// The warnings that have been given about this peer.
    pub warned: Vec<&'static str>,
    /// When paths without a node were last looked for.
    pub searched_at: f64,
}

impl Bindings {
    #[inline]
    pub fn get(&self, id: u32) -> Option<Rc<Bound>> {
        self.by_id.get(id as usize)?.clone()
    }

    pub fn at(&self, path: &str) -> Option<Rc<Bound>> {
        self.get(*self.by_path.get(path)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Bound>> {
        self.by_id.iter().flatten()
    }

    pub fn bind(&mut self, peer: i32, id: u32, binding: &Binding, now: f64) -> Option<Rc<Bound>> {
        if self.size > MEMORY {
            return None;
        }
        let bound = self
            .remove(id)
            .unwrap_or_else(|| Rc::new(Bound { peer, id, since: now, ..Bound::default() }));
        let Binding { path, frame, reference, properties } = binding;
        bound.path.replace(path.clone());
        bound.properties.set(*properties);
        let reference_path = match reference {
            Reference::World => None,
            Reference::Parent => {
                Some(path.rsplit_once('/').map_or(".", |(parent, _)| parent).into())
            }
            Reference::Node(path) => Some(path.clone()),
        };
        let mut frames = bound.frames.take();
        let node = frames.extract_if(.., |old| old.frame == *frame).next().and_then(|old| old.node);
        let is_parent = *reference == Reference::Parent;
        frames.push(BoundFrame { frame: *frame, path: reference_path, is_parent, node });
        frames.drain(..frames.len().saturating_sub(FRAMES));
        bound.frames.replace(frames);
        self.size += bound.size();
        self.by_path.insert(path.clone(), id);
        self.by_id.resize(self.by_id.len().max(id as usize + 1), None);
        self.by_id[id as usize] = Some(bound.clone());
        Some(bound)
    }

    pub fn set_viewers(&mut self, bound: &Bound, viewers: &Peers) {
        if self.size <= MEMORY {
            self.size -= bound.size();
            bound.viewers.replace(Some(viewers.clone()));
            self.size += bound.size();
        }
    }

    pub fn unbind(&mut self, id: u32) {
        self.remove(id).inspect(|bound| drop(bound.node.take()));
    }

    fn remove(&mut self, id: u32) -> Option<Rc<Bound>> {
        let bound = self.by_id.get_mut(id as usize)?.take()?;
        self.size -= bound.size();
        if self.by_path.get(&*bound.path.borrow()) == Some(&id) {
            self.by_path.remove(&*bound.path.borrow());
        }
        Some(bound)
    }
}

impl Drop for Bindings {
    fn drop(&mut self) {
        self.iter().for_each(|bound| drop(bound.node.take()));
    }
}
