//! Commands under `ulimit -d` and `ulimit -v`.

use std::fs;

use super::{Run, Sandbox};
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            aligned_text_takes_no_memory_for_each_row;
        slow:
            a_thread_may_fail_at_any_point_of_its_start,
            every_command_ends_in_order_under_any_limit;
    ]
}

fn limited(sandbox: &Sandbox, limit: &str, mib: usize, call: &str) -> Run {
    sandbox.shell(&format!(
        "ulimit {limit} {}; RAYON_NUM_THREADS=2 exec warpline {call} --device cpu",
        mib << 10
    ))
}

/// The C library may add a line of its own.
#[track_caller]
fn assert_out_of_memory(run: &Run) {
    let says_so =
        run.stderr.lines().any(|line| line.starts_with("warpline: ") && line.contains("out of memory"));
    assert!(run.status == Some(1) && says_so, "{:?}: {}", run.status, run.stderr);
}

fn a_thread_may_fail_at_any_point_of_its_start() -> Outcome {
    // Page by page, over what one more thread takes.
    let sandbox = Sandbox::with([("m", "1")]);
    for kib in (4096..6400).step_by(4) {
        assert_out_of_memory(
            &sandbox.shell(&format!("ulimit -d {kib}; RAYON_NUM_THREADS=8 exec warpline jagged m")),
        );
    }
    Ok(())
}

fn every_command_ends_in_order_under_any_limit() -> Outcome {
    let inputs = [
        ("forest", "(a:1,b:2)c;\n".repeat(40_000)),
        ("m", ("1 ".repeat(700) + "\n").repeat(700)),
        ("rows", "1\n".repeat(100_000)),
        ("words", ("é".repeat(1000) + "\n").repeat(1000)),
    ];
    let sandbox = Sandbox::with(inputs);
    // Below this, the system cannot even load the program.
    let loads = (1..1000).find(|&mib| limited(&sandbox, "-v", mib, "--version").status == Some(0)).unwrap();
    for (limit, least) in [("-d", 2), ("-v", loads + 1)] {
        for call in [
            "tree forest -o out.csv",
            "crossover words --rate 1 --seed 1 -o out.txt",
            "jagged rows --format text -o out.txt",
            "stencil m -o out.png",
            "pack m -o out.npz",
        ] {
            let out = call.rsplit(' ').next().unwrap();
            fs::write(sandbox.path(out), "old")?;
            let fails = |mib| {
                let run = limited(&sandbox, limit, mib, call);
                assert_eq!(sandbox.names().len(), 5, "{limit} {mib} {call}");
                if run.status != Some(0) {
                    assert_out_of_memory(&run);
                    assert_eq!(sandbox.read(out), b"old");
                }
                run.status != Some(0)
            };
            let failures = (0..30).take_while(|step| fails(least + step * step / 2)).count();
            assert!((1..30).contains(&failures), "{limit} {call}: {failures}");
            fs::remove_file(sandbox.path(out))?;
        }
    }
    Ok(())
}

fn aligned_text_takes_no_memory_for_each_row() -> Outcome {
    // The rows are long enough to go to a temporary file.
    const ROWS: usize = 500_000;
    let name = "é".repeat(50);
    let sandbox = Sandbox::with([(name.as_str(), "1\n".repeat(ROWS - 1) + "-2.25\n")]);
    let text = limited(&sandbox, "-d", 128, &format!("jagged {name} --stats sum --format text")).stdout();
    let line = |file: &str, row: &str, sum: &str| format!("{file:50}  {row:>6}  {sum:>5}");
    let rows = (0..ROWS).map(|row| line(&name, &row.to_string(), if row + 1 < ROWS { "1" } else { "-2.25" }));
    assert!(text.lines().eq([line("file", "row", "sum")].into_iter().chain(rows)));
    Ok(())
}
