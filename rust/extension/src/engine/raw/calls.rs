//! Calls that go straight to the engine, where gdext's checks would cost more than the work.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use godot::sys;

use super::entry;
use crate::engine::{Dimension, Twin};

pub type ObjectPtr = sys::GDExtensionObjectPtr;

/// An engine method, found by its class, name and signature hash.
#[derive(Clone, Copy)]
pub struct Method {
    bind: sys::GDExtensionMethodBindPtr,
    call: entry::Ptrcall,
}

// SAFETY: a method bind is immutable, and lives as long as the engine.
unsafe impl Send for Method {}
// SAFETY: as above.
unsafe impl Sync for Method {}

impl Method {
    /// If the engine lacks it, a call is one error and returns the default.
    pub fn find(class: &str, name: &str, hash: i64) -> Self {
        let stand_in =
            || Self { bind: entry::stand_in(class, name), call: entry::call_with_pointers };
        Self::try_find(class, name, hash).unwrap_or_else(stand_in)
    }

    pub fn try_find(class: &str, name: &str, hash: i64) -> Option<Self> {
        Some(Self {
            bind: entry::method(&class.into(), &name.into(), hash)?,
            call: entry::ptrcall(),
        })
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

/// Transforms on their way to the rendering server: of canvas items in 2D, of instances in 3D.
///
/// The server has to fetch each of its records from memory. With no other work between the calls,
/// the processor waits for several at once.
pub struct Batch<D: Dimension>(Vec<(u64, D::Packed)>);

impl<D: Dimension> Default for Batch<D> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<D: Dimension> Batch<D> {
    /// Calls nothing.
    #[inline(always)]
    pub fn set(&mut self, rid: Rid, transform: D::Packed) {
        self.0.push((rid.to_u64(), transform));
    }

    /// Has the renderer take in where these were in the `last` frame, whatever it was told since.
    /// Then keeps this frame's there. May log: hold no borrow or lock.
    pub fn recall(&self, last: &mut HashMap<u64, D::Packed>) {
        let past = self.0.iter().filter_map(|(rid, _)| Some((*rid, *last.get(rid)?)));
        Self(past.collect()).send(false);
        // It takes all transforms in whenever an instance is freed.
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.free_rid(instance);
        last.clear();
        last.extend(self.0.iter().copied());
    }

    /// With `pins`, the 2D renderer does not blend toward them. May log: hold no borrow or lock.
    pub fn send(&mut self, pins: bool) {
        static METHODS: OnceLock<[Method; 3]> = OnceLock::new();
        let [set_item, set_instance, reset_item] = *METHODS.get_or_init(|| {
            [
                ("canvas_item_set_transform", 1_246_044_741),
                ("instance_set_transform", 3_935_195_649),
                ("canvas_item_reset_physics_interpolation", 2_722_037_293),
            ]
            .map(|(name, hash)| Method::find("RenderingServer", name, hash))
        });
        let (server, count) = (RenderingServer::singleton().obj_sys(), self.0.len());
        for (rid, transform) in &self.0 {
            let arguments = [ptr::from_ref(rid).cast(), ptr::from_ref(transform).cast()];
            // SAFETY: the server outlives every scene. Each method takes a RID, which is 64 bits and
            // which it checks, and a setter also a transform of its dimension.
            unsafe {
                if D::IS_3D { set_instance } else { set_item }.call::<()>(server, &arguments);
                if pins && !D::IS_3D {
                    reset_item.call::<()>(server, &arguments[..1]);
                }
            }
        }
        self.0.clear();
        if count < self.0.capacity() / 4 {
            self.0.shrink_to(count);
        }
    }
}

/// Has the renderer forget where these instances were, which it can since Godot 4.5. May log: hold
/// no borrow or lock.
pub fn teleport_instances(instances: impl Iterator<Item = Rid>) {
    static METHOD: OnceLock<Option<Method>> = OnceLock::new();
    let find = || Method::try_find("RenderingServer", "instance_teleport", 2_722_037_293);
    let Some(method) = *METHOD.get_or_init(find) else { return };
    let server = RenderingServer::singleton().obj_sys();
    for rid in instances.map(Rid::to_u64) {
        // SAFETY: as in `Batch::send`.
        unsafe { method.call::<()>(server, &[ptr::from_ref(&rid).cast()]) }
    }
}

/// Where the physics server has a body. Runs no script.
pub fn server_transform<D: Dimension>(body: Rid) -> Option<D::Affine> {
    const SERVERS: [(&str, i64); 2] =
        [("PhysicsServer2D", 4_036_367_961), ("PhysicsServer3D", 1_850_449_534)];
    const BODY_STATE_TRANSFORM: i64 = 0;
    thread_local! {
        static FOUND: [OnceCell<Option<(ObjectPtr, Method)>>; 2] = Default::default();
    }
    let index = usize::from(D::IS_3D);
    let find = || {
        let (class, hash) = SERVERS[index];
        let server = Engine::singleton().get_singleton(class)?;
        Some((server.obj_sys(), Method::try_find(class, "body_get_state", hash)?))
    };
    let (server, method) = FOUND.with(|found| *found[index].get_or_init(find))?;
    let (body, state) = (body.to_u64(), BODY_STATE_TRANSFORM);
    let arguments = [ptr::from_ref(&body).cast(), ptr::from_ref(&state).cast()];
    // SAFETY: the server outlives every scene. The method takes a RID, which it checks, and an enum
    // as 64 bits. It assigns to the `Variant` that it is given.
    let state = unsafe { method.call::<Variant>(server, &arguments) };
    Some(state.try_to::<D::EngineTransform>().ok()?.to_core())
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
