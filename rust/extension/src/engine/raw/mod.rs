//! All of the library's `unsafe`, behind calls that are safe whatever their caller does.
//!
//! Here are a counter on its heap and a prefetch. `handle` states the one
//! invariant that depends on the engine's objects.
#![allow(unsafe_code)]

mod calls;
mod entry;
mod handle;
mod loan;
pub mod node;
pub mod pose;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use calls::{Batch, get_named, server_transform, set_named, teleport_instances};
pub use handle::{AuthorityHandle, Handle};
pub use loan::Loan;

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

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.bytes.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        self.allocations.fetch_add(1, Relaxed);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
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
