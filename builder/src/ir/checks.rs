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
    let mut search = Writes { module, cast, followed: HashSet::new() };
    let writer = module.functions.iter().find(|function| search.finds_one(function, None));
    report(module, writer.map(|function| (function.symbol(), WRITES_CONSTANT.into())))
}

/// Follows the addresses of constant statics through offsets and calls.
struct Writes<'a> {
    module: &'a Module,
    /// How an instruction names such a static.
    cast: String,
    /// The functions that were searched already, each with the parameter that held such an address.
    followed: HashSet<(&'a str, usize)>,
}

impl<'a> Writes<'a> {
    fn finds_one(&mut self, function: &'a Function, parameter: Option<&'a str>) -> bool {
        let mut derived = HashSet::<&str>::from_iter(parameter);
        for line in &function.body {
            if derived.is_empty() && !line.contains(&self.cast) {
                continue;
            }
            let Some(Instruction { result, opcode, operands }) = Instruction::parse(line) else { continue };
            let callee = text::callee_span(line).filter(|_| opcode == "call");
            let operands = text::split(callee.as_ref().map_or(operands, |span| &line[span.end + 1..]), b',');
            let is_constant = |operand: &str| {
                text::find(operand, &self.cast).is_some()
                    || operand.split(' ').any(|word| derived.contains(word))
            };
            for at in Vec::from_iter((0..operands.len()).filter(|&at| is_constant(operands[at]))) {
                match (opcode, at, &callee) {
                    ("store", 1, _) | ("atomicrmw" | "cmpxchg", 0, _) => return true,
                    ("getelementptr", 1, _) => derived.extend(result.split_whitespace().next()),
                    (_, _, Some(span)) if self.writes_through(&line[span.clone()], at) => return true,
                    _ => {}
                }
            }
        }
        false
    }

    fn writes_through(&mut self, callee: &'a str, parameter: usize) -> bool {
        if callee.starts_with("@llvm.mem") {
            return parameter == 0;
        }
        let Some(function) = self.module.function(callee) else { return false };
        let name = function.parameters().get(parameter).and_then(|declared| declared.rsplit(' ').next());
        self.followed.insert((callee, parameter)) && self.finds_one(function, name)
    }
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
        (&format!("{element}\n  call void @llvm.memset.p0.i64(ptr %1, i8 0, i64 4)"), "", "constant memory"),
        (
            &format!("{element}\n  call void @g(i8 1, ptr %1)"),
            "define void @g(i8 %a, ptr align 4 %b) {\n  store i8 %a, ptr %b\n}",
            "constant memory",
        ),
        ("%1 = fadd fp128 %0, %0", "", "f128"),
    ] {
        let problem = checked(line, rest).unwrap_err();
        assert!(problem.starts_with("the kernel `k` ") && problem.contains(expected), "{problem}");
    }
}
