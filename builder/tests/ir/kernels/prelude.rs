// What precedes each of the other files here, in place of the crates that users' kernels depend on.

#![feature(asm_experimental_arch, core_float_math, link_llvm_intrinsics, stdarch_nvptx)]
#![allow(internal_features, static_mut_refs, unsafe_op_in_unsafe_fn, unused)]

extern crate alloc;
extern crate half;

use core::alloc::{GlobalAlloc, Layout};
use core::arch::nvptx;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { nvptx::trap() }
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        nvptx::malloc(layout.size()).cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        nvptx::free(block.cast());
    }
}

#[inline(always)]
fn thread() -> usize {
    unsafe { nvptx::_thread_idx_x() as usize }
}

macro_rules! kernels {
    ($(fn $name:ident $parameters:tt $body:block)*) => {$(
        #[unsafe(export_name = concat!("warpline_entry ", module_path!(), "::", stringify!($name)))]
        pub unsafe extern "ptx-kernel" fn $name $parameters $body
    )*};
}

macro_rules! place {
    ($space:literal: $($item:item)*) => {$(
        #[used]
        #[unsafe(link_section = concat!(".warpline.", $space))]
        $item
    )*};
}
