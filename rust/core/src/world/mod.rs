//! Everything that Smooth draws in one dimension, as a table by id.
//!
//! Commands and readings come in; writes and events go out. The world reads the game through a
//! [`Scene`], whose getters run no script, and never changes it: the caller does, afterwards.
//!
//! Every Smooth node, part and in-place target is one entry, and all take one path:
//!
//! | Moment | Call | What happens |
//! |---|---|---|
//! | A tick begins | [`World::begin_tick`] | Moves made in frames are taken in; nodes sit on their targets |
//! | It ends | [`World::end_tick`] | Each history is sampled, and waiting jumps are made |
//! | A frame begins | [`World::begin_frame`] | Pictures are drawn, and their nodes placed |
//! | Its scripts have run | [`World::redraw`] | The same, for what has changed since |
//! | It is rendered | [`World::render`] | The renderer is told what the nodes do not show |
//!
//! An entry's picture is its outer entry's picture times its own blend. Outer links never form a
//! circle. An entry at rest sleeps, and then costs only its readings.

mod ancestors;
mod drawing;
mod entry;
mod events;
mod explaining;
mod following;
mod jumps;
mod life;
mod linking;
mod placing;
mod prefetching;
mod reach;
mod rendering;
mod scene;
mod sleeping;
mod spaces;
mod table;
mod ticking;
mod time;

use std::collections::{BTreeSet, VecDeque};

pub use entry::Link;
pub use events::{Announcement, Events, Jumped, Problem};
pub use explaining::{Cover, Stride};
pub use life::Census;
pub use placing::Write;
pub use rendering::Drawn;
pub use scene::{Key, Kind, Scene};
pub use time::{Frame, Tick};

use self::entry::Entry;
use self::table::{Id, KeyMap, Table};
use crate::Space;
use crate::stages::Settings;

pub struct World<S: Space, T: Scene<S>> {
    scene: T,
    table: Table<Entry<S, T::Node>>,
    /// Each target and frame of reference, with a Smooth node that follows it.
    watchers: BTreeSet<(Key, Link, Id)>,
    /// Each target that is drawn in place, with the Smooth node that draws it.
    drawn_in_place: KeyMap<Id>,
    played_back: KeyMap<()>,
    /// Nodes whose entries have to be made, changed or dropped before anything else is done.
    stale: VecDeque<Key>,
    /// Nodes that are stale with all beneath them.
    stale_branches: Vec<Key>,
    /// Entries whose nodes have left the tree. They keep their past until the next tick or frame.
    absent: Vec<Id>,
    ancestors: Vec<Id>,
    awake: Vec<Id>,
    /// The awake Smooth nodes that are not steady, which each pass of this frame has to draw.
    unsteady: Vec<Id>,
    /// The steady ones that were placed within a parent, which a script may yet move.
    anchors: Vec<placing::Anchor<S, T::Node>>,
    /// Bodies that start from a node in this tick or frame.
    starts: Vec<(Id, Key)>,
    /// Smooth nodes that are yet to be placed, each after those that it depends on.
    unplaced: VecDeque<Id>,
    /// Nodes that are no longer ours, but which the renderer still draws as we told it.
    released: Vec<(Key, T::Node)>,
    events: Events<S, T::Node>,
    time: time::Time,
    /// The settings of every part.
    defaults: Settings<S>,
    /// Counts passes and calls, so that an entry can tell whether one has reached it.
    stamp: u64,
    /// The stamp of the pass that is under way.
    pass: u64,
    /// The last stamp before the engine last told nodes of their parents' moves.
    flushed: u64,
    /// Scratch space, so that no frame has to allocate.
    stack: Vec<Id>,
    batch: Vec<Write<S, T::Node>>,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    pub fn new(scene: T) -> Self {
        Self {
            scene,
            table: Table::default(),
            watchers: BTreeSet::new(),
            drawn_in_place: KeyMap::default(),
            played_back: KeyMap::default(),
            stale: VecDeque::new(),
            stale_branches: Vec::new(),
            absent: Vec::new(),
            ancestors: Vec::new(),
            awake: Vec::new(),
            unsteady: Vec::new(),
            anchors: Vec::new(),
            starts: Vec::new(),
            unplaced: VecDeque::new(),
            released: Vec::new(),
            events: Events::default(),
            time: time::Time::default(),
            defaults: Settings::default(),
            stamp: 0,
            pass: 0,
            flushed: 0,
            stack: Vec::new(),
            batch: Vec::new(),
        }
    }

    pub fn events(&mut self) -> &mut Events<S, T::Node> {
        &mut self.events
    }

    fn next_stamp(&mut self) -> u64 {
        self.stamp += 1;
        self.stamp
    }

    /// The Smooth nodes that want `node` as their target or frame of reference, usable or not.
    fn watchers_of(&self, node: Key, link: Link) -> impl Iterator<Item = Id> {
        self.watchers.range((node, link, Id::FIRST)..=(node, link, Id::LAST)).map(|(.., id)| *id)
    }

    fn all_watchers_of(&self, node: Key) -> impl Iterator<Item = Id> {
        self.watchers_of(node, Link::Target).chain(self.watchers_of(node, Link::Reference))
    }

    fn followers_of(&self, node: Key) -> impl Iterator<Item = Id> {
        let follows = move |id: &Id| self.table[*id].follower().target == Some(node);
        self.watchers_of(node, Link::Target).filter(follows)
    }

    fn riders_of(&self, node: Key) -> impl Iterator<Item = Id> {
        let rides = move |id: &Id| self.table[*id].follower().reference == Some(node);
        self.watchers_of(node, Link::Reference).filter(rides)
    }

    /// The settings of the Smooth node that draws an entry.
    #[inline]
    fn owner_settings<'a>(&'a self, entry: &'a Entry<S, T::Node>) -> &'a Settings<S> {
        let owner = entry.owner().and_then(|owner| self.table.get(owner)).unwrap_or(entry);
        owner.follower.as_ref().map_or(&self.defaults, |follower| &follower.settings)
    }
}
