//! Figures of merit, from nothing but the drawn poses and the true path.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::path::Path;

pub struct Frame {
    pub time: f64,
    pub position: DVec2,
    pub heading: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// The mean age of what is drawn, the link's latency included.
    pub delay_ms: f64,
    /// The largest difference between a frame's step and the true step.
    pub pop_cm: f64,
    /// The distance from the path that 99 % of frames stay within.
    pub deviation_cm: f64,
    /// The frames that run more than a tenth too fast or too slow.
    pub off_speed_percent: f64,
    /// Pop and deviation of the rotation, at the instant that the position shows.
    pub pop_degrees: f64,
    pub deviation_degrees: f64,
}

impl Score {
    pub fn of(path: &Path, frames: &[Frame], with_rotation: bool) -> Self {
        let mut score = Self::default();
        let (mut distances, mut angles) = (Vec::new(), vec![0.0]);
        let mut shown = path.time_at(frames[0].position.x, frames[0].time);
        let mut on_path = (path.position)(shown);
        let share = 1.0 / (frames.len() - 1) as f64;
        for (last, frame) in frames.iter().zip(&frames[1..]) {
            let step = frame.time - last.time;
            let true_step = (path.position)(shown + step) - on_path;
            let pop = (frame.position - last.position).distance(true_step);
            score.pop_cm = score.pop_cm.max(100.0 * pop);
            let next = path.time_at(frame.position.x, shown + step);
            if ((next - shown) / step - 1.0).abs() > 0.1 {
                score.off_speed_percent += 100.0 * share;
            }
            if with_rotation {
                let true_turn = (path.heading)(shown + step) - (path.heading)(shown);
                let pop = degrees_apart(frame.heading - last.heading, true_turn);
                score.pop_degrees = score.pop_degrees.max(pop);
                angles.push(degrees_apart(frame.heading, (path.heading)(next)));
            }
            (shown, on_path) = (next, (path.position)(next));
            score.delay_ms += 1e3 * (frame.time - shown) * share;
            distances.push(100.0 * frame.position.distance(on_path));
        }
        Self { deviation_cm: p99(distances), deviation_degrees: p99(angles), ..score }
    }

    pub fn mean(scores: impl Iterator<Item = Self>) -> Self {
        let scores: Vec<Self> = scores.collect();
        let mean = |of: fn(&Self) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
        Self {
            delay_ms: mean(|score| score.delay_ms),
            pop_cm: mean(|score| score.pop_cm),
            deviation_cm: mean(|score| score.deviation_cm),
            off_speed_percent: mean(|score| score.off_speed_percent),
            pop_degrees: mean(|score| score.pop_degrees),
            deviation_degrees: mean(|score| score.deviation_degrees),
        }
    }
}

fn degrees_apart(a: f64, b: f64) -> f64 {
    ((a - b + PI).rem_euclid(TAU) - PI).abs().to_degrees()
}

fn p99(mut values: Vec<f64>) -> f64 {
    let rank = (0.99 * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
