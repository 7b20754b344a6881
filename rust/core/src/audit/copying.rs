//! Where every frame has one tick, timing cannot give a follower away. Its steps do: what follows a
//! picture lags, so it is elsewhere, and has each change of pace later.

use super::evidence::Timing;
use crate::Vector;
use crate::world::Key;

/// This many steps that are another node's make a copy.
const COPIES: u8 = 3;

/// What a node's ticks have done in one frame, for other nodes to be compared with.
pub struct Lead<V> {
    pub key: Key,
    pub step: V,
    pub earlier_step: V,
    pub origin: V,
}

/// The node whose steps are repeated, and how often that could not have been chance.
#[derive(Clone, Copy, Default)]
pub struct Copying(Option<(Key, u8)>);

impl Copying {
    /// A frame has moved the node by `step` to `origin`.
    pub fn step<V: Vector>(&mut self, step: V, origin: V, leads: &[Lead<V>], frame: &Timing) {
        let slack = 2e-4 * step.length() + 4.0 * f32::EPSILON * origin.length();
        let matching = || leads.iter().filter(|lead| lead.step.distance(step) <= slack);
        let proves = |lead: &Lead<V>| {
            let is_on_it = lead.origin.distance(origin) <= slack;
            let lead_in_a_tick = if is_on_it { lead.step } else { lead.step - lead.earlier_step };
            (1.0 - frame.fraction) * lead_in_a_tick.length() > 4.0 * slack
        };
        let known = self.0.and_then(|(leader, copies)| {
            Some((matching().find(|lead| lead.key == leader)?, copies))
        });
        self.0 = known
            .or_else(|| Some((matching().next()?, 0)))
            .map(|(lead, copies)| (lead.key, copies.saturating_add(proves(lead).into())));
    }

    /// `None` unless its last step was another node's, and true if that is no chance.
    pub fn verdict(self) -> Option<bool> {
        self.0.map(|(_, copies)| copies >= COPIES)
    }
}
