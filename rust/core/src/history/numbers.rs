//! The last two ticks of a few numbers that belong together, such as a camera's projection.

/// A change in a tick is blended, and one between ticks shows at once.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<const N: usize> {
    from: [f32; N],
    to: [f32; N],
}

impl<const N: usize> Numbers<N> {
    pub fn at(values: [f32; N]) -> Self {
        Self { from: values, to: values }
    }

    /// The end of a tick.
    pub fn sample(&mut self, values: [f32; N]) {
        *self = Self { from: self.to, to: values };
    }

    /// Between ticks.
    pub fn look(&mut self, values: [f32; N]) {
        let from = |index: usize| {
            if values[index] == self.to[index] { self.from[index] } else { values[index] }
        };
        *self = Self { from: std::array::from_fn(from), to: values };
    }

    pub fn blend(&self, fraction: f32) -> [f32; N] {
        std::array::from_fn(|index| {
            self.from[index] + (self.to[index] - self.from[index]) * fraction
        })
    }
}
