//! What linking for Android takes in place of Google's NDK: the names of the system's libraries,
//! and an unwinder, with which a panic is caught.

use std::path::PathBuf;

use anyhow::Result;

use super::build;
use super::tools::Tools;
use crate::{files, process};

/// Bionic's libraries. Empty ones lend their names, and the phone's loader finds the symbols.
const STUBS: [&str; 3] = ["libc.so", "libm.so", "libdl.so"];

/// LLVM's unwinder, which comes with the source of Rust's standard library.
const UNWINDER: &str = "lib/rustlib/src/rust/src/llvm-project/libunwind";
const UNWINDER_FILES: [&str; 5] = [
    "libunwind.cpp",
    "UnwindLevel1.c",
    "UnwindLevel1-gcc-ext.c",
    "UnwindRegistersRestore.S",
    "UnwindRegistersSave.S",
];
const UNWINDER_FLAGS: &str = "-c -O2 -g0 -fPIC -funwind-tables -fno-exceptions -fno-rtti \
    -fvisibility=hidden -DNDEBUG -D_LIBUNWIND_IS_NATIVE_ONLY -D_LIBUNWIND_HIDE_SYMBOLS -Iinclude \
    -D__errno_location=__errno";

/// Makes the libraries that Rust asks the linker for, and returns their folder.
pub fn libraries(tools: &Tools, target: &str) -> Result<PathBuf> {
    let folder = build::folder()?.join(target).join("system");
    files::write(&folder.join("empty.c"), "")?;
    // musl's headers stand in for Bionic's. But for the name behind `errno`, they agree on what the
    // unwinder uses: the list of loaded libraries, and a lock of 56 bytes that starts as zeros.
    let compiler = if target.starts_with("aarch64") {
        // Android keeps this register for itself.
        "python3 -m ziglang cc -target aarch64-linux-musl -mcpu=generic+reserve_x18"
    } else {
        "python3 -m ziglang cc -target x86_64-linux-musl"
    };
    let run = |words: &str| process::run(tools.command(words).current_dir(&folder));

    run(&format!("{compiler} -c empty.c -o empty.o"))?;
    for name in STUBS {
        run(&format!("ld.lld -shared empty.o -soname {name} -o {name}"))?;
    }
    // Rust asks for Android's log too, but nothing uses it.
    run("llvm-ar rc liblog.a")?;
    for file in UNWINDER_FILES {
        let object = format!("{file}.o");
        let mut command = tools.command(&format!("{compiler} {UNWINDER_FLAGS} src/{file} -o"));
        process::run(command.arg(folder.join(&object)).current_dir(tools.path(UNWINDER)))?;
        run(&format!("llvm-ar rcs libunwind.a {object}"))?;
    }
    Ok(folder)
}
