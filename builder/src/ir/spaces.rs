//! Moves statics to shared, constant and global memory.
//!
//! Rust cannot name an address space, so `#[address_space]` names a link section instead. The variable moves
//! to that space, and each use becomes a cast of its address to a generic pointer. LLVM then follows the casts
//! to the loads and stores, and gives those the space too.

use std::collections::{HashMap, HashSet};

use super::module::{Module, symbol_of};
use super::{names, text};

const GLOBAL: u8 = 1;
pub const SHARED: u8 = 3;
pub const CONSTANT: u8 = 4;

const SECTIONS: [(&str, u8); 3] = [
    ("section \".warpline.global\"", GLOBAL),
    ("section \".warpline.shared\"", SHARED),
    ("section \".warpline.constant\"", CONSTANT),
];
pub const DYNAMIC: &str = "@warpline_dynamic_shared";

/// The definition of a variable, in its parts.
pub struct Variable<'a> {
    pub symbol: &'a str,
    /// The linkage, the address space and such.
    qualifiers: Vec<&'a str>,
    is_mutable: bool,
    ty: &'a str,
    initialiser: String,
    /// The section, the alignment and metadata.
    properties: Vec<&'a str>,
}

impl<'a> Variable<'a> {
    /// Gives nothing for an alias or a declaration.
    pub fn parse(line: &'a str) -> Option<Self> {
        let symbol = symbol_of(line);
        let parts = text::split(line[symbol.len()..].strip_prefix(" = ")?, b',');
        let words = text::split(parts.first()?, b' ');
        let kind = words.iter().position(|word| ["global", "constant"].contains(word))?;
        let (ty, initialiser) = words[kind + 1..].split_first().filter(|(_, rest)| !rest.is_empty())?;
        Some(Self {
            symbol,
            qualifiers: words[..kind].into(),
            is_mutable: words[kind] == "global",
            ty,
            initialiser: initialiser.join(" "),
            properties: parts[1..].into(),
        })
    }

    fn requested_space(&self) -> Option<u8> {
        SECTIONS.iter().find(|(section, _)| self.properties.contains(section)).map(|&(_, space)| space)
    }
}

/// Moves the statics that ask for it, and with `constant_statics` all immutable ones.
pub fn place(module: &mut Module, constant_statics: bool) {
    let variables = module.variables.iter().filter_map(|line| Variable::parse(line));
    let marked = variables.filter(|one| one.requested_space().is_some()).map(|one| one.symbol.to_owned());
    let marked = marked.collect();
    release(module, &marked);

    let users = module.uses().reversed();
    let mut moved = HashMap::new();
    for line in &module.variables {
        let symbol = symbol_of(line);
        if symbol == DYNAMIC {
            moved.insert(
                symbol.to_owned(),
                (SHARED, "external addrspace(3) global [0 x i8], align 16".into()),
            );
        } else if let Some(variable) = Variable::parse(line) {
            // Literals and vtables are private, and statics are not.
            let is_immutable_static = !variable.is_mutable && !variable.qualifiers.contains(&"private");
            let space =
                variable.requested_space().or((constant_statics && is_immutable_static).then_some(CONSTANT));
            if let Some(space) = space {
                let is_used = users.reach([symbol]).len() > 1;
                moved.insert(
                    symbol.to_owned(),
                    (space, definition(&variable, space, names::is_private(line), is_used)),
                );
            }
        }
    }

    let cast = |(symbol, (space, _)): (&String, &(u8, String))| {
        (symbol.clone(), format!("addrspacecast (ptr addrspace({space}) {symbol} to ptr)"))
    };
    let casts: HashMap<_, _> = moved.iter().map(cast).collect();
    let symbols: Vec<_> = module.variables.iter().map(|line| symbol_of(line).to_owned()).collect();
    module.replace_symbols(&casts);
    for (line, symbol) in module.variables.iter_mut().zip(symbols) {
        if let Some((_, mut definition)) = moved.remove(&symbol) {
            text::replace_symbols(&mut definition, |symbol| casts.get(symbol).cloned());
            *line = format!("{symbol} = {definition}");
        }
    }
}

/// What follows the equals sign once the variable is in `space`.
fn definition(variable: &Variable, space: u8, is_private: bool, is_used: bool) -> String {
    let Variable { ty, initialiser, is_mutable, .. } = variable;
    let host_may_write =
        variable.requested_space().is_some() && (!is_private || space == CONSTANT && *is_mutable && is_used);
    let start = if space == SHARED {
        format!("internal addrspace({space}) global {ty} undef")
    } else if host_may_write {
        format!("addrspace({space}) externally_initialized global {ty} {initialiser}")
    } else {
        let linkage = if is_private { "internal " } else { "" };
        let kind = if *is_mutable { "global" } else { "constant" };
        format!("{linkage}addrspace({space}) {kind} {ty} {initialiser}")
    };
    let properties = variable.properties.iter().filter(|property| !property.starts_with("section "));
    properties.fold(start, |line, property| line + ", " + property)
}

/// Takes symbols off the lists that `#[used]` put them on, so that LLVM can drop those that nothing uses.
fn release(module: &mut Module, symbols: &HashSet<String>) {
    module.variables.retain_mut(|line| {
        let list = symbol_of(line);
        if !["@llvm.used", "@llvm.compiler.used"].contains(&list) {
            return true;
        }
        let kept = text::symbols(line).skip(1).filter(|symbol| !symbols.contains(*symbol));
        let kept: Vec<_> = kept.map(|symbol| format!("ptr {symbol}")).collect();
        let (len, items) = (kept.len(), kept.join(", "));
        *line = format!("{list} = appending global [{len} x ptr] [{items}], section \"llvm.metadata\"");
        len > 0
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(source: &str, constant_statics: bool) -> String {
        let mut module = Module::parse(source);
        place(&mut module, constant_statics);
        module.to_string()
    }

    #[test]
    fn a_shared_static_loses_its_value_and_its_place_on_the_used_list() {
        let source = r#"@llvm.used = appending global [2 x ptr] [ptr @t, ptr @s], section "llvm.metadata"
@t = global <{ [1 x i8], i8 }> <{ [1 x i8] c",", i8 1 }>, section ".warpline.shared", align 4
@s = internal constant [40 x i8] c"@t, section \22.warpline.shared\22"
define void @f() {
  store i8 0, ptr @t
}
"#;
        let expected = r#"@llvm.used = appending global [1 x ptr] [ptr @s], section "llvm.metadata"
@t = internal addrspace(3) global <{ [1 x i8], i8 }> undef, align 4
@s = internal constant [40 x i8] c"@t, section \22.warpline.shared\22"
define void @f() {
  store i8 0, ptr addrspacecast (ptr addrspace(3) @t to ptr)
}
"#;
        assert_eq!(placed(source, false), expected);
    }

    #[test]
    fn constants_that_the_host_may_set_are_not_folded() {
        let line = |start: &str| {
            let source = format!("@c = {start} i8 1, section \".warpline.constant\"\n@p = global ptr @c");
            placed(&source, false).lines().next().unwrap().to_owned()
        };
        assert_eq!(line("internal constant"), "@c = internal addrspace(4) constant i8 1");
        assert_eq!(line("internal global"), "@c = addrspace(4) externally_initialized global i8 1");
        assert_eq!(line("constant"), "@c = addrspace(4) externally_initialized global i8 1");
    }

    #[test]
    fn the_option_moves_only_immutable_statics() {
        let rest = "@b = internal global i8 1\n@c = private constant i8 1\n";
        let source = format!("@a = internal unnamed_addr constant i8 1\n{rest}");
        assert_eq!(placed(&source, false), source);
        assert_eq!(placed(&source, true), format!("@a = internal addrspace(4) constant i8 1\n{rest}"));
    }
}
