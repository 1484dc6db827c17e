//! The allocator. It gives large blocks huge pages, and ends the run with advice when memory runs out.
//!
//! The tables are read at random, so with small pages most look-ups would also miss the TLB.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

use super::system;

const HUGE_PAGE: usize = 2 << 20;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// Whether a block gets a mapping of its own. A mapping grows without being copied, and goes back to the
/// system as soon as it is freed, so peak memory stays close to what is in use.
fn is_mapped(size: usize, align: usize) -> bool {
    size >= HUGE_PAGE && align <= 4096
}

fn mapped_length(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() || block.cast() == libc::MAP_FAILED {
        system::out_of_memory();
    }
    block
}

fn map(size: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping aliases nothing, and the advice changes none of its bytes.
    unsafe {
        let block = checked(libc::mmap(ptr::null_mut(), mapped_length(size), access, kind, -1, 0).cast());
        libc::madvise(block.cast(), mapped_length(size), libc::MADV_HUGEPAGE);
        block
    }
}

// SAFETY: a block's layout alone says whether it is a mapping, so it goes back where it came from.
// Mappings are page-aligned, zeroed, and at least as long as asked.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout.size(), layout.align()) {
            return map(layout.size());
        }
        // SAFETY: the caller's contract is System's.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout.size(), layout.align()) {
            return map(layout.size());
        }
        // SAFETY: the caller's contract is System's.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block was allocated here with this layout.
        unsafe {
            if is_mapped(layout.size(), layout.align()) {
                libc::munmap(block.cast(), mapped_length(layout.size()));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block was allocated here with layout `old`, and `size` is valid for its alignment.
        unsafe {
            match (is_mapped(old.size(), old.align()), is_mapped(size, old.align())) {
                (false, false) => checked(System.realloc(block, old, size)),
                (true, true) => {
                    let (from, to) = (mapped_length(old.size()), mapped_length(size));
                    checked(libc::mremap(block.cast(), from, to, libc::MREMAP_MAYMOVE).cast())
                }
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, old.align()));
                    ptr::copy_nonoverlapping(block, moved, old.size().min(size));
                    self.dealloc(block, old);
                    moved
                }
            }
        }
    }
}
