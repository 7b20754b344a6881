//! Rows by id and by key, which form a forest: each may lie in one outer row.
//!
//! Every operation takes constant time, or logarithmic. The id of a removed row finds nothing ever
//! after. Rows are packed toward the front, so that time and memory come back when a crowd goes.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    index: u32,
    generation: NonZeroU32,
}

impl Id {
    pub const FIRST: Self = Self { index: 0, generation: NonZeroU32::MIN };
    pub const LAST: Self = Self { index: u32::MAX, generation: NonZeroU32::MAX };

    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// Keys are the engine's counters and no attacker's choice, so one multiplication mixes enough.
#[derive(Default)]
pub struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u64((*byte).into()));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = (self.0 ^ key).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub type KeyMap<V> = HashMap<Key, V, BuildHasherDefault<KeyHasher>>;

#[derive(Default)]
#[repr(C, align(64))] // Keeps the links in one cache line with the start of the row.
struct Slot<R> {
    /// `None` while the slot is vacant.
    id: Option<Id>,
    outer: Option<Id>,
    first_inner: Option<Id>,
    /// Among the rows that lie in the same outer one.
    next: Option<Id>,
    previous: Option<Id>,
    key: Key,
    row: R,
}

pub struct Table<R> {
    slots: Vec<Slot<R>>,
    vacant: BTreeSet<u32>,
    ids: KeyMap<Id>,
    generation: NonZeroU32,
}

impl<R> Default for Table<R> {
    fn default() -> Self {
        let (slots, vacant, ids) = Default::default();
        Self { slots, vacant, ids, generation: NonZeroU32::MIN }
    }
}

impl<R: Default> Table<R> {
    /// `key` has no row yet.
    pub fn insert(&mut self, key: Key, row: R) -> Id {
        let index = self.vacant.pop_first().unwrap_or_else(|| {
            // By a quarter, where `Vec` would double and could leave half of the memory unused.
            if self.slots.len() == self.slots.capacity() {
                self.slots.reserve_exact(self.slots.len() / 4 + 16);
            }
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        self.generation = self.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        let id = Id { index, generation: self.generation };
        self.slots[index as usize] = Slot { id: Some(id), key, row, ..Slot::default() };
        self.ids.insert(key, id);
        id
    }

    /// No row may lie in this one.
    pub fn remove(&mut self, id: Id) {
        debug_assert!(self.first_inner(id).is_none());
        self.set_outer(id, None);
        let slot = std::mem::take(self.slot_mut(id));
        self.ids.remove(&slot.key);
        self.vacant.insert(id.index);
    }

    /// Gives back the memory of rows that have gone.
    pub fn trim(&mut self) {
        while self.slots.pop_if(|slot| slot.id.is_none()).is_some() {
            self.vacant.pop_last();
        }
        if self.slots.len() < self.slots.capacity() / 4 {
            self.slots.shrink_to(self.slots.len() + 16);
        }
        if self.ids.len() < self.ids.capacity() / 8 {
            self.ids.shrink_to(2 * self.ids.len() + 16);
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Id> {
        self.ids.get(&key).copied()
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&R> {
        let slot = self.slots.get(id.index as usize)?;
        (slot.id == Some(id)).then_some(&slot.row)
    }

    /// For going through all rows while changing them: the bound on [`Self::id_at`]'s index.
    pub fn extent(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn id_at(&self, index: usize) -> Option<Id> {
        self.slots.get(index)?.id
    }

    /// What a slot holds, vacant or not. Does not touch it.
    #[inline]
    pub fn row_at(&self, index: usize) -> Option<&R> {
        Some(&self.slots.get(index)?.row)
    }

    pub fn rows(&self) -> impl Iterator<Item = (Id, &R)> {
        self.slots.iter().filter_map(|slot| Some((slot.id?, &slot.row)))
    }

    #[inline]
    pub fn key(&self, id: Id) -> Key {
        self.slot(id).key
    }

    #[inline]
    pub fn outer(&self, id: Id) -> Option<Id> {
        self.slot(id).outer
    }

    #[inline]
    pub fn first_inner(&self, id: Id) -> Option<Id> {
        self.slot(id).first_inner
    }

    #[inline]
    pub fn inner(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.first_inner(id), |id| self.slot(*id).next)
    }

    /// Where a walk through all that lie in `root` goes on, once it is done with all in `id`.
    #[inline]
    pub fn next_beside(&self, id: Id, root: Id) -> Option<Id> {
        self.outward(id).take_while(|id| *id != root).find_map(|id| self.slot(id).next)
    }

    /// The row, its outer row, and so on.
    pub fn outward(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self.outer(*id))
    }

    /// `outer` must not lie in `id`.
    pub fn set_outer(&mut self, id: Id, outer: Option<Id>) {
        let Slot { outer: old, next, previous, .. } = *self.slot(id);
        match (previous, old) {
            (Some(previous), _) => self.slot_mut(previous).next = next,
            (None, Some(old)) => self.slot_mut(old).first_inner = next,
            (None, None) => {}
        }
        if let Some(next) = next {
            self.slot_mut(next).previous = previous;
        }
        let next = outer.and_then(|outer| self.slot_mut(outer).first_inner.replace(id));
        if let Some(next) = next {
            self.slot_mut(next).previous = Some(id);
        }
        let slot = self.slot_mut(id);
        (slot.outer, slot.next, slot.previous) = (outer, next, None);
    }

    #[inline]
    fn slot(&self, id: Id) -> &Slot<R> {
        let slot = &self.slots[id.index as usize];
        debug_assert_eq!(slot.id, Some(id));
        slot
    }

    #[inline]
    fn slot_mut(&mut self, id: Id) -> &mut Slot<R> {
        let slot = &mut self.slots[id.index as usize];
        debug_assert_eq!(slot.id, Some(id));
        slot
    }
}

impl<R: Default> Index<Id> for Table<R> {
    type Output = R;

    #[inline]
    fn index(&self, id: Id) -> &R {
        &self.slot(id).row
    }
}

impl<R: Default> IndexMut<Id> for Table<R> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut R {
        &mut self.slot_mut(id).row
    }
}
