//! The heap behind `alloc`, and the size of a block's shared memory.
//!
//! A GPU's heap holds 8 MiB unless the host raises that limit before its first launch, and is slow.

#[cfg(target_os = "cuda")]
pub use heap::*;
use warpline_device::internal as device;

/// The allocator of `Box`, `Vec` and the rest of `alloc` on a GPU. The host keeps its own.
pub struct CUDAAllocator;

#[cfg(target_os = "cuda")]
mod heap {
    use core::alloc::{GlobalAlloc, Layout};
    use core::ffi::c_void;

    use super::CUDAAllocator;

    /// What `malloc` aligns its blocks to.
    const ALIGN: usize = 16;

    unsafe extern "C" {
        /// The driver's `malloc`.
        pub fn malloc(size: usize) -> *mut c_void;
        /// The driver's `free`.
        pub fn free(ptr: *mut c_void);
    }

    /// The program's allocator.
    #[global_allocator]
    pub static GLOBAL_ALLOCATOR: CUDAAllocator = CUDAAllocator;

    // SAFETY: a block with a greater alignment lies inside a larger one, whose address is stored just before it.
    unsafe impl GlobalAlloc for CUDAAllocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            let extra = if layout.align() > ALIGN { layout.align() } else { 0 };
            // SAFETY: the aligned address is 16 to `extra` bytes into the block.
            unsafe {
                let block = malloc(layout.size() + extra);
                if extra == 0 || block.is_null() {
                    return block.cast();
                }
                let aligned = block.map_addr(|address| (address + extra) & !(extra - 1));
                aligned.cast::<*mut c_void>().sub(1).write(block);
                aligned.cast()
            }
        }

        unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
            // SAFETY: `alloc` made the pointer for this layout.
            unsafe {
                free(if layout.align() > ALIGN {
                    pointer.cast::<*mut c_void>().sub(1).read()
                } else {
                    pointer.cast()
                });
            }
        }
    }
}

/// The bytes of dynamic shared memory that the launch gave each block.
#[inline(always)]
pub fn dynamic_smem_size() -> u32 {
    device::dynamic_shared_bytes()
}

/// The bytes of all of a block's shared memory. A GPU rounds them up, and the host counts only those used so far.
#[inline(always)]
pub fn total_smem_size() -> u32 {
    device::total_shared_bytes()
}
