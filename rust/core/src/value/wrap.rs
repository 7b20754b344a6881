//! What a curve does beyond its ends.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrap {
    Clamp,
    Loop,
    PingPong,
}

impl Wrap {
    /// The place from `start` to `end` that stands for `t`. Both ends stand for themselves.
    pub fn fold(t: f64, start: f64, end: f64, before: Self, after: Self) -> f64 {
        let length = end - start;
        if length <= 0.0 {
            return start;
        }
        if (start..=end).contains(&t) {
            return t;
        }
        match if t < start { before } else { after } {
            Self::Clamp => t.max(start).min(end),
            Self::Loop => start + (t - start).rem_euclid(length),
            Self::PingPong => end - ((t - start).rem_euclid(2.0 * length) - length).abs(),
        }
    }
}
