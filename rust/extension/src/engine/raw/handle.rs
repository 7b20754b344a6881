//! Nodes that are read and written in every tick and frame.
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

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;
use godot::sys;

use super::calls::{Method, ObjectPtr};
use super::node::{Class, classify, look_up};
use crate::engine::{Dimension, Packed};

struct Methods {
    /// The local one and the global one.
    transform: [Method; 2],
    is_top_level: Method,
    is_visible: Method,
    /// Only in 2D.
    sorts_by_y: Option<Method>,
    /// Only in 3D.
    ignores_scale: Option<Method>,
    is_notified: Method,
    interpolation_mode: Method,
    set_local: Method,
    /// Only with physics.
    angular_velocity: Option<Method>,
}

/// Godot keeps these signature hashes valid through all of 4.x.
#[inline(always)]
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
            transform: ["get_transform", "get_global_transform"]
                .map(|name| Method::find(reader, name, read)),
            is_top_level: Method::find(reader, "is_set_as_top_level", 36_873_697),
            is_visible: Method::find(reader, "is_visible", 36_873_697),
            sorts_by_y: (!D::IS_3D).then(|| Method::find(reader, "is_y_sort_enabled", 36_873_697)),
            ignores_scale: D::IS_3D.then(|| Method::find(reader, "is_scale_disabled", 36_873_697)),
            is_notified: Method::find(reader, "is_transform_notification_enabled", 36_873_697),
            interpolation_mode: Method::find(
                "Node",
                "get_physics_interpolation_mode",
                2_920_385_216,
            ),
            set_local: Method::find(writer, "set_transform", write),
            angular_velocity: if D::IS_3D {
                Method::try_find("RigidBody3D", "get_angular_velocity", 3_360_562_783)
            } else {
                Method::try_find("RigidBody2D", "get_angular_velocity", 1_740_695_150)
            },
        }
    })
}

/// The number of nodes with a handle that have been destroyed, in the bits above [`CLASS`].
static FREED: AtomicUsize = AtomicUsize::new(0);

/// What a handle knows of its node's class. A control has a transform, but no setter for it.
const CLASS: usize = WRITABLE | RIGID_BODY;
const WRITABLE: usize = 1;
const RIGID_BODY: usize = 2;

/// Has the object's destructor raise [`FREED`], by the means that language bindings use.
fn count_destruction(object: ObjectPtr) {
    extern "C" fn bind(token: *mut c_void, _object: *mut c_void) -> *mut c_void {
        token
    }
    extern "C" fn free(_token: *mut c_void, _object: *mut c_void, _binding: *mut c_void) {
        FREED.fetch_add(CLASS + 1, Release);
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
    /// [`FREED`] when the node was last known to be alive, and its [`CLASS`].
    alive_at: Cell<usize>,
    dimension: PhantomData<D>,
}

// SAFETY: the invariant holds on any thread.
unsafe impl<D> Send for Handle<D> {}

impl<D: Dimension> Handle<D> {
    /// `None` unless `id` is a living node with a transform in this space.
    pub fn new(id: InstanceId) -> Option<Self> {
        static PLANE: [(Class, usize); 3] = [
            (Class::new("RigidBody2D"), WRITABLE | RIGID_BODY),
            (Class::new("Node2D"), WRITABLE),
            (Class::new("CanvasItem"), 0),
        ];
        static VOLUME: [(Class, usize); 2] =
            [(Class::new("RigidBody3D"), WRITABLE | RIGID_BODY), (Class::new("Node3D"), WRITABLE)];
        let freed = FREED.load(Acquire);
        let (class, object) =
            (classify(id, if D::IS_3D { &VOLUME } else { &PLANE })?, look_up(id)?);
        count_destruction(object);
        let alive_at = Cell::new(freed | class);
        Some(Self { id, object, alive_at, dimension: PhantomData })
    }

    /// `node` must be alive, as for any use of a `Gd`.
    pub fn of_node(node: &Gd<D::Node>) -> Self {
        Self::new(node.instance_id()).expect("a Node2D is a CanvasItem")
    }

    pub fn id(&self) -> InstanceId {
        self.id
    }

    #[inline(always)]
    fn object(&self) -> Option<ObjectPtr> {
        let freed = FREED.load(Acquire);
        (freed == self.alive_at.get() & !CLASS || self.look_up(freed)).then_some(self.object)
    }

    #[cold]
    fn look_up(&self, freed: usize) -> bool {
        // The engine never gives an id to a second object.
        let is_alive = look_up(self.id).is_some();
        if is_alive {
            self.alive_at.set(freed | (self.alive_at.get() & CLASS));
        }
        is_alive
    }

    /// The engine reports an error for the global transform of a node outside the tree.
    #[inline(always)]
    pub fn transform(&self, is_global: bool) -> Option<D::Packed> {
        let method = methods::<D>().transform[usize::from(is_global)];
        // SAFETY: the object is alive by the invariant, and `new` checked its class. The method
        // takes nothing and returns a transform.
        Some(unsafe { method.call(self.object()?, &[]) })
    }

    pub fn local(&self) -> Option<D::Affine> {
        self.transform(false).as_ref().map(Packed::unpack)
    }

    pub fn global(&self) -> Option<D::Affine> {
        self.transform(true).as_ref().map(Packed::unpack)
    }

    #[inline]
    pub fn is_top_level(&self) -> bool {
        // SAFETY: as in `transform`; the method returns a bool.
        self.object().is_some_and(|node| unsafe { methods::<D>().is_top_level.call(node, &[]) })
    }

    /// The node's own `visible`, whatever its ancestors' is.
    #[inline]
    pub fn is_visible(&self) -> bool {
        // SAFETY: as in `is_top_level`.
        self.object().is_some_and(|node| unsafe { methods::<D>().is_visible.call(node, &[]) })
    }

    #[inline]
    pub fn sorts_by_y(&self) -> bool {
        let call = self.object().zip(methods::<D>().sorts_by_y);
        // SAFETY: as in `is_top_level`.
        call.is_some_and(|(node, method)| unsafe { method.call(node, &[]) })
    }

    #[inline]
    pub fn ignores_scale(&self) -> bool {
        let call = self.object().zip(methods::<D>().ignores_scale.filter(|_| D::IS_3D));
        // SAFETY: as in `is_top_level`.
        call.is_some_and(|(node, method)| unsafe { method.call(node, &[]) })
    }

    /// Whether the engine tells the node of its moves.
    pub fn is_notified(&self) -> bool {
        // SAFETY: as in `is_top_level`.
        self.object().is_some_and(|node| unsafe { methods::<D>().is_notified.call(node, &[]) })
    }

    /// Whether the node's own `physics_interpolation_mode` is Off.
    #[inline]
    pub fn is_interpolation_off(&self) -> bool {
        // SAFETY: as in `transform`; the engine returns every enum as 64 bits.
        let mode = self
            .object()
            .map(|node| unsafe { methods::<D>().interpolation_mode.call::<i64>(node, &[]) });
        mode == Some(PhysicsInterpolationMode::OFF.ord().into())
    }

    #[inline]
    pub fn is_rigid_body(&self) -> bool {
        self.alive_at.get() & RIGID_BODY != 0
    }

    /// The square of the angular velocity, if the node is a rigid body.
    #[inline]
    pub fn spin_squared(&self) -> Option<f32> {
        if !self.is_rigid_body() {
            return None;
        }
        let (method, body) = (methods::<D>().angular_velocity?, self.object()?);
        // SAFETY: as in `transform`. The method returns a vector in 3D, and in 2D a number, which
        // the engine always gives as 64 bits.
        Some(unsafe {
            if D::IS_3D {
                method.call::<Vector3>(body, &[]).length_squared()
            } else {
                method.call::<f64>(body, &[]).powi(2) as f32
            }
        })
    }

    /// May notify, and so run a user's script: hold no borrow or lock.
    #[inline]
    pub fn set_local(&self, transform: &D::Packed) {
        if self.alive_at.get() & WRITABLE != 0
            && let Some(node) = self.object()
        {
            let arguments = [ptr::from_ref(transform).cast()];
            // SAFETY: as in `transform`; the method takes one transform and returns nothing.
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
        Self(Handle { id, object, alive_at, dimension: PhantomData })
    }

    #[inline]
    pub fn get(&self) -> Option<i32> {
        static METHOD: OnceLock<Method> = OnceLock::new();
        let method =
            METHOD.get_or_init(|| Method::find("Node", "get_multiplayer_authority", 3_905_245_786));
        // SAFETY: the object is alive by the invariant, and is a node. The method takes nothing,
        // and the engine returns every integer as 64 bits.
        Some(unsafe { method.call::<i64>(self.0.object()?, &[]) } as i32)
    }
}
