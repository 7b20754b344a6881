//! The `SmoothMath` class.

use godot::classes::{Curve, Material};
use godot::prelude::*;
use smooth_core::value::{Quantity, Wrap, damp_weight, nearest_angle, smooth_step, smoother_step};

use super::argument::{
    Checked, finite, non_negative, quantity, quantity_like, type_name, variant, weight,
};
use super::material;
use crate::engine::report;

/// The interpolation functions that Godot lacks.
///
/// Values are numbers, `Vector2`, `Vector3`, `Vector4`, `Color` or `Quaternion`, all of one type
/// within a call. Integers count as numbers and give a `float`. Quaternions turn the short way at a
/// constant rate. A refused call reports an error and returns the first usable value it was given.
///
/// ```gdscript
/// extends Sprite2D
///
/// var tint := Color.ORANGE
///
/// func _process(delta: float) -> void:
///     modulate = SmoothMath.damp(modulate, tint, 0.2, delta)
/// ```
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct SmoothMath;

#[godot_api]
impl SmoothMath {
    /// Beyond this end, the curve keeps its value there.
    #[constant]
    const WRAP_CLAMP: i64 = 0;

    /// Beyond this end, the curve repeats.
    #[constant]
    const WRAP_LOOP: i64 = 1;

    /// Beyond this end, the curve runs back and forth.
    #[constant]
    const WRAP_PING_PONG: i64 = 2;

    /// Blends from `a` to `b`, with `t` clamped between 0 and 1.
    #[func]
    fn lerp_clamped(a: Variant, b: Variant, t: f64) -> Variant {
        blend("lerp_clamped", &[("a", a), ("b", b)], [weight("t", t)])
    }

    /// Like `lerp_clamped()`, but starts and ends at rest.
    #[func]
    fn lerp_smooth(a: Variant, b: Variant, t: f64) -> Variant {
        blend("lerp_smooth", &[("a", a), ("b", b)], [weight("t", t).map(smooth_step)])
    }

    /// Like `lerp_smooth()`, but also starts and ends without acceleration.
    #[func]
    fn lerp_smoother(a: Variant, b: Variant, t: f64) -> Variant {
        blend("lerp_smoother", &[("a", a), ("b", b)], [weight("t", t).map(smoother_step)])
    }

    /// Moves `from` toward `to` for `delta` seconds, alike at every frame rate. Called each frame,
    /// it trails a steadily moving target by `smooth_time` seconds; 0 is rigid. It starts with a
    /// jerk, which `SmoothDamper` does not.
    #[func]
    fn damp(from: Variant, to: Variant, smooth_time: f64, delta: f64) -> Variant {
        blend("damp", &[("from", from), ("to", to)], [chase(smooth_time, delta)])
    }

    /// `damp()` for angles in radians, the short way round. As with `lerp_angle()`, the result is
    /// continuous and may lie outside one turn.
    #[func]
    fn damp_angle(from: f64, to: f64, smooth_time: f64, delta: f64) -> f64 {
        let to = if from.is_finite() && to.is_finite() { nearest_angle(to, from) } else { to };
        let ends = [("from", from.to_variant()), ("to", to.to_variant())];
        blend("damp_angle", &ends, [chase(smooth_time, delta)]).to()
    }

    /// Blends the corners of a square: `v10` lies at x = 1 and `v01` at y = 1. `uv` is clamped to
    /// the square.
    #[func]
    fn bilinear(v00: Variant, v10: Variant, v01: Variant, v11: Variant, uv: Vector2) -> Variant {
        let corners = [("v00", v00), ("v10", v10), ("v01", v01), ("v11", v11)];
        blend("bilinear", &corners, [weight("uv.x", uv.x), weight("uv.y", uv.y)])
    }

    /// Blends the corners of a cube. `corners` is an array or packed array of eight values, in
    /// which x varies fastest and z slowest. `uvw` is clamped to the cube.
    #[func]
    fn trilinear(corners: Variant, uvw: Vector3) -> Variant {
        let weights = [weight("uvw.x", uvw.x), weight("uvw.y", uvw.y), weight("uvw.z", uvw.z)];
        let Ok(array) = corners.try_to_relaxed::<AnyArray>() else {
            let given = type_name(&corners);
            let problem = format!("corners is of type {given}. Pass an array of 8 values.");
            return refuse("trilinear", problem, Variant::nil());
        };
        if array.len() != 8 {
            let problem = format!("corners holds {} values. Pass 8.", array.len());
            return refuse("trilinear", problem, array.front().unwrap_or_default());
        }
        let corner = |index| ("a corner", array.get(index).unwrap_or_default());
        blend("trilinear", &std::array::from_fn::<_, 8, _>(corner), weights)
    }

    /// Samples `curve` at `t`. `pre_wrap` says what happens before its first point and `post_wrap`
    /// after its last: `WRAP_CLAMP`, `WRAP_LOOP` or `WRAP_PING_PONG`. A refused call returns 0.
    #[func]
    fn sample_curve(
        curve: Option<Gd<Curve>>,
        t: f64,
        #[opt(default = 0)] pre_wrap: i64,
        #[opt(default = 0)] post_wrap: i64,
    ) -> f64 {
        sample(curve, t, pre_wrap, post_wrap)
            .unwrap_or_else(|problem| refuse("sample_curve", problem, 0.0))
    }

    /// Sets the numbers, vectors and colours of `into` to a blend of those of `a` and `b`, with `t`
    /// clamped between 0 and 1. Textures, switches and modes stay as they are. The three materials
    /// are of one class, and `into` may be `a` or `b`. Of shader materials, the uniforms that all
    /// three declare are blended.
    #[func]
    fn lerp_material(
        into: Option<Gd<Material>>,
        a: Option<Gd<Material>>,
        b: Option<Gd<Material>>,
        t: f64,
    ) {
        material::blend(into, a, b, t)
            .unwrap_or_else(|problem| refuse("lerp_material", problem, ()));
    }
}

fn refuse<T>(member: &str, problem: String, fallback: T) -> T {
    report::error("SmoothMath", member, problem);
    fallback
}

/// Blends named corners, of which there are two to the power of `AXES`.
fn blend<const CORNERS: usize, const AXES: usize>(
    member: &str,
    corners: &[(&str, Variant); CORNERS],
    weights: [Checked<f64>; AXES],
) -> Variant {
    let attempt = || {
        let first = quantity(corners[0].0, &corners[0].1)?;
        let (mut values, mut place) = ([first; CORNERS], [0.0; AXES]);
        for (value, (name, corner)) in values.iter_mut().zip(corners).skip(1) {
            *value = quantity_like(name, corner, first)?;
        }
        for (axis, weight) in place.iter_mut().zip(weights) {
            *axis = weight?;
        }
        Ok(variant(Quantity::multilinear(&values, &place)))
    };
    attempt().unwrap_or_else(|problem| {
        // Falling back on a later value lets `x = damp(x, ...)` recover from a NaN.
        let usable = corners.iter().find_map(|(name, corner)| quantity(name, corner).ok());
        refuse(member, problem, usable.map_or_else(|| corners[0].1.clone(), variant))
    })
}

fn chase(smooth_time: f64, delta: f64) -> Checked<f64> {
    Ok(damp_weight(non_negative("smooth_time", smooth_time)?, non_negative("delta", delta)?))
}

fn sample(curve: Option<Gd<Curve>>, t: f64, pre_wrap: i64, post_wrap: i64) -> Checked<f64> {
    let curve = curve.ok_or("curve is null. Pass a Curve.")?;
    let (t, before, after) =
        (finite("t", t)?, wrap("pre_wrap", pre_wrap)?, wrap("post_wrap", post_wrap)?);
    let points = curve.get_point_count();
    if points == 0 {
        return Ok(0.0);
    }
    let [start, end] = [0, points - 1].map(|index| curve.get_point_position(index).x.into());
    Ok(curve.sample(Wrap::fold(t, start, end, before, after) as f32).into())
}

fn wrap(name: &str, mode: i64) -> Checked<Wrap> {
    match mode {
        SmoothMath::WRAP_CLAMP => Ok(Wrap::Clamp),
        SmoothMath::WRAP_LOOP => Ok(Wrap::Loop),
        SmoothMath::WRAP_PING_PONG => Ok(Wrap::PingPong),
        _ => Err(format!("{name} is {mode}. Pass WRAP_CLAMP, WRAP_LOOP or WRAP_PING_PONG.")),
    }
}
