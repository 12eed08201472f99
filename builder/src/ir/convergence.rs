//! Keeps LLVM from copying barriers and shuffles into branches.
//!
//! The threads that take part in such an instruction must all run the same copy of it. LLVM knows that of its
//! own intrinsics, which it calls convergent. rustc does not pass the attribute on to their callers, nor put it
//! on inline assembly, so that is done here.

use std::collections::HashSet;

use super::module::Module;
use super::text;

/// Parts of the PTX instructions in which threads meet.
const MEETINGS: [&str; 5] = [".sync", ".aligned", "bar.", "barrier.", "activemask"];

pub fn mark(module: &mut Module) {
    let mut sources = Vec::new();
    for function in &mut module.functions {
        let mut is_source = text::has_attribute(&function.header, "convergent");
        for line in function.body.iter_mut().filter(|line| is_meeting(line)) {
            text::add_attribute(line, "convergent");
            is_source = true;
        }
        sources.extend(is_source.then(|| function.symbol().to_owned()));
    }
    let callers = module.uses().reversed().reach(sources.iter().map(String::as_str));
    let callers: HashSet<String> = callers.into_iter().map(String::from).collect();
    for function in &mut module.functions {
        if callers.contains(function.symbol()) && !text::has_attribute(&function.header, "convergent") {
            text::add_attribute(&mut function.header, "convergent");
        }
    }
}

fn is_meeting(line: &str) -> bool {
    let assembly = text::find(line, " asm ").and_then(|at| line[at..].split('"').nth(1));
    assembly
        .is_some_and(|assembly| MEETINGS.iter().any(|part| assembly.replace("membar.", "").contains(part)))
}

#[test]
fn callers_of_barriers_and_of_shuffles_in_assembly_are_convergent() {
    let function = |name, call| format!("define void @{name}() {{\n  call void {call}()\n}}\n");
    let calls =
        [("a", "@b"), ("b", "@barrier"), ("c", "asm \"shfl.sync\", \"\""), ("d", "asm \"membar.gl\", \"\"")];
    let source =
        calls.map(|(name, call)| function(name, call)).concat() + "declare void @barrier() convergent";
    let mut module = Module::parse(&source);
    mark(&mut module);
    let marked = module.functions.iter().filter(|function| function.header.ends_with("() convergent"));
    assert_eq!(marked.map(|function| function.symbol()).collect::<String>(), "@a@b@c@barrier");
    assert!(module.functions[2].body[0].ends_with("() convergent"));
}
