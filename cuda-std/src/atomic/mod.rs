//! Atomic floats, and atomic operations on pointers. For integers, `core::sync::atomic` works too.
//!
//! All of these also work on the host, outside a kernel. On a GPU, a sum of `f32` in global memory takes
//! subnormal values for zero.

pub mod intrinsics;
pub mod mid;
mod ordered;

use core::cell::UnsafeCell;
use core::sync::atomic::Ordering;

use warpline_device::internal::Scope;
use warpline_device::param::AtomicCell;

macro_rules! method {
    (
        [$($unsafety:ident $rule:literal)?], $doc:expr,
        $name:ident($($value:ident: $type:ty)?) -> $result:ty, |$pointer:ident, $order:ident| $access:expr
    ) => {
        #[doc = $doc]
        $(#[doc = $rule])?
        #[inline(always)]
        #[track_caller]
        pub $($unsafety)? fn $name(&self, $($value: $type,)? $order: Ordering) -> $result {
            let $pointer = self.0.get();
            // SAFETY: the cell is valid, and all its accesses are atomic in one scope.
            unsafe { $access }
        }
    };
}

macro_rules! updates {
    ($unsafety:tt, $float:ty, $scope:ident: $($name:ident $update:ident $does:literal),*) => {$(
        method!($unsafety, concat!($does, ", and returns the earlier value."), $name(val: $float) -> $float,
            |pointer, order| ordered::update(pointer, Scope::$scope, order, ordered::$update(val)));
    )*};
}

macro_rules! atomic_floats {
    ($($name:ident($float:ty), $scope:ident, $threads:literal, $unsafety:tt;)*) => {$(
        #[doc = concat!("An `", stringify!($float), "` whose operations are atomic for ", $threads, ".")]
        #[repr(transparent)]
        pub struct $name(UnsafeCell<$float>);

        // SAFETY: every access through a shared reference is atomic.
        unsafe impl Sync for $name {}

        // SAFETY: the type is a transparent cell around the float.
        unsafe impl AtomicCell for $name {
            type Plain = $float;
        }

        impl $name {
            /// An atomic that holds `v`.
            pub const fn new(v: $float) -> Self {
                Self(UnsafeCell::new(v))
            }

            /// The value that it holds.
            pub fn into_inner(self) -> $float {
                self.0.into_inner()
            }

            method!($unsafety, "Reads the value. Panics if `order` is `Release` or `AcqRel`.",
                load() -> $float, |pointer, order| ordered::load(pointer, Scope::$scope, order));
            method!($unsafety, "Sets the value. Panics if `order` is `Acquire` or `AcqRel`.",
                store(val: $float) -> (), |pointer, order| ordered::store(pointer, Scope::$scope, order, val));
            updates!($unsafety, $float, $scope:
                fetch_add add "Adds `val`",
                fetch_sub sub "Subtracts `val`",
                fetch_and and "Keeps only the bits of `val`",
                fetch_or or "Sets the bits of `val`",
                fetch_xor xor "Flips the bits of `val`");
        }
    )*};
}

atomic_floats! {
    AtomicF32(f32), Device, "all threads of a GPU", [];
    AtomicF64(f64), Device, "all threads of a GPU", [];
    SystemAtomicF32(f32), System, "the host and all GPUs", [];
    SystemAtomicF64(f64), System, "the host and all GPUs", [];
    BlockAtomicF32(f32), Block, "one block", [unsafe "\n# Safety\nNo other block uses the value meanwhile."];
    BlockAtomicF64(f64), Block, "one block", [unsafe "\n# Safety\nNo other block uses the value meanwhile."];
}
