//! Feeds arbitrary bytes to a receiver: `cargo +nightly fuzz run packets` in rust/core.
#![no_main]

use smooth_core::net::packet::{self, Message, Writer};
use smooth_core::net::values::{Shown, ValueTrack};
use smooth_core::net::{Clock, Snapshot, Track, codec, variant};
use smooth_core::{Affine, Dim2, Dim3, Space, Vector};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = variant::check(bytes);
    play::<Dim2>(bytes);
    play::<Dim3>(bytes);
});

/// The bytes are a series of `state`s of either version, each after its length.
fn play<S: Space>(mut bytes: &[u8]) {
    let (mut clock, mut track) = (Clock::default(), Track::<S>::default());
    let mut values = ValueTrack::default();
    while let Some(length) = bytes.split_off_first()
        && let Some(state) = bytes.split_off(..usize::from(*length))
    {
        let mut snapshots: Vec<Snapshot<S>> = codec::decode(state).into_iter().collect();
        let reader = packet::read_state(state).ok();
        let restarts = reader.as_ref().map_or(0, |reader| reader.restarts);
        for (id, message) in reader.into_iter().flatten().flatten() {
            can_be_written(id, &message);
            match message {
                Message::Pose(pose) => snapshots.extend(pose.snapshot(restarts)),
                Message::Value(_, key) => {
                    track.hear_stamp(&mut clock, key.time);
                    values.receive(key);
                }
                // The rest stand for what the game does meanwhile.
                Message::Unbind => track.set_max_extrapolation(id as f32 / 8.0 % 1.0),
                Message::Request => {
                    track.shift(
                        &clock,
                        &S::Affine::new(S::Affine::IDENTITY.basis(), S::Vector::splat(id as f32)),
                    );
                }
                _ => track.finish_crossing(Some(S::Affine::IDENTITY)),
            }
        }
        if snapshots.is_empty() {
            // From a millisecond to a minute.
            clock.advance((state.len() as f64).powi(2) / 1000.0);
        }
        for snapshot in snapshots {
            let _ = track.receive(&mut clock, snapshot);
        }
        if let Some((pose, velocity)) = track.motion(&clock) {
            assert!(pose.affine().is_finite());
            assert!(velocity.linear.is_finite() && velocity.angular.is_finite());
        }
        values.play(track.shown_time().unwrap_or(0.0), track.guess(), |shown| {
            assert!(!matches!(shown, Shown::Between(_, _, share) if !(0.0..=1.0).contains(&share)));
        });
        assert!((0.95..=1.05).contains(&clock.rate()) && track.held() <= 512);
    }
}

fn can_be_written(id: u32, message: &Message) {
    if !matches!(message, Message::Pose(_) | Message::Value(..)) {
        let mut writer = Writer::for_state(0);
        writer.push(id, message);
        let bytes = writer.finish().concat();
        assert!(packet::read_state(&bytes).into_iter().flatten().eq([Ok((id, message.clone()))]));
    }
}
