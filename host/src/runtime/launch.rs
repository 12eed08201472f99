//! Launching a kernel with typed arguments.

use std::ffi::c_void;
use std::rc::Rc;

use bytemuck::Pod;
use warpline_device::internal::{Entry, Faults, Region};
use warpline_device::{Kernel, Params, Slice, SliceMut};

use super::device::{Counter, Device};
use super::emulator;
use super::memory::{Buffer, View, ViewMut};
use super::shape::Launch;
use crate::error::{Error, Result};
use crate::sys::lock;

/// Keeps other crates from calling or implementing a public trait's method.
#[derive(Clone, Copy)]
pub struct Sealed;

/// A host value that can stand for the kernel parameter `P`.
///
/// | parameter | argument |
/// | --- | --- |
/// | any [`Pod`] | itself |
/// | `Slice<T>` | `&Buffer<T>`, [`View<T>`] |
/// | `SliceMut<T>` | `&mut Buffer<T>`, [`ViewMut<T>`] |
/// | `MatrixRef<T>` | `&DeviceMatrix<T>`, [`MatrixView<T>`](crate::MatrixView) |
/// | `MatrixMut<T>` | `&mut DeviceMatrix<T>`, [`MatrixViewMut<T>`](crate::MatrixViewMut) |
/// | `JaggedRef<T>`, `JaggedMut<T>` | `&DeviceJagged<T>`, `&mut DeviceJagged<T>` |
/// | `Jagged3Ref<T>`, `Jagged3Mut<T>` | `&DeviceJagged3<T>`, `&mut DeviceJagged3<T>` |
/// | `TreeRef<T>` | `&DeviceTree<T>` |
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
tuples!(A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7 A8 P8 A9 P9 A10 P10 A11 P11);

impl Device {
    /// Queues a kernel that was declared with [`warpline_device::kernel!`].
    ///
    /// `launch` is a number of items, each of which gets a thread, or a [`Launch`]. On a GPU, the
    /// kernel's crate must embed its PTX with `warpline_builder::embed`. The CPU device runs the
    /// kernel on the emulator, which is correct but slow.
    ///
    /// Fails if an argument belongs to another device, if a block has more than 1024 threads or more than
    /// the kernel allows, if the grid is too large, or if a GPU has no PTX for the kernel. A fault in the
    /// kernel fails this call on the emulator, and the next download or wait on a GPU.
    ///
    /// ```
    /// use warpline_device::{SliceMut, kernel, thread};
    ///
    /// kernel! {
    ///     pub fn multiples(factor: u32, out: SliceMut<u32>) {
    ///         let i = thread::index_1d();
    ///         if i < out.len() {
    ///             out.write(i, i as u32 * factor);
    ///         }
    ///     }
    /// }
    ///
    /// let device = warpline::Device::emulator();
    /// let mut out = device.zeros::<u32>(4)?;
    /// device.launch(multiples(), out.len(), (3, &mut out))?;
    /// assert_eq!(out.download()?, [0, 3, 6, 9]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    ///
    /// A kernel cannot get one buffer both to read and to write:
    ///
    /// ```compile_fail,E0502
    /// # use warpline_device::{Slice, SliceMut, kernel};
    /// kernel! { pub fn both(from: Slice<u8>, to: SliceMut<u8>) {} }
    /// let device = warpline::Device::emulator();
    /// let mut bytes = device.zeros::<u8>(4).unwrap();
    /// device.launch(both(), 4, (&bytes, &mut bytes));
    /// ```
    ///
    /// Nor twice to write:
    ///
    /// ```compile_fail,E0499
    /// # use warpline_device::{SliceMut, kernel};
    /// kernel! { pub fn both(first: SliceMut<u8>, second: SliceMut<u8>) {} }
    /// let device = warpline::Device::emulator();
    /// let mut bytes = device.zeros::<u8>(4).unwrap();
    /// device.launch(both(), 4, (&mut bytes, &mut bytes));
    /// ```
    pub fn launch<P: Params>(
        &self,
        kernel: Kernel<P>,
        launch: impl Into<Launch>,
        args: impl Args<P>,
    ) -> Result<()> {
        let params = args.bind_all(self, Sealed)?;
        // SAFETY: the parameters come from live borrows of this device's memory.
        unsafe { self.launch_params(kernel, launch.into(), params) }
    }

    /// # Safety
    /// All memory in `params` is this device's, and the caller may read or write it as their types say.
    pub(crate) unsafe fn launch_params<P: Params>(
        &self,
        kernel: Kernel<P>,
        launch: Launch,
        params: P,
    ) -> Result<()> {
        // SAFETY: passed on to the caller. The handle guarantees that the entry takes these parameters.
        unsafe { self.launch_erased(kernel.entry(), launch, &Call { kernel, params }) }
    }

    /// The rest of a launch, which is compiled once and not for every list of parameters.
    ///
    /// # Safety
    /// As for [`launch_params`](Self::launch_params), and `call` has the parameters of `entry`.
    unsafe fn launch_erased(&self, entry: Entry, launch: Launch, call: &dyn AnyCall) -> Result<()> {
        let failed = |message| Error::Kernel { kernel: entry.name.into(), message };
        let shape = launch.shape().map_err(failed)?;
        if shape.grid.contains(&0) {
            return Ok(());
        }
        self.count(Counter::Launches);
        if let Some(stream) = self.cuda() {
            let (mut pointers, mut count) = ([std::ptr::null_mut(); 12], 0);
            call.pointers(&mut |pointer| {
                pointers[count] = pointer.cast_mut();
                count += 1;
            });
            // SAFETY: passed on to the caller.
            unsafe { stream.launch(entry, shape, &mut pointers)? };
            call.regions(&mut |region| self.0.mailbox.note_launch_with(region));
            return Ok(());
        }
        let mut regions = Vec::new();
        call.regions(&mut |region| regions.push(region));
        let mut emulator = lock(&self.0.emulator);
        // SAFETY: the caller vouches for the regions.
        let outcome = unsafe { emulator.launch(shape, regions, call.thread()) };
        if outcome.is_err() {
            // A kernel that was cut short leaves its counts in the tally, which the next expects to be 0.
            let tally = self.tally();
            // SAFETY: the tally is this device's memory, and the lock keeps every kernel away from it.
            unsafe { ViewMut::<u64>::from_raw_parts(self, tally.address(), tally.len()) }.host().fill(0);
        }
        outcome.map_err(failed)
    }

    /// How many blocks of `threads` threads the device runs of `kernel` at once: a persistent grid.
    pub(crate) fn blocks_at_once<P: Params>(&self, kernel: Kernel<P>, threads: u32) -> Result<usize> {
        self.cuda().map_or(Ok(emulator::PERSISTENT_GRID), |stream| {
            stream.context().blocks_at_once(kernel.entry(), threads)
        })
    }

    /// A kernel's way to report a bad argument. In `message`, `{}` stands for the position reported.
    pub(crate) fn faults(&self, message: &'static str) -> Faults {
        self.0.mailbox.faults(message)
    }

    /// The *tally*: a device word in which a kernel's blocks count how many of them have finished, so that
    /// the last one knows that it is the last. It is 0 between launches, so a kernel that uses it must reset it.
    pub(crate) fn tally(&self) -> SliceMut<u64> {
        self.0.mailbox.tally()
    }
}

/// A kernel with its parameters.
#[derive(Clone, Copy)]
struct Call<P> {
    kernel: Kernel<P>,
    params: P,
}

/// A [`Call`] whose types are erased.
trait AnyCall {
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void));
    fn regions(&self, visit: &mut dyn FnMut(Region));
    /// What each thread runs on the emulator.
    fn thread(&self) -> Rc<dyn Fn()>;
}

impl<P: Params> AnyCall for Call<P> {
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void)) {
        self.params.pointers(visit);
    }

    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.params.regions(visit);
    }

    fn thread(&self) -> Rc<dyn Fn()> {
        let Self { kernel, params } = *self;
        Rc::new(move || kernel.emulate(params))
    }
}
