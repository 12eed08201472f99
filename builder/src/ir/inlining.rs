//! Asks LLVM to inline as much as rustc would have.
//!
//! A call on the GPU passes through local memory, so rustc runs with a very high threshold for inlining. The
//! kernel crate may arrive unoptimised, and its functions then need that threshold here. Raising it for the
//! whole module would also copy the large functions of `core::fmt` and of other libraries into each caller, so
//! each function gets it as an attribute.

use std::collections::HashSet;

use super::floats::WARPLINE_MATHS;
use super::module::Module;
use super::text;

/// rustc's threshold of 100,000, times the factor of 11 that LLVM applies to it for this target.
const THRESHOLD: &str = "\"function-inline-threshold\"=\"1100000\"";
/// Part of the symbols of `core::fmt`, and of the implementations of its traits.
const FORMATTING: &str = "4core3fmt";

/// Whether rustc left the optimising to the builder. Otherwise it has inlined all that must be inlined.
pub fn is_unoptimised(module: &Module) -> bool {
    module.lines().any(|line| text::callee(line).is_some() && text::has_attribute(line, "alwaysinline"))
}

/// Gives the threshold to the functions among `symbols`.
pub fn encourage(module: &mut Module, symbols: &HashSet<String>) {
    for function in &mut module.functions {
        if symbols.contains(function.symbol()) && !function.symbol().contains(FORMATTING) {
            text::add_attribute(&mut function.header, THRESHOLD);
        }
    }
}

/// Has formatting code optimised for size. It is large, and a kernel that formats text is not after speed.
pub fn shrink_formatting(module: &mut Module) {
    // The routines that print floats have thousands of lines. They would only take longer to compile.
    const MOST_LINES: usize = 3000;
    for function in &mut module.functions {
        if function.symbol().contains(FORMATTING) && function.body.len() <= MOST_LINES {
            text::add_attribute(&mut function.header, "minsize optsize");
        }
    }
}

/// Lets LLVM inline the maths libraries, once their instructions can no longer be mistaken for the user's.
pub fn release_maths(module: &mut Module) {
    let mut released = HashSet::new();
    for function in &mut module.functions {
        // LLVM inlines a function with this attribute only into others that have it.
        text::remove_attribute(&mut function.header, "\"no-builtins\"");
        // Rare paths stay out of line, unless a pointer to the caller's variables would force those into memory.
        let stays = || text::has_attribute(&function.header, "cold") && !function.types().contains(&"ptr");
        if function.symbol().contains(WARPLINE_MATHS) && !stays() {
            text::remove_attribute(&mut function.header, "noinline");
            released.insert(function.symbol().to_owned());
        }
    }
    for line in module.lines_mut() {
        if text::callee(line).is_some_and(|callee| released.contains(callee)) {
            text::remove_attribute(line, "noinline");
        }
    }
    encourage(module, &released);
}

#[test]
fn the_maths_loses_noinline_unless_it_is_cold() {
    let function = |name: &str, rest: &str| {
        format!("define void @{name}{rest} noinline {{\n  call void @{name}() noinline\n}}\n")
    };
    let maths = |name, rest| function(&format!("_R{WARPLINE_MATHS}{name}"), rest);
    let functions =
        [function("user", "()"), maths("1a", "()"), maths("1b", "() cold"), maths("1c", "(ptr %0) cold")];
    let mut module = Module::parse(&functions.concat());
    release_maths(&mut module);
    let count = |function: &super::module::Function| {
        (function.header.clone() + &function.body[0]).matches("noinline").count()
    };
    assert_eq!(module.functions.iter().map(count).collect::<Vec<_>>(), [2, 0, 2, 0]);
}
