//! Sends calls of the `libm` crate to warpline's maths.
//!
//! `no_std` crates such as `glam` take their maths from `libm`, which works out even a square root in integer
//! arithmetic. `warpline-cuda-std` exports a faster `warpline_libm_NAME` for each function NAME that it can
//! replace.

use std::collections::{HashMap, HashSet};

use super::module::Module;
use super::{floats, names, text};

pub const PREFIX: &str = "warpline_libm_";

/// The names of the replacements that the module could use.
pub fn needed(module: &Module) -> Vec<String> {
    module.functions.iter().filter_map(|function| replacement(function.symbol())).collect()
}

fn replacement(symbol: &str) -> Option<String> {
    let path = symbol.contains("4libm4math").then(|| names::readable(symbol))?;
    match *path.split("::").collect::<Vec<_>>() {
        ["libm", "math", _, name] => Some(format!("{PREFIX}{name}")),
        _ => None,
    }
}

pub fn redirect(module: &mut Module) {
    let pairs = module.functions.iter().filter_map(|old| {
        let new = module.function(&text::symbol(&replacement(old.symbol())?))?;
        (new.types() == old.types()).then(|| (old.symbol().to_owned(), new.symbol().to_owned()))
    });
    let new: HashMap<_, _> = pairs.collect();
    // A replacement may itself rely on `libm`, and must not end up calling itself.
    let inner = module.uses().reach(new.values().map(String::as_str));
    let inner: HashSet<_> = inner.into_iter().map(String::from).collect();
    for function in &mut module.functions {
        if !floats::is_exact(function) && !inner.contains(function.symbol()) {
            for line in &mut function.body {
                text::replace_symbols(line, |symbol| new.get(symbol).cloned());
            }
        }
    }
}

#[test]
fn only_outside_callers_go_to_a_replacement_of_the_same_signature() {
    let [sin, cos] = ["sin", "cos"].map(|name| format!("@_RNvNtNtCs1_4libm4math3{name}3{name}"));
    let function = |symbol: &str, ty: &str| {
        format!("define {ty} {symbol}({ty} %0) {{\n  call double {sin}()\n  call double {cos}()\n}}\n")
    };
    let doubles = ["@user", "@warpline_libm_sin", &sin, &cos].map(|symbol| function(symbol, "double"));
    let mut module = Module::parse(&(doubles.concat() + "declare float @warpline_libm_cos(float)"));
    assert_eq!(needed(&module), ["warpline_libm_sin", "warpline_libm_cos"]);
    redirect(&mut module);
    let callees: Vec<_> = module.lines().filter_map(text::callee).collect();
    assert_eq!(callees, ["@warpline_libm_sin", &cos, &sin, &cos, &sin, &cos, &sin, &cos]);
}
