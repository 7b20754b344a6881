//! Hidden objects, for the moments that have no signal. The child of the root among them also hears
//! when a Camera2D has moved its view.

use std::cell::Cell;

use godot::classes::node::{InternalMode, PhysicsInterpolationMode, ProcessMode};
use godot::classes::notify::{Node3DNotification, ObjectNotification};
use godot::classes::{Engine, Window};
use godot::prelude::*;

use super::readers::cameras;
use crate::engine::build;

thread_local! {
    static HOOK: Cell<Option<Gd<Node>>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub struct Beats {
    /// After all `_process` calls, and before the calls that they deferred.
    pub after_processing: fn(),
    /// Just before the engine's interpolation blends its nodes, for a frame that follows no tick.
    pub before_engine_blends: fn(),
}

/// Adds the hook, and puts it right again if a script has found and changed it.
pub fn keep(root: &mut Gd<Window>, beats: Beats) -> Option<Gd<Node>> {
    if let Some(mut hook) = HOOK.take().filter(Gd::is_instance_valid) {
        if hook.is_inside_tree()
            && hook.is_processing()
            && hook.get_process_mode() == ProcessMode::ALWAYS
        {
            HOOK.set(Some(hook.clone()));
            return Some(hook);
        }
        hook.queue_free();
    }
    let new = |base| SmoothBlendHook { beat: beats.before_engine_blends, frame: 0, base };
    let blend_hook = build::has_3d().then(|| Gd::from_init_fn(new).upcast::<Node>());
    let new = |base| SmoothLateHook { beat: beats.after_processing, base };
    let mut hook = Gd::from_init_fn(new).upcast::<Node>();
    blend_hook.inspect(|it| hook.add_child_ex(it).internal(InternalMode::BACK).done());
    HOOK.set(Some(hook.clone()));
    hook.set_name("SmoothLateHook");
    hook.set_process_mode(ProcessMode::ALWAYS);
    hook.set_process_priority(i32::MAX);
    hook.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    root.add_child_ex(&hook).internal(InternalMode::BACK).done();
    Some(hook)
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct SmoothLateHook {
    beat: fn(),
    base: Base<Node>,
}

#[godot_api]
impl INode for SmoothLateHook {
    fn process(&mut self, _delta: f64) {
        let (beat, _released) = (self.beat, self.base_mut());
        beat();
    }
}

#[godot_api]
impl SmoothLateHook {
    #[func(gd_self)]
    fn _camera_moved(this: Gd<Self>, transform: Transform2D, _anchor: Vector2, _corner: Vector2) {
        cameras::hear(transform, &mut this.upcast());
    }
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Node3D)]
struct SmoothBlendHook {
    beat: fn(),
    /// The number of the frame that it last processed in.
    frame: u64,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SmoothBlendHook {
    fn process(&mut self, _delta: f64) {
        self.frame = Engine::singleton().get_process_frames();
        let engine_interpolates = self.base().get_tree().is_physics_interpolation_enabled();
        self.base_mut().set_notify_transform(engine_interpolates);
        self.ask_for_notification();
    }

    /// The engine hands transform notifications out several times in a frame, and then once more
    /// before it blends.
    fn on_notification(&mut self, what: Node3DNotification) {
        if what != Node3DNotification::TRANSFORM_CHANGED {
            return;
        }
        let engine = Engine::singleton();
        if engine.get_process_frames() == self.frame {
            self.ask_for_notification();
        } else if !engine.is_in_physics_frame() {
            let (beat, _released) = (self.beat, self.base_mut());
            beat();
        }
    }
}

impl SmoothBlendHook {
    fn ask_for_notification(&mut self) {
        self.base_mut().set_position(Vector3::ZERO);
    }
}

/// Has `beat` called when the tree next frees what was queued for deletion.
pub fn with_deletions(tree: &mut Gd<SceneTree>, beat: fn()) {
    tree.queue_delete(&Gd::from_object(SmoothDeletionHook { beat }));
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Object)]
struct SmoothDeletionHook {
    beat: fn(),
}

#[godot_api]
impl IObject for SmoothDeletionHook {
    fn on_notification(&mut self, what: ObjectNotification) {
        if what == ObjectNotification::PREDELETE {
            (self.beat)();
        }
    }
}
