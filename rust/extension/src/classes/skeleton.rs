//! The `SmoothSkeleton3D` class.

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::engine::on_main_thread;
use crate::runtime::heartbeat;
use crate::runtime::skeletons::Rig;

/// Smooths the bones of a Skeleton3D that are posed in physics ticks, such as a ragdoll's.
///
/// Add it as the skeleton's last modifier. It blends a ragdoll, and animations and IK in physics
/// mode, together with whatever a BoneAttachment3D holds. Bones that are posed in frames are left
/// as they are. The simulation, and the poses that scripts read, stay the same.
///
/// ```gdscript
/// extends Skeleton3D
///
/// func _ready() -> void:
///     add_child(SmoothSkeleton3D.new())
/// ```
#[derive(GodotClass)]
#[class(tool, base = SkeletonModifier3D)]
pub struct SmoothSkeleton3D {
    rig: Arc<Rig>,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl SmoothSkeleton3D {
    /// Shows the bones in their new pose at once, without a blend. In a tick, call it before or
    /// after the change. A jump of the body above this node does the same.
    #[func]
    fn snap(&self) {
        self.rig.snap();
    }
}

#[godot_api]
impl ISkeletonModifier3D for SmoothSkeleton3D {
    fn init(base: Base<SkeletonModifier3D>) -> Self {
        Self { rig: Rig::new(base.to_init_gd().instance_id()), base }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if is_editor_hint() => {}
            Node3DNotification::ENTER_TREE if on_main_thread() => {
                self.rig.enter();
                let _released = self.base_mut();
                heartbeat::start();
            }
            Node3DNotification::EXIT_TREE => self.rig.exit(),
            _ => {}
        }
    }

    fn process_modification(&mut self) {
        if !is_editor_hint() {
            self.rig.modify();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(skeleton) = self.base().get_skeleton() else {
            return ["Make this node a child of a Skeleton3D.".into()].into();
        };
        let siblings = skeleton.get_children();
        let later = siblings.iter_shared().skip(self.base().get_index() as usize + 1);
        let warn = |node: Gd<Node>| {
            let name = node.get_name();
            GString::from(&format!(
                "What \"{name}\" does is not smoothed. Move this node below it."
            ))
        };
        later.filter(|node| node.is_class("SkeletonModifier3D")).map(warn).collect()
    }
}
