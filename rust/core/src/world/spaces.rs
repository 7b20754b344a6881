//! Reading targets, and getting from an entry's own space to global space.
//!
//! An entry has three global transforms: as it is simulated, as it was at each end of its span, and
//! as it was last drawn. Each is a product along its outer entries.

use super::entry::{Entry, Role, Source};
use super::table::Id;
use super::time::Phase;
use super::{Key, Scene, World};
use crate::history::{Arrival, FAST_TURN, Mode, Momentum, Reading};
use crate::{Affine, Matrix, Space, Vector, is_usable};

impl<S: Space, T: Scene<S>> World<S, T> {
    /// The target as it is now, in the space of its history. It may be unusable.
    #[inline(always)]
    pub(super) fn read(&self, entry: &Entry<S, T>) -> Option<S::Affine> {
        match entry.source {
            Source::Missing => None,
            Source::Fixed => Some(S::Affine::IDENTITY),
            Source::Local | Source::Global => {
                let is_global = entry.source == Source::Global;
                self.scene.transform(entry.source_node()?, is_global).as_ref().map(T::unpack)
            }
            Source::Chain => self.read_chain(entry),
        }
    }

    /// A product of local transforms is exactly constant while they are.
    #[cold]
    fn read_chain(&self, entry: &Entry<S, T>) -> Option<S::Affine> {
        let (own, mut above) = (
            self.scene.local(entry.source_node()?)?,
            entry.follower().others.as_ref()?.chain.iter(),
        );
        above.try_fold(own, |below, node| Some(self.scene.local(node)? * below))
    }

    /// Like [`Self::read`], at any moment and only if it is usable.
    #[inline]
    pub(super) fn read_live(&self, id: Id) -> Option<S::Affine> {
        let entry = &self.table[id];
        let live = match entry.follower.as_deref() {
            // Between ticks, the engine has a target that lies in a picture where that is drawn.
            Some(follower) if follower.reference.is_some() => self.simulated(follower.target?),
            _ => self.read(entry),
        };
        live.filter(is_usable)
    }

    /// Adds to a transform what else is known of the target at the end of this tick.
    #[inline]
    pub(super) fn reading(&self, id: Id, transform: S::Affine) -> Reading<S> {
        let (entry, mut reading) = (&self.table[id], Reading::new(transform));
        let is_waiting = entry.motion().history.is_waiting();
        if entry.spins || is_waiting {
            reading.momentum = self.momentum(id);
        }
        if is_waiting {
            reading.arrival = match self.arrival(id) {
                Arrival::Ahead(by) => Arrival::Ahead(self.in_space_of(id, &by)),
                other => other,
            };
        }
        reading
    }

    /// Whether a Smooth node's momentum would change the sample of a history that runs.
    #[inline]
    pub(super) fn needs_momentum(&self, entry: &Entry<S, T>) -> bool {
        let body = entry.follower().others.as_ref().and_then(|it| it.spinning_body.as_ref());
        let length = self.time.tick_lengths[0] as f32;
        let is_fast = |node| self.scene.spin_bound(node) * length * length > FAST_TURN * FAST_TURN;
        entry.mode == Mode::Curved || body.or(entry.source_node()).is_some_and(is_fast)
    }

    #[inline(never)]
    pub(super) fn momentum(&self, id: Id) -> Option<Momentum<S>> {
        let (entry, length) = (&self.table[id], self.time.tick_lengths[0] as f32);
        if let Some(body) =
            entry.follower.as_ref().and_then(|it| it.others.as_ref()?.spinning_body.as_ref())
        {
            return Some(Momentum { step: None, ..self.scene.momentum(body, length)? });
        }
        let (Source::Local | Source::Global) = entry.source else { return None };
        let global = self.scene.momentum(entry.source_node()?, length)?;
        let Some(outer) = self.table.outer(id) else { return Some(global) };
        let inward = self.last_drawn(outer).basis().try_inverse()?;
        let step = global.step.map(|step| inward.apply(step));
        Some(Momentum { step, turn: S::carry_spin(inward, global.turn) })
    }

    /// When the jump shows that waits on this entry.
    #[cold]
    fn arrival(&self, id: Id) -> Arrival<S> {
        self.table[id].motion().jump.1.map_or(Arrival::Now, |body| self.scene.arrival(body))
    }

    /// A global move, in the space of an entry's history.
    pub(super) fn in_space_of(&self, id: Id, by: &S::Affine) -> S::Affine {
        let outer = self.table.outer(id).map(|outer| self.simulated_entry(outer));
        outer.and_then(|outer| (*by * outer).relative_to(&outer)).unwrap_or(*by)
    }

    /// Where a node would be if no Smooth node above it lagged.
    pub(super) fn simulated(&self, key: Key) -> Option<S::Affine> {
        match self.table.find(key).filter(|id| self.table[*id].node.is_some()) {
            Some(id) => Some(self.simulated_entry(id)),
            None => self.scene.global(&self.scene.node(key)?),
        }
    }

    pub(super) fn simulated_entry(&self, id: Id) -> S::Affine {
        self.compose(id, |id| {
            let entry = &self.table[id];
            let live = if entry.is_manual() { None } else { self.read(entry) };
            live.unwrap_or_else(|| self.seen(id))
        })
    }

    /// The entry at the start and at the end of its span.
    pub(super) fn past(&self, id: Id) -> [S::Affine; 2] {
        // Linking asks this before every entry has heard that its target has left the tree.
        let is_readable = |entry: &Entry<S, T>| {
            entry.source_node().is_none_or(|node| self.scene.is_in_tree(T::key(node)))
        };
        [true, false].map(|is_start| {
            self.compose(id, |id| match (&self.table[id], self.table[id].motion.as_deref()) {
                (entry, _) if entry.is_fresh() && is_readable(entry) => self.fresh_place(id),
                (entry, Some(it)) if is_start && entry.is_blended && it.history.moves() => {
                    it.history.span().from.affine()
                }
                _ => self.seen(id),
            })
        })
    }

    /// An entry without a past is taken to have been where it is.
    fn fresh_place(&self, id: Id) -> S::Affine {
        let entry = &self.table[id];
        let is_present = entry.node.is_some() && !entry.has_left;
        is_present.then(|| self.read(entry)).flatten().unwrap_or_else(|| self.seen(id))
    }

    fn compose(&self, id: Id, own: impl Fn(Id) -> S::Affine) -> S::Affine {
        let chain: Vec<_> = self.table.outward(id).collect();
        chain.iter().rev().fold(S::Affine::IDENTITY, |outer, id| {
            let entry = &self.table[*id];
            let target = outer * own(*id);
            if entry.is_inserted { entry.follower().settings.sit_on(&target) } else { target }
        })
    }

    /// The entry's picture in the last frame, or in this one as far as it has been drawn.
    pub(super) fn last_drawn(&self, id: Id) -> S::Affine {
        let mut below = S::Affine::IDENTITY;
        for id in self.table.outward(id) {
            let entry = &self.table[id];
            let own = match entry.motion.as_deref() {
                Some(it) if it.has_picture && (entry.follower.is_some() || it.stages.is_some()) => {
                    return *it.picture() * below;
                }
                _ if entry.role == Role::Target => S::Affine::IDENTITY,
                Some(motion) if motion.has_picture && entry.is_sampled => *motion.blend(),
                None if entry.is_sampled => self.seen(id),
                _ => self.fresh_place(id),
            };
            below = own * below;
        }
        below
    }

    /// How far the last tick has moved an entry that has a motion, in global units. The steady
    /// speed of a frame of reference does not count.
    #[inline]
    pub(super) fn step_length(&self, id: Id) -> f32 {
        let motion = self.table[id].motion();
        let in_reference =
            motion.stages.as_ref().and_then(|it| it.step_in_reference(&motion.history));
        let step = in_reference.unwrap_or(motion.history.span().step());
        self.table
            .outer(id)
            .map_or(step, |outer| self.last_drawn(outer).basis().apply(step))
            .length()
    }

    /// The entry's blend in the last frame, in the space of its history.
    pub(super) fn last_blend(&self, id: Id) -> S::Affine {
        let entry = &self.table[id];
        let Some(motion) = &entry.motion else { return self.seen(id) };
        if entry.follower.is_none() && self.time.phase == Phase::Frame {
            // Parts are drawn only when they are needed.
            let mode = self.owner_settings(entry).mode;
            return motion.history.transform(mode, self.time.frame.fraction as f32);
        }
        if motion.has_picture { *motion.blend() } else { *motion.history.seen() }
    }
}
