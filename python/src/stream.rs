//! A device, and running work on it without the GIL.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{process, thread};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use warpline::Device;

use crate::error::{Result, invalid};

/// How often a long call looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

const CHECK_IN_CAPTURE: &str =
    "an operation that checks indices waits, so it cannot be captured in a CUDA graph";

/// The CPU, or one stream of a GPU.
#[pyclass(frozen, module = "warpline._native")]
pub struct Stream {
    pub device: Device,
    #[pyo3(get)]
    pub gpu: Option<usize>,
}

#[pymethods]
impl Stream {
    /// A new stream of a GPU, or the CPU.
    #[new]
    fn new(py: Python, gpu: Option<usize>) -> Result<Self> {
        Ok(Self { device: py.detach(|| gpu.map_or_else(|| Ok(Device::cpu()), Device::gpu))?, gpu })
    }

    /// Another library's stream, which `owner` keeps alive.
    #[staticmethod]
    #[allow(unsafe_code)]
    fn borrow(gpu: usize, handle: usize, owner: Py<PyAny>) -> Result<Self> {
        // SAFETY: the package passes only the handle of the stream object `owner`.
        let device = unsafe { Device::__on_stream(gpu, std::ptr::without_provenance_mut(handle), owner) }?;
        Ok(Self { device, gpu: Some(gpu) })
    }

    /// The stream as DLPack numbers it: the default stream is 1.
    #[getter]
    fn number(&self) -> Option<usize> {
        self.device.raw_stream().map(|handle| handle.addr().max(1))
    }

    fn is_captured(&self) -> Result<bool> {
        Ok(self.device.__is_captured()?)
    }

    fn mark(&self) -> Result<Mark> {
        Ok(Mark(self.device.__mark()?))
    }

    fn wait(&self, py: Python) -> Result<()> {
        self.run(py, |device| Ok(device.wait()?))
    }

    fn release_memory(&self, py: Python) -> Result<()> {
        self.run(py, |device| Ok(device.release_unused_memory()?))
    }
}

impl Stream {
    /// Runs `work` without the GIL.
    pub fn run<R: Send>(&self, py: Python, work: impl FnOnce(&Device) -> Result<R> + Send) -> Result<R> {
        let mut result = None;
        detached(py, Box::new(|| work(&self.device).map(|value| result = Some(value))))?;
        Ok(result.expect("the work has run"))
    }

    /// Runs work that follows indices on the device, and waits so that a bad one fails this very call.
    ///
    /// A device reports a bad index to the first thread that waits. So the work gets a device of its own, on this stream.
    #[allow(unsafe_code)]
    pub fn run_checked(&self, py: Python, work: impl FnOnce(&Device) -> Result<()> + Send) -> Result<()> {
        self.run(py, |shared| {
            let own = match self.gpu.zip(shared.raw_stream()) {
                None => Device::cpu(),
                Some(_) if shared.__is_captured()? => return Err(invalid(CHECK_IN_CAPTURE)),
                // SAFETY: the clone keeps its stream alive.
                Some((gpu, handle)) => unsafe { Device::__on_stream(gpu, handle, shared.clone()) }?,
            };
            work(&own).and_then(|()| Ok(own.wait()?))
        })
    }

    pub fn run_checked_if(
        &self,
        has_indices: bool,
        py: Python,
        work: impl FnOnce(&Device) -> Result<()> + Send,
    ) -> Result<()> {
        if has_indices { self.run_checked(py, work) } else { self.run(py, work) }
    }
}

/// Not generic, so that it is compiled once.
fn detached(py: Python, work: Box<dyn FnOnce() -> Result<()> + Send + '_>) -> Result<()> {
    let pool = pool_after_fork()?;
    py.detach(|| match pool {
        Some(pool) => pool.install(work),
        None => work(),
    })
}

/// Runs long work on a thread of its own. Ctrl-C ends this call at once, and sets the flag that `work` gets.
pub fn interruptible<R: Send + 'static>(
    py: Python,
    work: impl FnOnce(&AtomicBool) -> Result<R> + Send + 'static,
) -> Result<R> {
    let (pool, stop, (sender, mut receiver)) =
        (pool_after_fork()?, Arc::<AtomicBool>::default(), mpsc::channel());
    let flag = Arc::clone(&stop);
    let run = move || match pool {
        Some(pool) => pool.install(|| work(&flag)),
        None => work(&flag),
    };
    let worker = thread::Builder::new().spawn(move || drop(sender.send(run()))).map_err(PyErr::from)?;
    loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| stop.store(true, Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
            }
        }
    }
}

/// A forked process inherits rayon's global pool without its threads, so it gets a pool of its own.
fn pool_after_fork() -> PyResult<Option<&'static ThreadPool>> {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    // Locked only with the GIL, which a fork holds too.
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let id = process::id();
    if *FIRST_USER.get_or_init(|| id) == id {
        return Ok(None);
    }
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.is_none_or(|(owner, _)| owner != id) {
        let fresh =
            ThreadPoolBuilder::new().build().map_err(|error| PyOSError::new_err(error.to_string()))?;
        *pool = Some((id, Box::leak(Box::new(fresh))));
    }
    Ok(pool.map(|(_, pool)| pool))
}

/// The end of the work that a stream had at some time.
#[pyclass(frozen, module = "warpline._native")]
pub struct Mark(warpline::internal::Mark);

#[pymethods]
impl Mark {
    fn wait(&self, py: Python) -> Result<()> {
        Ok(py.detach(|| self.0.wait())?)
    }
}

/// The number of GPUs, which is 0 without a driver.
#[pyfunction]
pub fn gpu_count(py: Python) -> usize {
    py.detach(|| Device::gpu_count().unwrap_or(0))
}

/// Something of one device, with the copies of it that other streams of that GPU have needed.
pub struct PerStream<T> {
    pub first: Arc<T>,
    device: Device,
    copies: Mutex<Vec<(Device, Arc<T>)>>,
}

impl<T> PerStream<T> {
    pub fn new(device: &Device, first: T) -> Self {
        Self { first: first.into(), device: device.clone(), copies: Mutex::default() }
    }

    /// The one for `device`, which `copy` makes from the first if there is none yet.
    pub fn on(&self, device: &Device, copy: impl FnOnce(&T) -> Result<T>) -> Result<Arc<T>> {
        if *device == self.device {
            return Ok(Arc::clone(&self.first));
        }
        let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = copies.iter().find(|(known, _)| known == device) {
            return Ok(Arc::clone(known));
        }
        if device.to_string() != self.device.to_string() {
            return Err(invalid(format_args!("the data is on {}, not on {device}", self.device)));
        }
        let made = Arc::new(copy(&self.first)?);
        copies.push((device.clone(), Arc::clone(&made)));
        Ok(made)
    }
}
