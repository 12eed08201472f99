//! What a user and an editor see when the kernels do not compile.

use serde_json::Value;
use warpline_builder::{Builder, CudaBuilder, CudaBuilderError};

use crate::sandbox::{Package, Sandbox, assert_holds, builder_of, kernel};

const GPU_ONLY: &str = "7; #[cfg(target_os = \"cuda\")] pub const LETTER: u32 = 'x'";

/// The errors that an editor would show, each with its line.
fn editor_errors(package: &Package) -> Vec<(u64, String)> {
    let output = package.cargo("check --release --lib --message-format=json");
    assert!(!output.status.success());
    let lines = String::from_utf8(output.stdout).unwrap();
    let messages = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["message"].take());
    let place =
        |error: Value| Some((error["spans"][0]["line_start"].as_u64()?, error["message"].as_str()?.into()));
    messages.filter(|message| message["level"] == "error").filter_map(place).collect()
}

#[test]
#[ignore = "needs the PTX tools"]
fn embed_shows_the_compilers_errors() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("typo", "", "7u32.pw(1)");
    assert_holds(&package.failure("build"), &["error[E0599]", "--> src/lib.rs:3:", "similar name"]);
    let errors = editor_errors(&package);
    assert!(errors.iter().any(|(line, text)| *line == 3 && text.starts_with("no method")), "{errors:?}");

    package.write("src/lib.rs", &kernel("7"));
    assert_eq!(package.value("run"), 7);
}

#[test]
#[ignore = "needs the PTX tools"]
fn embed_shows_errors_that_only_the_gpu_build_has() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("gpu_only", "", GPU_ONLY);
    assert_holds(&editor_errors(&package)[0].1, &["GPU build failed: src/lib.rs:3:", "mismatched types"]);
    assert_holds(&package.failure("check"), &["error[E0308]", "expected `u32`, found `char`"]);

    package.edit("src/lib.rs", "include_str!(env!(\"WARPLINE_PTX\"))", "\"\"");
    assert_holds(&package.failure("build --message-format=json"), &["error[E0308]"]);
}

#[test]
#[ignore = "needs the PTX tools"]
fn a_build_script_that_ignores_a_failure_tries_again() {
    let sandbox = Sandbox::enter();
    let package = sandbox.embedding("lenient", "", GPU_ONLY);
    package.edit("build.rs", ".embed()", ".try_embed().ok()");
    assert_eq!(package.ptx("run"), "none");
    package.write("src/lib.rs", &kernel("8"));
    assert_eq!(package.value("run"), 8);
}

#[test]
fn an_unknown_architecture_is_refused_with_the_known_ones() {
    let error = Builder::new("kernels").arch("sm_70").build().unwrap_err();
    assert_holds(&error.to_string(), &["kernels", "`sm_70`", "sm_75, sm_80"]);
}

#[test]
fn a_missing_folder_is_named_in_words() {
    let error = CudaBuilder::new("no-such-kernels").build().unwrap_err();
    assert!(matches!(error, CudaBuilderError::CratePathDoesntExist(_)));
    assert_holds(&format!("{error:?}"), &["/no-such-kernels does not exist"]);
}

#[test]
#[ignore = "needs the PTX tools"]
fn what_is_left_of_rust_cudas_compiler_comes_with_its_remedy() {
    let sandbox = Sandbox::enter();
    let old = "#![no_std]\n#![feature(register_attr)]\n#![register_attr(nvvm_internal)]";
    let kernels = sandbox.library("dated", "", old);
    let host = sandbox.host("porting", "", &builder_of(&kernels));
    assert_holds(&host.failure("build"), &["Remove `feature(register_attr)`"]);

    sandbox.library("cuda_std", "", old);
    sandbox.library("dated", "[dependencies]\ncuda_std.path = '../cuda_std'", "#![no_std]");
    assert_holds(&host.failure("build"), &["rust-cuda's own `cuda_std`", "warpline-cuda-std"]);
}
