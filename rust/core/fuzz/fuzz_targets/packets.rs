//! Feeds arbitrary bytes to a receiver as a packet: `cargo +nightly fuzz run packets` in rust/core.
#![no_main]

use smooth_core::net::{Clock, Track, codec, packet};
use smooth_core::{Affine, Dim2, Dim3, Space, Vector};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let packet = [&packet::MAGIC, bytes].concat();
    play::<Dim2>(&packet);
    play::<Dim3>(&packet);
});

fn play<S: Space>(packet: &[u8]) {
    let (mut clock, mut track) = (Clock::default(), Track::<S>::default());
    for (_, state) in packet::entries(packet).flatten() {
        match codec::decode::<S>(state) {
            Ok(snapshot) => {
                let mut again = Vec::new();
                codec::encode(&snapshot, &mut again);
                assert!(again.len() <= state.len());
                let _ = track.receive(&mut clock, snapshot);
            }
            // Entries that are no snapshots let time pass, from a millisecond to a minute.
            Err(_) => clock.advance((state.len() as f64).powi(2) / 1000.0),
        }
        if let Some((pose, velocity)) = track.motion(&clock) {
            assert!(pose.affine().is_finite());
            assert!(velocity.linear.is_finite() && velocity.angular.is_finite());
        }
        assert!((0.95..=1.05).contains(&clock.rate()) && track.held() <= 512);
    }
}
