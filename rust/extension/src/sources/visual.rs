//! How the renderer draws a node, as far as that decides how to draw it somewhere else.

use godot::classes::{
    Bone2D, Camera3D, CanvasItem, CpuParticles2D, CpuParticles3D, GpuParticles2D, Light2D,
    LightOccluder2D, Skeleton2D, VisualInstance3D,
};
use godot::prelude::*;
use smooth_core::world;

use crate::engine::{EngineNode, find};

#[derive(Clone, Copy, PartialEq)]
pub enum Visual {
    None,
    /// A MeshInstance3D, and of no class that is derived from that.
    Mesh(Rid),
    Instance(Rid),
    /// Unless they are local, its particles are kept relative to the node's own transform.
    CpuParticles3D(Rid),
    Camera3D,
    Item {
        item: Rid,
        kind: ItemKind,
        is_rounded: bool,
    },
}

/// What a canvas item has in the renderer besides the item.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Plain,
    /// A light, an occluder or an emitter, whose own RID the engine keeps to itself.
    Unexposed,
    /// Unless they are local, its particles are drawn with no transform at all.
    CpuParticles,
    Skeleton,
    Bone,
}

impl Visual {
    pub fn of(id: InstanceId) -> Self {
        fn is<T: EngineNode>(id: InstanceId) -> bool {
            find::<T>(id).is_some()
        }
        if let Some(visual) = find::<VisualInstance3D>(id) {
            let instance = visual.get_instance();
            return if is::<CpuParticles3D>(id) {
                Self::CpuParticles3D(instance)
            } else if visual.get_class() == "MeshInstance3D" {
                Self::Mesh(instance)
            } else {
                Self::Instance(instance)
            };
        }
        let Some(item) = find::<CanvasItem>(id) else {
            return if is::<Camera3D>(id) { Self::Camera3D } else { Self::None };
        };
        let kind = if is::<Light2D>(id) || is::<LightOccluder2D>(id) || is::<GpuParticles2D>(id) {
            ItemKind::Unexposed
        } else if is::<CpuParticles2D>(id) {
            ItemKind::CpuParticles
        } else if is::<Skeleton2D>(id) {
            ItemKind::Skeleton
        } else if is::<Bone2D>(id) {
            ItemKind::Bone
        } else {
            ItemKind::Plain
        };
        let is_rounded =
            item.get_viewport().is_some_and(|it| it.is_snap_2d_transforms_to_pixel_enabled());
        Self::Item { item: item.get_canvas_item(), kind, is_rounded }
    }
}

impl world::Visual for Visual {
    #[inline]
    fn is_global(&self) -> bool {
        !matches!(
            self,
            Self::None | Self::Item { kind: ItemKind::Plain | ItemKind::CpuParticles, .. }
        )
    }

    fn is_mesh(&self) -> bool {
        matches!(self, Self::Mesh(_))
    }

    #[inline]
    fn is_rounded(&self) -> bool {
        matches!(self, Self::Item { is_rounded: true, .. })
    }
}
