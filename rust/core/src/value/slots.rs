//! The last two ticks of a crowd that has no nodes: two flat arrays, cut into slots.
//!
//! Both arrays always have the same length, and a cut copies a slot from one to the other. So
//! blending needs no other state, and nothing is allocated once the crowd has its size.

use super::blendable::are_same;
use super::{Number, Progress};

/// Where a slot's numbers are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotShape {
    pub width: usize,
    /// The numbers that make up its position, which distances are measured by.
    pub position: &'static [usize],
}

impl SlotShape {
    /// A slot of up to four numbers that is nothing but a position.
    pub fn plain(width: usize) -> Self {
        Self { width, position: &[0, 1, 2, 3][..width] }
    }
}

/// The cuts that belong to one push.
#[derive(Clone, Debug, Default)]
struct Cuts {
    all: bool,
    /// Each slot, with the squared length above which its move is cut.
    slots: Vec<(usize, f64)>,
}

impl Cuts {
    /// `None` stands for all slots.
    fn add(&mut self, slot: Option<usize>) {
        match slot {
            Some(slot) => self.add_above(slot, -1.0),
            None => self.all = true,
        }
    }

    fn add_above(&mut self, slot: usize, squared_length: f64) {
        // A game that snaps without ever pushing must not fill the memory.
        if self.slots.len() == self.slots.capacity() {
            self.slots.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            self.slots.dedup_by_key(|(slot, _)| *slot);
            self.slots.reserve(self.slots.len());
        }
        self.slots.push((slot, squared_length));
    }

    fn clear(&mut self) {
        self.all = false;
        self.slots.clear();
    }
}

#[derive(Clone, Debug)]
pub struct Slots<N> {
    shape: SlotShape,
    from: Vec<N>,
    to: Vec<N>,
    /// The cuts of the last push, which a second push in its tick has to repeat.
    done: Cuts,
    waiting: Cuts,
    /// How many slots there were before this tick's push; `None` if it has had none.
    count_before: Option<usize>,
    is_moving: bool,
    progress: Progress,
}

impl<N: Number> Slots<N> {
    pub fn new(shape: SlotShape) -> Self {
        Self {
            shape,
            from: Vec::new(),
            to: Vec::new(),
            done: Cuts::default(),
            waiting: Cuts::default(),
            count_before: None,
            is_moving: false,
            progress: Progress::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.to.len() / self.shape.width
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }

    /// The numbers of the tick before the last, and of the last.
    pub fn ends(&self) -> (&[N], &[N]) {
        (if self.is_moving { &self.from } else { &self.to }, &self.to)
    }

    /// This tick's state, which `fill` appends to an empty array. A slot that has moved further
    /// than `teleport_distance` is cut, unless that is 0.
    pub fn push(&mut self, fill: impl FnOnce(&mut Vec<N>), teleport_distance: f64) {
        if self.count_before.is_none() {
            self.count_before = Some(self.count());
            std::mem::swap(&mut self.from, &mut self.to);
            std::mem::swap(&mut self.done, &mut self.waiting);
            self.waiting.clear();
        }
        self.to.clear();
        fill(&mut self.to);
        let count_before = self.count_before.unwrap_or(0);
        self.from.truncate(self.to.len().min(count_before * self.shape.width));
        self.from.extend_from_slice(&self.to[self.from.len()..]);

        if !self.done.all {
            for index in 0..self.done.slots.len() {
                let (slot, squared_length) = self.done.slots[index];
                self.cut_above(slot, squared_length);
            }
            if teleport_distance > 0.0 {
                (0..self.count()).for_each(|slot| self.cut_above(slot, teleport_distance.powi(2)));
            }
        }
        self.is_moving = !self.done.all && !are_same(&self.from, &self.to);
    }

    /// A state from outside a tick, which is shown as it is.
    pub fn place(&mut self, fill: impl FnOnce(&mut Vec<N>)) {
        self.to.clear();
        fill(&mut self.to);
        self.waiting.clear();
        self.is_moving = false;
    }

    /// Cuts one slot, or with `None` all. It belongs to this tick's push, and failing that to the
    /// next one.
    pub fn snap(&mut self, slot: Option<usize>) {
        match (self.count_before, slot) {
            (None, _) => self.waiting.add(slot),
            (Some(count_before), Some(slot)) if slot < count_before.min(self.count()) => {
                // A script that runs after the push may have reused the slot, in which case the
                // jump is still to come. Only its size tells the two apart.
                self.waiting.add_above(slot, 4.0 * self.squared_move(slot));
                self.done.add(Some(slot));
            }
            (Some(_), _) => self.done.add(slot),
        }
        match slot {
            Some(slot) if self.is_moving => self.cut_above(slot, -1.0),
            Some(_) => {}
            None => self.is_moving = false,
        }
    }

    /// Returns whether the picture has to be drawn anew, though nothing was pushed.
    pub fn end_tick(&mut self, is_paused: bool) -> bool {
        let was_pushed = self.count_before.take().is_some();
        let counts = self.progress.end_tick(is_paused, was_pushed);
        counts && !was_pushed && std::mem::take(&mut self.is_moving)
    }

    /// The weight between [`Self::ends`] for a frame.
    pub fn advance(&mut self, is_paused: bool, fraction: f32) -> f32 {
        self.progress.advance(is_paused, fraction)
    }

    fn squared_move(&self, slot: usize) -> f64 {
        let start = slot * self.shape.width;
        let step = |at: usize| self.to[start + at].into() - self.from[start + at].into();
        self.shape.position.iter().map(|at| step(*at).powi(2)).sum()
    }

    fn cut_above(&mut self, slot: usize, squared_length: f64) {
        if slot < self.count() {
            let squared_move = self.squared_move(slot);
            if squared_move > squared_length || squared_move.is_nan() {
                let numbers = slot * self.shape.width..(slot + 1) * self.shape.width;
                self.from[numbers.clone()].copy_from_slice(&self.to[numbers]);
            }
        }
    }
}
