//! The `SmoothDamper` class.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;
use smooth_core::value::{Damper, Tuning};

use super::argument::{Checked, non_negative, quantity, quantity_like, variant};
use crate::engine::report;

/// Eases a value toward a moving target on a spring, and keeps the velocity for you.
///
/// The value is a number, an angle, a `Vector2`, `Vector3`, `Vector4`, `Color` or `Quaternion`.
/// The result does not depend on how the time is cut into steps, so it is the same at every frame
/// rate.
///
/// ```gdscript
/// extends Camera3D
///
/// var aiming := false
/// var zoom := SmoothDamper.new()
///
/// func _process(delta: float) -> void:
///     fov = zoom.step(40.0 if aiming else 75.0, delta)
/// ```
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct SmoothDamper {
    /// The present value. While it is `null`, the next step starts on its target. Assigning a value
    /// of the same type keeps `velocity`; any other type, or `null`, clears it.
    #[var(get, set, usage_flags = [NIL_IS_VARIANT])]
    value: PhantomVar<Variant>,

    /// The value's change per second, of the value's type. For a `Quaternion` it is a `Vector3`:
    /// the angular velocity in radians a second. Assign it, after `value`, to give the value a kick.
    #[var(get, set, usage_flags = [NIL_IS_VARIANT])]
    velocity: PhantomVar<Variant>,

    /// How many seconds the value trails a steadily moving target, at a `damping_ratio` of 1.
    /// 0 is rigid. The default is 0.1.
    #[var(get, set)]
    smooth_time: PhantomVar<f64>,

    /// At 1, the default, the value arrives as fast as it can without overshooting. Below 1 it
    /// bounces, and above 1 it creeps.
    #[var(get, set)]
    damping_ratio: PhantomVar<f64>,

    /// The greatest length of `velocity`, in units or radians a second. 0, the default, is no cap.
    #[var(get, set)]
    max_speed: PhantomVar<f64>,

    /// Treats a number as an angle in radians, which turns the short way round. As with
    /// `lerp_angle()`, the result is continuous and may lie outside one turn. Other types ignore it.
    #[var(get, set)]
    angular: PhantomVar<bool>,

    /// Behind a lock so that no method borrows the object mutably: reporting an error runs the
    /// user's loggers, which may call back in.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    damper: Option<Damper>,
    tuning: Tuning,
    angular: bool,
}

#[godot_api]
impl SmoothDamper {
    /// Moves the value toward `target`, which is held for `delta` seconds, and returns the new
    /// value. A refused call reports an error and returns the old value.
    #[func]
    fn step(&self, target: Variant, delta: f64) -> Variant {
        self.change("step", |state| state.step(&target, delta));
        // A damper with no value yet hands the target back, so that a typed caller gets its type.
        let damper = self.state().damper;
        damper.map_or(target, |damper| variant(damper.value()))
    }

    #[func]
    fn get_value(&self) -> Variant {
        self.state().damper.map(|damper| variant(damper.value())).unwrap_or_default()
    }

    #[func]
    fn set_value(&self, value: Variant) {
        self.change("value", |state| state.set_value(&value));
    }

    #[func]
    fn get_velocity(&self) -> Variant {
        self.state().damper.map(|damper| variant(damper.velocity())).unwrap_or_default()
    }

    #[func]
    fn set_velocity(&self, velocity: Variant) {
        self.change("velocity", |state| state.set_velocity(&velocity));
    }

    #[func]
    fn get_smooth_time(&self) -> f64 {
        self.state().tuning.smooth_time
    }

    #[func]
    fn set_smooth_time(&self, seconds: f64) {
        self.tune("smooth_time", seconds, |tuning| &mut tuning.smooth_time);
    }

    #[func]
    fn get_damping_ratio(&self) -> f64 {
        self.state().tuning.ratio
    }

    #[func]
    fn set_damping_ratio(&self, ratio: f64) {
        self.tune("damping_ratio", ratio, |tuning| &mut tuning.ratio);
    }

    #[func]
    fn get_max_speed(&self) -> f64 {
        self.state().tuning.max_speed
    }

    #[func]
    fn set_max_speed(&self, speed: f64) {
        self.tune("max_speed", speed, |tuning| &mut tuning.max_speed);
    }

    #[func]
    fn get_angular(&self) -> bool {
        self.state().angular
    }

    #[func]
    fn set_angular(&self, angular: bool) {
        self.state().angular = angular;
    }
}

impl SmoothDamper {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, member: &str, change: impl FnOnce(&mut State) -> Checked<()>) {
        let outcome = change(&mut self.state());
        if let Err(problem) = outcome {
            report::error("SmoothDamper", member, problem);
        }
    }

    fn tune(&self, member: &str, value: f64, field: fn(&mut Tuning) -> &mut f64) {
        self.change(member, |state| {
            *field(&mut state.tuning) = non_negative("the value", value)?;
            Ok(())
        });
    }
}

impl State {
    fn step(&mut self, target: &Variant, delta: f64) -> Checked<()> {
        let delta = non_negative("delta", delta)?;
        let Some(damper) = self.damper else {
            self.damper = Some(Damper::new(quantity("target", target)?));
            return Ok(());
        };
        let target = quantity_like("target", target, damper.value())?;
        let stepped = damper.step(target, self.tuning, self.angular, delta);
        self.damper = Some(stepped.ok_or("the result overflows. Use less extreme numbers.")?);
        Ok(())
    }

    fn set_value(&mut self, value: &Variant) -> Checked<()> {
        let value = (!value.is_nil()).then(|| quantity("the value", value)).transpose()?;
        self.damper = value.map(|value| match self.damper {
            Some(old) if old.value().kind == value.kind => Damper::moving(value, old.velocity()),
            _ => Damper::new(value),
        });
        Ok(())
    }

    fn set_velocity(&mut self, velocity: &Variant) -> Checked<()> {
        let old = self.damper.ok_or("there is no value to move yet. Assign value first.")?;
        let velocity = quantity_like("the velocity", velocity, old.velocity())?;
        self.damper = Some(Damper::moving(old.value(), velocity));
        Ok(())
    }
}
