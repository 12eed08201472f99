//! Refuses PTX that needs more shared or constant memory than a GPU gives it.
//!
//! The driver would refuse it too, but only at run time, and without a reason. A kernel's shared memory is that
//! of all the variables which it names, or which the functions that it reaches name.

use std::collections::{HashMap, HashSet};

use crate::ir::readable;

const SHARED_BYTES: u64 = 48 << 10;
const CONSTANT_BYTES: u64 = 64 << 10;

struct Variable<'a> {
    name: &'a str,
    alignment: u64,
    bytes: u64,
}

pub fn check(ptx: &str) -> Result<(), String> {
    let variables = |space| ptx.lines().filter_map(|line| variable(line, space)).collect::<Vec<_>>();
    if let Some(excess) = excess(variables(".const ").iter(), CONSTANT_BYTES) {
        return Err(format!(
            "its statics in constant memory take {excess}; move some to `#[address_space(global)]`, \
             or turn off the option that puts all statics in constant memory"
        ));
    }
    let shared = variables(".shared ");
    if excess(shared.iter(), SHARED_BYTES).is_none() {
        return Ok(());
    }
    let (kernels, uses) = uses(ptx);
    for kernel in kernels {
        let (mut reached, mut waiting) = (HashSet::new(), vec![kernel]);
        while let Some(name) = waiting.pop() {
            if reached.insert(name) {
                waiting.extend(uses.get(name).into_iter().flatten());
            }
        }
        if let Some(excess) = excess(shared.iter().filter(|one| reached.contains(one.name)), SHARED_BYTES) {
            return Err(format!(
                "the static shared memory of the kernel `{kernel}` takes {excess}; make the arrays smaller, \
                 or use dynamic shared memory, of which a launch can ask for more"
            ));
        }
    }
    Ok(())
}

/// Describes the variables' size if it is over the limit.
fn excess<'a>(variables: impl Iterator<Item = &'a Variable<'a>> + Clone, limit: u64) -> Option<String> {
    let total = variables.clone().fold(0, |end: u64, one| end.next_multiple_of(one.alignment) + one.bytes);
    let Variable { name, bytes, .. } = variables.max_by_key(|one| one.bytes).filter(|_| total > limit)?;
    let name = if name.starts_with(super::SHARED) { "shared_array!".into() } else { readable(name) };
    Some(format!("{total} bytes, and the limit is {limit} (the largest is `{name}`, with {bytes})"))
}

/// Reads a line such as `.visible .const .align 4 .b8 name[16] = {..};`, if it is in `space`.
fn variable<'a>(line: &'a str, space: &str) -> Option<Variable<'a>> {
    let declaration = line.trim_start().trim_start_matches(".visible ").strip_prefix(space)?;
    let mut words = declaration.strip_prefix(".align ")?.split([' ', ';']);
    let alignment = words.next()?.parse().ok().filter(|&alignment| alignment > 0)?;
    let bits: u64 = words.next()?.get(2..)?.parse().ok()?;
    let name = words.next()?;
    let (name, len) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "1"));
    Some(Variable { name, alignment, bytes: len.parse::<u64>().ok()? * (bits / 8) })
}

/// The kernels, and the words in the definition of each function and variable.
fn uses(ptx: &str) -> (Vec<&str>, HashMap<&str, HashSet<&str>>) {
    let (mut kernels, mut uses, mut owner) = (Vec::new(), HashMap::<_, HashSet<_>>::new(), "");
    for line in ptx.lines().filter_map(|line| line.split("//").next()) {
        let start = line.trim_start_matches(".visible ");
        if [".entry ", ".func ", ".global ", ".const ", ".shared "].iter().any(|kind| start.starts_with(kind))
        {
            let is_name =
                |word: &&str| !word.starts_with(|first: char| ".(".contains(first) || first.is_ascii_digit());
            let word = start.split_whitespace().filter(is_name).find(|word| !word.starts_with("func_retval"));
            owner = word.and_then(|word| word.split(['(', '[', ';']).next()).unwrap_or("");
            kernels.extend(start.starts_with(".entry ").then_some(owner));
        }
        let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_$%.".contains(letter));
        uses.entry(owner).or_default().extend(words);
    }
    (kernels, uses)
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn shared_memory_counts_for_each_kernel_through_calls_and_tables() {
        let ptx = |bytes: u32| {
            format!(
                ".shared .align 16 .b8 far[{bytes}];\n.global .align 8 .u64 table[1] = {{f}};\n\
                 .func  (.param .b32 func_retval0) f(\n)\n{{\n\tld.shared.b8 %r1, [far+1];\n}}\n\
                 .visible .entry a(\n)\n{{\n\t.shared .align 4 .b8 big[49152];\n}}\n\
                 .visible .entry b()\n{{\n\t.shared .align 8 .f64 own;\n\tmov.b64 %rd1, table;\n}}\n"
            )
        };
        assert_eq!(check(&ptx(49144)), Ok(()));
        let problem = check(&ptx(49145)).unwrap_err();
        assert!(problem.contains("`b` takes 49160 bytes") && problem.contains("`far`"), "{problem}");
    }

    #[test]
    fn constant_memory_counts_for_the_module() {
        let ptx = |len: u32| {
            format!(".visible .const .align 4 .u32 a = 1;\n.const .align 4 .u32 b[{len}] = {{1}};\n")
        };
        assert_eq!(check(&ptx(16383)), Ok(()));
        assert!(check(&ptx(16384)).unwrap_err().contains("65540 bytes"));
    }
}
