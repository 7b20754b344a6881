//! Rows by id and by key, which form a forest: each may lie in one outer row.
//!
//! Every operation takes constant time, or logarithmic. The id of a removed row finds nothing ever
//! after. Rows are packed toward the front, so that time and memory come back when a crowd goes.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::lists::{KeyMap, push_sparingly, trim_closely, trim_map};
use super::scene::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    index: u32,
    generation: NonZeroU32,
}

impl Id {
    pub const FIRST: Self = Self { index: 0, generation: NonZeroU32::MIN };

    /// Where the row is. After it has gone, another may be there.
    #[inline]
    pub fn slot(self) -> u32 {
        self.index
    }

    fn link(self) -> Link {
        NonZeroU32::new(self.index + 1)
    }
}

/// The index of a slot that is in use, plus one. A link never outlives its row, so it needs no
/// generation.
type Link = Option<NonZeroU32>;

#[derive(Default)]
#[repr(C)] // Keeps the links next to the start of the row.
struct Slot<R> {
    key: Option<Key>,
    /// `None` while the slot is vacant.
    generation: Option<NonZeroU32>,
    outer: Link,
    first_inner: Link,
    /// Among the rows that lie in the same outer one.
    next: Link,
    previous: Link,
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
            push_sparingly(&mut self.slots, Slot::default());
            self.slots.len() as u32 - 1
        });
        self.generation = self.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        let id = Id { index, generation: self.generation };
        self.slots[index as usize] =
            Slot { key: Some(key), generation: Some(id.generation), row, ..Slot::default() };
        self.ids.insert(key, id);
        id
    }

    /// No row may lie in this one.
    pub fn remove(&mut self, id: Id) {
        debug_assert!(self.first_inner(id).is_none());
        self.set_outer(id, None);
        self.ids.remove(&self.key(id));
        *self.slot_mut(id) = Slot::default();
        self.vacant.insert(id.index);
    }

    /// Gives back the memory of rows that have gone.
    pub fn trim(&mut self) {
        while self.slots.pop_if(|slot| slot.generation.is_none()).is_some() {
            self.vacant.pop_last();
        }
        trim_closely(&mut self.slots);
        trim_map(&mut self.ids);
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Asserts that every link has its counterpart, and that none leads in a circle.
    pub fn check(&self) {
        let mut open: Vec<_> = self.rows().map(|(id, _)| id).collect();
        open.retain(|id| self.outer(*id).is_none());
        let mut reached = 0;
        while let Some(id) = open.pop() {
            assert_eq!(self.find(self.key(id)), Some(id));
            assert!(self.inner(id).all(|inner| self.outer(inner) == Some(id)));
            open.extend(self.inner(id));
            reached += 1;
        }
        assert_eq!(reached, self.len());
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Id> {
        self.ids.get(&key).copied()
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&R> {
        let slot = self.slots.get(id.index as usize)?;
        (slot.generation == Some(id.generation)).then_some(&slot.row)
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut R> {
        let slot = self.slots.get_mut(id.index as usize)?;
        (slot.generation == Some(id.generation)).then_some(&mut slot.row)
    }

    /// Where a row is in memory, for a caller to prefetch.
    #[inline]
    pub fn address(&self, id: Id) -> *const u8 {
        self.slots.as_ptr().wrapping_add(id.index as usize).cast()
    }

    pub fn rows(&self) -> impl Iterator<Item = (Id, &R)> {
        let id = |index, slot: &Slot<R>| Some(Id { index, generation: slot.generation? });
        (0..).zip(&self.slots).filter_map(move |(index, slot)| Some((id(index, slot)?, &slot.row)))
    }

    #[inline]
    pub fn key(&self, id: Id) -> Key {
        self.cursor(id).key()
    }

    #[inline]
    pub fn outer(&self, id: Id) -> Option<Id> {
        self.follow(self.slot(id).outer)
    }

    #[inline]
    pub fn first_inner(&self, id: Id) -> Option<Id> {
        self.follow(self.slot(id).first_inner)
    }

    #[inline]
    pub fn cursor(&self, id: Id) -> Cursor<'_, R> {
        Cursor { slots: &self.slots, slot: self.slot(id), index: id.index }
    }

    #[inline]
    pub fn inner(&self, id: Id) -> impl Iterator<Item = Id> {
        self.cursor(id).inner().map(Cursor::id)
    }

    /// The row, its outer row, and so on.
    pub fn outward(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| self.outer(*id))
    }

    /// `outer` must not lie in `id`.
    pub fn set_outer(&mut self, id: Id, outer: Option<Id>) {
        debug_assert_ne!(outer, Some(id));
        let Slot { outer: old, next, previous, .. } = *self.slot(id);
        match (self.follow(previous), self.follow(old)) {
            (Some(previous), _) => self.slot_mut(previous).next = next,
            (None, Some(old)) => self.slot_mut(old).first_inner = next,
            (None, None) => {}
        }
        if let Some(next) = self.follow(next) {
            self.slot_mut(next).previous = previous;
        }
        let next =
            outer.and_then(|it| std::mem::replace(&mut self.slot_mut(it).first_inner, id.link()));
        if let Some(next) = self.follow(next) {
            self.slot_mut(next).previous = id.link();
        }
        let slot = self.slot_mut(id);
        (slot.outer, slot.next, slot.previous) = (outer.and_then(Id::link), next, None);
    }

    #[inline]
    fn follow(&self, link: Link) -> Option<Id> {
        Cursor::at(&self.slots, link).map(Cursor::id)
    }

    #[inline]
    fn slot(&self, id: Id) -> &Slot<R> {
        let slot = &self.slots[id.index as usize];
        debug_assert_eq!(slot.generation, Some(id.generation));
        slot
    }

    #[inline]
    fn slot_mut(&mut self, id: Id) -> &mut Slot<R> {
        let slot = &mut self.slots[id.index as usize];
        debug_assert_eq!(slot.generation, Some(id.generation));
        slot
    }
}

/// A row, and the way from it to those that lie in it and beside it.
pub struct Cursor<'a, R> {
    slots: &'a [Slot<R>],
    slot: &'a Slot<R>,
    index: u32,
}

impl<R> Clone for Cursor<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Cursor<'_, R> {}

// The fallbacks are for a vacant slot. Unlike a panic, they cost no branch.
impl<'a, R> Cursor<'a, R> {
    #[inline]
    fn at(slots: &'a [Slot<R>], link: Link) -> Option<Self> {
        let index = link?.get() - 1;
        Some(Self { slots, slot: slots.get(index as usize)?, index })
    }

    #[inline]
    pub fn id(self) -> Id {
        Id { index: self.index, generation: self.slot.generation.unwrap_or(NonZeroU32::MAX) }
    }

    #[inline]
    pub fn key(self) -> Key {
        self.slot.key.unwrap_or(Key::MAX)
    }

    #[inline]
    pub fn row(self) -> &'a R {
        &self.slot.row
    }

    #[inline]
    pub fn has_inner(self) -> bool {
        self.slot.first_inner.is_some()
    }

    #[inline]
    pub fn first_inner(self) -> Option<Self> {
        Self::at(self.slots, self.slot.first_inner)
    }

    /// The next row that lies in the same outer one.
    #[inline]
    pub fn next(self) -> Option<Self> {
        Self::at(self.slots, self.slot.next)
    }

    #[inline]
    pub fn inner(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.first_inner(), |cursor| cursor.next())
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
