//! Gives each kernel the shortest name that no other symbol has.
//!
//! Kernels of one name in two modules would collide as `#[no_mangle]` functions. So the macros export each
//! under its whole path, and its name in the PTX is chosen here, where all kernels are known.

use std::collections::HashMap;

use super::module::{Module, symbol_of};
use super::text;

const ENTRY: &str = "warpline_entry ";

/// Renames the kernels, and returns a warning for each that did not get its plain name.
pub fn shorten(module: &mut Module) -> Result<Vec<String>, String> {
    let headers = module.functions.iter().map(|function| &function.header);
    let (mut paths, mut public, mut private) = (Vec::new(), Vec::new(), Vec::new());
    for line in headers.chain(&module.variables) {
        let name = text::name(symbol_of(line));
        match name.strip_prefix(ENTRY) {
            Some(path) => paths.push((symbol_of(line), path.to_owned())),
            None if is_private(line) => private.push(name),
            None => public.push(name),
        }
    }
    if let Some(name) = public.iter().find(|name| !name.starts_with("llvm.") && !is_identifier(name)) {
        return Err(format!("PTX cannot hold the exported name `{name}`; {RULE}"));
    }

    let choices: Vec<_> = paths.iter().map(|(_, path)| choices(path)).collect();
    let (mut new, mut warnings) = (HashMap::new(), Vec::new());
    for (kernel, (symbol, path)) in paths.iter().enumerate() {
        let is_free = |name: &&String| {
            let mut others = choices.iter().enumerate().filter(|&(other, _)| other != kernel);
            !public.contains(name) && others.all(|(_, theirs)| !theirs.contains(name))
        };
        let [plain, _, whole] = &choices[kernel];
        let Some(name) = choices[kernel].iter().find(is_free) else {
            return Err(format!(
                "the kernel `{path}` and another symbol both need the name `{whole}`; rename one"
            ));
        };
        if !is_identifier(name) {
            return Err(format!("PTX cannot hold `{name}` as the name of the kernel `{path}`; {RULE}"));
        }
        if name != plain {
            warnings.push(format!(
                "the kernel `{path}` is called `{name}` in the PTX, because `{plain}` is not unique there"
            ));
        }
        if private.contains(name) {
            new.insert(text::symbol(name), text::symbol(&format!("{name}.private")));
        }
        new.insert((*symbol).to_owned(), text::symbol(name));
    }
    module.replace_symbols(&new);
    Ok(warnings)
}

const RULE: &str = "rename it, using only ASCII letters, digits and underscores";

/// The last part of a path, the path within the crate, and the whole path.
fn choices(path: &str) -> [String; 3] {
    let parts: Vec<_> = path.split("::").map(|part| part.trim().trim_start_matches("r#")).collect();
    let last = parts.len() - 1;
    [last, last.min(1), 0].map(|first| parts[first..].join("__"))
}

fn is_identifier(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte))
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && !["", "_", "$", "WARP_SZ"].contains(&name)
}

/// Whether the line defines a symbol that only its module can see.
pub fn is_private(line: &str) -> bool {
    let words = line.strip_prefix("define ").or_else(|| Some(&line[text::find(line, " = ")? + 3..]));
    words.is_some_and(|words| words.starts_with("internal ") || words.starts_with("private "))
}

/// A symbol as a message shows it: the path in a mangled name, without generic arguments.
pub fn readable(symbol: &str) -> String {
    let name = text::name(symbol);
    let Some(mut rest) = name.strip_prefix("_ZN").or_else(|| name.strip_prefix("_R")) else { return name };
    let mut parts = Vec::new();
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        if let Ok(len) = rest[..digits].parse() {
            // The newer scheme puts an underscore between a length and a name that starts with one.
            let skip = usize::from(name.starts_with("_R") && rest[digits..].starts_with('_'));
            let Some((part, after)) = rest[digits + skip..].split_at_checked(len) else { break };
            parts.push(part);
            rest = after;
        } else if "sB".contains(first) {
            // A hash or a reference to an earlier part, which ends in an underscore.
            rest = rest.split_once('_').map_or("", |(_, after)| after);
        } else {
            rest = &rest[first.len_utf8()..];
        }
    }
    parts.retain(|part| {
        !(part.is_empty() || name.starts_with("_ZN") && part.len() == 17 && part.starts_with('h'))
    });
    if parts.is_empty() { name.clone() } else { parts.join("::") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &[&str], rest: &str) -> Result<(Vec<String>, Vec<String>), String> {
        let kernel = |path| {
            format!(
                "define ptx_kernel void {}() {{\n  ret void\n}}\n",
                text::symbol(&format!("{ENTRY}{path}"))
            )
        };
        let mut module = Module::parse(&(paths.iter().map(kernel).collect::<String>() + rest));
        let warnings = shorten(&mut module)?;
        Ok((module.functions.iter().map(|function| text::name(function.symbol())).collect(), warnings))
    }

    #[test]
    fn a_name_is_as_long_as_it_must_be() {
        let paths = ["k::a::one", "k::r#mod::two", "k::b::two", "l::b::two", "k::two", "k::ö::r#fn"];
        let (names, warnings) = names(&paths, "").unwrap();
        assert_eq!(names, ["one", "mod__two", "k__b__two", "l__b__two", "k__two", "fn"]);
        assert_eq!(warnings.len(), 4);
        assert!(warnings[0].contains("`k::r#mod::two` is called `mod__two`"));
    }

    #[test]
    fn a_kernel_yields_to_a_public_symbol_but_not_to_a_private_one() {
        let rest = "declare void @free(ptr)\ndefine internal void @fmod() {\n  ret void\n}\n";
        let (names, _) = names(&["k::a::free", "k::fmod"], rest).unwrap();
        assert_eq!(names, ["a__free", "fmod", "free", "fmod.private"]);
    }

    #[test]
    fn names_that_ptx_cannot_hold_are_refused() {
        assert!(names(&["k::größe"], "").unwrap_err().contains("the kernel `k::größe`"));
        assert!(names(&[], "@a.b = global i8 0").unwrap_err().contains("`a.b`"));
        assert!(
            names(&["k::a::b", "k::a__b", "k::b"], "@k__a__b = global i8 0")
                .unwrap_err()
                .contains("rename one")
        );
    }

    #[test]
    fn both_schemes_of_mangling_are_read() {
        assert_eq!(readable("@_RNvNtCs2bthl1R93sA_4demo4tile5__TILE"), "demo::tile::_TILE");
        assert_eq!(readable("@_ZN4demo4TILE17h0123456789abcdefE"), "demo::TILE");
        assert_eq!(readable("@plain"), "plain");
    }
}
