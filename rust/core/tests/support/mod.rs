//! Shared by the property tests.

/// Makes a 2D and a 3D test of each `fn property<S: Space>(rng: &mut Rng)`.
#[macro_export]
macro_rules! in_both_spaces {
    ($seeds:literal seeds: $($property:ident),* $(,)?) => {$(
        mod $property {
            use smooth_core::math::rng::Rng;

            #[test]
            fn in_2d() {
                (0..$seeds).for_each(|seed| super::$property::<smooth_core::Dim2>(&mut Rng::new(seed)));
            }

            #[test]
            fn in_3d() {
                (0..$seeds).for_each(|seed| super::$property::<smooth_core::Dim3>(&mut Rng::new(seed)));
            }
        }
    )*};
}
