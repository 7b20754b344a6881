//! Snapshots that no honest sender makes.

use smooth_core::math::rng::Rng;
use smooth_core::net::{Counts, Dropped, Frame, Snapshot};
use smooth_core::{Affine, Space, Vector};

use crate::codec::random;
use crate::rig::{Rig, at, in_both_dimensions, sends};

in_both_dimensions!(
    duplicates_and_far_future_stamps_change_nothing,
    a_flood_is_bounded_and_recovered_from,
    a_false_first_stamp_is_recovered_from,
    any_sequence_gives_finite_poses,
);

fn cruising<S: Space>() -> Rig<S> {
    let mut rig = Rig::default();
    rig.stream(0.0, 6.0, |time| 20.0 * time);
    rig
}

fn duplicates_and_far_future_stamps_change_nothing<S: Space>() {
    let mut clean = cruising::<S>();
    clean.run_until(6.0);
    let cases = [(0.0, Dropped::Duplicate), (1.0, Dropped::FarFuture), (1e6, Dropped::FarFuture)];
    for (ahead, reason) in cases {
        let mut rig = cruising::<S>();
        sends(1.0, 5.0).for_each(|time| rig.deliver(time + 0.04, at(time + ahead, -999.0)));
        rig.run_until(6.0);
        assert_eq!(rig.dropped, [reason; 64]);
        assert!(rig.frames.iter().zip(&clean.frames).all(|(a, b)| a.pose == b.pose));
    }
}

fn a_flood_is_bounded_and_recovered_from<S: Space>() {
    for spacing in [1e-6, 2e-4, 0.01, 0.0625] {
        let mut rig = cruising::<S>();
        for count in 0..20_000 {
            let time = 2.0 + f64::from(count) * spacing;
            rig.deliver(2.03, at(time, 20.0 * time));
        }
        rig.run_until(2.1);
        assert!(rig.track.held() <= 512 && !rig.dropped.is_empty());
        rig.run_until(6.0);
        rig.assert_normal(4.0, 20.0, |now| 20.0 * now);
    }
}

fn a_false_first_stamp_is_recovered_from<S: Space>() {
    for stamp in [-1e9, 1e9] {
        let mut rig = cruising::<S>();
        rig.deliver(0.0, at(stamp, 5.0));
        rig.run_until(6.0);
        rig.assert_normal(0.6, 20.0, |now| 20.0 * now);
    }
}

fn any_sequence_gives_finite_poses<S: Space>() {
    let mut rng = Rng::new(5);
    for _ in 0..300 {
        let Rig { mut clock, mut track, .. } = Rig::<S>::default();
        let counted = rng.chance(0.5);
        let magnitude = |rng: &mut Rng, low: f64, high: f64| 10f64.powf(rng.uniform(low, high));
        for _ in 0..300 {
            let mut snapshot = Snapshot { cuts: 0, cut: rng.chance(0.1), ..random::<S>(&mut rng) };
            snapshot.time = clock.now() + rng.uniform(-1.0, 1.0) * magnitude(&mut rng, -4.0, 1.5);
            snapshot.pose.position =
                snapshot.pose.position * magnitude(&mut rng, -30.0, 6.0) as f32;
            if counted {
                let (shifts, restarts) = (rng.bits() as u8 % 4, rng.chance(0.02).into());
                snapshot.counts = Some(Counts { shifts, restarts });
                snapshot.frame = Frame(rng.chance(0.2).into());
                snapshot.interval = Some(magnitude(&mut rng, -3.0, 1.0) as f32);
            }
            let _ = track.receive(&mut clock, snapshot);
            match rng.bits() % 40 {
                0 => track.shift(&clock, &random::<S>(&mut rng).pose.affine()),
                1 => track.set_max_extrapolation(magnitude(&mut rng, -9.0, 1.0) as f32),
                2 => clock.advance(magnitude(&mut rng, 0.0, 9.0)),
                3 => track.set_max_extrapolation(0.0),
                4..8 => track.finish_crossing(Some(random::<S>(&mut rng).pose.affine())),
                8..24 => clock.advance(magnitude(&mut rng, -5.0, 0.0)),
                _ => {}
            }
            if let Some((pose, velocity)) = track.motion(&clock) {
                assert!(pose.affine().is_finite(), "{track:?}");
                assert!(velocity.linear.is_finite() && velocity.angular.is_finite());
            }
        }
    }
}
