//! The options that reach the compiler, and rust-cuda's rules. One test has all, because it needs its own `core`.

use warpline_builder::Builder;

use crate::sandbox::{Sandbox, assert_holds, gpu_target, manifest, stored};

/// It has no `no_std` line, and stores the line of a call.
const KERNELS: &str = r#"#![deny(warnings, unused)]
#[cfg(target_os = "cuda")]
mod gpu {
    const _: () = assert!(cfg!(all(target_feature = "compute_50", target_feature = "compute_90a")));
    const _: () = assert!(!cfg!(target_feature = "compute_100") && cuda_std::SEES_THE_OPTIONS);
    #[unsafe(no_mangle)]
    unsafe extern "ptx-kernel" fn store(out: *mut u32) {
        unsafe { *out = core::panic::Location::caller().line() + 100 * cfg!(feature = "more") as u32 }
    }
}
"#;

/// All that the builder needs of the real package is its name.
const CUDA_STD: &str = r#"#![no_std]
#![deny(warnings, unused)]
#![cfg(target_os = "cuda")]
extern crate alloc;
use alloc::alloc::{GlobalAlloc, Layout};
pub const SEES_THE_OPTIONS: bool = cfg!(all(warpline_panic_messages, panic = "abort", target_feature = "compute_90"));
struct Heap;
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 { core::ptr::null_mut() }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
#[global_allocator]
static HEAP: Heap = Heap;
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
"#;

const MANIFEST: &str = "[package]
name = 'member'
edition = '2021'
[lib]
crate-type = ['cdylib', 'rlib']
[features]
more = []
[dependencies]
cuda_std = { package = 'warpline-cuda-std', path = '../../warpline-cuda-std' }";

#[test]
#[ignore = "needs the PTX tools"]
fn a_rust_cuda_workspace_builds_with_its_options() {
    let sandbox = Sandbox::enter();
    sandbox.library("warpline-cuda-std", "", CUDA_STD);
    let builder = "CudaBuilder::new(\"member\").arch(NvvmArch::Compute90a).debug(DebugInfo::LineTables)\
                   .panic_messages(true).build_args(&[\"--features\", \"more\"])";
    let host = sandbox.host("rust_cuda", "", builder);
    host.edit("Cargo.toml", "[workspace]", "[workspace]\nmembers = ['member']");
    host.edit("Cargo.toml", "[package]", "[features]\nllvm19 = ['warpline-builder/llvm19']\n[package]");
    host.write("member/Cargo.toml", MANIFEST).write("member/src/lib.rs", KERNELS);
    let ptx = host.ptx("run");
    assert_holds(&ptx, &[".target sm_90a"]);
    assert_eq!(stored(&ptx), 108);

    host.edit("build.rs", ".build()", ".emit_llvm_bitcode(true).final_module_path(\"module.ll\").copy_to(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/k.ptx\")).build()");
    assert_holds(&host.ptx("run"), &[".loc"]);
    assert_holds(&host.read("module.ll"), &["@store("]);
    assert!(std::fs::read(host.0.join("k.bc")).unwrap().starts_with(b"BC"));

    host.edit("build.rs", "k.ptx", "no-folder/k.ptx");
    assert_holds(&host.failure("build"), &["cannot write the PTX to /", "no-folder/k.ptx: No such file"]);
    host.edit("member/src/lib.rs", "caller()", "calle()");
    assert_holds(&host.failure("build"), &["error[E0599]", "member/src/lib.rs:8:", "printed above"]);
    host.write("member/src/lib.rs", KERNELS);

    // The dependency alone brings the same rules, and the variable does what the option does.
    let plain =
        format!("Builder::new(\"member\").target_dir({:?}).arch(\"sm_90a\").line_info(true)", gpu_target());
    let host = sandbox.host("rust_cuda", "", &plain);
    host.edit("Cargo.toml", "[workspace]", "[workspace]\nmembers = ['member']");
    assert_eq!(host.value("WARPLINE_PANIC_MESSAGES=1 run"), 8);
    assert_holds(&host.failure("WARPLINE_PANIC_MESSAGES=yes build"), &["is `yes`; set it to 1 or 0"]);
}

#[test]
#[ignore = "compiles the builder again"]
fn an_old_architecture_gives_a_warning_and_a_missing_toolchain_its_remedy() {
    let sandbox = Sandbox::enter();
    let host = sandbox.host("pascal", "", "CudaBuilder::new(\".\").arch(NvvmArch::Compute61)");
    let said = host.failure("WARPLINE_TOOLCHAIN=/nowhere build");
    assert_holds(&said, &["warning: pascal@0.1.0: building for compute_75", "\n  With rustup:"]);
}

#[test]
#[ignore = "needs the PTX tools and clippy"]
fn clippy_accepts_a_no_std_line_in_rust_cudas_dialect() {
    let sandbox = Sandbox::enter();
    let kernels = sandbox.folder("linted");
    kernels
        .write("Cargo.toml", &manifest("warpline-cuda-std", "0.1.0", ""))
        .write("src/lib.rs", "#![no_std]");
    Builder::new(&kernels.0).target_dir(gpu_target()).lint().unwrap();
}
