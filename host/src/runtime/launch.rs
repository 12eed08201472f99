//! Launching a kernel with typed arguments.

use std::ffi::c_void;
use std::rc::Rc;

use warpline_device::internal::{Entry, Faults, Region, SharedStatics};
use warpline_device::{Kernel, Params, SliceMut};

use super::args::{Args, Sealed};
use super::cuda;
use super::device::{Counter, Device};
use super::emulator::{self, HostKernel, Job};
use super::memory::ViewMut;
use super::shape::Launch;
use crate::error::{Error, Result};
use crate::sys::lock;

impl Device {
    /// Queues a kernel that was declared with [`#[kernel]`](warpline_device::prelude::kernel) or
    /// [`warpline_device::kernel!`].
    ///
    /// `launch` is a number of items, each of which gets a thread, or a [`Launch`]. On a GPU, the
    /// kernel's crate must embed its PTX with `warpline_builder::embed`. The CPU device runs the
    /// kernel as native code on all cores.
    ///
    /// Fails if an argument belongs to another device, if a block has more than 1024 threads or more than
    /// the kernel allows, if the grid is too large, or if a GPU has no PTX for the kernel. A fault in the
    /// kernel fails this call on the CPU and the emulator, and the next download or wait on a GPU.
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
            let mut params = cuda::Params::within(call);
            call.pointers(&mut |pointer| params.push(pointer));
            // SAFETY: passed on to the caller.
            unsafe { stream.launch(entry, shape, params)? };
            call.regions(&mut |region| self.0.mailbox.note_launch_with(region));
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        let job = unsafe { Job::new(shape, call) };
        if self.is_cpu() {
            return emulator::native::launch(&job).map_err(failed);
        }
        let mut emulator = lock(&self.0.emulator);
        let outcome = emulator.launch(&job);
        if outcome.is_err() {
            // A kernel that was cut short leaves its counts in the tally, which the next expects to be 0.
            let tally = self.0.mailbox.tally();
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

    /// About how many warps of a small kernel the device runs at once.
    pub(crate) fn warps_at_once(&self) -> usize {
        32 * self.cuda().map_or(2, |stream| stream.context().multiprocessors)
    }

    /// A kernel's way to report a bad argument. In `message`, `{}` stands for the position reported.
    pub(crate) fn faults(&self, message: &'static str) -> Faults {
        self.0.mailbox.faults(message)
    }

    /// The *tally*: a device word in which a kernel's blocks count how many of them have finished, so that
    /// the last one knows that it is the last. It is 0 between launches, so a kernel that uses it must reset it.
    pub(crate) fn tally(&self) -> Result<SliceMut<u64>> {
        if !self.is_captured()? {
            return Ok(self.0.mailbox.tally());
        }
        // The graph may run beside this device's later work, so it gets a word of its own, which it keeps alive.
        Ok(self.zeros(1)?.view_mut().param())
    }
}

/// A kernel with its parameters.
#[derive(Clone, Copy)]
struct Call<P> {
    kernel: Kernel<P>,
    params: P,
}

// SAFETY: parameters are made to be shared by all threads of a launch.
unsafe impl<P: Params> Sync for Call<P> {}

/// A [`Call`] whose types are erased.
trait AnyCall: HostKernel {
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void));
}

impl<P: Params> AnyCall for Call<P> {
    fn pointers(&self, visit: &mut dyn FnMut(*const c_void)) {
        self.params.pointers(visit);
    }
}

impl<P: Params> HostKernel for Call<P> {
    fn regions(&self, visit: &mut dyn FnMut(Region)) {
        self.params.regions(visit);
    }

    fn shared_statics(&self) -> SharedStatics {
        self.kernel.shared_statics()
    }

    fn thread(&self) -> Rc<dyn Fn()> {
        let Self { kernel, params } = *self;
        Rc::new(move || kernel.emulate(params))
    }
}
