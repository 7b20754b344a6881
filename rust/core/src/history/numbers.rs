//! The last two ticks of a few numbers that belong together, such as a camera's lens.

use std::array;

/// A change in a tick is blended, and one between ticks shows at once.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<const N: usize> {
    from: [f32; N],
    to: [f32; N],
    /// How far the blend has come.
    fraction: f32,
    /// The blend stands where it was last drawn, until a tick goes on from there.
    is_held: bool,
    /// The changes that are still to come in this tick are cuts too.
    is_cut: bool,
}

impl<const N: usize> Numbers<N> {
    pub fn at(values: [f32; N]) -> Self {
        Self { from: values, to: values, fraction: 1.0, is_held: false, is_cut: false }
    }

    /// The end of a tick.
    pub fn sample(&mut self, values: [f32; N]) {
        let from = match self {
            Self { is_cut: true, .. } => values,
            Self { is_held: true, .. } => self.drawn(),
            _ => self.to,
        };
        *self = Self { from, fraction: 0.0, ..Self::at(values) };
    }

    /// Between ticks.
    pub fn look(&mut self, values: [f32; N]) {
        let from = |index: usize| {
            if values[index] == self.to[index] { self.from[index] } else { values[index] }
        };
        (self.from, self.to) = (array::from_fn(from), values);
    }

    pub fn cut(&mut self, is_in_tick: bool) {
        *self = Self { is_cut: is_in_tick, ..Self::at(self.to) };
    }

    /// Takes the place of [`Self::sample`] and [`Self::advance`] during a pause.
    pub fn hold(&mut self) {
        (self.is_held, self.is_cut) = (true, false);
    }

    /// A frame.
    pub fn advance(&mut self, fraction: f32) {
        if !self.is_held {
            self.fraction = fraction;
        }
    }

    pub fn drawn(&self) -> [f32; N] {
        array::from_fn(|at| self.from[at] + (self.to[at] - self.from[at]) * self.fraction)
    }

    /// Whether there is nothing to blend.
    pub fn is_still(&self) -> bool {
        self.from == self.to
    }

    /// Whether the next frame will draw other values than the last.
    pub fn moves(&self) -> bool {
        !self.is_held && !self.is_still()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn half_way() -> Numbers<2> {
        let mut numbers = Numbers::at([0.0; 2]);
        numbers.sample([8.0; 2]);
        numbers.advance(0.5);
        numbers
    }

    #[test]
    fn a_change_between_ticks_shows_at_once_and_leaves_the_rest_blended() {
        let mut numbers = half_way();
        numbers.look([8.0, 20.0]);
        assert_eq!(numbers.drawn(), [4.0, 20.0]);
    }

    #[test]
    fn a_cut_covers_the_rest_of_its_tick_and_no_more() {
        for (is_in_tick, expected) in [(true, 16.0), (false, 12.0)] {
            let mut numbers = half_way();
            numbers.cut(is_in_tick);
            assert_eq!(numbers.drawn(), [8.0; 2]);
            for (value, expected) in [(16.0, expected), (24.0, 20.0)] {
                numbers.sample([value; 2]);
                numbers.advance(0.5);
                assert_eq!(numbers.drawn(), [expected; 2]);
            }
        }
    }

    #[test]
    fn a_pause_holds_the_blend_and_the_next_tick_goes_on_from_there() {
        let mut numbers = half_way();
        numbers.hold();
        numbers.advance(0.75);
        assert_eq!((numbers.drawn(), numbers.moves()), ([4.0; 2], false));
        numbers.sample([16.0; 2]);
        numbers.advance(0.5);
        assert_eq!(numbers.drawn(), [10.0; 2]);
    }
}
