//! A node that has moved of late, and is read at the end of each tick and frame.

use super::copying::{Copying, Lead};
use super::evidence::Timing;
use super::game::{Game, Inside};
use super::search::Still;
use super::track::{Symptom, Track};
use crate::history::dwarfs;
use crate::world::{Cover, Key};
use crate::{Affine, Matrix, Space, Vector};

/// After this many ticks without a move, a node is searched for again.
const PATIENCE: u32 = 120;

/// The least step that is taken for a jump: in pixels, or metres.
const fn least_jump<S: Space>() -> f32 {
    if S::Vector::AXES == 2 { 32.0 } else { 1.0 }
}

/// What a track is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Origin,
    Axes,
    Inside,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Origin, Self::Axes, Self::Inside];

    fn of<S: Space>(self, transform: &S::Affine) -> Vec<S::Vector> {
        match self {
            Self::Origin => vec![transform.origin()],
            _ => (0..S::Vector::AXES).map(|axis| transform.basis().column(axis)).collect(),
        }
    }

    /// How a step of the origin or of the axes moves a point of the node's space.
    pub fn carry<V: Vector>(self, step: &[V], point: V) -> V {
        let weight = |axis| if self == Self::Axes { point.get(axis) } else { 1.0 };
        step.iter().enumerate().fold(V::ZERO, |sum, (axis, step)| sum + *step * weight(axis))
    }
}

/// For each side, the step of its first vector, if it has moved.
type Steps<V> = [Option<V>; 3];

pub struct Trail<S: Space, G: Game<S>> {
    key: Key,
    node: G::Node,
    pub inside: Option<Inside>,
    tracks: [Track<S>; 3],
    /// Of the transform, and of what is inside.
    covers: [Cover; 2],
    /// The origin's steps in the last two ticks, the later first, if they are known.
    steps: [Option<S::Vector>; 2],
    /// Its step in the ticks of the last frame that had any.
    led: S::Vector,
    copying: Copying,
    /// Whether a frame has ever moved it as a blend of an ancestor would. At an even pace and one
    /// tick a frame, one such move is all.
    may_undo: [bool; 2],
    ticks_still: u32,
}

impl<S: Space, G: Game<S>> Trail<S, G> {
    pub fn new(game: &G, Still { key, node, inside, last }: Still<S, G>) -> Self {
        let steps = [last.as_ref().map(|_| S::Vector::ZERO), None];
        let tracks = last.map_or_else(Default::default, |(local, marks)| {
            [Side::Origin.of::<S>(&local), Side::Axes.of::<S>(&local), marks].map(Track::new)
        });
        let (covers, led, copying) = ([Cover::Nothing; 2], S::Vector::ZERO, Copying::default());
        let (may_undo, ticks_still) = ([false; 2], 0);
        let mut trail =
            Self { key, node, inside, tracks, covers, steps, led, copying, may_undo, ticks_still };
        trail.read_covers(game);
        trail
    }

    pub fn read_covers(&mut self, game: &G) {
        let inside = self.inside.map_or(Cover::All, |it| game.cover(self.key, Some(it)));
        self.covers = [game.cover(self.key, None), inside];
    }

    pub fn cover(&self, side: Side) -> Cover {
        self.covers[usize::from(side == Side::Inside)]
    }

    pub fn track(&self, side: Side) -> &Track<S> {
        &self.tracks[side as usize]
    }

    /// Hands each track its vectors and their space. Returns what `take` does, and the global origin.
    fn read(
        &mut self,
        game: &G,
        mut take: impl FnMut(&mut Track<S>, Vec<S::Vector>, &S::Matrix) -> Option<S::Vector>,
    ) -> Option<(Steps<S::Vector>, S::Vector)> {
        let local = game.local(&self.node)?;
        let outer = game.parent(self.key).and_then(|parent| game.global(parent));
        let outer = outer.unwrap_or(S::Affine::IDENTITY);
        let (global, [origin, axes, inside]) = (outer * local, &mut self.tracks);
        let steps = [
            take(origin, Side::Origin.of::<S>(&local), &outer.basis()),
            take(axes, Side::Axes.of::<S>(&local), &outer.basis()),
            self.inside.and_then(|it| take(inside, game.marks(self.key, it), &global.basis())),
        ];
        if steps.iter().any(Option::is_some) {
            self.ticks_still = 0;
        }
        Some((steps, global.origin()))
    }

    pub fn end_tick(&mut self, game: &G) {
        self.ticks_still += 1;
        let is_known = !self.tracks[0].now().is_empty();
        let step = self.read(game, Track::end_tick).and_then(|([step, ..], _)| step);
        self.steps = [is_known.then(|| step.unwrap_or_default()), self.steps[0]];
    }

    pub fn is_at_rest(&self) -> bool {
        self.ticks_still > PATIENCE
    }

    /// The last tick's step, if that is long, and far longer than the one before.
    pub fn sudden_step(&self) -> Option<S::Vector> {
        let (last, before) = (self.steps[0]?, self.steps[1]?);
        let is_sudden = dwarfs(last.length_squared(), before.length_squared());
        (is_sudden && last.length() > least_jump::<S>()).then_some(last)
    }

    /// Whether the step before the last was far longer than the last.
    pub fn has_stopped_short(&self) -> bool {
        let [last, before] = self.steps.map(|it| it.unwrap_or_default().length_squared());
        dwarfs(before, last)
    }

    /// Call it once for each frame that had ticks, before [`Self::end_frame`].
    pub fn take_lead(&mut self, game: &G) -> Option<Lead<S::Vector>> {
        let step = self.tracks[0].ticked();
        let earlier_step = std::mem::replace(&mut self.led, step.unwrap_or_default());
        Some(Lead {
            key: self.key,
            step: step?,
            earlier_step,
            origin: game.global(self.key)?.origin(),
        })
    }

    pub fn end_frame(&mut self, game: &G, frame: &Timing, leads: &[Lead<S::Vector>]) {
        let has_ticked = self.tracks[0].ticked().is_some();
        let read = self.read(game, |track, now, space| track.end_frame(now, space, frame));
        let Some(([step, turn, _], origin)) = read else { return };
        self.may_undo[1] |= turn.is_some();
        if let Some(step) = step.filter(|_| self.covers[0] != Cover::Picture) {
            self.may_undo[0] = self.may_undo[0] || self.is_in_line(game, step, leads);
            self.copying.step(step, origin, if has_ticked { &[] } else { leads }, frame);
        }
    }

    /// Whether a step lies along the one that the ticks have given an ancestor.
    fn is_in_line(&self, game: &G, step: S::Vector, leads: &[Lead<S::Vector>]) -> bool {
        let is_along = |it: S::Vector| it.dot(step).abs() > 0.99 * it.length() * step.length();
        let lead_of = |key| leads.binary_search_by_key(&key, |lead| lead.key).ok();
        !leads.is_empty()
            && game.ancestors(self.key).filter_map(lead_of).any(|at| is_along(leads[at].step))
    }

    /// Whether it may be a script's own blend of what an ancestor does to this side.
    pub fn may_undo(&self, side: Side) -> bool {
        self.may_undo.get(side as usize) == Some(&true) && !self.track(side).beats()
    }

    pub fn needs_picture(&self) -> bool {
        !matches!(self.covers[0], Cover::Picture | Cover::All)
            && self.tracks[..2].iter().any(Track::is_moved_in_frames)
    }

    /// Call it after [`Self::end_frame`], with the global picture if that is needed.
    pub fn follow(&mut self, game: &G, picture: Option<S::Affine>, frame: &Timing) {
        for (side, track) in Side::ALL.into_iter().zip(&mut self.tracks[..2]) {
            let picture = picture.filter(|_| track.is_moved_in_frames());
            track.follow(picture.map(|it| side.of::<S>(&it)), &S::Matrix::IDENTITY, frame);
        }
        let global = self.tracks[2].is_moved_in_frames().then(|| game.global(self.key)).flatten();
        let marks = global.map(|_| self.drawn_marks(frame.fraction));
        self.tracks[2].follow(marks, &global.unwrap_or_default().basis(), frame);
    }

    /// What is inside it, as that is drawn.
    pub fn drawn_marks(&self, fraction: f32) -> Vec<S::Vector> {
        let track = &self.tracks[2];
        match self.covers[1] {
            Cover::Nothing | Cover::OptedOut | Cover::Disabled => track.now().to_vec(),
            Cover::Ticks | Cover::All if track.is_moved_in_frames() => track.now().to_vec(),
            _ => track.blended(fraction),
        }
    }

    /// The local transform that the built-in draws it with, if that blends it.
    pub fn blended_by_engine(&self, fraction: f32) -> Option<S::Affine> {
        let is_blended = self.covers[0] == Cover::Engine;
        let origin = is_blended.then(|| self.tracks[0].blended(fraction).pop())??;
        let axes = self.tracks[1].blended(fraction);
        Some(S::Affine::new(S::Matrix::from_fn(|axis| axes[axis]), origin))
    }

    pub fn symptom(&self, side: Side) -> Option<Symptom<S::Vector>> {
        let copies = self.copying.verdict().filter(|_| side == Side::Origin);
        self.track(side).symptom(self.cover(side), copies)
    }
}
