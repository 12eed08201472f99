//! Loading the driver, and its errors.

use std::ffi::CStr;
use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUresult};

use crate::error::{Error, Result};

/// CUDA 12.0, as `cuDriverGetVersion` writes it. Older drivers lack functions that the bindings name.
const OLDEST_DRIVER: i32 = 12_000;

/// Calls a driver function, and turns a failure into an [`Error`]. Use it in an `unsafe` block.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::cuda::driver::check(stringify!($function), cudarc::driver::sys::$function($($argument),*))
    };
}
pub(super) use call;

pub(super) fn check(call: &'static str, result: CUresult) -> Result<()> {
    if result == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = std::ptr::null();
    // SAFETY: the driver is loaded, since it gave `result`. It sets `text` to null or a static string.
    let text = unsafe {
        sys::cuGetErrorString(result, &mut text);
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    let code = result as u32;
    Err(Error::Driver {
        call: call.trim_end_matches("_v2"),
        code,
        message: format!("{text} (error {code}){}", advice(code)),
    })
}

fn advice(code: u32) -> &'static str {
    match code {
        // The errors that the driver's documentation lists as leaving the process unable to use the GPU.
        700 | 702 | 710 | 714..=719 => {
            "; a kernel faulted, and the GPU is lost to this process: the emulator names the thread and line"
        }
        222 => "; update the NVIDIA driver",
        _ => "",
    }
}

/// Starts the driver on first use, and returns the number of GPUs, which is at least 1.
pub(in crate::backend) fn gpu_count() -> Result<usize> {
    static COUNT: OnceLock<Result<usize, String>> = OnceLock::new();
    COUNT.get_or_init(start).clone().map_err(|reason| Error::NoGpu { reason })
}

fn start() -> Result<usize, String> {
    let (mut version, mut count) = (0, 0);
    // SAFETY: the library is asked for before any function of it, because cudarc panics without it.
    // The functions only write the two integers.
    unsafe {
        if !sys::is_culib_present() {
            return Err(
                "the NVIDIA driver (libcuda) is not installed; install it, or use the CPU device".into()
            );
        }
        call!(cuDriverGetVersion(&mut version))
            .map_err(|error| format!("the NVIDIA driver does not start: {error}"))?;
        check_version(version)?;
        match sys::cuInit(0) {
            CUresult::CUDA_ERROR_NO_DEVICE => Ok(()),
            result => check("cuInit", result).and_then(|()| call!(cuDeviceGetCount(&mut count))),
        }
        .map_err(|error| format!("the NVIDIA driver does not start: {error}"))?;
    }
    match (count, std::env::var("CUDA_VISIBLE_DEVICES")) {
        (1.., _) => Ok(count as usize),
        (_, Ok(list)) => Err(format!("the NVIDIA driver shows no GPU, and CUDA_VISIBLE_DEVICES is {list:?}")),
        _ => Err("the NVIDIA driver shows no GPU".into()),
    }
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
