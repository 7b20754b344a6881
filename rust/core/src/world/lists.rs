//! Lists and maps that take little more memory than they hold, and give it back when a crowd goes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

use indexmap::IndexMap;

use super::scene::Key;

/// Keys are the engine's counters and no attacker's choice, so one multiplication mixes enough.
#[derive(Default)]
pub struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u64((*byte).into()));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = (self.0 ^ key).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

pub type KeyState = BuildHasherDefault<KeyHasher>;
pub type KeyMap<V> = HashMap<Key, V, KeyState>;
/// A map that is also gone through often, and so keeps its values side by side.
pub type KeyList<V> = IndexMap<Key, V, KeyState>;
pub type KeySet = HashSet<Key, KeyState>;

/// Makes room by a small share, where `Vec` would double and could leave half of the memory unused.
#[inline]
pub fn push_sparingly<V>(list: &mut Vec<V>, value: V) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 32 + 16);
    }
    list.push(value);
}

/// Gives back the memory of a list that will hold far fewer than it has, about `needed`.
pub fn trim<V>(list: &mut Vec<V>, needed: usize) {
    let needed = needed.max(list.len()) + 16;
    if needed < list.capacity() / 4 {
        list.shrink_to(needed);
    }
}

/// Like [`trim`], for a list that grows by [`push_sparingly`] and holds much of all memory.
pub fn trim_closely<V>(list: &mut Vec<V>) {
    if list.len() + list.len() / 8 + 32 < list.capacity() {
        list.shrink_to(list.len() + 16);
    }
}

/// The capacity that a map or set should shrink to. It is no less than now, unless most is unused.
pub fn fitting(length: usize, capacity: usize) -> usize {
    if length + 16 < capacity / 8 { 2 * length + 16 } else { capacity }
}

pub fn trim_map<V>(map: &mut KeyMap<V>) {
    map.shrink_to(fitting(map.len(), map.capacity()));
}

pub fn trim_set(set: &mut KeySet) {
    set.shrink_to(fitting(set.len(), set.capacity()));
}
