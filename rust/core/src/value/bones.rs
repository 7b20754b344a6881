//! The last two ticks of a skeleton.
//!
//! A bone that is posed in ticks is blended against its parent. A bone that a ragdoll simulates is
//! blended in the world instead, so it does not matter whether or how its skeleton moves.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::{Progress, blend_transforms};
use crate::Dim3;

/// A simulated bone's pose in the world at the end of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Simulated {
    pub bone: usize,
    pub pose: Affine3A,
    /// How much of the bone's pose the ragdoll decides, above 0 and up to 1.
    pub influence: f32,
}

#[derive(Clone, Copy, Debug)]
struct Limb {
    from: Affine3A,
    to: Affine3A,
    influence: f32,
    /// The simulation stopped in the last tick, which leads from `to` to the bone's own pose.
    is_released: bool,
    /// Where the physics server has it, if it is drawn a step ahead.
    next: Option<Affine3A>,
    /// Whether it was so in the tick before too.
    has_led: bool,
}

impl Limb {
    fn blend(&self, t: f32) -> Affine3A {
        let from = if self.has_led && self.next.is_some() { &self.to } else { &self.from };
        blend_transforms::<Dim3>(from, self.next.as_ref().unwrap_or(&self.to), t)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Bones {
    parents: Vec<Option<usize>>,
    from: Vec<Affine3A>,
    to: Vec<Affine3A>,
    /// The poses at the start of the tick that is under way.
    before_tick: Vec<Affine3A>,
    /// By depth and bone, so that parents come first.
    limbs: BTreeMap<(usize, usize), Limb>,
    /// The skeleton's transform at the end of the last tick.
    place: Option<Affine3A>,
    progress: Progress,
    t: f32,
}

/// A pose that another modifier took apart and put together again still counts as the same.
const ROUNDING: f32 = 1e-5;

impl Bones {
    /// A skeleton at rest, from each bone's parent and its pose against that.
    pub fn new(parents: Vec<Option<usize>>, poses: Vec<Affine3A>) -> Self {
        let (from, before_tick) = (poses.clone(), poses.clone());
        Self { parents, from, before_tick, to: poses, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.to.len()
    }

    /// Whether frames have anything to write.
    pub fn is_moving(&self) -> bool {
        !self.limbs.is_empty() || self.from != self.to
    }

    pub fn start_tick(&mut self) {
        self.before_tick.clone_from(&self.to);
    }

    /// Takes all bones' poses, as a tick has made them.
    pub fn pose_in_tick(&mut self, poses: &[Affine3A]) {
        self.to.copy_from_slice(poses);
    }

    /// Takes all bones' poses outside a tick. A bone that has changed is posed in frames, and is
    /// left as it is. But if the modifiers only `ran_for_us`, what they made of a bone that moves
    /// in ticks means nothing: a solver need not give the same answer twice.
    pub fn pose_in_frame(&mut self, poses: &[Affine3A], ran_for_us: bool) {
        for ((from, to), pose) in self.from.iter_mut().zip(&mut self.to).zip(poses) {
            if from == to || !(ran_for_us || to.abs_diff_eq(*pose, ROUNDING)) {
                (*from, *to) = (*pose, *pose);
            }
        }
    }

    /// `place` is the skeleton's global transform.
    pub fn end_tick(&mut self, place: Affine3A, simulated: &[Simulated], is_paused: bool) {
        let has_moved = self.before_tick != self.to
            || simulated.iter().any(|now| {
                self.limbs.get(&self.key(now.bone)).is_none_or(|limb| limb.to != now.pose)
            });
        if !self.progress.end_tick(is_paused, has_moved) {
            return;
        }
        self.from.clone_from(&self.before_tick);
        for limb in self.limbs.values_mut() {
            limb.has_led |= limb.next.is_some();
            limb.to = limb.next.take().unwrap_or(limb.to);
        }
        self.limbs.retain(|_, limb| !std::mem::replace(&mut limb.is_released, true));
        let place_before = self.place.replace(place);
        for &Simulated { bone, pose, influence } in simulated {
            let key = self.key(bone);
            let from = match (self.limbs.get(&key), place_before) {
                (Some(limb), _) => limb.to,
                (None, Some(place)) => {
                    let outward = |pose, above: usize| self.from[above] * pose;
                    place * self.lineage(bone).fold(Affine3A::IDENTITY, outward)
                }
                (None, None) => pose,
            };
            let has_led = self.limbs.get(&key).is_some_and(|limb| limb.has_led);
            self.limbs.insert(
                key,
                Limb { from, to: pose, influence, is_released: false, next: None, has_led },
            );
        }
    }

    /// Has a simulated bone drawn a step ahead in this tick, by a move in the world.
    pub fn lead(&mut self, bone: usize, by: &Affine3A) {
        let key = self.key(bone);
        if let Some(limb) = self.limbs.get_mut(&key).filter(|limb| !limb.is_released) {
            limb.next = Some(*by * limb.to);
        }
    }

    pub fn cut(&mut self) {
        self.from.clone_from(&self.to);
        self.limbs.retain(|_, limb| !limb.is_released);
        self.limbs.values_mut().for_each(|limb| limb.from = limb.to);
    }

    /// For a cut between ticks, when the ragdoll may be anywhere by the next sample.
    pub fn forget_world(&mut self) {
        self.limbs.clear();
        self.place = None;
    }

    /// Sets the time that the blends below are for, and returns whether it has changed.
    pub fn advance(&mut self, is_paused: bool, fraction: f32) -> bool {
        let t = self.progress.advance(is_paused, fraction);
        std::mem::replace(&mut self.t, t) != t
    }

    /// The pose against its parent of each bone that moves in ticks.
    pub fn blended(&self) -> impl Iterator<Item = (usize, Affine3A)> {
        let ends = self.from.iter().zip(&self.to).enumerate();
        ends.filter(|(_, (from, to))| from != to)
            .map(|(bone, (from, to))| (bone, blend_transforms::<Dim3>(from, to, self.t)))
    }

    /// The pose in the world of each simulated bone, parents first.
    pub fn blended_limbs(&self) -> impl Iterator<Item = (usize, Affine3A)> {
        let simulated = self.limbs.iter().filter(|(_, limb)| !limb.is_released);
        simulated.map(|(key, limb)| (key.1, limb.blend(self.t)))
    }

    /// Each bone's pose in the skeleton's space: as the last tick left it, and as it is drawn.
    /// `to_skeleton` leads there from the world.
    pub fn global_poses(&self, to_skeleton: &Affine3A) -> Vec<[Affine3A; 2]> {
        let mut order: Vec<_> = (0..self.count()).map(|bone| self.key(bone)).collect();
        order.sort_unstable();
        let mut poses = vec![[Affine3A::IDENTITY; 2]; self.count()];
        for key @ (_, bone) in order {
            let [last, drawn] = self.parents[bone].map_or([Affine3A::IDENTITY; 2], |it| poses[it]);
            let blend = |from, to| blend_transforms::<Dim3>(from, to, self.t);
            let drawn = match self.limbs.get(&key) {
                Some(limb) if !limb.is_released && limb.influence == 1.0 => {
                    *to_skeleton * limb.blend(self.t)
                }
                _ => drawn * blend(&self.from[bone], &self.to[bone]),
            };
            poses[bone] = [last * self.to[bone], drawn];
        }
        poses
    }

    /// The bones that are simulated or just were, parents first.
    pub fn limbs(&self) -> impl Iterator<Item = usize> {
        self.limbs.keys().map(|key| key.1)
    }

    /// The pose in the world of a bone whose simulation has just stopped, on its way to `pose` in
    /// the skeleton's space. `None` for any other bone.
    pub fn released(&self, bone: usize, pose: &Affine3A) -> Option<Affine3A> {
        let limb = self.limbs.get(&self.key(bone)).filter(|limb| limb.is_released)?;
        let t = 1.0 - limb.influence * (1.0 - self.t);
        Some(blend_transforms::<Dim3>(&limb.to, &(self.place? * *pose), t))
    }

    fn key(&self, bone: usize) -> (usize, usize) {
        (self.lineage(bone).count(), bone)
    }

    /// The bone and its ancestors.
    fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |bone| self.parents[*bone]).take(self.count())
    }
}
