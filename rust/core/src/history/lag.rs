//! What a picture trails its history's span by: a copier's moves that are yet to show, and what it
//! has to make up after a pause or a change of the tick rate.

use super::averaging::Averaging;
use super::beat::Beat;
use super::eye;
use super::span::Span;
use super::verdict::{Likeness, Verdict};
use crate::{Affine, Matrix, Pose, Rotation, Space, Vector};

/// A node that is not known to be a copier is watched until it has been still for this many ticks:
/// with no sign of being one, and with some.
const PATIENCE: [f32; 2] = [8.0, 600.0];

/// A move and a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset<S: Space> {
    position: S::Vector,
    turn: S::Spin,
}

impl<S: Space> Offset<S> {
    const ZERO: Self = Self { position: S::Vector::ZERO, turn: S::Spin::ZERO };

    pub fn between(from: &Pose<S>, to: &Pose<S>) -> Self {
        let is_turned = from.rotation != to.rotation;
        let turn = if is_turned { from.rotation.spin_to(to.rotation) } else { S::Spin::ZERO };
        Self { position: to.position - from.position, turn }
    }

    pub fn shift(position: S::Vector) -> Self {
        Self { position, ..Self::ZERO }
    }

    pub fn of(span: &Span<S>) -> Self {
        Self { position: span.step(), turn: span.turn() }
    }

    pub fn plus(self, other: Self, times: f32) -> Self {
        Self {
            position: self.position + other.position * times,
            turn: self.turn + other.turn * times,
        }
    }

    pub fn times(self, factor: f32) -> Self {
        Self::ZERO.plus(self, factor)
    }

    pub fn size(self) -> f32 {
        (self.position.length_squared() + self.turn.length_squared()).sqrt()
    }
}

/// A node that has moved in frames. Position and rotation are judged apart.
#[derive(Clone, Debug)]
struct Copier<S: Space> {
    position: Averaging<S::Vector>,
    turn: Averaging<S::Spin>,
    /// `None` until it has been watched from a frame's beginning.
    beat: Option<Beat>,
    ticks_still: f32,
    is_always_watched: bool,
}

#[derive(Clone, Debug)]
pub struct Lag<S: Space> {
    copier: Option<Copier<S>>,
    /// What is still to be made up, evenly, and the seconds that are left for that.
    debt: (Offset<S>, f32),
    /// The two together.
    total: Offset<S>,
}

impl<S: Space> Default for Lag<S> {
    fn default() -> Self {
        Self { copier: None, debt: (Offset::ZERO, 0.0), total: Offset::ZERO }
    }
}

impl<S: Space> Lag<S> {
    pub fn is_zero(&self) -> bool {
        self.total == Offset::ZERO
    }

    /// Whether there is nothing to keep.
    pub fn is_over(&self) -> bool {
        self.copier.is_none() && self.is_zero()
    }

    pub fn watches_moves(&self) -> bool {
        self.copier.is_some()
    }

    /// With `times` at 1 the picture of a pose, and at -1 the pose of a picture.
    pub fn apply(&self, pose: Pose<S>, times: f32) -> Pose<S> {
        let Offset { position, turn } = self.total;
        let rotation =
            if turn == S::Spin::ZERO { pose.rotation } else { pose.rotation.turned(turn * -times) };
        Pose { position: pose.position - position * times, rotation, ..pose }
    }

    pub fn watch_moves(&mut self, always: bool) {
        let copier = self.copier.get_or_insert_with(|| Copier {
            position: Averaging::new(Verdict::new(false)),
            // A turn is most often the mouse's, which is never to be late.
            turn: Averaging::new(Verdict::new(true)),
            beat: None,
            ticks_still: 0.0,
            is_always_watched: false,
        });
        copier.is_always_watched |= always;
    }

    /// A move outside a tick.
    pub fn add_move(&mut self, by: Offset<S>) {
        if let Some(copier) = self.copier.as_mut().filter(|it| it.beat.is_some()) {
            copier.position.add(by.position);
            copier.turn.add(by.turn);
            self.add_up();
        }
    }

    /// The frame's scripts have run. After a cut of anything, a sudden move of any size is taken to
    /// follow that. Returns [`Averaging::to_compare`].
    pub fn end_scripts(&mut self, follows_cut: bool) -> Option<S::Vector> {
        let Some(Copier { position, turn, beat: Some(beat), .. }) = &mut self.copier else {
            return None;
        };
        let time = if follows_cut { 0.0 } else { beat.tick_length * beat.length.max(1.0) };
        position.set_limit(eye::fastest_move::<S>() * time);
        turn.set_limit(eye::FASTEST_TURN * time);
        let to_compare = position.to_compare(beat);
        self.add_up();
        to_compare
    }

    pub fn compare(&mut self, likeness: Likeness) {
        if let Some(Copier { position, beat: Some(beat), .. }) = &mut self.copier {
            position.compare(beat, likeness);
            self.add_up();
        }
    }

    /// The picture is further along than it should be. It makes that up within `seconds`.
    pub fn owe(&mut self, debt: Offset<S>, seconds: f32) {
        self.debt = (self.debt.0.plus(debt, 1.0), self.debt.1.max(seconds));
        self.add_up();
    }

    /// The move that is still to be made up, and the seconds that are left for it.
    pub fn debt(&self) -> (S::Vector, f32) {
        (self.debt.0.position, self.debt.1)
    }

    /// What a copier's picture moves by in a tick.
    pub fn velocity(&self) -> Offset<S> {
        self.copier.as_ref().map_or(Offset::ZERO, |copier| Offset {
            position: copier.position.velocity(),
            turn: copier.turn.velocity(),
        })
    }

    /// The fraction that a copier was last drawn at.
    pub fn last_fraction(&self) -> Option<f32> {
        Some(self.copier.as_ref()?.beat?.fraction)
    }

    /// Judges a copier's last frame, so that [`Self::velocity`] includes it.
    pub fn end_frame(&mut self) {
        if let Some(Copier { position, turn, beat: Some(beat), .. }) = &mut self.copier {
            position.judge(beat);
            turn.judge(beat);
        }
    }

    /// `ticks` have passed for a copier's moves, which is the beat's length but for a slip.
    pub fn begin_frame(&mut self, beat: &Beat, ticks: f32) {
        self.copier.take_if(
            |Copier { position, turn, beat: own, ticks_still, is_always_watched }| {
                let is_still = own.is_some() && position.is_still() && turn.is_still();
                position.begin_frame(beat, ticks);
                turn.begin_frame(beat, ticks);
                (*own, *ticks_still) =
                    (Some(*beat), if is_still { *ticks_still + ticks } else { 0.0 });
                let patience =
                    PATIENCE[usize::from(position.is_suspected() || turn.is_suspected())];
                !*is_always_watched && *ticks_still > patience && position.is_off() && turn.is_off()
            },
        );
        let (debt, left) = self.debt;
        self.debt = match left > beat.delta {
            true => (debt.times(1.0 - beat.delta / left), left - beat.delta),
            false => (Offset::ZERO, 0.0),
        };
        self.add_up();
    }

    /// The picture is on its span again.
    pub fn cut(&mut self) {
        if let Some(copier) = &mut self.copier {
            copier.position.cut();
            copier.turn.cut();
        }
        (self.debt, self.total) = ((Offset::ZERO, 0.0), Offset::ZERO);
    }

    pub fn carry(&mut self, by: &S::Affine) {
        let (position, turn) = (|it| by.basis().apply(it), |it| S::carry_spin(by.basis(), it));
        if let Some(copier) = &mut self.copier {
            copier.position.carry(position);
            copier.turn.carry(turn);
        }
        self.debt.0 =
            Offset { position: position(self.debt.0.position), turn: turn(self.debt.0.turn) };
        self.add_up();
    }

    fn add_up(&mut self) {
        self.total = self.debt.0;
        if let Some(Copier { position, turn, beat: Some(beat), .. }) = &self.copier {
            let own = Offset { position: position.lag(beat), turn: turn.lag(beat) };
            self.total = self.total.plus(own, 1.0);
        }
    }
}
