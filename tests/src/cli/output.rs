//! An output file appears whole or not at all, and streams stay streams.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::Sandbox;
use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_link_is_followed_and_permissions_are_kept,
            a_descriptor_is_written_where_it_stands,
            a_place_that_cannot_be_written_is_refused_before_the_input_is_read,
            a_write_that_fails_halfway_leaves_the_old_file,
            a_full_standard_output_is_an_error,
            a_closed_pipe_ends_the_run_quietly,
            a_full_temporary_folder_is_named,
            a_signal_leaves_the_old_file_and_no_other,
            an_ignored_signal_stays_ignored;
    ]
}

/// A matrix whose stencil takes megabytes as text.
fn large_matrix(side: usize) -> String {
    ("0.1234567 ".repeat(side) + "\n").repeat(side)
}

/// Each command that takes `-o`, with each form that it writes.
const WRITERS: [(&str, &[&str]); 7] = [
    ("stencil m", &["txt", "csv", "tsv", "json", "npy", "png"]),
    ("crossover m --rate 1 --seed 1", &["txt", "csv", "tsv", "json", "npy"]),
    ("crossover words --rate 1 --seed 1", &["txt", "csv", "json", "npy"]),
    ("jagged m", &["csv", "json"]),
    ("jagged m --per column --memory-limit 64K --format text", &["txt"]),
    ("tree forest", &["csv", "json"]),
    ("pack m", &["npz"]),
];

/// The calls that write to standard output alone.
const PRINTERS: [&str; 7] = [
    "xorsum m",
    "xorsum m --levels",
    "xorsum m --format json",
    "devices",
    "demo --memory-limit 1M",
    "bench xorsum/root --shrink 65536 --runs 1",
    "completions bash",
];

/// Inputs from which each of the [`WRITERS`] makes more than a kilobyte.
fn inputs() -> Sandbox {
    let row =
        |row: usize| (0..100).map(|column| format!("{} ", row * column % 97)).collect::<String>() + "\n";
    Sandbox::with([
        ("m", (0..100).map(row).collect()),
        ("words", "abcdefgh\n".repeat(500)),
        ("forest", "(a:1,b:2)c;\n".repeat(100)),
    ])
}

/// Every call that can write to standard output, in each form.
fn printing_calls() -> impl Iterator<Item = String> {
    let writers = WRITERS.into_iter().flat_map(|(call, _)| {
        let has_formats = !call.starts_with("pack") && !call.contains("--format");
        let formats = ["", "--format csv", "--format json"].into_iter().take(if has_formats { 3 } else { 1 });
        formats.map(move |format| format!("{call} -o - {format}"))
    });
    writers.chain(PRINTERS.map(String::from))
}

fn a_link_is_followed_and_permissions_are_kept() -> Outcome {
    let sandbox = Sandbox::with([("m", "1"), ("real", "old")]);
    fs::set_permissions(sandbox.path("real"), Permissions::from_mode(0o640))?;
    for (link, target) in [("link", "real"), ("dangling", "new")] {
        symlink(target, sandbox.path(link))?;
        sandbox.shell(&format!("umask 022; warpline stencil m -o {link}")).stdout();
        assert!(sandbox.path(link).is_symlink());
        assert_eq!(sandbox.read(target), b"4\n");
    }
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("real"), mode("new")), (0o640, 0o644));
    assert_eq!(sandbox.names(), ["dangling", "link", "m", "new", "real"]);
    Ok(())
}

fn a_descriptor_is_written_where_it_stands() -> Outcome {
    let sandbox = Sandbox::with([("m", "1"), ("log", "old\n")]);
    sandbox
        .shell("warpline stencil m -o /dev/stdout >> log; warpline stencil m -o /dev/fd/3 3>> log")
        .stdout();
    assert_eq!(sandbox.read("log"), b"old\n4\n4\n");
    assert_eq!(sandbox.run("stencil m -o -").stdout(), "4\n");
    Ok(())
}

fn a_place_that_cannot_be_written_is_refused_before_the_input_is_read() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.run("stencil absent -o nowhere/out").assert_refused(&["nowhere/out: cannot write"]);
    sandbox.run("stencil absent -o .").assert_refused(&["directory"]);
    Ok(())
}

fn a_write_that_fails_halfway_leaves_the_old_file() -> Outcome {
    let sandbox = inputs();
    for (call, extensions) in WRITERS {
        for out in extensions.iter().map(|extension| format!("out.{extension}")) {
            fs::write(sandbox.path(&out), "old")?;
            let run = sandbox.shell(&format!("ulimit -f 1; exec warpline {call} -o {out}"));
            run.assert_refused(&[&out, "cannot write", "File too large"]);
            assert_eq!(sandbox.read(&out), b"old", "{call}");
            fs::remove_file(sandbox.path(&out))?;
            assert_eq!(sandbox.names(), ["forest", "m", "words"], "{call}");
        }
    }
    Ok(())
}

fn a_full_standard_output_is_an_error() -> Outcome {
    let sandbox = inputs();
    for call in printing_calls() {
        let output =
            sandbox.command(&call).stdout(File::options().write(true).open("/dev/full")?).output()?;
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && error.contains("standard output: cannot write"),
            "{call}: {error}"
        );
    }
    sandbox.run("stencil m -o /dev/full").assert_refused(&["/dev/full: cannot write"]);
    Ok(())
}

fn a_closed_pipe_ends_the_run_quietly() -> Outcome {
    let sandbox = inputs();
    for call in printing_calls() {
        let (_, pipe) = std::io::pipe()?;
        let output = sandbox.command(&call).stdout(pipe).output()?;
        let error = String::from_utf8_lossy(&output.stderr);
        let is_quiet = error.lines().all(|line| line.starts_with("warpline: note:"));
        assert!(output.status.success() && is_quiet, "{call}: {error}");
    }
    Ok(())
}

fn a_full_temporary_folder_is_named() -> Outcome {
    for call in ["warpline pack m -o -", "head -c 9000000 /dev/zero | warpline xorsum --levels"] {
        inputs().shell(&format!("ulimit -f 1; {call}")).assert_refused(&["TMPDIR", "File too large"]);
    }
    Ok(())
}

/// The side of a matrix that takes a while to write.
const SIDE: usize = 1000;

/// Starts a run under `env` with `flags`, and sends it `signals` while it is writing its hidden file.
///
/// The run is stopped meanwhile, and repeated if it was too quick for that.
fn signal_while_writing(sandbox: &Sandbox, flags: &str, signals: &[i32]) -> std::io::Result<Child> {
    for _ in 0..100 {
        fs::write(sandbox.path("out"), "old")?;
        let mut child = Command::new("env")
            .args(flags.split(' '))
            .arg(crate::harness::binary())
            .args(["stencil", "m", "-o", "out", "--device", "cpu"])
            .current_dir(sandbox.path("."))
            .stdin(Stdio::null())
            .spawn()?;
        let id = child.id();
        let written = || {
            let hidden = sandbox.names().into_iter().find(|name| name.starts_with('.'))?;
            Some(sandbox.path(&hidden).metadata().ok()?.len() as usize)
        };
        // The shell is started beforehand, so that the signal follows without delay.
        let script = format!("read go && kill -STOP {id}");
        let mut stopper = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn()?;
        while child.try_wait()?.is_none() {
            if written().is_some() {
                std::io::Write::write_all(stopper.stdin.as_mut().unwrap(), b"\n")?;
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        stopper.wait()?;
        let is_early = written().is_some_and(|bytes| bytes < SIDE * SIDE);
        if child.try_wait()?.is_none() {
            let signals = signals.iter().filter(|_| is_early).map(|signal| format!("kill -{signal} {id}; "));
            sandbox.shell(&format!("{}kill -CONT {id}", signals.collect::<String>()));
        }
        if is_early {
            return Ok(child);
        }
        child.wait()?;
    }
    Err(std::io::Error::other("the run was never caught writing"))
}

const HUP: i32 = 1;
const INT: i32 = 2;
const TERM: i32 = 15;

fn a_signal_leaves_the_old_file_and_no_other() -> Outcome {
    let sandbox = Sandbox::with([("m", large_matrix(SIDE))]);
    for (flags, signal) in [HUP, INT, TERM]
        .map(|signal| ("--default-signal", signal))
        .into_iter()
        .chain([("--default-signal --ignore-signal=HUP", TERM)])
    {
        let status = signal_while_writing(&sandbox, flags, &[signal])?.wait()?;
        assert_eq!(sandbox.names(), ["m", "out"], "signal {signal}");
        // The writing goes on until the signal is handled, and on a busy machine it may get to the end.
        let out = sandbox.read("out");
        assert!((out == b"old" && status.signal() == Some(signal)) || is_whole(&out), "{signal}: {status}");
    }
    Ok(())
}

fn an_ignored_signal_stays_ignored() -> Outcome {
    let sandbox = Sandbox::with([("m", large_matrix(SIDE))]);
    assert!(signal_while_writing(&sandbox, "--ignore-signal=HUP,INT", &[HUP, INT])?.wait()?.success());
    assert!(is_whole(&sandbox.read("out")));
    assert_eq!(sandbox.names(), ["m", "out"]);
    Ok(())
}

fn is_whole(stencil: &[u8]) -> bool {
    stencil.iter().filter(|&&byte| byte == b'\n').count() == SIDE
}
