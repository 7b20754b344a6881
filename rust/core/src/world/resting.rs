//! Which entries a tick has to visit.
//!
//! The engine tells nobody that a node has moved, so whatever rests still has to be read. A probe
//! does that in its entry's stead, from a list that holds nothing else. A move activates the entry,
//! and so must anything that changes its motion.

use super::entry::{Activity, Entry, Role, Source};
use super::motion::Motion;
use super::table::{Cursor, Id, SlotIndex, push_sparingly};
use super::{Scene, World};
use crate::history::History;
use crate::{Affine, Space, is_usable};

/// A node, and where it is expected to be.
pub struct Probe<S: Space, T: Scene<S>> {
    pub node: T::Node,
    pub expected: T::Transform,
    /// Its entry.
    pub slot: SlotIndex,
    pub is_global: bool,
    /// A part is not told when it is shown, so a hidden one is asked.
    pub is_hidden: bool,
    /// Most visuals sit right on their parents, and have their pictures.
    pub is_identity: bool,
}

impl<S: Space, T: Scene<S>> Probe<S, T> {
    #[inline(always)]
    pub fn new(id: Id, node: T::Node, is_global: bool, expected: T::Transform) -> Self {
        let is_identity = !is_global && expected == T::pack(&S::Affine::IDENTITY);
        Self { node, expected, slot: id.slot(), is_global, is_hidden: false, is_identity }
    }

    #[inline(always)]
    pub fn has_moved(&self, scene: &T) -> bool {
        scene.transform(&self.node, self.is_global) != Some(self.expected)
    }
}

impl<S: Space, T: Scene<S>> World<S, T> {
    /// The entry's motion, to change it.
    #[inline]
    pub(super) fn activate(&mut self, id: Id) -> &mut Motion<S> {
        if self.table[id].activity != Activity::Active {
            self.end_rest(id);
        }
        self.table[id].is_steady = false;
        self.table[id].motion_mut()
    }

    #[cold]
    fn end_rest(&mut self, id: Id) {
        let entry = &self.table[id];
        if entry.motion.is_none() {
            let history = if entry.is_sampled {
                History::resting(&self.seen(id))
            } else {
                History::default()
            };
            let mut motion = Motion::new(history);
            if let Some(picture) = Some(self.last_drawn(id)).filter(is_usable) {
                motion.set_picture(picture);
                motion.has_picture = true;
            }
            self.table[id].motion = Some(Box::new(motion));
        }
        self.drop_probe(id);
        self.table[id].activity = Activity::Active;
        push_sparingly(&mut self.active, id);
    }

    pub(super) fn drop_probe(&mut self, id: Id) {
        let entry = &mut self.table[id];
        if let Activity::Probed(index) = std::mem::replace(&mut entry.activity, Activity::Inert) {
            let probes = &mut self.probes[usize::from(entry.shows_moves)];
            probes.swap_remove(index as usize);
            if let Some(moved) = probes.get(index as usize).and_then(|it| self.table.at(it.slot)) {
                let moved = moved.id();
                self.table[moved].activity = Activity::Probed(index);
            }
        }
    }

    /// Where an entry's target was last seen, in the space of its history.
    pub(super) fn seen(&self, id: Id) -> S::Affine {
        match &self.table[id].motion {
            Some(motion) => *motion.history.seen(),
            None => self
                .probe(&self.table[id])
                .map_or(S::Affine::IDENTITY, |probe| T::unpack(&probe.expected)),
        }
    }

    fn probe(&self, entry: &Entry<S, T>) -> Option<&Probe<S, T>> {
        let Activity::Probed(index) = entry.activity else { return None };
        self.probes[usize::from(entry.shows_moves)].get(index as usize)
    }

    /// The probe of a resting part, if that is still where it rests.
    #[inline(always)]
    pub(super) fn unmoved_probe(&self, part: &Entry<S, T>) -> Option<&Probe<S, T>> {
        let Activity::Probed(index) = part.activity else { return None };
        let probe = self.probes[1].get(index as usize)?;
        // Where the renderer nests, `top_level` changes no transform that a probe would notice.
        let has_changed = probe.has_moved(&self.scene)
            || (T::RENDERER_NESTS && part.has_changed_space(&self.scene));
        (!has_changed).then_some(probe)
    }

    /// Calls `found` for each entry whose probe in a list has moved or been shown.
    #[inline(always)]
    pub(super) fn find_moved(
        &mut self,
        list: impl Fn(&Self) -> &[Probe<S, T>],
        mut found: impl FnMut(&mut Self, Id),
    ) {
        let (mut moved, probes) = (std::mem::take(&mut self.stack), list(self));
        for (index, probe) in probes.iter().enumerate() {
            Self::prefetch_probe(probes, index);
            if probe.has_moved(&self.scene)
                || (probe.is_hidden && self.scene.is_visible(&probe.node))
            {
                moved.extend(self.table.at(probe.slot).map(Cursor::id));
            }
        }
        moved.drain(..).for_each(|id| found(self, id));
        self.stack = moved;
    }

    pub(super) fn probe_after_tick(&mut self) {
        for list in 0..2 {
            self.find_moved(|world| &world.probes[list], |world, id| _ = world.activate(id));
        }
    }

    /// For the resting entries that show the moves of frames.
    pub(super) fn probe_between_ticks(&mut self) {
        self.find_moved(|world| &world.probes[1], Self::follow_frames);
    }

    /// A part that is animated in frames has no past to keep, and rests wherever it is put.
    fn follow_frames(&mut self, id: Id) {
        let entry = &self.table[id];
        let can_rest =
            entry.motion.is_none() && !entry.is_hidden && !self.time.frame.engine_interpolates;
        match (entry.activity, self.sleeping_blend(entry, None)) {
            (Activity::Probed(index), Some(live)) if can_rest => {
                let probe = &mut self.probes[1][index as usize];
                (probe.expected, probe.is_identity) = (T::pack(&live), false);
            }
            _ => _ = self.activate(id),
        }
    }

    /// Call it at the end of a tick, when those that can are asleep.
    pub(super) fn send_to_rest(&mut self) {
        let mut active = std::mem::take(&mut self.active);
        active.retain(|id| self.table.get(*id).is_some_and(|it| it.is_awake) || !self.rest(*id));
        self.active = active;
    }

    /// Returns whether the entry, which is not awake, now rests or is gone.
    fn rest(&mut self, id: Id) -> bool {
        let Some(entry) = self.table.get(id) else { return true };
        let (motion, is_follower) = (entry.motion(), entry.role == Role::Follower);
        // What lies in it needs its picture, and a part is not told when it is resumed.
        let needs_motion = motion.drawn_frame == self.time.frame.number
            || motion.stages.is_some()
            || motion.history.is_paused()
            || entry.node.is_none();
        // A node that was paused before it had a past sits on its target until it is resumed.
        let has_yet_to_start =
            motion.history.is_fresh() && entry.follower.as_ref().is_some_and(|it| it.is_paused);
        let is_sampled = entry.is_sampled && !has_yet_to_start;
        if (needs_motion && !is_follower) || (is_sampled && !motion.history.is_idle()) {
            return false;
        }
        let activity = match (entry.source, entry.source_node()) {
            _ if !is_sampled => Activity::Inert,
            (Source::Fixed, _) => Activity::Inert,
            (Source::Local | Source::Global, Some(node)) => {
                let probes = &mut self.probes[usize::from(entry.shows_moves)];
                let seen = T::pack(motion.history.seen());
                let probe = Probe::new(id, node.clone(), entry.source == Source::Global, seen);
                push_sparingly(
                    probes,
                    Probe { is_hidden: entry.is_hidden && !is_follower, ..probe },
                );
                Activity::Probed(probes.len() as u32 - 1)
            }
            _ => return false,
        };
        let entry = &mut self.table[id];
        entry.activity = activity;
        entry.motion.take_if(|_| !is_follower);
        true
    }
}
