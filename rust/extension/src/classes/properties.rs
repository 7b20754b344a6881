//! The `SmoothProperties` class.

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::init::is_editor_hint;
use godot::prelude::*;

use super::receiver::Receiver;
use crate::engine::{on_main_thread, report};
use crate::runtime::heartbeat;
use crate::runtime::properties::{Group, look_up, value_of};

/// Smooths any property that is changed in physics ticks.
///
/// Add it under a node and list the properties: the points of a line, a bar's value, a colour, a
/// shader parameter, a script's variable. Scripts read and write the true value. The blend of the
/// last two ticks is in the property only while a frame is drawn, `_draw()` included.
///
/// It blends floats, vectors, colours, quaternions, bases, transforms, rectangles, and packed arrays
/// of floats, vectors and colours. An array that changes its length is not blended in that tick.
///
/// ```gdscript
/// extends OmniLight3D
///
/// func _ready() -> void:
///     var smooth := SmoothProperties.new()
///     smooth.properties = [^".:light_energy"]
///     add_child(smooth)
///
/// func _physics_process(delta: float) -> void:
///     light_energy = move_toward(light_energy, 0.0, 2.0 * delta)
/// ```
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct SmoothProperties {
    /// The properties to smooth, each as a path from this node's parent: `.:light_energy`, `Rope:points` or
    /// `.:material:shader_parameter/fill`. A path that leads nowhere, or to a type that cannot be
    /// blended, gets one warning and is tried again in each tick.
    #[export]
    #[var(set)]
    properties: Array<NodePath>,

    /// If `false`, the properties are left alone, and hold what the last tick wrote.
    #[export]
    #[var(get, set)]
    enabled: PhantomVar<bool>,

    group: Rc<Group>,
    base: Base<Node>,
}

#[godot_api]
impl SmoothProperties {
    /// Shows the properties' values at once, without a blend. In a tick, call it before or after the
    /// change. A jump of the body above this node does the same.
    #[func(gd_self)]
    fn snap(this: Gd<Self>) {
        Self::command(this, Group::ask_for_cut);
    }

    /// The value that a property is drawn with in this frame. `path` is one of `properties`. In a tick
    /// it is the last frame's value. Call it on the main thread.
    #[func(gd_self)]
    fn get_drawn_value(this: Gd<Self>, path: NodePath) -> Variant {
        let value = if on_main_thread() {
            this.read(|this| this.group.clone()).drawn_value(&path)
        } else {
            Err("it was called on another thread. Call it on the main thread.".to_owned())
        };
        value.unwrap_or_else(|problem| {
            report::error(report::describe(&this.upcast()), "get_drawn_value", problem);
            Variant::nil()
        })
    }

    #[func]
    fn set_properties(&mut self, properties: Array<NodePath>) {
        self.group.paths.replace(properties.clone());
        self.properties = properties;
        if is_editor_hint() {
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn get_enabled(&self) -> bool {
        self.group.is_enabled()
    }

    #[func(gd_self)]
    fn set_enabled(this: impl Receiver<Self>, enabled: bool) {
        Self::command(this, |group| group.set_enabled(enabled));
    }
}

#[godot_api]
impl INode for SmoothProperties {
    fn init(base: Base<Node>) -> Self {
        let group = Group::new(base.to_init_gd().instance_id());
        let properties = group.paths.borrow().clone();
        Self { properties, enabled: PhantomVar::default(), group, base }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            _ if is_editor_hint() => {}
            NodeNotification::ENTER_TREE if on_main_thread() => {
                self.group.is_paused.set(!self.base().can_process());
                self.group.enter();
                self.released(|_| heartbeat::start());
            }
            NodeNotification::EXIT_TREE => self.released(Group::exit),
            NodeNotification::PAUSED => self.group.is_paused.set(true),
            NodeNotification::UNPAUSED => self.group.is_paused.set(false),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let paths = self.properties.duplicate_shallow();
        if paths.is_empty() {
            return ["Nothing is smoothed yet. Add a property in the inspector.".into()].into();
        }
        let Some(parent) = self.base().get_parent() else { return PackedStringArray::new() };
        let problem =
            |path| look_up(&parent, &path).and_then(|found| value_of(&found, &path)).err();
        paths.iter_shared().filter_map(problem).map(|text| GString::from(&text)).collect()
    }
}

impl SmoothProperties {
    /// On the main thread a command shows at once, and from any other with the next tick or frame.
    fn command(this: impl Receiver<Self>, note: impl FnOnce(&Group)) {
        let group = this.read(|this| {
            note(&this.group);
            on_main_thread().then(|| this.group.clone())
        });
        group.inspect(|group| group.obey());
    }

    /// Runs `work` so that a user's script can call this node meanwhile.
    fn released(&mut self, work: impl FnOnce(&Group)) {
        let group = self.group.clone();
        let _released = self.base_mut();
        work(&group);
    }
}
