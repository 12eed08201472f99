//! Asks LLVM to inline as much as rustc would have.
//!
//! A call on the GPU passes through local memory, so rustc runs with a very high threshold for inlining. The
//! kernel crate may arrive unoptimised, and its functions then need that threshold here. Raising it for the
//! whole module would also copy the large functions of `core::fmt` and of other libraries into each caller, so
//! each function gets it as an attribute.

use std::collections::HashSet;

use super::module::Module;
use super::text;

/// rustc's threshold of 100,000, times the factor of 11 that LLVM applies to it for this target.
const THRESHOLD: &str = "\"function-inline-threshold\"=\"1100000\"";

/// Whether rustc left the optimising to the builder. Otherwise it has inlined all that must be inlined.
pub fn is_unoptimised(module: &Module) -> bool {
    let mut lines = module.functions.iter().flat_map(|function| &function.body);
    lines.any(|line| text::callee(line).is_some() && text::has_attribute(line, "alwaysinline"))
}

pub fn encourage(module: &mut Module, symbols: &HashSet<String>) {
    for function in module.functions.iter_mut().filter(|function| symbols.contains(function.symbol())) {
        text::add_attribute(&mut function.header, THRESHOLD);
    }
}
