//! A client and its authority on a link that delays, loses and reorders the answers.

use smooth_core::math::rng::Rng;
use smooth_core::net::{Counts, Prediction, Snapshot};
use smooth_core::{Dim2, Dim3, Pose, Rotation, Space, Vector};

const INPUTS: u32 = 400;

#[derive(Clone, Copy, Default)]
struct Events {
    /// The inputs at which the server alone pushes and turns the body.
    pushes: &'static [u32],
    /// Those at which the server and the client shift their origins.
    shifts: Option<[u32; 2]>,
}

/// Returns the number of corrections, and how far apart the two end.
fn play<S: Space>(seed: u64, events: Events) -> (usize, f32) {
    let (mut rng, mut prediction) = (Rng::new(seed), Prediction::<S>::default());
    let (mut poses, mut shifts) = ([Pose::<S>::IDENTITY; 2], 0);
    let (mut in_flight, mut corrections) = (Vec::<(u32, u32, Snapshot<S>)>::new(), 0);
    for input in 0..INPUTS {
        for (_, answered, truth) in in_flight.extract_if(.., |(due, ..)| *due == input) {
            if let Some(miss) = prediction.answer(answered, &truth) {
                (poses[1], corrections) = (miss.mend(&poses[1]), corrections + 1);
            }
        }
        let step: S::Vector = rng.vector(0.2);
        for (side, pose) in poses.iter_mut().enumerate() {
            pose.position += step;
            if events.shifts.is_some_and(|at| at[side] == input) {
                pose.position += S::Vector::splat(100.0);
                if side == 0 { shifts += 1 } else { prediction.shift() }
            }
        }
        if events.pushes.contains(&input) {
            poses[0].position += rng.vector(2.0);
            poses[0].rotation = rng.rotation::<S::Rotation>() * poses[0].rotation;
        }
        prediction.record(input, poses[1]);
        if input % 3 == 0 && !rng.chance(0.1) {
            let counts = Some(Counts { shifts, restarts: 0 });
            let truth = Snapshot { counts, ..Snapshot::new(input.into(), poses[0]) };
            in_flight.push((input + 6 + rng.bits() as u32 % 8, input, truth));
        }
    }
    let turn = poses[0].rotation.spin_to(poses[1].rotation).length();
    (corrections, poses[0].position.distance(poses[1].position) + turn)
}

fn assert_corrections(events: Events, expected: usize) {
    for seed in 0..100 {
        for (corrections, gap) in [play::<Dim2>(seed, events), play::<Dim3>(seed, events)] {
            assert!(corrections == expected && gap < 1e-4, "{corrections} and {gap} with {seed}");
        }
    }
}

#[test]
fn an_honest_prediction_is_never_moved() {
    assert_corrections(Events::default(), 0);
}

#[test]
fn each_surprise_is_mended_once() {
    assert_corrections(Events { pushes: &[50, 100, 300], ..Events::default() }, 3);
}

#[test]
fn an_origin_shift_is_no_error_whoever_makes_it_first() {
    for shifts in [[100, 150], [150, 100]] {
        assert_corrections(Events { pushes: &[300], shifts: Some(shifts) }, 1);
    }
}
