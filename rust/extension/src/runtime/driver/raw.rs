//! gdext looks an object up in the engine's table before every call, which costs more than a
//! transform's read or write itself. A [`Handle`] skips that.
//!
//! # Invariant
//!
//! A handle is used only on the main thread, and only while its node is inside the tree. Whoever
//! makes one makes it for a node that has had `ENTER_TREE`, or for an ancestor of that node, and
//! drops it on the node's `EXIT_TREE`, which the engine sends before it frees either. One for a
//! child is also dropped on the node's `CHILD_ORDER_CHANGED`, which every removal sends. A write
//! can run a user's script, so a handle that was copied before a write must be fetched again after
//! it. Debug builds check all this on every call.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::OnceLock;

use godot::prelude::*;
use godot::sys;

use crate::engine::Dimension;
use crate::engine::raw::prefetch;

/// An engine method, found by its class, name and signature hash.
#[derive(Clone, Copy)]
struct Method {
    bind: sys::GDExtensionMethodBindPtr,
    call: unsafe extern "C" fn(
        sys::GDExtensionMethodBindPtr,
        sys::GDExtensionObjectPtr,
        *const sys::GDExtensionConstTypePtr,
        sys::GDExtensionTypePtr,
    ),
}

// SAFETY: a method bind is immutable, and lives as long as the engine.
unsafe impl Send for Method {}
// SAFETY: as above.
unsafe impl Sync for Method {}

impl Method {
    fn find(class: &str, name: &str, hash: i64) -> Self {
        let (class, name) = (StringName::from(class), StringName::from(name));
        // SAFETY: the binding is initialised, and both names outlive the call.
        let (bind, call) = unsafe {
            let find = sys::interface_fn!(classdb_get_method_bind);
            let bind = find(class.string_sys(), name.string_sys(), hash);
            (bind, sys::interface_fn!(object_method_bind_ptrcall))
        };
        assert!(!bind.is_null(), "Godot has no {class}.{name}");
        Self { bind, call }
    }
}

/// `get_global_transform` and `set_transform`. Godot keeps these hashes valid through all of 4.x.
#[inline]
fn methods<D: Dimension>() -> &'static [Method; 2] {
    static PLANE: OnceLock<[Method; 2]> = OnceLock::new();
    static VOLUME: OnceLock<[Method; 2]> = OnceLock::new();
    let cell = if D::IS_3D { &VOLUME } else { &PLANE };
    cell.get_or_init(|| {
        let ((reader, read_hash), (writer, write_hash)) = if D::IS_3D {
            (("Node3D", 3_229_777_777), ("Node3D", 2_952_846_383))
        } else {
            (("CanvasItem", 3_814_499_831), ("Node2D", 2_761_652_528))
        };
        [
            Method::find(reader, "get_global_transform", read_hash),
            Method::find(writer, "set_transform", write_hash),
        ]
    })
}

/// What a Node3D is about to be used for, as the offsets of the fields that this touches in Godot
/// 4.6's release builds. With another layout the hints miss, which costs speed and nothing else.
#[derive(Clone, Copy)]
pub struct Access(&'static [usize]);

impl Access {
    pub const READ: Self = Self(&[0x1b8, 0x348, 0x377, 0x3f8]);
    pub const WRITE: Self = Self(&[0x1b8, 0x348, 0x378, 0x3a7, 0x3f8, 0x428]);
    pub const NOTIFY: Self =
        Self(&[0, 0x60, 0x1b8, 0x268, 0x2d8, 0x348, 0x378, 0x3a7, 0x3f8, 0x420, 0x460]);
}

/// A node that is known to be alive. See the module's invariant.
#[derive(Clone, Copy)]
pub struct Handle<D> {
    object: NonNull<c_void>,
    #[cfg(debug_assertions)]
    id: InstanceId,
    dimension: PhantomData<D>,
}

// SAFETY: by the invariant, other threads only store a handle and never follow it.
unsafe impl<D> Send for Handle<D> {}

impl<D: Dimension> Handle<D> {
    pub fn new(node: &Gd<D::Node>) -> Self {
        Self {
            object: NonNull::new(node.obj_sys().cast()).expect("a Gd is never null"),
            #[cfg(debug_assertions)]
            id: node.instance_id(),
            dimension: PhantomData,
        }
    }

    #[inline]
    pub fn global(self) -> D::EngineTransform {
        self.check();
        let [Method { bind, call }, _] = *methods::<D>();
        let mut transform = D::EngineTransform::default();
        // SAFETY: the object is a live `D::Node` by the invariant. The method takes nothing and
        // returns a transform, which gdext lays out as the engine does.
        unsafe {
            call(bind, self.object.as_ptr().cast(), std::ptr::null(), (&raw mut transform).cast())
        };
        transform
    }

    /// May notify, and so run a user's script: hold no borrow or lock.
    #[inline]
    pub fn set_local(self, transform: &D::EngineTransform) {
        self.check();
        let [_, Method { bind, call }] = *methods::<D>();
        let arguments = [std::ptr::from_ref(transform).cast()];
        // SAFETY: as in `global`; the method takes one transform and returns nothing.
        unsafe {
            call(bind, self.object.as_ptr().cast(), arguments.as_ptr(), std::ptr::null_mut())
        };
    }

    /// Sends a Node3D its pending transform notification now, and not with all the others, by when
    /// it has left the cache. May run a user's script: hold no borrow or lock.
    #[inline]
    pub fn notify_now(self) {
        static UPDATE: OnceLock<Method> = OnceLock::new();
        assert!(D::IS_3D);
        self.check();
        let Method { bind, call } =
            *UPDATE.get_or_init(|| Method::find("Node3D", "force_update_transform", 3_218_959_716));
        // SAFETY: as in `global`; the method takes and returns nothing.
        unsafe { call(bind, self.object.as_ptr().cast(), std::ptr::null(), std::ptr::null_mut()) };
    }

    /// A crowd's nodes do not fit in the cache, and waiting for them is most of what a call costs.
    #[inline]
    pub fn prefetch(self, access: Access) {
        for &offset in access.0.iter().filter(|_| D::IS_3D) {
            prefetch(self.object.as_ptr().wrapping_byte_add(offset), 1);
        }
    }

    #[inline]
    fn check(self) {
        #[cfg(debug_assertions)]
        assert!(
            godot::init::is_main_thread()
                && Gd::<Node>::try_from_instance_id(self.id)
                    .is_ok_and(|node| node.is_inside_tree()),
            "a handle was used off the main thread, or after its node left the tree"
        );
    }
}
