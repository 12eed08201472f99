//! Finds what PTX cannot express, and names the kernel that needs it.
//!
//! LLVM would otherwise abort with a message about its own internals, or write PTX that the driver refuses.

use std::collections::HashSet;

use super::module::{Function, Module, symbol_of};
use super::names::readable;
use super::spaces::{self, Variable};
use super::text::{self, Instruction};

/// The functions that the driver supplies when it loads a module.
const DRIVER_FUNCTIONS: [&str; 4] = ["@vprintf", "@malloc", "@free", "@__assertfail"];

/// Checks the optimised module, from which unreachable code is gone.
pub fn check(module: &Module) -> Result<(), String> {
    report(module, missing(module).or_else(|| shared_address(module)).or_else(|| unsupported(module)))
}

/// Looks for writes to constant memory. The optimiser would drop them without a word, so this precedes it.
pub fn check_writes(module: &Module) -> Result<(), String> {
    let cast = format!("(ptr addrspace({}) @", spaces::CONSTANT);
    let writes = |function: &&Function| {
        let mut derived = HashSet::new();
        function.body.iter().filter_map(|line| Instruction::parse(line)).any(|instruction| {
            let Instruction { result, opcode, operands } = instruction;
            let is_constant = |at: usize| {
                (!derived.is_empty() || operands.contains(&cast))
                    && text::split(operands, b',').get(at).is_some_and(|address| {
                        let mut words = address.split(' ');
                        text::find(address, &cast).is_some() || words.any(|word| derived.contains(word))
                    })
            };
            match opcode {
                "store" => return is_constant(1),
                "atomicrmw" | "cmpxchg" => return is_constant(0),
                "getelementptr" if is_constant(1) => derived.extend(result.split_whitespace().next()),
                _ => {}
            }
            false
        })
    };
    let writer = module.functions.iter().find(writes);
    report(module, writer.map(|function| (function.symbol(), WRITES_CONSTANT.into())))
}

/// Puts the name of a kernel that uses the symbol before the symbol's problem.
fn report(module: &Module, found: Option<(&str, String)>) -> Result<(), String> {
    let Some((symbol, problem)) = found else { return Ok(()) };
    let users = module.uses().reversed().reach([symbol]);
    match module.functions.iter().find(|function| function.is_kernel() && users.contains(function.symbol())) {
        Some(kernel) => Err(format!("the kernel `{}` {problem}", text::name(kernel.symbol()))),
        None => Err(format!("it {problem}")),
    }
}

fn missing(module: &Module) -> Option<(&str, String)> {
    let functions = module.functions.iter().filter(|function| function.body.is_empty());
    let functions = functions.map(|function| (function.symbol(), "calls"));
    let variables = module.variables.iter().filter(|line| text::find(line, " = external ").is_some());
    let (symbol, verb) =
        functions.chain(variables.map(|line| (symbol_of(line), "uses"))).find(|(symbol, _)| {
            !symbol.starts_with("@llvm.") && !DRIVER_FUNCTIONS.contains(symbol) && *symbol != spaces::DYNAMIC
        })?;
    let remedy = match symbol.strip_prefix("@__nv_") {
        Some(name) => format!("libdevice is not linked, so look for `{name}` in `cuda_std::intrinsics`"),
        None => {
            "define it in Rust, as the driver supplies only vprintf, malloc, free and __assertfail".into()
        }
    };
    Some((symbol, format!("{verb} `{}`, which does not exist on the GPU; {remedy}", readable(symbol))))
}

fn shared_address(module: &Module) -> Option<(&str, String)> {
    module.variables.iter().filter_map(|line| Some((line, Variable::parse(line)?))).find_map(|(line, variable)| {
        let cast = text::find(line, &format!("ptr addrspace({}) @", spaces::SHARED))?;
        let problem = format!(
            "uses a static or constant that holds the address of `{}`, which is in shared memory and so has \
             no address before a block starts; take the address in the kernel",
            readable(symbol_of(&line[cast..]))
        );
        Some((variable.symbol, problem))
    })
}

fn unsupported(module: &Module) -> Option<(&str, String)> {
    let problem = |line: &String| match Instruction::parse(line)?.opcode {
        "load" | "store" | "bitcast" | "phi" | "select" => None,
        "frem" => Some("takes a remainder of floats that are neither f32 nor f64; convert them first"),
        _ => text::find(line, " fp128 ").map(|_| "computes with f128, which the GPU lacks; use f64"),
    };
    let mut functions = module.functions.iter();
    functions
        .find_map(|function| Some((function.symbol(), function.body.iter().find_map(problem)?.to_owned())))
}

pub const WRITES_CONSTANT: &str =
    "writes to a static in constant memory, which only the host can do; use `#[address_space(global)]`";

#[test]
fn each_problem_is_traced_to_its_kernel() {
    let checked = |line: &str, rest: &str| {
        let module = Module::parse(&format!(
            "define ptx_kernel void @idle() {{\n  ret void\n}}\ndefine ptx_kernel void @k() {{\n  call void @f()\n}}\n\
             define void @f() {{\n  {line}\n}}\n{rest}"
        ));
        check_writes(&module).and(check(&module))
    };
    assert_eq!(checked("call void @free()", "declare void @free()"), Ok(()));
    let element = "%1 = getelementptr i8, ptr addrspacecast (ptr addrspace(4) @c to ptr), i64 %0";
    assert_eq!(checked(&format!("{element}\n  store ptr %1, ptr %2"), ""), Ok(()));
    for (line, rest, expected) in [
        ("call void @sinf()", "declare void @sinf()", "calls `sinf`"),
        ("call void @__nv_sinf()", "declare void @__nv_sinf()", "`sinf` in `cuda_std::intrinsics`"),
        ("store i8 0, ptr @errno", "@errno = external global i8", "uses `errno`"),
        (
            "store ptr @p, ptr %0",
            "@p = global ptr addrspacecast (ptr addrspace(3) @s to ptr)",
            "address of `s`",
        ),
        (&format!("{element}\n  store i8 0, ptr %1"), "", "constant memory"),
        ("%1 = fadd fp128 %0, %0", "", "f128"),
    ] {
        let problem = checked(line, rest).unwrap_err();
        assert!(problem.starts_with("the kernel `k` ") && problem.contains(expected), "{problem}");
    }
}
