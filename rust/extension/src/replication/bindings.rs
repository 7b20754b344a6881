//! What each of one peer's ids stands for here.
//!
//! An id is bound to a path, and from then on to the node that was found there. So it keeps its
//! node through reparenting and renaming, whichever peer does that first. A peer can make this
//! table only so large.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use smooth_core::net::Frame;
use smooth_core::net::packet::{Binding, Message, Reference};

use super::visibility::Peers;

/// The frames of a body that are remembered, for snapshots that are still on their way.
const FRAMES: usize = 4;

/// The most bytes of paths and lists that are kept for one peer.
const BUDGET: usize = 32 << 20;

/// A SmoothSync node of either dimension, as the network sees it.
pub trait Recipient {
    /// The binding leads to this node from now on.
    fn attach(&self, bound: &Rc<Bound>);
    /// Takes a message from `bound`'s peer, at the engine time `now`. May run a script.
    fn deliver(&self, bound: &Bound, message: Message, restarts: u16, now: f64);
    /// A peer asks for the binding and the present state.
    fn owe(&self, peer: i32);
}

pub struct Bound {
    pub peer: i32,
    pub id: u32,
    /// The engine time at which it was made.
    pub since: f64,
    pub path: RefCell<String>,
    pub properties: Cell<u16>,
    /// `None` once it has been unbound, or while there is no such node.
    pub node: RefCell<Option<Weak<dyn Recipient>>>,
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

    pub fn attach(self: &Rc<Self>, node: &Rc<dyn Recipient>) {
        self.node.replace(Some(Rc::downgrade(node)));
        node.attach(self);
    }

    fn size(&self) -> usize {
        let frames = self.frames.borrow();
        let paths = frames.iter().flat_map(|frame| &frame.path).map(String::len).sum::<usize>();
        let viewers = self.viewers.borrow().iter().flatten().map(Vec::len).sum::<usize>();
        2 * self.path.borrow().len() + paths + 4 * viewers
    }
}

#[derive(Default)]
pub struct Bindings {
    by_id: Vec<Option<Rc<Bound>>>,
    by_path: HashMap<String, u32>,
    size: usize,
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
        if self.size > BUDGET {
            return None;
        }
        let bound = self.remove(id).unwrap_or_else(|| {
            let (path, properties, node, frames, viewers) = Default::default();
            Rc::new(Bound { peer, id, since: now, path, properties, node, frames, viewers })
        });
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
        if self.size <= BUDGET {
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
