//! Atomic accesses and fences. The accesses are relaxed.

use core::arch::asm;

use super::memory::access;
use super::pointer::{is_global, is_shared, to_shared};
use crate::arch::{Scope, Update};
use crate::slice::Kind;

#[inline(always)]
pub fn fence(scope: Scope, is_sequential: bool) {
    // SAFETY: a fence only orders accesses.
    unsafe {
        match (scope, is_sequential) {
            (Scope::Block, false) => asm!("fence.acq_rel.cta;"),
            (Scope::Device, false) => asm!("fence.acq_rel.gpu;"),
            (Scope::System, false) => asm!("fence.acq_rel.sys;"),
            (Scope::Block, true) => asm!("fence.sc.cta;"),
            (Scope::Device, true) => asm!("fence.sc.gpu;"),
            (Scope::System, true) => asm!("fence.sc.sys;"),
        }
    }
}

/// Runs an atomic instruction on 4 or 8 bytes, and yields its result.
macro_rules! atomic {
    ($kind:expr, $at:expr, $bytes:expr, $verb:literal, $narrow:literal, $wide:literal $(, $operand:expr)*) => {
        if $bytes == 4 {
            let old: u32;
            access!($kind, $at, $verb, $narrow, out(reg32) old $(, in(reg32) $operand as u32)*);
            u64::from(old)
        } else {
            let old: u64;
            access!($kind, $at, $verb, $wide, out(reg64) old $(, in(reg64) $operand)*);
            old
        }
    };
}

/// Declares the updates of one scope.
macro_rules! updates {
    ($name:ident, $verb:literal) => {
        /// # Safety
        /// `at` is writable and aligned for `bytes`, which is 4 or 8.
        #[inline(always)]
        #[rustfmt::skip]
        pub unsafe fn $name(kind: Kind, at: usize, bytes: usize, update: Update, operand: u64) -> u64 {
            // SAFETY: the caller vouches for `at`.
            unsafe {
                match update {
                    Update::Add => atomic!(kind, at, bytes, $verb, ".add.u32 {}, [{at}], {};", ".add.u64 {}, [{at}], {};", operand),
                    Update::FloatAdd => atomic!(kind, at, bytes, $verb, ".add.f32 {}, [{at}], {};", ".add.f64 {}, [{at}], {};", operand),
                    Update::Min => atomic!(kind, at, bytes, $verb, ".min.u32 {}, [{at}], {};", ".min.u64 {}, [{at}], {};", operand),
                    Update::Max => atomic!(kind, at, bytes, $verb, ".max.u32 {}, [{at}], {};", ".max.u64 {}, [{at}], {};", operand),
                    Update::SignedMin => atomic!(kind, at, bytes, $verb, ".min.s32 {}, [{at}], {};", ".min.s64 {}, [{at}], {};", operand),
                    Update::SignedMax => atomic!(kind, at, bytes, $verb, ".max.s32 {}, [{at}], {};", ".max.s64 {}, [{at}], {};", operand),
                    Update::And => atomic!(kind, at, bytes, $verb, ".and.b32 {}, [{at}], {};", ".and.b64 {}, [{at}], {};", operand),
                    Update::Or => atomic!(kind, at, bytes, $verb, ".or.b32 {}, [{at}], {};", ".or.b64 {}, [{at}], {};", operand),
                    Update::Xor => atomic!(kind, at, bytes, $verb, ".xor.b32 {}, [{at}], {};", ".xor.b64 {}, [{at}], {};", operand),
                    Update::Swap => atomic!(kind, at, bytes, $verb, ".exch.b32 {}, [{at}], {};", ".exch.b64 {}, [{at}], {};", operand),
                    Update::Replace(old) => atomic!(kind, at, bytes, $verb, ".cas.b32 {}, [{at}], {}, {};", ".cas.b64 {}, [{at}], {}, {};", old, operand),
                }
            }
        }
    };
}
updates!(atomic_update, "atom");
updates!(system_update, "atom.sys");

/// # Safety
/// `at` is readable and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
pub unsafe fn atomic_load(kind: Kind, at: usize, bytes: usize) -> u64 {
    // SAFETY: the caller vouches for `at`.
    unsafe { atomic!(kind, at, bytes, "ld.relaxed.gpu", ".b32 {}, [{at}];", ".b64 {}, [{at}];") }
}

/// # Safety
/// `at` is writable and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
pub unsafe fn atomic_store(kind: Kind, at: usize, bytes: usize, value: u64) {
    // SAFETY: the caller vouches for `at`.
    unsafe {
        match bytes {
            4 => access!(kind, at, "st.relaxed.gpu", ".b32 [{at}], {};", in(reg32) value as u32),
            _ => access!(kind, at, "st.relaxed.gpu", ".b64 [{at}], {};", in(reg64) value),
        }
    }
}

/// A strong store at system scope, the only scope that includes the host.
///
/// # Safety
/// `at` is writable global memory, aligned for `bytes`, which is 1, 2, 4 or 8.
#[inline(always)]
pub unsafe fn system_store(at: usize, bytes: usize, value: u64) {
    // SAFETY: the caller vouches for `at`.
    unsafe {
        match bytes {
            1 => asm!("st.relaxed.sys.global.u8 [{}], {};", in(reg64) at, in(reg32) value as u32),
            2 => asm!("st.relaxed.sys.global.u16 [{}], {};", in(reg64) at, in(reg32) value as u32),
            4 => asm!("st.relaxed.sys.global.b32 [{}], {};", in(reg64) at, in(reg32) value as u32),
            _ => asm!("st.relaxed.sys.global.b64 [{}], {};", in(reg64) at, in(reg64) value),
        }
    }
}

/// Runs `atomic` on the space and the address of a pointer, or `plain` if it points to the thread's own stack,
/// where PTX has no atomics. The builder resolves the choice wherever it can trace the pointer.
#[inline(always)]
fn by_space<R>(pointer: *mut u8, atomic: impl Fn(Kind, usize) -> R, plain: impl Fn() -> R) -> R {
    if is_global(pointer) {
        atomic(Kind::Global, pointer.expose_provenance())
    } else if is_shared(pointer) {
        atomic(Kind::Shared, to_shared(pointer))
    } else {
        plain()
    }
}

/// # Safety
/// As for [`pointer_load`].
#[inline(always)]
unsafe fn plain_load(pointer: *mut u8, bytes: usize) -> u64 {
    // SAFETY: the caller vouches for the pointer.
    unsafe { if bytes == 4 { pointer.cast::<u32>().read().into() } else { pointer.cast::<u64>().read() } }
}

/// # Safety
/// As for [`pointer_load`].
#[inline(always)]
unsafe fn plain_store(pointer: *mut u8, bytes: usize, value: u64) {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        if bytes == 4 {
            pointer.cast::<u32>().write(value as u32)
        } else {
            pointer.cast::<u64>().write(value)
        }
    }
}

/// # Safety
/// The pointer is valid for the access and aligned for `bytes`, which is 4 or 8.
#[inline(always)]
pub unsafe fn pointer_load(pointer: *mut u8, bytes: usize, scope: Scope) -> u64 {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        let atomic = |kind: Kind, at: usize| match scope {
            Scope::System => {
                atomic!(kind, at, bytes, "ld.relaxed.sys", ".b32 {}, [{at}];", ".b64 {}, [{at}];")
            }
            _ => atomic_load(kind, at, bytes),
        };
        by_space(pointer, atomic, || plain_load(pointer, bytes))
    }
}

/// # Safety
/// As for [`pointer_load`].
#[inline(always)]
pub unsafe fn pointer_store(pointer: *mut u8, bytes: usize, scope: Scope, value: u64) {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        let atomic = |kind: Kind, at: usize| match (scope, kind) {
            (Scope::System, Kind::Global) => system_store(at, bytes, value),
            _ => atomic_store(kind, at, bytes, value),
        };
        by_space(pointer, atomic, || plain_store(pointer, bytes, value));
    }
}

/// # Safety
/// As for [`pointer_load`].
#[inline(always)]
pub unsafe fn pointer_update(
    pointer: *mut u8,
    bytes: usize,
    scope: Scope,
    update: Update,
    operand: u64,
) -> u64 {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        let atomic = |kind: Kind, at: usize| match scope {
            Scope::System => system_update(kind, at, bytes, update, operand),
            _ => atomic_update(kind, at, bytes, update, operand),
        };
        by_space(pointer, atomic, || {
            let old = plain_load(pointer, bytes);
            plain_store(pointer, bytes, update.apply(bytes, old, operand));
            old
        })
    }
}
