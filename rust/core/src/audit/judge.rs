//! From how a node has moved to what a player sees of it, and whose fault that is.

use super::game::{Game, Inside};
use super::sight::{Trails, riders, shift, shift_inside};
use super::track::{Fault, Symptom};
use super::trail::{Side, Trail};
use crate::history::eye::is_like;
use crate::stages::Channels;
use crate::world::{Cover, Key, Stride};
use crate::{Space, Vector};

/// A jerk of fewer pixels is not seen.
const SEEN: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub key: Key,
    pub fault: Fault,
    /// What is at fault, if that is not the node's transform.
    pub inside: Option<Inside>,
    pub cover: Cover,
    /// How far it jerks on a screen that shows frames between ticks.
    pub pixels: f32,
}

pub struct Judge<'a, S: Space, G: Game<S>> {
    pub game: &'a G,
    pub trails: &'a Trails<S, G>,
}

impl<S: Space, G: Game<S>> Judge<'_, S, G> {
    pub fn findings(&self, key: Key) -> Vec<Finding> {
        let Some(trail) = self.trails.get(&key) else { return Vec::new() };
        let of_transform = [Side::Origin, Side::Axes]
            .into_iter()
            .flat_map(|side| [self.of_transform(key, trail, side), self.sampled(key, trail, side)]);
        let all = of_transform.chain([self.of_inside(key, trail)]).flatten();
        all.filter(|finding| finding.pixels >= SEEN).collect()
    }

    fn of_transform(&self, key: Key, trail: &Trail<S, G>, side: Side) -> Option<Finding> {
        let symptom = trail.symptom(side)?;
        let passes = |child| {
            let may_undo = self.trails.get(&child).is_some_and(|it| it.may_undo(side));
            !may_undo && self.game.cover(child, None) != Cover::Picture
        };
        let riders = riders(self.game, key, passes);
        let pixels = shift(self.game, key, &riders, side, &symptom.jerk)?;
        let own =
            Finding { key, fault: symptom.fault, inside: None, cover: trail.cover(side), pixels };
        self.blame(own, &symptom)
    }

    /// Moves a finding up to the topmost node whose cure is its cure too. `None` while an ancestor
    /// that has set off a little later may yet be that one.
    fn blame(&self, own: Finding, symptom: &Symptom<S::Vector>) -> Option<Finding> {
        let mut blamed = own;
        for key in self.game.ancestors(own.key) {
            let Some(trail) = self.trails.get(&key) else { continue };
            let cover = trail.cover(Side::Origin);
            if cover == Cover::Picture {
                break;
            }
            let has_same_cure = cover == own.cover && cover != Cover::OptedOut;
            for side in [Side::Axes, Side::Origin] {
                match trail.symptom(side) {
                    Some(it) if has_same_cure || symptom.may_be_inherited => {
                        blamed = Finding { key, fault: it.fault, cover, ..own };
                    }
                    None if cover == Cover::Nothing && trail.track(side).is_setting_off() => {
                        return None;
                    }
                    _ => {}
                }
            }
        }
        Some(blamed)
    }

    fn sampled(&self, key: Key, trail: &Trail<S, G>, side: Side) -> Option<Finding> {
        let step = trail.track(side).motion_in_frames()?;
        let channel =
            if side == Side::Origin { Channels::TRANSLATION } else { Channels::ORIENTATION };
        // A target that lies in another picture is sampled there, and rides on it.
        let is_apart = |key| matches!(self.game.cover(key, None), Cover::Picture | Cover::Ticks);
        let waits = |key| self.game.sampling(key).contains(channel);
        let target = match is_apart(key) {
            true => waits(key).then_some(key)?,
            false => {
                let carried = riders(self.game, key, |child| waits(child) || !is_apart(child));
                carried.into_iter().find(|key| waits(*key))?
            }
        };
        let pixels = shift(self.game, key, &riders(self.game, target, |_| true), side, step)?;
        Some(Finding { key, fault: Fault::Sampled, inside: None, cover: trail.cover(side), pixels })
    }

    fn of_inside(&self, key: Key, trail: &Trail<S, G>) -> Option<Finding> {
        let Symptom { fault, jerk, .. } = trail.symptom(Side::Inside)?;
        let shows = |key: &Key| !self.game.outline(*key).is_empty();
        riders(self.game, key, |_| true).into_iter().find(shows)?;
        let pixels = shift_inside(self.game, key, trail.track(Side::Inside).now(), &jerk)?;
        Some(Finding { key, fault, inside: trail.inside, cover: trail.cover(Side::Inside), pixels })
    }

    /// The last tick's step as it is drawn, if that was sudden. Ask just before the next tick: until
    /// then a jump can still be announced.
    pub fn sudden_stride(&self, key: Key) -> Option<Stride> {
        let step = self.trails.get(&key)?.sudden_step()?;
        // A part's stride is its own, and no ancestor's.
        let carried = riders(self.game, key, |child| self.game.cover(child, None) != Cover::Ticks);
        let mut strides = carried.into_iter().filter_map(|it| self.game.stride(it));
        strides.find(|stride| is_like(stride.length, step.length()))
    }

    /// What that stride is, if the next tick shows that it was a jump.
    pub fn streak(&self, key: Key, stride: &Stride) -> Option<Finding> {
        let trail = self.trails.get(&key)?;
        let step = trail.sudden_step()?;
        let riders = riders(self.game, stride.drawn, |_| true);
        let pixels = shift(self.game, key, &riders, Side::Origin, &[step])?;
        let fault = if stride.would_be_found { Fault::Leap } else { Fault::Streak };
        let cover = trail.cover(Side::Origin);
        (pixels >= SEEN).then_some(Finding { key, fault, inside: None, cover, pixels })
    }
}
