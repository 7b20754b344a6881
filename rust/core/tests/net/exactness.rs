//! Walls, counted shifts and restarts, and changes of frame and of sender.

use smooth_core::math::rng::Rng;
use smooth_core::net::{Counts, Frame, Handover, Snapshot, Velocity};
use smooth_core::{Pose, Space, Vector};

use crate::rig::{FRAME, LATENCY, Rig, at, in_both_dimensions, sends};

in_both_dimensions!(
    without_extrapolation_no_wall_is_passed,
    counted_shifts_of_any_size_leave_the_motion_unbroken,
    a_shift_on_one_side_only_ends_as_a_teleport,
    a_counted_restart_needs_no_size,
    held_up_packets_are_no_restart,
    a_new_sender_takes_over_at_close_to_full_speed,
    a_sender_whose_time_runs_off_is_noticed,
);

fn counted<S: Space>(snapshot: Snapshot<S>, shifts: u8, restarts: u16) -> Snapshot<S> {
    Snapshot { counts: Some(Counts { shifts, restarts }), ..snapshot }
}

fn without_extrapolation_no_wall_is_passed<S: Space>() {
    let mut rng = Rng::new(1);
    for _ in 0..30 {
        let normal: S::Vector = rng.vector(1.0);
        let (normal, along) = (normal / normal.length(), rng.vector::<S::Vector>(3.0));
        let along = along - normal * along.dot(normal);
        let mut rig = Rig::<S>::default();
        rig.track.set_max_extrapolation(0.0);
        for time in sends(0.0, 10.0) {
            let flight = (time % 1.13) as f32;
            let height = (8.0 * flight - 10.0 * flight * flight).max(0.0);
            let position = normal * height + along * (time as f32).sin();
            if !rng.chance(0.15) {
                let snapshot = Snapshot::new(time, Pose { position, ..Pose::IDENTITY });
                rig.deliver(time + 0.02 + if rng.chance(0.1) { 0.2 } else { 0.0 }, snapshot);
            }
        }
        rig.clock.limits.max_delay = 0.1;
        rig.run_until(10.0);
        for pair in rig.frames.windows(2) {
            assert!(pair[1].pose.position.dot(normal) > -1e-5, "{pair:?}");
            assert!(pair[1].pose.position.distance(pair[0].pose.position) < 0.4, "{pair:?}");
        }
    }
}

fn counted_shifts_of_any_size_leave_the_motion_unbroken<S: Space>() {
    // The last two are less than the travel between two snapshots.
    for size in [-1000.0, -0.5, 0.5] {
        for own_shift in [1.7, 2.0, 2.03, 2.06] {
            let mut rig = Rig::<S>::default();
            for time in sends(0.0, 5.0) {
                let shifts = if time >= 2.0 { 2 } else { 0 };
                let snapshot = at(time, 20.0 * time + size * f64::from(shifts));
                rig.send(counted(snapshot, 255u8.wrapping_add(shifts), 0));
            }
            rig.run_until(own_shift);
            for _ in 0..2 {
                rig.track.shift(&rig.clock, &at::<S>(0.0, size).pose.affine());
            }
            let shifted_at = rig.clock.now();
            rig.run_until(5.0);
            for frame in rig.since(shifted_at + 1e-6) {
                let off = frame.x - 2.0 * size - 20.0 * frame.playback;
                assert!(off.abs() < 0.01, "{size} at {own_shift}: {frame:?}");
            }
            assert_eq!(rig.jumps(), 0);
        }
    }
}

fn a_shift_on_one_side_only_ends_as_a_teleport<S: Space>() {
    let mut rig = Rig::<S>::default();
    sends(0.0, 5.0).for_each(|time| rig.send(counted(at(time, time), 0, 0)));
    rig.run_until(2.0);
    rig.track.shift(&rig.clock, &at::<S>(0.0, 100.0).pose.affine());
    rig.run_until(5.0);
    assert!(rig.frames.iter().all(|frame| frame.x < 5.0 || frame.x > 101.0));
    assert!(rig.jumps() == 1 && (rig.last().x - rig.last().playback).abs() < 1e-3);
}

fn a_counted_restart_needs_no_size<S: Space>() {
    for new_origin in [0.0, 2.99, 3.05, 1e6] {
        let mut rig = Rig::<S>::default();
        sends(0.0, 2.9).for_each(|time| rig.send(counted(at(time, 500.0), 0, 7)));
        rig.deliver(3.3, counted(at(2.95, 500.0), 0, 7));
        for time in sends(0.0, 2.0) {
            rig.deliver(3.0 + time + LATENCY, counted(at(new_origin + time, 20.0 * time), 0, 8));
        }
        rig.run_until(5.0);
        rig.assert_normal(3.3, 20.0, |now| 20.0 * (now - 3.0));
        assert!(rig.since(3.03).iter().all(|frame| frame.x < 50.0));
        assert_eq!((rig.jumps(), rig.clock.resyncs(), rig.dropped.len()), (1, 1, 0));
    }
}

fn held_up_packets_are_no_restart<S: Space>() {
    let mut rig = Rig::<S>::default();
    for time in sends(0.0, 3.0) {
        let late = if (1.0..2.0).contains(&time) { 2.5 } else { LATENCY };
        rig.deliver(time + late, counted(at(time, time), 0, 0));
    }
    rig.run_until(6.0);
    assert_eq!((rig.clock.epoch(), rig.jumps()), (0, 0));
}

fn a_new_sender_takes_over_at_close_to_full_speed<S: Space>() {
    let mut rig = Rig::<S>::default();
    let velocity = Velocity { linear: at::<S>(0.0, 12.0).pose.position, ..Velocity::ZERO };
    rig.track.restart(Some(Handover::new((Pose::IDENTITY, velocity), Frame::PARENT, 32, 0.0)));
    rig.stream(0.0, 3.0, |time| 12.0 * time - 1.0);
    rig.run_until(3.0);
    for frame in &rig.frames[1..] {
        assert!((6.8..12.7).contains(&frame.speed), "{frame:?}");
    }
    assert!((rig.last().x + 1.0 - 12.0 * rig.last().playback).abs() < 1e-3 && rig.jumps() == 0);
}

fn a_sender_whose_time_runs_off_is_noticed<S: Space>() {
    for (rate, slips) in [(0.2, true), (0.9, true), (0.99, false), (1.1, true), (5.0, true)] {
        let mut rig = Rig::<S>::default();
        for time in sends(0.0, 12.0 * rate) {
            rig.deliver(time / rate + FRAME, counted(at(time, time), 0, 0));
        }
        rig.run_until(11.0);
        assert_eq!(rig.clock.is_slipping(), slips, "{rate}");
    }
}
