//! The host values that stand for a kernel's parameters.

use bytemuck::Pod;
use warpline_device::param::{AtomicCell, Pointer, PointerType, Value};
use warpline_device::{Slice, SliceMut};

use super::device::Device;
use super::memory::{Buffer, View, ViewMut};
use crate::error::{Result, ensure};

/// Keeps other crates from calling or implementing a public trait's method.
#[derive(Clone, Copy)]
pub struct Sealed;

/// A host value that can stand for the kernel parameter `P`.
///
/// | parameter | argument |
/// | --- | --- |
/// | any [`Pod`], `bool`, and any value in a `cuda_std` kernel | itself |
/// | `Slice<T>`, `&[T]`, `&T`, `*const T` | `&Buffer<T>`, [`View<T>`] |
/// | `SliceMut<T>`, `*mut T`, and a reference to atomics of `T` | `&mut Buffer<T>`, [`ViewMut<T>`] |
/// | `MatrixRef<T>` | `&DeviceMatrix<T>`, [`MatrixView<T>`](crate::MatrixView) |
/// | `MatrixMut<T>` | `&mut DeviceMatrix<T>`, [`MatrixViewMut<T>`](crate::MatrixViewMut) |
/// | `JaggedRef<T>` | `&DeviceJagged<T>`, [`JaggedView<T>`](crate::JaggedView) |
/// | `JaggedMut<T>` | `&mut DeviceJagged<T>` |
/// | `Jagged3Ref<T>` | `&DeviceJagged3<T>`, [`Jagged3View<T>`](crate::Jagged3View) |
/// | `Jagged3Mut<T>` | `&mut DeviceJagged3<T>` |
/// | `TreeRef<T>` | `&DeviceTree<T>` |
/// | any reference or pointer | a [`RawPointer`] |
///
/// Only warpline implements this trait. A kernel cannot write through a shared borrow:
///
/// ```compile_fail,E0277
/// warpline_device::kernel! { fn clear(out: warpline_device::SliceMut<u8>) {} }
/// let device = warpline::Device::emulator();
/// let bytes = device.zeros::<u8>(4).unwrap();
/// device.launch(clear(), 4, (&bytes,));
/// ```
///
/// Nor does an address with a length make a span:
///
/// ```compile_fail,E0277
/// warpline_device::kernel! { fn clear(out: warpline_device::SliceMut<u8>) {} }
/// warpline::Device::emulator().launch(clear(), 4, ([0x1000_usize, 4],));
/// ```
pub trait Arg<P> {
    #[doc(hidden)]
    fn bind(self, device: &Device, _: Sealed) -> Result<P>;
}

impl<T: Pod> Arg<T> for T {
    fn bind(self, _: &Device, _: Sealed) -> Result<T> {
        Ok(self)
    }
}

/// Implements [`Arg`] for each kernel parameter's view, and for the owner that converts to that view.
macro_rules! memory_args {
    ($($param:ident: $owner:ty, $view:ident;)*) => {$(
        impl<T: Pod> Arg<$param<T>> for $view<'_, T> {
            fn bind(self, device: &Device, _: Sealed) -> Result<$param<T>> {
                device.check_owns(self.device(), "a kernel argument")?;
                Ok(self.param())
            }
        }

        impl<T: Pod> Arg<$param<T>> for $owner {
            fn bind(self, device: &Device, sealed: Sealed) -> Result<$param<T>> {
                $view::from(self).bind(device, sealed)
            }
        }
    )*};
}
pub(crate) use memory_args;

memory_args! {
    Slice: &Buffer<T>, View;
    SliceMut: &mut Buffer<T>, ViewMut;
}

impl<T: Copy> Arg<Value<T>> for T {
    fn bind(self, _: &Device, _: Sealed) -> Result<Value<T>> {
        Ok(Value(self))
    }
}

/// The argument for a reference or pointer that no [`Buffer`] can stand for: a null pointer, or one to
/// elements that are not [`Pod`].
#[derive(Clone, Copy, Debug)]
pub struct RawPointer {
    address: usize,
    len: usize,
}

impl RawPointer {
    /// Points to `len` elements at a device address, such as [`View::address`] gives. Only a slice uses `len`.
    ///
    /// # Safety
    /// During each launch that gets this, the memory is valid for the parameter's type, and for what the kernel
    /// does with it.
    pub unsafe fn new(address: usize, len: usize) -> Self {
        Self { address, len }
    }
}

impl<P: PointerType> Arg<Pointer<P>> for RawPointer {
    fn bind(self, _: &Device, _: Sealed) -> Result<Pointer<P>> {
        // SAFETY: whoever made this vouched for it.
        Ok(unsafe { Pointer::from_raw_parts(self.address, self.len) })
    }
}

/// Implements [`Arg`] for references and pointers, each with the least number of elements that it needs.
macro_rules! pointer_args {
    ($(<$generic:ident: $bound:ident> $owner:ty, $view:ident<$element:ty>: $pointer:ty, $least:literal;)*) => {$(
        impl<$generic: $bound> Arg<Pointer<$pointer>> for $view<'_, $element> {
            fn bind(self, device: &Device, _: Sealed) -> Result<Pointer<$pointer>> {
                device.check_owns(self.device(), "a kernel argument")?;
                let span = self.param();
                ensure!(span.len() >= $least, "an empty buffer cannot be the argument for a reference to one value");
                // A reference is never null, but an empty buffer's address may be.
                let address = if span.is_empty() { align_of::<$element>() } else { span.address() };
                // SAFETY: the launch borrows the view as the pointer's type requires.
                Ok(unsafe { Pointer::from_raw_parts(address, span.len()) })
            }
        }

        impl<$generic: $bound> Arg<Pointer<$pointer>> for $owner {
            fn bind(self, device: &Device, sealed: Sealed) -> Result<Pointer<$pointer>> {
                $view::from(self).bind(device, sealed)
            }
        }
    )*};
}

#[allow(unused_comparisons, clippy::absurd_extreme_comparisons)]
const _: () = {
    pointer_args! {
        <T: Pod> &Buffer<T>, View<T>: &'static T, 1;
        <T: Pod> &Buffer<T>, View<T>: &'static [T], 0;
        <T: Pod> &Buffer<T>, View<T>: *const T, 0;
        <T: Pod> &Buffer<T>, View<T>: *const [T], 0;
        <T: Pod> &mut Buffer<T>, ViewMut<T>: *mut T, 0;
        <T: Pod> &mut Buffer<T>, ViewMut<T>: *mut [T], 0;
        <A: AtomicCell> &mut Buffer<A::Plain>, ViewMut<A::Plain>: &'static A, 1;
        <A: AtomicCell> &mut Buffer<A::Plain>, ViewMut<A::Plain>: &'static [A], 0;
    }
};

/// A tuple with an [`Arg`] for each parameter in the tuple `P`.
///
/// Only warpline implements this trait. A missing argument does not compile:
///
/// ```compile_fail,E0277
/// warpline_device::kernel! { fn pair(a: u32, b: u32) {} }
/// warpline::Device::emulator().launch(pair(), 1, (1_u32,));
/// ```
pub trait Args<P> {
    #[doc(hidden)]
    fn bind_all(self, device: &Device, _: Sealed) -> Result<P>;
}

macro_rules! tuples {
    () => { tuples!(@); };
    ($arg:ident $param:ident $($rest:ident)*) => { tuples!(@ $arg $param $($rest)*); tuples!($($rest)*); };
    (@ $($arg:ident $param:ident)*) => {
        #[allow(non_snake_case, unused_variables)]
        impl<$($param, $arg: Arg<$param>),*> Args<($($param,)*)> for ($($arg,)*) {
            fn bind_all(self, device: &Device, sealed: Sealed) -> Result<($($param,)*)> {
                let ($($arg,)*) = self;
                Ok(($($arg.bind(device, sealed)?,)*))
            }
        }
    };
}
tuples!(
    B0 Q0 B1 Q1 B2 Q2 B3 Q3 B4 Q4 B5 Q5 B6 Q6 B7 Q7 B8 Q8 B9 Q9
    B10 Q10 B11 Q11 B12 Q12 B13 Q13 B14 Q14 B15 Q15 B16 Q16 B17 Q17 B18 Q18 B19 Q19
    A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7 A8 P8 A9 P9 A10 P10 A11 P11
);
