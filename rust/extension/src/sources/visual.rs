//! How the renderer draws a node, as far as that decides how to draw it somewhere else.

use godot::prelude::*;
use smooth_core::world;

use crate::engine::raw::node::{self, Class, classify};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Visual {
    #[default]
    None,
    Instance(Rid),
    /// Unless they are local, its particles are kept relative to the node's own transform.
    CpuParticles3D(Rid),
    /// It keeps its instances to itself.
    GridMap,
    Camera3D,
    /// The eyes are placed from it, and not from their camera.
    XrOrigin,
    Item {
        item: Rid,
        kind: ItemKind,
        viewport: Option<InstanceId>,
    },
}

/// What a canvas item has in the renderer besides the item.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Plain,
    /// A light, an occluder or an emitter, whose own RID the engine keeps to itself.
    Unexposed,
    /// Its tiles may have such occluders.
    Tiles,
    /// The engine rounds its place to whole pixels.
    Control,
    /// Unless they are local, its particles are drawn with no transform at all.
    CpuParticles,
    Skeleton,
    Bone,
}

impl Visual {
    pub fn in_3d(id: InstanceId) -> Self {
        static PARTICLES: Class = Class::new("CPUParticles3D");
        static CAMERA: Class = Class::new("Camera3D");
        static XR_ORIGIN: Class = Class::new("XROrigin3D");
        static GRID_MAP: Class = Class::new("GridMap");
        match node::instance(id) {
            Some(instance) if PARTICLES.has(id) => Self::CpuParticles3D(instance),
            Some(instance) => Self::Instance(instance),
            None if CAMERA.has(id) => Self::Camera3D,
            None if XR_ORIGIN.has(id) => Self::XrOrigin,
            None if GRID_MAP.has(id) => Self::GridMap,
            None => Self::None,
        }
    }

    pub fn in_2d(id: InstanceId) -> Self {
        static KINDS: [(Class, ItemKind); 8] = [
            (Class::new("Control"), ItemKind::Control),
            (Class::new("TileMapLayer"), ItemKind::Tiles),
            (Class::new("Light2D"), ItemKind::Unexposed),
            (Class::new("LightOccluder2D"), ItemKind::Unexposed),
            (Class::new("GPUParticles2D"), ItemKind::Unexposed),
            (Class::new("CPUParticles2D"), ItemKind::CpuParticles),
            (Class::new("Skeleton2D"), ItemKind::Skeleton),
            (Class::new("Bone2D"), ItemKind::Bone),
        ];
        let Some(item) = node::canvas_item(id) else { return Self::None };
        let kind = classify(id, &KINDS).unwrap_or(ItemKind::Plain);
        Self::Item { item, kind, viewport: node::viewport(id) }
    }
}

impl world::Visual for Visual {
    #[inline]
    fn is_global(&self) -> bool {
        !matches!(
            self,
            Self::None
                | Self::Item {
                    kind: ItemKind::Plain | ItemKind::Control | ItemKind::CpuParticles,
                    ..
                }
        )
    }
}
