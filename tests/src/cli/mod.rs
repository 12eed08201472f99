//! The `warpline` binary, run as a user runs it.

mod bench;
mod common;
mod crossover;
mod inputs;
mod jagged;
#[cfg(unix)]
mod manual;
mod memory_limit;
#[cfg(target_os = "linux")]
mod out_of_memory;
#[cfg(target_os = "linux")]
mod output;
mod pack;
mod stencil;
#[cfg(target_os = "linux")]
mod streaming;
mod tree;
mod xorsum;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::harness::{self, Trial};

pub fn tests() -> Vec<Trial> {
    let mut tests = vec![
        bench::tests(),
        common::tests(),
        crossover::tests(),
        inputs::tests(),
        jagged::tests(),
        memory_limit::tests(),
        pack::tests(),
        stencil::tests(),
        tree::tests(),
        xorsum::tests(),
    ];
    #[cfg(target_os = "linux")]
    tests.extend([out_of_memory::tests(), output::tests(), streaming::tests()]);
    #[cfg(unix)]
    tests.push(manual::tests());
    tests.into_iter().flatten().collect()
}

/// A temporary folder to run the binary in.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds these files.
    fn with<'a>(files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>) -> Self {
        let sandbox = Self::new();
        for (name, content) in files {
            let path = sandbox.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in the folder, hidden ones too, sorted.
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary with these arguments, which are split at blanks.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(harness::binary());
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("WARPLINE_DEVICE")
            .env_remove("WARPLINE_MEMORY_LIMIT");
        command
    }

    /// Runs a script in which `warpline` is the binary.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Run {
        let script = format!("PATH=\"$0:$PATH\"; unset WARPLINE_DEVICE WARPLINE_MEMORY_LIMIT\n{script}");
        let mut bash = Command::new("bash");
        bash.args(["-c", &script]).arg(harness::binary().parent().unwrap());
        finish(bash.current_dir(self.0.path()), b"")
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_with(arguments, "")
    }

    fn run_with(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Run {
        finish(&mut self.command(arguments), stdin.as_ref())
    }
}

/// What a finished command left behind.
struct Run {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that fails early does not read all of its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    fn stdout(&self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        String::from_utf8(self.stdout.clone()).unwrap()
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout()).unwrap()
    }

    /// Asserts exit status 1, no results, and an error of one line that holds all of `words`.
    #[track_caller]
    fn assert_refused(&self, words: &[&str]) {
        let named = words.iter().all(|word| self.stderr.contains(word)) && self.stderr.lines().count() == 1;
        assert!(
            self.status == Some(1) && self.stdout.is_empty() && named,
            "{:?}: {}",
            self.status,
            self.stderr
        );
    }
}
