//! The library's entry point, which lets it run in an engine that lacks classes or methods.
//!
//! gdext looks up every method of its API level as it starts, and gives up on the first that is
//! missing. So it is handed the engine's C interface with four functions replaced. An absent method
//! then gets a stand-in, and a class of ours whose base is absent cannot be made. Using either is
//! one error.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::{ptr, slice};

use godot::global::push_error;
use godot::init::InitStage;
use godot::prelude::*;
use godot::sys::{
    self, GDExtensionConstStringNamePtr as NamePtr, GDExtensionInitializationLevel as Level,
    GDExtensionMethodBindPtr as Bind, GDExtensionObjectPtr as ObjectPtr,
};

const CURE: &str = "Use an export template that has it, or do without the feature that needs it.";

struct SmoothExtension;

// SAFETY: the library only touches the engine from calls that the engine makes into it.
#[gdextension(entry_symbol = smooth_gdext_init)]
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

static GET_PROC_ADDRESS: OnceLock<sys::GDExtensionInterfaceGetProcAddress> = OnceLock::new();
static INITIALIZE: OnceLock<Option<unsafe extern "C" fn(*mut c_void, Level)>> = OnceLock::new();

/// The engine's own function of that name and type.
macro_rules! engines {
    ($name:literal as $type:ident) => {{
        static FUNCTION: LazyLock<sys::$type> = LazyLock::new(|| {
            let function = engine_function($name).expect("Godot 4.3 and later have it");
            // SAFETY: the engine's interface gives that name that type.
            unsafe { transmute::<unsafe extern "C" fn(), sys::$type>(function) }
        });
        *FUNCTION
    }};
}

fn engine_function(name: &CStr) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: the name outlives the call.
    unsafe { (*GET_PROC_ADDRESS.get()?)?(name.as_ptr()) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn smooth_library_init(
    get_proc_address: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    GET_PROC_ADDRESS.get_or_init(|| get_proc_address);
    // SAFETY: the pointers are the engine's, and gdext has filled the struct in if it succeeds.
    unsafe {
        let has_loaded = smooth_gdext_init(Some(find_function), library, initialization);
        if has_loaded != 0 {
            INITIALIZE.get_or_init(|| (*initialization).initialize);
            (*initialization).initialize = Some(initialize);
        }
        has_loaded
    }
}

/// Holds the early levels back until the scene's, when ClassDB can be asked what there is.
unsafe extern "C" fn initialize(data: *mut c_void, level: Level) {
    let levels = match level {
        sys::GDEXTENSION_INITIALIZATION_CORE | sys::GDEXTENSION_INITIALIZATION_SERVERS => &[][..],
        sys::GDEXTENSION_INITIALIZATION_SCENE => {
            &[sys::GDEXTENSION_INITIALIZATION_CORE, sys::GDEXTENSION_INITIALIZATION_SERVERS, level]
        }
        _ => slice::from_ref(&level),
    };
    if let Some(Some(initialize)) = INITIALIZE.get() {
        // SAFETY: gdext gets its own data, and each level once and in order.
        levels.iter().for_each(|level| unsafe { initialize(data, *level) });
    }
}

unsafe extern "C" fn find_function(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: gdext passes a C string, and each of ours has the type of the one that it replaces.
    unsafe {
        let name = CStr::from_ptr(name);
        let ours = match name.to_bytes() {
            b"classdb_get_method_bind" => find_method as *const (),
            b"object_method_bind_ptrcall" => call_with_pointers as *const (),
            b"object_method_bind_call" => call_with_variants as *const (),
            b"classdb_register_extension_class3" => register_class as *const (),
            _ => return engine_function(name),
        };
        Some(transmute::<*const (), unsafe extern "C" fn()>(ours))
    }
}

/// What stands in for a method. Its address is given out with the lowest bit set, which that of no
/// real method has.
struct Absent {
    name: Box<str>,
    is_reported: AtomicBool,
}

/// The engine's method, or `None`. The engine itself would log an error for each that it lacks.
pub(super) fn method(class: &StringName, name: &StringName, hash: i64) -> Option<Bind> {
    let find = engines!(c"classdb_get_method_bind" as GDExtensionInterfaceClassdbGetMethodBind);
    // SAFETY: all names outlive the calls. `class_has_method` takes two names and a bool, and
    // returns a bool. Its singleton outlives the library.
    unsafe {
        static HAS_METHOD: OnceLock<[usize; 2]> = OnceLock::new();
        let [has_method, class_db] = *HAS_METHOD.get_or_init(|| {
            let [class, name] = ["ClassDB", "class_has_method"].map(StringName::from);
            let class_db = sys::interface_fn!(global_get_singleton)(class.string_sys());
            let has_method = find(class.string_sys(), name.string_sys(), 3_860_701_026);
            [has_method.expose_provenance(), class_db.expose_provenance()]
        });
        let (mut exists, own_only) = (false, false);
        ptrcall()(
            ptr::with_exposed_provenance(has_method),
            ptr::with_exposed_provenance_mut(class_db),
            [class.string_sys().cast(), name.string_sys().cast(), (&raw const own_only).cast()]
                .as_ptr(),
            (&raw mut exists).cast(),
        );
        exists.then(|| find(class.string_sys(), name.string_sys(), hash)).filter(|it| !it.is_null())
    }
}

pub(super) type Ptrcall = sys::GDExtensionInterfaceObjectMethodBindPtrcall;

/// The engine's call, for the results of [`method`].
#[inline]
pub(super) fn ptrcall() -> Ptrcall {
    engines!(c"object_method_bind_ptrcall" as GDExtensionInterfaceObjectMethodBindPtrcall)
}

/// # Safety
///
/// It points to a name.
unsafe fn name_at(name: NamePtr) -> StringName {
    // SAFETY: gdext's name is the engine's, with nothing added.
    unsafe { (*name.cast::<StringName>()).clone() }
}

unsafe extern "C" fn find_method(class: NamePtr, name: NamePtr, hash: i64) -> Bind {
    // SAFETY: gdext passes two names.
    let [class, name] = [class, name].map(|it| unsafe { name_at(it) });
    method(&class, &name, hash).unwrap_or_else(|| stand_in(class, name))
}

/// It may only be given to the calls of this module.
pub(super) fn stand_in(class: impl Display, name: impl Display) -> Bind {
    let absent = Absent { name: format!("{class}.{name}()").into(), is_reported: false.into() };
    Box::into_raw(Box::new(absent)).map_addr(|address| address | 1).cast_const().cast()
}

/// Whether it is a stand-in, whose first use is an error.
#[inline]
unsafe fn refuses(bind: Bind) -> bool {
    if bind.addr() & 1 == 0 {
        return false;
    }
    // SAFETY: only `stand_in` gives out such an address, and it never frees what is there.
    let absent = unsafe { &*bind.map_addr(|address| address & !1).cast::<Absent>() };
    if !absent.is_reported.swap(true, Ordering::Relaxed) {
        let problem = format!("Smooth: this build of Godot has no {}. {CURE}", absent.name);
        push_error(&[problem.to_variant()]);
    }
    true
}

/// The caller has put the type's default into `result`, where a stand-in leaves it.
pub(super) unsafe extern "C" fn call_with_pointers(
    bind: Bind,
    object: ObjectPtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the caller's promises are those of the engine's call.
    unsafe {
        if !refuses(bind) {
            ptrcall()(bind, object, arguments, result);
        }
    }
}

unsafe extern "C" fn call_with_variants(
    bind: Bind,
    object: ObjectPtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    let call = engines!(c"object_method_bind_call" as GDExtensionInterfaceObjectMethodBindCall);
    // SAFETY: as above.
    unsafe {
        match refuses(bind) {
            true => sys::interface_fn!(variant_new_nil)(result),
            false => call(bind, object, arguments, count, result, error),
        }
    }
}

/// A class whose base is absent keeps its name, constants and static methods, so that scripts parse.
unsafe extern "C" fn register_class(
    library: sys::GDExtensionClassLibraryPtr,
    class: NamePtr,
    base: NamePtr,
    info: *const sys::GDExtensionClassCreationInfo3,
) {
    unsafe extern "C" fn refuse(problem: *mut c_void) -> ObjectPtr {
        // SAFETY: the class's data is the text below, which is never freed.
        push_error(&[unsafe { &*problem.cast::<String>() }.to_variant()]);
        ptr::null_mut()
    }
    let register = engines!(
        c"classdb_register_extension_class3" as GDExtensionInterfaceClassdbRegisterExtensionClass3
    );
    // SAFETY: the pointers are gdext's. The engine copies the struct, and uses the rest of it only
    // for instances.
    unsafe {
        if !sys::interface_fn!(classdb_get_class_tag)(base).is_null() {
            return register(library, class, base, info);
        }
        let [own, base] = [class, base].map(|it| name_at(it));
        let problem = Box::new(format!("{own}: this build of Godot has no {base}. {CURE}"));
        let info = sys::GDExtensionClassCreationInfo3 {
            create_instance_func: Some(refuse),
            class_userdata: Box::into_raw(problem).cast(),
            ..*info
        };
        register(library, class, StringName::from("Node").string_sys(), &raw const info);
    }
}
