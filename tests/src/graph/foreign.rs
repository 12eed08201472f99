//! What another library does to capture a CUDA graph and launch it.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

use libloading::Library;
use warpline::Device;

type Handle = *mut c_void;

/// A device on the stream of `owner`, which must outlive it and its buffers.
pub fn borrowed(owner: &Device) -> warpline::Result<Device> {
    // SAFETY: each test drops the owner last.
    unsafe { Device::from_raw_stream(stream(owner)) }
}

fn stream(device: &Device) -> Handle {
    device.raw_stream().expect("a GPU has a stream")
}

/// Calls a function of the driver, which must succeed.
macro_rules! call {
    ($driver:expr, $name:literal $(, $argument:expr => $type:ty)*) => {{
        // SAFETY: `cuda.h` gives the function this type, and the handles are valid.
        let code = unsafe { $driver.get::<unsafe extern "system" fn($($type),*) -> u32>($name).unwrap()($($argument),*) };
        assert_eq!(code, 0, $name);
    }};
}

pub struct Captured {
    driver: Library,
    executable: Handle,
}

impl Captured {
    /// Captures what `work` queues on the stream of `owner`. Panics if that spoils the capture.
    pub fn new(owner: &Device, work: impl FnOnce() -> warpline::Result<()>) -> Result<Self, Box<dyn Error>> {
        /// Restricts this thread alone, and so not the tests that run beside this one.
        const THREAD_LOCAL: u32 = 1;
        // SAFETY: the driver is loaded already.
        let driver = unsafe { Library::new(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" }) }?;
        let (mut context, mut graph, mut executable) = (null_mut(), null_mut(), null_mut());
        call!(driver, "cuStreamGetCtx", stream(owner) => Handle, &mut context => &mut Handle);
        call!(driver, "cuCtxSetCurrent", context => Handle);
        call!(driver, "cuStreamBeginCapture_v2", stream(owner) => Handle, THREAD_LOCAL => u32);
        let outcome = work();
        call!(driver, "cuStreamEndCapture", stream(owner) => Handle, &mut graph => &mut Handle);
        call!(driver, "cuGraphInstantiateWithFlags", &mut executable => &mut Handle, graph => Handle, 0 => u64);
        call!(driver, "cuGraphDestroy", graph => Handle);
        let captured = Self { driver, executable };
        Ok(outcome.map(|()| captured)?)
    }

    pub fn launch(&self, on: &Device) {
        call!(self.driver, "cuGraphLaunch", self.executable => Handle, stream(on) => Handle);
    }
}

impl Drop for Captured {
    fn drop(&mut self) {
        call!(self.driver, "cuGraphExecDestroy", self.executable => Handle);
    }
}
