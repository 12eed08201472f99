//! Replaces operations that LLVM cannot write as PTX by calls of routines in the archive.
//!
//! On other targets LLVM calls such routines itself. On this one it fails, or for `%` divides and subtracts,
//! which is wrong when the quotient is large. `compiler_builtins` has them all, under their usual names.

use super::module::Module;
use super::text::{self, Instruction};

/// LLVM's intrinsics that have a routine of the same name, as in C.
const FUNCTIONS: [&str; 8] = ["sin", "cos", "exp", "exp2", "log", "log2", "log10", "pow"];

/// The names of the routines that `lower` will call.
pub fn needed(module: &Module) -> Vec<String> {
    module.lines().filter_map(as_call).filter_map(|call| text::callee(&call).map(text::name)).collect()
}

pub fn lower(module: &mut Module) {
    for line in module.lines_mut() {
        if let Some(call) = as_call(line) {
            *line = call;
        }
    }
}

fn as_call(line: &str) -> Option<String> {
    let Instruction { result, opcode, operands } = Instruction::parse(line)?;
    if !["frem", "sitofp", "uitofp", "fptosi", "fptoui", "call"].contains(&opcode) {
        return None;
    }
    if opcode == "call" {
        let span = text::callee_span(line)?;
        let routine = for_intrinsic(line[span.clone()].strip_prefix("@llvm.")?)?;
        return Some(format!("{}@{routine}{}", &line[..span.start], &line[span.end..]));
    }
    let parts = text::split(operands, b',');
    let (ty, routine, arguments) = match (opcode, text::split(parts.first()?, b' ').as_slice()) {
        ("frem", &[.., ty, x]) => {
            (ty, format!("fmod{}", suffixes(ty)?.0), format!("{ty} {x}, {ty} {}", parts.get(1)?))
        }
        ("sitofp" | "uitofp", &[.., "i128", x, "to", ty]) => {
            let sign = if opcode == "uitofp" { "un" } else { "" };
            (ty, format!("__float{sign}ti{}", suffixes(ty)?.1), format!("i128 {x}"))
        }
        ("fptosi" | "fptoui", &[ty, x, "to", "i128"]) => {
            ("i128", to_integer(opcode, ty)?, format!("{ty} {x}"))
        }
        _ => return None,
    };
    Some(format!("{result}call {ty} @{routine}({arguments}){}", text::location(line)))
}

fn for_intrinsic(name: &str) -> Option<String> {
    match *name.split('.').collect::<Vec<_>>() {
        [opcode @ ("fptosi" | "fptoui"), "sat", "i128", ty] => to_integer(opcode, ty),
        ["powi", ty, "i32"] => Some(format!("__powi{}2", suffixes(ty)?.1)),
        [function, ty] if FUNCTIONS.contains(&function) => Some(format!("{function}{}", suffixes(ty)?.0)),
        _ => None,
    }
}

/// These routines saturate, as Rust's `as` does.
fn to_integer(opcode: &str, ty: &str) -> Option<String> {
    Some(format!("__fix{}{}ti", if opcode == "fptoui" { "uns" } else { "" }, suffixes(ty)?.1))
}

/// How C's functions and the compiler's routines name a type.
fn suffixes(ty: &str) -> Option<(&str, &str)> {
    match ty {
        "float" | "f32" => Some(("f", "sf")),
        "double" | "f64" => Some(("", "df")),
        _ => None,
    }
}

#[test]
fn only_what_llvm_cannot_write_becomes_a_call() {
    for (old, new) in [
        ("frem float %0, 3.0, !dbg !4", Some("call float @fmodf(float %0, float 3.0), !dbg !4")),
        ("uitofp nneg i128 %0 to double", Some("call double @__floatuntidf(i128 %0)")),
        ("call i128 @llvm.fptosi.sat.i128.f32(float %0)", Some("call i128 @__fixsfti(float %0)")),
        (
            "call double @llvm.powi.f64.i32(double %0, i32 3)",
            Some("call double @__powidf2(double %0, i32 3)"),
        ),
        ("uitofp i64 %0 to double", None),
        ("call float @llvm.sqrt.f32(float %0)", None),
        ("call void asm \"@llvm.sin.f32( frem\", \"\"()", None),
    ] {
        assert_eq!(as_call(&format!("  %1 = {old}")), new.map(|new| format!("  %1 = {new}")));
    }
}
