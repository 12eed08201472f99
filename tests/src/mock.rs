//! Runs a test in a process of its own, whose libcuda is `tests/mock-driver`.

use std::ffi::{CString, c_char};
use std::process::Command;

use crate::harness::{Outcome, Trial};

const IS_CHILD: &str = "WARPLINE_TEST_ON_MOCK";

/// The mock driver of this process.
pub struct Mock(libloading::Library);

impl Mock {
    /// Replaces the mock's settings, which its documentation lists.
    pub fn set(&self, settings: &str) {
        let settings = CString::new(settings).expect("the settings are text");
        // SAFETY: the function has this type, and takes a C string.
        unsafe { self.0.get::<unsafe extern "C" fn(*const c_char)>("mock_set").unwrap()(settings.as_ptr()) }
    }

    /// Acts as if the graph that `capturing=1` records was destroyed.
    pub fn destroy_captured_graph(&self) {
        // SAFETY: the function has this type.
        unsafe { self.0.get::<extern "C" fn()>("mock_destroy_captured_graph").unwrap()() }
    }

    /// The handle of this thread's current context, or 0.
    pub fn current_context(&self) -> usize {
        let mut context = 0;
        // SAFETY: the function has this type.
        unsafe { self.0.get::<extern "C" fn(&mut usize) -> u32>("cuCtxGetCurrent").unwrap()(&mut context) };
        context
    }

    /// Makes a GPU's context current on this thread, as another library would.
    pub fn push_context(&self, gpu: usize) {
        // SAFETY: the function has this type.
        unsafe { self.0.get::<extern "C" fn(usize) -> u32>("cuCtxPushCurrent_v2").unwrap()(gpu + 1) };
    }
}

/// Whether the driver must be left alone until the test has set up the mock.
pub fn is_mocked() -> bool {
    std::env::var_os(IS_CHILD).is_some()
}

/// A test on the mock driver, with `CUDA_VISIBLE_DEVICES` set to nothing, which the mock ignores.
pub fn mocked(name: String, test: fn(&Mock) -> Outcome) -> Vec<Trial> {
    let trial = Trial::test(name.clone(), move || {
        if is_mocked() {
            // SAFETY: the library is our mock, which has no initialisers.
            return Ok(test(&Mock(unsafe { libloading::Library::new("libcuda.so") }?))?);
        }
        let folder = tempfile::tempdir()?;
        std::fs::write(
            folder.path().join("libcuda.so"),
            include_bytes!(concat!(env!("OUT_DIR"), "/libcuda.so")),
        )?;
        let output = Command::new(std::env::current_exe()?)
            .args(["--exact", &name])
            .envs([(IS_CHILD, "1"), ("CUDA_VISIBLE_DEVICES", "")])
            .env("LD_LIBRARY_PATH", folder.path())
            .output()?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() && text.contains(" 1 passed") { Ok(()) } else { Err(text.into()) }
    });
    vec![trial.with_ignored_flag(!cfg!(target_os = "linux"))]
}
