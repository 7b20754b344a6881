//! Hints about the memory that a loop is about to need. They change nothing but its speed.
//!
//! A crowd does not fit in a core's cache, and waiting for it is most of what a pass costs. What an
//! entry points to can be asked for only once the entry itself has come, so each hint has stages.

use super::entry::{Activity, Entry, Source};
use super::resting::Probe;
use super::table::{Cursor, Id, trim};
use super::time::Phase;
use super::{Access, Scene, World};
use crate::Space;

/// How many turns of a loop one stage is ahead of the next.
const STAGE: usize = 4;

/// The probes that the last frame's walk through the pictures came to, in their order. A tree gives
/// no way to look ahead, but one frame's walk is much like the last's.
#[derive(Default)]
pub struct Route {
    probes: Vec<u32>,
    step: usize,
}

impl Route {
    pub fn len(&self) -> usize {
        self.step
    }

    pub fn finish(&mut self) {
        self.probes.truncate(self.step);
        trim(&mut self.probes, std::mem::take(&mut self.step));
    }
}

impl<S: Space, T: Scene<S>> World<S, T> {
    #[inline(always)]
    fn ahead(&self, list: &[Id], index: usize, stages: usize) -> Option<&Entry<S, T>> {
        self.table.at(list.get(index + stages * STAGE)?.slot()).map(Cursor::row)
    }

    #[inline(always)]
    pub(super) fn prefetch_probe(probes: &[Probe<S, T>], index: usize) {
        if let Some(probe) = probes.get(index + 4 * STAGE) {
            T::prefetch_node(
                &probe.node,
                if probe.is_global { Access::Unmoved } else { Access::Local },
            );
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_samples(&self, index: usize) {
        if let Some(entry) = self.ahead(&self.active, index, 2) {
            entry.motion.iter().for_each(|motion| T::prefetch(&motion.history));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.settings));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.reference));
        }
        if let Some(entry) = self.ahead(&self.active, index, 1)
            && let Some(node) = entry.source_node()
        {
            T::prefetch_node(
                node,
                if entry.source == Source::Global { Access::Moved } else { Access::Local },
            );
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_awake(&self, index: usize) {
        if let Some(motion) = self.ahead(&self.awake, index, 2).and_then(|it| it.motion.as_ref()) {
            T::prefetch(&motion.drawn_frame);
            T::prefetch(motion.picture());
            T::prefetch(motion.history.span());
        }
        if let Some(entry) = self.ahead(&self.awake, index, 1)
            && let Some(stages) = entry.stages()
        {
            T::prefetch(stages);
            T::prefetch(&entry.motion().drawn_in);
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.settings));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.reference));
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_unplaced(&self) {
        if let Some(entry) = self.ahead(&self.unplaced, self.placed, 2) {
            entry.motion.iter().for_each(|motion| T::prefetch(motion.picture()));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.settings));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.placement));
            entry.follower.iter().for_each(|follower| T::prefetch(&follower.reference));
        }
        if let Some(entry) = self.ahead(&self.unplaced, self.placed, 1) {
            if self.time.phase == Phase::Frame {
                entry.parent().into_iter().for_each(|node| T::prefetch_node(node, Access::Unmoved));
            }
            entry.node.iter().for_each(|node| T::prefetch_node(node, Access::Moved));
        }
    }

    /// In place, the first visual is most often two entries down: past the target.
    #[inline(always)]
    pub(super) fn prefetch_pictures(&self, index: usize) {
        let at = |stages: usize| self.table.at(self.awake.get(index + stages * STAGE)?.slot());
        at(4).into_iter().for_each(|cursor| T::prefetch(cursor.memory()));
        if let Some(cursor) = at(2) {
            cursor.row().motion.iter().for_each(|motion| T::prefetch(motion.picture()));
            cursor.first_inner().into_iter().for_each(|inner| T::prefetch(inner.memory()));
        }
        if T::RENDERER_NESTS {
            // Its items need no picture, and so are on no route.
            let second = at(1).and_then(Cursor::first_inner).and_then(Cursor::first_inner);
            second.into_iter().for_each(|inner| T::prefetch(inner.memory()));
        }
    }

    /// For the walk through the pictures, which is at this resting part.
    #[inline(always)]
    pub(super) fn prefetch_route(&self, route: &mut Route, part: &Entry<S, T>) {
        let Activity::Probed(index) = part.activity else { return };
        let ([_, probes], Route { probes: route, step }) = (&self.probes, route);
        let ahead = |stages: usize| probes.get(*route.get(*step + stages * STAGE)? as usize);
        ahead(3).into_iter().for_each(T::prefetch);
        if let Some(probe) = ahead(2) {
            T::prefetch_node(&probe.node, Access::Local);
            self.table.at(probe.slot).into_iter().for_each(|part| T::prefetch(part.memory()));
        }
        match route.get_mut(*step) {
            Some(known) => *known = index,
            None => route.push(index),
        }
        *step += 1;
    }
}
