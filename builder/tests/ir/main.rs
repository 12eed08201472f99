//! Compiles small kernels, and looks in their PTX for the effect of each edit of the IR.
//!
//! These need the PTX toolchain and ptxas: `cargo test -p warpline-builder --test ir -- --ignored`.

mod harness;

use harness::{Ptx, build, refusal};
use warpline_builder::DebugInfo;

const MEMORY: &str = include_str!("kernels/memory.rs");
const FLOATS: &str = include_str!("kernels/floats.rs");
const EXACT: [&str; 4] = ["mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32"];

fn plain(source: &str) -> Ptx {
    build(source, |builder| builder)
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn statics_are_in_their_address_spaces() {
    let ptx = plain(MEMORY);
    ptx.has(&[".extern .shared .align 16 .b8 warpline_dynamic_shared[];", ".const .align 4 .b8 WEIGHTS[16]"]);
    ptx.lacks(&["IDLE", "rust_alloc", "malloc"]);
    let accesses = |name| ptx.kernel(name).instructions(&["global.", "shared", "const"]).join(" ");
    assert!(accesses("tile").ends_with("ld.global.nc.b32 st.shared.b32 ld.shared.b32 st.global.b32"));
    assert_eq!(accesses("dynamic"), "st.shared.b32");
    assert_eq!(accesses("constants"), "ld.const.b32 ld.const.b32 ld.global.b32 st.global.b32");
    ptx.kernel("warpline_device__table").lacks(&["ld.const"]);
    ptx.kernel("second__table").has(&["st.shared"]);
    assert_eq!(ptx.kernel("branches").instructions(&["call"]).len(), 1, "a barrier was copied");

    let ptx = build(MEMORY, |builder| builder.use_constant_memory_space(true));
    ptx.kernel("warpline_device__table").has(&["ld.const"]);
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn a_static_can_hold_an_unaligned_pointer() {
    let source = "#[repr(C, packed)] struct Tagged(u8, &'static u32);
                  static TABLE: [Tagged; 2] = [Tagged(1, &10), Tagged(2, &20)];
                  kernels! { fn look_up(out: *mut u32) { *out = *TABLE[thread()].1; } }";
    plain(source).has(&[".version 7.1"]);
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn floats_are_exact_by_default() {
    let ptx = plain(FLOATS);
    ptx.lacks(&["warpline_libm", ".local", ".func"]);
    for name in ["user", "library"] {
        assert_eq!(ptx.kernel(name).instructions(&[".f32"]), EXACT);
    }
    assert_eq!(ptx.kernel("halves").instructions(&["f16", "f32"]), ["mul.rn.f16", "add.rn.f16"]);
    let rounding = ptx.kernel("rounding").0;
    assert!(rounding.split_once("15360;").is_some_and(|(_, rest)| rest.contains("15361;")), "{rounding}");
    ptx.kernel("root").lacks(&["sqrt.rn"]);
    ptx.kernel("remainder").lacks(&["cvt.rzi.f32.f32", "cvt.rzi.f64.f64"]);
    ptx.kernel("known_remainder").has(&[&format!(", {};", 1f32.to_bits())]);
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn the_float_options_spare_the_maths_library() {
    let ptx = build(FLOATS, |builder| {
        builder.fma_contraction(true).fast_div(true).fast_sqrt(true).override_libm(true)
    });
    ptx.lacks(&["warpline_libm", ".func"]);
    assert_eq!(ptx.kernel("user").instructions(&[".f32"]), ["fma.rn.f32", "sqrt.approx.f32", "div.full.f32"]);
    assert_eq!(ptx.kernel("library").instructions(&[".f32"]), EXACT);
    assert_eq!(ptx.kernel("double").instructions(&[".f64"]), ["fma.rn.f64", "sqrt.rn.f64", "div.rn.f64"]);
    assert_eq!(ptx.kernel("root").instructions(&[".f32"]), ["sqrt.approx.f32"]);
    assert_eq!(ptx.kernel("halves").instructions(&["f16", "f32"]), ["fma.rn.f16"]);

    let ptx = build(FLOATS, |builder| builder.ftz(true).fast_div(true));
    ptx.kernel("user").has(&["mul.rn.ftz.f32", "sqrt.rn.ftz.f32", "div.full.ftz.f32"]);
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn atomics_keep_their_orderings_and_work_on_the_stack() {
    let ptx = plain(include_str!("kernels/atomics.rs"));
    assert_eq!(
        ptx.kernel("ordered").instructions(&["atom", "fence", ".sys", "isspacep"]),
        [
            "atom.global.add.u32",
            "atom.global.or.b32",
            "fence.acq_rel.sys",
            "fence.acq_rel.sys",
            "atom.global.xor.b32",
            "ld.acquire.sys.global.b32",
            "fence.sc.sys",
            "atom.shared.max.u32",
            "fence.acq_rel.sys",
            "st.release.sys.global.b32",
            "atom.acq_rel.sys.global.cas.b32"
        ]
    );
    ptx.kernel("narrow").has(&["global.cas.b32", "global.cas.b64", "fence.sc"]);
    ptx.kernel("on_stack").has(&["st.local"]).lacks(&["atom.", ".sys"]);
    ptx.has(&["isspacep.local"]);
    ptx.kernel("dispatched").has(&["], 1;", "], 2;"]).lacks(&["isspacep", "bra"]);
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn formatting_uses_the_drivers_functions_and_keeps_its_strings() {
    let ptx = plain(include_str!("kernels/format.rs"));
    ptx.has(&[") vprintf", ") malloc", ".func free", ".func __assertfail", "stackrestore", ".version 7.3"]);
    for word in ["@llvm.used frem #0", "warpline_entry a::b"] {
        ptx.has(&[&word.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(", ")]);
    }
    assert!(ptx.0.len() < 300_000, "{} bytes", ptx.0.len());
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn a_for_loop_over_an_adapter_is_unrolled() {
    let source = "kernels! { fn total(from: *const [f32; 4], to: *mut f32) {
                      let mut sum = 0.0;
                      for [a, b, ..] in (0..12).map(|i| from.add(i).read_volatile()) { sum += a * b; }
                      *to = sum;
                  } }";
    let ptx = plain(source).kernel("total");
    assert_eq!((ptx.instructions(&["mul."]).len(), ptx.instructions(&["bra"]).len()), (12, 0));
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn line_information_does_not_ask_for_a_debugger() {
    let module = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("final.ll");
    let source =
        [MEMORY, FLOATS, include_str!("kernels/atomics.rs"), include_str!("kernels/marks.rs")].concat();
    let ptx = build(&source, |builder| {
        builder.debug(DebugInfo::LineTables).fast_div(true).fma_contraction(true).final_module_path(&module)
    });
    ptx.has(&[".target sm_75\n", "lib.rs\""]).kernel("user").has(&[".loc", "fma.rn.f32"]);
    ptx.lacks(&["warpline_site"]).has(&[".b8 warpline_shared_0[64];"]);
    ptx.kernel("marked").has(&[".maxntid 256", "Loop Header: Depth=1\n\t.pragma \"nounroll\";"]);
    assert!(std::fs::read_to_string(&module).unwrap().contains("@llvm.nvvm.div.full("));
    std::fs::remove_file(module).unwrap();
}

#[test]
#[ignore = "needs the PTX toolchain"]
fn what_cannot_run_is_refused_with_its_cause() {
    let both = "#[inline(never)] unsafe fn other() -> f32 { OTHER[thread()] }
                kernels! { fn both(out: *mut f32) { *out = TILE[thread()] + other(); } }";
    for (addition, expected) in [
        (both, "the kernel `both` takes 65536 bytes"),
        ("place! { \"constant\": #[unsafe(no_mangle)] static BIG: [u8; 65536] = [1; 65536]; }", "`BIG`"),
        ("kernels! { fn set() { SCALE = 1.0; } }", "the kernel `set` writes to a static in constant memory"),
        ("kernels! { fn set() { (&raw mut SCALE).write(1.0); } }", "writes to a static in constant memory"),
        (
            "unsafe extern \"C\" { fn puts(); } kernels! { fn put() { puts() } }",
            "the kernel `put` calls `puts`",
        ),
        ("kernels! { fn größe() {} }", "ASCII"),
    ] {
        let problem = refusal(&[MEMORY, addition].concat());
        assert!(problem.contains(expected), "{problem}");
    }
    assert!(refusal("").contains("`#[kernel]`"));
}
