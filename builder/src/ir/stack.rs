//! Gives a kernel the stack for its calls through pointers, as formatting makes them.
//!
//! ptxas sizes a kernel's stack from its direct calls. For the others the driver allows 1 KiB, and printing a float
//! takes three. That limit belongs to the host, which may be any binding. So such a kernel gets a direct call, which
//! never happens, of a function with a large frame.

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
        // The function could call itself, or ptxas would inline it and the kernel would use the frame up.
        let function = format!(
            "module asm \".func warpline_stack_{bytes}() {{ .local .b8 frame[{bytes}]; .reg .b32 at, lane; \
             .reg .pred never; mov.u32 at, frame; mov.u32 lane, %laneid; add.u32 at, at, lane; \
             st.local.u8 [at], lane; setp.eq.u32 never, lane, 99; @never call warpline_stack_{bytes}; ret; }}\""
        );
        if !module.head.contains(&function) {
            module.head.push(function);
        }
        // Every GPU has a multiprocessor, but ptxas does not rely on that.
        let call = format!(
            "  call void asm sideeffect \"{{ .reg .b32 count; .reg .pred never; mov.u32 count, %nsmid; \
             setp.eq.u32 never, count, 0; @never call warpline_stack_{bytes}; }}\", \"\"()"
        );
        let body = &mut module.functions[index].body;
        body.insert(body.iter().position(|line| line.starts_with(' ')).unwrap_or(0), call);
    }
    !needs.is_empty()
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
    assert!(module.functions[1].body[1].contains("call warpline_stack_5120;"));
}
