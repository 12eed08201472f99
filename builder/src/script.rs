//! Talks to the cargo that runs us, if we are a build script.

use std::env;
use std::path::{Path, PathBuf};

pub fn is_running() -> bool {
    env::var_os("OUT_DIR").is_some() && env::var_os("TARGET").is_some()
}

pub fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").unwrap_or_default().into()
}

pub fn warn(message: &str) {
    match is_running() {
        true => message.lines().for_each(|line| println!("cargo::warning={line}")),
        false => eprintln!("warning: {message}"),
    }
}

/// Has the build script run again when this file changes, and at every build while the file is missing.
pub fn watch_file(path: &Path) {
    if is_running() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// Has the build script run again when this environment variable changes.
pub fn watch_variable(name: &str) {
    if is_running() {
        println!("cargo::rerun-if-env-changed={name}");
    }
}
