//! What a handle from [`#[kernel]`](crate::prelude::kernel) has in place of a reference, a pointer or a value
//! that is not [`Pod`](crate::Pod). `Device::launch` makes these from its arguments.

use core::ffi::c_void;
use core::marker::PhantomData;
use core::ptr::{slice_from_raw_parts, slice_from_raw_parts_mut, with_exposed_provenance_mut};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};

use super::{Param, Region};
use crate::signature::Footprint;

/// A parameter of the type `T`, which is passed as its bytes.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Value<T>(#[doc(hidden)] pub T);

// SAFETY: a safe kernel has this only for `bool`. For others, whoever gets the handle vouches for the layout.
unsafe impl<T: Copy + 'static> Param for Value<T> {
    const FOOTPRINT: Footprint = Footprint::of::<T>("any value");

    fn regions(&self, _: &mut dyn FnMut(Region)) {}
}

/// A parameter of the reference or pointer type `P`, such as `&[f32]` or `*mut u32`.
///
/// The PTX entry takes an address, and for a slice a length as a second parameter, as `cust::launch!` passes them.
#[derive(Clone, Copy, Debug)]
pub struct Pointer<P> {
    address: usize,
    len: usize,
    marker: PhantomData<P>,
}

impl<P: PointerType> Pointer<P> {
    /// # Safety
    /// Until the launch has ended, that memory is valid for a `P`, and for what the kernel does with it.
    #[doc(hidden)]
    pub unsafe fn from_raw_parts(address: usize, len: usize) -> Self {
        Self { address, len, marker: PhantomData }
    }

    /// # Safety
    /// The caller is the kernel, on the host.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn get(self) -> P {
        // SAFETY: whoever made this vouched for the memory.
        unsafe { P::from_parts(self.address, self.len) }
    }
}

// SAFETY: the entry takes the words that `__entry_params` visits.
unsafe impl<P: PointerType> Param for Pointer<P> {
    const FOOTPRINT: Footprint = P::FOOTPRINT;

    /// The emulator does not see an access through a plain pointer.
    fn regions(&self, _: &mut dyn FnMut(Region)) {}

    fn __entry_params(&self, visit: &mut dyn FnMut(*const c_void)) {
        visit((&raw const self.address).cast());
        if size_of::<P>() > size_of::<usize>() {
            visit((&raw const self.len).cast());
        }
    }
}

trait Parts {
    const FOOTPRINT: Footprint;

    /// # Safety
    /// The memory is valid for `Self`.
    unsafe fn from_parts(address: usize, len: usize) -> Self;
}

/// A reference or a raw pointer to a value or a slice, or `&str`.
#[expect(private_bounds, reason = "seals the trait and hides its methods")]
pub trait PointerType: Parts + Copy + 'static {}

macro_rules! pointer_types {
    ($([$($generic:ident)?] $type:ty, $element:ty: |$first:ident, $len:tt| $pointer:expr;)*) => {$(
        impl<$($generic: 'static)?> PointerType for $type {}
        impl<$($generic: 'static)?> Parts for $type {
            const FOOTPRINT: Footprint =
                Footprint::of::<Self>(stringify!($type)).holding(Footprint::value::<$element>());

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn from_parts(address: usize, $len: usize) -> Self {
                let $first = with_exposed_provenance_mut::<$element>(address);
                // SAFETY: passed on to the caller.
                unsafe { $pointer }
            }
        }
    )*};
}

pointer_types! {
    [T] &'static T, T: |first, _| &*first;
    [T] *const T, T: |first, _| first;
    [T] *mut T, T: |first, _| first;
    [T] &'static [T], T: |first, len| &*slice_from_raw_parts(first, len);
    [T] *const [T], T: |first, len| slice_from_raw_parts(first, len);
    [T] *mut [T], T: |first, len| slice_from_raw_parts_mut(first, len);
    [] &'static str, u8: |first, len| str::from_utf8_unchecked(&*slice_from_raw_parts(first, len));
}

/// An atomic type, for which a mutable buffer of its plain type is the argument.
///
/// # Safety
/// The two types have the same size, alignment and valid bits. Only warpline implements this trait.
pub unsafe trait AtomicCell: 'static {
    /// The type that the buffer holds.
    type Plain: crate::Pod;
}

macro_rules! atomic_cells {
    ($($cell:ty: $plain:ty),*) => {$(
        // SAFETY: on a 64-bit target, that holds for each of these.
        unsafe impl AtomicCell for $cell {
            type Plain = $plain;
        }
    )*};
}
atomic_cells!(AtomicU32: u32, AtomicI32: i32, AtomicU64: u64, AtomicI64: i64, AtomicUsize: usize);

/// `Static<fn(&'static ()) -> T>` is `T`, with `'static` for each lifetime that its spelling leaves out.
#[doc(hidden)]
pub type Static<F> = <F as Returns>::Type;

#[doc(hidden)]
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// `<Alias<T>>::HIDES_SLICE` tells whether `T` is a slice reference, which an attribute sees only if it is
/// spelled out. The inherent constant wins over the trait's.
#[doc(hidden)]
pub struct Alias<T>(PhantomData<T>);

#[doc(hidden)]
pub trait NoSlice {
    const HIDES_SLICE: bool = false;
}

impl<T> NoSlice for Alias<T> {}

impl<T> Alias<&[T]> {
    pub const HIDES_SLICE: bool = true;
}
