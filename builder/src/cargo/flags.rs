//! The compiler's settings for a GPU build.

use super::graph::Graph;
use crate::{Builder, NvvmArch};

const ALWAYS: &[&str] = &[
    "-Zunstable-options",
    // rustc does not know that a barrier is convergent, and this pass would copy one into branches.
    "-Zmir-enable-passes=-JumpThreading",
    // The feature that `kernel!` uses, so that kernel crates need not name it. Most crates do not use it.
    "-Zcrate-attr=feature(abi_ptx)",
    "-Aunused_features",
    // For the `compute_NN` features.
    "-Aexplicit_builtin_cfgs_in_flags",
];

/// Cargo links each dependency that is also a `cdylib`, as rust-cuda's kernel crates are. Nothing reads the result,
/// and rustc's linker cannot make it. So a program of the toolchain stands in, which only prints its version.
const NO_LINKER: &[&str] = &["-Clinker=llvm-ar", "-Clinker-flavor=llbc", "-Zpre-link-arg=--version"];

/// For a family's crate alone, where generic and inlined code ends up. They would slow the build of `core`.
const THRESHOLDS: &[&str] = &[
    // Small arrays stay in registers only if the loops over them are unrolled.
    "-Cllvm-args=-unroll-threshold=2000",
    // A call goes through the stack, which is local memory too, and closures cannot ask to be inlined.
    "-Cllvm-args=-inline-threshold=100000",
];

/// rust-cuda's kernel crates may leave out `#![no_std]`. In one that has it, the attribute is now there twice.
const NO_STD: &[&str] =
    &["-Zcrate-attr=no_std", "-Zcrate-attr=allow(unused_attributes, clippy::duplicated_attributes)"];

/// Leaves the optimising to `codegen`, which first replaces the functions of `half` and `libm` and straightens loops.
/// It then optimises only what the kernels reach.
const UNOPTIMISED: &str = "-Cno-prepopulate-passes";
/// The same for rustc's own passes over the kernel crate. Without GVN, it also does not fold reads of the immutable
/// statics that the host may set in constant memory.
const AS_WRITTEN: &[&str] = &["-Zinline-mir=no", "-Zmir-enable-passes=-JumpThreading,-GVN"];

/// Whether these are warpline's own kernels, which are tuned to what rustc's optimiser makes of them.
fn is_family(builder: &Builder) -> bool {
    builder.cfgs.iter().any(|cfg| cfg.starts_with("warpline_family="))
}

/// Whether the crate follows rust-cuda's rules: it has `alloc`, and is `no_std` without saying so.
fn is_rust_cuda(builder: &Builder, graph: &Graph) -> bool {
    builder.rust_cuda || graph.holds("warpline-cuda-std")
}

/// Cargo's arguments for the standard library and the profile.
pub fn cargo(builder: &Builder, graph: &Graph) -> Vec<String> {
    let options = &builder.options;
    let mut profile = vec!["opt-level=3", "codegen-units=1", "lto=false", "strip=false"];
    profile.push(if options.line_info { "debug='line-directives-only'" } else { "debug=false" });
    // Without messages, a panic is a trap where it happens, with no call.
    profile.push(if options.panic_messages { "panic='abort'" } else { "panic='immediate-abort'" });
    if builder.debug_assertions {
        profile.extend(["debug-assertions=true", "overflow-checks=true"]);
    }
    let crates = if is_rust_cuda(builder, graph) { "core,alloc" } else { "core" };
    let mut arguments = vec![format!("-Zbuild-std={crates}"), "-Zpanic-immediate-abort".into()];
    arguments.extend(profile.iter().map(|setting| format!("--config=profile.release.{setting}")));
    arguments
}

/// rustc's flags for every crate that is compiled for the GPU.
pub fn every_crate(builder: &Builder, graph: &Graph, arch: NvvmArch) -> Vec<String> {
    let mut flags = [ALWAYS, NO_LINKER].concat();
    if is_rust_cuda(builder, graph) {
        flags.extend(NO_STD);
    }
    if !is_family(builder) {
        flags.push(UNOPTIMISED);
    }
    flags.push(match builder.options.panic_messages {
        true => "--cfg=warpline_panic_messages",
        // Keeps the building machine's paths out of the PTX.
        false => "-Zlocation-detail=none",
    });
    let mut flags: Vec<_> = flags.into_iter().map(String::from).collect();
    flags.push(format!("-Ctarget-cpu={}", arch.gpu_name()));
    flags.extend(arch.all_target_features().iter().map(|arch| format!("--cfg=target_feature=\"{arch}\"")));
    flags.extend(known_cfgs().map(|cfg| format!("--check-cfg={cfg}")));
    flags
}

/// rustc's flags for the kernel crate alone.
pub fn kernel_crate(builder: &Builder) -> Vec<String> {
    let mut flags: Vec<_> = builder.cfgs.iter().map(|cfg| format!("--cfg={cfg}")).collect();
    let optimising = if is_family(builder) { THRESHOLDS } else { AS_WRITTEN };
    flags.extend(optimising.iter().map(|&flag| flag.into()));
    flags
}

/// The conditions that a GPU build may set, as `--check-cfg` takes them.
pub fn known_cfgs() -> [String; 2] {
    let features: Vec<_> = NvvmArch::ALL.iter().map(|arch| format!("\"{arch}\"")).collect();
    [format!("cfg(target_feature, values({}))", features.join(", ")), "cfg(warpline_panic_messages)".into()]
}
