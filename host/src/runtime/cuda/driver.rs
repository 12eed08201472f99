//! Starting the driver, and its errors.

use std::ffi::CStr;
use std::sync::OnceLock;

use super::bindings;
use crate::error::{Error, Result};

/// CUDA 12.0, as `cuDriverGetVersion` writes it.
const OLDEST_DRIVER: i32 = 12_000;

/// Calls a driver function, and turns a failure into an [`Error`]. Use it in an `unsafe` block.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::runtime::cuda::driver::check(stringify!($function), $crate::runtime::cuda::bindings::$function($($argument),*))
    };
}
pub(super) use call;

pub(super) fn check(call: &'static str, code: u32) -> Result<()> {
    if code == bindings::SUCCESS {
        return Ok(());
    }
    let mut text = std::ptr::null();
    // SAFETY: the call sets `text` to null or a static string.
    let text = unsafe {
        bindings::cuGetErrorString(code, &mut text);
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    Err(Error::Driver {
        call: call.trim_end_matches("_v2"),
        code,
        message: format!("{text} (error {code}){}", advice(code)),
    })
}

fn advice(code: u32) -> &'static str {
    match code {
        3 => "; a process that was forked after it opened a GPU cannot use one",
        34 => "; that is the CUDA toolkit's stub of libcuda, so take its folder off LD_LIBRARY_PATH",
        46 => "; the GPU is in exclusive mode, and another process has it",
        221 | 223 => {
            "; warpline needs the driver's PTX compiler (libnvidia-ptxjitcompiler), and CUDA_DISABLE_PTX_JIT unset"
        }
        222 => "; update the NVIDIA driver",
        803 => "; the driver's library and kernel module differ, as they do after an update until a reboot",
        // The rest are those after which, by the driver's documentation, the process cannot use the GPU.
        702 => "; the display's watchdog stopped a long kernel, and the GPU is lost to this process",
        710 => {
            "; a kernel panicked, and the GPU is lost to this process: standard error has the thread and line"
        }
        700 | 714..=719 | 721 => {
            "; a kernel faulted, and the GPU is lost to this process: the emulator names the thread and line, and so \
             does a build with WARPLINE_PANIC_MESSAGES=1"
        }
        226 | 810 | 911 => "; the GPU is lost to this process",
        _ => "",
    }
}

/// Runs driver calls that wait, allocate or free memory, even while this thread or another captures a CUDA graph.
///
/// By default the driver then refuses such calls with error 900, and spoils the capture. They are harmless to
/// it here: they concern only work that was queued outside any capture.
pub(super) fn despite_capture<R>(calls: impl FnOnce() -> R) -> R {
    let mut mode = bindings::STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: the call swaps `mode` with the thread's own.
    let mut swap = || unsafe { bindings::cuThreadExchangeStreamCaptureMode(&mut mode) } == bindings::SUCCESS;
    let is_swapped = swap();
    let result = calls();
    if is_swapped {
        swap();
    }
    result
}

/// Starts the driver on first use, and returns the number of GPUs, which is at least 1.
pub(in crate::runtime) fn gpu_count() -> Result<usize> {
    static COUNT: OnceLock<Result<usize, String>> = OnceLock::new();
    COUNT.get_or_init(start).clone().map_err(|reason| Error::NoGpu { reason })
}

fn start() -> Result<usize, String> {
    let (mut version, mut count) = (0, 0);
    if !bindings::is_installed() {
        return Err("the NVIDIA driver (libcuda) is not installed; install it, or use the CPU device".into());
    }
    // SAFETY: the functions only write the two integers.
    unsafe {
        call!(cuDriverGetVersion(&mut version))
            .map_err(|error| format!("the NVIDIA driver does not start: {error}"))?;
        check_version(version)?;
        match bindings::cuInit(0) {
            bindings::ERROR_NO_DEVICE => Ok(()),
            code => check("cuInit", code).and_then(|()| call!(cuDeviceGetCount(&mut count))),
        }
        .map_err(|error| format!("the NVIDIA driver does not start: {error}{}", visible_devices()))?;
    }
    if count < 1 {
        return Err(format!("the NVIDIA driver shows no GPU{}", visible_devices()));
    }
    Ok(count as usize)
}

fn visible_devices() -> String {
    let list = std::env::var_os("CUDA_VISIBLE_DEVICES");
    list.map(|list| format!(", and CUDA_VISIBLE_DEVICES is {list:?}")).unwrap_or_default()
}

fn check_version(version: i32) -> Result<(), String> {
    if version >= OLDEST_DRIVER {
        return Ok(());
    }
    let (major, minor) = (version / 1000, version % 1000 / 10);
    Err(format!(
        "the NVIDIA driver supports CUDA {major}.{minor}, and warpline needs 12.0; update to driver 525 or later"
    ))
}

#[test]
fn an_old_driver_is_refused_by_its_version() {
    assert!(check_version(11_080).unwrap_err().contains("CUDA 11.8"));
    assert_eq!(check_version(12_000), Ok(()));
}
