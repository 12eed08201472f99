//! Mends what LLVM gets wrong when it writes `core`'s atomics as PTX.
//!
//! - It drops the ordering of a read-modify-write. Here that becomes a relaxed one between fences.
//! - It cannot write `compiler_fence`, which here becomes an empty piece of assembly.
//! - It uses atomic instructions on any generic address, but they are illegal on a thread's stack. If the
//!   optimised module has a stack, each atomic access first tests its address. LLVM removes the test where it
//!   knows the address space.

use super::module::{Function, Module};
use super::text::{self, Instruction};

/// Returns whether anything changed. New functions are marked `alwaysinline`, and remain to be inlined.
pub fn mend(module: &mut Module) -> bool {
    let is_alloca = |line| Instruction::parse(line).is_some_and(|instruction| instruction.opcode == "alloca");
    let has_stack = module.lines().any(is_alloca)
        || module.functions.iter().any(|function| text::find(&function.header, " byval(").is_some());
    let (mut guards, mut is_changed) = (Vec::new(), false);
    for line in module.lines_mut() {
        if let Some(new) = mended(line, has_stack.then_some(&mut guards)) {
            (*line, is_changed) = (new, true);
        }
    }
    if !guards.is_empty() {
        module.declare("declare i1 @llvm.nvvm.isspacep.local(ptr)");
        module.functions.extend(guards);
    }
    is_changed
}

fn mended(line: &str, guards: Option<&mut Vec<Function>>) -> Option<String> {
    let instruction = Instruction::parse(line)?;
    if instruction.opcode == "fence" && instruction.operands.starts_with("syncscope(\"singlethread\")") {
        return Some("  call void asm sideeffect \"\", \"~{memory}\"()".into());
    }
    let access = Access::parse(&instruction)?;
    let (result, location) = (instruction.result, text::location(line));
    // Any other address is a constant or has an address space, and so is not on the stack.
    if let Some(guards) = guards.filter(|_| access.address.starts_with("ptr %")) {
        let symbol = format!("@warpline.atomic.{}", guards.len());
        guards.push(access.guard(&symbol));
        let values: String = access.values.iter().map(|value| format!(", {} {value}", access.ty)).collect();
        return Some(format!(
            "{result}call {} {symbol}({}{values}){location}",
            access.result_type(),
            access.address
        ));
    }
    let is_dropped = access.opcode == "atomicrmw" && access.ordering != "monotonic";
    is_dropped.then(|| access.fenced(result, &access.address, &access.values, location))
}

/// An atomic load, store, read-modify-write or compare-and-exchange.
struct Access<'a> {
    opcode: &'a str,
    /// What precedes the operands, such as `atomic` or `volatile add`.
    modifiers: String,
    /// With its type.
    address: String,
    ty: &'a str,
    values: Vec<String>,
    ordering: String,
    alignment: &'a str,
}

impl<'a> Access<'a> {
    fn parse(&Instruction { opcode, operands, .. }: &Instruction<'a>) -> Option<Self> {
        if !matches!(opcode, "atomicrmw" | "cmpxchg") && !operands.starts_with("atomic ") {
            return None;
        }
        let parts = text::split(operands, b',');
        let count = if opcode == "cmpxchg" { 3 } else { 2 };
        let mut operands: Vec<_> = parts.get(..count)?.iter().map(|part| text::split(part, b' ')).collect();
        let last = operands.last_mut()?;
        let ordering = last.split_off(last.len().checked_sub(count - 1)?).join(" ");
        let is_modifier = |word: &&&str| ["atomic", "volatile", "weak"].contains(word);
        let modifiers =
            operands[0].iter().take_while(is_modifier).count() + usize::from(opcode == "atomicrmw");
        let modifiers = operands[0].drain(..modifiers).collect::<Vec<_>>().join(" ");
        let address = operands.remove(usize::from(matches!(opcode, "load" | "store"))).join(" ");
        let ty = *operands[0].first()?;
        let values =
            operands.iter().filter(|words| words.len() > 1).map(|words| words[1..].join(" ")).collect();
        Some(Self { opcode, modifiers, address, ty, values, ordering, alignment: parts.get(count)? })
    }

    fn result_type(&self) -> String {
        match self.opcode {
            "store" => "void".into(),
            "cmpxchg" => format!("{{ {}, i1 }}", self.ty),
            _ => self.ty.into(),
        }
    }

    fn write(&self, address: &str, values: &[String], ordering: &str) -> String {
        let Self { opcode, modifiers, ty, alignment, .. } = self;
        let values = values.iter().map(|value| format!("{ty} {value}")).collect::<Vec<_>>().join(", ");
        let operands = match *opcode {
            "load" => format!("{ty}, {address}"),
            "store" => format!("{values}, {address}"),
            _ => format!("{address}, {values}"),
        };
        format!("{opcode} {modifiers} {operands} {ordering}, {alignment}")
    }

    /// The access, with the fences that PTX's memory model asks for if LLVM would drop its ordering.
    fn fenced(&self, result: &str, address: &str, values: &[String], location: &str) -> String {
        let (before, ordering, after) = match (self.opcode, self.ordering.as_str()) {
            ("atomicrmw", "acquire") => ("", "monotonic", "\n  fence acquire"),
            ("atomicrmw", "release") => ("  fence release\n", "monotonic", ""),
            ("atomicrmw", "acq_rel") => ("  fence release\n", "monotonic", "\n  fence acquire"),
            ("atomicrmw", "seq_cst") => ("  fence seq_cst\n", "monotonic", "\n  fence acquire"),
            (_, ordering) => ("", ordering, ""),
        };
        format!("{before}{result}{}{location}{after}", self.write(address, values, ordering))
    }

    /// A function that makes the access, without atomic instructions if the address is on the stack.
    fn guard(&self, symbol: &str) -> Function {
        let (ty, result) = (self.ty, self.result_type());
        let values = &["%x".to_owned(), "%y".to_owned()][..self.values.len()];
        let [(own, own_result), (other, other_result)] = match self.opcode {
            "store" => [("", ""); 2],
            _ => [("%own = ", "%own"), ("%other = ", "%other")],
        };
        let plain = match self.opcode {
            "cmpxchg" => format!(
                "%old = load {ty}, ptr addrspace(5) %local
                 %same = icmp eq {ty} %old, %x
                 %new = select i1 %same, {ty} %y, {ty} %old
                 store {ty} %new, ptr addrspace(5) %local
                 %part = insertvalue {result} poison, {ty} %old, 0
                 %own = insertvalue {result} %part, i1 %same, 1"
            ),
            // LLVM makes these plain accesses when it knows that the address is local.
            _ => format!("{own}{}", self.write("ptr addrspace(5) %local", values, "monotonic")),
        };
        let body = format!(
            "%is_local = call i1 @llvm.nvvm.isspacep.local(ptr %at)
             br i1 %is_local, label %stack, label %elsewhere
             stack:
             %local = addrspacecast ptr %at to ptr addrspace(5)
             {plain}
             ret {result} {own_result}
             elsewhere:
             {}
             ret {result} {other_result}",
            self.fenced(other, "ptr %at", values, "")
        );
        let parameters: String = values.iter().map(|value| format!(", {ty} {value}")).collect();
        Function::new(
            format!("define internal {result} {symbol}(ptr %at{parameters}) alwaysinline nounwind"),
            &body,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::mended;

    #[test]
    fn only_a_read_modify_write_needs_fences() {
        let add = |ordering| format!("  %1 = atomicrmw add ptr addrspace(3) @s, i32 1 {ordering}, align 4");
        let fenced = format!("  fence seq_cst\n{}\n  fence acquire", add("monotonic"));
        assert_eq!(mended(&add("seq_cst"), Some(&mut Vec::new())), Some(fenced));
        assert_eq!(mended(&add("monotonic"), None), None);
        assert_eq!(mended("  %1 = load atomic i8, ptr %0 acquire, align 1", None), None);
    }

    #[test]
    fn a_guard_takes_the_operands_and_keeps_the_orderings() {
        let mut guards = Vec::new();
        let mut call = |line| mended(line, Some(&mut guards)).unwrap();
        assert_eq!(
            call("  %2 = cmpxchg weak ptr %0, i8 1, i8 %1 release acquire, align 1, !dbg !7"),
            "  %2 = call { i8, i1 } @warpline.atomic.0(ptr %0, i8 1, i8 %1), !dbg !7"
        );
        assert_eq!(
            call("  store atomic ptr null, ptr %0 release, align 8"),
            "  call void @warpline.atomic.1(ptr %0, ptr null)"
        );
        assert!(
            guards[0].body.concat().contains("cmpxchg weak ptr %at, i8 %x, i8 %y release acquire, align 1")
        );
    }
}
