//! Which rows a tick and a frame have to visit.
//!
//! Each row is in one [`State`], and only here can its motion be changed. So nothing can move
//! without leaving the states in which it is passed by.

use super::lists::{push_sparingly, trim, trim_closely};
use super::motion::{Motion, NO_FRAME};
use super::probe::Probe;
use super::scene::Scene;
use super::table::Id;
use crate::{Affine, Space};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    /// It has nothing to sample.
    #[default]
    Inert,
    /// Its history is still, and a probe stands in for it.
    Resting {
        shows_moves: bool,
        /// Whether it is known to sit right on its outer row, as most visuals do.
        is_on_outer: bool,
        index: u32,
    },
    /// Ticks sample it, but its picture is still, and frames pass it by.
    Asleep,
    Awake(Awake),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Awake {
    /// Whether the last picture will do until something changes.
    pub is_settled: bool,
    /// Whether it just goes on moving: it was last drawn from its history, with no jump involved,
    /// and only samples have changed that since. Ticks and frames need not ask all that again.
    pub is_steady: bool,
    /// Whether each later pass of this frame draws and places it again.
    pub is_revisited: bool,
}

/// The tag is its row's slot.
pub type RowProbe<S, T> = Probe<S, T, u32>;

/// A node, the global transform that a Smooth node's picture or write counts on it having, and that
/// Smooth node.
struct Anchor<S: Space, T: Scene<S>> {
    node: T::Node,
    expected: T::Transform,
    id: Id,
}

#[derive(Default)]
struct Slot {
    id: Option<Id>,
    state: State,
    /// Its motion's index. A Smooth node always has one. Any other row gives it up as it rests.
    motion: Option<u32>,
    /// Whether a Smooth node sleeps in this row, at any depth, and has to wake with it.
    holds_sleepers: bool,
}

pub struct Schedule<S: Space, T: Scene<S>> {
    slots: Vec<Slot>,
    /// Side by side, as every frame goes through them. Each has its row's slot in `movers`.
    motions: Vec<Motion<S>>,
    movers: Vec<u32>,
    /// The rows that are asleep or awake. Like the next, it may name rows that have gone.
    active: Vec<Id>,
    /// By whether they are Smooth nodes.
    awake: [Vec<Id>; 2],
    revisited: Vec<Id>,
    /// By whether their rows show the moves of frames.
    probes: [Vec<RowProbe<S, T>>; 2],
    /// For the Smooth nodes that are not revisited, what a script may yet move in this frame: the
    /// parent that a node was placed within, and a target whose moves show at once.
    anchors: Vec<Anchor<S, T>>,
    takes_shortcuts: bool,
}

impl<S: Space, T: Scene<S>> Schedule<S, T> {
    pub fn new(takes_shortcuts: bool) -> Self {
        let (slots, motions, movers, active, awake, revisited, probes, anchors) =
            Default::default();
        Self { slots, motions, movers, active, awake, revisited, probes, anchors, takes_shortcuts }
    }

    /// If not, every part has a row, and every row is awake and takes all steps in each pass.
    #[inline]
    pub fn takes_shortcuts(&self) -> bool {
        self.takes_shortcuts
    }

    /// A new row is inert.
    pub fn insert(&mut self, id: Id) {
        if id.slot() as usize == self.slots.len() {
            push_sparingly(&mut self.slots, Slot::default());
        }
        self.slots[id.slot() as usize].id = Some(id);
    }

    /// For a row that has none.
    pub fn give_motion(&mut self, id: Id, motion: Motion<S>) {
        self.slot_mut(id).motion = Some(self.motions.len() as u32);
        push_sparingly(&mut self.motions, motion);
        push_sparingly(&mut self.movers, id.slot());
    }

    fn drop_motion(&mut self, id: Id) {
        let Some(index) = self.slot_mut(id).motion.take() else { return };
        self.motions.swap_remove(index as usize);
        self.movers.swap_remove(index as usize);
        if let Some(moved) = self.movers.get(index as usize) {
            self.slots[*moved as usize].motion = Some(index);
        }
    }

    /// Returns the row's probe, if it was resting.
    pub fn remove(&mut self, id: Id) -> Option<RowProbe<S, T>> {
        let probe = self.take_probe(id);
        self.drop_motion(id);
        *self.slot_mut(id) = Slot::default();
        probe
    }

    #[inline(always)]
    fn slot(&self, id: Id) -> &Slot {
        let slot = &self.slots[id.slot() as usize];
        debug_assert_eq!(slot.id, Some(id));
        slot
    }

    #[inline(always)]
    fn slot_mut(&mut self, id: Id) -> &mut Slot {
        let slot = &mut self.slots[id.slot() as usize];
        debug_assert_eq!(slot.id, Some(id));
        slot
    }

    /// A row that has gone is inert.
    #[inline(always)]
    pub fn state(&self, id: Id) -> State {
        let slot = self.slots.get(id.slot() as usize).filter(|slot| slot.id == Some(id));
        slot.map_or(State::Inert, |slot| slot.state)
    }

    #[inline(always)]
    pub fn awake_state(&self, id: Id) -> Option<Awake> {
        if let State::Awake(awake) = self.state(id) { Some(awake) } else { None }
    }

    #[inline]
    pub fn is_active(&self, id: Id) -> bool {
        matches!(self.state(id), State::Asleep | State::Awake(_))
    }

    #[inline]
    pub fn is_awake(&self, id: Id) -> bool {
        self.awake_state(id).is_some()
    }

    #[inline]
    pub fn is_steady(&self, id: Id) -> bool {
        self.awake_state(id).is_some_and(|awake| awake.is_steady)
    }

    #[inline]
    pub fn is_settled(&self, id: Id) -> bool {
        self.awake_state(id).is_none_or(|awake| awake.is_settled)
    }

    #[inline]
    pub fn active(&self) -> &[Id] {
        &self.active
    }

    #[inline]
    pub fn awake(&self, of_followers: bool) -> &[Id] {
        &self.awake[usize::from(of_followers)]
    }

    #[inline]
    pub fn revisited(&self) -> &[Id] {
        &self.revisited
    }

    #[inline(always)]
    pub fn try_motion(&self, id: Id) -> Option<&Motion<S>> {
        self.motions.get(self.slot(id).motion? as usize)
    }

    /// The row is active, or a Smooth node's.
    #[inline(always)]
    pub fn motion(&self, id: Id) -> &Motion<S> {
        self.try_motion(id).expect("the row has a motion")
    }

    /// For a sample or a picture of an active row, which leave it steady. Any other change goes
    /// through [`Self::activate`].
    #[inline(always)]
    pub fn motion_mut(&mut self, id: Id) -> &mut Motion<S> {
        debug_assert!(self.is_active(id), "a probe would not hear of the change");
        let index = self.slot(id).motion.expect("an active row has a motion");
        &mut self.motions[index as usize]
    }

    /// Has ticks sample a row that has a motion.
    #[inline]
    pub fn activate(&mut self, id: Id) -> &mut Motion<S> {
        match &mut self.slot_mut(id).state {
            State::Awake(awake) => awake.is_steady = false,
            State::Asleep => {}
            State::Inert | State::Resting { .. } => {
                self.take_probe(id);
                self.slot_mut(id).state = State::Asleep;
                push_sparingly(&mut self.active, id);
            }
        }
        self.motion_mut(id)
    }

    /// Has frames draw an active row. Returns whether Smooth nodes sleep in it.
    #[inline]
    pub fn wake(&mut self, id: Id, is_follower: bool) -> bool {
        self.motion_mut(id).drawn_frame = NO_FRAME;
        match &mut self.slot_mut(id).state {
            State::Awake(awake) => awake.is_settled = false,
            state => {
                *state = State::Awake(Awake::default());
                push_sparingly(&mut self.awake[usize::from(is_follower)], id);
            }
        }
        self.take_sleepers(id)
    }

    /// Returns whether Smooth nodes sleep in the row, which the caller then wakes.
    #[inline]
    pub fn take_sleepers(&mut self, id: Id) -> bool {
        std::mem::take(&mut self.slot_mut(id).holds_sleepers)
    }

    pub fn note_sleeper_in(&mut self, id: Id) {
        self.slot_mut(id).holds_sleepers = true;
    }

    #[inline(always)]
    fn edit_awake(&mut self, id: Id, edit: impl FnOnce(&mut Awake)) {
        if let State::Awake(awake) = &mut self.slot_mut(id).state {
            edit(awake);
        }
    }

    #[inline(always)]
    pub fn set_settled(&mut self, id: Id, is_settled: bool) {
        self.edit_awake(id, |awake| awake.is_settled = is_settled);
    }

    #[inline]
    pub fn set_steady(&mut self, id: Id, is_steady: bool) {
        let is_steady = is_steady && self.takes_shortcuts;
        self.edit_awake(id, |awake| awake.is_steady = is_steady);
    }

    /// For a Smooth node, in a frame.
    #[inline]
    pub fn revisit(&mut self, id: Id) {
        if self.awake_state(id).is_some_and(|awake| !awake.is_revisited) {
            self.edit_awake(id, |awake| awake.is_revisited = true);
            push_sparingly(&mut self.revisited, id);
        }
    }

    /// Has a Smooth node wake in this frame if `node` is moved from this global transform.
    #[inline(always)]
    pub fn anchor(&mut self, id: Id, node: &T::Node, expected: T::Transform) {
        if self.awake_state(id).is_some_and(|awake| !awake.is_revisited) {
            push_sparingly(&mut self.anchors, Anchor { node: node.clone(), expected, id });
        }
    }

    /// The rows whose anchors have moved.
    pub fn moved_anchors(&self, scene: &T) -> Vec<Id> {
        // The anchor of a row that was linked anew may have left the tree.
        let holds = |id: Id| self.awake_state(id).is_some_and(|awake| !awake.is_revisited);
        let has_moved = |it: &Anchor<S, T>| scene.transform(&it.node, true) != Some(it.expected);
        self.anchors.iter().filter(|it| holds(it.id) && has_moved(it)).map(|it| it.id).collect()
    }

    pub fn begin_frame(&mut self) {
        while let Some(id) = self.revisited.pop() {
            if self.is_awake(id) {
                self.edit_awake(id, |awake| awake.is_revisited = false);
            }
        }
        self.anchors.clear();
    }

    /// For an awake row. Call [`Self::prune`] before any row is woken or activated.
    pub fn put_to_sleep(&mut self, id: Id) {
        self.slot_mut(id).state = State::Asleep;
    }

    /// For a row that is not awake. Without a probe it is inert. Call [`Self::prune`] as above.
    pub fn put_to_rest(
        &mut self,
        id: Id,
        probe: Option<(Probe<S, T, ()>, bool)>,
        is_follower: bool,
    ) {
        let state = probe.map_or(State::Inert, |(probe, shows_moves)| {
            let probes = &mut self.probes[usize::from(shows_moves)];
            let is_on_outer = probe.expected == T::pack(&S::Affine::IDENTITY);
            push_sparingly(probes, probe.with_tag(id.slot()));
            State::Resting { shows_moves, is_on_outer, index: probes.len() as u32 - 1 }
        });
        self.slot_mut(id).state = state;
        if !is_follower {
            self.drop_motion(id);
        }
    }

    #[inline]
    pub fn probe(&self, id: Id) -> Option<&RowProbe<S, T>> {
        let State::Resting { shows_moves, index, .. } = self.state(id) else { return None };
        self.probes[usize::from(shows_moves)].get(index as usize)
    }

    /// Has a resting part asked whether it is visible.
    pub fn note_hidden(&mut self, id: Id) {
        if let State::Resting { shows_moves, index, .. } = self.state(id) {
            self.probes[usize::from(shows_moves)][index as usize].is_hidden = true;
        }
    }

    fn take_probe(&mut self, id: Id) -> Option<RowProbe<S, T>> {
        let State::Resting { shows_moves, index, .. } = self.slot(id).state else { return None };
        let probes = &mut self.probes[usize::from(shows_moves)];
        let probe = probes.swap_remove(index as usize);
        if let Some(moved) = probes.get(index as usize)
            && let State::Resting { index: old, .. } = &mut self.slots[moved.tag as usize].state
        {
            *old = index;
        }
        Some(probe)
    }

    /// The resting rows that have changed since their last reading.
    pub fn changed_in_tick(&self, scene: &T) -> Vec<Id> {
        let mut changed = Vec::new();
        for probes in &self.probes {
            let probes = probes.iter().filter(|probe| probe.has_changed(scene));
            changed.extend(probes.filter_map(|probe| self.slots[probe.tag as usize].id));
        }
        changed
    }

    /// Those of them that show the moves of frames.
    pub fn changed_between_ticks(&self, scene: &T) -> Vec<Id> {
        let probes = self.probes[1].iter().filter(|probe| probe.has_changed(scene));
        probes.filter_map(|probe| self.slots[probe.tag as usize].id).collect()
    }

    /// Takes the rows that have left a state out of its list, and gives back what a crowd has left.
    pub fn prune(&mut self) {
        let (mut active, mut awake) =
            (std::mem::take(&mut self.active), std::mem::take(&mut self.awake));
        active.retain(|id| self.is_active(*id));
        awake.iter_mut().for_each(|list| list.retain(|id| self.is_awake(*id)));
        (self.active, self.awake) = (active, awake);
        while self.slots.pop_if(|slot| slot.id.is_none()).is_some() {}
        trim(&mut self.slots, 0);
        trim_closely(&mut self.motions);
        trim(&mut self.movers, 0);
        trim(&mut self.active, 0);
        self.awake.iter_mut().for_each(|list| trim(list, 0));
        self.probes.iter_mut().for_each(trim_closely);
        trim(&mut self.revisited, 0);
        self.anchors.clear();
        trim(&mut self.anchors, self.awake[1].len());
    }

    /// Asserts that each row is in just the lists that its state says.
    pub fn check(&self) {
        let count =
            |is_in: fn(&State) -> bool| self.slots.iter().filter(|it| is_in(&it.state)).count();
        let active = self.active.iter().filter(|id| self.is_active(**id));
        assert!(active.clone().all(|id| self.try_motion(*id).is_some()));
        assert_eq!(active.count(), count(|it| matches!(it, State::Asleep | State::Awake(_))));
        let awake = self.awake.iter().flatten().filter(|id| self.is_awake(**id));
        assert_eq!(awake.count(), count(|it| matches!(it, State::Awake(_))));
        for probe in self.probes.iter().flatten() {
            let own = self.slots[probe.tag as usize].id.and_then(|id| self.probe(id));
            assert!(own.is_some_and(|own| std::ptr::eq(own, probe)));
        }
        for (index, slot) in (0..).zip(&self.movers) {
            assert_eq!(self.slots[*slot as usize].motion, Some(index));
        }
        let probes: usize = self.probes.iter().map(Vec::len).sum();
        assert_eq!(probes, count(|it| matches!(it, State::Resting { .. })));
    }
}
