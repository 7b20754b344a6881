//! A steady player and one other body on the same clock.

use smooth_core::Dim2;
use smooth_core::math::rng::Rng;
use smooth_core::net::{Clock, Snapshot, Track};

use crate::rig::{FRAME, at};

struct Body {
    track: Track<Dim2>,
    /// In frames.
    period: u32,
    x: fn(f64) -> f64,
    from: f64,
    /// It rests from then on.
    until: f64,
}

fn body(period: u32, x: fn(f64) -> f64) -> Body {
    Body { track: Track::default(), period, x, from: 0.0, until: f64::INFINITY }
}

fn steady(time: f64) -> f64 {
    5.0 * time
}

fn erratic(time: f64) -> f64 {
    ((3.0 * time).fract() - 0.5).abs()
}

/// Plays 20 seconds on a link with stalls. Returns the clock's delay, and each body's own and its
/// mean distance from its path.
fn play(bodies: &mut [Body]) -> (f64, Vec<(f64, f64)>) {
    let (mut clock, mut rng) = (Clock::default(), Rng::new(1));
    let mut in_flight: Vec<(f64, usize, Snapshot<Dim2>)> = Vec::new();
    let mut stalled_until = 0.0;
    let mut errors = vec![0.0; bodies.len()];
    for frame in 0..20 * 144 {
        let now = clock.now();
        if rng.chance(0.01) {
            stalled_until = now + 0.15;
        }
        let arrives = now.max(stalled_until) + 0.02;
        for (index, body) in bodies.iter_mut().enumerate() {
            if frame % body.period == 0 && (body.from..body.until + 0.3).contains(&now) {
                let interval = Some((f64::from(body.period) * FRAME) as f32);
                let snapshot = at(now, (body.x)(now.min(body.until)));
                in_flight.push((
                    arrives,
                    index,
                    Snapshot { interval, resting: now > body.until, ..snapshot },
                ));
            }
            body.track.remind(&mut clock);
        }
        for (_, index, snapshot) in in_flight.extract_if(.., |packet| packet.0 <= now) {
            bodies[index].track.receive(&mut clock, snapshot).expect("an honest snapshot");
        }
        clock.advance(FRAME);
        for (body, error) in bodies.iter_mut().zip(&mut errors) {
            if let Some((pose, _)) = body.track.motion(&clock) {
                let time = body.track.shown_time().expect("a time").min(body.until);
                *error += (f64::from(pose.position.x) - (body.x)(time)).abs() * FRAME / 20.0;
            }
        }
    }
    let sender_time = clock.playback_time().expect("a time") + clock.delay();
    let delays = bodies.iter().map(|body| sender_time - body.track.shown_time().expect("a time"));
    (clock.delay(), delays.zip(errors).collect())
}

#[test]
fn a_slow_or_erratic_prop_delays_only_itself() {
    let (alone, _) = play(&mut [body(6, steady)]);
    for (period, x) in [(72, steady as fn(f64) -> f64), (6, erratic), (12, erratic)] {
        let (_, by_itself) = play(&mut [body(period, x)]);
        let (delay, each) = play(&mut [body(6, steady), body(period, x)]);
        assert!((delay - alone).abs() < 0.002 && (each[0].0 - alone).abs() < 0.002, "{each:?}");
        assert!(each[1].0 > alone + 0.05, "{each:?}");
        assert!(each[1].1 < 1.5 * by_itself[0].1 + 0.001, "{each:?} {by_itself:?}");
    }
}

#[test]
fn nor_does_it_if_it_comes_first_or_the_player_rests() {
    let (alone, _) = play(&mut [body(6, steady)]);
    for (from, until) in [(19.0, 99.0), (0.0, 5.0)] {
        let (delay, _) = play(&mut [Body { from, until, ..body(6, steady) }, body(72, steady)]);
        assert!((delay - alone).abs() < 0.01, "{delay} against {alone}");
    }
}

#[test]
fn characters_show_the_clocks_own_time() {
    let mut bodies = [body(6, steady), body(6, erratic), body(6, steady), body(2, steady)];
    bodies[..2].iter_mut().for_each(|body| body.track.set_character(true));
    let (delay, each) = play(&mut bodies);
    assert!(delay > 0.1 && each.iter().all(|body| (body.0 - delay).abs() < 1e-9), "{each:?}");
}
