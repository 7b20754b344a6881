//! Which values each kind of property takes, and what to tell a user who gives another.

use smooth_core::history::Mode;
use smooth_core::is_usable;
use smooth_core::stages::{Channels, DampingMode, PixelGrid};
use smooth_core::{Affine, Vector};

use crate::engine::{Dimension, Twin};

/// Larger numbers overflow in single precision.
const LARGEST: f64 = 1e15;

pub trait Rule<D: Dimension> {
    type Engine;
    type Core;

    fn check(value: Self::Engine) -> Result<Self::Core, String>;
    fn show(value: Self::Core) -> Self::Engine;
}

macro_rules! rule {
    ($(#[$doc:meta])* $name:ident: $engine:ty => $core:ty, $check:expr, $show:expr, $cure:literal) => {
        $(#[$doc])*
        pub struct $name;

        impl<D: Dimension> Rule<D> for $name {
            type Engine = $engine;
            type Core = $core;

            fn check(value: $engine) -> Result<$core, String> {
                let check: fn($engine) -> Option<$core> = $check;
                check(value).ok_or_else(|| format!("{value} is refused. {}", $cure))
            }

            fn show(value: $core) -> $engine {
                let show: fn($core) -> $engine = $show;
                show(value)
            }
        }
    };
}

const MODES: [Mode; 3] = [Mode::Interpolate, Mode::Extrapolate, Mode::Curved];
const DAMPING_MODES: [DampingMode; 3] =
    [DampingMode::None, DampingMode::Exponential, DampingMode::Spring];

fn pick<T: Copy>(choices: &[T], index: i64) -> Option<T> {
    choices.get(usize::try_from(index).ok()?).copied()
}

fn within<V: Vector>(vector: V, least: f64) -> bool {
    (0..V::AXES).all(|axis| (least..=LARGEST).contains(&vector.get(axis).into()))
}

rule!(Switch: bool => bool, Some, |on| on, "Use true or false.");
rule!(ChannelFlags: i64 => Channels, Channels::from_bits, Channels::bits,
    "Combine CHANNEL_TRANSLATION, CHANNEL_ORIENTATION and CHANNEL_SCALE, which gives 0 to 7.");
rule!(ModeChoice: i64 => Mode, |index| pick(&MODES, index), |mode| mode as i64,
    "Use MODE_INTERPOLATE, MODE_EXTRAPOLATE or MODE_CURVED.");
rule!(DampingChoice: i64 => DampingMode, |index| pick(&DAMPING_MODES, index), |mode| mode as i64,
    "Use DAMPING_NONE, DAMPING_EXPONENTIAL or DAMPING_SPRING.");
rule!(GridChoice: i64 => PixelGrid, |index| pick(&[PixelGrid::World, PixelGrid::Screen], index), |grid| grid as i64,
    "Use PIXEL_GRID_WORLD or PIXEL_GRID_SCREEN.");
rule!(Amount: f64 => f64, |amount| (0.0..=LARGEST).contains(&amount).then_some(amount), |amount| amount,
    "Use a finite number that is 0 or more.");
rule!(
    /// An accumulator's rounding error is forgiven.
    Fraction: f64 => f64, |t| (-1e-4..=1.0001).contains(&t).then(|| t.clamp(0.0, 1.0)), |t| t,
    "Use the time since the last step divided by the step's length, from 0 to 1.");
rule!(Offset: D::EngineVector => D::Vector,
    |vector| Some(vector.to_core()).filter(|vector| within(*vector, -LARGEST)), Twin::from_core,
    "Use finite components.");
rule!(Amounts: D::EngineVector => D::Vector,
    |vector| Some(vector.to_core()).filter(|vector| within(*vector, 0.0)), Twin::from_core,
    "Use finite components that are 0 or more.");

/// A transform that says where something is. It may have zero scale.
pub fn place<D: Dimension>(name: &str, transform: D::EngineTransform) -> Result<D::Affine, String> {
    Some(transform.to_core())
        .filter(is_usable)
        .ok_or_else(|| format!("{name} is {transform}, which is refused. Use a finite transform."))
}

/// A transform that has to be undone, or moved by.
pub fn motion<D: Dimension>(
    name: &str,
    transform: D::EngineTransform,
) -> Result<D::Affine, String> {
    Some(place::<D>(name, transform)?)
        .filter(|transform| transform.try_inverse().is_some())
        .ok_or_else(|| {
            format!(
                "{name} is {transform}, which has no inverse. Use a transform without zero scale."
            )
        })
}
