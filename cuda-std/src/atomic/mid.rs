//! Atomic operations on a pointer, with the ordering as an argument.
//!
//! A name ends in its *scope*, the threads for which the access is atomic: `block`, `device` or `system`. An update
//! returns the value that it replaced.
//!
//! # Safety
//!
//! The pointer must be valid and aligned. Every access that may race with this one must be atomic too, and come
//! from a thread within the scope.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "the module's page covers each name")]

use core::sync::atomic::Ordering;

use pastey::paste;
use warpline_device::internal::Scope;

use super::ordered::{self, product};

macro_rules! fence {
    ($scope:ident) => {
        paste! {
            #[inline(always)]
            pub fn [<$scope:lower _thread_fence>](ordering: Ordering) {
                ordered::fence(Scope::$scope, ordering);
            }
        }
    };
}

macro_rules! load_and_store {
    ($bits:literal $scope:ident) => {paste! {
        #[inline(always)]
        pub unsafe fn [<atomic_load_ $bits _ $scope:lower>](ptr: *mut [<u $bits>], ordering: Ordering) -> [<u $bits>] {
            // SAFETY: passed on to the caller.
            unsafe { ordered::load(ptr, Scope::$scope, ordering) }
        }

        #[inline(always)]
        pub unsafe fn [<atomic_store_ $bits _ $scope:lower>](ptr: *mut [<u $bits>], ordering: Ordering, val: [<u $bits>]) {
            // SAFETY: passed on to the caller.
            unsafe { ordered::store(ptr, Scope::$scope, ordering, val) }
        }
    }};
}

macro_rules! update {
    ($update:ident $type:ident $scope:ident) => {paste! {
        #[inline(always)]
        pub unsafe fn [<atomic_fetch_ $update _ $type _ $scope:lower>](ptr: *mut $type, ordering: Ordering, val: $type) -> $type {
            // SAFETY: passed on to the caller.
            unsafe { ordered::update(ptr, Scope::$scope, ordering, ordered::$update(val)) }
        }
    }};
}

macro_rules! compare_and_swap {
    ($type:ident $scope:ident) => {
        paste! {
            #[inline(always)]
            pub unsafe fn [<atomic_compare_and_swap_ $type _ $scope:lower>](
                ptr: *mut $type, current: $type, new: $type, ordering: Ordering
            ) -> $type {
                // SAFETY: passed on to the caller.
                unsafe { ordered::update(ptr, Scope::$scope, ordering, ordered::cas(current, new)) }
            }
        }
    };
}

product!(fence [] [Block Device System]);
product!(load_and_store [] [32 64] [Block Device System]);
product!(update [] [add sub and or xor exch] [u32 u64 i32 i64 f32 f64] [Block Device System]);
product!(update [] [min max] [u32 u64 i32 i64] [Block Device System]);
product!(compare_and_swap [] [u32 u64 i32 i64 f32 f64] [Block Device System]);
