//! Other compilers.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::sandbox::{BUILDER, Sandbox, assert_holds, manifest, stderr, succeeded, write};

#[test]
#[ignore = "needs the PTX tools"]
fn an_untested_compiler_is_named_as_the_likely_cause() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("suspect", "", "missing");
    assert!(!package.failure("build").contains("likely cause"));

    let real = env::var("WARPLINE_TOOLCHAIN").map_or("rustc".into(), |folder| folder + "/bin/rustc");
    let later = sandbox.folder("later");
    let rustc = format!("#!/bin/sh\n[ $1 = --version ] && echo rustc 1.99.0 || exec '{real}' \"$@\"\n");
    later.write("bin/rustc", &rustc);
    fs::set_permissions(later.0.join("bin/rustc"), fs::Permissions::from_mode(0o755)).unwrap();
    let said = package.failure(&format!("WARPLINE_TOOLCHAIN={} build", later.0.display()));
    assert_holds(&said, &["likely cause is the compiler", "this is 1.99.0", "rust=1.95.0"]);
}

const SUM: &str = "#![no_std]
use warpline_device::{Slice, SliceMut, block, kernel, thread};
kernel! {
    pub fn sum(x: Slice<u32>, y: SliceMut<u32>) {
        y.atomic_add(0, block::reduce(x.read(thread::index_1d()), |a, b| a + b));
    }
}";

/// CI runs this one with the newest tested compiler. It uses the command, and the user's own registry.
#[test]
#[ignore = "needs the PTX tools"]
fn the_device_crate_compiles_without_a_warning() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sum");
    let tables = format!("[dependencies]\nwarpline-device.path = '{BUILDER}/../device'");
    write(&folder.join("Cargo.toml"), &manifest("sum", "0.1.0", &tables));
    write(&folder.join("src/lib.rs"), SUM);
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpline-builder"));
    let output =
        succeeded(command.arg(&folder).arg(folder.join("sum.ptx")).env_remove("OUT_DIR").output().unwrap());
    assert_eq!(stderr(&output), "");
    let ptx = fs::read_to_string(folder.join("sum.ptx")).unwrap();
    assert_holds(&ptx, &[".entry sum", ".shared", "shfl.sync", "bar"]);
    assert!(!folder.join("Cargo.lock").exists());
}
