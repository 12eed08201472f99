//! What holds for every command.

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_wrong_call_exits_with_2,
            the_flag_wins_over_the_variable_and_timings_name_the_device,
            a_missing_gpu_is_explained_and_never_replaced,
            an_error_is_one_line_whatever_the_name,
            completions_know_the_commands_and_flags;
    ]
}

fn a_wrong_call_exits_with_2() -> Outcome {
    let sandbox = Sandbox::with([("m", "1")]);
    for call in [
        "",
        "nonsense",
        "stencil",
        "stencil m --device gpu:x",
        "stencil m -o m.npy --format json",
        "pack m -o m.npz --format csv",
        "jagged m --stats sum,min,sum",
        "jagged m -o out.tsv",
        "jagged m -o out.csv.gz",
        "jagged m --memory-limit 512",
        "jagged m --memory-limit lots",
    ] {
        assert_eq!(sandbox.run(call).status, Some(2), "{call}");
    }
    Ok(())
}

fn the_flag_wins_over_the_variable_and_timings_name_the_device() -> Outcome {
    let sandbox = Sandbox::with([("m", "1")]);
    for (flag, device) in [("", "emulator"), ("--device cpu", "cpu"), ("--device auto", "cpu")] {
        let mut command = sandbox.command(&format!("stencil m --timings {flag}"));
        let run = super::finish(command.env("WARPLINE_DEVICE", "emulator"), b"");
        assert_eq!(run.stdout(), "4\n");
        for word in [&format!("device {device},"), "read", "upload", "kernel", "download"] {
            assert!(run.stderr.contains(word), "{}", run.stderr);
        }
    }
    Ok(())
}

fn a_missing_gpu_is_explained_and_never_replaced() -> Outcome {
    let sandbox = Sandbox::with([("m", "1"), ("out", "old")]);
    let run = |call| super::finish(sandbox.command(call).env("CUDA_VISIBLE_DEVICES", ""), b"");
    run("stencil m -o out --device gpu").assert_refused(&["no usable GPU"]);
    assert_eq!(sandbox.read("out"), b"old");

    let devices = run("devices --format json").json();
    let status = |index: usize| [&devices[index]["device"], &devices[index]["status"]];
    assert_eq!([0, 1, 2].map(status), [["gpu", "missing"], ["cpu", "ready"], ["emulator", "ready"]]);
    assert_ne!(devices[0]["description"], "");
    Ok(())
}

fn an_error_is_one_line_whatever_the_name() -> Outcome {
    let sandbox = Sandbox::new();
    super::finish(sandbox.command("stencil").arg("two\nlines"), b"").assert_refused(&["two\\nlines"]);
    Ok(())
}

fn completions_know_the_commands_and_flags() -> Outcome {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).stdout();
        assert!(script.contains("xorsum") && script.contains("keep-blank"), "{shell}");
        if ["bash", "zsh", "fish"].contains(&shell) {
            for value in ["emulator", "semicolon", "file-column", "subtree_sum"] {
                assert!(script.contains(value), "{shell}: {value}");
            }
        }
    }
    Ok(())
}
