//! The allocator. It is the system's own, but when memory runs out it ends the run with advice and the mark.
//! Rust's default would abort, and so leave output that looks whole.

use std::alloc::{GlobalAlloc, Layout, System};

use super::system;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        system::out_of_memory();
    }
    block
}

// SAFETY: every call goes on to `System` unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is that of `System`.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is that of `System`.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is that of `System`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is that of `System`.
        checked(unsafe { System.realloc(block, layout, size) })
    }
}

/// Keeps glibc's peak memory close to what is in use. musl does that by itself.
/// Call it before any thread is started.
pub fn tune() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these calls only set parameters of malloc.
    unsafe {
        // By default each thread reserves 64 MB of addresses, which `ulimit -v` counts.
        libc::mallopt(libc::M_ARENA_MAX, 1);
        // A block with a mapping of its own grows without being copied, and goes back to the system when it
        // is freed. By default the size from which a block gets one creeps up to 32 MB. With 256 KiB, the
        // gaps between growing tables cost `dirsum` 4 MB more on a million directories.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 64 << 10);
        // This much free memory is kept, so that work on each block does not have to ask the system again.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}
