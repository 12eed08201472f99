//! What a kernel can take as a parameter.

use core::ffi::c_void;

use bytemuck::Pod;

use crate::matrix::MatrixSpan;
use crate::signature::Footprint;
use crate::slice::space::{Global, ReadOnly};
use crate::slice::{Slice, SliceMut, Span};

/// Global memory that a parameter gives the kernel.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The first byte.
    pub address: usize,
    /// The number of bytes.
    pub bytes: usize,
    /// Whether the kernel may write it.
    pub writable: bool,
}

impl Region {
    fn of<T: Pod, S: crate::space::Space>(span: Span<T, S>, writable: bool) -> Self {
        Self { address: span.address(), bytes: span.as_bytes().len(), writable }
    }
}

/// A type that a kernel can take: any [`Pod`] value, or one of this crate's views of global memory.
///
/// # Safety
/// The type has the same layout on the host and the GPU. Only warpline implements this trait.
#[diagnostic::on_unimplemented(
    note = "a kernel takes `Pod` values, and views such as `Slice` and `SliceMut`"
)]
pub unsafe trait Param: Copy + 'static {
    #[doc(hidden)]
    const FOOTPRINT: Footprint;

    #[doc(hidden)]
    fn regions(&self, visit: &mut dyn FnMut(Region));

    /// Visits a pointer to each parameter that the PTX entry has for this one.
    #[doc(hidden)]
    fn __entry_params(&self, visit: &mut dyn FnMut(*const c_void)) {
        if size_of::<Self>() > 0 {
            visit(core::ptr::from_ref(self).cast());
        }
    }
}

// SAFETY: a `Pod` has a fixed layout, and both sides are 64-bit and little-endian.
unsafe impl<T: Pod> Param for T {
    const FOOTPRINT: Footprint = Footprint::value::<T>();

    fn regions(&self, _: &mut dyn FnMut(Region)) {}
}

// SAFETY: a span is two words in C's layout.
unsafe impl<T: Pod> Param for Slice<T> {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("slice").holding(Footprint::value::<T>());

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        visit(Region::of::<T, ReadOnly>(*self, false));
    }
}

// SAFETY: a span is two words in C's layout.
unsafe impl<T: Pod> Param for SliceMut<T> {
    const FOOTPRINT: Footprint = Footprint::of::<Self>("mutable slice").holding(Footprint::value::<T>());

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        visit(Region::of::<T, Global>(*self, true));
    }
}

// SAFETY: a span and three words in C's layout.
unsafe impl<T: Pod, S: crate::space::Space> Param for MatrixSpan<T, S>
where
    Span<T, S>: Param,
{
    const FOOTPRINT: Footprint = Footprint::of::<Self>("matrix").holding(Span::<T, S>::FOOTPRINT);

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.cells().regions(visit);
    }
}

const _: () = assert!(size_of::<Slice<u8>>() == 16, "warpline needs a 64-bit target");
const _: () = assert!(cfg!(target_endian = "little"), "warpline needs a little-endian target");

/// A kernel's parameters: a tuple of up to 32 [`Param`]s.
///
/// # Safety
/// Only warpline implements this trait.
pub unsafe trait Params: Copy + 'static {
    #[doc(hidden)]
    fn regions(&self, visit: &mut dyn FnMut(Region));

    /// Visits a pointer to each parameter that the PTX entry has. A slice reference is two, and a type
    /// without bytes is none.
    #[doc(hidden)]
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void));
}

macro_rules! tuples {
    () => { tuples!(@); };
    ($first:ident $($rest:ident)*) => { tuples!(@ $first $($rest)*); tuples!($($rest)*); };
    (@ $($name:ident)*) => {
        #[allow(non_snake_case, unused_variables)]
        // SAFETY: both methods visit the fields in the order of the declaration.
        unsafe impl<$($name: Param),*> Params for ($($name,)*) {
            fn regions(&self, visit: &mut dyn FnMut(Region)) {
                let ($($name,)*) = self;
                $(Param::regions($name, visit);)*
            }

            fn pointers(&self, visit: &mut dyn FnMut(*const c_void)) {
                let ($($name,)*) = self;
                $(Param::__entry_params($name, visit);)*
            }
        }
    };
}
tuples!(P0 P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16 P17 P18 P19 A B C D E F G H I J K L);
