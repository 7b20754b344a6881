//! What happens to a blended pose on its way to the screen. Each stage leads from a pose to a pose.
//!
//! [`Stages::draw`] is the list of them. A node has [`Stages`] only while one has work to do, and
//! each costs nothing unless it is in use. All poses here are global, and up to the last stages on
//! the body's side of every portal.

mod correction;
mod damper;
mod jumping;
mod pixel_snap;
mod portal;
mod reference;
mod settings;
mod texels;
mod view_2d;

use correction::Corrections;
use damper::Damper;
pub use damper::Springs;
pub use jumping::Jump;
use pixel_snap::Snapped;
pub use pixel_snap::{Grid, PixelGrid};
use portal::Crossings;
pub use portal::Gate;
use reference::Reference;
pub use settings::{Channels, Damping, DampingMode, Settings};
pub use texels::Texels;
pub use view_2d::{Camera2D, Followed, View2D, ViewGrid};

use crate::history::{History, Mode, Reading};
use crate::{Affine, Matrix, Pose, Space, Vector, is_usable};

/// What the stages need to know of the frame that is being drawn.
#[derive(Clone, Copy, Debug)]
pub struct Input<S: Space> {
    /// The same number again draws the same frame again, from newer live values.
    pub frame: u64,
    pub mode: Mode,
    pub fraction: f32,
    /// The game time that the picture has advanced by.
    pub delta: f64,
    /// What takes the place of the history's blend, for a node that is not blended.
    pub unblended: Option<S::Affine>,
    /// Whether nothing but samples has changed the history since it was last drawn.
    pub is_steady: bool,
    /// The picture of the node in whose space the history is kept.
    pub outer: Option<S::Affine>,
    /// The axes of per-axis damping, unless there is a frame of reference.
    pub axes: S::Rotation,
    /// The target now, in the space of the history. Only needed for live channels.
    pub live: Option<S::Affine>,
    /// The frame of reference as it is drawn, if something else draws it.
    pub reference: Option<Pose<S>>,
    /// Whether that is a step ahead of its node.
    pub reference_leads: bool,
    /// The least and greatest position that a damper may chase.
    pub limits: Option<[S::Vector; 2]>,
    /// What `pixel_snap` rounds to.
    pub grid: Grid<S>,
}

impl<S: Space> Input<S> {
    fn blend_of(&self, history: &History<S>) -> S::Affine {
        self.unblended.unwrap_or_else(|| history.transform(self.mode, self.fraction))
    }
}

/// What one frame hands on to the next.
#[derive(Clone, Copy, Debug, Default)]
struct Memory<S: Space> {
    damper: Option<Damper<S>>,
    /// The position before it is placed; `None` after a cut.
    position: Option<S::Vector>,
    snapped: Option<Snapped<S::Vector>>,
}

#[derive(Clone, Debug)]
pub struct Stages<S: Space> {
    /// The pose after blending, and after damping.
    blended: Pose<S>,
    damped: Pose<S>,
    /// As of before and after the frame, so that a frame can be drawn again.
    memory: [Memory<S>; 2],
    /// The number and the length of the last frame.
    frame: (u64, f64),
    reference: Option<Box<Reference<S>>>,
    /// One that was set between ticks, and takes over with the next.
    next_reference: Option<Box<Reference<S>>>,
    crossings: Crossings<S>,
    corrections: Corrections<S>,
    /// How far `pixel_snap` has moved the picture.
    rounding: S::Vector,
    /// Set while the damper should glide over a cut to a new target.
    pub glides: bool,
}

impl<S: Space> Stages<S> {
    /// Takes over a picture that is drawn at a usable transform.
    pub fn new(picture: &S::Affine) -> Self {
        let pose = Pose::new(picture);
        Self {
            blended: pose,
            damped: pose,
            memory: Default::default(),
            frame: (u64::MAX, 0.0),
            reference: None,
            next_reference: None,
            crossings: Crossings::default(),
            corrections: Corrections::default(),
            rounding: S::Vector::ZERO,
            glides: false,
        }
    }

    /// Returns the picture, and the blend that it came of in the space of the history. Adds the
    /// portals that it has reached to `passed`.
    #[inline(always)]
    pub fn draw(
        &mut self,
        history: &History<S>,
        settings: &Settings<S>,
        input: &Input<S>,
        springs: &mut Option<Springs<S>>,
        passed: &mut Vec<Gate<S>>,
    ) -> (S::Affine, S::Affine) {
        let is_new_frame = self.begin_frame(input.frame, input.delta);
        let (axes, has_blended) =
            self.blend_in_reference(history, input, is_new_frame).unwrap_or((input.axes, false));
        let blend = match input.outer {
            _ if !has_blended => self.blend(history, input),
            Some(_) => input.blend_of(history),
            None => self.blended.affine(),
        };
        self.damped = self.blended;
        if settings.is_damped() {
            self.damp(settings, axes, input, springs);
        }
        let mut pose = self.damped;
        if !self.corrections.is_empty() {
            pose = self.corrections.apply(pose);
        }
        if settings.smoothed() != Channels::ALL {
            pose = self.with_live_channels(pose, settings, input);
        }
        self.memory[1].position = Some(pose.position);
        if !self.crossings.is_empty() {
            passed.extend(std::iter::from_fn(|| self.crossings.pop_reached(pose.position)));
            pose = self.crossings.map_back(&pose);
        }
        if settings.displaces() {
            pose = settings.place(&pose);
        }
        let exact = pose.position;
        if settings.pixel_snap {
            pose.position = self.snap_to_pixels(exact, settings, &input.grid);
        }
        self.rounding = pose.position - exact;
        (pose.affine(), blend)
    }

    /// Takes the history's blend as the pose, and returns it.
    #[inline(always)]
    fn blend(&mut self, history: &History<S>, input: &Input<S>) -> S::Affine {
        if input.outer.is_none()
            && input.unblended.is_none()
            && let Some(pose) = history.rigid_pose(input.mode, input.fraction)
        {
            self.blended = pose;
            return pose.rigid();
        }
        let blend = input.blend_of(history);
        let global = input.outer.map_or(blend, |outer| outer * blend);
        if is_usable(&global) {
            self.blended = Pose::near(&global, &self.blended);
        }
        blend
    }

    /// Lets the time pass up to a frame, and returns whether that is a new one.
    #[inline]
    pub fn begin_frame(&mut self, number: u64, delta: f64) -> bool {
        let is_new = self.frame.0 != number;
        if is_new {
            self.memory[0] = self.memory[1];
            self.frame = (number, delta);
            if !self.corrections.is_empty() {
                self.corrections.fade(delta);
            }
        }
        is_new
    }

    /// If there is a frame of reference, returns its axes and whether the pose was blended in it.
    #[inline(always)]
    fn blend_in_reference(
        &mut self,
        history: &History<S>,
        input: &Input<S>,
        is_new_frame: bool,
    ) -> Option<(S::Rotation, bool)> {
        let reference = self.reference.as_mut()?;
        if history.is_held() {
            return None;
        }
        let Input { mode, fraction, .. } = *input;
        if !input.is_steady {
            reference.find_local_span(history);
        }
        let frame = input.reference.unwrap_or_else(|| reference.history.pose(mode, fraction));
        // Rest is exact, however far away the frame's origin is.
        let moves = history.moves() || reference.history.moves() || input.reference_leads;
        let pose = if moves { reference.pose(history, &frame, mode, fraction) } else { None };
        let has_blended = pose.map(|pose| self.blended = pose).is_some();
        if is_new_frame {
            reference.carry_damper(self.memory[0].damper.as_mut(), frame, input.delta);
        }
        Some((frame.rotation, has_blended))
    }

    #[inline(never)]
    fn damp(
        &mut self,
        settings: &Settings<S>,
        axes: S::Rotation,
        input: &Input<S>,
        springs: &mut Option<Springs<S>>,
    ) {
        let mut goal = self.blended;
        if let Some([least, most]) = input.limits {
            let [least, most] = [least - settings.offset, most - settings.offset];
            goal.position = S::Vector::from_fn(|axis| {
                goal.position.get(axis).min(most.get(axis)).max(least.get(axis))
            });
        }
        let [before, after] = &mut self.memory;
        let damper = after.damper.insert(before.damper.unwrap_or_else(|| Damper::at(&goal)));
        damper.step(&goal, axes, Springs::after(springs, &settings.damping, self.frame.1));
        (self.damped.position, self.damped.rotation) = (damper.position(), damper.rotation());
    }

    #[inline(never)]
    fn with_live_channels(
        &self,
        pose: Pose<S>,
        settings: &Settings<S>,
        input: &Input<S>,
    ) -> Pose<S> {
        let Some(live) = input.live else { return pose };
        let global = input.outer.map_or(live, |outer| outer * live);
        if !is_usable(&global) {
            return pose;
        }
        settings.smoothed().select(&pose, &Pose::near(&global, &self.blended))
    }

    fn snap_to_pixels(
        &mut self,
        position: S::Vector,
        settings: &Settings<S>,
        grid: &Grid<S>,
    ) -> S::Vector {
        if !(settings.is_damped() && settings.smoothed().contains(Channels::TRANSLATION)) {
            return grid.round(position);
        }
        let gap = self.crossings.back().basis().apply(self.damped.position - self.blended.position);
        // The target is rounded from the very numbers that its own Smooth node has.
        let is_plain = self.crossings.is_empty() && self.corrections.is_empty();
        let target = if is_plain { self.blended.position } else { position - gap };
        let [exact, gap, target] =
            [position, position - target, target].map(|it| grid.to_pixels(it));
        let snapped = Snapped::after(self.memory[0].snapped, exact, gap, pixel_snap::round(target));
        grid.to_global(self.memory[1].snapped.insert(snapped).position)
    }

    pub fn rounding(&self) -> S::Vector {
        self.rounding
    }

    /// The pose before damping: what riders are composed with.
    pub fn blended(&self) -> &Pose<S> {
        &self.blended
    }

    /// The velocity of the picture over the last frame, per second.
    pub fn velocity(&self) -> S::Vector {
        match self.memory.map(|memory| memory.position) {
            [Some(before), Some(after)] => (after - before) / self.frame.1 as f32,
            _ => S::Vector::ZERO,
        }
    }

    /// Takes a direction from the body's side of all portals to the picture's.
    pub fn map_back(&self, direction: S::Vector) -> S::Vector {
        self.crossings.back().basis().apply(direction)
    }

    /// Whether something other than a setting needs these stages.
    pub fn is_busy(&self) -> bool {
        self.leaves_path() || self.next_reference.is_some() || !self.crossings.is_empty()
    }

    /// Whether something other than a setting takes the picture off its history's path.
    pub fn leaves_path(&self) -> bool {
        self.reference.is_some() || !self.corrections.is_empty()
    }

    /// Whether the next frame is like the last, provided that the history rests.
    #[inline]
    pub fn is_settled(&self) -> bool {
        let [before, after] = &self.memory;
        self.crossings.is_empty()
            && self.corrections.is_empty()
            && before.position == after.position
            && after.damper.as_ref().is_none_or(|damper| damper.is_at_rest())
            && self.reference.as_ref().is_none_or(|reference| !reference.history.moves())
    }

    /// Damping was switched on, and starts from the picture; or off.
    pub fn set_damped(&mut self, is_damped: bool) {
        let damper = is_damped.then(|| Damper::at(&self.damped));
        self.memory.iter_mut().for_each(|memory| memory.damper = damper);
    }

    /// Tells of a frame of reference between ticks, so that the very next tick is blended in it.
    pub fn meet_reference(&mut self, id: u64, transform: &S::Affine) {
        if is_usable(transform) {
            self.next_reference = Some(Box::new(Reference::new(id, transform)));
        }
    }

    /// The rider's past begins now, in a frame of reference that is at a usable transform.
    pub fn start_in_reference(&mut self, id: u64, transform: &S::Affine) {
        self.reference = Some(Box::new(Reference::aboard(id, transform)));
    }

    /// A frame of reference has no more of a past than its rider.
    pub fn forget_reference(&mut self) {
        (self.reference, self.next_reference) = (None, None);
    }

    pub fn knows_reference(&self, id: u64) -> bool {
        [&self.reference, &self.next_reference].into_iter().flatten().any(|known| known.id == id)
    }

    pub fn reference_waits(&self) -> bool {
        self.reference.as_ref().is_some_and(|reference| reference.history.is_waiting())
    }

    fn references(&mut self) -> impl Iterator<Item = &mut Reference<S>> {
        [&mut self.reference, &mut self.next_reference].into_iter().filter_map(Option::as_deref_mut)
    }

    /// Ends a tick, after the `rider` was sampled. `frame` is the frame of reference, with its id.
    pub fn sample(
        &mut self,
        rider: &mut History<S>,
        frame: Option<(u64, &Reading<S>)>,
        mode: Mode,
    ) {
        self.crossings.count_sample();
        if let Some(left) = self.reference.take_if(|old| frame.is_none_or(|(id, _)| id != old.id)) {
            let dampers = self.memory.iter_mut().filter_map(|memory| memory.damper.as_mut());
            dampers.for_each(|damper| left.release_damper(damper));
        }
        let next = self.next_reference.take();
        let Some((id, reading)) = frame else { return };
        if self.reference.is_none() {
            self.reference = next.filter(|next| next.id == id);
        }
        match &mut self.reference {
            Some(reference) => {
                if let Some(by) = reference.sample(reading, rider, mode) {
                    self.carry(&by);
                }
            }
            // Every space agrees at a tick's ends, so one tick in global space makes no pop.
            None => self.reference = Some(Box::new(Reference::new(id, &reading.transform))),
        }
    }

    /// The rider's last step in its frame of reference. The frame's steady speed does not count
    /// toward a teleport distance, but its jump does.
    pub fn step_in_reference(&self, rider: &History<S>) -> Option<S::Vector> {
        let steady = self.reference.as_ref().filter(|frame| !frame.history.spans_jump())?;
        Some(steady.local_span(rider)?.step())
    }
}
