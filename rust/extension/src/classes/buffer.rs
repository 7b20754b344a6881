//! The `SmoothBuffer` class.

use std::sync::{Arc, Mutex};

use godot::classes::MultiMesh;
use godot::init::is_editor_hint;
use godot::prelude::*;

use super::toolbox::non_negative;
use crate::engine::{defer, lock, on_main_thread, report};
use crate::runtime::buffers::Crowd;
use crate::runtime::heartbeat;

/// Smooths a crowd that has no nodes: bullets in an array, or the instances of a MultiMesh.
///
/// Push the whole crowd as one packed array in each physics tick, and sample it in each frame. Each
/// element is a slot. With a `multimesh` there is nothing to sample, as the blend is written to it.
///
/// ```gdscript
/// extends Node2D
///
/// var places := PackedVector2Array([Vector2.ZERO, Vector2(0, 20)])
/// var smooth := SmoothBuffer.new()
///
/// func _physics_process(delta: float) -> void:
///     for index in places.size():
///         places[index].x += 100.0 * delta
///     smooth.push(places)
///
/// func _process(_delta: float) -> void:
///     queue_redraw()
///
/// func _draw() -> void:
///     for place: Vector2 in smooth.sample():
///         draw_circle(place, 4.0, Color.WHITE)
/// ```
#[derive(GodotClass)]
#[class(tool, base = RefCounted)]
pub struct SmoothBuffer {
    /// A slot that moves further than this in one tick has jumped, and is not blended. For a
    /// MultiMesh, it is the instance's origin that counts. 0, the default, turns this off.
    #[var(get, set)]
    teleport_distance: PhantomVar<f64>,

    /// A MultiMesh, in 2D or 3D, that the blend is written to in every frame. `push()` then takes a
    /// `PackedFloat32Array` in the layout of its `buffer`, and a slot is an instance. Instances turn
    /// without shrinking and colours are blended; custom data is taken from the last push.
    /// Assigning another one forgets what was pushed.
    #[var(get, set)]
    multimesh: PhantomVar<Option<Gd<MultiMesh>>>,

    crowd: Arc<Crowd>,
    /// Behind a lock so that no method borrows the object mutably: reporting an error runs the
    /// user's loggers, which may call back in.
    kept: Mutex<Option<Gd<MultiMesh>>>,
}

#[godot_api]
impl SmoothBuffer {
    /// Gives this tick's state, as a packed array of floats, vectors or colours, of the same type
    /// each time. New slots start where they are, and with no push in a tick the crowd comes to
    /// rest. A push outside a tick is shown as it is.
    #[func]
    fn push(&self, values: Variant) {
        start_beats();
        if let Err(problem) = self.crowd.push(&values) {
            report::error("SmoothBuffer", "push", problem);
        }
    }

    /// Returns the blend for this frame, as the type that was pushed. In a tick it returns the last
    /// push, and before the first push an empty array.
    #[func]
    fn sample(&self) -> Variant {
        self.crowd.sample()
    }

    /// Shows the slot `index` at its new place without a blend, or with -1 all slots. Call it when
    /// you reuse a slot, before or after that tick's push.
    #[func]
    fn snap(&self, #[opt(default = -1)] index: i64) {
        if index < -1 {
            let problem = format!("index is {index}. Pass a slot's index, or -1 for all slots.");
            return report::error("SmoothBuffer", "snap", problem);
        }
        // An index that does not fit a 32-bit pointer is past the end, and must not mean all.
        self.crowd.snap((index >= 0).then(|| usize::try_from(index).unwrap_or(usize::MAX)));
    }

    #[func]
    fn get_teleport_distance(&self) -> f64 {
        self.crowd.teleport_distance()
    }

    #[func]
    fn set_teleport_distance(&self, distance: f64) {
        match non_negative("the value", distance) {
            Ok(distance) => self.crowd.set_teleport_distance(distance),
            Err(problem) => report::error("SmoothBuffer", "teleport_distance", problem),
        }
    }

    #[func]
    fn get_multimesh(&self) -> Option<Gd<MultiMesh>> {
        lock(&self.kept).clone()
    }

    #[func]
    fn set_multimesh(&self, multimesh: Option<Gd<MultiMesh>>) {
        self.crowd.set_multimesh(multimesh.as_ref().map(Gd::instance_id));
        // The old one may have a script, and is dropped after the lock.
        let _old = std::mem::replace(&mut *lock(&self.kept), multimesh);
    }
}

#[godot_api]
impl IRefCounted for SmoothBuffer {
    fn init(_base: Base<RefCounted>) -> Self {
        Self {
            teleport_distance: PhantomVar::default(),
            multimesh: PhantomVar::default(),
            crowd: Crowd::new(),
            kept: Mutex::default(),
        }
    }
}

fn start_beats() {
    match (is_editor_hint(), on_main_thread()) {
        (true, _) => {}
        (false, true) => heartbeat::start(),
        (false, false) => defer(heartbeat::start),
    }
}
