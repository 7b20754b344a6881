//! Everything that Smooth draws in one dimension, as a table by id.
//!
//! Commands and readings come in; writes and events go out. The world reads the game through a
//! [`Scene`], whose getters run no script, and never moves anything: the caller does, afterwards.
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
//! circle. An entry whose picture is still sleeps, and frames pass it by. One whose history is
//! still too rests, and then costs only its readings. A Smooth node that just goes on moving is
//! steady: it takes the same steps, but skips the questions whose answers cannot have changed.

mod ancestors;
mod circles;
mod drawing;
mod entry;
mod events;
mod explaining;
mod follower;
mod following;
mod jumps;
mod life;
mod linking;
mod motion;
mod muting;
mod passes;
mod placing;
mod prefetching;
mod reach;
mod rendering;
mod resting;
mod scene;
mod sleeping;
mod spaces;
mod staging;
mod table;
mod ticking;
mod time;
mod walking;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub use events::{Announcement, Events, Jumped, Problem};
pub use explaining::{Cover, Stride};
pub use follower::Link;
pub use life::Census;
pub use placing::Write;
pub use rendering::{Drawn, Renderer};
pub use scene::{Access, Key, Kind, Scene, Visual};
pub use time::{Frame, Tick};

use self::entry::Entry;
use self::follower::RecentSettings;
use self::resting::Probe;
use self::table::{Id, KeyMap, Table, trim, trim_map};
use crate::history::Reading;
use crate::stages::{Settings, Springs};
use crate::{Pose, Space};

pub struct World<S: Space, T: Scene<S>> {
    scene: T,
    table: Table<Entry<S, T>>,
    /// By [`Link`], each target and frame of reference, with a Smooth node that follows it.
    watchers: [BTreeSet<(Key, Id)>; 2],
    /// For a Smooth node, each target and frame of reference that would have closed a circle.
    refused: BTreeMap<(Key, Link), Key>,
    /// Each target that is drawn in place, with the Smooth node that draws it.
    drawn_in_place: KeyMap<Id>,
    played_back: KeyMap<()>,
    /// The nodes that have had a camera with limits at or beneath them since they entered the tree.
    camera_carriers: KeyMap<()>,
    /// Nodes whose entries have to be made, changed or dropped before anything else is done.
    stale: VecDeque<Key>,
    /// Nodes that are stale with all beneath them.
    stale_branches: Vec<Key>,
    /// Entries whose nodes have left the tree. They keep their past until the next tick or frame.
    absent: Vec<Id>,
    ancestors: Vec<Id>,
    /// The entries that ticks visit, and those of them that frames do.
    active: Vec<Id>,
    awake: Vec<Id>,
    /// For the resting entries, by whether they show the moves of frames.
    probes: [Vec<Probe<S, T>>; 2],
    /// The awake Smooth nodes that each later pass of this frame has to draw and place again.
    revisited: Vec<Id>,
    /// For the others, what a script may yet move: the parent that a node was placed within, and a
    /// target whose moves show at once.
    anchors: Vec<Probe<S, T>>,
    /// The Smooth nodes that this frame has drawn on another entry's frame of reference.
    riders: Vec<Id>,
    /// Whether anything has been linked since the anchors were last checked.
    has_relinked: bool,
    /// The Smooth nodes that were written after the engine last told nodes of their parents' moves.
    /// `None` until it has done so in this frame.
    written_late: Option<Vec<Id>>,
    /// This tick's readings of frames of reference.
    reference_readings: KeyMap<Reading<S>>,
    /// The entries whose last step has yet to be held against a teleport distance.
    limited: Vec<Id>,
    /// Bodies that start from a node in this tick or frame.
    starts: Vec<(Id, Key)>,
    /// Smooth nodes that are yet to be placed, each after those that it depends on.
    unplaced: Vec<Id>,
    /// How many of those have had their turn.
    placed: usize,
    /// Nodes that are no longer ours, but which the renderer still draws as we told it.
    released: Vec<T::Node>,
    events: Events<S, T>,
    time: time::Time,
    /// The settings of every part.
    defaults: Arc<Settings<S>>,
    recent_settings: RecentSettings<S>,
    /// Counts passes and calls, so that an entry can tell whether one has reached it.
    stamp: u64,
    /// The stamp of the pass that is under way.
    pass: u64,
    walk: walking::Walk<T::Node>,
    springs: Option<Springs<S>>,
    /// The picture that was last split for a rider. The next rider most often wants the same.
    last_reference: Option<(S::Affine, Pose<S>)>,
    /// Scratch space, so that no frame has to allocate.
    stack: Vec<Id>,
    batch: Vec<Write<S, T>>,
}

impl<S: Space, T: Scene<S>> World<S, T> {
    pub fn new(scene: T) -> Self {
        Self {
            scene,
            table: Table::default(),
            watchers: Default::default(),
            refused: BTreeMap::new(),
            drawn_in_place: KeyMap::default(),
            played_back: KeyMap::default(),
            camera_carriers: KeyMap::default(),
            stale: VecDeque::new(),
            stale_branches: Vec::new(),
            absent: Vec::new(),
            ancestors: Vec::new(),
            active: Vec::new(),
            awake: Vec::new(),
            probes: Default::default(),
            revisited: Vec::new(),
            anchors: Vec::new(),
            riders: Vec::new(),
            has_relinked: false,
            written_late: None,
            reference_readings: KeyMap::default(),
            limited: Vec::new(),
            starts: Vec::new(),
            unplaced: Vec::new(),
            placed: 0,
            released: Vec::new(),
            events: Events::default(),
            time: time::Time::default(),
            defaults: Arc::default(),
            recent_settings: RecentSettings::default(),
            stamp: 0,
            pass: 0,
            walk: walking::Walk::default(),
            springs: None,
            last_reference: None,
            stack: Vec::new(),
            batch: Vec::new(),
        }
    }

    pub fn events(&mut self) -> &mut Events<S, T> {
        &mut self.events
    }

    /// Gives back the memory of lists that a crowd has left.
    fn trim(&mut self) {
        let (active, awake) = (self.active.len(), self.awake.len());
        trim(&mut self.active, active);
        trim(&mut self.stack, active);
        trim(&mut self.ancestors, active);
        trim(&mut self.starts, active);
        trim(&mut self.limited, active);
        trim(&mut self.awake, awake);
        let revisited = self.revisited.len();
        trim(&mut self.revisited, revisited);
        trim(&mut self.anchors, awake);
        trim(&mut self.riders, awake);
        trim(&mut self.unplaced, awake);
        for probes in &mut self.probes {
            let length = probes.len();
            trim(probes, length);
        }
        trim(&mut self.stale_branches, 0);
        trim_map(&mut self.drawn_in_place);
        trim_map(&mut self.played_back);
        trim_map(&mut self.camera_carriers);
        trim_map(&mut self.reference_readings);
        self.table.trim();
    }

    fn next_stamp(&mut self) -> u64 {
        self.stamp += 1;
        self.stamp
    }

    /// The Smooth nodes that want `node` as their target or frame of reference, usable or not.
    fn watchers_of(&self, node: Key, link: Link) -> impl Iterator<Item = Id> {
        self.watchers[link as usize].range((node, Id::FIRST)..=(node, Id::LAST)).map(|(_, id)| *id)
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
    fn owner_settings<'a>(&'a self, entry: &'a Entry<S, T>) -> &'a Settings<S> {
        let owner = entry.owner().and_then(|owner| self.table.get(owner)).unwrap_or(entry);
        owner.follower.as_ref().map_or(&self.defaults, |follower| &follower.settings)
    }
}
