//! Compiles the mock driver as a shared library, which cargo cannot hand to a test by itself.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=mock-driver/src");
    let variable = |name| env::var(name).expect("cargo sets it");
    let status = Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", "--target", &variable("TARGET")])
        .args(["mock-driver/src/lib.rs", "-o"])
        .arg(Path::new(&variable("OUT_DIR")).join("libcuda.so"))
        .status();
    assert!(status.is_ok_and(|status| status.success()), "the mock driver does not compile");
}
