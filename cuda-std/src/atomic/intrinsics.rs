//! Atomic operations on a pointer, with the ordering in the name. `volatile` stands for `relaxed`.
//!
//! The scopes and the rules for safety are those of [`mid`](super::mid).

#![allow(missing_docs, clippy::missing_safety_doc, reason = "the module's page covers each name")]

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use pastey::paste;
use warpline_device::internal::Scope;

use super::ordered::{self, product};

macro_rules! fence {
    (($name:ident $ordering:ident) $scope:ident) => {
        paste! {
            #[inline(always)]
            pub unsafe fn [<$name _ $scope:lower>]() {
                ordered::fence(Scope::$scope, $ordering);
            }
        }
    };
}

macro_rules! load {
    (($name:ident $ordering:ident) $bits:literal $scope:ident) => {paste! {
        #[inline(always)]
        pub unsafe fn [<atomic_load_ $name _ $bits _ $scope:lower>](ptr: *const [<u $bits>]) -> [<u $bits>] {
            // SAFETY: passed on to the caller.
            unsafe { ordered::load(ptr, Scope::$scope, $ordering) }
        }
    }};
}

macro_rules! store {
    (($name:ident $ordering:ident) $bits:literal $scope:ident) => {paste! {
        #[inline(always)]
        pub unsafe fn [<atomic_store_ $name _ $bits _ $scope:lower>](ptr: *mut [<u $bits>], val: [<u $bits>]) {
            // SAFETY: passed on to the caller.
            unsafe { ordered::store(ptr, Scope::$scope, $ordering, val) }
        }
    }};
}

macro_rules! update {
    (($update:ident $($value:ident)*) $type:ident ($name:ident $ordering:ident) $scope:ident) => {paste! {
        #[inline(always)]
        pub unsafe fn [<atomic_fetch_ $update _ $name _ $type _ $scope:lower>](ptr: *mut $type, $($value: $type),*) -> $type {
            // SAFETY: passed on to the caller.
            unsafe { ordered::update(ptr, Scope::$scope, $ordering, ordered::$update($($value),*)) }
        }
    }};
}

macro_rules! updates {
    ($updates:tt $types:tt) => {
        product!(
            update [] $updates $types
            [(relaxed Relaxed) (volatile Relaxed) (acquire Acquire) (release Release) (acqrel AcqRel)]
            [Block Device System]
        );
    };
}

product!(fence [] [(membar SeqCst) (fence_sc SeqCst) (fence_acqrel AcqRel)] [Block Device System]);
product!(load [] [(relaxed Relaxed) (volatile Relaxed) (acquire Acquire)] [32 64] [Block Device System]);
product!(store [] [(relaxed Relaxed) (volatile Relaxed) (release Release)] [32 64] [Block Device System]);
updates!([(add val) (sub val) (and val) (or val) (xor val) (exch val) (cas current new)] [u32 u64 i32 i64 f32 f64]);
updates!([(min val) (max val)] [u32 u64 i32 i64]);
