//! Turns functions into tests for each device, and shows those that cannot run here as ignored.

use std::path::PathBuf;
use std::process::ExitCode;

use libtest_mimic::Arguments;
pub use libtest_mimic::Trial;
use warpline::{Device, DeviceKind};

pub use crate::dialect::runner::{every_runner, gpu_runners};
pub use crate::mock::mocked;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Lists a module's tests, by the function of this module that says where each runs:
/// `tests![every_device: a, b; once: c]`. A test that is not listed is dead code, which fails CI.
macro_rules! tests {
    ($($place:ident: $($test:ident),+);+ $(;)?) => {{
        let module = module_path!().trim_start_matches("integration::");
        let mut trials = Vec::new();
        $($(trials.extend($crate::harness::$place(format!("{module}::{}", stringify!($test)), $test));)+)+
        trials
    }};
}

/// A test that chooses its own device, or needs none.
pub fn once(name: String, test: fn() -> Outcome) -> Vec<Trial> {
    vec![Trial::test(name, move || Ok(test()?))]
}

/// A test for the CPU, the emulator and the GPU.
pub fn every_device(name: String, test: fn(&Device) -> Outcome) -> Vec<Trial> {
    on_each(&name, test, true)
}

/// As [`once`], for a test that takes many seconds. It runs only with `WARPLINE_SLOW_TESTS=1`, which CI sets.
pub fn slow(name: String, test: fn() -> Outcome) -> Vec<Trial> {
    vec![when_slow(&name, test)]
}

/// As [`every_device`], where the emulator's test is [`slow`].
pub fn slow_on_emulator(name: String, test: fn(&Device) -> Outcome) -> Vec<Trial> {
    let mut trials = every_device(name, test);
    trials[1] = when_slow(trials[1].name(), move || test(&Device::emulator()));
    trials
}

fn when_slow(name: &str, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    Trial::test(format!("{name}::slow"), move || Ok(test()?))
        .with_ignored_flag(!is_set("WARPLINE_SLOW_TESTS"))
}

fn on_each(name: &str, test: fn(&Device) -> Outcome, has_ptx: bool) -> Vec<Trial> {
    let on = |device: &str, open: fn() -> Device| {
        Trial::test(format!("{name}::{device}"), move || Ok(test(&open())?))
    };
    vec![
        on("cpu", Device::cpu),
        on("emulator", Device::emulator),
        on_gpu(format!("{name}::gpu"), test, has_ptx),
    ]
}

/// A test of `warpline-test-kernels`, for the CPU, the emulator and, if that crate was built with PTX, the GPU.
pub fn own_kernels(name: String, test: fn(&Device) -> Outcome) -> Vec<Trial> {
    on_each(&name, test, warpline_test_kernels::HAS_PTX)
}

/// A test for the GPU alone.
pub fn gpu(name: String, test: fn(&Device) -> Outcome) -> Vec<Trial> {
    vec![on_gpu(format!("{name}::gpu"), test, true)]
}

/// A test that needs tens of GiB on a GPU. It runs only with `WARPLINE_LARGE_TESTS=1`.
pub fn large(name: String, test: fn(&Device) -> Outcome) -> Vec<Trial> {
    let trial = on_gpu(format!("{name}::large"), test, true);
    vec![if is_set("WARPLINE_LARGE_TESTS") { trial } else { trial.with_ignored_flag(true) }]
}

pub fn on_gpu(name: String, test: impl FnOnce(&Device) -> Outcome + Send + 'static, has_ptx: bool) -> Trial {
    let can_run = has_ptx && !crate::mock::is_mocked() && Device::gpu_count().is_ok();
    Trial::test(name, move || Ok(test(&Device::gpu(0)?)?))
        .with_ignored_flag(!can_run && !is_set("WARPLINE_REQUIRE_GPU"))
}

fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| value == "1")
}

/// `large` on the CPU and the GPU, and `small` on the emulator, which is a thousand times slower.
pub fn scaled(device: &Device, small: usize, large: usize) -> usize {
    if device.kind() == DeviceKind::Emulator { small } else { large }
}

/// The `warpline` binary: beside this one, or where cargo puts it.
pub fn binary() -> PathBuf {
    let own = std::env::current_exe().expect("the test binary has a path");
    let name = format!("warpline{}", std::env::consts::EXE_SUFFIX);
    let mut places = own.ancestors().skip(1).take(2).map(|folder| folder.join(&name));
    places.find(|path| path.is_file()).expect("the warpline binary is missing: run `cargo build` first")
}

/// Asserts that `result` is an error of one line that holds all of `words`.
#[track_caller]
pub fn assert_refused<T>(result: warpline::Result<T>, words: &[&str]) {
    let message = result.err().unwrap_or_else(|| panic!("expected an error with {words:?}")).to_string();
    assert!(
        words.iter().all(|word| message.contains(word)) && !message.contains('\n'),
        "{message:?} lacks {words:?}"
    );
}

/// Asserts equality, naming only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(
    found: &[T],
    expected: &[T],
    case: impl std::fmt::Display,
) {
    assert_eq!(found.len(), expected.len(), "{case}: the lengths differ");
    // Slices of integers are compared by `memcmp`, which is fast without optimisation too.
    if found != expected
        && let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected)
    {
        panic!("{case}: element {at} is {:?}, not {:?}", found[at], expected[at]);
    }
}

pub fn run(groups: impl IntoIterator<Item = Vec<Trial>>) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), groups.into_iter().flatten().collect()).exit_code()
}
