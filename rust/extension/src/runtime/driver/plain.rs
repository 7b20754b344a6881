//! The hot path: plain nodes, as flat arrays.

use smooth_core::follow::Span;
use smooth_core::is_usable;
use smooth_core::{Affine, Pose, Vector};

use super::raw::{Access, Handle};
use super::{Driven, Key, lock, visits};
use crate::engine::Twin;
use crate::engine::raw::prefetch;

/// How many poses are worked out under the lock before it is released for their writes.
const BATCH: usize = 32;

/// How many rows ahead the loops fetch into the cache.
const LOOK_AHEAD: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    /// The row is not in use.
    Vacant,
    Moving,
    /// The parent stood still for a tick, and the final pose has yet to be written.
    Stopping,
    /// As `Resting`, but the span still remembers its last step.
    Stopped,
    Resting,
}

/// All that a resting node needs in a tick: one cache line in 3D.
struct Probe<D: Driven> {
    /// `None` outside the tree.
    parent: Option<Handle<D>>,
    seen: D::EngineTransform,
    motion: Motion,
}

struct Row<D: Driven> {
    span: Span<D>,
    picture: D::EngineTransform,
    /// `None` outside the tree.
    node: Option<Handle<D>>,
    /// In 3D, the node's first child, which is notified right after the write.
    visual: Option<Handle<D>>,
}

#[derive(Default)]
pub struct Rows<D: Driven> {
    probes: Vec<Probe<D>>,
    rows: Vec<Row<D>>,
    /// In 2D only, where a node stays beneath its parent: the parent's transform at the last write.
    anchors: Vec<Option<D::EngineTransform>>,
    /// The rows to blend until the next tick.
    moving: Vec<Key>,
}

/// Grows by a quarter, where `Vec` would double and could leave half of the memory unused.
pub fn push_gently<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 16);
    }
    list.push(item);
}

impl<D: Driven> Rows<D> {
    pub fn grow(&mut self) {
        let (seen, span) = (D::EngineTransform::default(), Span::at(Pose::IDENTITY));
        push_gently(&mut self.probes, Probe { parent: None, seen, motion: Motion::Vacant });
        push_gently(&mut self.rows, Row { span, picture: seen, node: None, visual: None });
        if !D::IS_3D {
            push_gently(&mut self.anchors, None);
        }
    }

    /// Takes a node in, just after it was sampled.
    pub fn put(
        &mut self,
        key: Key,
        span: Span<D>,
        picture: D::Affine,
        node: Handle<D>,
        parent: Handle<D>,
    ) {
        self.probes[key] =
            Probe { parent: Some(parent), seen: parent.global(), motion: Motion::Moving };
        self.rows[key] =
            Row { span, picture: Twin::from_core(picture), node: Some(node), visual: None };
        self.moving.push(key);
    }

    /// Drops a node's handles, and keeps its history in case it comes back at once.
    pub fn unseat(&mut self, key: Key) {
        (self.probes[key].parent, self.rows[key].node, self.rows[key].visual) = (None, None, None);
    }

    pub fn set_visual(&mut self, key: Key, visual: Option<Handle<D>>) {
        self.rows[key].visual = visual.filter(|_| self.rows[key].node.is_some());
    }

    /// Empties a row, and returns its span and picture.
    pub fn take(&mut self, key: Key) -> Option<(Span<D>, D::EngineTransform)> {
        self.unseat(key);
        let motion = std::mem::replace(&mut self.probes[key].motion, Motion::Vacant);
        (motion != Motion::Vacant).then(|| (self.rows[key].span, self.rows[key].picture))
    }

    pub fn span(&self, key: Key) -> Option<&Span<D>> {
        (self.probes[key].motion != Motion::Vacant).then(|| &self.rows[key].span)
    }

    pub fn picture(&self, key: Key) -> Option<D::Affine> {
        self.span(key).map(|_| self.rows[key].picture.to_core())
    }

    pub fn velocity(&self, key: Key, tick_length: f64) -> D::Vector {
        let velocity = self.rows[key].span.step() / tick_length as f32;
        if velocity.is_finite() { velocity } else { D::Vector::ZERO }
    }

    pub fn moving(&self) -> usize {
        self.moving.iter().filter(|key| self.probes[**key].motion == Motion::Moving).count()
    }

    /// Cycles every row's states, and returns the rows whose parent is not finite.
    pub fn sample(&mut self) -> Vec<Key> {
        let mut lost = Vec::new();
        self.moving.clear();
        for (key, row) in self.rows.iter_mut().enumerate() {
            self.probes
                .get(key + LOOK_AHEAD)
                .and_then(|probe| probe.parent)
                .inspect(|parent| parent.prefetch(Access::READ));
            let probe = &mut self.probes[key];
            let Some(parent) = probe.parent else { continue };
            let seen = parent.global();
            if seen != probe.seen {
                let transform = seen.to_core();
                if !is_usable(&transform) {
                    lost.push(key);
                    continue;
                }
                row.span.advance(&transform);
                (probe.seen, probe.motion) = (seen, Motion::Moving);
            } else if probe.motion == Motion::Resting {
                continue;
            } else {
                row.span.rest();
                if probe.motion == Motion::Stopped {
                    probe.motion = Motion::Resting;
                    continue;
                }
                probe.motion = Motion::Stopping;
            }
            self.moving.push(key);
        }
        lost
    }

    /// Blends the `index`th moving row.
    #[inline]
    fn blend(&mut self, index: usize, fraction: f32) -> Step<D> {
        if let Some(&later) = self.moving.get(index + LOOK_AHEAD) {
            prefetch(&self.rows[later], size_of::<Row<D>>());
        }
        let key = self.moving[index];
        let (probe, row) = (&mut self.probes[key], &mut self.rows[key]);
        let Some(node) = row.node else { return Step::Skip };
        node.prefetch(Access::WRITE);
        row.visual.inspect(|visual| visual.prefetch(Access::NOTIFY));
        let picture = if probe.motion == Motion::Moving {
            Twin::from_core(row.span.interpolate(fraction).affine())
        } else {
            probe.motion = Motion::Stopped;
            probe.seen
        };
        row.picture = picture;
        if D::IS_3D {
            return Step::Write(node, picture, row.visual);
        }
        self.anchors[key] = None;
        Step::Skip
    }

    /// Finds the local transform that shows a 2D row's picture beneath its parent.
    #[inline]
    fn anchor(&mut self, key: Key) -> Step<D> {
        let (Some(parent), row) = (self.probes[key].parent, &self.rows[key]) else {
            return Step::Skip;
        };
        let anchor = parent.global();
        if self.anchors[key].replace(anchor) == Some(anchor) {
            return Step::Skip;
        }
        match row.node.zip(row.picture.to_core().relative_to(&anchor.to_core())) {
            Some((node, local)) => Step::Write(node, Twin::from_core(local), None),
            None => Step::Promote(key),
        }
    }
}

enum Step<D: Driven> {
    Skip,
    /// The node, its local transform, and its visual.
    Write(Handle<D>, D::EngineTransform, Option<Handle<D>>),
    /// The parent is singular, which only a full node can deal with.
    Promote(Key),
}

/// Blends the moving rows, and writes them.
pub fn draw<D: Driven>(fraction: f32) {
    in_batches::<D>(|rows| rows.moving.len(), |rows, index| rows.blend(index, fraction));
    anchor::<D>();
}

/// Writes every 2D row whose picture or parent has changed.
pub fn anchor<D: Driven>() {
    in_batches::<D>(|rows| rows.anchors.len(), Rows::anchor);
}

/// Takes `step` for every index below `count`, and makes the writes with the lock released.
#[inline]
fn in_batches<D: Driven>(
    count: impl Fn(&Rows<D>) -> usize,
    mut step: impl FnMut(&mut Rows<D>, usize) -> Step<D>,
) {
    let mut batch = [(0, None, D::EngineTransform::default(), None); BATCH];
    let mut next = 0;
    loop {
        let mut driver = lock::<D>();
        let (end, mut filled) = (count(&driver.plain), 0);
        while next < end && filled < BATCH {
            match step(&mut driver.plain, next) {
                Step::Skip => {}
                Step::Write(node, transform, visual) => {
                    batch[filled] = (next, Some(node), transform, visual);
                    filled += 1;
                }
                Step::Promote(key) => _ = driver.full(key),
            }
            next += 1;
        }
        let visit = visits::<D>();
        drop(driver);
        if filled == 0 {
            return;
        }

        for (written, (index, node, transform, visual)) in batch[..filled].iter().enumerate() {
            if written > 0 && visits::<D>() != visit {
                // A script ran during a write, and the rest of the batch may be freed by now.
                let mut driver = lock::<D>();
                driver
                    .plain
                    .anchors
                    .iter_mut()
                    .take(next)
                    .skip(*index)
                    .for_each(|anchor| *anchor = None);
                next = *index;
                break;
            }
            node.inspect(|node| node.set_local(transform));
            if let Some(visual) = visual.filter(|_| visits::<D>() == visit) {
                visual.notify_now();
            }
        }
    }
}
