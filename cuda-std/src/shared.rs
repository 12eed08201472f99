//! Shared memory through pointers. For statics, see [`address_space`](crate::address_space).

use warpline_device::internal as device;

/// The shared memory whose size the launch chose. Every call gives the same memory, which is aligned to 16 bytes.
/// Its content starts out unspecified.
#[inline(always)]
pub fn dynamic_shared_mem<T>() -> *mut T {
    device::dynamic_shared_pointer().cast()
}

/// A pointer to `LEN` elements of `T` that a block's threads share: `shared_array![T; LEN]`.
///
/// Like a `static`, one use of the macro is one array, however often it runs. Its content starts out unspecified.
#[macro_export]
macro_rules! shared_array {
    ($element:ty; $len:expr) => {{
        $crate::__private::device::__for_target! {
            gpu {
                #[$crate::address_space(shared)]
                static mut ARRAY: ::core::mem::MaybeUninit<[$element; $len]> = ::core::mem::MaybeUninit::uninit();
                let array = &raw mut ARRAY;
            }
            host {
                enum Site {}
                let array = $crate::__private::device::internal::shared_static::<Site, [$element; $len]>();
            }
        }
        array.cast::<$element>()
    }};
}

/// Only the host registers a shared static.
#[cfg(target_os = "cuda")]
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_static {
    ($($any:tt)*) => {};
}

/// Registers a shared static. One without `mut` may lie in read-only memory, so the emulator must not fill it.
#[cfg(not(target_os = "cuda"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_static {
    (mut $name:ident) => {
        $crate::__shared_static!(@at &raw mut $name);
    };
    ($name:ident) => {
        $crate::__shared_static!(@at ::core::ptr::dangling_mut::<()>());
    };
    (@at $address:expr) => {
        $crate::__private::device::internal::submit!(
            $crate::__private::device::internal::SharedStatic::new(::core::module_path!(), $address)
        );
    };
}
