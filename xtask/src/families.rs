//! The kernel families, and the hash that ties each one's PTX to the code that it is built from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::modules::{Module, Modules, Names};

const NOT_ON_THE_GPU: [&str; 3] = ["test", "cfg(test)", "cfg(not(target_os=\"cuda\"))"];

/// Kernels that are compiled together.
pub struct Family {
    pub name: String,
    pub ptx: PathBuf,
    /// The first line that the PTX file has if it is up to date.
    pub stamp: String,
}

impl Family {
    pub fn is_stale(&self) -> bool {
        !fs::read_to_string(&self.ptx).is_ok_and(|ptx| ptx.starts_with(&self.stamp))
    }
}

/// The families of the crate in `folder`: the modules whose `cfg` names a `warpline_family`.
pub fn find(folder: &Path) -> Result<Vec<Family>> {
    let modules = Modules::read(&folder.join("lib.rs"), &NOT_ON_THE_GPU)?;
    let families = modules.0.iter().filter_map(|(path, module)| {
        let name = after(module, &["warpline_family", "="]).next()?.trim_matches('"');
        let mut hasher = crc32fast::Hasher::new();
        // Of the root, whose lists of modules and exports grow with every feature, the rest counts.
        let root = modules.0[&Names::new()].words.split_inclusive(|word| word == ";" || word == "]");
        for item in root.filter(|item| !item.iter().any(|word| word == "mod" || word == "use")) {
            hasher.update(item.join(" ").as_bytes());
        }
        for source in sources(&modules, path) {
            hasher.update(modules.0[&source].words.join(" ").as_bytes());
        }
        Some(Family {
            name: name.into(),
            ptx: module.file.with_file_name(format!("{name}.ptx")),
            stamp: format!(
                "// Written by `cargo ptx build`, from sources with the hash {:08x}.\n",
                hasher.finalize()
            ),
        })
    });
    Ok(families.collect())
}

/// A family's own modules, and those that they lead to by a path, a macro or a method.
fn sources(modules: &Modules, family: &Names) -> BTreeSet<Names> {
    let mut reached = BTreeSet::new();
    let mut waiting: Vec<Names> = modules.0.keys().filter(|path| path.starts_with(family)).cloned().collect();
    while let Some(path) = waiting.pop() {
        // The root only lists the modules, and the macros that are exported from it are found by name.
        if path.is_empty() || !reached.insert(path.clone()) {
            continue;
        }
        let module = &modules.0[&path];
        waiting.extend(modules.used_by(&path));
        for (other_path, other) in modules.0.iter().filter(|(other, _)| may_serve(other, family)) {
            let calls = |name| after(module, &[name, "!"]).next().is_some();
            let lends_macro = after(other, &["macro_export", "]", "macro_rules", "!"])
                .chain(after(other, &["macro_rules", "!"]).filter(|_| other_path[0] == "kernels"))
                .any(calls);
            let adds_methods = extended(other).any(|name| defines(module, name) && !defines(other, name));
            if lends_macro || adds_methods {
                waiting.push(other_path.clone());
            }
        }
    }
    reached
}

/// A family can use shared code, but nothing in the folder of another operation.
fn may_serve(module: &Names, family: &Names) -> bool {
    !module.is_empty()
        && (module[0] != "kernels" || module == &["kernels", "family"] || module.starts_with(&family[..2]))
}

/// The word that follows each place where a module has these words.
fn after<'a>(module: &'a Module, words: &[&str]) -> impl Iterator<Item = &'a str> {
    let places = module.words.windows(words.len() + 1);
    places.filter(move |place| place[..words.len()] == *words).map(move |place| &*place[words.len()])
}

fn defines(module: &Module, name: &str) -> bool {
    ["struct", "enum", "union", "type"].iter().any(|kind| after(module, &[kind]).any(|own| own == name))
}

/// The types that a module has `impl` blocks for.
fn extended(module: &Module) -> impl Iterator<Item = &str> {
    let items = module.words.split(|word| word == "{" || word == "}" || word == ";" || word == "]");
    items.filter(|item| item.iter().take(2).any(|word| word == "impl")).filter_map(|header| {
        let mut depth = 0;
        let outside_brackets = header.iter().take_while(|word| *word != "where").filter(|word| {
            depth += i32::from(*word == "<") - i32::from(*word == ">");
            depth == 0 && *word != ">"
        });
        outside_brackets.last().map(String::as_str)
    })
}

#[cfg(test)]
mod tests {
    use super::find;
    use crate::modules::sample;

    #[test]
    fn the_ptx_was_built_from_these_sources() {
        let families = find(&crate::root().join("device/src")).unwrap();
        assert!(families.iter().any(|family| family.name == "copy"));
        let stale: Vec<_> =
            families.iter().filter(|family| family.is_stale()).map(|family| &family.name).collect();
        assert!(stale.is_empty(), "the sources of {stale:?} have changed: run `cargo ptx build`");
    }

    #[test]
    fn an_edit_makes_stale_only_the_families_that_it_can_change() {
        let files = [
            (
                "lib.rs",
                "mod kernels; mod span; mod atomic; mod maths; mod macros; mod unused; mod engine;
                 pub use span::Span;",
            ),
            ("span.rs", "pub struct Span; pub type Shared = Span;"),
            ("atomic.rs", "use crate::Span; impl Span { fn add() {} }"),
            (
                "macros.rs",
                "#[macro_export] macro_rules! kernel { ($name:ident) => { $crate::engine::$name::run() } }",
            ),
            ("engine/mod.rs", "pub mod rows;"),
            ("engine/rows.rs", ""),
            ("maths.rs", "unsafe impl<T: Copy> Add<T> for crate::span::Shared<T> where T: Ord {}"),
            ("unused.rs", ""),
            ("kernels/mod.rs", "mod a; mod b;"),
            ("kernels/a/mod.rs", "#![cfg(warpline_family = \"a\")] mod tuning; use crate::Span;"),
            ("kernels/a/tuning.rs", ""),
            ("kernels/b/mod.rs", "#![cfg(warpline_family = \"b\")] crate::kernel! {}"),
        ];
        let changed_by = |file: &str, addition: &str| {
            let folder = sample(&files);
            let (before, path) = (find(folder.path()).unwrap(), folder.path().join(file));
            std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + addition).unwrap();
            let pairs = before.into_iter().zip(find(folder.path()).unwrap());
            pairs.filter(|(old, new)| old.stamp != new.stamp).map(|(old, _)| old.name).collect::<String>()
        };
        let code = "const N: u32 = 1;";
        assert_eq!(changed_by("kernels/a/tuning.rs", code), "a");
        assert_eq!(changed_by("span.rs", code), "a");
        assert_eq!(changed_by("atomic.rs", code), "a");
        assert_eq!(changed_by("maths.rs", code), "a");
        assert_eq!(changed_by("lib.rs", code), "ab");
        assert_eq!(changed_by("lib.rs", "pub use span::Shared;"), "");
        assert_eq!(changed_by("macros.rs", code), "b");
        assert_eq!(changed_by("engine/rows.rs", code), "b");
        assert_eq!(changed_by("unused.rs", code), "");
        assert_eq!(changed_by("kernels/mod.rs", "mod c {}"), "");
        assert_eq!(changed_by("span.rs", "// A comment.\n/// A doc comment.\n#[cfg(test)] mod tests {}"), "");
    }
}
