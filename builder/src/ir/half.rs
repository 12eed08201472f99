//! Replaces the `half` crate's software conversions by LLVM's own.
//!
//! `half` computes by widening to `f32`, operating, and narrowing again, all in integer arithmetic on this
//! target. Once the conversions are `fpext` and `fptrunc`, LLVM sees that the three steps equal one 16-bit
//! instruction. A function that is not found here keeps its body, which is slower but gives the same result.

use super::module::{Function, Module};
use super::names;

/// The first architecture that can round to `bf16`.
const AMPERE: u32 = 80;

pub fn use_hardware(module: &mut Module, generation: u32) {
    for function in module.functions.iter_mut().filter(|function| function.symbol().contains("4half")) {
        if let Some((types, body)) = replacement(&names::readable(function.symbol()), generation)
            && function.types() == types
        {
            let parameters: Vec<_> =
                types[1..].iter().zip(["%x", "%y"]).map(|(ty, name)| format!("{ty} {name}")).collect();
            let (result, symbol) = (types[0], function.symbol());
            let header =
                format!("define internal {result} {symbol}({}) alwaysinline nounwind", parameters.join(", "));
            *function = Function::new(header, &body);
        }
    }
}

/// The types of the result and of the parameters `%x` and `%y`, and the body.
fn replacement(path: &str, generation: u32) -> Option<(Vec<&'static str>, String)> {
    let widening = |from, to| (vec![to, "i16"], widen("%x", "%r", from, to) + &format!("ret {to} %r"));
    let narrowing = |to| (vec!["i16", "float"], narrow("float %x", to) + "ret i16 %bits");
    Some(match path.strip_prefix("half::")? {
        "binary16::arch::f16_to_f32_fallback" => widening("half", "float"),
        "binary16::arch::f16_to_f64_fallback" => widening("half", "double"),
        "binary16::arch::f32_to_f16_fallback" => narrowing("half"),
        "binary16::arch::f64_to_f16_fallback" => {
            (vec!["i16", "double"], format!("{UPPER_WORD}{}ret i16 %bits", narrow("double %upper", "half")))
        }
        _ if generation < AMPERE => return None,
        // The conversions of `bf16` are so short that rustc may have inlined them into their callers in `half`.
        "bfloat::convert::bf16_to_f32" | "bfloat::bf16::to_f32" => widening("bfloat", "float"),
        "bfloat::convert::f32_to_bf16" | "bfloat::bf16::from_f32" => narrowing("bfloat"),
        other => {
            return operator(other.strip_prefix("bfloat::bf16::core::ops::arith::")?.split_once("::")?.1);
        }
    })
}

/// `half` ignores the lower 32 bits of an `f64`, unless they make it a NaN.
const UPPER_WORD: &str = "%all = bitcast double %x to i64
    %masked = and i64 %all, -4294967296
    %cut = bitcast i64 %masked to double
    %nan = fcmp uno double %x, 0.0
    %upper = select i1 %nan, double %x, double %cut\n";

fn operator(method: &str) -> Option<(Vec<&'static str>, String)> {
    let name = method.trim_end_matches("_assign");
    let compute = |x| {
        let operands = widen(x, "%a", "bfloat", "float") + &widen("%y", "%b", "bfloat", "float");
        format!("{operands}%r = f{name} float %a, %b\n{}", narrow("float %r", "bfloat"))
    };
    ["add", "sub", "mul", "div"].contains(&name).then(|| match name == method {
        true => (vec!["i16"; 3], compute("%x") + "ret i16 %bits"),
        false => {
            let body =
                format!("%old = load i16, ptr %x\n{}store i16 %bits, ptr %x\nret void", compute("%old"));
            (vec!["void", "ptr", "i16"], body)
        }
    })
}

fn widen(bits: &str, result: &str, from: &str, to: &str) -> String {
    format!("{result}.in = bitcast i16 {bits} to {from}\n{result} = fpext {from} {result}.in to {to}\n")
}

/// Leaves the result in `%bits`.
fn narrow(value: &str, to: &str) -> String {
    format!("%out = fptrunc {value} to {to}\n%bits = bitcast {to} %out to i16\n")
}

#[test]
fn a_conversion_is_replaced_if_its_signature_and_the_architecture_fit() {
    let is_replaced = |path: &str, parameter: &str, generation| {
        let source =
            format!("define internal i16 @_RNvNtNtCs1_4half{path}({parameter} %0) {{\n  ret i16 0\n}}");
        let mut module = Module::parse(&source);
        use_hardware(&mut module, generation);
        module.to_string().contains("fptrunc")
    };
    assert!(is_replaced("8binary164arch19f32_to_f16_fallback", "float", 75));
    assert!(!is_replaced("8binary164arch19f32_to_f16_fallback", "ptr", 75));
    assert!(is_replaced("6bfloat7convert11f32_to_bf16", "float", 80));
    assert!(!is_replaced("6bfloat7convert11f32_to_bf16", "float", 75));
}
