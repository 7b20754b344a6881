//! The nodes in whose space poses are, and the way from one such frame to another.
//!
//! A snapshot names its frame by a small key. A peer plays each pose in the frame that the sender
//! had, wherever the body hangs in its own tree, so it does not matter when either reparents.
//! Only transforms are read here, which runs no script.

use godot::prelude::*;
use smooth_core::net::Frame;
use smooth_core::{Affine, Pose, Space, is_usable};

use super::registry::Replicated;
use super::stream::{SharedStream, Stream};
use super::sync_node::SyncNode;
use crate::engine::raw::Handle;
use crate::engine::{Dimension, find, find_in_tree, lock, on_main_thread};

/// More frames than a second of snapshots can be in.
const REMEMBERED: usize = 16;

/// Ends the search where bodies are relative to each other in a circle.
const DEEPEST: u32 = 8;

#[derive(Default)]
pub struct References<S: Space> {
    /// The frame in which a pose is the body's local transform.
    parent: Frame,
    next: u8,
    /// The least recently used first.
    known: Vec<Known<S>>,
}

struct Known<S: Space> {
    frame: Frame,
    /// `None` is the world.
    node: Option<InstanceId>,
    /// Stands in for a node that is freed while poses in its space are still to be played.
    last_global: Option<S::Affine>,
}

impl<S: Space> References<S> {
    #[inline]
    pub fn is_parent(&self, frame: Frame) -> bool {
        frame == self.parent || frame == Frame::PARENT
    }

    pub fn set_parent(&mut self, parent: Option<InstanceId>) {
        self.parent = self.frame_of(parent);
    }

    pub fn frame_of(&mut self, node: Option<InstanceId>) -> Frame {
        let index = self.known.iter().position(|known| known.node == node);
        let known = index.map(|index| self.known.remove(index)).unwrap_or_else(|| {
            while self.next == Frame::PARENT.0
                || self.known.iter().any(|old| old.frame.0 == self.next)
            {
                self.next = self.next.wrapping_add(1);
            }
            Known { frame: Frame(self.next), node, last_global: None }
        });
        let frame = known.frame;
        self.known.push(known);
        if self.known.len() > REMEMBERED {
            self.known.remove(usize::from(self.known[0].frame == self.parent));
        }
        frame
    }

    /// `None` is the world.
    pub fn node(&self, frame: Frame) -> Option<InstanceId> {
        self.index(frame).and_then(|index| self.known[index].node)
    }

    fn index(&self, frame: Frame) -> Option<usize> {
        let frame = if frame == Frame::PARENT { self.parent } else { frame };
        self.known.iter().position(|known| known.frame == frame)
    }
}

impl<D: Dimension> References<D> {
    /// Where the frame is, or last was.
    pub fn global(&mut self, frame: Frame) -> Option<D::Affine> {
        let Some(index) = self.index(frame) else {
            return self.is_parent(frame).then_some(D::Affine::IDENTITY);
        };
        let known = &mut self.known[index];
        known.last_global =
            known.node.map_or(Some(D::Affine::IDENTITY), global_of::<D>).or(known.last_global);
        known.last_global
    }

    /// The map from one frame to another, as they are now.
    pub fn map(&mut self, from: Frame, to: Frame) -> Option<D::Affine> {
        if self.index(from) == self.index(to) {
            return Some(D::Affine::IDENTITY);
        }
        self.global(from)?.relative_to(&self.global(to)?).filter(is_usable)
    }
}

impl<D: Dimension> Stream<D> {
    /// Samples the body in its frame. Returns whether its transform could be used.
    #[inline]
    pub fn record(&mut self, body: &Handle<D>, time: f64) -> bool {
        let relative = self.relative_to.and_then(|node| {
            let reference = global_of::<D>(node)?;
            let transform = global_of::<D>(body.id())?.relative_to(&reference)?;
            Some((self.references.frame_of(Some(node)), transform))
        });
        let local = || Some((self.references.parent, body.local()?));
        let Some((frame, transform)) = relative.or_else(local).filter(|(_, at)| is_usable(at))
        else {
            return false;
        };
        if frame != self.recorder.frame() {
            let to_old = self.references.map(frame, self.recorder.frame());
            self.recorder.change_frame(frame, to_old);
        }
        self.recorder.sample(time, &transform);
        true
    }
}

/// `None` outside the tree. A node with no transform in this space is the world to its children.
fn global_of<D: Dimension>(node: InstanceId) -> Option<D::Affine> {
    find_in_tree::<Node>(node)?;
    let global = Handle::<D>::new(node).and_then(|handle| handle.global());
    Some(global.unwrap_or(D::Affine::IDENTITY))
}

/// The node and all that move it.
pub fn lineage<D: Dimension>(node: Option<InstanceId>) -> impl Iterator<Item = InstanceId> {
    std::iter::successors(node, |&node| {
        if Handle::<D>::new(node)?.is_top_level() {
            return None;
        }
        Some(find::<Node>(node)?.get_parent()?.instance_id())
    })
}

/// Gives a synchronized body's pose at some moment, if it is known.
pub type Moment<'a, D> = &'a dyn Fn(&SyncNode<D>) -> Option<(Pose<D>, Frame)>;

/// Where one of a stream's frames was at a moment. What is not synchronized is where it is now.
pub fn global_at<D: Replicated>(
    stream: &SharedStream<D>,
    frame: Frame,
    moment: Moment<D>,
) -> Option<D::Affine> {
    global_within(stream, frame, moment, DEEPEST)
}

fn global_within<D: Replicated>(
    stream: &SharedStream<D>,
    frame: Frame,
    moment: Moment<D>,
    depth: u32,
) -> Option<D::Affine> {
    let (node, now) = {
        let references = &mut lock(stream).references;
        (references.node(frame), references.global(frame)?)
    };
    if depth == 0 || !on_main_thread() {
        return Some(now);
    }
    let registry = D::registry();
    let then = lineage::<D>(node).flat_map(|node| registry.on_body(node)).find_map(|mover| {
        let (pose, frame) = moment(&mover)?;
        let beneath = now.relative_to(&global_of::<D>(mover.body.id())?)?;
        Some(global_within(&mover.stream, frame, moment, depth - 1)? * pose.affine() * beneath)
    });
    Some(then.unwrap_or(now))
}

/// The map from one of a stream's frames to another at a moment.
pub fn map_at<D: Replicated>(
    stream: &SharedStream<D>,
    from: Frame,
    to: Frame,
    moment: Moment<D>,
) -> Option<D::Affine> {
    let references = |stream: &Stream<D>| [from, to].map(|frame| stream.references.index(frame));
    let [first, second] = references(&lock(stream));
    if first == second {
        return Some(D::Affine::IDENTITY);
    }
    global_at(stream, from, moment)?.relative_to(&global_at(stream, to, moment)?)
}

/// The moment of a stream's sender `time`, for the bodies that have the same sender.
pub fn sender_moment<D: Replicated>(
    stream: &SharedStream<D>,
    authority: Option<i32>,
    time: f64,
) -> impl Fn(&SyncNode<D>) -> Option<(Pose<D>, Frame)> {
    let (timeline, replicate) = {
        let stream = lock(stream);
        (stream.timeline.clone(), stream.replicate)
    };
    move |other| {
        let stream = &mut *lock(&other.stream);
        let same_sender = std::sync::Arc::ptr_eq(&stream.timeline, &timeline)
            || (replicate && stream.replicate && other.authority.get() == authority);
        if same_sender { stream.sample(time) } else { None }
    }
}
