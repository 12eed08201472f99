//! An output file appears whole or not at all, and streams stay streams.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use super::{Sandbox, finish};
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
            an_interruption_leaves_the_old_file_or_the_whole_new_one;
    ]
}

/// A matrix whose stencil takes megabytes as text.
fn large_matrix(side: usize) -> String {
    ("0.1234567 ".repeat(side) + "\n").repeat(side)
}

/// Runs a shell script in which `$0` is the binary.
fn shell(sandbox: &Sandbox, script: &str) -> super::Run {
    let binary = sandbox.command("").get_program().to_owned();
    finish(Command::new("sh").args(["-c", script]).arg(binary).current_dir(sandbox.path(".")), b"")
}

fn a_link_is_followed_and_permissions_are_kept() -> Outcome {
    let sandbox = Sandbox::with([("m", "1"), ("real", "old")]);
    fs::set_permissions(sandbox.path("real"), Permissions::from_mode(0o640))?;
    for (link, target) in [("link", "real"), ("dangling", "new")] {
        symlink(target, sandbox.path(link))?;
        shell(&sandbox, &format!("umask 022; $0 stencil m -o {link}")).stdout();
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
    shell(&sandbox, "$0 stencil m -o /dev/stdout >> log; $0 stencil m -o /dev/fd/3 3>> log").stdout();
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
    let sandbox = Sandbox::with([("m", large_matrix(300).as_str()), ("out.npz", "old"), ("out.txt", "old")]);
    for (command, out) in [("stencil", "out.txt"), ("pack", "out.npz")] {
        let run = shell(&sandbox, &format!("trap '' XFSZ; ulimit -f 100; exec $0 {command} m -o {out}"));
        run.assert_refused(&[out, "cannot write"]);
        assert_eq!(sandbox.read(out), b"old");
    }
    assert_eq!(sandbox.names(), ["m", "out.npz", "out.txt"]);
    Ok(())
}

fn a_full_standard_output_is_an_error() -> Outcome {
    let sandbox = Sandbox::with([("m", "1")]);
    let full = File::options().write(true).open("/dev/full")?;
    let output = sandbox.command("xorsum m").stdout(full).output()?;
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output: cannot write"));
    Ok(())
}

fn a_closed_pipe_ends_the_run_quietly() -> Outcome {
    let sandbox = Sandbox::with([("m", large_matrix(500))]);
    for call in ["stencil m", "xorsum --levels m", "pack m -o -"] {
        let mut child = sandbox.command(call).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        drop(child.stdout.take());
        let output = child.wait_with_output()?;
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{call}");
    }
    Ok(())
}

fn an_interruption_leaves_the_old_file_or_the_whole_new_one() -> Outcome {
    const SIDE: usize = 1500;
    let sandbox = Sandbox::with([("m", large_matrix(SIDE).as_str()), ("out", "old")]);
    let mut child = sandbox.command("stencil m -o out").spawn()?;
    while child.try_wait()?.is_none() {
        if sandbox.names().len() > 2 {
            shell(&sandbox, &format!("kill -INT {}", child.id()));
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.wait()?;
    let out = sandbox.read("out");
    assert!(out == b"old" || out.iter().filter(|&&byte| byte == b'\n').count() == SIDE);
    assert_eq!(sandbox.names(), ["m", "out"]);
    Ok(())
}
