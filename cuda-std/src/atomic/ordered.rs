//! An atomic access with a memory ordering: a relaxed access, with a fence before or after it.

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use warpline_device::Atomic;
pub use warpline_device::internal::atomic_operations::*;
use warpline_device::internal::{self as device, Scope, Update};

#[inline(always)]
pub fn fence(scope: Scope, ordering: Ordering) {
    if !matches!(ordering, Relaxed) {
        device::fence(scope, matches!(ordering, SeqCst));
    }
}

#[inline(always)]
fn before(scope: Scope, ordering: Ordering) {
    if matches!(ordering, Release | AcqRel | SeqCst) {
        fence(scope, ordering);
    }
}

#[inline(always)]
fn after(scope: Scope, ordering: Ordering) {
    if matches!(ordering, Acquire | AcqRel | SeqCst) {
        fence(scope, Acquire);
    }
}

/// # Safety
/// The pointer is valid and aligned, and every access that may race with this one is atomic in `scope`.
#[inline(always)]
#[track_caller]
pub unsafe fn load<T: Atomic>(pointer: *const T, scope: Scope, ordering: Ordering) -> T {
    assert!(!matches!(ordering, Release | AcqRel), "a load cannot have release ordering");
    before(scope, ordering);
    // SAFETY: passed on to the caller.
    let bits = unsafe { device::pointer_load(pointer.cast_mut().cast(), size_of::<T>(), scope) };
    after(scope, ordering);
    from_bits(bits)
}

/// # Safety
/// As for [`load`].
#[inline(always)]
#[track_caller]
pub unsafe fn store<T: Atomic>(pointer: *mut T, scope: Scope, ordering: Ordering, value: T) {
    assert!(!matches!(ordering, Acquire | AcqRel), "a store cannot have acquire ordering");
    before(scope, ordering);
    // SAFETY: passed on to the caller.
    unsafe { device::pointer_store(pointer.cast(), size_of::<T>(), scope, to_bits(value)) }
}

/// Runs one of the operations that this module re-exports.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub unsafe fn update<T: Atomic>(
    pointer: *mut T,
    scope: Scope,
    ordering: Ordering,
    (update, operand): (Update, u64),
) -> T {
    before(scope, ordering);
    // SAFETY: passed on to the caller.
    let old = unsafe { device::pointer_update(pointer.cast(), size_of::<T>(), scope, update, operand) };
    after(scope, ordering);
    from_bits(old)
}

/// Calls `$each` with every choice of one item from each list: `product!(each [] [a b] [c d])`.
macro_rules! product {
    ($each:ident [$($chosen:tt)*]) => { $each!($($chosen)*); };
    ($each:ident $chosen:tt [] $($lists:tt)*) => {};
    ($each:ident [$($chosen:tt)*] [$first:tt $($others:tt)*] $($lists:tt)*) => {
        product!($each [$($chosen)* $first] $($lists)*);
        product!($each [$($chosen)*] [$($others)*] $($lists)*);
    };
}
pub(super) use product;
