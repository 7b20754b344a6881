//! How one side of a node has moved of late: in ticks, in frames, and in the picture.

use super::evidence::{Progress, Pulse, Timing, add, difference, scaled, size};
use crate::world::Cover;
use crate::{Matrix, Space, Vector};

/// The built-in blends a move in frames from where the last tick found it. The jerk that this
/// makes is about this share of a tick's step, at any frame rate.
const HARM: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// It moves in ticks, and nothing blends it.
    Unsmoothed,
    /// It is moved in frames, but in step with ticks.
    RawFollower,
    /// It moves in frames, and a Smooth node samples it at ticks.
    Sampled,
    /// It made a jump that nobody announced, and that `find_jumps` would find.
    Leap,
    /// It made a jump that has to be announced.
    Streak,
    /// It moves in frames, and the built-in blends it all the same.
    Harmed,
    /// Its picture beats with the ticks, although Smooth draws it.
    Shakes,
}

/// A fault, before it is known whether anyone can see it.
pub struct Symptom<V> {
    pub fault: Fault,
    /// In global space, for each of the track's vectors.
    pub jerk: Vec<V>,
    /// Whether it was seen in the picture, which an ancestor's faults are part of.
    pub may_be_inherited: bool,
}

/// The origin of a node, its axes, or the marks of what is inside it.
#[derive(Clone, Default)]
pub struct Track<S: Space> {
    /// As it was last read, and as the last tick found it.
    now: Vec<S::Vector>,
    before_tick: Vec<S::Vector>,
    /// The steps of the ticks since the last frame, together.
    ticked: Vec<S::Vector>,
    in_ticks: Progress<S::Vector>,
    in_frames: Progress<S::Vector>,
    /// The ticks for which a move in a frame is still recent.
    framed: f32,
    has_both: bool,
    picture: Vec<S::Vector>,
    pulse: Pulse<S::Vector>,
}

impl<S: Space> Track<S> {
    const RECENT: f32 = 4.0;

    pub fn new(now: Vec<S::Vector>) -> Self {
        Self { before_tick: now.clone(), now, ..Self::default() }
    }

    /// Returns the step in global space, unless it is no more than rounding.
    fn read(&mut self, now: Vec<S::Vector>, space: &S::Matrix) -> Option<Vec<S::Vector>> {
        let before = std::mem::replace(&mut self.now, now);
        let step = (before.len() == self.now.len()).then(|| difference(&before, &self.now))?;
        let is_move = size(&step) > 4.0 * f32::EPSILON * size(&before);
        is_move.then(|| step.into_iter().map(|it| space.apply(it)).collect())
    }

    pub fn end_tick(&mut self, now: Vec<S::Vector>, space: &S::Matrix) -> Option<S::Vector> {
        self.before_tick.clone_from(&self.now);
        let Some(step) = self.read(now, space) else {
            self.in_ticks.rest();
            return None;
        };
        self.has_both |= self.framed > 0.0;
        if self.framed > 0.0 {
            self.in_ticks.miss()
        } else {
            self.in_ticks.step(&step)
        }
        add(&mut self.ticked, &step);
        step.first().copied()
    }

    /// The first vector's step in the ticks of this frame.
    pub fn ticked(&self) -> Option<S::Vector> {
        self.ticked.first().copied()
    }

    /// Returns the first vector's step in the frame itself.
    pub fn end_frame(
        &mut self,
        now: Vec<S::Vector>,
        space: &S::Matrix,
        frame: &Timing,
    ) -> Option<S::Vector> {
        self.ticked.clear();
        let Some(step) = self.read(now, space) else {
            self.in_frames.miss();
            self.framed = (self.framed - frame.length).max(0.0);
            self.has_both &= self.framed > 0.0;
            return None;
        };
        self.framed = Self::RECENT;
        self.in_ticks.rest();
        self.in_frames.step(&scaled(&step, 1.0 / frame.length));
        step.first().copied()
    }

    /// Only then can its picture be uneven for a reason that the ticks do not show.
    pub fn is_moved_in_frames(&self) -> bool {
        self.framed > 0.0
    }

    /// Takes this frame's picture of the vectors, and the space that they are in.
    pub fn follow(&mut self, picture: Option<Vec<S::Vector>>, space: &S::Matrix, frame: &Timing) {
        let before = std::mem::replace(&mut self.picture, picture.unwrap_or_default());
        if before.is_empty() || before.len() != self.picture.len() {
            return self.pulse = Pulse::default();
        }
        let step = difference(&before, &self.picture).into_iter().map(|it| space.apply(it));
        self.pulse.step(&step.collect::<Vec<_>>(), frame);
    }

    pub fn now(&self) -> &[S::Vector] {
        &self.now
    }

    /// On its way from where the last tick found it.
    pub fn blended(&self, fraction: f32) -> Vec<S::Vector> {
        let ends = self.before_tick.iter().zip(&self.now);
        ends.map(|(from, to)| from.lerp(*to, fraction)).collect()
    }

    pub fn is_setting_off(&self) -> bool {
        self.in_ticks.is_setting_off()
    }

    pub fn beats(&self) -> bool {
        self.pulse.jerk(false).is_some()
    }

    /// Its velocity, for one tick, if it is in motion in frames.
    pub fn motion_in_frames(&self) -> Option<&[S::Vector]> {
        self.in_frames.motion()
    }

    pub fn has_evidence(&self) -> bool {
        self.in_ticks.motion().is_some() || self.in_frames.motion().is_some() || self.beats()
    }

    /// `copies` is `None` unless it repeats a body's steps, and true if that cannot be chance.
    pub fn symptom(&self, cover: Cover, copies: Option<bool>) -> Option<Symptom<S::Vector>> {
        let own = |fault, jerk: &[S::Vector], share| Symptom {
            fault,
            jerk: scaled(jerk, share),
            may_be_inherited: false,
        };
        let seen = |fault, has_to_last| {
            let jerk = self.pulse.jerk(has_to_last)?;
            Some(Symptom { fault, jerk, may_be_inherited: true })
        };
        match cover {
            Cover::All | Cover::Picture => None,
            Cover::Ticks => seen(Fault::Shakes, true),
            Cover::Engine => (self.in_frames.motion().filter(|_| copies.is_none()))
                .map(|step| own(Fault::Harmed, step, HARM))
                .or_else(|| seen(Fault::Harmed, false)),
            Cover::Nothing | Cover::OptedOut | Cover::Disabled => {
                let beating = if self.has_both { Fault::Unsmoothed } else { Fault::RawFollower };
                let copy = || self.in_frames.motion().filter(|_| copies == Some(true));
                (self.in_ticks.motion().map(|step| own(Fault::Unsmoothed, step, 1.0)))
                    .or_else(|| seen(beating, false))
                    .or_else(|| copy().map(|step| own(Fault::RawFollower, step, 1.0)))
            }
        }
    }
}
