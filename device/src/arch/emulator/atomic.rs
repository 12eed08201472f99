//! Atomic accesses and fences, which are the host's own. The accesses are relaxed.

use core::cell::Cell;
use core::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use core::sync::atomic::{self, AtomicU32, AtomicU64};

use super::machine::{Access, machine, try_machine};
use crate::arch::{Scope, Update};
use crate::slice::Kind;

pub fn fence(_: Scope, is_sequential: bool) {
    atomic::fence(if is_sequential { SeqCst } else { AcqRel });
}

/// Replaces a word by what `change` makes of it, and returns what it held.
///
/// # Safety
/// The pointer is valid for the access and aligned for `bytes`, which is 4 or 8.
unsafe fn change(pointer: *mut u8, bytes: usize, change: impl Fn(u64) -> Option<u64>) -> u64 {
    // SAFETY: the caller vouches for the pointer.
    let (Ok(old) | Err(old)) = unsafe {
        if bytes == 4 {
            let narrow = |old: u32| change(old.into()).map(|new| new as u32);
            let (Ok(old) | Err(old)) =
                AtomicU32::from_ptr(pointer.cast()).fetch_update(Relaxed, Relaxed, narrow);
            return old.into();
        }
        AtomicU64::from_ptr(pointer.cast()).fetch_update(Relaxed, Relaxed, change)
    };
    old
}

/// # Safety
/// None here, where the machine checks the access; the GPU's half has the rules.
pub unsafe fn atomic_update(kind: Kind, at: usize, bytes: usize, update: Update, operand: u64) -> u64 {
    let memory = machine().memory(kind, Access::Atomic, at, bytes, bytes);
    // A GPU's atomic sum in global memory takes a subnormal f32 for a zero.
    let flushes = matches!((update, kind, bytes), (Update::FloatAdd, Kind::Global, 4));
    let flush = |bits: u64| if flushes && bits & 0x7F80_0000 == 0 { bits & 0x8000_0000 } else { bits };
    // SAFETY: the machine vouches for the pointer.
    unsafe { change(memory, bytes, |old| Some(flush(update.apply(bytes, flush(old), flush(operand))))) }
}

/// # Safety
/// As for [`atomic_update`].
pub unsafe fn atomic_load(kind: Kind, at: usize, bytes: usize) -> u64 {
    // SAFETY: the machine vouches for the pointer.
    unsafe { change(machine().memory(kind, Access::Atomic, at, bytes, bytes), bytes, |_| None) }
}

/// # Safety
/// As for [`atomic_update`].
pub unsafe fn atomic_store(kind: Kind, at: usize, bytes: usize, value: u64) {
    // SAFETY: the access is checked.
    unsafe { atomic_update(kind, at, bytes, Update::Swap, value) };
}

/// Only warpline's own kernels write to the mailbox. On the host they run on the emulator, on one thread.
///
/// # Safety
/// As for [`atomic_update`].
pub unsafe fn system_store(at: usize, bytes: usize, value: u64) {
    let memory = machine().memory(Kind::Global, Access::Atomic, at, bytes, bytes);
    // SAFETY: the machine vouches for the pointer.
    unsafe { memory.copy_from_nonoverlapping(value.to_le_bytes()[..bytes].as_ptr(), bytes) }
}

/// Lets other threads run now and then. On a GPU they do anyway, so a loop may wait for one by reading alone.
fn share_the_processor() {
    std::thread_local!(static READS: Cell<u8> = const { Cell::new(0) });
    READS.set(READS.get().wrapping_add(1));
    if let (0, Some(machine)) = (READS.get(), try_machine()) {
        machine.yield_now();
    }
}

/// This and the next two also work outside a kernel.
///
/// # Safety
/// The pointer is valid for the access and aligned for `bytes`, which is 4 or 8.
pub unsafe fn pointer_load(pointer: *mut u8, bytes: usize, _: Scope) -> u64 {
    share_the_processor();
    // SAFETY: passed on to the caller.
    unsafe { change(pointer, bytes, |_| None) }
}

/// # Safety
/// As for [`pointer_load`].
pub unsafe fn pointer_store(pointer: *mut u8, bytes: usize, scope: Scope, value: u64) {
    // SAFETY: passed on to the caller.
    unsafe { pointer_update(pointer, bytes, scope, Update::Swap, value) };
}

/// # Safety
/// As for [`pointer_load`].
pub unsafe fn pointer_update(pointer: *mut u8, bytes: usize, _: Scope, update: Update, operand: u64) -> u64 {
    // SAFETY: passed on to the caller.
    let old = unsafe { change(pointer, bytes, |old| Some(update.apply(bytes, old, operand))) };
    // A thread that waits for a lock changes nothing.
    if matches!(update, Update::Replace(_) | Update::Swap) && update.apply(bytes, old, operand) == old {
        share_the_processor();
    }
    old
}
