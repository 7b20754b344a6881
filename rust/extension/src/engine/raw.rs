//! All of the library's `unsafe`: its entry point, a counter on its heap, a prefetch, and a short
//! path for the hottest calls.
//!
//! gdext looks an object up in the engine's table before every call, which costs more than a
//! transform's read or write itself. A [`Handle`] looks its node up only when that may have gone.
//!
//! # Invariant
//!
//! A handle's pointer is followed only while [`FREED`] has the value at which the engine last
//! vouched for it. Every node that was ever given a handle raises that count from its destructor,
//! which no script can prevent or get ahead of. So a handle may be kept for any time, across any
//! script, and its users need promise nothing: once the node is gone it reads nothing and writes
//! nothing. As for any call on a node, no other thread may be freeing it at that very moment.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{OnceLock, PoisonError, RwLock};

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Os, RenderingServer};
use godot::init::InitStage;
use godot::prelude::*;
use godot::sys;

use super::{Dimension, find};

struct SmoothExtension;

// SAFETY: the library only touches the engine from calls that the engine makes into it.
#[gdextension(entry_symbol = smooth_library_init)]
unsafe impl ExtensionLibrary for SmoothExtension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            crate::start_up();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            crate::shut_down();
        }
    }
}

/// The system's allocator with two counters, as the engine's memory monitors do not see our heap.
pub struct CountedHeap {
    bytes: AtomicUsize,
    allocations: AtomicUsize,
}

#[global_allocator]
pub static HEAP: CountedHeap =
    CountedHeap { bytes: AtomicUsize::new(0), allocations: AtomicUsize::new(0) };

impl CountedHeap {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn allocations(&self) -> usize {
        self.allocations.load(Relaxed)
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for CountedHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.bytes.fetch_add(layout.size(), Relaxed);
        self.allocations.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

type ObjectPtr = sys::GDExtensionObjectPtr;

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

    /// # Safety
    ///
    /// `object` is alive and of the method's class, `arguments` point to what the method takes,
    /// and it returns an `R`, which gdext lays out as the engine does.
    #[inline]
    unsafe fn call<R: Default>(self, object: ObjectPtr, arguments: &[*const c_void]) -> R {
        let mut result = R::default();
        // SAFETY: the caller's promises are those of the engine's call.
        unsafe {
            (self.call)(self.bind, object, arguments.as_ptr().cast(), (&raw mut result).cast())
        };
        result
    }
}

struct Methods {
    local: Method,
    global: Method,
    is_top_level: Method,
    is_visible: Method,
    interpolation_mode: Method,
    set_local: Method,
    /// Whether a node's fields are where [`Handle::prefetch`] expects them.
    has_known_layout: bool,
}

/// Godot keeps these signature hashes valid through all of 4.x.
#[inline]
fn methods<D: Dimension>() -> &'static Methods {
    static PLANE: OnceLock<Methods> = OnceLock::new();
    static VOLUME: OnceLock<Methods> = OnceLock::new();
    let cell = if D::IS_3D { &VOLUME } else { &PLANE };
    cell.get_or_init(|| {
        let ((reader, read), (writer, write)) = if D::IS_3D {
            (("Node3D", 3_229_777_777), ("Node3D", 2_952_846_383))
        } else {
            (("CanvasItem", 3_814_499_831), ("Node2D", 2_761_652_528))
        };
        Methods {
            local: Method::find(reader, "get_transform", read),
            global: Method::find(reader, "get_global_transform", read),
            is_top_level: Method::find(reader, "is_set_as_top_level", 36_873_697),
            is_visible: Method::find(reader, "is_visible", 36_873_697),
            interpolation_mode: Method::find(
                "Node",
                "get_physics_interpolation_mode",
                2_920_385_216,
            ),
            set_local: Method::find(writer, "set_transform", write),
            has_known_layout: D::IS_3D
                && cfg!(target_os = "linux")
                && sys::GdextBuild::godot_runtime_version_triple() == (4, 6, 3)
                && !Os::singleton().is_debug_build(),
        }
    })
}

/// How many nodes with a handle have been destroyed.
static FREED: AtomicUsize = AtomicUsize::new(0);

/// Has the object's destructor raise [`FREED`], by the means that language bindings use.
fn count_destruction(object: ObjectPtr) {
    extern "C" fn bind(token: *mut c_void, _object: *mut c_void) -> *mut c_void {
        token
    }
    extern "C" fn free(_token: *mut c_void, _object: *mut c_void, _binding: *mut c_void) {
        FREED.fetch_add(1, Release);
    }
    let callbacks = sys::GDExtensionInstanceBindingCallbacks {
        create_callback: Some(bind),
        free_callback: Some(free),
        reference_callback: None,
    };
    // SAFETY: the object is alive. The engine copies the callbacks, once for each object, and only
    // compares the token, which no other binding has.
    unsafe {
        let token = ptr::from_ref(&FREED).cast_mut().cast();
        sys::interface_fn!(object_get_instance_binding)(object, token, &raw const callbacks);
    }
}

/// A Node3D or a CanvasItem, which may have been freed. See the module's invariant.
#[derive(Clone)]
pub struct Handle<D> {
    id: InstanceId,
    object: ObjectPtr,
    /// [`FREED`], when the node was last known to be alive.
    alive_at: Cell<usize>,
    /// A control has a transform, but no setter for it.
    is_writable: bool,
    dimension: PhantomData<D>,
}

// SAFETY: the invariant holds on any thread.
unsafe impl<D> Send for Handle<D> {}

impl<D: Dimension> Handle<D> {
    /// `None` unless `id` is a living node with a transform in this space.
    pub fn new(id: InstanceId) -> Option<Self> {
        let alive_at = Cell::new(FREED.load(Acquire));
        let object = find::<D::Spatial>(id)?.obj_sys();
        count_destruction(object);
        let is_writable = find::<D::Node>(id).is_some();
        Some(Self { id, object, alive_at, is_writable, dimension: PhantomData })
    }

    /// `node` must be alive, as for any use of a `Gd`.
    pub fn of_node(node: &Gd<D::Node>) -> Self {
        Self::new(node.instance_id()).expect("a Node2D is a CanvasItem")
    }

    pub fn id(&self) -> InstanceId {
        self.id
    }

    #[inline]
    fn object(&self) -> Option<ObjectPtr> {
        let freed = FREED.load(Acquire);
        if freed != self.alive_at.get() {
            // The engine never gives an id to a second object.
            if !self.id.lookup_validity() {
                return None;
            }
            self.alive_at.set(freed);
        }
        Some(self.object)
    }

    #[inline]
    pub fn local(&self) -> Option<D::EngineTransform> {
        // SAFETY: the object is alive by the invariant, and `new` checked its class. The method
        // takes nothing and returns a transform.
        Some(unsafe { methods::<D>().local.call(self.object()?, &[]) })
    }

    /// The engine reports an error for a node outside the tree.
    #[inline]
    pub fn global(&self) -> Option<D::EngineTransform> {
        // SAFETY: as in `local`.
        Some(unsafe { methods::<D>().global.call(self.object()?, &[]) })
    }

    #[inline]
    pub fn is_top_level(&self) -> bool {
        // SAFETY: as in `local`; the method returns a bool.
        self.object().is_some_and(|node| unsafe { methods::<D>().is_top_level.call(node, &[]) })
    }

    /// The node's own `visible`, whatever its ancestors' is.
    #[inline]
    pub fn is_visible(&self) -> bool {
        // SAFETY: as in `is_top_level`.
        self.object().is_some_and(|node| unsafe { methods::<D>().is_visible.call(node, &[]) })
    }

    /// Whether the node's own `physics_interpolation_mode` is Off.
    #[inline]
    pub fn is_interpolation_off(&self) -> bool {
        // SAFETY: as in `local`; the engine returns every enum as 64 bits.
        let mode = self
            .object()
            .map(|node| unsafe { methods::<D>().interpolation_mode.call::<i64>(node, &[]) });
        mode == Some(PhysicsInterpolationMode::OFF.ord().into())
    }

    /// Asks for a Node3D's flags and transforms, in the one build where their offsets are known.
    #[inline]
    pub fn prefetch(&self) {
        if methods::<D>().has_known_layout {
            prefetch(self.object.wrapping_byte_add(0x1b8), 1);
            prefetch(self.object.wrapping_byte_add(0x348), 0x100);
        }
    }

    /// May notify, and so run a user's script: hold no borrow or lock.
    #[inline]
    pub fn set_local(&self, transform: &D::EngineTransform) {
        if self.is_writable
            && let Some(node) = self.object()
        {
            let arguments = [ptr::from_ref(transform).cast()];
            // SAFETY: as in `local`; the method takes one transform and returns nothing.
            unsafe { methods::<D>().set_local.call(node, &arguments) }
        }
    }
}

/// Any node, which may have been freed, for reading its multiplayer authority and nothing else.
pub struct AuthorityHandle(Handle<smooth_core::Dim3>);

impl AuthorityHandle {
    /// `node` must be alive, as for any use of a `Gd`.
    pub fn of_node(node: &Gd<Node>) -> Self {
        let (id, object) = (node.instance_id(), node.obj_sys());
        let alive_at = Cell::new(FREED.load(Acquire));
        count_destruction(object);
        Self(Handle { id, object, alive_at, is_writable: false, dimension: PhantomData })
    }

    #[inline]
    pub fn get(&self) -> Option<i32> {
        static METHOD: OnceLock<Method> = OnceLock::new();
        let method =
            METHOD.get_or_init(|| Method::find("Node", "get_multiplayer_authority", 3_905_245_786));
        // SAFETY: the object is alive by the invariant, and is a node. The method takes nothing, and
        // the engine returns every integer as 64 bits.
        Some(unsafe { method.call::<i64>(self.0.object()?, &[]) } as i32)
    }
}

/// The rendering server, for the two calls that are made for every visual in every frame.
pub struct Renderer(Gd<RenderingServer>);

impl Renderer {
    pub fn get() -> Self {
        Self(RenderingServer::singleton())
    }

    #[inline]
    pub fn set_instance(&self, instance: Rid, transform: &Transform3D) {
        static METHOD: OnceLock<Method> = OnceLock::new();
        let find = || Method::find("RenderingServer", "instance_set_transform", 3_935_195_649);
        let instance = instance.to_u64();
        let arguments = [ptr::from_ref(&instance).cast(), ptr::from_ref(transform).cast()];
        // SAFETY: the server outlives every scene. The method takes a RID, which is 64 bits and
        // which it checks, and a transform.
        unsafe { METHOD.get_or_init(find).call(self.0.obj_sys(), &arguments) }
    }

    #[inline]
    pub fn set_item(&self, item: Rid, transform: &Transform2D) {
        static METHOD: OnceLock<Method> = OnceLock::new();
        let find = || Method::find("RenderingServer", "canvas_item_set_transform", 1_246_044_741);
        let item = item.to_u64();
        let arguments = [ptr::from_ref(&item).cast(), ptr::from_ref(transform).cast()];
        // SAFETY: as in `set_instance`.
        unsafe { METHOD.get_or_init(find).call(self.0.obj_sys(), &arguments) }
    }
}

/// Asks the processor to start loading `bytes` from `start`. Only a hint: any address will do.
#[inline]
pub fn prefetch<T>(start: *const T, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..bytes).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.cast::<i8>().wrapping_add(offset)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (start, bytes);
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

type Work = &'static (dyn Fn() + Sync);

/// A place where threads that outlive a piece of work can find it.
pub struct Loan(RwLock<Option<Work>>);

impl Loan {
    pub const fn new() -> Self {
        Self(RwLock::new(None))
    }

    /// Offers `work` to [`Self::run`] for as long as `meanwhile` takes, and then waits for those who
    /// are running it.
    pub fn lend(&self, work: &(dyn Fn() + Sync), meanwhile: impl FnOnce()) {
        struct Recall<'a>(&'a Loan);
        impl Drop for Recall<'_> {
            fn drop(&mut self) {
                self.0.set(None);
            }
        }
        let _recall = Recall(self);
        // SAFETY: the reference is only followed under the read lock. Before this function ends,
        // also by a panic, `Recall` takes the write lock and removes it.
        self.set(Some(unsafe { std::mem::transmute::<&(dyn Fn() + Sync), Work>(work) }));
        meanwhile();
    }

    /// Runs the work that is on offer, if any.
    pub fn run(&self) {
        if let Some(work) = *self.0.read().unwrap_or_else(PoisonError::into_inner) {
            work();
        }
    }

    fn set(&self, work: Option<Work>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = work;
    }
}
