//! Gives a kernel the stack for its calls through pointers, as formatting makes them.
//!
//! Where calls may recurse, as those through pointers may, ptxas counts only the kernel's own frame, and the driver
//! allows 1 KiB in all. Printing a float takes four. That limit belongs to the host, which may be any binding. So such
//! a kernel gets an array in its own frame, and points the stack at it.
//!
//! PTX promises `stackrestore` only for a value from `stacksave`. That value is an address in local memory, and ptxas
//! gives a kernel with either instruction a frame pointer. The GPU tests of formatting check that this still holds.

use super::module::{Function, Module};
use super::text::{self, Instruction};

/// Room for saved registers in a chain of calls: formatting takes about 400 bytes for each level of nesting.
const FOR_CALLS: usize = 3 << 10;

/// Returns whether any kernel needed it.
pub fn reserve(module: &mut Module) -> bool {
    let uses = module.uses();
    let mut needs = Vec::new();
    for (index, kernel) in module.functions.iter().enumerate().filter(|(_, function)| function.is_kernel()) {
        let reached = uses.reach([kernel.symbol()]);
        let functions = || module.functions.iter().filter(|function| reached.contains(function.symbol()));
        if functions().flat_map(|function| &function.body).any(|line| is_indirect_call(line)) {
            let largest = functions().filter(|function| !function.is_kernel()).map(array_bytes).max();
            needs.push((index, (FOR_CALLS + largest.unwrap_or(0)).next_multiple_of(1 << 10)));
        }
    }
    for &(index, bytes) in &needs {
        let call = format!(
            "  call void asm sideeffect \"{{ .local .align 16 .b8 warpline_stack[{bytes}]; .reg .b32 top; \
             mov.u32 top, warpline_stack; add.u32 top, top, {bytes}; stackrestore.u32 top; }}\", \"\"()"
        );
        let body = &mut module.functions[index].body;
        body.insert(body.iter().position(|line| line.starts_with(' ')).unwrap_or(0), call);
    }
    !needs.is_empty()
}

/// `ptx`, with a version that has `stackrestore` if it needs one.
pub fn with_version(ptx: String) -> String {
    let version = ptx.lines().find(|line| line.starts_with(".version ")).unwrap_or_default();
    let is_old = version.starts_with(".version 6.")
        || [".version 7.0", ".version 7.1", ".version 7.2"].contains(&version);
    if is_old && ptx.contains("stackrestore.u32 ") { ptx.replacen(version, ".version 7.3", 1) } else { ptx }
}

fn is_indirect_call(line: &str) -> bool {
    Instruction::parse(line).is_some_and(|instruction| instruction.opcode == "call")
        && text::callee(line).is_none()
        && text::find(line, " asm ").is_none()
}

/// The bytes of a function's variables that stay in memory. rustc declares each as an array of bytes.
fn array_bytes(function: &Function) -> usize {
    let bytes =
        |line: &String| line.split_once(" = alloca [")?.1.split_once(" x i8]")?.0.parse::<usize>().ok();
    function.body.iter().filter_map(bytes).sum()
}

#[test]
fn only_a_kernel_that_calls_through_a_pointer_gets_a_reserve() {
    let mut module = Module::parse(
        "define ptx_kernel void @direct() {\n  call void @large()\n  call void asm \"\", \"\"()\n}\n\
         define ptx_kernel void @indirect() {\nstart:\n  call void %f(ptr @large)\n}\n\
         define void @large() {\n  %a = alloca [2000 x i8], align 1\n}\n",
    );
    assert!(reserve(&mut module));
    assert_eq!(module.functions[0].body.len(), 2);
    assert!(module.functions[1].body[1].contains("warpline_stack[5120];"));
}
