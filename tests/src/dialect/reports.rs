//! What a kernel prints, and what a failing one tells. A failure ends a process's use of its GPU, and the driver
//! prints past the test harness, so each case runs this binary again.

use std::process::Command;

use warpline::Device;
use warpline_cuda_std_kernels::memory;

use super::runner::{OPTIONS, PLAIN, Runner, Shape};
use crate::harness::{Outcome, Trial, on_gpu};

/// Tells the second process which case to run.
const CASE: &str = "WARPLINE_REPORT_CASE";

pub fn tests() -> Vec<Trial> {
    let name = |way| format!("dialect::reports::{way}");
    let on_the_host = move || Ok(check(&name("emulator"), &Device::emulator(), "")?);
    vec![
        Trial::test(name("emulator"), on_the_host),
        on_gpu(name("gpu"), move |device| check(&name("gpu"), device, PLAIN), !PLAIN.is_empty()),
        on_gpu(
            name("gpu_with_options"),
            move |device| check(&name("gpu_with_options"), device, OPTIONS),
            !OPTIONS.is_empty(),
        ),
    ]
}

fn check(test: &str, device: &Device, ptx: &'static str) -> Outcome {
    if let Ok(case) = std::env::var(CASE) {
        let (values, case) = (device.upload(&[3_u32, 4])?, case.parse::<u32>()?);
        return Ok(launch!(
            &Runner::new(device, ptx),
            memory::report,
            Shape::blocks(3, 8),
            value(case),
            slice(&values)
        )?);
    }
    let thread = if ptx.is_empty() { "block 2, thread 1" } else { "block: [2,0,0], thread: [1,0,0]" };
    let failure = |message| [message, thread, "memory.rs:"];
    let unexplained = ["a kernel faulted", "WARPLINE_PANIC_MESSAGES=1", "emulator"];
    let has_messages = ptx != PLAIN || ptx.is_empty();
    let cases = [
        ["100%d of [3, 4] from 17\n", "test result: ok", ""],
        failure("[0] + 1 == 7 (left: 4, right: 7)"),
        if has_messages { failure("the len is 2 but the index is 9") } else { unexplained },
        if has_messages { failure("no way 3") } else { unexplained },
    ];
    for (case, words) in cases.into_iter().enumerate() {
        let output = Command::new(std::env::current_exe()?)
            .args(["--exact", test])
            .env(CASE, case.to_string())
            .output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        assert!(words.iter().all(|word| printed.contains(word)), "{printed} lacks {words:?}");
        assert_eq!(output.status.success(), case == 0, "{printed}");
    }
    Ok(())
}
