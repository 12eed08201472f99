//! The handle that all work goes through.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::allocation::{Budget, Claim, ScratchPool};
use super::cuda;
use super::emulator::Emulator;
use super::mailbox::Mailbox;
use crate::error::{Error, Result, ensure};
use crate::sys::lock;

/// A GPU, the CPU or an emulated GPU, with one queue of work.
///
/// Operations are queued in the order of the calls, and their results stay on the device. A
/// download or [`wait`](Self::wait) waits for them, and reports what went wrong on the way.
///
/// Clones are the same device, and any thread may use one. A fault in queued work, such as a bad index
/// in device data, goes to the thread that waits first, and the thread that queued it may then get no
/// error. So give independent work a [stream](Self::new_stream) of its own. Each constructor call makes
/// a new device with a stream of its own, which accepts only its own buffers: see [`Buffer::move_to`].
///
/// # Failures
///
/// Each operation names the failures that are its own. Beside those, any of them fails with:
///
/// - [`Error::Invalid`] if an argument belongs to another device, or has another length or shape than
///   the operation describes;
/// - [`Error::OutOfMemory`] if its result or its scratch memory does not fit;
/// - [`Error::Driver`] or [`Error::Kernel`] if the driver or a kernel fails.
///
/// Whatever waits, such as a download, also fails if the work queued before it did. An operation
/// that fails may have written a part of its output.
///
/// [`Buffer::move_to`]: crate::Buffer::move_to
#[derive(Clone)]
pub struct Device(pub(super) Arc<DeviceState>);

pub(super) struct DeviceState {
    pub scratch: ScratchPool,
    pub mailbox: Mailbox,
    pub budget: Arc<Budget>,
    pub counts: Arc<[AtomicU64; 6]>,
    pub backend: Backend,
    /// Runs the emulator's launches.
    pub emulator: Mutex<Emulator>,
    /// For a side stream, the part of another device's limit that it works within.
    pub _loan: Option<Claim>,
}

pub(super) enum Backend {
    Cpu,
    Emulator,
    Cuda(Arc<cuda::Stream>),
}

/// What a [`Device`] runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// An NVIDIA GPU.
    Gpu,
    /// Native threads and SIMD.
    Cpu,
    /// The GPU's launch plans and kernels, run on the host with every access checked.
    Emulator,
}

/// How much a [`Device`] has been asked to do since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Allocations of device memory, scratch memory included.
    pub allocations: u64,
    /// Transfers from the host.
    pub uploads: u64,
    /// Transfers to the host.
    pub downloads: u64,
    /// Kernel launches, with each one in a graph. The CPU's own operations launch none.
    pub launches: u64,
    /// The bytes of all uploads. The CPU counts them even where it takes no copy.
    pub uploaded_bytes: u64,
    /// The bytes of all downloads, and of the small results that operations wait for.
    pub downloaded_bytes: u64,
}

/// One field of [`Counters`].
#[derive(Clone, Copy)]
pub(super) enum Counter {
    Allocations,
    Uploads,
    Downloads,
    Launches,
    UploadedBytes,
    DownloadedBytes,
}

impl DeviceState {
    fn on_gpu(stream: cuda::Stream) -> Result<Self> {
        let stream = Arc::new(stream);
        Ok(Self::new(Backend::Cuda(Arc::clone(&stream)), Mailbox::on_gpu(&stream)?, 0))
    }

    fn on_host(backend: Backend, seed: u64) -> Self {
        Self::new(backend, Mailbox::on_host(), seed)
    }

    fn new(backend: Backend, mailbox: Mailbox, seed: u64) -> Self {
        let emulator = Mutex::new(Emulator::new(seed));
        let (scratch, budget, counts) = Default::default();
        Self { scratch, mailbox, budget, counts, backend, emulator, _loan: None }
    }

    pub fn into_device(self) -> Device {
        Device(Arc::new(self))
    }
}

impl Device {
    /// The first GPU that warpline can use, or else the CPU.
    ///
    /// Fails only if there are such GPUs and none of them opens. Without a working driver this is the
    /// CPU, and [`gpu_count`](Self::gpu_count) says why.
    pub fn best() -> Result<Self> {
        let mut failure = None;
        for index in 0..Self::gpu_count().unwrap_or(0) {
            match Self::gpu(index) {
                Ok(device) => return Ok(device),
                Err(Error::NoGpu { .. }) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or_else(|| Ok(Self::cpu()), Err)
    }

    /// The GPU with this index, counted from 0. Never falls back to the CPU.
    ///
    /// Fails with [`Error::NoGpu`] if there is no such GPU, or if it or its driver is too old, and with
    /// another error if it does not open.
    ///
    /// ```
    /// match warpline::Device::gpu(0) {
    ///     Ok(gpu) => println!("{}", gpu.description()),
    ///     Err(why) => println!("{why}"),
    /// }
    /// ```
    pub fn gpu(index: usize) -> Result<Self> {
        Self::on_stream(cuda::Stream::new(cuda::Context::get(index)?)?)
    }

    /// The number of GPUs that the driver shows. If there are none, the error says why.
    pub fn gpu_count() -> Result<usize> {
        cuda::gpu_count()
    }

    /// The CPU, on rayon's thread pool.
    pub fn cpu() -> Self {
        DeviceState::on_host(Backend::Cpu, 0).into_device()
    }

    /// An emulated GPU. It fails a launch, naming the block and thread, on an access out of bounds,
    /// a race in shared memory, and a barrier or shuffle that not all threads reach.
    pub fn emulator() -> Self {
        Self::emulator_with_seed(0)
    }

    /// An emulated GPU whose order of blocks, and of threads between barriers, follows `seed`.
    pub fn emulator_with_seed(seed: u64) -> Self {
        DeviceState::on_host(Backend::Emulator, seed).into_device()
    }

    /// A device that queues its work on a `CUstream` which belongs to someone else. Fails unless
    /// that is a stream of a GPU's primary context.
    ///
    /// The owner may capture the operations that do not wait into a CUDA graph. The buffers and layouts that those
    /// were given must then outlive the graph's launches.
    ///
    /// # Safety
    /// `stream` is valid, and outlives the device, its clones and its buffers.
    pub unsafe fn from_raw_stream(stream: *mut c_void) -> Result<Self> {
        // SAFETY: passed on to the caller.
        Self::on_stream(unsafe { cuda::Stream::borrow(stream, Box::new(())) }?)
    }

    /// A GPU's `CUstream`, which belongs to its primary context.
    pub fn raw_stream(&self) -> Option<*mut c_void> {
        self.cuda().map(|stream| stream.raw())
    }

    pub(super) fn on_stream(stream: cuda::Stream) -> Result<Self> {
        DeviceState::on_gpu(stream).map(DeviceState::into_device)
    }

    /// Another device on the same hardware, whose work may overlap this one's. Fails if the GPU is lost or full.
    ///
    /// ```
    /// let first = warpline::Device::best()?;
    /// let second = first.new_stream()?;
    /// let (a, b) = (first.copy(&first.upload(b"ab")?)?, second.copy(&second.upload(b"cd")?)?);
    /// assert_eq!([a.download()?, b.download()?].concat(), b"abcd");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new_stream(&self) -> Result<Self> {
        self.state_of_new_stream().map(DeviceState::into_device)
    }

    pub(super) fn state_of_new_stream(&self) -> Result<DeviceState> {
        match &self.0.backend {
            Backend::Cpu => Ok(DeviceState::on_host(Backend::Cpu, 0)),
            Backend::Emulator => {
                Ok(DeviceState::on_host(Backend::Emulator, lock(&self.0.emulator).next_seed()))
            }
            Backend::Cuda(stream) => DeviceState::on_gpu(cuda::Stream::new(stream.context())?),
        }
    }

    /// What the device runs on.
    pub fn kind(&self) -> DeviceKind {
        match self.0.backend {
            Backend::Cpu => DeviceKind::Cpu,
            Backend::Emulator => DeviceKind::Emulator,
            Backend::Cuda(_) => DeviceKind::Gpu,
        }
    }

    /// The hardware in words, such as `NVIDIA H100 80GB HBM3, sm_90, 79 GiB`. `Display` gives the
    /// short name: `gpu:0`, `cpu` or `emulator`.
    pub fn description(&self) -> String {
        match &self.0.backend {
            Backend::Cpu => format!("native code on {} threads", rayon::current_num_threads()),
            Backend::Emulator => "the GPU kernels, checked and run on one host thread".into(),
            Backend::Cuda(stream) => stream.context().description.clone(),
        }
    }

    /// Waits for all queued work, and reports any fault in it.
    pub fn wait(&self) -> Result<()> {
        self.check_outside_graph("a wait")?;
        if let Some(stream) = self.cuda() {
            self.0.mailbox.synchronize(stream)?;
        }
        self.take_fault()
    }

    /// Runs `work`, waits for it, and returns the time that it took on the device.
    ///
    /// A GPU measures between two events on its stream, so work queued earlier does not count.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let (from, mut to) = (device.zeros::<u8>(1 << 20)?, device.zeros(1 << 20)?);
    /// println!("{:?}", device.time(|| device.copy_into(&from, &mut to))?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        self.time_boxed(Box::new(work))
    }

    /// Not generic, so that it is compiled once and not for each caller.
    fn time_boxed(&self, work: Box<dyn FnOnce() -> Result<()> + '_>) -> Result<Duration> {
        self.check_outside_graph("a timing, which waits,")?;
        let elapsed = match self.cuda() {
            Some(stream) => stream.time(work)?,
            None => {
                let start = Instant::now();
                work()?;
                start.elapsed()
            }
        };
        self.take_fault().map(|()| elapsed)
    }

    /// Counts of allocations, launches, transfers and their bytes, for checking that a loop makes none.
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// let (from, mut to) = (device.zeros::<u8>(100)?, device.zeros(100)?);
    /// let before = device.counters();
    /// device.copy_into(&from, &mut to)?;
    /// assert_eq!(device.counters().allocations, before.allocations);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn counters(&self) -> Counters {
        let [allocations, uploads, downloads, launches, uploaded_bytes, downloaded_bytes] =
            self.0.counts.each_ref().map(|count| count.load(Relaxed));
        Counters { allocations, uploads, downloads, launches, uploaded_bytes, downloaded_bytes }
    }

    /// Caps the bytes that this device's buffers and scratch memory may take together. Streaming
    /// operations fit their chunks to it, and an allocation past it is [`Error::OutOfMemory`].
    ///
    /// ```
    /// let device = warpline::Device::best()?;
    /// device.set_memory_limit(1000);
    /// let _held = device.zeros::<u8>(600)?;
    /// assert_eq!(device.available_memory()?, 400);
    /// assert!(device.zeros::<u8>(600).is_err());
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_memory_limit(&self, bytes: usize) {
        self.0.budget.set_limit(bytes);
    }

    /// The bytes that an allocation can still get, as far as the limit and the driver tell.
    pub fn available_memory(&self) -> Result<usize> {
        let free = self.cuda().map_or(Ok(usize::MAX), |stream| stream.context().free_memory())?;
        let idle = self.0.scratch.bytes();
        Ok(free.saturating_add(idle).min(self.0.budget.left_without(idle)))
    }

    /// Waits for queued work, and gives back the scratch memory and freed buffers that are kept for reuse.
    ///
    /// Without this call, a process keeps up to an eighth of a GPU's memory in freed buffers, and up to 96 MiB of
    /// pinned memory for reading text, even after its last device is gone.
    pub fn release_unused_memory(&self) -> Result<()> {
        self.check_outside_graph("releasing memory, which waits,")?;
        self.release_memory()
    }

    pub(super) fn release_memory(&self) -> Result<()> {
        self.0.scratch.clear();
        let Some(stream) = self.cuda() else { return Ok(()) };
        lock(&stream.context().spare_buffers).clear();
        stream.release_memory()
    }

    /// Whether operations run as native code, not as launch plans.
    pub(crate) fn is_cpu(&self) -> bool {
        self.kind() == DeviceKind::Cpu
    }

    /// Fails unless `owner`, the device of the argument `what`, is this one.
    pub(crate) fn check_owns(&self, owner: &Device, what: &str) -> Result<()> {
        ensure!(self == owner, "{what} belongs to another device or stream ({owner}) than this one ({self})");
        Ok(())
    }

    /// Fails unless the output `what`, which has `room` elements on `owner`, is this device's and has `len` of them.
    pub(crate) fn check_room(&self, owner: &Device, room: usize, len: usize, what: &str) -> Result<()> {
        self.check_owns(owner, what)?;
        ensure!(room == len, "{what} has {room} elements, but must have {len}");
        Ok(())
    }

    /// Has the next download or wait fail, as if a kernel had reported a bad argument at `position`.
    pub(crate) fn defer_fault(&self, message: &'static str, position: usize) {
        let _idle = lock(&self.0.emulator);
        self.0.mailbox.report(message, position);
    }

    /// Returns and forgets the fault that finished work has reported.
    pub(super) fn take_fault(&self) -> Result<()> {
        // The emulator writes the mailbox without atomics.
        let _idle = lock(&self.0.emulator);
        self.0.mailbox.take_fault()
    }

    pub(super) fn cuda(&self) -> Option<&Arc<cuda::Stream>> {
        match &self.0.backend {
            Backend::Cuda(stream) => Some(stream),
            _ => None,
        }
    }

    pub(super) fn count(&self, what: Counter) {
        self.add(what, 1);
    }

    /// Counts an upload, or fails if it would be a part of a graph.
    pub(super) fn start_upload(&self, bytes: usize) -> Result<()> {
        self.check_outside_graph("an upload")?;
        self.add(Counter::Uploads, 1);
        self.add(Counter::UploadedBytes, bytes);
        Ok(())
    }

    /// Counts a download, or fails if it would be a part of a graph.
    pub(super) fn start_download(&self, bytes: usize) -> Result<()> {
        self.check_outside_graph("a download")?;
        self.add(Counter::Downloads, 1);
        self.add(Counter::DownloadedBytes, bytes);
        Ok(())
    }

    pub(super) fn add(&self, what: Counter, amount: usize) {
        self.0.counts[what as usize].fetch_add(amount as u64, Relaxed);
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0.backend {
            Backend::Cpu => f.pad("cpu"),
            Backend::Emulator => f.pad("emulator"),
            Backend::Cuda(stream) => f.pad(&format!("gpu:{}", stream.context().index)),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
