//! The last two ticks of a property and of a skeleton.

use glam::{Affine3A, Vec3};
use smooth_core::math::rng::Rng;
use smooth_core::value::{Blendable, Bones, PropertyHistory, Simulated};

/// Whatever frames, pauses, cuts and writes come between them, a tick finds what the game wrote.
#[test]
fn a_property_never_loses_what_the_game_wrote() {
    let mut rng = Rng::new(5);
    let (mut written, mut held) = (0.0, Blendable::Float(0.0));
    let (mut history, mut blends) = (PropertyHistory::new(held.clone()), 0);
    for _ in 0..20_000 {
        let is_paused = rng.chance(0.1);
        history.observe(held.clone());
        if rng.chance(0.4) {
            held = history.restore().cloned().unwrap_or(held);
            assert_eq!(held, Blendable::Float(written));
            written += f64::from(u8::from(rng.chance(0.7)));
            held = Blendable::Float(written);
            history.end_tick(held.clone(), is_paused);
        } else if rng.chance(0.1) {
            written = rng.uniform(-100.0, 100.0);
            held = Blendable::Float(written);
        } else if rng.chance(0.1) {
            history.cut();
        } else if history.is_moving() {
            history.advance(is_paused, rng.float(0.0, 1.0));
            let Blendable::Float(blend) = history.blend() else {
                panic!("a float stays a float");
            };
            assert!((written - 1.000_001..=written).contains(&blend));
            // As the engine's single-precision properties do.
            held = Blendable::Float((blend as f32).into());
            history.show(held.clone());
            blends += 1;
        }
    }
    assert!(blends > 3000);
}

#[test]
fn a_write_uses_up_as_much_of_the_blend_as_it_is_large() {
    for (written, drawn) in [(7.0, 3.5), (9.0, 5.5), (0.0, 0.0), (100.0, 100.0)] {
        let mut history = PropertyHistory::new(Blendable::Float(0.0));
        history.end_tick(Blendable::Float(8.0), false);
        history.advance(false, 0.5);
        history.observe(Blendable::Float(written));
        assert_eq!(history.blend(), Blendable::Float(drawn));
    }
}

fn at(x: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::X * x)
}

/// The first bone is the child of the second.
fn two_bones() -> Bones {
    Bones::new(vec![Some(1), None], vec![at(1.0), at(2.0)])
}

fn tick(bones: &mut Bones, place: f32, simulated: &[(usize, f32)]) {
    let limb = |&(bone, x)| Simulated { bone, pose: at(x), influence: 1.0 };
    bones.start_tick();
    bones.end_tick(at(place), &simulated.iter().map(limb).collect::<Vec<_>>(), false);
    bones.advance(false, 0.25);
}

#[test]
fn a_bone_is_blended_until_a_frame_poses_it() {
    let mut bones = two_bones();
    bones.start_tick();
    bones.pose_in_tick(&[at(5.0), at(2.0)]);
    bones.end_tick(at(0.0), &[], false);
    bones.advance(false, 0.25);
    bones.pose_in_frame(&[at(5.0), at(9.0)], false);
    assert!(bones.blended().eq([(0, at(2.0))]));
    bones.pose_in_frame(&[at(5.5), at(9.0)], true);
    assert!(bones.blended().eq([(0, at(2.0))]), "a solver's second answer does not count");
    bones.pose_in_frame(&[at(5.5), at(9.0)], false);
    assert!(!bones.is_moving());
}

#[test]
fn a_ragdoll_starts_from_the_skeleton_and_leads_back_to_it() {
    let mut bones = two_bones();
    tick(&mut bones, 10.0, &[]);
    tick(&mut bones, 50.0, &[(0, 17.0), (1, 16.0)]);
    assert!(bones.blended_limbs().eq([(1, at(13.0)), (0, at(14.0))]), "parents first");
    tick(&mut bones, 20.0, &[(1, 20.0)]);
    assert!(bones.blended_limbs().eq([(1, at(17.0))]));
    assert_eq!(bones.released(0, &at(5.0)), Some(at(19.0)));
    assert_eq!(bones.released(1, &at(5.0)), None);
    bones.cut();
    assert!(bones.blended_limbs().eq([(1, at(20.0))]) && bones.limbs().eq([1]));
    tick(&mut bones, 20.0, &[]);
    tick(&mut bones, 20.0, &[]);
    assert!(!bones.is_moving());
}
