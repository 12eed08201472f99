//! Launching a kernel with typed arguments.

use bytemuck::Pod;
use warpline_device::{Kernel, MatrixMut, MatrixRef, Params, Slice, SliceMut};

use super::device::{Count, lock};
use super::{Buffer, Device, DeviceMatrix, MatrixView, MatrixViewMut, View, ViewMut, emulator};
use crate::error::{Error, Result};

/// The threads of a launch. A `usize` converts to [`Launch::for_items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    grid: [usize; 3],
    block: [u32; 3],
}

/// A launch within every GPU's limits.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Launch {
    /// No kernel can have too many registers for a block of this size.
    const THREADS: u32 = 256;

    /// At least one thread for each item, along x. The kernel must ignore an index past the last.
    pub fn for_items(items: usize) -> Self {
        Self::blocks(items.div_ceil(Self::THREADS as usize), Self::THREADS)
    }

    /// `blocks` blocks of `threads` threads, along x.
    pub fn blocks(blocks: usize, threads: u32) -> Self {
        Self { grid: [blocks, 1, 1], block: [threads, 1, 1] }
    }

    /// A grid and a block of up to three dimensions.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid: grid.map(|size| size as usize), block }
    }

    fn shape(self) -> Result<Shape, String> {
        let Self { grid, block } = self;
        let threads: u128 = block.map(u128::from).iter().product();
        if !(1..=1024).contains(&threads) || block[2] > 64 {
            return Err(format!("a block of {block:?} is not 1 to 1024 threads with at most 64 along z"));
        }
        if grid[0] > i32::MAX as usize || grid[1].max(grid[2]) > usize::from(u16::MAX) {
            return Err(format!("a grid of {grid:?} exceeds the limit of [2147483647, 65535, 65535]"));
        }
        Ok(Shape { grid: grid.map(|size| size as u32), block })
    }
}

impl From<usize> for Launch {
    fn from(items: usize) -> Self {
        Self::for_items(items)
    }
}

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
/// | `MatrixRef<T>` | `&DeviceMatrix<T>`, [`MatrixView<T>`] |
/// | `MatrixMut<T>` | `&mut DeviceMatrix<T>`, [`MatrixViewMut<T>`] |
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

memory_args! {
    Slice: &Buffer<T>, View;
    SliceMut: &mut Buffer<T>, ViewMut;
    MatrixRef: &DeviceMatrix<T>, MatrixView;
    MatrixMut: &mut DeviceMatrix<T>, MatrixViewMut;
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
    pub(super) unsafe fn launch_params<P: Params>(
        &self,
        kernel: Kernel<P>,
        launch: Launch,
        params: P,
    ) -> Result<()> {
        let failed = |message| Error::Kernel { kernel: kernel.name().into(), message };
        let shape = launch.shape().map_err(failed)?;
        if shape.grid.contains(&0) {
            return Ok(());
        }
        self.count(Count::Launch);
        if let Some(stream) = self.cuda() {
            let (mut pointers, mut count) = ([std::ptr::null_mut(); 12], 0);
            params.pointers(&mut |pointer| {
                pointers[count] = pointer.cast_mut();
                count += 1;
            });
            // SAFETY: the handle guarantees that the entry takes these parameters.
            return unsafe { stream.launch(kernel.entry(), shape, &mut pointers) };
        }
        let mut regions = Vec::new();
        params.regions(&mut |region| regions.push(region));
        let thread = std::rc::Rc::new(move || kernel.emulate(params));
        let mut emulator = lock(&self.0.emulator);
        // SAFETY: the caller vouches for the regions.
        let outcome = unsafe { emulator.launch(shape, regions, thread) };
        if outcome.is_err() {
            // A kernel that was cut short leaves its counts in the tally, which the next expects to be 0.
            let tally = self.tally();
            // SAFETY: the tally is this device's memory, and the lock keeps every kernel away from it.
            unsafe { ViewMut::<u64>::from_raw_parts(self, tally.address(), tally.len()) }.host().fill(0);
        }
        outcome.map_err(failed)
    }

    /// How many blocks of `threads` threads the device runs of `kernel` at once: a persistent grid.
    pub(super) fn resident_blocks<P: Params>(&self, kernel: Kernel<P>, threads: u32) -> Result<usize> {
        self.cuda().map_or(Ok(emulator::PERSISTENT_GRID), |stream| {
            stream.context().resident_blocks(kernel.entry(), threads)
        })
    }
}
