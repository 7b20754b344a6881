//! What is asked of each node of a level, by its id. A node that has gone answers with nothing.
//!
//! gdext takes microseconds to cast and wrap a node, which is more than the engine takes to load
//! it. None of these calls runs a script or logs, and each looks its node up anew.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

use super::calls::ObjectPtr;

/// One of the engine's classes. An engine that lacks it has no objects of it.
pub struct Class {
    name: &'static str,
    tag: OnceLock<usize>,
}

impl Class {
    pub const fn new(name: &'static str) -> Self {
        Self { name, tag: OnceLock::new() }
    }

    /// Whether the object is alive, and of this class.
    #[inline]
    pub fn has(&self, id: InstanceId) -> bool {
        self.find(id).is_some()
    }

    #[inline]
    pub(super) fn find(&self, id: InstanceId) -> Option<ObjectPtr> {
        // SAFETY: the engine has just found the object.
        look_up(id).filter(|object| unsafe { self.holds(*object) })
    }

    /// # Safety
    ///
    /// The object is alive.
    #[inline]
    unsafe fn holds(&self, object: ObjectPtr) -> bool {
        // SAFETY: the engine only ever compares a tag.
        unsafe { !sys::interface_fn!(object_cast_to)(object, self.tag()).is_null() }
    }

    /// Whether this build of the engine has it.
    #[inline]
    pub fn exists(&self) -> bool {
        !self.tag().is_null()
    }

    #[inline]
    fn tag(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(*self.tag.get_or_init(|| {
            let name = StringName::from(self.name);
            // SAFETY: the name outlives the call.
            unsafe { sys::interface_fn!(classdb_get_class_tag)(name.string_sys()) }
                .expose_provenance()
        }))
    }
}

/// What goes with the first of these classes that the object is of.
#[inline]
pub fn classify<T: Copy>(id: InstanceId, classes: &[(Class, T)]) -> Option<T> {
    let object = look_up(id)?;
    // SAFETY: the engine has just found the object.
    classes.iter().find(|(class, _)| unsafe { class.holds(object) }).map(|(_, it)| *it)
}

#[inline]
pub(super) fn look_up(id: InstanceId) -> Option<ObjectPtr> {
    // SAFETY: the engine checks the id.
    let object =
        unsafe { sys::interface_fn!(object_get_instance_from_id)(id.to_i64().cast_unsigned()) };
    (!object.is_null()).then_some(object)
}

/// An object that the engine has just returned, or null.
struct Returned(ObjectPtr);

impl Default for Returned {
    fn default() -> Self {
        Self(ptr::null_mut())
    }
}

impl Returned {
    fn id(self) -> Option<InstanceId> {
        // SAFETY: nothing has run since the engine returned it.
        let id = |object| unsafe { sys::interface_fn!(object_get_instance_id)(object) };
        InstanceId::try_from_i64((!self.0.is_null()).then(|| id(self.0))?.cast_signed())
    }
}

/// The node that a signal of the scene tree is about.
pub fn id_in(argument: &Variant) -> Option<InstanceId> {
    // An object that has been freed is false.
    (argument.get_type() == VariantType::OBJECT && argument.booleanize()).then(|| {
        let mut object = Returned::default();
        // SAFETY: the variant holds an object, whose pointer is all that the engine writes.
        unsafe {
            let find = sys::interface_fn!(get_variant_to_type_constructor);
            let convert = find(sys::GDEXTENSION_VARIANT_TYPE_OBJECT)?;
            convert((&raw mut object.0).cast(), argument.var_sys().cast_mut());
        }
        object.id()
    })?
}

/// Calls a method, given by its class, name and signature hash, if the object is of that class.
/// Godot keeps these hashes valid through all of 4.x.
macro_rules! ask {
    ($id:expr, $class:literal, $name:literal, $hash:literal ($($argument:expr),*) -> $result:ty) => {{
        use std::sync::OnceLock;
        use $crate::engine::raw::{calls::Method, node::Class};
        static CLASS: Class = Class::new($class);
        static METHOD: OnceLock<Option<Method>> = OnceLock::new();
        CLASS.find($id).and_then(|object| {
            let method = (*METHOD.get_or_init(|| Method::try_find($class, $name, $hash)))?;
            // SAFETY: the engine has just found the object, and it is of the method's class. Each
            // use has the types of its hash, with 64 bits for a number, an enum or a RID.
            Some(unsafe { method.call::<$result>(object, &[$(std::ptr::from_ref(&$argument).cast()),*]) })
        })
    }};
}
pub(super) use ask;

pub fn is_in_tree(id: InstanceId) -> bool {
    ask!(id, "Node", "is_inside_tree", 36_873_697() -> bool).unwrap_or(false)
}

pub fn parent(id: InstanceId) -> Option<InstanceId> {
    ask!(id, "Node", "get_parent", 3_160_264_692() -> Returned)?.id()
}

pub fn viewport(id: InstanceId) -> Option<InstanceId> {
    ask!(id, "Node", "get_viewport", 3_596_683_776() -> Returned)?.id()
}

/// Internal children count.
pub fn child_count(id: InstanceId) -> usize {
    ask!(id, "Node", "get_child_count", 894_402_480(true) -> i64).unwrap_or(0) as usize
}

/// The engine reports an error unless `index` is below [`child_count`].
pub fn child(id: InstanceId, index: usize) -> Option<InstanceId> {
    ask!(id, "Node", "get_child", 541_253_412(index as i64, true) -> Returned)?.id()
}

pub fn has_script(id: InstanceId) -> bool {
    ask!(id, "Object", "get_script", 1_214_101_251() -> Variant).is_some_and(|it| it.booleanize())
}

/// The node's own `physics_interpolation_mode`.
pub fn interpolation_mode(id: InstanceId) -> Option<i64> {
    ask!(id, "Node", "get_physics_interpolation_mode", 2_920_385_216() -> i64)
}

pub fn is_top_level_3d(id: InstanceId) -> Option<bool> {
    ask!(id, "Node3D", "is_set_as_top_level", 36_873_697() -> bool)
}

pub fn is_top_level_2d(id: InstanceId) -> Option<bool> {
    ask!(id, "CanvasItem", "is_set_as_top_level", 36_873_697() -> bool)
}

pub fn is_processing_internal(id: InstanceId) -> bool {
    ask!(id, "Node", "is_processing_internal", 36_873_697() -> bool).unwrap_or(false)
}

/// Whether the engine's interpolation is on, for the project and for this node.
pub fn is_interpolated(id: InstanceId) -> bool {
    ask!(id, "Node", "is_physics_interpolated_and_enabled", 36_873_697() -> bool).unwrap_or(false)
}

/// `None` unless it is a canvas item.
pub fn sorts_by_y(id: InstanceId) -> Option<bool> {
    ask!(id, "CanvasItem", "is_y_sort_enabled", 36_873_697() -> bool)
}

pub fn is_behind_parent(id: InstanceId) -> bool {
    ask!(id, "CanvasItem", "is_draw_behind_parent_enabled", 36_873_697() -> bool).unwrap_or(false)
}

pub fn uses_parent_material(id: InstanceId) -> bool {
    ask!(id, "CanvasItem", "get_use_parent_material", 36_873_697() -> bool).unwrap_or(false)
}

/// From a canvas item's global space to its viewport's. The item has to be inside the tree.
pub fn canvas_transform(id: InstanceId) -> Option<Transform2D> {
    ask!(id, "CanvasItem", "get_canvas_transform", 3_814_499_831() -> Transform2D)
}

pub fn snaps_controls(viewport: InstanceId) -> bool {
    ask!(viewport, "Viewport", "is_snap_controls_to_pixels_enabled", 36_873_697() -> bool)
        .unwrap_or(false)
}

pub fn instance(id: InstanceId) -> Option<Rid> {
    ask!(id, "VisualInstance3D", "get_instance", 2_944_877_500() -> u64).map(Rid::new)
}

/// What the physics server knows a collision object by.
pub fn body(id: InstanceId) -> Option<Rid> {
    let in_plane = || ask!(id, "CollisionObject2D", "get_rid", 2_944_877_500() -> u64);
    ask!(id, "CollisionObject3D", "get_rid", 2_944_877_500() -> u64).or_else(in_plane).map(Rid::new)
}

pub fn canvas_item(id: InstanceId) -> Option<Rid> {
    ask!(id, "CanvasItem", "get_canvas_item", 2_944_877_500() -> u64).map(Rid::new)
}

/// `None` before Godot 4.5.
pub fn is_limit_enabled(camera: InstanceId) -> Option<bool> {
    ask!(camera, "Camera2D", "is_limit_enabled", 36_873_697() -> bool)
}
