//! Loads and stores.
//!
//! A span reaches memory through `asm!` alone. That fixes each access's width and state space, keeps
//! pointers inside struct arguments from turning into generic loads, and makes a race between
//! threads yield an unspecified value instead of undefined behaviour.

use core::arch::asm;
use core::mem::MaybeUninit;

use bytemuck::Pod;

use crate::slice::Kind;

/// Runs the instruction `$verb.SPACE$rest`, in which `{at}` is the address.
macro_rules! access {
    ($kind:expr, $address:expr, $verb:literal, $rest:literal, $($operands:tt)*) => {
        match $kind {
            Kind::Shared => asm!(concat!($verb, ".shared", $rest), $($operands)*, at = in(reg32) $address as u32),
            _ => asm!(concat!($verb, ".global", $rest), $($operands)*, at = in(reg64) $address),
        }
    };
}
pub(super) use access;

/// A load, through the read-only cache where nothing can write the memory.
macro_rules! load_piece {
    ($kind:expr, $address:expr, $rest:literal, $($operands:tt)*) => {
        match $kind {
            Kind::ReadOnly => asm!(concat!("ld.global.nc", $rest), $($operands)*, at = in(reg64) $address),
            Kind::Streamed => asm!(concat!("ld.global.cs.nc", $rest), $($operands)*, at = in(reg64) $address),
            _ => access!($kind, $address, "ld", $rest, $($operands)*),
        }
    };
}

/// A store.
macro_rules! store_piece {
    ($kind:expr, $address:expr, $rest:literal, $($operands:tt)*) => {
        match $kind {
            Kind::StreamedMut => asm!(concat!("st.global.cs", $rest), $($operands)*, at = in(reg64) $address),
            _ => access!($kind, $address, "st", $rest, $($operands)*),
        }
    };
}

/// Loads a `T` in pieces of `width` bytes.
///
/// # Safety
/// The memory is readable, and `width` (1, 2, 4, 8 or 16) divides `address` and the size of `T`.
#[inline(always)]
pub unsafe fn load<T: Pod>(kind: Kind, address: usize, width: usize) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    for piece in 0..size_of::<T>() / width {
        let at = address.wrapping_add(piece * width);
        let (mut w, mut d) = ([0u32; 4], [0u64; 2]);
        let wide = align_of::<T>() == 8 && width >= 8;
        // SAFETY: the caller vouches for `at`. The pieces tile `value`, and are little-endian.
        unsafe {
            match (width, wide) {
                (16, true) => {
                    load_piece!(kind, at, ".v2.b64 {{{}, {}}}, [{at}];", out(reg64) d[0], out(reg64) d[1])
                }
                (_, true) => load_piece!(kind, at, ".b64 {}, [{at}];", out(reg64) d[0]),
                (16, _) => load_piece!(
                    kind, at, ".v4.b32 {{{}, {}, {}, {}}}, [{at}];",
                    out(reg32) w[0], out(reg32) w[1], out(reg32) w[2], out(reg32) w[3]
                ),
                (8, _) => {
                    load_piece!(kind, at, ".v2.b32 {{{}, {}}}, [{at}];", out(reg32) w[0], out(reg32) w[1])
                }
                (4, _) => load_piece!(kind, at, ".b32 {}, [{at}];", out(reg32) w[0]),
                (2, _) => load_piece!(kind, at, ".u16 {}, [{at}];", out(reg32) w[0]),
                _ => load_piece!(kind, at, ".u8 {}, [{at}];", out(reg32) w[0]),
            }
            let from = if wide { d.as_ptr().cast::<u8>() } else { w.as_ptr().cast() };
            from.copy_to_nonoverlapping(value.as_mut_ptr().cast::<u8>().add(piece * width), width);
        }
    }
    // SAFETY: every byte was written, and any bytes are a valid `T`.
    unsafe { value.assume_init() }
}

/// Stores a `T` in pieces of `width` bytes.
///
/// # Safety
/// The memory is writable, and `width` (1, 2, 4, 8 or 16) divides `address` and the size of `T`.
#[inline(always)]
pub unsafe fn store<T: Pod>(kind: Kind, address: usize, width: usize, value: T) {
    for piece in 0..size_of::<T>() / width {
        let at = address.wrapping_add(piece * width);
        let (mut w, mut d) = ([0u32; 4], [0u64; 2]);
        let wide = align_of::<T>() == 8 && width >= 8;
        // SAFETY: the caller vouches for `at`. The pieces tile `value`, which has no padding.
        unsafe {
            let to = if wide { d.as_mut_ptr().cast::<u8>() } else { w.as_mut_ptr().cast() };
            to.copy_from_nonoverlapping((&raw const value).cast::<u8>().add(piece * width), width);
            match (width, wide) {
                (16, true) => {
                    store_piece!(kind, at, ".v2.b64 [{at}], {{{}, {}}};", in(reg64) d[0], in(reg64) d[1])
                }
                (_, true) => store_piece!(kind, at, ".b64 [{at}], {};", in(reg64) d[0]),
                (16, _) => store_piece!(
                    kind, at, ".v4.b32 [{at}], {{{}, {}, {}, {}}};",
                    in(reg32) w[0], in(reg32) w[1], in(reg32) w[2], in(reg32) w[3]
                ),
                (8, _) => {
                    store_piece!(kind, at, ".v2.b32 [{at}], {{{}, {}}};", in(reg32) w[0], in(reg32) w[1])
                }
                (4, _) => store_piece!(kind, at, ".b32 [{at}], {};", in(reg32) w[0]),
                (2, _) => store_piece!(kind, at, ".u16 [{at}], {};", in(reg32) w[0]),
                _ => store_piece!(kind, at, ".u8 [{at}], {};", in(reg32) w[0]),
            }
        }
    }
}

// The host's half inlines these and not the others.
pub use self::{load as load_element, store as store_element};
