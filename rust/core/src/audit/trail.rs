//! How one node has moved of late, against its parent: in ticks, in frames, and after whom.
//!
//! Evidence is counted in frames, so that it comes to the same at any frame rate.

use super::Game;
use crate::history::dwarfs;
use crate::stages::Channels;
use crate::world::Key;
use crate::{Affine, Matrix, Space, Vector};

const CHANNELS: [Channels; 3] = [Channels::TRANSLATION, Channels::ORIENTATION, Channels::SCALE];
/// This many moves in a row are motion. Fewer may be a node being put somewhere.
const MOTION: u32 = 4;
/// This many moves in step with ticks are no longer chance, such as the timing of mouse events.
const IN_STEP: u32 = 12;
/// This many steps that are another node's make a copy.
const COPIES: u32 = 3;
/// A change is measured against the least that can be seen. Only one as small as this is none.
const STILL: f32 = 0.05;

/// The least move that can be seen, and the least that is taken for a jump: in pixels, or metres.
const fn lengths<S: Space>() -> [f32; 2] {
    if S::Vector::AXES == 2 { [0.01, 32.0] } else { [1e-4, 1.0] }
}

/// What a node's ticks have done in one frame, for other nodes to be compared with.
pub struct Lead<S: Space> {
    pub key: Key,
    step: S::Vector,
    earlier_step: S::Vector,
    origin: S::Vector,
}

/// What a frame's ticks have done.
pub struct Ticks<S: Space> {
    pub count: u32,
    pub leads: Vec<Lead<S>>,
    /// The share of a tick that pictures are behind by.
    pub lag: f32,
}

/// The evidence on one channel, or on a skeleton's bones.
#[derive(Clone, Copy, Default)]
struct Track {
    /// Whether it has moved in a tick since the last frame.
    has_ticked: bool,
    /// Frames in a row with a move in their ticks, and none of their own.
    in_ticks: u32,
    /// Frames in a row with a move of their own.
    in_frames: u32,
    /// Times in a row that it moved in a frame with a tick, and stood still in the next, without one.
    in_step: u32,
    /// Whether a frame has ever moved it as a blend would. At an even pace one such move is all.
    may_undo: bool,
}

impl Track {
    fn end_frame(&mut self, has_moved: bool, is_still: bool, had_tick: bool) {
        let has_ticked = std::mem::take(&mut self.has_ticked);
        if !is_still || had_tick {
            self.in_ticks =
                if has_ticked && is_still { self.in_ticks.saturating_add(1) } else { 0 };
        }
        if has_ticked || if had_tick { !has_moved } else { !is_still } {
            self.in_step = 0;
        } else if !had_tick && self.in_frames > 0 {
            self.in_step = self.in_step.saturating_add(1);
        }
        self.in_frames = if has_moved { self.in_frames.saturating_add(1) } else { 0 };
    }
}

#[derive(Default)]
pub struct Trail<S: Space> {
    /// As they were last read.
    local: Option<S::Affine>,
    bones: Option<u64>,
    tracks: [Track; 3],
    bone_track: Track,
    /// How far the ticks have moved it since the last frame, and in the frame before, globally.
    steps: [S::Vector; 2],
    /// The node whose steps it repeats, and how often that could not have been chance.
    leader: Option<(Key, u32)>,
    /// The lengths of the last two blended steps, the later first.
    strides: [Option<f32>; 2],
}

impl<S: Space> Trail<S> {
    /// Reads the node. Returns the size of each channel's change, as a multiple of the least that
    /// can be seen, and the origin's step in global space.
    fn read(&mut self, game: &impl Game<S>, key: Key) -> ([f32; 3], S::Vector) {
        let now = game.local(key);
        match std::mem::replace(&mut self.local, now).zip(now) {
            Some((before, now)) if before != now => {
                let parent = game.parent(key).and_then(|parent| game.global(parent));
                let own = now.origin() - before.origin();
                let step = parent.map_or(own, |parent| parent.basis().apply(own));
                let [turn, growth] = change::<S>(&before.basis(), &now.basis());
                let least = lengths::<S>()[0].max(rounding(now.origin()));
                ([step.length() / least, turn / 1e-4, growth / 1e-4], step)
            }
            _ => ([0.0; 3], S::Vector::ZERO),
        }
    }

    /// Reads a skeleton, and returns whether its pose has changed.
    fn read_bones(&mut self, game: &impl Game<S>, key: Key) -> bool {
        let now = game.bones(key);
        std::mem::replace(&mut self.bones, now).zip(now).is_some_and(|(before, now)| before != now)
    }

    pub fn end_tick(&mut self, game: &impl Game<S>, key: Key) {
        let (sizes, step) = self.read(game, key);
        for (track, size) in self.tracks.iter_mut().zip(sizes) {
            track.has_ticked |= size > 1.0;
        }
        self.steps[0] += step;
        self.bone_track.has_ticked |= self.read_bones(game, key);
    }

    /// Call it once for each frame that had ticks, before [`Self::end_frame`].
    pub fn take_lead(&mut self, game: &impl Game<S>, key: Key) -> Option<Lead<S>> {
        let [step, earlier_step] = self.steps;
        self.steps = [S::Vector::ZERO, step];
        if !self.tracks[0].has_ticked {
            return None;
        }
        Some(Lead { key, step, earlier_step, origin: game.global(key)?.origin() })
    }

    pub fn end_frame(&mut self, game: &impl Game<S>, key: Key, ticks: &Ticks<S>) {
        let ((sizes, step), had_tick) = (self.read(game, key), ticks.count > 0);
        for (channel, track) in self.tracks.iter_mut().enumerate() {
            track.may_undo = track.may_undo
                || (sizes[channel] > STILL && (channel > 0 || is_in_line(game, key, step, ticks)));
        }
        if sizes[0] > 1.0 && !self.tracks[0].has_ticked {
            let origin = game.global(key).map(|global| global.origin());
            self.leader = origin.and_then(|origin| self.find_leader(step, origin, ticks));
        } else if had_tick {
            self.leader = None;
        }
        for (track, size) in self.tracks.iter_mut().zip(sizes) {
            track.end_frame(size > 1.0, size <= STILL, had_tick);
        }
        let is_posed = self.read_bones(game, key);
        self.bone_track.end_frame(is_posed, !is_posed, had_tick);
    }

    /// Where every frame has a tick, timing cannot give a follower away. Its steps do: what follows
    /// a picture lags, so it is elsewhere, and has each change of pace later.
    fn find_leader(
        &self,
        step: S::Vector,
        origin: S::Vector,
        ticks: &Ticks<S>,
    ) -> Option<(Key, u32)> {
        let leads = &ticks.leads;
        let slack = 2e-4 * step.length() + rounding(origin);
        let matches = |lead: &&Lead<S>| lead.step.distance(step) <= slack;
        let proves = |lead: &Lead<S>| {
            let is_on_it = lead.origin.distance(origin) <= slack;
            let lead_in_a_tick = if is_on_it { lead.step } else { lead.step - lead.earlier_step };
            ticks.lag * lead_in_a_tick.length() > 4.0 * slack
        };
        let known = self.leader.and_then(|(leader, copies)| {
            Some((leads.iter().filter(matches).find(|lead| lead.key == leader)?, copies))
        });
        let (lead, copies) = known.or_else(|| Some((leads.iter().find(matches)?, 0)))?;
        Some((lead.key, copies.saturating_add(proves(lead).into())))
    }

    /// Takes the length of the last blended step. Returns whether the one before it was a jump:
    /// long, and far longer than the steps on both sides of it.
    pub fn take_stride(&mut self, length: Option<f32>) -> bool {
        let [middle, before] = self.strides;
        self.strides = [length, middle];
        let (Some(before), Some(middle), Some(after)) = (before, middle, length) else {
            return false;
        };
        middle > lengths::<S>()[1] && dwarfs(middle.powi(2), before.max(after).powi(2))
    }

    /// The channels that keep moving in ticks, and only there.
    pub fn moves_in_ticks(&self) -> Channels {
        let tracks = CHANNELS.iter().zip(&self.tracks);
        let bits = tracks.filter(|(_, track)| track.in_ticks >= MOTION).map(|(it, _)| it.bits());
        Channels::from_bits(bits.sum()).unwrap_or(Channels::NONE)
    }

    /// Whether it has begun to move in ticks, too lately to tell if that is motion.
    pub fn is_setting_off(&self) -> bool {
        self.tracks.iter().any(|track| (1..MOTION).contains(&track.in_ticks))
    }

    pub fn poses_in_ticks(&self) -> bool {
        self.bone_track.in_ticks >= MOTION
    }

    pub fn follows_ticks(&self) -> bool {
        self.tracks.iter().any(|track| track.in_step >= IN_STEP)
            || self.leader.is_some_and(|(_, copies)| copies >= COPIES)
    }

    pub fn moves_in_frames(&self, channels: Channels) -> bool {
        self.tracks_of(channels).any(|track| track.in_frames >= MOTION)
    }

    /// Whether it may be a script's own blend of an ancestor's moves in all these channels.
    pub fn may_undo(&self, channels: Channels) -> bool {
        channels != Channels::NONE && self.tracks_of(channels).all(|track| track.may_undo)
    }

    fn tracks_of(&self, channels: Channels) -> impl Iterator<Item = &Track> {
        let tracks = CHANNELS.into_iter().zip(&self.tracks);
        tracks.filter(move |(channel, _)| channels.contains(*channel)).map(|(_, track)| track)
    }
}

/// Whether a node's step lies along the one that its ticks have given an ancestor.
fn is_in_line<S: Space>(game: &impl Game<S>, key: Key, step: S::Vector, ticks: &Ticks<S>) -> bool {
    let above = std::iter::successors(game.parent(key), |key| game.parent(*key));
    above
        .filter_map(|key| ticks.leads.iter().find(|lead| lead.key == key))
        .any(|lead| lead.step.dot(step).abs() > 0.99 * lead.step.length() * step.length())
}

/// How far single precision may be off at this place, after a few operations.
fn rounding<V: Vector>(place: V) -> f32 {
    4.0 * f32::EPSILON * place.length()
}

/// The greatest turn of an axis in radians, and its greatest growth as a share of its length.
fn change<S: Space>(before: &S::Matrix, now: &S::Matrix) -> [f32; 2] {
    (0..S::Vector::AXES).fold([0.0; 2], |[turn, growth], axis| {
        let (before, now) = (before.column(axis), now.column(axis));
        let (was, is) = (before.length(), now.length());
        // `max` drops the NaN that an axis without length gives.
        [turn.max((now / is).distance(before / was)), growth.max((is - was).abs() / is.max(was))]
    })
}
