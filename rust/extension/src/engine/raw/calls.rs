//! Calls that go straight to the engine, where gdext's checks would cost more than the work.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use godot::classes::RenderingServer;
use godot::prelude::*;
use godot::sys;

use crate::engine::Dimension;

pub type ObjectPtr = sys::GDExtensionObjectPtr;

/// An engine method, found by its class, name and signature hash.
#[derive(Clone, Copy)]
pub struct Method {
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
    pub fn find(class: &str, name: &str, hash: i64) -> Self {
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

    /// # Safety
    ///
    /// `object` is alive and of the method's class, `arguments` point to what the method takes,
    /// and it returns an `R`, which is laid out as the engine does.
    #[inline(always)]
    pub unsafe fn call<R: Default>(self, object: ObjectPtr, arguments: &[*const c_void]) -> R {
        let mut result = R::default();
        // SAFETY: the caller's promises are those of the engine's call.
        unsafe {
            (self.call)(self.bind, object, arguments.as_ptr().cast(), (&raw mut result).cast())
        };
        result
    }
}

/// Transforms on their way to the rendering server: of canvas items in 2D, of instances in 3D. They
/// have all arrived once it is dropped.
///
/// The server has to fetch each of its records from memory. With no other work between the calls,
/// the processor waits for several at once.
pub struct Batch<D: Dimension> {
    server: Gd<RenderingServer>,
    waiting: [(u64, D::Packed); 32],
    count: usize,
}

impl<D: Dimension> Batch<D> {
    pub fn new() -> Self {
        Self { server: RenderingServer::singleton(), waiting: Default::default(), count: 0 }
    }

    #[inline(always)]
    pub fn set(&mut self, rid: Rid, transform: D::Packed) {
        if self.count >= self.waiting.len() {
            self.flush();
        }
        self.waiting[self.count] = (rid.to_u64(), transform);
        self.count += 1;
    }

    #[inline(never)]
    pub fn flush(&mut self) {
        static METHODS: OnceLock<[Method; 2]> = OnceLock::new();
        let method = METHODS.get_or_init(|| {
            [
                ("canvas_item_set_transform", 1_246_044_741),
                ("instance_set_transform", 3_935_195_649),
            ]
            .map(|(name, hash)| Method::find("RenderingServer", name, hash))
        })[usize::from(D::IS_3D)];
        for (rid, transform) in &self.waiting[..std::mem::take(&mut self.count)] {
            let arguments = [ptr::from_ref(rid).cast(), ptr::from_ref(transform).cast()];
            // SAFETY: the server outlives every scene. The method takes a RID, which is 64 bits and
            // which it checks, and a transform of this dimension.
            unsafe { method.call::<()>(self.server.obj_sys(), &arguments) }
        }
    }
}

impl<D: Dimension> Drop for Batch<D> {
    fn drop(&mut self) {
        self.flush();
    }
}

/// What a script's `holder.name` reads, or `None` if there is no such thing. The engine checks
/// that an object in a `Variant` is still alive. May run a user's script: hold no borrow or lock.
#[inline]
pub fn get_named(holder: &Variant, name: &StringName) -> Option<Variant> {
    let mut exists = 0;
    // SAFETY: all pointers outlive the call, which initialises the result whether or not it fails.
    let value = unsafe {
        Variant::new_with_var_uninit(|result| {
            let get = sys::interface_fn!(variant_get_named);
            get(holder.var_sys(), name.string_sys(), result, &raw mut exists);
        })
    };
    (exists != 0).then_some(value)
}

/// Does what a script's `holder.name = value` does, and nothing if that is not possible. May run a
/// user's script: hold no borrow or lock.
#[inline]
pub fn set_named(holder: &mut Variant, name: &StringName, value: &Variant) {
    let mut exists = 0;
    // SAFETY: all pointers outlive the call.
    unsafe {
        let set = sys::interface_fn!(variant_set_named);
        set(holder.var_sys_mut(), name.string_sys(), value.var_sys(), &raw mut exists);
    }
}
