//! Has each function read its parameters before it branches.
//!
//! LLVM moves the read of a parameter down to the branch that uses it. NVIDIA's compiler does not, and ptxas 12.9 and
//! 13.0 rely on that: where all callers pass the same bits, the moved read gives whatever a register last held.

use std::fmt::Write;

/// `ptx`, in which the late reads of a `.func` go to new registers at its start. Kernels are not affected.
pub fn read_first(ptx: &str) -> String {
    let mut out = String::with_capacity(ptx.len());
    // Inside a function: where its body starts in `out`, and whether it has branched.
    let (mut is_function, mut start, mut has_branched) = (false, None, false);
    let mut early = String::new();
    for (number, line) in ptx.lines().enumerate() {
        let code = line.trim();
        match late_read(code).filter(|_| start.is_some() && has_branched) {
            Some((operation, registers, source)) => {
                let mut copies = Vec::new();
                for (index, register) in registers.iter().enumerate() {
                    let (copy, kind) = (format!("%early{number}_{index}"), kind_of(register));
                    let _ = writeln!(early, "\t.reg .{kind} {copy};");
                    let _ = writeln!(out, "\tmov.{kind} {register}, {copy};");
                    copies.push(copy);
                }
                let target =
                    if copies.len() > 1 { format!("{{{}}}", copies.join(", ")) } else { copies.concat() };
                let _ = writeln!(early, "\t{operation} {target}, [{source}");
            }
            None => out.extend([line, "\n"]),
        }
        has_branched |=
            code.split_whitespace().any(|word| word.starts_with("bra") || word.starts_with("brx"));
        match line {
            "{" => (start, has_branched) = (is_function.then_some(out.len()), false),
            "}" => out.insert_str(start.take().unwrap_or(0), &std::mem::take(&mut early)),
            _ if line.starts_with('.') => is_function = line.contains(".func "),
            _ => {}
        }
    }
    out
}

/// The operation, the registers and the rest of a line that reads one of the function's own parameters.
fn late_read(code: &str) -> Option<(&str, Vec<&str>, &str)> {
    let (operation, operands) =
        code.split_once(char::is_whitespace).filter(|_| code.starts_with("ld.param."))?;
    let (registers, source) = operands.split_once('[').filter(|(_, source)| source.contains("_param_"))?;
    let registers = registers.split([',', '{', '}', ' ', '\t']).filter(|register| !register.is_empty());
    Some((operation, registers.collect(), source))
}

/// The type of a register, which LLVM shows in its name.
fn kind_of(register: &str) -> &'static str {
    match register.trim_end_matches(|character: char| character.is_ascii_digit()) {
        "%rs" => "b16",
        "%rd" | "%fd" => "b64",
        "%rq" => "b128",
        _ => "b32",
    }
}

#[test]
fn only_the_late_reads_of_a_function_move() {
    let body = "(\n)\n{\n\tld.param.b64 \t%rd1, [f_param_0];\n\t@%p1 bra \t$L1;\n\
                \tld.param.v2.b32 \t{%r1, %r2}, [f_param_1+8];\n\tld.param.b8 \t%rs1, [f_param_2];\n\
                \tld.param.b64 \t%rd2, [retval0];\n}\n";
    let kernel = format!(".visible .entry f{body}");
    assert_eq!(read_first(&kernel), kernel);
    let expected = ".func f(\n)\n{\n\t.reg .b32 %early5_0;\n\t.reg .b32 %early5_1;\n\
                    \tld.param.v2.b32 {%early5_0, %early5_1}, [f_param_1+8];\n\
                    \t.reg .b16 %early6_0;\n\tld.param.b8 %early6_0, [f_param_2];\n\
                    \tld.param.b64 \t%rd1, [f_param_0];\n\t@%p1 bra \t$L1;\n\
                    \tmov.b32 %r1, %early5_0;\n\tmov.b32 %r2, %early5_1;\n\tmov.b16 %rs1, %early6_0;\n\
                    \tld.param.b64 \t%rd2, [retval0];\n}\n";
    assert_eq!(read_first(&format!(".func f{body}")), expected);
}
