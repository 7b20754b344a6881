//! Notifications that reach a class without a borrow of its instance.
//!
//! gdext locks an instance for each notification, and with threads on that takes two system calls:
//! more than all else that a node costs in a tick. It offers no way around the lock, so a class
//! that needs none is given a callback of our own as gdext registers it with the engine.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::sys;

/// A class that takes its notifications by the node's id, on whichever thread they are sent.
pub trait Notified: GodotClass {
    fn notified(id: InstanceId, what: i32);
}

/// A [`Notified`] class's callback.
pub struct Listener {
    class: fn() -> StringName,
    callback: sys::GDExtensionClassNotification2,
}

impl Listener {
    pub const fn of<T: Notified>() -> Self {
        Self { class: || T::class_id().to_string_name(), callback: Some(notify::<T>) }
    }
}

/// # Safety
///
/// `instance` is what gdext has made for a living object of the class `T`.
unsafe extern "C" fn notify<T: Notified>(
    instance: sys::GDExtensionClassInstancePtr,
    what: i32,
    _reversed: sys::GDExtensionBool,
) {
    // SAFETY: by the caller's promise. The base is only read, and never changes.
    let id = unsafe {
        let object = as_storage::<T>(instance).base().obj_sys();
        sys::interface_fn!(object_get_instance_id)(object)
    };
    // gdext's hook has reported the panic, and the game goes on.
    _ = std::panic::catch_unwind(|| T::notified(InstanceId::from_i64(id.cast_signed()), what));
}

/// The function that gdext registers classes with, at our level of the engine's interface.
const REGISTER: &CStr = c"classdb_register_extension_class3";
type Register = sys::GDExtensionInterfaceClassdbRegisterExtensionClass3;

static ENGINE: OnceLock<sys::GDExtensionInterfaceGetProcAddress> = OnceLock::new();

/// The engine's interface, but for the registration of classes.
pub fn with_listeners(
    engine: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    ENGINE.get_or_init(|| engine);
    Some(get_proc_address)
}

/// # Safety
///
/// `name` is a C string.
unsafe extern "C" fn get_proc_address(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: by the caller's promise. gdext casts the function back to the type that its name has.
    unsafe {
        if CStr::from_ptr(name) == REGISTER {
            return Some(std::mem::transmute::<Register, unsafe extern "C" fn()>(register));
        }
        (*ENGINE.get()?)?(name)
    }
}

/// # Safety
///
/// As for the engine's function.
unsafe extern "C" fn register(
    library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    parent: sys::GDExtensionConstStringNamePtr,
    info: *const sys::GDExtensionClassCreationInfo3,
) {
    let Some(Some(engine)) = ENGINE.get() else { return };
    // SAFETY: by the caller's promise. The engine has this function since 4.3, and copies the info.
    // A listener is given only to the class that it was made for.
    unsafe {
        let (name, mut info) = (StringName::new_from_string_sys(class), *info);
        if let Some(listener) = crate::LISTENERS.iter().find(|it| (it.class)() == name) {
            info.notification_func = listener.callback;
        }
        if let Some(function) = engine(REGISTER.as_ptr()) {
            let register = std::mem::transmute::<unsafe extern "C" fn(), Register>(function);
            register(library, class, parent, &raw const info);
        }
    }
}
