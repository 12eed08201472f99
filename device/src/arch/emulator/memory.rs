//! Loads and stores.
//!
//! The emulator checks each one. The CPU device runs blocks on several threads, where safe kernels may race.
//! So accesses are relaxed atomics, which are plain moves on every common processor.

use core::mem::MaybeUninit;
use core::ptr::with_exposed_provenance_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use bytemuck::Pod;

use super::machine::{Access, is_native, machine};
use crate::slice::Kind;

/// Runs `$access` at the offset of each word in `$bytes`, with `$atomic` as the type of a word.
macro_rules! each_word {
    ($bytes:expr, $width:expr, |$atomic:ident, $offset:ident| $access:expr) => {
        each_word!(@ $bytes, $width, $atomic, $offset, $access, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, _ AtomicU64)
    };
    (@ $bytes:expr, $width:expr, $atomic:ident, $offset:ident, $access:expr, $($size:tt $type:ty),*) => {
        match $width {
            $($size => {
                type $atomic = $type;
                let mut $offset = 0;
                while $offset < $bytes {
                    $access;
                    $offset += size_of::<$atomic>();
                }
            })*
        }
    };
}

/// # Safety
/// Both ranges are valid. `width` divides `bytes` and the address `from`.
#[inline]
unsafe fn load_words(from: *const u8, to: *mut u8, bytes: usize, width: usize) {
    // SAFETY: passed on to the caller.
    unsafe {
        each_word!(bytes, width, |Word, at| {
            to.add(at)
                .cast::<Word>()
                .write_unaligned(Word::new((*from.add(at).cast::<Word>()).load(Relaxed)));
        });
    }
}

/// # Safety
/// Both ranges are valid. `width` divides `bytes` and the address `to`.
#[inline]
unsafe fn store_words(from: *const u8, to: *mut u8, bytes: usize, width: usize) {
    // SAFETY: passed on to the caller.
    unsafe {
        each_word!(bytes, width, |Word, at| {
            (*to.add(at).cast::<Word>())
                .store(from.add(at).cast::<Word>().read_unaligned().into_inner(), Relaxed);
        });
    }
}

/// Loads an element of a span. Users' kernels on the CPU spend their time here, so that case is inlined.
///
/// # Safety
/// As for [`load`].
#[inline]
pub unsafe fn load_element<T: Pod>(kind: Kind, address: usize, width: usize) -> T {
    let (memory, mut value) = (with_exposed_provenance_mut(address), MaybeUninit::<T>::uninit());
    // SAFETY: the caller vouches for the memory, and any bytes are a valid `T`.
    unsafe {
        if kind == Kind::Shared || !is_native() {
            return load(kind, address, width);
        }
        load_words(memory, value.as_mut_ptr().cast(), size_of::<T>(), width);
        value.assume_init()
    }
}

/// # Safety
/// As for [`load`].
#[inline]
pub unsafe fn store_element<T: Pod>(kind: Kind, address: usize, width: usize, value: T) {
    // SAFETY: the caller vouches for the memory, and a `T` has no padding.
    unsafe {
        if kind == Kind::Shared || !is_native() {
            return store(kind, address, width, value);
        }
        store_words((&raw const value).cast(), with_exposed_provenance_mut(address), size_of::<T>(), width);
    }
}

/// # Safety
/// None on the emulator, which checks every access. On the CPU device, those of the GPU's half.
#[inline(never)]
pub unsafe fn load<T: Pod>(kind: Kind, address: usize, width: usize) -> T {
    let memory = machine().memory(kind, Access::Load, address, size_of::<T>(), width);
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the machine vouches for the pointer, and any bytes are a valid `T`.
    unsafe {
        load_words(memory, value.as_mut_ptr().cast(), size_of::<T>(), width);
        value.assume_init()
    }
}

/// # Safety
/// As for [`load`].
#[inline(never)]
pub unsafe fn store<T: Pod>(kind: Kind, address: usize, width: usize, value: T) {
    let memory = machine().memory(kind, Access::Store, address, size_of::<T>(), width);
    // SAFETY: the machine vouches for the pointer, and a `T` has no padding.
    unsafe { store_words((&raw const value).cast(), memory, size_of::<T>(), width) }
}

/// # Safety
/// As for [`load`].
pub unsafe fn prefetch(address: usize) {
    machine().memory(Kind::ReadOnly, Access::Load, address, 1, 1);
}
