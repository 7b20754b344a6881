//! A property's values, from a recorder at 60 ticks that sends on every third.

use smooth_core::math::rng::Rng;
use smooth_core::net::values::{Guess, Key, Shown, ValueRecorder, ValueTrack};

const TICK: f64 = 1.0 / 60.0;

fn record(blends: bool, value: impl Fn(u32) -> f32) -> Vec<(Key, bool)> {
    let mut recorder = ValueRecorder::default();
    let sample = |tick| {
        recorder.sample(f64::from(tick) * TICK, &value(tick).to_le_bytes(), blends);
        recorder.outgoing(tick % 3 == 0)
    };
    (0..300).filter_map(sample).collect()
}

fn number(shown: Shown) -> f32 {
    let read = |bytes: &[u8]| f32::from_le_bytes(bytes.try_into().expect("four bytes"));
    match shown {
        Shown::Exactly(bytes) => read(&bytes),
        Shown::Between(from, to, share) => read(&from) + (read(&to) - read(&from)) * share,
    }
}

#[test]
fn a_ramp_starts_and_stops_at_its_own_ticks() {
    for start in 100..103 {
        let ramp = |tick: f32| tick.clamp(start as f32, start as f32 + 100.0);
        let (mut track, mut shown) = (ValueTrack::default(), 0.0);
        let sent = record(true, |tick| ramp(tick as f32));
        assert!(sent.len() <= 37);
        sent.into_iter().for_each(|(key, _)| track.receive(key));
        for time in (0..700).map(|frame| f64::from(frame) / 144.0) {
            track.play(time, None, |value| shown = number(value));
            assert!((shown - ramp((time / TICK) as f32)).abs() < 1e-3, "{shown} at {time}");
        }
    }
}

#[test]
fn the_last_value_arrives_whatever_is_lost() {
    let (mut track, mut shown) = (ValueTrack::default(), 0.0);
    track.play(9.0, None, |_| panic!("nothing has come"));
    for (key, reliable) in record(true, |tick| tick.min(100) as f32) {
        if reliable {
            track.receive(key);
            track.play(9.0, None, |value| shown = number(value));
        }
    }
    assert_eq!(shown, 100.0);
    track.play(10.0, None, |_| panic!("a value at rest is not set again"));
}

#[test]
fn every_step_is_shown_once_and_never_early() {
    let mut rng = Rng::new(1);
    let (mut track, mut seen, mut time) = (ValueTrack::default(), Vec::new(), 0.0);
    for (key, reliable) in record(false, |tick| tick as f32) {
        assert!(reliable);
        track.receive(key.clone());
        track.receive(key);
        if rng.chance(0.2) {
            time += rng.uniform(0.0, 0.16);
            track.play(time, None, |value| seen.push(number(value)));
            assert!(seen.iter().all(|&tick| f64::from(tick) * TICK <= time));
        }
    }
    track.flush(|value| seen.push(number(value)));
    assert!(seen.into_iter().eq((0..300).map(|tick| tick as f32)));
}

#[test]
fn a_value_goes_on_with_a_guessed_pose_only_if_it_was_on_its_way() {
    for (last_change, expected) in [(150, 156.0), (147, 147.0)] {
        let (mut track, mut shown) = (ValueTrack::default(), 0.0);
        let sent = record(true, |tick| tick.min(last_change) as f32);
        sent.into_iter().for_each(|(key, _)| track.receive(key));
        let guess = Guess { since: 150.0 * TICK, seconds: 6.0 * TICK as f32 };
        track.play(156.0 * TICK, Some(guess), |value| shown = number(value));
        assert!((shown - expected).abs() < 1e-3, "{shown}");
        // A later snapshot has come without it.
        track.play(157.0 * TICK, None, |value| shown = number(value));
        assert_eq!(shown, last_change as f32);
    }
}
