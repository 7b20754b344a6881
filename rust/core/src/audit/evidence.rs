//! Telling motion from a shake that a game makes on purpose, and judder from both.
//!
//! A step here is how each of some vectors has changed.

use crate::Vector;

fn dot<V: Vector>(a: &[V], b: &[V]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

pub fn size<V: Vector>(step: &[V]) -> f32 {
    dot(step, step).sqrt()
}

/// Of two steps in a row, the longer may be a jump.
fn shorter<'a, V: Vector>(a: &'a [V], b: &'a [V]) -> &'a [V] {
    if size(a) < size(b) { a } else { b }
}

pub fn scaled<V: Vector>(step: &[V], factor: f32) -> Vec<V> {
    step.iter().map(|it| *it * factor).collect()
}

pub fn difference<V: Vector>(from: &[V], to: &[V]) -> Vec<V> {
    from.iter().zip(to).map(|(from, to)| *to - *from).collect()
}

pub fn add<V: Vector>(sum: &mut Vec<V>, step: &[V]) {
    sum.resize(sum.len().max(step.len()), V::ZERO);
    sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += *step);
}

/// Grows by one with each thing that speaks for a verdict, and falls faster with each against it.
#[derive(Clone, Copy, Default)]
struct Score(u8);

impl Score {
    fn note(&mut self, is_for: bool, most: u8) {
        self.0 = if is_for { (self.0 + 1).min(most) } else { self.0.saturating_sub(3) };
    }
}

/// Whether steps lead somewhere. A shake turns back too often, and a placing is over too soon.
#[derive(Clone, Default)]
pub struct Progress<V> {
    last: Vec<V>,
    earlier: Vec<V>,
    score: Score,
}

impl<V: Vector> Progress<V> {
    /// Noise has this many steps in one direction once in a million.
    const SURE: u8 = 8;

    pub fn step(&mut self, step: &[V]) {
        if !self.last.is_empty() {
            self.score.note(dot(&self.last, step) > 0.0, Self::SURE + 3);
        }
        std::mem::swap(&mut self.last, &mut self.earlier);
        step.clone_into(&mut self.last);
    }

    /// Motion may go on after a rest.
    pub fn rest(&mut self) {
        self.last.clear();
    }

    /// A step was due, and has not come.
    pub fn miss(&mut self) {
        self.score.note(false, 0);
        self.rest();
    }

    pub fn is_setting_off(&self) -> bool {
        !self.last.is_empty() && (1..Self::SURE).contains(&self.score.0)
    }

    /// A step of its motion, if it is in one.
    pub fn motion(&self) -> Option<&[V]> {
        let step = shorter(&self.last, &self.earlier);
        (self.score.0 >= Self::SURE && !step.is_empty()).then_some(step)
    }
}

/// A frame, as the audit is told of it.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub ticks: u32,
    /// In ticks.
    pub length: f32,
    pub fraction: f32,
}

/// Whether a path beats with the ticks: its velocity leaps in each frame that has a tick more than
/// the last, always alike, and falls back before the next. The velocity of a blend changes at ticks
/// too, but stays. A shake keeps no time with them.
#[derive(Clone, Default)]
pub struct Pulse<V> {
    last: Option<(Vec<V>, u32)>,
    /// This cycle's leap and the one before, and the length of the frame that had it.
    leaps: [Vec<V>; 2],
    length: f32,
    /// How the velocity has changed since the leap.
    fall: Vec<V>,
    score: Score,
}

impl<V: Vector> Pulse<V> {
    const SURE: u8 = 10;
    /// Smooth itself takes up to a dozen ticks to notice a copier.
    const LASTING: u8 = 30;

    pub fn step(&mut self, step: &[V], frame: &Timing) {
        let velocity = scaled(step, 1.0 / frame.length);
        let Some((before, ticks)) = self.last.take() else {
            return self.last = Some((velocity, frame.ticks));
        };
        let change = difference(&before, &velocity);
        self.last = Some((velocity, frame.ticks));
        if frame.ticks <= ticks {
            return add(&mut self.fall, &change);
        }
        let [leap, earlier] = &self.leaps;
        let square = dot(leap, leap);
        let is_alike = size(&difference(earlier, leap)) < 0.75 * size(earlier);
        self.score.note(is_alike && dot(leap, &self.fall) < -0.5 * square, Self::LASTING + 6);
        self.leaps.swap(0, 1);
        (self.leaps[0], self.length) = (change, frame.length);
        self.fall.clear();
    }

    /// By how much the steps of two frames differ, if that has been going on.
    pub fn jerk(&self, has_to_last: bool) -> Option<Vec<V>> {
        let needed = if has_to_last { Self::LASTING } else { Self::SURE };
        let [leap, earlier] = &self.leaps;
        (self.score.0 >= needed).then(|| scaled(shorter(leap, earlier), self.length))
    }
}
