//! Lets LLVM fuse and approximate float operations, except in the maths libraries.
//!
//! The maths libraries must give the same bits as on the host. So the options become flags on single
//! instructions, which stay with them through inlining. A function such as `core`'s `sqrt` may serve both a
//! library and the user's code. The library then gets a copy without flags.

use std::collections::{HashMap, HashSet};

use super::module::{Function, Module};
use super::text::{self, Instruction};
use crate::options::Options;

/// Part of the symbol of each function of warpline's maths.
pub const WARPLINE_MATHS: &str = "15warpline_device4math";

/// Whether a function is part of a maths library.
///
/// One that is always inlined counts as part of its caller, as it would if rustc had inlined it.
pub fn is_exact(function: &Function) -> bool {
    let symbol = function.symbol();
    [WARPLINE_MATHS, "4libm4math", "17compiler_builtins"].iter().any(|part| symbol.contains(part))
        && !text::has_attribute(&function.header, "alwaysinline")
        // Only `compiler_builtins` has this, and its routines have plain names.
        || text::has_attribute(&function.header, "\"no-builtins\"")
}

pub fn relax(module: &mut Module, options: &Options) {
    if options.fma_contraction || options.fast_div || options.fast_sqrt {
        let copies = copy_helpers(module, options);
        let relaxed = module.functions.iter_mut().filter(|function| !is_exact(function));
        for line in relaxed.flat_map(|function| &mut function.body) {
            if let Some(new) = with_flag(line, options) {
                *line = new;
            }
        }
        module.functions.extend(copies);
    }
    if options.flush_to_zero {
        for function in module.functions.iter_mut().filter(|function| !function.body.is_empty()) {
            text::add_attribute(
                &mut function.header,
                "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"",
            );
        }
    }
}

fn with_flag(line: &str, options: &Options) -> Option<String> {
    let Instruction { result, opcode, operands } = Instruction::parse(line)?;
    let flag = match opcode {
        "fadd" | "fsub" | "fmul" if options.fma_contraction => "contract",
        "fdiv" if options.fast_div && operands.starts_with("float ") => "afn",
        "call" if options.fast_sqrt && text::callee(line) == Some("@llvm.sqrt.f32") => "afn",
        _ => return None,
    };
    Some(format!("{result}{opcode} {flag} {operands}"))
}

/// Copies the functions through which a maths library reaches an instruction that will get a flag, and makes
/// the library call the copies.
fn copy_helpers(module: &mut Module, options: &Options) -> Vec<Function> {
    let uses = module.uses();
    let (exact, others): (Vec<_>, Vec<_>) = module.functions.iter().partition(|function| is_exact(function));
    let helpers = uses.reach(exact.iter().map(|function| function.symbol()));
    let changing =
        others.iter().filter(|other| other.body.iter().any(|line| with_flag(line, options).is_some()));
    let affected: HashSet<_> = uses.reversed().reach(changing.map(|function| function.symbol()));
    let is_copied = |other: &&Function| helpers.contains(other.symbol()) && affected.contains(other.symbol());
    let mut copies: Vec<Function> = others.iter().copied().filter(is_copied).cloned().collect();

    let renamed = |symbol: &str| (symbol.to_owned(), text::symbol(&(text::name(symbol) + ".exact")));
    let new: HashMap<_, _> = copies.iter().map(|copy| renamed(copy.symbol())).collect();
    for copy in &mut copies {
        copy.make_private();
        copy.strip_locations();
    }
    for function in module.functions.iter_mut().filter(|function| is_exact(function)).chain(&mut copies) {
        for line in [&mut function.header].into_iter().chain(&mut function.body) {
            text::replace_symbols(line, |symbol| new.get(symbol).cloned());
        }
    }
    copies
}

/// After optimisation, turns each approximate division into `div.full`, which is within 2 ulp for all operands.
/// LLVM would choose `div.approx`, which gives zero for the largest divisors. Returns whether there was any.
pub fn choose_divisions(module: &mut Module, options: &Options) -> bool {
    let intrinsic = if options.flush_to_zero { "@llvm.nvvm.div.full.ftz" } else { "@llvm.nvvm.div.full" };
    let full = |line: &str| {
        let division = Instruction::parse(line).filter(|instruction| instruction.opcode == "fdiv")?;
        let parts = text::split(division.operands.strip_prefix("afn ")?, b',');
        Some(match (parts.first()?.strip_prefix("float "), parts.get(1)?) {
            // LLVM makes this `rcp.approx` or `rsqrt.approx`, which have the full range.
            (Some("1.000000e+00"), _) => return None,
            (Some(x), y) => {
                format!(
                    "{}call float {intrinsic}(float {x}, float {y}){}",
                    division.result,
                    text::location(line)
                )
            }
            // The optimiser has narrowed the division, or made a vector of it.
            (None, _) => text::replace(line, " afn ", " "),
        })
    };
    let mut is_changed = false;
    for line in module.lines_mut().filter(|_| options.fast_div) {
        if let Some(new) = full(line) {
            (*line, is_changed) = (new, true);
        }
    }
    if is_changed {
        module.declare(&format!("declare float {intrinsic}(float, float)"));
    }
    is_changed
}

#[test]
fn a_helper_of_the_maths_is_relaxed_only_for_other_callers() {
    let function =
        |symbol: &str, line: &str| format!("define internal float @{symbol}() {{\n  %1 = {line}\n}}\n");
    let (call, product) = ("call float @times()", "fmul float %0, %0");
    let library = function("_R4libm4math1a", product) + &function("_R4libm4math1b", call);
    let mut module = Module::parse(&[function("user", call), function("times", product), library].concat());
    relax(&mut module, &Options { fma_contraction: true, ..Options::default() });
    let lines: Vec<_> = module.lines().map(|line| &line[7..]).collect();
    assert_eq!(lines, [call, "fmul contract float %0, %0", product, "call float @times.exact()", product]);
    assert_eq!(module.functions[4].symbol(), "@times.exact");
}
