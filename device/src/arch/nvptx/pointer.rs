//! Ordinary pointers, which are *generic* addresses: each memory space is a window among them.

use core::arch::asm;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.isspacep.global"]
    pub safe fn is_global(pointer: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.shared"]
    pub safe fn is_shared(pointer: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.const"]
    pub safe fn is_constant(pointer: *const u8) -> bool;
    #[link_name = "llvm.nvvm.isspacep.local"]
    pub safe fn is_local(pointer: *const u8) -> bool;

    /// `warpline-builder` knows this name, and declares it as the launch's dynamic shared memory.
    static mut warpline_dynamic_shared: [u128; 0];
}

macro_rules! conversions {
    ($($space:literal: $to:ident, $from:ident;)*) => {$(
        #[inline(always)]
        pub fn $to(pointer: *const u8) -> usize {
            let address;
            // SAFETY: this only computes an address.
            unsafe {
                asm!(
                    concat!("cvta.to.", $space, ".u64 {}, {};"),
                    out(reg64) address, in(reg64) pointer.expose_provenance(), options(pure, nomem)
                );
            }
            address
        }

        #[inline(always)]
        pub fn $from(address: usize) -> *const u8 {
            let generic;
            // SAFETY: this only computes an address.
            unsafe {
                asm!(concat!("cvta.", $space, ".u64 {}, {};"), out(reg64) generic, in(reg64) address, options(pure, nomem));
            }
            core::ptr::with_exposed_provenance(generic)
        }
    )*};
}

conversions! {
    "global": to_global, from_global;
    "shared": to_shared, from_shared;
    "const": to_constant, from_constant;
    "local": to_local, from_local;
}

#[inline(always)]
pub fn dynamic_shared_pointer() -> *mut u8 {
    (&raw mut warpline_dynamic_shared).cast()
}

#[inline(always)]
pub fn dynamic_shared_address() -> usize {
    to_shared(dynamic_shared_pointer())
}
