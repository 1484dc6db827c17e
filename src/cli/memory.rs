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

/// Makes room for `more` bytes. Doubling would ask for address space that `ulimit -v` counts, and the
/// allocator grows a large block without copying it, so small steps are cheap.
#[inline]
pub fn reserve_gently(bytes: &mut Vec<u8>, more: usize) {
    if bytes.capacity() - bytes.len() < more {
        bytes.reserve_exact(more + bytes.len() / 8 + 4096);
    }
}
