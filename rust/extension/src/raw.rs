//! All of the library's `unsafe`.
#![allow(unsafe_code)]

use godot::prelude::*;

struct SmoothExtension;

// SAFETY: the library only touches the engine from calls that the engine makes into it.
#[gdextension(entry_symbol = smooth_library_init)]
unsafe impl ExtensionLibrary for SmoothExtension {}
