//! `jagged` and `pack` on input that takes many chunks.

use std::fmt::Write as _;

use warpline::Device;

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        every_device:
            a_bad_cell_in_the_last_file_leaves_the_output_as_it_was,
            quantiles_and_packed_files_are_those_of_the_cpu;
        once:
            equal_headers_are_held_once,
            results_that_go_into_the_input_are_not_read,
            rows_that_rest_on_a_guess_are_not_shown_without_a_word,
            pack_needs_no_gpu;
        slow:
            text_arrays_and_packed_files_need_less_memory_than_their_numbers;
    ]
}

/// Under this limit, a device parses the least batches, of 512 KiB.
const LIMIT: &str = "--memory-limit 32M";

/// So many rows of one number take more than a chunk.
const MANY: usize = 2_200_000;

/// About `kib` KiB in rows of two to four numbers.
fn table(kib: usize, seed: u64) -> String {
    let (mut random, mut text) = (fastrand::Rng::with_seed(seed), String::new());
    for _ in 0..2 * kib {
        (0..random.usize(2..5)).for_each(|_| write!(text, "{:170} ", random.i32(..)).unwrap());
        text.push('\n');
    }
    text
}

fn a_bad_cell_in_the_last_file_leaves_the_output_as_it_was(device: &Device) -> Outcome {
    let bad = table(1, 2) + "1 2 three\n";
    let files = [
        ("d/1", "a b c d\n".to_owned() + &table(1200, 1)),
        ("d/2", bad),
        ("out.csv", "old".into()),
        ("out.npz", "old".into()),
    ];
    let sandbox = Sandbox::with(files);
    for call in ["jagged d -o out.csv", "jagged d --per column", "pack d -o out.npz"] {
        sandbox.run(&format!("{call} {LIMIT} --device {device}")).assert_refused(&["2:3:5: found `three`"]);
    }
    assert_eq!(sandbox.names(), ["d", "out.csv", "out.npz"]);
    assert_eq!([sandbox.read("out.csv"), sandbox.read("out.npz")], [b"old"; 2]);
    Ok(())
}

fn quantiles_and_packed_files_are_those_of_the_cpu(device: &Device) -> Outcome {
    let long_row = table(600, 3).replace('\n', "");
    let files = [
        ("d/1", table(3, 1)),
        ("d/2", "x y\n".to_owned() + &table(600, 2)),
        ("d/3", String::new()),
        ("d/4", long_row),
    ];
    let sandbox = Sandbox::with(files);
    let run = |call: &str, device: &str| {
        let run = sandbox.run(&format!("{call} {LIMIT} --device {device}"));
        assert!(run.status == Some(0) && run.stderr.contains("skipped the title"), "{}", run.stderr);
        (run.stdout, run.stderr)
    };
    let calls = ["row", "file", "file-column", "all"]
        .map(|per| format!("jagged d --per {per} --stats count,argmax,sum,median,p10"));
    for call in calls.iter().map(String::as_str).chain(["pack d -o -"]) {
        assert!(run(call, &device.to_string()) == run(call, "cpu"), "{call}");
    }
    Ok(())
}

fn text_arrays_and_packed_files_need_less_memory_than_their_numbers() -> Outcome {
    // 2^24 numbers take 128 MiB.
    let header = format!("{:117}\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (16777216,), }");
    let array = [&b"\x93NUMPY\x01\0\x76\0"[..], header.as_bytes(), &vec![1; 1 << 24]].concat();
    let sandbox =
        Sandbox::with([("lines", ("1 ".repeat(15) + "1\n").repeat(1 << 20).into_bytes()), ("array", array)]);
    let run = |call: &str| {
        sandbox.shell(&format!("ulimit -d 125000; RAYON_NUM_THREADS=2 exec warpline {call}")).stdout()
    };
    assert!(run("jagged lines --per column --stats sum").ends_with("15,1048576\n"));
    run("pack array -o array.npz");
    for input in ["array --per all", "array.npz --per file"] {
        assert!(run(&format!("jagged {input} --stats sum")).ends_with("16777216\n"), "{input}");
    }
    Ok(())
}

fn equal_headers_are_held_once() -> Outcome {
    let sandbox = Sandbox::with([("wide", "a,".repeat(1999) + "a\n" + &"1,".repeat(1999) + "1\n")]);
    // A copy of each name would take 56 bytes, and 45 MB in all.
    let call = format!("jagged {} --header --per column --stats sum", "wide ".repeat(400));
    let run = sandbox.shell(&format!("ulimit -d 40000; RAYON_NUM_THREADS=1 exec warpline {call}"));
    assert!(run.stdout().ends_with("a,400\n"));
    Ok(())
}

fn results_that_go_into_the_input_are_not_read() -> Outcome {
    // The first chunk completes many results, which are written before the last file is read.
    let sandbox =
        Sandbox::with([("d/1", "1,".repeat(20_000)), ("d/2", "1\n".repeat(2 * MANY)), ("d/3", "5\n".into())]);
    sandbox.shell("warpline jagged d --per file-column --stats sum >> d/3").stdout();
    assert!(sandbox.read("d/3").ends_with(format!("d/2,0,{}\nd/3,0,5\n", 2 * MANY).as_bytes()));
    Ok(())
}

fn rows_that_rest_on_a_guess_are_not_shown_without_a_word() -> Outcome {
    let sandbox = Sandbox::with([("t", "1,234;5\n".to_owned() + &"1\n".repeat(MANY))]);
    let run = sandbox.shell("set -o pipefail; warpline jagged t | head -n 2 > /dev/null");
    run.assert_refused(&["t:1", "1,234", "--decimal"]);
    Ok(())
}

fn pack_needs_no_gpu() -> Outcome {
    let sandbox = Sandbox::with([("m", "1 2")]);
    let run =
        super::finish(sandbox.command("pack m -o m.npz --device gpu").env("CUDA_VISIBLE_DEVICES", ""), b"");
    assert!(run.status == Some(0) && run.stderr.contains("running on the CPU"), "{}", run.stderr);
    assert_eq!(sandbox.run("jagged m.npz --per all --stats sum").stdout(), "sum\n3\n");
    Ok(())
}
