//! Keeping the picture on a portal's entry side until it gets there.
//!
//! A portal warps all history to the exit side at once. Until the picture reaches the portal it is
//! mapped back.

use crate::{Affine, Pose, Space, Vector};

/// An undamped picture gets to where its target was within this many samples.
const PATIENCE: u8 = 2;

/// A picture that is this many portals behind skips to the next one.
const MAX_CROSSINGS: usize = 8;

/// A damped picture never quite arrives; this share of its way counts as there.
const NEARLY: f32 = 0.02;

/// Gaining less than this share of the way in two ticks counts as standing still.
const STALLED: f32 = 0.005;

/// One passage of a body through a portal, on the exit side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate<S: Space> {
    pub by: S::Affine,
    back: S::Affine,
    /// From global space to the portal's.
    into_portal: S::Affine,
    /// The body's origin at the call.
    body: S::Vector,
}

impl<S: Space> Gate<S> {
    /// `None` if either portal is singular. `body` is the body's origin on the entry side.
    pub fn new(entry: &S::Affine, exit: &S::Affine, body: S::Vector) -> Option<Self> {
        let by = *exit * entry.try_inverse()?;
        Some(Self {
            by,
            back: by.try_inverse()?,
            into_portal: exit.try_inverse()?,
            body: by.apply(body),
        })
    }

    fn depth(&self, point: S::Vector) -> f32 {
        self.into_portal.apply(point).get(S::PORTAL_AXIS)
    }
}

#[derive(Clone, Copy, Debug)]
struct Crossing<S: Space> {
    gate: Gate<S>,
    /// The picture is on its way from `start` to `goal`, where its target was at the call.
    start: S::Vector,
    goal: S::Vector,
    /// 1 or -1 as depth rises or falls on the way through; 0 for motion along the plane.
    direction: f32,
    /// Whether the picture trails the body too far to be sure of arriving within two ticks.
    trails: bool,
    damped: bool,
    samples: u8,
    /// The way left when progress was last checked, and the sample count then.
    checked: (f32, u8),
}

impl<S: Space> Crossing<S> {
    fn is_past_plane(&self, point: S::Vector) -> bool {
        self.gate.depth(point) * self.direction > 1e-4
    }

    /// Whether the target, such as a head that follows its feet, is still short of a plane that
    /// the body has passed.
    fn goal_is_short(&self) -> bool {
        self.is_past_plane(self.gate.body) && !self.is_past_plane(self.goal)
    }

    fn is_reached(&mut self, picture: S::Vector) -> bool {
        let to_plane = -self.gate.depth(picture) * self.direction;
        if self.direction != 0.0 && to_plane <= 0.0 {
            return true;
        }
        let way = self.goal - self.start;
        let to_goal = (self.goal - picture).dot(way);
        let margin = if self.damped { NEARLY * way.length_squared() } else { 0.0 };
        if !self.goal_is_short() && to_goal <= margin {
            return true;
        }
        if !self.trails {
            return self.samples >= PATIENCE;
        }
        // A trailing picture that has stopped coming nearer would stay behind for ever.
        let left = if self.goal_is_short() { to_plane } else { to_goal };
        if self.samples.wrapping_sub(self.checked.1) < PATIENCE {
            return false;
        }
        let before = std::mem::replace(&mut self.checked, (left, self.samples)).0;
        let comes_nearer = left < before * (1.0 - STALLED);
        !comes_nearer
    }
}

/// The portals that the body has passed and the picture has not, oldest first. All their geometry
/// is on the body's side.
#[derive(Clone, Debug, Default)]
pub struct Crossings<S: Space>(Vec<Crossing<S>>);

impl<S: Space> Crossings<S> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `start` and `goal` are on the exit side. `has_left` says that the target's last sample is
    /// `goal` itself, so that the picture gets there a tick sooner.
    pub fn push(
        &mut self,
        gate: Gate<S>,
        start: S::Vector,
        goal: S::Vector,
        has_left: bool,
        damped: bool,
    ) {
        self.carry_geometry(&gate.by, &gate.back);
        // There and back again, before a trailing picture got to the portal.
        let undoes =
            |last: &mut Crossing<S>| last.damped && last.gate.back.separation(&gate.by) < 1e-4;
        if self.0.pop_if(undoes).is_some() {
            return;
        }
        let ahead = if damped && goal == start { gate.body } else { goal };
        let rise = gate.depth(ahead) - gate.depth(start);
        let direction = if rise.abs() > 1e-6 { rise.signum() } else { 0.0 };
        let samples = u8::from(has_left);
        let checked = (f32::INFINITY, samples);
        let mut crossing =
            Crossing { gate, start, goal, direction, trails: damped, damped, samples, checked };
        crossing.trails |= crossing.goal_is_short();
        self.0.push(crossing);
    }

    pub fn count_sample(&mut self) {
        self.0.iter_mut().for_each(|crossing| crossing.samples = crossing.samples.wrapping_add(1));
    }

    /// Takes out the oldest portal if the picture has reached it.
    pub fn pop_reached(&mut self, picture: S::Vector) -> Option<Gate<S>> {
        let overdue = self.0.len() > MAX_CROSSINGS;
        (self.0.first_mut()?.is_reached(picture) || overdue).then(|| self.0.remove(0).gate)
    }

    /// Takes out every portal, reached or not.
    pub fn drain(&mut self) -> impl Iterator<Item = Gate<S>> {
        self.0.drain(..).map(|crossing| crossing.gate)
    }

    /// The map from the body's side to the picture's.
    pub fn back(&self) -> S::Affine {
        self.0.iter().fold(S::Affine::IDENTITY, |back, crossing| back * crossing.gate.back)
    }

    pub fn map_back(&self, pose: &Pose<S>) -> Pose<S> {
        if self.is_empty() { *pose } else { pose.carried(&self.back()) }
    }

    /// A warp moves both sides of every portal.
    pub fn warp(&mut self, by: &S::Affine) {
        let Some(inverse) = by.try_inverse() else { return self.0.clear() };
        self.carry_geometry(by, &inverse);
        for Crossing { gate, .. } in &mut self.0 {
            (gate.by, gate.back) = (*by * gate.by * inverse, *by * gate.back * inverse);
        }
    }

    fn carry_geometry(&mut self, by: &S::Affine, inverse: &S::Affine) {
        for crossing in &mut self.0 {
            crossing.gate.into_portal = crossing.gate.into_portal * *inverse;
            for point in [&mut crossing.start, &mut crossing.goal, &mut crossing.gate.body] {
                *point = by.apply(*point);
            }
        }
    }
}
